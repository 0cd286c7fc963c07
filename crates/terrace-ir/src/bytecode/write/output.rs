//! Numbers, lists and sections, and the tables that give things their numbers.

use crate::HashMap;
use crate::bytecode::codes::{ALIGNED, PADDING};
use crate::num::{Float, Int};
use std::hash::Hash;

#[derive(Default)]
pub(super) struct Output(pub Vec<u8>);

impl Output {
    pub fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    pub fn number(&mut self, value: u64) {
        let length = (64 - value.leading_zeros()).div_ceil(7).max(1);
        if length > 8 {
            self.byte(0);
            return self.bytes(&value.to_le_bytes());
        }
        self.bytes(&((value << 1 | 1) << (length - 1)).to_le_bytes()[..length as usize]);
    }

    pub fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    pub fn signed(&mut self, value: i64) {
        self.number((value << 1 ^ value >> 63) as u64);
    }

    pub fn flagged(&mut self, value: u64, flag: bool) {
        self.number(value << 1 | u64::from(flag));
    }

    /// A number, with a flag if the version has that.
    pub fn flagged_if(&mut self, has_flag: bool, value: u64, flag: bool) {
        if has_flag { self.flagged(value, flag) } else { self.number(value) }
    }

    pub fn int(&mut self, value: &Int) {
        match value.width() {
            0..=8 => self.byte(value.to_u64().unwrap_or_default() as u8),
            9..=64 => self.signed(value.to_u64().unwrap_or_default() as i64),
            _ => {
                let mut bytes = Vec::new();
                value.write_le_bytes(&mut bytes);
                bytes.resize(value.active_bits().max(1).next_multiple_of(64) as usize / 8, 0);
                self.list(bytes.as_chunks().0, |out, &word| out.signed(i64::from_le_bytes(word)));
            }
        }
    }

    pub fn float(&mut self, value: Float) {
        self.int(&Int::from_u128(value.kind().width(), value.bits()));
    }

    pub fn list<T>(&mut self, items: &[T], mut item: impl FnMut(&mut Self, &T)) {
        self.count(items.len());
        items.iter().for_each(|each| item(self, each));
    }

    pub fn blob(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.bytes(bytes);
    }

    pub fn section(&mut self, id: u8, contents: &Output) {
        self.byte(id);
        self.blob(&contents.0);
    }

    pub fn aligned_section(&mut self, id: u8, alignment: usize, contents: &Output) {
        self.byte(id | ALIGNED);
        self.count(contents.0.len());
        self.count(alignment);
        self.align(alignment);
        self.bytes(&contents.0);
    }

    pub fn align(&mut self, alignment: usize) {
        self.0.resize(self.0.len().next_multiple_of(alignment), PADDING);
    }
}

/// Numbers things in the order in which they are first met.
pub(super) struct Table<T> {
    pub items: Vec<T>,
    numbers: HashMap<T, u64>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: HashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub fn number(&mut self, item: T) -> u64 {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as u64 - 1
        })
    }
}
