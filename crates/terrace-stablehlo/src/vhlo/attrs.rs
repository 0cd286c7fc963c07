//! The dialect's attributes, and their numbers in bytecode.

use super::spelling::Speller;
use super::{DIALECT, Version, syntax};
use crate::dialect::Bound;
use terrace_ir::bytecode::Encoding::{self, Counted, Double, Group, Guarded, Optional, Required, Signed, SignedArray};
use terrace_ir::bytecode::Layout;
use terrace_ir::dialect::AttrDef;
use terrace_ir::layouts;
use terrace_ir::prelude::*;

kinds! {
    pub Integer("an integer") -> Attr { read: |cx, attr| attr.as_int(cx).map(|_| attr), make: |_, attr| attr }
    pub DenseTensor("a dense tensor") -> Attr { read: |cx, attr| attr.as_dense(cx).map(|_| attr), make: |_, attr| attr }
    pub Text("a string") -> Attr { read: |cx, attr| attr.as_bytes(cx).map(|_| attr), make: |_, attr| attr }
}

dialect! {
    extend vhlo;

    enum DirectionV1("comparison_direction_v1") [EQ, NE, GE, GT, LE, LT] { format "$value" }
    enum CompareTypeV1("comparison_type_v1") [NOTYPE, FLOAT, TOTALORDER, SIGNED, UNSIGNED] { format "$value" }
    enum PrecisionV1("precision_v1") [DEFAULT, HIGH, HIGHEST] { format "$value" }
    enum AccuracyModeV1("result_accuracy_mode_v1") [DEFAULT, HIGHEST, TOLERANCE] { format "$value" }
    enum TranspositionV1("transpose_v1") [TRANSPOSE_INVALID, NO_TRANSPOSE, TRANSPOSE, ADJOINT] { format "$value" }
    enum FftTypeV1("fft_type_v1") [FFT, IFFT, RFFT, IRFFT] { format "$value" }
    enum RngDistributionV1("rng_distribution_v1") [UNIFORM = 1, NORMAL = 2] { format "$value" }
    enum RngAlgorithmV1("rng_algorithm_v1") [DEFAULT, THREE_FRY, PHILOX] { format "$value" }
    enum ApiVersionV1("api_version_v1") [
        "API_VERSION_UNSPECIFIED" as Unspecified,
        "API_VERSION_ORIGINAL" as Original,
        "API_VERSION_STATUS_RETURNING" as StatusReturning,
        "API_VERSION_STATUS_RETURNING_UNIFIED" as Unified,
        "API_VERSION_TYPED_FFI" as TypedFfi,
    ] { format "$value" }

    /// An array.
    attr ArrayV1("array_v1") { params { value: Array } format "`<` $value `>`" }
    /// A dictionary.
    attr DictV1("dict_v1") { params { value: syntax::Entries } format "`<` $value `>`" }
    /// True or false.
    attr BoolV1("bool_v1") { params { value: Bool } format "`<` $value `>`" }
    /// An integer.
    attr IntegerV1("integer_v1") { params { value: Integer } format "`<` $value `>`" }
    /// A float.
    attr FloatV1("float_v1") { params { value: syntax::TypedFloat } format "`<` $value `>`" }
    /// A string, or the name of a symbol.
    attr StringV1("string_v1") { params { value: Text } format "`<` $value `>`" }
    /// A constant tensor.
    attr ElementsV1("tensor_v1") { params { value: DenseTensor } format "`<` $value `>`" }
    /// A type.
    attr TypeV1("type_v1") { params { value: TypeAttr } format "`<` $value `>`" }

    /// Upper limits on a tensor's dynamic sizes.
    attr BoundsV1("type_extensions_v1") {
        params { bounds: ListOf<Bound> = Vec::new() }
        format "`<` `bounds` `=` ` ` `[` ($bounds^)? `]` `>`"
    }
    /// A result of a custom call that may share the memory of an operand.
    attr AliasV1("output_operand_alias_v1") {
        params { outputTupleIndices: I64Array, operandIndex: I64, operandTupleIndices: I64Array }
        format "`<` struct(params) `>`"
    }
    /// How near an approximated function must come.
    attr AccuracyV1("result_accuracy_v1") {
        params { atol: F64, rtol: F64, ulps: I64, mode: InFull<AccuracyModeV1> }
        format "`<` struct(params) `>`"
    }
    /// A grid of devices.
    attr MeshV1("mesh_v1") { params { axes: AnyAttr, device_ids: AnyAttr? } format "`<` struct(params) `>`" }
    /// One named dimension of a mesh.
    attr MeshAxisV1("mesh_axis_v1") { params { name: AnyAttr, size: I64 } format "`<` struct(params) `>`" }
    /// An axis of a mesh, or a factor of one.
    attr AxisRefV1("axis_ref_v1") { params { name: AnyAttr, sub_axis_info: AnyAttr? } format "`<` struct(params) `>`" }
    /// A factor of an axis.
    attr SubAxisV1("sub_axis_info_v1") { params { pre_size: I64, size: I64 } format "`<` struct(params) `>`" }
    /// Groups of the devices of a mesh.
    attr MeshGroupsV1("replica_group_mesh_axes_v1") { params { mesh: AnyAttr, axes: AnyAttr } format "`<` struct(params) `>`" }
}

const CASE: Encoding = Encoding::Number(Type::I64);
const BOOL: Encoding = Encoding::Number(Type::I1);
const CONSTANT: Encoding = Encoding::Constant {
    to_builtin: |cx, ty| Speller::reading(cx).ty(ty).ok(),
    from_builtin: |cx, ty| Speller::writing(cx).ty(ty).ok(),
};

pub const LAYOUTS: &[Layout<Attr>] = layouts! {
    "array_v1" = 1 { value: Counted(&Required) }
    "bool_v1" = 2 { value: BOOL }
    "comparison_direction_v1" = 3 { value: CASE }
    "comparison_type_v1" = 4 { value: CASE }
    "api_version_v1" = 5 { value: CASE }
    "dict_v1" = 6 { value: Counted(&Group(&[Required, Required])) }
    "fft_type_v1" = 7 { value: CASE }
    "float_v1" = 8 { value: CONSTANT }
    "integer_v1" = 9 { value: CONSTANT }
    "output_operand_alias_v1" = 10 { outputTupleIndices: SignedArray, operandIndex: Signed, operandTupleIndices: SignedArray }
    "precision_v1" = 11 { value: CASE }
    "rng_algorithm_v1" = 12 { value: CASE }
    "rng_distribution_v1" = 13 { value: CASE }
    "string_v1" = 14 { value: Encoding::String }
    "tensor_v1" = 15 { value: CONSTANT }
    "transpose_v1" = 16 { value: CASE }
    "type_v1" = 17 { value: Encoding::Type }
    "type_extensions_v1" = 18 { bounds: Counted(&Signed) }
    "result_accuracy_mode_v1" = 19 { value: CASE }
    "result_accuracy_v1" = 20 { atol: Double, rtol: Double, ulps: Signed, mode: Required }
    "sub_axis_info_v1" = 21 { pre_size: Signed, size: Signed }
    "axis_ref_v1" = 22 { name: Required, sub_axis_info: Guarded(&BOOL) }
    "replica_group_mesh_axes_v1" = 23 { mesh: Required, axes: Required }
    "mesh_axis_v1" = 24 { name: Required, size: Signed }
    "mesh_v1" = 25 { axes: Required, device_ids: Optional }
};

/// The release that brought an attribute.
pub fn since(def: &AttrDef) -> Version {
    match def.name {
        "result_accuracy_v1" | "result_accuracy_mode_v1" => Version::new(1, 9),
        "sub_axis_info_v1" | "axis_ref_v1" | "replica_group_mesh_axes_v1" | "mesh_axis_v1" | "mesh_v1" => {
            Version::new(1, 16)
        }
        _ => Version::OLDEST,
    }
}
