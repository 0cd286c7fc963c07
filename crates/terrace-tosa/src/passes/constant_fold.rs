//! Computing whole layers whose operands are constant.

use crate::dialect::constants::{compare, dense, offsets, strided_copy};
use crate::dialect::types::stored;
use crate::dialect::*;
use terrace_ir::Strided;
use terrace_ir::prelude::*;
use terrace_rewrite::{Greedy, PassContext, Rewriter, pass};

pass! {
    /// Computes the transposes, reciprocals and reductions of constants that have no other use.
    pub static CONSTANT_FOLD = "tosa-layerwise-constant-fold" on functions, options {
        /// Reduce a constant even if it has other uses.
        aggressive_reduce_constant: bool,
    }, run
}

/// A splat of more elements than this is not spelled out to be reduced.
const MOST_TERMS: usize = 1 << 24;

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    Greedy::new()
        .canonicalizations(|pattern| pattern.root.is_some_and(|root| root().dialect == &DIALECT))
        .closure(|op, rw| fold(op, rw, options.aggressive_reduce_constant))
        .run(pass);
    Ok(())
}

fn fold(op: Op, rw: &mut Rewriter, is_aggressive: bool) -> Option<()> {
    let (cx, name) = (rw.cx, op.def(rw).mnemonic());
    let input = *op.operands(rw).first().filter(|_| op.def(rw).dialect == &DIALECT && op.result_count(rw) == 1)?;
    let is_reduction = name.starts_with("reduce_");
    let constant = input.constant(rw).filter(|_| input.single_use(rw).is_some() || is_reduction && is_aggressive)?;
    let (ty, elements) = (op.result(rw, 0).ty(rw), dense(cx, constant)?.as_dense(cx)?);
    let (shape, held) = (elements.ty().shape(cx), Some(stored(cx, ty)).filter(|ty| ty.has_static_shape(cx))?);
    let strides = Strided::contiguous(shape).strides;
    let values = if let Some(transpose) = op.cast::<Transpose>(rw) {
        let strides: Vec<i64> = transpose.perms(rw).iter().map(|&dim| strides[dim as usize]).collect();
        strided_copy(cx, constant, held.shape(cx), 0, &strides)?
    } else if op.is::<Reciprocal>(rw) && !elements.is_splat() {
        Attr::dense_floats(cx, held, elements.floats(cx)?.map(|x| Float::one(x.kind(), false).div(x)))
    } else if is_reduction && elements.len(cx) <= MOST_TERMS {
        let axis = op.attr(rw, "axis")?.as_i64(cx)? as usize;
        let reduce = |first: i64| {
            let mut terms = (0..shape[axis]).map(|step| elements.element(cx, (first + step * strides[axis]) as usize));
            let first = terms.next()?;
            terms.try_fold(first, |x, y| combine(cx, name, x, y))
        };
        Attr::dense_elements(
            cx,
            held,
            offsets(held.shape(cx), &strides).into_iter().map(reduce).collect::<Option<Vec<_>>>()?,
        )
    } else {
        return None;
    };
    let result = Const::build(rw, ty, values).output(rw);
    op.replace(rw, &[result]);
    Some(())
}

/// Only integers are reduced: a sum of floats depends on its order.
fn combine(cx: &Context, reduction: &str, x: Attr, y: Attr) -> Option<Attr> {
    let (first, second, ty) = (x.as_int(cx)?, y.as_int(cx)?, x.ty(cx)?);
    Some(match reduction {
        "reduce_sum" => Attr::new(cx, AttrData::Int(first.wrapping_add(second), ty)),
        "reduce_product" => Attr::new(cx, AttrData::Int(first.wrapping_mul(second), ty)),
        _ if compare(cx, x, y)?.is_gt() == matches!(reduction, "reduce_max" | "reduce_any") => x,
        _ => y,
    })
}
