//! Passing the call's context to every function, and returning when the call has failed.

use super::{call_runtime, parallel};
use crate::dialect::{self as llvm, FuncType, ICmpPredicate, Linkage};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, Rewriter};
use terrace_transforms::cpu::PARALLEL_CALL;

/// The functions of the runtime that passes call before there is a context to pass: to fail, to note a value for the
/// message of that failure, and to time a kernel.
const WANT_CONTEXT: [&str; 3] = ["terrace_rt_fail", "terrace_rt_detail", "terrace_rt_lap"];

pub fn thread_through_all(pass: &mut PassContext) -> Result<()> {
    let owns_heap = owns_heap(pass.cx, &pass.symbols);
    pass.each_nested(|inner| thread_through(inner, owns_heap))
}

/// Whether `malloc` and `free` can be the runtime's: not if the program defines them, or also uses their kin.
fn owns_heap(cx: &Context, symbols: &Symbols) -> bool {
    let symbol = |name: &str| symbols.get(Name::new(cx, name));
    let has_kin = ["calloc", "realloc", "aligned_alloc", "posix_memalign", "strdup"]
        .into_iter()
        .any(|name| symbol(name).is_some());
    !has_kin && ["malloc", "free"].into_iter().filter_map(symbol).all(|symbol| symbol.is_declaration)
}

fn thread_through(pass: &mut PassContext, owns_heap: bool) -> Result<()> {
    let (cx, ir) = (pass.cx, &mut *pass.ir);
    let Some(function) = ir.root().cast::<llvm::Func>(ir) else { return Ok(()) };
    let (entry, old) = (function.region(ir, 0).first_block(ir), function.function_type(ir));
    if entry.is_none() && !WANT_CONTEXT.contains(&function.sym_name(ir).text(cx)) {
        return Ok(());
    }
    function.set_function_type(ir, with_context(cx, old));
    prepend_argument_attrs(ir, *function);
    let Some(entry) = entry else { return Ok(()) };
    function.set_linkage(ir, Linkage::Internal);
    let context = entry.insert_argument(ir, 0, llvm::ptr(cx), Loc::UNKNOWN);
    let (addresses, calls) = (function.find_all::<llvm::AddressOf>(ir), function.find_all::<llvm::Call>(ir));
    addresses.into_iter().try_for_each(|address| check_address(pass, address))?;
    let mut exit = None;
    // From the last, so that splitting a block at each call moves every op only once.
    for call in calls.into_iter().rev() {
        let rw = &mut pass.rewriter(*call);
        let next = call.next(rw);
        if redirect(rw, call, context, owns_heap) {
            let exit = *exit.get_or_insert_with(|| exit_block(rw, function));
            next.into_iter().for_each(|next| leave_if_failed(rw, next, context, exit));
        }
    }
    Ok(())
}

fn with_context(cx: &Context, ty: FuncType) -> FuncType {
    FuncType::new(cx, ty.result(cx), [vec![llvm::ptr(cx)], ty.inputs(cx)].concat(), ty.is_variadic(cx))
}

fn prepend_argument_attrs(ir: &mut Body, op: Op) {
    if let Some(dicts) = op.attr(ir, "arg_attrs").and_then(|dicts| dicts.as_array(ir)) {
        let dicts = Attr::array(ir, [&[Attr::dict(ir, [])], dicts].concat());
        op.set_attr(ir, "arg_attrs", dicts);
    }
}

/// Every indirect call passes the context, so a pointer to a function cannot cross between the program and outside code.
fn check_address(pass: &PassContext, address: llvm::AddressOf) -> Result<()> {
    let ir = &*pass.ir;
    let is_outside = |name: Name| {
        pass.symbols.get(name).filter(|symbol| symbol.is::<llvm::Func>()).map(|symbol| symbol.is_declaration)
    };
    let leaves = |user: Op| user.cast::<llvm::Call>(ir).and_then(|call| is_outside(call.callee(ir)?)) == Some(true);
    match is_outside(address.global_name(ir)) {
        Some(true) => Err(address.error(ir, "takes the address of a function that the program does not define")),
        Some(false) if address.res(ir).users(ir).any(leaves) => {
            Err(address.error(ir, "hands a function of the program to outside code"))
        }
        _ => Ok(()),
    }
}

/// Passes the context to a call that needs it, and returns whether the call can then fail.
fn redirect(rw: &mut Rewriter, call: llvm::Call, context: Value, owns_heap: bool) -> bool {
    let (cx, callee, mut operands) = (rw.cx, call.callee(rw), call.callee_operands(rw));
    operands.insert(usize::from(callee.is_none()), context);
    let is_defined = callee.and_then(|name| rw.symbols.get(name)).is_some_and(|symbol| !symbol.is_declaration);
    match callee.map(|name| name.text(cx)) {
        Some(name @ ("malloc" | "free")) if owns_heap => {
            let replacement = if name == "free" { "terrace_rt_free" } else { "terrace_rt_alloc" };
            let result = call_runtime(rw, replacement, &operands, call.result_types(rw).first().copied());
            call.replace(rw, result.as_slice());
            name == "malloc"
        }
        Some(name) if !is_defined && name.starts_with("mgpu") => {
            let ty = call.result_types(rw).first().copied();
            let result = call_runtime(rw, &format!("terrace_rt_{name}"), &operands, ty);
            call.replace(rw, result.as_slice());
            true
        }
        Some(name) if !is_defined && !WANT_CONTEXT.contains(&name) => false,
        Some(name) if call.attr(rw, PARALLEL_CALL).is_some() => {
            parallel::share(rw, name, &operands);
            call.erase(rw);
            true
        }
        _ => {
            call.set_group(rw, llvm::Call::CALLEE_OPERANDS, &operands);
            prepend_argument_attrs(rw, *call);
            if let Some(ty) = call.var_callee_type(rw) {
                call.set_var_callee_type(rw, with_context(cx, ty));
            }
            true
        }
    }
}

/// A block that returns anything: nobody reads the result of a call that has failed.
fn exit_block(b: &mut Builder, function: llvm::Func) -> Block {
    let (region, result) = (function.region(b, 0), function.function_type(b).returned(b));
    let (mut b, _) = b.in_new_block(region, &[]);
    let result = result.map(|ty| llvm::mlir_poison(&mut b, ty));
    llvm::Return::build(&mut b, result);
    b.block()
}

/// The context begins with a flag that is set once the call has failed, by any thread.
fn leave_if_failed(b: &mut Builder, next: Op, context: Value, exit: Block) {
    b.point = Point::End(next.block(b).expect("the op is in a block"));
    let rest = Block::split_at(b, Point::Before(next));
    let flag = llvm::Load::build(b, Type::I32, context);
    flag.set_ordering(b, llvm::AtomicOrdering::Monotonic);
    flag.set_alignment(b, 4);
    let (flag, zero) = (flag.res(b), llvm::int(b, Type::I32, 0));
    let has_failed = llvm::icmp(b, flag, zero, ICmpPredicate::Ne);
    llvm::CondBr::build(b, has_failed, &[], &[], exit, rest);
}
