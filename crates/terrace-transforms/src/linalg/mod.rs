//! Passes into, within and out of `linalg`.

mod decompose;
mod elementwise;
mod loops;
mod nest;
mod unit_dims;

pub use decompose::DECOMPOSE_LINALG;
pub use elementwise::LINALG_FUSE_ELEMENTWISE_OPS;
pub use loops::{
    CONVERT_LINALG_TO_AFFINE_LOOPS, CONVERT_LINALG_TO_LOOPS, CONVERT_LINALG_TO_PARALLEL_LOOPS, LoopKind, to_loops,
};
pub use unit_dims::LINALG_FOLD_UNIT_EXTENT_DIMS;

use terrace_dialects::linalg::{self, IteratorType, Structured};
use terrace_dialects::mixed::Slice;
use terrace_dialects::tensor;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, Rewriter, pass, patterns};

pass! {
    /// Spells out each named op of `linalg` as a `linalg.generic`.
    pub static LINALG_GENERALIZE_NAMED_OPS = "linalg-generalize-named-ops" on any, generalize_all
}

pass! {
    /// Turns ops such as `arith.addf` on ranked tensors into `linalg.generic`.
    pub static CONVERT_ELEMENTWISE_TO_LINALG = "convert-elementwise-to-linalg" on any, convert_elementwise
}

pass! {
    /// Turns each `tensor.pad` into a filled tensor with the source inserted.
    pub static CONVERT_TENSOR_TO_LINALG = "convert-tensor-to-linalg" on any, convert_pads
}

/// Turns the ops on tensors that stand for loop nests, but are not structured ops, into such ops.
pub(crate) fn to_loop_nests(pass: &mut PassContext) -> Result<()> {
    decompose::run(pass)?;
    convert_elementwise(pass)
}

fn generalize_all(pass: &mut PassContext) -> Result<()> {
    pass.apply(patterns![any => generalize])
}

fn generalize(op: Op, rw: &mut Rewriter) -> Option<()> {
    let nest = Structured::of(rw, op).filter(|_| !op.is::<linalg::Generic>(rw))?;
    let (inputs, outputs) = (&nest.inputs, &nest.outputs);
    let generic = linalg::build_generic(rw, inputs, outputs, &nest.maps, &nest.iterators, |b, elements| {
        b.copy_block_body(nest.body, elements)
    });
    let results = generic.results(rw);
    op.replace(rw, &results);
    Some(())
}

fn convert_elementwise(pass: &mut PassContext) -> Result<()> {
    for op in pass.ir.root().post_order(pass.ir) {
        elementwise(op, &mut pass.rewriter(op));
    }
    Ok(())
}

fn elementwise(op: Op, b: &mut Builder) -> Option<()> {
    op.has(b, Traits::Elementwise).then_some(())?;
    let (operands, types) = (op.operands(b).to_vec(), op.result_types(b));
    let model = *operands.iter().find(|operand| operand.ty(b).is_tensor(b))?;
    let is_ranked = |ty: &Type| !ty.is_tensor(b) || ty.is_ranked(b);
    (op.operand_types(b).iter().chain(&types).all(is_ranked) && op.regions(b).is_empty()).then_some(())?;
    let output = |b: &mut Builder, ty: Type| {
        operands.iter().copied().find(|operand| operand.ty(b) == ty).unwrap_or_else(|| {
            let sizes = tensor::sizes(b, model);
            let empty = tensor::empty_of(b, &sizes, ty.element(b));
            tensor::cast_to(b, ty, empty)
        })
    };
    let outputs: Values = types.iter().map(|&ty| output(b, ty)).collect();
    let rank = model.ty(b).rank(b);
    let map = |value: &Value| AffineMap::projection(rank as u32, 0..if value.ty(b).is_tensor(b) { rank } else { 0 });
    let maps: Vec<AffineMap> = operands.iter().chain(&outputs).map(map).collect();
    let generic =
        linalg::build_generic(b, &operands, &outputs, &maps, &vec![IteratorType::Parallel; rank], |b, elements| {
            let mut state = op.state(b);
            state.operands = elements[..operands.len()].into();
            state.result_types = b.types_of(&elements[operands.len()..]);
            b.create(state).results(b)
        });
    let results = generic.results(b);
    op.replace(b, &results);
    Some(())
}

fn convert_pads(pass: &mut PassContext) -> Result<()> {
    pass.for_each(|op: tensor::Pad, rw| {
        let (ty, source, (low, high)) = (op.result(rw).ty(rw), op.source(rw), op.widths(rw));
        let (inner, dims) = (tensor::sizes(rw, source), 0..ty.rank(rw));
        let open: Vec<usize> = dims.filter(|&dim| ty.shape(rw)[dim] == DYNAMIC).collect();
        let size = |dim: usize| inner[dim].plus(rw, low[dim]).plus(rw, high[dim]).to_value(rw);
        let sizes: Values = open.into_iter().map(size).collect();
        let filled = match op.filler(rw) {
            Some(filler) => {
                let inside = filler.defining_op(rw).filter(|_| filler.is_defined_inside(rw, *op));
                if let Some(constant) = inside {
                    constant.move_to(rw, Point::Before(*op));
                }
                let empty = tensor::empty(rw, ty, &sizes);
                linalg::build_fill(rw, filler, empty).result(rw, 0)
            }
            None => {
                let generate = tensor::Generate::build(rw, ty, &sizes);
                let (from, to) = (op.region(rw), generate.body(rw));
                from.move_blocks_to(rw, to, None);
                generate.result(rw)
            }
        };
        let slice = Slice::new(low, inner);
        let known = source.ty(rw).with_shape(rw, &slice.shape());
        let source = tensor::cast_to(rw, known, source);
        let padded = tensor::insert_into(rw, source, filled, &slice);
        op.replace(rw, &[padded]);
        Ok(())
    })
}
