//! `scf-for-loop-canonicalization`: what follows from the bounds of a loop, and from what it carries.

use super::system::System;
use crate::indexing::{build_apply, simplified};
use crate::subsets::destination;
use terrace_dialects::affine::{self, Applied};
use terrace_dialects::{memref, scf, tensor};
use terrace_ir::prelude::*;
use terrace_ir::with_stack;
use terrace_rewrite::{PassContext, Rewriter, pass, patterns};

pass! {
    /// Decides the `affine.min` and `affine.max` ops that the bounds of loops settle, and takes the sizes of carried
    /// tensors from their initial values.
    pub static SCF_FOR_LOOP_CANONICALIZATION = "scf-for-loop-canonicalization" on any, run
}

fn run(pass: &mut PassContext) -> Result<()> {
    pass.apply(patterns![affine::Min | affine::Max => decide, tensor::Dim | memref::Dim => dim_of_carried])
}

fn decide(op: Op, rw: &mut Rewriter) -> Option<()> {
    decide_extremum(rw, op, |_| {})
}

/// Replaces an `affine.min` or `affine.max` by the result that is always chosen, given what `assume` adds.
pub fn decide_extremum(b: &mut Builder, op: Op, assume: impl FnOnce(&mut System)) -> Option<()> {
    let (is_min, mut applied, mut system) = (op.is::<affine::Min>(b), Applied::of(b, op)?, System::new(b));
    assume(&mut system);
    let results = system.results(&applied, false);
    let beats = |x, y| if is_min { system.implies(x, y) } else { system.implies(y, x) };
    let best =
        (0..results.len()).reduce(|best, next| if beats(&results[best], &results[next]) { best } else { next })?;
    results.iter().all(|other| beats(&results[best], other)).then_some(())?;
    applied.map.results = vec![applied.map.results.swap_remove(best)];
    let applied = simplified(b, &applied, op);
    b.move_before(op);
    let chosen = build_apply(b, &applied);
    let chosen = b.fold(chosen);
    op.replace(b, &[chosen]);
    Some(())
}

/// The initial value of what a loop carries at `index`, if each trip only updates it.
fn shape_source(ir: &Body, op: scf::For, index: usize) -> Option<Value> {
    let (mut value, argument) = (op.yielded(ir)[index], op.carried(ir)[index]);
    while value != argument {
        value = match value.def(ir) {
            ValueDef::Result(inner, index) if inner.is::<scf::For>(ir) => {
                with_stack(|| shape_source(ir, inner.cast(ir)?, index))?
            }
            _ => destination(ir, value)?.value(ir),
        };
        value.is_defined_inside(ir, *op).then_some(())?;
    }
    Some(op.init_args(ir)[index])
}

fn dim_of_carried(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (owner, index) = match op.operand(rw, 0).def(rw) {
        ValueDef::Result(owner, index) => (owner, index),
        ValueDef::Argument(block, index) => (block.parent(rw)?, index.checked_sub(1)?),
    };
    let initial = shape_source(rw, owner.cast(rw)?, index)?;
    op.set_operand(rw, 0, initial);
    Some(())
}
