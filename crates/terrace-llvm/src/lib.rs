//! The `llvm` and `nvvm` dialects, the conversions into them, and their export as LLVM IR.

#![forbid(unsafe_code)]

pub mod convention;
pub mod convert;
pub mod dialect;
mod export;
#[cfg(feature = "gpu")]
pub mod nvvm;

pub use convert::{LlvmConverter, LlvmType, LowerToLlvm};
pub use export::{CONSTANT_ALIGNMENT, ElementData, ExportOptions, Exported, check_is_lowered, export};

use terrace_rewrite::Plugin;

pub static PLUGIN: Plugin = Plugin {
    dialects: &[
        &dialect::DIALECT,
        #[cfg(feature = "gpu")]
        &nvvm::DIALECT,
    ],
    passes: &[
        // One a line, in order.
        &convention::ADD_ENTRY,
        &convention::MARK_ENTRY,
        &convert::CONVERT_ARITH_TO_LLVM,
        &convert::CONVERT_CF_TO_LLVM,
        &convert::CONVERT_COMPLEX_TO_LLVM,
        &convert::CONVERT_FUNC_TO_LLVM,
        &convert::CONVERT_INDEX_TO_LLVM,
        &convert::CONVERT_MATH_TO_LLVM,
        &convert::CONVERT_TO_LLVM,
        &convert::CONVERT_UB_TO_LLVM,
        &convert::CONVERT_VECTOR_TO_LLVM,
        &convert::FINALIZE_MEMREF_TO_LLVM,
        &convert::LLVM_REQUEST_C_WRAPPERS,
        #[cfg(feature = "gpu")]
        &convert::gpu::CONVERT_GPU_TO_NVVM,
        #[cfg(feature = "gpu")]
        &convert::gpu::CONVERT_GPU_TO_SIM,
        #[cfg(feature = "gpu")]
        &convert::gpu::GPU_TO_LLVM,
        #[cfg(feature = "gpu")]
        &convert::gpu::LINK_KERNELS,
        #[cfg(feature = "gpu")]
        &nvvm::CONVERT_NVVM_TO_LLVM,
        #[cfg(feature = "gpu")]
        &nvvm::NVVM_ATTACH_TARGET,
    ],
    lowering: &[],
};
