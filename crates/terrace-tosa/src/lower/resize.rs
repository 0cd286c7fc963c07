//! Sampling an image between its pixels.

use super::build::*;
use super::{Converter, sizes};
use crate::dialect::{Resize, ResizeMode};
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::tensor;
use terrace_ir::prelude::*;

/// Where a sample lies along one dimension: `past` parts in `parts` from the first of two neighbours.
struct Sample {
    neighbours: [Value; 2],
    past: Value,
    parts: Value,
}

impl Sample {
    fn at(b: &mut Builder, place: Value, [parts, step, offset]: [Mixed; 3], length: Mixed) -> Self {
        let distance = Mixed::from(place).times(b, step).plus(b, offset);
        // Before the first pixel both neighbours are that one, whatever their weights.
        let distance = sizes::combine(b, distance, arith::maxsi, 0.into());
        let (first, last) = (sizes::quotient(b, distance, parts), length.minus(b, 1));
        let (whole, second) = (first.times(b, parts), first.plus(b, 1));
        let neighbours = [first, second].map(|pixel| sizes::combine(b, pixel, arith::minui, last).to_value(b));
        Self { neighbours, past: distance.minus(b, whole).to_value(b), parts: parts.to_value(b) }
    }

    fn nearest(&self, b: &mut Builder) -> Value {
        let twice = with(b, self.past, arith::muli, 2);
        let is_past_half = arith::cmpi(b, twice, self.parts, CmpIPredicate::Uge);
        arith::select(b, is_past_half, self.neighbours[1], self.neighbours[0])
    }

    /// The weights of the neighbours. Those of floats add up to 1, and those of integers to `parts`.
    fn weights(&self, b: &mut Builder, ty: Type) -> [Value; 2] {
        let integer = if ty.is_float(b) { Type::I32 } else { ty };
        let [past, parts] = [self.past, self.parts].map(|index| arith::index_cast(b, integer, index));
        if !ty.is_float(b) {
            return [arith::subi(b, parts, past), past];
        }
        let [past, parts] = [past, parts].map(|integer| arith::sitofp(b, ty, integer));
        let (fraction, one) = (arith::divf(b, past, parts), arith::constant_number(b, ty, 1.0));
        [arith::subf(b, one, fraction), fraction]
    }
}

fn blend(b: &mut Builder, values: [Value; 2], weights: [Value; 2]) -> Value {
    let is_float = values[0].ty(b).is_float(b);
    let [x, y] = [0, 1].map(|side| {
        if is_float { arith::mulf(b, values[side], weights[side]) } else { arith::muli(b, values[side], weights[side]) }
    });
    if is_float { arith::addf(b, x, y) } else { arith::addi(b, x, y) }
}

pub fn resize(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let (view, image, element) = (Resize::wrap(op), operands[0], result_element(cv, op));
    same_kind(cv, &[element_of(cv, image), element])?;
    let [scale, offset, border] = [1, 2, 3].map(|index| sizes::numbers(cv, op.operand(cv, index)));
    let (scale, offset, border, input) = (scale?, offset?, border?, sizes::sizes::<4>(cv, image));
    scale.iter().try_for_each(|&number| sizes::at_most(cv, 1.into(), number, "a positive scale"))?;
    let mut shape = input;
    for axis in 0..2 {
        shape[axis + 1] = match view.output(cv).ty(cv).shape(cv).get(axis + 1) {
            Some(&declared) if declared != DYNAMIC => declared.into(),
            _ => {
                let span = input[axis + 1]
                    .minus(cv, 1)
                    .times(cv, scale[2 * axis])
                    .minus(cv, offset[axis])
                    .plus(cv, border[axis]);
                sizes::at_most(cv, 0.into(), span, "a border that leaves a sample")?;
                sizes::quotient(cv, span, scale[2 * axis + 1]).plus(cv, 1)
            }
        };
    }
    let is_unsigned = holds_unsigned(cv, view.input(cv));
    generate(cv, &shape, element, &[], |b, _| {
        let place = position(b, 4);
        let [y, x] = [0, 1].map(|axis| {
            Sample::at(b, place[axis + 1], [scale[2 * axis], scale[2 * axis + 1], offset[axis]], input[axis + 1])
        });
        let read = |b: &mut Builder, row: Value, column: Value, ty: Type| {
            let pixel = tensor::extract(b, image, &[place[0], row, column, place[3]]);
            resized(b, pixel, ty, is_unsigned)
        };
        if view.mode(b) == ResizeMode::NearestNeighbor {
            let (row, column) = (y.nearest(b), x.nearest(b));
            return Ok(read(b, row, column, element));
        }
        let ty = if element.is_float(b) && element != Type::F64 { Type::F32 } else { element };
        let (across, down) = (x.weights(b, ty), y.weights(b, ty));
        let rows = y.neighbours.map(|row| {
            let pixels = x.neighbours.map(|column| read(b, row, column, ty));
            blend(b, pixels, across)
        });
        let blended = blend(b, rows, down);
        Ok(resized(b, blended, element, false))
    })
}
