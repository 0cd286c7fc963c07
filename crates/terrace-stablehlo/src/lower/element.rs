//! What each elementwise op does to one element, with the edge cases that the specification gives.

use super::{complex, precision};
use crate::dialect::{self as hlo, CompareType, Direction};
use terrace_dialects::arith::{self, CmpFPredicate, CmpIPredicate};
use terrace_dialects::math;
use terrace_ir::prelude::*;

pub type Unary = fn(&mut Builder, Value) -> Value;
pub type Binary = fn(&mut Builder, Value, Value) -> Value;

/// How an element is to be read.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
}

impl Class {
    fn of(cx: &Context, element: Type) -> Self {
        match element {
            Type::I1 => Self::Bool,
            _ if element.is_float(cx) => Self::Float,
            _ if element.complex_part(cx).is_some() => Self::Complex,
            _ if element.is_unsigned(cx) => Self::Unsigned,
            _ => Self::Signed,
        }
    }
}

pub fn is_elementwise(ir: &Body, op: Op) -> bool {
    let is_uniform = op.def(ir).dialect == &hlo::DIALECT && op.has(ir, Traits::SameShape);
    let keeps_shape = || op.operand(ir, 0).ty(ir).rank(ir) == op.result(ir, 0).ty(ir).rank(ir);
    is_uniform
        || op.is::<hlo::Select>(ir)
        || op.is::<hlo::Clamp>(ir)
        || op.is::<hlo::BitcastConvert>(ir) && keeps_shape()
}

/// Builds the element of an op's result from those of its operands.
pub fn apply(b: &mut Builder, op: Op, x: &[Value]) -> Value {
    let (from, to) = (op.operands(b)[x.len() - 1].ty(b).element(b), op.result(b, 0).ty(b).element(b));
    let class = Class::of(b, from);
    match op.def(b).mnemonic() {
        "select" => arith::select(b, x[0], x[1], x[2]),
        "clamp" => {
            let raised = binary("maximum", class)(b, x[1], x[0]);
            binary("minimum", class)(b, raised, x[2])
        }
        "compare" => {
            let op = hlo::Compare::wrap(op);
            compare(
                b,
                op.comparison_direction(b),
                from,
                op.compare_type(b) == Some(CompareType::Totalorder),
                x[0],
                x[1],
            )
        }
        "convert" => convert(b, x[0], from, to),
        "bitcast_convert" if from == to => x[0],
        "bitcast_convert" => arith::bitcast(b, to.signless(b.cx), x[0]),
        "complex" => complex::join(b, x[0], x[1]),
        "reduce_precision" => precision::reduce(b, hlo::ReducePrecision::wrap(op), x[0]),
        name => {
            let function = |b: &mut Builder, x: &[Value]| match *x {
                [x] => unary(name, class)(b, x),
                _ => binary(name, class)(b, x[0], x[1]),
            };
            if class == Class::Complex && !complex::is_simple(name) {
                complex::precisely(b, x, to, function)
            } else {
                function(b, x)
            }
        }
    }
}

/// The binary op of this name, on two floats or two complex numbers.
pub fn calculate(b: &mut Builder, name: &str, x: Value, y: Value) -> Value {
    binary(name, Class::of(b, x.ty(b)))(b, x, y)
}

/// The binary op of this name, for elements of type `element`.
pub fn binary_on(cx: &Context, name: &str, element: Type) -> Binary {
    binary(name, Class::of(cx, element))
}

fn unary(name: &str, class: Class) -> Unary {
    match (name, class) {
        (_, Class::Complex) => complex::unary(name),
        ("abs", Class::Float) => math::absf,
        ("abs", _) => math::absi,
        ("negate", Class::Float) => arith::negf,
        ("negate", _) => |b, x| with_constant(b, x, 0, |b, x, zero| arith::subi(b, zero, x)),
        ("not", _) => |b, x| with_constant(b, x, -1, arith::xori),
        ("sign", Class::Float) => float_sign,
        ("sign", _) => |b, x| {
            let at_most_one = with_constant(b, x, 1, arith::minsi);
            with_constant(b, at_most_one, -1, arith::maxsi)
        },
        ("popcnt", _) => math::ctpop,
        ("count_leading_zeros", _) => math::ctlz,
        ("ceil", _) => math::ceil,
        ("floor", _) => math::floor,
        ("round_nearest_afz", _) => math::round,
        ("round_nearest_even", _) => math::roundeven,
        ("cbrt", _) => math::cbrt,
        ("cosine", _) => math::cos,
        ("exponential", _) => math::exp,
        ("exponential_minus_one", _) => math::expm1,
        ("log", _) => math::log,
        ("log_plus_one", _) => math::log1p,
        ("logistic", _) => logistic,
        ("rsqrt", _) => math::rsqrt,
        ("sine", _) => math::sin,
        ("sqrt", _) => math::sqrt,
        ("tan", _) => math::tan,
        ("tanh", _) => math::tanh,
        ("is_finite", _) => is_finite,
        ("real", _) => |_, x| x,
        ("imag", _) => |b, x| arith::constant_number(b, x.ty(b), 0.0),
        _ => unreachable!("stablehlo.{name} is not a unary op"),
    }
}

fn binary(name: &str, class: Class) -> Binary {
    match (name, class) {
        (_, Class::Complex) => complex::binary(name),
        ("or", _) | ("add" | "maximum", Class::Bool) => arith::ori,
        ("and", _) | ("multiply" | "minimum", Class::Bool) => arith::andi,
        ("xor", _) => arith::xori,
        ("add", Class::Float) => arith::addf,
        ("add", _) => arith::addi,
        ("subtract", Class::Float) => arith::subf,
        ("subtract", _) => arith::subi,
        ("multiply", Class::Float) => arith::mulf,
        ("multiply", _) => arith::muli,
        ("maximum", Class::Float) => arith::maximumf,
        ("maximum", Class::Signed) => arith::maxsi,
        ("maximum", _) => arith::maxui,
        ("minimum", Class::Float) => arith::minimumf,
        ("minimum", Class::Signed) => arith::minsi,
        ("minimum", _) => arith::minui,
        ("divide", Class::Float) => arith::divf,
        ("divide", Class::Signed) => |b, x, y| divide(b, x, y, arith::divsi, true, None),
        ("divide", _) => |b, x, y| divide(b, x, y, arith::divui, false, None),
        ("remainder", Class::Float) => arith::remf,
        ("remainder", Class::Signed) => |b, x, y| divide(b, x, y, arith::remsi, true, Some(x)),
        ("remainder", _) => |b, x, y| divide(b, x, y, arith::remui, false, Some(x)),
        ("power", Class::Float) => math::powf,
        ("power", Class::Signed) => signed_power,
        ("power", _) => unsigned_power,
        ("atan2", _) => math::atan2,
        ("shift_left", _) => |b, x, y| shift_out(b, x, y, arith::shli),
        ("shift_right_logical", _) => |b, x, y| shift_out(b, x, y, arith::shrui),
        ("shift_right_arithmetic", _) => |b, x, y| {
            let amount = with_constant(b, y, width(b, x) - 1, arith::minui);
            arith::shrsi(b, x, amount)
        },
        _ => unreachable!("stablehlo.{name} is not a binary op"),
    }
}

fn width(b: &Builder, x: Value) -> i64 {
    x.ty(b).width(b).map_or(0, i64::from)
}

/// `combine(x, constant)`, for integers.
pub fn with_constant(b: &mut Builder, x: Value, constant: i64, combine: Binary) -> Value {
    let constant = arith::constant_int(b, x.ty(b), constant);
    combine(b, x, constant)
}

pub fn compare_int(b: &mut Builder, x: Value, predicate: CmpIPredicate, constant: i64) -> Value {
    let constant = arith::constant_int(b, x.ty(b), constant);
    arith::cmpi(b, x, constant, predicate)
}

fn compare_float(b: &mut Builder, x: Value, predicate: CmpFPredicate, constant: f64) -> Value {
    let constant = arith::constant_number(b, x.ty(b), constant);
    arith::cmpf(b, x, constant, predicate)
}

fn float_sign(b: &mut Builder, x: Value) -> Value {
    let one = arith::constant_number(b, x.ty(b), 1.0);
    let (unit, is_signed) = (math::copysign(b, one, x), compare_float(b, x, CmpFPredicate::One, 0.0));
    arith::select(b, is_signed, unit, x)
}

fn logistic(b: &mut Builder, x: Value) -> Value {
    let (one, negated) = (arith::constant_number(b, x.ty(b), 1.0), arith::negf(b, x));
    let power = math::exp(b, negated);
    let denominator = arith::addf(b, one, power);
    arith::divf(b, one, denominator)
}

/// `x - x` is zero exactly where `x` is finite.
fn is_finite(b: &mut Builder, x: Value) -> Value {
    let difference = arith::subf(b, x, x);
    compare_float(b, difference, CmpFPredicate::Oeq, 0.0)
}

/// Where the hardware would trap, this divides by one; a division by zero then gives `by_zero`, or else all ones.
fn divide(b: &mut Builder, x: Value, y: Value, divide: Binary, signed: bool, by_zero: Option<Value>) -> Value {
    let is_zero = compare_int(b, y, CmpIPredicate::Eq, 0);
    let mut traps = is_zero;
    if signed {
        let is_least = compare_int(b, x, CmpIPredicate::Eq, -1 << (width(b, x) - 1));
        let negates = compare_int(b, y, CmpIPredicate::Eq, -1);
        let overflows = arith::andi(b, is_least, negates);
        traps = arith::ori(b, is_zero, overflows);
    }
    let one = arith::constant_int(b, x.ty(b), 1);
    let divisor = arith::select(b, traps, one, y);
    let (result, by_zero) = (divide(b, x, divisor), by_zero.unwrap_or_else(|| arith::constant_int(b, x.ty(b), -1)));
    arith::select(b, is_zero, by_zero, result)
}

/// A shift by the whole width or more leaves zero.
fn shift_out(b: &mut Builder, x: Value, amount: Value, shift: Binary) -> Value {
    let (in_range, zero) =
        (compare_int(b, amount, CmpIPredicate::Ule, width(b, x) - 1), arith::constant_int(b, x.ty(b), 0));
    let shifted = shift(b, x, amount);
    arith::select(b, in_range, shifted, zero)
}

/// Squares and multiplies for each bit of the exponent. There is no branch, so it vectorizes.
fn unsigned_power(b: &mut Builder, base: Value, exponent: Value) -> Value {
    let (mut result, mut square) = (arith::constant_int(b, base.ty(b), 1), base);
    for bit in 0..width(b, base) {
        let masked = with_constant(b, exponent, 1 << bit, arith::andi);
        let (is_set, product) = (compare_int(b, masked, CmpIPredicate::Ne, 0), arith::muli(b, result, square));
        (result, square) = (arith::select(b, is_set, product, result), arith::muli(b, square, square));
    }
    result
}

/// A negative power rounds to zero, unless the base is 1 or -1; and for those the exponent's bits give the answer.
fn signed_power(b: &mut Builder, base: Value, exponent: Value) -> Value {
    let (power, magnitude, zero) =
        (unsigned_power(b, base, exponent), math::absi(b, base), arith::constant_int(b, base.ty(b), 0));
    let (is_negative, is_not_unit) =
        (compare_int(b, exponent, CmpIPredicate::Slt, 0), compare_int(b, magnitude, CmpIPredicate::Ne, 1));
    let vanishes = arith::andi(b, is_negative, is_not_unit);
    arith::select(b, vanishes, zero, power)
}

/// Those for floats, for signed integers and for unsigned ones.
pub fn predicates(direction: Direction) -> (CmpFPredicate, CmpIPredicate, CmpIPredicate) {
    use {CmpFPredicate as F, CmpIPredicate as I};
    match direction {
        Direction::Eq => (F::Oeq, I::Eq, I::Eq),
        Direction::Ne => (F::Une, I::Ne, I::Ne),
        Direction::Ge => (F::Oge, I::Sge, I::Uge),
        Direction::Gt => (F::Ogt, I::Sgt, I::Ugt),
        Direction::Le => (F::Ole, I::Sle, I::Ule),
        Direction::Lt => (F::Olt, I::Slt, I::Ult),
    }
}

/// Compares two elements of type `element`. With `is_total`, NaN and the signs of zero have their places in the order.
pub fn compare(b: &mut Builder, direction: Direction, element: Type, is_total: bool, x: Value, y: Value) -> Value {
    let (float, signed, unsigned) = predicates(direction);
    match Class::of(b, element) {
        Class::Complex => complex::compare(b, direction, x, y),
        Class::Float if is_total => {
            let (x, y) = (total_order_key(b, x), total_order_key(b, y));
            arith::cmpi(b, x, y, signed)
        }
        Class::Float => arith::cmpf(b, x, y, float),
        Class::Signed => arith::cmpi(b, x, y, signed),
        Class::Unsigned | Class::Bool => arith::cmpi(b, x, y, unsigned),
    }
}

/// A float's bits, with those below the sign flipped if it is negative, so that they sort as signed integers.
fn total_order_key(b: &mut Builder, x: Value) -> Value {
    let bits = arith::bitcast(b, Type::int(b.cx, width(b, x) as u32), x);
    let sign = with_constant(b, bits, width(b, x) - 1, arith::shrsi);
    let flips = with_constant(b, sign, 1, arith::shrui);
    arith::xori(b, bits, flips)
}

/// Converts an element. The types are StableHLO's, and so tell signed from unsigned.
pub fn convert(b: &mut Builder, x: Value, from: Type, to: Type) -> Value {
    let (ty, widths) = (to.signless(b), from.width(b).cmp(&to.width(b)));
    match (Class::of(b, from), Class::of(b, to)) {
        _ if x.ty(b) == ty => x,
        (Class::Complex, _) | (_, Class::Complex) => complex::convert(b, x, from, to),
        (Class::Float, Class::Bool) => compare_float(b, x, CmpFPredicate::Une, 0.0),
        (_, Class::Bool) => compare_int(b, x, CmpIPredicate::Ne, 0),
        (Class::Float, Class::Float) if widths.is_lt() => arith::extf(b, ty, x),
        (Class::Float, Class::Float) => {
            let wider = if widths.is_eq() { arith::extf(b, Type::F32, x) } else { x };
            arith::truncf(b, ty, wider)
        }
        (Class::Float, class) => saturate(b, x, ty, class == Class::Signed),
        (Class::Signed, Class::Float) => arith::sitofp(b, ty, x),
        (_, Class::Float) => arith::uitofp(b, ty, x),
        _ if widths.is_gt() => arith::trunci(b, ty, x),
        (Class::Signed, _) => arith::extsi(b, ty, x),
        _ => arith::extui(b, ty, x),
    }
}

/// A float as an integer. As in XLA, one that is out of range gives the nearest, and NaN gives zero.
fn saturate(b: &mut Builder, x: Value, ty: Type, signed: bool) -> Value {
    use CmpFPredicate::{Oge, Ole, Uno};
    let x = if width(b, x) < 32 { arith::extf(b, Type::F32, x) } else { x };
    let bits = ty.width(b).unwrap_or(64) - u32::from(signed);
    let (least, greatest) = (if signed { -1 << bits } else { 0 }, (u64::MAX >> (64 - bits)) as i64);
    let mut result = if signed { arith::fptosi(b, ty, x) } else { arith::fptoui(b, ty, x) };
    for (predicate, bound, value) in
        [(Ole, least as f64, least), (Oge, 2f64.powi(bits as i32), greatest), (Uno, 0.0, 0)]
    {
        let (holds, value) = (compare_float(b, x, predicate, bound), arith::constant_int(b, ty, value));
        result = arith::select(b, holds, value, result);
    }
    result
}
