//! Branches that are decided, and values that loops, sorts and tuples carry for nothing.

use super::{forward, forward_all, is_plain, known, known_ints};
use crate::dialect as hlo;
use terrace_ir::prelude::*;
use terrace_rewrite::{Pattern, Rewriter, patterns};

pub static DECIDED: &[Pattern] = patterns![hlo::If | hlo::Case => known_branch, hlo::While => loop_of_no_trips];

pub static PATTERNS: &[Pattern] = patterns![
    hlo::GetTupleElement => member_of_tuple,
    hlo::Tuple => tuple_of_members,
    hlo::Reduce => reduction_of_nothing,
    hlo::While => unchanged_by_loop,
    hlo::Sort => unused_by_sort,
];

fn end_of(ir: &Body, region: Region) -> Op {
    region.entry(ir).last_op(ir).expect("a verified region ends in a return")
}

fn known_branch(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (choice, regions) = (known_ints(rw, op.operand(rw, 0))?[0], op.regions(rw));
    let number =
        if op.is::<hlo::If>(rw) { usize::from(choice == 0) } else { usize::try_from(choice).unwrap_or(usize::MAX) };
    let region = regions[number.min(regions.len() - 1)];
    let (block, end) = (region.entry(rw), end_of(rw, region));
    let results = Values::from(end.operands(rw));
    (rw.types_of(&results) == op.result_types(rw)).then(|| end.erase(rw))?;
    block.inline_at(rw, Point::Before(op), &[]);
    op.replace(rw, &results);
    Some(())
}

fn loop_of_no_trips(op: hlo::While, rw: &mut Rewriter) -> Option<()> {
    let (cond, inits) = (op.cond(rw), Values::from(op.operands(rw)));
    let never = known(rw, end_of(rw, cond).operand(rw, 0))?.bytes()[..] == [0];
    (never && cond.ops(rw).all(|inner| inner.has_no_effects(rw))).then(|| forward_all(*op, rw, &inits))?
}

fn member_of_tuple(op: hlo::GetTupleElement, rw: &mut Rewriter) -> Option<()> {
    let member = op.operand(rw).defined_by::<hlo::Tuple>(rw)?.val(rw)[op.index(rw) as usize];
    forward(*op, rw, member)
}

fn tuple_of_members(op: hlo::Tuple, rw: &mut Rewriter) -> Option<()> {
    let source = |(position, member): (i64, Value)| {
        member
            .defined_by::<hlo::GetTupleElement>(rw)
            .filter(|read| read.index(rw) == position)
            .map(|read| read.operand(rw))
    };
    let sources: Values = (0..).zip(op.val(rw)).map(source).collect::<Option<_>>()?;
    let tuple = *sources.first().filter(|&first| sources.iter().all(|source| source == first))?;
    forward(*op, rw, tuple)
}

/// Where there is nothing to combine, each result is its initial value.
fn reduction_of_nothing(op: hlo::Reduce, rw: &mut Rewriter) -> Option<()> {
    let (inits, types) = (op.init_values(rw), op.result_types(rw));
    let fits = |(init, &ty): (&Value, &Type)| is_plain(rw, ty) && init.ty(rw) == ty.with_shape(rw, &[]);
    (op.inputs(rw)[0].ty(rw).shape(rw).contains(&0) && inits.iter().zip(&types).all(fits)).then_some(())?;
    let results: Values = inits.iter().zip(types).map(|(&init, ty)| hlo::broadcast_in_dim(rw, ty, init, &[])).collect();
    forward_all(*op, rw, &results)
}

fn chosen<T: Copy, C: FromIterator<T>>(items: &[T], kept: &[bool]) -> C {
    items.iter().zip(kept).filter(|pair| *pair.1).map(|pair| *pair.0).collect()
}

/// Puts in the place of an op that has a result for each operand one with only those that are `kept`.
fn keep(op: Op, rw: &mut Rewriter, kept: &[bool]) {
    let mut state = op.state(rw);
    (state.operands, state.result_types) = (chosen(&state.operands, kept), chosen(&state.result_types, kept));
    let new = rw.create(state);
    for index in 0..op.regions(rw).len() {
        let (block, target) = (op.region(rw, index).entry(rw), new.region(rw, index));
        let arguments_each = block.argument_count(rw) / kept.len();
        block.retain_arguments(rw, |argument| kept[argument / arguments_each]);
        block.move_to(rw, target, None);
    }
    let old: Values = chosen(&op.results(rw), kept);
    old.into_iter().zip(new.results(rw)).for_each(|(old, new)| old.replace_uses(rw, new));
    op.erase(rw);
}

/// What a loop only passes on, it can read from outside.
fn unchanged_by_loop(op: hlo::While, rw: &mut Rewriter) -> Option<()> {
    let (end, mut kept) = (end_of(rw, op.body(rw)), Vec::new());
    for index in 0..op.result_count(rw) {
        let (init, next) = (op.operands(rw)[index], end.operand(rw, index));
        let [in_cond, in_body] = [op.cond(rw), op.body(rw)].map(|region| region.entry(rw).argument(rw, index));
        let copies = [in_cond, in_body, Op::result(*op, rw, index)];
        let is_unchanged =
            [init, in_body].contains(&next) && copies.iter().all(|&copy| copy.ty(rw) == init.ty(rw) && copy != init);
        if is_unchanged {
            copies.into_iter().for_each(|copy| copy.replace_uses(rw, init));
        }
        kept.push(!is_unchanged);
    }
    kept.contains(&false).then_some(())?;
    let passed: Values = chosen(end.operands(rw), &kept);
    end.set_operands(rw, &passed);
    keep(*op, rw, &kept);
    Some(())
}

/// An input whose elements are neither compared nor used need not be sorted.
fn unused_by_sort(op: hlo::Sort, rw: &mut Rewriter) -> Option<()> {
    let (arguments, results) = (op.comparator(rw).arguments(rw), Op::results(*op, rw));
    let is_used = |(pair, result): (&[Value], Value)| pair.iter().chain([&result]).any(|value| !value.is_unused(rw));
    let kept: Vec<_> = arguments.chunks(2).zip(results).map(is_used).collect();
    (kept.contains(&true) && kept.contains(&false)).then(|| keep(*op, rw, &kept))
}
