//! Elementwise ops, and how they broadcast.

use super::build::{apply, dim, generate, position, result_element, subscripts, test};
use super::{Converter, scalar, sizes};
use crate::dialect::pointwise_operands;
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{cf, tensor};
use terrace_ir::prelude::*;

const ONE: Mixed = Mixed::Static(1);

pub fn lower(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let inputs = &operands[..pointwise_operands(cv, op).map_or(0, <[Value]>::len)];
    let shapes: Vec<Vec<Mixed>> = inputs.iter().map(|&input| tensor::sizes(cv, input)).collect();
    let rank = shapes[0].len();
    let result: Vec<Mixed> = (0..rank).map(|dim| broadcast(cv, shapes.iter().map(|shape| shape[dim]))).collect();

    // A dynamic size may turn out to be 1, which no map can say: such an input is read by hand.
    let is_mapped = |shape: &[Mixed]| shape.iter().zip(&result).all(|(size, full)| *size == ONE || size == full);
    let map = |shape: &[Mixed]| {
        subscripts(rank, (0..rank).map(|at| if shape[at] == result[at] { dim(at) } else { 0.into() }))
    };
    let mapped: Vec<_> =
        inputs.iter().zip(&shapes).filter(|it| is_mapped(it.1)).map(|(&input, shape)| (input, map(shape))).collect();
    let element = result_element(cv, op);
    generate(cv, &result, element, &mapped, |b, elements| {
        let mut elements = elements.iter().copied();
        let read = |(&input, shape): (&Value, &Vec<Mixed>)| {
            is_mapped(shape).then(|| elements.next()).flatten().unwrap_or_else(|| read_broadcast(b, input, shape))
        };
        let elements: Values = inputs.iter().zip(&shapes).map(read).collect();
        scalar::compute(b, op, &elements, operands)
    })
}

fn read_broadcast(b: &mut Builder, input: Value, shape: &[Mixed]) -> Value {
    let mut subscripts = position(b, shape.len());
    for (subscript, &size) in subscripts.iter_mut().zip(shape) {
        let last = size.minus(b, 1);
        *subscript = sizes::combine(b, (*subscript).into(), arith::minui, last).to_value(b);
    }
    tensor::extract(b, input, &subscripts)
}

/// The size that these broadcast to, with a check that each is that or 1.
fn broadcast(b: &mut Builder, sizes: impl Iterator<Item = Mixed>) -> Mixed {
    let mut sizes: Vec<Mixed> = sizes.filter(|&size| size != ONE).collect();
    sizes.dedup();
    let fixed = sizes.iter().copied().find(|size| matches!(size, Mixed::Static(_)));
    let largest = || sizes.iter().copied().reduce(|x, y| sizes::combine(b, x, arith::maxui, y));
    let full = fixed.or_else(largest).unwrap_or(ONE);
    for size in sizes.into_iter().filter(|&size| size != full) {
        let (size, full) = (size.to_value(b), full.to_value(b));
        let (is_one, is_full) = (test(b, size, CmpIPredicate::Eq, 1), arith::cmpi(b, size, full, CmpIPredicate::Eq));
        let fits = apply(b, is_one, arith::ori, is_full);
        cf::Assert::build(b, fits, "this op needs sizes that are equal, or else 1");
    }
    full
}
