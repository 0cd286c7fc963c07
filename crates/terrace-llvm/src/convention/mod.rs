//! The calling convention of code that the automatic pipeline compiles. `terrace-runtime` is its other side.
//!
//! Such code lives in other people's processes, so it never exits and keeps no state of its own: each function takes the
//! call's context first, and after a failure returns at once.

mod context;
mod entry;
mod parallel;

use crate::dialect::{self as llvm, FuncType};
use terrace_dialects::func;
use terrace_ir::Visibility;
use terrace_ir::builtin::Module;
use terrace_ir::function::{self, Function};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

/// The function that `terrace-add-entry` adds, and the attribute that marks the one which it calls.
pub const ENTRY: &str = "terrace.entry";

pass! {
    /// Marks a function as the program's entry, noting its type before any lowering changes that. Its tensor arguments
    /// become read-only, and the other functions private.
    pub static MARK_ENTRY = "terrace-mark-entry" on module, options {
        /// The function's name.
        entry: String = "main".into(),
    }, mark_entry
}

pass! {
    /// Gives a module of the llvm dialect the runtime's calling convention, and adds the function `terrace.entry` that
    /// calls the marked one.
    ///
    /// Memory then comes from the call's context, a failed check returns, and a call marked `terrace.parallel` runs on the
    /// pool.
    pub static ADD_ENTRY = "terrace-add-entry" on module, add_entry
}

fn mark_entry(pass: &mut PassContext, options: &Options) -> Result<()> {
    let (cx, ir) = (pass.cx, &mut *pass.ir);
    let symbol = pass.symbols.get(Name::new(cx, &options.entry)).filter(|symbol| !symbol.is_declaration);
    let found = symbol.and_then(|symbol| Some((symbol.op, symbol.op.interface::<dyn Function>(ir)?.signature(ir))));
    let (op, (inputs, results)) = found.ok_or_else(|| error!("no function @{} is defined", options.entry))?;
    let functions = Module::block(ir).ops(ir).filter(|other| other.is::<func::Func>(ir) && *other != op);
    functions.collect::<Vec<_>>().into_iter().for_each(|other| other.set_visibility(ir, Visibility::Private));
    op.set_visibility(ir, Visibility::Public);
    op.set_attr(ir, ENTRY, Type::function(cx, &cx.flatten_tuples(&inputs), &cx.flatten_tuples(&results)).to_attr(cx));
    if op.is::<func::Func>(ir) {
        let writable = Name::new(cx, "bufferization.writable");
        let read_only = |(index, ty): (usize, &Type)| {
            let old =
                function::attrs_at(ir, op, "arg_attrs", index).and_then(|dict| dict.as_dict(cx)).unwrap_or_default();
            let kept = old.iter().copied().filter(|entry| entry.0 != writable);
            Attr::dict(
                cx,
                kept.chain((ty.is_tensor(cx) || ty.as_tuple(cx).is_some()).then_some((writable, Attr::FALSE))),
            )
        };
        let attrs = function::attrs_list(cx, inputs.iter().enumerate().map(read_only).collect());
        op.set_attr(ir, "arg_attrs", attrs);
    }
    Ok(())
}

fn add_entry(pass: &mut PassContext) -> Result<()> {
    let functions: Vec<llvm::Func> = Module::block(pass.ir).ops(pass.ir).filter_map(|op| op.cast(pass.ir)).collect();
    let marked = functions.iter().find(|function| function.attr(pass.ir, ENTRY).is_some());
    let marked = *marked
        .ok_or_else(|| error!("no 'llvm.func' is marked as the entry").help("run --terrace-mark-entry first"))?;
    let wrapper = entry::wrapper(pass.cx, pass.ir, marked)?;
    let owns_heap = context::owns_heap(pass.cx, &pass.symbols);
    pass.each_nested(|inner| context::thread_through(inner, owns_heap))?;
    let end = Point::End(Module::block(pass.ir));
    Builder::new(pass.cx, pass.ir, end, Loc::UNKNOWN).insert_body(wrapper);
    Ok(())
}

/// Calls a function of the runtime, declaring it from the types of the call.
fn call_runtime(
    rw: &mut terrace_rewrite::Rewriter,
    name: &str,
    arguments: &[Value],
    result: Option<Type>,
) -> Option<Value> {
    let ty = FuncType::of(rw, &rw.types_of(arguments), result);
    let name = rw.declare(name, |b| _ = b.insert_body(llvm::Func::declare(b.cx, Loc::UNKNOWN, name, ty)));
    llvm::call(rw, name, arguments, result)
}

/// The address of member `index` of the struct, or element of the array, of type `ty` at `base`.
fn member(b: &mut Builder, ty: Type, base: Value, index: usize) -> Value {
    llvm::gep(b, ty, base, &[llvm::GepIndex::Constant(0), llvm::GepIndex::Constant(index as i32)])
}

/// Loads each member of the struct at `base`.
fn load_members(b: &mut Builder, types: &[Type], base: Value) -> Values {
    let whole = llvm::struct_of(b, types);
    let load = |(index, &ty): (usize, &Type)| {
        let address = member(b, whole, base, index);
        llvm::load(b, ty, address)
    };
    types.iter().enumerate().map(load).collect()
}
