//! `affine-loop-normalize`.

use super::{inline_single_trip, trips_between};
use crate::indexing::{build_apply, combined, dimension, simplified};
use terrace_dialects::affine::{self, Applied};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Makes affine loops start at 0 and step by 1, unless they start at a maximum.
    pub static AFFINE_LOOP_NORMALIZE = "affine-loop-normalize" on any, options {
        /// Replace loops that run once by their bodies.
        promote_single_iter: bool,
    }, run
}

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    for op in pass.ir.root().post_order(pass.ir) {
        if let Some(op) = op.cast::<affine::Parallel>(pass.ir) {
            normalize_parallel(&mut pass.rewriter(*op), op);
        } else if let Some(op) = op.cast::<affine::For>(pass.ir) {
            let b = &mut pass.rewriter(*op);
            if !options.promote_single_iter || inline_single_trip(b, op).is_none() {
                normalize_for(b, op);
            }
        }
    }
    Ok(())
}

fn is_normal(lower: &Applied, step: i64) -> bool {
    step == 1 && lower.map.results == [0.into()]
}

/// Gives the users of `counter` what it used to be, computed before `first`.
fn restore_counter(b: &mut Builder, first: Op, counter: Value, lower: &Applied, step: i64) {
    let old = combined(&[lower, &dimension(counter)], |it| vec![it[0][0].clone() + it[1][0].clone() * step]);
    let old = old.tidied(b, first);
    let value = build_apply(&mut b.at(Point::Before(first)), &old);
    counter.replace_uses_if(b, value, |ir, usage| Some(usage.user(ir)) != value.defining_op(ir));
}

fn normalize_for(b: &mut Builder, op: affine::For) -> Option<()> {
    let (step, first, counter) = (op.step(b), op.body(b).first_op(b)?, op.induction_variable(b));
    let lower = Some(op.lower_bound(b)).filter(|lower| lower.map.results.len() == 1 && !is_normal(lower, step))?;
    let trips = simplified(b, &trips_between(&lower, &op.upper_bound(b), step), *op);
    op.set_bounds(b, &Applied::new(&AffineMap::constant(0), &[]), &trips);
    op.set_step(b, 1);
    restore_counter(b, first, counter, &lower, step);
    Some(())
}

fn normalize_parallel(b: &mut Builder, op: affine::Parallel) -> Option<()> {
    let ([lower, upper], steps, first) = (op.bounds(b), op.steps(b), op.body(b).first_op(b)?);
    let is_done = lower.iter().zip(&steps).all(|(lower, &step)| is_normal(lower, step));
    (!is_done && lower.iter().all(|bound| bound.map.results.len() == 1)).then_some(())?;
    let each: Vec<Applied> = (0..steps.len()).map(|dim| trips_between(&lower[dim], &upper[dim], steps[dim])).collect();
    let trips = simplified(b, &combined(&Vec::from_iter(&each), |results| results.concat()), *op);
    op.set_lower_bounds_map(b, &AffineMap::new(0, 0, vec![0.into(); steps.len()]));
    op.set_upper_bounds_map(b, &trips.map);
    op.set_operands(b, &trips.operands);
    op.set_steps(b, vec![1; steps.len()]);
    for (dim, counter) in op.body(b).arguments(b).into_iter().enumerate() {
        restore_counter(b, first, counter, &lower[dim], steps[dim]);
    }
    Some(())
}
