//! Passes, and what offers them.

mod absent;
mod context;
mod options;
mod pipeline;
mod syntax;

pub use absent::absent;
pub use context::PassContext;
pub(crate) use context::{Declarations, point_for};
pub use options::{OptionDef, OptionValue, PassOptions, Setting};
pub use pipeline::{Event, Pipeline, RunOptions};
pub use syntax::quote;

use std::sync::Arc;
use terrace_ir::Result;
use terrace_ir::dialect::DialectDef;

/// Dialects and passes that belong together.
pub struct Plugin {
    pub dialects: &'static [&'static DialectDef],
    pub passes: &'static [&'static PassDef],
    /// The names of the passes that take its dialects to the core dialects, in order. In their options, `$target` stands for
    /// what to tune for: `cpu`, `gpu`, or `none` where nothing is optimized.
    pub lowering: &'static [&'static str],
}

/// A pass or a named pipeline, as [`pass!`](crate::pass!) or [`pipeline!`](crate::pipeline!) declares it.
pub struct PassDef {
    pub name: &'static str,
    pub doc: &'static str,
    pub anchor: Anchor,
    pub options: &'static [OptionDef],
    #[doc(hidden)]
    pub configure: fn(&[Setting], &[&Plugin]) -> Result<Action>,
}

impl PassDef {
    /// The first paragraph of its documentation, on one line.
    pub fn summary(&self) -> String {
        self.doc.lines().map(str::trim).take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

/// Which bodies a pass is run on, given the one that the pipeline has reached.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Anchor {
    /// That body and each one nested in it, the inner ones first and siblings in parallel.
    Any,
    /// Those among them that are functions with a body.
    Functions,
    /// Those among them that belong to ops of this name.
    Op(&'static str),
    /// That body alone, which must be a symbol table.
    Module,
}

/// A pass with its options set.
#[derive(Clone)]
pub enum Action {
    Run(Arc<Run>),
    /// The text of the passes that it stands for.
    Expand(String),
}

type Run = dyn Fn(&mut PassContext) -> Result<()> + Send + Sync;

/// Declares a pass: its name, where it runs, its options if it has any, and its function.
///
/// ```
/// # use terrace_rewrite::{PassContext, pass};
/// pass! {
///     /// Tiles each loop nest.
///     pub static TILE = "tile" on functions, options {
///         /// The size of a tile along each loop.
///         tile_sizes: Vec<i64>,
///         /// How hard to try.
///         level as "O": u32 = 2,
///     }, run
/// }
///
/// fn run(pass: &mut PassContext, options: &Options) -> terrace_ir::Result<()> {
///     # Ok(())
///     // …
/// }
/// ```
///
/// - It runs `on any`, `on functions`, `on module` or `on "gpu.module"`: see [`Anchor`].
/// - `options { … }` declares the struct `Options`, `options Name { … }` calls it `Name`, and `options Name` shares the
///   struct of another pass. A pass without options takes only the [`PassContext`].
/// - An option is any [`OptionValue`], spelled with dashes for its underscores. One that is accepted but changes
///   nothing can start with an underscore.
#[macro_export]
macro_rules! pass {
    ($(#[doc = $doc:literal])* $vis:vis static $item:ident = $name:literal on $anchor:tt, $($rest:tt)+) => {
        $crate::__pass_def!([$($doc)*] $vis $item $name ($crate::__pass_def!(@anchor $anchor)) Run, $($rest)+);
    };
}

/// Declares a name for a list of passes. It is written like a [`pass!`] without the `on`, and its function returns the
/// text of the passes, as in `canonicalize,func.func(cse)`.
#[macro_export]
macro_rules! pipeline {
    ($(#[doc = $doc:literal])* $vis:vis static $item:ident = $name:literal, $($rest:tt)+) => {
        $crate::__pass_def!([$($doc)*] $vis $item $name ($crate::Anchor::Any) Expand, $($rest)+);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __pass_def {
    (@anchor any) => { $crate::Anchor::Any };
    (@anchor functions) => { $crate::Anchor::Functions };
    (@anchor module) => { $crate::Anchor::Module };
    (@anchor $op:literal) => { $crate::Anchor::Op($op) };
    (@action Run $function:expr $(, $options:ident)?) => {
        $crate::__private::Action::Run(::std::sync::Arc::new(move |pass| $function(pass $(, &$options)?)))
    };
    (@action Expand $function:expr $(, $options:ident)?) => {
        $crate::__private::Action::Expand($function($(&$options)?).into())
    };
    (@item [$($doc:literal)*] $vis:vis $item:ident $name:literal $anchor:tt $options:expr, $configure:expr) => {
        $(#[doc = $doc])*
        #[allow(unused_parens)]
        $vis static $item: $crate::PassDef = $crate::PassDef {
            name: $name,
            doc: concat!($($doc, "\n"),*),
            anchor: $anchor,
            options: $options,
            configure: $configure,
        };
    };
    ($docs:tt $vis:vis $item:ident $name:literal $anchor:tt $kind:ident, options { $($fields:tt)* }, $($rest:tt)+) => {
        $crate::__pass_def!($docs $vis $item $name $anchor $kind, options Options { $($fields)* }, $($rest)+);
    };
    ($docs:tt $vis:vis $item:ident $name:literal $anchor:tt $kind:ident, options $ty:ident { $($fields:tt)* }, $($rest:tt)+) => {
        $crate::__options!($vis $ty $name { $($fields)* });
        $crate::__pass_def!($docs $vis $item $name $anchor $kind, options $ty, $($rest)+);
    };
    ($docs:tt $vis:vis $item:ident $name:literal $anchor:tt $kind:ident, options $ty:ty, $function:expr $(,)?) => {
        $crate::__pass_def!(@item $docs $vis $item $name $anchor <$ty as $crate::__private::PassOptions>::FIELDS, |settings, plugins| {
            let options = <$ty as $crate::__private::PassOptions>::read(settings, plugins)?;
            Ok($crate::__pass_def!(@action $kind $function, options))
        });
    };
    ($docs:tt $vis:vis $item:ident $name:literal $anchor:tt $kind:ident, $function:expr $(,)?) => {
        $crate::__pass_def!(@item $docs $vis $item $name $anchor &[], |_, _| Ok($crate::__pass_def!(@action $kind $function)));
    };
}
