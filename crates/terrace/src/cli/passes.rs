//! The flags that choose passes, and that say how to run them.

use super::watch::WatchFlags;
use super::{Failure, Streams, files, reproducer};
use crate::{CompileOptions, Compiler};
use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use terrace_ir::text::PrintOptions;
use terrace_ir::{Body, Result, error};
use terrace_rewrite::{Pipeline, RunOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Passes (each is a flag too, as in --cse or --canonicalize=top-down=false)")]
pub struct PassFlags {
    /// The passes to run, as in builtin.module(inline,func.func(canonicalize{top-down=false},cse))
    #[arg(long, short, value_name = "PIPELINE")]
    pass_pipeline: Option<String>,
    /// What the flags that are named after passes turn into.
    #[arg(long, hide = true)]
    pass: Vec<String>,
    /// After any other passes, run those of `terrace run` this far
    #[arg(long, value_name = "STAGE")]
    lower_to: Option<Stage>,
    /// Verify the IR after each pass
    #[arg(long, value_name = "BOOL", default_value = "true", default_missing_value = "true", num_args = 0..=1)]
    #[arg(require_equals = true, action = clap::ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new())]
    verify_each: bool,
    /// Run passes on one function at a time
    #[arg(long)]
    mlir_disable_threading: bool,
    /// Show the pipeline before running it
    #[arg(long)]
    dump_pass_pipeline: bool,
    /// If a pass fails, write the input with the pipeline to this file
    #[arg(long, value_name = "FILE")]
    mlir_pass_pipeline_crash_reproducer: Option<PathBuf>,
    /// Write such a file whether or not a pass fails
    #[arg(long, value_name = "FILE")]
    mlir_generate_reproducer: Option<PathBuf>,
    /// Run the pipeline that such a file holds
    #[arg(long, conflicts_with_all = ["pass_pipeline", "pass"])]
    run_reproducer: bool,
    #[command(flatten)]
    watch: WatchFlags,
}

/// How far the automatic pipeline goes.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Stage {
    /// Fused linalg on tensors
    Linalg,
    /// Loops of vector code on buffers
    Loops,
    /// The llvm dialect; if the program has an entry, in the runtime's calling convention
    Llvm,
}

impl Stage {
    /// The passes for this machine. Before the last stage, they keep every public function.
    fn pipeline(self, compiler: &Compiler, module: &Body) -> Result<Pipeline> {
        let entry = terrace_driver::entry_function(module, None).ok().filter(|_| self == Self::Llvm);
        let mut pipeline = compiler.pipeline_for(module, entry.map(|entry| entry.1), &CompileOptions::default())?;
        match self {
            Self::Linalg => pipeline.cut_before("terrace-bufferize"),
            Self::Loops => pipeline.cut_before("terrace-emulate-small-floats"),
            Self::Llvm => {}
        }
        Ok(pipeline)
    }
}

impl PassFlags {
    /// The passes that the command line names.
    pub(super) fn pipeline(&self, compiler: &Compiler) -> Result<Pipeline, Failure> {
        if self.pass_pipeline.is_some() && !self.pass.is_empty() {
            let error = error!("--pass-pipeline cannot be combined with the flags of single passes");
            return Err(Failure::Usage(error.help("put those passes in the pipeline")));
        }
        self.watch.check(compiler).map_err(Failure::Usage)?;
        let text = self.pass_pipeline.as_deref().unwrap_or_default();
        let mut pipeline = compiler.pipeline(text).map_err(Failure::Usage)?;
        for flag in &self.pass {
            let (name, options) = flag.split_once('=').unwrap_or((flag, ""));
            pipeline.push(name, options, compiler.plugins()).map_err(Failure::Usage)?;
        }
        Ok(pipeline)
    }

    /// The file's own passes, if it is run as a reproducer.
    pub(super) fn reproduced(&self, compiler: &Compiler, file: &[u8]) -> Result<Option<Pipeline>> {
        self.run_reproducer.then(|| compiler.pipeline(&reproducer::pipeline_in(file)?)).transpose()
    }

    /// Adds the passes that depend on the module.
    pub(super) fn completed(&self, mut pipeline: Pipeline, compiler: &Compiler, module: &Body) -> Result<Pipeline> {
        if let Some(stage) = self.lower_to {
            pipeline.append(stage.pipeline(compiler, module)?);
        }
        Ok(pipeline)
    }

    pub(super) fn run(
        &self,
        pipeline: &Pipeline,
        ir: &mut Body,
        style: &PrintOptions,
        streams: &mut Streams,
    ) -> Result<()> {
        if self.dump_pass_pipeline {
            _ = writeln!(streams.errors, "{pipeline}");
        }
        let options =
            RunOptions { verify_each: self.verify_each, parallel: !self.mlir_disable_threading, observer: None };
        let (always, on_failure) = (&self.mlir_generate_reproducer, &self.mlir_pass_pipeline_crash_reproducer);
        let text = always
            .as_ref()
            .or(on_failure.as_ref())
            .map(|_| reproducer::text(ir, pipeline, options))
            .unwrap_or_default();
        always.iter().try_for_each(|path| files::write(path, text.as_bytes(), streams))?;
        let outcome = catch_unwind(AssertUnwindSafe(|| self.watch.run(pipeline, ir, options, style, streams)));
        if let Some(path) = on_failure.as_ref().filter(|_| !matches!(outcome, Ok(Ok(())))) {
            files::write(path, text.as_bytes(), streams)?;
            _ = writeln!(
                streams.errors,
                "note: 'terrace opt --run-reproducer {}' fails in the same way",
                path.display()
            );
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

/// Turns each flag that is named after a pass, with one dash or two, into `--pass=…`, which keeps their order.
pub(super) fn gather_flags(compiler: &Compiler, words: Vec<OsString>, other_flags: &[&str]) -> Result<Vec<OsString>> {
    let passes = || compiler.passes().map(|pass| pass.name);
    let gather = |word: OsString| {
        let Some(text) = word.to_str().filter(|text| text.starts_with('-')) else { return Ok(word) };
        let flag = text.trim_start_matches('-');
        let name = flag.split('=').next().unwrap_or_default();
        if passes().any(|pass| pass == name) {
            return Ok(format!("--pass={flag}").into());
        }
        if name.len() <= 1 || other_flags.contains(&name) || ["help", "version"].contains(&name) {
            return Ok(word);
        }
        terrace_rewrite::absent(name).map_or(Ok(()), Err)?;
        let error = error!("there is no flag or pass called '{name}'").help("--help and --list-passes list them");
        Err(error.suggest(name, passes().chain(other_flags.iter().copied())))
    };
    words.into_iter().map(gather).collect()
}
