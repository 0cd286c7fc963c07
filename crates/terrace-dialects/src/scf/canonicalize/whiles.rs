//! `scf.while`.

use super::{is_idle, replace_by_block, retain_last_operands, retain_results};
use crate::arith;
use crate::scf::build::move_regions;
use crate::scf::{If, While, end};
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// Stops bringing to the region `before` the values that never change, and those that it does not read.
pub fn drop_inits(op: While, rw: &mut Rewriter) -> Option<()> {
    let (before, after, end) = (op.before_block(rw), op.after_block(rw), *op.terminator(rw));
    let (inits, passed) = (op.inits(rw), op.condition(rw).args(rw));
    let is_needed = |(position, argument): (usize, Value)| {
        let next = match end.operand(rw, position).def(rw) {
            ValueDef::Argument(block, index) if block == after => passed[index],
            _ => end.operand(rw, position),
        };
        !argument.is_unused(rw) && next != argument && next != inits[position]
    };
    let keep: Vec<bool> = before.arguments(rw).into_iter().enumerate().map(is_needed).collect();
    keep.contains(&false).then(|| {
        for position in (0..keep.len()).filter(|&position| !keep[position]) {
            before.argument(rw, position).replace_uses(rw, inits[position]);
        }
        retain_last_operands(rw, end, &keep);
        retain_last_operands(rw, *op, &keep);
        before.retain_arguments(rw, |position| keep[position]);
    })
}

/// Stops passing on from the condition the values from outside, those that it passes twice, and those nothing reads.
pub fn drop_passed(op: While, rw: &mut Rewriter) -> Option<()> {
    let (after, condition, results) = (op.after_block(rw), op.condition(rw), op.results(rw));
    let (mut firsts, mut keep) = (HashMap::default(), Vec::new());
    for (position, passed) in condition.args(rw).into_iter().enumerate() {
        let own = (after.argument(rw, position), results[position]);
        let is_read = !own.0.is_unused(rw) || !own.1.is_unused(rw);
        let new = if is_read && passed.is_defined_inside(rw, *op) {
            *firsts.entry(passed).or_insert(own)
        } else {
            (passed, passed)
        };
        if new != own {
            own.0.replace_uses(rw, new.0);
            own.1.replace_uses(rw, new.1);
        }
        keep.push(new == own);
    }
    keep.contains(&false).then(|| {
        retain_last_operands(rw, *condition, &keep);
        after.retain_arguments(rw, |position| keep[position]);
        retain_results(rw, *op, &keep);
    })
}

/// The condition is true wherever it has been passed to the region `after`.
pub fn assume_condition(op: While, rw: &mut Rewriter) -> Option<()> {
    let (condition, arguments) = (op.condition(rw), op.after_block(rw).arguments(rw));
    let mut pairs = condition.args(rw).into_iter().zip(arguments);
    let (_, argument) =
        pairs.find(|&(passed, argument)| passed == condition.condition(rw) && !argument.is_unused(rw))?;
    let truth = arith::constant(rw, Attr::TRUE);
    argument.replace_uses(rw, truth);
    Some(())
}

/// So is the outcome of comparing the same two values there again.
pub fn assume_comparison(op: While, rw: &mut Rewriter) -> Option<()> {
    let (condition, after) = (op.condition(rw), op.after_block(rw));
    let (tested, passed) = (condition.condition(rw).defined_by::<arith::CmpI>(rw)?, condition.args(rw));
    let origin = |value: Value| match value.def(rw) {
        ValueDef::Argument(block, position) if block == after => passed[position],
        _ => value,
    };
    let outcome = |again: arith::CmpI| {
        let is_same = origin(again.lhs(rw)) == tested.lhs(rw) && origin(again.rhs(rw)) == tested.rhs(rw);
        let known = [tested.predicate(rw).inverted(), tested.predicate(rw)]
            .iter()
            .position(|&known| known == again.predicate(rw));
        Some((again, known.filter(|_| is_same)? == 1))
    };
    let users = after.arguments(rw).into_iter().flat_map(|argument| argument.users(rw));
    let (again, holds) = users.filter_map(|user| user.cast(rw)).find_map(outcome)?;
    let known = arith::constant(rw, Attr::bool(holds));
    again.replace(rw, &[known]);
    Some(())
}

/// A loop whose condition is false is its region `before`, once.
pub fn inline_single_trip(op: While, rw: &mut Rewriter) -> Option<()> {
    let condition = op.condition(rw);
    (condition.condition(rw).constant(rw)? == Attr::FALSE).then(|| {
        let (passed, before, inits) = (condition.args(rw), op.before_block(rw), op.inits(rw));
        condition.set_operands(rw, &passed);
        replace_by_block(rw, *op, Some(before), &inits);
    })
}

/// Makes the condition pass on `passed`, in which what it passes now has these `places`.
fn pass_on(op: While, rw: &mut Rewriter, passed: &[Value], places: &[usize]) {
    let (after, condition, loc) = (op.after_block(rw), op.condition(rw), rw.loc);
    let (old, types) = (after.arguments(rw), rw.types_of(passed));
    let arguments: Values = types.iter().map(|&ty| after.add_argument(rw, ty, loc)).collect();
    let mut state = op.state(rw);
    (state.result_types, state.regions) = (types, (0..2).map(|_| Region::create(rw)).collect());
    let new = rw.create(state);
    for (position, &place) in places.iter().enumerate() {
        let results = (op.result(rw, position), new.result(rw, place));
        old[position].replace_uses(rw, arguments[place]);
        results.0.replace_uses(rw, results.1);
    }
    after.retain_arguments(rw, |position| position >= old.len());
    let operands = [&[condition.condition(rw)], passed].concat();
    condition.set_operands(rw, &operands);
    move_regions(rw, *op, new);
}

/// A condition that passes on just the arguments of its region does so in their order.
pub fn align_passed(op: While, rw: &mut Rewriter) -> Option<()> {
    let (arguments, passed) = (op.before_block(rw).arguments(rw), op.condition(rw).args(rw));
    (arguments.len() == passed.len()
        && arguments != passed
        && arguments.iter().all(|argument| passed.contains(argument)))
    .then_some(())?;
    let places: Vec<usize> =
        passed.iter().filter_map(|value| arguments.iter().position(|other| other == value)).collect();
    pass_on(op, rw, &arguments, &places);
    Some(())
}

/// What the region `before` does last, and only if the loop goes on, is the start of the region `after`.
pub fn sink_choice(op: While, rw: &mut Rewriter) -> Option<()> {
    let (before, after, condition) = (op.before_block(rw), op.after_block(rw), op.condition(rw));
    let choice =
        condition.previous(rw)?.cast::<If>(rw).filter(|choice| choice.condition(rw) == condition.condition(rw))?;
    let (then, otherwise) = (choice.then_block(rw), choice.else_block(rw));
    otherwise.is_none_or(|block| is_idle(rw, block)).then_some(())?;
    let (mut passed, mut forwarded) = (condition.args(rw), Vec::new());
    for (position, value) in passed.iter_mut().enumerate() {
        if let ValueDef::Result(maker, at) = value.def(rw)
            && maker == *choice
        {
            *value = end(rw, otherwise?).operand(rw, at);
            forwarded.push((position, at));
        }
    }
    let places: Vec<usize> = (0..passed.len()).collect();
    let captured: Values =
        choice.captured_values(rw).into_iter().filter(|value| value.block(rw) == Some(before)).collect();
    passed.extend_from_slice(&captured);
    let (region, last) = (choice.then_region(rw), end(rw, then));
    pass_on(op, rw, &passed, &places);
    for (value, argument) in captured.into_iter().zip(&after.arguments(rw)[places.len()..]) {
        value.replace_uses_if(rw, *argument, |ir, used| region.contains(ir, used.user(ir)));
    }
    for (position, at) in forwarded {
        let value = last.operand(rw, at);
        after.argument(rw, position).replace_uses(rw, value);
    }
    last.erase(rw);
    let start = Point::start(rw, after);
    then.inline_at(rw, start, &[]);
    choice.erase(rw);
    Some(())
}
