//! `terrace translate`.

use super::{Failure, Streams, files};
use crate::Compiler;
use std::path::PathBuf;
use terrace_ir::Context;
use terrace_ir::text::ParseOptions;
use terrace_llvm::ExportOptions;
use terrace_stablehlo::vhlo;

/// Turns a file into another format, as mlir-translate does
#[derive(clap::Args)]
pub struct Translate {
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Where to write the result
    #[arg(short, default_value = "-", value_name = "FILE")]
    output: PathBuf,
    /// Keep the types and attributes of unknown dialects as they are written
    #[arg(long)]
    allow_unregistered_dialect: bool,
    #[command(flatten)]
    translation: Translation,
    /// The oldest release of StableHLO that is to read the artifact, such as 1.0.0, or current
    #[arg(long, value_name = "VERSION", requires = "serialize")]
    target: Option<String>,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Translation {
    /// From the llvm dialect to the text of LLVM IR
    #[arg(long)]
    mlir_to_llvmir: bool,
    /// From StableHLO to a portable artifact
    #[arg(long, requires = "target")]
    serialize: bool,
    /// From a portable artifact to the text of StableHLO
    #[arg(long)]
    deserialize: bool,
}

impl Translate {
    pub(super) fn run(self, compiler: &Compiler, cx: &Context, streams: &mut Streams) -> Result<(), Failure> {
        let (name, file) = files::read(&self.file, streams)?;
        let options = ParseOptions { allow_unregistered: self.allow_unregistered_dialect, ..ParseOptions::default() };
        if self.translation.deserialize {
            let module = vhlo::deserialize(cx, compiler.registry(), &name, file, &options)?;
            let text = terrace_ir::text::print(&module, &Default::default()) + "\n";
            return Ok(files::write(&self.output, text.as_bytes(), streams)?);
        }
        let module = compiler.read(cx, &name, file, &options)?;
        if let Some(target) = &self.target {
            return Ok(files::write(&self.output, &vhlo::serialize(module, target.parse()?)?, streams)?);
        }
        let exported = terrace_llvm::export(&module, &ExportOptions::default())?;
        Ok(files::write(&self.output, exported.text.as_bytes(), streams)?)
    }
}
