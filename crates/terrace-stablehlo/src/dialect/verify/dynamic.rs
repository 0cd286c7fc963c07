//! The ops whose sizes are computed. Where those are constants, they must agree with the types.

use super::shape::padded_shape;
use super::{distinct_dims, result_has_shape, shape_of};
use crate::dialect::*;
use terrace_ir::compatible_sizes;
use terrace_ir::prelude::*;

/// Checks that a tensor holds `count` numbers, and gives them if it is a constant.
pub fn known_numbers(ir: &Body, what: &str, list: Value, count: usize) -> Result<Option<Vec<i64>>> {
    ensure!(shape_of(ir, list) == [count as i64], "needs {count} numbers in {what}, not {}", list.ty(ir).show(ir));
    let constant = list.defining_op(ir).and_then(|op| op.constant_value(ir));
    let dense = constant.and_then(|value| value.as_dense(ir)).filter(|dense| dense.len(ir) == count);
    Ok(dense.and_then(|dense| dense.ints(ir)?.map(|number| number.to_i64()).collect()))
}

/// Checks that `sizes` can be the shape of the op's result.
pub fn output_shape(op: Op, ir: &Body, sizes: Value) -> Result<()> {
    let result = op.result(ir, 0).ty(ir);
    let Some(sizes) = known_numbers(ir, "its shape", sizes, result.rank(ir))? else { return Ok(()) };
    let fits = sizes.iter().zip(result.shape(ir)).all(|(&size, &other)| size >= 0 && compatible_sizes(size, other));
    ensure!(fits, "cannot give {} the shape {sizes:?}", result.show(ir));
    Ok(())
}

pub fn get_dimension_size(op: GetDimensionSize, ir: &Body) -> Result<()> {
    distinct_dims("its dim (C1)", &[op.dimension(ir)], shape_of(ir, op.operand(ir)).len()).map(drop)
}

pub fn set_dimension_size(op: SetDimensionSize, ir: &Body) -> Result<()> {
    let mut shape = shape_of(ir, op.operand(ir)).to_vec();
    let dim = distinct_dims("its dim", &[op.dimension(ir)], shape.len())?[0];
    let (room, size) = (shape[dim], shape_of(ir, op.result(ir)).get(dim).copied().unwrap_or(DYNAMIC));
    ensure!(room == DYNAMIC || size <= room, "cannot make a size of {room} grow to {size}");
    shape[dim] = DYNAMIC;
    result_has_shape(*op, ir, &shape)
}

pub fn iota(op: DynamicIota, ir: &Body) -> Result<()> {
    super::shape::counts_along(ir, op.result(ir).ty(ir), op.iota_dimension(ir))?;
    output_shape(*op, ir, op.output_shape(ir))
}

pub fn broadcast_in_dim(op: DynamicBroadcastInDim, ir: &Body) -> Result<()> {
    let hints = [op.known_expanding_dimensions(ir), op.known_nonexpanding_dimensions(ir)];
    let hints = hints.map(Option::unwrap_or_default).concat();
    distinct_dims("its hints (C8, C9, C10)", &hints, shape_of(ir, op.operand(ir)).len())?;
    output_shape(*op, ir, op.output_dimensions(ir))
}

pub fn reshape(op: DynamicReshape, ir: &Body) -> Result<()> {
    output_shape(*op, ir, op.output_shape(ir))?;
    let sizes = known_numbers(ir, "its shape", op.output_shape(ir), shape_of(ir, op.result(ir)).len())?;
    if let (Some(sizes), Some(count)) = (sizes, op.operand(ir).ty(ir).element_count(ir)) {
        let product = sizes.iter().fold(1i64, |product, &size| product.saturating_mul(size));
        ensure!(product == count, "cannot give {count} elements the shape {sizes:?} (C2)");
    }
    Ok(())
}

/// The op's last three operands, if all are constants.
fn amounts(op: Op, ir: &Body) -> Result<Option<Vec<Vec<i64>>>> {
    let (operands, rank) = (op.operands(ir), shape_of(ir, op.operand(ir, 0)).len());
    let lists = operands[operands.len() - 3..].iter().map(|&list| known_numbers(ir, "each list", list, rank));
    Ok(lists.collect::<Result<Vec<_>>>()?.into_iter().collect())
}

pub fn amounts_for_each_dimension(op: Op, ir: &Body) -> Result<()> {
    amounts(op, ir)?;
    let types = op.operand_types(ir);
    ensure!(types[types.len() - 3..].is_sorted_by(|a, b| a == b), "needs its three lists to be of one type");
    result_has_shape(op, ir, &vec![DYNAMIC; shape_of(ir, op.operand(ir, 0)).len()])
}

pub fn pad(op: DynamicPad, ir: &Body) -> Result<()> {
    let [source, filler] = [op.operand(ir), op.padding_value(ir)].map(|value| value.ty(ir).element(ir));
    ensure!(source == filler, "needs a padding value of its operand's element type (C1)");
    let Some(lists) = amounts(*op, ir)? else { return Ok(()) };
    result_has_shape(*op, ir, &padded_shape(shape_of(ir, op.operand(ir)), [&lists[0], &lists[1], &lists[2]])?)
}
