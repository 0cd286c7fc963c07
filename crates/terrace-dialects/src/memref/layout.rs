//! The types of views.

use crate::mixed::{self, Slice};
use crate::reshape::collapsed_shape;
use terrace_ir::prelude::*;
use terrace_ir::{Strided, compatible_shapes, compatible_sizes, dynamic_add, dynamic_mul};

/// Whether the layout is the default, or `strided<[1]>`, which is the same map.
pub fn has_identity_layout(cx: &Context, ty: Type) -> bool {
    ty.layout(cx).is_none() || ty.strided(cx).is_some_and(|layout| layout.offset == 0 && layout.strides == [1])
}

/// The type of a `memref.subview` that keeps all dimensions, if `source` is strided.
pub fn view_type(cx: &Context, source: Type, slice: &Slice) -> Option<Type> {
    reduced_view_type(cx, source, slice, &slice.shape())
}

/// The type of a `memref.subview` in a `shape` that may lack dimensions of size 1.
pub fn reduced_view_type(cx: &Context, source: Type, slice: &Slice, shape: &[i64]) -> Option<Type> {
    type_keeping(cx, source, slice, &slice.kept_dims(shape)?)
}

/// The type of a `memref.subview` that has only the dimensions `kept`.
pub fn type_keeping(cx: &Context, source: Type, slice: &Slice, kept: &[usize]) -> Option<Type> {
    let whole = source.strided(cx)?;
    let starts = slice.offsets.iter().zip(&whole.strides).map(|(at, &stride)| dynamic_mul(at.or_dynamic(), stride));
    let stride = |dim: usize| dynamic_mul(slice.strides[dim].or_dynamic(), whole.strides[dim]);
    let (shape, strides): (Vec<i64>, _) = kept.iter().map(|&dim| (slice.sizes[dim].or_dynamic(), stride(dim))).unzip();
    Some(source.with_strides(cx, &shape, Strided { offset: starts.fold(whole.offset, dynamic_add), strides }))
}

/// The dimensions of `full` that remain in `reduced`, if that only lacks some of size 1.
pub fn kept_dims(cx: &Context, full: Type, reduced: Type) -> Option<Vec<usize>> {
    let (long, short) = (full.strided(cx)?, reduced.strided(cx)?);
    let (sizes, kept_sizes) = (full.shape(cx), reduced.shape(cx));
    let fits = |dim: usize, kept: usize| sizes[dim] == kept_sizes[kept] && long.strides[dim] == short.strides[kept];
    mixed::kept_dims(sizes, kept_sizes.len(), fits).filter(|_| long.offset == short.offset)
}

/// The type of a `memref.expand_shape`, if `source` is strided.
pub fn expanded_type(cx: &Context, source: Type, groups: &[Vec<usize>], shape: &[i64]) -> Option<Type> {
    if has_identity_layout(cx, source) {
        return Some(source.with_shape(cx, shape));
    }
    let (collapsed, mut strides) = (source.strided(cx)?, vec![1; shape.len()]);
    for (group, mut stride) in groups.iter().zip(collapsed.strides) {
        for &dim in group.iter().rev() {
            strides[dim] = stride;
            stride = dynamic_mul(stride, shape[dim]);
        }
    }
    Some(source.with_strides(cx, shape, Strided { offset: collapsed.offset, strides }))
}

/// The type of a `memref.collapse_shape`, unless a group is known to have gaps.
pub fn collapsed_type(cx: &Context, source: Type, groups: &[Vec<usize>]) -> Option<Type> {
    collapse(cx, source, groups, compatible_sizes)
}

/// Whether no group has gaps, whatever the sizes and strides turn out to be.
pub fn is_always_collapsible(cx: &Context, source: Type, groups: &[Vec<usize>]) -> bool {
    collapse(cx, source, groups, |needed, actual| needed == actual && actual != DYNAMIC).is_some()
}

fn collapse(cx: &Context, source: Type, groups: &[Vec<usize>], agree: fn(i64, i64) -> bool) -> Option<Type> {
    let (sizes, shape) = (source.shape(cx), collapsed_shape(source.shape(cx), groups));
    if has_identity_layout(cx, source) {
        return Some(source.with_shape(cx, &shape));
    }
    let expanded = source.strided(cx)?;
    let stride_of = |group: &Vec<usize>| {
        // The stride of a dimension of size 1 means nothing, and a dynamic size may be 1.
        let last = group.iter().rposition(|&dim| sizes[dim] != 1).unwrap_or(0);
        let stride = if last > 0 && sizes[group[last]] == DYNAMIC { DYNAMIC } else { expanded.strides[group[last]] };
        let mut needed = stride;
        for pair in group[..=last].windows(2).rev() {
            needed = dynamic_mul(needed, sizes[pair[1]]);
            (sizes[pair[0]] == 1 || agree(needed, expanded.strides[pair[0]])).then_some(())?;
        }
        Some(stride)
    };
    let strides = groups.iter().map(stride_of).collect::<Option<_>>()?;
    Some(source.with_strides(cx, &shape, Strided { offset: expanded.offset, strides }))
}

/// Whether a `memref.cast` may go from one type to the other.
pub fn can_cast(cx: &Context, from: Type, to: Type) -> bool {
    let layouts_agree = || {
        let Some((left, right)) = from.strided(cx).zip(to.strided(cx)) else { return false };
        let is_unit = |dim: usize| from.shape(cx)[dim] == 1 || to.shape(cx)[dim] == 1;
        compatible_sizes(left.offset, right.offset)
            && (0..from.rank(cx)).all(|dim| is_unit(dim) || compatible_sizes(left.strides[dim], right.strides[dim]))
    };
    let shapes_agree = match (from.ranked_shape(cx), to.ranked_shape(cx)) {
        (Some(left), Some(right)) => {
            compatible_shapes(left, right) && (from.layout(cx) == to.layout(cx) || layouts_agree())
        }
        (left, right) => left.or(right).is_some(),
    };
    shapes_agree && from.element(cx) == to.element(cx) && from.memory_space(cx) == to.memory_space(cx)
}

/// Whether a cast between two strided types only forgets what is known.
pub fn only_forgets(cx: &Context, from: Type, to: Type) -> bool {
    let keeps = |known: &[i64], told: &[i64]| known.iter().zip(told).all(|(&a, &b)| a == b || b == DYNAMIC);
    from.strided(cx).zip(to.strided(cx)).is_some_and(|(known, told)| {
        keeps(from.shape(cx), to.shape(cx))
            && keeps(&known.strides, &told.strides)
            && keeps(&[known.offset], &[told.offset])
    })
}
