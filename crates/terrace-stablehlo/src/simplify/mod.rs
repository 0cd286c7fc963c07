//! Computing what is constant, and spelling the rest with fewer or simpler ops.

mod algebra;
mod control;
mod dynamic;
mod evaluate;
mod movement;
mod number;

pub(crate) use dynamic::PATTERNS as STATIC_FORMS;
pub(crate) use evaluate::{evaluate, known, known_ints};

use crate::dialect as hlo;
use terrace_ir::prelude::*;
use terrace_rewrite::{Greedy, PassContext, Rewriter, pass};

pass! {
    /// Replaces ops on constants by their results, and branches on constants by the code that they choose.
    pub static FOLDER = "stablehlo-aggressive-folder" on any, options {
        /// The most elements of a constant that is made, unless they are all the same.
        fold_op_element_limit: usize = 65536,
        /// Also compute floats, which may then differ in their last digits from what the target would compute.
        optimize_float: bool = true,
        /// Changes nothing: an op has the effects that it declares.
        _assume_no_undeclared_side_effects: bool,
    }, fold
}

pass! {
    /// Removes ops that change nothing, merges those that move elements, and gives ops with computed sizes their
    /// static forms where the sizes are known.
    pub static SIMPLIFICATION = "stablehlo-aggressive-simplification" on any, options Options, simplify
}

fn fold(pass: &mut PassContext, options: &Options) -> Result<()> {
    let compute = |op: Op, rw: &mut Rewriter| {
        let has_floats = op.operand_types(rw).into_iter().any(|ty| ty.element(rw).is_float(rw));
        (options.optimize_float || !has_floats || !op.has(rw, Traits::SameShape)).then_some(())?;
        let value = evaluate(rw, op, options.fold_op_element_limit)?;
        let constant = hlo::constant(rw, value);
        forward(op, rw, constant)
    };
    Greedy::new().closure(compute).patterns(control::DECIDED).run(pass);
    Ok(())
}

fn simplify(pass: &mut PassContext, _: &Options) -> Result<()> {
    let lists = [algebra::PATTERNS, movement::PATTERNS, dynamic::PATTERNS, control::PATTERNS, control::DECIDED];
    lists.into_iter().fold(Greedy::new().closure(empty_result), Greedy::patterns).run(pass);
    Ok(())
}

fn result_type(ir: &Body, op: Op) -> Type {
    op.result(ir, 0).ty(ir)
}

/// Puts `value` in the place of an op's one result, if it is of that type.
fn forward(op: Op, ir: &mut Body, value: Value) -> Option<()> {
    forward_all(op, ir, &[value])
}

fn forward_all(op: Op, ir: &mut Body, values: &[Value]) -> Option<()> {
    let fits =
        ir.types_of(values) == op.result_types(ir) && !values.iter().any(|value| value.defining_op(ir) == Some(op));
    fits.then(|| op.replace(ir, values))
}

/// Puts in an op's place a `V` of the same result types, whose first attributes are `attrs`.
fn respell<V: OpView>(op: Op, rw: &mut Rewriter, operands: &[Value], attrs: &[Attr]) -> Option<()> {
    let mut state =
        OpState { operands: operands.into(), result_types: op.result_types(rw), ..OpState::new(V::def(), rw.loc) };
    state.slots.iter_mut().zip(attrs).for_each(|(slot, &attr)| *slot = Some(attr));
    state.discardable = op.discardable_dict(rw);
    let results = rw.create(state).results(rw);
    op.replace(rw, &results);
    Some(())
}

/// Whether a constant can be of this type.
fn is_plain(cx: &Context, ty: Type) -> bool {
    hlo::types::StaticTensor.accepts(cx, ty) && !hlo::is_quantized(cx, ty.element(cx))
}

/// Puts in an op's place an integer or a float, in each element.
fn fill(op: Op, rw: &mut Rewriter, number: i64) -> Option<()> {
    let ty = Some(result_type(rw, op)).filter(|&ty| is_plain(rw, ty) && ty.element(rw).width(rw).is_some())?;
    let value = Attr::number(rw, ty, number as f64);
    let constant = hlo::constant(rw, value);
    forward(op, rw, constant)
}

/// A result without elements needs no computing.
fn empty_result(op: Op, rw: &mut Rewriter) -> Option<()> {
    let computes = op.def(rw).dialect == &hlo::DIALECT && !op.is::<hlo::Constant>(rw) && op.has(rw, Traits::Pure);
    let is_empty = |ty: Type| is_plain(rw, ty) && ty.shape(rw).contains(&0);
    let result =
        op.results(rw).into_iter().find(|result| computes && is_empty(result.ty(rw)) && !result.is_unused(rw))?;
    let nothing = Attr::dense(rw, result.ty(rw), Vec::new());
    let constant = hlo::constant(rw, nothing);
    result.replace_uses(rw, constant);
    Some(())
}
