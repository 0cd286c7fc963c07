//! `affine-loop-invariant-code-motion`.

use super::constant_trips;
use super::dependence::{Access, Origin};
use crate::motion::{hoist, is_pure};
use terrace_dialects::affine;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Moves what is the same in each trip out of affine loops. Loads and stores only leave a loop that surely runs,
    /// and in which nothing else may interfere with them.
    pub static AFFINE_LOOP_INVARIANT_CODE_MOTION = "affine-loop-invariant-code-motion" on any, run
}

fn run(PassContext { ir, .. }: &mut PassContext) -> Result<()> {
    for op in ir.root().post_order(ir) {
        let Some(repeated) = op.cast::<affine::For>(ir) else { continue };
        if constant_trips(ir, repeated).is_none_or(|trips| trips == 0) {
            hoist(ir, op, is_pure);
            continue;
        }
        // How many reads and writes there are: of each origin, and under `None` of all.
        let mut counts = HashMap::<Option<Origin>, [usize; 2]>::default();
        for access in Access::within(ir, op) {
            [Some(access.origin), None]
                .into_iter()
                .for_each(|key| counts.entry(key).or_default()[usize::from(access.writes)] += 1);
        }
        let is_alone = |access: Access| {
            let keys = if access.origin == Origin::Unknown {
                vec![None]
            } else {
                vec![Some(access.origin), Some(Origin::Unknown)]
            };
            let [reads, writes] =
                [0, 1].map(|kind| keys.iter().filter_map(|key| Some(counts.get(key)?[kind])).sum::<usize>());
            access.elements.is_some() && if access.writes { reads + writes == 1 } else { writes == 0 }
        };
        let may_move = |ir: &Body, op: Op| {
            let is_affine = op.def(ir).dialect == &affine::DIALECT;
            op.own_effects(ir).is_some_and(|own| is_affine || own.is_empty())
                && Access::of(ir, op).into_iter().all(is_alone)
        };
        hoist(ir, op, |ir, op| op.walk(ir).all(|inner| may_move(ir, inner)));
    }
    Ok(())
}
