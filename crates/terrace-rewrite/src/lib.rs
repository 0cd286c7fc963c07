//! Patterns, conversions and passes over terrace's IR.
//!
//! A pass is a function, declared with [`pass!`]. Most hand a list of [`patterns!`] to the [`Greedy`] driver, or a list
//! of [`conversions!`] to a [`Conversion`]. A [`Pipeline`] finds passes by name in [`Plugin`]s, and runs them.
//!
//! ```
//! use terrace_ir::{Result, builtin::UnrealizedConversionCast};
//! use terrace_rewrite::{PassContext, Rewriter, pass, patterns};
//!
//! pass! {
//!     /// Removes the casts that change nothing.
//!     pub static DROP_IDLE_CASTS = "drop-idle-casts" on any, run
//! }
//!
//! fn run(pass: &mut PassContext) -> Result<()> {
//!     pass.apply(patterns![UnrealizedConversionCast => drop_if_idle])
//! }
//!
//! fn drop_if_idle(cast: UnrealizedConversionCast, rw: &mut Rewriter) -> Option<()> {
//!     let inputs = cast.operands(rw).to_vec();
//!     (rw.types_of(&inputs) == cast.result_types(rw)).then(|| cast.replace(rw, &inputs))
//! }
//! ```

#![forbid(unsafe_code)]

mod conversion;
mod fingerprint;
mod greedy;
mod pass;
mod passes;
mod pattern;
mod regions;

pub use conversion::{Conversion, ConversionPattern, Converter, Legality, TypeConverter};
pub use greedy::Greedy;
pub use pass::{
    Anchor, Event, OptionDef, OptionValue, PassContext, PassDef, Pipeline, Plugin, RunOptions, absent, quote,
};
pub use passes::{CANONICALIZE, CSE, CallSite, INLINE, Inline, RECONCILE_UNREALIZED_CASTS, SYMBOL_DCE};
pub use pattern::{Canonicalize, Pattern, Rewriter};
pub use regions::RegionSimplify;

/// The passes that work on any dialect.
pub static PLUGIN: Plugin = Plugin {
    dialects: &[],
    passes: &[&CANONICALIZE, &CSE, &INLINE, &RECONCILE_UNREALIZED_CASTS, &SYMBOL_DCE, &passes::SYMBOL_PRIVATIZE],
    lowering: &[],
};

/// What the macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use crate::pass::{Action, PassOptions, Setting};
    pub use crate::pattern::{AnyOp, Root};
    pub use terrace_ir::{Diagnostic, Result};
}
