//! Reductions and contractions.

use crate::arith;
use crate::vector::*;
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// A reduction that has only one element to combine with what it starts from. Takes that, or a `vector.mask` around one.
pub fn of_unit_dims(root: Op, rw: &mut Rewriter) -> Option<()> {
    let (op, mask) = match root.cast::<Mask>(rw) {
        Some(masking) => (masking.masked_op(rw)?, Some(masking.mask(rw))),
        None => (Some(root).filter(|_| !is_masked(rw, root))?, None),
    };
    let (kind, ty) = (op.attr(rw, "kind")?.get::<CombiningKind>(rw)?, op.result(rw, 0).ty(rw));
    let (source, acc) = (op.operand(rw, 0), op.operands(rw).get(1).copied());
    let dims = dims(rw, source.ty(rw));
    let is_trivial = match op.cast::<MultiDimReduction>(rw) {
        Some(op) => op.reduction_dims(rw).iter().all(|&dim| dims[dim as usize] == Dim::UNIT),
        None => op.is::<Reduction>(rw) && dims.iter().all(|&dim| dim == Dim::UNIT) && (acc.is_some() || mask.is_none()),
    };
    if !is_trivial || !has_arithmetic(rw, ty) || !kind.accepts(rw, ty.element(rw)) {
        return None;
    }
    let mut squeeze = |vector: Value| match ty.with_element(rw, vector.ty(rw).element(rw)) {
        ty if ty.is_vector(rw) => shape_cast(rw, ty, vector),
        _ => extract(rw, vector, &[], &vec![0; dims.len()]),
    };
    let (mask, mut value) = (mask.map(&mut squeeze), squeeze(source));
    if let Some(acc) = acc {
        value = if op.is::<Reduction>(rw) { kind.combine(rw, value, acc) } else { kind.combine(rw, acc, value) };
        let flags = op.cast::<Reduction>(rw).filter(|_| ty.is_float(rw)).and_then(|op| op.get(rw, Reduction::FASTMATH));
        if let Some((combining, flags)) = value.defining_op(rw).zip(flags) {
            combining.set_attr(rw, "fastmath", flags);
        }
        value = mask.map_or(value, |mask| arith::select(rw, mask, value, acc));
    }
    root.replace(rw, &[value]);
    Some(())
}

/// A contraction that starts from zero, and is then added to something, starts from that. Floats would round
/// differently, so their addition must allow it.
pub fn absorb_addition(op: Contraction, rw: &mut Rewriter) -> Option<()> {
    let (result, start) = (op.result(rw), op.acc(rw).constant(rw)?.as_scalar(rw)?);
    let is_zero = start.as_int(rw).is_some_and(Int::is_zero) || start.as_float(rw).is_some_and(Float::is_zero);
    let used = result.single_use(rw).filter(|_| is_zero && op.kind(rw) == CombiningKind::Add)?;
    let loose = arith::FastMath::REASSOC | arith::FastMath::NSZ;
    let may_regroup = |add: arith::AddF| add.fastmath(rw).contains(loose);
    let add = Some(used.user(rw)).filter(|add| add.is::<arith::AddI>(rw) || add.cast(rw).is_some_and(may_regroup))?;
    let other = add.operand(rw, 1 - used.index(rw));
    op.move_to(rw, Point::Before(add));
    op.set_operand(rw, 2, other);
    add.replace(rw, &[result]);
    Some(())
}
