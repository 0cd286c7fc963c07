//! What crosses between C and Rust: errors, bytes, and the checks of pointers.

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

pub struct Failure {
    message: CString,
    place: Option<(CString, u32, u32)>,
}

pub type Outcome<T> = Result<T, Failure>;

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{FFFD}")).unwrap_or_default()
}

impl Failure {
    pub fn new(cause: impl std::fmt::Display) -> Self {
        Self { message: c_string(&format!("error: {cause}")), place: None }
    }
}

impl From<terrace::Error> for Failure {
    fn from(error: terrace::Error) -> Self {
        let place = error.diagnostics().first().and_then(|first| first.place.as_ref());
        let place = place.map(|place| (c_string(&place.file), place.line, place.column));
        Self { message: c_string(&error.to_string()), place }
    }
}

/// Does the work of a function of the library. A panic, which would be our fault, becomes an error too.
pub fn guarded(work: impl FnOnce() -> Outcome<()>) -> *mut Failure {
    let panicked = |_| Err(Failure::new("terrace has met a fault of its own; please report it"));
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(panicked);
    outcome.err().map_or(ptr::null_mut(), |failure| Box::into_raw(failure.into()))
}

/// The same for a function that makes an object.
pub fn making<T>(place: Option<&mut *mut T>, work: impl FnOnce() -> Outcome<T>) -> *mut Failure {
    guarded(|| {
        let place = present(place, "the place for the result")?;
        *place = ptr::null_mut();
        *place = Box::into_raw(work()?.into());
        Ok(())
    })
}

pub fn present<T>(pointer: Option<T>, what: &str) -> Outcome<T> {
    pointer.ok_or_else(|| Failure::new(format!("{what} is a null pointer")))
}

pub unsafe fn text<'a>(pointer: *const c_char, what: &str) -> Outcome<&'a str> {
    present(ptr::NonNull::new(pointer.cast_mut()), what)?;
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|cause| Failure::new(format!("{what} is not UTF-8: {cause}")))
}

/// An empty list may be null.
pub unsafe fn list<'a, T>(pointer: *const T, count: usize, what: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    present(ptr::NonNull::new(pointer.cast_mut()), what)?;
    Ok(unsafe { slice::from_raw_parts(pointer, count) })
}

#[unsafe(no_mangle)]
extern "C" fn terrace_error_message(error: Option<&Failure>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn terrace_error_place(
    error: Option<&Failure>,
    file: Option<&mut *const c_char>,
    line: Option<&mut u32>,
    column: Option<&mut u32>,
) -> bool {
    let Some(place) = error.and_then(|error| error.place.as_ref()) else { return false };
    file.into_iter().for_each(|file| *file = place.0.as_ptr());
    line.into_iter().for_each(|line| *line = place.1);
    column.into_iter().for_each(|column| *column = place.2);
    true
}

#[unsafe(no_mangle)]
extern "C" fn terrace_error_free(_: Option<Box<Failure>>) {}

/// Ends with a zero that is not part of it.
pub struct Bytes(Vec<u8>);

impl Bytes {
    pub fn new(contents: impl Into<Vec<u8>>) -> Self {
        let mut contents = contents.into();
        contents.push(0);
        Self(contents)
    }
}

#[unsafe(no_mangle)]
extern "C" fn terrace_bytes_data(bytes: Option<&Bytes>) -> *const c_char {
    bytes.map_or(c"".as_ptr(), |bytes| bytes.0.as_ptr().cast())
}

#[unsafe(no_mangle)]
extern "C" fn terrace_bytes_size(bytes: Option<&Bytes>) -> usize {
    bytes.map_or(0, |bytes| bytes.0.len() - 1)
}

#[unsafe(no_mangle)]
extern "C" fn terrace_bytes_free(_: Option<Box<Bytes>>) {}
