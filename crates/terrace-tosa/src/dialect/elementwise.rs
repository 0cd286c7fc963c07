//! The ops that work on each element by itself.

use super::types::*;
use super::{DIALECT, NanMode, RoundingMode, canonicalize, fold, syntax, verify};
use terrace_ir::prelude::*;

/// Marks an op whose first operands are read at the position of its result, and says how many those are. A dimension of
/// size 1 is broadcast.
pub(crate) struct Pointwise(pub usize);

dialect! {
    extend tosa;

    family Plain { parse syntax::parse print syntax::print traits [Pure] }
    family Unary: Plain (input1: Tensor) -> (output: Tensor) {
        traits [SameShape, SameElementType]
        extensions [Pointwise(1)]
        verify verify::broadcast
    }
    family Pair: Plain { extensions [Pointwise(2)] verify verify::broadcast }
    family Binary: Pair (input1: Tensor, input2: Tensor) -> (output: Tensor) { traits [SameElementType] }
    family Logical: Binary (input1: Bools, input2: Bools) -> (output: Bools) { traits [Commutative] }
    family Comparison: Pair (input1: Tensor, input2: Tensor) -> (output: Bools) { verify verify::comparison fold fold::comparison }
    family Ordering { attrs { nan_mode: NanMode = NanMode::Propagate } }

    /// The magnitude.
    op Abs("abs"): Unary { fold fold::abs }
    /// Flips every bit.
    op BitwiseNot("bitwise_not"): Unary;
    /// Rounds up.
    op Ceil("ceil"): Unary;
    /// The number of leading zero bits.
    op Clz("clz"): Unary;
    /// The cosine.
    op Cos("cos"): Unary (input1: Floats) -> (output: Floats);
    /// The error function.
    op Erf("erf"): Unary (input: Tensor) -> (output: Tensor);
    /// `e` to the power.
    op Exp("exp"): Unary;
    /// Rounds down.
    op Floor("floor"): Unary;
    /// The natural logarithm.
    op Log("log"): Unary;
    /// The opposite truth.
    op LogicalNot("logical_not"): Unary (input1: Bools) -> (output: Bools);
    /// `1 / x`.
    op Reciprocal("reciprocal"): Unary { fold fold::reciprocal }
    /// One over the square root.
    op Rsqrt("rsqrt"): Unary;
    /// `1 / (1 + exp(-x))`.
    op Sigmoid("sigmoid"): Unary (input: Tensor) -> (output: Tensor);
    /// The sine.
    op Sin("sin"): Unary (input1: Floats) -> (output: Floats);
    /// The hyperbolic tangent.
    op Tanh("tanh"): Unary (input: Tensor) -> (output: Tensor);

    /// Keeps each element between two bounds.
    op Clamp("clamp"): Unary + Ordering (input: Tensor) -> (output: Tensor) {
        attrs { min_val: Number, max_val: Number }
        verify verify::clamp
        canonicalize [canonicalize::idle_clamp, canonicalize::clamp_of_clamp]
    }

    /// The sum.
    op Add("add"): Binary { traits [Commutative] fold fold::add }
    /// The difference.
    op Sub("sub"): Binary { fold fold::sub }
    /// The quotient, rounded toward zero.
    op IntDiv("intdiv"): Binary (input1: Words, input2: Words) -> (output: Words) { fold fold::divide }
    /// The first to the power of the second.
    op Pow("pow"): Binary;
    /// The larger.
    op Maximum("maximum"): Binary + Ordering { traits [Commutative] }
    /// The smaller.
    op Minimum("minimum"): Binary + Ordering { traits [Commutative] }
    /// Shifts right and keeps the sign. With `round`, a half goes up.
    op ArithmeticRightShift("arithmetic_right_shift"): Binary { attrs { round: Bool } }
    /// Shifts left.
    op LogicalLeftShift("logical_left_shift"): Binary;
    /// Shifts right, with zeros coming in.
    op LogicalRightShift("logical_right_shift"): Binary;
    /// The bits that both have.
    op BitwiseAnd("bitwise_and"): Binary { traits [Commutative] }
    /// The bits that either has.
    op BitwiseOr("bitwise_or"): Binary { traits [Commutative] }
    /// The bits that only one has.
    op BitwiseXor("bitwise_xor"): Binary { traits [Commutative] }
    /// Whether both are true.
    op LogicalAnd("logical_and"): Logical;
    /// Whether either is true.
    op LogicalOr("logical_or"): Logical;
    /// Whether just one is true.
    op LogicalXor("logical_xor"): Logical;
    /// Whether they are equal.
    op Equal("equal"): Comparison { traits [Commutative] }
    /// Whether the first is larger.
    op Greater("greater"): Comparison;
    /// Whether the first is at least as large.
    op GreaterEqual("greater_equal"): Comparison;

    /// The product, which for integers is shifted right and rounded.
    op Mul("mul"): Plain (input1: Tensor, input2: Tensor, shift: OneI8) -> (output: Tensor) {
        extensions [Pointwise(2)]
        verify verify::mul
        fold fold::mul
    }

    /// The second where the first is true, and the third elsewhere.
    op Select("select"): Plain (input1: Bools, input2: Tensor, input3: Tensor) -> (output: Tensor) {
        extensions [Pointwise(3)]
        verify [verify::broadcast, verify::select]
        fold fold::select
        canonicalize [canonicalize::select_of_not]
    }

    /// `output_zp - (x - input1_zp)`, saturated.
    op Negate("negate"): Plain (input1: Tensor, input1_zp: ZeroPoint, output_zp: ZeroPoint) -> (output: Tensor) {
        extensions [Pointwise(1)]
        verify [verify::keeps_elements, verify::keeps_shape, verify::unary_zero_points]
        fold fold::negate
    }

    /// Looks up an i8 among 256 entries, or interpolates an i16 between two of 513 to 7 more bits.
    op Table("table"): Plain (input1: Tensor, table: Tensor1) -> (output: Tensor) {
        extensions [Pointwise(1)]
        verify [verify::keeps_shape, verify::table]
    }

    /// Converts to another type. A float becomes the nearest integer that there is, a half the even one.
    op Cast("cast"): Plain (input: Tensor) -> (output: Tensor) { traits [SameShape] extensions [Pointwise(1)] fold fold::cast }

    /// `(x - input_zp) * multiplier >> shift`, rounded, plus `output_zp`, saturated.
    op Rescale("rescale"): Plain
        (input: Tensor, multiplier: Multipliers, shift: Shifts, input_zp: ZeroPoint, output_zp: ZeroPoint) -> (output: Tensor) {
        attrs { scale32: Bool, rounding_mode: RoundingMode, per_channel: Bool, input_unsigned: Bool, output_unsigned: Bool }
        extensions [Pointwise(1)]
        verify verify::rescale
    }

    /// `value * multiplier >> shift`, rounded: the heart of a rescale.
    op ApplyScale("apply_scale"): Plain (value: Ints, multiplier: Ints, shift: Bytes) -> (output: Ints) {
        attrs { rounding_mode: RoundingMode }
        traits [Elementwise]
    }
}

/// The operands of an elementwise op that are read at the position of its result.
pub(crate) fn pointwise_operands(ir: &Body, op: Op) -> Option<&[Value]> {
    op.operands(ir).get(..op.def(ir).extension::<Pointwise>()?.0)
}

/// Whether an op that compares floats passes over NaN.
pub(crate) fn ignores_nan(ir: &Body, op: Op) -> bool {
    op.attr(ir, "nan_mode").and_then(|mode| mode.get::<NanMode>(ir)) == Some(NanMode::Ignore)
}
