//! Spelling out the addressing of memrefs inside launches.

use terrace_dialects::mixed::{self, Mixed, Slice};
use terrace_dialects::{gpu, memref};
use terrace_ir::Strided;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Has each load, store and subview inside a `gpu.launch` compute its own offset, so that the kernel takes buffers of
    /// rank 0 and plain numbers.
    pub static GPU_DECOMPOSE_MEMREFS = "gpu-decompose-memrefs" on any, run
}

fn run(pass: &mut PassContext) -> Result<()> {
    let mut metadata = HashMap::default();
    for launch in pass.ir.root().find_all::<gpu::Launch>(pass.ir) {
        // Users come first, so that no view is replaced after its metadata was taken.
        for op in launch.post_order(pass.ir).into_iter().rev() {
            decompose(op, &mut Builder::before(pass.cx, pass.ir, op), &mut metadata);
        }
    }
    Ok(())
}

fn decompose(op: Op, b: &mut Builder, metadata: &mut HashMap<Value, memref::ExtractStridedMetadata>) -> Option<()> {
    let view = op.cast::<memref::SubView>(b);
    let position =
        if op.is::<memref::Store>(b) { 1 } else { (view.is_some() || op.is::<memref::Load>(b)).then_some(0)? };
    let source = op.operand(b, position);
    let layout = source.ty(b).strided(b).filter(|layout| !layout.strides.is_empty())?;
    let parts = *metadata.entry(source).or_insert_with(|| {
        let after_source = Point::after_def(b, source);
        memref::ExtractStridedMetadata::build(&mut b.at(after_source), source)
    });
    let known = |number: i64, value: Value| if number == DYNAMIC { Mixed::Dynamic(value) } else { number.into() };
    let strides: Vec<Mixed> = layout.strides.iter().zip(parts.strides(b)).map(|(&n, value)| known(n, value)).collect();
    let indices = match view {
        Some(view) => view.slice(b).offsets,
        None => mixed::join(&vec![DYNAMIC; strides.len()], &op.operands(b)[position + 1..]),
    };
    let offset = indices.iter().zip(&strides).fold(known(layout.offset, parts.offset(b)), |sum, (index, &stride)| {
        let distance = index.times(b, stride);
        sum.plus(b, distance)
    });
    let (base, mut place) =
        (parts.base_buffer(b), Slice { offsets: vec![offset], sizes: Vec::new(), strides: Vec::new() });
    let Some(view) = view else {
        let ty = base.ty(b).with_strides(b, &[], Strided { offset: offset.or_dynamic(), strides: Default::default() });
        let element = memref::reinterpret(b, ty, base, &place);
        let operands = [&op.operands(b)[..position], &[element]].concat();
        op.set_operands(b, &operands);
        return Some(());
    };
    let (slice, ty) = (view.slice(b), view.result(b).ty(b));
    for dim in view.kept_dims(b) {
        place.sizes.push(slice.sizes[dim]);
        place.strides.push(strides[dim].times(b, slice.strides[dim]));
    }
    let flat = memref::reinterpret(b, ty, base, &place);
    op.replace(b, &[flat]);
    Some(())
}
