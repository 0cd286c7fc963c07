//! From linalg on buffers to loops of vector code for a CPU.
//!
//! What these passes cannot take, such as an op on complex numbers, is left to `convert-linalg-to-loops`.

pub(crate) mod alias;
mod body;
pub(crate) mod contraction;
pub(crate) mod lanes;
pub(crate) mod loops;
pub(crate) mod memory;
pub(crate) mod nest;
mod outline;
pub(crate) mod rows;
mod timing;
mod transpose;
pub(crate) mod vectorize;

pub use contraction::TILE_CONTRACTIONS;
pub(crate) use contraction::{Factor, MultiplyAdd};
pub use memory::PLAN_MEMORY;
pub(crate) use nest::typical;
pub use outline::{OUTLINE_KERNELS, PARALLEL_CALL};
pub use rows::{FUSE_PRODUCTS, FUSE_ROWS};
pub use timing::{KERNEL_TABLE, TIME_KERNELS};
pub use vectorize::{Target, VECTORIZE};
