//! Masks that are known.

use crate::arith;
use crate::mixed::{self, Mixed};
use crate::vector::*;
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// The constant bounds of a `vector.create_mask`, if a `vector.constant_mask` can have them.
fn constant_bounds(ir: &Body, op: CreateMask) -> Option<Vec<i64>> {
    let bounds: Vec<Option<i64>> = op.operands(ir).iter().map(|bound| bound.constant_i64(ir)).collect();
    if bounds.iter().flatten().any(|&bound| bound <= 0) {
        return Some(vec![0; bounds.len()]);
    }
    let dims = dims(ir, op.result(ir).ty(ir)).into_iter().chain([Dim::UNIT]);
    let bound = |((bound, dim), &value): ((Option<i64>, Dim), &Value)| match dim.scalable {
        true => scale_factor(ir, value).filter(|&factor| factor >= dim.size).map(|_| dim.size),
        false => Some(bound?.min(dim.size)),
    };
    bounds.into_iter().zip(dims).zip(&op.operands(ir)).map(bound).collect()
}

/// `n`, if `value` is `n` times the hardware's scale.
fn scale_factor(ir: &Body, value: Value) -> Option<i64> {
    let is_scale = |value: Value| value.defined_by::<VectorScale>(ir).is_some();
    let Some(product) = value.defined_by::<arith::MulI>(ir) else { return is_scale(value).then_some(1) };
    is_scale(product.lhs(ir)).then(|| product.rhs(ir).constant_i64(ir))?
}

/// The one value in all lanes of a mask that is true below `bounds`, if they have one.
fn uniform_below(ir: &Body, ty: Type, bounds: &[i64]) -> Option<bool> {
    let is_full = bounds.iter().zip(ty.shape(ir)).all(|(bound, size)| bound == size);
    if bounds.contains(&0) { Some(false) } else { is_full.then_some(true) }
}

/// The one value in all lanes of a mask, if they are known to have one.
pub fn uniform_mask(ir: &Body, mask: Value) -> Option<bool> {
    if let Some(op) = mask.defined_by::<ConstantMask>(ir) {
        return uniform_below(ir, mask.ty(ir), op.mask_dim_sizes(ir));
    }
    match mask.defined_by::<CreateMask>(ir) {
        Some(op) => uniform_below(ir, mask.ty(ir), &constant_bounds(ir, op)?),
        None => mask.constant(ir)?.as_scalar(ir)?.as_bool(),
    }
}

pub fn constant(op: ConstantMask, f: &mut Folder) -> Option<Folded> {
    let mask = op.result(f);
    Some(Attr::bool(uniform_mask(f, mask)?).splat(f, mask.ty(f)).into())
}

pub fn make_constant(op: CreateMask, rw: &mut Rewriter) -> Option<()> {
    let (bounds, ty) = (constant_bounds(rw, op)?, op.result(rw).ty(rw));
    let mask = constant_mask(rw, ty, &bounds);
    op.replace(rw, &[mask]);
    Some(())
}

/// A `vector.mask` that holds no op, or masks no lane, goes.
pub fn unmask(op: Mask, f: &mut Folder) -> Option<Folded> {
    let is_full = uniform_mask(f, op.mask(f)) == Some(true);
    let masked = op.masked_op(f);
    if op.result_count(f) == 0 || !is_full && (masked.is_some() || op.passthru(f).is_some()) {
        return None;
    }
    masked.into_iter().for_each(|masked| masked.move_to(f, Point::Before(*op)));
    Some(Folded::Each(op.terminator(f).operands(f).into_iter().map(Folded::Value).collect()))
}

/// Removes a `vector.mask` that masks no lane or holds no op, also where a fold cannot: it has no result, or is a choice.
pub fn drop_idle_mask(op: Mask, rw: &mut Rewriter) -> Option<()> {
    let (mask, yielded) = (op.mask(rw), op.terminator(rw).operands(rw));
    match (op.masked_op(rw), op.passthru(rw)) {
        (Some(masked), _) if uniform_mask(rw, mask) == Some(true) => {
            masked.move_to(rw, Point::Before(*op));
            op.replace(rw, &yielded);
        }
        (None, Some(passthru)) if mask_for(rw, passthru.ty(rw)) == mask.ty(rw) => {
            let chosen = arith::select(rw, mask, yielded[0], passthru);
            op.replace(rw, &[chosen]);
        }
        (None, None) => op.replace(rw, &yielded),
        _ => return None,
    }
    Some(())
}

/// The bound along each dimension of a mask that has dimensions: numbers for a `vector.constant_mask`, else values.
fn bounds_of(ir: &Body, mask: Value) -> Option<Vec<Mixed>> {
    let op = mask.defining_op(ir).filter(|_| mask.ty(ir).rank(ir) > 0)?;
    match op.cast::<ConstantMask>(ir) {
        Some(op) => Some(mixed::join(op.mask_dim_sizes(ir), &[])),
        None => Some(op.cast::<CreateMask>(ir)?.operands(ir).into_iter().map(Mixed::Dynamic).collect()),
    }
}

/// Replaces `op` by a mask with bounds of the sort that [`bounds_of`] gives.
fn replace_by_mask(rw: &mut Rewriter, op: Op, bounds: &[Mixed]) -> Option<()> {
    let (ty, (numbers, values)) = (op.result(rw, 0).ty(rw), mixed::split(bounds));
    ty.shape(rw).first()?;
    let mask = if values.is_empty() {
        let is_empty = numbers.iter().any(|&bound| bound <= 0);
        let sizes =
            numbers.iter().zip(ty.shape(rw.cx)).map(|(&bound, &size)| if is_empty { 0 } else { bound.min(size) });
        constant_mask(rw, ty, &sizes.collect::<Vec<_>>())
    } else {
        create_mask(rw, ty, &values)
    };
    op.replace(rw, &[mask]);
    Some(())
}

pub fn slice(op: ExtractStridedSlice, rw: &mut Rewriter) -> Option<()> {
    let mut bounds = bounds_of(rw, op.source(rw))?;
    for (bound, offset) in bounds.iter_mut().zip(op.offsets(rw)) {
        let is_value = matches!(bound, Mixed::Dynamic(_));
        let moved = bound.minus(rw, offset);
        *bound = if is_value { moved.to_value(rw).into() } else { moved };
    }
    replace_by_mask(rw, *op, &bounds)
}

pub fn transpose(op: Transpose, rw: &mut Rewriter) -> Option<()> {
    let bounds = bounds_of(rw, op.vector(rw))?;
    let permuted: Vec<Mixed> = op.permutation(rw).iter().map(|&dim| bounds[dim as usize]).collect();
    replace_by_mask(rw, *op, &permuted)
}

/// Dropping the last dimensions, where they have one lane and that is set.
pub fn shape_cast(op: ShapeCast, rw: &mut Rewriter) -> Option<()> {
    let (bounds, kept) = (bounds_of(rw, op.source(rw))?, dims(rw, op.result(rw).ty(rw)));
    let is_set = |bound: &Mixed| bound.constant(rw).is_some_and(|bound| bound > 0);
    let only_drops = dims(rw, op.source(rw).ty(rw)).starts_with(&kept) && bounds[kept.len()..].iter().all(is_set);
    only_drops.then(|| replace_by_mask(rw, *op, &bounds[..kept.len()]))?
}

/// A part of a mask is a mask if it is known to lie within the bounds, and clear if it is known not to.
pub fn extract(op: Extract, rw: &mut Rewriter) -> Option<()> {
    let (bounds, position, ty) = (bounds_of(rw, op.source(rw))?, op.static_position(rw), op.result(rw).ty(rw));
    let is_inside = |(&index, bound): (&i64, &Mixed)| Some(index < bound.constant(rw).filter(|_| index >= 0)?);
    let (verdicts, rest): (Vec<_>, _) =
        (position.iter().zip(&bounds).map(is_inside).collect(), &bounds[position.len()..]);
    let is_clear = verdicts.contains(&Some(false));
    if !is_clear && verdicts.contains(&None) || rest.len() != ty.rank(rw) {
        return None;
    }
    if !is_clear && !rest.is_empty() {
        return replace_by_mask(rw, *op, rest);
    }
    let known = arith::constant_int(rw, ty, i64::from(!is_clear));
    op.replace(rw, &[known]);
    Some(())
}

/// Comparing all lanes' numbers with a constant that none reaches, or that all do, has one outcome.
pub fn compare_steps(op: Step, rw: &mut Rewriter) -> Option<()> {
    let (steps, ty) = (op.result(rw), op.result(rw).ty(rw));
    let last = ty.element_count(rw).filter(|_| !ty.is_scalable(rw))? - 1;
    let decided = |compare: arith::CmpI| {
        let bound = compare.rhs(rw).constant(rw)?.as_scalar(rw)?.as_int(rw).filter(|_| compare.lhs(rw) == steps)?;
        let [first, nearest, last] = [0, bound.to_i64()?.clamp(0, last), last]
            .map(|lane| compare.predicate(rw).holds(&Int::new(bound.width(), lane), bound));
        (first == nearest && nearest == last).then_some((compare, first))
    };
    let (compare, holds) = steps.users(rw).filter_map(|user| user.cast(rw)).find_map(decided)?;
    let ty = compare.result(rw).ty(rw);
    let known = arith::constant_int(rw, ty, holds.into());
    compare.replace(rw, &[known]);
    Some(())
}
