//! Folds, and the patterns of `canonicalize`.

pub mod broadcasts;
pub mod elements;
pub mod masks;
pub mod memory;
pub mod rearranged;
pub mod reductions;
pub mod shapes;
pub mod transfers;

use crate::ub::PoisonAttr;
use terrace_ir::prelude::*;

/// The most elements that a fold spells out. More would be copied over and over by a chain of inserts.
const MAX_ELEMENTS: i64 = 256;

/// What an op that only rearranges the elements of `source` gives, if they are all one constant or poison.
fn uniform(f: &Folder, source: Value, result: Value) -> Option<Folded> {
    let constant = f.constant(source)?;
    if constant.is::<PoisonAttr>(f) {
        return Some(constant.into());
    }
    Some(constant.as_scalar(f)?.splat(f, result.ty(f)).into())
}

/// A constant for `result`, whose element at each row-major position is what `element` says.
fn tabulate(f: &Folder, result: Value, element: impl Fn(usize) -> Option<Attr>) -> Option<Folded> {
    let ty = result.ty(f);
    if !ty.is_vector(f) {
        return element(0).map(Folded::Attr);
    }
    let count = ty.element_count(f).filter(|&count| count <= MAX_ELEMENTS && !ty.is_scalable(f))?;
    Some(Attr::dense_elements(f, ty, (0..count as usize).map(element).collect::<Option<Vec<_>>>()?).into())
}

/// The element of a constant at a row-major position. A number is its own only element.
fn element_of(f: &Folder, value: Value, position: usize) -> Option<Attr> {
    let constant = f.constant(value)?;
    constant.as_scalar(f).or_else(|| Some(constant.as_dense(f)?.element(f, position)))
}

/// Where the part of a vector at `position` starts, in row-major order.
fn linearize(shape: &[i64], position: &[i64]) -> Option<usize> {
    let mut indices = position.iter().chain(std::iter::repeat(&0));
    shape.iter().try_fold(0usize, |start, &size| {
        start.checked_mul(size as usize)?.checked_add(usize::try_from(*indices.next()?).ok()?)
    })
}

fn delinearize(shape: &[i64], mut linear: usize) -> Vec<i64> {
    let mut position = vec![0; shape.len()];
    for (index, &size) in position.iter_mut().zip(shape).rev() {
        (*index, linear) = ((linear % size as usize) as i64, linear / size as usize);
    }
    position
}

/// Makes `source` the op's first operand.
fn retarget(f: &mut Folder, op: Op, source: Value) -> Option<Folded> {
    (op.operand(f, 0) != source).then(|| {
        op.set_operand(f, 0, source);
        Folded::InPlace
    })
}

/// `value`, if it can stand for `result`.
fn same_as(ir: &Body, result: Value, value: Value) -> Option<Folded> {
    (value.ty(ir) == result.ty(ir)).then_some(value.into())
}

/// The number that a broadcast has put in every element of `vector`.
fn splat_source(ir: &Body, vector: Value) -> Option<Value> {
    Some(vector.defined_by::<super::Broadcast>(ir)?.source(ir)).filter(|source| !source.ty(ir).is_vector(ir))
}
