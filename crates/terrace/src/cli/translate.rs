//! `terrace translate`.

use super::parts::{Files, Output, Part};
use super::{Failure, Streams};
use crate::Compiler;
use terrace_ir::builtin::Module;
use terrace_ir::{Builder, Context, Loc, Point, Result};
use terrace_llvm::ExportOptions;
use terrace_spirv::binary as spirv;
use terrace_stablehlo::vhlo;

/// Turns a file into another format, as mlir-translate does
#[derive(clap::Args)]
pub struct Translate {
    #[command(flatten)]
    files: Files,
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
        if self.translation.serialize || self.translation.serialize_spirv {
            self.files.require_whole("a binary translation")?;
        }
        self.files.each_part(cx, streams, |part, _| Ok(Output::Bytes(self.translate(compiler, cx, part)?)))
    }

    fn translate(&self, compiler: &Compiler, cx: &Context, Part { name, contents, options }: Part) -> Result<Vec<u8>> {
        if self.translation.deserialize_spirv {
            return self.spirv_as_text(cx, name, &contents);
        }
        if self.translation.deserialize {
            let module = vhlo::deserialize(cx, compiler.registry(), name, contents, &options)?;
            return Ok((terrace_ir::text::print(&module, &Default::default()) + "\n").into_bytes());
        }
        let mut module = compiler.read_body(cx, name, contents, &options)?;
        if let Some(target) = &self.target {
            return vhlo::serialize(module, target.parse()?);
        }
        if self.translation.serialize_spirv || self.translation.test_spirv_roundtrip {
            let binary = spirv::serialize(spirv::only_module(&module)?)?;
            return if self.translation.serialize_spirv { Ok(binary) } else { self.spirv_as_text(cx, name, &binary) };
        }
        terrace_llvm::convert::gpu::embed_binaries(&mut module)?;
        Ok(terrace_llvm::export(&module, &ExportOptions::default())?.text.into_bytes())
    }

    fn spirv_as_text(&self, cx: &Context, name: &str, binary: &[u8]) -> Result<Vec<u8>> {
        let mut module = spirv::deserialize(cx, name, binary)?;
        if !self.no_implicit_module {
            let inner = std::mem::replace(&mut module, Module::empty(cx, Loc::UNKNOWN));
            let end = Point::End(Module::block(&module));
            Builder::new(cx, &mut module, end, Loc::UNKNOWN).insert_body(inner);
        }
        Ok(terrace_ir::text::print(&module, &Default::default()).into_bytes())
    }
}
