//! `reduce_precision`, which works on a float's bits.

use super::element::{compare_int, with_constant};
use crate::dialect::ReducePrecision;
use terrace_dialects::arith::{self, CmpFPredicate, CmpIPredicate};
use terrace_ir::prelude::*;

/// The bits of the exponent and of the mantissa, for the floats that have infinities as IEEE 754 lays them out.
fn fields(element: Type) -> Option<(i64, i64)> {
    match element {
        Type::F16 => Some((5, 10)),
        Type::BF16 => Some((8, 7)),
        Type::F32 => Some((8, 23)),
        Type::F64 => Some((11, 52)),
        _ => None,
    }
}

/// Rounds the mantissa to even, and then takes what is out of the exponent's range to infinity or to zero.
pub fn reduce(b: &mut Builder, op: ReducePrecision, x: Value) -> Value {
    let ty = x.ty(b);
    let Some((exponent, mantissa)) = fields(ty) else {
        let wide = arith::extf(b, Type::F32, x);
        let reduced = reduce(b, op, wide);
        return arith::truncf(b, ty, reduced);
    };
    let (kept_exponent, dropped) = (op.exponent_bits(b), mantissa - op.mantissa_bits(b));
    let mut bits = arith::bitcast(b, Type::int(b.cx, (1 + exponent + mantissa) as u32), x);
    if dropped > 0 {
        let kept = with_constant(b, bits, dropped, arith::shrui);
        let is_odd = with_constant(b, kept, 1, arith::andi);
        let half = with_constant(b, is_odd, (1 << (dropped - 1)) - 1, arith::addi);
        let raised = arith::addi(b, bits, half);
        bits = with_constant(b, raised, -1 << dropped, arith::andi);
    }
    if kept_exponent < exponent {
        let [bias, reach] = [exponent, kept_exponent].map(|width| (1 << (width - 1)) - 1);
        let mask = ((1 << exponent) - 1) << mantissa;
        let field = with_constant(b, bits, mask, arith::andi);
        let zero = with_constant(b, bits, -1 << (exponent + mantissa), arith::andi);
        let infinity = with_constant(b, zero, mask, arith::ori);
        for (predicate, limit, value) in
            [(CmpIPredicate::Ugt, bias + reach, infinity), (CmpIPredicate::Ule, bias - reach, zero)]
        {
            let is_beyond = compare_int(b, field, predicate, limit << mantissa);
            bits = arith::select(b, is_beyond, value, bits);
        }
    }
    let (reduced, is_nan) = (arith::bitcast(b, ty, bits), arith::cmpf(b, x, x, CmpFPredicate::Uno));
    // Without a mantissa, nothing tells NaN from infinity.
    let nan = if op.mantissa_bits(b) > 0 { x } else { arith::constant_number(b, ty, f64::INFINITY) };
    arith::select(b, is_nan, nan, reduced)
}
