//! `select_and_scatter`, which is mostly the gradient of a max pool.

use super::combiner::Combiner;
use super::lists::only_element;
use super::padding::{Sliding, padded};
use super::sizes::{self, MISMATCH, ZERO, agreed, sizes};
use super::{
    Converter, converted, dim, filled, iterators, loop_index, operand_element, replace_with, subscripts, yardstick,
};
use crate::dialect::{SelectAndScatter, Window};
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{linalg, tensor};
use terrace_ir::prelude::*;

/// Stands for a window that has chosen no element yet.
const NOTHING: i64 = -1;

/// First each window notes which of its taps it chooses. Then each element of the result gathers from the windows that
/// cover it, so no two iterations write one place.
pub fn select_and_scatter(op: SelectAndScatter, cv: &mut Converter) -> Result<()> {
    let (select, scatter) =
        (Combiner::of_region(*op, op.select(cv), cv)?, Combiner::of_region(*op, op.scatter(cv), cv)?);
    let windows = Window::of_selection(op, cv)?;
    replace_with(*op, cv, |b, element, operands| {
        let (whole, places) = (sizes(b, operands[0]), sizes(b, operands[1]));
        for (dim, &window) in windows.iter().enumerate() {
            let wanted = Sliding::from(window).places(b, whole[dim]);
            agreed(b, places[dim], wanted, MISMATCH)?;
        }
        let filler = only_element(b, operands[2]);
        let initial = scatter.promote(b, &[filler], &[op.init_value(b)])[0];
        let result = filled(b, &whole, initial);
        if whole.contains(&ZERO) || places.contains(&ZERO) {
            return Ok(result);
        }
        let choices = choose(b, &select, &windows, operands[0], &places, filler);
        let source = converted(b, operands[1], operand_element(b, *op, 1), element);
        Ok(gather(b, &scatter, &windows, choices, source, result))
    })
}

fn is_below(b: &mut Builder, position: Mixed, size: impl Into<Mixed>) -> Value {
    sizes::compare(b, position, CmpIPredicate::Ult, size)
}

/// What gives the loops over taps their sizes.
fn taps(b: &mut Builder, sizes: &[i64]) -> (Value, AffineMap) {
    yardstick(b, &sizes::fixed(sizes), sizes.len(), 2 * sizes.len())
}

/// The number of the tap that each window chooses, in row-major order.
fn choose(
    b: &mut Builder,
    select: &Combiner,
    windows: &[Window],
    operand: Value,
    places: &[Mixed],
    filler: Value,
) -> Value {
    let (rank, shape) = (windows.len(), sizes(b, operand));
    let input =
        padded(b, operand, filler, &windows.iter().map(|&window| Sliding::from(window).padding).collect::<Vec<_>>());
    let (taps, taps_map) = taps(b, &windows.iter().map(|window| window.size).collect::<Vec<_>>());
    let nothing = arith::constant_int(b, Type::I64, NOTHING);
    let outputs = [filled(b, places, filler), filled(b, places, nothing)];
    let input_map = subscripts(
        2 * rank,
        windows.iter().enumerate().map(|(axis, window)| dim(axis) * window.stride + dim(rank + axis)),
    );
    let maps =
        [input_map, taps_map, subscripts(2 * rank, (0..rank).map(dim)), subscripts(2 * rank, (0..rank).map(dim))];
    let body = |b: &mut Builder, elements: &[Value]| {
        let (next, best, chosen) = (elements[0], elements[2], elements[3]);
        let (mut number, mut is_inside) = (Mixed::from(0), arith::constant_int(b, Type::I1, 1));
        for (axis, window) in windows.iter().enumerate() {
            let (place, tap) = (Mixed::from(loop_index(b, axis)), loop_index(b, rank + axis));
            number = number.times(b, window.size).plus(b, tap);
            if window.padding != [0, 0] {
                let position = place.times(b, window.stride).plus(b, tap).minus(b, window.padding[0]);
                let fits = is_below(b, position, shape[axis]);
                is_inside = arith::andi(b, is_inside, fits);
            }
        }
        let (keeps, has_chosen) =
            (select.apply(b, &[best], &[next])[0], arith::cmpi(b, chosen, nothing, CmpIPredicate::Ne));
        let (keeps, number) = (arith::andi(b, keeps, has_chosen), number.to_value(b));
        let (takes, number) =
            (arith::cmpi(b, is_inside, keeps, CmpIPredicate::Ugt), arith::index_cast(b, Type::I64, number));
        [arith::select(b, takes, next, best), arith::select(b, takes, number, chosen)].into_iter().collect()
    };
    linalg::build_generic(b, &[input, taps], &outputs, &maps, &iterators(rank, 2 * rank), body).results(b)[1]
}

fn gather(
    b: &mut Builder,
    scatter: &Combiner,
    windows: &[Window],
    choices: Value,
    source: Value,
    output: Value,
) -> Value {
    let (rank, places) = (windows.len(), sizes(b, source));
    let (covers, covers_map) =
        taps(b, &windows.iter().map(|window| (window.size - 1) / window.stride + 1).collect::<Vec<_>>());
    let body = |b: &mut Builder, elements: &[Value]| {
        let (mut number, mut is_covered, mut place) = (Mixed::from(0), arith::constant_int(b, Type::I1, 1), Vec::new());
        for (axis, window) in windows.iter().enumerate() {
            let position = Mixed::from(loop_index(b, axis)).plus(b, window.padding[0]);
            if window.size == 1 && window.stride == 1 && window.padding == [0, 0] {
                place.push(position.to_value(b));
                continue;
            }
            let (back, [position_value, stride, last]) = (
                loop_index(b, rank + axis),
                [position, window.stride.into(), places[axis].minus(b, 1)].map(|index| index.to_value(b)),
            );
            let covering = Mixed::from(arith::divui(b, position_value, stride)).minus(b, back);
            let start = covering.times(b, window.stride);
            let tap = position.minus(b, start);
            for fits in [is_below(b, covering, places[axis]), is_below(b, tap, window.size)] {
                is_covered = arith::andi(b, is_covered, fits);
            }
            let covering = covering.to_value(b);
            place.push(arith::minui(b, covering, last));
            number = number.times(b, window.size).plus(b, tap);
        }
        let (chosen, value, number) =
            (tensor::extract(b, choices, &place), tensor::extract(b, source, &place), number.to_value(b));
        let number = arith::index_cast(b, Type::I64, number);
        let (is_chosen, combined) =
            (arith::cmpi(b, chosen, number, CmpIPredicate::Eq), scatter.apply(b, &elements[1..], &[value])[0]);
        let receives = arith::andi(b, is_covered, is_chosen);
        [arith::select(b, receives, combined, elements[1])].into_iter().collect()
    };
    linalg::build_generic(
        b,
        &[covers],
        &[output],
        &[covers_map, subscripts(2 * rank, (0..rank).map(dim))],
        &iterators(rank, 2 * rank),
        body,
    )
    .results(b)[0]
}
