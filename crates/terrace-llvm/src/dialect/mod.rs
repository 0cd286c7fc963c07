//! The `llvm` dialect: LLVM's types, instructions, intrinsics and metadata.

mod arithmetic;
mod attrs;
mod build;
mod bytecode;
mod control;
mod debug_info;
mod fold;
#[cfg(feature = "gpu")]
mod footprint;
mod inline;
mod intrinsics;
mod layout;
mod memory;
mod metadata;
mod slots;
pub(crate) mod spelling;
mod symbols;
mod syntax;
mod types;
mod vector_intrinsics;
mod verify;

pub use arithmetic::*;
pub use attrs::*;
pub use build::*;
pub use control::*;
pub use debug_info::*;
#[cfg(feature = "gpu")]
pub(crate) use footprint::{Footprint, footprint};
pub use intrinsics::*;
pub(crate) use layout::layout_string;
pub use memory::*;
pub use metadata::*;
pub use symbols::*;
pub use types::*;
pub use vector_intrinsics::*;
pub(crate) use verify::symbols::initial_value;

terrace_ir::dialect! {
    /// LLVM's types, instructions, intrinsics and metadata.
    llvm {
        materialize fold::materialize
        implements [terrace_rewrite::Inline, terrace_transforms::slots::Slots]
        extensions [bytecode::LAYOUTS]
        parts [types, attrs, metadata, debug_info, arithmetic, memory, control, symbols, intrinsics, vector_intrinsics]
    }
}
