//! Reading and building the constants that ops take as operands.

use super::types::{length_of, stored};
use super::{Const, ConstShape, Shape, const_shape};
use terrace_ir::prelude::*;

/// A splat can stand for any number of sizes, and a list of more than these is taken as unknown.
const LONGEST_LIST: usize = 1 << 20;

/// The integers of dense elements, read as signed.
pub fn integers(cx: &Context, attr: Attr) -> Option<Vec<i64>> {
    attr.as_dense(cx).filter(|dense| dense.len(cx) <= LONGEST_LIST)?.ints(cx)?.map(|int| int.to_i64()).collect()
}

/// The integers of a constant tensor or shape.
pub fn constant_integers(ir: &Body, value: Value) -> Option<Vec<i64>> {
    integers(ir, value.constant(ir)?)
}

/// The numbers of a `const_shape`.
pub fn known_shape(ir: &Body, shape: Value) -> Option<Vec<i64>> {
    let op = shape.defined_by::<ConstShape>(ir)?;
    integers(ir, op.get(ir, ConstShape::VALUES)?).filter(|numbers| numbers.len() == length_of(ir, shape))
}

/// The one number in a constant tensor.
pub fn splat(ir: &Body, value: Value) -> Option<Attr> {
    value.constant(ir)?.as_scalar(ir)
}

pub fn is_zero(cx: &Context, number: Attr) -> bool {
    number.as_int(cx).is_some_and(Int::is_zero) || number.as_float(cx).is_some_and(Float::is_zero)
}

pub fn is_all_zeros(ir: &Body, value: Value) -> bool {
    splat(ir, value).is_some_and(|number| is_zero(ir, number))
}

/// The dense elements that a constant holds, also where they are kept as a resource.
pub fn dense(cx: &Context, attr: Attr) -> Option<Attr> {
    let &AttrData::DenseResource { ty, name } = attr.data(cx) else { return attr.as_dense(cx).map(|_| attr) };
    let size = terrace_ir::Dense::element_size(cx, ty.element(cx))?.checked_mul(ty.element_count(cx)? as usize)?;
    cx.resource(name).filter(|resource| resource.data.len() == size).map(|resource| Attr::dense(cx, ty, resource.data))
}

/// The same elements, for a tensor of another shape or of another type with the same storage.
pub fn retyped(cx: &Context, elements: Attr, ty: Type) -> Option<Attr> {
    let (elements, ty) = (dense(cx, elements)?.as_dense(cx)?, stored(cx, ty));
    let fits =
        ty.has_static_shape(cx) && (elements.is_splat() || ty.element_count(cx) == elements.ty().element_count(cx));
    (fits && ty.element(cx).width(cx) == elements.ty().element(cx).width(cx))
        .then(|| Attr::dense(cx, ty, elements.bytes().clone()))
}

pub fn index_elements(cx: &Context, numbers: &[i64]) -> Attr {
    let ty = Type::tensor(cx, &[numbers.len() as i64], Type::INDEX);
    Attr::dense_ints(cx, ty, numbers.iter().map(|&number| Int::new(64, number)))
}

/// Builds a `const_shape`, in which -1 stands for a dynamic size.
pub fn build_shape(b: &mut Builder, numbers: &[i64]) -> Value {
    let numbers: Vec<i64> = numbers.iter().map(|&number| if number == DYNAMIC { -1 } else { number }).collect();
    let (ty, values) = (*Shape::new(b.cx, numbers.len() as i64), index_elements(b.cx, &numbers));
    const_shape(b, ty, values)
}

/// Builds a constant tensor of one element, such as a zero point.
pub fn build_one(b: &mut Builder, element: Type, value: i64) -> Value {
    let ty = Type::tensor(b.cx, &[1], element);
    let number = match stored(b, element) {
        element if element.is_float(b) => Attr::number(b.cx, element, value as f64),
        element => Attr::int(b.cx, element, value),
    };
    let values = number.splat(b.cx, stored(b, ty));
    Const::build(b, ty, values).output(b)
}

/// A tensor of `shape` whose element at each position is the one at `start + position · strides` of `elements`.
pub fn strided_copy(cx: &Context, elements: Attr, shape: &[i64], start: i64, strides: &[i64]) -> Option<Attr> {
    let source = dense(cx, elements)?.as_dense(cx)?;
    let ty = source.ty().with_shape(cx, shape);
    if source.is_splat() {
        return retyped(cx, elements, ty);
    }
    let bytes = offsets(shape, strides).into_iter().flat_map(|offset| source.element_bytes((start + offset) as usize));
    Some(Attr::dense(cx, ty, bytes.copied().collect::<Vec<u8>>()))
}

/// `position · strides` for each position in `shape`, in row-major order.
pub fn offsets(shape: &[i64], strides: &[i64]) -> Vec<i64> {
    shape.iter().zip(strides).fold(vec![0], |outer, (&size, &stride)| {
        outer.iter().flat_map(|start| (0..size).map(move |step| start + step * stride)).collect()
    })
}

/// The order of two numbers of one type, unless one is NaN.
pub fn compare(cx: &Context, x: Attr, y: Attr) -> Option<std::cmp::Ordering> {
    match (x.data(cx), y.data(cx)) {
        (AttrData::Int(x, ty), AttrData::Int(y, _)) if x.width() == y.width() => {
            Some(if super::types::is_unsigned(cx, *ty) { x.unsigned_cmp(y) } else { x.signed_cmp(y) })
        }
        (AttrData::Float(x, first), AttrData::Float(y, second)) if first == second => x.compare(*y),
        _ => None,
    }
}
