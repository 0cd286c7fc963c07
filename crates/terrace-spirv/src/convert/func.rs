//! Functions, calls and returns.

use super::*;
use terrace_dialects::func;
use terrace_ir::function::Function;
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns =
    conversions![func::Func => plain_function, func::Call => call, func::Return => leave];

fn plain_function(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let state = converted(op, cv)?;
    cv.replace_root(state);
    Ok(())
}

/// Converts the arguments of a function's blocks, and returns the `spirv.func` that is to take its body.
pub(super) fn converted(op: Op, cv: &mut SpirvConverter) -> Result<OpState> {
    let cx = cv.cx;
    let (inputs, results) = op.interface::<dyn Function>(cv).map(|function| function.signature(cv)).unwrap_or_default();
    ensure!(results.len() <= 1, "a function of SPIR-V has one result at most");
    let ty = Type::function(cx, &cv.types(&inputs)?, &cv.types(&results)?);
    let is_kept_apart = op.attr(cv, "no_inline").is_some();
    let control = if is_kept_apart { spirv::FunctionControl::DONT_INLINE } else { spirv::FunctionControl::NONE };
    let mut state = OpState::new(spirv::Func::def(), op.loc(cv));
    state.add_attrs(cx, op.discardable_attrs(cv).iter().copied());
    let kept = ["sym_name", "sym_visibility", "arg_attrs", "res_attrs"];
    state.add_attrs(cx, kept.into_iter().filter_map(|name| Some((Name::new(cx, name), op.attr(cv, name)?))));
    state.set(spirv::Func::FUNCTION_TYPE, ty.to_attr(cx));
    state.set(spirv::Func::FUNCTION_CONTROL, spirv::FunctionControl::make(cx, control));
    if let Some(name) = op.symbol_name(cv).filter(|_| op.is_declaration(cv)) {
        let linkage = spirv::LinkageAttributes::new(cx, name.text(cx), spirv::LinkageType::Import);
        state.set(spirv::Func::LINKAGE_ATTRIBUTES, *linkage);
    }
    op.region(cv, 0).first_block(cv).map_or(Ok(()), |entry| cv.convert_block(entry))?;
    Ok(state)
}

fn call(op: func::Call, cv: &mut SpirvConverter) -> Result<()> {
    let (arguments, results, callee) = (cv.operands(*op), cv.types(&op.result_types(cv))?, op.callee(cv));
    ensure!(results.len() <= 1, "a function of SPIR-V has one result at most");
    let results = spirv::FunctionCall::build(cv, results.first().copied(), &arguments, callee).results(cv);
    finish(cv, op, &results)
}

pub(super) fn leave(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    ensure!(cv.root().is::<spirv::Func>(cv), "its function was not converted");
    match cv.operands(op).first() {
        Some(&value) => _ = spirv::ReturnValue::build(cv, value),
        None => _ = spirv::Return::build(cv),
    }
    finish(cv, op, &[])
}
