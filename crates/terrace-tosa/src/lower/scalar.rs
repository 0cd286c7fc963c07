//! What each elementwise op does to one element.

use super::build::*;
use super::scaling::rounded_product;
use crate::dialect::constants::is_all_zeros;
use crate::dialect::types::range;
use crate::dialect::*;
use terrace_dialects::arith::{self, CmpFPredicate, CmpIPredicate};
use terrace_dialects::math;
use terrace_ir::num::Rounding;
use terrace_ir::prelude::*;

/// The op that picks the larger of two elements of `op`'s first operand, or the smaller.
pub fn extremum(ir: &Body, op: Op, is_largest: bool) -> Binary {
    let input = op.operand(ir, 0);
    let [smaller, larger]: [Binary; 2] = match element_of(ir, input).is_float(ir) {
        true if ignores_nan(ir, op) => [arith::minnumf, arith::maxnumf],
        true => [arith::minimumf, arith::maximumf],
        false if holds_unsigned(ir, input) => [arith::minui, arith::maxui],
        false => [arith::minsi, arith::maxsi],
    };
    if is_largest { larger } else { smaller }
}

/// The value that [`extremum`] never prefers to another.
pub fn extremum_identity(b: &mut Builder, op: Op, is_largest: bool) -> Value {
    let input = op.operand(b, 0);
    let ty = types::stored_element(b, input).signless(b);
    let Some(kind) = ty.float_kind(b) else {
        let all = range(ty.width(b).unwrap_or(64), holds_unsigned(b, input));
        return arith::constant_int(b, ty, *if is_largest { all.start() } else { all.end() } as i64);
    };
    let identity = Float::nan(kind).filter(|_| ignores_nan(b, op)).or(Float::infinity(kind, is_largest));
    arith::constant(b, Attr::float(b.cx, identity.unwrap_or(Float::largest(kind, is_largest))))
}

/// `elements` are those of the first operands, and `operands` all of them as tensors.
pub fn compute(b: &mut Builder, op: Op, elements: &[Value], operands: &[Value]) -> Result<Value> {
    let (x, y, name) = (elements[0], elements[elements.len() - 1], op.def(b).mnemonic());
    let result = match name {
        "select" => Some(arith::select(b, x, elements[1], y)),
        "cast" => Some(cast(b, op, x)),
        "maximum" | "minimum" => Some(extremum(b, op, name == "maximum")(b, x, y)),
        "clamp" => op.cast::<Clamp>(b).map(|clamp| {
            let [min, max] = [clamp.min_val(b), clamp.max_val(b)].map(|bound| constant(b, bound));
            let raised = apply(b, x, extremum(b, op, true), min);
            apply(b, raised, extremum(b, op, false), max)
        }),
        _ if x.ty(b).is_float(b) => on_floats(b, name, x, y),
        "mul" => Some(mul(b, op, x, y, operands)?),
        "negate" => Some(negate(b, op, x, operands)),
        _ => on_integers(b, op, x, y),
    };
    result.ok_or_else(|| error!("it is not defined for elements of type {}", x.ty(b).show(b)))
}

fn on_floats(b: &mut Builder, name: &str, x: Value, y: Value) -> Option<Value> {
    Some(match name {
        "abs" => math::absf(b, x),
        "ceil" => math::ceil(b, x),
        "floor" => math::floor(b, x),
        "cos" => math::cos(b, x),
        "sin" => math::sin(b, x),
        "erf" => math::erf(b, x),
        "exp" => math::exp(b, x),
        "log" => math::log(b, x),
        "rsqrt" => math::rsqrt(b, x),
        "tanh" => math::tanh(b, x),
        "pow" => math::powf(b, x, y),
        "negate" => arith::negf(b, x),
        "add" => arith::addf(b, x, y),
        "sub" => arith::subf(b, x, y),
        "mul" => arith::mulf(b, x, y),
        "equal" => arith::cmpf(b, x, y, CmpFPredicate::Oeq),
        "greater" => arith::cmpf(b, x, y, CmpFPredicate::Ogt),
        "greater_equal" => arith::cmpf(b, x, y, CmpFPredicate::Oge),
        "reciprocal" => {
            let one = arith::constant_number(b, x.ty(b), 1.0);
            arith::divf(b, one, x)
        }
        "sigmoid" => {
            let (one, negated) = (arith::constant_number(b, x.ty(b), 1.0), arith::negf(b, x));
            let power = math::exp(b, negated);
            let sum = arith::addf(b, power, one);
            arith::divf(b, one, sum)
        }
        _ => return None,
    })
}

fn on_integers(b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
    let (is_unsigned, width) = (holds_unsigned(b, op.operand(b, 0)), i64::from(x.ty(b).width(b)?));
    Some(match op.def(b).mnemonic() {
        "abs" if is_unsigned => x,
        "abs" => math::absi(b, x),
        "clz" => math::ctlz(b, x),
        "bitwise_not" | "logical_not" => with(b, x, arith::xori, -1),
        "add" => arith::addi(b, x, y),
        "sub" => arith::subi(b, x, y),
        "intdiv" => divide(b, x, y),
        "bitwise_and" | "logical_and" => arith::andi(b, x, y),
        "bitwise_or" | "logical_or" => arith::ori(b, x, y),
        "bitwise_xor" | "logical_xor" => arith::xori(b, x, y),
        "equal" => arith::cmpi(b, x, y, CmpIPredicate::Eq),
        "greater" => arith::cmpi(b, x, y, if is_unsigned { CmpIPredicate::Ugt } else { CmpIPredicate::Sgt }),
        "greater_equal" => arith::cmpi(b, x, y, if is_unsigned { CmpIPredicate::Uge } else { CmpIPredicate::Sge }),
        "logical_left_shift" => shift(b, x, arith::shli, y, width),
        "logical_right_shift" => shift(b, x, arith::shrui, y, width),
        "arithmetic_right_shift" => {
            let right = |b: &mut Builder, amount: Value| match is_unsigned {
                true => shift(b, x, arith::shrui, amount, width),
                false => {
                    let amount = with(b, amount, arith::minui, width - 1);
                    arith::shrsi(b, x, amount)
                }
            };
            let shifted = right(b, y);
            if !op.cast::<ArithmeticRightShift>(b)?.round(b) {
                return Some(shifted);
            }
            let (fewer, is_shifted) = (with(b, y, arith::subi, 1), test(b, y, CmpIPredicate::Ne, 0));
            let (last_out, mask) = (right(b, fewer), resized(b, is_shifted, x.ty(b), true));
            let carry = arith::andi(b, last_out, mask);
            arith::addi(b, shifted, carry)
        }
        _ => return None,
    })
}

/// The specification leaves a shift by the width or more open. Here all the bits are then gone.
fn shift(b: &mut Builder, x: Value, operator: Binary, amount: Value, width: i64) -> Value {
    let (shifted, keeps_some) = (operator(b, x, amount), test(b, amount, CmpIPredicate::Ult, width));
    let zero = arith::constant_int(b, x.ty(b), 0);
    let result = arith::select(b, keeps_some, shifted, zero);
    b.fold(result)
}

/// The two divisions that the specification leaves open must not trap. They divide by 1 instead.
fn divide(b: &mut Builder, x: Value, y: Value) -> Value {
    let least = *range(x.ty(b).width(b).unwrap_or(64), false).start() as i64;
    let [is_least, is_minus_one, is_zero] =
        [(x, least), (y, -1), (y, 0)].map(|(value, number)| test(b, value, CmpIPredicate::Eq, number));
    let overflows = apply(b, is_least, arith::andi, is_minus_one);
    let (is_open, one) = (apply(b, overflows, arith::ori, is_zero), arith::constant_int(b, x.ty(b), 1));
    let divisor = arith::select(b, is_open, one, y);
    let divisor = b.fold(divisor);
    arith::divsi(b, x, divisor)
}

fn mul(b: &mut Builder, op: Op, x: Value, y: Value, operands: &[Value]) -> Result<Value> {
    let (ty, is_unsigned, given) = (result_element(b, op), holds_unsigned(b, op.operand(b, 0)), op.operand(b, 2));
    if is_all_zeros(b, given) {
        let [x, y] = [x, y].map(|factor| resized(b, factor, ty, is_unsigned));
        return Ok(arith::muli(b, x, y));
    }
    let shift = parameter(b, op, operands, 2);
    ensure!(shift.constant_i64(b).is_none_or(|shift| (0..64).contains(&shift)), "it needs a shift from 0 to 63");
    let [x, y] = [x, y].map(|factor| resized(b, factor, Type::I64, is_unsigned));
    let product = rounded_product(b, x, y, shift, false);
    Ok(resized(b, product, ty, false))
}

fn negate(b: &mut Builder, op: Op, x: Value, operands: &[Value]) -> Value {
    let (ty, is_unsigned) = (x.ty(b), holds_unsigned(b, op.operand(b, 0)));
    let wide = if ty.width(b) <= Some(16) { Type::I32 } else { Type::I64 };
    let all = [x, parameter(b, op, operands, 1), parameter(b, op, operands, 2)];
    let [x, input_zp, output_zp] = all.map(|value| resized(b, value, wide, is_unsigned));
    let both = apply(b, input_zp, arith::addi, output_zp);
    let negated = arith::subi(b, both, x);
    if ty == wide { negated } else { saturated(b, negated, ty, is_unsigned) }
}

fn cast(b: &mut Builder, op: Op, x: Value) -> Value {
    let (to, is_unsigned) = (result_element(b, op), holds_unsigned(b, op.operand(b, 0)));
    match (x.ty(b).is_float(b), to.is_float(b)) {
        (true, _) if to == Type::I1 => {
            let zero = arith::constant_number(b, x.ty(b), 0.0);
            arith::cmpf(b, x, zero, CmpFPredicate::Une)
        }
        (false, _) if to == Type::I1 => test(b, x, CmpIPredicate::Ne, 0),
        (false, true) if is_unsigned => arith::uitofp(b, to, x),
        (false, true) => arith::sitofp(b, to, x),
        (true, false) => nearest_integer(b, x, to, holds_unsigned(b, op.result(b, 0))),
        _ => resized(b, x, to, is_unsigned),
    }
}

/// NaN becomes the least integer.
fn nearest_integer(b: &mut Builder, x: Value, to: Type, is_unsigned: bool) -> Value {
    let (wide, kind) = if x.ty(b) == Type::F64 { (Type::F64, FloatKind::F64) } else { (Type::F32, FloatKind::F32) };
    let (x, all) = (resized(b, x, wide, false), range(to.width(b).unwrap_or(64), is_unsigned));
    // The largest integer may be no float, so the last float below it is the most that can be converted.
    let beyond = (all.end() + 1) as f64;
    let most = Float::from_f64(FloatKind::F64, (*all.end() as f64).min(beyond.next_down()))
        .convert(kind, Rounding::TowardZero)
        .0;
    let [least, most, beyond] =
        [*all.start() as f64, most.to_f64(), beyond].map(|bound| arith::constant_number(b, wide, bound));
    let rounded = math::roundeven(b, x);
    let raised = arith::maxnumf(b, rounded, least);
    let bounded = arith::minnumf(b, raised, most);
    let converted = if is_unsigned { arith::fptoui(b, to, bounded) } else { arith::fptosi(b, to, bounded) };
    let (overflows, largest) =
        (arith::cmpf(b, rounded, beyond, CmpFPredicate::Oge), arith::constant_int(b, to, *all.end() as i64));
    arith::select(b, overflows, largest, converted)
}
