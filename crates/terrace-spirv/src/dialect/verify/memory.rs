//! Variables, pointers and accesses.

use super::expect_type;
use crate::dialect::*;
use terrace_ir::prelude::*;

fn pointer(value: Value, ir: &Body) -> PointerType {
    PointerType::wrap(value.ty(ir))
}

pub fn variable(op: Variable, ir: &Body) -> Result<()> {
    let ty = pointer(op.pointer(ir), ir);
    if [op.storage_class(ir), ty.storage_class(ir)] != [StorageClass::Function; 2] {
        return Err(error!("is only for the storage class Function").help("the others need a spirv.GlobalVariable"));
    }
    if let Some(initializer) = op.initializer(ir) {
        let is_fixed = |op: Op| op.is::<Constant>(ir) || op.is::<ReferenceOf>(ir) || op.is::<AddressOf>(ir);
        ensure!(initializer.defining_op(ir).is_some_and(is_fixed), "must start as a constant or a global's address");
    }
    if let Some(name) = ["descriptor_set", "binding", "built_in"].into_iter().find(|name| op.attr(ir, name).is_some()) {
        bail!("cannot have '{name}', which is for global variables");
    }
    if holds_device_address(ir, ty.pointee(ir)) {
        let [aliased, restrict] = ["aliased_pointer", "restrict_pointer"].map(|name| op.attr(ir, name).is_some());
        ensure!(
            aliased != restrict,
            "holds a physical pointer, so needs one of 'aliased_pointer' and 'restrict_pointer'"
        );
    }
    Ok(())
}

/// Whether the type is a pointer into `PhysicalStorageBuffer`, or an array of them.
pub(super) fn holds_device_address(cx: &Context, ty: Type) -> bool {
    let ty = ty.cast::<ArrayType>(cx).map_or(ty, |array| array.element(cx));
    storage_class(cx, ty) == Some(StorageClass::PhysicalStorageBuffer)
}

/// Each set of flags is followed by its alignment.
pub fn alignment(op: Op, ir: &Body) -> Result<()> {
    for (slot, field) in (0..).zip(op.def(ir).attrs).filter(|(_, field)| field.name.ends_with("alignment")) {
        let flags = op.value_of::<MemoryAccess>(ir, Field::Attr(slot - 1)).unwrap_or_default();
        let agree = flags.contains(MemoryAccess::ALIGNED) == op.get(ir, Field::Attr(slot)).is_some();
        ensure!(agree, "needs its '{}' exactly when the access is 'Aligned'", field.name);
    }
    Ok(())
}

pub fn copy(op: CopyMemory, ir: &Body) -> Result<()> {
    let [target, source] = [op.target(ir), op.source(ir)].map(|value| pointer(value, ir).pointee(ir));
    expect_type(ir, "what its source points to", source, target)
}

pub fn cooperative_access(op: Op, ir: &Body) -> Result<()> {
    let pointee = pointer(op.operand(ir, 0), ir).pointee(ir);
    ensure!(Scalars.accepts(ir, pointee), "needs a pointer to a scalar or a vector, not to {}", pointee.show(ir));
    let is_load = op.result_count(ir) == 1;
    let opposite = if is_load { MemoryAccess::MAKE_POINTER_AVAILABLE } else { MemoryAccess::MAKE_POINTER_VISIBLE };
    let flags = op.value_of::<MemoryAccess>(ir, KHRCooperativeMatrixLoad::MEMORY_OPERAND).unwrap_or_default();
    ensure!(!flags.contains(opposite), "cannot have the flag {opposite}");
    alignment(op, ir)
}

pub fn chained(op: Op, ir: &Body) -> Result<Types> {
    let base = pointer(op.operand(ir, 0), ir);
    let indices = &op.operands(ir)[if op.is::<AccessChain>(ir) { 1 } else { 2 }..];
    let reached = indices.iter().try_fold(base.pointee(ir), |ty, index| {
        let position = match Struct.accepts(ir, ty) {
            true => index.defined_by::<Constant>(ir).and_then(|constant| constant.get(ir, Constant::VALUE)?.as_i64(ir)),
            false => Some(0),
        };
        member_at(ir, ty, &[position.ok_or_else(|| error!("needs a spirv.Constant to choose a struct's member"))?])
    })?;
    Ok(Types::from_slice(&[pointer_to(ir, reached, base.storage_class(ir))]))
}

pub fn generic_cast(op: Op, ir: &Body) -> Result<()> {
    use StorageClass::{CrossWorkgroup, Function, Generic, Workgroup};
    let (from, to) = (pointer(op.operand(ir, 0), ir), pointer(op.result(ir, 0), ir));
    let (specific, generic) = if op.is::<PtrCastToGeneric>(ir) { (from, to) } else { (to, from) };
    let (specific, generic) = (specific.storage_class(ir), generic.storage_class(ir));
    ensure!(generic == Generic, "needs the storage class Generic where it has {generic}");
    ensure!(
        matches!(specific, Workgroup | CrossWorkgroup | Function),
        "is for Workgroup, CrossWorkgroup and Function, not {specific}"
    );
    expect_type(ir, "what its result points to", to.pointee(ir), from.pointee(ir))
}

pub fn one_ordering(op: Op, ir: &Body) -> Result<()> {
    type Flags = MemorySemantics;
    let orderings = Flags::ACQUIRE | Flags::RELEASE | Flags::ACQUIRE_RELEASE | Flags::SEQUENTIALLY_CONSISTENT;
    for flags in op.slots(ir).iter().flatten().filter_map(|attr| attr.get::<Flags>(ir)) {
        ensure!((flags & orderings).value().count_ones() <= 1, "can have only one of {}", flags & orderings);
    }
    Ok(())
}

pub fn block_access(op: Op, ir: &Body) -> Result<()> {
    let value = op.operands(ir).get(1).copied().unwrap_or_else(|| op.result(ir, 0));
    expect_type(ir, "its elements", lane(ir, value.ty(ir)), pointer(op.operand(ir, 0), ir).pointee(ir))
}
