//! MLIR, rebuilt in Rust.

#![forbid(unsafe_code)]

pub mod cli;
mod compiler;
mod device;
mod pipeline;
mod profile;
mod program;

pub use compiler::Compiler;
pub use device::Device;
pub use program::{Backend, CompileOptions, Program};
pub use terrace_runtime::{Array, ElementType, Runtime};
