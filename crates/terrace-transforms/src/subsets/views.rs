//! `fold-memref-alias-ops`.

use super::{Place, Window};
use terrace_dialects::mixed::{self, Mixed};
use terrace_dialects::vector::{self, Transfer};
use terrace_dialects::{affine, arith, memref};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, Rewriter, pass, patterns};

pass! {
    /// Makes loads and stores through subviews, expansions and collapses access the memref that is viewed.
    pub static FOLD_MEMREF_ALIAS_OPS = "fold-memref-alias-ops" on any, run
}

fn run(pass: &mut PassContext) -> Result<()> {
    pass.apply(patterns![
        memref::Load | memref::Store => |op, rw| access(op, rw, &[]),
        vector::Load | vector::Store | vector::MaskedLoad | vector::MaskedStore => vector_access,
        vector::TransferRead | vector::TransferWrite => transfer,
        memref::SubView => view_of_view,
        any => matrix_access,
    ])
}

fn window(ir: &Body, view: memref::SubView) -> Window {
    Window { slice: view.slice(ir), kept: view.kept_dims(ir) }
}

fn view_of_view(op: memref::SubView, rw: &mut Rewriter) -> Option<()> {
    let inner = op.source(rw).defined_by::<memref::SubView>(rw)?;
    let (outer, source) = (op.slice(rw), inner.source(rw));
    let whole = window(rw, inner).compose(rw, &outer);
    op.set_operand(rw, 0, source);
    whole.write_to(rw, *op);
    Some(())
}

/// These say for themselves how far apart their rows are.
fn matrix_access(op: Op, rw: &mut Rewriter) -> Option<()> {
    matches!(op.name(rw), "gpu.subgroup_mma_load_matrix" | "gpu.subgroup_mma_store_matrix").then_some(())?;
    Place::of(rw, op)?.base(rw, op).defined_by::<memref::SubView>(rw)?;
    access(op, rw, &[])
}

fn vector_access(op: Op, rw: &mut Rewriter) -> Option<()> {
    let ty = op.operand_types(rw).into_iter().chain(op.result_types(rw)).rfind(|ty| ty.is_vector(rw))?;
    let view = Place::of(rw, op)?.base(rw, op);
    let (base, source) = (view.ty(rw), view.defining_op(rw)?.operands(rw).first()?.ty(rw));
    (base.element(rw) == ty || source.rank(rw) >= ty.rank(rw)).then_some(())?;
    let is_one_element = base.element(rw) == ty || ty.element_count(rw) == Some(1) && !ty.is_scalable(rw);
    access(op, rw, if is_one_element { &[] } else { ty.shape(rw.cx) })
}

fn transfer(op: Op, rw: &mut Rewriter) -> Option<()> {
    let transfer = Transfer::of(rw, op)?;
    if let Some(view) = transfer.base.defined_by::<memref::SubView>(rw) {
        let source = view.source(rw);
        return window(rw, view).widen_transfer(rw, op, source);
    }
    let source = transfer.base.defined_by::<memref::ExpandShape>(rw)?.src(rw);
    let (rank, dims) = (source.ty(rw).rank(rw) as u32, transfer.map.results.len());
    let is_plain = transfer.map.is_minor_identity() && !transfer.in_bounds.contains(&false);
    (is_plain && dims <= rank as usize && !vector::is_masked(rw, op)).then_some(())?;
    access(op, rw, &vec![DYNAMIC; dims])?;
    let map = Attr::affine_map(rw, AffineMap::minor_identity(rank, dims as u32));
    op.set_attr(rw, "permutation_map", map);
    Some(())
}

/// `extent` is the shape of what is accessed, along the last dimensions.
fn access(op: Op, rw: &mut Rewriter, extent: &[i64]) -> Option<()> {
    let place = Place::of(rw, op)?;
    let (view, indices) = (place.base(rw, op).defining_op(rw)?, place.indices(rw, op));
    let source = *view.operands(rw).first()?;
    // Each row of a vector must begin at the same element as before.
    let keeps_rows =
        |groups: &[Vec<usize>]| groups.iter().rev().take(extent.len().saturating_sub(1)).all(|it| it.len() == 1);
    let located = if let Some(view) = view.cast::<memref::SubView>(rw) {
        let window = window(rw, view);
        let mut last = (0..window.kept.len()).rev().zip((0..window.slice.sizes.len()).rev()).take(extent.len());
        last.all(|(dim, outer)| window.kept[dim] == outer && window.is_dense_along(rw, dim)).then_some(())?;
        window.locate_values(rw, &indices)
    } else if let Some(view) = view.cast::<memref::ExpandShape>(rw) {
        let (groups, sizes) = (Some(view.reassociation(rw)).filter(|groups| keeps_rows(groups))?, view.sizes(rw));
        let is_scalar = op.def(rw).dialect == &memref::DIALECT;
        groups.iter().map(|group| linearize(rw, group, &indices, &sizes, is_scalar)).collect()
    } else {
        let groups =
            Some(view.cast::<memref::CollapseShape>(rw)?.reassociation(rw)).filter(|groups| keeps_rows(groups))?;
        delinearize(rw, source, &groups, &indices)
    };
    place.set(rw, op, source, &located);
    Some(())
}

fn linearize(b: &mut Builder, group: &[usize], indices: &[Value], sizes: &[Mixed], is_in_bounds: bool) -> Value {
    let (digits, basis): (Values, Vec<Mixed>) = group.iter().map(|&dim| (indices[dim], sizes[dim])).unzip();
    if let [only] = digits[..] {
        return only;
    }
    let (numbers, values) = mixed::split(&basis);
    let joined = affine::LinearizeIndex::build(b, &digits, &values, &numbers);
    joined.set_disjoint(b, is_in_bounds);
    joined.linear_index(b)
}

fn delinearize(b: &mut Builder, source: Value, groups: &[Vec<usize>], indices: &[Value]) -> Values {
    let shape = source.ty(b).shape(b.cx);
    if groups.is_empty() {
        return shape.iter().map(|_| arith::constant_index(b, 0)).collect();
    }
    let (measured, mut located) = (memref::ExtractStridedMetadata::build(b, source).sizes(b), Values::new());
    for (group, &index) in groups.iter().zip(indices) {
        let numbers: Vec<i64> = group.iter().map(|&dim| shape[dim]).collect();
        let values: Values = group.iter().filter(|&&dim| shape[dim] == DYNAMIC).map(|&dim| measured[dim]).collect();
        match group.len() {
            1 => located.push(index),
            count => {
                let split = affine::DelinearizeIndex::build(b, &vec![Type::INDEX; count], index, &values, &numbers);
                located.extend(split.results(b));
            }
        }
    }
    located
}
