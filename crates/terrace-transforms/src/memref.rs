//! Passes that spell `memref` ops with simpler ones.

use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::{self, Mixed, Slice};
use terrace_dialects::{memref, scf};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, Rewriter, pass, patterns};

pass! {
    /// Spells subviews, collapses and expansions as arithmetic on offsets, sizes and strides.
    pub static EXPAND_STRIDED_METADATA = "expand-strided-metadata" on any, expand_metadata
}

pass! {
    /// Spells `memref.realloc` as an allocation and a copy, which happen only if the buffer grows.
    pub static EXPAND_REALLOC = "expand-realloc" on any, options {
        /// Free the old buffer after copying it.
        emit_deallocs: bool = true,
    }, expand_reallocs
}

pass! {
    /// Spells each `memref.reshape` to a known rank as a `memref.reinterpret_cast`.
    pub static MEMREF_EXPAND = "memref-expand" on any, expand_reshapes
}

fn expand_reshapes(pass: &mut PassContext) -> Result<()> {
    pass.for_each(|op: memref::Reshape, rw| {
        let (source, shape, ty) = (op.source(rw), op.shape(rw), op.result(rw).ty(rw));
        let Some(known) = ty.ranked_shape(rw.cx) else { return Ok(()) };
        let (mut sizes, mut strides, mut stride) = (Vec::new(), Vec::new(), Mixed::Static(1));
        for (dim, &size) in known.iter().enumerate().rev() {
            let value = if size == DYNAMIC {
                let position = arith::constant_index(rw, dim as i64);
                let loaded = memref::load(rw, shape, &[position]);
                if loaded.ty(rw).is_index() { loaded } else { arith::index_cast(rw, Type::INDEX, loaded) }
            } else {
                arith::constant_index(rw, size)
            };
            sizes.insert(0, if size == DYNAMIC { value.into() } else { size.into() });
            strides.insert(0, stride);
            stride = match stride {
                _ if dim == 0 => stride,
                Mixed::Static(inner) if size != DYNAMIC => inner.saturating_mul(size).into(),
                _ => {
                    let inner = stride.to_value(rw);
                    arith::muli(rw, inner, value).into()
                }
            };
        }
        let reshaped = memref::reinterpret(rw, ty, source, &Slice { offsets: vec![0.into()], sizes, strides });
        op.replace(rw, &[reshaped]);
        Ok(())
    })
}

fn expand_metadata(pass: &mut PassContext) -> Result<()> {
    pass.apply(patterns![
        memref::SubView | memref::CollapseShape | memref::ExpandShape => memref::expand_view,
        memref::ExtractStridedMetadata => metadata_of_reinterpretation,
        memref::ExtractAlignedPointerAsIndex => pointer_of_view,
    ])
}

/// A `memref.reinterpret_cast` says its own layout.
fn metadata_of_reinterpretation(op: memref::ExtractStridedMetadata, rw: &mut Rewriter) -> Option<()> {
    let cast = op.source(rw).defined_by::<memref::ReinterpretCast>(rw)?;
    let (source, layout) = (cast.source(rw), Slice::of(rw, *cast)?);
    source.ty(rw).strided(rw)?;
    let base = if source.ty(rw) == op.base_buffer(rw).ty(rw)
        && source.defined_by::<memref::ExtractStridedMetadata>(rw).is_some()
    {
        source
    } else {
        memref::ExtractStridedMetadata::build(rw, source).base_buffer(rw)
    };
    let numbers = mixed::to_values(rw, &[layout.offsets, layout.sizes, layout.strides].concat());
    op.replace(rw, &[&[base], &numbers[..]].concat());
    Some(())
}

/// Of the views, only a `memref.view` and a cast to another memory space have a pointer of their own.
fn pointer_of_view(op: memref::ExtractAlignedPointerAsIndex, rw: &mut Rewriter) -> Option<()> {
    let view = op
        .source(rw)
        .defining_op(rw)
        .filter(|view| !view.is::<memref::View>(rw) && !view.is::<memref::MemorySpaceCast>(rw))?;
    let source = memref::viewed_by(rw, view)?;
    op.set_operand(rw, 0, source);
    Some(())
}

fn expand_reallocs(pass: &mut PassContext, options: &Options) -> Result<()> {
    pass.for_each(|op: memref::Realloc, rw| {
        let (old, ty, alignment) = (op.source(rw), op.result(rw).ty(rw), op.alignment(rw));
        let dynamic_size = op.dynamic_result_size(rw);
        let known = old.ty(rw).shape(rw)[0];
        let old_size = if known == DYNAMIC {
            let first = arith::constant_index(rw, 0);
            memref::dim(rw, old, first).into()
        } else {
            Mixed::Static(known)
        };
        let new_size = dynamic_size.map_or(ty.shape(rw)[0].into(), Mixed::from);
        let [old_count, new_count] = [old_size, new_size].map(|size| size.to_value(rw));
        let grows = arith::cmpi(rw, old_count, new_count, CmpIPredicate::Ult);
        let choice = scf::If::build(rw, &[ty], grows);
        let (larger, same) = (choice.region(rw, 0), choice.region(rw, 1));

        let b = &mut rw.in_new_block(larger, &[]).0;
        let alloc = memref::Alloc::build(b, ty, dynamic_size.as_slice(), &[]);
        alignment.into_iter().for_each(|bytes| alloc.set_alignment(b, bytes));
        let new = alloc.memref(b);
        if ty.shape(b)[0] != 0 {
            let start = memref::view_of(b, new, &Slice::at_origin(vec![old_size]));
            memref::Copy::build(b, old, start);
        }
        if options.emit_deallocs {
            memref::Dealloc::build(b, old);
        }
        scf::Yield::build(b, &[new]);

        let b = &mut rw.in_new_block(same, &[]).0;
        let shortened = memref::reinterpret(b, ty, old, &Slice::at_origin(vec![new_size]));
        scf::Yield::build(b, &[shortened]);
        let results = choice.results(rw);
        op.replace(rw, &results);
        Ok(())
    })
}
