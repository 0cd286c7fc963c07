use super::Extents;
use super::ops::*;
use terrace_ir::prelude::*;

fn size(f: &Folder, value: Value) -> Option<i64> {
    Index::read(f, f.constant(value)?)
}

fn extents(f: &Folder, value: Value) -> Option<Vec<i64>> {
    Extents::read(f, f.constant(value)?)
}

fn known_shapes(op: Op, f: &Folder) -> Option<Vec<Vec<i64>>> {
    op.operands(f).iter().map(|&shape| extents(f, shape)).collect()
}

fn to_size(f: &Folder, size: i64) -> Option<Folded> {
    Some(Attr::index(f.cx, size).into())
}

fn to_shape(f: &Folder, extents: Vec<i64>) -> Option<Folded> {
    Some(Extents::make(f.cx, extents).into())
}

/// `value` in place of the op's result, if it is of that type.
fn forward(op: Op, f: &Folder, value: Value) -> Option<Folded> {
    (value.ty(f) == op.result(f, 0).ty(f)).then_some(value.into())
}

fn all_same<T: PartialEq>(items: &[T]) -> bool {
    items.windows(2).all(|pair| pair[0] == pair[1])
}

pub fn add(op: Add, f: &mut Folder) -> Option<Folded> {
    match size(f, op.rhs(f))? {
        0 => forward(*op, f, op.lhs(f)),
        rhs => to_size(f, size(f, op.lhs(f))?.checked_add(rhs)?),
    }
}

pub fn mul(op: Mul, f: &mut Folder) -> Option<Folded> {
    to_size(f, size(f, op.lhs(f))?.checked_mul(size(f, op.rhs(f))?)?)
}

pub fn div(op: Div, f: &mut Folder) -> Option<Folded> {
    to_size(f, f.int(op.lhs(f))?.floor_sdiv(f.int(op.rhs(f))?)?.to_i64()?)
}

pub fn of_equals(op: Op, f: &mut Folder) -> Option<Folded> {
    forward(op, f, op.operand(f, 0)).filter(|_| all_same(op.operands(f)))
}

pub fn concat(op: Concat, f: &mut Folder) -> Option<Folded> {
    to_shape(f, known_shapes(*op, f)?.concat())
}

pub fn split_at(op: SplitAt, f: &mut Folder) -> Option<Folded> {
    let (shape, index) = (extents(f, op.operand(f))?, size(f, op.index(f))?);
    let position = if index < 0 { index + shape.len() as i64 } else { index };
    let (head, tail) = shape.split_at_checked(position.try_into().ok()?)?;
    Some(Folded::Each(vec![to_shape(f, head.into())?, to_shape(f, tail.into())?]))
}

pub fn any(op: AnyOf, f: &mut Folder) -> Option<Folded> {
    f.constant(*op.inputs(f).last()?).map(Folded::from)
}

pub fn broadcast_all(shapes: Vec<Vec<i64>>) -> Option<Vec<i64>> {
    let mut result = vec![1; shapes.iter().map(Vec::len).max()?];
    for shape in shapes {
        for (joint, extent) in result.iter_mut().rev().zip(shape.into_iter().rev()).filter(|pair| pair.1 != 1) {
            *joint = (*joint == 1 || *joint == extent).then_some(extent)?;
        }
    }
    Some(result)
}

pub fn broadcast(op: Broadcast, f: &mut Folder) -> Option<Folded> {
    match op.shapes(f)[..] {
        [only] => forward(*op, f, only),
        _ => to_shape(f, broadcast_all(known_shapes(*op, f)?)?),
    }
}

/// The extents of a shape, as far as a constant or a type tells them.
fn sizes(f: &Folder, shape: Value) -> Option<Vec<i64>> {
    extents(f, shape).or_else(|| Some(shape.defined_by::<ShapeOf>(f)?.arg(f).ty(f).ranked_shape(f)?.into()))
}

/// A dynamic size is sure to go only with sizes of 1.
fn surely_broadcast(shapes: Vec<Vec<i64>>) -> bool {
    (0..shapes.iter().map(Vec::len).max().unwrap_or(0)).all(|from_end| {
        let sizes = shapes.iter().filter_map(|shape| shape.iter().rev().nth(from_end).copied());
        let sizes: Vec<_> = sizes.filter(|&size| size != 1).collect();
        sizes.len() < 2 || all_same(&sizes) && sizes[0] != DYNAMIC
    })
}

/// Folds only to true: a constraint that fails must stay, to fail at run time.
pub fn broadcastable(op: Op, f: &mut Folder) -> Option<Folded> {
    let is_scalar = |&shape: &Value| sizes(f, shape).is_some_and(|extents| extents.is_empty());
    let others: Values = op.operands(f).iter().copied().filter(|shape| !is_scalar(shape)).collect();
    let holds = all_same(&others)
        || others.iter().map(|&shape| sizes(f, shape)).collect::<Option<Vec<_>>>().is_some_and(surely_broadcast);
    holds.then(|| Attr::bool(true).into())
}

fn are_equal(op: Op, f: &Folder) -> Option<bool> {
    if all_same(op.operands(f)) { Some(true) } else { known_shapes(op, f).map(|shapes| all_same(&shapes)) }
}

pub fn shape_eq(op: ShapeEq, f: &mut Folder) -> Option<Folded> {
    Some(Attr::bool(are_equal(*op, f)?).into())
}

pub fn cstr_eq(op: CstrEq, f: &mut Folder) -> Option<Folded> {
    are_equal(*op, f)?.then(|| Attr::bool(true).into())
}

pub fn assuming_all(op: AssumingAll, f: &mut Folder) -> Option<Folded> {
    let passing: Vec<_> = op.inputs(f).iter().map(|&witness| f.constant(witness)?.as_bool()).collect();
    let fails = passing.contains(&Some(false));
    (fails || !passing.contains(&None)).then(|| Attr::bool(!fails).into())
}

pub fn shape_of(op: ShapeOf, f: &mut Folder) -> Option<Folded> {
    let ty = op.arg(f).ty(f);
    to_shape(f, ty.ranked_shape(f).filter(|shape| !shape.contains(&DYNAMIC) && !ty.is_scalable(f))?.into())
}

pub fn rank(op: Rank, f: &mut Folder) -> Option<Folded> {
    let of_type = || Some(op.shape(f).defined_by::<ShapeOf>(f)?.arg(f).ty(f).ranked_shape(f)?.len());
    to_size(f, extents(f, op.shape(f)).map(|extents| extents.len()).or_else(of_type)? as i64)
}

pub fn num_elements(op: NumElements, f: &mut Folder) -> Option<Folded> {
    to_size(f, extents(f, op.shape(f))?.into_iter().try_fold(1, i64::checked_mul)?)
}

fn extent_at(f: &Folder, shape: &[i64], position: Value) -> Option<Folded> {
    to_size(f, *shape.get(usize::try_from(size(f, position)?).ok()?).filter(|&&extent| extent != DYNAMIC)?)
}

pub fn get_extent(op: GetExtent, f: &mut Folder) -> Option<Folded> {
    extent_at(f, &extents(f, op.shape(f))?, op.dim(f))
}

pub fn dim(op: Dim, f: &mut Folder) -> Option<Folded> {
    let ty = op.value(f).ty(f);
    extent_at(f, ty.ranked_shape(f).filter(|_| !ty.is_scalable(f))?, op.index(f))
}

pub fn from_extents(op: FromExtents, f: &mut Folder) -> Option<Folded> {
    to_shape(f, op.extents(f).iter().map(|&extent| size(f, extent)).collect::<Option<_>>()?)
}

/// For an op whose operand and result spell a constant alike.
pub fn same_constant(op: Op, f: &mut Folder) -> Option<Folded> {
    let input = op.operand(f, 0);
    f.constant(input).map(Folded::from).or_else(|| forward(op, f, input))
}

pub fn same_size(op: Op, f: &mut Folder) -> Option<Folded> {
    same_constant(op, f).or_else(|| {
        let inner =
            op.operand(f, 0).defining_op(f).filter(|inner| inner.is::<IndexToSize>(f) || inner.is::<SizeToIndex>(f))?;
        forward(op, f, inner.operand(f, 0))
    })
}
