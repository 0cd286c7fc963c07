//! The classes of tensors that ops take.

use terrace_dialects::quant::{Storage, Uniform};
use terrace_ir::prelude::*;

pub const BOOL: u8 = 1;
const SIGNED: u8 = 2;
const UNSIGNED: u8 = 4;
pub const FLOAT: u8 = 8;
pub const COMPLEX: u8 = 16;
const QUANTIZED: u8 = 32;
const PER_AXIS: u8 = 64;
pub const INT: u8 = SIGNED | UNSIGNED;
const ANY: u8 = BOOL | INT | FLOAT | COMPLEX | QUANTIZED;

/// Whether `element` is one of the types of the `quant` dialect.
pub fn is_quantized(cx: &Context, element: Type) -> bool {
    matches!(element.data(cx), TypeData::Dialect { def, .. } if def.dialect.name == "quant")
}

/// Quantized elements may differ in their scales and zero points.
pub fn alike(cx: &Context, a: Type, b: Type) -> bool {
    let (a, b) = (a.element(cx), b.element(cx));
    let kind = |ty: Type| ty.cast::<Uniform>(cx).map(|ty| (ty.storage(cx), ty.expressed(cx), ty.is_per_tensor(cx)));
    a == b || kind(a).is_some() && kind(a) == kind(b)
}

/// The dimension along which the elements have different scales.
pub fn axis(cx: &Context, ty: Type) -> Option<usize> {
    Some(ty.element(cx).cast::<Uniform>(cx)?.axis(cx)? as usize)
}

fn is_valid_quantized(cx: &Context, ty: Uniform) -> bool {
    let storage @ Storage { width, .. } = ty.storage(cx);
    let zeros_fit = ty.zero_points(cx).iter().all(|zero| storage.range().contains(zero));
    matches!(width, 2 | 4 | 8 | 16 | 32) && zeros_fit && ty.blocks(cx).is_none()
}

/// Whether a tensor that has scales along an axis has one for each position.
fn scales_fit(cx: &Context, ty: Type) -> bool {
    let (Some(axis), Some(element)) = (axis(cx, ty), ty.element(cx).cast::<Uniform>(cx)) else { return true };
    ty.shape(cx).get(axis).is_some_and(|&size| size == DYNAMIC || size == element.zero_points(cx).len() as i64)
}

fn is_member(cx: &Context, ty: Type) -> bool {
    holds(cx, ty, ANY | PER_AXIS) || ty.is::<super::Token>(cx) || ty.as_tuple(cx).is_some()
}

/// Whether `ty` is a ranked tensor whose elements are of one of the `classes`.
fn holds(cx: &Context, ty: Type, classes: u8) -> bool {
    RankedTensor.accepts(cx, ty) && is_of(cx, ty.element(cx), classes) && scales_fit(cx, ty)
}

/// Whether `element` is of one of the `classes`. Signless integers are the signed ones.
pub fn is_of(cx: &Context, element: Type, classes: u8) -> bool {
    let class = match (element.data(cx), element.width(cx)) {
        _ if element == Type::I1 => BOOL,
        (_, Some(2 | 4 | 8 | 16 | 32 | 64)) if element.is_signless_int(cx) => SIGNED,
        (_, Some(2 | 4 | 8 | 16 | 32 | 64)) if element.is_unsigned(cx) => UNSIGNED,
        (TypeData::Float(FloatKind::TF32 | FloatKind::F80 | FloatKind::F128), _) => 0,
        (TypeData::Float(_), _) => FLOAT,
        (TypeData::Complex(Type::F32 | Type::F64), _) => COMPLEX,
        _ => match element.cast::<Uniform>(cx).filter(|&ty| is_valid_quantized(cx, ty)) {
            Some(ty) if ty.is_per_tensor(cx) => QUANTIZED,
            Some(_) => PER_AXIS,
            None => 0,
        },
    };
    class & classes != 0
}

/// For each dimension, the most that a dynamic size can be, or else [`DYNAMIC`].
fn bounds(cx: &Context, ty: Type) -> impl Iterator<Item = i64> {
    let declared =
        ty.encoding(cx).and_then(|encoding| encoding.cast::<super::Bounds>(cx)).map(|bounds| bounds.bounds(cx));
    declared.into_iter().flatten().chain(std::iter::repeat(DYNAMIC))
}

pub fn bounds_fit(bounds: Attr, cx: &Context, shape: &[i64]) -> Result<()> {
    let bounds = super::Bounds::wrap(bounds).bounds(cx);
    ensure!(bounds.len() == shape.len(), "a tensor of rank {} cannot have {} bounds", shape.len(), bounds.len());
    match shape.iter().zip(bounds).position(|(&size, bound)| size != DYNAMIC && bound != DYNAMIC) {
        Some(dim) => bail!("dimension {dim} has a static size, so its bound must be '?'"),
        None => Ok(()),
    }
}

/// The same type, but for any upper limits on its sizes.
pub fn without_bounds(cx: &Context, ty: Type) -> Type {
    let has_bounds = ty.encoding(cx).is_some_and(|encoding| encoding.is::<super::Bounds>(cx));
    if has_bounds { Type::tensor(cx, ty.shape(cx), ty.element(cx)) } else { ty }
}

fn is_bounded(cx: &Context, ty: Type) -> bool {
    let mut open = ty.shape(cx).iter().zip(bounds(cx, ty)).filter(|&(&size, _)| size == DYNAMIC);
    open.next().is_none_or(|(_, bound)| bound != DYNAMIC) && open.next().is_none()
}

constraints! {
    pub Tensor("a ranked tensor of booleans or numbers") = |ty, cx| holds(cx, ty, ANY);
    pub AxisTensor("a ranked tensor of booleans or numbers, which may have scales along an axis") = |ty, cx| holds(cx, ty, ANY | PER_AXIS);
    pub Unquantized("a ranked tensor of booleans or numbers that are not quantized") = |ty, cx| holds(cx, ty, ANY & !QUANTIZED);
    pub PlainInexact("a tensor of floats or complex numbers that are not quantized") = |ty, cx| holds(cx, ty, FLOAT | COMPLEX);
    pub RandomBits("a tensor of integers or floats") = |ty, cx| holds(cx, ty, INT | FLOAT);
    pub Quantizable("a tensor of floats or quantized numbers") = |ty, cx| holds(cx, ty, FLOAT | QUANTIZED | PER_AXIS);
    pub StaticTensor("a tensor of static shape") = |ty, cx| holds(cx, ty, ANY | PER_AXIS) && ty.has_static_shape(cx);
    pub BoundedTensor("a tensor whose sizes are static, but for one that is bounded") = |ty, cx| holds(cx, ty, ANY | PER_AXIS) && is_bounded(cx, ty);
    pub Scalar("a tensor of rank 0") = |ty, cx| holds(cx, ty, ANY) && ty.rank(cx) == 0;
    pub Bools("a tensor of i1") = |ty, cx| holds(cx, ty, BOOL);
    pub Ints("a tensor of integers") = |ty, cx| holds(cx, ty, INT);
    pub Bits("a tensor of booleans or integers") = |ty, cx| holds(cx, ty, BOOL | INT);
    pub Floats("a tensor of floats") = |ty, cx| holds(cx, ty, FLOAT | QUANTIZED);
    pub Inexact("a tensor of floats or complex numbers") = |ty, cx| holds(cx, ty, FLOAT | COMPLEX | QUANTIZED);
    pub Numbers("a tensor of numbers") = |ty, cx| holds(cx, ty, INT | FLOAT | COMPLEX | QUANTIZED);
    pub SignedNumbers("a tensor of numbers with a sign") = |ty, cx| holds(cx, ty, SIGNED | FLOAT | COMPLEX | QUANTIZED);
    pub ScalarInt("an integer in a tensor of rank 0") = |ty, cx| holds(cx, ty, INT) && ty.rank(cx) == 0;
    pub Indices("a tensor of integers or indices") = |ty, cx| holds(cx, ty, INT) || RankedTensor.accepts(cx, ty) && ty.element(cx).is_index();
    pub Sizes("a vector of integers or indices, of static length") = |ty, cx| Indices.accepts(cx, ty) && ty.rank(cx) == 1 && ty.has_static_shape(cx);
    pub Size("a tensor<i32>") = |ty, cx| ty == Type::tensor(cx, &[], Type::I32);
    pub ProcessId("a tensor<ui32>") = |ty, cx| holds(cx, ty, UNSIGNED) && Size.accepts(cx, ty.signless(cx));
    pub Features("a vector of floats") = |ty, cx| Floats.accepts(cx, ty) && ty.rank(cx) == 1;
    pub Parts("a tensor of f32 or f64") = |ty, cx| holds(cx, ty, FLOAT) && matches!(ty.element(cx), Type::F32 | Type::F64);
    pub Quantized("a tensor of quantized numbers") = |ty, cx| holds(cx, ty, QUANTIZED | PER_AXIS);
    pub Member("a tensor, a token or a tuple") = |ty, cx| is_member(cx, ty);
    pub Members("a tuple of tensors, tokens and tuples") = |ty, cx| ty.as_tuple(cx).is_some_and(|members| members.iter().all(|&ty| is_member(cx, ty)));
    pub TensorOrToken("a tensor or a token") = |ty, cx| holds(cx, ty, ANY | PER_AXIS) || ty.is::<super::Token>(cx);
}

/// Whether a constant of type `ty` can be given by elements of type `given`.
pub fn stores(cx: &Context, given: Type, ty: Type) -> bool {
    let width = Storage::of(cx, ty.element(cx)).map(|storage| storage.width);
    let element = given.element(cx);
    given.is_tensor(cx) && given.shape(cx) == ty.shape(cx) && element.is_int(cx) && element.width(cx) == width
}

/// Whether two types can be one at run time: they may differ in which sizes they know.
pub fn compatible(cx: &Context, a: Type, b: Type) -> bool {
    let fits = |sized: Type, bounded: Type| {
        sized.shape(cx).iter().zip(bounds(cx, bounded)).all(|(&size, bound)| bound == DYNAMIC || size <= bound)
    };
    alike(cx, a, b) && a.has_compatible_shape(cx, b) && fits(a, b) && fits(b, a)
}

pub fn all_compatible(cx: &Context, a: &[Type], b: &[Type]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| compatible(cx, a, b))
}

/// A tensor of the real parts of a tensor's elements.
pub fn real_part(cx: &Context, ty: Type) -> Type {
    ty.element(cx).complex_part(cx).map_or(ty, |part| ty.with_element(cx, part))
}
