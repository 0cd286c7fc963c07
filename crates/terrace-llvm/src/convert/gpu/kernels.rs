//! What every device needs done to its kernels.

use super::is_shared;
use crate::convert::elementwise::resize;
use crate::convert::memref::is_contiguous;
use crate::convert::{Descriptor, LlvmConverter};
use crate::dialect as llvm;
use terrace_dialects::gpu::{self, MMAElementwiseOp, MMAMatrix};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, func, memref, scf};
use terrace_ir::function::{Function, attrs_at};
use terrace_ir::prelude::*;
use terrace_rewrite::PassContext;
use terrace_transforms::gpu::expand_collectives;
use terrace_transforms::scf::lower_to_branches;

/// Tensor cores read a tile only from such an address.
const SHARED_ALIGNMENT: i64 = 32;

/// Expands what threads do together, and turns each `gpu.func` of a `gpu.module` into a `func.func`. The buffers of a
/// workgroup become globals, and those of a thread go on its stack.
pub(super) fn simplify(pass: &mut PassContext) -> Result<()> {
    pass.each_nested(|inner| {
        let mut adds_loops = !inner.ir.root().find_all::<gpu::AllReduce>(inner.ir).is_empty();
        inner.for_each(|op, rw| {
            adds_loops |= copy_by_elements(op, rw).is_some();
            Ok(())
        })?;
        share_allocations(inner.ir);
        expand_collectives(inner)?;
        if adds_loops { lower_to_branches(inner) } else { Ok(()) }
    })?;
    for stub in pass.ir.stubs() {
        let (ir, root) = stub.home_mut(pass.ir);
        let Some(function) = root.cast::<gpu::Func>(ir) else { continue };
        let globals = declare_buffers(pass.cx, ir, function, &pass.symbols).map_err(|error| root.blame(ir, error))?;
        make_plain(pass.cx, ir, function);
        let b = &mut Builder::before(pass.cx, pass.ir, stub);
        globals.into_iter().for_each(|global| _ = b.create(global));
    }
    pass.refresh_symbols();
    Ok(())
}

/// A copy with gaps would otherwise call `memrefCopy`, which no device has.
fn copy_by_elements(op: memref::Copy, b: &mut Builder) -> Option<()> {
    let (source, target, types) = (op.source(b), op.target(b), op.operand_types(b));
    (types.iter().all(|ty| ty.is_ranked(b)) && !types.iter().all(|&ty| is_contiguous(b, ty))).then_some(())?;
    let ([zero, one], mut indices) = ([0, 1].map(|number| arith::constant_index(b, number)), Values::new());
    for dim in 0..types[0].rank(b) {
        let dim = arith::constant_index(b, dim as i64);
        let size = memref::dim(b, source, dim);
        let level = scf::build_for(b, zero, size, one, &[], |_, _, _| Values::new());
        indices.push(level.induction_variable(b));
        b.point = Point::start(b, level.body(b));
    }
    let element = memref::load(b, source, &indices);
    memref::Store::build(b, element, target, &indices);
    op.erase(b);
    Some(())
}

/// What a kernel allocates in the memory of the workgroup is one buffer for all its threads.
fn share_allocations(ir: &mut Body) {
    let Some(function) = ir.root().cast::<gpu::Func>(ir) else { return };
    let names_shared = |values: &[Value]| values.first().is_some_and(|buffer| is_shared(ir, buffer.ty(ir)));
    let is_shared_buffer = |op: &Op| match op.cast::<memref::Dealloc>(ir) {
        Some(free) => names_shared(&[free.memref(ir)]),
        None => (op.is::<memref::Alloc>(ir) || op.is::<memref::Alloca>(ir)) && names_shared(&op.results(ir)),
    };
    for op in function.walk(ir).filter(is_shared_buffer).collect::<Vec<_>>() {
        let buffers: Values = op.result_types(ir).into_iter().map(|ty| function.add_attribution(ir, ty)).collect();
        op.replace(ir, &buffers);
    }
}

fn declare_buffers(cx: &Context, ir: &mut Body, function: gpu::Func, symbols: &Symbols) -> Result<Vec<OpState>> {
    let (entry, loc, name) = (function.body(ir).entry(ir), function.loc(ir), function.symbol_name(ir));
    let start = Point::start(ir, entry);
    let (b, mut globals) = (&mut Builder::new(cx, ir, start, loc), Vec::new());
    let names = (0..).map(|index| format!("__wg_{}_{index}", name.map_or("", |name| name.text(cx))));
    let mut names = names.map(|name| Name::new(cx, &name)).filter(|&name| symbols.get(name).is_none());
    for (list, buffers) in ["workgroup_attrib_attrs", "private_attrib_attrs"].into_iter().zip(function.attributions(b))
    {
        for (index, buffer) in buffers.into_iter().enumerate() {
            let ty = buffer.ty(b);
            let is_plain = ty.has_static_shape(cx) && memref::has_identity_layout(cx, ty);
            ensure!(is_plain, "needs static sizes and the identity layout for its buffers, unlike {}", ty.show(cx));
            let asked = attrs_at(b, *function, list, index).and_then(|dict| dict.entry(cx, "llvm.align")?.as_i64(cx));
            let memory = match list.starts_with("workgroup").then(|| names.next()).flatten() {
                Some(name) => {
                    globals.push(shared_global(b, name, ty, asked.unwrap_or(0).max(SHARED_ALIGNMENT)));
                    memref::get_global(b, ty, name)
                }
                None => on_stack(b, ty, asked),
            };
            buffer.replace_uses(b, memory);
        }
    }
    let inputs = function.signature(b).0.len();
    entry.retain_arguments(b, |index| index < inputs);
    Ok(globals)
}

fn shared_global(b: &Builder, name: Name, ty: Type, alignment: i64) -> OpState {
    let mut state = OpState::new(memref::Global::def(), b.loc);
    state.set(memref::Global::SYM_NAME, name.attr());
    state.set(memref::Global::SYM_VISIBILITY, Attr::string(b, "private"));
    state.set(memref::Global::TYPE, ty.to_attr(b));
    state.set(memref::Global::INITIAL_VALUE, Attr::UNIT);
    state.set(memref::Global::ALIGNMENT, I64::make(b, alignment));
    state
}

fn on_stack(b: &mut Builder, ty: Type, alignment: Option<i64>) -> Value {
    let plain = Type::memref(b.cx, ty.shape(b.cx), ty.element(b.cx));
    let is_numbered = ty.memory_space(b).is_some_and(|space| space.as_i64(b).is_some());
    let room = memref::Alloca::build(b, if is_numbered { plain } else { ty }, &[], &[]);
    alignment.into_iter().for_each(|bytes| room.set_alignment(b, bytes));
    let buffer = room.memref(b);
    if is_numbered { memref::memory_space_cast(b, ty, buffer) } else { buffer }
}

fn make_plain(cx: &Context, ir: &mut Body, function: gpu::Func) {
    for end in function.find_all::<gpu::Return>(ir) {
        let values = end.operands(ir);
        func::Return::build(&mut Builder::before(cx, ir, *end), &values);
        end.erase(ir);
    }
    let mut state = OpState::new(func::Func::def(), function.loc(ir));
    let inherent =
        function.inherent_attrs(ir).filter(|(name, _)| !name.ends_with("_attrib_attrs")).map(|(name, attr)| {
            (Name::new(cx, &if name.starts_with("known_") { format!("gpu.{name}") } else { name.into() }), attr)
        });
    let discardable =
        function.discardable_attrs(ir).iter().filter(|(name, _)| name.text(cx) != "workgroup_attributions");
    state.add_attrs(cx, inherent.chain(discardable.copied()));
    ir.replace_root(state);
}

/// Erases the symbols of a module that no kernel uses.
pub(super) fn keep_what_kernels_use(pass: &mut PassContext) {
    let ir = &mut *pass.ir;
    let (symbols, ops) = (Symbols::of(ir, ir.root()), gpu::Module::block(ir).ops(ir).collect::<Vec<_>>());
    let mut pending: Vec<Op> = ops.iter().copied().filter(|op| op.attr(ir, gpu::KERNEL).is_some()).collect();
    let mut used: HashSet<Op> = pending.iter().copied().collect();
    while let Some(op) = pending.pop() {
        let (home, root) = op.home(ir);
        let references = root.walk(home).flat_map(|op| op.symbol_refs(home));
        pending.extend(references.filter_map(|it| Some(symbols.resolve(ir, it)?.op)).filter(|&op| used.insert(op)));
    }
    ops.into_iter().filter(|op| !used.contains(op)).for_each(|op| op.erase(ir));
    pass.refresh_symbols();
}

/// The descriptor of the workgroup's memory of dynamic size, which begins at `start` and has `bytes`.
pub(super) fn dynamic_memory(cv: &mut LlvmConverter, op: Op, start: Value, bytes: Value) -> Result<Value> {
    let (ty, index) = (op.result(cv, 0).ty(cv), cv.state.index);
    let size = Mixed::Dynamic(resize(cv, bytes, index, false));
    Descriptor::contiguous(cv, ty, [start; 2], &[size])
}

/// The arguments of a `gpu.printf`, widened as C widens those of a variadic function.
pub(super) fn printed_values(cv: &mut LlvmConverter, op: gpu::Printf) -> Values {
    let args = op.args(cv);
    let widen = |value: Value| {
        let (original, value) = (value.ty(cv), cv.operand(value));
        match value.ty(cv) {
            ty if ty.is_float(cv) && ty.width(cv) < Some(64) => llvm::fpext(cv, Type::F64, value),
            ty if ty.width(cv) < Some(32) => {
                let is_signed = ty != Type::I1 && !original.is_unsigned(cv);
                resize(cv, value, Type::I32, is_signed)
            }
            _ => value,
        }
    };
    args.into_iter().map(widen).collect()
}

/// Checks that the matrices of an elementwise op suit it, which MLIR's verifier leaves open.
pub(super) fn check_elementwise(ir: &Body, op: gpu::SubgroupMmaElementwise) -> Result<()> {
    use MMAElementwiseOp::*;
    let (kind, result, args) = (op.op_type(ir), MMAMatrix::of(ir, op.res(ir)), op.args(ir));
    let count = if matches!(kind, Negatef | Negates | Extf) { 1 } else { 2 };
    ensure!(args.len() == count, "'{kind}' takes {count} matrices, not {}", args.len());
    let (first, element) = (MMAMatrix::of(ir, args[0]), result.element(ir));
    let is_wider = first.element(ir).is_float(ir) && first.element(ir).width(ir) < element.width(ir);
    let is_alike = first.sizes(ir) == result.sizes(ir) && first.operand(ir) == result.operand(ir);
    let fits = if kind == Extf { is_wider && is_alike } else { args.iter().all(|arg| arg.ty(ir) == *result) };
    let is_for_floats = !matches!(kind, Addi | Muli | Subi | Divs | Divu | Negates);
    ensure!(fits && is_for_floats == element.is_float(ir), "'{kind}' cannot make a {} of these", result.show(ir));
    Ok(())
}

/// What an elementwise op makes of one element of each matrix, as a value of type `ty`.
pub(super) fn elementwise(b: &mut Builder, kind: MMAElementwiseOp, scalars: &[Value], ty: Type) -> Value {
    use MMAElementwiseOp::*;
    let binary = match kind {
        Addf => arith::addf,
        Mulf => arith::mulf,
        Subf => arith::subf,
        Maxf => arith::maximumf,
        Minf => arith::minimumf,
        Divf => arith::divf,
        Addi => arith::addi,
        Muli => arith::muli,
        Subi => arith::subi,
        Divs => arith::divsi,
        Divu => arith::divui,
        Negatef => return arith::negf(b, scalars[0]),
        Extf => return arith::extf(b, ty, scalars[0]),
        Negates => {
            let zero = arith::constant_int(b, ty, 0);
            return arith::subi(b, zero, scalars[0]);
        }
    };
    binary(b, scalars[0], scalars[1])
}
