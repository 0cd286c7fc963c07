//! A damaged file gives a diagnostic, or IR that prints and reads back the same.
//!
//! `TERRACE_INPUTS=FOLDER` takes the `.mlir` files there, and damages each `TERRACE_MUTANTS` times in each format.

use crate::attempt;
use crate::choices::Random;
use crate::command::may_lose_types;

/// The command that writes a format, and the one that reads it.
const FORMATS: [(&[&str], &[&str]); 5] = [
    (&["opt"], &["opt"]),
    (&["opt", "--mlir-print-op-generic"], &["opt"]),
    (&["opt", "--emit-bytecode"], &["opt"]),
    (&["translate", "--serialize", "--target=current"], &["translate", "--deserialize"]),
    (&["translate", "--serialize-spirv"], &["translate", "--deserialize-spirv"]),
];

fn damaged(file: &[u8], r: &mut Random) -> Vec<u8> {
    if let Some(text) = str::from_utf8(file).ok().filter(|_| r.one_in(2)) {
        return crate::mutate::mutated(text, r.next()).into();
    }
    let (at, from, mut file) = (r.below(file.len()), r.below(file.len()), file.to_vec());
    let piece = file[from..file.len().min(from + 1 + r.below(12))].to_vec();
    match r.below(6) {
        0 => file[at] ^= 1 << r.below(8),
        1 => file[at] = r.pick(&[0, 1, 3, 0x7F, 0xFF]),
        2 => file[at] = file[at].wrapping_add(r.pick(&[1, 2, 4, 0xFC, 0xFE, 0xFF])),
        3 => file[at] = piece[0],
        4 => _ = file.drain(from..from + piece.len()),
        _ => _ = file.splice(at..at, piece),
    }
    file
}

fn fault(read: &[&str], file: &[u8]) -> Option<String> {
    let Some(outcome) = attempt(read, file) else { return Some("it panicked".into()) };
    let text = outcome.ok().filter(|text| !may_lose_types(&String::from_utf8_lossy(text)))?;
    match attempt(&["opt"], &text) {
        Some(Ok(again)) => (again.trim_ascii() != text.trim_ascii()).then(|| "it reads back differently".into()),
        Some(Err(error)) => Some(format!("it does not read back: {error}")),
        None => Some("reading it back panicked".into()),
    }
}

#[test]
fn a_damaged_file_is_refused_or_reads_back() {
    let mut failures = 0;
    for (name, text) in crate::inputs().into_iter().step_by(if crate::inputs_are_chosen() { 1 } else { 4 }) {
        let r = &mut Random::of(&text);
        for (format, (write, read)) in FORMATS.into_iter().enumerate() {
            let Ok(whole) = attempt(write, text.as_bytes()).expect("writing does not panic") else { continue };
            for (number, file) in (0..crate::mutants()).map(|number| (number, damaged(&whole, r))) {
                if let Some(message) = fault(read, &file) {
                    let file = crate::keep(&format!("{name}-{format}-{number}"), file);
                    eprintln!("{} {file}: {}", read.join(" "), message.lines().next().unwrap_or_default());
                    failures += 1;
                }
            }
        }
    }
    assert_eq!(failures, 0);
}
