use super::*;

/// Whether a dense constant can have this type.
fn holds_numbers(cx: &Context, ty: Type) -> bool {
    let element = ty.element(cx);
    ty.has_static_shape(cx)
        && (element.is_int_or_index(cx) || element.is_float(cx) || element.complex_part(cx).is_some())
}

/// A constant integer, float or complex number, as opposed to poison, say.
fn number(f: &Folder, value: Value) -> Option<Attr> {
    f.constant(value)
        .filter(|attr| matches!(attr.data(f), AttrData::Int(..) | AttrData::Float(..) | AttrData::Array(_)))
}

pub fn splat(op: Splat, f: &mut Folder) -> Option<Folded> {
    let ty = Some(op.aggregate(f).ty(f)).filter(|&ty| holds_numbers(f, ty))?;
    Some(number(f, op.input(f))?.splat(f.cx, ty).into())
}

pub fn from_elements(op: FromElements, f: &mut Folder) -> Option<Folded> {
    let ty = Some(op.result(f).ty(f)).filter(|&ty| holds_numbers(f, ty))?;
    let elements: Vec<Attr> = op.elements(f).into_iter().map(|value| number(f, value)).collect::<Option<_>>()?;
    Some(Attr::dense_elements(f.cx, ty, elements).into())
}

/// The sizes that an op gives its result.
fn sizes_of(ir: &Body, op: Op) -> Option<Vec<Mixed>> {
    let shape = op.result(ir, 0).ty(ir).shape(ir);
    if op.is::<Empty>(ir) || op.is::<Generate>(ir) || op.is::<Splat>(ir) {
        return Some(mixed::join(shape, &op.operands(ir)[op.def(ir).operands.len() - 1..]));
    }
    if let Some(expand) = op.cast::<ExpandShape>(ir) {
        return Some(expand.sizes(ir));
    }
    if let Some(allocation) = op.cast::<crate::bufferization::AllocTensor>(ir) {
        return allocation.copy(ir).is_none().then(|| mixed::join(shape, &allocation.dynamic_sizes(ir)));
    }
    let slice = op.cast::<ExtractSlice>(ir)?.slice(ir);
    Some(slice.kept_dims(shape)?.into_iter().map(|dim| slice.sizes[dim]).collect())
}

pub fn dim(op: Op, f: &mut Folder) -> Option<Folded> {
    shaped::fold_dim(f, op, sizes_of)
        .or_else(|| shaped::skip_casts::<Cast>(f, op, |cx, from, _| from.rank(cx) > 0))
        .or_else(|| {
            let dest = destination_of(f, op.operand(f, 0))?;
            op.set_operand(f, 0, dest);
            Some(Folded::InPlace)
        })
}

/// The tensor of which `result` is an updated copy.
pub fn destination_of(ir: &Body, result: Value) -> Option<Value> {
    let op = result.defining_op(ir)?;
    if let Some(position) = op.results(ir).iter().position(|&other| other == result)
        && let Some(&output) = crate::linalg::outputs(ir, op).get(position)
    {
        return Some(output);
    }
    if let (Some(forall), ValueDef::Result(_, position)) = (op.cast::<crate::scf::Forall>(ir), result.def(ir)) {
        return Some(forall.outputs(ir)[position]);
    }
    (op.is::<Insert>(ir) || op.is::<InsertSlice>(ir) || op.is::<crate::vector::TransferWrite>(ir))
        .then(|| op.operand(ir, 1))
}

/// The position of an element among all, if its indices are constant and in bounds.
fn flat_index(f: &Folder, shape: &[i64], indices: &[Value]) -> Option<usize> {
    let step = |flat: i64, (&size, &index): (&i64, &Value)| {
        let index = f.constant(index)?.as_i64(f).filter(|index| (0..size).contains(index))?;
        flat.checked_mul(size)?.checked_add(index)
    };
    usize::try_from(shape.iter().zip(indices).try_fold(0, step)?).ok()
}

pub fn extract(op: Extract, f: &mut Folder) -> Option<Folded> {
    let (tensor, indices) = (op.tensor(f), op.indices(f));
    let position = || flat_index(f, tensor.ty(f).shape(f), &indices);
    if let Some(dense) = f.constant(tensor).and_then(|constant| constant.as_dense(f.cx)) {
        let position = if dense.is_splat() { 0 } else { position()? };
        return (!dense.is_empty()).then(|| dense.element(f.cx, position).into());
    }
    let source = tensor.defining_op(f)?;
    if source.is::<FromElements>(f) {
        return Some(source.operand(f, position()?).into());
    }
    if source.is::<Splat>(f) || source.cast::<Insert>(f).is_some_and(|insert| insert.indices(f) == indices) {
        return Some(source.operand(f, 0).into());
    }
    shaped::skip_casts::<Cast>(f, *op, |cx, from, _| from.is_ranked(cx))
}

pub fn insert(op: Insert, f: &mut Folder) -> Option<Folded> {
    (f.constant(op.dest(f))?.as_scalar(f) == Some(number(f, op.scalar(f))?)).then(|| op.dest(f).into())
}

/// The source, if it has the result's type.
fn unchanged(op: Op, ir: &Body) -> Option<Folded> {
    let source = op.operand(ir, 0);
    (source.ty(ir) == op.result(ir, 0).ty(ir)).then(|| source.into())
}

/// The constant source in the shape of the result, if it is a splat or `whole` says that all elements are kept.
fn reshaped_constant(op: Op, f: &Folder, whole: bool) -> Option<Folded> {
    let ty = op.result(f, 0).ty(f);
    let dense = f.constant(op.operand(f, 0))?.as_dense(f.cx)?;
    let fits = ty.has_static_shape(f) && (dense.is_splat() || whole) && ty.element_count(f) != Some(0);
    fits.then(|| Attr::dense(f.cx, ty, dense.bytes().clone()).into())
}

pub fn extract_slice(op: ExtractSlice, f: &mut Folder) -> Option<Folded> {
    let (source, slice) = (op.source(f), op.slice(f));
    let whole = || slice.covers(f, source.ty(f).shape(f)).then(|| unchanged(*op, f))?;
    reshaped_constant(*op, f, false).or_else(whole).or_else(|| {
        let insert = source.defined_by::<InsertSlice>(f).filter(|insert| insert.slice(f) == slice)?;
        (insert.source(f).ty(f) == op.result(f).ty(f)).then(|| insert.source(f).into())
    })
}

pub fn insert_slice(op: InsertSlice, f: &mut Folder) -> Option<Folded> {
    let (dest, slice) = (op.dest(f), op.slice(f));
    let puts_back = |part: ExtractSlice| part.source(f) == dest && part.slice(f) == slice;
    if slice.sizes.contains(&0.into()) || op.source(f).defined_by(f).is_some_and(puts_back) {
        return Some(dest.into());
    }
    slice.covers(f, dest.ty(f).shape(f)).then(|| unchanged(*op, f)).flatten().or_else(|| {
        let original = dest.defined_by::<InsertSlice>(f).filter(|earlier| earlier.slice(f) == slice)?.dest(f);
        op.set_operand(f, 1, original);
        Some(Folded::InPlace)
    })
}

pub fn pad(op: Pad, f: &mut Folder) -> Option<Folded> {
    let (low, high) = op.widths(f);
    // Where a static size stays and one side gains nothing, neither does the other.
    let is_idle = |((low, high), &size): ((&Mixed, &Mixed), &i64)| {
        let zeros = [low, high].into_iter().filter(|width| width.constant(f) == Some(0)).count();
        zeros == 2 || zeros == 1 && size != DYNAMIC
    };
    (!op.nofold(f) && low.iter().zip(&high).zip(op.source(f).ty(f).shape(f)).all(is_idle)).then(|| unchanged(*op, f))?
}

pub fn gather(op: Op, f: &mut Folder) -> Option<Folded> {
    reshaped_constant(op, f, false)
}

pub fn concat(op: Concat, f: &mut Folder) -> Option<Folded> {
    (op.inputs(f).len() == 1).then(|| unchanged(*op, f))?
}

pub fn cast(op: Cast, f: &mut Folder) -> Option<Folded> {
    unchanged(*op, f).or_else(|| reshaped_constant(*op, f, true)).or_else(|| {
        let original = op.source(f).defined_by::<Cast>(f)?.source(f);
        let [from, middle, to] = [original, op.source(f), op.dest(f)].map(|value| value.ty(f));
        // The cast in the middle must check nothing that the other two types do not.
        let is_implied = |(dim, size): (usize, &i64)| {
            *size == DYNAMIC || [from, to].iter().any(|ty| ty.shape(f).get(dim) == Some(size))
        };
        let rank_is_implied = !middle.is_ranked(f) || from.is_ranked(f) || to.is_ranked(f);
        (from.has_compatible_shape(f, to) && rank_is_implied && middle.shape(f).iter().enumerate().all(is_implied))
            .then_some(())?;
        op.set_operand(f, 0, original);
        unchanged(*op, f).or(Some(Folded::InPlace))
    })
}

pub fn bitcast(op: Bitcast, f: &mut Folder) -> Option<Folded> {
    unchanged(*op, f)
        .or_else(|| shaped::skip_casts::<Bitcast>(f, *op, |cx, from, to| from.ranked_shape(cx) == to.ranked_shape(cx)))
}

pub fn collapse_shape(op: Op, f: &mut Folder) -> Option<Folded> {
    reshape::fold::<ExpandShape>(f, op).map(Folded::Value).or_else(|| reshaped_constant(op, f, true))
}

pub fn expand_shape(op: Op, f: &mut Folder) -> Option<Folded> {
    reshape::fold::<CollapseShape>(f, op).map(Folded::Value).or_else(|| reshaped_constant(op, f, true))
}

/// Whether the new shape is made of the sizes of the source, in order.
fn lists_own_sizes(op: Reshape, ir: &Body) -> bool {
    let (source, shape) = (op.source(ir), op.source(ir).ty(ir).shape(ir));
    let is_own = |(dim, size): (usize, &Value)| match size.defined_by::<Dim>(ir) {
        Some(query) => query.source(ir) == source && shaped::queried_dim(ir, *query) == Some(dim),
        None => size.constant_i64(ir).is_some_and(|size| shape.get(dim) == Some(&size)),
    };
    op.shape(ir).defined_by::<FromElements>(ir).is_some_and(|sizes| sizes.operands(ir).iter().enumerate().all(is_own))
}

pub fn reshape(op: Reshape, f: &mut Folder) -> Option<Folded> {
    let ty = op.result(f).ty(f);
    let has_one_shape = ty.has_static_shape(f) || ty.rank(f) == 1 || lists_own_sizes(op, f);
    has_one_shape.then(|| unchanged(*op, f)).flatten().or_else(|| reshaped_constant(*op, f, true)).or_else(|| {
        let original = op.source(f).defined_by::<Reshape>(f)?.source(f);
        op.set_operand(f, 0, original);
        Some(Folded::InPlace)
    })
}
