//! The ops that StableHLO keeps for older programs: tuples, and special cases of more general ops.

use super::types::*;
use super::verify::legacy as verify;
use super::{DIALECT, Precision, syntax};
use terrace_ir::prelude::*;

dialect! {
    extend stablehlo;

    /// Several values as one.
    op Tuple("tuple")(val: [Member]) -> (result: Members) {
        format "$val attr-dict `:` custom<syntax::TUPLE_TYPE>()"
        traits [Pure]
        infer verify::tuple
    }

    /// One member of a tuple.
    op GetTupleElement("get_tuple_element")(operand: Members) -> (result: Member) {
        attrs { index: I32 }
        format "$operand `[` $index `]` attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        infer verify::get_tuple_element
    }

    /// Repeats a tensor along new leading dimensions.
    op Broadcast("broadcast")(operand: Tensor) -> (result: Tensor) {
        attrs { broadcast_sizes: I64Array }
        format "$operand `,` `sizes` `=` $broadcast_sizes attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        infer verify::broadcast
        compatible compatible
        verify super::verify::quantized::unchanged
    }

    /// The product of two vectors or matrices.
    op Dot("dot")(lhs: Tensor, rhs: AxisTensor) -> (result: AxisTensor) {
        attrs { precision_config: ArrayOf<Precision>? }
        format "$lhs `,` $rhs `` custom<syntax::dot::PRECISIONS>($precision_config) attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        verify verify::dot
    }

    family Spelled {
        attrs { einsum_config: Str }
        format "custom<syntax::OPERANDS_AND_COMMAS>(operands) `` `config` `=` $einsum_config attr-dict `:` functional-type(operands, results)"
        traits [Pure]
    }

    /// A sum of products whose subscripts are spelled as in `ij,jk->ik`.
    op Einsum("einsum"): Spelled (lhs: Tensor, rhs: Tensor) -> (result: Tensor);
    /// A sum whose subscripts are spelled as in `ij->i`.
    op UnaryEinsum("unary_einsum"): Spelled (operand: Tensor) -> (result: Tensor);

    /// Applies its region to the elements at each position.
    op MapElements("map")(inputs: [Tensor]) -> (result: Tensor) {
        attrs { dimensions: I64Array }
        regions { computation: One }
        traits [RecursiveEffects]
        infer verify::map
        compatible compatible
    }

    /// The slices at the given positions along `dim`, for each position in the first `batch_dims` dimensions.
    op TorchIndexSelect("torch_index_select")(operand: Tensor, index: Tensor) -> (result: Tensor) {
        attrs { dim: I64, batch_dims: I64 }
        traits [Pure]
    }
}
