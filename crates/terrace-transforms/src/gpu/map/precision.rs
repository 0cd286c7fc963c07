//! Which buffers TF32 is too coarse for.
//!
//! A small error stays small until it decides something. Past a comparison, such as that in the slope of a ReLU or in an
//! argmax, it can be of any size.

use super::places::Plan;
use crate::cpu::alias::{Storage, storage};
use terrace_dialects::{arith, memref};
use terrace_ir::dialect::EffectKind;
use terrace_ir::prelude::*;

/// The memory whose floats a kernel compares or turns into integers, at once or after any number of others.
pub fn decisive(ir: &Body, plan: &Plan) -> HashSet<Storage> {
    let decides = |op: Op| op.is::<arith::CmpF>(ir) || op.is::<arith::FPToSI>(ir) || op.is::<arith::FPToUI>(ir);
    let (mut pending, mut writers) = (Vec::new(), HashMap::<Storage, Vec<Op>>::default());
    for op in ir.root().walk(ir).filter(|op| plan.work.contains(op) || op.is::<memref::Copy>(ir)) {
        pending.extend(op.walk(ir).any(decides).then_some(op));
        let writes = op.effects(ir).into_iter().flatten().filter(|effect| effect.kind == EffectKind::Write);
        writes.filter_map(|effect| effect.on).for_each(|on| writers.entry(storage(ir, on)).or_default().push(op));
    }
    let mut found = HashSet::default();
    while let Some(op) = pending.pop() {
        for &buffer in op.walk(ir).flat_map(|op| op.operands(ir)).filter(|it| it.ty(ir).is_memref(ir)) {
            found.insert(storage(ir, buffer));
            pending.extend(writers.remove(&storage(ir, buffer)).unwrap_or_default());
        }
    }
    found
}
