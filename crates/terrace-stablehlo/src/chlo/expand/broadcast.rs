//! Implicit broadcasts, made explicit.

use crate::chlo::BroadcastCompare;
use crate::dialect::{self as hlo, named};
use terrace_dialects::shape;
use terrace_ir::prelude::*;

/// The operands, in the shape of the result.
pub fn operands(b: &mut Builder, op: Op, operands: &[Value]) -> Result<Values> {
    let rank = operands.iter().map(|operand| operand.ty(b).rank(b)).max().unwrap_or(0);
    let placed = |operand: &Value| match (operand.ty(b).rank(b), named::<I64Array>(op, b, "broadcast_dimensions")) {
        (own, Some(dims)) if 0 < own && own < rank => dims.to_vec(),
        (own, _) => (rank - own..rank).map(|dim| dim as i64).collect(),
    };
    let dims: Vec<Vec<i64>> = operands.iter().map(placed).collect();
    let mut shape = vec![1; rank];
    for (operand, dims) in operands.iter().zip(&dims) {
        let sizes = operand.ty(b).shape(b);
        let is_placed = dims.len() == sizes.len()
            && dims.is_sorted_by(|a, b| a < b)
            && dims.iter().all(|dim| (0..rank as i64).contains(dim));
        ensure!(is_placed, "its broadcast_dimensions must place each dimension of {}, in order", operand.ty(b).show(b));
        for (&size, &dim) in sizes.iter().zip(dims) {
            let joint = &mut shape[dim as usize];
            *joint = match (*joint, size) {
                (1, other) | (other, 1) | (DYNAMIC, other) | (other, DYNAMIC) => other,
                (known, other) if known == other => known,
                (known, other) => bail!("the sizes {known} and {other} do not broadcast"),
            };
        }
    }
    let is_static = operands.iter().all(|operand| operand.ty(b).has_static_shape(b));
    let extents = (!is_static).then(|| joint_extents(b, operands, &dims, rank));
    let stretch = |(&operand, dims): (&Value, &Vec<i64>)| {
        let ty = Type::tensor(b, &shape, operand.ty(b).element(b));
        match extents {
            Some(extents) => hlo::dynamic_broadcast_in_dim(b, ty, operand, extents, dims),
            None if ty == operand.ty(b) => operand,
            None => hlo::broadcast_in_dim(b, ty, operand, dims),
        }
    };
    Ok(operands.iter().zip(&dims).map(stretch).collect())
}

/// The shape to which the operands broadcast. `shape.broadcast` aligns the last dimensions, so others are placed first.
fn joint_extents(b: &mut Builder, operands: &[Value], dims: &[Vec<i64>], rank: usize) -> Value {
    let extents = |(&operand, dims): (&Value, &Vec<i64>)| {
        let mut operand = operand;
        if dims.first().is_some_and(|&first| first as usize != rank - dims.len()) {
            operand = with_unit_dims(b, operand, dims, rank);
        }
        shape::shape_of(b, shape::extent_tensor(b.cx, operand.ty(b).rank(b) as i64), operand)
    };
    let each: Values = operands.iter().zip(dims).map(extents).collect();
    shape::broadcast(b, shape::extent_tensor(b.cx, rank as i64), &each)
}

fn with_unit_dims(b: &mut Builder, operand: Value, dims: &[i64], rank: usize) -> Value {
    let (mut shape, one) = (vec![1; rank], crate::term::integers(b, Type::I32, &[1], &[1]));
    let mut sizes = vec![one; rank];
    for (from, &to) in dims.iter().enumerate() {
        (shape[to as usize], sizes[to as usize]) =
            (operand.ty(b).shape(b)[from], crate::term::size_of(b, operand, from));
    }
    let sizes = crate::term::joined(b, &sizes);
    hlo::dynamic_reshape(b, operand.ty(b).with_shape(b, &shape), operand, sizes)
}

/// Builds the op of StableHLO that does the same to operands of one shape, if there is one.
pub fn counterpart(b: &mut Builder, op: Op, operands: &[Value]) -> Option<Value> {
    let name = format!("stablehlo.{}", op.def(b).mnemonic().strip_prefix("broadcast_")?);
    let mut state = OpState::new(hlo::DIALECT.ops().find(|def| def.name == name)?, b.loc);
    state.operands = operands.into();
    state.result_types.push(operands[0].ty(b).with_element(b, op.result(b, 0).ty(b).element(b)));
    if let Some(compare) = op.cast::<BroadcastCompare>(b) {
        let direction = hlo::Direction::from_value(compare.comparison_direction(b).value())?;
        let kind = compare.compare_type(b).and_then(|kind| hlo::CompareType::from_value(kind.value()));
        state.set(hlo::Compare::COMPARISON_DIRECTION, hlo::Direction::make(b.cx, direction));
        state.set(hlo::Compare::COMPARE_TYPE, kind.map(|kind| hlo::CompareType::make(b.cx, kind)));
    }
    Some(b.create(state).result(b, 0))
}
