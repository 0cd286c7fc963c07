//! `affine-scalrep`.

use super::dependence::{Access, Origin};
use super::system::System;
use terrace_dialects::memref;
use terrace_ir::prelude::*;
use terrace_ir::with_stack;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Replaces affine loads by what was last stored or loaded there, and erases the stores and buffers that this
    /// leaves unread. It remembers the latest 64 accesses.
    pub static AFFINE_SCALREP = "affine-scalrep" on any, run
}

const REMEMBERED: usize = 64;

fn run(PassContext { ir, .. }: &mut PassContext) -> Result<()> {
    let mut forwarded = Vec::new();
    forward_inside(ir, ir.root(), &[], &mut forwarded);
    let regions = ir.root().walk(ir).flat_map(|op| op.regions(ir));
    for block in regions.flat_map(|region| region.blocks(ir)).collect::<Vec<_>>() {
        erase_overwritten(ir, block);
    }
    let mut seen = HashSet::default();
    for buffer in forwarded.into_iter().filter(|&buffer| seen.insert(buffer)) {
        let is_blind = |usage: Use| {
            let user = usage.user(ir);
            user.is::<memref::Dealloc>(ir)
                || usage.index(ir) == 1 && affine_access(ir, user).is_some_and(|it| it.writes)
        };
        if buffer.uses(ir).all(is_blind) {
            buffer.users(ir).chain(buffer.defining_op(ir)).collect::<Vec<_>>().into_iter().for_each(|op| op.erase(ir));
        }
    }
    Ok(())
}

fn affine_access(ir: &Body, op: Op) -> Option<Access> {
    Access::of(ir, op).pop().filter(|access| access.elements.is_some())
}

fn is_same(ir: &Body, x: &Access, y: &Access) -> bool {
    x.elements.as_ref().zip(y.elements.as_ref()).is_some_and(|(x, y)| x.is_same(ir, y))
}

/// Forgets those of `known` that the reads, or the writes, within `op` may touch.
fn forget(ir: &Body, known: &mut Vec<Access>, op: Op, writes: bool) {
    if !known.is_empty() {
        for access in Access::within(ir, op).iter().filter(|access| access.writes == writes) {
            known.retain(|earlier| !earlier.may_overlap(ir, access));
        }
    }
}

fn remember(known: &mut Vec<Access>, access: Option<Access>) {
    known.extend(access);
    known.drain(..known.len().saturating_sub(REMEMBERED));
}

/// `outer` are accesses whose elements nothing in `parent` changes. `forwarded` gathers the allocations that lost a load.
fn forward_inside(ir: &mut Body, parent: Op, outer: &[Access], forwarded: &mut Vec<Value>) {
    let regions = parent.regions(ir).iter().filter(|region| !region.is_graph(ir));
    for block in regions.flat_map(|region| region.blocks(ir)).collect::<Vec<_>>() {
        let mut known = if parent.has(ir, Traits::IsolatedFromAbove) { Vec::new() } else { outer.to_vec() };
        for op in block.ops(ir).collect::<Vec<_>>() {
            let access = affine_access(ir, op);
            let load = access.as_ref().filter(|access| !access.writes);
            if let Some(source) =
                load.and_then(|load| known.iter().rfind(|it| is_same(ir, it, load))).filter(|_| may_run(ir, op))
            {
                let value = if source.writes { source.op.operand(ir, 0) } else { source.op.result(ir, 0) };
                forwarded.extend(source.memory.filter(|&buffer| source.origin == Origin::Allocated(buffer)));
                op.replace(ir, &[value]);
                continue;
            }
            forget(ir, &mut known, op, true);
            with_stack(|| forward_inside(ir, op, &known, forwarded));
            remember(&mut known, access);
        }
    }
}

fn may_run(ir: &Body, op: Op) -> bool {
    let mut system = System::new(ir);
    system.assume_reached(op, false);
    system.may_hold()
}

fn erase_overwritten(ir: &mut Body, block: Block) {
    let mut unread = Vec::new();
    for op in block.ops(ir).collect::<Vec<_>>() {
        forget(ir, &mut unread, op, false);
        let store = affine_access(ir, op).filter(|access| access.writes);
        if let Some(at) = store.as_ref().and_then(|store| unread.iter().position(|it| is_same(ir, it, store))) {
            unread.remove(at).op.erase(ir);
        }
        remember(&mut unread, store);
    }
}
