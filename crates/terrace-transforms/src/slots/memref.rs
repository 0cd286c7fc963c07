//! `memref.alloca` as a slot. One of several elements has its own type as the type of its slot.

use super::{Access, Members, Selection, Slot, Slots};
use terrace_dialects::{memref, ub};
use terrace_ir::prelude::*;

/// Larger buffers are not split.
const MAX_MEMBERS: i64 = 16;

pub struct MemRefSlots;

/// The subscripts, if `op` loads from the slot or stores something other than its address there.
fn subscripts(ir: &Body, op: Op, slot: Slot) -> Option<Values> {
    if let Some(load) = op.cast::<memref::Load>(ir) {
        return Some(load.indices(ir));
    }
    Some(op.cast::<memref::Store>(ir).filter(|store| store.value(ir) != slot.address)?.indices(ir))
}

fn member(ir: &Body, op: Op, slot: Slot) -> Option<i64> {
    subscripts(ir, op, slot)?.iter().zip(slot.ty.shape(ir)).try_fold(0, |outer, (index, &size)| {
        Some(outer * size + index.constant_i64(ir).filter(|index| (0..size).contains(index))?)
    })
}

impl Slots for MemRefSlots {
    fn allocated(&self, ir: &Body, op: Op) -> Option<(Value, Type)> {
        let address = op.cast::<memref::Alloca>(ir)?.memref(ir);
        let ty = address.ty(ir);
        Some((address, if ty.element_count(ir)? == 1 { ty.element(ir) } else { ty }))
    }

    fn undefined(&self, b: &mut Builder, slot: Slot) -> Value {
        ub::poison(b, slot.ty)
    }

    fn access(&self, ir: &Body, op: Op, slot: Slot) -> Option<Access> {
        subscripts(ir, op, slot).filter(|_| slot.ty != slot.address.ty(ir))?;
        Some(if op.is::<memref::Load>(ir) { Access::Reads } else { Access::Overwrites })
    }

    fn promote(&self, b: &mut Builder, op: Op, _: Slot, contents: Option<Value>) -> Option<Value> {
        let stored = op.cast::<memref::Store>(b).map(|store| store.value(b));
        op.replace(b, contents.as_slice());
        stored
    }

    fn is_aggregate(&self, ir: &Body, _: Op, slot: Slot) -> bool {
        let is_small = slot.ty.element_count(ir).is_some_and(|count| count <= MAX_MEMBERS);
        slot.ty == slot.address.ty(ir) && is_small && slot.ty.layout(ir).is_none()
    }

    fn allocate_member(&self, b: &mut Builder, op: Op, _: i64) -> (Value, Type) {
        let whole = op.result(b, 0).ty(b);
        let ty = whole.with_shape(b, &[]);
        (memref::alloca(b, ty, &[], &[]), whole.element(b))
    }

    fn select(&self, ir: &Body, op: Op, slot: Slot) -> Option<Selection> {
        Some(Selection { members: vec![member(ir, op, slot)?], confined: None })
    }

    fn rewire(&self, b: &mut Builder, op: Op, slot: Slot, members: &Members) {
        let Some(index) = member(b, op, slot) else { return };
        let stored = op.cast::<memref::Store>(b).map(|store| store.value(b));
        op.set_operands(b, &stored.into_iter().chain([members[&index].address]).collect::<Values>());
    }
}
