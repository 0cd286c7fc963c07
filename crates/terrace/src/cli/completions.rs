//! `terrace completions`.

use super::{Command, Failure, Streams, files};
use crate::Compiler;
use clap::{Arg, ArgAction, CommandFactory};
use std::path::Path;

/// Prints the script with which a shell completes commands, flags and passes
#[derive(clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub(super) fn run(self, compiler: &Compiler, streams: &mut Streams) -> Result<(), Failure> {
        let passes = compiler
            .passes()
            .map(|pass| Arg::new(pass.name).long(pass.name).help(pass.summary()).action(ArgAction::SetTrue));
        let (mut command, mut script) = (Command::command().mut_subcommand("opt", |opt| opt.args(passes)), Vec::new());
        clap_complete::generate(self.shell, &mut command, "terrace", &mut script);
        Ok(files::write(Path::new("-"), &script, streams)?)
    }
}
