//! The automatic pipeline, and code that is compiled ahead of time.
//!
//! It names no dialect of a model or a device, so `terrace-inline` builds without them. Use it through `terrace`.

#![forbid(unsafe_code)]

mod entry;
mod header;
mod library;
mod pipeline;
mod snippet;

pub use entry::{entry_function, stored_element};
pub use header::c_header;
pub use library::link_shared;
pub use pipeline::{DevicePasses, Entries, Plan, run};
pub use snippet::{Snippet, inline, parse_snippet};

use terrace_rewrite::Plugin;

static CORE_DIALECTS: Plugin = Plugin { dialects: terrace_dialects::DIALECTS, passes: &[], lowering: &[] };

/// All that the pipeline itself needs.
pub static CORE: &[&Plugin] =
    &[&CORE_DIALECTS, &terrace_rewrite::PLUGIN, &terrace_transforms::PLUGIN, &terrace_llvm::PLUGIN];

/// A constant of more bytes than this is handed to the back end as bytes, and never spelled out as LLVM IR.
pub const LARGEST_CONSTANT_IN_TEXT: usize = 256;
