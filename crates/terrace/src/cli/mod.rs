//! The command line.

mod compile;
mod completions;
mod describe;
mod expected;
mod files;
mod lowering;
mod opt;
mod parts;
mod passes;
mod progress;
mod reduce;
mod reproducer;
mod run;
mod tools;
mod translate;
mod watch;

use crate::Compiler;
use clap::{CommandFactory, FromArgMatches, Parser};
use std::ffi::OsString;
use std::io::{IsTerminal, Read, Write};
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
    Reduce(reduce::Reduce),
    Describe(describe::Describe),
    Completions(completions::Completions),
}

/// A command's standard input, output and error.
#[doc(hidden)]
pub struct Streams<'a> {
    pub input: &'a mut dyn Read,
    pub output: &'a mut dyn Write,
    pub errors: &'a mut dyn Write,
    /// Whether a person reads the errors as they come, and so gets colours and progress.
    pub is_terminal: bool,
    /// Whether the command is all that the process does, and so may end it.
    pub owns_process: bool,
}

impl Streams<'_> {
    fn show(&mut self, cx: &Context, diagnostic: &Diagnostic) {
        let has_colour = self.is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let text = if has_colour { diagnostic.render_in_colour(cx) } else { diagnostic.render(cx) };
        _ = self.errors.write_all(text.as_bytes());
    }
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
        streams.show(cx, &diagnostic);
        status
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(diagnostic)
    }
}

/// Runs the process's command line, as the `terrace` binary does.
///
/// Under the name of one of upstream's tools, such as `mlir-translate`, it acts as that tool. Under a name that ends in
/// `-opt`, the command is `opt` unless another is given.
pub fn main(compiler: &Compiler) -> ExitCode {
    main_with(compiler, std::env::args_os()).into()
}

/// The same for these words, of which the first is the program's name. Returns the exit status.
pub fn main_with(compiler: &Compiler, words: impl IntoIterator<Item = OsString>) -> u8 {
    let (mut errors, mut words) = (std::io::stderr(), words.into_iter());
    let is_terminal = errors.is_terminal();
    let mut streams = Streams {
        input: &mut std::io::stdin(),
        output: &mut std::io::stdout(),
        errors: &mut errors,
        is_terminal,
        owns_process: true,
    };
    let program = words.next().unwrap_or_default();
    let status = run(compiler, tools::as_tool(&program, words.collect()), &mut streams);
    _ = streams.output.flush();
    status
}

/// For tests: runs the command whose words, after the program's name, are `words`, and returns its exit status.
#[doc(hidden)]
pub fn run(compiler: &Compiler, words: Vec<OsString>, streams: &mut Streams) -> u8 {
    let cx = Context::new();
    let grammar = Command::command();
    let words = match tools::as_clap_spells_them(compiler, &grammar, words) {
        Ok(words) => words,
        Err(diagnostic) => return Failure::Usage(diagnostic).report(&cx, streams),
    };
    let matches = grammar.try_get_matches_from(std::iter::once("terrace".into()).chain(words));
    let command = match matches.and_then(|mut matches| Command::from_arg_matches_mut(&mut matches)) {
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
        Command::Reduce(reduce) => reduce.run(compiler, &cx, streams),
        Command::Completions(completions) => completions.run(compiler, streams),
        Command::Describe(describe) => describe.run(compiler, streams),
    };
    _ = streams.errors.write_all(cx.take_notes().as_bytes());
    outcome.map_or_else(|failure| failure.report(&cx, streams), |()| 0)
}
