//! Reading, writing and copying the elements of memrefs.

use super::allocation::inline_region;
use crate::convert::descriptor::{index_value, spill, times};
use crate::convert::*;
use crate::dialect::{self as llvm, AtomicBinOp, AtomicOrdering};
use terrace_dialects::arith::AtomicRmwKind;
use terrace_dialects::memref;
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns = conversions![
    memref::Load => load,
    memref::Store => store,
    memref::Copy => copy,
    memref::AtomicRMW => atomic_update,
    memref::GenericAtomicRMW => generic_atomic_update,
    memref::Prefetch => prefetch,
    memref::AssumeAlignment => assume_alignment,
    memref::DistinctObjects => distinct_objects,
];

/// The address of the element that an op names by the operands that it ends with: a memref, and indices.
fn element_address(op: Op, cv: &mut LlvmConverter, memref_operand: usize) -> Result<Value> {
    let (memref, operands) = (op.operand(cv, memref_operand), cv.operands(op));
    Ok(Descriptor::of(cv, memref)?.address_in_bounds(cv, &operands[memref_operand + 1..]))
}

/// Gives a load or a store the alignment and the hint that `source` has.
pub(in crate::convert) fn keep_hints(b: &mut Builder, source: Op, access: Op) {
    let (alignment, is_nontemporal) = (source.attr(b, "alignment"), source.attr(b, "nontemporal") == Some(Attr::TRUE));
    access.set(b, llvm::Load::ALIGNMENT, alignment);
    access.set(b, llvm::Load::NONTEMPORAL, is_nontemporal.then_some(Attr::UNIT));
}

fn load(op: Op, cv: &mut LlvmConverter) -> Result<()> {
    let (ty, address) = (result_type(cv, op)?, element_address(op, cv, 0)?);
    let load = llvm::Load::build(cv, ty, address);
    keep_hints(cv, op, *load);
    replace(cv, op, load.res(cv))
}

fn store(op: Op, cv: &mut LlvmConverter) -> Result<()> {
    let ([value], address) = (operands(cv, op), element_address(op, cv, 1)?);
    let store = llvm::Store::build(cv, value, address);
    keep_hints(cv, op, *store);
    replace_all(cv, op, &[])
}

/// Whether the type says that the elements follow one another with no gaps.
pub(in crate::convert) fn is_contiguous(cx: &Context, ty: Type) -> bool {
    let Some(layout) = ty.strided(cx) else { return false };
    let dense = terrace_ir::Strided::contiguous(ty.shape(cx)).strides;
    let mut dims = ty.shape(cx).iter().zip(layout.strides).zip(dense);
    ty.layout(cx).is_none() || dims.all(|((&size, stride), dense)| size == 1 || stride == dense && stride != DYNAMIC)
}

fn copy(op: memref::Copy, cv: &mut LlvmConverter) -> Result<()> {
    let (from, to, index, pointer) = (op.source(cv), op.target(cv), cv.state.index, llvm::ptr(cv));
    let (source, target) = (Descriptor::of(cv, from)?, Descriptor::of(cv, to)?);
    let element_bytes = llvm::size_in_bytes(cv, source.element, index);
    if is_contiguous(cv, source.ty) && is_contiguous(cv, target.ty) {
        let bytes = source.sizes(cv).into_iter().fold(element_bytes.into(), |bytes, size| times(cv, bytes, size));
        let (bytes, to, from) = (index_value(cv, bytes), target.start(cv), source.start(cv));
        llvm::Memcpy::build(cv, to, from, bytes, false);
    } else {
        let top = llvm::intr_stacksave(cv, pointer);
        let [from, to] = [source, target].map(|memref| {
            let unranked = memref.unranked(cv);
            spill(cv, unranked)
        });
        call_external(cv, "memrefCopy", &[element_bytes, from, to], None);
        llvm::StackRestore::build(cv, top);
    }
    replace_all(cv, op, &[])
}

/// The type of the element that an atomic op updates.
fn atomic_type(op: Op, cv: &LlvmConverter) -> Result<Type> {
    let ty = op.result(cv, 0).ty(cv);
    let is_possible = llvm::is_compatible(cv, ty) && matches!(ty.width(cv), Some(8 | 16 | 32 | 64));
    ensure!(is_possible, "LLVM cannot update {} in one step", ty.show(cv));
    Ok(ty)
}

/// Retries until memory is unchanged between reading it and writing what `update` makes of it. Returns what was read.
fn exchange_loop(
    cv: &mut LlvmConverter,
    address: Value,
    ty: Type,
    update: impl FnOnce(&mut LlvmConverter, Value) -> Value,
) -> Value {
    let bits = Type::int(cv, ty.width(cv).unwrap_or(0));
    let as_type =
        |b: &mut Builder, value: Value, to: Type| if value.ty(b) == to { value } else { llvm::bitcast(b, to, value) };
    let mut old = llvm::load(cv, bits, address);
    repeat_until(cv, &[old], |cv, carried| {
        old = as_type(cv, carried[0], ty);
        let new = update(cv, old);
        let new = as_type(cv, new, bits);
        let outcome = llvm::cmpxchg(cv, address, carried[0], new, AtomicOrdering::AcqRel, AtomicOrdering::Monotonic);
        (member_of(cv, outcome, &[1]), Values::from_slice(&[member_of(cv, outcome, &[0])]))
    });
    old
}

fn atomic_update(op: memref::AtomicRMW, cv: &mut LlvmConverter) -> Result<()> {
    let (ty, [value], address) = (atomic_type(*op, cv)?, operands(cv, op), element_address(*op, cv, 1)?);
    let kind = match op.kind(cv) {
        AtomicRmwKind::Addf => AtomicBinOp::Fadd,
        AtomicRmwKind::Addi => AtomicBinOp::Add,
        AtomicRmwKind::Andi => AtomicBinOp::And,
        AtomicRmwKind::Assign => AtomicBinOp::Xchg,
        AtomicRmwKind::Maximumf => AtomicBinOp::Fmaximum,
        AtomicRmwKind::Maxnumf => AtomicBinOp::Fmax,
        AtomicRmwKind::Maxs => AtomicBinOp::Max,
        AtomicRmwKind::Maxu => AtomicBinOp::Umax,
        AtomicRmwKind::Minimumf => AtomicBinOp::Fminimum,
        AtomicRmwKind::Minnumf => AtomicBinOp::Fmin,
        AtomicRmwKind::Mins => AtomicBinOp::Min,
        AtomicRmwKind::Minu => AtomicBinOp::Umin,
        AtomicRmwKind::Ori => AtomicBinOp::Or,
        AtomicRmwKind::Xori => AtomicBinOp::Xor,
        AtomicRmwKind::Mulf | AtomicRmwKind::Muli => {
            let multiply = if ty.is_float(cv) { llvm::fmul } else { llvm::mul };
            let old = exchange_loop(cv, address, ty, |cv, old| multiply(cv, old, value));
            return replace(cv, op, old);
        }
    };
    let old = llvm::atomicrmw(cv, address, value, kind, AtomicOrdering::AcqRel);
    replace(cv, op, old)
}

fn generic_atomic_update(op: memref::GenericAtomicRMW, cv: &mut LlvmConverter) -> Result<()> {
    let (ty, address, region) = (atomic_type(*op, cv)?, element_address(*op, cv, 0)?, op.atomic_body(cv));
    let old = exchange_loop(cv, address, ty, |cv, old| inline_region(cv, region, &[old])[0]);
    replace(cv, op, old)
}

fn prefetch(op: memref::Prefetch, cv: &mut LlvmConverter) -> Result<()> {
    let (memref, operands) = (op.memref(cv), cv.operands(*op));
    let (is_write, locality, is_data) = (op.is_write(cv), op.locality_hint(cv), op.is_data_cache(cv));
    let address = Descriptor::of(cv, memref)?.address(cv, &operands[1..]);
    llvm::Prefetch::build(cv, address, is_write.into(), locality, is_data.into());
    replace_all(cv, op, &[])
}

fn promise(b: &mut Builder, tag: &str, operands: [Value; 2]) {
    let always = llvm::int(b, Type::I1, 1);
    let assume = llvm::Assume::build(b, always, &operands);
    assume.set_op_bundle_sizes(b, &[2]);
    assume.set_op_bundle_tags(b, vec![tag]);
}

fn assume_alignment(op: memref::AssumeAlignment, cv: &mut LlvmConverter) -> Result<()> {
    let (memref, alignment) = (op.memref(cv), op.alignment(cv));
    let descriptor = Descriptor::of(cv, memref)?;
    let operands = [descriptor.start(cv), index_value(cv, alignment.into())];
    promise(cv, "align", operands);
    replace(cv, op, descriptor.value)
}

fn distinct_objects(op: Op, cv: &mut LlvmConverter) -> Result<()> {
    let mut starts = Values::new();
    for memref in Values::from(op.operands(cv)) {
        let start = Descriptor::of(cv, memref)?.start(cv);
        starts.iter().for_each(|&earlier| promise(cv, "separate_storage", [earlier, start]));
        starts.push(start);
    }
    let descriptors = cv.operands(op);
    replace_all(cv, op, &descriptors)
}
