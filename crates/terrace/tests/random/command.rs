//! The command line, in this process.

use std::sync::LazyLock;
use terrace::{Compiler, cli};

pub static COMPILER: LazyLock<Compiler> = LazyLock::new(Compiler::new);

pub struct Outcome {
    pub succeeded: bool,
    pub output: Vec<u8>,
    pub errors: String,
}

pub fn command(words: &[&str], mut input: &[u8]) -> Outcome {
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let mut streams = cli::Streams {
        input: &mut input,
        output: &mut output,
        errors: &mut errors,
        is_terminal: false,
        owns_process: false,
    };
    let status = cli::run(&COMPILER, words.iter().map(Into::into).collect(), &mut streams);
    Outcome { succeeded: status == 0, output, errors: String::from_utf8(errors).unwrap() }
}

impl Outcome {
    pub fn text(self) -> Option<String> {
        self.succeeded.then(|| String::from_utf8(self.output).unwrap())
    }
}

/// StableHLO's syntax for a loop names each type once, and so loses those that are only compatible with it.
pub fn may_lose_types(printed: &str) -> bool {
    printed.contains("stablehlo.while(") && printed.contains(['?', '*'])
}
