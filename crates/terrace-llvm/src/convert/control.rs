//! `cf` and `ub`.

use super::*;
use crate::dialect as llvm;
use terrace_dialects::{cf, ub};
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns = conversions![
    cf::Branch => branch::<llvm::Br>,
    cf::CondBranch => branch::<llvm::CondBr>,
    cf::Switch => branch::<llvm::Switch>,
    cf::Assert => asserts,
];

pub(super) const UNDEFINED: Patterns =
    conversions![ub::Poison => poison, ub::Unreachable => branch::<llvm::Unreachable>];

/// The two dialects name the attributes of their branches alike.
fn branch<V: OpView>(op: Op, cv: &mut LlvmConverter) -> Result<()> {
    let cx = cv.cx;
    let mut state = OpState::new(V::def(), cv.loc);
    (state.operands, state.successors) = (cv.operands(op), op.successors(cv));
    state.add_attrs(cx, op.inherent_attrs(cv).map(|(name, attr)| (Name::new(cx, name), attr)));
    state.add_attrs(cx, op.discardable_attrs(cv).iter().copied());
    if let Some(values) = op.cast::<cf::Switch>(cv).and_then(|switch| switch.case_values(cv)?.as_dense(cx)) {
        let signless = values.ty().with_element(cx, state.operands[0].ty(cv));
        state.set(llvm::Switch::CASE_VALUES, Attr::dense(cx, signless, values.bytes().clone()));
    }
    state.successors.iter().try_for_each(|&block| cv.convert_block(block))?;
    cv.create(state);
    replace_all(cv, op, &[])
}

/// Lowers the rest of the block's asserts too, the last first: so each split moves only the ops up to the next one.
fn asserts(first: Op, cv: &mut LlvmConverter) -> Result<()> {
    let rest = std::iter::successors(Some(first), |op| op.next(cv));
    let asserts: Vec<cf::Assert> = rest.filter_map(|op| op.cast(cv)).collect();
    asserts.into_iter().rev().try_for_each(|op| assert(op, cv))
}

fn assert(op: cf::Assert, cv: &mut LlvmConverter) -> Result<()> {
    cv.move_before(*op);
    let ([condition], before) = (operands(cv, op), cv.block());
    let after = Block::split_at(cv, Point::Before(*op));
    let failure = block_before(cv, after, &[]);
    llvm::CondBr::build(&mut cv.at(Point::End(before)), condition, &[], &[], after, failure);
    cv.point = Point::End(failure);
    cv.state.report_failure.unwrap_or(report_failure)(cv, op);
    llvm::Unreachable::build(cv);
    replace_all(cv, op, &[])
}

fn report_failure(cv: &mut LlvmConverter, op: cf::Assert) {
    let is_recoverable = cv.state.recoverable_asserts;
    let text = match (is_recoverable, op.loc(cv).file_position(cv)) {
        (true, Some(place)) => format!("{place}: error: {}", op.msg(cv)),
        (true, None) => format!("error: {}", op.msg(cv)),
        (false, _) => op.msg(cv).into(),
    };
    let message = string_constant(cv, "assert_msg", &text);
    call_external(cv, if is_recoverable { "terrace_rt_fail" } else { "puts" }, &[message], None);
    if !is_recoverable {
        call_external(cv, "abort", &[], None);
    }
}

fn poison(op: ub::Poison, cv: &mut LlvmConverter) -> Result<()> {
    let ty = result_type(cv, op)?;
    let poison = llvm::mlir_poison(cv, ty);
    replace(cv, op, poison)
}
