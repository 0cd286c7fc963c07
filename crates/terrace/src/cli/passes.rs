//! The flags that choose passes, and that say how to run and watch them.

use super::{Failure, Streams};
use crate::Compiler;
use std::ffi::OsString;
use std::fmt::Write;
use std::sync::Mutex;
use std::time::Duration;
use terrace_ir::text::PrintOptions;
use terrace_ir::{Body, Result, error};
use terrace_rewrite::{PassDef, Pipeline, RunOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Passes (each is a flag too, as in --cse or --canonicalize=top-down=false)")]
pub struct PassFlags {
    /// The passes to run, as in builtin.module(inline,func.func(canonicalize{top-down=false},cse))
    #[arg(long, short, value_name = "PIPELINE")]
    pass_pipeline: Option<String>,
    /// What the flags that are named after passes turn into.
    #[arg(long, hide = true)]
    pass: Vec<String>,
    /// List the passes, and do nothing else
    #[arg(long)]
    pub list_passes: bool,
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
    /// Show the IR after each pass
    #[arg(long)]
    mlir_print_ir_after_all: bool,
    /// Show how long each pass took
    #[arg(long)]
    mlir_timing: bool,
}

/// What watching the passes has found.
#[derive(Default)]
struct Log {
    dumps: String,
    times: Vec<(&'static str, Duration)>,
}

impl PassFlags {
    pub(super) fn pipeline(&self, compiler: &Compiler, streams: &mut Streams) -> Result<Pipeline, Failure> {
        if self.pass_pipeline.is_some() && !self.pass.is_empty() {
            let error = error!("--pass-pipeline cannot be combined with the flags of single passes");
            return Err(Failure::Usage(error.help("put those passes in the pipeline")));
        }
        let text = self.pass_pipeline.as_deref().unwrap_or_default();
        let mut pipeline = compiler.pipeline(text).map_err(Failure::Usage)?;
        for flag in &self.pass {
            let (name, options) = flag.split_once('=').unwrap_or((flag, ""));
            pipeline.push(name, options, compiler.plugins()).map_err(Failure::Usage)?;
        }
        if self.dump_pass_pipeline {
            _ = writeln!(streams.errors, "{pipeline}");
        }
        Ok(pipeline)
    }

    pub(super) fn run(
        &self,
        pipeline: &Pipeline,
        ir: &mut Body,
        print: &PrintOptions,
        streams: &mut Streams,
    ) -> Result<()> {
        let log = Mutex::new(Log::default());
        let after_pass = |pass: &PassDef, ir: &Body, time: Duration| {
            let Ok(mut log) = log.lock() else { return };
            if self.mlir_print_ir_after_all {
                let text = terrace_ir::text::print(ir, print);
                _ = writeln!(log.dumps, "// -----// IR Dump After {} //----- //\n{text}", pass.name);
            }
            match log.times.iter_mut().find(|entry| entry.0 == pass.name) {
                Some(entry) => entry.1 += time,
                None => log.times.push((pass.name, time)),
            }
        };
        let options = RunOptions {
            verify_each: self.verify_each,
            parallel: !self.mlir_disable_threading && !self.mlir_print_ir_after_all,
            after_pass: (self.mlir_print_ir_after_all || self.mlir_timing).then_some(&after_pass),
        };
        let outcome = pipeline.run_with(ir, options);
        let log = log.into_inner().unwrap_or_default();
        _ = streams.errors.write_all(log.dumps.as_bytes());
        for (name, time) in log.times.iter().filter(|_| self.mlir_timing) {
            _ = writeln!(streams.errors, "{:10.3} ms  {name}", time.as_secs_f64() * 1e3);
        }
        outcome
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
        terrace_rewrite::removed(name).map_or(Ok(()), Err)?;
        let error = error!("there is no flag or pass called '{name}'").help("--help and --list-passes list them");
        Err(error.suggest(name, passes().chain(other_flags.iter().copied())))
    };
    words.into_iter().map(gather).collect()
}
