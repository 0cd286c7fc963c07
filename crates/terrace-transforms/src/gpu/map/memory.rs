//! Moving buffers to the device, once the kernels are made.

use super::places::{ARGUMENT_PLACES, Place, Plan, RESULT_PLACES, is_single};
use crate::cpu::loops::ONE;
use crate::cpu::memory::{Spans, Temporary, check_size, place};
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_dialects::{arith, gpu, memref};
use terrace_ir::prelude::*;
use terrace_rewrite::PassContext;

/// On the `memref.get_global` of a constant, this asks for a copy on the device, which is made once and kept.
pub const RESIDENT: &str = "terrace.resident";

/// No device asks more of the start of a buffer.
const ALIGNMENT: i64 = 256;

/// Whether it is one run of bytes, which needs no kernel.
pub fn is_plain_copy(ir: &Body, copy: memref::Copy) -> bool {
    let is_dense = |buffer: Value| {
        buffer.ty(ir).is_ranked(ir) && (memref::has_identity_layout(ir, buffer.ty(ir)) || is_single(ir, buffer))
    };
    copy.operands(ir).iter().all(|&buffer| is_dense(buffer))
}

pub fn move_buffers(pass: &mut PassContext, plan: &Plan) -> Result<()> {
    let function = pass.ir.root();
    for (list, places) in [ARGUMENT_PLACES, RESULT_PLACES].into_iter().zip(&plan.signature) {
        function.set_attr(pass.ir, list, Place::list(pass.cx, places));
    }
    if plan.places.is_empty() {
        return Ok(());
    }
    erase_unused(pass.ir);
    let mut places = plan.places.clone();
    // Only what is on the heap is planned.
    pass.for_each::<memref::Alloca>(|op, rw| {
        if let Some(place) = places.remove(&op.memref(rw)) {
            let (ty, sizes) = (op.memref(rw).ty(rw), op.dynamic_sizes(rw));
            let buffer = memref::alloc(rw, ty, &sizes, &[]);
            op.replace(rw, &[buffer]);
            places.insert(buffer, place);
        }
        Ok(())
    })?;
    plan_temporaries(pass, &mut places)?;
    // Users go first, while their operands are still the values that have places.
    for op in function.post_order(pass.ir).into_iter().rev().filter(|&op| op != function) {
        let buffers = [op.operands(pass.ir), &op.results(pass.ir)].concat();
        if let Some(&place) = buffers.iter().find_map(|buffer| places.get(buffer)) {
            move_op(op, place, &mut pass.rewriter(op));
        }
    }
    Ok(())
}

/// Erases the loads that kernels have taken over, and the arithmetic that is left without a use.
fn erase_unused(ir: &mut Body) {
    for op in ir.root().post_order(ir).into_iter().rev() {
        let is_idle = |ir: &Body| op.is::<memref::Load>(ir) || op.is::<memref::Alloc>(ir) || op.has_no_effects(ir);
        if op.result_count(ir) > 0 && op.regions(ir).is_empty() && op.is_unused(ir) && is_idle(ir) {
            op.erase(ir);
        }
    }
}

/// Makes the temporaries of static size views of one arena, and frees the others after their last use.
fn plan_temporaries(pass: &mut PassContext, places: &mut HashMap<Value, Place>) -> Result<()> {
    let (ir, function) = (&*pass.ir, pass.ir.root());
    let mut allocs = function.find_all::<memref::Alloc>(ir);
    allocs.retain(|alloc| places.contains_key(&alloc.memref(ir)));
    allocs.iter().try_for_each(|&alloc| check_size(ir, alloc))?;
    let firsts: HashMap<Op, usize> = function.walk(ir).zip(0..).collect();
    let span = |op: Op| (op, (firsts[&op], firsts[&last_inside(ir, op)]));
    let spans: Spans = function.walk(ir).map(span).collect();
    let entry = function.region(ir, 0).single_block(ir);
    let (mut planned, others): (Vec<_>, Vec<_>) = allocs
        .into_iter()
        .filter_map(|alloc| Temporary::of(ir, &pass.symbols, &spans, alloc))
        .partition(|it| entry.is_some() && it.bytes > 0 && places[&it.alloc.memref(ir)] == Place::Device);
    let b = &mut *pass.rewriter(function);
    for temporary in others.into_iter().filter(|temporary| temporary.deallocs.is_empty()) {
        let (buffer, point) = (temporary.alloc.memref(b), Point::after(b, temporary.last_user));
        memref::Dealloc::build(&mut b.at(point), buffer);
    }
    let Some(end) = entry.and_then(|entry| entry.last_op(b)).filter(|_| !planned.is_empty()) else { return Ok(()) };
    planned.iter_mut().for_each(|it| it.bytes = (it.bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT);
    planned.sort_by_key(|temporary| temporary.first);
    let (offsets, total) = place(&planned);
    let arena = allocate(b, Type::memref(b.cx, &[total], Type::I8), &[], Place::Device);
    for (temporary, offset) in planned.into_iter().zip(offsets) {
        b.move_before(*temporary.alloc);
        let (ty, offset) = (temporary.alloc.memref(b).ty(b), arith::constant_index(b, offset));
        let view = memref::view(b, ty, arena, offset, &[]);
        temporary.deallocs.into_iter().for_each(|dealloc| dealloc.erase(b));
        temporary.alloc.replace(b, &[view]);
        places.insert(view, Place::Device);
    }
    b.move_before(end);
    gpu::Dealloc::build(b, None, &[], arena);
    Ok(())
}

/// The last op of a walk through `op`.
fn last_inside(ir: &Body, op: Op) -> Op {
    let last_child = |op: &Op| op.regions(ir).iter().rev().find_map(|region| region.last_block(ir)?.last_op(ir));
    std::iter::successors(Some(op), last_child).last().unwrap_or(op)
}

fn allocate(b: &mut Builder, ty: Type, sizes: &[Value], place: Place) -> Value {
    let op = gpu::Alloc::build(b, ty, None, &[], sizes, &[]);
    op.set_host_shared(b, place == Place::Shared);
    op.memref(b)
}

/// Rewrites an op of the host that makes or uses a buffer in `place`.
fn move_op(op: Op, place: Place, b: &mut Builder) {
    if let Some(alloc) = op.cast::<memref::Alloc>(b) {
        let (ty, sizes) = (alloc.memref(b).ty(b), alloc.dynamic_sizes(b));
        let buffer = allocate(b, ty, &sizes, place);
        op.replace(b, &[buffer]);
    } else if op.is::<memref::Dealloc>(b) {
        // What cannot be freed here goes when the call ends.
        if let Some(buffer) = Some(op.operand(b, 0)).filter(|buffer| buffer.ty(b).is_ranked(b)) {
            gpu::Dealloc::build(b, None, &[], buffer);
        }
        op.erase(b);
    } else if let Some(copy) = op.cast::<memref::Copy>(b).filter(|&copy| is_plain_copy(b, copy)) {
        let (target, source) = (copy.target(b), copy.source(b));
        gpu::Memcpy::build(b, None, &[], target, source);
        op.erase(b);
    } else if op.is::<memref::GetGlobal>(b) && place == Place::Device {
        op.set_attr(b, RESIDENT, Attr::UNIT);
    } else if op.is::<memref::GetGlobal>(b) {
        b.point = Point::start(b, b.root().region(b, 0).entry(b));
        let original = b.copy(op, &mut Mapping::default()).result(b, 0);
        let copy = allocate(b, original.ty(b), &[], place);
        gpu::Memcpy::build(b, None, &[], copy, original);
        op.replace(b, &[copy]);
    } else if let Some(load) = op.cast::<memref::Load>(b).filter(|_| place == Place::Device) {
        fetch(load, b);
    }
}

/// Has a load read a copy of its element on the host.
fn fetch(load: memref::Load, b: &mut Builder) {
    let (mut source, subscripts) = (load.memref(b), load.indices(b));
    let ty = Type::memref(b, &vec![1; subscripts.len()], source.ty(b).element(b));
    let cell = memref::alloca(&mut b.at(Point::start(b, b.root().region(b, 0).entry(b))), ty, &[], &[]);
    if !is_single(b, source) {
        let offsets = subscripts.iter().map(|&subscript| Mixed::Dynamic(subscript)).collect();
        source = memref::view_of(b, source, &Slice::new(offsets, vec![ONE; subscripts.len()]));
    }
    gpu::Memcpy::build(b, None, &[], cell, source);
    let zeros: Values = subscripts.iter().map(|_| arith::constant_index(b, 0)).collect();
    let element = memref::load(b, cell, &zeros);
    load.replace(b, &[element]);
}
