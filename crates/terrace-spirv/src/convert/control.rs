//! `cf` and `ub`.

use super::*;
use terrace_dialects::{cf, ub};
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns = conversions![cf::Branch | cf::CondBranch => branch, cf::Switch => switch];

pub(super) const UNDEFINED: Patterns = conversions![ub::Poison => poison, ub::Unreachable => unreachable];

/// The converted values that each successor is passed.
fn passed(op: Op, cv: &mut SpirvConverter) -> Result<Vec<Values>> {
    op.successors(cv).into_iter().try_for_each(|block| cv.convert_block(block))?;
    let original: Vec<Values> =
        (0..op.successor_count(cv)).map(|index| op.forwarded(cv, index).unwrap_or_default().into()).collect();
    Ok(original.iter().map(|values| cv.values(values)).collect())
}

fn branch(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let (blocks, values) = (op.successors(cv), passed(op, cv)?);
    if let Some(choice) = op.cast::<cf::CondBranch>(cv) {
        let [condition] = operands(cv, op);
        let built = spirv::BranchConditional::build(cv, condition, &values[0], &values[1], blocks[0], blocks[1]);
        if let Some(weights) = choice.branch_weights(cv).filter(|weights| weights != &[0, 0]).map(<[i64]>::to_vec) {
            built.set_branch_weights(cv, weights);
        }
    } else {
        spirv::Branch::build(cv, &values[0], blocks[0]);
    }
    finish(cv, op, &[])
}

fn switch(op: cf::Switch, cv: &mut SpirvConverter) -> Result<()> {
    let [selector] = operands(cv, *op);
    let ty = selector.ty(cv);
    ensure!(spirv::Integer.accepts(cv, ty), "a switch takes {}", spirv::Integer.summary);
    let literals = op.case_values(cv).and_then(|values| values.as_dense(cv)?.ints(cv)).into_iter().flatten().collect();
    let (blocks, values) = (op.successors(cv), passed(*op, cv)?);
    build_switch(cv, selector, literals, &blocks, &values);
    finish(cv, op, &[])
}

/// The first block is the default.
pub(super) fn build_switch(b: &mut Builder, selector: Value, literals: Vec<Int>, blocks: &[Block], values: &[Values]) {
    let (cx, ty) = (b.cx, selector.ty(b));
    let (sizes, rest): (Vec<i64>, Values) = (
        values[1..].iter().map(|values| values.len() as i64).collect(),
        values[1..].iter().flatten().copied().collect(),
    );
    let literals = literals.into_iter().map(|literal| literal.resize(ty.width(cx).unwrap_or(32), true)).collect();
    spirv::Switch::build(b, selector, &values[0], &rest, &sizes, blocks[0], &blocks[1..]).set(
        b,
        spirv::Switch::LITERALS,
        spirv::Switch::literals_of(cx, ty, literals),
    );
}

fn poison(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let ty = result_type(cv, op)?;
    let undefined = spirv::undef(cv, ty);
    finish(cv, op, &[undefined])
}

fn unreachable(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    ensure!(!cv.block().is_entry(cv), "in SPIR-V, a first block is always reached");
    spirv::Unreachable::build(cv);
    finish(cv, op, &[])
}
