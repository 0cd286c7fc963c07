//! Assertions: each is a reduction over the differences between two tensors, and a `cf.assert`.

use super::lists::only_element;
use super::movement::signless_constant;
use super::sizes::common_sizes;
use super::{Converter, filled, iterators, operands_of, subscripts};
use crate::check::*;
use crate::dialect::CustomCall;
use crate::dialect::types::compatible;
use terrace_dialects::arith::{self, CmpFPredicate, CmpIPredicate};
use terrace_dialects::{cf, complex, linalg, math};
use terrace_ir::prelude::*;

/// When two floats agree. Integers must always be equal.
#[derive(Clone, Copy)]
enum Criterion {
    Within(f64),
    /// The least and the most representable numbers that the farthest pair may be apart.
    Ulps(u64, u64),
}

pub fn expect(op: Op, cv: &mut Converter) -> Result<()> {
    let criterion = match (op.cast::<ExpectClose>(cv), op.def(cv).slot_named("tolerance")) {
        (Some(close), _) => Criterion::Ulps(close.min_ulp_difference(cv), close.max_ulp_difference(cv)),
        (None, slot) => {
            Criterion::Within(slot.and_then(|slot| op.value_of::<F64>(cv, Field::Attr(slot as u8))).unwrap_or(0.0))
        }
    };
    let mut tensors = operands_of(op, cv);
    if let Some(value) = op.attr(cv, "value") {
        tensors.push(signless_constant(cv, value)?);
    }
    let name = op.def(cv).name;
    assert(cv, name, &tensors, criterion)?;
    cv.erase(op);
    Ok(())
}

pub fn custom_call(op: CustomCall, cv: &mut Converter) -> Result<()> {
    let target = op.call_target_name(cv).text(cv.cx);
    let (criterion, results) = match target {
        "check.expect_eq" => (Criterion::Within(0.0), vec![]),
        "check.expect_almost_eq" => (Criterion::Within(1e-3), vec![]),
        "check.expect_close" => (Criterion::Ulps(0, 3), vec![]),
        _ => (Criterion::Within(1e-4), vec![Type::tensor(cv, &[], Type::I1)]),
    };
    let tensors = operands_of(*op, cv);
    let is_pair = matches!(cv.types_of(&tensors)[..], [a, b] if compatible(cv, a, b));
    ensure!(
        is_pair && op.result_types(cv)[..] == results,
        "@{target} takes two tensors of one type, and gives {}",
        cv.show_types(&results)
    );
    assert(cv, target, &tensors, criterion)?;
    let holds = arith::constant_int(cv, Type::I1, 1);
    let results: Values = results.iter().map(|_| filled(cv, &[], holds)).collect();
    cv.replace(*op, &results);
    Ok(())
}

fn assert(b: &mut Builder, name: &str, tensors: &[Value], criterion: Criterion) -> Result<()> {
    let cause = match criterion {
        Criterion::Within(0.0) => "the values differ".into(),
        Criterion::Within(tolerance) => format!("the values differ by more than {tolerance}"),
        Criterion::Ulps(least, most) => format!("the values are not {least} to {most} ulp apart"),
    };
    let holds = holds(b, tensors, criterion)?;
    cf::Assert::build(b, holds, &format!("{name} failed: {cause}"));
    Ok(())
}

fn holds(b: &mut Builder, tensors: &[Value], criterion: Criterion) -> Result<Value> {
    let (rank, zero) = (common_sizes(b, tensors)?.len(), arith::constant_int(b, Type::I64, 0));
    let start = filled(b, &[], zero);
    let maps = [AffineMap::identity(rank as u32), AffineMap::identity(rank as u32), subscripts(rank, [])];
    let farthest = linalg::build_generic(b, tensors, &[start], &maps, &iterators(0, rank), |b, x| {
        let distance = distance(b, x[0], x[1], criterion);
        [arith::maxui(b, x[2], distance)].into_iter().collect()
    });
    let farthest = only_element(b, farthest.results(b)[0]);
    let (least, most) = if let Criterion::Ulps(least, most) = criterion { (least, most) } else { (0, 0) };
    let [above, below] = [(least, CmpIPredicate::Uge), (most, CmpIPredicate::Ule)].map(|(limit, predicate)| {
        let limit = arith::constant_int(b, Type::I64, limit as i64);
        arith::cmpi(b, farthest, limit, predicate)
    });
    Ok(arith::andi(b, above, below))
}

/// An unsigned i64: the ulp between two floats where those count, and otherwise zero or the greatest.
fn distance(b: &mut Builder, x: Value, y: Value, criterion: Criterion) -> Value {
    let ty = x.ty(b);
    if ty.complex_part(b).is_some() {
        let [real, imaginary] = [complex::re, complex::im].map(|part: fn(&mut Builder, Value) -> Value| {
            let (x, y) = (part(b, x), part(b, y));
            distance(b, x, y, criterion)
        });
        return arith::maxui(b, real, imaginary);
    }
    let [zero, far] = [0, -1].map(|distance| arith::constant_int(b, Type::I64, distance));
    if !ty.is_float(b) {
        let is_equal = arith::cmpi(b, x, y, CmpIPredicate::Eq);
        return arith::select(b, is_equal, zero, far);
    }
    let [wide_x, wide_y] =
        [x, y].map(|value| if ty.width(b) < Some(64) { arith::extf(b, Type::F64, value) } else { value });
    let difference = arith::subf(b, wide_x, wide_y);
    let (limit, near) = match criterion {
        Criterion::Within(tolerance) => (tolerance, zero),
        Criterion::Ulps(..) => (f64::MAX, ulps_between(b, x, y)),
    };
    let (magnitude, limit) = (math::absf(b, difference), arith::constant_number(b, Type::F64, limit));
    let is_near = arith::cmpf(b, magnitude, limit, CmpFPredicate::Ole);
    let [x_is_nan, y_is_nan] = [wide_x, wide_y].map(|value| arith::cmpf(b, value, value, CmpFPredicate::Uno));
    let (both_are_nan, is_equal) =
        (arith::andi(b, x_is_nan, y_is_nan), arith::cmpf(b, wide_x, wide_y, CmpFPredicate::Oeq));
    let (is_same, otherwise) = (arith::ori(b, is_equal, both_are_nan), arith::select(b, is_near, near, far));
    arith::select(b, is_same, zero, otherwise)
}

/// Floats of one sign count up with their bits, so each has a signed rank among all floats.
fn ulps_between(b: &mut Builder, x: Value, y: Value) -> Value {
    let width = x.ty(b).width(b).unwrap_or(64);
    let [x, y] = [x, y].map(|value| {
        let bits = arith::bitcast(b, Type::int(b.cx, width), value);
        let bits = if width < 64 { arith::extsi(b, Type::I64, bits) } else { bits };
        let [zero, least] = [0, -1 << (width - 1).min(63)].map(|number| arith::constant_int(b, Type::I64, number));
        let (is_negative, negated) = (arith::cmpi(b, bits, zero, CmpIPredicate::Slt), arith::subi(b, least, bits));
        arith::select(b, is_negative, negated, bits)
    });
    let (greater, lesser) = (arith::maxsi(b, x, y), arith::minsi(b, x, y));
    arith::subi(b, greater, lesser)
}
