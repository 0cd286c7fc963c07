//! What ops demand of quantized elements.

use super::named;
use crate::dialect::types::{alike, axis};
use crate::dialect::{Add, ConvDimensions, DotGeneral, Transpose, UniformDequantize, UniformQuantize, other_dims};
use terrace_dialects::quant::{Uniform, expressed_type};
use terrace_ir::compatible_sizes;
use terrace_ir::prelude::*;

fn uniform(ir: &Body, value: Value) -> Option<Uniform> {
    value.ty(ir).element(ir).cast(ir)
}

/// The quantized types of an op's first operand and its result, if both are.
fn ends(ir: &Body, op: Op) -> Option<(Uniform, Uniform)> {
    uniform(ir, op.operand(ir, 0)).zip(uniform(ir, op.result(ir, 0)))
}

/// Moving elements cannot change their scales or zero points. A result comes from the operand in its position.
pub fn unchanged(op: Op, ir: &Body) -> Result<()> {
    let keeps = |(from, to): (Type, Type)| from.element(ir) == to.element(ir);
    let pairs = op.operand_types(ir).into_iter().zip(op.result_types(ir));
    ensure!(pairs.into_iter().all(keeps), "must keep its operand's element type, scales and zero points included");
    Ok(())
}

/// The axis of the operand and that of the result, if they have such. All else about their elements must be the same.
fn moved_axis(op: Op, ir: &Body, may_repeat: bool) -> Result<Option<[usize; 2]>> {
    let Some((from, to)) = ends(ir, op) else { return Ok(None) };
    let entries = |ty: Uniform| ty.scales(ir).into_iter().zip(ty.zero_points(ir)).collect::<Vec<_>>();
    let (before, after) = (entries(from), entries(to));
    let repeats = may_repeat && before.len() == 1 && after.iter().all(|entry| *entry == before[0]);
    ensure!(
        alike(ir, *from, *to) && (before == after || repeats),
        "must keep its operand's scales and zero points (C1)"
    );
    Ok(axis(ir, *from).zip(axis(ir, *to)).map(Into::into))
}

pub fn broadcast(op: Op, ir: &Body) -> Result<()> {
    let Some([from, to]) = moved_axis(op, ir, true)? else { return Ok(()) };
    let wanted = named::<I64Array>(op, ir, "broadcast_dimensions").unwrap_or_default()[from];
    ensure!(to as i64 == wanted, "must give scales along dimension {wanted}, not {to} (C6)");
    Ok(())
}

pub fn transpose(op: Transpose, ir: &Body) -> Result<()> {
    let Some([from, to]) = moved_axis(*op, ir, false)? else { return Ok(()) };
    ensure!(
        op.permutation(ir).get(to) == Some(&(from as i64)),
        "must move the axis of its scales as it does the others (C4)"
    );
    Ok(())
}

pub fn reshape(op: Op, ir: &Body) -> Result<()> {
    let Some([from, to]) = moved_axis(op, ir, false)? else { return Ok(()) };
    let [before, after] = [op.operand(ir, 0), op.result(ir, 0)].map(|value| value.ty(ir).shape(ir));
    let count = |sizes: &[i64]| sizes.iter().copied().fold(1, terrace_ir::dynamic_mul);
    let stays =
        compatible_sizes(before[from], after[to]) && compatible_sizes(count(&before[..from]), count(&after[..to]));
    ensure!(stays, "must leave each element with its scale (C3)");
    Ok(())
}

pub fn quantize(op: UniformQuantize, ir: &Body) -> Result<()> {
    let [from, to] = [op.operand(ir), op.result(ir)].map(|value| value.ty(ir).element(ir));
    let real = expressed_type(ir, from).unwrap_or(from);
    ensure!(expressed_type(ir, to) == Some(real), "must give a type that stands for {} (C2)", real.show(ir));
    Ok(())
}

pub fn dequantize(op: UniformDequantize, ir: &Body) -> Result<()> {
    let [from, to] = [op.operand(ir), op.result(ir)].map(|value| value.ty(ir).element(ir));
    ensure!(expressed_type(ir, from) == Some(to), "must give the floats that its operand stands for (C2)");
    Ok(())
}

pub fn add(op: Add, ir: &Body) -> Result<()> {
    let [Some(lhs), Some(rhs), Some(sum)] = [op.lhs(ir), op.rhs(ir), op.result(ir)].map(|value| uniform(ir, value))
    else {
        return super::same_elements(*op, ir);
    };
    for term in [lhs, rhs] {
        ensure!(term.storage(ir).width == sum.storage(ir).width, "needs one storage type throughout (C3)");
        ensure!(term.expressed(ir) == sum.expressed(ir), "needs one expressed type throughout (C4)");
        ensure!(
            term.is_per_tensor(ir) || term.axis(ir) == sum.axis(ir),
            "needs scales along one axis throughout (C6, C7)"
        );
    }
    let has_axis = !lhs.is_per_tensor(ir) || !rhs.is_per_tensor(ir);
    ensure!(has_axis || sum.is_per_tensor(ir), "gives scales along an axis only if an operand has them (C5)");
    Ok(())
}

/// The type that a sum may have in place of that of its first operand. [`add`] checks quantized elements.
pub fn sum_fits(cx: &Context, inferred: Type, actual: Type) -> bool {
    let is_quantized = [inferred, actual].iter().all(|ty| ty.element(cx).is::<Uniform>(cx));
    super::compatible(cx, if is_quantized { inferred.with_element(cx, actual.element(cx)) } else { inferred }, actual)
}

/// Checks a product whose weights are quantized, alone or along with all else. Gives their type and the result's.
fn product(op: Op, ir: &Body) -> Result<Option<(Uniform, Option<Uniform>)>> {
    let values = [op.operand(ir, 0), op.operand(ir, 1), op.result(ir, 0)];
    let (lhs, rhs, result) = match values.map(|value| uniform(ir, value)) {
        [None, None, None] => return Ok(None),
        [lhs, Some(rhs), result] if lhs.is_some() == result.is_some() => (lhs, rhs, result),
        _ => bail!("must be quantized in its rhs alone, or throughout"),
    };
    let real = |value: Value| uniform(ir, value).map_or(value.ty(ir).element(ir), |ty| ty.expressed(ir));
    ensure!(values.into_iter().all(|value| real(value) == rhs.expressed(ir)), "needs one expressed type throughout");
    ensure!(lhs.is_none_or(|lhs| lhs.storage(ir).width == rhs.storage(ir).width), "needs operands of one storage type");
    let result_fits = !rhs.is_per_tensor(ir) || result.is_none_or(|result| result.is_per_tensor(ir));
    ensure!(result_fits, "gives scales along an axis only if its rhs has them");
    Ok(Some((rhs, result)))
}

pub fn dot_general(op: DotGeneral, ir: &Body) -> Result<()> {
    let Some((rhs, _)) = product(*op, ir)? else { return Ok(()) };
    ensure!(rhs.zero_points(ir).iter().all(|&zero| zero == 0), "needs zero points of 0 in its rhs (C15)");
    let summed = op.dot_dimension_numbers(ir).rhs_contracting_dimensions(ir);
    let kept = other_dims(op.rhs(ir).ty(ir).rank(ir), summed);
    ensure!(
        axis(ir, *rhs).is_none_or(|axis| kept.contains(&axis)),
        "cannot sum along the axis of its rhs's scales (C16)"
    );
    Ok(())
}

pub fn convolution(op: Op, ir: &Body, layouts: ConvDimensions) -> Result<()> {
    let Some((rhs, result)) = product(op, ir)? else {
        let [lhs, rhs] = [0, 1].map(|side| op.operand(ir, side).ty(ir).element(ir));
        let are_small_floats = [lhs, rhs].iter().all(|ty| ty.is_float(ir) && ty.width(ir) == Some(8));
        ensure!(lhs == rhs || are_small_floats, "needs an input and a kernel of one element type (C27)");
        return Ok(());
    };
    let follows = |ty: Uniform, layout: &[i64]| ty.axis(ir).is_none_or(|axis| axis == layout[1]);
    let fits = follows(rhs, layouts.kernel(ir)) && result.is_none_or(|result| follows(result, layouts.output(ir)));
    ensure!(fits, "can have scales only along its output features (C29, C30)");
    Ok(())
}
