//! The functions in `f64`, for targets with no C library. These are Taylor series: longer than fits, but plain.

use super::formula::{Term, WIDE_ROUNDER};
use super::logarithm::with_edges;
use std::array::from_fn;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_2_SQRT_PI, LN_2, LOG2_E, LOG10_2, LOG10_E};
use terrace_dialects::{arith, math};
use terrace_ir::Type;

/// `ln(2)` and `π/2` as sums. All parts but the last have 33 bits, so a product with a number of 20 bits is exact.
const LN_2_PARTS: [f64; 2] = [0.6931471803691238, 1.9082149292705877e-10];
const RIGHT_ANGLE_PARTS: [f64; 3] = [1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21];
const LARGEST_ANGLE: f64 = (1u64 << 40) as f64;
/// Rounds an exponent, and adds the biases of two factors.
const EXPONENT_ROUNDER: f64 = WIDE_ROUNDER + 2.0 * 1023.0;

fn inverse_factorial(n: usize) -> f64 {
    1.0 / (1..=n).map(|factor| factor as f64).product::<f64>()
}

fn reduced_expm1(r: Term) -> Term {
    (r * r).mul_add(r.polynomial(&from_fn::<_, 12, _>(|k| inverse_factorial(k + 2))), r)
}

/// `x 2^n`, given `n + EXPONENT_ROUNDER`.
fn scale<'a>(x: Term<'a>, rounded: Term<'a>) -> Term<'a> {
    let half = (rounded.bits() >> 1) << 52;
    x * half.float() * ((rounded.bits() << 52) - half).float()
}

/// Gives `n + EXPONENT_ROUNDER` and `e^r - 1`, where `e^x = 2^n e^r`.
fn split_exp(x: Term) -> (Term, Term) {
    let x = x.clamp(-800.0, 800.0);
    let rounded = x.mul_add(LOG2_E, EXPONENT_ROUNDER);
    let n = rounded - EXPONENT_ROUNDER;
    (rounded, reduced_expm1(LN_2_PARTS.iter().fold(x, |r, &part| n.mul_add(-part, r))))
}

pub fn exp(x: Term) -> Term {
    let (rounded, excess) = split_exp(x);
    scale(excess + 1.0, rounded)
}

pub fn exp2(x: Term) -> Term {
    let x = x.clamp(-1100.0, 1100.0);
    let rounded = x + EXPONENT_ROUNDER;
    scale(reduced_expm1((x - (rounded - EXPONENT_ROUNDER)) * LN_2) + 1.0, rounded)
}

pub fn expm1(x: Term) -> Term {
    let (rounded, excess) = split_exp(x);
    (scale(excess + 1.0, rounded) - 1.0).unless(rounded.equals(EXPONENT_ROUNDER), excess).with_sign_of(x)
}

pub fn tanh(x: Term) -> Term {
    let m = expm1(x.abs().at_most(20.0) * 2.0);
    (m / (m + 2.0)).with_sign_of(x)
}

/// `e^|x| / 2`, which is finite for a little longer than `e^|x|`.
fn half_exp(x: Term) -> Term {
    let (rounded, excess) = split_exp(x.abs());
    scale(excess + 1.0, rounded - 1.0)
}

pub fn sinh(x: Term) -> Term {
    let m = expm1(x.abs());
    ((m + m / (m + 1.0)) * 0.5).unless(x.abs().above(20.0), half_exp(x)).with_sign_of(x)
}

pub fn cosh(x: Term) -> Term {
    let half = half_exp(x);
    half + 0.25 / half
}

/// Gives `n` and `ln(m)`, where `x = 2^n m`, by the series of `2 atanh((m - 1) / (m + 1))`.
fn split_log(x: Term) -> (Term, Term) {
    let is_subnormal = x.below(f64::MIN_POSITIVE);
    let bits = x.unless(is_subnormal, x * (1u64 << 52) as f64).bits();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i64) >> 52;
    let f = (bits - (exponent << 52)).float() - 1.0;
    let (n, s) = (exponent.cast(arith::trunci, Type::I32).cast(arith::sitofp, Type::F64), f / (f + 2.0));
    let square = s * s;
    let series = square * square.polynomial(&from_fn::<_, 10, _>(|k| 2.0 / (2 * k + 3) as f64));
    (n.unless(is_subnormal, n - 52.0), s.mul_add(series - f, f))
}

pub fn log(x: Term) -> Term {
    let (n, rest) = split_log(x);
    with_edges(n.mul_add(LN_2_PARTS[0], n.mul_add(LN_2_PARTS[1], rest)), x)
}

pub fn log2(x: Term) -> Term {
    let (n, rest) = split_log(x);
    with_edges(rest.mul_add(LOG2_E, n), x)
}

pub fn log10(x: Term) -> Term {
    let (n, rest) = split_log(x);
    with_edges(n.mul_add(LOG10_2, rest * LOG10_E), x)
}

pub fn log1p(x: Term) -> Term {
    let sum = x + 1.0;
    with_edges(log(sum) + (x - (sum - 1.0)) / sum, sum).unless(x.equals(0.0), x)
}

pub fn powf<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    exp2(y * log2(x.abs())).build(|b, unsigned| crate::arith::signed_power(b, x.value, y.value, unsigned))
}

/// One step of Newton's method mends the rounding of the logarithm.
pub fn cbrt(x: Term) -> Term {
    let (size, is_special) = (x.abs(), x.equals(0.0) | x.abs().equals(f64::INFINITY));
    let root = exp2(log2(size) / 3.0);
    (root + (size / (root * root) - root) / 3.0).with_sign_of(x).unless(is_special, x)
}

/// The sine and the cosine, which are NaN past [`LARGEST_ANGLE`].
fn sine_and_cosine(x: Term) -> [Term; 2] {
    const COARSE_ROUNDER: f64 = WIDE_ROUNDER * (1 << 20) as f64;
    let rounded = x.mul_add(FRAC_2_PI, WIDE_ROUNDER);
    let n = rounded - WIDE_ROUNDER;
    let high = n + COARSE_ROUNDER - COARSE_ROUNDER;
    let r = RIGHT_ANGLE_PARTS.iter().fold(x, |r, &part| r - high * part - (n - high) * part);
    let r = r.unless(x.abs().above(LARGEST_ANGLE), f64::NAN);
    let negated_square = -(r * r);
    let series = |first| negated_square.polynomial(&from_fn::<_, 9, _>(|k| inverse_factorial(2 * k + first)));
    let (sine, cosine, quadrant) = (r * series(1), series(0), rounded.bits());
    let is_odd = ((quadrant << 63) + 1.0f64.to_bits() as i64).float().below(0.0);
    [(sine, cosine, quadrant), (cosine, sine, quadrant + 1)]
        .map(|(even, odd, quadrant)| (even.unless(is_odd, odd).bits() + ((quadrant >> 1) << 63)).float())
}

pub fn sin(x: Term) -> Term {
    sine_and_cosine(x)[0].unless(x.equals(0.0), x)
}

pub fn cos(x: Term) -> Term {
    sine_and_cosine(x)[1]
}

pub fn tan(x: Term) -> Term {
    let [sine, cosine] = sine_and_cosine(x);
    (sine / cosine).unless(x.equals(0.0), x)
}

/// `atan(t)` for `|t| ≤ 1`. The angle is halved first.
pub fn reduced_atan(t: Term) -> Term {
    let doubled = t / t.mul_add(t, 1.0).build(math::sqrt).mul_add(0.5, 0.5);
    doubled * (doubled * doubled * -0.25).polynomial(&from_fn::<_, 20, _>(|k| 1.0 / (2 * k + 1) as f64))
}

/// Gives `erf|x|` by a series, which holds up to 2, and `erfc|x|` by a continued fraction, which holds from there.
fn near_and_far(x: Term) -> (Term, Term) {
    let size = x.abs().at_most(28.0);
    let (weight, z) = (exp(-(size * size)) * FRAC_2_SQRT_PI, size * size * 2.0);
    let series: [f64; 32] = from_fn(|k| 1.0 / (0..=k).map(|j| (2 * j + 1) as f64).product::<f64>());
    let level = |below, k: u32| z + f64::from(4 * k - 3) - f64::from(2 * k * (2 * k - 1)) / below;
    (weight * z.polynomial(&series) * size, weight * size / (1..=28).rev().fold(z + 113.0, level))
}

pub fn erf(x: Term) -> Term {
    let (near, far) = near_and_far(x);
    near.unless(x.abs().above(2.0), 1.0 - far).with_sign_of(x)
}

pub fn erfc(x: Term) -> Term {
    let (near, far) = near_and_far(x);
    let tail = (1.0 - near).unless(x.abs().above(2.0), far);
    tail.unless(x.below(0.0), 2.0 - tail)
}
