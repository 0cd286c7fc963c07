//! The TOSA dialect for terrace, with its passes and its lowering. It is a plugin, and uses only the public API.

#![forbid(unsafe_code)]

mod dialect;
mod lower;
mod passes;
mod upgrade;

pub use dialect::*;

use terrace_rewrite::Plugin;

pub static PLUGIN: Plugin = Plugin {
    dialects: &[&DIALECT],
    passes: &[
        &passes::ATTACH_TARGET,
        &passes::CONSTANT_FOLD,
        &passes::DECOMPOSE,
        &passes::INFER_SHAPES,
        &passes::MAKE_BROADCASTABLE,
        &passes::VALIDATE,
        &lower::LOWER,
        &lower::TO_ARITH,
        &lower::TO_LINALG,
        &lower::TO_LINALG_NAMED,
        &lower::TO_LINALG_PIPELINE,
        &lower::TO_SCF,
        &lower::TO_TENSOR,
    ],
    lowering: &["tosa-infer-shapes", "terrace-lower-tosa"],
};
