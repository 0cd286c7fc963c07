//! The error function, its inverse, and a Bessel function. The tables are Chebyshev fits, the constant first.

use crate::term::Term;
use std::f64::consts::{FRAC_2_SQRT_PI, TAU};
use terrace_ir::Type;

/// `(x + 3) exp(x²) erfc(x)` as a polynomial in `(x - 3) / (x + 3)`, up to where `erfc` underflows in f32 and in f64.
const TAIL: [f64; 11] = [
    1.07400691,
    -0.883394487,
    0.590228396,
    -0.310465985,
    0.119527715,
    -0.026840572,
    -0.00122037438,
    0.00308616166,
    -0.000490803001,
    -0.00033736375,
    -4.08498679e-06,
];
const WIDE_TAIL: [f64; 24] = [
    1.0740069070883398,
    -0.8833944531698836,
    0.5902283571041004,
    -0.3104672619005679,
    0.11952776128737852,
    -0.02682723462448021,
    -0.0012124166293388978,
    0.003034062001330056,
    -0.0005483096656409519,
    -0.0002767778469617213,
    0.00010756130266736853,
    3.0398154542117973e-05,
    -1.746977301432074e-05,
    -4.749115898064739e-06,
    2.7632396420365318e-06,
    9.983675313054794e-07,
    -4.043113715367734e-07,
    -2.3214853445411077e-07,
    4.235583796116857e-08,
    4.85315162868905e-08,
    9.247592415993867e-10,
    -6.656616938558893e-09,
    -1.1549314407632704e-09,
    1.7645124940661062e-10,
];

/// Past this, `erfc` is zero even in f64.
const VANISHING: f64 = 28.0;

/// With `w = -log(1 - x²)`, the inverse over `x`: as a polynomial in `w - 2.5` up to 5, and then in `sqrt(w) - 4`.
const INVERSE_CENTER: [f64; 9] = [
    1.50140935,
    0.246640766,
    -0.00417734652,
    -0.00125375888,
    0.00021831298,
    -4.38034671e-06,
    -3.45477951e-06,
    3.42224709e-07,
    2.26059777e-08,
];
const INVERSE_TAIL: [f64; 14] = [
    3.8397838,
    1.00949322,
    0.001259824,
    -0.000868549332,
    0.000321306982,
    -0.000119619567,
    5.49148173e-05,
    -2.95967601e-05,
    1.90508975e-05,
    -1.13000121e-05,
    3.27450152e-06,
    5.47733453e-07,
    -5.80342259e-07,
    1.00531393e-07,
];

/// The coefficients of a series, from its first and from the ratio of number `k` to the one before.
fn series(first: f64, count: usize, ratio: impl Fn(f64) -> f64) -> Vec<f64> {
    let later = (1..count).scan(first, |term, k| {
        *term *= ratio(k as f64);
        Some(*term)
    });
    [first].into_iter().chain(later).collect()
}

/// By Taylor's series, for magnitudes up to 1.
fn small_erf(x: Term) -> Term {
    let count = if x.element() == Type::F64 { 19 } else { 11 };
    let mut coefficients = series(FRAC_2_SQRT_PI, count, |k| -(2.0 * k - 1.0) / (k * (2.0 * k + 1.0)));
    // The leading `x` is added last, and so rounds least.
    coefficients[0] -= 1.0;
    x + x * (x * x).polynomial(&coefficients)
}

/// `exp(x²) erfc(x)`.
fn scaled_erfc(size: Term) -> Term {
    let inverse = 1.0 / (size + 3.0);
    ((size - 3.0) * inverse).polynomial(if size.element() == Type::F64 { &WIDE_TAIL } else { &TAIL }) * inverse
}

pub fn erf(x: Term) -> Term {
    let size = x.abs().min(VANISHING);
    (x.sign() * (1.0 - scaled_erfc(size) * (-(size * size)).exp())).unless(size.below(1.0), small_erf(x))
}

pub fn erfc(x: Term) -> Term {
    let size = x.abs().min(VANISHING);
    // The square of `head` is exact, where the error in that of `size` would be magnified.
    let head = (size * 64.0).floor() / 64.0;
    let tail = scaled_erfc(size) * ((head - size) * (head + size)).exp() * (-(head * head)).exp();
    tail.unless(x.below(0.0), 2.0 - tail).unless(size.below(0.5), 1.0 - small_erf(x))
}

pub fn inverse_erf(x: Term) -> Term {
    let size = x.abs();
    let w = -((1.0 - size) * (1.0 + size)).log();
    let mut y =
        size * (w.sqrt() - 4.0).polynomial(&INVERSE_TAIL).unless(w.below(5.0), (w - 2.5).polynomial(&INVERSE_CENTER));
    if x.element() == Type::F64 {
        // One step of Halley's method triples the digits.
        let error = (small_erf(y) - size).unless(size.above(0.5), 1.0 - size - erfc(y));
        let step = error * (y * y).exp() / FRAC_2_SQRT_PI;
        y = y - step / (1.0 + y * step);
    }
    x.sign() * y.unless(size.equals(1.0), f64::INFINITY)
}

/// `exp(-|x|) I₁(x)`, by the power series and, where that grows long, the asymptotic one.
pub fn scaled_bessel_i1(x: Term) -> Term {
    const CROSSOVER: f64 = 20.0;
    let size = x.abs();
    let near = (size * size).polynomial(&series(0.5, 40, |k| 1.0 / (4.0 * k * (k + 1.0)))) * size * (-size).exp();
    let far = (1.0 / size).polynomial(&series(1.0, 24, |k| ((2.0 * k - 1.0).powi(2) - 4.0) / (8.0 * k)))
        / (size.sqrt() * TAU.sqrt());
    x.sign() * near.unless(size.above(CROSSOVER), far)
}
