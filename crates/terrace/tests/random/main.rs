//! Seeded tests on inputs that nobody wrote. Each runs a quick sample, and says how to run more.

mod choices;
mod command;
mod differential;
mod every_pass;
mod generate;
mod mutate;
mod readers;

use std::path::{Path, PathBuf};

/// Whether `TERRACE_INPUTS` has chosen a folder of `.mlir` files. Otherwise the inputs are the project's own.
fn inputs_are_chosen() -> bool {
    std::env::var_os("TERRACE_INPUTS").is_some()
}

/// The name and the text of each input.
fn inputs() -> Vec<(String, String)> {
    let own = || Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let files = terrace_filecheck::discover(std::env::var_os("TERRACE_INPUTS").map_or_else(own, PathBuf::from));
    let read =
        |path: PathBuf| (path.file_stem().unwrap().display().to_string(), std::fs::read_to_string(path).unwrap());
    files.into_iter().map(read).collect()
}

/// How often each input is changed.
fn mutants() -> usize {
    std::env::var("TERRACE_MUTANTS").map_or(1, |count| count.parse().unwrap())
}

/// Keeps an input that has failed, and returns where.
fn keep(name: &str, contents: impl AsRef<[u8]>) -> String {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, contents).unwrap();
    path.display().to_string()
}

/// The output of a command, or its errors. `None` if it panics.
fn attempt(words: &[&str], input: &[u8]) -> Option<Result<Vec<u8>, String>> {
    let outcome = std::panic::catch_unwind(|| command::command(words, input)).ok()?;
    Some(if outcome.succeeded { Ok(outcome.output) } else { Err(outcome.errors) })
}
