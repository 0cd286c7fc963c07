//! Identities of elementwise ops. Each holds for every element, NaN and both zeros included.

use super::number::{self, Number};
use super::{fill, forward, known, respell, result_type};
use crate::dialect::{self as hlo, Direction};
use std::cmp::Ordering;
use terrace_ir::prelude::*;
use terrace_rewrite::{Pattern, Rewriter, patterns};

pub static PATTERNS: &[Pattern] = patterns![
    hlo::Add | hlo::Multiply | hlo::Maximum | hlo::Minimum | hlo::And | hlo::Or | hlo::Xor => constant_last,
    hlo::Add | hlo::Subtract | hlo::Multiply | hlo::Divide | hlo::Power | hlo::And | hlo::Or | hlo::Xor => special_constant,
    hlo::ShiftLeft | hlo::ShiftRightLogical | hlo::ShiftRightArithmetic => special_constant,
    hlo::Subtract | hlo::Xor | hlo::And | hlo::Or | hlo::Maximum | hlo::Minimum => same_operands,
    hlo::Negate | hlo::Not => undone,
    hlo::Convert | hlo::BitcastConvert => |op: Op, rw: &mut Rewriter| {
        let operand = op.operand(rw, 0);
        forward(op, rw, operand)
    },
    hlo::Real | hlo::Imag => part_of_complex,
    hlo::Complex => complex_of_parts,
    hlo::Compare => compare_with_itself,
    hlo::Compare => compare_constant_last,
    hlo::Select => select_known,
    hlo::Select => select_on_negation,
    hlo::Select => select_as_extreme,
];

fn operands(ir: &Body, op: Op) -> [Value; 2] {
    [op.operand(ir, 0), op.operand(ir, 1)]
}

/// The one number in all of a constant's elements.
fn splat(ir: &Body, value: Value) -> Option<Number> {
    let dense = known(ir, value).filter(|dense| dense.is_splat())?;
    Number::read(ir, dense.ty().element(ir), dense.bytes())
}

fn is_integer(ir: &Body, value: Value) -> bool {
    value.ty(ir).element(ir).is_int(ir)
}

/// The operands in the other order, if that puts the only constant last.
fn swapped(ir: &Body, op: Op) -> Option<[Value; 2]> {
    let [lhs, rhs] = operands(ir, op);
    (lhs.constant(ir).is_some() && rhs.constant(ir).is_none()).then_some([rhs, lhs])
}

fn constant_last(op: Op, rw: &mut Rewriter) -> Option<()> {
    swapped(rw, op).map(|operands| op.set_operands(rw, &operands))
}

fn special_constant(op: Op, rw: &mut Rewriter) -> Option<()> {
    let ([x, constant], name) = (operands(rw, op), op.def(rw).mnemonic());
    let result = match (name, splat(rw, constant)?) {
        ("multiply" | "and", Number::Int(it, _)) if it.is_zero() => constant,
        ("or", Number::Int(it, _)) if it.is_all_ones() => constant,
        ("and", Number::Int(it, _)) => it.is_all_ones().then_some(x)?,
        ("multiply" | "divide" | "power", Number::Int(it, _)) => it.is_one().then_some(x)?,
        (_, Number::Int(it, _)) => it.is_zero().then_some(x)?,
        // -0 + 0 is 0, so only adding -0 changes nothing.
        ("add" | "subtract", Number::Float(it)) => {
            (it.is_zero() && it.is_negative() == (name == "add")).then_some(x)?
        }
        (_, Number::Float(it)) => (it.to_f64() == 1.0).then_some(x)?,
    };
    forward(op, rw, result)
}

fn same_operands(op: Op, rw: &mut Rewriter) -> Option<()> {
    let [x, _] = Some(operands(rw, op)).filter(|[lhs, rhs]| lhs == rhs)?;
    match op.is::<hlo::Subtract>(rw) || op.is::<hlo::Xor>(rw) {
        true => is_integer(rw, x).then(|| fill(op, rw, 0))?,
        false => forward(op, rw, x),
    }
}

fn undone(op: Op, rw: &mut Rewriter) -> Option<()> {
    let inner = op.operand(rw, 0).defining_op(rw).filter(|inner| inner.def(rw) == op.def(rw))?;
    let x = Some(inner.operand(rw, 0)).filter(|x| !hlo::is_quantized(rw, x.ty(rw).element(rw)))?;
    forward(op, rw, x)
}

fn part_of_complex(op: Op, rw: &mut Rewriter) -> Option<()> {
    let part = op.operand(rw, 0).defined_by::<hlo::Complex>(rw)?.operands(rw)[usize::from(op.is::<hlo::Imag>(rw))];
    forward(op, rw, part)
}

fn complex_of_parts(op: hlo::Complex, rw: &mut Rewriter) -> Option<()> {
    let whole = op.lhs(rw).defined_by::<hlo::Real>(rw)?.operand(rw);
    (op.rhs(rw).defined_by::<hlo::Imag>(rw)?.operand(rw) == whole).then(|| forward(*op, rw, whole))?
}

fn compare_with_itself(op: hlo::Compare, rw: &mut Rewriter) -> Option<()> {
    let holds = number::satisfies(op.comparison_direction(rw), Some(Ordering::Equal));
    (op.lhs(rw) == op.rhs(rw) && is_integer(rw, op.lhs(rw))).then(|| fill(*op, rw, holds.into()))?
}

fn compare_constant_last(op: hlo::Compare, rw: &mut Rewriter) -> Option<()> {
    constant_last(*op, rw)?;
    let mirrored = match op.comparison_direction(rw) {
        Direction::Ge => Direction::Le,
        Direction::Gt => Direction::Lt,
        Direction::Le => Direction::Ge,
        Direction::Lt => Direction::Gt,
        symmetric => symmetric,
    };
    op.set_comparison_direction(rw, mirrored);
    Some(())
}

fn select_known(op: hlo::Select, rw: &mut Rewriter) -> Option<()> {
    let (on_true, on_false) = (op.on_true(rw), op.on_false(rw));
    let is_false = on_true == on_false || splat(rw, op.pred(rw))?.bits().is_zero();
    forward(*op, rw, if is_false { on_false } else { on_true })
}

fn select_on_negation(op: hlo::Select, rw: &mut Rewriter) -> Option<()> {
    let operands = [op.pred(rw).defined_by::<hlo::Not>(rw)?.operand(rw), op.on_false(rw), op.on_true(rw)];
    (operands[1].ty(rw) == operands[2].ty(rw)).then(|| op.set_operands(rw, &operands))
}

/// Only for integers: the maximum of floats is NaN if either is, and orders the zeros.
fn select_as_extreme(op: hlo::Select, rw: &mut Rewriter) -> Option<()> {
    let compare = op.pred(rw).defined_by::<hlo::Compare>(rw)?;
    let ([lhs, rhs], choices) = (operands(rw, *compare), [op.on_true(rw), op.on_false(rw)]);
    let fits = is_integer(rw, lhs) && choices.iter().all(|choice| choice.ty(rw) == result_type(rw, *op));
    let keeps_order = (fits && (choices == [lhs, rhs] || choices == [rhs, lhs])).then_some(choices[0] == lhs)?;
    match (compare.comparison_direction(rw), keeps_order) {
        (Direction::Eq | Direction::Ne, _) => None,
        (Direction::Ge | Direction::Gt, true) | (Direction::Le | Direction::Lt, false) => {
            respell::<hlo::Maximum>(*op, rw, &choices, &[])
        }
        _ => respell::<hlo::Minimum>(*op, rw, &choices, &[]),
    }
}
