//! `cholesky` and `triangular_solve`. Each eliminates one row a step, and each step is elementwise.

use super::complex::conjugate;
use super::element::{self, calculate};
use super::rows::count_up;
use super::sizes::{MISMATCH, agreed, sizes};
use super::{Converter, generate, identity, loop_index, loop_indices, number, replace_with};
use crate::dialect::{Cholesky, Transposition, TriangularSolve};
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::tensor;
use terrace_ir::prelude::*;

/// The position of one element of a batch of matrices.
pub struct Place {
    pub batch: Vec<Value>,
    pub row: Value,
    pub column: Value,
}

impl Place {
    /// An element of another place in the same batch, of `matrices` or of their transposes.
    fn read(&self, b: &mut Builder, matrices: Value, transposed: bool, row: Value, column: Value) -> Value {
        let subscripts = if transposed { [column, row] } else { [row, column] };
        tensor::extract(b, matrices, &[&self.batch[..], &subscripts].concat())
    }
}

/// Replaces all elements of `matrices`. `element` is given the place of each in them or, if `transposed`, in their
/// transposes, and its value.
pub fn each_element(
    b: &mut Builder,
    matrices: Value,
    transposed: bool,
    element: impl FnOnce(&mut Builder, &Place, Value) -> Value,
) -> Value {
    let sizes = sizes(b, matrices);
    let rank = sizes.len();
    generate(b, &sizes, matrices.ty(b).element(b), &[(matrices, identity(rank))], |b, x| {
        let [row, column] = if transposed { [1, 2] } else { [2, 1] }.map(|back| loop_index(b, rank - back));
        let place = Place { batch: loop_indices(b, rank - 2), row, column };
        element(b, &place, x[0])
    })
}

/// Takes tensors through `step`, which is given its number first, so many times.
pub fn repeat(
    b: &mut Builder,
    steps: Mixed,
    tensors: &[Value],
    step: impl FnOnce(&mut Builder, Value, &[Value]) -> Values,
) -> Values {
    let body = |b: &mut Builder, number: Value, so_far: &[Value]| {
        let next = step(b, number, so_far);
        next.into_iter().zip(so_far).map(|(next, old)| tensor::cast_to(b, old.ty(b), next)).collect()
    };
    count_up(b, steps, tensors, body)
}

/// Replaces all elements `steps` times over. `element` is also given the step, and the matrices so far.
fn eliminate(
    b: &mut Builder,
    matrices: Value,
    transposed: bool,
    steps: Mixed,
    element: impl FnOnce(&mut Builder, Value, Value, &Place, Value) -> Value,
) -> Value {
    repeat(b, steps, &[matrices], |b, step, so_far| {
        let next = each_element(b, so_far[0], transposed, |b, place, old| element(b, step, so_far[0], place, old));
        [next].into_iter().collect()
    })[0]
}

fn side_of(b: &mut Builder, matrices: Value) -> Result<Mixed> {
    let sizes = sizes(b, matrices);
    agreed(b, sizes[sizes.len() - 2], sizes[sizes.len() - 1], "the matrices are not square")
}

/// Which of `a x = b` and `x a = b` is meant, and how `a` is read.
pub struct System {
    pub is_left: bool,
    pub is_lower: bool,
    pub has_unit_diagonal: bool,
    pub transposition: Transposition,
}

pub fn triangular_solve(op: TriangularSolve, cv: &mut Converter) -> Result<()> {
    let (is_left, is_lower) = (op.left_side(cv), op.lower(cv));
    let system =
        System { is_left, is_lower, has_unit_diagonal: op.unit_diagonal(cv), transposition: op.transpose_a(cv) };
    replace_with(*op, cv, |b, _, operands| system.solve(b, operands[0], operands[1]))
}

impl System {
    /// `x a = b` is solved as its transpose.
    pub fn solve(&self, b: &mut Builder, triangles: Value, given: Value) -> Result<Value> {
        let is_right = !self.is_left;
        let is_turned = is_right != (self.transposition != Transposition::NoTranspose);
        let is_forward = self.is_lower != is_turned;
        let (size, ours, mut theirs) = (side_of(b, triangles)?, sizes(b, triangles), sizes(b, given));
        theirs.remove(theirs.len() - if is_right { 2 } else { 1 });
        ours.into_iter().zip(theirs).try_for_each(|(ours, theirs)| agreed(b, ours, theirs, MISMATCH).map(drop))?;
        Ok(eliminate(b, given, is_right, size, |b, step, so_far, place, old| {
            let last = size.minus(b, 1).to_value(b);
            let pivot = if is_forward { step } else { arith::subi(b, last, step) };
            let [diagonal, factor] = [pivot, place.row].map(|row| {
                let element = place.read(b, triangles, is_turned, row, pivot);
                if self.transposition == Transposition::Adjoint { conjugate(b, element) } else { element }
            });
            let known = place.read(b, so_far, is_right, pivot, place.column);
            let solved = if self.has_unit_diagonal { known } else { calculate(b, "divide", known, diagonal) };
            let share = calculate(b, "multiply", factor, solved);
            let rest = calculate(b, "subtract", old, share);
            let later = if is_forward { CmpIPredicate::Ugt } else { CmpIPredicate::Ult };
            [(later, rest), (CmpIPredicate::Eq, solved)].into_iter().fold(old, |otherwise, (predicate, value)| {
                let applies = arith::cmpi(b, place.row, pivot, predicate);
                arith::select(b, applies, value, otherwise)
            })
        }))
    }
}

pub fn cholesky(op: Cholesky, cv: &mut Converter) -> Result<()> {
    replace_with(*op, cv, |b, _, operands| cholesky_factor(b, operands[0], op.lower(b)))
}

/// The upper factor is the transpose of the lower factor of the transpose. The other triangle becomes zero.
pub fn cholesky_factor(b: &mut Builder, matrices: Value, is_lower: bool) -> Result<Value> {
    use CmpIPredicate::{Eq, Ugt};
    let (element, is_upper) = (matrices.ty(b).element(b), !is_lower);
    let (size, real) = (side_of(b, matrices)?, element.complex_part(b).unwrap_or(element));
    Ok(eliminate(b, matrices, is_upper, size, |b, pivot, so_far, place, old| {
        let [diagonal, left, above] =
            [pivot, place.row, place.column].map(|row| place.read(b, so_far, is_upper, row, pivot));
        let diagonal = element::convert(b, diagonal, element, real);
        let root = terrace_dialects::math::sqrt(b, diagonal);
        let root = element::convert(b, root, real, element);
        let [left, above] = [left, above].map(|factor| calculate(b, "divide", factor, root));
        let above = conjugate(b, above);
        let share = calculate(b, "multiply", left, above);
        let choices = [
            (Ugt, pivot, calculate(b, "subtract", old, share)),
            (Eq, pivot, left),
            (Ugt, place.row, number(b, element, 0.0)),
        ];
        choices.into_iter().fold(old, |otherwise, (predicate, other, value)| {
            let applies = arith::cmpi(b, place.column, other, predicate);
            arith::select(b, applies, value, otherwise)
        })
    }))
}
