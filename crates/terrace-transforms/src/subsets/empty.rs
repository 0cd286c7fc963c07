//! Where the memory for a `tensor.empty` comes from.

use super::destination;
use terrace_dialects::mixed::Slice;
use terrace_dialects::{bufferization, tensor};
use terrace_ir::Dominance;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Where what is computed in a `tensor.empty` is then inserted somewhere, computes it in that place instead.
    pub static ELIMINATE_EMPTY_TENSORS = "eliminate-empty-tensors" on any, eliminate_all
}

pass! {
    /// Turns each `tensor.empty` into a `bufferization.alloc_tensor`.
    pub static EMPTY_TENSOR_TO_ALLOC_TENSOR = "empty-tensor-to-alloc-tensor" on any, allocate_all
}

fn allocate_all(pass: &mut PassContext) -> Result<()> {
    pass.for_each(|op: tensor::Empty, rw| {
        let (ty, sizes) = (op.result(rw).ty(rw), op.dynamic_sizes(rw));
        let allocated = bufferization::alloc_tensor(rw, ty, &sizes, None, None);
        op.replace(rw, &[allocated]);
        Ok(())
    })?;
    pass.apply(&[])
}

fn eliminate_all(pass: &mut PassContext) -> Result<()> {
    let (mut dominance, mut followed) = (Dominance::default(), HashSet::default());
    for op in pass.ir.root().post_order(pass.ir) {
        let ir = &*pass.ir;
        let inserts = |op: Op| op.is::<tensor::InsertSlice>(ir) || op.is::<tensor::ParallelInsertSlice>(ir);
        if !op.is_erased(ir) && (inserts(op) || op.is::<bufferization::MaterializeInDestination>(ir)) {
            eliminate(&mut pass.rewriter(op), op, &mut dominance, &mut followed);
        }
    }
    Ok(())
}

fn eliminate(b: &mut Builder, insertion: Op, dominance: &mut Dominance, followed: &mut HashSet<Value>) -> Option<()> {
    let mut start = insertion.operand_use(b, 0);
    while followed.insert(start.value(b))
        && let Some(earlier) = destination(b, start.value(b))
    {
        start = earlier;
    }
    let (empty, user, whole) = (start.value(b).defined_by::<tensor::Empty>(b)?, start.user(b), insertion.operand(b, 1));
    let is_ready = insertion.operands(b)[1..].iter().all(|&needed| dominance.is_available(b, needed, user));
    let ty = Some(start.value(b).ty(b)).filter(|_| is_ready && user != insertion)?;
    b.move_before(user);
    let place = match (Slice::of(b, insertion), insertion.cast::<bufferization::MaterializeInDestination>(b)) {
        (Some(slice), _) => tensor::slice_as(b, whole, &slice, ty.shape(b.cx)),
        (_, Some(into)) if whole.ty(b).is_memref(b) => {
            // Only one tensor may claim a buffer for itself.
            let claimed = Some(whole.ty(b)).filter(|memref| into.restrict(b) && memref.is_ranked(b))?;
            let like = Type::tensor(b, claimed.shape(b), claimed.element(b));
            let view = bufferization::ToTensor::build(b, like, whole);
            view.set_restrict(b, true);
            view.set_writable(b, true);
            into.set_restrict(b, false);
            view.result(b)
        }
        _ => whole,
    };
    let place = tensor::cast_to(b, ty, place);
    start.set(b, place);
    empty.is_unused(b).then(|| empty.erase(b))
}
