//! Calling a program.

use crate::boundary::{Failure, Outcome, list, making, present};
use std::ffi::c_uint;
use std::ptr;
use terrace::ElementType::{self, *};
use terrace::{Array, Input, Program};

/// In the order of `terrace_element`.
const ELEMENTS: [ElementType; 15] =
    [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64, Complex64, Complex128];

#[repr(C)]
struct RawArray {
    element: c_uint,
    rank: usize,
    shape: *const usize,
    data: *const u8,
    strides: *const i64,
    is_mutable: bool,
}

struct Results {
    /// They point into the arrays.
    views: Vec<RawArray>,
    _arrays: Vec<Array>,
}

unsafe fn input_of<'a>((index, raw): (usize, &RawArray)) -> Outcome<Input<'a>> {
    let element = ELEMENTS.get(raw.element as usize);
    let element = *element.ok_or_else(|| Failure::new(format!("input {index} has no element type {}", raw.element)))?;
    unsafe {
        let shape = list(raw.shape, raw.rank, &format!("the shape of input {index}"))?;
        let strides = list(raw.strides, raw.rank, "").ok();
        Input::from_raw_parts(element, shape, strides, raw.data.cast_mut(), raw.is_mutable)
            .map_err(|cause| Failure::new(format!("cannot take input {index}: {cause}")))
    }
}

fn view_of(array: &Array) -> RawArray {
    let element =
        ELEMENTS.iter().position(|&element| element == array.element_type()).unwrap_or(ELEMENTS.len()) as c_uint;
    let (shape, data) = (array.shape(), array.bytes().as_ptr());
    RawArray { element, rank: shape.len(), shape: shape.as_ptr(), data, strides: ptr::null(), is_mutable: false }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn terrace_program_call(
    program: Option<&Program>,
    inputs: *const RawArray,
    input_count: usize,
    results: Option<&mut *mut Results>,
) -> *mut Failure {
    making(results, || {
        let inputs = unsafe { list(inputs, input_count, "the list of inputs") }?.iter().enumerate();
        let inputs = inputs.map(|input| unsafe { input_of(input) }).collect::<Outcome<Vec<_>>>()?;
        let arrays = present(program, "the program")?.call_borrowed(&inputs)?;
        Ok(Results { views: arrays.iter().map(view_of).collect(), _arrays: arrays })
    })
}

#[unsafe(no_mangle)]
extern "C" fn terrace_results_count(results: Option<&Results>) -> usize {
    results.map_or(0, |results| results.views.len())
}

#[unsafe(no_mangle)]
extern "C" fn terrace_results_get(results: Option<&Results>, index: usize) -> Option<&RawArray> {
    results?.views.get(index)
}

#[unsafe(no_mangle)]
extern "C" fn terrace_results_free(_: Option<Box<Results>>) {}
