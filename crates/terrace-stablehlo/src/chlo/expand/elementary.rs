//! Hyperbolic and inverse functions of real numbers, in forms that neither cancel nor overflow.

use crate::term::Term;
use std::f64::consts::LN_2;

/// Past this, `sqrt(x² ± 1)` is `x` to the last bit.
const HUGE: f64 = 1e9;

/// `exp` overflows a little after this, in f32.
const STEEP: f64 = 80.0;

fn cosine_of(sine: Term) -> Term {
    ((1.0 - sine) * (1.0 + sine)).sqrt()
}

pub fn asin(x: Term) -> Term {
    x.atan2(cosine_of(x))
}

pub fn acos(x: Term) -> Term {
    cosine_of(x).atan2(x)
}

/// `log1p(excess)`, or `log(2 * size)` if `size` is huge. One logarithm serves for both.
fn log1p_or_log_of_twice<'a>(excess: Term<'a>, size: Term<'a>) -> Term<'a> {
    let is_huge = size.above(HUGE);
    let logarithm = excess.unless(is_huge, size).log1p();
    logarithm.unless(is_huge, logarithm + LN_2)
}

pub fn asinh(x: Term) -> Term {
    let (size, square) = (x.abs(), x * x);
    x.sign() * log1p_or_log_of_twice(size + square / (1.0 + (1.0 + square).sqrt()), size)
}

pub fn acosh(x: Term) -> Term {
    let excess = x - 1.0;
    log1p_or_log_of_twice(excess + (excess * (x + 1.0)).sqrt(), x).unless(x.below(1.0), f64::NAN)
}

pub fn atanh(x: Term) -> Term {
    let (size, twice) = (x.abs(), x.abs() * 2.0);
    let ratio = (twice / (1.0 - size)).unless(size.below(0.5), twice + twice * size / (1.0 - size));
    x.sign() * (ratio.log1p() * 0.5).unless(size.above(1.0), f64::NAN)
}

/// `exp(size) / 2`, which is finite for longer than `exp(size)` is.
fn half_exp(size: Term) -> Term {
    let root = (size * 0.5).exp();
    root * 0.5 * root
}

pub fn sinh(x: Term) -> Term {
    let (size, excess) = (x.abs(), x.abs().expm1());
    x.sign() * ((excess + excess / (excess + 1.0)) * 0.5).unless(size.above(STEEP), half_exp(size))
}

pub fn cosh(x: Term) -> Term {
    let (size, power) = (x.abs(), x.abs().exp());
    (power * 0.5 + 0.5 / power).unless(size.above(STEEP), half_exp(size))
}
