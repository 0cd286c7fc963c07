//! The StableHLO dialect for terrace, with its lowering. It is a plugin, and uses only the public API.

#![forbid(unsafe_code)]

pub mod check;
pub mod chlo;
mod dialect;
mod lower;
mod passes;
mod sdy;
mod simplify;
mod term;
pub mod vhlo;

pub use dialect::*;

use terrace_rewrite::Plugin;

pub static PLUGIN: Plugin = Plugin {
    dialects: &[&DIALECT, &check::DIALECT, &chlo::DIALECT, &sdy::DIALECT, &vhlo::DIALECT],
    passes: &[
        &simplify::FOLDER,
        &simplify::SIMPLIFICATION,
        &vhlo::LEGALIZE_TO_STABLEHLO,
        &vhlo::LEGALIZE_TO_VHLO,
        &vhlo::TO_VERSION,
        &chlo::LEGALIZE_TO_STABLEHLO,
        &passes::SHAPE_TO_STABLEHLO,
        &passes::COMPOSITE_TO_CALL,
        &passes::PLAIN,
        &passes::REFINE_ARGUMENTS,
        &passes::REFINE_SHAPES,
        &passes::CANONICALIZE_DYNAMISM,
        &passes::QUANT_TO_MATH,
        &lower::LEGALIZE_TO_LINALG,
    ],
    lowering: &[
        "stablehlo-legalize-composite-to-call",
        "terrace-plain-stablehlo",
        "stablehlo-legalize-quant-to-math",
        "chlo-legalize-to-stablehlo",
        "stablehlo-legalize-to-linalg{fill-messages tuning=$target}",
    ],
};
