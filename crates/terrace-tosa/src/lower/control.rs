//! Branches, loops and variables.

use super::Converter;
use super::build::first_element;
use crate::dialect::constants::retyped;
use crate::dialect::types::stored;
use crate::dialect::*;
use terrace_dialects::{bufferization, memref, scf, tensor};
use terrace_ir::Visibility;
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// Lowers a `cond_if` or a `while_loop`. scf takes tensors of any elements, so their types stay as they are.
pub fn graphs(op: Op, b: &mut Builder) -> Result<()> {
    let (types, operands) = (op.result_types(b), op.operands(b).to_vec());
    let [first, second] = [0, 1].map(|index| op.region(b, index));
    let tested = if op.is::<If>(b) { operands[0] } else { yielded(b, first)[0] }.ty(b);
    ensure!(tested.is_ranked(b), "cannot be lowered with an unranked condition");
    let results = if op.is::<If>(b) {
        let condition = first_element(b, operands[0]);
        let branch = |graph: Region| {
            let (types, inputs) = (&types, &operands[1..]);
            move |b: &mut Builder| splice(b, graph, inputs, types)
        };
        scf::build_if(b, condition, branch(first), branch(second)).results(b)
    } else {
        let inits = cast_all(b, &types, &operands);
        let before = |b: &mut Builder, carried: &[Value]| {
            let tensor = splice(b, first, carried, &[tested])[0];
            (first_element(b, tensor), carried.into())
        };
        scf::build_while(b, &inits, before, |b, carried| splice(b, second, carried, &types)).results(b)
    };
    op.replace(b, &results);
    Ok(())
}

fn cast_all(b: &mut Builder, types: &[Type], values: &[Value]) -> Values {
    types.iter().zip(values).map(|(&ty, &value)| tensor::cast_to(b, ty, value)).collect()
}

/// Moves the ops of a graph here, with `inputs` for its arguments, and returns what it yields as `types`.
fn splice(b: &mut Builder, graph: Region, inputs: &[Value], types: &[Type]) -> Values {
    let block = graph.entry(b);
    for (argument, input) in block.arguments(b).into_iter().zip(cast_all(b, &block.argument_types(b), inputs)) {
        argument.replace_uses(b, input);
    }
    let (point, results) = (b.point, yielded(b, graph).to_vec());
    block.ops_without_terminator(b).into_iter().for_each(|op| op.move_to(b, point));
    cast_all(b, types, &results)
}

fn buffer_type(cx: &Context, tensor: Option<Type>) -> Result<Type> {
    let tensor = tensor.filter(|ty| ty.has_static_shape(cx) && stored(cx, ty.element(cx)).width(cx).is_some());
    let tensor = stored(cx, tensor.ok_or_else(|| error!("a variable needs a static shape of numbers to be lowered"))?)
        .signless(cx);
    Ok(Type::memref(cx, tensor.shape(cx), tensor.element(cx)))
}

/// A variable without an initial value starts as zeros.
pub fn variable(op: Variable, rw: &mut Rewriter) -> Result<()> {
    let ty = buffer_type(rw, variable_type(rw, op.var_shape(rw), op.r#type(rw)))?;
    let tensor = Type::tensor(rw, ty.shape(rw), ty.element(rw));
    let initial =
        op.initial_value(rw).map_or(Some(Attr::number(rw.cx, ty.element(rw), 0.0).splat(rw.cx, tensor)), |value| {
            retyped(rw, value, tensor)
        });
    let (initial, name) = (initial.ok_or_else(|| error!("needs an initial value of its own type"))?, op.sym_name(rw));
    let global = memref::Global::build(rw, name, ty);
    global.set_initial_value(rw, initial);
    global.set_visibility(rw, Visibility::Private);
    op.erase(rw);
    Ok(())
}

/// A read is a copy, which a later write leaves alone.
pub fn variable_use(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Values> {
    let name = op.attr(cv, "name").and_then(|name| name.as_name(cv)).ok_or_else(|| error!("it names no variable"))?;
    let declared = cv
        .symbols
        .get(name)
        .and_then(|it| variable_type(cv, it.attr(cv, "var_shape")?, it.attr(cv, "type")?.as_type(cv)?));
    let ty = buffer_type(cv, declared)?;
    let (tensor, global) = (Type::tensor(cv, ty.shape(cv), ty.element(cv)), memref::get_global(cv, ty, name));
    if let [value] = *operands {
        let value = tensor::cast_to(cv, tensor, value);
        bufferization::MaterializeInDestination::build(cv, None, value, global).set_writable(cv, true);
        return Ok(Values::new());
    }
    let copy = memref::Alloc::build(cv, ty, &[], &[]).memref(cv);
    memref::Copy::build(cv, global, copy);
    let held = bufferization::ToTensor::build(cv, tensor, copy);
    held.set_restrict(cv, true);
    Ok(held.results(cv))
}
