//! The ops that only move elements.

use super::super::constants::known_shape;
use super::super::types::sizes_of;
use super::super::window::known;
use super::super::*;
use super::*;

pub fn concat(op: Concat, ir: &Body) -> Result<()> {
    let inputs = op.input1(ir);
    ensure!(!inputs.is_empty(), "needs an input");
    inputs.iter().try_for_each(|&input| same_elements(ir, input, op.output(ir)))?;
    let shapes: Vec<&[i64]> = inputs.iter().filter_map(|&input| shape_of(ir, input)).collect();
    let Some(first) = shapes.first() else { return Ok(()) };
    same_rank(ir, &[&inputs[..], &[op.output(ir)]].concat())?;
    axis(*op, ir)?;
    for dim in (0..first.len()).filter(|&dim| dim as i64 != op.axis(ir)) {
        same_size(&format!("size along dimension {dim}"), &shapes.iter().map(|shape| shape[dim]).collect::<Vec<_>>())?;
    }
    inferred_shape(*op, ir)
}

pub fn padding(op: Pad, ir: &Body) -> Result<()> {
    same_elements(ir, op.pad_const(ir), op.output(ir))?;
    let Some(shape) = shape_of(ir, op.input1(ir)) else { return Ok(()) };
    let given = length_of(ir, op.padding(ir));
    ensure!(given == 2 * shape.len(), "needs {} numbers for its padding, not {given}", 2 * shape.len());
    let is_valid = known_shape(ir, op.padding(ir)).is_none_or(|padding| padding.iter().all(|&width| width >= -1));
    ensure!(is_valid, "cannot have a negative padding");
    inferred_shape(*op, ir)
}

/// Each shape among the operands has a number for each dimension.
pub fn one_for_each_dimension(op: Op, ir: &Body) -> Result<()> {
    let Some(shape) = shape_of(ir, op.operand(ir, 0)).or_else(|| shape_of(ir, op.result(ir, 0))) else { return Ok(()) };
    for given in op.operands(ir)[1..].iter().map(|&list| length_of(ir, list)) {
        ensure!(given == shape.len(), "needs a number for each of {} dimensions, not {given} numbers", shape.len());
    }
    Ok(())
}

pub fn tile(op: Tile, ir: &Body) -> Result<()> {
    let is_valid =
        known_shape(ir, op.multiples(ir)).is_none_or(|all| all.iter().all(|&times| times > 0 || times == -1));
    ensure!(is_valid, "needs each multiple to be positive, or else -1");
    Ok(())
}

pub fn reshape(op: Reshape, ir: &Body) -> Result<()> {
    let Some(sizes) = known_shape(ir, op.shape(ir)) else { return Ok(()) };
    ensure!(sizes.iter().filter(|&&size| size == -1).count() <= 1, "can leave only one size open");
    let Some(shape) = shape_of(ir, op.output(ir)) else { return Ok(()) };
    ensure!(sizes.iter().all(|&size| size >= -1 || size == DYNAMIC), "cannot have a size below -1");
    let wanted: Vec<i64> = sizes.iter().map(|&size| if size == -1 { DYNAMIC } else { size }).collect();
    expect_shape(ir, op.output(ir), &wanted)?;
    let Some(count) = op.input1(ir).ty(ir).element_count(ir) else { return Ok(()) };
    for shape in [shape, &wanted] {
        let product = shape.iter().copied().filter_map(known).fold(1, i64::saturating_mul);
        let fits = if shape.contains(&DYNAMIC) { product <= count } else { product == count };
        ensure!(fits, "cannot put {count} elements into the shape {}", show(shape));
    }
    Ok(())
}

pub fn transpose(op: Transpose, ir: &Body) -> Result<()> {
    let mut sorted = op.perms(ir).to_vec();
    sorted.sort_unstable();
    let rank = shape_of(ir, op.input1(ir)).or_else(|| shape_of(ir, op.output(ir))).map_or(sorted.len(), <[i64]>::len);
    ensure!(sorted.into_iter().eq(0..rank as i64), "needs 'perms' to name each of {rank} dimensions once");
    inferred_shape(*op, ir)
}

pub fn gather(op: Gather, ir: &Body) -> Result<()> {
    same_size("size of the batch", &[sizes_of::<3>(ir, op.values(ir))[0], sizes_of::<2>(ir, op.indices(ir))[0]])?;
    inferred_shape(*op, ir)
}

pub fn scatter(op: Scatter, ir: &Body) -> Result<()> {
    same_elements(ir, op.input(ir), op.values_out(ir))?;
    let ([n, k, c], [batch, w]) = (sizes_of(ir, op.values_in(ir)), sizes_of(ir, op.indices(ir)));
    let ([updates, rows, channels], [_, places, _]) = (sizes_of(ir, op.input(ir)), sizes_of(ir, op.values_out(ir)));
    same_size("size of the batch", &[n, batch, updates])?;
    same_size("number of channels", &[c, channels])?;
    if let (Some(w), Some(k)) =
        (known(same_size("number of indices and of rows", &[w, rows])?), known(infer::either(k, places)))
    {
        ensure!(w <= k, "cannot write {w} rows to {k} places");
    }
    inferred_shape(*op, ir)
}
