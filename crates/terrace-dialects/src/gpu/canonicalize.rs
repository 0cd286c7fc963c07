use super::*;
use crate::mixed::{self, Mixed};
use crate::{memref, shaped};
use terrace_ir::dialect::EffectKind;
use terrace_rewrite::Rewriter;

/// All threads reach an op in the first block of a launch.
pub fn mark_uniform(op: Op, f: &mut Folder) -> Option<Folded> {
    let is_reached_by_all = op.parent(f)?.is::<Launch>(f) && op.block(f)?.is_entry(f);
    (is_reached_by_all && op.attr(f, "uniform").is_none()).then(|| {
        op.set_attr(f, "uniform", Attr::UNIT);
        Folded::InPlace
    })
}

pub fn fold_subgroup_reduce(op: SubgroupReduce, f: &mut Folder) -> Option<Folded> {
    if op.cluster_size(f) == Some(1) { Some(op.value(f).into()) } else { mark_uniform(*op, f) }
}

/// What has been broadcast is the same on every lane.
pub fn fold_broadcast(op: SubgroupBroadcast, f: &mut Folder) -> Option<Folded> {
    op.src(f).defined_by::<SubgroupBroadcast>(f).map(|_| op.src(f).into())
}

pub fn skip_casts(op: Op, f: &mut Folder) -> Option<Folded> {
    shaped::skip_casts::<memref::Cast>(f, op, |cx, from, _| from.is_ranked(cx))
}

pub fn repeated_barrier(op: Barrier, rw: &mut Rewriter) -> Option<()> {
    op.next(rw)?.is::<Barrier>(rw).then(|| op.erase(rw))
}

/// Along an axis of size 1, the id is 0.
pub fn only_id_is_zero(op: Launch, rw: &mut Rewriter) -> Option<()> {
    let ids = [LaunchArguments::BlockIds, LaunchArguments::ThreadIds].map(|which| op.arguments(rw, which));
    let axes = ids.into_iter().flatten().zip([op.grid_size(rw), op.block_size(rw)].concat());
    let zeros: Vec<_> = axes.filter(|(id, size)| size.constant_i64(rw) == Some(1) && !id.is_unused(rw)).collect();
    zeros.first()?;
    let start = Point::start(rw, op.body(rw).entry(rw));
    let zero = arith::constant_index(&mut rw.at(start), 0);
    zeros.into_iter().for_each(|(id, _)| id.replace_uses(rw, zero));
    Some(())
}

/// A token that waits for nothing is no reason to wait.
pub fn wait_for_nothing(op: Wait, rw: &mut Rewriter) -> Option<()> {
    let mut tokens = op.async_dependencies(rw);
    tokens.retain(|token| token.defined_by::<Wait>(rw).is_none_or(|wait| !wait.operands(rw).is_empty()));
    (tokens.len() < op.operands(rw).len()).then(|| op.set_operands(rw, &tokens))
}

pub fn idle_wait(op: Wait, rw: &mut Rewriter) -> Option<()> {
    match (op.async_token(rw), &op.async_dependencies(rw)[..]) {
        (None, []) => op.erase(rw),
        (Some(_), &[only]) => op.replace(rw, &[only]),
        (Some(token), _) if token.is_unused(rw) => op.erase(rw),
        _ => return None,
    }
    Some(())
}

/// The dynamic sizes of a new buffer are those that were asked for.
pub fn sizes_of_allocation(op: Alloc, rw: &mut Rewriter) -> Option<()> {
    let buffer = op.memref(rw);
    let sizes = mixed::join(buffer.ty(rw).shape(rw), &op.dynamic_sizes(rw));
    let asked = |user: Op| match sizes.get(user.cast::<memref::Dim>(rw)?.index(rw).constant_i64(rw)? as usize)? {
        Mixed::Dynamic(size) => Some((user, *size)),
        _ => None,
    };
    let known: Vec<_> = buffer.users(rw).filter_map(asked).collect();
    known.first()?;
    known.into_iter().for_each(|(dim, size)| dim.replace(rw, &[size]));
    Some(())
}

/// A copy into a new buffer that is then only freed.
pub fn copy_never_read(op: Memcpy, rw: &mut Rewriter) -> Option<()> {
    let buffer = op.dst(rw);
    let only = |op: Op, kind: EffectKind| {
        op.effects(rw).is_some_and(|all| matches!(&all[..], [it] if it.kind == kind && it.on == Some(buffer)))
    };
    let is_idle = only(buffer.defining_op(rw)?, EffectKind::Allocate)
        && buffer.users(rw).all(|user| user == *op || only(user, EffectKind::Free));
    let tokens = op.async_dependencies(rw);
    (is_idle && tokens.len() == op.result_count(rw)).then(|| op.replace(rw, &tokens))
}
