//! Buffers: allocating them, viewing parts of them, and reading and writing their elements.

mod canonicalize;
pub(crate) mod fold;
mod layout;
mod metadata;
mod ops;
pub(crate) mod syntax;
mod verify;

pub use crate::shaped::{dynamic_sizes, size, sizes};
pub use layout::{
    can_cast, collapsed_type, expanded_type, has_identity_layout, is_always_collapsible, reduced_view_type, view_type,
};
pub use metadata::expand_view;
pub use ops::*;
#[cfg(feature = "gpu")]
pub(crate) use verify::layout_symbols as verify_layout_symbols;

use crate::mixed::{self, Mixed, Slice};
use crate::shaped;
use terrace_ir::dialect::Speculation;
use terrace_ir::prelude::*;

/// Builds a `memref.subview` of a strided memref that keeps all dimensions.
pub fn view_of(b: &mut Builder, source: Value, slice: &Slice) -> Value {
    view_as(b, source, slice, &slice.shape())
}

/// Builds a `memref.subview` of a strided memref, in a `shape` that may lack dimensions of size 1.
pub fn view_as(b: &mut Builder, source: Value, slice: &Slice, shape: &[i64]) -> Value {
    let ty = reduced_view_type(b, source.ty(b), slice, shape).expect("the source is strided, and the shape fits");
    slice.build::<SubView>(b, &[ty], &[source]).result(b)
}

/// Builds a `memref.reinterpret_cast`. The slice has one offset.
pub fn reinterpret(b: &mut Builder, ty: Type, source: Value, layout: &Slice) -> Value {
    layout.build::<ReinterpretCast>(b, &[ty], &[source]).result(b)
}

/// Builds a `memref.collapse_shape` of groups that are contiguous.
pub fn collapse(b: &mut Builder, source: Value, groups: &[Vec<usize>]) -> Value {
    let ty = collapsed_type(b, source.ty(b), groups).expect("the groups are contiguous");
    collapse_shape(b, ty, source, groups.to_vec())
}

/// Builds a `memref.expand_shape` of a strided memref.
pub fn expand(b: &mut Builder, source: Value, groups: &[Vec<usize>], sizes: &[Mixed]) -> Value {
    let (shape, values) = mixed::split(sizes);
    let ty = expanded_type(b, source.ty(b), groups, &shape).expect("the source is strided");
    expand_shape(b, ty, source, &values, groups.to_vec(), &shape)
}

/// `source` as a `ty`, through a `memref.cast` unless it is one.
pub fn cast_to(b: &mut Builder, ty: Type, source: Value) -> Value {
    if source.ty(b) == ty { source } else { cast(b, ty, source) }
}

/// The memref whose memory the result of `op` shows, if `op` only makes a view.
pub fn viewed_by(ir: &Body, op: Op) -> Option<Value> {
    op.def(ir).extension::<IsView>().map(|_| op.operand(ir, 0))
}

/// Marks, under `extensions`, an op whose first result is a view of its first operand.
pub struct IsView;

impl SubView {
    pub fn slice(self, ir: &Body) -> Slice {
        Slice::of(ir, *self).unwrap_or_default()
    }

    /// For each dimension of the result, the dimension of the source that it runs along.
    pub fn kept_dims(self, ir: &Body) -> Vec<usize> {
        let full = view_type(ir, self.source(ir).ty(ir), &self.slice(ir));
        full.and_then(|full| layout::kept_dims(ir, full, self.result(ir).ty(ir))).unwrap_or_default()
    }
}

impl ExpandShape {
    pub fn sizes(self, ir: &Body) -> Vec<Mixed> {
        mixed::read(ir, *self, Self::OUTPUT_SHAPE, Self::STATIC_OUTPUT_SHAPE)
    }
}

impl Speculation for Dim {
    fn is_speculatable(&self, ir: &Body) -> bool {
        shaped::queried_dim(ir, **self).is_some()
    }
}

/// Stack memory lasts until its function returns, so in a caller's loop it would pile up.
impl terrace_rewrite::Inline for Alloca {
    fn allows(&self, site: &terrace_rewrite::CallSite, _: &Body, _: Op) -> bool {
        site.runs_once()
    }
}
