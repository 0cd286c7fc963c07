//! Ops with computed sizes or positions, where those turn out to be known.

use super::movement::moves_plainly;
use super::{fill, forward, is_plain, known_ints, respell, result_type};
use crate::dialect as hlo;
use terrace_dialects::shape::ShapeOf;
use terrace_ir::prelude::*;
use terrace_rewrite::{Pattern, Rewriter, patterns};

pub static PATTERNS: &[Pattern] = patterns![
    hlo::GetDimensionSize => dimension_size,
    hlo::DynamicIota => iota,
    hlo::DynamicBroadcastInDim => broadcast,
    hlo::DynamicReshape => reshape,
    hlo::DynamicSlice => slice,
    hlo::RealDynamicSlice => strided_slice,
    hlo::DynamicPad => pad,
    hlo::Gather => gather_of_one_slice,
    ShapeOf => shape_of_reshape,
];

fn dimension_size(op: hlo::GetDimensionSize, rw: &mut Rewriter) -> Option<()> {
    let size = i32::try_from(op.operand(rw).ty(rw).shape(rw)[op.dimension(rw) as usize]).ok()?;
    fill(*op, rw, size.into())
}

fn iota(op: hlo::DynamicIota, rw: &mut Rewriter) -> Option<()> {
    let dim = I64::make(rw, op.iota_dimension(rw));
    result_type(rw, *op).has_static_shape(rw).then(|| respell::<hlo::Iota>(*op, rw, &[], &[dim]))?
}

/// Whether `sizes` is the shape that `tensor` has at run time.
fn is_shape_of(ir: &Body, sizes: Value, tensor: Value) -> bool {
    sizes.defined_by::<ShapeOf>(ir).is_some_and(|shape| shape.arg(ir) == tensor)
        || tensor.defined_by::<hlo::DynamicReshape>(ir).is_some_and(|reshape| reshape.output_shape(ir) == sizes)
}

fn broadcast(op: hlo::DynamicBroadcastInDim, rw: &mut Rewriter) -> Option<()> {
    let (source, dims) = (op.operand(rw), op.broadcast_dimensions(rw));
    if moves_plainly(rw, *op) {
        let dims = I64Array::make(rw, dims);
        return respell::<hlo::BroadcastInDim>(*op, rw, &[source], &[dims]);
    }
    let none_grows = op.known_nonexpanding_dimensions(rw).is_some_and(|known| known.len() == dims.len());
    (dims.is_sorted() && (none_grows || is_shape_of(rw, op.output_dimensions(rw), source)))
        .then(|| forward(*op, rw, source))?
}

fn reshape(op: hlo::DynamicReshape, rw: &mut Rewriter) -> Option<()> {
    let (source, sizes) = (op.operand(rw), op.output_shape(rw));
    if moves_plainly(rw, *op) {
        return respell::<hlo::Reshape>(*op, rw, &[source], &[]);
    }
    if is_shape_of(rw, sizes, source) && forward(*op, rw, source).is_some() {
        return Some(());
    }
    let first = source.defined_by::<hlo::DynamicReshape>(rw).filter(|&inner| inner != op)?.operand(rw);
    (first.ty(rw).element(rw) == source.ty(rw).element(rw)).then(|| op.set_operands(rw, &[first, sizes]))
}

fn shape_of_reshape(op: ShapeOf, rw: &mut Rewriter) -> Option<()> {
    let sizes = op.arg(rw).defined_by::<hlo::DynamicReshape>(rw)?.output_shape(rw);
    forward(*op, rw, sizes)
}

/// The starts, limits and strides of a box that is moved as little as it takes to fit in `shape`.
fn clamped_box(cx: &Context, shape: &[i64], starts: &[i64], sizes: &[i64]) -> [Attr; 3] {
    let starts: Vec<_> = (0..shape.len()).map(|dim| starts[dim].min(shape[dim] - sizes[dim]).max(0)).collect();
    let limits: Vec<_> = starts.iter().zip(sizes).map(|(start, size)| start + size).collect();
    [&starts, &limits, &vec![1; shape.len()]].map(|list| I64Array::make(cx, list))
}

fn slice(op: hlo::DynamicSlice, rw: &mut Rewriter) -> Option<()> {
    let source = Some(op.operand(rw)).filter(|_| moves_plainly(rw, *op))?;
    let (shape, sizes) = (source.ty(rw).shape(rw), op.slice_sizes(rw));
    let start = |(dim, &start): (usize, &Value)| {
        if shape[dim] == sizes[dim] { Some(0) } else { Some(known_ints(rw, start)?[0]) }
    };
    let starts: Vec<_> = op.start_indices(rw).iter().enumerate().map(start).collect::<Option<_>>()?;
    let lists = clamped_box(rw, shape, &starts, sizes);
    respell::<hlo::Slice>(*op, rw, &[source], &lists)
}

/// The op's last three operands.
fn amounts(ir: &Body, op: Op) -> Option<[Vec<i64>; 3]> {
    let [first, second, third] = op.operands(ir).last_chunk()?.map(|list| known_ints(ir, list));
    Some([first?, second?, third?]).filter(|_| moves_plainly(ir, op))
}

fn strided_slice(op: hlo::RealDynamicSlice, rw: &mut Rewriter) -> Option<()> {
    let (source, lists) = (op.operand(rw), amounts(rw, *op)?);
    let sizes = hlo::sliced_shape(source.ty(rw).shape(rw), lists.each_ref().map(|list| &list[..])).ok()?;
    let lists = lists.map(|list| I64Array::make(rw, &list));
    (sizes == result_type(rw, *op).shape(rw)).then(|| respell::<hlo::Slice>(*op, rw, &[source], &lists))?
}

fn pad(op: hlo::DynamicPad, rw: &mut Rewriter) -> Option<()> {
    let (operands, lists) = ([op.operand(rw), op.padding_value(rw)], amounts(rw, *op)?);
    let sizes = hlo::padded_shape(operands[0].ty(rw).shape(rw), lists.each_ref().map(|list| &list[..])).ok()?;
    let lists = lists.map(|list| I64Array::make(rw, &list));
    (sizes == result_type(rw, *op).shape(rw)).then(|| respell::<hlo::Pad>(*op, rw, &operands, &lists))?
}

fn gather_of_one_slice(op: hlo::Gather, rw: &mut Rewriter) -> Option<()> {
    let (cx, source, indices) = (rw.cx, op.operand(rw), op.start_indices(rw));
    let (numbers, sizes) = (op.dimension_numbers(rw).indexing(cx), op.slice_sizes(rw).to_vec());
    let index = known_ints(rw, indices).filter(|index| index.len() == numbers.index_map.len())?;
    let is_one_slice = indices.ty(rw).rank(cx) <= 1 && numbers.index_vector_dim == 0 && !sizes.contains(&0);
    (is_one_slice && is_plain(cx, source.ty(rw)) && moves_plainly(rw, *op)).then_some(())?;
    let mut starts = vec![0; sizes.len()];
    numbers.index_map.iter().zip(index).for_each(|(&dim, start)| starts[dim as usize] = start);
    let lists = clamped_box(cx, source.ty(rw).shape(cx), &starts, &sizes);
    let [starts, limits, strides] = lists.map(|list| list.get::<I64Array>(cx).unwrap_or_default());
    let slice = hlo::slice(rw, source, starts, limits, strides);
    respell::<hlo::Reshape>(*op, rw, &[slice], &[])
}
