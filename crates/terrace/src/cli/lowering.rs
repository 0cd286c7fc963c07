//! The flags that `terrace run` and `terrace compile` share.

use crate::{CompileOptions, Compiler};
use terrace_ir::Result;

#[derive(clap::Args)]
pub struct Lowering {
    /// Passes to run before the automatic ones
    #[arg(long, value_name = "PASSES")]
    pass_pipeline: Option<String>,
    /// How many threads share the work; with 1, the code starts none [default: one for each processor]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// -O0 only lowers, and folds, fuses and tiles nothing
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 3, value_parser = clap::value_parser!(u8).range(..=3))]
    level: u8,
}

impl Lowering {
    pub fn options(&self, compiler: &Compiler) -> Result<CompileOptions> {
        Ok(CompileOptions {
            first: compiler.pipeline(self.pass_pipeline.as_deref().unwrap_or_default())?,
            optimize: self.level > 0,
            threads: self.threads.map_or(0, usize::from),
            ..CompileOptions::default()
        })
    }
}
