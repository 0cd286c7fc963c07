//! The dialect's types, attributes and enums.

use super::{DIALECT, syntax, verify};
use terrace_ir::prelude::*;

dialect! {
    extend stablehlo;

    /// Orders ops that have side effects.
    type Token("token");

    enum Direction("comparison_direction") [EQ, NE, GE, GT, LE, LT] { format "$value" }
    enum CompareType("comparison_type") [NOTYPE, FLOAT, TOTALORDER, SIGNED, UNSIGNED] { format "$value" }
    enum Precision("precision") [DEFAULT, HIGH, HIGHEST] { format "$value" }
    enum AccuracyMode("result_accuracy_mode") [DEFAULT, HIGHEST, TOLERANCE];

    /// How a custom call is passed its arguments.
    enum ApiVersion [unspecified, original, status_returning, status_returning_unified, typed_ffi] { storage i32 }

    /// A result of a custom call that may share the memory of an operand.
    attr OutputOperandAlias("output_operand_alias") {
        params { output_tuple_indices: I64Array, operand_index: I64, operand_tuple_indices: I64Array }
        format "`<` struct(params) `>`"
    }

    /// How near an approximated function must come.
    attr Accuracy("result_accuracy") {
        params { atol: F64 = 0.0, rtol: F64 = 0.0, ulps: I64 = 0, mode: InFull<AccuracyMode> }
        format "`<` struct(params) `>`"
    }

    /// Upper limits on a tensor's dynamic sizes.
    attr Bounds("bounds") {
        params { bounds: ListOf<syntax::Size> = Vec::new() }
        format "`<` ($bounds^)? `>`"
        extensions [terrace_ir::dialect::TensorEncoding(super::bounds_fit)]
    }

    /// An older spelling, which is read as `bounds`.
    attr TypeExtensions("type_extensions") {
        params { bounds: ListOf<syntax::Size> }
        parse syntax::parse_type_extensions
        print syntax::print_type_extensions
    }

    /// Which dimensions of a `dot_general` are batched, and which are summed over.
    attr DotDimensions("dot") {
        params {
            lhs_batching_dimensions: I64Array = &[],
            rhs_batching_dimensions: I64Array = &[],
            lhs_contracting_dimensions: I64Array = &[],
            rhs_contracting_dimensions: I64Array = &[],
        }
        format "`<` struct(params) `>`"
    }

    /// The arithmetic that a `dot_general` is to use.
    attr DotAlgorithm("dot_algorithm") {
        params {
            lhs_precision_type: TypeAttr,
            rhs_precision_type: TypeAttr,
            accumulation_type: TypeAttr,
            lhs_component_count: I64,
            rhs_component_count: I64,
            num_primitive_operations: I64,
            allow_imprecise_accumulation: Bool,
        }
        format "`<` struct(params) `>`"
        verify verify::contraction::dot_algorithm
    }

    /// The order of the dimensions of a convolution's input, kernel and output. Each list holds the positions of the
    /// batch (for the kernel, the input features), of the features, and then of each spatial dimension.
    attr ConvDimensions("conv") {
        params { input: I64Array, kernel: I64Array, output: I64Array }
        parse syntax::conv::parse_attr
        print syntax::conv::print_attr
    }

    /// How a `gather` finds and lays out its slices.
    attr GatherDimensions("gather") {
        params {
            offset_dims: I64Array = &[],
            collapsed_slice_dims: I64Array = &[],
            operand_batching_dims: I64Array = &[],
            start_indices_batching_dims: I64Array = &[],
            start_index_map: I64Array = &[],
            index_vector_dim: I64 = 0,
        }
        format "`<` struct(params) `>`"
    }

    /// How a `scatter` finds and lays out its windows.
    attr ScatterDimensions("scatter") {
        params {
            update_window_dims: I64Array = &[],
            inserted_window_dims: I64Array = &[],
            input_batching_dims: I64Array = &[],
            scatter_indices_batching_dims: I64Array = &[],
            scatter_dims_to_operand_dims: I64Array = &[],
            index_vector_dim: I64 = 0,
        }
        format "`<` struct(params) `>`"
    }
}

/// What the dimension numbers of `gather` and `scatter` both say.
pub(crate) struct Indexing<'a> {
    /// The dimensions of the gathered result, or of the updates, that run along a window.
    pub window_dims: &'a [i64],
    /// The operand's dimensions in which a window has size one and no dimension of its own.
    pub collapsed_dims: &'a [i64],
    pub operand_batching_dims: &'a [i64],
    pub indices_batching_dims: &'a [i64],
    /// The operand's dimension for each component of an index.
    pub index_map: &'a [i64],
    pub index_vector_dim: i64,
}

impl Indexing<'_> {
    /// The operand's dimension for each of `window_dims`.
    pub fn windowed_dims(&self, operand_rank: usize) -> Vec<usize> {
        other_dims(operand_rank, &[self.collapsed_dims, self.operand_batching_dims].concat())
    }
}

/// The dimensions below `rank` that are not among `dims`, in order.
pub(crate) fn other_dims(rank: usize, dims: &[i64]) -> Vec<usize> {
    (0..rank).filter(|&dim| !dims.contains(&(dim as i64))).collect()
}

impl GatherDimensions {
    pub(crate) fn indexing(self, cx: &Context) -> Indexing<'_> {
        Indexing {
            window_dims: self.offset_dims(cx),
            collapsed_dims: self.collapsed_slice_dims(cx),
            operand_batching_dims: self.operand_batching_dims(cx),
            indices_batching_dims: self.start_indices_batching_dims(cx),
            index_map: self.start_index_map(cx),
            index_vector_dim: self.index_vector_dim(cx),
        }
    }
}

impl ScatterDimensions {
    pub(crate) fn indexing(self, cx: &Context) -> Indexing<'_> {
        Indexing {
            window_dims: self.update_window_dims(cx),
            collapsed_dims: self.inserted_window_dims(cx),
            operand_batching_dims: self.input_batching_dims(cx),
            indices_batching_dims: self.scatter_indices_batching_dims(cx),
            index_map: self.scatter_dims_to_operand_dims(cx),
            index_vector_dim: self.index_vector_dim(cx),
        }
    }
}
