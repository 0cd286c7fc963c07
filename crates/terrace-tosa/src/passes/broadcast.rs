//! One rank for the operands of an elementwise op.

use super::reshaped;
use crate::dialect::pointwise_operands;
use crate::dialect::types::shape_of;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Gives the operands of each elementwise op one rank, by putting dimensions of size 1 first.
    pub static MAKE_BROADCASTABLE = "tosa-make-broadcastable" on functions, run
}

fn run(pass: &mut PassContext) -> Result<()> {
    for op in pass.ir.root().post_order(pass.ir) {
        equalize_ranks(op, &mut pass.rewriter(op));
    }
    Ok(())
}

pub fn equalize_ranks(op: Op, b: &mut Builder) -> Option<()> {
    let operands =
        pointwise_operands(b, op).filter(|all| all.iter().all(|operand| operand.ty(b).is_tensor(b)))?.to_vec();
    let rank = operands.iter().filter_map(|&operand| Some(shape_of(b, operand)?.len())).max()?;
    for (index, operand) in operands.into_iter().enumerate() {
        let is_short = |shape: &&[i64]| shape.len() < rank && shape.iter().filter(|&&size| size == DYNAMIC).count() < 2;
        if let Some(shape) = operand.ty(b).ranked_shape(b.cx).filter(is_short) {
            let longer = reshaped(b, operand, &[&vec![1; rank - shape.len()], shape].concat());
            op.set_operand(b, index, longer);
        }
    }
    Some(())
}
