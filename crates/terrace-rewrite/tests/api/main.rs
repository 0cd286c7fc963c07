//! The drivers and the pass manager, as a plugin uses them.

mod conversion;
mod passes;

use terrace_ir::dialect::Registry;
use terrace_ir::text::{self, ParseOptions, PrintOptions};
use terrace_ir::{Context, Result};
use terrace_rewrite::{PassContext, RunOptions};

/// Runs `job` on the module in `source`, and returns the verified result or the rendered error.
fn run(source: &str, job: impl FnOnce(&mut PassContext) -> Result<()>) -> Result<String, String> {
    let (cx, registry) = (Context::new(), Registry::new(terrace_dialects::DIALECTS.iter().copied()));
    let options = ParseOptions { allow_unregistered: true, ..ParseOptions::default() };
    let transform = || {
        let mut module = text::parse(&cx, &registry, "in.mlir", source.to_string().into(), &options)?;
        PassContext::enter(&mut module, RunOptions::default(), job)?;
        terrace_ir::verify(&module, &Default::default())?;
        Ok(text::print(&module, &PrintOptions::default()))
    };
    transform().map_err(|error: terrace_ir::Diagnostic| error.render(&cx))
}

/// The lines of a printed module's contents, without their indentation.
fn lines(printed: &str) -> Vec<&str> {
    printed.lines().map(str::trim).filter(|line| !["module {", "}", ""].contains(line)).collect()
}
