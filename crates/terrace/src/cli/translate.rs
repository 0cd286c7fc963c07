//! `terrace translate`.

use super::{Failure, Streams, files};
use crate::Compiler;
use std::path::PathBuf;
use terrace_ir::builtin::Module;
use terrace_ir::text::ParseOptions;
use terrace_ir::{Builder, Context, Loc, Point};
use terrace_llvm::ExportOptions;
use terrace_spirv::binary as spirv;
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
    /// Print a spirv.module without a builtin.module around it
    #[arg(long)]
    no_implicit_module: bool,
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
    /// From a spirv.module to a SPIR-V binary
    #[arg(long)]
    serialize_spirv: bool,
    /// From a SPIR-V binary to a spirv.module
    #[arg(long)]
    deserialize_spirv: bool,
    /// From a spirv.module to a SPIR-V binary and back
    #[arg(long)]
    test_spirv_roundtrip: bool,
}

impl Translate {
    pub(super) fn run(self, compiler: &Compiler, cx: &Context, streams: &mut Streams) -> Result<(), Failure> {
        let (name, file) = files::read(&self.file, streams)?;
        if self.translation.deserialize_spirv {
            return self.write_spirv_as_text(cx, &name, &file, streams);
        }
        let options = ParseOptions { allow_unregistered: self.allow_unregistered_dialect, ..ParseOptions::default() };
        if self.translation.deserialize {
            let module = vhlo::deserialize(cx, compiler.registry(), &name, file, &options)?;
            let text = terrace_ir::text::print(&module, &Default::default()) + "\n";
            return Ok(files::write(&self.output, text.as_bytes(), streams)?);
        }
        let mut module = compiler.read(cx, &name, file, &options)?;
        if let Some(target) = &self.target {
            return Ok(files::write(&self.output, &vhlo::serialize(module, target.parse()?)?, streams)?);
        }
        if self.translation.serialize_spirv || self.translation.test_spirv_roundtrip {
            let binary = spirv::serialize(spirv::only_module(&module)?)?;
            return match self.translation.serialize_spirv {
                true => Ok(files::write(&self.output, &binary, streams)?),
                false => self.write_spirv_as_text(cx, &name, &binary, streams),
            };
        }
        terrace_llvm::convert::gpu::embed_binaries(&mut module)?;
        let exported = terrace_llvm::export(&module, &ExportOptions::default())?;
        Ok(files::write(&self.output, exported.text.as_bytes(), streams)?)
    }

    fn write_spirv_as_text(
        &self,
        cx: &Context,
        name: &str,
        binary: &[u8],
        streams: &mut Streams,
    ) -> Result<(), Failure> {
        let mut module = spirv::deserialize(cx, name, binary)?;
        if !self.no_implicit_module {
            let inner = std::mem::replace(&mut module, Module::empty(cx, Loc::UNKNOWN));
            let end = Point::End(Module::block(&module));
            Builder::new(cx, &mut module, end, Loc::UNKNOWN).insert_body(inner);
        }
        let text = terrace_ir::text::print(&module, &Default::default());
        Ok(files::write(&self.output, text.as_bytes(), streams)?)
    }
}
