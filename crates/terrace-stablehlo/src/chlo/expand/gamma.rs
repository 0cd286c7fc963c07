//! The gamma function's logarithm and its derivatives, in f64. Each steps its argument up to where an asymptotic series
//! holds, and reflects one that is negative.

use crate::dialect as hlo;
use crate::term::{Operand, Term};
use std::f64::consts::{PI, TAU};

/// How far an argument is stepped up.
const STEPS: u32 = 10;

/// The Bernoulli numbers of even index, from the second on.
const BERNOULLI: [f64; 10] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
    43867.0 / 798.0,
    -174611.0 / 330.0,
];

/// Each Bernoulli number, over what `divisor` gives for its index.
fn bernoulli_over(divisor: impl Fn(f64) -> f64) -> Vec<f64> {
    BERNOULLI.iter().zip(1..).map(|(number, k)| number / divisor(f64::from(2 * k))).collect()
}

fn steps<'a>(x: Term<'a>) -> impl Iterator<Item = Term<'a>> {
    (1..STEPS).map(move |step| x + f64::from(step))
}

fn is_pole(x: Term) -> Term {
    x.at_most(0.0) & x.is_integer()
}

/// `πx`, less the nearest multiple of π.
fn reduced_angle(x: Term) -> Term {
    (x - x.round()) * PI
}

pub fn log_gamma(x: Term) -> Term {
    let is_negative = x.below(0.0);
    let positive = x.unless(is_negative, 1.0 - x);
    let is_small = positive.below(f64::from(STEPS));
    let raised = positive.unless(is_small, positive + f64::from(STEPS));
    let correction = (1.0 / (raised * raised)).polynomial(&bernoulli_over(|n| n * (n - 1.0))) / raised;
    let stirling = (raised - 0.5) * (raised.log() - 1.0) + (TAU.ln() - 1.0) / 2.0 + correction;
    let skipped = steps(positive).fold(positive, |product, step| product * step);
    let direct =
        stirling.unless(is_small, stirling - skipped.log()).unless(positive.equals(1.0) | positive.equals(2.0), 0.0);
    direct
        .unless(is_negative, PI.ln() - reduced_angle(x).sin().abs().log() - direct)
        .unless(x.is_infinite(), f64::INFINITY)
}

pub fn digamma(x: Term) -> Term {
    let is_negative = x.below(0.0);
    let positive = x.unless(is_negative, 1.0 - x);
    let raised = positive + f64::from(STEPS);
    let inverse_square = 1.0 / (raised * raised);
    let asymptotic = raised.log() - 0.5 / raised - inverse_square.polynomial(&bernoulli_over(|n| n)) * inverse_square;
    let direct = steps(positive).fold(asymptotic, |sum, step| sum - 1.0 / step) - 1.0 / positive;
    direct.unless(is_negative, direct - PI / reduced_angle(x).tan()).unless(is_pole(x), f64::NAN)
}

/// For `q` above zero, by the formula of Euler and Maclaurin.
fn positive_zeta<'a>(s: Term<'a>, q: Term<'a>) -> Term<'a> {
    let (exponent, raised) = (-s, q + f64::from(STEPS));
    let term = |base: Term<'a>| base.with(exponent, hlo::power);
    let coefficients = bernoulli_over(|n| (2..=n as u32).map(f64::from).product());
    let inverse_square = 1.0 / (raised * raised);
    let correction = coefficients.iter().enumerate().rev().fold(0.0.like(s), |higher, (k, &coefficient)| {
        higher * (s + (2 * k + 1) as f64) * (s + (2 * k + 2) as f64) * inverse_square + coefficient
    });
    let last = term(raised);
    let rest = (last * (raised / (s - 1.0) + 0.5 + correction * s / raised)).unless(last.equals(0.0), 0.0);
    steps(q).fold(rest, |sum, step| sum + term(step)) + term(q)
}

fn is_even(x: Term) -> Term {
    (x * 0.5).is_integer()
}

pub fn zeta<'a>(s: Term<'a>, q: Term<'a>) -> Term<'a> {
    let (is_negative, fraction) = (q.below(0.0), q - q.floor());
    let above_zero = positive_zeta(s, q.unless(is_negative, fraction));
    // The terms below zero are those from `1 - fraction` on, without those from `1 - q` on.
    let below_zero = positive_zeta(s, 1.0 - fraction) - positive_zeta(s, 1.0 - q);
    above_zero
        .unless(is_negative, above_zero + (-below_zero).unless(is_even(s), below_zero))
        .unless(is_pole(q), f64::NAN.like(s).unless(is_even(s), f64::INFINITY))
        .unless(s.below(1.0) | q.at_most(0.0) & !s.is_integer(), f64::NAN)
        .unless(s.equals(1.0), f64::INFINITY)
}

pub fn polygamma<'a>(n: Term<'a>, x: Term<'a>) -> Term<'a> {
    let size = log_gamma(n + 1.0).exp().round() * zeta(n + 1.0, x);
    size.unless(is_even(n), -size).unless(n.equals(0.0), digamma(x)).unless(n.below(0.0) | !n.is_integer(), f64::NAN)
}
