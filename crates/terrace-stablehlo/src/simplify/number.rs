//! What each elementwise op gives for known elements. The edge cases are those of the lowering.

use crate::{Compare, CompareType, Direction};
use std::cmp::Ordering;
use terrace_ir::num::Rounding;
use terrace_ir::prelude::*;

#[derive(Clone)]
pub enum Number {
    /// With whether it is signed. A boolean is not.
    Int(Int, bool),
    Float(Float),
}

fn is_signed(cx: &Context, element: Type) -> bool {
    element != Type::I1 && !element.is_unsigned(cx)
}

fn truth(holds: bool) -> Number {
    Number::Int(Int::from_bool(holds), false)
}

impl Number {
    /// `None` unless the element is an integer or a float.
    pub fn read(cx: &Context, element: Type, bytes: &[u8]) -> Option<Self> {
        let bits = Int::from_le_bytes(element.width(cx)?, bytes);
        Some(match element.float_kind(cx) {
            Some(kind) => Self::Float(Float::from_bits(kind, bits.to_u128()?)),
            None => Self::Int(bits, is_signed(cx, element)),
        })
    }

    pub fn bits(&self) -> Int {
        match self {
            Self::Int(value, _) => value.clone(),
            Self::Float(value) => Int::from_u128(value.kind().width(), value.bits()),
        }
    }

    /// A float that an integer cannot hold gives the nearest, and NaN gives zero.
    pub fn convert(&self, cx: &Context, to: Type) -> Option<Self> {
        let (width, signed) = (to.width(cx)?, is_signed(cx, to));
        Some(match (self, to.float_kind(cx)) {
            (Self::Int(value, _), _) if to == Type::I1 => truth(!value.is_zero()),
            (Self::Float(value), _) if to == Type::I1 => truth(!value.is_zero()),
            (Self::Int(value, from), Some(kind)) => Self::Float(Float::from_int(kind, value, *from)),
            (Self::Int(value, from), None) => Self::Int(value.resize(width, *from), signed),
            (Self::Float(value), Some(kind)) => Self::Float(value.convert(kind, Rounding::NearestEven).0),
            (Self::Float(value), None) => {
                let limit = || match (value.is_nan(), value.is_negative(), signed) {
                    (true, ..) | (_, true, false) => Int::zero(width),
                    (_, true, true) => Int::signed_min(width),
                    (_, false, true) => Int::signed_max(width),
                    (_, false, false) => Int::all_ones(width),
                };
                Self::Int(value.to_int(width, signed).unwrap_or_else(limit), signed)
            }
        })
    }
}

/// An element of the result of `op`, whose type is `to`.
pub fn apply(ir: &Body, op: Op, x: &[Number], to: Type) -> Option<Number> {
    match (op.def(ir).mnemonic(), x) {
        ("convert", [x]) => x.convert(ir, to),
        ("compare", [x, y]) => compare(ir, Compare::wrap(op), x, y),
        ("select", [condition, x, y]) => Some(if condition.bits().is_zero() { y } else { x }.clone()),
        ("clamp", [min, x, max]) => binary("minimum", &binary("maximum", x, min)?, max),
        ("is_finite", [Number::Float(x)]) => Some(truth(x.is_finite())),
        (name, [Number::Int(x, signed)]) => Some(Number::Int(of_int(name, x)?, *signed)),
        (name, [Number::Float(x)]) => of_float(name, *x).map(Number::Float),
        (name, [x, y]) => binary(name, x, y),
        _ => None,
    }
}

fn binary(name: &str, x: &Number, y: &Number) -> Option<Number> {
    match (x, y) {
        (Number::Int(x, signed), Number::Int(y, _)) => Some(Number::Int(of_ints(name, x, y, *signed)?, *signed)),
        (Number::Float(x), Number::Float(y)) => of_floats(name, *x, *y).map(Number::Float),
        _ => None,
    }
}

fn of_int(name: &str, x: &Int) -> Option<Int> {
    Some(match name {
        "abs" => x.abs(),
        "negate" => x.wrapping_neg(),
        "not" => x.not(),
        "sign" => Int::new(x.width(), if x.is_negative() { -1 } else { (!x.is_zero()).into() }),
        "popcnt" => Int::new(x.width(), x.count_ones().into()),
        "count_leading_zeros" => Int::new(x.width(), x.leading_zeros().into()),
        _ => return None,
    })
}

fn order(x: &Int, y: &Int, signed: bool) -> Ordering {
    if signed { x.signed_cmp(y) } else { x.unsigned_cmp(y) }
}

fn of_ints(name: &str, x: &Int, y: &Int, signed: bool) -> Option<Int> {
    let (width, amount) = (x.width(), y.to_u64()?.try_into().unwrap_or(u32::MAX));
    Some(match name {
        "add" if width == 1 => x.or(y),
        "add" => x.wrapping_add(y),
        "subtract" => x.wrapping_sub(y),
        "multiply" => x.wrapping_mul(y),
        "and" => x.and(y),
        "or" => x.or(y),
        "xor" => x.xor(y),
        "maximum" => if order(x, y, signed).is_ge() { x } else { y }.clone(),
        "minimum" => if order(x, y, signed).is_le() { x } else { y }.clone(),
        "divide" if y.is_zero() => Int::all_ones(width),
        "divide" => if signed { x.sdiv(y) } else { x.udiv(y) }.unwrap_or_else(|| x.clone()),
        "remainder" => if signed { x.srem(y) } else { x.urem(y) }.unwrap_or_else(|| x.clone()),
        "power" if signed && y.is_negative() && !x.abs().is_one() => Int::zero(width),
        "power" => (0..width).rev().fold(Int::one(width), |power, bit| {
            let square = power.wrapping_mul(&power);
            if y.lshr(bit).trunc(1).is_zero() { square } else { square.wrapping_mul(x) }
        }),
        "shift_left" => x.shl(amount),
        "shift_right_logical" => x.lshr(amount),
        "shift_right_arithmetic" => x.ashr(amount),
        _ => return None,
    })
}

fn of_float(name: &str, x: Float) -> Option<Float> {
    let function: fn(f64) -> f64 = match name {
        "abs" => return Some(x.abs()),
        "negate" => return Some(x.neg()),
        "real" => return Some(x),
        "sign" => return Some(if x.is_nan() || x.is_zero() { x } else { Float::one(x.kind(), x.is_negative()) }),
        "imag" => |_| 0.0,
        "ceil" => f64::ceil,
        "floor" => f64::floor,
        "round_nearest_afz" => f64::round,
        "round_nearest_even" => f64::round_ties_even,
        "cbrt" => f64::cbrt,
        "cosine" => f64::cos,
        "exponential" => f64::exp,
        "exponential_minus_one" => f64::exp_m1,
        "log" => f64::ln,
        "log_plus_one" => f64::ln_1p,
        "logistic" => |x| 1.0 / (1.0 + (-x).exp()),
        "rsqrt" => |x| x.sqrt().recip(),
        "sine" => f64::sin,
        "sqrt" => f64::sqrt,
        "tan" => f64::tan,
        "tanh" => f64::tanh,
        _ => return None,
    };
    Some(Float::from_f64(x.kind(), function(x.to_f64())))
}

fn of_floats(name: &str, x: Float, y: Float) -> Option<Float> {
    Some(match name {
        "add" => x.add(y),
        "subtract" => x.sub(y),
        "multiply" => x.mul(y),
        "divide" => x.div(y),
        "remainder" => x.rem(y),
        "maximum" => x.maximum(y),
        "minimum" => x.minimum(y),
        "power" => Float::from_f64(x.kind(), x.to_f64().powf(y.to_f64())),
        "atan2" => Float::from_f64(x.kind(), x.to_f64().atan2(y.to_f64())),
        _ => return None,
    })
}

/// Whether an order, or the lack of one, is what `direction` asks for.
pub fn satisfies(direction: Direction, order: Option<Ordering>) -> bool {
    order.map_or(
        direction == Direction::Ne,
        match direction {
            Direction::Eq => Ordering::is_eq,
            Direction::Ne => Ordering::is_ne,
            Direction::Ge => Ordering::is_ge,
            Direction::Gt => Ordering::is_gt,
            Direction::Le => Ordering::is_le,
            Direction::Lt => Ordering::is_lt,
        },
    )
}

fn compare(ir: &Body, op: Compare, x: &Number, y: &Number) -> Option<Number> {
    let order = match (x, y) {
        (Number::Int(x, signed), Number::Int(y, _)) => Some(order(x, y, *signed)),
        (Number::Float(_), Number::Float(_)) if op.compare_type(ir) == Some(CompareType::Totalorder) => {
            let order = x.bits().signed_cmp(&y.bits());
            Some(if x.bits().is_negative() && y.bits().is_negative() { order.reverse() } else { order })
        }
        (Number::Float(x), Number::Float(y)) => x.compare(*y),
        _ => return None,
    };
    Some(truth(satisfies(op.comparison_direction(ir), order)))
}
