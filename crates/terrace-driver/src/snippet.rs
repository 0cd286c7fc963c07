//! MLIR inside another language's source, as LLVM IR for that language's compiler.

use crate::library::refuse_kernels;
use crate::{Entries, Plan, entry_function};
use terrace_backend::Host;
use terrace_ir::dialect::Registry;
use terrace_ir::prelude::*;
use terrace_ir::text::ParseOptions;
use terrace_llvm::ExportOptions;
use terrace_llvm::convention::{Exports, add_exports};
use terrace_rewrite::Plugin;

/// MLIR that stands in a file of another language.
#[derive(Clone, Debug)]
pub struct Snippet {
    text: String,
    file: String,
    line: usize,
}

impl Snippet {
    /// The body of a function, with its `return`.
    ///
    /// An argument is a type, as in `f32`, or has a name, as in `%scale: f32`. Without one, the first is `%arg0`.
    pub fn body(text: &str, arguments: &[&str], results: &[&str]) -> Self {
        let named = |(index, argument): (usize, &&str)| match argument.trim_start().starts_with('%') {
            true => argument.to_string(),
            false => format!("%arg{index}: {argument}"),
        };
        let arguments: Vec<String> = arguments.iter().enumerate().map(named).collect();
        // The head shares the body's first line, so that all lines keep their numbers.
        let head = format!("func.func @main({}) -> ({}) {{ ", arguments.join(", "), results.join(", "));
        Self::module(&format!("{}{text}\n}}", head.replace('\n', " ")))
    }

    /// A whole module.
    pub fn module(text: &str) -> Self {
        Self { text: text.into(), file: "<snippet>".into(), line: 1 }
    }

    /// Says on which line of which file the text begins, for diagnostics.
    pub fn at(self, file: &str, line: u32) -> Self {
        Self { file: file.into(), line: line as usize, ..self }
    }
}

pub fn parse_snippet(cx: &Context, registry: &Registry, snippet: &Snippet) -> Result<Body> {
    let options = ParseOptions { first_line: snippet.line, ..ParseOptions::default() };
    let module = terrace_ir::text::parse(cx, registry, &snippet.file, snippet.text.clone().into(), &options)?;
    terrace_ir::verify(&module, &Symbols::default())?;
    Ok(module)
}

/// The text of an LLVM module that defines `symbol`. That is the module's function of this name, or else its entry.
pub fn inline(
    plugins: &[&'static Plugin],
    mut module: Body,
    symbol: &str,
    triple: &str,
    layout: &str,
) -> Result<String> {
    ensure!(
        !symbol.is_empty() && !symbol.contains('\0') && !symbol.starts_with("llvm."),
        "LLVM has no symbol {symbol:?}"
    );
    refuse_kernels(&module)?;
    let entry = entry_function(&module, Some(symbol)).or_else(|_| entry_function(&module, None))?.1.to_string();
    let plan = Plan { index_bits: pointer_bits(layout)?, ..Plan::new(plugins, Entries::One(&entry)) };
    plan.run(&plan.to_llvm(&Host::baseline(triple))?, &mut module)?;
    terrace_ir::verify(&module, &Symbols::default())?;
    let has_runtime = add_exports(&mut module, Exports::Snippet { symbol })?;
    ensure!(
        !has_runtime || plan.index_bits == 64,
        "a snippet that allocates, prints or can fail needs a target with pointers of 64 bits"
    );
    for (name, text) in [("llvm.target_triple", triple), ("llvm.data_layout", layout)] {
        let value = (!text.is_empty()).then(|| Attr::string(&module, text));
        module.root().set_attr(&mut module, name, value);
    }
    Ok(terrace_llvm::export(&module, &ExportOptions { external_above: None, is_portable: true })?.text)
}

/// The size of a pointer of the default address space, in one of LLVM's data layouts.
fn pointer_bits(layout: &str) -> Result<u32> {
    let mut sizes = layout.split('-').filter_map(|part| part.strip_prefix("p:").or(part.strip_prefix("p0:")));
    let Some(size) = sizes.next().and_then(|sizes| sizes.split(':').next()) else { return Ok(64) };
    let bits = size.parse().ok().filter(|bits| [16, 32, 64].contains(bits));
    bits.ok_or_else(|| error!("the data layout gives pointers '{size}' bits, rather than 16, 32 or 64"))
}
