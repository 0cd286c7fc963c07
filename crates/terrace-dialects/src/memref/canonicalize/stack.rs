//! Scopes of stack memory.

use super::*;

/// Whether only the terminator comes between `op` and the end of its region.
fn ends_region(ir: &Body, op: Op) -> bool {
    let is_last = op.next(ir).is_some_and(|next| next.next(ir).is_none());
    is_last && op.parent_region(ir).is_some_and(|region| region.single_block(ir).is_some())
}

/// The ops whose stack memory `scope` releases.
fn governed(ir: &Body, scope: AllocaScope) -> impl Iterator<Item = Op> {
    let nearest = move |op: Op| op.ancestors(ir).skip(1).find(|outer| outer.has(ir, Traits::AllocationScope));
    scope.body_region(ir).walk(ir).filter(move |&op| nearest(op) == Some(*scope))
}

/// A scope is needless if it has nothing to release, or if the one around it ends at the same time.
pub fn inline_scope(op: AllocaScope, rw: &mut Rewriter) -> Option<()> {
    let may_allocate = |inner: Op| inner.is::<Alloca>(rw) || inner.own_effects(rw).is_none();
    let ends_with_parent = op.parent(rw)?.has(rw, Traits::AllocationScope) && ends_region(rw, *op);
    (ends_with_parent || !governed(rw, op).any(may_allocate)).then_some(())?;
    let body = op.body_region(rw).first_block(rw);
    crate::scf::canonicalize::replace_by_block(rw, *op, body, &[]);
    Some(())
}

/// Allocations of a fixed size move up to the next scope, if that ends at the same time.
pub fn hoist_allocations(op: AllocaScope, rw: &mut Rewriter) -> Option<()> {
    let mut outermost = *op;
    while !outermost.parent(rw)?.has(rw, Traits::AllocationScope) {
        outermost = ends_region(rw, outermost).then(|| outermost.parent(rw))??;
    }
    // Iterations that run at the same time must not share a buffer.
    let is_concurrent = |op: Op| op.is::<crate::scf::Parallel>(rw) || op.is::<crate::scf::Forall>(rw);
    let is_serial = !op.ancestors(rw).take_while(|&outer| outer != outermost).chain([outermost]).any(is_concurrent);
    (outermost != *op && ends_region(rw, outermost) && is_serial).then_some(())?;
    let is_fixed = |inner: &Op| inner.operands(rw).iter().all(|size| !size.is_defined_inside(rw, outermost));
    let hoisted: Vec<Op> = governed(rw, op).filter(|inner| inner.is::<Alloca>(rw)).filter(is_fixed).collect();
    hoisted.iter().for_each(|allocation| allocation.move_to(rw, Point::Before(outermost)));
    (!hoisted.is_empty()).then_some(())
}
