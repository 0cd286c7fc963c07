//! Choices from a seed, and numbers that are mostly at an edge.

use crate::generate::types::*;

/// SplitMix64, so that a seed means the same program on every machine.
pub struct Random(pub u64);

impl Random {
    pub fn of(text: &str) -> Self {
        Self(text.bytes().fold(0, |seed, byte| Self(seed ^ u64::from(byte)).next()))
    }

    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mix = |word: u64, shift: u32, factor: u64| (word ^ word >> shift).wrapping_mul(factor);
        mix(mix(mix(self.0, 30, 0xBF58_476D_1CE4_E5B9), 27, 0x94D0_49BB_1331_11EB), 31, 1)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    pub fn between(&mut self, least: i64, most: i64) -> i64 {
        least + self.below((most - least + 1) as usize) as i64
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// One of some words.
    pub fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split_whitespace().collect::<Vec<_>>())
    }

    pub fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        (1..count).for_each(|last| order.swap(last, self.below(last + 1)));
        order
    }

    /// Some of the numbers below `count`, in order.
    pub fn subset(&mut self, count: usize) -> Vec<usize> {
        (0..count).filter(|_| !self.one_in(3)).collect()
    }

    pub fn element(&mut self) -> Element {
        if self.one_in(3) { self.pick(&FLOATS) } else { self.pick(&INTEGERS) }
    }

    pub fn usual_element(&mut self) -> Element {
        self.pick(&[BOOL, Int(8), Int(16), Int(32), Int(32), Int(64), FLOATS[0], FLOATS[1], F32, F32, F32, F32, F64])
    }

    pub fn size(&mut self) -> usize {
        self.pick(&[1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 16, 17, 33])
    }

    /// A shape of at most `most` elements.
    pub fn shape(&mut self, rank: usize, most: usize) -> Vec<usize> {
        let shapes = std::iter::repeat_with(|| (0..rank).map(|_| self.size()).collect::<Vec<_>>());
        shapes.take(1000).find(|shape| shape.iter().product::<usize>() <= most).unwrap_or(vec![1; rank])
    }

    /// Another shape with as many elements.
    pub fn reshaped(&mut self, mut count: usize) -> Vec<usize> {
        let mut shape = Vec::new();
        for _ in 0..self.below(3) {
            let size =
                self.pick(&(1..=count.clamp(1, 64)).filter(|&size| count.is_multiple_of(size)).collect::<Vec<_>>());
            shape.push(size);
            count /= size;
        }
        shape.insert(self.below(shape.len() + 1), count);
        shape
    }

    pub fn integer(&mut self, element: Element) -> i64 {
        let (width, power) = (element.width(), 1i64 << self.below(element.width() as usize));
        let least = i64::MIN >> (64 - width);
        let edges =
            [0, 0, 1, 1, -1, -1, 2, least, least + 1, !least, power, power.wrapping_sub(1), power.wrapping_neg()];
        let value = match self.below(5) {
            0 => self.next() as i64,
            1 => self.between(-9, 9),
            _ => self.pick(&edges),
        };
        if width == 1 { value & 1 } else { value << (64 - width) >> (64 - width) }
    }

    pub fn float(&mut self, element: Element) -> f64 {
        let (least, most) = match element {
            Float("f16", _) => (6e-8, 65504.0),
            F64 => (5e-324, f64::MAX),
            _ => (1e-40, 3e38),
        };
        let edges = [0.0, 0.0, 1.0, 1.0, 2.0, 0.5, 1.5, 2.5, 0.1, least, most, f64::INFINITY, f64::NAN];
        let magnitude = if self.one_in(2) { self.pick(&edges) } else { self.below(4000) as f64 / 24.0 };
        if self.one_in(2) { magnitude } else { -magnitude }
    }

    /// A number as `--input` takes it.
    pub fn input(&mut self, element: Element) -> String {
        if element.is_float() { format!("{:e}", self.float(element)) } else { self.integer(element).to_string() }
    }

    /// A number as MLIR spells it.
    pub fn literal(&mut self, element: Element) -> String {
        if !element.is_float() {
            return self.integer(element).to_string();
        }
        let value = self.float(element);
        let infinity: u64 = match element {
            Float("f16", _) => 0x7C00,
            Float("bf16", _) => 0x7F80,
            F32 => 0x7F80_0000,
            _ => 0x7FF0 << 48,
        };
        let bit = |is_set: bool, position: u32| u64::from(is_set) << position;
        let bits =
            infinity | bit(value.is_nan(), infinity.trailing_zeros() - 1) | bit(value < 0.0, element.width() - 1);
        if value.is_finite() { format!("{value:.17e}") } else { format!("{bits:#X}").replace("0X", "0x") }
    }
}
