//! Simplifications that help the code generator, but are not among MLIR's canonical forms.

use terrace_dialects::mixed::Mixed;
use terrace_dialects::reshape;
use terrace_dialects::tensor::{self, CollapseShape, Empty, ExpandShape, ExtractSlice};
use terrace_ir::prelude::*;
use terrace_rewrite::{Greedy, PassContext, Pattern, Rewriter, pass, patterns};

pass! {
    /// Does what `canonicalize` does, and also sees through reshapes and slices of empty tensors, and through any two
    /// static reshapes that one can stand for.
    pub static SIMPLIFY = "terrace-simplify" on any, run
}

static PATTERNS: &[Pattern] = patterns![
    CollapseShape | ExpandShape => static_reshapes,
    CollapseShape | ExpandShape | ExtractSlice => part_of_empty,
];

fn run(pass: &mut PassContext) -> Result<()> {
    Greedy::canonicalizer().patterns(PATTERNS).run(pass);
    Ok(())
}

/// A static reshape of an empty tensor is an empty tensor, and so is a slice of one that nothing else uses.
fn part_of_empty(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (source, ty) = (op.operand(rw, 0), op.result(rw, 0).ty(rw));
    source.defined_by::<Empty>(rw)?;
    (ty.has_static_shape(rw) && (!op.is::<ExtractSlice>(rw) || source.single_use(rw).is_some())).then_some(())?;
    let empty = tensor::empty(rw, ty, &[]);
    op.replace(rw, &[empty]);
    Some(())
}

fn static_reshapes(op: Op, rw: &mut Rewriter) -> Option<()> {
    let is_reshape = |op: &Op| op.is::<CollapseShape>(rw) || op.is::<ExpandShape>(rw);
    let (cx, source) = (rw.cx, op.operand(rw, 0).defining_op(rw).filter(is_reshape)?.operand(rw, 0));
    let ty = op.result(rw, 0).ty(rw);
    let (from, to) = (source.ty(rw).shape(cx), ty.shape(cx));
    let reshaped = if from.len() > to.len() {
        tensor::collapse(rw, source, &reshape::groups_between(from, to)?)
    } else {
        let sizes: Vec<Mixed> = to.iter().map(|&size| size.into()).collect();
        tensor::expand(rw, source, &reshape::groups_between(to, from)?, &sizes)
    };
    let reshaped = tensor::cast_to(rw, ty, reshaped);
    op.replace(rw, &[reshaped]);
    Some(())
}
