//! Patterns that simplify by building or changing ops.

use super::constants::{build_shape, compare, is_zero, known_shape, splat};
use super::types::{is_unsigned, shape_of};
use super::window::known;
use super::*;
use terrace_rewrite::Rewriter;

/// The most padding that a target of level 8k takes.
const MOST_PADDING: i64 = 8192;

fn forward_input(op: Op, rw: &mut Rewriter) -> Option<()> {
    let input = op.operand(rw, 0);
    (input.ty(rw) == op.result(rw, 0).ty(rw)).then(|| op.replace(rw, &[input]))
}

/// A convolution pads with its zero point by itself.
pub fn absorb_pad(op: Op, rw: &mut Rewriter) -> Option<()> {
    let pad = op.operand(rw, 0).defined_by::<Pad>(rw)?;
    let [0, 0, ref widths @ .., 0, 0] = known_shape(rw, pad.padding(rw))?[..] else { return None };
    let (filler, zero_point) = (splat(rw, pad.pad_const(rw))?, splat(rw, op.operand(rw, 3))?);
    (filler == zero_point || is_zero(rw, filler) && is_zero(rw, zero_point)).then_some(())?;
    let own = op.attr(rw, "pad")?.get::<I64Array>(rw.cx).filter(|own| own.len() == widths.len())?;
    let sum = |(own, &more): (&i64, &i64)| own.checked_add(more).filter(|&sum| more >= 0 && sum <= MOST_PADDING);
    let (all, source) =
        (I64Array::make(rw.cx, &own.iter().zip(widths).map(sum).collect::<Option<Vec<_>>>()?), pad.input1(rw));
    op.set_attr(rw, "pad", all);
    op.set_operand(rw, 0, source);
    Some(())
}

pub fn pool_of_one(op: MaxPool2d, rw: &mut Rewriter) -> Option<()> {
    matches!(shape_of(rw, op.input(rw))?, [_, 1, 1, _]).then(|| forward_input(*op, rw))?
}

pub fn select_of_not(op: Select, rw: &mut Rewriter) -> Option<()> {
    let operands = [op.input1(rw).defined_by::<LogicalNot>(rw)?.input1(rw), op.input3(rw), op.input2(rw)];
    op.set_operands(rw, &operands);
    Some(())
}

pub fn idle_clamp(op: Clamp, rw: &mut Rewriter) -> Option<()> {
    let is_idle = match (op.min_val(rw).data(rw), op.max_val(rw).data(rw)) {
        (AttrData::Int(min, ty), AttrData::Int(max, _)) if is_unsigned(rw, *ty) => min.is_zero() && max.is_all_ones(),
        (AttrData::Int(min, _), AttrData::Int(max, _)) => min.is_signed_min() && max.is_signed_max(),
        (AttrData::Float(min, _), AttrData::Float(max, _)) => {
            min.to_f64() == f64::NEG_INFINITY && max.to_f64() == f64::INFINITY && !ignores_nan(rw, *op)
        }
        _ => false,
    };
    is_idle.then(|| forward_input(*op, rw))?
}

/// Two clamps whose ranges meet are one. A NaN that only the outer one ignores would become the wrong bound.
pub fn clamp_of_clamp(op: Clamp, rw: &mut Rewriter) -> Option<()> {
    let inner =
        op.input(rw).defined_by::<Clamp>(rw).filter(|inner| ignores_nan(rw, **inner) || !ignores_nan(rw, *op))?;
    let min = if compare(rw, op.min_val(rw), inner.min_val(rw))?.is_gt() { op } else { inner }.min_val(rw);
    let max = if compare(rw, op.max_val(rw), inner.max_val(rw))?.is_lt() { op } else { inner }.max_val(rw);
    compare(rw, min, max).filter(|order| order.is_le())?;
    let (source, mode) = (inner.input(rw), inner.nan_mode(rw));
    op.set_operand(rw, 0, source);
    op.set_min_val(rw, min);
    op.set_max_val(rw, max);
    op.set_nan_mode(rw, mode);
    Some(())
}

pub fn transpose_of_transpose(op: Transpose, rw: &mut Rewriter) -> Option<()> {
    let inner = op.input1(rw).defined_by::<Transpose>(rw)?;
    let perms =
        op.perms(rw).iter().map(|&dim| inner.perms(rw).get(dim as usize).copied()).collect::<Option<Vec<_>>>()?;
    let source = inner.input1(rw);
    op.set_operand(rw, 0, source);
    op.set_perms(rw, &perms);
    Some(())
}

/// A transpose that moves only dimensions of size 1, and that cannot join another one.
pub fn transpose_as_reshape(op: Transpose, rw: &mut Rewriter) -> Option<()> {
    let (input, output, perms) = (op.input1(rw), op.output(rw), op.perms(rw).to_vec());
    let shape = shape_of(rw, input)?;
    let sizes: Vec<i64> = perms.iter().map(|&dim| shape[dim as usize]).collect();
    let has_neighbour =
        input.defined_by::<Transpose>(rw).is_some() || output.users(rw).any(|user| user.is::<Transpose>(rw));
    let keeps_order = perms.iter().filter(|&&dim| shape[dim as usize] != 1).is_sorted();
    (keeps_order && !has_neighbour && sizes.iter().filter(|&&size| size == DYNAMIC).count() < 2).then_some(())?;
    let (ty, sizes) = (output.ty(rw), build_shape(rw, &sizes));
    let reshaped = reshape(rw, ty, input, sizes);
    op.replace(rw, &[reshaped]);
    Some(())
}

/// A slice that lies within one of the joined tensors.
pub fn slice_of_concat(op: Slice, rw: &mut Rewriter) -> Option<()> {
    let concat = op.input1(rw).defined_by::<Concat>(rw)?;
    let (axis, mut start) = (concat.axis(rw) as usize, known_shape(rw, op.start(rw))?);
    let size = *known_shape(rw, op.size(rw))?.get(axis).filter(|&&size| size > 0)?;
    for part in concat.input1(rw) {
        let length = known(shape_of(rw, part).filter(|shape| shape.len() == start.len())?[axis])?;
        if start[axis] < 0 {
            break;
        } else if start[axis] <= length - size {
            let operands = [part, build_shape(rw, &start), op.size(rw)];
            op.set_operands(rw, &operands);
            return Some(());
        }
        start[axis] -= length;
    }
    None
}
