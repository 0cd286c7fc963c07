//! Moving ops without effects to where they run less often.

use crate::control::{Loop, RegionFlow};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Moves ops that have no effects and cannot trap out of the loops in which their operands do not change.
    pub static LOOP_INVARIANT_CODE_MOTION = "loop-invariant-code-motion" on any, hoist_all
}

pass! {
    /// Moves ops without effects into the one branch of a choice that uses them.
    pub static CONTROL_FLOW_SINK = "control-flow-sink" on any, sink_all
}

/// Moves out of a loop each op that `may_move` accepts and that uses nothing from inside it.
pub(crate) fn hoist(ir: &mut Body, repeated: Op, mut may_move: impl FnMut(&Body, Op) -> bool) {
    for op in repeated.regions(ir).iter().flat_map(|region| region.ops(ir)).collect::<Vec<_>>() {
        let is_local = |value: &Value| value.block(ir).and_then(|block| block.parent(ir)) == Some(repeated);
        let is_invariant = || !op.walk(ir).flat_map(|inner| inner.operands(ir)).any(is_local);
        if !op.has(ir, Traits::Terminator) && is_invariant() && may_move(ir, op) {
            op.move_to(ir, Point::Before(repeated));
        }
    }
}

pub(crate) fn is_pure(ir: &Body, op: Op) -> bool {
    op.has_no_effects(ir) && op.is_speculatable(ir)
}

fn hoist_all(PassContext { ir, .. }: &mut PassContext) -> Result<()> {
    for op in ir.root().post_order(ir) {
        if !op.regions(ir).is_empty() && op.interface::<dyn Loop>(ir).is_some() {
            hoist(ir, op, is_pure);
        }
    }
    Ok(())
}

/// The region of a choice beside `op` that holds all its users.
fn only_branch(ir: &Body, op: Op) -> Option<Region> {
    let home = op.parent_region(ir);
    let branch_of = |user: Op| {
        let inner =
            user.ancestors(ir).find(|it| it.parent(ir).is_some_and(|parent| parent.parent_region(ir) == home))?;
        inner.parent_region(ir)
    };
    let mut users = op.results(ir).into_iter().flat_map(|result| result.users(ir));
    let region = branch_of(users.next()?)?;
    let choice = region.parent(ir).filter(|it| it.regions(ir).len() > 1 && it.interface::<dyn Loop>(ir).is_none())?;
    (choice.interface::<dyn RegionFlow>(ir).is_some() && users.all(|user| branch_of(user) == Some(region)))
        .then_some(region)
}

fn sink_all(PassContext { ir, .. }: &mut PassContext) -> Result<()> {
    for op in ir.root().post_order(ir).into_iter().rev().skip(1) {
        while op.successor_count(ir) == 0
            && let Some(region) = only_branch(ir, op).filter(|_| op.has_no_effects(ir))
        {
            op.move_to(ir, Point::start(ir, region.entry(ir)));
        }
    }
    Ok(())
}
