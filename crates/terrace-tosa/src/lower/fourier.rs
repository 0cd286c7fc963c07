//! Fourier transforms, as sums along the rows and then along the columns.

use super::build::*;
use super::{Converter, sizes};
use crate::dialect::Fft2d;
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, linalg, math, tensor};
use terrace_ir::prelude::*;

pub fn transform(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Values> {
    let (shape, element) = (sizes::sizes::<3>(cv, operands[0]), result_element(cv, op));
    let is_inverse = op.cast::<Fft2d>(cv).is_some_and(|op| op.inverse(cv));
    let (parts, width) = match *operands {
        [real, imaginary] => {
            for (given, wanted) in sizes::sizes::<3>(cv, imaginary).into_iter().zip(shape) {
                sizes::equal(cv, given, wanted, "one shape for its two inputs")?;
            }
            ([real, imaginary], shape[2])
        }
        _ => ([operands[0], zeros(cv, &shape, element)], sizes::quotient(cv, shape[2], 2.into()).plus(cv, 1)),
    };
    let rows = along(cv, &parts, 2, width, is_inverse)?;
    along(cv, &rows, 1, shape[1], is_inverse)
}

/// The first `count` frequencies along one dimension.
fn along(b: &mut Builder, parts: &[Value], axis: usize, count: Mixed, is_inverse: bool) -> Result<Values> {
    let (mut shape, element) = (tensor::sizes(b, parts[0]), element_of(b, parts[0]));
    let length = std::mem::replace(&mut shape[axis], count);
    let mut factors = |wave: fn(&mut Builder, Value) -> Value| {
        generate(b, &[count, length], element, &[], |b, _| {
            let place = position(b, 2);
            let steps = Mixed::from(place[0]).times(b, place[1]);
            let [steps, length] = [sizes::combine(b, steps, arith::remui, length), length].map(|index| {
                let index = index.to_value(b);
                let integer = arith::index_cast(b, Type::I64, index);
                arith::sitofp(b, Type::F64, integer)
            });
            let turn =
                arith::constant_number(b, Type::F64, if is_inverse { 1.0 } else { -1.0 } * std::f64::consts::TAU);
            let fraction = arith::divf(b, steps, length);
            let angle = arith::mulf(b, fraction, turn);
            let factor = wave(b, angle);
            Ok(resized(b, factor, element, false))
        })
    };
    let inputs = [parts[0], parts[1], factors(math::cos)?, factors(math::sin)?];
    let outputs = [zeros(b, &shape, element), zeros(b, &shape, element)];
    let (source, factor) =
        (subscripts(4, (0..3).map(|at| dim(if at == axis { 3 } else { at }))), subscripts(4, [dim(axis), dim(3)]));
    let maps = [source, factor, subscripts(4, (0..3).map(dim))].map(|map| [map.clone(), map]).concat();
    let op = linalg::build_generic(b, &inputs, &outputs, &maps, &iterators(4, 3..4), |b, x| {
        let [rc, is, rs, ic] =
            [(0, 2), (1, 3), (0, 3), (1, 2)].map(|(part, factor)| arith::mulf(b, x[part], x[factor]));
        let (real, imaginary) = (arith::subf(b, rc, is), arith::addf(b, rs, ic));
        [arith::addf(b, x[4], real), arith::addf(b, x[5], imaginary)].into_iter().collect()
    });
    Ok(op.results(b))
}
