//! The largest and the mean of each window.

use super::build::*;
use super::products::{Factor, accumulator, padded, places, set_steps, windows_of};
use super::scalar::{extremum, extremum_identity};
use super::scaling::rounded_product;
use super::{Converter, sizes};
use crate::dialect::ignores_nan;
use crate::dialect::window::Window;
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, linalg, math, tensor};
use terrace_ir::prelude::*;

/// The padded image, a tensor in the shape of a window, and a result that is `initial` everywhere.
fn operands_of_pool(
    b: &mut Builder,
    image: Value,
    windows: &[Window],
    filler: Value,
    initial: Value,
) -> Result<[Value; 3]> {
    let (image, kernel) = (padded(b, image, windows, filler), [0, 1].map(|axis| Mixed::from(windows[axis].size)));
    let shape = [places(b, image, windows, &kernel)?, vec![tensor::size(b, image, 3)]].concat();
    Ok([image, tensor::empty_of(b, &kernel, initial.ty(b)), filled(b, &shape, initial)])
}

pub fn maximum(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let (windows, least) = (windows_of(cv, op)?, extremum_identity(cv, op, true));
    let [image, window, output] = operands_of_pool(cv, operands[0], &windows, least, least)?;
    if least.ty(cv).is_float(cv) && ignores_nan(cv, op) {
        let tap = |axis: usize| dim(1 + axis) * windows[axis].stride + dim(4 + axis);
        let maps = [
            subscripts(6, [dim(0), tap(0), tap(1), dim(3)]),
            subscripts(6, [dim(4), dim(5)]),
            subscripts(6, (0..4).map(dim)),
        ];
        let body = |b: &mut Builder, elements: &[Value]| {
            [extremum(b, op, true)(b, elements[2], elements[0])].into_iter().collect()
        };
        return Ok(
            linalg::build_generic(cv, &[image, window], &[output], &maps, &iterators(6, 4..6), body).results(cv)[0]
        );
    }
    let pool = match holds_unsigned(cv, op.operand(cv, 0)) {
        true => *linalg::build_named::<linalg::PoolingNhwcMaxUnsigned>(cv, &[image, window], output)?,
        false => *linalg::build_named::<linalg::PoolingNhwcMax>(cv, &[image, window], output)?,
    };
    set_steps(cv, pool, &windows);
    Ok(pool.result(cv, 0))
}

pub fn average(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let (windows, element) = (windows_of(cv, op)?, result_element(cv, op));
    let (input, accumulator) = (Factor::of(cv, op, operands, 0, 1)?, accumulator(cv, op, element_of(cv, operands[0])));
    same_kind(cv, &[input.zero.ty(cv), element])?;
    let area = windows[0].size.saturating_mul(windows[1].size);
    ensure!(i32::try_from(area).is_ok(), "its kernel is too large");
    let zero = arith::constant_number(cv, accumulator, 0.0);
    let [image, window, output] = operands_of_pool(cv, input.tensor, &windows, input.zero, zero)?;
    let pool = *linalg::build_named::<linalg::PoolingNhwcSum>(cv, &[image, window], output)?;
    set_steps(cv, pool, &windows);
    let (sums, [_, height, width, _]) = (pool.result(cv, 0), sizes::sizes(cv, input.tensor));
    let (shape, sums) = (tensor::sizes(cv, sums), in_step(cv, sums));
    generate(cv, &shape, element, &[sums], |b, sum| {
        let (rows, columns) = (covered(b, windows[0], 1, height), covered(b, windows[1], 2, width));
        let count = rows.times(b, columns).to_value(b);
        let count = arith::index_cast(b, Type::I32, count);
        let count = b.fold(count);
        if element.is_float(b) {
            let count = arith::sitofp(b, accumulator, count);
            let mean = arith::divf(b, sum[0], count);
            return Ok(resized(b, mean, element, false));
        }
        // The padding holds the zero point too.
        let [sum, input_zp] = [sum[0], input.zero].map(|value| resized(b, value, Type::I32, false));
        let offset = with(b, input_zp, arith::muli, area);
        let sum = apply(b, sum, arith::subi, offset);
        let (mean, output_zp) = (divided(b, sum, count), parameter(b, op, operands, 2));
        let is_unsigned = holds_unsigned(b, op.result(b, 0));
        let output_zp = resized(b, output_zp, Type::I64, is_unsigned);
        let moved = apply(b, mean, arith::addi, output_zp);
        Ok(saturated(b, moved, element, is_unsigned))
    })
}

/// How many elements of the image the window covers along dimension `dim`, where the loops now are.
fn covered(b: &mut Builder, window: Window, dim: i64, length: Mixed) -> Mixed {
    if window.pad == [0, 0] {
        return window.size.into();
    }
    let start = Mixed::from(linalg::index(b, dim)).times(b, window.stride).minus(b, window.pad[0]);
    let end = start.plus(b, window.size);
    let (start, end) = (sizes::combine(b, start, arith::maxsi, 0.into()), sizes::combine(b, end, arith::minsi, length));
    end.minus(b, start)
}

/// The specification's division: a product with the reciprocal of `count`, scaled to 31 bits.
fn divided(b: &mut Builder, sum: Value, count: Value) -> Value {
    let below = with(b, count, arith::subi, 1);
    let (zeros, all) = (math::ctlz(b, below), arith::constant_int(b, Type::I32, 32));
    let zeros = b.fold(zeros);
    let bits = apply(b, all, arith::subi, zeros);
    let [bits, count] = [bits, count].map(|value| resized(b, value, Type::I64, true));
    let numerator = arith::constant_int(b, Type::I64, (1 << 30) + 1);
    let numerator = apply(b, numerator, arith::shli, bits);
    let (multiplier, shift) = (apply(b, numerator, arith::divui, count), with(b, bits, arith::addi, 30));
    rounded_product(b, sum, multiplier, shift, false)
}
