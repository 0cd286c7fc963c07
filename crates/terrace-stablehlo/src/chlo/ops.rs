use super::types::*;
use super::{ragged, scan, verify};
use terrace_ir::prelude::*;

dialect! {
    /// What front ends write that StableHLO has no single op for: special functions, and implicit broadcasts.
    chlo { materialize super::materialize extensions [super::LAYOUTS] }

    enum Direction("comparison_direction") [EQ, NE, GE, GT, LE, LT] { format "$value" }
    enum CompareType("comparison_type") [NOTYPE, FLOAT, TOTALORDER, SIGNED, UNSIGNED] { format "$value" }
    enum Precision("precision") [DEFAULT, HIGH, HIGHEST] { format "$value" }

    /// Which dimensions of a `ragged_dot` are batched, summed over, cut into groups, and chosen by the group.
    attr RaggedDotDimensions("ragged_dot") {
        params {
            lhs_batching_dimensions: I64Array = &[],
            rhs_batching_dimensions: I64Array = &[],
            lhs_contracting_dimensions: I64Array = &[],
            rhs_contracting_dimensions: I64Array = &[],
            lhs_ragged_dimensions: I64Array = &[],
            rhs_group_dimensions: I64Array = &[],
        }
        format "`<` struct(params) `>`"
    }

    family Inferred { traits [Pure] compatible compatible }
    family Each: Inferred { format "operands attr-dict `:` type(operands) `->` type(results)" traits [SameShape] }
    family Uniform: Each { traits [SameElementType] infer crate::dialect::first_operand_type }
    family Function: Uniform (operand: Inexact) -> (result: Inexact);
    family RealFunction: Uniform (operand: Floats) -> (result: Floats);
    family Test: Each (operand: Floats) -> (result: Bools) { infer verify::test_type }

    /// The arc cosine.
    op Acos("acos"): Function;
    /// The inverse of the hyperbolic cosine.
    op Acosh("acosh"): Function;
    /// The arc sine.
    op Asin("asin"): Function;
    /// The inverse of the hyperbolic sine.
    op Asinh("asinh"): Function;
    /// The arc tangent.
    op Atan("atan"): Function;
    /// The inverse of the hyperbolic tangent.
    op Atanh("atanh"): Function;
    /// The part that the arc sine and arc cosine of a complex number, and their hyperbolic kin, have in common.
    op AsinAcosKernel("_asin_acos_kernel"): Uniform (operand: Complexes) -> (result: Complexes);
    /// The modified Bessel function of the first kind and order 1, times `exp(-|x|)`.
    op BesselI1e("bessel_i1e"): Function;
    /// The complex conjugate.
    op Conj("conj"): Function;
    /// The hyperbolic cosine.
    op Cosh("cosh"): Function;
    /// The hyperbolic sine.
    op Sinh("sinh"): Function;
    /// The operand times itself.
    op Square("square"): Function;
    /// The tangent.
    op Tan("tan"): Function;
    /// The derivative of the logarithm of the gamma function.
    op Digamma("digamma"): RealFunction;
    /// The error function.
    op Erf("erf"): RealFunction;
    /// The inverse of the error function.
    op ErfInv("erf_inv"): RealFunction;
    /// `1 - erf(x)`, accurate for large `x`.
    op Erfc("erfc"): RealFunction;
    /// The logarithm of the magnitude of the gamma function.
    op Lgamma("lgamma"): RealFunction;
    /// Whether a float is infinite.
    op IsInf("is_inf"): Test;
    /// Whether a float is minus infinity.
    op IsNegInf("is_neg_inf"): Test;
    /// Whether a float is plus infinity.
    op IsPosInf("is_pos_inf"): Test;
    /// The float next to `x` on the way to `y`.
    op NextAfter("next_after"): Uniform (x: Floats, y: Floats) -> (result: Floats);
    /// Derivative number `n` of the digamma function.
    op Polygamma("polygamma"): Uniform (n: Floats, x: Floats) -> (result: Floats);
    /// The Hurwitz zeta function: the sum of `(q + k)^-x` over all `k` from 0.
    op Zeta("zeta"): Uniform (x: Floats, q: Floats) -> (result: Floats);
    /// The upper half of the product at twice the width.
    op Mulhi("mulhi"): Uniform (lhs: Ints, rhs: Ints) -> (result: Ints) { traits [Commutative] }

    family Broadcasting: Inferred (lhs: Tensor, rhs: Tensor) -> (result: Tensor) {
        attrs { broadcast_dimensions: I64Array? }
        format "$lhs `,` $rhs attr-dict `:` functional-type(operands, results)"
    }
    family Binary: Broadcasting { infer verify::binary_type }
    family Symmetric: Binary { traits [Commutative] }
    family Bitwise: Symmetric (lhs: Bits, rhs: Bits);

    /// The sum, after broadcasting.
    op BroadcastAdd("broadcast_add"): Symmetric;
    /// The product, after broadcasting.
    op BroadcastMul("broadcast_multiply"): Symmetric;
    /// The greater, after broadcasting.
    op BroadcastMax("broadcast_maximum"): Symmetric;
    /// The lesser, after broadcasting.
    op BroadcastMin("broadcast_minimum"): Symmetric;
    /// The difference, after broadcasting.
    op BroadcastSub("broadcast_subtract"): Binary;
    /// The quotient, after broadcasting.
    op BroadcastDiv("broadcast_divide"): Binary;
    /// The remainder, after broadcasting.
    op BroadcastRem("broadcast_remainder"): Binary;
    /// `lhs` to the power of `rhs`, after broadcasting.
    op BroadcastPow("broadcast_power"): Binary;
    /// The angle of the point (`rhs`, `lhs`), after broadcasting.
    op BroadcastAtan2("broadcast_atan2"): Binary;
    /// `chlo.next_after`, after broadcasting.
    op BroadcastNextAfter("broadcast_next_after"): Binary;
    /// `chlo.polygamma`, after broadcasting.
    op BroadcastPolygamma("broadcast_polygamma"): Binary;
    /// `chlo.zeta`, after broadcasting.
    op BroadcastZeta("broadcast_zeta"): Binary (lhs: Floats, rhs: Floats) -> (result: Floats);
    /// A shift to the left, after broadcasting.
    op BroadcastShiftLeft("broadcast_shift_left"): Binary;
    /// A shift to the right that copies the top bit, after broadcasting.
    op BroadcastShiftRightArithmetic("broadcast_shift_right_arithmetic"): Binary;
    /// A shift to the right that brings in zeros, after broadcasting.
    op BroadcastShiftRightLogical("broadcast_shift_right_logical"): Binary;
    /// Bitwise and, after broadcasting.
    op BroadcastAnd("broadcast_and"): Bitwise;
    /// Bitwise or, after broadcasting.
    op BroadcastOr("broadcast_or"): Bitwise;
    /// Bitwise exclusive or, after broadcasting.
    op BroadcastXor("broadcast_xor"): Bitwise;

    /// The complex number with these parts, after broadcasting.
    op BroadcastComplex("broadcast_complex"): Broadcasting (lhs: Floats, rhs: Floats) -> (result: Complexes) {
        infer verify::complex_type
    }

    /// Compares, after broadcasting.
    op BroadcastCompare("broadcast_compare"): Broadcasting (lhs: Tensor, rhs: Tensor) -> (result: Bools) {
        attrs { comparison_direction: Direction, compare_type: CompareType? }
        infer verify::compare_type
    }

    /// Chooses element by element, after broadcasting all three operands.
    op BroadcastSelect("broadcast_select"): Inferred (pred: Bools, on_true: Tensor, on_false: Tensor) -> (result: Tensor) {
        format "operands attr-dict `:` functional-type(operands, results)"
        infer verify::select_type
    }

    /// A tensor that is known.
    op Constant("constant"): Inferred -> (output: StaticTensor) {
        attrs { value: Elements }
        format "attr-dict $value"
        traits [Constant]
        infer verify::constant_type
    }

    /// One number throughout, in the shape of the operand.
    op ConstantLike("constant_like"): Inferred (operand: Tensor) -> (result: Tensor) {
        attrs { value: Typed }
        infer verify::constant_like_type
    }

    /// The `k` greatest elements along the last dimension, greatest first, and their positions.
    op TopK("top_k"): Inferred (operand: Tensor) -> (values: Tensor, indices: Tensor) {
        attrs { k: I64 }
        format "`(` $operand `,` `k` `=` $k `)` attr-dict `:` type($operand) `->` `(` type($values) `,` type($indices) `)`"
        names ["values", "indices"]
        infer verify::top_k_types
    }

    /// A `dot_general` in which one dimension of `lhs` is cut into groups of the given sizes, each with its own product.
    op RaggedDot("ragged_dot")(lhs: Ranked, rhs: Ranked, group_sizes: Ints) -> (result: Tensor) {
        attrs { ragged_dot_dimension_numbers: RaggedDotDimensions, precision_config: ArrayOf<Precision>? }
        traits [Pure]
        verify ragged::verify
    }

    /// Runs its body on each slice of the inputs along a dimension, carrying values from one slice to the next, and
    /// stacks what else the body gives.
    op Scan("scan")(inputs: [Ranked], inits: [Ranked]) -> (outputs: [Ranked], carries: [Ranked]) {
        attrs { dimension: I64, scan_dim_size: I64?, is_reverse: Bool?, is_associative: Bool? }
        regions { body: One }
        parse scan::parse
        print scan::print
        names scan::names
        traits [RecursiveEffects]
        verify_regions scan::verify
    }
}
