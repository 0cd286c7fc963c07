//! What code compiled by terrace calls: buffers, threads and runner utilities. It knows nothing of the IR.
//!
//! # The calling convention
//!
//! ```c
//! int32_t entry(CallContext *ctx, void *const *args, void *const *results);  // 0 is success
//!
//! void *terrace_rt_alloc(CallContext *ctx, int64_t bytes);
//! void terrace_rt_free(CallContext *ctx, void *block);
//! void terrace_rt_fail(CallContext *ctx, const char *message);
//! void terrace_rt_parallel(CallContext *ctx, void (*task)(CallContext *, void *env, int64_t begin, int64_t end),
//!                          void *env, int64_t begin, int64_t end);
//! ```
//!
//! - Each slot of `args` and `results` points at a scalar's bytes, or at a ranked memref descriptor in MLIR's layout:
//!   `{allocated, aligned, i64 offset, i64 sizes[rank], i64 strides[rank]}`. Arguments are dense and row-major,
//!   with only the alignment of an element, and those that are tensors are never written. The entry fills in what the
//!   slots of `results` point at.
//! - A context starts with an atomic `i32` that is not zero once the call has failed. Compiled code reads it directly.
//! - `terrace_rt_alloc` returns memory with any contents, or else records a failure and returns null. A call releases at
//!   its end what it has not freed. Blocks are cached between calls, so a warm call finds its arena of temporaries again,
//!   and does not ask the system for memory.
//! - Every block and array is aligned to [`ALIGNMENT`] and followed by as many readable bytes.
//! - A result that is a whole block from `terrace_rt_alloc`, laid out densely, becomes an [`Array`] with no copy. Any
//!   other is copied, so results alias neither arguments nor each other.
//! - `terrace_rt_fail` records the first failure of a call, and returns.
//! - `terrace_rt_parallel` runs the range in chunks on the pool and on the calling thread, and returns when all are
//!   done. It starts no chunk after a failure. A nested call, or one that finds the pool busy, runs where it is.
//!
//! All of these may be called from any thread. [`symbols`] lists them, along with MLIR's runner utilities and
//! the functions of [`gpu`].

#![allow(unsafe_code)]

mod array;
mod block;
mod call;
mod context;
mod element;
mod exhaustion;
mod faults;
pub mod gpu;
mod half_floats;
mod input;
mod laps;
mod memref;
mod output;
mod pool;
mod runner;
mod signature;

pub use array::{Array, ArrayError};
pub use block::ALIGNMENT;
pub use call::{Entry, Failure, Runtime};
pub use context::CallContext;
pub use element::{Element, ElementType};
pub use exhaustion::{ExitWhenExhausted, try_zeroed};
pub use faults::ExitOnFault;
pub use input::Input;
pub use laps::Lap;
pub use output::capture_output;
pub use signature::{Signature, ValueType};

/// The name and address of a function that compiled code can call.
pub type Symbol = (&'static str, *const ());

/// Everything that the runtime offers to compiled code.
pub fn symbols() -> Vec<Symbol> {
    [context::symbols(), output::symbols(), half_floats::symbols(), runner::symbols(), gpu::symbols()].concat()
}
