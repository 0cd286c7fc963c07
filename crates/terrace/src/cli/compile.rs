//! `terrace compile`.

use super::lowering::Lowering;
use super::{Failure, Streams, files, progress};
use crate::{CompileOptions, Compiler, Emit};
use std::path::{Path, PathBuf};
use terrace_ir::text::ParseOptions;
use terrace_ir::{Context, Result, ensure};

/// Compiles a program to a file
#[derive(clap::Args)]
pub struct Compile {
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Where to write the result
    #[arg(short, value_name = "FILE")]
    output: PathBuf,
    /// What to write [default: what the output's extension suggests, or else obj]
    #[arg(long, value_name = "KIND")]
    emit: Option<Emit>,
    /// Also write the C declarations of what the code offers
    #[arg(long, value_name = "FILE")]
    header: Option<PathBuf>,
    /// The function to compile [default: each public one; for kernels, main or else all]
    #[arg(long, short, value_name = "NAME")]
    entry: Option<String>,
    /// The triple to compile for, such as aarch64-linux-gnu; a GPU's name is taken as --cpu
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The processor or GPU, such as haswell or sm_86 [default: this machine's, or with --target the baseline]
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
    #[command(flatten)]
    lowering: Lowering,
}

impl Compile {
    pub(super) fn run(self, compiler: &Compiler, cx: &Context, streams: &mut Streams) -> Result<(), Failure> {
        let kind = self.emit.unwrap_or_else(|| kind_of(&self.output));
        let options = self.options(compiler, kind).map_err(Failure::Usage)?;
        let (name, file) = files::read(&self.file, streams)?;
        let module = compiler.read_body(cx, &name, file, &ParseOptions::default())?;
        let header =
            self.header.as_ref().map(|_| terrace_driver::c_header(&module, self.entry.as_deref())).transpose()?;
        let contents = progress::while_compiling(streams, &name, || compiler.emit(module, kind, &options))?;
        let header = self.header.as_deref().zip(header.as_ref().map(String::as_bytes));
        let outputs = [(self.output.as_path(), &contents[..])].into_iter().chain(header);
        let (piped, stored): (Vec<_>, Vec<_>) = outputs.partition(|output| output.0 == Path::new("-"));
        files::write_all(&stored)?;
        Ok(piped.into_iter().try_for_each(|(path, bytes)| files::write(path, bytes, streams))?)
    }

    fn options(&self, compiler: &Compiler, kind: Emit) -> Result<CompileOptions> {
        ensure!(self.header.is_none() || !matches!(kind, Emit::Ptx | Emit::Spirv), "kernels have no C header");
        let names_chip = self.cpu.is_none() && self.target.as_ref().is_some_and(|target| target.starts_with("sm_"));
        let (target, cpu) =
            if names_chip { (None, self.target.clone()) } else { (self.target.clone(), self.cpu.clone()) };
        let options = CompileOptions { entry: self.entry.clone(), target, cpu, ..self.lowering.options(compiler)? };
        kind.check_target(&options).map(|()| options)
    }
}

fn kind_of(output: &Path) -> Emit {
    match output.extension().and_then(|extension| extension.to_str()) {
        Some("so") => Emit::Shared,
        Some("s") => Emit::Assembly,
        Some("ll") => Emit::Llvm,
        Some("h") => Emit::Header,
        Some("ptx") => Emit::Ptx,
        Some("spv") => Emit::Spirv,
        _ => Emit::Object,
    }
}
