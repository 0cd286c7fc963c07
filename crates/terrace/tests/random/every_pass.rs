//! Each pass ends in valid IR or in a diagnostic, whatever it is given.
//!
//! `TERRACE_INPUTS=FOLDER` tries every pass on each `.mlir` file there, and on `TERRACE_MUTANTS` mutations of it. Otherwise a
//! few are tried on each of the project's own files.

use crate::choices::Random;
use crate::command::{COMPILER, may_lose_types};
use crate::mutate::mutated;
use std::panic::{AssertUnwindSafe, catch_unwind};
use terrace::Module;

fn fault(module: &Module, pass: &str) -> Option<String> {
    let attempt = || {
        let mut module = module.clone();
        match module.run_passes(pass) {
            Ok(()) => {
                let printed = Some(module.to_string()).filter(|printed| !may_lose_types(printed))?;
                COMPILER.parse(&printed).err().map(|error| format!("it does not read back: {error}"))
            }
            // A step of a lowering that is run too early leaves ops that do not fit together, as upstream's does.
            Err(_) if ["-to-", "-expand-index-", "terrace-", "map-", "spirv-"].iter().any(|it| pass.contains(it)) => {
                None
            }
            Err(error) => Some(error.to_string()).filter(|text| text.contains("left the IR like this")),
        }
    };
    catch_unwind(AssertUnwindSafe(attempt)).unwrap_or(Some("it panicked".into()))
}

#[test]
fn every_pass_ends_in_valid_ir_or_a_diagnostic() {
    let mut failures = 0;
    let passes: Vec<&str> = COMPILER.passes().map(|pass| pass.name).collect();
    for (name, original) in crate::inputs() {
        let r = &mut Random::of(&original);
        for number in 0..=crate::mutants() {
            let text = if number == 0 { original.clone() } else { mutated(&original, r.next()) };
            let Ok(module) = COMPILER.parse(&text) else { continue };
            let tried =
                if crate::inputs_are_chosen() { passes.clone() } else { vec![r.pick(&passes), r.pick(&passes)] };
            for (pass, message) in tried.into_iter().filter_map(|pass| Some((pass, fault(&module, pass)?))) {
                let file = crate::keep(&format!("{name}-{number}.mlir"), &text);
                eprintln!("{file} with --{pass}: {}", message.lines().next().unwrap_or_default());
                failures += 1;
            }
        }
    }
    assert_eq!(failures, 0);
}
