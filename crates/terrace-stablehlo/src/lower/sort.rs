//! `sort`. Unless it is for a CPU, it is a bitonic network, each of whose steps is elementwise.

use super::combiner::Combiner;
use super::movement::counting;
use super::rows::{by_rows, merge_sort, select_first};
use super::sizes::{self, ZERO, common_sizes};
use super::{Converter, Tuning, empty, finish, identity, iterators, loop_indices, operands_of};
use crate::dialect::{Slice, Sort};
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{linalg, math, scf, tensor};
use terrace_ir::prelude::*;

/// Takes two elements of each tensor, and says whether the first go first.
pub type Comparator<'a> = &'a dyn Fn(&mut Builder, &[Value]) -> Value;

pub fn sort(op: Sort, cv: &mut Converter) -> Result<()> {
    let (comparator, tensors) = (Combiner::of(*op, cv)?, operands_of(*op, cv));
    let along = op.dimension(cv).rem_euclid(tensors[0].ty(cv).rank(cv) as i64) as usize;
    let (order, tuning) = (Order { along, needed: needed(cv, op, along) }, cv.state.tuning);
    let sorted = order.sorted(cv, &|b, pairs| comparator.apply(b, pairs, &[])[0], &tensors, tuning)?;
    finish(*op, cv, &sorted)
}

/// How many of the first elements are used, if only slices use any.
fn needed(ir: &Body, op: Sort, along: usize) -> Option<i64> {
    let users = op.results(ir).into_iter().flat_map(|result| result.users(ir));
    users
        .map(|user| Some(user.cast::<Slice>(ir)?.limit_indices(ir)[along]))
        .try_fold(0, |most, limit| Some(limit?.max(most)))
}

/// To keep more than this many in order as they come takes longer than to sort them all, if they come the wrong way round.
const MOST_SELECTED: i64 = 64;

pub struct Order {
    pub along: usize,
    /// The elements after so many may be left as anything.
    pub needed: Option<i64>,
}

impl Order {
    pub fn sorted(&self, b: &mut Builder, comparator: Comparator, tensors: &[Value], tuning: Tuning) -> Result<Values> {
        let sizes = common_sizes(b, tensors)?;
        if sizes[self.along] == 1.into() || sizes.contains(&ZERO) {
            return Ok(tensors.into());
        }
        if tuning != Tuning::Cpu {
            return Ok(by_network(b, comparator, tensors, &sizes, self.along));
        }
        by_rows(b, tensors, self.along, |b, row, outputs| match self.needed {
            Some(count @ ..=MOST_SELECTED) => select_first(b, comparator, row, outputs, count),
            _ => merge_sort(b, comparator, row, outputs),
        })
    }
}

fn by_network(b: &mut Builder, comparator: Comparator, tensors: &[Value], sizes: &[Mixed], along: usize) -> Values {
    let shape: Vec<i64> = sizes.iter().map(|size| size.or_dynamic()).collect();
    let mut tensors: Values =
        tensors.iter().map(|&tensor| tensor::cast_to(b, tensor.ty(b).with_shape(b, &shape), tensor)).collect();
    // Each element takes its first position along, to break ties by: a network is not stable by itself.
    tensors.push(counting(b, sizes, Type::I64, along));
    let mut sorted = network(b, comparator, &tensors, sizes, along);
    sorted.pop();
    sorted
}

/// How many times a run of one must double to cover `length`.
pub fn rounds(b: &mut Builder, length: Mixed) -> Mixed {
    match sizes::greater(b, length, 1).minus(b, 1) {
        Mixed::Static(last) => i64::from(i64::BITS - last.leading_zeros()).into(),
        Mixed::Dynamic(last) => {
            let last = arith::index_cast(b, Type::I64, last);
            let zeros = math::ctlz(b, last);
            let zeros = arith::index_cast(b, Type::INDEX, zeros);
            Mixed::from(64).minus(b, zeros)
        }
    }
}

/// Round `r` merges runs of `2^r`. Its first step pairs each element with its mirror image in a run of twice that, and
/// the others with the element at half the last distance. So every pair sorts upward, and the length can be any.
fn network(b: &mut Builder, comparator: Comparator, tensors: &[Value], sizes: &[Mixed], along: usize) -> Values {
    let [zero, one, rounds] = [ZERO, 1.into(), rounds(b, sizes[along])].map(|index| index.to_value(b));
    let round = |b: &mut Builder, round: Value, tensors: &[Value]| {
        let (steps, run) = (arith::addi(b, round, one), arith::shli(b, one, round));
        let step = |b: &mut Builder, step: Value, tensors: &[Value]| {
            let (distance, below_run) = (arith::shrui(b, run, step), arith::subi(b, run, one));
            let (mirror, is_first) = (arith::ori(b, run, below_run), arith::cmpi(b, step, zero, CmpIPredicate::Eq));
            let flipped_bits = arith::select(b, is_first, mirror, distance);
            exchange(b, comparator, tensors, sizes, along, flipped_bits)
        };
        scf::build_for(b, zero, steps, one, tensors, step).results(b)
    };
    scf::build_for(b, zero, rounds, one, tensors, round).results(b)
}

/// Orders each element with the one whose position differs in `flipped_bits`, if there is one.
fn exchange(
    b: &mut Builder,
    comparator: Comparator,
    tensors: &[Value],
    sizes: &[Mixed],
    along: usize,
    flipped_bits: Value,
) -> Values {
    let outputs: Values = b.types_of(tensors).into_iter().map(|ty| empty(b, sizes, ty.element(b))).collect();
    let maps = vec![identity(sizes.len()); 2 * tensors.len()];
    let body = |b: &mut Builder, elements: &[Value]| {
        let mut position = loop_indices(b, sizes.len());
        let (here, size) = (position[along], sizes[along].to_value(b));
        let partner = arith::xori(b, here, flipped_bits);
        let exists = arith::cmpi(b, partner, size, CmpIPredicate::Ult);
        position[along] = arith::select(b, exists, partner, here);
        let is_lower = arith::cmpi(b, here, partner, CmpIPredicate::Ult);
        let others: Values = tensors.iter().map(|&tensor| tensor::extract(b, tensor, &position)).collect();
        let sides = |b: &mut Builder, when: Value, ours: &[Value], theirs: &[Value]| -> Values {
            ours.iter().zip(theirs).map(|(&ours, &theirs)| arith::select(b, when, ours, theirs)).collect()
        };
        // Both partners ask the same question, so they agree even if the comparator is no order.
        let (lower, upper) = (sides(b, is_lower, elements, &others), sides(b, is_lower, &others, elements));
        let is_reversed = precedes(b, comparator, &upper, &lower);
        sides(b, is_reversed, &others, elements)
    };
    linalg::build_generic(b, tensors, &outputs, &maps, &iterators(sizes.len(), sizes.len()), body).results(b)
}

/// The last of each side is its first position.
fn precedes(b: &mut Builder, comparator: Comparator, x: &[Value], y: &[Value]) -> Value {
    let last = x.len() - 1;
    let [x_first, y_first] = [(x, y), (y, x)].map(|(left, right)| {
        let paired: Values = left[..last].iter().zip(right).flat_map(|(&left, &right)| [left, right]).collect();
        comparator(b, &paired)
    });
    let (is_tie, came_first) =
        (arith::cmpi(b, x_first, y_first, CmpIPredicate::Eq), arith::cmpi(b, x[last], y[last], CmpIPredicate::Ult));
    arith::select(b, is_tie, came_first, x_first)
}
