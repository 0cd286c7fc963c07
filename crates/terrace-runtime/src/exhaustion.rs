//! Ending a command with a message when memory runs out, where Rust would abort. A library never does this to its host.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::io::Write;
use std::ptr::NonNull;

thread_local! {
    static HANDLES_FAILURE: Cell<bool> = const { Cell::new(false) };
}

/// Zeroed memory for a caller that has a better message than [`ExitWhenExhausted`]. `None` too for a size of zero.
pub fn try_zeroed(layout: Layout) -> Option<NonNull<u8>> {
    HANDLES_FAILURE.set(true);
    // SAFETY: the size is not zero.
    let start = (layout.size() > 0).then(|| unsafe { std::alloc::alloc_zeroed(layout) });
    HANDLES_FAILURE.set(false);
    NonNull::new(start?)
}

/// An allocator whose failure ends the process with the status 1.
pub struct ExitWhenExhausted<A>(pub A);

#[inline]
fn checked(start: *mut u8, size: usize) -> *mut u8 {
    if start.is_null() {
        exhausted(size);
    }
    start
}

#[cold]
fn exhausted(size: usize) {
    if !HANDLES_FAILURE.get() {
        _ = writeln!(std::io::stderr(), "error: there is not enough memory for another {size} bytes");
        // SAFETY: unlike `exit`, this runs nothing that could allocate.
        unsafe { libc::_exit(1) }
    }
}

// SAFETY: each call is passed on as it is.
unsafe impl<A: GlobalAlloc> GlobalAlloc for ExitWhenExhausted<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { self.0.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { self.0.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { self.0.realloc(start, layout, size) }, size)
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        unsafe { self.0.dealloc(start, layout) }
    }
}
