//! Looking through slices, views and reshapes: to the element that is meant, and to the sizes.

mod empty;
mod sizes;
mod slices;
mod views;

pub use empty::{ELIMINATE_EMPTY_TENSORS, EMPTY_TENSOR_TO_ALLOC_TENSOR};
pub use sizes::{RESOLVE_RANKED_SHAPED_TYPE_RESULT_DIMS, RESOLVE_SHAPED_TYPE_RESULT_DIMS};
pub(crate) use sizes::{resolve_dim, resolve_dims, size_of};
pub use slices::FOLD_TENSOR_SUBSET_OPS;
pub use views::FOLD_MEMREF_ALIAS_OPS;

use crate::indexing::{compute, product};
use terrace_dialects::mixed::{self, Mixed, Slice};
use terrace_dialects::vector::{self, Transfer};
use terrace_dialects::{linalg, tensor};
use terrace_ir::prelude::*;

/// A slice, with those dimensions of the whole that the part still has.
struct Window {
    slice: Slice,
    kept: Vec<usize>,
}

impl Window {
    /// The slice that a tensor op takes or fills, and that has the type of `part`.
    fn of(ir: &Body, op: Op, part: Value) -> Option<Self> {
        let slice = Slice::of(ir, op)?;
        Some(Self { kept: slice.kept_dims(part.ty(ir).shape(ir))?, slice })
    }

    fn is_dense_along(&self, ir: &Body, dim: usize) -> bool {
        self.slice.strides[self.kept[dim]].constant(ir) == Some(1)
    }

    /// Where an element of the part is in the whole.
    fn locate(&self, b: &mut Builder, indices: &[Mixed]) -> Vec<Mixed> {
        let mut located = self.slice.offsets.clone();
        for (&dim, &index) in self.kept.iter().zip(indices) {
            let inputs = [located[dim], index, self.slice.strides[dim]];
            located[dim] = compute(b, &inputs, |x| x[0].clone() + x[1].clone() * x[2].clone());
        }
        located
    }

    fn locate_values(&self, b: &mut Builder, indices: &[Value]) -> Values {
        let located = self.locate(b, &indices.iter().map(|&index| index.into()).collect::<Vec<_>>());
        mixed::to_values(b, &located)
    }

    /// The slice of the whole that is `inner` of the part. What was dynamic stays so, as the types say.
    fn compose(&self, b: &mut Builder, inner: &Slice) -> Slice {
        let mut whole = Slice { offsets: self.locate(b, &inner.offsets), ..self.slice.clone() };
        let as_dynamic_as = |b: &mut Builder, new: Mixed, sources: &[Mixed]| {
            if sources.iter().any(|source| source.or_dynamic() == DYNAMIC) { new.to_value(b).into() } else { new }
        };
        for (at, &dim) in self.kept.iter().enumerate() {
            let strides = [self.slice.strides[dim], inner.strides[at]];
            let stride = product(b, &strides);
            whole.offsets[dim] = as_dynamic_as(b, whole.offsets[dim], &[self.slice.offsets[dim], inner.offsets[at]]);
            (whole.sizes[dim], whole.strides[dim]) = (inner.sizes[at], as_dynamic_as(b, stride, &strides));
        }
        whole
    }

    /// Makes a transfer on the part one on `whole`, unless it relies on the part's bounds or strides.
    fn widen_transfer(&self, b: &mut Builder, op: Op, whole: Value) -> Option<()> {
        let transfer = Transfer::of(b, op).filter(|it| !it.in_bounds.contains(&false) && !vector::is_masked(b, op))?;
        let mut dims = transfer.map.results.iter().filter_map(AffineExpr::as_dim);
        dims.all(|dim| self.is_dense_along(b, dim as usize)).then_some(())?;
        let map =
            transfer.map.compose(&AffineMap::projection(self.slice.sizes.len() as u32, self.kept.iter().copied()));
        let (indices, map) = (self.locate_values(b, &transfer.indices), Attr::affine_map(b, map));
        op.set_attr(b, "permutation_map", map);
        Place::of(b, op)?.set(b, op, whole, &indices);
        Some(())
    }
}

/// The group of an access that holds its subscripts. What it accesses comes just before.
#[derive(Clone, Copy)]
struct Place(u8);

impl Place {
    fn of(ir: &Body, op: Op) -> Option<Self> {
        op.def(ir).operands.iter().position(|field| field.name == "indices").map(|group| Self(group as u8))
    }

    fn base(self, ir: &Body, op: Op) -> Value {
        op.group(ir, Field::Operand(self.0 - 1))[0]
    }

    fn indices(self, ir: &Body, op: Op) -> Values {
        op.group(ir, Field::Operand(self.0))
    }

    fn set(self, ir: &mut Body, op: Op, base: Value, indices: &[Value]) {
        op.set_group(ir, Field::Operand(self.0 - 1), &[base]);
        op.set_group(ir, Field::Operand(self.0), indices);
    }
}

/// The operand of which `result` is an updated version.
pub(crate) fn destination(ir: &Body, result: Value) -> Option<Use> {
    let ValueDef::Result(op, index) = result.def(ir) else { return None };
    let position =
        if op.is::<tensor::InsertSlice>(ir) || op.is::<tensor::Insert>(ir) || op.is::<vector::TransferWrite>(ir) {
            1
        } else {
            linalg::outputs(ir, op).get(index)?;
            op.group_range(ir, linalg::Generic::OUTPUTS).start + index
        };
    Some(op.operand_use(ir, position))
}
