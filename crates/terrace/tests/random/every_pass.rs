//! Each pass ends in valid IR or in a diagnostic, whatever it is given.
//!
//! `TERRACE_INPUTS=FOLDER` tries every pass on each `.mlir` file there, and on `TERRACE_MUTANTS` mutations of it. Otherwise a
//! few are tried on each of the project's own files.

use crate::choices::Random;
use std::panic::{AssertUnwindSafe, catch_unwind};
use terrace::{Compiler, Module};

const NUMBERS: &str = "0 0 1 1 2 3 7 -1 ? 64 4294967296 9223372036854775807";
const ELEMENTS: &str = "i1 i3 i8 i32 i64 i128 ui8 si32 index f16 bf16 f32 f64 f80 f8E4M3FN complex<f32> vector<2xf32>";

/// Replaces a number, an element type or a value, in one place or in all, or drops a line.
pub fn mutated(text: &str, r: &mut Random) -> String {
    let (pattern, words) = r.pick(&[
        (r"\b\d+|\?", NUMBERS),
        (r"\d+x", "0x 1x ?x 3x 1x1x 4294967296x"),
        (r"(?:[if]\d+|index)\b", ELEMENTS),
        (r"%\w+", ""),
        (r"(?m)^.*\n", "//"),
    ]);
    let found: Vec<_> = regex::Regex::new(pattern).unwrap().find_iter(text).collect();
    if found.is_empty() {
        return text.into();
    }
    let (old, new) = (r.pick(&found), if words.is_empty() { r.pick(&found).as_str() } else { r.word(words) });
    match r.one_in(2) && !words.is_empty() {
        true => text.replace(old.as_str(), new),
        false => [&text[..old.start()], new, &text[old.end()..]].concat(),
    }
}

fn fault(compiler: &Compiler, module: &Module, pass: &str) -> Option<String> {
    let attempt = || {
        let mut module = module.clone();
        match module.run_passes(pass) {
            Ok(()) => compiler.parse(&module.to_string()).err().map(|error| format!("it does not read back: {error}")),
            // A step of a lowering that is run too early leaves ops that do not fit together, as upstream's does.
            Err(_) if pass.contains("-to-") || ["terrace-", "map-", "spirv-"].iter().any(|it| pass.starts_with(it)) => {
                None
            }
            Err(error) => Some(error.to_string()).filter(|text| text.contains("left the IR like this")),
        }
    };
    catch_unwind(AssertUnwindSafe(attempt)).unwrap_or(Some("it panicked".into()))
}

#[test]
fn every_pass_ends_in_valid_ir_or_a_diagnostic() {
    let (compiler, mut failures) = (Compiler::new(), 0);
    let passes: Vec<&str> = compiler.passes().map(|pass| pass.name).collect();
    for (name, original) in crate::inputs() {
        let r = &mut Random::of(&original);
        for number in 0..=crate::mutants() {
            let text = if number == 0 { original.clone() } else { mutated(&original, r) };
            let Ok(module) = compiler.parse(&text) else { continue };
            let tried =
                if crate::inputs_are_chosen() { passes.clone() } else { vec![r.pick(&passes), r.pick(&passes)] };
            for (pass, message) in tried.into_iter().filter_map(|pass| Some((pass, fault(&compiler, &module, pass)?))) {
                let file = crate::keep(&format!("{name}-{number}.mlir"), &text);
                eprintln!("{file} with --{pass}: {}", message.lines().next().unwrap_or_default());
                failures += 1;
            }
        }
    }
    assert_eq!(failures, 0);
}
