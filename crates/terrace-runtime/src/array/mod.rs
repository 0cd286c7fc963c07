//! The values that go into and come out of a call.

mod npy;
mod text;

use std::mem::ManuallyDrop;
use std::sync::Weak;
use std::{fmt, slice};

use crate::block::{Block, BlockCache};
use crate::memref::{self, View};
use crate::{Element, ElementType};

/// A dense, row-major array. It parses from and prints as text like `2x2xf32=1,2,3,4`.
///
/// Two arrays are equal when their types, shapes and bytes are.
pub struct Array {
    element: ElementType,
    shape: Vec<usize>,
    byte_count: usize,
    block: ManuallyDrop<Block>,
    /// Where the block goes afterwards, if it came from a runtime that still exists.
    home: Weak<BlockCache>,
}

/// Why an array could not be made or read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArrayError(pub(crate) String);

impl fmt::Display for ArrayError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ArrayError {}

pub(crate) fn byte_count(element: ElementType, shape: &[usize]) -> Result<usize, ArrayError> {
    // Sizes and strides must fit a descriptor, even those of an empty array.
    let extent =
        shape.iter().try_fold(element.size() as isize, |bytes, &size| bytes.checked_mul(size.max(1).try_into().ok()?));
    let extent = extent.ok_or_else(|| ArrayError(format!("the shape {shape:?} is too large")))?;
    Ok(if shape.contains(&0) { 0 } else { extent as usize })
}

pub(crate) fn check_count(shape: &[usize], count: usize) -> Result<(), ArrayError> {
    match byte_count(ElementType::U8, shape)? {
        expected if expected == count => Ok(()),
        expected => Err(ArrayError(format!("the shape {shape:?} takes {expected} elements, not {count}"))),
    }
}

impl Array {
    /// Copies elements in row-major order. It is an error if their number is not that of the shape.
    pub fn new<T: Element>(shape: &[usize], elements: &[T]) -> Result<Self, ArrayError> {
        crate::Input::new(shape, elements)?.to_array()
    }

    /// The elements in row-major order, if they are of this type.
    pub fn as_slice<T: Element>(&self) -> Option<&[T]> {
        // SAFETY: the bytes are aligned, and any are an element.
        (self.element == T::TYPE).then(|| unsafe { self.bytes().align_to().1 })
    }

    pub fn zeroed(element: ElementType, shape: &[usize]) -> Result<Self, ArrayError> {
        Self::in_block(element, shape.to_vec(), Block::zeroed(byte_count(element, shape)?), Weak::new())
    }

    /// Copies little-endian elements in row-major order.
    pub fn from_bytes(element: ElementType, shape: &[usize], bytes: &[u8]) -> Result<Self, ArrayError> {
        let (expected, given) = (byte_count(element, shape)?, bytes.len());
        if given != expected {
            return Err(ArrayError(format!("{element} in the shape {shape:?} takes {expected} bytes, not {given}")));
        }
        let mut array = Self::zeroed(element, shape)?;
        array.bytes_mut().copy_from_slice(bytes);
        Ok(array)
    }

    /// `block` is the outcome of allocating room for the shape.
    pub(crate) fn in_block(
        element: ElementType,
        shape: Vec<usize>,
        block: Option<Block>,
        home: Weak<BlockCache>,
    ) -> Result<Self, ArrayError> {
        let byte_count = byte_count(element, &shape)?;
        let block = block
            .filter(|block| block.capacity() >= byte_count)
            .ok_or_else(|| ArrayError(format!("out of memory: the shape {shape:?} takes {byte_count} bytes")))?;
        Ok(Self { element, shape, byte_count, block: ManuallyDrop::new(block), home })
    }

    pub fn element_type(&self) -> ElementType {
        self.element
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The elements, aligned to 64 bytes.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the block is this large, and was zeroed when it was allocated.
        unsafe { slice::from_raw_parts(self.block.start(), self.byte_count) }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`; nothing else owns the block.
        unsafe { slice::from_raw_parts_mut(self.block.start(), self.byte_count) }
    }

    /// # Safety
    /// `source` must lie in valid memory, and have as many bytes as this array.
    pub(crate) unsafe fn copy_from(&mut self, source: &View) {
        let strides = &memref::dense_strides(source.sizes);
        // SAFETY: the caller's promise.
        unsafe { source.copy_to(&View { base: self.block.start(), offset: 0, strides, ..*source }) }
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let block = unsafe { ManuallyDrop::take(&mut self.block) };
        if let Some(cache) = self.home.upgrade() {
            cache.put(block);
        }
    }
}

impl Clone for Array {
    fn clone(&self) -> Self {
        Self::from_bytes(self.element, &self.shape, self.bytes()).expect("out of memory")
    }
}

impl PartialEq for Array {
    fn eq(&self, other: &Self) -> bool {
        self.element == other.element && self.shape == other.shape && self.bytes() == other.bytes()
    }
}

impl Eq for Array {}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
