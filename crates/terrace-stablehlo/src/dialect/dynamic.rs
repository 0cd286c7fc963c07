//! The ops whose sizes are computed.

use super::attrs::*;
use super::types::*;
use super::{DIALECT, verify};
use terrace_ir::prelude::*;

dialect! {
    extend stablehlo;

    family Plain { format "operands attr-dict `:` functional-type(operands, results)" traits [Pure] }

    /// The size of one dimension.
    op GetDimensionSize("get_dimension_size")(operand: AxisTensor) -> (result: Size) {
        attrs { dimension: I64 }
        format "$operand `,` `dim` `=` $dimension attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        verify verify::dynamic::get_dimension_size
    }

    /// The operand with one dimension cut to `size`. Its old size becomes that dimension's bound.
    op SetDimensionSize("set_dimension_size")(operand: Tensor, size: Size) -> (result: Tensor) {
        attrs { dimension: I64 }
        format "$operand `,` $size `,` `dim` `=` $dimension attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        verify [verify::keeps_elements, verify::dynamic::set_dimension_size]
    }

    /// An `iota` of a computed shape.
    op DynamicIota("dynamic_iota")(output_shape: Sizes) -> (result: Tensor) {
        attrs { iota_dimension: I64 }
        format "$output_shape `,` `dim` `=` $iota_dimension attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        verify verify::dynamic::iota
    }

    /// A `broadcast_in_dim` to a computed shape, with hints of which dimensions stretch.
    op DynamicBroadcastInDim("dynamic_broadcast_in_dim")(operand: AxisTensor, output_dimensions: Sizes) -> (result: AxisTensor) {
        attrs {
            broadcast_dimensions: I64Array,
            known_expanding_dimensions: I64Array?,
            known_nonexpanding_dimensions: I64Array?,
        }
        format "$operand `,` $output_dimensions `,` `dims` `=` $broadcast_dimensions attr-dict
                `:` functional-type(operands, results)"
        traits [Pure]
        verify [verify::shape::broadcast_in_dim, verify::dynamic::broadcast_in_dim, verify::quantized::broadcast]
    }

    /// A `reshape` to a computed shape.
    op DynamicReshape("dynamic_reshape"): Plain (operand: AxisTensor, output_shape: Sizes) -> (result: AxisTensor) {
        verify [verify::shape::reshape, verify::dynamic::reshape, verify::quantized::reshape]
    }

    /// A `slice` whose starts, limits and strides are all computed.
    op RealDynamicSlice("real_dynamic_slice"): Plain
        (operand: Tensor, start_indices: Sizes, limit_indices: Sizes, strides: Sizes) -> (result: Tensor)
    {
        verify [verify::keeps_elements, verify::dynamic::amounts_for_each_dimension, verify::quantized::unchanged]
    }

    /// A `pad` by computed amounts.
    op DynamicPad("dynamic_pad"): Plain
        (operand: Tensor, padding_value: Scalar, edge_padding_low: Sizes, edge_padding_high: Sizes, interior_padding: Sizes)
        -> (result: Tensor)
    {
        verify [verify::keeps_elements, verify::dynamic::amounts_for_each_dimension, verify::dynamic::pad, verify::quantized::unchanged]
    }

    /// A `gather` of slices of a computed shape.
    op DynamicGather("dynamic_gather")(operand: Tensor, start_indices: Ints, slice_sizes: Sizes) -> (result: Tensor) {
        attrs { dimension_numbers: GatherDimensions, indices_are_sorted: Bool? = false }
        traits [Pure]
        infer verify::indexing::dynamic_gather
        compatible compatible
    }

    /// A `convolution` with computed padding.
    op DynamicConv("dynamic_conv")(lhs: Tensor, rhs: AxisTensor, padding: Ints) -> (result: AxisTensor) {
        attrs {
            window_strides: I64Array?,
            lhs_dilation: I64Array?,
            rhs_dilation: I64Array?,
            window_reversal: BoolArray?,
            dimension_numbers: ConvDimensions,
            feature_group_count: I64,
            batch_group_count: I64,
            precision_config: ArrayOf<Precision>?,
        }
        traits [Pure]
        verify verify::contraction::dynamic_conv
    }
}
