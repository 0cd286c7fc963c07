//! The dialect's types, and their numbers in bytecode.

use super::{DIALECT, Version, syntax};
use terrace_ir::Signedness::{Signless, Unsigned};
use terrace_ir::bytecode::Encoding::{self, Counted, Double, Required, Signed, SignedArray};
use terrace_ir::bytecode::Layout;
use terrace_ir::dialect::{Part, TypeDef};
use terrace_ir::layouts;

use terrace_ir::prelude::*;

dialect! {
    extend vhlo;

    /// A complex number.
    type ComplexV1("complex_v1") { params { element: TypeAttr } format "`<` $element `>`" }
    /// A ranked tensor.
    type TensorV1("tensor_v1") {
        params { shape: I64Array, element: TypeAttr, encoding: AnyAttr? }
        parse syntax::parse_tensor
        print syntax::print_shaped
        verify verify_shape
    }
    /// A ranked memref.
    type BufferV1("buffer_v1") {
        params { shape: I64Array, element: TypeAttr }
        parse syntax::parse_buffer
        print syntax::print_shaped
        verify verify_shape
    }
    /// A tensor of unknown rank.
    type UnrankedV1("unranked_tensor_v1") { params { element: TypeAttr } format "`<` $element `>`" }
    /// A tuple.
    type TupleV1("tuple_v1") { params { types: ListOf<TypeAttr> = Vec::new() } format "`<` ($types^)? `>`" }
    /// Values that are still being computed.
    type FutureV1("future_v1") { params { types: syntax::TypeList } format "`<` $types `>`" }
    /// A function.
    type FunctionV1("func_v1") {
        params { inputs: syntax::TypeList, results: syntax::TypeList }
        format "`<` `(` $inputs `)` `->` $results `>`"
    }
    /// A quantized number with one scale.
    type QuantV1("quant_v1") {
        params { storage: TypeAttr, expressed: TypeAttr, scale: F64, zero_point: I64, min: I64, max: I64, flags: I64 }
        format "`<` $storage `` `:` `` $expressed `,` $scale `` `:` `` $zero_point `,` $min `` `:` `` $max `,` $flags `>`"
    }
    /// A quantized number with a scale for each position along an axis.
    type PerAxisV1("quant_per_axis_v1") {
        params {
            storage: TypeAttr, expressed: TypeAttr, axis: I64, scales: ListOf<F64>, zero_points: I64Array,
            min: I64, max: I64, flags: I64,
        }
        format "`<` $storage `` `:` `` $expressed `,` $axis `,` ` ` `[` $scales `]` `,` $zero_points `,`
                $min `` `:` `` $max `,` $flags `>`"
    }
}

fn verify_shape(ty: Type, cx: &Context) -> Result<()> {
    let shape = ty.params(cx)[0].and_then(|shape| shape.get::<I64Array>(cx)).unwrap_or_default();
    ensure!(shape.iter().all(|&size| size >= 0 || size == DYNAMIC), "a shape cannot have a negative size");
    Ok(())
}

/// A type without parameters.
pub struct Scalar {
    pub since: Version,
    pub stands_for: fn(&Context) -> Type,
}

const TYPE: Encoding = Encoding::Type;
const NUMBER: Encoding = Encoding::Number(Type::I64);

macro_rules! types {
    ($($name:literal = $code:literal since ($major:literal, $minor:literal) $data:expr;)* others $($others:tt)*) => {
        pub static SCALAR_PART: Part = Part {
            ops: &[],
            types: &[$(&TypeDef { name: $name, doc: "A type without parameters.", ..TypeDef::blank(&DIALECT) }),*],
            attrs: &[],
        };

        static SCALARS: &[Scalar] = &[$(Scalar { since: Version::new($major, $minor), stands_for: $data }),*];

        pub const LAYOUTS: &[Layout<Type>] = layouts! { $($name = $code {})* $($others)* };
    };
}

macro_rules! int {
    ($width:literal, $signedness:ident) => {
        |cx| Type::new(cx, TypeData::Int { width: $width, signedness: $signedness })
    };
}

types! {
    "bool_v1" = 0 since (0, 9) int!(1, Signless);
    "i2_v1" = 31 since (1, 2) int!(2, Signless);
    "i4_v1" = 10 since (0, 9) int!(4, Signless);
    "i8_v1" = 11 since (0, 9) int!(8, Signless);
    "i16_v1" = 12 since (0, 9) int!(16, Signless);
    "i32_v1" = 13 since (0, 9) int!(32, Signless);
    "i64_v1" = 14 since (0, 9) int!(64, Signless);
    "ui2_v1" = 32 since (1, 2) int!(2, Unsigned);
    "ui4_v1" = 15 since (0, 9) int!(4, Unsigned);
    "ui8_v1" = 16 since (0, 9) int!(8, Unsigned);
    "ui16_v1" = 17 since (0, 9) int!(16, Unsigned);
    "ui32_v1" = 18 since (0, 9) int!(32, Unsigned);
    "ui64_v1" = 19 since (0, 9) int!(64, Unsigned);
    "index_v1" = 9 since (0, 9) |_| Type::INDEX;
    "bf16_v1" = 2 since (0, 9) |_| Type::BF16;
    "f16_v1" = 3 since (0, 9) |_| Type::F16;
    "f32_v1" = 4 since (0, 9) |_| Type::F32;
    "f64_v1" = 5 since (0, 9) |_| Type::F64;
    "f4E2M1FN_v1" = 37 since (1, 8) |cx| Type::float(cx, FloatKind::F4E2M1FN);
    "f6E2M3FN_v1" = 38 since (1, 8) |cx| Type::float(cx, FloatKind::F6E2M3FN);
    "f6E3M2FN_v1" = 39 since (1, 8) |cx| Type::float(cx, FloatKind::F6E3M2FN);
    "f8E3M4_v1" = 36 since (1, 7) |cx| Type::float(cx, FloatKind::F8E3M4);
    "f8E4M3_v1" = 35 since (1, 7) |cx| Type::float(cx, FloatKind::F8E4M3);
    "f8E4M3FN_v1" = 6 since (0, 9) |cx| Type::float(cx, FloatKind::F8E4M3FN);
    "f8E4M3FNUZ_v1" = 27 since (0, 10) |cx| Type::float(cx, FloatKind::F8E4M3FNUZ);
    "f8E4M3B11FNUZ_v1" = 29 since (0, 11) |cx| Type::float(cx, FloatKind::F8E4M3B11FNUZ);
    "f8E5M2_v1" = 7 since (0, 9) |cx| Type::float(cx, FloatKind::F8E5M2);
    "f8E5M2FNUZ_v1" = 28 since (0, 10) |cx| Type::float(cx, FloatKind::F8E5M2FNUZ);
    "f8E8M0FNU_v1" = 40 since (1, 8) |cx| Type::float(cx, FloatKind::F8E8M0FNU);
    "tf31_v1" = 34 since (1, 6) |cx| Type::float(cx, FloatKind::TF32);
    "none_v1" = 33 since (1, 6) |_| Type::NONE;
    "token_v1" = 22 since (0, 9) |cx| *crate::Token::new(cx);
    "witness_v1" = 26 since (0, 9) |cx| *terrace_dialects::shape::Witness::new(cx);
    others
    "complex_v1" = 1 { element: TYPE }
    "func_v1" = 8 { inputs: Counted(&TYPE), results: Counted(&TYPE) }
    "tensor_v1" = 20 { shape: SignedArray, element: TYPE }
    "tensor_v1" = 21 { encoding: Required, shape: SignedArray, element: TYPE }
    "tuple_v1" = 23 { types: Counted(&TYPE) }
    "quant_v1" = 24 {
        flags: NUMBER, storage: TYPE, expressed: TYPE, scale: Double, zero_point: Signed, min: Signed, max: Signed,
    }
    "unranked_tensor_v1" = 25 { element: TYPE }
    "quant_per_axis_v1" = 30 {
        flags: NUMBER, storage: TYPE, expressed: TYPE, axis: NUMBER, min: Signed, max: Signed,
        scales: Counted(&Double), zero_points: SignedArray,
    }
    "buffer_v1" = 41 { shape: SignedArray, element: TYPE }
    "future_v1" = 42 { types: Counted(&TYPE) }
}

pub fn scalars() -> impl Iterator<Item = (&'static TypeDef, &'static Scalar)> {
    SCALAR_PART.types.iter().copied().zip(SCALARS)
}

/// The release that brought a type.
pub fn since(def: &TypeDef) -> Version {
    match def.name {
        "quant_per_axis_v1" => Version::new(0, 18),
        "buffer_v1" => Version::new(1, 13),
        "future_v1" => Version::new(1, 15),
        _ => scalars().find(|scalar| scalar.0 == def).map_or(Version::OLDEST, |scalar| scalar.1.since),
    }
}
