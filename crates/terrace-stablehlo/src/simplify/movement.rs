//! Ops that move elements: those that move none, and those that one op can do together.

use super::{fill, forward, is_plain, respell, result_type};
use crate::dialect as hlo;
use terrace_ir::prelude::*;
use terrace_rewrite::{Pattern, Rewriter, patterns};

pub static PATTERNS: &[Pattern] = patterns![
    hlo::BroadcastInDim => broadcast_of_broadcast,
    hlo::BroadcastInDim => broadcast_without_copies,
    hlo::Reshape => reshape,
    hlo::Transpose => transpose,
    hlo::Reverse => reverse,
    hlo::Concatenate => concatenate,
    hlo::Slice => whole_slice,
    hlo::Slice => slice_of_concatenation,
    hlo::Pad => pad,
    hlo::Iota => iota,
    hlo::DynamicUpdateSlice => update,
];

fn shape(ir: &Body, value: Value) -> &[i64] {
    value.ty(ir).shape(ir)
}

/// Whether an op goes between static types with the same elements, of which none has scales along an axis.
pub fn moves_plainly(ir: &Body, op: Op) -> bool {
    let (from, to) = (op.operand(ir, 0).ty(ir), result_type(ir, op));
    from.has_static_shape(ir) && to.has_static_shape(ir) && has_plain_elements(ir, from, to)
}

fn has_plain_elements(cx: &Context, from: Type, to: Type) -> bool {
    from.element(cx) == to.element(cx) && hlo::types::axis(cx, from).is_none()
}

fn pick(list: &[i64], positions: &[i64]) -> Vec<i64> {
    positions.iter().map(|&position| list[position as usize]).collect()
}

fn broadcast_of_broadcast(op: hlo::BroadcastInDim, rw: &mut Rewriter) -> Option<()> {
    let inner = op.operand(rw).defined_by::<hlo::BroadcastInDim>(rw)?;
    (inner != op && moves_plainly(rw, *op) && moves_plainly(rw, *inner)).then_some(())?;
    let dims = I64Array::make(rw, &pick(op.broadcast_dimensions(rw), inner.broadcast_dimensions(rw)));
    let source = inner.operand(rw);
    respell::<hlo::BroadcastInDim>(*op, rw, &[source], &[dims])
}

fn broadcast_without_copies(op: hlo::BroadcastInDim, rw: &mut Rewriter) -> Option<()> {
    let (source, dims) = (op.operand(rw), op.broadcast_dimensions(rw));
    let (from, to) = (source.ty(rw), result_type(rw, *op));
    (moves_plainly(rw, *op) && from.element_count(rw).filter(|&count| count > 0)? == to.element_count(rw)?)
        .then_some(())?;
    if dims.is_sorted() {
        return respell::<hlo::Reshape>(*op, rw, &[source], &[]);
    }
    let mut permutation: Vec<i64> = (0..dims.len() as i64).collect();
    permutation.sort_by_key(|&dim| dims[dim as usize]);
    let permutation = I64Array::make(rw, &permutation);
    (from.rank(rw) == to.rank(rw)).then(|| respell::<hlo::Transpose>(*op, rw, &[source], &[permutation]))?
}

fn reshape(op: hlo::Reshape, rw: &mut Rewriter) -> Option<()> {
    let source = Some(op.operand(rw)).filter(|_| moves_plainly(rw, *op))?;
    forward(*op, rw, source).or_else(|| {
        let inner = source.defined_by::<hlo::Reshape>(rw).filter(|&inner| inner != op && moves_plainly(rw, *inner))?;
        let first = inner.operand(rw);
        op.set_operands(rw, &[first]);
        Some(())
    })
}

fn transpose(op: hlo::Transpose, rw: &mut Rewriter) -> Option<()> {
    let (source, permutation) = (op.operand(rw), op.permutation(rw));
    if permutation.is_sorted() {
        return forward(*op, rw, source);
    }
    moves_plainly(rw, *op).then_some(())?;
    if let Some(inner) =
        source.defined_by::<hlo::Transpose>(rw).filter(|&inner| inner != op && moves_plainly(rw, *inner))
    {
        let (first, both) = (inner.operand(rw), I64Array::make(rw, &pick(inner.permutation(rw), permutation)));
        return respell::<hlo::Transpose>(*op, rw, &[first], &[both]);
    }
    let keeps_order = permutation.iter().filter(|&&dim| shape(rw, source)[dim as usize] != 1).is_sorted();
    keeps_order.then(|| respell::<hlo::Reshape>(*op, rw, &[source], &[]))?
}

fn reverse(op: hlo::Reverse, rw: &mut Rewriter) -> Option<()> {
    let source = op.operand(rw);
    op.dimensions(rw).iter().all(|&dim| shape(rw, source)[dim as usize] == 1).then(|| forward(*op, rw, source))?
}

/// Leaves out the inputs that are empty, and takes in those of concatenations that only it uses.
fn concatenate(op: hlo::Concatenate, rw: &mut Rewriter) -> Option<()> {
    let (inputs, dim, ty) = (op.inputs(rw), op.dimension(rw), result_type(rw, *op));
    if let [only] = inputs[..] {
        return forward(*op, rw, only);
    }
    let parts = |&input: &Value| match input.defined_by::<hlo::Concatenate>(rw) {
        Some(inner) if inner != op && inner.dimension(rw) == dim && input.single_use(rw).is_some() => inner.inputs(rw),
        _ => std::iter::once(input).filter(|&input| shape(rw, input)[dim as usize] != 0).collect(),
    };
    let parts: Values = inputs.iter().flat_map(parts).collect();
    let are_static = inputs.iter().chain(&parts).all(|part| is_plain(rw, part.ty(rw))) && is_plain(rw, ty);
    (are_static && !parts.is_empty() && parts != inputs).then(|| op.set_operands(rw, &parts))
}

fn whole_slice(op: hlo::Slice, rw: &mut Rewriter) -> Option<()> {
    let source = op.operand(rw);
    moves_plainly(rw, *op).then(|| forward(*op, rw, source))?
}

/// A slice needs only the inputs of a concatenation that it reaches.
fn slice_of_concatenation(op: hlo::Slice, rw: &mut Rewriter) -> Option<()> {
    let whole = op.operand(rw).defined_by::<hlo::Concatenate>(rw).filter(|_| moves_plainly(rw, *op))?;
    let (inputs, dim) = (whole.inputs(rw), whole.dimension(rw) as usize);
    inputs.iter().all(|input| is_plain(rw, input.ty(rw))).then_some(())?;
    let (mut starts, mut limits) = (op.start_indices(rw).to_vec(), op.limit_indices(rw).to_vec());
    let (mut reached, mut skipped, mut end) = (Values::new(), 0, 0);
    for &input in &inputs {
        let start = end;
        end += shape(rw, input)[dim];
        if end <= starts[dim] {
            skipped = end;
        } else if start < limits[dim] {
            reached.push(input);
        }
    }
    (1..inputs.len()).contains(&reached.len()).then_some(())?;
    (starts[dim], limits[dim]) = (starts[dim] - skipped, limits[dim] - skipped);
    let part = hlo::concatenate(rw, &reached, dim as i64);
    let lists = [&starts, &limits, op.strides(rw)].map(|list| I64Array::make(rw, list));
    respell::<hlo::Slice>(*op, rw, &[part], &lists)
}

fn pad(op: hlo::Pad, rw: &mut Rewriter) -> Option<()> {
    let (source, filler) = (op.operand(rw), op.padding_value(rw));
    let amounts = [op.edge_padding_low(rw), op.edge_padding_high(rw), op.interior_padding(rw)];
    if amounts.concat().iter().all(|&amount| amount == 0) {
        return forward(*op, rw, source);
    }
    let no_dims = I64Array::make(rw, &[]);
    let is_all_filler = shape(rw, source).contains(&0) && is_plain(rw, result_type(rw, *op));
    is_all_filler.then(|| respell::<hlo::BroadcastInDim>(*op, rw, &[filler], &[no_dims]))?
}

/// Counts along one dimension, and repeats that along the others.
fn iota(op: hlo::Iota, rw: &mut Rewriter) -> Option<()> {
    let (ty, dim) = (Some(result_type(rw, *op)).filter(|&ty| is_plain(rw, ty))?, op.iota_dimension(rw));
    match ty.shape(rw)[dim as usize] {
        1 => fill(*op, rw, 0),
        size if ty.element_count(rw)? > size => {
            let (line, dims) = (ty.with_shape(rw, &[size]), I64Array::make(rw, &[dim]));
            let line = hlo::iota(rw, line, 0);
            respell::<hlo::BroadcastInDim>(*op, rw, &[line], &[dims])
        }
        _ => None,
    }
}

/// An update of nothing, or of everything.
fn update(op: hlo::DynamicUpdateSlice, rw: &mut Rewriter) -> Option<()> {
    let (source, update) = (op.operand(rw), op.update(rw));
    match shape(rw, update).contains(&0) {
        true => forward(*op, rw, source),
        false => moves_plainly(rw, *op).then(|| forward(*op, rw, update))?,
    }
}
