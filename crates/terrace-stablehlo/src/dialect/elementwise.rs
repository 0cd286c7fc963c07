//! The ops that work on each element alone.

use super::types::*;
use super::{Accuracy, AccuracyMode, CompareType, DIALECT, Direction, syntax, verify};
use terrace_ir::prelude::*;

fn default_accuracy(cx: &Context) -> Accuracy {
    Accuracy::new(cx, 0.0, 0.0, 0, AccuracyMode::Default)
}

dialect! {
    extend stablehlo;

    family Each {
        format "operands attr-dict `:` custom<syntax::ONE_TYPE>()"
        traits [Pure, SameShape]
        compatible compatible
    }
    family Uniform: Each { verify verify::same_elements infer verify::first_operand_type }
    family Binary: Uniform (lhs: Tensor, rhs: Tensor) -> (result: Tensor);
    family Symmetric: Binary { traits [Commutative] }
    family Arithmetic: Uniform (lhs: Numbers, rhs: Numbers) -> (result: Numbers);
    family Bitwise: Symmetric (lhs: Bits, rhs: Bits);
    family Shift: Uniform (lhs: Ints, rhs: Ints) -> (result: Ints);

    /// The sum, or for booleans their or.
    op Add("add"): Each (lhs: AxisTensor, rhs: AxisTensor) -> (result: AxisTensor) {
        traits [Commutative]
        verify verify::quantized::add
        infer verify::first_operand_type
        compatible verify::quantized::sum_fits
    }
    /// The product, or for booleans their and.
    op Multiply("multiply"): Symmetric;
    /// The greater, or NaN if either is.
    op Maximum("maximum"): Symmetric;
    /// The lesser, or NaN if either is.
    op Minimum("minimum"): Symmetric;
    /// The difference.
    op Subtract("subtract"): Arithmetic;
    /// The quotient; for integers it is rounded toward zero.
    op Divide("divide"): Arithmetic;
    /// The remainder, which has the sign of `lhs`.
    op Remainder("remainder"): Arithmetic;
    /// `lhs` to the power of `rhs`.
    op Power("power"): Arithmetic;
    /// The angle of the point (`rhs`, `lhs`).
    op Atan2("atan2"): Arithmetic (lhs: Inexact, rhs: Inexact);
    /// Bitwise and.
    op And("and"): Bitwise;
    /// Bitwise or.
    op Or("or"): Bitwise;
    /// Bitwise exclusive or.
    op Xor("xor"): Bitwise;
    /// A shift to the left.
    op ShiftLeft("shift_left"): Shift;
    /// A shift to the right that copies the top bit.
    op ShiftRightArithmetic("shift_right_arithmetic"): Shift;
    /// A shift to the right that brings in zeros.
    op ShiftRightLogical("shift_right_logical"): Shift;

    family Rounding: Uniform (operand: Floats) -> (result: Floats);
    family Approximated: Uniform (operand: Inexact) -> (result: Inexact) {
        attrs { result_accuracy: Accuracy? = default_accuracy(cx) }
        verify verify::accuracy
    }
    family OfParts: Each (operand: Inexact) -> (result: Floats) { infer verify::real_type }

    /// The opposite.
    op Negate("negate"): Uniform (operand: Numbers) -> (result: Numbers);
    /// -1, 0 or 1, keeping NaN and the sign of zero.
    op Sign("sign"): Uniform (operand: SignedNumbers) -> (result: SignedNumbers);
    /// Bitwise not.
    op Not("not"): Uniform (operand: Bits) -> (result: Bits);
    /// The number of bits that are set.
    op Popcnt("popcnt"): Uniform (operand: Ints) -> (result: Ints);
    /// The number of zeros above the highest bit that is set.
    op CountLeadingZeros("count_leading_zeros"): Uniform (operand: Ints) -> (result: Ints);
    /// Rounds up.
    op Ceil("ceil"): Rounding;
    /// Rounds down.
    op Floor("floor"): Rounding;
    /// Rounds to the nearest integer, and a half away from zero.
    op RoundNearestAfz("round_nearest_afz"): Rounding;
    /// Rounds to the nearest integer, and a half to the even one.
    op RoundNearestEven("round_nearest_even"): Rounding;
    /// The cube root.
    op Cbrt("cbrt"): Approximated;
    /// The cosine.
    op Cosine("cosine"): Approximated;
    /// `e` to the power of the operand.
    op Exponential("exponential"): Approximated;
    /// `exp(x) - 1`, accurate near zero.
    op ExponentialMinusOne("exponential_minus_one"): Approximated;
    /// The natural logarithm.
    op Log("log"): Approximated;
    /// `log(1 + x)`, accurate near zero.
    op LogPlusOne("log_plus_one"): Approximated;
    /// `1 / (1 + exp(-x))`.
    op Logistic("logistic"): Approximated;
    /// `1 / sqrt(x)`.
    op Rsqrt("rsqrt"): Approximated;
    /// The sine.
    op Sine("sine"): Approximated;
    /// The square root.
    op Sqrt("sqrt"): Approximated;
    /// The tangent.
    op Tan("tan"): Approximated;
    /// The hyperbolic tangent.
    op Tanh("tanh"): Approximated;
    /// The magnitude.
    op Abs("abs"): OfParts (operand: SignedNumbers) -> (result: SignedNumbers);
    /// The real part.
    op Real("real"): OfParts (operand: PlainInexact) -> (result: Floats);
    /// The imaginary part.
    op Imag("imag"): OfParts (operand: PlainInexact) -> (result: Floats);

    /// The nearest value of another element type.
    op Convert("convert"): Each (operand: Unquantized) -> (result: Unquantized);

    /// The complex numbers with these real and imaginary parts.
    op Complex("complex"): Each (lhs: Parts, rhs: Parts) -> (result: Inexact) {
        format "operands attr-dict `:` custom<syntax::COMPLEX_TYPE>()"
        infer verify::complex_type
    }

    /// Rounds to a float with fewer bits, and keeps the type.
    op ReducePrecision("reduce_precision"): Uniform (operand: Floats) -> (output: Floats) {
        attrs { exponent_bits: I32, mantissa_bits: I32 }
        format "$operand `,` `format` `=` custom<syntax::FLOAT_FORMAT>($exponent_bits, $mantissa_bits) attr-dict
                `:` custom<syntax::ONE_TYPE>()"
        verify verify::reduce_precision
    }

    /// The nearest quantized values.
    op UniformQuantize("uniform_quantize"): Each (operand: Quantizable) -> (result: Quantized) { verify verify::quantized::quantize }
    /// The floats that quantized values stand for.
    op UniformDequantize("uniform_dequantize"): Each (operand: Quantized) -> (result: Floats) { verify verify::quantized::dequantize }

    /// Whether a float is neither infinite nor NaN.
    op IsFinite("is_finite"): Each (x: Floats) -> (y: Bools) { format "$x attr-dict `:` functional-type(operands, results)" }

    /// Compares.
    op Compare("compare"): Each (lhs: Tensor, rhs: Tensor) -> (result: Bools) {
        attrs { comparison_direction: Direction, compare_type: CompareType? }
        format "`` $comparison_direction `,` $lhs `,` $rhs (`,` `` $compare_type^)? attr-dict `:` functional-type(operands, results)"
        verify verify::compare
    }

    /// Chooses between two tensors, whole or element by element.
    op Select("select")(pred: Bools, on_true: Tensor, on_false: Tensor) -> (result: Tensor) {
        format "operands attr-dict `:` custom<syntax::SELECT_TYPES>()"
        traits [Pure]
        infer verify::select_type
        compatible compatible
    }

    /// The operand, kept between two limits, each a scalar or of its shape.
    op Clamp("clamp")(min: Tensor, operand: Tensor, max: Tensor) -> (result: Tensor) {
        format "operands attr-dict `:` custom<syntax::ONE_TYPE>()"
        traits [Pure]
        verify verify::same_elements
        infer verify::clamp_type
        compatible compatible
    }
}
