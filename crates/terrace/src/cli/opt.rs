//! `terrace opt`.

use super::parts::{Files, Output, Part};
use super::passes::PassFlags;
use super::{Failure, Streams, describe, files};
use crate::Compiler;
use terrace_ir::text::{ParseOptions, PrintOptions, print};
use terrace_ir::{Body, Context, Result, bytecode, ensure};

/// Reads a file, runs passes on it, and prints it, as mlir-opt does
#[derive(clap::Args)]
pub struct Opt {
    #[command(flatten)]
    files: Files,
    /// Write bytecode rather than text
    #[arg(long)]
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
    /// Check that the input reads back the same from its text and from its bytecode
    #[arg(long)]
    verify_roundtrip: bool,
    /// List the dialects, and do nothing else
    #[arg(long)]
    show_dialects: bool,
    /// List the passes, and do nothing else
    #[arg(long)]
    list_passes: bool,
    #[command(flatten)]
    passes: PassFlags,
}

impl Opt {
    pub(super) fn run(self, compiler: &Compiler, cx: &Context, streams: &mut Streams) -> Result<(), Failure> {
        if self.list_passes || self.show_dialects {
            let names: Vec<&str> = compiler.registry().dialects().iter().map(|dialect| dialect.name).collect();
            let list = if self.list_passes {
                describe::passes(compiler)
            } else {
                format!("Available Dialects: {}\n", names.join(","))
            };
            return Ok(files::write(&self.files.output, list.as_bytes(), streams)?);
        }
        if self.emit_bytecode {
            self.files.require_whole("--emit-bytecode")?;
        }
        let pipeline = self.passes.pipeline(compiler)?;
        let style = PrintOptions {
            generic: self.mlir_print_op_generic,
            locations: self.mlir_print_debuginfo,
            local_scope: self.mlir_print_local_scope,
            elide_above: self.mlir_elide_elementsattrs_if_larger,
        };
        self.files.each_part(cx, streams, |Part { name, contents, options }, streams| {
            let pipeline = self.passes.reproduced(compiler, &contents)?.unwrap_or_else(|| pipeline.clone());
            let mut module = compiler.read_body(cx, name, contents, &options)?;
            if self.verify_roundtrip {
                check_round_trip(compiler, &module, &options)?;
            }
            let pipeline = self.passes.completed(pipeline, compiler, &module)?;
            self.passes.run(&pipeline, &mut module, &style, streams)?;
            if !self.emit_bytecode {
                return Ok(Output::Module(module.into(), style.clone()));
            }
            let version = self.emit_bytecode_version.unwrap_or(bytecode::VERSION);
            Ok(Output::Bytes(bytecode::write_with(&module, &bytecode::WriteOptions { version, ..Default::default() })?))
        })
    }
}

fn check_round_trip(compiler: &Compiler, module: &Body, options: &ParseOptions) -> Result<()> {
    let generic = PrintOptions { generic: true, ..PrintOptions::default() };
    for (form, written) in
        [("text", print(module, &PrintOptions::default()).into_bytes()), ("bytecode", bytecode::write(module)?)]
    {
        let again = compiler
            .read_body(module, "<round trip>", written.into(), options)
            .map_err(|error| error.about(&format!("the {form} does not read back:")))?;
        ensure!(print(&again, &generic) == print(module, &generic), "the {form} does not read back the same");
    }
    Ok(())
}
