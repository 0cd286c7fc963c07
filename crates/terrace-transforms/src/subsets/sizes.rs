//! The sizes of results, in terms of operands.

use super::{Window, destination};
use crate::indexing::{product, sum};
use terrace_dialects::linalg::{self, Structured};
use terrace_dialects::mixed::{self, Mixed};
use terrace_dialects::{bufferization, memref, scf, tensor};
use terrace_ir::prelude::*;
use terrace_rewrite::{Greedy, PassContext, Rewriter, pass, patterns};

pass! {
    /// Replaces each `tensor.dim` or `memref.dim` of a result by arithmetic on the operands of its op.
    pub static RESOLVE_SHAPED_TYPE_RESULT_DIMS = "resolve-shaped-type-result-dims" on any, options {
        /// Fail if the rewriting does not come to an end.
        error_on_pattern_iteration_limit: bool = true,
    }, run
}

pass! {
    /// The same as `resolve-shaped-type-result-dims`.
    pub static RESOLVE_RANKED_SHAPED_TYPE_RESULT_DIMS = "resolve-ranked-shaped-type-result-dims" on any, options Options, run
}

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    resolve_dims(pass);
    let has_settled = Greedy::new().patterns(patterns![tensor::Dim | memref::Dim => resolve_dim]).run(pass);
    if !has_settled && options.error_on_pattern_iteration_limit {
        return Err(pass
            .ir
            .root()
            .error(pass.ir, "has sizes that were still being resolved when the limit was reached"));
    }
    Ok(())
}

/// The value and the dimension that a `dim` op asks for.
fn query(ir: &Body, op: Op) -> Option<(Value, usize)> {
    (op.is::<tensor::Dim>(ir) || op.is::<memref::Dim>(ir)).then_some(())?;
    let (source, dim) = (op.operand(ir, 0), usize::try_from(op.operand(ir, 1).constant_i64(ir)?).ok()?);
    source.ty(ir).ranked_shape(ir)?.get(dim).map(|_| (source, dim))
}

/// Takes each `dim` op back through the ops that only hand a size on. A fold would follow their outputs, not their inputs.
pub(crate) fn resolve_dims(pass: &mut PassContext) {
    let mut origins = HashMap::default();
    for op in pass.ir.root().post_order(pass.ir) {
        let Some(asked) = query(pass.ir, op) else { continue };
        let (mut at, mut passed) = (asked, Vec::new());
        while at.0.ty(pass.ir).shape(pass.ir)[at.1] == DYNAMIC
            && let Some(earlier) = origins.get(&at).copied().or_else(|| handed_on(pass.ir, at.0, at.1))
        {
            passed.push(std::mem::replace(&mut at, earlier));
        }
        origins.extend(passed.into_iter().map(|step| (step, at)));
        if at != asked {
            let rw = &mut pass.rewriter(op);
            let size = tensor::size(rw, at.0, at.1).to_value(rw);
            op.replace(rw, &[size]);
        }
    }
}

pub(crate) fn resolve_dim(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (source, dim) = query(rw, op)?;
    let size = size_of(rw, source, dim)?.to_value(rw);
    op.replace(rw, &[size]);
    Some(())
}

/// An operand, and its dimension that is as long as `dim` of `result`.
fn handed_on(ir: &Body, result: Value, dim: usize) -> Option<(Value, usize)> {
    let op = result.defining_op(ir).filter(|op| op.parent_region(ir).is_some_and(|region| !region.is_graph(ir)))?;
    if op.is::<linalg::Softmax>(ir) {
        return Some((op.operand(ir, 0), dim));
    }
    if let Some(allocation) = op.cast::<bufferization::AllocTensor>(ir) {
        return Some((allocation.copy(ir)?, dim));
    }
    let output = destination(ir, result)?;
    first_along(ir, op, output, dim).or(Some((output.value(ir), dim)))
}

/// Builds the size of `value` along `dim` from the operands of its op.
pub(crate) fn size_of(b: &mut Builder, value: Value, dim: usize) -> Option<Mixed> {
    let op = match value.def(b) {
        ValueDef::Result(op, _) => op,
        ValueDef::Argument(block, index) => {
            let forall = block.parent(b)?.cast::<scf::Forall>(b)?;
            let output = forall.outputs(b)[index - forall.rank(b)];
            return Some(tensor::size(b, output, dim));
        }
    };
    let (shape, operands) = (value.ty(b).shape(b.cx), op.operands(b).to_vec());
    if let Some(pad) = op.cast::<tensor::Pad>(b) {
        let ((low, high), inner) = (pad.widths(b), tensor::size(b, operands[0], dim));
        return Some(sum(b, &[inner, low[dim], high[dim]]));
    }
    if let Some(collapse) = op.cast::<tensor::CollapseShape>(b) {
        let group = collapse.reassociation(b).swap_remove(dim);
        let factors: Vec<Mixed> = group.into_iter().map(|inner| tensor::size(b, operands[0], inner)).collect();
        return Some(product(b, &factors));
    }
    if let Some(concat) = op.cast::<tensor::Concat>(b) {
        let count = if concat.dim(b) == dim as i64 { operands.len() } else { 1 };
        let terms: Vec<Mixed> = operands[..count].iter().map(|&input| tensor::size(b, input, dim)).collect();
        return Some(sum(b, &terms));
    }
    if let Some(expand) = op.cast::<tensor::ExpandShape>(b) {
        return Some(expand.sizes(b)[dim]);
    }
    if op.is::<tensor::ExtractSlice>(b) {
        return Window::of(b, op, value).map(|window| window.slice.sizes[window.kept[dim]]);
    }
    let allocation = op.cast::<bufferization::AllocTensor>(b);
    if op.is::<tensor::Empty>(b) || op.is::<tensor::Generate>(b) || allocation.is_some_and(|it| it.copy(b).is_none()) {
        return mixed::join(shape, &operands).get(dim).copied();
    }
    if op.is::<tensor::Splat>(b) {
        return mixed::join(shape, &operands[1..]).get(dim).copied();
    }
    let (model, dim) = handed_on(b, value, dim)?;
    Some(tensor::size(b, model, dim))
}

/// The first operand and dimension that the same loop runs along as along `dim` of `output`.
fn first_along(ir: &Body, op: Op, output: Use, dim: usize) -> Option<(Value, usize)> {
    let nest = Structured::of(ir, op)?;
    let along = Some(&nest.maps[output.index(ir)].results[dim]).filter(|subscript| subscript.as_dim().is_some())?;
    nest.operands().find_map(|(operand, map)| Some((operand, map.results.iter().position(|it| it == along)?)))
}
