//! `spirv-lower-abi-attrs`.

use crate::dialect::*;
use crate::layout;
use crate::requirements::Allowed;
use terrace_ir::function;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Makes an entry point of each function with a `spirv.entry_point_abi`.
    ///
    /// For a shader, each argument becomes a global variable that is bound as its `spirv.interface_var_abi` says.
    pub static LOWER_ABI_ATTRS = "spirv-lower-abi-attrs" on "spirv.module", run
}

fn run(pass: &mut PassContext) -> Result<()> {
    let (cx, block) = (pass.cx, pass.ir.root().region(pass.ir, 0).first_block(pass.ir));
    let allowed = Allowed::new(cx, super::required_target_env(pass)?);
    let abi = |op: Op| Some((op, op.attr(pass.ir, ENTRY_POINT_ABI)?.cast::<EntryPointAbi>(cx)?));
    let functions = pass.ir.stubs().into_iter().filter(|op| op.is::<Func>(pass.ir) && !op.is_declaration(pass.ir));
    let entries: Vec<(Op, EntryPointAbi)> = functions.filter_map(abi).collect();
    let Some(block) = block.filter(|_| !entries.is_empty()) else { return Ok(()) };
    let Some(model) = allowed.execution_model(cx) else {
        return Err(pass.ir.root().error(pass.ir, "needs a target with the capability Shader or Kernel"));
    };
    for &(function, _) in &entries {
        if model == ExecutionModel::GLCompute {
            let symbols = pass.symbols.clone();
            bind_arguments(&mut Builder::before(cx, pass.ir, function), function, &symbols)
                .map_err(|error| function.blame(pass.ir, error))?;
        }
    }
    pass.refresh_symbols();
    for (function, abi) in entries {
        let interface = interface(pass.ir, &pass.symbols, function, allowed.reaches(Version::V1_4));
        let (name, loc) = (function.symbol_name(pass.ir).unwrap_or_else(|| Name::new(cx, "")), function.loc(pass.ir));
        let mut b = Builder::new(cx, pass.ir, Point::End(block), loc);
        EntryPoint::build(&mut b, model, name, interface);
        let left = execution_modes(&mut b, name, abi, &allowed);
        let (body, function) = function.home_mut(pass.ir);
        function.set_attr(body, ENTRY_POINT_ABI, left);
    }
    Ok(())
}

/// Builds the modes that the target has, and returns what is left of the attribute.
fn execution_modes(b: &mut Builder, function: Name, abi: EntryPointAbi, allowed: &Allowed) -> Option<Attr> {
    let cx = b.cx;
    let mut build = |mode, values: Vec<i64>| {
        allowed.has_mode(cx, mode).then(|| ExecutionModeOp::build(b, function, mode, values)).is_none()
    };
    let workgroup = abi.workgroup_size(cx).filter(|sizes| build(ExecutionMode::LocalSize, sizes.to_vec()));
    let subgroup = abi.subgroup_size(cx).filter(|&size| build(ExecutionMode::SubgroupSize, vec![size]));
    let width = abi.target_width(cx).filter(|&width| build(ExecutionMode::SignedZeroInfNanPreserve, vec![width]));
    (workgroup.is_some() || subgroup.is_some() || width.is_some())
        .then(|| *EntryPointAbi::new(cx, workgroup, subgroup, width))
}

/// Builds a variable for each argument, and has the function use those instead.
fn bind_arguments(b: &mut Builder, stub: Op, symbols: &Symbols) -> Result<()> {
    let cx = b.cx;
    let (body, function) = stub.home(b);
    let (name, entry) = (Func::wrap(function).sym_name(body).text(cx), function.region(body, 0).entry(body));
    let mut variables = Vec::new();
    for (index, ty) in entry.argument_types(body).into_iter().enumerate() {
        let abi = function::attrs_at(body, function, "arg_attrs", index)
            .and_then(|attrs| attrs.entry(cx, INTERFACE_VAR_ABI)?.cast(cx));
        let abi: InterfaceVarAbi = abi.ok_or_else(|| error!("needs a '{INTERFACE_VAR_ABI}' on argument {index}"))?;
        let variable = Name::new(cx, &format!("{name}_arg_{index}"));
        ensure!(
            symbols.get(variable).is_none(),
            "needs the name @{} for a variable, but it is taken",
            variable.text(cx)
        );
        variables.push((variable, variable_type(cx, ty, abi)?, abi));
    }
    for &(name, ty, abi) in &variables {
        let variable = GlobalVariable::build(b, name, ty);
        variable.set_descriptor_set(b, abi.descriptor_set(cx));
        variable.set_binding(b, abi.binding(cx));
    }

    let (loc, (body, function)) = (b.loc, stub.home_mut(b));
    let (arguments, start) = (entry.arguments(body), Point::start(body, entry));
    let mut b = Builder::new(cx, body, start, loc);
    for (argument, (name, ty, _)) in arguments.into_iter().zip(variables) {
        let mut value = mlir_addressof(&mut b, ty, name);
        if !Pointer.accepts(cx, argument.ty(&b)) {
            let first = int_constant(&mut b, Type::I32, 0);
            let member = access_chain(&mut b, value, &[first]);
            value = load(&mut b, member);
        }
        argument.replace_uses(&mut b, value);
        retype_chains(&mut b, value);
    }
    entry.retain_arguments(&mut b, |_| false);
    let results = Func::wrap(function).function_type(&b).as_function(cx).unwrap_or_default().1;
    Func::wrap(function).set_function_type(&mut b, Type::function(cx, &[], results));
    function.set(&mut b, Func::ARG_ATTRS, None);
    Ok(())
}

/// A scalar or a vector is wrapped in a struct, and a struct in a buffer gets its layout.
fn variable_type(cx: &Context, argument: Type, abi: InterfaceVarAbi) -> Result<Type> {
    let (pointee, class) = match (argument.cast::<PointerType>(cx), abi.storage_class(cx)) {
        (Some(pointer), _) => (pointer.pointee(cx), pointer.storage_class(cx)),
        (None, Some(class)) if Scalars.accepts(cx, argument) => (struct_of(cx, &[argument], &[]), class),
        _ => bail!(
            "can bind a pointer, or a scalar or vector that says its storage class, but not {}",
            argument.show(cx)
        ),
    };
    let lacks_layout = pointee.cast::<StructType>(cx).is_some_and(|record| record.offsets(cx).is_empty());
    Ok(pointer_to(
        cx,
        if lacks_layout && layout::is_explicit(class) { layout::laid_out(cx, pointee)? } else { pointee },
        class,
    ))
}

/// Gives the pointers into a variable the types that its layout has brought.
fn retype_chains(ir: &mut Body, pointer: Value) {
    let mut pending = vec![pointer];
    while let Some(pointer) = pending.pop() {
        let chains: Vec<Op> = pointer.users(ir).filter(|user| user.is::<AccessChain>(ir)).collect();
        for chain in chains {
            let types = AccessChain::def().infer.and_then(|infer| infer(chain, ir).ok()).unwrap_or_default();
            chain.results(ir).into_iter().zip(types).for_each(|(result, ty)| result.set_type(ir, ty));
            pending.push(chain.result(ir, 0));
        }
    }
}

/// The variables that a function and those that it calls use. Before SPIR-V 1.4, only inputs and outputs are listed.
fn interface(ir: &Body, symbols: &Symbols, entry: Op, lists_all: bool) -> Vec<Attr> {
    let (mut variables, mut seen, mut pending) = (Vec::new(), HashSet::default(), vec![entry]);
    while let Some(function) = pending.pop() {
        let (body, function) = function.home(ir);
        for op in function.walk(body) {
            if let Some(call) = op.cast::<FunctionCall>(body).filter(|call| seen.insert(call.callee(body))) {
                pending.extend(symbols.get(call.callee(body)).map(|callee| callee.op));
            } else if let Some(address) =
                op.cast::<AddressOf>(body).filter(|address| seen.insert(address.variable(body)))
            {
                let class = storage_class(ir, address.pointer(body).ty(body));
                let is_listed = lists_all || matches!(class, Some(StorageClass::Input | StorageClass::Output));
                variables.extend(op.get(body, AddressOf::VARIABLE).filter(|_| is_listed));
            }
        }
    }
    variables
}
