//! The memory of globals.

use std::alloc;
use std::ptr::NonNull;

use bytes::Bytes;
use terrace_ir::prelude::*;
use terrace_llvm::ElementData;
use terrace_llvm::dialect::{Global, PoisonAttr, UndefAttr, ZeroAttr};
use terrace_runtime::ALIGNMENT;

use super::layout::{Form, Layout, Layouts, Scalar};
use super::unsupported;
use crate::executable::can_bind;

/// Memory that starts out as zeros. Like an array, it is aligned, and followed by bytes that can be read.
pub struct Allocation {
    start: NonNull<u8>,
    layout: alloc::Layout,
}

// SAFETY: only compiled code touches the memory once it is shared.
unsafe impl Send for Allocation {}
// SAFETY: as above.
unsafe impl Sync for Allocation {}

impl Allocation {
    pub fn new(size: usize, alignment: usize) -> Option<Self> {
        let layout = alloc::Layout::from_size_align(size.checked_add(ALIGNMENT)?, alignment.max(ALIGNMENT)).ok()?;
        terrace_runtime::try_zeroed(layout).map(|start| Self { start, layout })
    }

    pub fn address(&self) -> usize {
        self.start.as_ptr().expose_provenance()
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the memory is ours, and has been cleared.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.layout.size() - ALIGNMENT) }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}

pub enum Storage {
    /// The data of a constant, where the module has it.
    Bound(Bytes),
    Own(Allocation),
}

impl Storage {
    pub fn address(&self) -> usize {
        match self {
            Self::Bound(bytes) => bytes.as_ptr().expose_provenance(),
            Self::Own(allocation) => allocation.address(),
        }
    }
}

/// Whether a constant may be all zero bits.
pub fn is_blank(cx: &Context, value: Attr) -> bool {
    value.is::<ZeroAttr>(cx) || value.is::<UndefAttr>(cx) || value.is::<PoisonAttr>(cx)
}

/// The memory for a global, and whether it holds the global's value. If not, code must compute that.
pub fn place(ir: &Body, global: Global, layouts: &mut Layouts) -> Result<(Storage, bool)> {
    if global.attr(ir, "thread_local_").is_some() {
        return Err(unsupported("thread-local storage"));
    }
    let layout = layouts.of(ir, global.global_type(ir))?;
    let (size, alignment) =
        (layout.size as usize, layout.alignment.max(global.alignment(ir).unwrap_or(1) as u64) as usize);
    let value = global.value(ir);
    let rows = value.map(|value| rows(ir, value, &layout)).transpose()?.flatten();
    if let Some(Rows { bytes, .. }) = &rows
        && (global.constant(ir) && bytes.len() == size && alignment <= ALIGNMENT && can_bind(bytes))
    {
        return Ok((Storage::Bound(bytes.clone()), true));
    }
    let mut memory = Allocation::new(size, alignment)
        .ok_or_else(|| error!("needs {size} bytes aligned to {alignment}, which cannot be had"))?;
    match &rows {
        Some(Rows { bytes, .. }) if bytes.len() == size => memory.bytes_mut().copy_from_slice(bytes),
        Some(Rows { bytes, length, stride }) if bytes.iter().any(|&byte| byte != 0) => {
            let mut source = bytes.iter().cycle();
            for row in memory.bytes_mut().chunks_mut(*stride) {
                row[..*length].iter_mut().zip(&mut source).for_each(|(place, byte)| *place = *byte);
            }
        }
        _ => {}
    }
    let is_filled = rows.is_some() || value.map_or(global.initializer(ir).is_empty(ir), |value| is_blank(ir, value));
    Ok((Storage::Own(memory), is_filled))
}

/// Bytes to copy, over and over if they are a splat: `length` of them at each multiple of `stride`.
struct Rows {
    bytes: Bytes,
    length: usize,
    stride: usize,
}

/// The bytes of a string or of elements, if they lie in memory as they do in the attribute, but for padding.
fn rows(cx: &Context, value: Attr, layout: &Layout) -> Result<Option<Rows>> {
    if let Some(text) = value.as_bytes(cx).filter(|text| text.len() as u64 == layout.size) {
        return Ok(Some(Rows { bytes: Bytes::copy_from_slice(text), length: 1, stride: 1 }));
    }
    if value.get::<Elements>(cx).is_none() {
        return Ok(None);
    }
    let (data, mut row) = (ElementData::of(cx, value)?, layout);
    while let Form::Array(element, _) = &row.form {
        row = element;
    }
    let bytes_of = |scalar: Scalar| scalar.bits().div_ceil(8) as usize;
    let (elements, element_size) = match &row.form {
        Form::Numbers(shape) if shape.lanes == 1 || shape.scalar.bits() % 8 == 0 => {
            (shape.lanes, bytes_of(shape.scalar))
        }
        Form::Struct(_) if data.element.complex_part(cx).is_some() => (1, row.size as usize),
        _ => return Ok(None),
    };
    let count = layout.size.checked_div(row.size).map(|rows| rows as usize * elements);
    let fits =
        element_size == data.element_size && count.is_some_and(|count| data.is_splat() || count == data.count as usize);
    Ok(fits.then(|| Rows { bytes: data.bytes, length: elements * element_size, stride: row.size as usize }))
}
