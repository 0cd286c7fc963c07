//! Telling quickly that an op is like an earlier one, as most are.

use super::*;
use std::hash::{Hash, Hasher};

const WORDS: usize = 16;

/// An op's kind, its attributes and the types of its operands and results. Its regions and successors are no part of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Outline {
    digest: u64,
    def: &'static OpDef,
    words: [u32; WORDS],
}

impl Outline {
    /// `None` if the op has too many parts.
    #[inline]
    pub fn of(ir: &Body, op: Op) -> Option<Self> {
        let record = op.record(ir);
        let def = record.def?;
        let slots = &ir.slots[record.first_slot as usize..][..def.attrs.len()];
        let (operands, results) = (&ir.operands[record.operands.range()], &ir.values[record.results.range()]);
        let (mut words, mut count, mut digest) = ([0; WORDS], 0, std::ptr::from_ref(def).addr() as u64);
        let mut push = |word: u32| {
            *words.get_mut(count)? = word;
            (count, digest) =
                (count + 1, (digest.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15));
            Some(())
        };
        push(record.operands.len)?;
        push(record.discardable.map_or(0, |attr| attr.0.get()))?;
        // Most optional attributes are absent, and some ops have dozens.
        for (slot, attr) in (0..).zip(slots).filter_map(|(slot, attr)| Some((slot, (*attr)?))) {
            push(slot)?;
            push(attr.0.get())?;
        }
        push(u32::MAX)?;
        operands.iter().try_for_each(|operand| push(operand.ty(ir).0.get()))?;
        results.iter().try_for_each(|result| push(result.ty.0.get()))?;
        Some(Self { digest, def, words })
    }
}

impl Hash for Outline {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest);
    }
}
