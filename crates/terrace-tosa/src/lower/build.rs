//! What the lowerings build their ops with.

use crate::dialect::constants::splat;
use crate::dialect::types::{is_unsigned, stored_element};
use terrace_dialects::linalg::{self, IteratorType};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, tensor};
use terrace_ir::prelude::*;

pub type Binary = fn(&mut Builder, Value, Value) -> Value;

pub fn dim(position: usize) -> AffineExpr {
    AffineExpr::Dim(position as u32)
}

/// The map from `loops` loops to the given subscripts.
pub fn subscripts(loops: usize, results: impl IntoIterator<Item = AffineExpr>) -> AffineMap {
    AffineMap::new(loops as u32, 0, results)
}

/// `value`, read at the position of the result.
pub fn in_step(ir: &Body, value: Value) -> (Value, AffineMap) {
    (value, AffineMap::identity(value.ty(ir).rank(ir) as u32))
}

/// `count` loops, of which those in `reduced` are reductions.
pub fn iterators(count: usize, reduced: std::ops::Range<usize>) -> Vec<IteratorType> {
    (0..count)
        .map(|dim| if reduced.contains(&dim) { IteratorType::Reduction } else { IteratorType::Parallel })
        .collect()
}

pub fn element_of(ir: &Body, value: Value) -> Type {
    value.ty(ir).element(ir)
}

/// The signless type of the elements of an op's first result.
pub fn result_element(ir: &Body, op: Op) -> Type {
    stored_element(ir, op.result(ir, 0)).signless(ir)
}

/// Whether an op's own operand or result has unsigned elements.
pub fn holds_unsigned(ir: &Body, original: Value) -> bool {
    is_unsigned(ir, stored_element(ir, original))
}

pub fn filled(b: &mut Builder, sizes: &[Mixed], value: Value) -> Value {
    let output = tensor::empty_of(b, sizes, value.ty(b));
    linalg::build_fill(b, value, output).result(b, 0)
}

pub fn zeros(b: &mut Builder, sizes: &[Mixed], element: Type) -> Value {
    let zero = arith::constant_number(b, element, 0.0);
    filled(b, sizes, zero)
}

/// A tensor of `sizes`, each element of which `compute` finds from those that the maps pick from `inputs`.
pub fn generate(
    b: &mut Builder,
    sizes: &[Mixed],
    element: Type,
    inputs: &[(Value, AffineMap)],
    compute: impl FnOnce(&mut Builder, &[Value]) -> Result<Value>,
) -> Result<Value> {
    let (output, mut outcome) = (tensor::empty_of(b, sizes, element), Ok(()));
    let (values, mut maps): (Vec<Value>, Vec<AffineMap>) = inputs.iter().cloned().unzip();
    maps.push(AffineMap::identity(sizes.len() as u32));
    let op = linalg::build_generic(b, &values, &[output], &maps, &iterators(sizes.len(), 0..0), |b, elements| {
        let computed = compute(b, &elements[..values.len()]).and_then(|value| {
            ensure!(value.ty(b) == element, "it gives {}, not {}", value.ty(b).show(b), element.show(b));
            Ok(value)
        });
        computed.map_err(|error| outcome = Err(error)).into_iter().collect()
    });
    outcome.map(|()| op.results(b)[0])
}

/// The position of the loops of the `linalg.generic` that is being built.
pub fn position(b: &mut Builder, rank: usize) -> Vec<Value> {
    (0..rank).map(|dim| linalg::index(b, dim as i64)).collect()
}

/// The first element of a tensor.
pub fn first_element(b: &mut Builder, tensor: Value) -> Value {
    let subscripts: Vec<Value> = (0..tensor.ty(b).rank(b)).map(|_| arith::constant_index(b, 0)).collect();
    tensor::extract(b, tensor, &subscripts)
}

/// The one number in operand `index`, such as a zero point.
pub fn parameter(b: &mut Builder, op: Op, operands: &[Value], index: usize) -> Value {
    match splat(b, op.operand(b, index)) {
        Some(number) => constant(b, number),
        None => first_element(b, operands[index]),
    }
}

/// A scalar constant, made signless.
pub fn constant(b: &mut Builder, number: Attr) -> Value {
    match number.data(b.cx) {
        AttrData::Int(value, ty) => int_constant(b, ty.signless(b.cx), value.clone()),
        _ => arith::constant(b, number),
    }
}

pub fn int_constant(b: &mut Builder, ty: Type, value: Int) -> Value {
    arith::constant(b, Attr::new(b.cx, AttrData::Int(value, ty)))
}

/// `x ⊕ y`, or what that folds to.
pub fn apply(b: &mut Builder, x: Value, operator: Binary, y: Value) -> Value {
    let result = operator(b, x, y);
    b.fold(result)
}

/// `x ⊕ number`, or what that folds to.
pub fn with(b: &mut Builder, x: Value, operator: Binary, number: i64) -> Value {
    let number = arith::constant_int(b, x.ty(b), number);
    apply(b, x, operator, number)
}

/// Whether `x` compares so with `number`.
pub fn test(b: &mut Builder, x: Value, predicate: arith::CmpIPredicate, number: i64) -> Value {
    let number = arith::constant_int(b, x.ty(b), number);
    let holds = arith::cmpi(b, x, number, predicate);
    b.fold(holds)
}

/// `x` with elements of type `to`, both being integers or both floats. An integer that does not fit wraps.
pub fn resized(b: &mut Builder, x: Value, to: Type, is_unsigned: bool) -> Value {
    let (from, ty) = (element_of(b, x), x.ty(b).with_element(b.cx, to));
    let result = match (from.width(b).cmp(&to.width(b)), to.is_float(b)) {
        _ if from == to => x,
        (std::cmp::Ordering::Less, true) => arith::extf(b, ty, x),
        (std::cmp::Ordering::Greater, true) => arith::truncf(b, ty, x),
        (std::cmp::Ordering::Equal, _) => {
            let wide = arith::extf(b, ty.with_element(b.cx, Type::F32), x);
            arith::truncf(b, ty, wide)
        }
        (std::cmp::Ordering::Less, false) if is_unsigned => arith::extui(b, ty, x),
        (std::cmp::Ordering::Less, false) => arith::extsi(b, ty, x),
        (std::cmp::Ordering::Greater, false) => arith::trunci(b, ty, x),
    };
    b.fold(result)
}

/// A signed integer as the nearest value of the narrower type `to`.
pub fn saturated(b: &mut Builder, x: Value, to: Type, is_unsigned: bool) -> Value {
    if x.ty(b) == to && !is_unsigned {
        return x;
    }
    let range = crate::dialect::types::range(to.width(b).unwrap_or(64), is_unsigned);
    let x = with(b, x, arith::maxsi, *range.start() as i64);
    let x = with(b, x, arith::minsi, *range.end() as i64);
    resized(b, x, to, false)
}

/// Refuses a mix of integers and floats.
pub fn same_kind(cx: &Context, types: &[Type]) -> Result<()> {
    let is_uniform = types.iter().all(|ty| ty.is_float(cx) == types[0].is_float(cx));
    ensure!(is_uniform, "it mixes integers and floats: {}", cx.show_types(types));
    Ok(())
}
