//! What the fuzzers hold every reader to: it refuses its input, or gives what prints and reads back the same.

#[path = "../../crates/terrace/tests/random/command.rs"]
mod command;
#[path = "../../crates/terrace/tests/random/mutate.rs"]
mod mutate;

pub use command::command;

use command::{COMPILER, may_lose_types};
use terrace::Module;

/// Whether bytecode names StableHLO as its producer.
pub fn is_artifact(file: &[u8]) -> bool {
    terrace::ir::bytecode::producer(file).is_some_and(|producer| producer.starts_with("StableHLO"))
}

pub fn check_file(file: &[u8]) {
    if let Ok(module) = COMPILER.read("<file>", file) {
        check_text(&module.to_string());
    }
}

/// `text` is what terrace has printed.
pub fn check_text(text: &str) {
    if may_lose_types(text) {
        return;
    }
    let reread = |file: &[u8]| -> Module { COMPILER.read("<again>", file).unwrap_or_else(|error| panic!("{error}")) };
    let module = reread(text.as_bytes());
    assert_eq!(module.to_string().trim_end(), text.trim_end(), "the text reads back differently");
    if let Ok(bytecode) = module.to_bytecode() {
        assert_eq!(reread(&bytecode).to_string().trim_end(), text.trim_end(), "the bytecode reads back differently");
    }
}

/// A mutator for text. One time in four it leaves the work to libFuzzer's own.
pub fn mutate_text(buffer: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let text = str::from_utf8(&buffer[..size]).ok().filter(|_| !seed.is_multiple_of(4));
    match text.map(|text| mutate::mutated(text, seed.into())).filter(|new| new.len() <= most) {
        Some(new) => {
            buffer[..new.len()].copy_from_slice(new.as_bytes());
            new.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(buffer, size, most),
    }
}
