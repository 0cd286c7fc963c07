//! How much memory a value takes on a GPU.

use terrace_ir::prelude::*;

/// The room that a value takes in memory, where pointers have 64 bits.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    pub bytes: u64,
    pub alignment: u64,
}

impl Footprint {
    pub const NONE: Self = Self { bytes: 0, alignment: 1 };

    pub fn times(self, count: i64) -> Self {
        Self { bytes: self.bytes.saturating_mul(count as u64), ..self }
    }

    /// Makes room for `member` at the end, and returns where it begins.
    pub fn append(&mut self, member: Self) -> u64 {
        let start = self.bytes.checked_next_multiple_of(member.alignment).unwrap_or(u64::MAX);
        *self = Self { bytes: start.saturating_add(member.bytes), alignment: self.alignment.max(member.alignment) };
        start
    }
}

/// No less than any such target needs for `ty`.
pub(crate) fn footprint(cx: &Context, ty: Type) -> Footprint {
    if let Some(array) = ty.cast::<super::ArrayType>(cx) {
        return terrace_ir::with_stack(|| footprint(cx, array.element(cx))).times(array.length(cx));
    }
    let Some(record) = ty.cast::<super::StructType>(cx) else {
        let bits =
            u64::from(ty.element(cx).width(cx).unwrap_or(64)).saturating_mul(ty.element_count(cx).unwrap_or(1) as u64);
        let bytes = bits.div_ceil(8).next_power_of_two();
        return Footprint { bytes, alignment: bytes };
    };
    let mut whole = Footprint::NONE;
    for member in record.members(cx).into_iter().flatten() {
        whole.append(terrace_ir::with_stack(|| footprint(cx, member)));
    }
    whole.append(Footprint { bytes: 0, ..whole });
    whole
}
