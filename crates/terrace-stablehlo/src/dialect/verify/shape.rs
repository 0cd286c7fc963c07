//! The ops that move elements without computing.

use super::{distinct_dims, keeps_elements, named, one, one_each, shape_of, sizes_at};
use crate::dialect::*;
use terrace_dialects::quant::{Uniform, stored_type};
use terrace_ir::prelude::*;
use terrace_ir::{compatible_shapes, compatible_sizes, dynamic_add};

fn reshaped(ir: &Body, value: Value, shape: &[i64]) -> Result<Types> {
    one(Type::tensor(ir, shape, value.ty(ir).element(ir)))
}

pub fn iota(op: Iota, ir: &Body) -> Result<()> {
    counts_along(ir, op.output(ir).ty(ir), op.iota_dimension(ir))
}

pub fn counts_along(ir: &Body, ty: Type, dimension: i64) -> Result<()> {
    ensure!(ty.element(ir) != Type::I1, "cannot count in booleans");
    ensure!(types::axis(ir, ty).is_none(), "cannot count with scales along an axis");
    distinct_dims("its iota_dimension (C1)", &[dimension], ty.rank(ir)).map(drop)
}

pub fn bitcast(op: BitcastConvert, ir: &Body) -> Result<()> {
    let (from, to) = (op.operand(ir).ty(ir), op.result(ir).ty(ir));
    let [from_part, to_part] = [from, to].map(|ty| ty.element(ir).complex_part(ir));
    ensure!(from_part.is_some() == to_part.is_some(), "cannot cast between real and complex elements (C2)");
    let bits = |ty: Type, part: Option<Type>| {
        i64::from(part.unwrap_or(stored_type(ir, ty).element(ir)).width(ir).unwrap_or(1))
    };
    let mut sides = [(bits(from, from_part), from.shape(ir)), (bits(to, to_part), to.shape(ir))];
    sides.sort_by_key(|side| side.0);
    let [(narrow, narrow_shape), (wide, wide_shape)] = sides;
    let expected: Vec<i64> = wide_shape.iter().copied().chain((narrow != wide).then_some(wide / narrow)).collect();
    ensure!(
        wide % narrow == 0 && compatible_shapes(narrow_shape, &expected),
        "cannot cast {} to {} (C1)",
        from.show(ir),
        to.show(ir)
    );
    Ok(())
}

pub fn broadcast_in_dim(op: Op, ir: &Body) -> Result<()> {
    keeps_elements(op, ir)?;
    let (from, to) = (shape_of(ir, op.operand(ir, 0)), shape_of(ir, op.result(ir, 0)));
    let dims = named::<I64Array>(op, ir, "broadcast_dimensions").unwrap_or_default();
    one_each("its dims (C2)", dims, from.len())?;
    for (&size, dim) in from.iter().zip(distinct_dims("its dims (C3, C4)", dims, to.len())?) {
        ensure!(size == 1 || compatible_sizes(size, to[dim]), "cannot stretch a size of {size} to {} (C5)", to[dim]);
    }
    Ok(())
}

pub fn reshape(op: Op, ir: &Body) -> Result<()> {
    keeps_elements(op, ir)?;
    if let [Some(from), Some(to)] = [op.operand(ir, 0), op.result(ir, 0)].map(|value| value.ty(ir).element_count(ir)) {
        ensure!(from == to, "cannot make {to} elements of {from} (C2)");
    }
    Ok(())
}

pub fn transpose(op: Transpose, ir: &Body) -> Result<Types> {
    let shape = shape_of(ir, op.operand(ir));
    one_each("its dims (C2)", op.permutation(ir), shape.len())?;
    let (element, sizes) = (
        op.operand(ir).ty(ir).element(ir),
        sizes_at(shape, distinct_dims("its dims (C2)", op.permutation(ir), shape.len())?),
    );
    // The axis of its scales moves too.
    let moved = element.cast::<Uniform>(ir).and_then(|it| {
        let axis = op.permutation(ir).iter().position(|&dim| Some(dim) == it.axis(ir))? as i64;
        Some(*Uniform::new(ir, it.storage(ir), it.expressed(ir), it.scales(ir), it.zero_points(ir), Some(axis), None))
    });
    one(Type::tensor(ir, &sizes, moved.unwrap_or(element)))
}

pub fn reverse(op: Reverse, ir: &Body) -> Result<Types> {
    let ty = op.operand(ir).ty(ir);
    distinct_dims("its dims (C2, C3)", op.dimensions(ir), ty.rank(ir))?;
    one(ty)
}

pub fn slice(op: Slice, ir: &Body) -> Result<Types> {
    let lists = [op.start_indices(ir), op.limit_indices(ir), op.strides(ir)];
    reshaped(ir, op.operand(ir), &sliced_shape(shape_of(ir, op.operand(ir)), lists)?)
}

/// The `lists` are the starts, limits and strides.
pub fn sliced_shape(shape: &[i64], lists: [&[i64]; 3]) -> Result<Vec<i64>> {
    lists.iter().try_for_each(|list| one_each("each of its starts, limits and strides (C2)", list, shape.len()))?;
    let size_of = |(dim, &size): (usize, &i64)| {
        let [start, limit, stride] = lists.map(|list| list[dim]);
        ensure!(
            0 <= start && start <= limit && (size == DYNAMIC || limit <= size),
            "cannot take {start}:{limit} of a size of {size} (C3)"
        );
        ensure!(stride > 0, "needs positive strides (C4)");
        Ok(((limit - start) as u64).div_ceil(stride as u64) as i64)
    };
    shape.iter().enumerate().map(size_of).collect()
}

/// Checks that a box of `sizes` at `starts` can lie inside `shape`.
fn fitting_box(ir: &Body, shape: &[i64], starts: &[Value], sizes: &[i64]) -> Result<()> {
    ensure!(starts.len() == shape.len(), "needs {} start indices, not {}", shape.len(), starts.len());
    ensure!(starts.iter().all(|start| start.ty(ir) == starts[0].ty(ir)), "needs start indices of one type");
    one_each("the shape of its slice", sizes, shape.len())?;
    for (&size, &whole) in sizes.iter().zip(shape) {
        ensure!(whole == DYNAMIC || size <= whole, "cannot fit a slice of {size} in a size of {whole}");
    }
    Ok(())
}

pub fn dynamic_slice(op: DynamicSlice, ir: &Body) -> Result<Types> {
    ensure!(op.slice_sizes(ir).iter().all(|&size| size >= 0), "cannot have a negative size (C4)");
    fitting_box(ir, shape_of(ir, op.operand(ir)), &op.start_indices(ir), op.slice_sizes(ir))?;
    reshaped(ir, op.operand(ir), op.slice_sizes(ir))
}

pub fn dynamic_update_slice(op: DynamicUpdateSlice, ir: &Body) -> Result<Types> {
    let (whole, update) = (op.operand(ir).ty(ir), op.update(ir).ty(ir));
    ensure!(whole.element(ir) == update.element(ir), "needs an update of its operand's element type (C2)");
    fitting_box(ir, whole.shape(ir), &op.start_indices(ir), update.shape(ir))?;
    one(whole)
}

pub fn concatenate(op: Concatenate, ir: &Body) -> Result<Types> {
    let inputs = op.inputs(ir);
    let (&first, rest) = inputs.split_first().ok_or_else(|| error!("needs at least one input (C3)"))?;
    let mut shape = shape_of(ir, first).to_vec();
    let joined = distinct_dims("its dim (C4)", &[op.dimension(ir)], shape.len())?[0];
    for other in rest.iter().map(|&input| shape_of(ir, input)) {
        ensure!(other.len() == shape.len(), "needs inputs of one rank (C2)");
        for (dim, (size, &other)) in shape.iter_mut().zip(other).enumerate() {
            ensure!(
                dim == joined || compatible_sizes(*size, other),
                "needs inputs that differ only in dimension {joined} (C2)"
            );
            *size = if dim == joined { dynamic_add(*size, other) } else { other.max(*size) };
        }
    }
    reshaped(ir, first, &shape)
}

pub fn pad(op: Pad, ir: &Body) -> Result<Types> {
    let lists = [op.edge_padding_low(ir), op.edge_padding_high(ir), op.interior_padding(ir)];
    reshaped(ir, op.operand(ir), &padded_shape(shape_of(ir, op.operand(ir)), lists)?)
}

/// The `lists` are the low, high and interior padding.
pub fn padded_shape(shape: &[i64], lists: [&[i64]; 3]) -> Result<Vec<i64>> {
    lists.iter().try_for_each(|list| one_each("each of low, high and interior (C2)", list, shape.len()))?;
    let size_of = |(dim, &size): (usize, &i64)| {
        let [low, high, interior] = lists.map(|list| i128::from(list[dim]));
        ensure!(interior >= 0, "cannot have negative interior padding (C3)");
        let padded = i64::try_from(low + i128::from(size) + (i128::from(size) - 1).max(0) * interior + high)
            .ok()
            .filter(|&padded| padded >= 0);
        if size == DYNAMIC {
            Ok(DYNAMIC)
        } else {
            padded.ok_or_else(|| error!("leaves dimension {dim} with no valid size (C4)"))
        }
    };
    shape.iter().enumerate().map(size_of).collect()
}
