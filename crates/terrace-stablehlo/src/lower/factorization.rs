//! The factorizations that JAX leaves to LAPACK: LU, and QR with its reflections. Each takes one column a step.

use super::complex::conjugate;
use super::element::{self, calculate};
use super::sizes::{self, ZERO, sizes};
use super::solvers::{Place, each_element, repeat};
use super::{dim, filled, generate, identity, iterators, loop_indices, number, subscripts, yardstick};
use crate::dialect::Direction;
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{complex, linalg, math, tensor};
use terrace_ir::prelude::*;

/// A batch of matrices.
struct Matrices {
    batch: Vec<Mixed>,
    rows: Mixed,
    columns: Mixed,
    element: Type,
    real: Type,
}

fn is(b: &mut Builder, x: Value, predicate: CmpIPredicate, y: Value) -> Value {
    arith::cmpi(b, x, y, predicate)
}

fn read(b: &mut Builder, tensor: Value, batch: &[Value], rest: &[Value]) -> Value {
    tensor::extract(b, tensor, &[batch, rest].concat())
}

impl Matrices {
    fn of(b: &mut Builder, matrices: Value) -> Self {
        let (mut batch, element) = (sizes(b, matrices), matrices.ty(b).element(b));
        let [rows, columns] = [2, 1].map(|back| batch[batch.len() - back]);
        batch.truncate(batch.len() - 2);
        Self { batch, rows, columns, element, real: element.complex_part(b).unwrap_or(element) }
    }

    fn sizes(&self, rest: &[Mixed]) -> Vec<Mixed> {
        [&self.batch, rest].concat()
    }

    /// For each position in the batch and in `rest`, what `step` makes of `initial` as it goes down the rows.
    fn down_rows(
        &self,
        b: &mut Builder,
        rest: &[Mixed],
        initial: &[Value],
        step: impl FnOnce(&mut Builder, &[Value], Value, &[Value]) -> Values,
    ) -> Values {
        let sizes = self.sizes(rest);
        let (rank, outputs) = (sizes.len(), initial.iter().map(|&value| filled(b, &sizes, value)).collect::<Values>());
        let (rows, rows_map) = yardstick(b, &[self.rows], rank, rank + 1);
        let maps = [vec![rows_map], vec![subscripts(rank + 1, (0..rank).map(dim)); initial.len()]].concat();
        let body = |b: &mut Builder, so_far: &[Value]| {
            let position = loop_indices(b, rank + 1);
            step(b, &position[..rank], position[rank], &so_far[1..])
        };
        linalg::build_generic(b, &[rows], &outputs, &maps, &iterators(rank, rank + 1), body).results(b)
    }

    /// `lists`, with what `entry` gives for each matrix at position `step`.
    fn noted(
        &self,
        b: &mut Builder,
        lists: Value,
        step: Value,
        entry: impl FnOnce(&mut Builder, &[Value]) -> Value,
    ) -> Value {
        let (sizes, batches) = (sizes(b, lists), self.batch.len());
        generate(b, &sizes, lists.ty(b).element(b), &[(lists, identity(batches + 1))], |b, old| {
            let position = loop_indices(b, batches + 1);
            let (is_here, new) = (is(b, position[batches], CmpIPredicate::Eq, step), entry(b, &position[..batches]));
            arith::select(b, is_here, new, old[0])
        })
    }

    fn equals_zero(&self, b: &mut Builder, x: Value) -> Value {
        let zero = number(b, x.ty(b), 0.0);
        element::compare(b, Direction::Eq, x.ty(b), false, x, zero)
    }

    fn parts(&self, b: &mut Builder, x: Value) -> [Value; 2] {
        if self.real == self.element { [x, number(b, self.real, 0.0)] } else { [complex::re(b, x), complex::im(b, x)] }
    }

    /// `1 - factor v v*` times the columns of `matrices` after `skipped`. `v` is in column `step` of `reflections`, below
    /// a 1 on the diagonal, and `factor` gives the factor for a position in the batch.
    fn reflected(
        &self,
        b: &mut Builder,
        matrices: Value,
        (reflections, step): (Value, Value),
        skipped: Value,
        factor: impl FnOnce(&mut Builder, &[Value]) -> Value,
    ) -> Value {
        let (batches, [zero, one]) = (self.batch.len(), [0.0, 1.0].map(|value| number(b, self.element, value)));
        let direction = |b: &mut Builder, batch: &[Value], row: Value| {
            let (stored, is_first) = (read(b, reflections, batch, &[row, step]), is(b, row, CmpIPredicate::Eq, step));
            arith::select(b, is_first, one, stored)
        };
        let columns = sizes::size(b, matrices, batches + 1);
        let shares = self.down_rows(b, &[columns], &[zero], |b, position, row, sum| {
            let (along, value) = (
                direction(b, &position[..batches], row),
                read(b, matrices, &position[..batches], &[row, position[batches]]),
            );
            let along = conjugate(b, along);
            let term = calculate(b, "multiply", along, value);
            let (more, counts) = (calculate(b, "add", sum[0], term), is(b, row, CmpIPredicate::Sge, step));
            [arith::select(b, counts, more, sum[0])].into_iter().collect()
        })[0];
        each_element(b, matrices, false, |b, place, old| {
            let terms = [
                direction(b, &place.batch, place.row),
                read(b, shares, &place.batch, &[place.column]),
                factor(b, &place.batch),
            ];
            let change = terms[1..].iter().fold(terms[0], |product, &term| calculate(b, "multiply", product, term));
            let (is_below, is_after) =
                (is(b, place.row, CmpIPredicate::Sge, step), is(b, place.column, CmpIPredicate::Sgt, skipped));
            let (new, changes) = (calculate(b, "subtract", old, change), arith::andi(b, is_below, is_after));
            arith::select(b, changes, new, old)
        })
    }
}

/// Both factors in one matrix, and for each step the row, counted from 1, that it exchanged with its own.
pub fn lu(b: &mut Builder, matrices: Value) -> Values {
    let shape = Matrices::of(b, matrices);
    let (steps, zero) = (sizes::lesser(b, shape.rows, shape.columns), number(b, Type::I32, 0.0));
    let pivots = filled(b, &shape.sizes(&[steps]), zero);
    repeat(b, steps, &[matrices, pivots], |b, step, so_far| {
        let least = number(b, shape.real, 0.0);
        let chosen = shape.down_rows(b, &[], &[least, step], |b, batch, row, best| {
            let value = read(b, so_far[0], batch, &[row, step]);
            let [real, imaginary] = shape.parts(b, value).map(|part| math::absf(b, part));
            let size = arith::addf(b, real, imaginary);
            let (is_greater, is_left) =
                (arith::cmpf(b, size, best[0], arith::CmpFPredicate::Ogt), is(b, row, CmpIPredicate::Sge, step));
            let wins = arith::andi(b, is_greater, is_left);
            [arith::select(b, wins, size, best[0]), arith::select(b, wins, row, best[1])].into_iter().collect()
        })[1];
        let eliminated = each_element(b, so_far[0], false, |b, Place { batch, row, column }, _| {
            let pivot = read(b, chosen, batch, &[]);
            let source = [(pivot, step), (step, pivot)].into_iter().fold(*row, |source, (this, other)| {
                let is_this = is(b, *row, CmpIPredicate::Eq, this);
                arith::select(b, is_this, other, source)
            });
            let [own, left, above, corner] = [[source, *column], [source, step], [pivot, *column], [pivot, step]]
                .map(|at| read(b, so_far[0], batch, &at));
            let (ratio, is_singular) = (calculate(b, "divide", left, corner), shape.equals_zero(b, corner));
            let ratio = arith::select(b, is_singular, left, ratio);
            let share = calculate(b, "multiply", ratio, above);
            let (rest, is_below) = (calculate(b, "subtract", own, share), is(b, *row, CmpIPredicate::Sgt, step));
            [(CmpIPredicate::Sgt, rest), (CmpIPredicate::Eq, ratio)].into_iter().fold(
                own,
                |otherwise, (predicate, value)| {
                    let is_placed = is(b, *column, predicate, step);
                    let applies = arith::andi(b, is_below, is_placed);
                    arith::select(b, applies, value, otherwise)
                },
            )
        });
        let pivots = shape.noted(b, so_far[1], step, |b, batch| {
            let row = Mixed::from(read(b, chosen, batch, &[])).plus(b, 1).to_value(b);
            arith::index_cast(b, Type::I32, row)
        });
        [eliminated, pivots].into_iter().collect()
    })
}

/// The triangular factor with Householder's reflections below it, and the factor of each reflection.
pub fn qr(b: &mut Builder, matrices: Value) -> Values {
    let shape = Matrices::of(b, matrices);
    let (steps, zero) = (sizes::lesser(b, shape.rows, shape.columns), number(b, shape.element, 0.0));
    let factors = filled(b, &shape.sizes(&[steps]), zero);
    repeat(b, steps, &[matrices, factors], |b, step, so_far| {
        // The squares are summed in f64, where those of an f32 neither overflow nor vanish.
        let nothing = number(b, Type::F64, 0.0);
        let square = |b: &mut Builder, sum: Value, part: Value| {
            let wide = element::convert(b, part, shape.real, Type::F64);
            math::fma(b, wide, wide, sum)
        };
        let below = shape.down_rows(b, &[], &[nothing], |b, batch, row, sum| {
            let value = read(b, so_far[0], batch, &[row, step]);
            let more = shape.parts(b, value).into_iter().fold(sum[0], |sum, part| square(b, sum, part));
            let counts = is(b, row, CmpIPredicate::Sgt, step);
            [arith::select(b, counts, more, sum[0])].into_iter().collect()
        })[0];
        // What is on the diagonal, what it becomes, and whether the column is already as it should be.
        let ends = |b: &mut Builder, batch: &[Value]| {
            let (first, below) = (read(b, so_far[0], batch, &[step, step]), read(b, below, batch, &[]));
            let [real, imaginary] = shape.parts(b, first);
            let aside = square(b, below, imaginary);
            let whole = square(b, aside, real);
            let length = math::sqrt(b, whole);
            let (length, opposite) = (element::convert(b, length, Type::F64, shape.real), arith::negf(b, real));
            let image = math::copysign(b, length, opposite);
            (first, element::convert(b, image, shape.real, shape.element), shape.equals_zero(b, aside))
        };
        let factors = shape.noted(b, so_far[1], step, |b, batch| {
            let (first, image, is_done) = ends(b, batch);
            let difference = calculate(b, "subtract", image, first);
            let factor = calculate(b, "divide", difference, image);
            arith::select(b, is_done, zero, factor)
        });
        let stored = each_element(b, so_far[0], false, |b, place, old| {
            let (first, image, is_done) = ends(b, &place.batch);
            let difference = calculate(b, "subtract", first, image);
            let choices = [(CmpIPredicate::Sgt, calculate(b, "divide", old, difference)), (CmpIPredicate::Eq, image)];
            let new = choices.into_iter().fold(old, |otherwise, (predicate, value)| {
                let applies = is(b, place.row, predicate, step);
                arith::select(b, applies, value, otherwise)
            });
            let is_elsewhere = is(b, place.column, CmpIPredicate::Ne, step);
            let stays = arith::ori(b, is_elsewhere, is_done);
            arith::select(b, stays, old, new)
        });
        let reflected = shape.reflected(b, stored, (stored, step), step, |b, batch| {
            let factor = read(b, factors, batch, &[step]);
            conjugate(b, factor)
        });
        [reflected, factors].into_iter().collect()
    })
}

/// The leading columns of the product of the reflections that [`qr`] gives.
pub fn product_of_reflections(b: &mut Builder, reflections: Value, factors: Value) -> Result<Value> {
    let (shape, mut given) = (Matrices::of(b, reflections), sizes(b, factors));
    let steps = given.pop().unwrap_or(ZERO);
    shape
        .batch
        .iter()
        .zip(given)
        .try_for_each(|(&ours, theirs)| sizes::agreed(b, ours, theirs, sizes::MISMATCH).map(drop))?;
    sizes::require_at_most(b, steps, shape.columns, "there are more reflections than columns")?;
    let unit = each_element(b, reflections, false, |b, place, _| {
        let is_diagonal = is(b, place.row, CmpIPredicate::Eq, place.column);
        element::convert(b, is_diagonal, Type::I1, shape.element)
    });
    let product = repeat(b, steps, &[unit], |b, count, so_far| {
        let (step, none) = (steps.minus(b, 1).minus(b, count).to_value(b), arith::constant_index(b, -1));
        let factor = |b: &mut Builder, batch: &[Value]| read(b, factors, batch, &[step]);
        [shape.reflected(b, so_far[0], (reflections, step), none, factor)].into_iter().collect()
    });
    Ok(product[0])
}
