//! The ops whose region combines two scalars for each input.

use super::control::returned_types;
use super::window::Window;
use super::{distinct_dims, one_each, shape_of, sizes_at};
use crate::dialect::{Reduce, ReduceWindow, SelectAndScatter, Sort, other_dims};
use terrace_dialects::quant::Uniform;
use terrace_ir::prelude::*;

/// Whether elements of type `from` can be widened to `to` for combining.
fn is_promotable(cx: &Context, from: Type, to: Type) -> bool {
    if let [Some(from), Some(to)] = [from, to].map(|ty| ty.cast::<Uniform>(cx)) {
        return from.expressed(cx) == to.expressed(cx) && from.storage(cx).width <= to.storage(cx).width;
    }
    match (from.complex_part(cx), to.complex_part(cx)) {
        (Some(from), Some(to)) => is_promotable(cx, from, to),
        (None, None) => {
            from.is_float(cx) == to.is_float(cx)
                && (from == Type::I1) == (to == Type::I1)
                && from.width(cx).zip(to.width(cx)).is_some_and(|(from, to)| from <= to)
        }
        _ => false,
    }
}

/// Checks that the `inputs` are alike, and that `region` combines their elements with those of `partners`. Gives a
/// tensor of `shape` for each of the region's results.
pub fn combined(ir: &Body, region: Region, inputs: &[Value], partners: &[Value], shape: &[i64]) -> Result<Types> {
    let alike = inputs.iter().all(|input| input.ty(ir).has_compatible_shape(ir, inputs[0].ty(ir)));
    ensure!(alike, "needs inputs of one shape");
    let (arguments, returned) = (region.entry(ir).argument_types(ir), returned_types(ir, region)?);
    ensure!(returned.len() == inputs.len(), "needs its region to give {} values, not {}", inputs.len(), returned.len());
    ensure!(
        arguments[..] == [&returned[..], &returned[..]].concat(),
        "needs its region to take {} twice over",
        ir.show_types(&returned)
    );
    for ((input, partner), &scalar) in inputs.iter().zip(partners).zip(&returned) {
        ensure!(RankedTensor.accepts(ir, scalar), "needs its region to work on tensors");
        let is_part_of = |whole: &[i64]| {
            let mut sizes = whole.iter();
            scalar.shape(ir).iter().all(|&size| sizes.any(|&other| terrace_ir::compatible_sizes(size, other)))
        };
        let has_windows = region.parent(ir).is_some_and(|op| op.is::<ReduceWindow>(ir));
        let is_part = is_part_of(if has_windows { shape_of(ir, *input) } else { shape });
        ensure!(is_part, "needs its region to work on scalars, or on parts of its results");
        for element in [input, partner].map(|value| value.ty(ir).element(ir)) {
            ensure!(
                is_promotable(ir, element, scalar.element(ir)),
                "cannot combine elements of {} as {}",
                element.show(ir),
                scalar.show(ir)
            );
        }
    }
    Ok(returned.iter().map(|scalar| scalar.with_shape(ir, shape)).collect())
}

pub fn first_shape<'a>(ir: &'a Body, inputs: &[Value]) -> Result<&'a [i64]> {
    inputs.first().map(|&input| shape_of(ir, input)).ok_or_else(|| error!("needs at least one input"))
}

/// Checks that the region's values begin as the initial ones.
fn starts_from(ir: &Body, region: Region, initial: &[Value]) -> Result<()> {
    let fits = initial
        .iter()
        .zip(region.arguments(ir))
        .all(|(init, argument)| init.ty(ir).has_compatible_shape(ir, argument.ty(ir)));
    ensure!(fits, "needs initial values of the shapes that its region takes");
    Ok(())
}

pub fn reduce(op: Reduce, ir: &Body) -> Result<Types> {
    let shape = first_shape(ir, &op.inputs(ir))?;
    starts_from(ir, op.body(ir), &op.init_values(ir))?;
    distinct_dims("its dimensions (C4, C5)", op.dimensions(ir), shape.len())?;
    combined(
        ir,
        op.body(ir),
        &op.inputs(ir),
        &op.init_values(ir),
        &sizes_at(shape, other_dims(shape.len(), op.dimensions(ir))),
    )
}

pub fn reduce_window(op: ReduceWindow, ir: &Body) -> Result<Types> {
    let shape = first_shape(ir, &op.inputs(ir))?;
    starts_from(ir, op.body(ir), &op.init_values(ir))?;
    one_each("its window_dimensions (C4)", op.window_dimensions(ir), shape.len())?;
    let places = Window::of_reduction(op, ir)?
        .iter()
        .zip(shape)
        .map(|(window, &size)| window.places(size))
        .collect::<Result<Vec<_>>>()?;
    combined(ir, op.body(ir), &op.inputs(ir), &op.init_values(ir), &places)
}

/// Checks that `region` takes two elements of each input, and gives a truth.
fn compares(ir: &Body, region: Region, inputs: &[Value]) -> Result<()> {
    let scalars: Types = inputs.iter().flat_map(|input| [Type::tensor(ir, &[], input.ty(ir).element(ir)); 2]).collect();
    ensure!(region.entry(ir).argument_types(ir) == scalars, "needs a region that compares {}", ir.show_types(&scalars));
    ensure!(
        returned_types(ir, region)?[..] == [Type::tensor(ir, &[], Type::I1)],
        "needs a region that gives one tensor<i1>"
    );
    Ok(())
}

pub fn select_and_scatter(op: SelectAndScatter, ir: &Body) -> Result<Types> {
    let (shape, source) = (shape_of(ir, op.operand(ir)), op.source(ir));
    compares(ir, op.select(ir), &[op.operand(ir)])?;
    let places = Window::of_selection(op, ir)?
        .iter()
        .zip(shape)
        .map(|(window, &size)| window.places(size))
        .collect::<Result<Vec<_>>>()?;
    let expected = op.operand(ir).ty(ir).with_shape(ir, &places);
    ensure!(super::compatible(ir, source.ty(ir), expected), "needs its source to be {} (C1, C2)", expected.show(ir));
    combined(ir, op.scatter(ir), &[source], &[op.init_value(ir)], shape)
}

pub fn sort(op: Sort, ir: &Body) -> Result<Types> {
    let (inputs, dimension) = (op.inputs(ir), op.dimension(ir));
    let rank = first_shape(ir, &inputs)?.len() as i64;
    ensure!(
        inputs.iter().all(|input| input.ty(ir).has_compatible_shape(ir, inputs[0].ty(ir))),
        "needs inputs of one shape (C3)"
    );
    ensure!((-rank..rank).contains(&dimension), "cannot sort along dimension {dimension} of {rank} (C4)");
    compares(ir, op.comparator(ir), &inputs)?;
    Ok(op.operand_types(ir))
}
