//! Each version of each op: the release that brought it, and its attributes. It lasts until the next one comes.

use super::{DIALECT, Version, syntax};
use terrace_ir::dialect::{
    Arity, AttrField, BlockCount, Names, Part, Presence, RegionField, Syntax, TypeRule, ValueField,
};
use terrace_ir::prelude::*;

/// Under the `extensions` of each op.
pub struct Versioned {
    /// The mnemonic of the op of `stablehlo` or `func` that it is a version of.
    pub of: &'static str,
    pub since: Version,
}

const fn any_values(name: &'static str) -> ValueField {
    ValueField { name, arity: Arity::Variadic, rule: TypeRule::Satisfies(&Any) }
}

const ANY_ATTR: Codec = Codec::of::<AnyAttr>();

/// Only the op that it stands for has rules to verify.
const COMMON: OpDef = OpDef {
    operands: &[any_values("operands")],
    results: &[any_values("results")],
    regions: &[RegionField { name: "regions", variadic: true, blocks: BlockCount::Any }],
    names: Names::Computed(result_names),
    ..OpDef::BLANK
};

/// An op with several results names them as the one that it stands for does.
fn result_names(op: Op, ir: &Body) -> Vec<(Value, String)> {
    let versioned = op.def(ir).extension::<Versioned>().filter(|_| op.result_count(ir) > 1);
    match versioned.and_then(|it| crate::DIALECT.ops().find(|def| def.mnemonic() == it.of)).map(|def| &def.names) {
        Some(Names::Fixed(names)) => op.results(ir).into_iter().zip(names.iter().map(|&name| name.into())).collect(),
        _ => Vec::new(),
    }
}

const FUNCTION: OpDef = OpDef {
    regions: &[RegionField { name: "body", variadic: false, blocks: BlockCount::Any }],
    traits: Traits::IsolatedFromAbove.and(Traits::OwnsBody),
    syntax: Syntax::Custom(syntax::parse_function, syntax::print_function),
    verify: &[syntax::verify_function],
    ..OpDef::BLANK
};

const TERMINATOR: OpDef = OpDef { operands: COMMON.operands, traits: Traits::Terminator, ..OpDef::BLANK };

macro_rules! versions {
    (@base) => { COMMON };
    (@base $base:ident) => { $base };
    ($($of:literal $number:literal since ($major:literal, $minor:literal) $([$($attr:ident)*])? $(like $base:ident)?;)*) => {
        pub static PART: Part = Part {
            ops: &[$(&OpDef {
                name: concat!("vhlo.", $of, "_v", $number),
                dialect: &DIALECT,
                doc: concat!("`", $of, "` as portable artifacts hold it, from StableHLO ", $major, ".", $minor, ".0 on."),
                attrs: &[$($(AttrField { name: stringify!($attr), codec: &ANY_ATTR, presence: Presence::Required }),*)?],
                extensions: &[&Versioned { of: $of, since: Version::new($major, $minor) }],
                ..versions!(@base $($base)?)
            }),*],
            types: &[],
            attrs: &[],
        };
    };
}

/// The versions of an op, the oldest first.
pub fn versions(of: &str) -> impl Iterator<Item = &'static OpDef> {
    let start = PART.ops.partition_point(|def| def.mnemonic() < of);
    let near = PART.ops[start..].iter().copied().take_while(move |def| def.mnemonic().starts_with(of));
    near.filter(move |def| def.extension::<Versioned>().is_some_and(|versioned| versioned.of == of))
}

// In the order of their names.
versions! {
    "abs" 1 since (0, 9);
    "add" 1 since (0, 9);
    "after_all" 1 since (0, 9);
    "all_gather" 1 since (0, 9) [all_gather_dim channel_id replica_groups use_global_device_ids];
    "all_gather" 2 since (1, 5) [all_gather_dim channel_id replica_groups use_global_device_ids];
    "all_reduce" 1 since (0, 9) [channel_id replica_groups use_global_device_ids];
    "all_reduce" 2 since (1, 5) [channel_id replica_groups use_global_device_ids];
    "all_to_all" 1 since (0, 9) [channel_id concat_dimension replica_groups split_count split_dimension];
    "all_to_all" 2 since (1, 5) [channel_id concat_dimension replica_groups split_count split_dimension];
    "and" 1 since (0, 9);
    "async_done" 1 since (1, 15);
    "async_start" 1 since (1, 15);
    "atan2" 1 since (0, 9);
    "batch_norm_grad" 1 since (0, 9) [epsilon feature_index];
    "batch_norm_inference" 1 since (0, 9) [epsilon feature_index];
    "batch_norm_training" 1 since (0, 9) [epsilon feature_index];
    "bitcast_convert" 1 since (0, 9);
    "broadcast_in_dim" 1 since (0, 9) [broadcast_dimensions];
    "broadcast" 1 since (0, 9) [broadcast_sizes];
    "call" 1 since (0, 9) [callee];
    "case" 1 since (0, 9);
    "cbrt" 1 since (0, 9);
    "cbrt" 2 since (1, 10) [result_accuracy];
    "ceil" 1 since (0, 9);
    "cholesky" 1 since (0, 9) [lower];
    "clamp" 1 since (0, 9);
    "collective_broadcast" 1 since (0, 16) [channel_id replica_groups];
    "collective_permute" 1 since (0, 9) [channel_id source_target_pairs];
    "compare" 1 since (0, 9) [compare_type comparison_direction];
    "complex" 1 since (0, 9);
    "composite" 1 since (0, 19) [composite_attributes decomposition name version];
    "composite" 2 since (1, 14) [composite_attributes decomposition name version];
    "concatenate" 1 since (0, 9) [dimension];
    "constant" 1 since (0, 9) [value];
    "convert" 1 since (0, 9);
    "convolution" 1 since (0, 9) [
        batch_group_count feature_group_count input_batch_dimension input_feature_dimension input_spatial_dimensions
        kernel_input_feature_dimension kernel_output_feature_dimension kernel_spatial_dimensions lhs_dilation
        output_batch_dimension output_feature_dimension output_spatial_dimensions padding precision_config rhs_dilation
        window_reversal window_strides
    ];
    "cosine" 1 since (0, 9);
    "cosine" 2 since (1, 10) [result_accuracy];
    "count_leading_zeros" 1 since (0, 9);
    "create_token" 1 since (0, 9);
    "cross-replica-sum" 1 since (0, 9) [replica_groups];
    "custom_call" 1 since (0, 9) [
        api_version backend_config call_target_name called_computations has_side_effect operand_layouts
        output_operand_aliases result_layouts
    ];
    "divide" 1 since (0, 9);
    "dot_general" 1 since (0, 9) [
        lhs_batching_dimensions lhs_contracting_dimensions precision_config rhs_batching_dimensions
        rhs_contracting_dimensions
    ];
    "dot_general" 2 since (1, 6) [
        accumulation_type allow_imprecise_accumulation lhs_batching_dimensions lhs_component_count
        lhs_contracting_dimensions lhs_precision_type num_primitive_operations precision_config rhs_batching_dimensions
        rhs_component_count rhs_contracting_dimensions rhs_precision_type
    ];
    "dot" 1 since (0, 9) [precision_config];
    "dynamic_broadcast_in_dim" 1 since (0, 9) [
        broadcast_dimensions known_expanding_dimensions known_nonexpanding_dimensions
    ];
    "dynamic_conv" 1 since (0, 9) [
        batch_group_count feature_group_count input_batch_dimension input_feature_dimension input_spatial_dimensions
        kernel_input_feature_dimension kernel_output_feature_dimension kernel_spatial_dimensions lhs_dilation
        output_batch_dimension output_feature_dimension output_spatial_dimensions padding precision_config rhs_dilation
        window_reversal window_strides
    ];
    "dynamic_conv" 2 since (0, 20) [
        batch_group_count feature_group_count input_batch_dimension input_feature_dimension input_spatial_dimensions
        kernel_input_feature_dimension kernel_output_feature_dimension kernel_spatial_dimensions lhs_dilation
        output_batch_dimension output_feature_dimension output_spatial_dimensions precision_config rhs_dilation
        window_reversal window_strides
    ];
    "dynamic_gather" 1 since (0, 9) [
        collapsed_slice_dims index_vector_dim indices_are_sorted offset_dims start_index_map
    ];
    "dynamic_gather" 2 since (1, 1) [
        collapsed_slice_dims index_vector_dim indices_are_sorted offset_dims operand_batching_dims start_index_map
        start_indices_batching_dims
    ];
    "dynamic_iota" 1 since (0, 9) [iota_dimension];
    "dynamic_pad" 1 since (0, 9);
    "dynamic_reshape" 1 since (0, 9);
    "dynamic_slice" 1 since (0, 9) [slice_sizes];
    "dynamic_update_slice" 1 since (0, 9);
    "einsum" 1 since (0, 9) [einsum_config];
    "exponential_minus_one" 1 since (0, 9);
    "exponential_minus_one" 2 since (1, 10) [result_accuracy];
    "exponential" 1 since (0, 9);
    "exponential" 2 since (1, 9) [result_accuracy];
    "fft" 1 since (0, 9) [fft_length fft_type];
    "floor" 1 since (0, 9);
    "func" 1 since (0, 9) [arg_attrs function_type res_attrs sym_name sym_visibility] like FUNCTION;
    "gather" 1 since (0, 9) [
        collapsed_slice_dims index_vector_dim indices_are_sorted offset_dims slice_sizes start_index_map
    ];
    "gather" 2 since (1, 1) [
        collapsed_slice_dims index_vector_dim indices_are_sorted offset_dims operand_batching_dims slice_sizes
        start_index_map start_indices_batching_dims
    ];
    "get_dimension_size" 1 since (0, 9) [dimension];
    "get_tuple_element" 1 since (0, 9) [index];
    "if" 1 since (0, 9);
    "imag" 1 since (0, 9);
    "infeed" 1 since (0, 9) [infeed_config layout];
    "iota" 1 since (0, 9) [iota_dimension];
    "is_finite" 1 since (0, 9);
    "log_plus_one" 1 since (0, 9);
    "log_plus_one" 2 since (1, 10) [result_accuracy];
    "log" 1 since (0, 9);
    "log" 2 since (1, 10) [result_accuracy];
    "logistic" 1 since (0, 9);
    "logistic" 2 since (1, 10) [result_accuracy];
    "map" 1 since (0, 9) [dimensions];
    "maximum" 1 since (0, 9);
    "minimum" 1 since (0, 9);
    "multiply" 1 since (0, 9);
    "negate" 1 since (0, 9);
    "not" 1 since (0, 9);
    "optimization_barrier" 1 since (0, 9);
    "or" 1 since (0, 9);
    "outfeed" 1 since (0, 9) [outfeed_config];
    "pad" 1 since (0, 9) [edge_padding_high edge_padding_low interior_padding];
    "partition_id" 1 since (0, 9);
    "popcnt" 1 since (0, 9);
    "power" 1 since (0, 9);
    "real_dynamic_slice" 1 since (0, 9);
    "real" 1 since (0, 9);
    "recv" 1 since (0, 9) [channel_id channel_type is_host_transfer];
    "recv" 2 since (1, 12) [channel_id channel_type is_host_transfer source_target_pairs];
    "reduce_precision" 1 since (0, 9) [exponent_bits mantissa_bits];
    "reduce_scatter" 1 since (0, 9) [channel_id replica_groups scatter_dimension use_global_device_ids];
    "reduce" 1 since (0, 9) [dimensions];
    "reduce_window" 1 since (0, 9) [base_dilations padding window_dilations window_dimensions window_strides];
    "remainder" 1 since (0, 9);
    "replica_id" 1 since (0, 9);
    "reshape" 1 since (0, 9);
    "return" 1 since (0, 9) like TERMINATOR;
    "reverse" 1 since (0, 9) [dimensions];
    "rng_bit_generator" 1 since (0, 9) [rng_algorithm];
    "rng" 1 since (0, 9) [rng_distribution];
    "round_nearest_afz" 1 since (0, 9);
    "round_nearest_even" 1 since (0, 9);
    "rsqrt" 1 since (0, 9);
    "rsqrt" 2 since (1, 10) [result_accuracy];
    "scatter" 1 since (0, 9) [
        index_vector_dim indices_are_sorted inserted_window_dims scatter_dims_to_operand_dims unique_indices
        update_window_dims
    ];
    "scatter" 2 since (1, 1) [
        index_vector_dim indices_are_sorted input_batching_dims inserted_window_dims scatter_dims_to_operand_dims
        scatter_indices_batching_dims unique_indices update_window_dims
    ];
    "select_and_scatter" 1 since (0, 9) [padding window_dimensions window_strides];
    "select" 1 since (0, 9);
    "send" 1 since (0, 9) [channel_id channel_type is_host_transfer];
    "send" 2 since (1, 12) [channel_id channel_type is_host_transfer source_target_pairs];
    "set_dimension_size" 1 since (0, 9) [dimension];
    "shift_left" 1 since (0, 9);
    "shift_right_arithmetic" 1 since (0, 9);
    "shift_right_logical" 1 since (0, 9);
    "sign" 1 since (0, 9);
    "sine" 1 since (0, 9);
    "sine" 2 since (1, 10) [result_accuracy];
    "slice" 1 since (0, 9) [limit_indices start_indices strides];
    "sort" 1 since (0, 9) [dimension is_stable];
    "sqrt" 1 since (0, 9);
    "sqrt" 2 since (1, 10) [result_accuracy];
    "subtract" 1 since (0, 9);
    "tan" 1 since (1, 4);
    "tan" 2 since (1, 10) [result_accuracy];
    "tanh" 1 since (0, 9);
    "tanh" 2 since (1, 10) [result_accuracy];
    "torch_index_select" 1 since (0, 9) [batch_dims dim];
    "transpose" 1 since (0, 9) [permutation];
    "triangular_solve" 1 since (0, 9) [left_side lower transpose_a unit_diagonal];
    "tuple" 1 since (0, 9);
    "unary_einsum" 1 since (0, 9) [einsum_config];
    "uniform_dequantize" 1 since (0, 9);
    "uniform_quantize" 1 since (0, 9);
    "while" 1 since (0, 9);
    "xor" 1 since (0, 9);
}
