//! `affine-loop-unroll`.

use super::{Budget, Trips, build_unless_negative, constant_trips, end_of, inline_single_trip, system::System};
use crate::indexing::{build_apply, combined, dimension};
use terrace_dialects::affine::{self, Applied};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Unrolls the innermost affine loops. A loop stays as it is if that would bring the ops that were copied in its
    /// function above 1,048,576.
    pub static AFFINE_LOOP_UNROLL = "affine-loop-unroll" on functions, options {
        /// How many trips become one; -1 for all.
        unroll_factor: i64 = 4,
        /// Use the number of trips as the factor where it is less.
        unroll_up_to_factor: bool,
        /// How often to unroll the loops that are then innermost.
        unroll_num_reps: u32 = 1,
        /// With a factor of -1, unroll exactly the loops that run at most so often, innermost or not.
        unroll_full_threshold: Option<u32>,
        /// Unroll a loop fully where the factor would leave some trips over.
        cleanup_unroll: bool,
    }, run
}

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    if options.unroll_factor == 0 || options.unroll_factor < -1 {
        bail!("'unroll-factor' must be above 0, or -1 for all trips, but is {}", options.unroll_factor);
    }
    let (mut budget, threshold) = (Budget::FULL, options.unroll_full_threshold.filter(|_| options.unroll_factor == -1));
    for _ in 0..options.unroll_num_reps {
        let ir = &*pass.ir;
        let mut loops: Vec<affine::For> = ir.root().post_order(ir).into_iter().filter_map(|op| op.cast(ir)).collect();
        let outer: HashSet<Op> =
            loops.iter().filter_map(|op| op.parent(ir)?.ancestors(ir).find(|it| it.is::<affine::For>(ir))).collect();
        loops.retain(|&op| match threshold {
            Some(most) => constant_trips(ir, op).is_some_and(|trips| trips <= most.into()),
            None => !outer.contains(&op),
        });
        let unrolled = loops.into_iter().filter_map(|op| unroll(&mut pass.rewriter(*op), op, options, &mut budget));
        if unrolled.count() == 0 {
            break;
        }
    }
    Ok(())
}

fn unroll(b: &mut Builder, op: affine::For, options: &Options, budget: &mut Budget) -> Option<()> {
    let (trips, count) = (Trips::of(b, op)?, constant_trips(b, op));
    let factor = match u64::try_from(options.unroll_factor) {
        Ok(factor) if options.unroll_up_to_factor => count.map_or(factor, |count| count.min(factor)),
        Ok(factor) if !options.cleanup_unroll || trips.is_multiple_of(factor) => factor,
        _ => count?,
    };
    if factor <= 1 {
        return inline_single_trip(b, op);
    }
    let (step, is_empty) = (op.step(b), op.body(b).ops(b).nth(1).is_none());
    let (wide_step, is_even) = (step.checked_mul(factor.try_into().ok()?)?, trips.is_multiple_of(factor));
    (!is_empty && count.is_none_or(|count| count >= factor) && (is_even || trips.0.map.results.len() == 1))
        .then_some(())?;
    budget.spend(b, *op, factor)?;
    if !is_even {
        split_off_rest(b, op, &trips.0, factor as i64);
    }
    let (body, counter) = (op.body(b), op.induction_variable(b));
    let (ops, end, uses_counter) = (body.ops_without_terminator(b), end_of(b, body), !counter.is_unused(b));
    let (yielded, carried) = (Values::from(end.operands(b)), op.carried(b));
    let (mut last, b) = (yielded.clone(), &mut b.at(Point::Before(end)));
    for trip in 1..factor as i64 {
        let mut mapping = Mapping::new(&carried, &last);
        if uses_counter {
            mapping.insert(
                counter,
                build_apply(b, &combined(&[&dimension(counter)], |it| vec![it[0][0].clone() + trip * step])),
            );
        }
        ops.iter().for_each(|&op| _ = b.copy(op, &mut mapping));
        last = mapping.apply_all(&yielded);
    }
    end.set_operands(b, &last);
    op.set_step(b, wide_step);
    inline_single_trip(b, op);
    Some(())
}

/// Leaves `op` with a multiple of `factor` trips, and gives the others to a loop after it.
fn split_off_rest(b: &mut Builder, op: affine::For, trips: &Applied, factor: i64) {
    let (lower, upper, step) = (op.lower_bound(b), op.upper_bound(b), op.step(b));
    let even = |it: &[Vec<AffineExpr>]| vec![it[0][0].clone() + (it[1][0].clone() - it[1][0].clone() % factor) * step];
    let middle = combined(&[&lower, trips], even).composed(b, *op);
    let mut system = System::new(b);
    system.assume_reached(*op, false);
    let count = system.results(trips, false).remove(0);
    let may_be_negative = !system.implies(&0.into(), &count);

    let (results, inits, after) = (op.results(b), op.inits(b), Point::after(b, *op));
    let rest = affine::For::wrap(b.at(after).copy(*op, &mut Mapping::default()));
    let mut finals = rest.results(b);
    // Rounding a negative count down would give the second loop trips that the first never had.
    if may_be_negative {
        let types = b.types_of(&results);
        let (guard, blocks) = build_unless_negative(b, trips, &types, !types.is_empty());
        [op, rest].into_iter().for_each(|inner| inner.move_to(b, Point::End(blocks[0])));
        for (block, values) in blocks.into_iter().zip([&finals, &inits]) {
            affine::Yield::build(&mut b.at(Point::End(block)), values);
        }
        finals = guard.results(b);
    }
    results.iter().zip(finals).for_each(|(old, new)| old.replace_uses(b, new));
    rest.set_group(b, affine::For::INITS, &results);
    rest.set_bounds(b, &middle, &upper);
    op.set_bounds(b, &lower, &middle);
    inline_single_trip(b, rest);
}
