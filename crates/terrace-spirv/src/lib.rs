//! The `spirv` dialect, the conversions into it, and its binaries.

#![forbid(unsafe_code)]

pub mod binary;
pub mod dialect;
mod grammar;
mod layout;
mod passes;
mod requirements;

use terrace_rewrite::Plugin;

pub static PLUGIN: Plugin = Plugin {
    dialects: &[&dialect::DIALECT],
    passes: &[
        // One a line, in order.
        &passes::ATTACH_TARGET,
        &passes::LOWER_ABI_ATTRS,
        &passes::UPDATE_VCE,
    ],
    lowering: &[],
};
