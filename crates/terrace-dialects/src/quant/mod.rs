//! Integers that stand for real numbers, and the casts to and from them.

mod bytecode;
mod ops;
mod syntax;
mod types;
mod verify;

pub use ops::*;
pub use types::*;
