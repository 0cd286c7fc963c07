//! Logarithms, and the powers made of them. Each splits `x` into `2^n m`, with `m` between `√½` and `√2`.

use super::exponential::wide_exp2;
use super::formula::Term;
use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_2, LOG10_E};
use terrace_dialects::arith;
use terrace_ir::Type;

/// `(ln(1 + f) - f) / f²`.
const LOG: [f64; 8] =
    [-0.4999999, 0.33333948, -0.25001785, 0.19962157, -0.1657003, 0.14916763, -0.14309868, 0.087405376];
/// The first bits of `log10(2)`: so few that a product with an exponent is exact.
const LOG10_2_HEAD: f64 = 19728.0 / 65536.0;

/// Gives `n` and `m` of a positive normal number.
fn split_normal(x: Term) -> (Term, Term) {
    let n = (x.bits() - i64::from((FRAC_1_SQRT_2 as f32).to_bits())) >> 23;
    (n.cast(arith::sitofp, Type::F32), (x.bits() - (n << 23)).float())
}

fn split(x: Term) -> (Term, Term) {
    let is_subnormal = x.below(f64::from(f32::MIN_POSITIVE));
    let (n, m) = split_normal(x.unless(is_subnormal, x * f64::from(1 << 23)));
    (n.unless(is_subnormal, n - 23.0), m)
}

fn reduced_log(m: Term) -> Term {
    let f = m - 1.0;
    (f * f).mul_add(f.polynomial(&LOG), f)
}

/// Puts `log` right where `x` is not positive and finite.
pub fn with_edges<'a>(log: Term<'a>, x: Term<'a>) -> Term<'a> {
    let log = x.unless(x.below(f64::INFINITY), log);
    log.unless(x.below(0.0), f64::NAN).unless(x.equals(0.0), f64::NEG_INFINITY)
}

pub fn log(x: Term) -> Term {
    let (n, m) = split(x);
    with_edges(n.mul_add(LN_2, reduced_log(m)), x)
}

pub fn log2(x: Term) -> Term {
    let (n, m) = split(x);
    with_edges(reduced_log(m).mul_add(LOG2_E, n), x)
}

pub fn log10(x: Term) -> Term {
    let (n, m) = split(x);
    with_edges(n.mul_add(LOG10_2_HEAD, reduced_log(m).mul_add(LOG10_E, n * (LOG10_2 - LOG10_2_HEAD))), x)
}

/// Adds back what rounding `1 + x` loses.
pub fn log1p(x: Term) -> Term {
    let sum = x + 1.0;
    let (n, m) = split_normal(sum);
    let lost = (x - (sum - 1.0)) / sum;
    with_edges(n.mul_add(LN_2, reduced_log(m) + lost), sum).unless(x.equals(0.0), x)
}

/// `log2|x|` as an `f64`, to 40 bits, by the series of `2 atanh((m - 1) / (m + 1))`.
fn wide_log2(x: Term) -> Term {
    let series: [f64; 7] = std::array::from_fn(|k| 2.0 * LOG2_E / (2 * k + 1) as f64);
    let size = x.abs();
    let (n, m) = split(size);
    let m = m.widen();
    let s = (m - 1.0) / (m + 1.0);
    s.mul_add((s * s).polynomial(&series), with_edges(n, size).widen())
}

pub fn cbrt(x: Term) -> Term {
    wide_exp2(wide_log2(x) * (1.0 / 3.0)).narrow().with_sign_of(x)
}

pub fn powf<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let unsigned = wide_exp2(y.widen() * wide_log2(x)).narrow();
    unsigned.build(|b, unsigned| crate::arith::signed_power(b, x.value, y.value, unsigned))
}
