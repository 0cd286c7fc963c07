//! What the ops on tensors and those on memrefs have in common.

use crate::mixed::{self, Mixed};
use crate::{arith, memref, tensor};
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// The size of a dimension of a ranked tensor or memref.
pub fn size(b: &mut Builder, source: Value, dim: usize) -> Mixed {
    let ty = source.ty(b);
    if let Some(&known) = ty.shape(b).get(dim).filter(|&&size| size != DYNAMIC) {
        return known.into();
    }
    let index = arith::constant_index(b, dim as i64);
    let size = if ty.is_memref(b) { memref::dim(b, source, index) } else { tensor::dim(b, source, index) };
    let size = b.fold(size);
    if let Some(constant) = index.defining_op(b).filter(|_| index.is_unused(b)) {
        constant.erase(b);
    }
    size.into()
}

/// The sizes of all dimensions of a ranked tensor or memref.
pub fn sizes(b: &mut Builder, source: Value) -> Vec<Mixed> {
    (0..source.ty(b).rank(b)).map(|dim| size(b, source, dim)).collect()
}

/// The sizes that the type of a ranked tensor or memref leaves open.
pub fn dynamic_sizes(b: &mut Builder, source: Value) -> Values {
    mixed::split(&sizes(b, source)).1
}

pub(crate) fn verify_dynamic_sizes(ir: &Body, ty: Type, given: usize) -> Result<()> {
    let wanted = ty.shape(ir).iter().filter(|&&size| size == DYNAMIC).count();
    ensure!(given == wanted, "needs {wanted} sizes for {}, not {given}", ty.show(ir));
    Ok(())
}

pub(crate) fn verify_indices(ir: &Body, source: Value, given: usize) -> Result<()> {
    let ty = source.ty(ir);
    ensure!(given == ty.rank(ir), "needs {} indices for {}, not {given}", ty.rank(ir), ty.show(ir));
    Ok(())
}

/// Checks a reshape whose second operand holds the new sizes.
pub(crate) fn verify_reshape(op: Op, ir: &Body) -> Result<()> {
    let [source, sizes, result] = [op.operand(ir, 0), op.operand(ir, 1), op.result(ir, 0)].map(|value| value.ty(ir));
    ensure!(source.element(ir) == result.element(ir), "cannot change the type of the elements");
    let rank = result.rank(ir) as i64;
    ensure!(!result.is_ranked(ir) || sizes.shape(ir) == [rank], "needs exactly {rank} sizes, not {}", sizes.show(ir));
    Ok(())
}

/// The dimension that a `dim` op asks for, if that is constant and exists.
pub(crate) fn queried_dim(ir: &Body, op: Op) -> Option<usize> {
    let dim = usize::try_from(op.operand(ir, 1).constant_i64(ir)?).ok()?;
    (dim < op.operand(ir, 0).ty(ir).rank(ir)).then_some(dim)
}

/// Folds a `dim` op, where `sizes_of` knows the sizes that some ops give their results.
pub(crate) fn fold_dim(f: &Folder, op: Op, sizes_of: fn(&Body, Op) -> Option<Vec<Mixed>>) -> Option<Folded> {
    let (source, dim) = (op.operand(f, 0), queried_dim(f, op)?);
    let size = match source.ty(f).shape(f)[dim] {
        DYNAMIC => *sizes_of(f, source.defining_op(f)?)?.get(dim)?,
        size => size.into(),
    };
    Some(match size {
        Mixed::Static(size) => Attr::index(f.cx, size).into(),
        Mixed::Dynamic(size) => size.into(),
    })
}

pub(crate) fn fold_rank(op: Op, f: &mut Folder) -> Option<Folded> {
    Some(Attr::index(f.cx, op.operand(f, 0).ty(f).ranked_shape(f)?.len() as i64).into())
}

/// Makes `op` look past each cast of kind `Cast` among its operands whose source and result types `accepts` accepts.
pub(crate) fn skip_casts<Cast: OpView>(
    f: &mut Folder,
    op: Op,
    accepts: fn(&Context, Type, Type) -> bool,
) -> Option<Folded> {
    let mut folded = None;
    for index in 0..op.operands(f).len() {
        let operand = op.operand(f, index);
        if let Some(source) = operand.defined_by::<Cast>(f).map(|cast| cast.operand(f, 0))
            && accepts(f.cx, source.ty(f), operand.ty(f))
        {
            op.set_operand(f, index, source);
            folded = Some(Folded::InPlace);
        }
    }
    folded
}

/// `ty` with the sizes that are static in `shape`, and with its layout or encoding.
pub(crate) fn refined(cx: &Context, ty: Type, shape: &[i64]) -> Type {
    let shape: Vec<i64> = ty.shape(cx).iter().zip(shape).map(|(&own, &other)| own.max(other)).collect();
    match *ty.data(cx) {
        TypeData::MemRef { element, layout, space, .. } => {
            Type::new(cx, TypeData::MemRef { shape: shape.into(), element, layout, space })
        }
        _ => ty.with_shape(cx, &shape),
    }
}

fn cast_to(b: &mut Builder, ty: Type, source: Value) -> Value {
    if ty.is_memref(b) { memref::cast_to(b, ty, source) } else { tensor::cast_to(b, ty, source) }
}

/// Replaces the result of `op` with `better`, cast to the old type.
pub(crate) fn replace_with_cast(op: Op, rw: &mut Rewriter, better: Value) -> Option<()> {
    let ty = op.result(rw, 0).ty(rw);
    let cast = cast_to(rw, ty, better);
    op.replace(rw, &[cast]);
    Some(())
}

/// Gives a result a type that knows more, and its users a cast to the old one.
pub(crate) fn refine_result(result: Value, b: &mut Builder, ty: Type) {
    let (old, point) = (result.ty(b), Point::after_def(b, result));
    if old != ty {
        result.set_type(b, ty);
        let cast = cast_to(&mut b.at(point), old, result);
        result.replace_uses_if(b, cast, |ir, usage| Some(usage.user(ir)) != cast.defining_op(ir));
    }
}

/// Moves the constants among the dynamic sizes of an op's result, which `field` holds, into its type.
pub(crate) fn move_constant_sizes(op: Op, rw: &mut Rewriter, field: Field) -> Option<()> {
    let (ty, sizes) = (op.result(rw, 0).ty(rw), op.group(rw, field));
    sizes.iter().any(|size| size.constant_i64(rw).is_some_and(|size| size >= 0)).then_some(())?;
    let fold = |size: Mixed| size.constant(rw).filter(|&size| size >= 0).map_or(size, Mixed::Static);
    let (shape, open) = mixed::split(&mixed::join(ty.shape(rw), &sizes).into_iter().map(fold).collect::<Vec<_>>());
    let (copy, known) = (rw.copy(op, &mut Mapping::default()), refined(rw, ty, &shape));
    let result = copy.result(rw, 0);
    copy.set_group(rw, field, &open);
    result.set_type(rw, known);
    replace_with_cast(op, rw, result)
}

/// Whether the two are one value, or equal constants.
pub(crate) fn same_scalar(ir: &Body, left: Value, right: Value) -> bool {
    left == right || left.constant(ir).is_some_and(|constant| right.constant(ir) == Some(constant))
}

pub(crate) fn as_index(b: &mut Builder, size: Value) -> Value {
    if size.ty(b).is_index() { size } else { arith::index_cast(b, Type::INDEX, size) }
}
