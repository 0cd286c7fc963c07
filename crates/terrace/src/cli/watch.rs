//! The flags that show the IR between passes, and the time that they take.

use super::Streams;
use crate::Compiler;
use std::fmt::Write;
use std::sync::Mutex;
use std::time::Duration;
use terrace_ir::text::{PrintOptions, print};
use terrace_ir::{Body, Result};
use terrace_rewrite::{Event, PassDef, Pipeline, RunOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Watching passes, on the standard error")]
pub struct WatchFlags {
    /// Show the IR before these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_before: Vec<String>,
    /// Show the IR before each pass
    #[arg(long)]
    mlir_print_ir_before_all: bool,
    /// Show the IR after these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_after: Vec<String>,
    /// Show the IR after each pass
    #[arg(long)]
    mlir_print_ir_after_all: bool,
    /// Show it after a pass only if that has changed it
    #[arg(long)]
    mlir_print_ir_after_change: bool,
    /// Show it after a pass only if that has failed
    #[arg(long)]
    mlir_print_ir_after_failure: bool,
    /// Show how long each pass took
    #[arg(long)]
    mlir_timing: bool,
}

/// What watching the passes has found.
#[derive(Default)]
struct Log {
    dumps: String,
    /// The IR before each pass that has begun and not ended.
    before: Vec<String>,
    times: Vec<(&'static str, Duration)>,
}

impl Log {
    /// The header is upstream's, which has the pass's name twice.
    fn dump(&mut self, when: &str, pass: &PassDef, outcome: &str, text: &str) {
        let title: String = pass
            .name
            .split('-')
            .flat_map(|word| word.split_at_checked(1))
            .map(|(first, rest)| first.to_uppercase() + rest)
            .collect();
        _ = writeln!(self.dumps, "// -----// IR Dump {when} {title}{outcome} ({}) //----- //\n{text}", pass.name);
    }
}

impl WatchFlags {
    pub fn check(&self, compiler: &Compiler) -> Result<()> {
        let named = self.mlir_print_ir_before.iter().chain(&self.mlir_print_ir_after);
        named
            .filter(|name| compiler.passes().all(|pass| pass.name != *name))
            .try_for_each(|name| compiler.pipeline(name).map(drop))
    }

    fn prints_after(&self, pass: &PassDef) -> bool {
        let has_condition = self.mlir_print_ir_after_change || self.mlir_print_ir_after_failure;
        self.mlir_print_ir_after_all
            || has_condition && self.mlir_print_ir_after.is_empty()
            || self.mlir_print_ir_after.iter().any(|name| name == pass.name)
    }

    fn prints(&self) -> bool {
        let switches = [
            self.mlir_print_ir_before_all,
            self.mlir_print_ir_after_all,
            self.mlir_print_ir_after_change,
            self.mlir_print_ir_after_failure,
        ];
        switches.contains(&true) || self.mlir_print_ir_before.len() + self.mlir_print_ir_after.len() > 0
    }

    fn note(&self, log: &mut Log, event: Event, pass: &PassDef, text: impl Fn() -> String) {
        let compares = self.mlir_print_ir_after_change && self.prints_after(pass);
        match event {
            Event::Begins => {
                if self.mlir_print_ir_before_all || self.mlir_print_ir_before.iter().any(|name| name == pass.name) {
                    log.dump("Before", pass, "", &text());
                }
                log.before.extend(compares.then(text));
            }
            Event::Ended(time) => {
                let before = compares.then(|| log.before.pop()).flatten();
                let after = (self.prints_after(pass) && !self.mlir_print_ir_after_failure).then(text);
                after
                    .filter(|after| before.as_ref() != Some(after))
                    .into_iter()
                    .for_each(|after| log.dump("After", pass, "", &after));
                match log.times.iter_mut().find(|entry| entry.0 == pass.name) {
                    Some(entry) => entry.1 += time,
                    None => log.times.push((pass.name, time)),
                }
            }
            _ => {}
        }
    }

    pub fn run(
        &self,
        pipeline: &Pipeline,
        ir: &mut Body,
        options: RunOptions,
        style: &PrintOptions,
        streams: &mut Streams,
    ) -> Result<()> {
        let log = Mutex::new(Log::default());
        let observer = |event: Event, pass: &PassDef, ir: &Body| {
            let Ok(mut log) = log.lock() else { return };
            if event == Event::Failed && self.prints_after(pass) {
                // What a pass has left half done may not suit an op's own syntax.
                log.dump("After", pass, " Failed", &print(ir, &PrintOptions { generic: true, ..*style }));
            }
            self.note(&mut log, event, pass, || print(ir, style));
        };
        let is_watched = self.prints() || self.mlir_timing;
        let options = RunOptions {
            verify_each: options.verify_each,
            parallel: options.parallel && !self.prints(),
            observer: is_watched.then_some(&observer),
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
