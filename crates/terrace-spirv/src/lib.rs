//! The `spirv` dialect, the conversions into it, and its binaries.

#![forbid(unsafe_code)]

pub mod binary;
mod convert;
pub mod dialect;
mod grammar;
mod layout;
mod passes;
mod requirements;
mod vulkan;

use terrace_rewrite::Plugin;

pub static PLUGIN: Plugin = Plugin {
    dialects: &[&dialect::DIALECT],
    passes: &[
        // One a line, in order.
        &convert::CONVERT_ARITH_TO_SPIRV,
        &convert::CONVERT_CF_TO_SPIRV,
        &convert::CONVERT_COMPLEX_TO_SPIRV,
        &convert::CONVERT_FUNC_TO_SPIRV,
        &convert::CONVERT_GPU_TO_SPIRV,
        &convert::CONVERT_INDEX_TO_SPIRV,
        &convert::CONVERT_MATH_TO_SPIRV,
        &convert::CONVERT_MEMREF_TO_SPIRV,
        &convert::CONVERT_SCF_TO_SPIRV,
        &convert::CONVERT_TENSOR_TO_SPIRV,
        &convert::CONVERT_UB_TO_SPIRV,
        &convert::CONVERT_VECTOR_TO_SPIRV,
        &convert::MAP_STORAGE_CLASS,
        &passes::ATTACH_TARGET,
        &passes::LOWER_ABI_ATTRS,
        &passes::UPDATE_VCE,
        &vulkan::CONVERT_GPU_TO_VULKAN,
    ],
    lowering: &[],
};
