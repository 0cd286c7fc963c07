//! Spreading what is known of sizes between an op's operands, its results and the casts around it.

use super::*;

/// Makes `sources`, cast to `types`, the operands of `op`, and casts its results back. Sizes that disagree are undefined
/// behaviour behind a cast, but invalid in plain sight, so the op then stays as it is.
fn retype(op: Op, rw: &mut Rewriter, sources: &[Value], types: &[Type]) -> Option<()> {
    let (old, results) = (op.operands(rw).to_vec(), op.results(rw));
    rw.move_before(op);
    let operands: Values = sources.iter().zip(types).map(|(&source, &ty)| tensor::cast_to(rw, ty, source)).collect();
    op.set_operands(rw, &operands);
    if verify::structure(op, rw).is_err() {
        op.set_operands(rw, &old);
        for (operand, _) in operands.iter().zip(sources).filter(|(operand, source)| operand != source) {
            operand.defining_op(rw)?.erase(rw);
        }
        return None;
    }
    for (result, output) in results.into_iter().zip(outputs(rw, op)).rev() {
        let ty = output.ty(rw);
        shaped::refine_result(result, rw, ty);
    }
    Some(())
}

fn before_casts(ir: &Body, op: Op) -> Values {
    op.operands(ir).iter().map(|&operand| tensor::before_forgetful_cast(ir, operand).unwrap_or(operand)).collect()
}

/// Uses the tensors from before casts that forget sizes, and casts the results instead.
pub fn pull_in_tensor_casts(op: Op, rw: &mut Rewriter) -> Option<()> {
    let sources = Some(before_casts(rw, op)).filter(|new| new[..] != *op.operands(rw) && sizes_may_differ(op, rw))?;
    let types = rw.types_of(&sources);
    retype(op, rw, &sources, &types)
}

/// `types`, where each dimension has the size that any of them gives its loop.
fn spread_sizes(nest: &Structured, cx: &Context, types: &[Type]) -> Option<Types> {
    let dims = |map: &AffineMap| map.as_dims().filter(|_| map.is_projected_permutation(false));
    let dims: Vec<Vec<usize>> = nest.maps.iter().map(dims).collect::<Option<_>>()?;
    let mut sizes = vec![DYNAMIC; nest.iterators.len()];
    for (&dim, &size) in dims.iter().zip(types).flat_map(|(dims, ty)| dims.iter().zip(ty.shape(cx))) {
        sizes[dim] = terrace_ir::compatible_sizes(sizes[dim], size).then(|| size.max(sizes[dim]))?;
    }
    let refine = |(dims, &ty): (&Vec<usize>, &Type)| match ty.is_tensor(cx) {
        true => ty.with_shape(cx, &dims.iter().map(|&dim| sizes[dim]).collect::<Vec<_>>()),
        false => ty,
    };
    Some(dims.iter().zip(types).map(refine).collect())
}

pub fn share_static_sizes(op: Op, rw: &mut Rewriter) -> Option<()> {
    let types = op.operand_types(rw);
    types.iter().any(|ty| ty.is_tensor(rw) && !ty.has_static_shape(rw)).then_some(())?;
    let known = rw.types_of(&before_casts(rw, op));
    let better = spread_sizes(&Structured::of(rw, op)?, rw.cx, &known).filter(|better| *better != types)?;
    let sources = op.operands(rw).to_vec();
    retype(op, rw, &sources, &better)
}

/// An op's output has the sizes that a cast of its result promises.
pub fn cast_of_result(cast: tensor::Cast, rw: &mut Rewriter) -> Option<()> {
    let (result, ty) = (cast.source(rw), cast.dest(rw).ty(rw));
    let ValueDef::Result(op, position) = result.def(rw) else { return None };
    // A cast that may not run promises nothing.
    let is_promise =
        op.block(rw) == cast.block(rw) && ty != result.ty(rw) && tensor::knows_as_much(rw, ty, result.ty(rw));
    let nest = is_promise.then(|| Structured::of(rw, op))??;
    let (sources, mut types) = (op.operands(rw).to_vec(), op.operand_types(rw));
    types[nest.inputs.len() + position] = ty;
    if !sizes_may_differ(op, rw) {
        types = spread_sizes(&nest, rw.cx, &types)?;
    }
    retype(op, rw, &sources, &types)?;
    cast.replace(rw, &[result]);
    Some(())
}
