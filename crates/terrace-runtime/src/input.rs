//! The arguments of a call, which are read where they lie.

use std::marker::PhantomData;

use crate::array::byte_count;
use crate::memref::{self, View};
use crate::{Array, ArrayError, Element, ElementType};

/// A borrowed array, with any strides.
///
/// One that is dense and row-major is not copied. What a program writes to a memref argument reaches an input that is
/// mutable, and is otherwise lost.
pub struct Input<'a> {
    element: ElementType,
    shape: Vec<usize>,
    /// In bytes, and with a last dimension for the bytes of an element.
    sizes: Vec<i64>,
    strides: Vec<i64>,
    data: *mut u8,
    is_mutable: bool,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> Input<'a> {
    /// Elements in row-major order. It is an error if their number is not that of the shape.
    pub fn new<T: Element>(shape: &[usize], elements: &'a [T]) -> Result<Self, ArrayError> {
        crate::array::check_count(shape, elements.len())?;
        // SAFETY: the slice holds the shape, and is only read.
        unsafe { Self::from_raw_parts(T::TYPE, shape, None, elements.as_ptr().cast_mut().cast(), false) }
    }

    /// As [`Input::new`], for a memref that the program writes to.
    pub fn new_mut<T: Element>(shape: &[usize], elements: &'a mut [T]) -> Result<Self, ArrayError> {
        crate::array::check_count(shape, elements.len())?;
        // SAFETY: the slice holds the shape, and nothing else uses it.
        unsafe { Self::from_raw_parts(T::TYPE, shape, None, elements.as_mut_ptr().cast(), true) }
    }

    /// The array whose first element is at `data`. Its strides count bytes, and without them it is row-major.
    ///
    /// # Safety
    /// Each element must be readable for `'a`, and writable if `is_mutable`.
    pub unsafe fn from_raw_parts(
        element: ElementType,
        shape: &[usize],
        strides: Option<&[i64]>,
        data: *mut u8,
        is_mutable: bool,
    ) -> Result<Self, ArrayError> {
        if byte_count(element, shape)? > 0 && data.is_null() {
            return Err(ArrayError("its data is a null pointer".into()));
        }
        if strides.is_some_and(|strides| strides.len() != shape.len()) {
            return Err(ArrayError(format!("the shape {shape:?} needs {} strides", shape.len())));
        }
        let sizes = [memref::sizes(shape), vec![element.size() as i64]].concat();
        let strides = strides.map_or_else(|| memref::dense_strides(&sizes), |strides| [strides, &[1]].concat());
        Ok(Self { element, shape: shape.into(), sizes, strides, data, is_mutable, borrow: PhantomData })
    }

    pub(crate) fn element_type(&self) -> ElementType {
        self.element
    }

    pub(crate) fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn view(&self) -> View<'_> {
        View { base: self.data, offset: 0, sizes: &self.sizes, strides: &self.strides, element_size: 1 }
    }

    /// Its bytes, if code that may write to them, or that never does, can take them where they lie.
    pub(crate) fn in_place(&self, may_be_written: bool) -> Option<*mut [u8]> {
        let is_aligned = !self.data.is_null() && self.data.addr().is_multiple_of(self.element.component().size());
        let fits = is_aligned && self.view().is_dense() && (self.is_mutable || !may_be_written);
        fits.then(|| std::ptr::slice_from_raw_parts_mut(self.data, self.sizes.iter().product::<i64>() as usize))
    }

    pub(crate) fn to_array(&self) -> Result<Array, ArrayError> {
        let mut array = Array::zeroed(self.element, &self.shape)?;
        // SAFETY: the array has as many bytes as the view.
        unsafe { array.copy_from(&self.view()) };
        Ok(array)
    }

    /// Takes back what was written to `copy`, which [`Input::to_array`] has made, if it is mutable.
    pub(crate) fn update(&self, copy: &Array) {
        if self.is_mutable {
            let (base, strides) = (copy.bytes().as_ptr().cast_mut(), &memref::dense_strides(&self.sizes));
            // SAFETY: both have this shape, and the input may be written.
            unsafe { View { base, strides, ..self.view() }.copy_to(&self.view()) }
        }
    }
}

impl<'a> From<&'a Array> for Input<'a> {
    fn from(array: &'a Array) -> Self {
        let data = array.bytes().as_ptr().cast_mut();
        // SAFETY: the array is borrowed, and only read.
        let input = unsafe { Self::from_raw_parts(array.element_type(), array.shape(), None, data, false) };
        input.expect("an array has data for its shape")
    }
}
