//! The calling convention of code that the automatic pipeline compiles. `terrace-runtime` is its other side.
//!
//! Such code lives in other people's processes, so it never exits and keeps no state of its own: each function takes the
//! call's context first, and after a failure returns at once.

mod context;
mod entry;
mod exports;
mod parallel;
mod standalone;

pub use exports::{Exports, LAST_ERROR, add_exports};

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
    ///
    /// If entries are marked already, it only makes them public again.
    pub static MARK_ENTRY = "terrace-mark-entry" on module, options {
        /// The function's name.
        entry: String = "main".into(),
        /// Mark each public function instead, as the entries of a library.
        all_public: bool,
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
    let marked: Vec<Op> = Module::block(ir).ops(ir).filter(|op| op.attr(ir, ENTRY).is_some()).collect();
    if !marked.is_empty() {
        marked.into_iter().for_each(|op| op.set_visibility(ir, Visibility::Public));
        return Ok(());
    }
    let is_chosen = |ir: &Body, op: Op| match options.all_public {
        true => op.visibility(ir) == Visibility::Public,
        false => op.symbol_name(ir) == Some(Name::new(cx, &options.entry)),
    };
    let mut has_entry = false;
    for op in Module::block(ir).ops(ir).collect::<Vec<_>>() {
        match op.interface::<dyn Function>(ir).filter(|_| !op.is_declaration(ir) && is_chosen(ir, op)) {
            Some(function) => {
                mark(cx, ir, op, function.signature(ir));
                has_entry = true;
            }
            None if op.is::<func::Func>(ir) => op.set_visibility(ir, Visibility::Private),
            None => {}
        }
    }
    ensure!(has_entry || !options.all_public, "the program defines no public function");
    ensure!(has_entry, "no function @{} is defined", options.entry);
    Ok(())
}

fn mark(cx: &Context, ir: &mut Body, op: Op, (inputs, results): (Types, Types)) {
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
}

fn add_entry(pass: &mut PassContext) -> Result<()> {
    let wrapper = entry::wrapper(pass.cx, &Marked::all(pass.ir)?[0]);
    context::thread_through_all(pass)?;
    let end = Point::End(Module::block(pass.ir));
    Builder::new(pass.cx, pass.ir, end, Loc::UNKNOWN).insert_body(wrapper);
    Ok(())
}

/// A lowered function that was marked as an entry.
struct Marked {
    name: Name,
    loc: Loc,
    /// Each argument's type as the source had it, and the types that it is now passed as.
    inputs: Vec<(Type, Vec<Type>)>,
    results: Types,
    returned: Option<Type>,
}

impl Marked {
    /// There is at least one.
    fn all(ir: &Body) -> Result<Vec<Self>> {
        let functions = Module::block(ir).ops(ir).filter_map(|op| op.cast::<llvm::Func>(ir));
        let marked = functions.filter(|function| function.attr(ir, ENTRY).is_some());
        let all = marked.map(|function| Self::of(ir, function)).collect::<Result<Vec<_>>>()?;
        if all.is_empty() {
            return Err(error!("no 'llvm.func' is marked as the entry").help("run --terrace-mark-entry first"));
        }
        Ok(all)
    }

    fn of(ir: &Body, function: llvm::Func) -> Result<Self> {
        let source = function.attr(ir, ENTRY).and_then(|ty| ty.as_type(ir)?.as_function(ir));
        let (inputs, results) =
            source.ok_or_else(|| function.error(ir, format!("needs a function type in '{ENTRY}'")))?;
        if inputs.iter().chain(results).any(|&ty| is_buffer(ir, ty) && !ty.is_ranked(ir)) {
            return Err(function.error(ir, "cannot be an entry, as it takes or gives a value of unknown rank"));
        }
        // A memref has become its two pointers, its offset, its sizes and its strides.
        let fields = |&ty: &Type| if is_buffer(ir, ty) { 3 + 2 * ty.rank(ir) } else { 1 };
        let (parameters, returned) = (function.function_type(ir).inputs(ir), function.function_type(ir).returned(ir));
        if inputs.iter().map(fields).sum::<usize>() != parameters.len() || results.is_empty() != returned.is_none() {
            return Err(function.error(ir, "no longer takes and gives what it did when it was marked as the entry"));
        }
        let mut parameters = parameters.into_iter();
        let inputs = inputs.iter().map(|ty| (*ty, parameters.by_ref().take(fields(ty)).collect())).collect();
        Ok(Self { name: function.sym_name(ir), loc: function.loc(ir), inputs, results: results.into(), returned })
    }
}

fn is_buffer(cx: &Context, ty: Type) -> bool {
    ty.is_tensor(cx) || ty.is_memref(cx)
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
