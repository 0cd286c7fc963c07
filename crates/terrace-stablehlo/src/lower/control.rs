//! `while`, `if` and `case` become scf, and a composite a call.

use super::lists::only_element;
use super::{Converter, Tuning, all_conformed, element, finish, operands_of};
use crate::dialect::*;
use terrace_dialects::{arith, func, scf};
use terrace_ir::prelude::*;

/// Moves the block of `from` into `to`, and has `end` build its new terminator from the values that it returned.
fn move_region(
    cv: &mut Converter,
    from: Region,
    to: Region,
    end: impl FnOnce(&mut Converter, Block, &[Value]) -> Result<()>,
) -> Result<()> {
    let block = from.entry(cv);
    block.move_to(cv, to, None);
    cv.convert_block(block)?;
    let old_end = block.last_op(cv).expect("the region was verified");
    let (returned, outside) = (cv.operands(old_end), std::mem::replace(&mut cv.point, Point::End(block)));
    end(cv, block, &returned)?;
    cv.point = outside;
    cv.erase(old_end);
    Ok(())
}

fn move_yielding(cv: &mut Converter, from: Region, to: Region, types: &[Type]) -> Result<()> {
    move_region(cv, from, to, |cv, _, returned| {
        let returned = all_conformed(cv, returned, types)?;
        scf::Yield::build(cv, &returned);
        Ok(())
    })
}

fn replace_by(op: Op, cv: &mut Converter, new: Op) -> Result<()> {
    let results = new.results(cv);
    finish(op, cv, &results)
}

/// A loop of more trips, or with more ops, is not unrolled.
const MOST_TRIPS: i64 = 8;
const MOST_OPS: usize = 128;

/// The trips of a short loop of elementwise ops, such as the rounds of a hash, which fuse into one kernel once unrolled.
fn short_trip_count(ir: &Body, op: While) -> Option<i64> {
    let number = |value: Value| value.constant(ir)?.as_scalar(ir)?.as_i64(ir);
    let [test, body] = [op.cond(ir), op.body(ir)].map(|region| region.entry(ir));
    let compare = test
        .last_op(ir)?
        .operand(ir, 0)
        .defined_by::<Compare>(ir)
        .filter(|compare| compare.comparison_direction(ir) == Direction::Lt)?;
    let counter = test.arguments(ir).iter().position(|&argument| argument == compare.lhs(ir))?;
    let next = body.last_op(ir)?.operand(ir, counter).defined_by::<Add>(ir)?;
    let is_simple = |inner: Op| {
        let is_small = inner.result_types(ir).iter().all(|ty| ty.element_count(ir).is_some_and(|count| count <= 16));
        inner.has(ir, Traits::Pure)
            && (is_small
                || element::is_elementwise(ir, inner)
                || inner.is::<BroadcastInDim>(ir)
                || inner.is::<Constant>(ir))
    };
    let counts = next.lhs(ir) == body.argument(ir, counter)
        && number(next.rhs(ir)) == Some(1)
        && number(op.operands(ir)[counter]) == Some(0);
    let fits = body.ops(ir).count() <= MOST_OPS && body.ops(ir).chain(test.ops(ir)).all(is_simple);
    number(compare.rhs(ir)).filter(|trips| {
        counts
            && fits
            && (0..=MOST_TRIPS).contains(trips)
            && op.result_types(ir).iter().all(|ty| ty.has_static_shape(ir))
            && op.operand_types(ir) == op.result_types(ir)
    })
}

/// Each region may know the sizes of what is carried in its own way.
pub fn while_loop(op: While, cv: &mut Converter) -> Result<()> {
    if let Some(trips) = short_trip_count(cv, op).filter(|_| cv.state.tuning != Tuning::None) {
        let (body, initial) = (op.body(cv).entry(cv), Values::from(op.operands(cv)));
        let results = (0..trips).fold(initial, |carried, _| cv.copy_block_body(body, &carried));
        cv.replace(*op, &results);
        return Ok(());
    }
    let [tested, stepped] = [op.cond(cv), op.body(cv)].map(|region| region.entry(cv).argument_types(cv));
    let (types, initial) = (cv.types(&stepped)?, operands_of(*op, cv));
    let initial = all_conformed(cv, &initial, &tested)?;
    let new = scf::While::build(cv, &types, &initial);
    move_region(cv, op.cond(cv), new.before(cv), |cv, block, returned| {
        let (condition, carried) = (only_element(cv, returned[0]), block.arguments(cv));
        let carried = all_conformed(cv, &carried, &stepped)?;
        scf::Condition::build(cv, condition, &carried);
        Ok(())
    })?;
    move_yielding(cv, op.body(cv), new.after(cv), &tested)?;
    replace_by(*op, cv, *new)
}

pub fn if_else(op: If, cv: &mut Converter) -> Result<()> {
    let (types, predicate) = (cv.types(&op.result_types(cv))?, cv.operands(*op)[0]);
    let condition = only_element(cv, predicate);
    let new = scf::If::build(cv, &types, condition);
    (0..2).try_for_each(|branch| move_yielding(cv, op.region(cv, branch), new.region(cv, branch), &types))?;
    replace_by(*op, cv, *new)
}

pub fn case(op: Case, cv: &mut Converter) -> Result<()> {
    let (types, index) = (cv.types(&op.result_types(cv))?, cv.operands(*op)[0]);
    let index = only_element(cv, index);
    let index = arith::index_cast(cv, Type::INDEX, index);
    // The last branch is the default, which `scf.index_switch` has first.
    let mut branches = op.branches(cv);
    branches.rotate_right(1);
    let mut state = OpState::new(scf::IndexSwitch::def(), cv.loc);
    state.set(scf::IndexSwitch::CASES, I64Array::make(cv, &(0..branches.len() as i64 - 1).collect::<Vec<_>>()));
    (state.operands, state.result_types) = ([index].into_iter().collect(), types.clone());
    state.regions = branches.iter().map(|_| Region::create(cv)).collect();
    let new = cv.create(state);
    branches
        .into_iter()
        .enumerate()
        .try_for_each(|(number, branch)| move_yielding(cv, branch, new.region(cv, number), &types))?;
    replace_by(*op, cv, new)
}

/// The function keeps its signature, so the call takes the operands as they were.
pub fn composite(op: Composite, cv: &mut Converter) -> Result<()> {
    let (types, inputs, callee) = (op.result_types(cv), op.inputs(cv), op.decomposition(cv));
    let call = func::Call::build(cv, &types, &inputs, callee);
    let results = call.results(cv);
    cv.replace(*op, &results);
    Ok(())
}

/// It constrains only the order of work, which no result depends on.
pub fn barrier(op: OptimizationBarrier, cv: &mut Converter) -> Result<()> {
    let operands = operands_of(*op, cv);
    finish(*op, cv, &operands)
}
