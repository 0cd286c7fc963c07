//! The circular functions. Angles are reduced in `f64`, where nothing cancels.

use super::double;
use super::formula::{Operand, Term, WIDE_ROUNDER};
use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, PI};
use terrace_ir::Type;

/// The largest angle that these formulas reduce well.
pub const LARGEST_ANGLE: f64 = (1 << 20) as f64;

/// `(sin(r) / r - 1) / r²` in `r²`, for `|r| ≤ π/2`.
const SIN: [f64; 4] = [-0.166666595491, 0.00833306621022, -0.000198096001427, 2.60577426043e-06];
/// `(atan(t) / t - 1) / t²` in `t²`, for `|t| ≤ 1`.
const ATAN: [f64; 8] =
    [-0.33333153, 0.19993769, -0.14211024, 0.10665893, -0.075519934, 0.043209426, -0.01636652, 0.0029203598];

/// The first 33 bits of π, whose product with a count of half turns is exact, and the rest.
const PI_HEAD: f64 = 6746518852.0 / (1u64 << 31) as f64;
const PI_TAIL: f64 = 1.2154201013012384e-10;

/// `sin(x - turns π)`, negated where the lowest bit of `rounded` is set.
fn sine<'a>(x: Term<'a>, turns: Term<'a>, rounded: Term<'a>) -> Term<'a> {
    let r = turns.mul_add(-PI_TAIL, turns.mul_add(-PI_HEAD, x));
    let square = r * r;
    let sine = r * square.polynomial(&SIN).mul_add(square, 1.0);
    (sine.bits() + (rounded.bits() << 63)).float()
}

fn wide_sin(x: Term) -> Term {
    let rounded = x.mul_add(FRAC_1_PI, WIDE_ROUNDER);
    sine(x, rounded - WIDE_ROUNDER, rounded)
}

fn wide_cos(x: Term) -> Term {
    let rounded = x.mul_add(FRAC_1_PI, 0.5) + WIDE_ROUNDER;
    sine(x, rounded - WIDE_ROUNDER - 0.5, rounded)
}

pub fn sin(x: Term) -> Term {
    wide_sin(x.widen()).narrow()
}

pub fn cos(x: Term) -> Term {
    wide_cos(x.widen()).narrow()
}

pub fn tan(x: Term) -> Term {
    let x = x.widen();
    (wide_sin(x) / wide_cos(x)).narrow()
}

/// The angle in the first quadrant whose tangent is `t`, or whose cotangent is where it `is_steep`.
fn acute_angle<'a>(t: Term<'a>, is_steep: Term<'a>) -> Term<'a> {
    let square = t * t;
    let angle = match t.element() {
        Type::F64 => double::reduced_atan(t),
        _ => (square.polynomial(&ATAN) * square).mul_add(t, t),
    };
    angle.unless(is_steep, FRAC_PI_2 - angle)
}

pub fn atan(x: Term) -> Term {
    let size = x.abs();
    let is_steep = size.above(1.0);
    acute_angle(size.unless(is_steep, 1.0 / size), is_steep).with_sign_of(x)
}

pub fn atan2<'a>(y: Term<'a>, x: Term<'a>) -> Term<'a> {
    let (rise, run, one) = (y.abs(), x.abs(), 1.0.like(x));
    let is_steep = rise.above(run);
    let t = rise.unless(is_steep, run) / run.unless(is_steep, rise);
    // Two zeros or two infinities have no quotient.
    let t = t.unless(rise.equals(run), one.unless(run.equals(0.0), 0.0));
    let angle = acute_angle(t, is_steep);
    angle.unless(one.with_sign_of(x).below(0.0), PI - angle).with_sign_of(y)
}
