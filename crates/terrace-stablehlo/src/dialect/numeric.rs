//! Linear algebra, Fourier transforms, batch normalization and random numbers.

use super::types::*;
use super::verify::numeric as verify;
use super::{DIALECT, syntax};
use terrace_ir::prelude::*;

dialect! {
    extend stablehlo;

    enum Transposition("transpose") [TRANSPOSE_INVALID, NO_TRANSPOSE, TRANSPOSE, ADJOINT] { format "$value" }
    enum FftType("fft_type") [FFT, IFFT, RFFT, IRFFT] { format "$value" }
    enum RngDistribution("rng_distribution") [UNIFORM = 1, NORMAL = 2] { format "$value" }
    enum RngAlgorithm("rng_algorithm") [DEFAULT, THREE_FRY, PHILOX] { format "$value" }

    family Solved { traits [Pure] compatible compatible }

    /// The triangular factor of each of a batch of positive definite matrices.
    op Cholesky("cholesky"): Solved (a: Inexact) -> (result: Inexact) {
        attrs { lower: Bool? = false }
        format "$a (`,` `lower` `=` $lower^)? attr-dict `:` custom<syntax::ONE_TYPE>()"
        infer verify::cholesky
    }

    /// The `x` of `a x = b`, or of `x a = b`, where only one triangle of `a` is read.
    op TriangularSolve("triangular_solve"): Solved (a: PlainInexact, b: PlainInexact) -> (result: PlainInexact) {
        attrs { left_side: Bool, lower: Bool, unit_diagonal: Bool, transpose_a: Transposition }
        verify super::verify::same_elements
        infer verify::triangular_solve
    }

    /// The discrete Fourier transform of the last dimensions, or its inverse. That of real numbers omits its mirrored half.
    op Fft("fft"): Solved (operand: PlainInexact) -> (result: PlainInexact) {
        attrs { fft_type: FftType, fft_length: I64Array }
        format "$operand `,` `type` `=` `` $fft_type `,` `length` `=` $fft_length attr-dict `:` functional-type(operands, results)"
        infer verify::fft
    }

    family Normalizing: Solved {
        attrs { epsilon: F32, feature_index: I64 }
        verify super::verify::same_elements
        infer verify::batch_norm
    }

    /// Normalizes each feature by a given mean and variance, and then scales and offsets it.
    op BatchNormInference("batch_norm_inference"): Normalizing
        (operand: Floats, scale: Features, offset: Features, mean: Features, variance: Features) -> (result: Floats);

    /// A `batch_norm_inference` by the operand's own mean and variance, which it also gives.
    op BatchNormTraining("batch_norm_training"): Normalizing
        (operand: Floats, scale: Features, offset: Features) -> (output: Floats, batch_mean: Features, batch_var: Features)
    {
        names ["output", "batch_mean", "batch_var"]
    }

    /// The gradients of the operands of a `batch_norm_training`.
    op BatchNormGrad("batch_norm_grad"): Normalizing
        (operand: Floats, scale: Features, mean: Features, variance: Features, grad_output: Floats)
        -> (grad_operand: Floats, grad_scale: Features, grad_offset: Features)
    {
        names ["grad_operand", "grad_scale", "grad_offset"]
    }

    /// Random numbers: uniform from `a` up to `b`, or normal with the mean `a` and the deviation `b`.
    op Rng("rng")(a: Scalar, b: Scalar, shape: Sizes) -> (result: Unquantized) {
        attrs { rng_distribution: RngDistribution }
        format "$a `,` $b `,` $shape `,` `distribution` `=` `` $rng_distribution attr-dict `:` functional-type(operands, results)"
        verify verify::rng
    }

    /// Random bits that follow from a state, and the next state.
    op RngBitGenerator("rng_bit_generator")(initial_state: RandomBits) -> (output_state: RandomBits, output: StaticTensor) {
        attrs { rng_algorithm: RngAlgorithm }
        format "$initial_state `,` `algorithm` `=` `` $rng_algorithm attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        names ["output_state", "output"]
        verify verify::rng_bit_generator
    }
}
