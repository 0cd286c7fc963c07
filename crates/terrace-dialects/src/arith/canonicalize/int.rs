//! Integer arithmetic.

use super::{filled, int, replace};
use crate::arith::fold::{pair, pair_of, width};
use crate::arith::*;
use terrace_ir::num::Int;
use terrace_ir::{Op, Value};
use terrace_rewrite::Rewriter;

/// A sum or difference of a value and a constant: `±value ± constant`.
struct Offset<'a> {
    value: Value,
    negates_value: bool,
    constant: &'a Int,
    negates_constant: bool,
    flags: Overflow,
}

impl<'a> Offset<'a> {
    fn of(rw: &Rewriter<'a>, op: Op) -> Option<Self> {
        let (subtracts, flags) = match op.cast::<SubI>(rw) {
            Some(sub) => (true, sub.overflow_flags(rw)),
            None => (false, op.cast::<AddI>(rw)?.overflow_flags(rw)),
        };
        let (lhs, rhs) = pair(rw, op);
        Some(match int(rw, rhs) {
            Some(constant) => Self { value: lhs, negates_value: false, constant, negates_constant: subtracts, flags },
            None => {
                Self { value: rhs, negates_value: subtracts, constant: int(rw, lhs)?, negates_constant: false, flags }
            }
        })
    }
}

/// Those of `flags` that still hold when two constants are combined first: the ones under which that does not wrap.
fn surviving(flags: Overflow, combine: impl Fn(bool) -> Option<Int>) -> Overflow {
    let kept = |flag, signed| if combine(signed).is_some() { flag } else { Overflow::NONE };
    flags & (kept(Overflow::NSW, true) | kept(Overflow::NUW, false))
}

/// `(x + c0) + c1` is `x + (c0 + c1)`, and likewise for every mix of sums and differences.
pub fn merge_offsets(op: Op, rw: &mut Rewriter) -> Option<()> {
    let outer = Offset::of(rw, op)?;
    let inner = Offset::of(rw, outer.value.defining_op(rw)?)?;
    let (c0, c1, flags) = (inner.constant, outer.constant, inner.flags & outer.flags);
    let sum = || (c0.wrapping_add(c1), surviving(flags, |signed| c0.checked_add(c1, signed)));
    let difference = |a: &Int, b: &Int| (a.wrapping_sub(b), surviving(flags, |signed| a.checked_sub(b, signed)));
    let negates = (inner.negates_constant != outer.negates_value, outer.negates_constant);
    let (constant, flags) = match negates {
        // If the constants of `(c0 - x) - c1` wrap as unsigned numbers, so did the original, for every `x`.
        (false, true) if inner.negates_value => (c0.wrapping_sub(c1), difference(c0, c1).1 | flags & Overflow::NUW),
        (false, true) => difference(c0, c1),
        (true, false) => difference(c1, c0),
        _ => sum(),
    };
    let (x, constant) = (inner.value, filled(rw, inner.value.ty(rw), constant)?);
    let merged = match negates {
        _ if inner.negates_value != outer.negates_value => subi_with(rw, constant, x, flags),
        (true, true) => subi_with(rw, x, constant, flags),
        _ => addi_with(rw, x, constant, flags),
    };
    replace(op, rw, merged)
}

fn addi_with(rw: &mut Rewriter, lhs: Value, rhs: Value, flags: Overflow) -> Value {
    let sum = AddI::build(rw, lhs, rhs);
    sum.set_overflow_flags(rw, flags);
    sum.result(rw)
}

fn subi_with(rw: &mut Rewriter, lhs: Value, rhs: Value, flags: Overflow) -> Value {
    let difference = SubI::build(rw, lhs, rhs);
    difference.set_overflow_flags(rw, flags);
    difference.result(rw)
}

/// `x + y * -1` is `x - y`.
pub fn add_of_negation(op: AddI, rw: &mut Rewriter) -> Option<()> {
    let negated =
        |value| pair_of::<MulI>(rw, value).filter(|&(_, factor)| int(rw, factor).is_some_and(Int::is_all_ones));
    let (lhs, rhs) = pair(rw, *op);
    let (x, (y, _)) = Some(lhs).zip(negated(rhs)).or_else(|| Some(rhs).zip(negated(lhs)))?;
    let difference = subi(rw, x, y);
    replace(*op, rw, difference)
}

/// `(x - y) - x` is `0 - y`.
pub fn sub_of_own_minuend(op: SubI, rw: &mut Rewriter) -> Option<()> {
    let inner = op.lhs(rw).defined_by::<SubI>(rw).filter(|inner| inner.lhs(rw) == op.rhs(rw))?;
    let (y, flags) = (inner.rhs(rw), op.overflow_flags(rw) & inner.overflow_flags(rw));
    let zero = filled(rw, y.ty(rw), Int::zero(width(rw, y)))?;
    let negation = subi_with(rw, zero, y, flags);
    replace(*op, rw, negation)
}

/// `(x * c0) * c1` is `x * (c0 * c1)`.
pub fn merge_factors(op: MulI, rw: &mut Rewriter) -> Option<()> {
    let inner = op.lhs(rw).defined_by::<MulI>(rw)?;
    let (x, c0, c1) = (inner.lhs(rw), int(rw, inner.rhs(rw))?, int(rw, op.rhs(rw))?);
    let flags = surviving(op.overflow_flags(rw) & inner.overflow_flags(rw), |signed| c0.checked_mul(c1, signed));
    let factor = filled(rw, x.ty(rw), c0.wrapping_mul(c1))?;
    op.set_operands(rw, &[x, factor]);
    op.set_overflow_flags(rw, flags);
    Some(())
}

/// An extended sum or product whose second result is unused is a plain one.
pub fn drop_unused_high(op: Op, rw: &mut Rewriter) -> Option<()> {
    op.result(rw, 1).is_unused(rw).then_some(())?;
    let (lhs, rhs) = pair(rw, op);
    let low = if op.is::<AddUIExtended>(rw) { addi(rw, lhs, rhs) } else { muli(rw, lhs, rhs) };
    op.replace(rw, &[low, low]);
    Some(())
}

/// The high half of a signed `x * 1` is the sign of `x`. In one bit, that constant is -1.
pub fn extended_product_with_one(op: MulSIExtended, rw: &mut Rewriter) -> Option<()> {
    let x = op.lhs(rw);
    let (ty, width) = (x.ty(rw), width(rw, x));
    (int(rw, op.rhs(rw))?.is_one() && width > 1 && !ty.element(rw).is_index()).then_some(())?;
    let zero = filled(rw, ty, Int::zero(width))?;
    let is_negative = cmpi(rw, x, zero, CmpIPredicate::Slt);
    let sign = extsi(rw, ty, is_negative);
    op.replace(rw, &[x, sign]);
    Some(())
}
