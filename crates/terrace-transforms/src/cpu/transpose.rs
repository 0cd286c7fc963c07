//! Transposes in registers, for ops that read an input across its rows.

use super::alias::may_overlap;
use super::body::Step;
use super::lanes::{Flat, Lanes};
use super::loops::{self, ONE, ZERO};
use super::nest::{Memory, Nest};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{memref, vector};
use terrace_ir::prelude::*;

/// The columns of a square of vectors, whose side is a power of two. Each round exchanges the blocks off the diagonal.
pub fn transposed(b: &mut Builder, mut rows: Values) -> Values {
    let side = rows.len();
    for block in (0..side.ilog2()).map(|round| 1 << round) {
        let pick = |first: usize, second: usize| -> Vec<i64> {
            (0..side).map(|lane| if lane & block == 0 { first + lane } else { second + lane - block } as i64).collect()
        };
        for upper in (0..side).filter(|row| row & block == 0) {
            let (x, y) = (rows[upper], rows[upper + block]);
            rows[upper] = vector::shuffle(b, x, y, &pick(0, side));
            rows[upper + block] = vector::shuffle(b, x, y, &pick(block, side + block));
        }
    }
    rows
}

/// The start of tile `number` among `total` elements. The last moves back to end with them.
fn tile_start(b: &mut Builder, number: Mixed, total: Mixed, side: i64) -> Mixed {
    let (start, last) = (number.times(b, side), total.minus(b, side));
    if loops::is_multiple(total, side) { start } else { loops::min(b, start, last) }
}

/// Covers `total` elements, which are at least `side`, with tiles of that many.
pub fn each_tile(b: &mut Builder, total: Mixed, side: i64, tile: impl FnOnce(&mut Builder, Mixed)) {
    let count = loops::block_count(b, total, side);
    loops::each(b, [ZERO, count], 1, |b, number| {
        let start = tile_start(b, number, total, side);
        tile(b, start);
    });
}

/// A nest whose outputs are dense along one loop, and some of whose inputs are dense along another.
pub struct Crossing {
    along: usize,
    across: usize,
    inputs: Vec<usize>,
    side: i64,
}

impl Crossing {
    pub fn of(ir: &Body, nest: &Nest, lanes: i64) -> Option<Self> {
        let side = lanes.min(16);
        let is_long = |number: &usize| matches!(nest.loops[*number].end, Mixed::Static(size) if size >= side);
        let is_dense = |number: usize, operand: usize| nest.loops[number].steps[operand] == ONE;
        let along = (0..nest.loops.len())
            .find(|&number| nest.outputs().all(|output| is_dense(number, output)))
            .filter(is_long)?;
        let strided = (0..nest.outputs().start).filter(|&input| !matches!(nest.loops[along].steps[input], ZERO | ONE));
        let across = strided
            .clone()
            .find_map(|input| (0..nest.loops.len()).find(|&number| is_dense(number, input)))
            .filter(is_long)?;
        // Tiles overlap at the ends, so an iteration must give the same if it runs twice.
        let is_repeatable = nest.outputs().all(|output| {
            !nest.op.uses_operand(ir, output)
                && !nest.op.inputs.iter().any(|&input| may_overlap(ir, input, nest.operand(ir, output)))
        });
        let fits = side >= 4 && is_repeatable && nest.loops.iter().all(|each| !each.is_reduction);
        fits.then(|| Self { along, across, inputs: strided.filter(|&input| is_dense(across, input)).collect(), side })
    }

    /// A task takes a few rows of the outputs, a square at a time.
    pub fn build(&self, b: &mut Builder, nest: &Nest, memory: &Memory, steps: f64) -> Option<Op> {
        let (all, [along, across]) =
            (Lanes::all(self.side), [self.along, self.across].map(|number| nest.loops[number].end));
        let others: Vec<usize> =
            (0..nest.loops.len()).filter(|number| ![self.along, self.across].contains(number)).collect();
        let mut counts: Vec<Mixed> = others.iter().map(|&number| nest.loops[number].end).collect();
        counts.push(loops::block_count(b, across, self.side));
        loops::tasks(b, &counts, steps, |b, task| {
            let mut position = vec![ZERO; nest.loops.len()];
            others.iter().zip(task).for_each(|(&number, &counter)| position[number] = counter);
            let first_row = tile_start(b, task[others.len()], across, self.side);
            // The rows that the task before has written are left to it.
            let skipped = task[others.len()].times(b, self.side).minus(b, first_row);
            let square = |&input: &usize| {
                let ty = Type::memref(b, &[self.side * self.side], nest.operand(b, input).ty(b).element(b));
                let square = memref::alloc(b, ty, &[], &[]);
                Flat::of(b, square)
            };
            let squares: Vec<Flat> = self.inputs.iter().map(square).collect();
            each_tile(b, along, self.side, |b, column| {
                (position[self.along], position[self.across]) = (column, first_row);
                for (&input, square) in self.inputs.iter().zip(&squares) {
                    let (source, corner) = (memory[&nest.operand(b, input)], nest.address(b, input, &position));
                    let load = |lane: i64| {
                        let at = loops::offset(b, corner, &[lane.into()], [nest.loops[self.along].steps[input]]);
                        source.load(b, at, ONE, all)
                    };
                    let columns = (0..self.side).map(load).collect();
                    (0..)
                        .zip(transposed(b, columns))
                        .for_each(|(row, vector)| square.store(b, vector, (row * self.side).into(), ONE, all));
                }
                loops::each(b, [skipped, self.side.into()], 1, |b, row| {
                    position[self.across] = first_row.plus(b, row);
                    let at = row.times(b, self.side);
                    let staged: Vec<_> = self
                        .inputs
                        .iter()
                        .zip(&squares)
                        .map(|(&input, square)| (input, square.load(b, at, ONE, all)))
                        .collect();
                    let step =
                        Step { nest, memory, position: &position, along: self.along, lanes: all, staged: &staged };
                    nest.outputs().zip(step.run(b, &[])).for_each(|(output, result)| step.store(b, output, result));
                });
            });
        })
    }
}
