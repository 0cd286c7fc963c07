//! Letting the host run ahead of the device.

use terrace_dialects::gpu::{self, AsyncToken, Wait};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Chains the ops of `gpu` in each block by tokens, so that the host waits only before it has an effect of its own.
    pub static GPU_ASYNC_REGION = "gpu-async-region" on functions, run
}

fn run(pass: &mut PassContext) -> Result<()> {
    let (root, ir) = (pass.ir.root(), &*pass.ir);
    if let Some(launch) = root.find_all::<gpu::Launch>(ir).first() {
        return Err(launch.error(ir, "cannot be chained while it has a body").help("run --gpu-kernel-outlining first"));
    }
    let blocks: Vec<Block> = root.walk(ir).flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir)).collect();
    for block in blocks {
        let mut pending = None;
        for op in block.ops(pass.ir).collect::<Vec<_>>() {
            pending = chain(op, &mut Builder::before(pass.cx, pass.ir, op), pending);
        }
    }
    Ok(())
}

/// Orders `op` after the work that `pending` stands for, and returns the token for what is pending then.
fn chain(op: Op, b: &mut Builder, pending: Option<Value>) -> Option<Value> {
    let is_on_own_stream = op.cast::<gpu::LaunchFunc>(b).is_some_and(|launch| launch.async_object(b).is_some());
    let Some(mut tokens) = gpu::dependencies(b, op).filter(|_| !is_on_own_stream) else {
        let pending = pending?;
        if !op.has(b, Traits::Terminator) && op.has_no_effects(b) {
            return Some(pending);
        }
        Wait::build(b, None, &[pending]);
        return None;
    };
    let (ty, is_wait) = (*AsyncToken::new(b.cx), op.is::<Wait>(b));
    let earlier = pending.or_else(|| (!is_wait).then(|| Wait::build(b, Some(ty), &[]).result(b, 0)));
    tokens.extend(earlier.filter(|earlier| !tokens.contains(earlier)));
    op.set_group(b, Field::Operand(0), &tokens);
    if is_wait || gpu::token(b, op).is_some() {
        return gpu::token(b, op);
    }
    let mut state = op.state(b);
    let groups = (0..state.def.results.len() - 1).map(|group| b.types_of(&op.group(b, Field::Result(group as u8))));
    let groups: Vec<Types> = groups.chain([Types::from_slice(&[ty])]).collect();
    state.set_result_groups(b.cx, &groups.iter().map(Types::as_slice).collect::<Vec<_>>());
    let mut results = b.create(state).results(b);
    let token = results.pop();
    op.replace(b, &results);
    token
}
