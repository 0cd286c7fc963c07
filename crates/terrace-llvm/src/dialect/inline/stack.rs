//! The stack of an inlined function: its `alloca`s, and the copies of what it takes by value.

use super::argument_attr;
use crate::dialect::slots::sizes::Sizes;
use crate::dialect::{self as llvm, Alloca, MemoryEffectsAttr, ModRef};
use terrace_ir::function::Call;
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

pub fn adapt(rw: &mut Rewriter, call: Op, callee: &Body, copy: Region) {
    let given = call.interface::<dyn Call>(rw).map(|call| call.arguments(rw)).unwrap_or_default();
    for (index, (argument, &given)) in copy.entry(rw).arguments(rw).into_iter().zip(&given).enumerate() {
        if let Some(own) = by_value(rw, callee, index, given) {
            argument.replace_uses(rw, own);
        }
    }
    let ends: Vec<Op> =
        copy.blocks(rw).filter_map(|block| block.last_op(rw)).filter(|end| end.is::<llvm::Return>(rw)).collect();
    let allocas: Vec<Alloca> = copy.walk(rw).filter_map(|op| op.cast(rw)).collect();
    let (fixed, varying): (Vec<_>, Vec<_>) = allocas
        .into_iter()
        .partition(|alloca| alloca.block(rw) == Some(copy.entry(rw)) && alloca.array_size(rw).constant(rw).is_some());
    if call.block(rw) != Some(first_block(rw)) {
        fixed.into_iter().rev().for_each(|alloca| hoist(rw, alloca, &ends));
    }
    if !varying.is_empty() {
        let pointer = llvm::ptr(rw);
        let top = llvm::StackSave::build(rw, pointer).res(rw);
        ends.iter().for_each(|&end| _ = llvm::StackRestore::build(&mut rw.at(Point::Before(end)), top));
    }
}

fn first_block(ir: &Body) -> Block {
    ir.root().region(ir, 0).entry(ir)
}

/// Moves a slot to the caller's first block, where a loop cannot pile it up. It still lives only as long as the call.
fn hoist(b: &mut Builder, alloca: Alloca, ends: &[Op]) {
    let (slot, size) = (alloca.res(b), alloca.array_size(b));
    if !slot.users(b).any(|user| user.is::<llvm::LifetimeStart>(b)) {
        llvm::LifetimeStart::build(&mut b.at(Point::Before(*alloca)), slot);
        ends.iter().for_each(|&end| _ = llvm::LifetimeEnd::build(&mut b.at(Point::Before(end)), slot));
    }
    let start = Point::start(b, first_block(b));
    if let Some(constant) = size.defining_op(b) {
        let size = b.at(start).copy(constant, &mut Mapping::default()).result(b, 0);
        alloca.set_operands(b, &[size]);
    }
    alloca.move_to(b, start);
}

/// The callee's own copy of a `byval` argument, unless it can do with the caller's.
fn by_value(rw: &mut Rewriter, callee: &Body, index: usize, given: Value) -> Option<Value> {
    let (cx, ty) = (rw.cx, argument_attr(callee, index, "llvm.byval")?.as_type(rw)?);
    let sizes = Sizes::new(cx, rw.symbols.inherited_attr(cx, "dlti.dl_spec"));
    let (bytes, natural) = sizes.measure(ty)?;
    let wanted = argument_attr(callee, index, "llvm.align").and_then(|bytes| bytes.as_i64(cx)).unwrap_or(1);
    let effects = callee.root().attr(callee, "memory_effects").and_then(|it| it.cast::<MemoryEffectsAttr>(cx));
    let only_reads = effects.is_some_and(|effects| matches!(effects.arg_mem(cx), ModRef::None | ModRef::Read));
    if only_reads && (wanted <= natural as i64 || make_aligned(rw, given, wanted, sizes)) {
        return None;
    }
    let start = Point::start(rw, first_block(rw));
    let own = {
        let b = &mut rw.at(start);
        b.loc = first_block(b).first_op(b).map_or(b.loc, |first| first.loc(b));
        let one = llvm::int(b, Type::I64, 1);
        llvm::alloca(b, given.ty(b), one, ty)
    };
    own.defined_by::<Alloca>(rw)?.set_alignment(rw, wanted.max(natural as i64));
    let bytes = llvm::int(rw, Type::I64, bytes as i64);
    llvm::Memcpy::build(rw, own, given, bytes, false);
    Some(own)
}

/// Whether the pointer has this alignment, or is a slot that can be given it without aligning the whole stack anew.
fn make_aligned(rw: &mut Rewriter, pointer: Value, wanted: i64, sizes: Sizes) -> bool {
    if let Some(alloca) = pointer.defined_by::<Alloca>(rw) {
        let (present, free) = (alloca.alignment(rw).unwrap_or(1), sizes.stack_alignment().unwrap_or(i64::MAX));
        if present < wanted && (wanted <= free || present > free) {
            alloca.set_alignment(rw, wanted);
        }
        return alloca.alignment(rw) >= Some(wanted);
    }
    let known = match pointer.def(rw) {
        ValueDef::Argument(block, index) if block == first_block(rw) => argument_attr(rw, index, "llvm.align"),
        _ => pointer
            .defined_by::<llvm::AddressOf>(rw)
            .and_then(|address| rw.symbols.get(address.global_name(rw))?.attr(rw, "alignment")),
    };
    known.and_then(|bytes| bytes.as_i64(rw)) >= Some(wanted)
}
