//! Sizes and offsets under a data layout. What that leaves out is as on a 64-bit target, with natural alignment.

use crate::dialect::{ArrayType, Gep, GepIndex, PtrType, StructType, layout::numbers, member, member_count};
use terrace_dialects::dlti::DataLayoutSpec;
use terrace_ir::prelude::*;
use terrace_ir::with_stack;

type Pair = (u64, u64);

#[derive(Clone, Copy)]
pub struct Sizes<'a> {
    cx: &'a Context,
    spec: Option<DataLayoutSpec>,
}

impl<'a> Sizes<'a> {
    pub fn new(cx: &'a Context, layout: Option<Attr>) -> Self {
        Self { cx, spec: layout.and_then(|layout| layout.cast(cx)) }
    }

    fn entry(self, key: Attr) -> Option<Attr> {
        Some(self.spec?.entries(self.cx).into_iter().find(|entry| entry.key(self.cx) == key)?.value(self.cx))
    }

    fn number(self, ty: Type, position: usize) -> Option<u64> {
        numbers(self.cx, self.entry(ty.to_attr(self.cx))?)?.get(position).and_then(|&bits| u64::try_from(bits).ok())
    }

    /// The alignment in bytes that the stack has anyway, if the layout says.
    pub fn stack_alignment(self) -> Option<i64> {
        Some(self.entry(Attr::string(self.cx, "dlti.stack_alignment"))?.as_i64(self.cx)? / 8).filter(|&bytes| bytes > 0)
    }

    pub fn is_big_endian(self) -> bool {
        self.entry(Attr::string(self.cx, "dlti.endianness")).and_then(|order| order.as_str(self.cx)) == Some("big")
    }

    /// The bits of a number, a pointer, or a vector of those.
    pub fn bits(self, ty: Type) -> Option<u64> {
        let cx = self.cx;
        if ty.is_vector(cx) {
            let lanes = ty.element_count(cx).filter(|_| !ty.is_scalable(cx))?;
            return self.bits(ty.element(cx))?.checked_mul(lanes as u64);
        }
        if ty.is::<PtrType>(cx) { Some(self.number(ty, 0).unwrap_or(64)) } else { ty.width(cx).map(u64::from) }
    }

    /// The bytes that an access touches, and its alignment.
    pub fn measure(self, ty: Type) -> Option<(u64, u64)> {
        let cx = self.cx;
        if let Some(array) = ty.cast::<ArrayType>(cx) {
            let (bytes, alignment) = with_stack(|| self.measure(array.element(cx)))?;
            return Some((bytes.checked_next_multiple_of(alignment)?.checked_mul(array.length(cx) as u64)?, alignment));
        }
        if ty.is::<StructType>(cx) {
            return with_stack(|| self.lay_out(ty)).map(|(_, whole)| whole);
        }
        let bytes = self.bits(ty)?.div_ceil(8);
        let stated = self.number(ty, usize::from(ty.is::<PtrType>(cx))).map(|bits| bits / 8);
        Some((bytes, stated.or(bytes.checked_next_power_of_two())?.max(1)))
    }

    pub fn bytes(self, ty: Type) -> Option<u64> {
        self.measure(ty).map(|(bytes, _)| bytes)
    }

    /// Whether each bit of the memory that it takes belongs to its value.
    pub fn is_dense(self, ty: Type) -> bool {
        let Some(count) = member_count(self.cx, ty) else { return self.bits(ty).is_some_and(|bits| bits % 8 == 0) };
        let kinds = if ty.is::<ArrayType>(self.cx) { count.min(1) } else { count };
        let members = (0..kinds).filter_map(|index| member(self.cx, ty, index));
        let bytes = members.map(|ty| self.bytes(ty).filter(|_| with_stack(|| self.is_dense(ty)))).sum::<Option<u64>>();
        bytes
            .and_then(|bytes| bytes.checked_mul((count / kinds.max(1)) as u64))
            .is_some_and(|it| Some(it) == self.bytes(ty))
    }

    /// The distance between neighbours in an array.
    fn stride(self, ty: Type) -> Option<u64> {
        self.measure(ty).and_then(|(bytes, alignment)| bytes.checked_next_multiple_of(alignment))
    }

    /// The offset and the size of each member, and the size and the alignment of the whole.
    fn lay_out(self, ty: Type) -> Option<(Vec<Pair>, Pair)> {
        let is_packed = ty.cast::<StructType>(self.cx).is_some_and(|record| record.packed(self.cx));
        let (mut places, mut end, mut widest) = (Vec::new(), 0u64, 1);
        for index in 0..member_count(self.cx, ty)? {
            let (bytes, natural) = self.measure(member(self.cx, ty, index)?)?;
            let alignment = if is_packed { 1 } else { natural };
            let start = end.checked_next_multiple_of(alignment)?;
            (end, widest) = (start.checked_add(bytes.checked_next_multiple_of(natural)?)?, widest.max(alignment));
            places.push((start, bytes));
        }
        Some((places, (end.checked_next_multiple_of(widest)?, widest)))
    }

    /// The offset and the size of each member of a struct or a short array.
    pub fn members(self, ty: Type) -> Option<Vec<(u64, u64)>> {
        self.lay_out(ty).map(|(places, _)| places)
    }

    /// How far past its base an address is, if that is a constant.
    pub fn offset(self, ir: &Body, gep: Gep) -> Option<u64> {
        let mut indices = gep.indices(ir).into_iter().map(|index| match index {
            GepIndex::Constant(number) => u64::try_from(number).ok(),
            GepIndex::Value(value) => u64::try_from(value.constant_i64(ir)?).ok(),
        });
        let mut ty = gep.elem_type(ir);
        let mut offset = indices.next().unwrap_or(Some(0))?.checked_mul(self.stride(ty)?)?;
        for index in indices {
            let step = if let Some(array) = ty.cast::<ArrayType>(ir) {
                ty = array.element(ir);
                index?.checked_mul(self.stride(ty)?)?
            } else {
                let start = self.members(ty)?.get(index? as usize)?.0;
                ty = member(ir, ty, index? as i64)?;
                start
            };
            offset = offset.checked_add(step)?;
        }
        gep.res(ir).ty(ir).is::<PtrType>(ir).then_some(offset)
    }
}
