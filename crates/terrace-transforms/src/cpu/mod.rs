//! From linalg on buffers to loops of vector code for a CPU.
//!
//! What these passes cannot take, such as an op on complex numbers, is left to `convert-linalg-to-loops`.

mod alias;
mod body;
mod contraction;
mod lanes;
mod loops;
mod memory;
mod nest;
mod outline;
mod rows;
mod timing;
mod transpose;
mod vectorize;

pub use contraction::TILE_CONTRACTIONS;
pub(crate) use contraction::{Factor, MultiplyAdd};
pub use memory::PLAN_MEMORY;
pub(crate) use nest::typical;
pub use outline::{OUTLINE_KERNELS, PARALLEL_CALL};
pub use rows::{FUSE_PRODUCTS, FUSE_ROWS};
pub use timing::{KERNEL_TABLE, TIME_KERNELS};
pub use vectorize::{Target, VECTORIZE};
