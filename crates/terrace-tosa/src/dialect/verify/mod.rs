//! The rules that signatures cannot state. What only a lowering needs is checked there, and the limits of a target by
//! `tosa-validate`.

mod control;
mod movement;
mod numeric;
mod windows;

pub use control::*;
pub use movement::*;
pub use numeric::*;
pub use windows::*;

use super::constants::{constant_integers, is_zero, splat};
use super::types::{int_width, length_of, shape_of, stored, stored_element};
use super::{ConstShape, DIALECT, Dim, Shape, SliceShape, infer};
use terrace_ir::compatible_shapes;
use terrace_ir::prelude::*;

fn show(shape: &[i64]) -> String {
    let sizes: Vec<String> =
        shape.iter().map(|&size| if size == DYNAMIC { "?".into() } else { size.to_string() }).collect();
    format!("[{}]", sizes.join(", "))
}

fn same_elements(ir: &Body, first: Value, second: Value) -> Result<()> {
    let (first, second) = (first.ty(ir).element(ir), second.ty(ir).element(ir));
    ensure!(first == second, "needs one element type, but has {} and {}", first.show(ir), second.show(ir));
    Ok(())
}

fn same_size(what: &str, sizes: &[i64]) -> Result<i64> {
    let size = sizes.iter().copied().fold(DYNAMIC, infer::either);
    ensure!(sizes.iter().all(|&other| other == size || other == DYNAMIC), "needs one {what}, but has {}", show(sizes));
    Ok(size)
}

fn expect_shape(ir: &Body, result: Value, expected: &[i64]) -> Result<()> {
    let shape = shape_of(ir, result).unwrap_or(expected);
    ensure!(compatible_shapes(shape, expected), "must give the shape {}, not {}", show(expected), show(shape));
    Ok(())
}

/// The results have the shapes that follow from the operands.
pub(crate) fn inferred_shape(op: Op, ir: &Body) -> Result<()> {
    let check = |result| {
        infer::result_shape(ir, op, result).map_or(Ok(()), |shape| expect_shape(ir, op.result(ir, result), &shape))
    };
    (0..op.result_count(ir)).try_for_each(check)
}

pub fn keeps_elements(op: Op, ir: &Body) -> Result<()> {
    same_elements(ir, op.operand(ir, 0), op.result(ir, 0))
}

pub fn keeps_shape(op: Op, ir: &Body) -> Result<()> {
    shape_of(ir, op.operand(ir, 0)).map_or(Ok(()), |shape| expect_shape(ir, op.result(ir, 0), shape))
}

fn same_rank(ir: &Body, values: &[Value]) -> Result<()> {
    let ranks: Vec<i64> = values.iter().filter_map(|&value| Some(shape_of(ir, value)?.len() as i64)).collect();
    same_size("rank", &ranks).map(drop)
}

pub fn keeps_rank(op: Op, ir: &Body) -> Result<()> {
    same_rank(ir, &[op.operand(ir, 0), op.result(ir, 0)])
}

pub fn axis(op: Op, ir: &Body) -> Result<()> {
    let axis = op.attr(ir, "axis").and_then(|axis| axis.as_i64(ir)).unwrap_or_default();
    ensure!(axis >= 0, "cannot have the negative axis {axis}");
    let kept = op.results(ir).into_iter().filter(|_| !op.is::<super::ArgMax>(ir));
    for shape in op.operands(ir).iter().copied().chain(kept).filter_map(|value| shape_of(ir, value)) {
        ensure!(axis < shape.len() as i64, "has the axis {axis}, which a tensor of rank {} lacks", shape.len());
    }
    Ok(())
}

/// A zero point has the type that stores its tensor's elements, and only 8-bit integers may have one but zero.
fn zero_point(ir: &Body, tensor: Value, zero_point: Value) -> Result<()> {
    let (element, given) = (stored_element(ir, tensor), stored_element(ir, zero_point));
    ensure!(element == given, "needs a zero point of type {}, not {}", element.show(ir), given.show(ir));
    let is_allowed =
        int_width(ir, element) == Some(8) || splat(ir, zero_point).is_none_or(|number| is_zero(ir, number));
    ensure!(is_allowed, "needs the zero point 0 for {}: only 8-bit integers can have another", element.show(ir));
    Ok(())
}

pub fn constant(op: super::Const, ir: &Body) -> Result<()> {
    let (held, ty) = (op.values(ir).ty(ir).unwrap_or(Type::NONE), op.output(ir).ty(ir));
    ensure!(
        held.is_tensor(ir) && held.ranked_shape(ir) == ty.ranked_shape(ir),
        "cannot give a {} as a {}",
        held.show(ir),
        ty.show(ir)
    );
    let (element, wanted) = (held.element(ir), ty.element(ir));
    let fits =
        element == wanted || element == stored(ir, wanted) || element == Type::I8 && wanted.is::<super::MxInt8>(ir);
    ensure!(fits, "must hold elements of type {}, not {}", stored(ir, wanted).show(ir), element.show(ir));
    Ok(())
}

pub fn shape_operands(op: Op, ir: &Body) -> Result<()> {
    for shape in op.operands(ir).iter().filter(|operand| operand.ty(ir).is::<Shape>(ir)) {
        let is_resolved = shape.defining_op(ir).is_some_and(|source| source.def(ir).dialect == &DIALECT);
        ensure!(is_resolved, "needs each shape to come from one of TOSA's ops on shapes, such as 'tosa.const_shape'");
    }
    Ok(())
}

pub fn const_shape(op: ConstShape, ir: &Body) -> Result<()> {
    let (held, length) = (op.values(ir).ty(ir).unwrap_or(Type::NONE), length_of(ir, op.output(ir)) as i64);
    let fits = held.shape(ir) == [length] || length == 0 && held.shape(ir) == [1];
    ensure!(fits, "needs a list of {length} numbers, not a {}", held.show(ir));
    Ok(())
}

pub fn shape_length(op: Op, ir: &Body) -> Result<()> {
    let wanted = if op.is::<Dim>(ir) { 1 } else { op.operands(ir).iter().map(|&shape| length_of(ir, shape)).sum() };
    ensure!(length_of(ir, op.result(ir, 0)) == wanted, "must give a !tosa.shape<{wanted}>");
    Ok(())
}

pub fn slice_shape(op: SliceShape, ir: &Body) -> Result<()> {
    let [start, size] = [op.start(ir), op.size(ir)].map(|value| constant_integers(ir, value)?.first().copied());
    ensure!(start.is_none_or(|start| start >= 0), "cannot start before the first number");
    let Some(size) = size else { return Ok(()) };
    ensure!(
        size > 0 && size == length_of(ir, op.output(ir)) as i64,
        "needs a positive size that is its result's, not {size}"
    );
    ensure!(
        start.is_none_or(|start| start + size <= length_of(ir, op.input(ir)) as i64),
        "reaches past the end of its input"
    );
    Ok(())
}

/// Whether the op's own rules still hold, now that more may be known of its operands. Only then can its shape be inferred.
pub fn still_holds(ir: &Body, op: Op) -> bool {
    let def = op.def(ir);
    let fits = |(field, &operand): (&terrace_ir::dialect::ValueField, &Value)| match field.rule {
        terrace_ir::dialect::TypeRule::Satisfies(class) => class.accepts(ir, operand.ty(ir)),
        _ => true,
    };
    def.operands.iter().zip(op.operands(ir)).all(fits) && def.verify.iter().all(|check| check(op, ir).is_ok())
}
