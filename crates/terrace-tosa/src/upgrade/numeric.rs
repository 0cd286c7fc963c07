//! Zero points, scales and bounds.

use super::{append_operands, number_type, take, take_integer, take_integers};
use crate::dialect::constants::{build_one, retyped};
use crate::dialect::types::{int_width, is_unsigned, range, stored, stored_element};
use crate::dialect::*;
use terrace_ir::num::Rounding;
use terrace_ir::prelude::*;

/// Unsigned storage used to be held in signless integers.
pub fn constant(op: Op, b: &mut Builder) {
    let Some(value) = take(op, b, "value") else { return };
    let is_restated = |ty: &Type| ty.is_tensor(b) && value.ty(b) != Some(stored(b, *ty));
    let values = op.result_types(b).first().copied().filter(is_restated).and_then(|ty| retyped(b, value, ty));
    op.set_attr(b, "values", values.unwrap_or(value));
}

/// Takes `quantization_info`, which was a dictionary before it had attributes of its own. Absent, it stands for zeros.
pub fn take_zero_points(op: Op, ir: &mut Body, names: &[&str]) -> Result<Vec<i64>> {
    let Some(info) = take(op, ir, "quantization_info") else { return Ok(vec![0; names.len()]) };
    let number = |name: &&str| match info.data(ir) {
        AttrData::Dialect { def, params } => {
            params[def.params.iter().position(|param| param.name == *name)?]?.as_i64(ir)
        }
        _ => info.entry(ir, name)?.as_i64(ir),
    };
    names
        .iter()
        .map(number)
        .collect::<Option<_>>()
        .ok_or_else(|| error!("its 'quantization_info' needs {}", names.join(" and ")))
}

/// A constant zero point for elements of type `element`.
pub fn build_zero_point(b: &mut Builder, element: Type, value: i64, unsigned: bool) -> Result<Value> {
    let fits = int_width(b, element).map_or(value == 0, |width| range(width, unsigned).contains(&value.into()));
    ensure!(fits, "its zero point {value} is out of the range of {}", element.show(b));
    Ok(build_one(b, element, value))
}

pub fn zero_points(op: Op, b: &mut Builder) -> Result<()> {
    let (names, tensors) = match (op.def(b).mnemonic(), op.operands(b)) {
        ("matmul", &[x, y]) => (["a_zp", "b_zp"], [x, y]),
        ("avg_pool2d" | "negate", &[input]) => (["input_zp", "output_zp"], [input, op.result(b, 0)]),
        (name, &[input, weight, _]) if name.contains("conv") => (["input_zp", "weight_zp"], [input, weight]),
        _ => return Ok(()),
    };
    // For a while, a negation had its zero points as attributes of their own.
    let separate = ["input1_zp", "output_zp"].map(|name| take(op, b, name).and_then(|attr| attr.as_i64(b)));
    for ((value, tensor), separate) in take_zero_points(op, b, &names)?.into_iter().zip(tensors).zip(separate) {
        let element = number_type(b, tensor)?;
        let zero_point = build_zero_point(b, element, separate.unwrap_or(value), is_unsigned(b, element))?;
        append_operands(op, b, &[zero_point]);
    }
    Ok(())
}

/// Sums used to be kept in the type of the result, and a pool's integers in 32 bits.
pub fn accumulator(op: Op, b: &mut Builder) {
    if op.is::<MaxPool2d>(b) || op.attr(b, "acc_type").is_some() {
        return;
    }
    let (input, output) = (stored_element(b, op.operand(b, 0)), stored_element(b, op.result(b, 0)));
    let ty = match int_width(b, input) {
        Some(16) if !op.is::<AvgPool2d>(b) => Type::int(b, 48),
        Some(_) => Type::I32,
        None if output == Type::F16 || input.width(b) == Some(8) => Type::F16,
        None => Type::F32,
    };
    let ty = ty.to_attr(b.cx);
    op.set_attr(b, "acc_type", ty);
}

pub fn rounding(op: Op, b: &mut Builder) {
    if let Some(is_double) = take(op, b, "double_round").and_then(Attr::as_bool) {
        // It never had an effect on scales of 16 bits.
        let is_double = is_double && op.attr(b, "scale32") != Some(Attr::FALSE);
        let mode =
            RoundingMode::make(b.cx, if is_double { RoundingMode::DoubleRound } else { RoundingMode::SingleRound });
        op.set_attr(b, "rounding_mode", mode);
    }
}

fn build_list(b: &mut Builder, element: Type, what: &str, numbers: &[i64]) -> Result<Value> {
    let (ty, width) = (Type::tensor(b.cx, &[numbers.len() as i64], element), element.width(b).unwrap_or(64));
    if let Some(number) = numbers.iter().find(|&&number| !range(width, false).contains(&number.into())) {
        bail!("its {what} {number} is out of the range of {}", element.show(b));
    }
    ensure!(!numbers.is_empty(), "it has no {what}");
    let values = Attr::dense_ints(b.cx, ty, numbers.iter().map(|&number| Int::new(width, number)));
    Ok(Const::build(b, ty, values).output(b))
}

pub fn rescale(op: Op, b: &mut Builder) -> Result<()> {
    rounding(op, b);
    if op.operands(b).len() == 1 {
        let scale = if op.attr(b, "scale32") == Some(Attr::FALSE) { Type::I16 } else { Type::I32 };
        for (name, element) in [("multiplier", scale), ("shift", Type::I8)] {
            let numbers = take_integers(op, b, name)?;
            let list = build_list(b, element, name, &numbers)?;
            append_operands(op, b, &[list]);
        }
    }
    for (side, tensor) in [("input", op.operand(b, 0)), ("output", op.result(b, 0))] {
        let (element, flag) = (number_type(b, tensor)?, format!("{side}_unsigned"));
        let unsigned = element.is_unsigned(b) || op.attr(b, &flag) == Some(Attr::TRUE);
        op.set_attr(b, &flag, Attr::bool(unsigned));
        if op.operands(b).len() < 5 {
            let value = take_integer(op, b, &format!("{side}_zp"))?;
            let zero_point = build_zero_point(b, element, value, unsigned)?;
            append_operands(op, b, &[zero_point]);
        }
    }
    Ok(())
}

pub fn mul(op: Op, b: &mut Builder) -> Result<()> {
    if op.operands(b).len() == 2 {
        let shift = if op.attr(b, "shift").is_some() { take_integer(op, b, "shift")? } else { 0 };
        let shift = build_list(b, Type::I8, "shift", &[shift])?;
        append_operands(op, b, &[shift]);
    }
    Ok(())
}

/// Of the four bounds, the two for the kind of element counted. One beyond what an element can be never bit.
pub fn clamp(op: Op, b: &mut Builder) -> Result<()> {
    let element = number_type(b, op.operand(b, 0))?;
    for side in ["min", "max"] {
        let [int, float] = ["int", "fp"].map(|kind| take(op, b, &format!("{side}_{kind}")));
        let bound = match element.float_kind(b) {
            Some(kind) => {
                float.and_then(|it| it.as_float(b)).map(|it| Attr::float(b, it.convert(kind, Rounding::NearestEven).0))
            }
            None => int.and_then(|it| it.as_i64(b)).map(|bound| {
                let all = range(element.width(b).unwrap_or(64), is_unsigned(b, element));
                Attr::int(b, element, i128::from(bound).clamp(*all.start(), *all.end()) as i64)
            }),
        };
        if bound.is_some() {
            op.set_attr(b, &format!("{side}_val"), bound);
        }
    }
    Ok(())
}
