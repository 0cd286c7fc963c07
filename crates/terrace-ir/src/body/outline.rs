//! Telling quickly that an op is like an earlier one, as most are.

use super::*;
use foldhash::fast::FixedState;
use std::hash::BuildHasher;

const WORDS: usize = 8;
const REMEMBERED: usize = 128;

/// An op's kind, its attributes and the types of its operands and results.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Outline(&'static OpDef, [u32; WORDS]);

impl Outline {
    /// `None` if the op has regions, successors or too many parts.
    #[inline]
    fn of(ir: &Body, op: Op) -> Option<Self> {
        let record = Some(op.record(ir)).filter(|record| record.extra.is_none())?;
        let def = record.def?;
        let slots = &ir.slots[record.first_slot as usize..][..def.attrs.len()];
        let (operands, results) = (&ir.operands[record.operands.range()], &ir.values[record.results.range()]);
        if 2 + slots.len() + operands.len() + results.len() > WORDS {
            return None;
        }
        let (mut words, mut count) = ([0; WORDS], 0);
        let mut push = |word: u32| {
            words[count % WORDS] = word;
            count += 1;
        };
        push(record.operands.len);
        slots.iter().chain([&record.discardable]).for_each(|attr| push(attr.map_or(0, |attr| attr.0.get())));
        operands.iter().for_each(|operand| push(operand.ty(ir).0.get()));
        results.iter().for_each(|result| push(result.ty.0.get()));
        Some(Self(def, words))
    }
}

/// The outlines of some recent ops of one context.
pub(crate) struct Outlines([Option<Outline>; REMEMBERED]);

impl Default for Outlines {
    fn default() -> Self {
        Self([None; REMEMBERED])
    }
}

impl Outlines {
    /// Notes the op, and returns whether one that differs only in which values it takes is known to have come before.
    #[inline]
    pub fn repeats(&mut self, ir: &Body, op: Op) -> bool {
        Outline::of(ir, op).is_some_and(|outline| {
            self.0[FixedState::default().hash_one(outline) as usize % REMEMBERED].replace(outline) == Some(outline)
        })
    }
}
