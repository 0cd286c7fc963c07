//! `scf.for`.

use super::{idle_loop_results, is_only_passed, replace_by_block, retain_last_operands, retain_results};
use crate::scf::For;
use crate::{shaped, tensor};
use std::collections::hash_map::Entry;
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// A loop that does nothing goes, and one that runs once is its body.
pub fn skip_or_inline(op: For, rw: &mut Rewriter) -> Option<()> {
    let (inits, trips) = (op.init_args(rw), op.trip_count(rw));
    if trips == Some(1) {
        let (body, arguments) = (op.body(rw), [&[op.lower_bound(rw)], &inits[..]].concat());
        replace_by_block(rw, *op, Some(body), &arguments);
    } else {
        let results = idle_loop_results(rw, *op, &inits, trips)?;
        op.replace(rw, &results);
    }
    Some(())
}

/// Which carried values never change: each is yielded its first value, or another such that starts as it does.
fn invariants(ir: &Body, op: For) -> Vec<bool> {
    let (inits, yielded, body) = (op.init_args(ir), op.yielded(ir), op.body(ir));
    let (mut followers, mut changing) = (vec![Vec::new(); inits.len()], Vec::new());
    for (position, next) in yielded.into_iter().enumerate().filter(|&(position, next)| next != inits[position]) {
        match next.def(ir) {
            ValueDef::Argument(block, from @ 1..) if block == body && inits[from - 1] == inits[position] => {
                followers[from - 1].push(position)
            }
            _ => changing.push(position),
        }
    }
    let mut invariant = vec![true; inits.len()];
    while let Some(position) = changing.pop() {
        invariant[position] = false;
        changing.append(&mut followers[position]);
    }
    invariant
}

/// Stops carrying the values that never change, that equal another, or that nothing reads.
pub fn drop_carried(op: For, rw: &mut Rewriter) -> Option<()> {
    let (inits, carried, results, end) = (op.init_args(rw), op.carried(rw), op.results(rw), *op.terminator(rw));
    let (yielded, mut firsts, mut keep) = (op.yielded(rw), HashMap::default(), Vec::new());
    let invariant = invariants(rw, op);
    for (position, &init) in inits.iter().enumerate() {
        let (inside, outside, next) = (carried[position], results[position], yielded[position]);
        let is_dead = outside.is_unused(rw) && is_only_passed(rw, inside, end, position);
        let replacements = match firsts.entry((init, next)) {
            _ if is_dead || invariant[position] => Some((init, init)),
            Entry::Occupied(first) => Some(*first.get()),
            Entry::Vacant(entry) => {
                entry.insert((inside, outside));
                None
            }
        };
        if let Some((new_inside, new_outside)) = replacements {
            inside.replace_uses(rw, new_inside);
            outside.replace_uses(rw, new_outside);
        }
        keep.push(replacements.is_none());
    }
    keep.contains(&false).then(|| {
        retain_last_operands(rw, end, &keep);
        retain_last_operands(rw, *op, &keep);
        op.body(rw).retain_arguments(rw, |position| position == 0 || keep[position - 1]);
        retain_results(rw, *op, &keep);
    })
}

/// Carries a tensor from before a cast that forgets sizes, if each trip only updates it and so keeps them.
pub fn pull_in_casts(op: For, rw: &mut Rewriter) -> Option<()> {
    let uncast = |(position, init): (usize, Value)| {
        let source = tensor::before_forgetful_cast(rw, init)?;
        let mut versions =
            std::iter::successors(Some(op.yielded(rw)[position]), |&next| tensor::destination_of(rw, next));
        let carried = op.body(rw).argument(rw, position + 1);
        versions.any(|version| version == carried).then_some((position, source, carried))
    };
    let (position, source, carried) = op.init_args(rw).into_iter().enumerate().find_map(uncast)?;
    let (ty, end, first) = (source.ty(rw), *op.terminator(rw), op.group_range(rw, For::INIT_ARGS).start);
    op.set_operand(rw, first + position, source);
    shaped::refine_result(carried, rw, ty);
    shaped::refine_result(op.result(rw, position), rw, ty);
    let next = end.operand(rw, position);
    let next = tensor::cast_to(&mut rw.at(Point::Before(end)), ty, next);
    end.set_operand(rw, position, next);
    Some(())
}
