//! Ops that are one of their operands, or a constant.

use super::constants::{compare, is_all_zeros, is_zero, known_shape, retyped, splat, strided_copy};
use super::types::{is_unsigned, shape_of, stored, stored_element};
use super::window::Sampling;
use super::*;
use terrace_ir::Strided;
use terrace_ir::num::Rounding;

/// `value`, if it can stand for the result.
fn as_result(ir: &Body, op: Op, value: Value) -> Option<Folded> {
    (value.ty(ir) == op.result(ir, 0).ty(ir)).then_some(value.into())
}

/// Operand `kept`, where the other one changes nothing and cannot broadcast it.
fn unbroadcast(ir: &Body, op: Op, kept: usize) -> Option<Folded> {
    let value = op.operand(ir, kept);
    let is_one = |other: &Value| *other == value || other.ty(ir).element_count(ir) == Some(1);
    let keeps_shape = value.ty(ir).has_static_shape(ir) || pointwise_operands(ir, op)?.iter().all(is_one);
    as_result(ir, op, value).filter(|_| keeps_shape)
}

/// A result that is `number` everywhere.
fn filled(ir: &Body, op: Op, number: impl FnOnce(Type) -> Option<AttrData>) -> Option<Folded> {
    let ty = Some(stored(ir, op.result(ir, 0).ty(ir))).filter(|ty| ty.has_static_shape(ir))?;
    Some(Attr::new(ir, number(ty.element(ir))?).splat(ir, ty).into())
}

fn on_splats(
    ir: &Body,
    op: Op,
    ints: impl FnOnce(&Int, &Int) -> Option<Int>,
    floats: impl FnOnce(Float, Float) -> Option<Float>,
) -> Option<Folded> {
    let (x, y) = (splat(ir, op.operand(ir, 0))?, splat(ir, op.operand(ir, 1))?);
    filled(ir, op, |ty| match (x.data(ir), y.data(ir)) {
        (AttrData::Int(x, _), AttrData::Int(y, _)) => Some(AttrData::Int(ints(x, y)?, ty)),
        (AttrData::Float(x, _), AttrData::Float(y, _)) => Some(AttrData::Float(floats(*x, *y)?, ty)),
        _ => None,
    })
}

/// Adding +0.0 would turn -0.0 into it, and so would subtracting -0.0.
fn is_signed_zero(ir: &Body, value: Value, is_negative: bool) -> bool {
    splat(ir, value).is_some_and(|number| {
        is_zero(ir, number) && number.as_float(ir).is_none_or(|zero| zero.is_negative() == is_negative)
    })
}

pub fn add(op: Add, f: &mut Folder) -> Option<Folded> {
    let kept = (0..2)
        .filter(|&kept| is_signed_zero(f, op.operand(f, 1 - kept), true))
        .find_map(|kept| unbroadcast(f, *op, kept));
    kept.or_else(|| on_splats(f, *op, |x, y| Some(x.wrapping_add(y)), |x, y| Some(x.add(y))))
}

pub fn sub(op: Sub, f: &mut Folder) -> Option<Folded> {
    let kept = unbroadcast(f, *op, 0).filter(|_| is_signed_zero(f, op.input2(f), false));
    kept.or_else(|| on_splats(f, *op, |x, y| Some(x.wrapping_sub(y)), |x, y| Some(x.sub(y))))
}

fn zeros(ir: &Body, op: Op) -> Option<Folded> {
    filled(ir, op, |ty| ty.is_int(ir).then(|| Attr::int(ir, ty, 0).data(ir).clone()))
}

pub fn divide(op: IntDiv, f: &mut Folder) -> Option<Folded> {
    if f.int(op.input2(f)).is_some_and(Int::is_one) {
        return unbroadcast(f, *op, 0);
    }
    if is_all_zeros(f, op.input1(f)) { zeros(f, *op) } else { on_splats(f, *op, Int::sdiv, |_, _| None) }
}

pub fn mul(op: Mul, f: &mut Folder) -> Option<Folded> {
    let shift = u32::try_from(f.int(op.shift(f))?.to_i64()?).ok().filter(|&shift| shift < 63)?;
    let (factor, width) = (stored_element(f, op.input1(f)), stored_element(f, op.output(f)).width(f)?);
    let is_one = |value| match factor.is_float(f) {
        true => f.float(value).is_some_and(|number| number.to_f64() == 1.0),
        false => f.int(value).is_some_and(|number| number.to_i64() == Some(1 << shift)),
    };
    let product = |x: &Int, y: &Int| {
        let [x, y] = [x, y].map(|int| int.resize(2 * width + 64, !is_unsigned(f, factor)));
        Some(x.wrapping_mul(&y).wrapping_add(&Int::new(x.width(), 1 << shift >> 1)).ashr(shift).trunc(width))
    };
    let kept = (0..2).filter(|&kept| is_one(op.operand(f, 1 - kept))).find_map(|kept| unbroadcast(f, *op, kept));
    kept.or_else(|| zeros(f, *op).filter(|_| is_all_zeros(f, op.input1(f)) || is_all_zeros(f, op.input2(f))))
        .or_else(|| on_splats(f, *op, product, |x, y| Some(x.mul(y))))
}

pub fn comparison(op: Op, f: &mut Folder) -> Option<Folded> {
    let (x, y) = (op.operand(f, 0), op.operand(f, 1));
    let is_same = x == y && stored_element(f, x).is_int(f);
    let order = if is_same { Some(std::cmp::Ordering::Equal) } else { compare(f, splat(f, x)?, splat(f, y)?) };
    let holds = order.is_some_and(|order| order.is_gt() && !op.is::<Equal>(f) || order.is_eq() && !op.is::<Greater>(f));
    filled(f, op, |ty| Some(AttrData::Int(Int::from_bool(holds), ty)))
}

pub fn select(op: Select, f: &mut Folder) -> Option<Folded> {
    let is_either = op.input2(f) == op.input3(f);
    unbroadcast(f, *op, if is_either || !f.int(op.input1(f))?.is_zero() { 1 } else { 2 })
}

pub fn abs(op: Abs, f: &mut Folder) -> Option<Folded> {
    as_result(f, *op, op.input1(f).defined_by::<Abs>(f)?.output(f))
}

/// The negation of an integer saturates, so only that of a float undoes itself.
pub fn negate(op: Negate, f: &mut Folder) -> Option<Folded> {
    let source = op.input1(f).defined_by::<Negate>(f)?.input1(f);
    as_result(f, *op, source).filter(|_| stored_element(f, source).is_float(f))
}

pub fn reciprocal(op: Reciprocal, f: &mut Folder) -> Option<Folded> {
    let x = f.float(op.input1(f))?;
    filled(f, *op, |ty| Some(AttrData::Float(Float::one(x.kind(), false).div(x), ty)))
}

pub fn cast(op: Cast, f: &mut Folder) -> Option<Folded> {
    let convert = |to: Type| {
        let (number, width) = (splat(f, op.input(f))?, to.width(f)?);
        Some(match (number.data(f), to.float_kind(f)) {
            (_, None) if to == Type::I1 => AttrData::Int(Int::from_bool(!is_zero(f, number)), to),
            (AttrData::Int(x, from), None) => AttrData::Int(x.resize(width, !is_unsigned(f, *from)), to),
            (AttrData::Int(x, from), Some(kind)) => {
                AttrData::Float(Float::from_int(kind, x, !is_unsigned(f, *from)), to)
            }
            (AttrData::Float(x, _), Some(kind)) => AttrData::Float(x.convert(kind, Rounding::NearestEven).0, to),
            (AttrData::Float(x, _), None) => {
                AttrData::Int(x.round_to_integral(Rounding::NearestEven).to_int(width, !to.is_unsigned(f))?, to)
            }
            _ => return None,
        })
    };
    as_result(f, *op, op.input(f)).or_else(|| filled(f, *op, convert))
}

fn has_one_along_axis(ir: &Body, op: Op) -> Option<()> {
    (shape_of(ir, op.operand(ir, 0))?[op.attr(ir, "axis")?.as_i64(ir)? as usize] == 1).then_some(())
}

pub fn reduction(op: Op, f: &mut Folder) -> Option<Folded> {
    has_one_along_axis(f, op).and_then(|()| as_result(f, op, op.operand(f, 0)))
}

pub fn argmax(op: ArgMax, f: &mut Folder) -> Option<Folded> {
    has_one_along_axis(f, *op).and_then(|()| zeros(f, *op))
}

pub fn reverse(op: Reverse, f: &mut Folder) -> Option<Folded> {
    reduction(*op, f).or_else(|| moved_splat(f, *op))
}

/// The result of an op that moves the elements of a splat.
fn moved_splat(ir: &Body, op: Op) -> Option<Folded> {
    let number = splat(ir, op.operand(ir, 0))?;
    filled(ir, op, |ty| (number.ty(ir) == Some(ty)).then(|| number.data(ir).clone()))
}

/// The input, if all the numbers of the op's shape are `number`.
fn idle_with(ir: &Body, op: Op, number: i64) -> Option<Folded> {
    as_result(ir, op, op.operand(ir, 0))
        .filter(|_| known_shape(ir, op.operand(ir, 1)).is_some_and(|all| all.iter().all(|&it| it == number)))
}

pub fn pad(op: Pad, f: &mut Folder) -> Option<Folded> {
    idle_with(f, *op, 0)
}

pub fn tile(op: Tile, f: &mut Folder) -> Option<Folded> {
    idle_with(f, *op, 1)
}

pub fn slice(op: Slice, f: &mut Folder) -> Option<Folded> {
    let (from, to) = (op.input1(f).ty(f), op.output(f).ty(f));
    let one_element = || {
        let (start, shape) =
            (known_shape(f, op.start(f))?, from.ranked_shape(f).filter(|_| to.element_count(f) == Some(1))?);
        let strides = Strided::contiguous(shape).strides;
        start.iter().zip(shape).all(|(start, &size)| (0..size).contains(start)).then_some(())?;
        let first = start.iter().zip(&strides).map(|(start, stride)| start * stride).sum();
        Some(strided_copy(f, op.input1(f).constant(f)?, to.shape(f), first, &strides)?.into())
    };
    idle_with(f, *op, 0).filter(|_| from.has_static_shape(f)).or_else(|| moved_splat(f, *op)).or_else(one_element)
}

pub fn transpose(op: Transpose, f: &mut Folder) -> Option<Folded> {
    as_result(f, *op, op.input1(f)).filter(|_| op.perms(f).is_sorted()).or_else(|| moved_splat(f, *op))
}

pub fn reshape(op: Reshape, f: &mut Folder) -> Option<Folded> {
    let (input, ty) = (op.input1(f), op.output(f).ty(f));
    if input.ty(f) == ty && ty.ranked_shape(f)?.iter().filter(|&&size| size == DYNAMIC).count() < 2 {
        return Some(input.into());
    }
    if let Some(inner) = input.defined_by::<Reshape>(f) {
        let source = inner.input1(f);
        op.set_operand(f, 0, source);
        return Some(Folded::InPlace);
    }
    Some(retyped(f, input.constant(f)?, ty)?.into())
}

pub fn concat(op: Concat, f: &mut Folder) -> Option<Folded> {
    if let [only] = *op.operands(f) {
        return as_result(f, *op, only);
    }
    let inner = |input: Value| {
        input.defined_by::<Concat>(f).filter(|inner| inner.axis(f) == op.axis(f) && input.single_use(f).is_some())
    };
    let parts: Values = op
        .operands(f)
        .iter()
        .flat_map(|&input| inner(input).map_or([input][..].into(), |inner| inner.input1(f)))
        .collect();
    (*parts != *op.operands(f)).then(|| op.set_operands(f, &parts)).map(|()| Folded::InPlace)
}

pub fn resize(op: Resize, f: &mut Folder) -> Option<Folded> {
    let is_idle = |it: &Sampling| it.numerator == it.denominator && it.offset == 0 && it.border == 0;
    let keeps_values = op.mode(f) == ResizeMode::NearestNeighbor || stored_element(f, op.input(f)).is_float(f);
    as_result(f, *op, op.input(f))
        .filter(|_| keeps_values && Sampling::of(f, op).is_some_and(|both| both.iter().all(is_idle)))
}
