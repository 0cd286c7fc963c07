//! `gpu`: kernels to `nvvm` or to code that simulates them, and the host's ops to calls of the runtime.

mod host;
mod kernels;
mod libdevice;
mod link;
mod nvvm;
mod sim;
mod sparse;
mod wmma;

pub use host::GPU_TO_LLVM;
pub(super) use host::KernelMemrefs;
pub use link::{LINK_KERNELS, embed_binaries, has_simulated_kernels};
pub use nvvm::CONVERT_GPU_TO_NVVM;
pub use sim::CONVERT_GPU_TO_SIM;

use super::Lowering;
use crate::nvvm::{GLOBAL_SPACE, SHARED_SPACE};
use terrace_dialects::gpu::AddressSpace;
use terrace_ir::prelude::*;

/// NVIDIA's numbers for the spaces of `gpu`. What is private is on the stack, which the default space reaches.
fn address_space(cx: &Context, space: Attr) -> Option<i64> {
    match AddressSpace::read(cx, space) {
        Some(AddressSpace::Global) => Some(GLOBAL_SPACE),
        Some(AddressSpace::Workgroup) => Some(SHARED_SPACE),
        Some(AddressSpace::Private) => Some(0),
        None => (Lowering::default().address_space)(cx, space),
    }
}

/// Whether a memref is in the memory of the workgroup.
fn is_shared(cx: &Context, ty: Type) -> bool {
    ty.memory_space(cx).and_then(|space| space.as_i64(cx).or(address_space(cx, space))) == Some(SHARED_SPACE)
}
