//! LLVM IR to a file, or to code in this process.

mod api;
mod codegen;
#[cfg(feature = "jit")]
mod device;
mod file;
mod guard;
#[cfg(feature = "jit")]
mod jit;
mod miscompiles;
mod split;

pub(crate) use api::{api, is_known_missing};
pub use file::{FileKind, emit};
#[cfg(feature = "jit")]
pub(crate) use {codegen::Target, device::compile_for_device, jit::compile};
