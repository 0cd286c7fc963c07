//! MLIR, rebuilt in Rust: it reads, verifies, transforms, compiles and runs the IR of MLIR 22, with nothing to register.
//!
//! ```
//! use terrace::{Array, CompileOptions, Compiler};
//!
//! let mut module = Compiler::new().parse(
//!     "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
//!        %sum = stablehlo.add %x, %x : tensor<?xf32>
//!        return %sum : tensor<?xf32>
//!      }",
//! )?;
//! module.run_passes("canonicalize,cse")?;
//! let program = module.compile(&CompileOptions::default())?;
//! let results = program.call(&[Array::new(&[3], &[1.0f32, 2.0, 3.0])?])?;
//! assert_eq!(results[0].as_slice::<f32>(), Some(&[2.0, 4.0, 6.0][..]));
//! # Ok::<(), terrace::Error>(())
//! ```
//!
//! | to | use |
//! | --- | --- |
//! | get a module | [`Compiler::parse`], [`Compiler::open`] or [`Compiler::build`] |
//! | transform it | [`Module::run_passes`] |
//! | run it | [`Module::compile`] and [`Program::call`] |
//! | write a library | [`Module::emit`] |
//! | put MLIR into another language | [`Compiler::inline`] |
//! | add a dialect or a pass | [`prelude`], [`Compiler::with_plugins`] and [`cli::main`] |

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod cli;
mod compiler;
mod device;
mod emit;
mod entry;
mod error;
mod module;
mod options;
mod profile;
mod program;
mod shrink;

pub use compiler::Compiler;
pub use device::Device;
pub use emit::Emit;
pub use error::{Diagnostic, Error, Place, Severity};
pub use module::Module;
pub use options::{Backend, CompileOptions};
pub use program::Program;
pub use terrace_driver::Snippet;
pub use terrace_runtime::{Array, ArrayError, Element, ElementType, Input, ValueType};
pub use {terrace_dialects as dialects, terrace_ir as ir, terrace_rewrite as rewrite};

/// What it takes to build IR, and to declare a dialect or a pass: `use terrace::prelude::*`.
pub mod prelude {
    pub use terrace_ir::prelude::*;
    pub use terrace_rewrite::{PassContext, Plugin, Rewriter, pass, patterns};
    // What `dialect!` expands to starts with these names.
    #[doc(hidden)]
    pub use {terrace_ir, terrace_rewrite};
}
