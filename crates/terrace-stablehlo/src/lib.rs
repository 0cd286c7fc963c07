//! The StableHLO dialect for terrace, with its lowering. It is a plugin, and uses only the public API.

#![forbid(unsafe_code)]

pub mod check;
pub mod chlo;
mod dialect;
mod lower;
mod simplify;
pub mod vhlo;

pub use dialect::*;

use terrace_rewrite::Plugin;

pub static PLUGIN: Plugin = Plugin {
    dialects: &[&DIALECT, &check::DIALECT, &chlo::DIALECT, &vhlo::DIALECT],
    passes: &[
        &simplify::FOLDER,
        &simplify::SIMPLIFICATION,
        &vhlo::LEGALIZE_TO_STABLEHLO,
        &vhlo::LEGALIZE_TO_VHLO,
        &vhlo::TO_VERSION,
        &lower::LEGALIZE_TO_LINALG,
    ],
    lowering: &["stablehlo-legalize-to-linalg"],
};
