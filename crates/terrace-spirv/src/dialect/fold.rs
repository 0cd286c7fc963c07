//! Folds of integers, booleans and composites. What SPIR-V leaves undefined is not folded.

use super::*;
use std::cmp::Ordering;
use terrace_ir::prelude::*;

pub fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    (Scalars.accepts(b, ty) && value.ty(b) == Some(ty)).then(|| constant(b, ty, value))
}

fn ints(f: &Folder, value: Value) -> Option<Vec<Int>> {
    let attr = f.constant(value)?;
    attr.as_int(f).map(|int| vec![int.clone()]).or_else(|| Some(attr.as_dense(f)?.ints(f)?.collect()))
}

/// The op's result as a constant with these elements.
fn result(op: Op, f: &Folder, elements: impl Iterator<Item = Option<Int>>) -> Option<Folded> {
    let (ty, mut elements) = (op.result(f, 0).ty(f), elements.collect::<Option<Vec<Int>>>()?);
    Some(Folded::Attr(match ty.is_vector(f) {
        true => Attr::dense_ints(f, ty, elements),
        false => Attr::new(f, AttrData::Int(elements.pop().filter(|_| ty.is_int(f))?, ty)),
    }))
}

pub fn arithmetic(op: Op, f: &mut Folder) -> Option<Folded> {
    let (name, x, y) = (op.def(f).mnemonic(), op.operand(f, 0), op.operand(f, 1));
    let right = ints(f, y)?;
    if let Some(left) = ints(f, x) {
        return result(op, f, left.iter().zip(&right).map(|(a, b)| compute(name, a, b)));
    }
    let all = |test: fn(&Int) -> bool| right.iter().all(test);
    match name {
        "IMul" | "BitwiseAnd" | "LogicalAnd" if all(Int::is_zero) => Some(y.into()),
        "BitwiseOr" | "LogicalOr" if all(Int::is_all_ones) => Some(y.into()),
        "IMul" | "SDiv" | "UDiv" => all(Int::is_one).then_some(x.into()),
        "BitwiseAnd" | "LogicalAnd" => all(Int::is_all_ones).then_some(x.into()),
        "SMod" | "SRem" | "UMod" => result(op, f, right.iter().map(|b| b.is_one().then(|| Int::zero(b.width())))),
        _ => all(Int::is_zero).then_some(x.into()),
    }
}

fn compute(name: &str, a: &Int, b: &Int) -> Option<Int> {
    let places = b.to_u64().filter(|&places| places < a.width().into()).map(|places| places as u32);
    let signed_remainder = || a.sdiv(b).and(a.srem(b));
    Some(match name {
        "IAdd" => a.wrapping_add(b),
        "ISub" => a.wrapping_sub(b),
        "IMul" => a.wrapping_mul(b),
        "SDiv" => a.sdiv(b)?,
        "UDiv" => a.udiv(b)?,
        "SRem" => signed_remainder()?,
        "SMod" => match signed_remainder()? {
            rest if rest.is_zero() || rest.is_negative() == b.is_negative() => rest,
            rest => rest.wrapping_add(b),
        },
        "UMod" => a.urem(b)?,
        "BitwiseAnd" | "LogicalAnd" => a.and(b),
        "BitwiseOr" | "LogicalOr" => a.or(b),
        "BitwiseXor" => a.xor(b),
        "ShiftLeftLogical" => a.shl(places?),
        "ShiftRightLogical" => a.lshr(places?),
        "ShiftRightArithmetic" => a.ashr(places?),
        _ => return None,
    })
}

pub fn comparison(op: Op, f: &mut Folder) -> Option<Folded> {
    let (name, x, y) = (op.def(f).mnemonic(), op.operand(f, 0), op.operand(f, 1));
    let holds = |order: Ordering| match order {
        _ if name.contains("NotEqual") => order.is_ne(),
        Ordering::Less => name.contains("Less"),
        Ordering::Greater => name.contains("Greater"),
        Ordering::Equal => name.ends_with("Equal"),
    };
    let compare = if name.starts_with('S') { Int::signed_cmp } else { Int::unsigned_cmp };
    let orders: Vec<Ordering> = match x == y {
        true => vec![Ordering::Equal; lanes(f, x.ty(f)) as usize],
        false => ints(f, x)?.iter().zip(&ints(f, y)?).map(|(a, b)| compare(a, b)).collect(),
    };
    result(op, f, orders.into_iter().map(|order| Some(Int::from_bool(holds(order)))))
}

pub fn unary(op: Op, f: &mut Folder) -> Option<Folded> {
    let x = op.operand(f, 0);
    if let Some(inner) = x.defining_op(f).filter(|inner| inner.def(f) == op.def(f)) {
        return Some(inner.operand(f, 0).into());
    }
    let apply = if op.is::<SNegate>(f) { Int::wrapping_neg } else { Int::not };
    result(op, f, ints(f, x)?.iter().map(|a| Some(apply(a))))
}

pub fn select(op: Select, f: &mut Folder) -> Option<Folded> {
    let (yes, no) = (op.true_value(f), op.false_value(f));
    let conditions = if yes == no { Vec::new() } else { ints(f, op.condition(f))? };
    let all = |test: fn(&Int) -> bool| conditions.iter().all(test);
    all(Int::is_one).then_some(yes).or(all(Int::is_zero).then_some(no)).map(Folded::Value)
}

pub fn bitcast(op: Bitcast, f: &mut Folder) -> Option<Folded> {
    let source = op.operand(f).defined_by::<Bitcast>(f)?.operand(f);
    if source.ty(f) == op.result(f).ty(f) {
        return Some(source.into());
    }
    op.set_operand(f, 0, source);
    Some(Folded::InPlace)
}

pub fn extract(op: CompositeExtract, f: &mut Folder) -> Option<Folded> {
    let (indices, mut composite) = (op.indices(f), op.composite(f));
    while let Some(insert) = composite.defined_by::<CompositeInsert>(f) {
        let written = insert.indices(f);
        if written.iter().zip(&indices).all(|(a, b)| a == b) {
            return (written == indices).then(|| insert.object(f).into());
        }
        composite = insert.composite(f);
    }
    let [index] = indices[..] else { return None };
    if let Some(made) = composite.defined_by::<CompositeConstruct>(f) {
        let parts = made.constituents(f);
        return (member_count(f, composite.ty(f)) == Some(parts.len() as i64)).then(|| parts[index as usize].into());
    }
    let value = f.constant(composite)?;
    let of_vector =
        value.as_dense(f).filter(|_| composite.ty(f).is_vector(f)).map(|dense| dense.element(f, index as usize));
    of_vector.or_else(|| value.as_array(f)?.get(index as usize).copied()).map(Folded::Attr)
}
