//! Patterns of the tensor ops. Most move what is known of a shape into a type, and leave a cast for the next op.

pub mod pads;
pub mod slices;

use super::*;
use crate::arith;
use crate::shaped::replace_with_cast;
use terrace_rewrite::Rewriter;

/// For an op whose operands are the dynamic sizes of its result.
pub fn constant_sizes(op: Op, rw: &mut Rewriter) -> Option<()> {
    shaped::move_constant_sizes(op, rw, Field::Operand(0))
}

pub fn cast_of_empty(op: Cast, rw: &mut Rewriter) -> Option<()> {
    let (source, ty) = (op.source(rw).defined_by::<Empty>(rw)?, op.dest(rw).ty(rw));
    let sizes = mixed::join(op.source(rw).ty(rw).shape(rw), &source.dynamic_sizes(rw));
    let open = sizes.into_iter().zip(ty.ranked_shape(rw)?).filter(|(_, size)| **size == DYNAMIC);
    let (numbers, values) = mixed::split(&open.map(|(size, _)| size).collect::<Vec<_>>());
    (numbers.len() == values.len()).then_some(())?;
    let better = empty(rw, ty, &values);
    replace_with_cast(*op, rw, better)
}

pub fn extract_of_generate(op: Extract, rw: &mut Rewriter) -> Option<()> {
    let generate = op.tensor(rw).defined_by::<Generate>(rw).filter(|generate| generate.has_no_effects(rw))?;
    let (body, indices) = (generate.body(rw).entry(rw), op.indices(rw));
    let element = rw.copy_block_body(body, &indices);
    op.replace(rw, &element);
    Some(())
}

/// Converts the one element that is wanted, rather than all.
pub fn extract_of_index_cast(op: Extract, rw: &mut Rewriter) -> Option<()> {
    let source = op.tensor(rw).defined_by::<arith::IndexCast>(rw)?.operand(rw, 0);
    let (indices, ty) = (op.indices(rw), op.result(rw).ty(rw));
    let element = extract(rw, source, &indices);
    let converted = arith::index_cast(rw, ty, element);
    op.replace(rw, &[converted]);
    Some(())
}

/// An insertion works on the tensor from before a cast that forgets sizes.
pub fn insert_into_cast(op: Insert, rw: &mut Rewriter) -> Option<()> {
    let dest = before_forgetful_cast(rw, op.dest(rw))?;
    let (scalar, indices) = (op.scalar(rw), op.indices(rw));
    let inserted = insert(rw, scalar, dest, &indices);
    replace_with_cast(*op, rw, inserted)
}

pub fn dim_of_reshape(op: Dim, rw: &mut Rewriter) -> Option<()> {
    let (sizes, dim) = (op.source(rw).defined_by::<Reshape>(rw)?.shape(rw), op.index(rw));
    let size = extract(rw, sizes, &[dim]);
    let size = shaped::as_index(rw, size);
    op.replace(rw, &[size]);
    Some(())
}

pub fn collapse_of_cast(op: CollapseShape, rw: &mut Rewriter) -> Option<()> {
    let (source, groups) = (before_forgetful_cast(rw, op.src(rw))?, op.reassociation(rw));
    let collapsed = collapse(rw, source, &groups);
    replace_with_cast(*op, rw, collapsed)
}

/// Where a cast forgot the size of a group, and all sizes in the group are constant, they become static.
pub fn expansion_of_cast(op: ExpandShape, rw: &mut Rewriter) -> Option<()> {
    let (cx, source) = (rw.cx, op.src(rw));
    let known = before_forgetful_cast(rw, source)?.ty(rw).shape(cx);
    let (groups, old) = (op.reassociation(rw), op.sizes(rw));
    let mut sizes = old.clone();
    for (group, &whole) in groups.iter().zip(known).filter(|(_, whole)| **whole != DYNAMIC) {
        let numbers = group.iter().map(|&dim| old[dim].constant(rw).filter(|&size| size >= 0));
        if numbers.clone().try_fold(1i64, |product, size| product.checked_mul(size?)) == Some(whole) {
            group.iter().zip(numbers.flatten()).for_each(|(&dim, size)| sizes[dim] = size.into());
        }
    }
    (sizes != old).then_some(())?;
    let ty = source.ty(rw).with_shape(cx, &reshape::collapsed_shape(&mixed::split(&sizes).0, &groups));
    let source = cast_to(rw, ty, source);
    let expanded = expand(rw, source, &groups, &sizes);
    replace_with_cast(*op, rw, expanded)
}

/// A static reshape of a `splat` or a `from_elements` is the same op in the new shape.
pub fn reshape_of_elements(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (source, ty) = (op.operand(rw, 0).defining_op(rw)?, op.result(rw, 0).ty(rw));
    let is_static = ty.has_static_shape(rw) && op.operand(rw, 0).ty(rw).has_static_shape(rw);
    (is_static && (source.is::<Splat>(rw) || source.is::<FromElements>(rw))).then_some(())?;
    let reshaped = rw.copy(source, &mut Mapping::default()).result(rw, 0);
    reshaped.set_type(rw, ty);
    replace_with_cast(op, rw, reshaped)
}

pub fn concat_of_one(op: Concat, rw: &mut Rewriter) -> Option<()> {
    let [only] = op.inputs(rw)[..] else { return None };
    replace_with_cast(*op, rw, only)
}

/// Tensors that are joined agree in their other sizes, so all can have those that one knows. So can the result.
pub fn concat_of_known_sizes(op: Concat, rw: &mut Rewriter) -> Option<()> {
    let (cx, inputs, along, ty) = (rw.cx, op.inputs(rw), op.dim(rw) as usize, op.result(rw).ty(rw));
    let types = op.operand_types(rw);
    let sizes = |dim: usize| types.iter().map(move |ty| ty.shape(cx)[dim]);
    let joined = |dim| if dim == along { sizes(dim).reduce(terrace_ir::dynamic_add) } else { sizes(dim).max() };
    let shape: Vec<i64> = (0..ty.rank(cx)).filter_map(joined).collect();
    let better = |input: &Type| {
        let mut own = shape.clone();
        own[along] = input.shape(cx)[along];
        input.with_shape(cx, &own)
    };
    let (wanted, result) = (types.iter().map(better).collect::<Types>(), shaped::refined(cx, ty, &shape));
    (wanted != types || result != ty).then_some(())?;
    let inputs: Values = inputs.into_iter().zip(wanted).map(|(input, ty)| cast_to(rw, ty, input)).collect();
    op.set_operands(rw, &inputs);
    shaped::refine_result(op.result(rw), rw, result);
    Some(())
}
