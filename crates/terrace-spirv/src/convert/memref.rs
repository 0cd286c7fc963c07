//! `memref`.

use super::emulation::Held;
use super::memory::{self, Buffer, Place, Stored};
use super::*;
use spirv::{MemorySemantics, StorageClass};
use terrace_dialects::arith::AtomicRmwKind;
use terrace_dialects::memref;
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns = conversions![
    memref::Alloc | memref::Alloca => allocation,
    memref::Dealloc => deallocation,
    memref::Load => load,
    memref::Store => store,
    memref::AtomicRMW => atomic,
    memref::Copy => copy,
    memref::Cast | memref::ReinterpretCast | memref::SubView | memref::AssumeAlignment => view,
    memref::CollapseShape | memref::ExpandShape | memref::Transpose => view,
    memref::ExtractStridedMetadata => extract_metadata,
    memref::Dim => size,
    memref::MemorySpaceCast => space_cast,
    memref::ExtractAlignedPointerAsIndex => address,
];

fn allocation(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let ty = op.result(cv, 0).ty(cv);
    let Buffer { pointer, class, .. } = Buffer::behind(cv, op.result(cv, 0))?;
    ensure!(ty.has_static_shape(cv), "a kernel's own memory must have a fixed size");
    let variable = allocate(cv, pointer, class)?;
    finish(cv, op, &[variable])
}

pub(super) fn allocate(cv: &mut SpirvConverter, pointer: Type, class: StorageClass) -> Result<Value> {
    let stem = match class {
        StorageClass::Function => return Ok(spirv::variable(cv, pointer, None, class)),
        StorageClass::Workgroup => "__workgroup_mem__",
        StorageClass::Private => "__private_mem__",
        _ => bail!("a kernel can allocate in Function, Private and Workgroup, but not in {class}"),
    };
    let name = global_name(cv, stem);
    let name = cv.declare(&name, |b| _ = spirv::GlobalVariable::build(b, Name::new(b.cx, &name), pointer));
    Ok(spirv::mlir_addressof(cv, pointer, name))
}

fn deallocation(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let class = Buffer::behind(cv, memory::underlying(cv, op.operand(cv, 0)))?.class;
    ensure!(
        matches!(class, StorageClass::Function | StorageClass::Private | StorageClass::Workgroup),
        "a kernel cannot free memory of {class}"
    );
    finish(cv, op, &[])
}

fn load(op: memref::Load, cv: &mut SpirvConverter) -> Result<()> {
    let value = Place::of(cv, op.memref(cv), &op.indices(cv))?.read(cv, *op)?;
    finish(cv, op, &[value])
}

fn store(op: memref::Store, cv: &mut SpirvConverter) -> Result<()> {
    let [value] = operands(cv, *op);
    Place::of(cv, op.memref(cv), &op.indices(cv))?.write(cv, *op, value)?;
    finish(cv, op, &[])
}

fn atomic(op: memref::AtomicRMW, cv: &mut SpirvConverter) -> Result<()> {
    let ([value], held, place) =
        (operands(cv, *op), Held::of_result(cv, *op)?, Place::of(cv, op.memref(cv), &op.indices(cv))?);
    ensure!(
        place.stored == Stored::Whole && held.spare_bits(cv) == 0,
        "the target has no atomics on {}",
        held.source.show(cv)
    );
    let build = match op.kind(cv) {
        AtomicRmwKind::Addf => spirv::ext_atomic_fadd,
        AtomicRmwKind::Addi => spirv::atomic_iadd,
        AtomicRmwKind::Andi => spirv::atomic_and,
        AtomicRmwKind::Ori => spirv::atomic_or,
        AtomicRmwKind::Xori => spirv::atomic_xor,
        AtomicRmwKind::Assign => spirv::atomic_exchange,
        AtomicRmwKind::Maxs => spirv::atomic_smax,
        AtomicRmwKind::Maxu => spirv::atomic_umax,
        AtomicRmwKind::Mins => spirv::atomic_smin,
        AtomicRmwKind::Minu => spirv::atomic_umin,
        kind => bail!("SPIR-V has no atomic {kind}"),
    };
    let pointer = place.pointer(cv);
    let before = build(cv, pointer, value, place.scope(), MemorySemantics::NONE);
    finish(cv, op, &[before])
}

fn copy(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let views = [0, 1].map(|index| op.operand(cv, index));
    let [source, target] = views.map(|view| memory::base(cv, view));
    let is_whole = |view: Value| {
        let is_packed = Buffer::behind(cv, view).is_ok_and(|buffer| matches!(buffer.stored, Stored::Packed(_)));
        let ty = view.ty(cv);
        memory::underlying(cv, view) == view && ty.has_static_shape(cv) && ty.layout(cv).is_none() && !is_packed
    };
    let is_alike = spirv::pointee(cv, source.ty(cv)) == spirv::pointee(cv, target.ty(cv));
    ensure!(is_alike && views.into_iter().all(is_whole), "only whole buffers that are laid out alike can be copied");
    spirv::CopyMemory::build(cv, target, source);
    finish(cv, op, &[])
}

/// The patterns for constant tables, whose `memref.global` cannot stay in a `spirv.module`.
pub(super) const TABLES: Patterns = conversions![memref::Global => table, memref::GetGlobal => copy_of_table];

fn table(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    finish(cv, op, &[])
}

fn copy_of_table(op: memref::GetGlobal, cv: &mut SpirvConverter) -> Result<()> {
    let (cx, buffer) = (cv.cx, Buffer::behind(cv, op.result(cv))?);
    let global = cv.symbols.get(op.name(cv)).filter(|global| global.attr(cx, "constant").is_some());
    let values =
        global.and_then(|global| global.attr(cx, "initial_value")).filter(|values| values.as_dense(cx).is_some());
    let values = values.filter(|_| buffer.class == StorageClass::Function);
    let values =
        values.ok_or_else(|| error!("a kernel can have only constant globals: pass it others as arguments"))?;
    let (mut table, pointee) = (
        arith::constant_for(cv, values, values.ty(cx).unwrap_or(Type::NONE))?,
        spirv::PointerType::wrap(buffer.pointer).pointee(cx),
    );
    if pointee != table.ty(cv) {
        table = spirv::composite_construct(cv, pointee, &[table]);
    }
    let variable = allocate(cv, buffer.pointer, buffer.class)?;
    spirv::Store::build(cv, variable, table);
    finish(cv, op, &[variable])
}

fn view(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let pointer = memory::base(cv, op.operand(cv, 0));
    finish(cv, op, &[pointer])
}

fn extract_metadata(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let (source, results) = (op.operand(cv, 0), op.results(cv));
    let mut values = vec![memory::base(cv, source)];
    for (number, result) in memory::metadata(cv, source).into_iter().zip(&results[1..]) {
        let number = if result.is_unused(cv) { number.or(Some(0.into())) } else { number };
        values.push(memory::known(cv, number)?);
    }
    finish(cv, op, &values)
}

fn size(op: memref::Dim, cv: &mut SpirvConverter) -> Result<()> {
    let (source, dim) = (op.source(cv), op.index(cv).constant_i64(cv));
    let dim = dim.and_then(|dim| usize::try_from(dim).ok()).filter(|&dim| dim < source.ty(cv).rank(cv));
    let number = dim.and_then(|dim| *memory::metadata(cv, source).get(1 + dim)?);
    let size = memory::known(cv, number)?;
    finish(cv, op, &[size])
}

fn space_cast(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let ([mut pointer], ty) = (operands(cv, op), result_type(cv, op)?);
    let [from, to] = [pointer.ty(cv), ty].map(spirv::PointerType::wrap);
    let is_castable = |ty: spirv::PointerType| {
        use StorageClass::*;
        matches!(ty.storage_class(cv), Workgroup | CrossWorkgroup | Function | Generic)
    };
    let is_whole = memory::underlying(cv, op.operand(cv, 0)) == op.operand(cv, 0) && from.pointee(cv) == to.pointee(cv);
    ensure!(
        is_whole && (from == to || is_castable(from) && is_castable(to)),
        "cannot cast {} to {}",
        from.show(cv),
        to.show(cv)
    );
    if from != to && from.storage_class(cv) != StorageClass::Generic {
        let generic = spirv::pointer_to(cv, from.pointee(cv), StorageClass::Generic);
        pointer = spirv::ptr_cast_to_generic(cv, generic, pointer);
    }
    if pointer.ty(cv) != ty {
        pointer = spirv::generic_cast_to_ptr(cv, ty, pointer);
    }
    finish(cv, op, &[pointer])
}

fn address(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let (pointer, ty) = (memory::base(cv, op.operand(cv, 0)), cv.state.index);
    let address = spirv::convert_ptr_to_u(cv, ty, pointer);
    finish(cv, op, &[address])
}
