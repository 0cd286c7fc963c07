//! `scf-for-loop-peeling`.

use super::bounds::decide_extremum;
use super::system::System;
use super::{Budget, end_of};
use crate::indexing::{compute, sum};
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{affine, memref, scf, tensor};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Splits each `scf.for` into a loop of whole steps and one for the rest, and decides the `affine.min` and
    /// `affine.max` ops that told the two apart. It copies at most 1,048,576 ops in a function.
    pub static SCF_FOR_LOOP_PEELING = "scf-for-loop-peeling" on any, options {
        /// Split off the first trip instead.
        peel_front: bool,
        /// Leave the loops inside the rest of another as they are.
        skip_partial: bool = true,
    }, run
}

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    let (mut pending, mut budget) = (pass.ir.root().find_all::<scf::For>(pass.ir), Budget::FULL);
    pending.reverse();
    while let Some(op) = pending.pop() {
        let peel = if options.peel_front { peel_front } else { peel_back };
        let is_signed = !op.unsigned_cmp(pass.ir);
        let copy = if is_signed { peel(&mut pass.rewriter(*op), op, &mut budget) } else { None };
        if let Some(copy) = copy.filter(|_| options.peel_front || !options.skip_partial) {
            pending.extend(copy.find_all::<scf::For>(pass.ir).into_iter().skip(1).rev());
        }
    }
    pass.apply(&[])
}

/// Ends `op` at `middle`, and returns a copy after it that goes on from there.
fn split(b: &mut Builder, op: scf::For, middle: Value) -> scf::For {
    let (after, results) = (Point::after(b, *op), op.results(b));
    let second = scf::For::wrap(b.at(after).copy(*op, &mut Mapping::default()));
    results.iter().zip(second.results(b)).for_each(|(old, new)| old.replace_uses(b, new));
    second.set_group(b, scf::For::INIT_ARGS, &results);
    second.set_group(b, scf::For::LOWER_BOUND, &[middle]);
    op.set_group(b, scf::For::UPPER_BOUND, &[middle]);
    second
}

/// Whether `lower + gap <= upper` is certain.
fn is_ordered(ir: &Body, lower: Value, gap: i64, upper: Value) -> bool {
    let mut system = System::new(ir);
    let [low, high] = [lower, upper].map(|bound| system.value(bound, false));
    if upper.defining_op(ir).is_some_and(|op| op.is::<tensor::Dim>(ir) || op.is::<memref::Dim>(ir)) {
        system.order(&0.into(), 0, &high);
    }
    system.implies(&low.plus(1, &gap.into()), &high)
}

/// Keeps the trip that was split off from running where the loop had none.
fn guard(b: &mut Builder, peeled: scf::For, lower: Value, upper: Value) {
    let (body, carried, loc) = (peeled.body(b), peeled.carried(b), b.loc);
    let (ops, types) = (body.ops(b).collect::<Vec<_>>(), b.types_of(&carried));
    b.point = Point::Before(end_of(b, body));
    let runs = arith::cmpi(b, lower, upper, CmpIPredicate::Slt);
    let choice = scf::If::build(b, &types, runs);
    let then = choice.then_region(b).add_block(b, &[], loc);
    ops.into_iter().for_each(|op| op.move_to(b, Point::End(then)));
    if !types.is_empty() {
        let otherwise = choice.else_region(b).add_block(b, &[], loc);
        scf::Yield::build(&mut b.at(Point::End(otherwise)), &carried);
    }
    let results = choice.results(b);
    scf::Yield::build(&mut b.at(Point::End(body)), &results);
}

fn peel_front(b: &mut Builder, op: scf::For, budget: &mut Budget) -> Option<scf::For> {
    let (lower, upper, step) = (op.lower_bound(b), op.upper_bound(b), op.step(b));
    op.trip_count(b).is_none_or(|trips| trips > 1).then_some(())?;
    budget.spend(b, *op, 1)?;
    let middle = if lower.ty(b).is_index() {
        sum(b, &[lower.into(), step.into()]).to_value(b)
    } else {
        arith::addi(b, lower, step)
    };
    let second = split(b, op, middle);
    if !is_ordered(b, lower, 1, upper) {
        guard(b, op, lower, upper);
    }
    Some(second)
}

fn peel_back(b: &mut Builder, op: scf::For, budget: &mut Budget) -> Option<scf::For> {
    let (lower, upper, step) = (op.lower_bound(b), op.upper_bound(b), op.step(b));
    (step.constant_i64(b).is_none_or(|step| step > 1) && op.trip_count(b) != Some(0)).then_some(())?;
    budget.spend(b, *op, 1)?;
    let (bounds, is_index) = ([lower, upper, step].map(Mixed::from), lower.ty(b).is_index());
    let excess = |x: &[AffineExpr]| (x[1].clone() - x[0].clone()) % x[2].clone();
    if is_index || bounds.iter().all(|bound| bound.constant(b).is_some()) {
        (compute(b, &bounds, excess) != Mixed::Static(0)).then_some(())?;
    }
    let middle = if is_index {
        compute(b, &bounds, |x| x[1].clone() - excess(x)).to_value(b)
    } else {
        let distance = arith::subi(b, upper, lower);
        let excess = arith::remui(b, distance, step);
        arith::subi(b, upper, excess)
    };
    let rest = split(b, op, middle);
    for (part, is_whole) in [(op, true), (rest, false)] {
        let extrema = part.walk(b).filter(|op| op.is::<affine::Min>(b) || op.is::<affine::Max>(b));
        let counter = part.induction_variable(b);
        for extremum in extrema.collect::<Vec<_>>() {
            decide_extremum(&mut b.at(b.point), extremum, |system| {
                let [counter, upper, step] = [counter, upper, step].map(|value| system.value(value, false));
                let next = counter.plus(1, &step);
                if is_whole { system.order(&next, 0, &upper) } else { system.order(&upper, 1, &next) }
            });
        }
    }
    if !is_ordered(b, lower, 0, upper) {
        guard(b, rest, lower, upper);
        if !is_index {
            // The subtraction can wrap around.
            b.move_before(*op);
            let end = arith::minsi(b, middle, upper);
            op.set_group(b, scf::For::UPPER_BOUND, &[end]);
        }
    }
    Some(rest)
}
