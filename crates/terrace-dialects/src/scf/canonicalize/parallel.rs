//! `scf.parallel` and `scf.forall`.

use super::{kept, retain_results};
use crate::mixed::{self, Mixed, Slice};
use crate::scf::{Forall, Parallel};
use crate::{shaped, tensor};
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// How often each loop runs, where that is known.
fn trip_counts(ir: &Body, [lower, upper, step]: &[Vec<Mixed>; 3]) -> Vec<Option<u64>> {
    let count = |dim: usize| {
        let (lower, upper) = (lower[dim].constant(ir)?, upper[dim].constant(ir)?);
        let step = step[dim].constant(ir).filter(|&step| step > 0)?;
        Some(if upper > lower { upper.abs_diff(lower).div_ceil(step as u64) } else { 0 })
    };
    (0..lower.len()).map(|dim| if lower[dim] == upper[dim] { Some(0) } else { count(dim) }).collect()
}

/// Replaces the counters of the loops that are not kept by their lower bounds.
fn drop_counters(b: &mut Builder, body: Block, lower: &[Mixed], keep: &[bool]) {
    for dim in (0..keep.len()).filter(|&dim| !keep[dim]) {
        let value = lower[dim].to_value(b);
        body.argument(b, dim).replace_uses(b, value);
    }
    body.retain_arguments(b, |position| keep.get(position) != Some(&false));
}

/// A nest with a loop that never runs goes, and so do the loops that run once.
pub fn drop_parallel_loops(op: Parallel, rw: &mut Rewriter) -> Option<()> {
    let groups = [Parallel::LOWER_BOUND, Parallel::UPPER_BOUND, Parallel::STEP];
    let bounds = groups.map(|group| op.group(rw, group).into_iter().map(Mixed::Dynamic).collect());
    let (counts, inits, body) = (trip_counts(rw, &bounds), op.init_vals(rw), op.body(rw));
    if counts.contains(&Some(0)) {
        op.replace(rw, &inits);
        return Some(());
    }
    let keep: Vec<bool> = counts.iter().map(|&count| count != Some(1)).collect();
    keep.contains(&false).then(|| {
        drop_counters(rw, body, &bounds[0], &keep);
        for group in groups {
            let values = kept(&op.group(rw, group), &keep);
            op.set_group(rw, group, &values);
        }
        if !keep.contains(&true) {
            let reduce = op.terminator(rw);
            body.inline_at(rw, Point::Before(*op), &[]);
            let results = reduce.combine(rw, &inits);
            reduce.erase(rw);
            op.replace(rw, &results);
        }
    })
}

/// As for `scf.parallel`, unless the loops are mapped to a device. Constant bounds become numbers.
pub fn drop_forall_loops(op: Forall, rw: &mut Rewriter) -> Option<()> {
    let (old, body, outputs) = (op.bounds(rw), op.body(rw), op.outputs(rw));
    let counts = trip_counts(rw, &old);
    if counts.contains(&Some(0)) {
        op.replace(rw, &outputs);
        return Some(());
    }
    let is_mapped = op.mapping(rw).is_some_and(|mapping| !mapping.is_empty());
    let keep: Vec<bool> = counts.iter().map(|&count| is_mapped || count != Some(1)).collect();
    if !keep.contains(&true) {
        drop_counters(rw, body, &old[0], &keep);
        inline_single_trip(op, rw);
        return Some(());
    }
    let new = old.each_ref().map(|list| kept(list, &keep).iter().map(|bound| bound.folded(rw)).collect::<Vec<_>>());
    (new != old).then(|| {
        drop_counters(rw, body, &old[0], &keep);
        for ([values, numbers], list) in Forall::BOUNDS.into_iter().zip(&new) {
            mixed::write(rw, *op, values, numbers, list);
        }
    })
}

/// Replaces a `forall` whose counters are gone by its body, and its writes by ordinary ones.
fn inline_single_trip(op: Forall, b: &mut Builder) {
    let (body, end, mut results) = (op.body(b), op.terminator(b), op.outputs(b));
    let writes: Vec<tensor::ParallelInsertSlice> = end.region(b).ops(b).filter_map(|write| write.cast(b)).collect();
    let targets: Vec<_> =
        writes.iter().map(|write| body.arguments(b).iter().position(|&output| output == write.dest(b))).collect();
    body.inline_at(b, Point::Before(*op), &results);
    for (write, target) in writes.into_iter().zip(targets.into_iter().flatten()) {
        let (source, slice) = (write.source(b), write.slice(b));
        results[target] = tensor::insert_into(b, source, results[target], &slice);
    }
    end.erase(b);
    op.replace(b, &results);
}

/// A nest that holds only another, whose bounds do not depend on it, is one deeper nest.
pub fn merge_with_nested(op: Parallel, rw: &mut Rewriter) -> Option<()> {
    let (body, loc) = (op.body(rw), rw.loc);
    let inner = body.first_op(rw)?.cast::<Parallel>(rw).filter(|inner| inner.next(rw) == body.last_op(rw))?;
    let is_rectangular = inner.operands(rw).iter().all(|bound| bound.block(rw) != Some(body));
    (is_rectangular && op.result_count(rw) + inner.result_count(rw) == 0).then_some(())?;
    for group in [Parallel::LOWER_BOUND, Parallel::UPPER_BOUND, Parallel::STEP] {
        let both = [op.group(rw, group), inner.group(rw, group)].concat();
        op.set_group(rw, group, &both);
    }
    let counters: Values =
        (0..inner.body(rw).argument_count(rw)).map(|_| body.add_argument(rw, Type::INDEX, loc)).collect();
    let block = inner.body(rw);
    super::replace_by_block(rw, *inner, Some(block), &counters);
    Some(())
}

/// The counter of a loop that runs once is its lower bound, also where the loop must stay.
pub fn fix_counters(op: Forall, rw: &mut Rewriter) -> Option<()> {
    let (bounds, counters) = (op.bounds(rw), op.induction_variables(rw));
    let counts = trip_counts(rw, &bounds);
    let dim = (0..counts.len()).find(|&dim| counts[dim] == Some(1) && !counters[dim].is_unused(rw))?;
    let value = bounds[0][dim].to_value(rw);
    counters[dim].replace_uses(rw, value);
    Some(())
}

/// The ops in the terminator of a `forall` that write to one of its shared outputs.
fn writes_to(ir: &Body, shared: Value) -> Vec<Op> {
    let is_write = |used: &Use| used.user(ir).is::<tensor::ParallelInsertSlice>(ir) && used.index(ir) == 1;
    shared.uses(ir).filter(is_write).map(|used| used.user(ir)).collect()
}

/// An output that is never written, or never read afterwards, need not be shared.
pub fn drop_outputs(op: Forall, rw: &mut Rewriter) -> Option<()> {
    let (shared, outputs, results, rank) = (op.shared_outputs(rw), op.outputs(rw), op.results(rw), op.rank(rw));
    let keep: Vec<bool> =
        (0..shared.len()).map(|at| !results[at].is_unused(rw) && !writes_to(rw, shared[at]).is_empty()).collect();
    keep.contains(&false).then(|| {
        for at in (0..keep.len()).filter(|&at| !keep[at]) {
            writes_to(rw, shared[at]).into_iter().for_each(|write| write.erase(rw));
            shared[at].replace_uses(rw, outputs[at]);
            results[at].replace_uses(rw, outputs[at]);
        }
        op.set_group(rw, Forall::OUTPUTS, &kept(&outputs, &keep));
        op.body(rw).retain_arguments(rw, |position| position < rank || keep[position - rank]);
        retain_results(rw, *op, &keep);
    })
}

/// Shares the tensor from before a cast that forgets sizes.
pub fn pull_in_casts(op: Forall, rw: &mut Rewriter) -> Option<()> {
    let (shared, mut outputs) = (op.shared_outputs(rw), op.outputs(rw));
    let uncast = |at: usize| {
        let source = tensor::before_forgetful_cast(rw, outputs[at])?;
        let writes = writes_to(rw, shared[at]);
        let fits =
            |&write: &Op| Slice::of(rw, write).is_some_and(|slice| slice.check_bounds(source.ty(rw).shape(rw)).is_ok());
        writes.iter().all(fits).then_some((at, source, writes))
    };
    let (at, source, writes) = (0..outputs.len()).find_map(uncast)?;
    let ty = source.ty(rw);
    outputs[at] = source;
    op.set_group(rw, Forall::OUTPUTS, &outputs);
    shaped::refine_result(shared[at], rw, ty);
    shaped::refine_result(op.result(rw, at), rw, ty);
    writes.into_iter().for_each(|write| write.set_operand(rw, 1, shared[at]));
    Some(())
}
