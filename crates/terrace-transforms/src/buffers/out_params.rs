//! `buffer-results-to-out-params`.

use crate::bufferize::exits;
use crate::bufferize::loops::{drop_results, remaining};
use terrace_dialects::{func, memref};
use terrace_ir::Visibility;
use terrace_ir::function::{self, Function};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Makes callers allocate the memrefs that private functions return, and pass them as further arguments.
    pub static BUFFER_RESULTS_TO_OUT_PARAMS = "buffer-results-to-out-params" on module, options {
        /// Mark the new arguments with `bufferize.result`.
        add_result_attr: bool,
        /// Use the new argument in place of an allocation of static shape, rather than copy that.
        hoist_static_allocs: bool,
        /// The same for an allocation whose sizes are arguments of the function.
        hoist_dynamic_allocs: bool,
        /// Change public functions too.
        modify_public_functions: bool,
    }, run
}

/// For each result that has become an argument, the arguments that are its dynamic sizes, if that is known.
type Moved = Vec<Option<Option<Vec<usize>>>>;

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    let (cx, ir) = (pass.cx, &mut *pass.ir);
    let named = |body: &Body| -> Vec<Name> {
        body.root().find_all::<func::Constant>(body).iter().map(|it| it.value(body)).collect()
    };
    let used_as_values: HashSet<Name> = ir.bodies().into_iter().flat_map(named).collect();
    let (stubs, mut changed) = (ir.stubs(), HashMap::default());
    for &stub in &stubs {
        let is_chosen = options.modify_public_functions || stub.visibility(ir) != Visibility::Public;
        let name = stub.symbol_name(ir).filter(|name| !used_as_values.contains(name));
        if let Some(name) = name.filter(|_| is_chosen && stub.is::<func::Func>(ir)) {
            changed.insert(name, change_function(cx, stub.home_mut(ir).0, options)?);
        }
    }
    for stub in stubs {
        let (body, root) = stub.home_mut(ir);
        let is_table = root.has(body, Traits::SymbolTable);
        for call in root.find_all::<func::Call>(body).into_iter().filter(|_| !is_table) {
            if let Some(moved) = changed.get(&call.callee(body)) {
                change_call(&mut Builder::before(cx, body, *call), *call, moved)
                    .map_err(|error| call.blame(body, error))?;
            }
        }
    }
    Ok(())
}

/// The allocation that the caller can make in place of the function, and the arguments that are its sizes.
fn hoistable(ir: &Body, returned: Value, options: &Options) -> Option<(Op, Vec<usize>)> {
    let (alloc, entry) = (returned.defined_by::<memref::Alloc>(ir)?, ir.root().region(ir, 0).entry(ir));
    let is_wanted =
        if alloc.operands(ir).is_empty() { options.hoist_static_allocs } else { options.hoist_dynamic_allocs };
    let is_freed = returned.users(ir).any(|user| user.is::<memref::Dealloc>(ir));
    (is_wanted && !is_freed && alloc.block(ir) == Some(entry)).then_some(())?;
    let position = |size: &Value| entry.arguments(ir).iter().position(|argument| argument == size);
    Some((*alloc, alloc.operands(ir).iter().map(position).collect::<Option<_>>()?))
}

fn change_function(cx: &Context, ir: &mut Body, options: &Options) -> Result<Moved> {
    let function = func::Func::wrap(ir.root());
    let ((mut inputs, results), returns, loc) = (function.signature(ir), exits(ir, *function), function.loc(ir));
    let dicts = |list, count| {
        Vec::from_iter((0..count).map(|at| function::attrs_at(ir, *function, list, at).unwrap_or(Attr::dict(cx, []))))
    };
    let (mut input_attrs, result_attrs) = (dicts("arg_attrs", inputs.len()), dicts("res_attrs", results.len()));
    let (mut moved, mut outputs, mut kept) = (Moved::new(), Vec::new(), (Types::new(), Vec::new()));
    for (index, (&ty, attrs)) in results.iter().zip(result_attrs).enumerate() {
        if !RankedMemRef.accepts(cx, ty) {
            kept.0.push(ty);
            kept.1.push(attrs);
            moved.push(None);
            outputs.push(None);
            continue;
        }
        if ty.layout(cx).is_some() && !memref::can_cast(cx, plain(cx, ty), ty) {
            return Err(function.error(ir, format!("returns a {}, which a caller cannot allocate", ty.show(cx))));
        }
        let mark = options.add_result_attr.then(|| (Name::new(cx, "bufferize.result"), Attr::UNIT));
        input_attrs.push(Attr::dict(cx, attrs.as_dict(cx).into_iter().flatten().copied().chain(mark)));
        inputs.push(ty);
        let output = function.body(ir).first_block(ir).map(|entry| entry.add_argument(ir, ty, loc));
        let mut sizes = ty.has_static_shape(cx).then(Vec::new);
        for (end, output) in returns.iter().filter_map(|&end| Some((end, output?))) {
            let returned = end.operand(ir, index);
            match hoistable(ir, returned, options).filter(|_| returns.len() == 1) {
                Some((alloc, positions)) => {
                    alloc.replace(ir, &[output]);
                    sizes = Some(positions);
                }
                None => _ = memref::Copy::build(&mut Builder::before(cx, ir, end), returned, output),
            }
        }
        moved.push(Some(sizes));
        outputs.push(output);
    }
    returns.into_iter().for_each(|end| end.set_operands(ir, &remaining(end.operands(ir), &outputs)));
    function.set_function_type(ir, Type::function(cx, &inputs, &kept.0));
    function.set(ir, func::Func::ARG_ATTRS, function::attrs_list(cx, input_attrs));
    function.set(ir, func::Func::RES_ATTRS, function::attrs_list(cx, kept.1));
    Ok(moved)
}

/// The same memref without its layout.
fn plain(cx: &Context, ty: Type) -> Type {
    let (shape, element, space) = (ty.shape(cx).into(), ty.element(cx), ty.memory_space(cx));
    Type::new(cx, TypeData::MemRef { shape, element, layout: None, space })
}

fn change_call(b: &mut Builder, call: Op, moved: &Moved) -> Result<()> {
    let (mut operands, mut replaced) = (call.operands(b).to_vec(), Vec::new());
    for (ty, sizes) in call.result_types(b).into_iter().zip(moved) {
        let Some(sizes) = sizes else {
            replaced.push(None);
            continue;
        };
        let sizes = sizes.as_ref().ok_or_else(|| error!("would have to allocate a {} of unknown size", ty.show(b)))?;
        let (dense, sizes): (_, Values) = (plain(b.cx, ty), sizes.iter().map(|&at| operands[at]).collect());
        let buffer = memref::alloc(b, dense, &sizes, &[]);
        operands.push(memref::cast_to(b, ty, buffer));
        replaced.push(operands.last().copied());
    }
    if operands.len() > call.operands(b).len() {
        call.set_operands(b, &operands);
        ["arg_attrs", "res_attrs"].into_iter().for_each(|list| call.set_attr(b, list, None));
        drop_results(b, call, &replaced);
    }
    Ok(())
}
