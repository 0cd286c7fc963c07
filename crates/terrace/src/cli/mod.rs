//! The command line.

mod compile;
mod describe;
mod files;
mod opt;
mod passes;
mod run;
mod translate;

use crate::Compiler;
use clap::{CommandFactory, Parser};
use std::ffi::OsString;
use std::io::{Read, Write};
use std::process::ExitCode;
use terrace_ir::{Context, Diagnostic};

/// MLIR, rebuilt in Rust: reads, verifies, transforms, compiles and runs the IR of MLIR 22.
#[derive(Parser)]
#[command(name = "terrace", version)]
enum Command {
    Opt(opt::Opt),
    Translate(translate::Translate),
    Run(run::Run),
    Compile(compile::Compile),
    Describe(describe::Describe),
}

/// A command's standard input, output and error.
pub struct Streams<'a> {
    pub input: &'a mut dyn Read,
    pub output: &'a mut dyn Write,
    pub errors: &'a mut dyn Write,
}

/// Why a command failed.
enum Failure {
    /// The input is at fault: exit 1.
    Input(Diagnostic),
    /// The command line is at fault: exit 2.
    Usage(Diagnostic),
}

impl Failure {
    /// Shows the diagnostic, and returns the exit status.
    fn report(self, cx: &Context, streams: &mut Streams) -> u8 {
        let (status, diagnostic) = match self {
            Self::Input(diagnostic) => (1, diagnostic),
            Self::Usage(diagnostic) => (2, diagnostic),
        };
        _ = streams.errors.write_all(diagnostic.render(cx).as_bytes());
        status
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(diagnostic)
    }
}

/// Runs the process's command line.
pub fn main(compiler: &Compiler) -> ExitCode {
    let mut streams =
        Streams { input: &mut std::io::stdin(), output: &mut std::io::stdout(), errors: &mut std::io::stderr() };
    run(compiler, std::env::args_os().skip(1).collect(), &mut streams).into()
}

/// Runs the command whose words, after the program's name, are `words`, and returns its exit status.
pub fn run(compiler: &Compiler, words: Vec<OsString>, streams: &mut Streams) -> u8 {
    let cx = Context::new();
    let words = match as_clap_spells_them(compiler, words) {
        Ok(words) => words,
        Err(diagnostic) => return Failure::Usage(diagnostic).report(&cx, streams),
    };
    let command = match Command::try_parse_from(std::iter::once("terrace".into()).chain(words)) {
        Ok(command) => command,
        Err(error) => {
            _ = write!(
                if error.use_stderr() { &mut streams.errors } else { &mut streams.output },
                "{}",
                error.render()
            );
            return error.exit_code() as u8;
        }
    };
    let outcome = match command {
        Command::Opt(opt) => opt.run(compiler, &cx, streams),
        Command::Translate(translate) => translate.run(compiler, &cx, streams),
        Command::Run(run) => run.run(compiler, &cx, streams),
        Command::Compile(compile) => compile.run(compiler, &cx, streams),
        Command::Describe(describe) => describe.run(compiler, streams),
    };
    _ = streams.errors.write_all(cx.take_notes().as_bytes());
    outcome.map_or_else(|failure| failure.report(&cx, streams), |()| 0)
}

/// Upstream's tools take a long flag after one dash as well as after two, and `opt` has a flag for each pass.
fn as_clap_spells_them(compiler: &Compiler, mut words: Vec<OsString>) -> Result<Vec<OsString>, Diagnostic> {
    let command = Command::command();
    let flags = words.first().and_then(|name| command.find_subcommand(name)).map(|command| command.get_arguments());
    let long_names: Vec<&str> = flags.into_iter().flatten().filter_map(clap::Arg::get_long).collect();
    if words.first().is_some_and(|name| name == "opt") {
        words = passes::gather_flags(compiler, words, &long_names)?;
    }
    let is_long = |word: &str| {
        word.strip_prefix('-').and_then(|flag| flag.split('=').next()).is_some_and(|name| long_names.contains(&name))
    };
    Ok(words
        .into_iter()
        .map(|word| word.to_str().filter(|word| is_long(word)).map_or(word.clone(), |word| format!("-{word}").into()))
        .collect())
}
