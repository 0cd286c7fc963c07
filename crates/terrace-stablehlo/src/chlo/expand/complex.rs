//! Functions of complex numbers with parts of f64. The inverse ones follow Kahan, "Branch cuts for complex elementary
//! functions".

use super::elementary::asinh;
use crate::term::{Operand, Term};
use std::f64::consts::{FRAC_PI_2, LN_2};

/// Past this magnitude, 1 is lost beside the square of a number.
const HUGE: f64 = 1e9;

/// Below this, a square is lost beside 1.
const TINY: f64 = 1e-9;

pub fn function<'a>(name: &str, z: Term<'a>) -> Option<Term<'a>> {
    let (x, y) = (z.re(), z.im());
    Some(match name {
        "conj" => x.plus_i(-y),
        "square" => square(x, y),
        "tan" => z.tan(),
        "cosh" => (-y).plus_i(x).cos(),
        "sinh" => {
            let turned = (-y).plus_i(x).sin();
            turned.im().plus_i(-turned.re())
        }
        "_asin_acos_kernel" => {
            let (side, depth) = kernel(x, y);
            side.plus_i(depth)
        }
        "asin" => {
            let (side, depth) = kernel(x, y);
            x.atan2(side).plus_i(depth.flipped_by(y))
        }
        "acos" => {
            let (side, depth) = kernel(x, y);
            side.atan2(x).plus_i(-depth.flipped_by(y))
        }
        "asinh" => {
            let (side, depth) = kernel(y, x);
            depth.flipped_by(x).plus_i(y.atan2(side))
        }
        "acosh" => {
            let (side, depth) = kernel(x, y);
            depth.plus_i(side.atan2(x).flipped_by(y))
        }
        "atanh" => {
            let (real, imaginary) = atanh(x, y);
            real.plus_i(imaginary)
        }
        "atan" => {
            let (imaginary, real) = atanh(y, x);
            real.plus_i(imaginary)
        }
        _ => return None,
    })
}

fn square<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let cancels = x.abs().equals(y.abs()) & !x.is_infinite();
    ((x - y) * (x + y)).unless(cancels, 0.0).plus_i(x * y * 2.0)
}

/// The larger magnitude of two parts, and `1 + (smaller / larger)²`.
fn magnitudes<'a>(x: Term<'a>, y: Term<'a>) -> (Term<'a>, Term<'a>) {
    let larger = x.max(y);
    let ratio = (x.min(y) / larger).unless(larger.is_infinite(), 0.0);
    (larger, ratio * ratio + 1.0)
}

/// The side that with `x` makes the angle of the arc sine's real part, and the magnitude of its imaginary part.
fn kernel<'a>(x: Term<'a>, y: Term<'a>) -> (Term<'a>, Term<'a>) {
    let (x, y) = (x.abs(), y.abs());
    let [left, right] = [1.0 - x, 1.0 + x].map(|real| real.plus_i(y).sqrt());
    let (larger, excess) = magnitudes(x, y);
    let is_huge = larger.above(HUGE) | x.is_infinite() | y.is_infinite();
    let side = left.re() * right.re() + left.im() * right.im();
    let depth = asinh(left.re() * right.im() + left.im() * right.re());
    // Half of the least `y` is nothing, so the roots lose it.
    let is_flat = y.below(TINY * TINY * TINY * TINY) & x.below(1.0);
    let depth = depth.unless(is_flat, y / ((1.0 - x) * (1.0 + x)).sqrt());
    (side.unless(is_huge, y), depth.unless(is_huge, larger.log() + (excess.log() * 0.5 + LN_2)))
}

fn atanh<'a>(signed_x: Term<'a>, signed_y: Term<'a>) -> (Term<'a>, Term<'a>) {
    let (x, y) = (signed_x.abs(), signed_y.abs());
    let ((larger, excess), rest) = (magnitudes(x, y), 1.0 - x);
    let is_huge = larger.above(HUGE * HUGE);
    let real = ((x * 4.0 / (rest * rest + y * y)).log1p() * 0.25)
        .unless(x.equals(1.0) & y.below(TINY), (LN_2 - y.log()) * 0.5)
        .unless(is_huge, (x / larger / excess / larger).unless(larger.is_infinite(), 0.0));
    let imaginary = ((y * 2.0).atan2(rest * (1.0 + x) - y * y) * 0.5).unless(is_huge, FRAC_PI_2.like(y));
    (real.flipped_by(signed_x), imaginary.flipped_by(signed_y))
}
