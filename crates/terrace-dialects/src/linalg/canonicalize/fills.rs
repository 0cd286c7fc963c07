//! Ops on a filled tensor, whose results are filled too.

use super::*;
use crate::affine;
use crate::mixed::{Mixed, Slice};

/// How many insertions are searched for the fill below them.
const MAX_INSERTIONS: usize = 64;

/// The value that a `linalg.fill` gave all of `tensor`, and the tensor that it overwrote.
fn filled(ir: &Body, tensor: Value) -> Option<(Value, Value)> {
    tensor.defined_by::<Fill>(ir).map(|fill| (fill.operand(ir, 0), fill.operand(ir, 1)))
}

fn replace_with_fill(op: Op, rw: &mut Rewriter, value: Value, output: Value) -> Option<()> {
    let result = build_fill(rw, value, output).result(rw, 0);
    shaped::replace_with_cast(op, rw, result)
}

pub fn extract(op: tensor::Extract, rw: &mut Rewriter) -> Option<()> {
    filled(rw, op.tensor(rw)).map(|(value, _)| op.replace(rw, &[value]))
}

pub fn reshape(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (value, output) = filled(rw, op.operand(rw, 0))?;
    let reshaped = rw.copy(op, &mut Mapping::default());
    reshaped.set_operand(rw, 0, output);
    let output = reshaped.result(rw, 0);
    replace_with_fill(op, rw, value, output)
}

pub fn concat(op: tensor::Concat, rw: &mut Rewriter) -> Option<()> {
    let (value, _) = filled(rw, op.operand(rw, 0))?;
    let output =
        |&input: &Value| filled(rw, input).filter(|own| shaped::same_scalar(rw, own.0, value)).map(|own| own.1);
    let outputs: Values = op.inputs(rw).iter().map(output).collect::<Option<_>>()?;
    let joined = rw.copy(*op, &mut Mapping::default());
    joined.set_operands(rw, &outputs);
    let output = joined.result(rw, 0);
    replace_with_fill(*op, rw, value, output)
}

pub fn pad(op: tensor::Pad, rw: &mut Rewriter) -> Option<()> {
    let (cx, source, ty) = (rw.cx, op.source(rw), op.result(rw).ty(rw));
    let (value, _) = filled(rw, source).filter(|_| !op.nofold(rw))?;
    op.filler(rw).filter(|&filler| shaped::same_scalar(rw, filler, value))?;
    let (low, high) = op.widths(rw);
    let size = |(dim, &known): (usize, &i64)| match known {
        DYNAMIC => {
            let own = tensor::size(rw, source, dim);
            affine::sum(rw, &[own, low[dim], high[dim]]).to_value(rw).into()
        }
        _ => Mixed::Static(known),
    };
    let sizes: Vec<Mixed> = ty.shape(cx).iter().enumerate().map(size).collect();
    let element = ty.element(rw);
    let output = tensor::empty_of(rw, &sizes, element);
    replace_with_fill(*op, rw, value, output)
}

/// A copy, a transposition or a packing of a filled tensor fills its own output.
pub fn moved(op: Op, rw: &mut Rewriter) -> Option<()> {
    let ((value, _), output) = (filled(rw, op.operand(rw, 0))?, op.operand(rw, 1));
    let padding = op.cast::<Pack>(rw).and_then(|pack| pack.padding_value(rw));
    let is_uniform = padding.is_none_or(|padding| shaped::same_scalar(rw, padding, value));
    (is_uniform && value.ty(rw) == output.ty(rw).element(rw)).then(|| replace_with_fill(op, rw, value, output))?
}

pub fn overwritten_by_copy(op: Op, rw: &mut Rewriter) -> Option<()> {
    filled(rw, op.operand(rw, 1)).map(|(_, output)| op.set_operand(rw, 1, output))
}

fn are_disjoint(a: &Slice, b: &Slice) -> bool {
    let span = |slice: &Slice, dim: usize| match (slice.offsets[dim], slice.sizes[dim], slice.strides[dim]) {
        (Mixed::Static(start), Mixed::Static(size), Mixed::Static(stride @ 0..)) => {
            Some((start, start.checked_add((size - 1).checked_mul(stride)?)?))
        }
        _ => None,
    };
    (0..a.sizes.len()).any(|dim| span(a, dim).zip(span(b, dim)).is_some_and(|(a, b)| a.1 < b.0 || b.1 < a.0))
}

/// A border need not be written where the destination is still filled with its value.
pub fn insert_padded(op: tensor::InsertSlice, rw: &mut Rewriter) -> Option<()> {
    let pad = op.source(rw).defined_by::<tensor::Pad>(rw).filter(|pad| pad.only_adds(rw))?;
    let (part, dest, slice) = (pad.source(rw), op.dest(rw), op.slice(rw));
    let below = |tensor: &Value| {
        let earlier = tensor.defined_by::<tensor::InsertSlice>(rw)?;
        are_disjoint(&earlier.slice(rw), &slice).then(|| earlier.dest(rw))
    };
    let (value, _) = filled(rw, std::iter::successors(Some(dest), below).take(MAX_INSERTIONS).last()?)?;
    (part.ty(rw).rank(rw) == slice.sizes.len() && shaped::same_scalar(rw, pad.filler(rw)?, value)).then_some(())?;
    let (lows, _) = pad.widths(rw);
    let start = |(dim, low): (usize, Mixed)| {
        let skipped = low.times(rw, slice.strides[dim]);
        affine::sum(rw, &[skipped, slice.offsets[dim]])
    };
    let offsets = lows.into_iter().enumerate().map(start).collect();
    let inner = Slice { offsets, sizes: tensor::sizes(rw, part), strides: slice.strides };
    let inserted = tensor::insert_into(rw, part, dest, &inner);
    op.replace(rw, &[inserted]);
    Some(())
}
