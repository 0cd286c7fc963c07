//! Bounds of an integer, read as signed and as unsigned.

use std::cmp::{Ordering, max_by, min_by};
use terrace_ir::num::Int;

/// The least and the greatest value, as signed numbers that are wide enough for any product of two.
pub type Span = [Int; 2];

#[derive(Clone, PartialEq, Debug)]
pub struct Interval {
    pub width: u32,
    unsigned: Span,
    signed: Span,
}

pub fn least(x: &Int, y: &Int) -> Int {
    min_by(x, y, |x, y| x.signed_cmp(y)).clone()
}

pub fn greatest(x: &Int, y: &Int) -> Int {
    max_by(x, y, |x, y| x.signed_cmp(y)).clone()
}

pub fn is_below(x: &Int, y: &Int) -> bool {
    x.signed_cmp(y) == Ordering::Less
}

fn widened(value: &Int, signed: bool) -> Int {
    value.resize(2 * value.width() + 2, signed)
}

fn limits(width: u32, signed: bool) -> Span {
    let ends = if signed {
        [Int::signed_min(width), Int::signed_max(width)]
    } else {
        [Int::zero(width), Int::all_ones(width)]
    };
    ends.map(|end| widened(&end, signed))
}

/// The bounds of what the numbers in `span` wrap around to.
fn wrapped(span: &Span, width: u32, signed: bool) -> Span {
    let [low, high] = span.each_ref().map(|end| widened(&end.resize(width, true), signed));
    let is_short = span[1].wrapping_sub(&span[0]).active_bits() <= width;
    if is_short && !is_below(&high, &low) { [low, high] } else { limits(width, signed) }
}

impl Interval {
    pub fn full(width: u32) -> Self {
        Self { width, unsigned: limits(width, false), signed: limits(width, true) }
    }

    pub fn exactly(value: &Int) -> Self {
        Self::wrapping(value.width(), &[widened(value, true), widened(value, true)])
    }

    /// What the numbers in `span`, of any size, become in `width` bits.
    pub fn wrapping(width: u32, span: &Span) -> Self {
        Self { width, unsigned: wrapped(span, width, false), signed: wrapped(span, width, true) }
    }

    /// Those of the numbers in `span` that fit without wrapping.
    pub fn saturating(width: u32, span: &Span, signed: bool) -> Self {
        let [low, high] = limits(width, signed);
        Self::wrapping(width, &span.each_ref().map(|end| least(&greatest(end, &low), &high)))
    }

    pub fn between(width: u32, low: i64, high: i64) -> Self {
        Self::wrapping(width, &[low, high].map(|end| Int::new(64, end).sext(66)))
    }

    pub fn span(&self, signed: bool) -> &Span {
        if signed { &self.signed } else { &self.unsigned }
    }

    pub fn value(&self) -> Option<Int> {
        [&self.unsigned, &self.signed].into_iter().find(|span| span[0] == span[1]).map(|span| span[0].trunc(self.width))
    }

    pub fn union(&self, other: &Self) -> Self {
        let hull = |x: &Span, y: &Span| [least(&x[0], &y[0]), greatest(&x[1], &y[1])];
        Self {
            width: self.width,
            unsigned: hull(&self.unsigned, &other.unsigned),
            signed: hull(&self.signed, &other.signed),
        }
    }

    /// If the two have nothing in common, the value is never computed, and either will do.
    pub fn intersection(&self, other: &Self) -> Self {
        let common = |x: &Span, y: &Span| {
            let span = [greatest(&x[0], &y[0]), least(&x[1], &y[1])];
            if is_below(&span[1], &span[0]) { x.clone() } else { span }
        };
        Self {
            width: self.width,
            unsigned: common(&self.unsigned, &other.unsigned),
            signed: common(&self.signed, &other.signed),
        }
    }

    pub fn resized(&self, width: u32, signed: bool) -> Self {
        let cast = Self::wrapping(width, self.span(signed));
        if width <= self.width { cast.intersection(&Self::wrapping(width, self.span(!signed))) } else { cast }
    }
}
