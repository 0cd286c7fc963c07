//! The instructions of NVIDIA's GPUs, and the target that compiles them.

mod check;
mod chips;
mod fragments;
mod intrinsics;
mod matrices;
mod ops;
mod passes;
mod registers;
mod syntax;
mod target;
mod toolkit;
mod verify;

pub(crate) use check::check_shared_bytes;
pub use chips::newest_chip_up_to;
pub(crate) use fragments::Tile;
pub(crate) use intrinsics::{IntrinsicArgument, intrinsic};
pub use matrices::*;
pub use ops::*;
pub use passes::{CONVERT_NVVM_TO_LLVM, NVVM_ATTACH_TARGET};
pub use registers::*;
pub use target::Target;
pub(crate) use target::name_in_ptx;

use terrace_ir::prelude::*;

dialect! {
    /// The instructions of NVIDIA's GPUs.
    nvvm { parts [matrices, ops, registers, target] }
}

/// Marks an `llvm.func` as a kernel.
pub const KERNEL: &str = "nvvm.kernel";

pub(crate) const GLOBAL_SPACE: i64 = 1;
pub(crate) const SHARED_SPACE: i64 = 3;
