//! Widening a product's narrow floats once, not for each use.

use super::on_tensors;
use crate::cpu::MultiplyAdd;
use terrace_dialects::linalg::{self, IteratorType};
use terrace_dialects::{arith, tensor};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Converts beforehand the factor of `bf16` or `f16` that a CPU's product reads an element at a time.
    pub static WIDEN_FACTORS = "terrace-widen-factors" on functions, run
}

/// A factor is read once for so many columns of the result.
const COLUMNS_A_READ: i64 = 16;

fn run(pass: &mut PassContext) -> Result<()> {
    for op in pass.ir.root().post_order(pass.ir) {
        widen(op, &mut pass.rewriter(op));
    }
    Ok(())
}

fn widen(op: Op, b: &mut Builder) -> Option<()> {
    let product = on_tensors(b, op)?;
    let (MultiplyAdd(factors), columns) =
        (MultiplyAdd::of(b, &product)?, product.maps.last()?.results.last()?.as_dim()?);
    let is_broadcast =
        |operand: usize| !product.maps[operand].results.iter().any(|subscript| subscript.uses_dim(columns));
    let factor = factors.into_iter().find(|factor| is_broadcast(factor.operand))?;
    let (&[step], narrow) = (&factor.steps[..], product.body.argument(b, factor.operand)) else { return None };
    let is_reused = !(0..=COLUMNS_A_READ).contains(&product.loop_sizes(b)[columns as usize]);
    (step.is::<arith::ExtF>(b) && narrow.single_use(b).is_some() && is_reused).then_some(())?;
    let (source, wide) = (product.inputs[factor.operand], step.result(b, 0).ty(b));
    let sizes = tensor::traced_sizes(b, source);
    let (output, maps) = (tensor::empty_of(b, &sizes, wide), vec![AffineMap::identity(sizes.len() as u32); 2]);
    let output = tensor::cast_to(b, source.ty(b).with_element(b, wide), output);
    let body = |b: &mut Builder, elements: &[Value]| [arith::extf(b, wide, elements[0])].into_iter().collect();
    let widened =
        linalg::build_generic(b, &[source], &[output], &maps, &vec![IteratorType::Parallel; sizes.len()], body)
            .results(b);
    op.set_operand(b, factor.operand, widened[0]);
    narrow.set_type(b, wide);
    step.replace(b, &[narrow]);
    Some(())
}
