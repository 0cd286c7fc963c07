//! MLIR's core dialects for terrace.

#![forbid(unsafe_code)]

pub mod affine;
pub mod arith;
pub mod bufferization;
pub mod cf;
pub mod complex;
pub mod dlti;
pub mod func;
#[cfg(feature = "gpu")]
pub mod gpu;
pub mod index;
pub mod linalg;
pub mod math;
pub mod memref;
pub mod mixed;
pub mod quant;
pub mod reshape;
pub mod scf;
pub mod shape;
mod shaped;
pub mod tensor;
pub mod ub;
pub mod vector;

use terrace_ir::dialect::DialectDef;

pub static DIALECTS: &[&DialectDef] = &[
    // One a line, in order.
    &affine::DIALECT,
    &arith::DIALECT,
    &bufferization::DIALECT,
    &cf::DIALECT,
    &complex::DIALECT,
    &dlti::DIALECT,
    &func::DIALECT,
    #[cfg(feature = "gpu")]
    &gpu::DIALECT,
    &index::DIALECT,
    &linalg::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &quant::DIALECT,
    &scf::DIALECT,
    &shape::DIALECT,
    &tensor::DIALECT,
    &ub::DIALECT,
    &vector::DIALECT,
];
