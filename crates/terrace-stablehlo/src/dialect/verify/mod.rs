//! The constraints of StableHLO's specification, and the result types that follow from them. A message names its
//! constraint as the specification numbers it for that op.

pub mod communication;
pub mod contraction;
pub mod control;
pub mod dynamic;
pub mod indexing;
pub mod legacy;
pub mod numeric;
pub mod quantized;
pub mod reduction;
pub mod shape;
pub mod window;

use super::types::{alike, compatible, real_part};
use super::{Accuracy, AccuracyMode, Clamp, Compare, Complex, Constant, ReducePrecision, Select};
use terrace_ir::prelude::*;

pub fn one(ty: Type) -> Result<Types> {
    Ok([ty].into_iter().collect())
}

fn shape_of(ir: &Body, value: Value) -> &[i64] {
    value.ty(ir).shape(ir)
}

/// An attribute that several ops have under one name.
pub fn named<'a, K: Kind>(op: Op, ir: &'a Body, name: &str) -> Option<K::Value<'a>> {
    op.attr(ir, name)?.get::<K>(ir)
}

fn sizes_at(shape: &[i64], dims: impl IntoIterator<Item = usize>) -> Vec<i64> {
    dims.into_iter().map(|dim| shape[dim]).collect()
}

/// Checks that `dims` are different dimensions of a tensor of rank `rank`, and returns them as positions.
fn distinct_dims(what: &str, dims: &[i64], rank: usize) -> Result<Vec<usize>> {
    let mut seen = vec![false; rank];
    let check = |&dim: &i64| match usize::try_from(dim)
        .ok()
        .and_then(|dim| seen.get_mut(dim))
        .map(|seen| std::mem::replace(seen, true))
    {
        Some(false) => Ok(dim as usize),
        Some(true) => bail!("has dimension {dim} twice in {what}"),
        None => bail!("has dimension {dim} in {what}, but the rank is {rank}"),
    };
    dims.iter().map(check).collect()
}

fn one_each(what: &str, list: &[i64], rank: usize) -> Result<()> {
    ensure!(list.len() == rank, "needs {rank} numbers in {what}, not {}", list.len());
    Ok(())
}

/// Checks the result's shape where its element type is free.
fn result_has_shape(op: Op, ir: &Body, shape: &[i64]) -> Result<()> {
    let actual = op.result(ir, 0).ty(ir);
    let expected = actual.with_shape(ir, shape);
    ensure!(compatible(ir, actual, expected), "must give {}, not {}", expected.show(ir), actual.show(ir));
    Ok(())
}

pub fn same_elements(op: Op, ir: &Body) -> Result<()> {
    let first = op.result(ir, 0).ty(ir);
    let same = op.operand_types(ir).into_iter().chain(op.result_types(ir)).all(|ty| alike(ir, ty, first));
    ensure!(same, "needs one element type for its operands and results");
    Ok(())
}

pub fn keeps_elements(op: Op, ir: &Body) -> Result<()> {
    ensure!(alike(ir, op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir)), "must keep its operand's element type");
    Ok(())
}

pub fn complex_type(op: Complex, ir: &Body) -> Result<Types> {
    let ty = op.lhs(ir).ty(ir);
    ensure!(alike(ir, ty, op.rhs(ir).ty(ir)), "needs parts of one type (C1)");
    one(ty.with_element(ir, Type::complex(ir, ty.element(ir))))
}

pub fn reduce_precision(op: ReducePrecision, ir: &Body) -> Result<()> {
    ensure!(op.exponent_bits(ir) > 0, "needs a positive exponent_bits (C2)");
    ensure!(op.mantissa_bits(ir) >= 0, "cannot have a negative mantissa_bits (C3)");
    Ok(())
}

pub fn first_operand_type(op: Op, ir: &Body) -> Result<Types> {
    one(op.operand(ir, 0).ty(ir))
}

pub fn operand_types(op: Op, ir: &Body) -> Result<Types> {
    Ok(op.operand_types(ir))
}

pub fn real_type(op: Op, ir: &Body) -> Result<Types> {
    one(real_part(ir, op.operand(ir, 0).ty(ir)))
}

pub fn constant_type(op: Constant, ir: &Body) -> Result<Types> {
    Ok(op.value(ir).ty(ir).into_iter().collect())
}

pub fn accuracy(op: Op, ir: &Body) -> Result<()> {
    let Some(accuracy) = op.attr(ir, "result_accuracy").and_then(|attr| attr.cast::<Accuracy>(ir)) else {
        return Ok(());
    };
    let tolerances = [accuracy.atol(ir), accuracy.rtol(ir), accuracy.ulps(ir) as f64];
    ensure!(tolerances.iter().all(|&tolerance| tolerance >= 0.0), "cannot have a negative tolerance");
    let has_tolerance = tolerances.iter().any(|&tolerance| tolerance > 0.0);
    ensure!(
        has_tolerance == (accuracy.mode(ir) == AccuracyMode::Tolerance),
        "has a tolerance exactly in the mode TOLERANCE"
    );
    Ok(())
}

pub fn compare(op: Compare, ir: &Body) -> Result<()> {
    ensure!(compatible(ir, op.lhs(ir).ty(ir), op.rhs(ir).ty(ir)), "needs operands of one element type (C1)");
    Ok(())
}

fn is_scalar_or_like(ir: &Body, value: Value, other: Value) -> bool {
    value.ty(ir).rank(ir) == 0 || value.ty(ir).has_compatible_shape(ir, other.ty(ir))
}

pub fn select_type(op: Select, ir: &Body) -> Result<Types> {
    let (on_true, on_false) = (op.on_true(ir), op.on_false(ir));
    ensure!(
        is_scalar_or_like(ir, op.pred(ir), on_true),
        "needs a predicate that is a scalar or of its choices' shape (C1)"
    );
    ensure!(compatible(ir, on_true.ty(ir), on_false.ty(ir)), "needs choices of one type (C2)");
    one(on_true.ty(ir))
}

pub fn clamp_type(op: Clamp, ir: &Body) -> Result<Types> {
    let fits = [op.min(ir), op.max(ir)].into_iter().all(|limit| is_scalar_or_like(ir, limit, op.operand(ir)));
    ensure!(fits, "needs limits that are scalars or of its operand's shape (C1, C2)");
    one(op.operand(ir).ty(ir))
}
