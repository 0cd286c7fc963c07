//! `affine-loop-tile`.

use super::dependence::{Access, Origin};
use super::system::System;
use super::{Trips, build_unless_negative, constant_trips, end_of};
use crate::buffers::root;
use crate::indexing::{combined, dimension, simplified};
use terrace_dialects::affine::{self, Applied};
use terrace_ir::Dense;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Tiles each outermost perfect nest of affine loops, unless that may reverse a dependence or the nest has more
    /// than 128 accesses. Different memref arguments of the function are taken not to overlap.
    pub static AFFINE_LOOP_TILE = "affine-loop-tile" on functions, options {
        /// Without sizes, choose them for a cache of so many KiB.
        cache_size: u64 = 512,
        /// Give whole tiles loops of their own, with constant trip counts.
        separate: bool,
        /// The size of a tile along every loop.
        tile_size: Option<u32>,
        /// The size along each loop, from the outermost.
        tile_sizes: Vec<u32>,
    }, run
}

const DEFAULT_SIZE: u64 = 4;
const MAX_ACCESSES: usize = 128;
const MAX_DEPTH: usize = 12;

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    ensure!(options.tile_size.iter().chain(&options.tile_sizes).all(|&size| size > 0), "a tile's size must be above 0");
    let ir = &*pass.ir;
    let only_inner = |outer: &affine::For| match outer.body(ir).ops_without_terminator(ir)[..] {
        [inner] => inner.cast(ir),
        _ => None,
    };
    let outermost = ir.root().region(ir, 0).ops(ir).filter_map(|op| op.cast::<affine::For>(ir));
    let bands: Vec<Vec<_>> =
        outermost.map(|op| std::iter::successors(Some(op), only_inner).take(MAX_DEPTH).collect()).collect();
    for band in bands {
        if is_rectangular(pass.ir, &band) && is_permutable(pass.ir, &band) {
            let sizes = sizes(pass.ir, &band, options);
            tile(&mut pass.rewriter(*band[0]), &band, &sizes, options.separate);
        }
    }
    Ok(())
}

fn is_rectangular(ir: &Body, band: &[affine::For]) -> bool {
    band.iter()
        .all(|op| op.result_count(ir) == 0 && !op.operands(ir).iter().any(|it| it.is_defined_inside(ir, *band[0])))
}

/// Whether each dependence goes forward, or nowhere, along every loop.
fn is_permutable(ir: &Body, band: &[affine::For]) -> bool {
    // An unknown op that is given no memory has no meaning to keep.
    let is_opaque = |op: Op| !op.is_registered(ir) && !op.operand_types(ir).iter().any(|ty| ty.is_memref(ir));
    let is_private =
        |access: &Access| matches!(access.origin, Origin::Allocated(it) if it.is_defined_inside(ir, *band[0]));
    let mut accesses = Access::within(ir, *band[0]);
    accesses.retain(|access| !is_opaque(access.op) && !is_private(access));
    let are_apart = |x: &Access, y: &Access| {
        let argument = |it: &Access| it.memory.map(|memory| root(ir, memory)).filter(|it| it.defining_op(ir).is_none());
        let differ = x.origin == Origin::Outside && x.origin == y.origin && argument(x) != argument(y);
        differ || !x.origin.may_be(y.origin)
    };
    let may_reverse = |x: &Access, y: &Access| {
        let mut system = System::repeating(ir, *band[0]);
        if x.assume_meeting(ir, y, &mut system).is_none() {
            return true;
        }
        let counters: Vec<_> =
            band.iter().map(|op| [false, true].map(|side| system.value(op.induction_variable(ir), side))).collect();
        counters.iter().enumerate().any(|(depth, [earlier, later])| {
            let mut carried = system.clone();
            carried.order(earlier, 1, later);
            system.equate(earlier, later);
            !counters[depth + 1..].iter().all(|[from, to]| carried.implies(from, to))
        })
    };
    let conflict =
        |x: &Access| accesses.iter().any(|y| (x.writes || y.writes) && !are_apart(x, y) && may_reverse(x, y));
    band.len() == 1 || accesses.len() <= MAX_ACCESSES && !accesses.iter().any(conflict)
}

/// The bytes of the memrefs that the nest uses.
fn footprint(ir: &Body, op: Op) -> Option<u64> {
    let memrefs: HashSet<Value> = Access::within(ir, op).into_iter().filter_map(|access| access.memory).collect();
    memrefs.into_iter().try_fold(0u64, |sum, memref| {
        let (ty, element) = (memref.ty(ir), memref.ty(ir).element(ir));
        let (lanes, scalar) = (element.element_count(ir).unwrap_or(1), Dense::element_size(ir, element.element(ir))?);
        sum.checked_add((ty.element_count(ir)?.checked_mul(lanes)? as u64).checked_mul(scalar as u64)?)
    })
}

fn sizes(ir: &Body, band: &[affine::For], options: &Options) -> Vec<u64> {
    if options.tile_size.is_some() || !options.tile_sizes.is_empty() {
        let size = |depth| options.tile_size.or(options.tile_sizes.get(depth).copied()).map_or(DEFAULT_SIZE, u64::from);
        return (0..band.len()).map(size).collect();
    }
    let mut sizes = vec![DEFAULT_SIZE; band.len()];
    if let Some(bytes) = footprint(ir, *band[0]) {
        let excess = bytes.div_ceil(options.cache_size.saturating_mul(1024).max(1)).clamp(1, 1 << 20);
        let edge = ((excess as f64).powf(1.0 / band.len() as f64) as u64).max(1);
        sizes.fill(edge);
        sizes[band.len() - 1] = (excess / edge.pow(band.len() as u32 - 1)).max(1);
    }
    // A divisor of the trip count leaves no partial tile.
    let dividing = |(size, &op): (u64, &affine::For)| match constant_trips(ir, op) {
        Some(trips @ 1..) => (1..=size.min(trips / 2)).rfind(|size| trips % size == 0).unwrap_or(1),
        _ => size,
    };
    sizes.into_iter().zip(band).map(dividing).collect()
}

fn tile(b: &mut Builder, band: &[affine::For], sizes: &[u64], separate: bool) -> Option<()> {
    let span = |(op, &size): (&affine::For, &u64)| op.step(b).checked_mul(size as i64);
    let spans: Vec<i64> = band.iter().zip(sizes).map(span).collect::<Option<_>>()?;
    let (mut whole, mut room) = (Vec::new(), Vec::new());
    for ((&op, &size), span) in band.iter().zip(sizes).zip(spans) {
        let (state, upper, step) = (op.state(b), op.upper_bound(b), op.step(b));
        let short = constant_trips(b, op).filter(|&trips| trips < size);
        let is_even = Trips::of(b, op).is_some_and(|trips| trips.is_multiple_of(size));
        let outer = affine::For::wrap(b.create(state));
        outer.set_step(b, span);
        let region = outer.region(b);
        let (mut inner, counter) = b.in_new_block(region, &[Type::INDEX]);
        let end = affine::Yield::build(&mut inner, &[]);
        b.point = Point::Before(*end);
        let (start, length) = (dimension(counter[0]), short.map_or(span, |trips| trips as i64 * step));
        let full = combined(&[&start], |it| vec![it[0][0].clone() + length]);
        if short.is_some() || is_even {
            op.set_bounds(b, &start, &full);
        } else {
            op.set_bounds(b, &start, &combined(&[&upper, &full], |it| [&it[1][..], &it[0]].concat()));
            room.push(combined(&[&upper, &full], |it| {
                it[0].iter().map(|end| end.clone() - it[1][0].clone()).collect()
            }));
        }
        whole.push([start, full]);
    }
    let innermost = b.point;
    band[0].move_to(b, innermost);
    (separate && !room.is_empty()).then(|| separate_whole_tiles(b, *band[0], &room, &whole))
}

fn separate_whole_tiles(b: &mut Builder, nest: Op, room: &[Applied], whole: &[[Applied; 2]]) {
    let conditions = simplified(b, &combined(&Vec::from_iter(room), |results| results.concat()), nest);
    let (_, blocks) = build_unless_negative(b, &conditions, &[], true);
    blocks.iter().for_each(|&block| _ = affine::Yield::build(&mut b.at(Point::End(block)), &[]));
    let [first, second] = [0, 1].map(|side| Point::Before(end_of(b, blocks[side])));
    let copy = b.at(first).copy(nest, &mut Mapping::default());
    for (op, [lower, upper]) in copy.find_all::<affine::For>(b).into_iter().zip(whole) {
        op.set_bounds(b, lower, upper);
    }
    nest.move_to(b, second);
}
