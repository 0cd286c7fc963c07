//! Passes that reshape `affine` and `scf` loops.

mod bounds;
mod dependence;
mod forms;
mod invariants;
mod normalize;
mod peel;
mod scalars;
mod system;
mod tile;
mod unroll;

pub use bounds::SCF_FOR_LOOP_CANONICALIZATION;
pub use forms::{SCF_FOR_TO_WHILE, SCF_FORALL_TO_FOR, SCF_FORALL_TO_PARALLEL, SCF_PARALLEL_LOOP_TILING};
pub use invariants::AFFINE_LOOP_INVARIANT_CODE_MOTION;
pub use normalize::AFFINE_LOOP_NORMALIZE;
pub use peel::SCF_FOR_LOOP_PEELING;
pub use scalars::AFFINE_SCALREP;
pub use tile::AFFINE_LOOP_TILE;
pub use unroll::AFFINE_LOOP_UNROLL;

use crate::indexing::{build_apply, combined};
use terrace_dialects::affine::{self, Applied};
use terrace_dialects::arith;
use terrace_ir::affine::{Constraint, IntegerSet};
use terrace_ir::prelude::*;

/// How many more ops a pass may copy in one function.
struct Budget(u64);

impl Budget {
    const FULL: Self = Self(1 << 20);

    fn spend(&mut self, ir: &Body, op: Op, copies: u64) -> Option<()> {
        self.0 = self.0.checked_sub(copies.checked_mul(op.walk(ir).count() as u64)?)?;
        Some(())
    }
}

/// How often an affine loop runs: the least of these, or not at all if that is negative.
struct Trips(Applied);

impl Trips {
    fn of(ir: &Body, op: affine::For) -> Option<Self> {
        let lower = Some(op.lower_bound(ir)).filter(|lower| lower.map.results.len() == 1)?;
        Some(Self(trips_between(&lower, &op.upper_bound(ir), op.step(ir)).composed(ir, *op)))
    }

    fn constant(&self) -> Option<u64> {
        let counts = self.0.map.results.iter().map(AffineExpr::as_constant);
        counts.collect::<Option<Vec<_>>>()?.into_iter().min().map(|count| count.max(0) as u64)
    }

    fn is_multiple_of(&self, factor: u64) -> bool {
        match self.constant() {
            Some(count) => count % factor == 0,
            None => self.0.map.results.iter().all(|count| count.largest_known_divisor() % factor == 0),
        }
    }
}

fn trips_between(lower: &Applied, upper: &Applied, step: i64) -> Applied {
    combined(&[upper, lower], |it| it[0].iter().map(|end| (end.clone() - it[1][0].clone()).ceil_div(step)).collect())
}

fn constant_trips(ir: &Body, op: affine::For) -> Option<u64> {
    op.trip_count(ir).or_else(|| Trips::of(ir, op)?.constant())
}

fn end_of(ir: &Body, block: Block) -> Op {
    block.last_op(ir).expect("the body of a loop has a terminator")
}

/// Puts the body of a loop that runs once in its place.
fn inline_single_trip(b: &mut Builder, op: affine::For) -> Option<()> {
    let lower = Some(op.lower_bound(b)).filter(|it| it.map.results.len() == 1 && constant_trips(b, op) == Some(1))?;
    let (body, mut arguments) = (op.body(b), op.inits(b));
    b.move_before(*op);
    let first = match (lower.map.results[0].as_constant(), lower.operand_for(&lower.map.results[0])) {
        _ if op.induction_variable(b).is_unused(b) => op.induction_variable(b),
        (Some(number), _) => {
            let is_scope = |region: &Region| region.parent(b).is_some_and(|it| it.has(b, Traits::IsolatedFromAbove));
            let scope = op.ancestors(b).filter_map(|outer| outer.parent_region(b)).find(is_scope);
            let start = scope.map_or(b.point, |region| Point::start(b, region.entry(b)));
            arith::constant_index(&mut b.at(start), number)
        }
        (_, Some(operand)) => operand,
        _ => build_apply(b, &lower),
    };
    arguments.insert(0, first);
    let end = end_of(b, body);
    body.inline_at(b, Point::Before(*op), &arguments);
    let results = end.operands(b).to_vec();
    end.erase(b);
    op.replace(b, &results);
    Some(())
}

/// Builds an `affine.if` for whether no result of `conditions` is negative. Its blocks are empty.
fn build_unless_negative(
    b: &mut Builder,
    conditions: &Applied,
    types: &[Type],
    has_else: bool,
) -> (affine::If, Vec<Block>) {
    let constraints = conditions.map.results.iter().map(|expr| Constraint { expr: expr.clone(), is_equality: false });
    let set =
        IntegerSet { dims: conditions.map.dims, symbols: conditions.map.symbols, constraints: constraints.collect() };
    let (choice, loc) = (affine::If::build(b, types, &conditions.operands, &set), b.loc);
    let blocks =
        (0..1 + usize::from(has_else)).map(|index| Op::region(*choice, b, index).add_block(b, &[], loc)).collect();
    (choice, blocks)
}
