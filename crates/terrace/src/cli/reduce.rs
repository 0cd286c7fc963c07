//! `terrace reduce`.

use super::{Failure, Streams, files};
use crate::Compiler;
use crate::shrink::shrink;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use terrace_ir::text::{ParseOptions, PrintOptions, print};
use terrace_ir::{Body, Context, Result, error};

/// Shrinks a file for as long as a script ends in the same way on it
#[derive(clap::Args)]
pub struct Reduce {
    file: PathBuf,
    /// A program that is given the path of each attempt; an attempt is kept if its exit status is that of the whole file
    #[arg(long, value_name = "SCRIPT")]
    test: PathBuf,
    /// Where to write the result
    #[arg(short, default_value = "-", value_name = "FILE")]
    output: PathBuf,
    /// Keep the ops, types and attributes of unknown dialects as they are written
    #[arg(long)]
    allow_unregistered_dialect: bool,
}

impl Reduce {
    pub(super) fn run(self, compiler: &Compiler, cx: &Context, streams: &mut Streams) -> Result<(), Failure> {
        let (name, file) = files::read(&self.file, streams)?;
        let options = ParseOptions { allow_unregistered: self.allow_unregistered_dialect, ..ParseOptions::default() };
        let module = compiler.read_body(cx, &name, file, &options)?;
        let wanted = self.status_on(&module)?;
        let nothing = terrace_ir::builtin::Module::empty(cx, terrace_ir::Loc::UNKNOWN);
        if self.status_on(&nothing)? == wanted {
            let error = error!("the script ends in the same way on '{name}' as on an empty module ({wanted})");
            return Err(error.help("it must tell the failure from anything else by its exit status").into());
        }
        let smallest = shrink(module, |attempt| Ok(self.status_on(attempt)? == wanted))?;
        Ok(files::write(&self.output, print(&smallest, &PrintOptions::default()).as_bytes(), streams)?)
    }

    fn status_on(&self, module: &Body) -> Result<ExitStatus> {
        let attempt = || {
            let file = tempfile::Builder::new().suffix(".mlir").tempfile()?;
            std::fs::write(&file, print(module, &PrintOptions::default()))?;
            let mut command = Command::new(std::path::absolute(&self.test)?);
            command.arg(file.path()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status()
        };
        attempt().map_err(|cause| error!("cannot run '{}': {cause}", self.test.display()))
    }
}
