//! The ops that move data, contract it, reduce it, and branch.

use super::attrs::*;
use super::types::*;
use super::{syntax, verify};
use terrace_ir::dialect::{Effect, EffectKind, MemoryEffects};
use terrace_ir::prelude::*;

dialect! {
    /// The ops in which JAX, TensorFlow and PyTorch/XLA export their programs.
    stablehlo {
        parts [super::attrs, super::communication, super::dynamic, super::elementwise, super::legacy, super::numeric]
        materialize super::materialize
        extensions [super::bytecode::LAYOUTS]
    }

    family Inferred { traits [Pure] compatible compatible }

    /// A tensor that is known. A quantized one is given by the integers that store it.
    op Constant("constant") -> (output: StaticTensor) {
        attrs { value: Elements }
        parse syntax::parse_constant
        print syntax::print_constant
        traits [Pure, Constant]
        names syntax::constant_name
        compatible super::types::stores
        infer verify::constant_type
    }

    /// Each element's position along one dimension.
    op Iota("iota") -> (output: StaticTensor) {
        attrs { iota_dimension: I64 }
        format "`dim` `=` $iota_dimension attr-dict `:` type($output)"
        traits [Pure]
        verify verify::shape::iota
    }

    /// The same bits as other elements. If their widths differ, the narrower have one more dimension.
    op BitcastConvert("bitcast_convert")(operand: AxisTensor) -> (result: AxisTensor) {
        format "operands attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        verify verify::shape::bitcast
    }

    /// Repeats a tensor, whose dimensions become the given ones of the result.
    op BroadcastInDim("broadcast_in_dim")(operand: AxisTensor) -> (result: BoundedTensor) {
        attrs { broadcast_dimensions: I64Array }
        format "$operand `,` `dims` `=` $broadcast_dimensions attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        verify [verify::shape::broadcast_in_dim, verify::quantized::broadcast]
    }

    /// The same elements, in row-major order, in another shape.
    op Reshape("reshape")(operand: AxisTensor) -> (result: BoundedTensor) {
        format "operands attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        verify [verify::shape::reshape, verify::quantized::reshape]
    }

    /// Reorders dimensions.
    op Transpose("transpose"): Inferred (operand: AxisTensor) -> (result: AxisTensor) {
        attrs { permutation: I64Array }
        format "$operand `,` `dims` `=` $permutation attr-dict `:` functional-type(operands, results)"
        infer verify::shape::transpose
        verify verify::quantized::transpose
    }

    /// Turns the given dimensions round.
    op Reverse("reverse"): Inferred (operand: Tensor) -> (result: Tensor) {
        attrs { dimensions: I64Array }
        format "$operand `,` `dims` `=` $dimensions attr-dict `:` custom<syntax::ONE_TYPE>()"
        infer verify::shape::reverse
        verify verify::quantized::unchanged
    }

    /// A strided box of a tensor.
    op Slice("slice"): Inferred (operand: Tensor) -> (result: Tensor) {
        attrs { start_indices: I64Array, limit_indices: I64Array, strides: I64Array }
        format "$operand custom<syntax::RANGES>($start_indices, $limit_indices, $strides) attr-dict
                `:` functional-type(operands, results)"
        infer verify::shape::slice
        verify verify::quantized::unchanged
    }

    /// A box at a position that is computed, and moved as little as it takes to fit.
    op DynamicSlice("dynamic_slice"): Inferred (operand: Tensor, start_indices: [ScalarInt]) -> (result: Tensor) {
        attrs { slice_sizes: I64Array }
        format "custom<syntax::OPERANDS_AND_COMMAS>(operands) `` `sizes` `=` $slice_sizes attr-dict `:` functional-type(operands, results)"
        infer verify::shape::dynamic_slice
        verify verify::quantized::unchanged
    }

    /// A tensor with such a box replaced.
    op DynamicUpdateSlice("dynamic_update_slice"): Inferred
        (operand: Tensor, update: Tensor, start_indices: [ScalarInt]) -> (result: Tensor)
    {
        format "operands attr-dict `:` functional-type(operands, results)"
        infer verify::shape::dynamic_update_slice
    }

    /// Joins tensors along a dimension.
    op Concatenate("concatenate"): Inferred (inputs: [Tensor]) -> (result: Tensor) {
        attrs { dimension: I64 }
        format "custom<syntax::OPERANDS_AND_COMMAS>(operands) `` `dim` `=` $dimension attr-dict `:` functional-type(operands, results)"
        verify [verify::same_elements, verify::quantized::unchanged]
        infer verify::shape::concatenate
    }

    /// Puts a value around and between the elements. Negative padding cuts.
    op Pad("pad"): Inferred (operand: Tensor, padding_value: Scalar) -> (result: Tensor) {
        attrs { edge_padding_low: I64Array, edge_padding_high: I64Array, interior_padding: I64Array }
        format "$operand `,` $padding_value `,` `low` `=` $edge_padding_low `,` `high` `=` $edge_padding_high `,`
                `interior` `=` $interior_padding attr-dict `:` functional-type(operands, results)"
        verify [verify::same_elements, verify::quantized::unchanged]
        infer verify::shape::pad
    }

    /// Slices at many computed positions, each moved as little as it takes to fit.
    op Gather("gather"): Inferred (operand: Tensor, start_indices: Ints) -> (result: Tensor) {
        attrs { dimension_numbers: GatherDimensions, slice_sizes: I64Array, indices_are_sorted: Bool? = false }
        infer verify::indexing::gather
        verify verify::quantized::unchanged
    }

    family Computing {
        traits [RecursiveEffects, Speculatable]
        compatible compatible
    }

    /// Combines updates into windows at many computed positions. What falls outside is dropped.
    op Scatter("scatter"): Computing (inputs: [Tensor], scatter_indices: Indices, updates: [Tensor]) -> (results: [Tensor]) {
        attrs { scatter_dimension_numbers: ScatterDimensions, indices_are_sorted: Bool? = false, unique_indices: Bool? = false }
        regions { update_computation: One }
        traits [EqualGroups]
        infer verify::indexing::scatter
    }

    /// Sums products over some dimensions, for each position in others.
    op DotGeneral("dot_general")(lhs: Tensor, rhs: AxisTensor) -> (result: AxisTensor) {
        attrs { dot_dimension_numbers: DotDimensions, precision_config: ArrayOf<Precision>?, algorithm: DotAlgorithm? }
        format "$lhs `,` $rhs `,` custom<syntax::dot::SETTINGS>($dot_dimension_numbers, $precision_config, $algorithm) attr-dict
                `:` functional-type(operands, results)"
        traits [Pure]
        verify [verify::contraction::dot_general, verify::quantized::dot_general]
    }

    /// Sums products of a kernel with each window of an image.
    op Convolution("convolution")(lhs: Tensor, rhs: AxisTensor) -> (result: AxisTensor) {
        attrs {
            window_strides: I64Array?,
            padding: Elements?,
            lhs_dilation: I64Array?,
            rhs_dilation: I64Array?,
            window_reversal: BoolArray?,
            dimension_numbers: ConvDimensions,
            feature_group_count: I64,
            batch_group_count: I64,
            precision_config: ArrayOf<Precision>?,
        }
        format "`(` operands `)` `dim_numbers` `=` custom<syntax::conv::DIMENSIONS>($dimension_numbers) `,` `window` `=`
                custom<syntax::conv::WINDOW>($window_strides, $padding, $lhs_dilation, $rhs_dilation, $window_reversal)
                attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        verify verify::contraction::convolution
    }

    family Reducing: Computing (inputs: [Tensor], init_values: [Tensor]) -> (results: [Tensor]) {
        regions { body: One }
        traits [EqualGroups]
    }

    /// Combines the elements along some dimensions.
    op Reduce("reduce"): Reducing {
        attrs { dimensions: I64Array }
        parse syntax::regions::parse_reduce
        print syntax::regions::print_reduce
        infer verify::reduction::reduce
    }

    /// Combines the elements of each window.
    op ReduceWindow("reduce_window"): Reducing {
        attrs {
            window_dimensions: I64Array,
            window_strides: I64Array?,
            base_dilations: I64Array?,
            window_dilations: I64Array?,
            padding: Elements?,
        }
        infer verify::reduction::reduce_window
    }

    /// Has each window choose one of its elements, and combines that window's value of `source` into the chosen place.
    op SelectAndScatter("select_and_scatter"): Computing (operand: Tensor, source: Tensor, init_value: Scalar) -> (result: Tensor) {
        attrs { window_dimensions: I64Array?, window_strides: I64Array?, padding: Elements? }
        regions { select: One, scatter: One }
        infer verify::reduction::select_and_scatter
    }

    /// Sorts tensors together along one dimension. The region takes two elements of each, and says if the first go first.
    op Sort("sort"): Computing (inputs: [Tensor]) -> (results: [Tensor]) {
        attrs { dimension: I64? = -1, is_stable: Bool? = false }
        regions { comparator: One }
        infer verify::reduction::sort
    }

    /// A named op that a consumer may know, with a function that does the same for one that does not.
    op Composite("composite")(inputs: [Any]) -> (results: [Any]) {
        attrs { name: Str, composite_attributes: Dict? = &[], decomposition: FlatSymbolRef, version: I32? = 0 }
        regions { composite_regions: [Any] }
        format "$name $inputs (` ` `(` $composite_regions^ `)`)? attr-dict `:` functional-type(operands, results)"
        verify_symbols verify::control::composite
    }

    /// Its operands, all computed before any use of its results.
    op OptimizationBarrier("optimization_barrier"): Inferred (operand: [TensorOrToken]) -> (result: [TensorOrToken]) {
        format "attr-dict ($operand^ `:` custom<syntax::PAIRED_TYPES>()):(`(` `)`)?"
        infer verify::operand_types
        verify verify::quantized::unchanged
    }

    /// Runs `body` for as long as `cond` holds.
    op While("while")(operand: [TensorOrToken]) -> (results: [TensorOrToken]) {
        regions { cond: One, body: One }
        parse syntax::regions::parse_while
        print syntax::regions::print_while
        traits [RecursiveEffects]
        names syntax::regions::carried_names
        verify_regions verify::control::while_loop
    }

    /// Runs one of two regions.
    op If("if"): Computing (pred: Bools) -> (results: [TensorOrToken]) {
        regions { true_branch: One, false_branch: One }
        verify_regions verify::control::branches
    }

    /// Runs the region of the given number, or the last if there is no such.
    op Case("case"): Computing (index: ScalarInt) -> (results: [TensorOrToken]) {
        regions { branches: [One] }
        verify [verify::control::case_index]
        verify_regions verify::control::branches
    }

    /// Calls something that only the consumer of the program knows.
    op CustomCall("custom_call")(inputs: [Any]) -> (results: [Any]) {
        attrs {
            call_target_name: SymbolName,
            has_side_effect: Bool? = false,
            backend_config: AnyAttr?,
            api_version: ApiVersion? = ApiVersion::Original,
            called_computations: ArrayOf<FlatSymbolRef>? = Vec::new(),
            operand_layouts: ArrayOf<Elements>?,
            result_layouts: ArrayOf<Elements>?,
            output_operand_aliases: ArrayOf<OutputOperandAlias>? = Vec::new(),
        }
        format "$call_target_name `(` $inputs `)` attr-dict `:` functional-type(operands, results)"
        implements [MemoryEffects]
        verify verify::control::custom_call
    }

    /// Ends a region, which gives these values.
    op Return("return")(results: [Any]) {
        format "$results attr-dict (`:` type($results)^)?"
        traits [Pure, Terminator, ReturnLike]
    }
}

impl MemoryEffects for CustomCall {
    fn effects(&self, ir: &Body) -> Vec<Effect> {
        // A check can fail, whatever it says of itself.
        let target = self.call_target_name(ir).text(ir);
        let is_check = target.starts_with("check.") || target == "shape_assertion";
        let kinds = if is_check || self.has_side_effect(ir) { &[EffectKind::Read, EffectKind::Write][..] } else { &[] };
        kinds.iter().map(|&kind| Effect { kind, on: None }).collect()
    }
}
