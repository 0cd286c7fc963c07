//! `bitcast_convert` between widths. A wide element is the narrow ones of the last dimension, the lowest bits first.

use super::sizes::{agreed, sizes};
use super::{
    Converter, complex, dim, filled, generate, identity, iterators, loop_index, operand_element, replace_with,
    subscripts,
};
use crate::dialect::BitcastConvert;
use terrace_dialects::complex::{im, re};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, linalg};
use terrace_ir::prelude::*;

fn width(cx: &Context, element: Type) -> u32 {
    element.complex_part(cx).map_or(element.width(cx).unwrap_or(0), |part| 2 * width(cx, part))
}

fn placed(b: &mut Builder, part: Value, whole: Type, shift: Value) -> Value {
    let extended = arith::extui(b, whole, part);
    arith::shli(b, extended, shift)
}

fn picked(b: &mut Builder, whole: Value, part: Type, shift: Value) -> Value {
    let shifted = arith::shrui(b, whole, shift);
    arith::trunci(b, part, shifted)
}

fn to_bits(b: &mut Builder, x: Value) -> Value {
    let ty = Type::int(b, width(b, x.ty(b)));
    let Some(part) = x.ty(b).complex_part(b) else { return arith::bitcast(b, ty, x) };
    let [low, high] = [(re(b, x), 0), (im(b, x), width(b, part))].map(|(part, shift)| {
        let (bits, shift) = (to_bits(b, part), arith::constant_int(b, ty, shift.into()));
        placed(b, bits, ty, shift)
    });
    arith::ori(b, low, high)
}

fn from_bits(b: &mut Builder, bits: Value, element: Type) -> Value {
    let Some(part) = element.complex_part(b) else { return arith::bitcast(b, element, bits) };
    let [real, imaginary] = [0, width(b, part)].map(|shift| {
        let shift = arith::constant_int(b, bits.ty(b), shift.into());
        let bits = picked(b, bits, Type::int(b.cx, width(b, part)), shift);
        from_bits(b, bits, part)
    });
    complex::join(b, real, imaginary)
}

pub fn bitcast(op: BitcastConvert, cv: &mut Converter) -> Result<()> {
    let [from, to] = [operand_element(cv, *op, 0), op.result(cv).ty(cv).element(cv)].map(|ty| width(cv, ty));
    if from == to {
        return super::elementwise(*op, cv);
    }
    let (wide, narrow) = (Type::int(cv, from.max(to)), Type::int(cv, from.min(to)));
    let parts = Mixed::from(i64::from(from.max(to) / from.min(to)));
    replace_with(*op, cv, |b, element, operands| {
        let (mut sizes, element) = (sizes(b, operands[0]), element.signless(b));
        let rank = sizes.len() + usize::from(from > to);
        let whole = subscripts(rank, (0..rank - 1).map(dim));
        let shift = |b: &mut Builder| {
            let shift = Mixed::from(loop_index(b, rank - 1)).times(b, i64::from(from.min(to))).to_value(b);
            arith::index_cast(b, wide, shift)
        };
        if from > to {
            sizes.push(parts);
            return Ok(generate(b, &sizes, element, &[(operands[0], whole)], |b, x| {
                let (bits, shift) = (to_bits(b, x[0]), shift(b));
                let bits = picked(b, bits, narrow, shift);
                from_bits(b, bits, element)
            }));
        }
        agreed(b, sizes.remove(rank - 1), parts, "the last dimension must hold one wide element")?;
        let zero = arith::constant_int(b, wide, 0);
        let start = filled(b, &sizes, zero);
        let join = |b: &mut Builder, x: &[Value]| {
            let (bits, shift) = (to_bits(b, x[0]), shift(b));
            let bits = placed(b, bits, wide, shift);
            [arith::ori(b, x[1], bits)].into_iter().collect()
        };
        let joined =
            linalg::build_generic(b, operands, &[start], &[identity(rank), whole], &iterators(rank - 1, rank), join);
        let joined = (joined.results(b)[0], identity(rank - 1));
        Ok(generate(b, &sizes, element, &[joined], |b, x| from_bits(b, x[0], element)))
    })
}
