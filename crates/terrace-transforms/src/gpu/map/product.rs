//! Kernels for matrix products and convolutions.
//!
//! Each is `C[m, n] += A[m, k] × B[k, n]`, where each index may stand for several loops. A workgroup computes one tile of
//! `C`. Its threads gather a slab of each factor into the workgroup's memory, which is all that a convolution needs, and
//! fetch the next while they multiply. The sums then pass through that memory, a strip at a time, to the epilogue.

use super::kernel::{Kernel, is_below, is_inside, when};
use super::precision::decisive;
use super::team::split;
use super::tiles::{Staged, Tiles, Unit};
use super::{Device, Mapper, MatrixElement};
use crate::cpu::alias::storage;
use crate::cpu::contraction::{Factor, Product};
use crate::cpu::loops::{self, ONE, ZERO, ceil_div};
use crate::cpu::nest::{Loop, Nest, ends, merged, steps};
use terrace_dialects::gpu::{self, MMAOperand};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, linalg, memref, scf};
use terrace_ir::Strided;
use terrace_ir::prelude::*;
use terrace_rewrite::PassContext;

/// With fewer multiplications than this, tiles would be mostly padding.
const LEAST_FOR_TILES: f64 = 4096.0;
/// With fewer than this, a kernel takes no longer than its launch, and TF32 would lose precision for nothing.
const LEAST_FOR_TF32: f64 = (1 << 18) as f64;
/// A part of a sum that has fewer slabs than this is not worth the second kernel.
const SLABS_A_PART: i64 = 12;

pub fn map(pass: &mut PassContext, mapper: &mut Mapper) {
    let decisive = decisive(pass.ir, &mapper.plan);
    for op in mapper.waiting(pass.ir) {
        let nest = Some(op).filter(|op| !op.is_erased(pass.ir)).and_then(|op| Nest::of(pass.ir, op));
        let Some(mut nest) = nest.filter(|nest| product_of(pass.ir, nest.clone()).is_some()) else { continue };
        let b = &mut *pass.rewriter(op);
        nest.measure(b);
        let Some(product) = product_of(b, nest) else { continue };
        let is_precise = decisive.contains(&storage(b, product.nest.operand(b, product.c)))
            || op.walk(b).any(|inner| inner.attr(b, linalg::PRECISE).is_some());
        let Some(mut tiled) = Tiled::new(b, mapper, &product, is_precise) else { continue };
        let epilogue = tiled.epilogue.as_ref().map(|epilogue| epilogue.op.op);
        b.point = Point::Before(epilogue.unwrap_or(op));
        tiled.epilogue.iter_mut().for_each(|epilogue| epilogue.measure(b));
        tiled.build(b, mapper);
        tiled.fill.into_iter().chain([op]).chain(epilogue).for_each(|done| done.erase(b));
    }
}

fn product_of(ir: &Body, nest: Nest) -> Option<Product> {
    Product::of(ir, nest, &crate::cpu::Target::default())
        .filter(|it| !it.m.is_empty() && it.nest.iterations() >= LEAST_FOR_TILES)
}

/// What multiplies, best first.
fn units(ir: &Body, device: &Device, product: &Product, is_precise: bool) -> Vec<Unit> {
    let element = product.element(ir);
    let stored = |factor: &Factor| product.nest.operand(ir, factor.operand).ty(ir).element(ir);
    let are_all = |ty: Type| {
        let is_kept =
            |factor: &&Factor| stored(factor) == ty && factor.steps.iter().all(|step| step.is::<arith::ExtF>(ir));
        [&product.a, &product.b].iter().all(is_kept) && [ty, Type::F32].contains(&element)
    };
    let is_large = product.nest.iterations() >= LEAST_FOR_TF32;
    let kinds = [
        (MatrixElement::F16, Type::F16, are_all(Type::F16)),
        (MatrixElement::Bf16, Type::BF16, are_all(Type::BF16)),
        (MatrixElement::Tf32, Type::F32, element == Type::F32 && is_large && !is_precise),
    ];
    let usable = kinds.into_iter().filter(|&(kind, _, fits)| fits && device.mma.contains(&kind));
    let on_cores = usable.map(|(kind, factor, _)| Unit { matrices: Some(kind), factor, sum: Type::F32 });
    let wide = if element.is_float(ir) && element.width(ir) < Some(32) { Type::F32 } else { element };
    on_cores.chain([Unit { matrices: None, factor: wide, sum: wide }]).collect()
}

/// The same number in another type of float.
fn convert(b: &mut Builder, value: Value, ty: Type) -> Value {
    match value.ty(b) {
        same if same == ty => value,
        narrow if narrow.width(b) < ty.width(b) => arith::extf(b, ty, value),
        _ => arith::truncf(b, ty, value),
    }
}

/// The row and the column in a factor: `k` numbers the columns of `A`, and the rows of `B`.
fn oriented<T>(side: usize, index: T, term: T) -> [T; 2] {
    if side == 0 { [index, term] } else { [term, index] }
}

fn add(b: &mut Builder, x: Value, y: Value) -> Value {
    if x.ty(b).is_float(b) { arith::addf(b, x, y) } else { arith::addi(b, x, y) }
}

/// What becomes of a sum, given its place.
type Sink<'a> = &'a dyn Fn(&mut Builder, &mut Kernel, Value, &[Mixed]);

/// Loops that are counted as one.
struct Axis {
    loops: Vec<Loop>,
    total: Mixed,
}

impl Axis {
    fn new(b: &mut Builder, loops: Vec<Loop>) -> Self {
        Self { total: loops::product(b, &ends(&loops)), loops }
    }

    /// How far an operand has moved at `index`.
    fn offset(&self, b: &mut Builder, operand: usize, index: Mixed) -> Mixed {
        let alone = |each: &Loop| Loop {
            strides: vec![each.strides[operand]],
            steps: vec![each.steps[operand]],
            ..each.clone()
        };
        let own = merged(&self.loops.iter().map(alone).collect::<Vec<_>>(), |_| true);
        let position = loops::unflatten(b, index, &ends(&own));
        loops::offset(b, ZERO, &position, steps(&own, 0))
    }

    /// As `offset`, for an index in a block of `size` that may reach beyond the end. There the last element repeats.
    fn clamped_offset(&self, b: &mut Builder, operand: usize, index: Mixed, size: i64) -> Mixed {
        if loops::is_multiple(self.total, size) {
            return self.offset(b, operand, index);
        }
        let last = self.total.minus(b, 1);
        let index = loops::min(b, index, last);
        self.offset(b, operand, index)
    }

    fn least_stride(&self, operand: usize) -> i64 {
        self.loops.last().map_or(i64::MAX, |each| each.strides[operand].abs())
    }
}

struct Tiled<'a> {
    product: &'a Product,
    tiles: Tiles,
    batch: Vec<Loop>,
    /// `m` and `n`.
    sides: [Axis; 2],
    k: Axis,
    fill: Option<Op>,
    epilogue: Option<Nest>,
}

/// A thread's part in bringing the slabs of one factor to the workgroup's memory.
struct Gatherer<'a> {
    factor: &'a Factor,
    staged: Staged,
    /// For each of its elements: where that row of the factor begins, its term in the slab, and its address there.
    elements: Vec<[Mixed; 3]>,
}

impl<'a> Tiled<'a> {
    fn new(b: &mut Builder, mapper: &Mapper, product: &'a Product, is_precise: bool) -> Option<Self> {
        let (mut n, batch): (Vec<Loop>, Vec<Loop>) =
            product.outer.iter().cloned().partition(|each| each.strides[product.a.operand] == 0);
        n.push(product.n.clone());
        let sizes = [&batch, &product.m, &n].map(|loops| loops.iter().map(|each| each.size).product());
        let mut units = units(b, mapper.device, product, is_precise).into_iter();
        let tiles = units.find_map(|unit| Tiles::choose(b, mapper.device, unit, sizes))?;
        let fill = product.nest.fill(b).filter(|fill| mapper.plan.work.contains(fill));
        let epilogue = product.epilogue(b).filter(|epilogue| mapper.plan.work.contains(&epilogue.op.op));
        let [m, n, k] = [product.m.clone(), n, product.k.clone()].map(|loops| Axis::new(b, loops));
        Some(Self { product, tiles, batch, sides: [m, n], k, fill, epilogue })
    }

    /// Where the tiles are too few to keep the device busy, each is summed in parts, which a second kernel adds up.
    fn build(&self, b: &mut Builder, mapper: &mut Mapper) {
        let sizes = [ends(&self.batch), self.sides.iter().map(|axis| axis.total).collect()].concat();
        let shape: Option<Vec<i64>> = sizes.iter().map(|size| size.constant(b)).collect();
        let cut = shape.zip(self.k.total.constant(b)).and_then(|(shape, terms)| {
            let steps = shape.iter().rev().zip(self.tiles.size().into_iter().rev().chain(std::iter::repeat(1)));
            let tiles: i64 = steps.map(|(&size, step)| ceil_div(size, step)).product();
            let slabs = ceil_div(terms, self.tiles.depth);
            let parts = (2 * i64::from(mapper.device.processors) / tiles).min(slabs / SLABS_A_PART);
            (parts > 1).then(|| (shape, terms, ceil_div(slabs, parts) * self.tiles.depth))
        });
        let Some((shape, terms, length)) = cut else {
            return self.launch(b, mapper, None, &|b, kernel, sum, place| self.write(b, kernel, sum, &place[1..]));
        };
        let shape = [vec![ceil_div(terms, length)], shape].concat();
        let (partials, strides) =
            (mapper.temporary(b, &shape, self.tiles.unit.sum), Strided::contiguous(&shape).strides);
        let at = |b: &mut Builder, place: &[Mixed]| loops::offset(b, ZERO, place, strides.iter().copied());
        self.launch(b, mapper, Some(length), &|b, kernel, sum, place| {
            let at = at(b, place);
            kernel.store(b, sum, partials, at);
        });
        mapper.launch_over(b, &sizes, |b, kernel, place| {
            let zero = arith::constant_number(b, self.tiles.unit.sum, 0.0);
            let sum = loops::range(b, [ZERO, shape[0].into()], 1, &[zero], |b, part, so_far| {
                let at = at(b, &[&[part], place].concat());
                let partial = kernel.load(b, partials, at);
                Values::from_slice(&[add(b, so_far[0], partial)])
            });
            self.write(b, kernel, sum[0], place);
        });
    }

    /// Builds a launch with a workgroup for each tile, and for each part of the sum if those have a `length`. The
    /// place that `sink` is given is the part, the batch, `m` and `n`.
    fn launch(&self, b: &mut Builder, mapper: &Mapper, length: Option<i64>, sink: Sink) {
        let (tiles, size) = (&self.tiles, self.tiles.size());
        let parts = length.map_or(ONE, |length| loops::block_count(b, self.k.total, length));
        let mut counts = [vec![parts], ends(&self.batch)].concat();
        counts.extend([0, 1].map(|side| loops::block_count(b, self.sides[side].total, size[side])));
        let workgroups = loops::product(b, &counts);
        mapper.launch(b, workgroups, tiles.threads(), |b, kernel, workgroup| {
            let position = loops::unflatten(b, workgroup, &counts);
            let (leading, tile) = position.split_at(1 + self.batch.len());
            let terms = length.map_or([ZERO, self.k.total], |length| loops::block(b, leading[0], length, self.k.total));
            let corner = [0, 1].map(|side| tile[side].times(b, size[side]));
            let gatherers = [0, 1].map(|side| self.gatherer(b, kernel, side, &leading[1..], corner[side]));
            let [unit, _] = split(b, kernel.thread, [tiles.units[0] * tiles.units[1], tiles.threads_a_unit]);
            let origin = split(b, unit, tiles.units).map(|place| place.times(b, tiles.unit.side()));
            let sums = self.sum(b, kernel, &gatherers, origin, terms);
            let strip = Staged::new(b, kernel, tiles.unit, tiles.unit.sum, [tiles.strip()[0], size[1]], false);
            for (row, sums) in (0..).zip(sums.chunks(tiles.fragments[1] as usize)) {
                if row > 0 {
                    gpu::Barrier::build(b);
                }
                for (column, &sums) in (0..).zip(sums) {
                    let at = [origin[0], origin[1].plus(b, column * tiles.strip()[1])];
                    tiles.unit.store(b, kernel, sums, strip, at);
                }
                gpu::Barrier::build(b);
                let first_row = corner[0].plus(b, row * tiles.strip()[0]);
                self.drain(b, kernel, strip, [first_row, corner[1]], &|b, kernel, sum, indices| {
                    sink(b, kernel, sum, &[leading, indices].concat())
                });
            }
        });
    }

    /// Neighbouring threads get elements that are neighbours in the factor, along `k` or along its side.
    fn gatherer(
        &self,
        b: &mut Builder,
        kernel: &mut Kernel,
        side: usize,
        batch: &[Mixed],
        first: Mixed,
    ) -> Gatherer<'a> {
        let (tiles, axis, factor) = (&self.tiles, &self.sides[side], [&self.product.a, &self.product.b][side]);
        let (length, operand) = (tiles.size()[side], factor.operand);
        let along_k = self.k.least_stride(operand) <= axis.least_stride(operand);
        let size = oriented(side, length, tiles.depth);
        let staged = Staged::new(b, kernel, tiles.unit, tiles.unit.factor, size, along_k == (side == 1));
        let [across, along] = if along_k { [length, tiles.depth] } else { [tiles.depth, length] };
        let at_once = tiles.threads() / along;
        let [slow, fast] = split(b, kernel.thread, [at_once, along]);
        let start = loops::offset(b, self.product.nest.starts[operand], batch, steps(&self.batch, operand));
        let element = |round: i64| {
            let slow = slow.plus(b, round * at_once);
            let (index, term) = if along_k { (slow, fast) } else { (fast, slow) };
            let row = first.plus(b, index);
            [
                axis.clamped_offset(b, operand, row, length).plus(b, start),
                term,
                staged.address(b, oriented(side, index, term)),
            ]
        };
        Gatherer { factor, staged, elements: (0..across / at_once).map(element).collect() }
    }

    /// Loads this thread's elements of the slabs that begin at term `first`, unless that is past the `end`.
    fn fetch(
        &self,
        b: &mut Builder,
        kernel: &mut Kernel,
        gatherers: &[Gatherer; 2],
        [first, end]: [Mixed; 2],
    ) -> Values {
        let nest = &self.product.nest;
        let elements =
            || gatherers.iter().flat_map(|it| it.elements.iter().map(|element| (it.factor.operand, element)));
        let mut load = |b: &mut Builder| -> Values {
            let one = |(operand, &[row, term, _]): (usize, &[Mixed; 3])| {
                let term = first.plus(b, term);
                let at = self.k.clamped_offset(b, operand, term, self.tiles.depth).plus(b, row);
                kernel.load(b, nest.operand(b, operand), at)
            };
            elements().map(one).collect()
        };
        if first == ZERO && end.constant(b).is_some() {
            return load(b);
        }
        let nothing = |b: &mut Builder| {
            elements()
                .map(|(operand, _)| arith::constant_number(b, nest.operand(b, operand).ty(b).element(b.cx), 0.0))
                .collect()
        };
        let exists = is_below(b, first, end);
        scf::build_if(b, exists, load, nothing).results(b)
    }

    /// Puts what `fetch` has loaded in the workgroup's memory. Terms beyond the last are zero in both factors.
    fn stage(&self, b: &mut Builder, kernel: &mut Kernel, gatherers: &[Gatherer; 2], first: Mixed, fetched: &[Value]) {
        let unit = self.tiles.unit;
        let elements = gatherers.iter().flat_map(|it| it.elements.iter().map(move |element| (it, element)));
        for ((gatherer, &[_, term, at]), &stored) in elements.zip(fetched) {
            let is_native = matches!(unit.matrices, Some(MatrixElement::F16 | MatrixElement::Bf16));
            let value = if is_native { stored } else { gatherer.factor.apply(b, stored, None) };
            let value = convert(b, value, unit.factor);
            let (mut value, term) = (unit.round(b, value), first.plus(b, term));
            if let Some(exists) = is_inside(b, term, self.k.total, self.tiles.depth) {
                let zero = arith::constant_number(b, unit.factor, 0.0);
                value = arith::select(b, exists, value, zero);
            }
            kernel.store(b, value, gatherer.staged.buffer, at);
        }
    }

    /// The fragments of sums of the unit whose first is at `origin` in the tile, row by row.
    fn sum(
        &self,
        b: &mut Builder,
        kernel: &mut Kernel,
        gatherers: &[Gatherer; 2],
        origin: [Mixed; 2],
        terms: [Mixed; 2],
    ) -> Values {
        let (tiles, unit, staged) = (&self.tiles, self.tiles.unit, gatherers.each_ref().map(|it| it.staged));
        let count = (tiles.fragments[0] * tiles.fragments[1]) as usize;
        let initial = [vec![unit.zeros(b); count], self.fetch(b, kernel, gatherers, terms).to_vec()].concat();
        let last = loops::range(b, terms, tiles.depth, &initial, |b, first, carried| {
            self.stage(b, kernel, gatherers, first, &carried[count..]);
            gpu::Barrier::build(b);
            let next = first.plus(b, tiles.depth);
            let fetched = self.fetch(b, kernel, gatherers, [next, terms[1]]);
            let mut step = |b: &mut Builder, term: Mixed, sums: &[Value]| -> Values {
                let [lefts, rights] = [(0, MMAOperand::A), (1, MMAOperand::B)].map(|(side, operand)| -> Values {
                    let load = |fragment: i64| {
                        let index = origin[side].plus(b, fragment * tiles.strip()[side]);
                        unit.load(b, kernel, operand, staged[side], oriented(side, index, term))
                    };
                    (0..tiles.fragments[side]).map(load).collect()
                });
                let pairs = lefts.iter().flat_map(|&left| rights.iter().map(move |&right| [left, right]));
                pairs.zip(sums).map(|(pair, &sums)| unit.multiply(b, pair, staged, sums)).collect()
            };
            let mut sums = Values::from(&carried[..count]);
            if unit.matrices.is_some() {
                (0..tiles.depth).step_by(unit.depth() as usize).for_each(|term| sums = step(b, term.into(), &sums));
            } else {
                sums = loops::range(b, [ZERO, tiles.depth.into()], 1, &sums, step);
            }
            gpu::Barrier::build(b);
            sums.into_iter().chain(fetched).collect()
        });
        last[..count].into()
    }

    /// Has all threads take the sums of a strip whose first is at `corner` in `C`, neighbours along `n`. The place that
    /// `sink` is given is only `m` and `n`.
    fn drain(&self, b: &mut Builder, kernel: &mut Kernel, strip: Staged, corner: [Mixed; 2], sink: Sink) {
        let (tiles, size) = (&self.tiles, self.tiles.size());
        let at_once = tiles.threads() / size[1];
        let [own_row, column] = split(b, kernel.thread, [at_once, size[1]]);
        let n = corner[1].plus(b, column);
        let has_column = is_inside(b, n, self.sides[1].total, size[1]);
        when(b, has_column, |b| {
            loops::each(b, [ZERO, tiles.strip()[0].into()], at_once, |b, first| {
                let row = first.plus(b, own_row);
                let m = corner[0].plus(b, row);
                let has_row = is_inside(b, m, self.sides[0].total, size[0]);
                when(b, has_row, |b| {
                    let at = strip.address(b, [row, column]);
                    let sum = kernel.load(b, strip.buffer, at);
                    sink(b, kernel, sum, &[m, n]);
                });
            });
        });
    }

    /// Adds one sum to what `C` starts from, and runs the epilogue on it. Its `place` is the batch, `m` and `n`.
    fn write(&self, b: &mut Builder, kernel: &mut Kernel, sum: Value, place: &[Mixed]) {
        let (batch, indices) = place.split_at(self.batch.len());
        let (product, c) = (self.product, self.product.c);
        let output = product.nest.operand(b, c);
        let mut at = loops::offset(b, product.nest.starts[c], batch, steps(&self.batch, c));
        self.sides.iter().zip(indices).for_each(|(axis, &index)| at = axis.offset(b, c, index).plus(b, at));
        let start = self.fill.map(|fill| fill.operand(b, 0)).unwrap_or_else(|| kernel.load(b, output, at));
        let start = convert(b, start, sum.ty(b));
        let total = add(b, start, sum);
        let total = convert(b, total, product.element(b));
        let Some(epilogue) = &self.epilogue else { return kernel.store(b, total, output, at) };
        let is_ours = |user: Op| [Some(product.nest.op.op), Some(epilogue.op.op), self.fill].contains(&Some(user));
        let is_seen =
            output.defined_by::<memref::Alloc>(b).is_none() || self.fill.is_none() || !output.users(b).all(is_ours);
        if is_seen && !epilogue.op.outputs.contains(&output) {
            kernel.store(b, total, output, at);
        }
        let mut counters: HashMap<usize, Mixed> =
            self.batch.iter().map(|each| each.dim).zip(batch.iter().copied()).collect();
        for (axis, &index) in self.sides.iter().zip(indices) {
            counters.extend(axis.loops.iter().map(|each| each.dim).zip(loops::unflatten(b, index, &ends(&axis.loops))));
        }
        let position: Vec<Mixed> =
            product.outer.iter().chain(&product.m).chain([&product.n]).map(|each| counters[&each.dim]).collect();
        let operands = epilogue.op.op.operands(b).iter().enumerate();
        let given: Vec<_> = operands.filter(|operand| *operand.1 == output).map(|operand| (operand.0, total)).collect();
        let results = kernel.evaluate(b, epilogue, &position, &given);
        epilogue
            .outputs()
            .zip(results)
            .for_each(|(output, result)| kernel.write(b, result, epilogue, output, &position));
    }
}
