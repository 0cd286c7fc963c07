//! The classes of types and attributes that the ops take, and how quantized elements are stored.

use super::{MxInt8, Shape};
use terrace_dialects::quant::Storage;
use terrace_ir::Signedness;
use terrace_ir::prelude::*;

/// The type with the integer that stores each quantized element in that element's place. Unsigned storage stays
/// unsigned. Whatever works on stored numbers sees types through this.
pub fn stored(cx: &Context, ty: Type) -> Type {
    let Some(Storage { width, is_signed, .. }) = Storage::of(cx, ty.element(cx)) else { return ty };
    let signedness = if is_signed { Signedness::Signless } else { Signedness::Unsigned };
    ty.with_element(cx, Type::new(cx, TypeData::Int { width, signedness }))
}

/// The integer or float that holds each element of a value.
pub fn stored_element(ir: &Body, value: Value) -> Type {
    stored(ir, value.ty(ir).element(ir))
}

/// The width of an integer, and `None` for any other type.
pub fn int_width(cx: &Context, ty: Type) -> Option<u32> {
    ty.width(cx).filter(|_| ty.is_int(cx))
}

/// The sizes of a tensor, unless it is unranked.
pub fn shape_of(ir: &Body, value: Value) -> Option<&[i64]> {
    value.ty(ir).ranked_shape(ir)
}

/// The sizes of a tensor that has rank `N` if it has a rank.
pub fn sizes_of<const N: usize>(ir: &Body, value: Value) -> [i64; N] {
    shape_of(ir, value).and_then(|shape| shape.try_into().ok()).unwrap_or([DYNAMIC; N])
}

/// How many numbers a `!tosa.shape` has.
pub fn length_of(ir: &Body, shape: Value) -> usize {
    shape.ty(ir).cast::<Shape>(ir).map_or(0, |ty| ty.rank(ir) as usize)
}

fn is_int(cx: &Context, ty: Type) -> bool {
    ty.is_signless_int(cx) || ty.is_unsigned(cx)
}

fn is_plain(cx: &Context, ty: Type) -> bool {
    is_int(cx, ty) || ty.is_float(cx)
}

fn is_number(cx: &Context, ty: Type) -> bool {
    is_plain(cx, ty) || ty.is::<MxInt8>(cx) || Storage::of(cx, ty).is_some_and(|it| matches!(it.width, 4 | 8 | 16 | 32))
}

fn is_index(_: &Context, ty: Type) -> bool {
    ty == Type::I32 || ty == Type::I64
}

fn is_block_data(cx: &Context, ty: Type) -> bool {
    ty.is::<MxInt8>(cx) || matches!(&*ty.show(cx), "f8E4M3FN" | "f8E5M2" | "f4E2M1FN" | "f6E2M3FN" | "f6E3M2FN")
}

fn is_block_scale(cx: &Context, ty: Type) -> bool {
    ty.show(cx) == "f8E8M0FNU"
}

/// No tensor may be empty, and any may be unranked.
fn is_tensor(cx: &Context, ty: Type, element: fn(&Context, Type) -> bool, shape: fn(&[i64]) -> bool) -> bool {
    ty.is_tensor(cx)
        && element(cx, ty.element(cx))
        && ty.ranked_shape(cx).is_none_or(|sizes| !sizes.contains(&0) && shape(sizes))
}

fn is_list(cx: &Context, ty: Type, elements: &[Type]) -> bool {
    ty.is_tensor(cx) && ty.is_ranked(cx) && ty.rank(cx) == 1 && elements.contains(&ty.element(cx))
}

fn is_shape(cx: &Context, ty: Type, rank: i64) -> bool {
    ty.cast::<Shape>(cx).is_some_and(|shape| shape.rank(cx) == rank)
}

constraints! {
    pub Tensor("a tensor of numbers that is not empty") = |ty, cx| is_tensor(cx, ty, is_number, |_| true);
    pub Axes("a tensor of numbers with a dimension") = |ty, cx| is_tensor(cx, ty, is_number, |shape| !shape.is_empty());
    pub Tensor1("a tensor of numbers of rank 1") = |ty, cx| is_tensor(cx, ty, is_number, |shape| shape.len() == 1);
    pub Tensor3("a tensor of numbers of rank 3") = |ty, cx| is_tensor(cx, ty, is_number, |shape| shape.len() == 3);
    pub Tensor4("a tensor of numbers of rank 4") = |ty, cx| is_tensor(cx, ty, is_number, |shape| shape.len() == 4);
    pub Tensor5("a tensor of numbers of rank 5") = |ty, cx| is_tensor(cx, ty, is_number, |shape| shape.len() == 5);
    pub Bools("a tensor of i1") = |ty, cx| is_tensor(cx, ty, |_, element| element == Type::I1, |_| true);
    pub Floats("a tensor of floats") = |ty, cx| is_tensor(cx, ty, |cx, element| element.is_float(cx), |_| true);
    pub Words("a tensor of i32 or i64") = |ty, cx| is_tensor(cx, ty, is_index, |_| true);
    pub Indices("a tensor of i32 or i64 of rank 2") =
        |ty, cx| is_tensor(cx, ty, if ty.is_ranked(cx) { is_index } else { is_number }, |shape| shape.len() == 2);
    pub OneNumber("a tensor<1x…> of a number") =
        |ty, cx| is_tensor(cx, ty, if ty.is_ranked(cx) { is_number } else { is_plain }, |shape| shape == [1]);
    pub ZeroPoint("a tensor<1x…> of an integer or a float") = |ty, cx| is_tensor(cx, ty, is_plain, |shape| shape == [1]);
    pub OneI8("a tensor<1xi8>") = |ty, cx| is_tensor(cx, ty, |_, element| element == Type::I8, |shape| shape == [1]);
    pub OneI32("a tensor<1xi32>") = |ty, cx| is_tensor(cx, ty, |_, element| element == Type::I32, |shape| shape == [1]);
    pub Multipliers("a tensor of i16 or i32 of rank 1") = |ty, cx| is_list(cx, ty, &[Type::I16, Type::I32]);
    pub Shifts("a tensor of i8 of rank 1") = |ty, cx| is_list(cx, ty, &[Type::I8]);
    pub BlockData("a tensor of a micro-scaling format") = |ty, cx| is_tensor(cx, ty, is_block_data, |shape| !shape.is_empty());
    pub BlockScales("a tensor of f8E8M0FNU") = |ty, cx| is_tensor(cx, ty, is_block_scale, |shape| !shape.is_empty());
    pub BlockData3("a tensor of a micro-scaling format of rank 3") = |ty, cx| is_tensor(cx, ty, is_block_data, |shape| shape.len() == 3);
    pub BlockScales3("a tensor of f8E8M0FNU of rank 3") = |ty, cx| is_tensor(cx, ty, is_block_scale, |shape| shape.len() == 3);
    pub Shape2("a !tosa.shape<2>") = |ty, cx| is_shape(cx, ty, 2);
    pub Shape4("a !tosa.shape<4>") = |ty, cx| is_shape(cx, ty, 4);
    pub Ints("an integer, or a vector or tensor of them") = |ty, cx| is_int(cx, scalar_of(cx, ty));
    pub Bytes("i8, or a vector or tensor of i8") = |ty, cx| scalar_of(cx, ty) == Type::I8;
}

macro_rules! arrays {
    ($($name:ident($summary:literal) = $length:literal;)*) => {
        kinds! {$(
            pub $name($summary) -> &'a [i64] {
                read: |cx, attr| I64Array::read(cx, attr).filter(|numbers| numbers.len() == $length),
                make: |cx, numbers| I64Array::make(cx, numbers),
            }
        )*}
    };
}

arrays! {
    Two("an array<i64> of 2 numbers") = 2;
    Three("an array<i64> of 3 numbers") = 3;
    Four("an array<i64> of 4 numbers") = 4;
    Six("an array<i64> of 6 numbers") = 6;
}

kinds! {
    pub Accumulator("i32, i48, f16 or f32") -> Type {
        read: |cx, attr| attr.as_type(cx).filter(|ty| [Type::I32, Type::int(cx, 48), Type::F16, Type::F32].contains(ty)),
        make: |cx, ty| ty.to_attr(cx),
    }

    pub Number("an integer or a float") -> Attr {
        read: |cx, attr| matches!(attr.data(cx), AttrData::Int(..) | AttrData::Float(..)).then_some(attr),
        make: |_, attr| attr,
    }

    pub IndexElements("dense elements of type index") -> Attr {
        read: |cx, attr| attr.as_dense(cx).filter(|dense| dense.ty().element(cx).is_index()).map(|_| attr),
        make: |_, attr| attr,
    }
}

/// Whether a stored element's top bit is no sign. That of `i1` is not.
pub fn is_unsigned(cx: &Context, element: Type) -> bool {
    element == Type::I1 || element.is_unsigned(cx)
}

/// The values of an integer of 1 to 64 bits.
pub fn range(width: u32, is_unsigned: bool) -> std::ops::RangeInclusive<i128> {
    let count = 1i128 << width;
    if is_unsigned { 0..=count - 1 } else { -count / 2..=count / 2 - 1 }
}
