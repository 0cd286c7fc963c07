//! `terrace opt`.

use super::passes::PassFlags;
use super::{Failure, Streams, describe, files};
use crate::Compiler;
use crate::compiler::text_of;
use std::path::PathBuf;
use terrace_ir::text::{ParseOptions, PrintOptions};
use terrace_ir::{Body, Context, Result, bytecode};
use terrace_rewrite::Pipeline;

/// Reads a file, runs passes on it, and prints it, as mlir-opt does
#[derive(clap::Args)]
pub struct Opt {
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Where to write the result
    #[arg(short, default_value = "-", value_name = "FILE")]
    output: PathBuf,
    /// Keep the ops, types and attributes of unknown dialects as they are written
    #[arg(long)]
    allow_unregistered_dialect: bool,
    /// Write bytecode rather than text
    #[arg(long, conflicts_with = "split_input_file")]
    emit_bytecode: bool,
    /// The version of the bytecode, for an older reader
    #[arg(long, value_name = "N", requires = "emit_bytecode")]
    emit_bytecode_version: Option<u64>,
    /// Print every op in the generic form
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Print each op's location
    #[arg(long)]
    mlir_print_debuginfo: bool,
    /// Print no aliases
    #[arg(long)]
    mlir_print_local_scope: bool,
    /// Leave out the data of constants that have more elements than this
    #[arg(long, value_name = "N")]
    mlir_elide_elementsattrs_if_larger: Option<usize>,
    /// Treat the parts between lines of `// -----` as separate files
    #[arg(long)]
    split_input_file: bool,
    #[command(flatten)]
    passes: PassFlags,
}

const SPLIT_MARKER: &str = "// -----";

impl Opt {
    pub(super) fn run(self, compiler: &Compiler, cx: &Context, streams: &mut Streams) -> Result<(), Failure> {
        if self.passes.list_passes {
            return Ok(files::write(&self.output, describe::passes(compiler).as_bytes(), streams)?);
        }
        let pipeline = self.passes.pipeline(compiler, streams)?;
        let (name, file) = files::read(&self.file, streams)?;
        let is_split = self.split_input_file && !bytecode::is_bytecode(&file);
        let parts = if is_split {
            text_of(&name, file)?.split(SPLIT_MARKER).map(|part| Vec::from(part).into()).collect()
        } else {
            vec![file]
        };
        let mut options = ParseOptions { allow_unregistered: self.allow_unregistered_dialect, first_line: 1 };
        let (mut printed, mut failure) = (Vec::new(), None);
        for part in parts {
            let lines = if is_split { part.iter().filter(|&&byte| byte == b'\n').count() } else { 0 };
            match compiler.read(cx, &name, part, &options).and_then(|module| self.transform(module, &pipeline, streams))
            {
                Ok(text) => printed.push(text),
                // Each part's error is shown, the last by the caller.
                Err(error) => failure
                    .replace(error)
                    .into_iter()
                    .for_each(|earlier| _ = streams.errors.write_all(earlier.render(cx).as_bytes())),
            }
            options.first_line += lines;
        }
        if let Some(failure) = failure {
            return Err(failure.into());
        }
        let join = |mut all: Vec<u8>, next: Vec<u8>| {
            all.extend([SPLIT_MARKER.as_bytes(), b"\n", &next].concat());
            all
        };
        Ok(files::write(&self.output, &printed.into_iter().reduce(join).unwrap_or_default(), streams)?)
    }

    fn transform(&self, mut module: Body, pipeline: &Pipeline, streams: &mut Streams) -> Result<Vec<u8>> {
        let options = PrintOptions {
            generic: self.mlir_print_op_generic,
            locations: self.mlir_print_debuginfo,
            local_scope: self.mlir_print_local_scope,
            elide_above: self.mlir_elide_elementsattrs_if_larger,
        };
        self.passes.run(pipeline, &mut module, &options, streams)?;
        if self.emit_bytecode {
            let version = self.emit_bytecode_version.unwrap_or(bytecode::VERSION);
            bytecode::write_with(&module, &bytecode::WriteOptions { version, ..Default::default() })
        } else {
            Ok((terrace_ir::text::print(&module, &options) + "\n").into_bytes())
        }
    }
}
