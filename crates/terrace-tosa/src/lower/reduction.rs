//! Reductions along one axis.

use super::Converter;
use super::build::*;
use super::scalar::{extremum, extremum_identity};
use crate::dialect::ignores_nan;
use terrace_dialects::arith::{self, CmpFPredicate, CmpIPredicate};
use terrace_dialects::reshape::groups_of;
use terrace_dialects::{linalg, tensor};
use terrace_ir::prelude::*;

pub fn axis_of(ir: &Body, op: Op) -> usize {
    op.attr(ir, "axis").and_then(|axis| axis.as_i64(ir)).unwrap_or_default() as usize
}

pub fn reduce(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let (axis, element, name) = (axis_of(cv, op), result_element(cv, op), op.def(cv).mnemonic());
    // The eight bits of a bf16 would soon stop taking in terms.
    let ty = if name == "reduce_sum" && element == Type::BF16 { Type::F32 } else { element };
    let is_float = ty.is_float(cv);
    let mut number = |value: f64| arith::constant_number(cv, ty, value);
    let (initial, combine): (Value, Binary) = match (name, is_float) {
        ("reduce_sum", true) => (number(0.0), arith::addf),
        ("reduce_sum", false) => (number(0.0), arith::addi),
        ("reduce_product", true) => (number(1.0), arith::mulf),
        ("reduce_product", false) => (number(1.0), arith::muli),
        ("reduce_all", _) if ty == Type::I1 => (number(1.0), arith::andi),
        ("reduce_any", _) if ty == Type::I1 => (number(0.0), arith::ori),
        ("reduce_max" | "reduce_min", _) => {
            (extremum_identity(cv, op, name == "reduce_max"), extremum(cv, op, name == "reduce_max"))
        }
        _ => bail!("it is not defined for elements of type {}", ty.show(cv)),
    };
    let mut shape = tensor::sizes(cv, operands[0]);
    shape.remove(axis);
    let output = filled(cv, &shape, initial);
    let reduced = linalg::build_reduce(cv, operands, &[output], &[axis as i64], |b, elements| {
        let next = resized(b, elements[0], ty, false);
        [combine(b, elements[1], next)].into_iter().collect()
    });
    let mut result = reduced.result(cv, 0);
    if ty != element {
        let input = in_step(cv, result);
        result = generate(cv, &shape, element, &[input], |b, sum| Ok(resized(b, sum[0], element, false)))?;
    }
    let groups = groups_of((0..shape.len()).map(|dim| 1 + usize::from(dim == axis.min(shape.len() - 1))));
    shape.insert(axis, 1.into());
    Ok(tensor::expand(cv, result, &groups, &shape))
}

pub fn argmax(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let (axis, element, mut shape) = (axis_of(cv, op), result_element(cv, op), tensor::sizes(cv, operands[0]));
    let rank = shape.len();
    shape.remove(axis);
    let least = extremum_identity(cv, op, true);
    let outputs = [zeros(cv, &shape, element), filled(cv, &shape, least)];
    let kept = subscripts(rank, (0..rank).filter(|&at| at != axis).map(dim));
    let maps = [AffineMap::identity(rank as u32), kept.clone(), kept];
    let body = |b: &mut Builder, elements: &[Value]| {
        let (next, place, best) = (elements[0], elements[1], elements[2]);
        let is_better = if next.ty(b).is_float(b) {
            // Either the first NaN wins and stays, or none can win.
            let number = if ignores_nan(b, op) { next } else { best };
            let (wins, counts) =
                (arith::cmpf(b, next, best, CmpFPredicate::Ugt), arith::cmpf(b, number, number, CmpFPredicate::Ord));
            arith::andi(b, wins, counts)
        } else {
            arith::cmpi(
                b,
                next,
                best,
                if holds_unsigned(b, op.operand(b, 0)) { CmpIPredicate::Ugt } else { CmpIPredicate::Sgt },
            )
        };
        let here = linalg::index(b, axis as i64);
        let here = arith::index_cast(b, element, here);
        [arith::select(b, is_better, here, place), arith::select(b, is_better, next, best)].into_iter().collect()
    };
    Ok(linalg::build_generic(cv, operands, &outputs, &maps, &iterators(rank, axis..axis + 1), body).results(cv)[0])
}
