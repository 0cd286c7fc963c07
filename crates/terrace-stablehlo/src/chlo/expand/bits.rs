//! The functions that work on bits.

use crate::dialect as hlo;
use crate::term::{Operand, Term};
use terrace_ir::Signedness;
use terrace_ir::prelude::*;

/// Floats of one sign count up with their bits.
pub fn next_after<'a>(x: Term<'a>, y: Term<'a>) -> Result<Term<'a>> {
    ensure!(x.width().is_power_of_two(), "StableHLO has no integers as wide as its floats");
    let (bits, sign_bit) = (x.bits(), -1i64 << (x.width() - 1));
    let grows = x.below(y).equals(bits.at_least(0));
    let least = 1.like(bits).unless(y.bits().below(0), sign_bit | 1);
    let stepped = (bits - 1).unless(grows, bits + 1).unless(x.equals(0.0), least);
    Ok(stepped.bitcast(x.element()).unless(x.equals(y) | y.is_nan(), y).unless(x.is_nan(), x))
}

pub fn upper_product<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let (cx, width, element) = (x.cx(), x.width(), x.element());
    let is_unsigned = element.is_unsigned(cx);
    if width < 64 {
        let signedness = if is_unsigned { Signedness::Unsigned } else { Signedness::Signless };
        let wide = Type::new(cx, TypeData::Int { width: 2 * width, signedness });
        return (x.convert(wide) * y.convert(wide)).with(i64::from(width), hlo::shift_right_logical).convert(element);
    }
    // Long multiplication in halves, of which only the upper have a sign.
    let shift = if is_unsigned { hlo::shift_right_logical } else { hlo::shift_right_arithmetic };
    let (low, high) = (|x: Term<'a>| x & 0xFFFF_FFFF_i64, |x: Term<'a>| x.with(32, shift));
    let first = high(x) * low(y) + (low(x) * low(y)).with(32, hlo::shift_right_logical);
    let second = low(x) * high(y) + low(first);
    high(x) * high(y) + high(first) + high(second)
}
