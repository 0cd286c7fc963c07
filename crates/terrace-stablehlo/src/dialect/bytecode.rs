//! The dialect's types and attributes in bytecode.

use super::{AxisRef, ConvDimensions};
use terrace_ir::bytecode::Encoding::{self, Counted, Double, Guarded, Required, Signed, SignedArray};
use terrace_ir::bytecode::{Fields, Layout, Layouts};
use terrace_ir::layouts;
use terrace_ir::prelude::*;

pub const CASE: Encoding = Encoding::Number(Type::I64);
const TYPE: Encoding = Encoding::Type;

pub const LAYOUTS: Layouts = Layouts {
    types: layouts! {
        "token" = 0 {}
        "future" = 1 { types: Counted(&TYPE) }
    },
    attrs: layouts! {
        "channel_handle" = 1 { handle: Signed, kind: Signed }
        "comparison_direction" = 2 { value: CASE }
        "comparison_type" = 3 { value: CASE }
        "dot" = 5 {
            lhs_batching_dimensions: SignedArray, rhs_batching_dimensions: SignedArray,
            lhs_contracting_dimensions: SignedArray, rhs_contracting_dimensions: SignedArray,
        }
        "fft_type" = 6 { value: CASE }
        "gather" = 7 {
            offset_dims: SignedArray, collapsed_slice_dims: SignedArray, operand_batching_dims: SignedArray,
            start_indices_batching_dims: SignedArray, start_index_map: SignedArray, index_vector_dim: Signed,
        }
        "precision" = 8 { value: CASE }
        "rng_algorithm" = 9 { value: CASE }
        "rng_distribution" = 10 { value: CASE }
        "scatter" = 11 {
            update_window_dims: SignedArray, inserted_window_dims: SignedArray, input_batching_dims: SignedArray,
            scatter_indices_batching_dims: SignedArray, scatter_dims_to_operand_dims: SignedArray, index_vector_dim: Signed,
        }
        "transpose" = 12 { value: CASE }
        "bounds" = 13 { bounds: Counted(&Signed) }
        "output_operand_alias" = 14 { output_tuple_indices: SignedArray, operand_index: Signed, operand_tuple_indices: SignedArray }
        "dot_algorithm" = 15 {
            lhs_precision_type: TYPE, rhs_precision_type: TYPE, accumulation_type: TYPE, lhs_component_count: Signed,
            rhs_component_count: Signed, num_primitive_operations: Signed, allow_imprecise_accumulation: Encoding::Bool,
        }
        "result_accuracy_mode" = 16 { value: CASE }
        "result_accuracy" = 17 { atol: Double, rtol: Double, ulps: Signed, mode: Required }
        "replica_group_mesh_axes" = 18 { mesh: Required, axes: Counted(&Required) }
        "mesh_axis" = 21 { name: Encoding::String, size: Signed }
        "mesh" = 22 { axes: Required, device_ids: Guarded(&Encoding::Bool) };
        Layout::Custom {
            code: 4,
            fields: &[Signed, Signed, SignedArray, Signed, Signed, SignedArray, Signed, Signed, SignedArray],
            join: join_convolution,
            split: split_convolution,
        },
        // The factor of an axis is no attribute of its own here, so a reference to one is written as text.
        Layout::Custom {
            code: 19,
            fields: &[Signed, Signed],
            join: |cx, f| Some(Attr::array(cx, [f[0]?, f[1]?])),
            split: |_, _| None,
        },
        Layout::Custom {
            code: 20,
            fields: &[Encoding::String, Guarded(&Encoding::Bool)],
            join: join_axis,
            split: |cx, attr| attr.cast::<AxisRef>(cx)?.size(cx).is_none().then(|| vec![attr.params(cx)[0], None]),
        },
    },
};

fn join_convolution(cx: &Context, f: &[Option<Attr>]) -> Option<Attr> {
    let dims =
        |at: usize| Some([&[f[at]?.as_i64(cx)?, f[at + 1]?.as_i64(cx)?], f[at + 2]?.get::<I64Array>(cx)?].concat());
    Some(*ConvDimensions::new(cx, &dims(0)?, &dims(3)?, &dims(6)?))
}

fn split_convolution(cx: &Context, attr: Attr) -> Option<Fields> {
    let it = attr.cast::<ConvDimensions>(cx)?;
    let fields = |dims: &[i64]| [I64::make(cx, dims[0]), I64::make(cx, dims[1]), I64Array::make(cx, &dims[2..])];
    Some([it.input(cx), it.kernel(cx), it.output(cx)].into_iter().flat_map(fields).map(Some).collect())
}

fn join_axis(cx: &Context, f: &[Option<Attr>]) -> Option<Attr> {
    let [before, size] = match f[1] {
        Some(factor) => <[Attr; 2]>::try_from(factor.as_array(cx)?).ok()?.map(Some),
        None => [None; 2],
    };
    Some(AxisRef::def().instance(cx, &[f[0], before, size]))
}
