//! `terrace compile`.

use super::{Failure, Streams, files};
use crate::{CompileOptions, Compiler};
use std::path::PathBuf;
use terrace_ir::text::ParseOptions;
use terrace_ir::{Context, error};

/// Compiles a program to a file
#[derive(clap::Args)]
pub struct Compile {
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Where to write the result
    #[arg(short, value_name = "FILE")]
    output: PathBuf,
    /// What to write
    #[arg(long, value_name = "KIND")]
    emit: Emit,
    /// The function to compile [default: main, or else all]
    #[arg(long, short, value_name = "NAME")]
    entry: Option<String>,
    /// Passes to run before the automatic ones
    #[arg(long, value_name = "PASSES")]
    pass_pipeline: Option<String>,
    /// The triple to compile for; a chip's name is taken as --cpu
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The chip to compile for, such as sm_86 [default: this machine's GPU, or else sm_80]
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
    /// -O0 only lowers, and folds, fuses and tiles nothing
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 3, value_parser = clap::value_parser!(u8).range(..=3))]
    level: u8,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
    /// The kernels that `run --device cuda` would launch
    Ptx,
    /// The kernels that `run --device vulkan` would launch, or the file's own spirv.module
    Spirv,
}

impl Compile {
    pub(super) fn run(self, compiler: &Compiler, cx: &Context, streams: &mut Streams) -> Result<(), Failure> {
        let chip = match self.target.as_deref() {
            _ if matches!(self.emit, Emit::Spirv) && (self.target.is_some() || self.cpu.is_some()) => {
                return Err(Failure::Usage(error!(
                    "SPIR-V is for this machine's device, or the file's #spirv.target_env"
                )));
            }
            None | Some("nvptx64" | "nvptx64-nvidia-cuda") => self.cpu,
            Some(chip) if chip.starts_with("sm_") && self.cpu.is_none() => self.target,
            Some(other) => {
                return Err(Failure::Usage(error!("PTX is for the target nvptx64-nvidia-cuda, not '{other}'")));
            }
        };
        let first = self.pass_pipeline.map(|text| compiler.pipeline(&text)).transpose().map_err(Failure::Usage)?;
        let (first, optimize) = (first.unwrap_or_default(), self.level > 0);
        let options = CompileOptions { entry: self.entry, first, optimize, chip, ..CompileOptions::default() };
        let (name, file) = files::read(&self.file, streams)?;
        let module = compiler.read(cx, &name, file, &ParseOptions::default())?;
        let contents = match self.emit {
            Emit::Ptx => compiler.compile_to_ptx(module, &options)?,
            Emit::Spirv => compiler.compile_to_spirv(module, &options)?,
        };
        Ok(files::write(&self.output, &contents, streams)?)
    }
}
