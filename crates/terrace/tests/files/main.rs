//! Runs every `.mlir` file under a crate's `tests` folder, and those in `examples` that have no driver of their own, in this
//! one process, along with the tests of compiled code that a file cannot hold.

mod artifacts;
mod calls;
mod kernels;
mod large;
mod reference;

use libtest_mimic::{Arguments, Trial};
use std::path::{Path, PathBuf};
use terrace::Compiler;
use terrace::cli::Streams;
use terrace_filecheck::Outcome;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().into()
}

fn command(words: &[String], mut input: &[u8]) -> Outcome {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let mut streams = Streams {
        input: &mut input,
        output: &mut stdout,
        errors: &mut stderr,
        is_terminal: false,
        owns_process: false,
    };
    let words = words.iter().map(Into::into).collect();
    let (status, printed) =
        terrace_runtime::capture_output(|| terrace::cli::run(&Compiler::new(), words, &mut streams));
    Outcome { status: status.into(), stdout: [printed, stdout].concat(), stderr }
}

/// No outside corpus covers every op, so each must be in a file of ours that is checked to round-trip.
fn every_op_round_trips(files: &[PathBuf]) -> Result<(), String> {
    let texts =
        files.iter().map(|path| std::fs::read_to_string(path).unwrap()).filter(|text| text.contains("same-as %s"));
    let generic =
        ["opt", "--allow-unregistered-dialect", "--split-input-file", "--mlir-print-op-generic"].map(String::from);
    let printed: String =
        texts.map(|text| String::from_utf8(command(&generic, text.as_bytes()).stdout).unwrap()).collect();
    let used: std::collections::HashSet<&str> = printed.split('"').collect();
    let compiler = Compiler::new();
    // Those of VHLO are made from those of StableHLO, in `artifacts`.
    let dialects = compiler.registry().dialects().iter().filter(|dialect| dialect.name != "vhlo");
    let ops = dialects.flat_map(|dialect| dialect.ops());
    let missing: Vec<_> = ops.map(|op| op.name).filter(|name| !used.contains(name)).collect();
    if missing.is_empty() { Ok(()) } else { Err(format!("in no round-trip file: {}", missing.join(", "))) }
}

fn main() {
    let files: Vec<PathBuf> = ["crates", "examples"]
        .iter()
        .flat_map(|folder| terrace_filecheck::discover(root().join(folder)))
        .filter(|path| !path.strip_prefix(root()).unwrap().iter().any(|part| part == "src"))
        .filter(|path| !["examples/lit", "examples/toy"].iter().any(|own| path.starts_with(root().join(own))))
        .collect();
    let file_trial = |path: &PathBuf| {
        let (name, path) = (path.strip_prefix(root()).unwrap().display().to_string(), path.clone());
        Trial::test(name, move || Ok(terrace_filecheck::run_file(&path, &command)?))
    };
    let mut trials: Vec<Trial> = files.iter().map(file_trial).collect();
    trials.push(reference::trial(root().join("docs/reference")));
    trials.push(large::trial());
    trials.push(artifacts::trial(&files));
    trials.push(Trial::test("every_op_round_trips", move || Ok(every_op_round_trips(&files)?)));
    trials.extend(kernels::trials().into_iter().chain(calls::trials()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
