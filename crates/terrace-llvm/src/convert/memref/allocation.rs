//! Where memrefs come from: the heap, the stack and globals.

use crate::convert::descriptor::{advanced, index_value, lowered, times};
use crate::convert::*;
use crate::dialect::{self as llvm, Linkage};
use terrace_dialects::memref;
use terrace_dialects::mixed::{self, Mixed};
use terrace_ir::Visibility;
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns = conversions![
    memref::Alloc => alloc,
    memref::Alloca => alloca,
    memref::Dealloc => dealloc,
    memref::AllocaScope => scope,
    memref::Global => global,
    memref::GetGlobal => get_global,
];

/// What `malloc` promises.
const MALLOC_ALIGNMENT: i64 = 16;

/// What stands for the allocated pointer of a global, so that freeing it fails loudly.
const NOT_ALLOCATED: i64 = 0xdead_beef;

/// The type, the sizes and the number of elements of an `alloc` or `alloca`.
fn extent(op: Op, cv: &mut LlvmConverter) -> Result<(Type, Vec<Mixed>, Mixed)> {
    let ty = op.result(cv, 0).ty(cv);
    cv.ty(ty)?;
    ensure!(memref::has_identity_layout(cv, ty), "only a memref with the identity layout can be allocated");
    let sizes = mixed::join(ty.shape(cv), &op.group(cv, memref::Alloc::DYNAMIC_SIZES));
    let sizes = lowered(cv, &sizes);
    let count = sizes.iter().fold(Mixed::Static(1), |count, &size| times(cv, count, size));
    Ok((ty, sizes, count))
}

/// The alignment of a vector's rows, which can be more than `malloc` gives.
fn natural_alignment(cx: &Context, element: Type) -> Option<i64> {
    let row = rows::row_type(cx, element).0;
    let bits = row.element_count(cx)?.checked_mul(row.element(cx).width(cx).unwrap_or(64).into())?;
    Some((bits as u64).div_ceil(8).checked_next_power_of_two()? as i64).filter(|&bytes| bytes > MALLOC_ALIGNMENT)
}

fn allocator(cv: &LlvmConverter, name: &str) -> String {
    if cv.state.generic_allocator {
        format!("_mlir_memref_to_llvm_{}", name.replace("malloc", "alloc"))
    } else {
        name.into()
    }
}

pub(in crate::convert) fn in_space(b: &mut Builder, pointer: Value, ty: Type) -> Value {
    if pointer.ty(b) == ty { pointer } else { llvm::addrspacecast(b, ty, pointer) }
}

/// How far `number` is below the next multiple of `alignment`.
fn shortfall(cv: &mut LlvmConverter, number: Value, alignment: i64) -> Value {
    let [zero, mask] = [0, alignment - 1].map(|constant| index_value(cv, constant.into()));
    let negated = llvm::sub(cv, zero, number);
    llvm::and(cv, negated, mask)
}

fn alloc(op: memref::Alloc, cv: &mut LlvmConverter) -> Result<()> {
    let (ty, sizes, count) = extent(*op, cv)?;
    let (element, pointer, index) = (cv.ty(ty.element(cv))?, llvm::ptr(cv), cv.state.index);
    let null = llvm::mlir_zero(cv, pointer);
    let end = advanced(cv, element, null, count);
    let bytes = llvm::ptrtoint(cv, index, end);
    let alignment = op.alignment(cv).max(natural_alignment(cv, element));
    let (malloc, aligned_alloc) = (allocator(cv, "malloc"), allocator(cv, "aligned_alloc"));
    let pointers = match alignment {
        _ if cv.state.aligned_alloc => {
            let alignment = alignment.unwrap_or(MALLOC_ALIGNMENT);
            let padding = shortfall(cv, bytes, alignment);
            let arguments = [index_value(cv, alignment.into()), llvm::add(cv, bytes, padding)];
            [runtime::call_for(cv, &aligned_alloc, &arguments, pointer); 2]
        }
        None => [runtime::call_for(cv, &malloc, &[bytes], pointer); 2],
        Some(alignment) => {
            let padding = index_value(cv, alignment.into());
            let padded = llvm::add(cv, bytes, padding);
            let allocated = runtime::call_for(cv, &malloc, &[padded], pointer);
            let address = llvm::ptrtoint(cv, index, allocated);
            let gap = shortfall(cv, address, alignment);
            [allocated, advanced(cv, Type::I8, allocated, gap.into())]
        }
    };
    let space = cv.state.pointer_into(cv, ty)?;
    let pointers = pointers.map(|pointer| in_space(cv, pointer, space));
    let descriptor = Descriptor::contiguous(cv, ty, pointers, &sizes)?;
    replace(cv, op, descriptor)
}

fn alloca(op: memref::Alloca, cv: &mut LlvmConverter) -> Result<()> {
    let (ty, sizes, count) = extent(*op, cv)?;
    let (element, pointer, count) = (cv.ty(ty.element(cv))?, cv.state.pointer_into(cv, ty)?, index_value(cv, count));
    let room = llvm::Alloca::build(cv, pointer, count, element);
    op.alignment(cv).into_iter().for_each(|bytes| room.set_alignment(cv, bytes));
    let pointers = [room.res(cv); 2];
    let descriptor = Descriptor::contiguous(cv, ty, pointers, &sizes)?;
    replace(cv, op, descriptor)
}

fn dealloc(op: memref::Dealloc, cv: &mut LlvmConverter) -> Result<()> {
    let (memref, pointer, free) = (op.memref(cv), llvm::ptr(cv), allocator(cv, "free"));
    let allocated = Descriptor::of(cv, memref)?.allocated(cv);
    let allocated = in_space(cv, allocated, pointer);
    call_external(cv, &free, &[allocated], None);
    replace_all(cv, op, &[])
}

/// Moves the ops of a region's one block to where `cv` builds, and returns what its terminator took.
pub(super) fn inline_region(cv: &mut LlvmConverter, region: Region, arguments: &[Value]) -> Values {
    let (block, point) = (region.entry(cv), cv.point);
    let end = block.last_op(cv);
    block.inline_at(cv, point, arguments);
    let results = end.map(|end| Values::from(end.operands(cv))).unwrap_or_default();
    end.into_iter().for_each(|end| end.erase(cv));
    results
}

fn scope(op: memref::AllocaScope, cv: &mut LlvmConverter) -> Result<()> {
    let (pointer, region) = (llvm::ptr(cv), op.body_region(cv));
    let top = llvm::intr_stacksave(cv, pointer);
    let results = inline_region(cv, region, &[]);
    llvm::StackRestore::build(cv, top);
    replace_all(cv, op, &results)
}

fn global(op: memref::Global, cv: &mut LlvmConverter) -> Result<()> {
    let (cx, ty, initial) = (cv.cx, op.r#type(cv), op.initial_value(cv));
    cv.ty(ty)?;
    let stored = ty.shape(cx).iter().rev().fold(cv.ty(ty.element(cx))?, |inner, &size| llvm::array_of(cx, size, inner));
    let value = initial.map(|value| match value.as_dense(cx) {
        Some(dense) if ty.rank(cx) == 0 => dense.element(cx, 0),
        _ if value == Attr::UNIT => *llvm::UndefAttr::new(cx),
        _ => value,
    });
    let is_private = op.visibility(cv) != Visibility::Public;
    let linkage = if is_private { Linkage::Private } else { Linkage::External };
    let mut ir = llvm::Global::define(cx, cv.loc, op.sym_name(cv).text(cx), stored, linkage, value);
    let global = llvm::Global::wrap(ir.root());
    global.set_constant(&mut ir, op.constant(cv));
    global.set_addr_space(&mut ir, llvm::PtrType::wrap(cv.state.pointer_into(cx, ty)?).address_space(cx));
    op.alignment(cv).into_iter().for_each(|bytes| global.set_alignment(&mut ir, bytes));
    global.set_discardable_dict(&mut ir, op.discardable_dict(cv));
    cv.insert_body(ir);
    replace_all(cv, op, &[])
}

fn get_global(op: memref::GetGlobal, cv: &mut LlvmConverter) -> Result<()> {
    let (ty, name) = (op.result(cv).ty(cv), op.name(cv));
    let (pointer, marker) = (cv.state.pointer_into(cv, ty)?, index_value(cv, NOT_ALLOCATED.into()));
    let pointers = [llvm::inttoptr(cv, pointer, marker), llvm::mlir_addressof(cv, pointer, name)];
    let descriptor = Descriptor::from_pointer(cv, ty, pointers)?;
    replace(cv, op, descriptor)
}
