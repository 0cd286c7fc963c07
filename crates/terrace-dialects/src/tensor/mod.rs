//! Tensors as values: making them, reshaping them, and taking and replacing their parts.

pub(crate) mod canonicalize;
mod fold;
mod ops;
mod verify;

pub use crate::shaped::{dynamic_sizes, size, sizes};
pub(crate) use fold::destination_of;
pub use ops::*;

use crate::mixed::{self, Mixed, Slice};
use crate::{linalg, reshape, shaped};
use terrace_ir::dialect::Speculation;
use terrace_ir::prelude::*;

/// Builds a `tensor.empty` of these sizes.
pub fn empty_of(b: &mut Builder, sizes: &[Mixed], element: Type) -> Value {
    let (shape, values) = mixed::split(sizes);
    empty(b, Type::tensor(b.cx, &shape, element), &values)
}

/// Builds a `tensor.empty` of the type and sizes of a ranked tensor.
pub fn empty_like(b: &mut Builder, model: Value) -> Value {
    let (ty, sizes) = (model.ty(b), traced_sizes(b, model));
    let open = sizes.into_iter().zip(ty.shape(b.cx)).filter(|(_, declared)| **declared == DYNAMIC);
    let sizes: Values = open.map(|(size, _)| size.to_value(b)).collect();
    empty(b, ty, &sizes)
}

/// A size as it was given to the op that made the tensor, so that equal sizes are mostly one value.
pub fn traced_size(b: &mut Builder, mut tensor: Value, dim: usize) -> Mixed {
    while tensor.ty(b).shape(b)[dim] == DYNAMIC
        && let Some(model) = model_of(b, tensor)
    {
        tensor = model;
    }
    size(b, tensor, dim).folded(b)
}

pub fn traced_sizes(b: &mut Builder, tensor: Value) -> Vec<Mixed> {
    (0..tensor.ty(b).rank(b)).map(|dim| traced_size(b, tensor, dim)).collect()
}

/// The operand that gives a result its sizes.
fn model_of(ir: &Body, tensor: Value) -> Option<Value> {
    let op = tensor.defining_op(ir)?;
    let model = if op.is::<Cast>(ir) || op.is::<terrace_ir::builtin::UnrealizedConversionCast>(ir) {
        *op.operands(ir).first()?
    } else if let Some(insert) = op.cast::<InsertSlice>(ir) {
        insert.dest(ir)
    } else if linalg::Structured::is(ir, op) {
        linalg::outputs(ir, op)[op.results(ir).iter().position(|&result| result == tensor)?]
    } else {
        return None;
    };
    let (from, to) = (model.ty(ir), tensor.ty(ir));
    (from.is_tensor(ir) && from.is_ranked(ir) && from.rank(ir) == to.rank(ir)).then_some(model)
}

/// Builds a `tensor.extract_slice` that keeps all dimensions.
pub fn slice(b: &mut Builder, source: Value, slice: &Slice) -> Value {
    slice_as(b, source, slice, &slice.shape())
}

/// Builds a `tensor.extract_slice` in a `shape` that may lack dimensions of size 1.
pub fn slice_as(b: &mut Builder, source: Value, slice: &Slice, shape: &[i64]) -> Value {
    let ty = source.ty(b).with_shape(b, shape);
    slice.build::<ExtractSlice>(b, &[ty], &[source]).result(b)
}

/// Builds a `tensor.insert_slice`.
pub fn insert_into(b: &mut Builder, source: Value, dest: Value, slice: &Slice) -> Value {
    let ty = dest.ty(b);
    slice.build::<InsertSlice>(b, &[ty], &[source, dest]).result(b)
}

/// Builds a `tensor.parallel_insert_slice`.
pub fn insert_in_parallel(b: &mut Builder, source: Value, dest: Value, slice: &Slice) -> ParallelInsertSlice {
    slice.build(b, &[], &[source, dest])
}

/// Builds a `tensor.collapse_shape`.
pub fn collapse(b: &mut Builder, source: Value, groups: &[Vec<usize>]) -> Value {
    let ty = source.ty(b).with_shape(b, &reshape::collapsed_shape(source.ty(b).shape(b), groups));
    collapse_shape(b, ty, source, groups.to_vec())
}

/// Builds a `tensor.expand_shape`.
pub fn expand(b: &mut Builder, source: Value, groups: &[Vec<usize>], sizes: &[Mixed]) -> Value {
    let (shape, values) = mixed::split(sizes);
    let ty = source.ty(b).with_shape(b, &shape);
    expand_shape(b, ty, source, &values, groups.to_vec(), &shape)
}

/// Builds a `tensor.pad` that fills the border with one value.
pub fn pad_with(b: &mut Builder, source: Value, low: &[Mixed], high: &[Mixed], filler: Value) -> Value {
    let (ty, low, high) = (source.ty(b), mixed::split(low), mixed::split(high));
    let padded = ty.with_shape(b, &padded_shape(ty.shape(b), &low.0, &high.0));
    let op = Pad::build(b, padded, source, &low.1, &high.1, &low.0, &high.0);
    let (region, indices) = (op.region(b), vec![Type::INDEX; ty.rank(b)]);
    Yield::build(&mut b.in_new_block(region, &indices).0, filler);
    op.result(b)
}

fn padded_shape(shape: &[i64], low: &[i64], high: &[i64]) -> Vec<i64> {
    let size = |dim: usize| [low[dim], high[dim]].into_iter().fold(shape[dim], terrace_ir::dynamic_add);
    (0..shape.len()).map(size).collect()
}

/// `source` as a `ty`, through a `tensor.cast` unless it is one.
pub fn cast_to(b: &mut Builder, ty: Type, source: Value) -> Value {
    if source.ty(b) == ty { source } else { cast(b, ty, source) }
}

/// The source of `tensor`, if that is a cast which only forgets sizes.
pub fn before_forgetful_cast(ir: &Body, tensor: Value) -> Option<Value> {
    let source = tensor.defined_by::<Cast>(ir)?.source(ir);
    knows_as_much(ir, source.ty(ir), tensor.ty(ir)).then_some(source)
}

/// Whether the two are ranked, and `ty` has each size that is static in `other`.
pub(crate) fn knows_as_much(cx: &Context, ty: Type, other: Type) -> bool {
    let keeps = |(ours, theirs): (&[i64], &[i64])| ours.iter().zip(theirs).all(|(&a, &b)| a == b || b == DYNAMIC);
    ty.ranked_shape(cx).zip(other.ranked_shape(cx)).is_some_and(keeps) && ty.encoding(cx) == other.encoding(cx)
}

impl ExtractSlice {
    pub fn slice(self, ir: &Body) -> Slice {
        Slice::of(ir, *self).unwrap_or_default()
    }
}

impl InsertSlice {
    pub fn slice(self, ir: &Body) -> Slice {
        Slice::of(ir, *self).unwrap_or_default()
    }
}

impl ParallelInsertSlice {
    pub fn slice(self, ir: &Body) -> Slice {
        Slice::of(ir, *self).unwrap_or_default()
    }
}

impl ExpandShape {
    pub fn sizes(self, ir: &Body) -> Vec<Mixed> {
        mixed::read(ir, *self, Self::OUTPUT_SHAPE, Self::STATIC_OUTPUT_SHAPE)
    }
}

impl Pad {
    /// How much is added before each dimension, and how much after.
    pub fn widths(self, ir: &Body) -> (Vec<Mixed>, Vec<Mixed>) {
        (mixed::read(ir, *self, Self::LOW, Self::STATIC_LOW), mixed::read(ir, *self, Self::HIGH, Self::STATIC_HIGH))
    }

    /// Whether no width is a negative constant, which would cut elements off.
    pub(crate) fn only_adds(self, ir: &Body) -> bool {
        let (low, high) = self.widths(ir);
        low.iter().chain(&high).all(|width| width.constant(ir).is_none_or(|width| width >= 0))
    }

    /// The value of the whole border, if it comes from outside the op or is a constant inside it.
    pub fn filler(self, ir: &Body) -> Option<Value> {
        let value = self.region(ir).entry(ir).last_op(ir)?.operand(ir, 0);
        (!value.is_defined_inside(ir, *self) || value.constant(ir).is_some()).then_some(value)
    }
}

impl Speculation for Dim {
    fn is_speculatable(&self, ir: &Body) -> bool {
        shaped::queried_dim(ir, **self).is_some()
    }
}
