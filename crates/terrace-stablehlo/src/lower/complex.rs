//! What each elementwise op does to a complex number.

use super::element::{self, Binary, Unary};
use crate::dialect::Direction;
use terrace_dialects::arith::{self, CmpFPredicate};
use terrace_dialects::complex;
use terrace_ir::prelude::*;

/// Builds the constant `real + 0i` of type `ty`.
pub fn number(b: &mut Builder, ty: Type, real: f64) -> Value {
    let part = ty.complex_part(b).unwrap_or(ty);
    let [real, imaginary] = [real, 0.0].map(|value| arith::constant_number(b, part, value));
    join(b, real, imaginary)
}

pub fn join(b: &mut Builder, real: Value, imaginary: Value) -> Value {
    complex::create(b, Type::complex(b.cx, real.ty(b)), real, imaginary)
}

fn parts(b: &mut Builder, x: Value) -> [Value; 2] {
    [complex::re(b, x), complex::im(b, x)]
}

/// A real number gains an imaginary part of zero, and a complex one that becomes real loses its own.
pub fn convert(b: &mut Builder, x: Value, from: Type, to: Type) -> Value {
    let (from_part, to_part) = (from.complex_part(b), to.complex_part(b));
    let real = if from_part.is_some() { complex::re(b, x) } else { x };
    let real = element::convert(b, real, from_part.unwrap_or(from), to_part.unwrap_or(to));
    let imaginary = match (from_part, to_part) {
        (_, None) => return real,
        (None, Some(to)) => arith::constant_number(b, to, 0.0),
        (Some(from), Some(to)) => {
            let imaginary = complex::im(b, x);
            element::convert(b, imaginary, from, to)
        }
    };
    join(b, real, imaginary)
}

/// Applies a function with parts of f64. Its formula takes several steps, and each would round an f32 again.
pub fn precisely(
    b: &mut Builder,
    x: &[Value],
    to: Type,
    function: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Value {
    let wide = Type::complex(b.cx, Type::F64);
    let x: Values = x.iter().map(|&x| element::convert(b, x, x.ty(b), wide)).collect();
    let result = function(b, &x);
    element::convert(b, result, result.ty(b), to)
}

/// Whether the op of this name takes only a few steps, and so needs no wider type.
pub fn is_simple(name: &str) -> bool {
    matches!(name, "real" | "imag" | "negate" | "add" | "subtract" | "multiply" | "maximum" | "minimum")
}

pub fn unary(name: &str) -> Unary {
    match name {
        "real" => complex::re,
        "imag" => complex::im,
        "abs" => complex::abs,
        "negate" => complex::neg,
        "sign" => complex::sign,
        "cosine" => complex::cos,
        "exponential" => complex::exp,
        "exponential_minus_one" => complex::expm1,
        "log" => complex::log,
        "log_plus_one" => complex::log1p,
        "rsqrt" => complex::rsqrt,
        "sine" => complex::sin,
        "sqrt" => complex::sqrt,
        "tan" => complex::tan,
        "tanh" => complex::tanh,
        "cbrt" => |b, x| {
            let third = number(b, x.ty(b), 1.0 / 3.0);
            complex::pow(b, x, third)
        },
        "logistic" => |b, x| {
            let (one, negated) = (number(b, x.ty(b), 1.0), complex::neg(b, x));
            let power = complex::exp(b, negated);
            let denominator = complex::add(b, one, power);
            complex::div(b, one, denominator)
        },
        _ => unreachable!("stablehlo.{name} takes no complex number"),
    }
}

pub fn binary(name: &str) -> Binary {
    match name {
        "add" => complex::add,
        "subtract" => complex::sub,
        "multiply" => complex::mul,
        "divide" => complex::div,
        "power" => complex::pow,
        "atan2" => complex::atan2,
        "maximum" => |b, x, y| choose(b, Direction::Gt, x, y),
        "minimum" => |b, x, y| choose(b, Direction::Lt, x, y),
        _ => unreachable!("stablehlo.{name} takes no complex numbers"),
    }
}

fn choose(b: &mut Builder, direction: Direction, x: Value, y: Value) -> Value {
    let wins = compare(b, direction, x, y);
    arith::select(b, wins, x, y)
}

/// The real parts decide, unless they are equal.
pub fn compare(b: &mut Builder, direction: Direction, x: Value, y: Value) -> Value {
    let (x, y, predicate) = (parts(b, x), parts(b, y), element::predicates(direction).0);
    let [by_real, by_imaginary] = [0, 1].map(|part| arith::cmpf(b, x[part], y[part], predicate));
    let is_tie = arith::cmpf(b, x[0], y[0], CmpFPredicate::Oeq);
    arith::select(b, is_tie, by_imaginary, by_real)
}

/// The conjugate, which for a real number is itself.
pub fn conjugate(b: &mut Builder, x: Value) -> Value {
    if x.ty(b).complex_part(b).is_some() { complex::conj(b, x) } else { x }
}
