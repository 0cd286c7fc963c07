//! Casts from and to the narrow floats, for targets that have none.

use super::{expand, number, shaped_like};
use std::cmp::Ordering;
use terrace_dialects::arith::{self, CmpFPredicate, CmpIPredicate, FastMath};
use terrace_ir::kind::Kind;
use terrace_ir::num::FloatKind;
use terrace_ir::{Body, Builder, Op, Type, Value};
use terrace_rewrite::{Pattern, Rewriter, patterns};

pub static BF16: &[Pattern] = patterns![arith::ExtF => from_bf16, arith::TruncF => to_bf16];
pub static F8E8M0: &[Pattern] = patterns![arith::ExtF => from_f8e8m0, arith::TruncF => to_f8e8m0];
pub static F4E2M1: &[Pattern] = patterns![arith::ExtF => from_f4e2m1, arith::TruncF => to_f4e2m1];

const F32_FRACTION_BITS: i32 = 23;

fn kind(ir: &Body, value: Value) -> Option<FloatKind> {
    value.ty(ir).element(ir).float_kind(ir)
}

/// The formats that a cast goes from and to, unless it asks for a rounding mode.
fn formats(ir: &Body, cast: Op) -> Option<(FloatKind, FloatKind)> {
    let has_mode = cast.cast::<arith::TruncF>(ir).is_some_and(|cast| cast.roundingmode(ir).is_some());
    kind(ir, cast.operand(ir, 0)).zip(kind(ir, cast.result(ir, 0))).filter(|_| !has_mode)
}

/// Casts `value` to other elements by `cast`, such as `arith::bitcast`.
fn recast(b: &mut Builder, cast: fn(&mut Builder, Type, Value) -> Value, element: Type, value: Value) -> Value {
    let ty = shaped_like(b, value, element);
    cast(b, ty, value)
}

fn bits(b: &mut Builder, value: Value) -> Value {
    let int = Type::int(b, kind(b, value).map_or(0, FloatKind::width));
    recast(b, arith::bitcast, int, value)
}

/// `op(value, constant)`.
fn with(b: &mut Builder, op: fn(&mut Builder, Value, Value) -> Value, value: Value, constant: i32) -> Value {
    let constant = number(b, value, constant);
    op(b, value, constant)
}

/// Extends or truncates `value` to the floats `element`, going through f32 between two formats of one width.
fn resize(b: &mut Builder, element: Type, value: Value, flags: Option<FastMath>) -> Value {
    let from = value.ty(b).element(b);
    let resized = match from.width(b).cmp(&element.width(b)) {
        _ if from == element => return value,
        Ordering::Less => recast(b, arith::extf, element, value),
        Ordering::Greater => recast(b, arith::truncf, element, value),
        Ordering::Equal => {
            let wide = resize(b, Type::F32, value, flags);
            return resize(b, element, wide, flags);
        }
    };
    set_flags(b, resized, flags)
}

fn set_flags(b: &mut Builder, value: Value, flags: Option<FastMath>) -> Value {
    if let Some((op, flags)) = value.defining_op(b).zip(flags) {
        let flags = FastMath::make(b, flags);
        op.set_attr(b, "fastmath", flags);
    }
    value
}

fn from_bf16(op: Op, rw: &mut Rewriter) -> Option<()> {
    formats(rw, op).filter(|&formats| formats == (FloatKind::BF16, FloatKind::F32))?;
    expand(op, rw, |b, [x]| decode_bf16(b, x))
}

pub fn decode_bf16(b: &mut Builder, x: Value) -> Value {
    let half = bits(b, x);
    let low = recast(b, arith::extui, Type::I32, half);
    let high = with(b, arith::shli, low, 16);
    recast(b, arith::bitcast, Type::F32, high)
}

fn to_bf16(op: Op, rw: &mut Rewriter) -> Option<()> {
    formats(rw, op).filter(|&formats| formats == (FloatKind::F32, FloatKind::BF16))?;
    expand(op, rw, |b, [x]| encode_bf16(b, x))
}

/// Adding just under half a unit, and the lowest bit that is kept, rounds to even and carries into the exponent.
pub fn encode_bf16(b: &mut Builder, x: Value) -> Value {
    let is_nan = arith::cmpf(b, x, x, CmpFPredicate::Une);
    let word = bits(b, x);
    let [sixteen, one, almost_half] = [16, 1, 0x7fff].map(|value| number(b, word, value));
    let kept = arith::shrui(b, word, sixteen);
    let odd = arith::andi(b, kept, one);
    let bias = arith::addi(b, odd, almost_half);
    let biased = arith::addi(b, word, bias);
    let shifted = arith::shrui(b, biased, sixteen);
    let rounded = recast(b, arith::trunci, Type::I16, shifted);
    let nan = number(b, rounded, 0x7fc0);
    let half = arith::select(b, is_nan, nan, rounded);
    recast(b, arith::bitcast, Type::BF16, half)
}

/// The least value, which an f32 holds only as a subnormal, becomes zero.
fn from_f8e8m0(op: Op, rw: &mut Rewriter) -> Option<()> {
    let to = formats(rw, op).filter(|formats| formats.0 == FloatKind::F8E8M0FNU)?.1;
    expand(op, rw, |b, [x]| {
        let byte = bits(b, x);
        let exponent = recast(b, arith::extui, Type::I32, byte);
        let (nan_byte, nan_word) = (number(b, byte, -1), number(b, exponent, -1));
        let shifted = with(b, arith::shli, exponent, F32_FRACTION_BITS);
        let is_nan = arith::cmpi(b, byte, nan_byte, CmpIPredicate::Eq);
        let word = arith::select(b, is_nan, nan_word, shifted);
        let single = recast(b, arith::bitcast, Type::F32, word);
        resize(b, Type::float(b.cx, to), single, None)
    })
}

/// Keeps the exponent, as the scales of microscaling formats are chosen.
fn to_f8e8m0(op: Op, rw: &mut Rewriter) -> Option<()> {
    let to = formats(rw, op).filter(|formats| formats.1 == FloatKind::F8E8M0FNU)?.1;
    expand(op, rw, |b, [x]| {
        let single = resize(b, Type::F32, x, None);
        let word = bits(b, single);
        let exponent = with(b, arith::shrui, word, F32_FRACTION_BITS);
        let byte = recast(b, arith::trunci, Type::I8, exponent);
        recast(b, arith::bitcast, Type::float(b.cx, to), byte)
    })
}

/// The codes from 2 up count half binades from 1.0; 0 is zero and 1 is 0.5.
fn from_f4e2m1(op: Op, rw: &mut Rewriter) -> Option<()> {
    const HALF: i32 = 0.5f32.to_bits() as i32;
    let to = formats(rw, op).filter(|formats| formats.0 == FloatKind::F4E2M1FN)?.1;
    expand(op, rw, |b, [x]| {
        let nibble = bits(b, x);
        let word = recast(b, arith::extui, Type::I32, nibble);
        let code = with(b, arith::andi, word, 7);
        let steps = with(b, arith::shli, code, F32_FRACTION_BITS - 1);
        let (normal, subnormal) = (with(b, arith::addi, steps, HALF), with(b, arith::muli, code, HALF));
        let two = number(b, code, 2);
        let is_subnormal = arith::cmpi(b, code, two, CmpIPredicate::Ult);
        let magnitude = arith::select(b, is_subnormal, subnormal, normal);
        let sign = with(b, arith::andi, word, 8);
        let sign = with(b, arith::shli, sign, 28);
        let signed = arith::ori(b, magnitude, sign);
        let single = recast(b, arith::bitcast, Type::F32, signed);
        resize(b, Type::float(b.cx, to), single, None)
    })
}

/// The code is the number of midpoints that the magnitude has passed. A tie goes to the even code.
fn to_f4e2m1(op: Op, rw: &mut Rewriter) -> Option<()> {
    const MIDPOINTS: [f64; 7] = [0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0];
    let (from, to) = formats(rw, op).filter(|formats| formats.1 == FloatKind::F4E2M1FN)?;
    expand(op, rw, |b, [x]| {
        let x = if from.width() < 32 { resize(b, Type::F32, x, None) } else { x };
        let (word, nibble) = (bits(b, x), Type::int(b, 4));
        let zero = number(b, word, 0);
        let is_negative = arith::cmpi(b, word, zero, CmpIPredicate::Slt);
        let negated = arith::negf(b, x);
        let magnitude = arith::select(b, is_negative, negated, x);
        let sign = recast(b, arith::extui, nibble, is_negative);
        let mut code = with(b, arith::shli, sign, 3);
        for (midpoint, passes) in
            MIDPOINTS.into_iter().zip([CmpFPredicate::Ogt, CmpFPredicate::Oge].into_iter().cycle())
        {
            let midpoint = number(b, x, midpoint);
            let passed = arith::cmpf(b, magnitude, midpoint, passes);
            let step = recast(b, arith::extui, nibble, passed);
            code = arith::addi(b, code, step);
        }
        recast(b, arith::bitcast, Type::float(b.cx, to), code)
    })
}

/// The power of two in `scale`, as floats of type `element`.
fn factor(b: &mut Builder, element: Type, scale: Value, flags: Option<FastMath>) -> Value {
    let exponent = resize(b, Type::float(b.cx, FloatKind::F8E8M0FNU), scale, flags);
    resize(b, element, exponent, flags)
}

pub fn scaling_ext(op: arith::ScalingExtF, rw: &mut Rewriter) -> Option<()> {
    let (element, flags) = (op.out(rw).ty(rw).element(rw), op.fastmath(rw));
    expand(*op, rw, |b, [x, scale]| {
        let (factor, wide) = (factor(b, element, scale, flags), resize(b, element, x, flags));
        let product = arith::mulf(b, wide, factor);
        set_flags(b, product, flags)
    })
}

pub fn scaling_trunc(op: arith::ScalingTruncF, rw: &mut Rewriter) -> Option<()> {
    let (ty, flags, mode) = (op.out(rw).ty(rw), op.fastmath(rw), op.roundingmode(rw));
    expand(*op, rw, |b, [x, scale]| {
        let element = x.ty(b).element(b);
        let factor = factor(b, element, scale, flags);
        let quotient = arith::divf(b, x, factor);
        set_flags(b, quotient, flags);
        let narrow = arith::TruncF::build(b, ty, quotient);
        mode.into_iter().for_each(|mode| narrow.set_roundingmode(b, mode));
        let out = narrow.out(b);
        set_flags(b, out, flags)
    })
}
