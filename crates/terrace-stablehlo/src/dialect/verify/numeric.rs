//! Linear algebra, Fourier transforms, batch normalization and random numbers.

use super::{distinct_dims, named, one, shape_of};
use crate::dialect::types::compatible;
use crate::dialect::*;
use terrace_ir::prelude::*;
use terrace_ir::{compatible_shapes, compatible_sizes};

/// The shape of a batch of square matrices, and their size.
fn squares(ir: &Body, matrices: Value) -> Result<(&[i64], i64)> {
    match *shape_of(ir, matrices) {
        [ref batch @ .., rows, columns] if compatible_sizes(rows, columns) => Ok((batch, rows.max(columns))),
        _ => bail!("needs square matrices, not {}", matrices.ty(ir).show(ir)),
    }
}

pub fn cholesky(op: Cholesky, ir: &Body) -> Result<Types> {
    squares(ir, op.a(ir))?;
    one(op.a(ir).ty(ir))
}

pub fn triangular_solve(op: TriangularSolve, ir: &Body) -> Result<Types> {
    ensure!(op.transpose_a(ir) != Transposition::TransposeInvalid, "needs a valid transpose_a");
    let ((batch, size), b) = (squares(ir, op.a(ir))?, op.b(ir).ty(ir));
    let expected = [batch, &if op.left_side(ir) { [size, DYNAMIC] } else { [DYNAMIC, size] }].concat();
    ensure!(
        compatible_shapes(b.shape(ir), &expected),
        "needs its b to fit {} (C2, C3)",
        b.with_shape(ir, &expected).show(ir)
    );
    one(b)
}

pub fn fft(op: Fft, ir: &Body) -> Result<Types> {
    let (ty, kind, lengths) = (op.operand(ir).ty(ir), op.fft_type(ir), op.fft_length(ir));
    let (element, rank) = (ty.element(ir), ty.rank(ir));
    ensure!(
        (1..=rank.min(3)).contains(&lengths.len()),
        "transforms 1 to 3 dimensions, and no more than it has (C1, C3)"
    );
    ensure!(lengths.iter().all(|&length| length >= 0), "cannot have a negative length");
    let (batch, transformed) = ty.shape(ir).split_at(rank - lengths.len());
    let mut halved = lengths.to_vec();
    halved.last_mut().into_iter().filter(|last| **last > 0).for_each(|last| *last = *last / 2 + 1);
    let (from, to, result) = match (kind, element.complex_part(ir)) {
        (FftType::Fft | FftType::Ifft, Some(_)) => return one(ty),
        (FftType::Rfft, None) if matches!(element, Type::F32 | Type::F64) => {
            (lengths, &halved[..], Type::complex(ir, element))
        }
        (FftType::Irfft, Some(part)) => (&halved[..], lengths, part),
        _ => bail!("cannot take the {kind} of {} (C2)", element.show(ir)),
    };
    ensure!(compatible_shapes(transformed, from), "needs its operand's last sizes to be {from:?} (C4, C5)");
    one(Type::tensor(ir, &[batch, to].concat(), result))
}

pub fn batch_norm(op: Op, ir: &Body) -> Result<Types> {
    let (mut types, feature_index) = (op.operand_types(ir), named::<I64>(op, ir, "feature_index"));
    let operand = types[0];
    let feature = distinct_dims("its feature_index (C1)", &[feature_index.unwrap_or(0)], operand.rank(ir))?[0];
    if op.is::<BatchNormGrad>(ir) {
        let is_alike = types.pop().is_some_and(|gradient| compatible(ir, gradient, operand));
        ensure!(is_alike, "needs a grad_output of its operand's type (C3)");
    }
    let sizes = types[1..].iter().map(|ty| ty.shape(ir)[0]).chain([operand.shape(ir)[feature]]);
    let count = sizes.clone().max().unwrap_or(DYNAMIC);
    ensure!(
        sizes.into_iter().all(|size| compatible_sizes(size, count)),
        "needs one number for each feature in each vector"
    );
    let features = Type::tensor(ir, &[count], operand.element(ir));
    Ok([operand, features, features].into_iter().take(if op.is::<BatchNormInference>(ir) { 1 } else { 3 }).collect())
}

pub fn rng(op: Rng, ir: &Body) -> Result<()> {
    let [a, b, result] = [op.a(ir), op.b(ir), op.result(ir)].map(|value| value.ty(ir).element(ir));
    ensure!(a == b && b == result, "needs a, b and its result to have one element type (C1)");
    let can_draw = a.is_float(ir) || a.is_int(ir) && op.rng_distribution(ir) == RngDistribution::Uniform;
    ensure!(can_draw, "cannot draw {} from a {} distribution (C2)", a.show(ir), op.rng_distribution(ir));
    super::dynamic::output_shape(*op, ir, op.shape(ir))
}

pub fn rng_bit_generator(op: RngBitGenerator, ir: &Body) -> Result<()> {
    let keeps_type = compatible(ir, op.initial_state(ir).ty(ir), op.output_state(ir).ty(ir));
    ensure!(keeps_type, "must give a state of the type that it takes (C1)");
    ensure!(crate::dialect::types::RandomBits.accepts(ir, op.output(ir).ty(ir)), "must give integers or floats");
    Ok(())
}
