//! Programs whose results are defined, and are exact in any order that the optimizer may choose.

mod arithmetic;
mod control;
mod linalg;
mod memory;
pub mod program;
mod stablehlo;
mod tensors;
mod tosa;
pub mod types;
mod vectors;
