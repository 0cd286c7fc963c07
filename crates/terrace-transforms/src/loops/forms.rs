//! Spelling one kind of `scf` loop with another.

use super::end_of;
use crate::scf::forall_to_for;
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::{affine, mixed, scf};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Turns each `scf.for` into an `scf.while`.
    pub static SCF_FOR_TO_WHILE = "scf-for-to-while" on any, for_to_while
}

pass! {
    /// Turns each `scf.forall` without shared outputs into a nest of `scf.for`.
    pub static SCF_FORALL_TO_FOR = "scf-forall-to-for" on any, all_foralls_to_for
}

pass! {
    /// Turns each `scf.forall` without shared outputs into an `scf.parallel`.
    pub static SCF_FORALL_TO_PARALLEL = "scf-forall-to-parallel" on any, forall_to_parallel
}

pass! {
    /// Tiles each innermost `scf.parallel` without reductions.
    pub static SCF_PARALLEL_LOOP_TILING = "scf-parallel-loop-tiling" on any, options {
        /// The trips of a tile along each loop; 1 where the list ends.
        parallel_loop_tile_sizes: Vec<i64>,
        /// Give all tiles one size, and test inside whether a trip is within the bounds.
        no_min_max_bounds: bool,
    }, tile_parallel_loops
}

fn all_foralls_to_for(pass: &mut PassContext) -> Result<()> {
    pass.for_each(|op: scf::Forall, rw| if op.result_count(rw) == 0 { forall_to_for(op, rw) } else { Ok(()) })
}

fn for_to_while(pass: &mut PassContext) -> Result<()> {
    pass.for_each(|op: scf::For, rw| {
        let (upper, step, body, end) = (op.upper_bound(rw), op.step(rw), op.body(rw), op.terminator(rw));
        let predicate = if op.unsigned_cmp(rw) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
        let inits = [&[op.lower_bound(rw)], &op.init_args(rw)[..]].concat();
        let test = |b: &mut Builder, carried: &[Value]| (arith::cmpi(b, carried[0], upper, predicate), carried.into());
        let new = scf::build_while(rw, &inits, test, |b, carried| {
            let (next, point) = (arith::addi(b, carried[0], step), b.point);
            body.inline_at(b, point, carried);
            let yielded = [next].into_iter().chain(end.results(b)).collect();
            end.erase(b);
            yielded
        });
        let (results, attrs) = (new.results(rw), op.discardable_dict(rw));
        new.set_discardable_dict(rw, attrs);
        op.replace(rw, &results[1..]);
        Ok(())
    })?;
    pass.apply(&[])
}

/// Builds an `scf.parallel` with an empty body.
fn build_parallel(b: &mut Builder, [lower, upper, step]: [&[Value]; 3]) -> scf::Parallel {
    let op = scf::Parallel::build(b, &[], lower, upper, step, &[]);
    let region = op.region(b);
    let (mut inner, _) = b.in_new_block(region, &vec![Type::INDEX; lower.len()]);
    inner.create(OpState::new(scf::Reduce::def(), inner.loc));
    op
}

fn forall_to_parallel(pass: &mut PassContext) -> Result<()> {
    pass.for_each(|op: scf::Forall, rw| {
        if op.result_count(rw) > 0 || op.rank(rw) == 0 {
            return forall_to_for(op, rw);
        }
        let (bounds, mapping) =
            (op.bounds(rw).map(|list| mixed::to_values(rw, &list)), op.get(rw, scf::Forall::MAPPING));
        let new = build_parallel(rw, bounds.each_ref().map(Values::as_slice));
        let (end, counters) = (Point::Before(*new.terminator(rw)), new.induction_variables(rw));
        new.set_attr(rw, "mapping", mapping);
        op.terminator(rw).erase(rw);
        op.body(rw).inline_at(rw, end, &counters);
        op.erase(rw);
        Ok(())
    })
}

fn tile_parallel_loops(pass: &mut PassContext, options: &Options) -> Result<()> {
    ensure!(options.parallel_loop_tile_sizes.iter().all(|&size| size > 0), "a tile's size must be above 0");
    let (ir, loops) = (&*pass.ir, pass.ir.root().find_all::<scf::Parallel>(pass.ir));
    let outer: HashSet<Op> =
        loops.iter().filter_map(|op| op.parent(ir)?.ancestors(ir).find(|it| it.is::<scf::Parallel>(ir))).collect();
    for op in loops.into_iter().filter(|op| !outer.contains(op)) {
        if op.result_count(pass.ir) == 0 {
            tile_parallel(&mut pass.rewriter(*op), op, options);
        }
    }
    Ok(())
}

fn tile_parallel(b: &mut Builder, op: scf::Parallel, options: &Options) {
    let (lower, upper, steps, zero) = (op.lower_bound(b), op.upper_bound(b), op.step(b), arith::constant_index(b, 0));
    let sizes: Vec<i64> =
        (0..steps.len()).map(|dim| options.parallel_loop_tile_sizes.get(dim).copied().unwrap_or(1)).collect();
    let factors: Values = sizes.iter().map(|&size| arith::constant_index(b, size)).collect();
    let spans: Values = steps.iter().zip(factors).map(|(&step, factor)| arith::muli(b, step, factor)).collect();
    let is_even = |dim: usize| {
        let [first, end, step] = [lower[dim], upper[dim], steps[dim]].map(|bound| bound.constant_i64(b));
        Some(
            end?.abs_diff(first?).div_ceil(u64::try_from(step?).ok().filter(|&step| step > 0)?) % sizes[dim] as u64
                == 0,
        )
    };
    let partial: Vec<usize> = (0..steps.len()).filter(|&dim| is_even(dim) != Some(true)).collect();
    let tiles = build_parallel(b, [&lower, &upper, &spans]);
    let (starts, mut ends) = (tiles.induction_variables(b), spans);
    b.point = Point::Before(*tiles.terminator(b));
    for &dim in partial.iter().filter(|_| !options.no_min_max_bounds) {
        let map = AffineMap::new(3, 0, [AffineExpr::Dim(0), AffineExpr::Dim(1) - AffineExpr::Dim(2)]);
        ends[dim] = affine::min(b, &[ends[dim], upper[dim], starts[dim]], &map);
    }
    let tile = build_parallel(b, [&vec![zero; steps.len()], &ends, &steps]);
    b.point = Point::Before(*tile.terminator(b));
    let offsets = tile.induction_variables(b).into_iter().zip(starts);
    let counters: Values = offsets.map(|(offset, start)| arith::addi(b, offset, start)).collect();
    let tested = partial.iter().filter(|_| options.no_min_max_bounds);
    let tests: Values = tested.map(|&dim| arith::cmpi(b, counters[dim], upper[dim], CmpIPredicate::Slt)).collect();
    if let Some(is_inside) = tests.into_iter().reduce(|x, y| arith::andi(b, x, y)) {
        let guard = scf::build_when(b, is_inside, |_| {});
        b.point = Point::Before(end_of(b, guard.then_block(b)));
    }
    let point = b.point;
    op.terminator(b).erase(b);
    op.body(b).inline_at(b, point, &counters);
    op.erase(b);
}
