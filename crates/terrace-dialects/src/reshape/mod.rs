//! Merging neighbouring dimensions and splitting them again, for tensors and memrefs alike.

pub(crate) mod chains;

use crate::mixed;
use terrace_ir::dynamic_mul;
use terrace_ir::prelude::*;

/// For each dimension of the collapsed shape, the dimensions of the expanded shape that it stands for.
pub type Groups = Vec<Vec<usize>>;

kinds! {
    pub Reassociation("lists of dimensions") -> Groups {
        read: |cx, attr| {
            let dims = |group: Vec<i64>| group.into_iter().map(|dim| usize::try_from(dim).ok()).collect();
            attr.get::<ArrayOf<ArrayOf<I64>>>(cx)?.into_iter().map(dims).collect()
        },
        make: |cx, groups| {
            let dims = |group: Vec<usize>| group.into_iter().map(|dim| dim as i64).collect();
            ArrayOf::<ArrayOf<I64>>::make(cx, groups.into_iter().map(dims).collect())
        },
    }
}

/// Consecutive groups of the given lengths.
pub fn groups_of(lengths: impl IntoIterator<Item = usize>) -> Groups {
    let mut dims = 0..;
    lengths.into_iter().map(|length| dims.by_ref().take(length).collect()).collect()
}

pub fn collapsed_shape(expanded: &[i64], groups: &[Vec<usize>]) -> Vec<i64> {
    let size = |group: &Vec<usize>| match group.iter().any(|&dim| expanded[dim] == DYNAMIC) {
        true => DYNAMIC,
        false => group.iter().map(|&dim| expanded[dim]).fold(1, dynamic_mul),
    };
    groups.iter().map(size).collect()
}

/// The groups that collapse one static shape into another, if any do.
pub fn groups_between(expanded: &[i64], collapsed: &[i64]) -> Option<Groups> {
    let (mut lengths, mut rest) = (Vec::new(), expanded);
    for &size in collapsed {
        let mut products = rest.iter().scan(1, |product, &factor| {
            *product = dynamic_mul(*product, factor);
            Some(*product)
        });
        let length = products.position(|product| product == size && size != DYNAMIC)? + 1;
        lengths.push(length);
        rest = &rest[length..];
    }
    lengths.last_mut().into_iter().for_each(|last| *last += rest.len());
    rest.iter().all(|&size| size == 1).then(|| groups_of(lengths))
}

pub(crate) fn verify(ir: &Body, expanded: Type, collapsed: Type, groups: &[Vec<usize>]) -> Result<()> {
    ensure!(expanded.element(ir) == collapsed.element(ir), "cannot change the type of the elements");
    let (long, short) = (expanded.shape(ir), collapsed.shape(ir));
    ensure!(groups.len() == short.len(), "needs {} groups of dimensions, not {}", short.len(), groups.len());
    if short.is_empty() {
        let may_be_unit = |&size: &i64| size == 1 || size == DYNAMIC && expanded.is_tensor(ir);
        ensure!(long.iter().all(may_be_unit), "can only pair rank 0 with sizes of 1, not {}", expanded.show(ir));
        return Ok(());
    }
    let in_order = groups.iter().all(|group| !group.is_empty()) && groups.iter().flatten().copied().eq(0..long.len());
    ensure!(in_order, "needs its groups to list the {} dimensions of {} in order", long.len(), expanded.show(ir));
    let wanted = collapsed_shape(long, groups);
    ensure!(
        wanted == short,
        "pairs {} with {}, but its groups collapse it to {}",
        expanded.show(ir),
        collapsed.show(ir),
        collapsed.with_shape(ir, &wanted).show(ir)
    );
    Ok(())
}

/// Checks the sizes that an expansion lists against its result.
pub(crate) fn verify_output_shape(ir: &Body, op: Op, values: Field, numbers: Field) -> Result<()> {
    let shape = op.result(ir, 0).ty(ir).shape(ir);
    mixed::verify(ir, op, values, numbers, shape.len())?;
    let listed = op.value_of::<I64Array>(ir, numbers).unwrap_or_default();
    if let Some(dim) = (0..shape.len()).find(|&dim| shape[dim] != DYNAMIC && shape[dim] != listed[dim]) {
        bail!("lists another size for dimension {dim} than the {} of its result", shape[dim]);
    }
    Ok(())
}

/// What a reshape gives back unchanged: its source, or the source of the `Inverse` that it undoes.
pub(crate) fn fold<Inverse: OpView>(ir: &Body, op: Op) -> Option<Value> {
    let (source, ty) = (op.operand(ir, 0), op.result(ir, 0).ty(ir));
    if source.ty(ir) == ty {
        return Some(source);
    }
    let inverse = source.defined_by::<Inverse>(ir)?;
    let original = inverse.operand(ir, 0);
    let dynamic = |dims: &[i64]| dims.iter().filter(|&&size| size == DYNAMIC).count();
    let (groups, shape) = (op.attr(ir, "reassociation")?, ty.shape(ir));
    // An expansion may divide a size anew among two dynamic dimensions of one group.
    let divides_alike = |group: &Vec<usize>| dynamic(&group.iter().map(|&dim| shape[dim]).collect::<Vec<_>>()) < 2;
    let undoes = || {
        inverse.attr(ir, "reassociation") == Some(groups)
            && (ty.rank(ir) < source.ty(ir).rank(ir)
                || groups.get::<Reassociation>(ir).is_some_and(|groups| groups.iter().all(divides_alike)))
    };
    (original.ty(ir) == ty && (dynamic(shape) < 2 || undoes())).then_some(original)
}
