//! The `spirv` dialect: SPIR-V's types and instructions, with its structured control flow as regions.

mod attrs;
mod build;
mod classes;
mod enums;
mod fold;
mod ops;
mod syntax;
mod types;
mod verify;

pub use attrs::*;
pub use build::*;
pub(crate) use classes::*;
pub use enums::*;
pub use ops::*;
pub(crate) use syntax::attrs::case_named;
pub use types::*;

terrace_ir::dialect! {
    /// SPIR-V, the language of Vulkan's shaders and OpenCL's kernels.
    spirv {
        materialize fold::materialize
        parts [
            enums, types, attrs, ops::arithmetic, ops::composite, ops::control, ops::gl, ops::group, ops::image,
            ops::logic, ops::memory, ops::opencl, ops::structure,
        ]
    }
}
