//! Multiplying integers by a fixed-point scale, exactly as the specification does.

use super::build::{dim, *};
use super::{Converter, sizes};
use crate::dialect::constants::{constant_integers, splat};
use crate::dialect::*;
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::tensor;
use terrace_ir::prelude::*;

/// Rounding twice first adds this away from zero, as hardware does that keeps only the high 33 bits of a product.
const NUDGE_BIT: i64 = 30;

/// A shift, and what to add before it to a negative product and to any other, all of 64 bits.
type Rounding = [Value; 3];

fn rounding(b: &mut Builder, shift: Value, rounds_twice: bool) -> Rounding {
    let shift = resized(b, shift, Type::I64, false);
    let (shift, ty) = (with(b, shift, arith::andi, 63), shift.ty(b));
    let one = arith::constant_int(b, ty, 1);
    let unit = apply(b, one, arith::shli, shift);
    let half = with(b, unit, arith::shrui, 1);
    if !rounds_twice {
        return [shift, half, half];
    }
    let is_far = test(b, shift, CmpIPredicate::Ugt, NUDGE_BIT + 1);
    let is_far = resized(b, is_far, Type::I64, true);
    let nudge = with(b, is_far, arith::shli, NUDGE_BIT);
    [shift, apply(b, half, arith::subi, nudge), apply(b, half, arith::addi, nudge)]
}

fn scaled(b: &mut Builder, x: Value, multiplier: Value, [shift, below, above]: Rounding) -> Value {
    let [wide, multiplier] = [x, multiplier].map(|value| resized(b, value, Type::I64, false));
    let (product, is_negative) = (apply(b, wide, arith::muli, multiplier), test(b, x, CmpIPredicate::Slt, 0));
    let half = arith::select(b, is_negative, below, above);
    let half = b.fold(half);
    let sum = apply(b, product, arith::addi, half);
    apply(b, sum, arith::shrsi, shift)
}

/// `x * multiplier >> shift` in 64 bits, a half going up.
pub fn rounded_product(b: &mut Builder, x: Value, multiplier: Value, shift: Value, rounds_twice: bool) -> Value {
    let rounding = rounding(b, shift, rounds_twice);
    scaled(b, x, multiplier, rounding)
}

pub fn apply_scale(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let rounds_twice = op.value_of::<RoundingMode>(cv, ApplyScale::ROUNDING_MODE) == Some(RoundingMode::DoubleRound);
    let shaped_like = |value: &Value| value.ty(cv).with_element(cv, Type::I1);
    let is_static = |ty: Type| !ty.is_shaped(cv) || ty.has_static_shape(cv);
    let is_uniform =
        operands.iter().all(|operand| shaped_like(operand) == shaped_like(&operands[0]) && is_static(operand.ty(cv)));
    ensure!(is_uniform, "it needs scalars, or else operands of one static shape");
    let (scaled, ty) =
        (rounded_product(cv, operands[0], operands[1], operands[2], rounds_twice), result_element(cv, op));
    Ok(resized(cv, scaled, ty, false))
}

fn check(ir: &Body, op: Rescale) -> Result<()> {
    let [from, to] = [op.input(ir), op.output(ir)].map(|value| types::stored_element(ir, value).width(ir).unwrap_or(0));
    ensure!(matches!(from, 8 | 16 | 32 | 48), "it needs an input of 8, 16, 32 or 48 bits, not {from}");
    ensure!(matches!(to, 8 | 16 | 32), "it needs an output of 8, 16 or 32 bits, not {to}");
    ensure!(from != 48 || !op.scale32(ir), "it needs a scale of 16 bits for an input of 48");
    ensure!(op.scale32(ir) || op.rounding_mode(ir) != RoundingMode::DoubleRound, "it needs 'scale32' for DOUBLE_ROUND");
    let constants = |list: Value| constant_integers(ir, list).unwrap_or_default().into_iter();
    if let Some(shift) = constants(op.shift(ir)).find(|shift| !(2..=62).contains(shift)) {
        bail!("it needs each shift to be from 2 to 62, not {shift}");
    }
    if let Some(multiplier) = constants(op.multiplier(ir)).find(|&multiplier| multiplier < 0) {
        bail!("it cannot have the negative multiplier {multiplier}");
    }
    Ok(())
}

pub fn rescale(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let view = Rescale::wrap(op);
    check(cv, view)?;
    let (shape, ty) = (tensor::sizes(cv, operands[0]), result_element(cv, op));
    let from_unsigned = view.input_unsigned(cv) || holds_unsigned(cv, view.input(cv));
    let to_unsigned = view.output_unsigned(cv) || holds_unsigned(cv, view.output(cv));
    let channels = shape.last().copied().filter(|_| view.per_channel(cv));
    for &list in &operands[1..3] {
        let length = tensor::size(cv, list, 0);
        sizes::equal(cv, length, channels.unwrap_or(1.into()), "a multiplier and a shift for each channel")?;
    }
    let along_channels = |list: Value| (list, subscripts(shape.len(), [dim(shape.len() - 1)]));
    let [multipliers_vary, shifts_vary] =
        [1, 2].map(|index| channels.is_some() && splat(cv, op.operand(cv, index)).is_none());
    let rounds_twice = view.rounding_mode(cv) == RoundingMode::DoubleRound;
    let mut inputs = vec![in_step(cv, operands[0])];
    inputs.extend(multipliers_vary.then(|| along_channels(operands[1])));
    // Constant shifts fold to constant lists, which leaves less to do for each element.
    let constant_shifts = view.shift(cv).constant(cv).filter(|it| shifts_vary && it.as_dense(cv).is_some());
    if let Some(shifts) = constant_shifts {
        let shifts = arith::constant(cv, shifts);
        inputs.extend(rounding(cv, shifts, rounds_twice).map(along_channels));
    } else if shifts_vary {
        inputs.push(along_channels(operands[2]));
    }
    generate(cv, &shape, ty, &inputs, |b, elements| {
        let multiplier = if multipliers_vary { elements[1] } else { parameter(b, op, operands, 1) };
        let rounding = match elements[1 + usize::from(multipliers_vary)..] {
            [shift, below, above] => [shift, below, above],
            ref listed => {
                let shift = listed.first().copied().unwrap_or_else(|| parameter(b, op, operands, 2));
                rounding(b, shift, rounds_twice)
            }
        };
        let holding = |bits: Option<u32>, is_unsigned: bool| {
            if bits < Some(32) || bits == Some(32) && !is_unsigned { Type::I32 } else { Type::I64 }
        };
        let (before, after) = (holding(elements[0].ty(b).width(b), from_unsigned), holding(ty.width(b), to_unsigned));
        let [x, input_zp] =
            [elements[0], parameter(b, op, operands, 3)].map(|value| resized(b, value, before, from_unsigned));
        let x = apply(b, x, arith::subi, input_zp);
        let scaled = scaled(b, x, multiplier, rounding);
        let (scaled, output_zp) = (resized(b, scaled, after, false), parameter(b, op, operands, 4));
        let output_zp = resized(b, output_zp, after, to_unsigned);
        let moved = apply(b, scaled, arith::addi, output_zp);
        Ok(saturated(b, moved, ty, to_unsigned))
    })
}
