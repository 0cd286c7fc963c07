//! The ops, by subject.

pub(super) mod arithmetic;
pub(super) mod composite;
pub(super) mod control;
pub(super) mod gl;
pub(super) mod group;
pub(super) mod image;
pub(super) mod logic;
pub(super) mod memory;
pub(super) mod opencl;
pub(super) mod structure;

pub use arithmetic::*;
pub use composite::*;
pub use control::*;
pub use gl::*;
pub use group::*;
pub use image::*;
pub use logic::*;
pub use memory::*;
pub use opencl::*;
pub use structure::*;

/// Under `extensions`: the op can compute a specialization constant.
pub(crate) struct InSpecConstant;
