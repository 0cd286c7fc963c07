//! The classes of types that the ops take.

use super::*;
use terrace_ir::Signedness;
use terrace_ir::prelude::*;

constraints! {
    pub(crate) Integer("an integer of 8, 16, 32 or 64 bits") =
        |ty, cx| ty.is_int(cx) && matches!(ty.width(cx), Some(8 | 16 | 32 | 64));
    pub(crate) Natural("a signless or unsigned integer") =
        |ty, cx| Integer.accepts(cx, ty) && ty.signedness(cx) != Some(Signedness::Signed);
    pub(crate) Natural32("i32 or ui32") = |ty, cx| Natural.accepts(cx, ty) && ty.width(cx) == Some(32);
    pub(crate) Real("f16, f32 or f64") = |ty, _| [Type::F16, Type::F32, Type::F64].contains(&ty);
    pub(crate) AnyReal("bf16, f16, f32 or f64") = |ty, cx| ty == Type::BF16 || Real.accepts(cx, ty);
    pub(crate) Number("an integer or a float") = |ty, cx| Integer.accepts(cx, ty) || AnyReal.accepts(cx, ty);
    pub(crate) Scalar("i1, an integer or a float") = |ty, cx| ty == Type::I1 || Number.accepts(cx, ty);
    pub(crate) Vector("a vector of 2, 3, 4, 8 or 16 scalars") = |ty, cx| is_vector(cx, ty) && Scalars.accepts(cx, ty);

    pub(crate) Scalars("a scalar, or a vector of 2, 3, 4, 8 or 16") = |ty, cx| Scalar.accepts(cx, lane(cx, ty));
    pub(crate) Bools("i1, or a vector of 2, 3, 4, 8 or 16 of them") = |ty, cx| lane(cx, ty) == Type::I1;
    pub(crate) Ints("an integer of 8, 16, 32 or 64 bits, or a vector of 2, 3, 4, 8 or 16 of them") =
        |ty, cx| Integer.accepts(cx, lane(cx, ty));
    pub(crate) Reals("f16, f32 or f64, or a vector of 2, 3, 4, 8 or 16 of them") =
        |ty, cx| Real.accepts(cx, lane(cx, ty));
    pub(crate) NarrowReals("f16 or f32, or a vector of them") = |ty, cx| [Type::F16, Type::F32].contains(&lane(cx, ty));
    pub(crate) I16s("i16, or a vector of them") = |ty, cx| lane(cx, ty) == Type::I16;
    pub(crate) I32s("i32, or a vector of them") = |ty, cx| lane(cx, ty) == Type::I32;
    pub(crate) F32s("f32, or a vector of them") = |ty, cx| lane(cx, ty) == Type::F32;
    pub(crate) Numbers("an integer or a float, or a vector of them") =
        |ty, cx| Ints.accepts(cx, ty) || Reals.accepts(cx, ty);
    pub(crate) Shareable("i1, an integer or a float, or a vector of them") =
        |ty, cx| Bools.accepts(cx, ty) || Numbers.accepts(cx, ty);
    pub(crate) RealVector("a vector of floats") = |ty, cx| is_vector(cx, ty) && Reals.accepts(cx, ty);
    pub(crate) AnyRealVector("a vector of floats") = |ty, cx| is_vector(cx, ty) && AnyReal.accepts(cx, ty.element(cx));
    pub(crate) ShortRealVector("a vector of 2, 3 or 4 floats") =
        |ty, cx| RealVector.accepts(cx, ty) && ty.shape(cx)[0] <= 4;
    pub(crate) Texel("a vector of 4 integers or floats") = |ty, cx| ty.shape(cx) == [4] && Numbers.accepts(cx, ty);
    pub(crate) Ballot("a vector of 4 i32 or ui32") =
        |ty, cx| ty.shape(cx) == [4] && Natural32.accepts(cx, lane(cx, ty));

    pub(crate) IntOperand("an integer of 8, 16, 32 or 64 bits, or a vector or cooperative matrix of them") =
        |ty, cx| Integer.accepts(cx, component(cx, ty));
    pub(crate) RealOperand("f16, f32 or f64, or a vector or cooperative matrix of them") =
        |ty, cx| Real.accepts(cx, component(cx, ty));
    pub(crate) AnyRealOperand("a float, or a vector or cooperative matrix of them") =
        |ty, cx| AnyReal.accepts(cx, component(cx, ty));

    pub(crate) Pointer("a '!spirv.ptr'") = |ty, cx| ty.is::<PointerType>(cx);
    pub(crate) Struct("a '!spirv.struct'") = |ty, cx| ty.is::<StructType>(cx);
    pub(crate) Matrix("a '!spirv.matrix'") = |ty, cx| ty.is::<MatrixType>(cx);
    pub(crate) Cooperative("a '!spirv.coopmatrix'") = |ty, cx| ty.is::<CooperativeMatrixType>(cx);
    pub(crate) RealMatrix("a matrix or a cooperative matrix of floats") =
        |ty, cx| Matrix.accepts(cx, ty) || Cooperative.accepts(cx, ty) && RealOperand.accepts(cx, ty);
    pub(crate) AnyImage("a '!spirv.image'") = |ty, cx| ty.is::<ImageType>(cx);
    pub(crate) Sampled("a '!spirv.sampled_image'") = |ty, cx| ty.is::<SampledImageType>(cx);
    pub(crate) ArmTensor("a '!spirv.arm.tensor'") = |ty, cx| ty.is::<TensorArmType>(cx);
    pub(crate) Selectable("a scalar, a vector or a pointer") =
        |ty, cx| Scalars.accepts(cx, ty) || Pointer.accepts(cx, ty);
    pub(crate) Composite("a vector, matrix, array, struct or tensor of SPIR-V") = |ty, cx| {
        let is_opaque = Pointer.accepts(cx, ty) || AnyImage.accepts(cx, ty) || Sampled.accepts(cx, ty);
        Vector.accepts(cx, ty) || is_of_dialect(cx, ty) && !is_opaque
    };
    pub(crate) Spirv("a type that SPIR-V has") =
        |ty, cx| ty == Type::NONE || Scalars.accepts(cx, ty) || is_of_dialect(cx, ty);
}

pub(crate) fn is_of_dialect(cx: &Context, ty: Type) -> bool {
    matches!(ty.data(cx), TypeData::Dialect { def, .. } if def.dialect == &DIALECT)
}

fn is_vector(cx: &Context, ty: Type) -> bool {
    ty.is_vector(cx) && !ty.is_scalable(cx) && matches!(ty.shape(cx), [2 | 3 | 4 | 8 | 16])
}

/// The element of a vector of a length that SPIR-V has; any other type is itself.
pub(crate) fn lane(cx: &Context, ty: Type) -> Type {
    if is_vector(cx, ty) { ty.element(cx) } else { ty }
}

/// The element of a vector or a cooperative matrix; any other type is itself.
pub(crate) fn component(cx: &Context, ty: Type) -> Type {
    ty.cast::<CooperativeMatrixType>(cx).map_or_else(|| lane(cx, ty), |matrix| matrix.element(cx))
}

/// [`lane`], for a signature.
pub(crate) fn lane_of(cx: &Context, ty: Type) -> Option<Type> {
    Some(lane(cx, ty))
}

/// The length of a vector, or 1.
pub(crate) fn lanes(cx: &Context, ty: Type) -> i64 {
    ty.shape(cx).first().copied().unwrap_or(1)
}

/// The image inside a sampled image; an image is itself.
pub(crate) fn image_of(cx: &Context, ty: Type) -> Option<Type> {
    Some(ty.cast::<SampledImageType>(cx).map_or(ty, |sampled| sampled.image(cx)))
}
