//! Changes to IR that often leave it readable, so that the verifiers, the printers and the passes are reached.

use crate::command::{COMPILER, command};
use fastrand::Rng;
use regex::Regex;
use std::sync::LazyLock;

const NUMBERS: &str = "0 0 1 1 2 3 4 7 -1 -2 ? 64 4294967296 9223372036854775807 -9223372036854775808";
const SIZES: &str = "0x 1x ?x ?x 2x 3x 1x1x 2x2x *x [2]x 4294967296x _ _";
const ELEMENTS: &str =
    "i0 i1 i3 i8 i32 i64 i128 ui8 si32 index f16 bf16 f32 f64 f80 f8E4M3FN complex<f32> vector<2xf32>";
const TYPES: &str =
    "f32 i1 index none tuple<> tensor<f32> tensor<*xf32> vector<f32> memref<f32> memref<*xf32> !llvm.ptr";

/// Kinds of piece, and what can stand for one besides another of its kind from the same text. `_` is nothing.
const PIECES: &[(&str, &str)] = &[
    (r"-?\b\d+\b|\?", NUMBERS),
    (r"(?:\d+|\?)x", SIZES),
    (r"(?:[su]?i\d+|b?f\d+|index)\b", ELEMENTS),
    (r"(?:!\w+\.\w+|tensor|memref|vector)<(?:[^<>]|<[^<>]*>)*>", TYPES),
    (r"\b(?:tensor|memref|vector)<", "tensor< memref< vector<"),
    (r"-?\d+\.\d*(?:[eE][-+]?\d+)?", "0.0 -0.0 1.0 -1.0 1.0e38 0x7FC00000"),
    (r"%[\w#]+", ""),
    (r"\^\w+", ""),
    (r"@\w+", r#"@"" @"\01" @a::@b"#),
    (r#""[^"\n]*""#, r#""" "\00" "1""#),
    (r"\b[ds]\d\b", "0 1 d0 d1 s0 -d0"),
    (r"\b[a-zA-Z_]+\b", "true false unit _"),
    (r"\[[^\[\]]*\]", "[] [0] [[]]"),
    (r"\{[^{}]*\}", "{} _"),
    (r", [^,()\[\]{}<>\n]+(?:<[^<>]*>)?", "_"),
    (r"\w+ = (?:[^,{}<>\[\]\n]|<[^<>]*>|\[[^\[\]]*\])+(?:, )?", "_"),
    (r"(?m)^.*\n", "_"),
];

static PATTERNS: LazyLock<Vec<Regex>> =
    LazyLock::new(|| PIECES.iter().map(|piece| Regex::new(piece.0).unwrap()).collect());
static OP_NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b([a-z]+)\.[a-zA-Z][\w.]*").unwrap());

/// The text with one change: in one place or in all, a piece is replaced, dropped or doubled.
pub fn mutated(text: &str, seed: u64) -> String {
    let r = &mut Rng::with_seed(seed);
    (0..8).find_map(|_| changed(text, r).filter(|new| new != text)).unwrap_or_else(|| text.into())
}

/// `None` if the chosen change does not apply.
fn changed(text: &str, r: &mut Rng) -> Option<String> {
    match r.u8(..20) {
        0 => command(&["opt", "--mlir-print-op-generic"], text.as_bytes()).text(),
        1 | 2 => with_another_op(text, r),
        _ => with_another_piece(text, r),
    }
}

fn with_another_op(text: &str, r: &mut Rng) -> Option<String> {
    let old = r.choice(OP_NAME.captures_iter(text).collect::<Vec<_>>())?;
    let new = r.choice(COMPILER.registry().dialect(&old[1])?.ops().collect::<Vec<_>>())?;
    Some(text.replacen(&old[0], new.name, 1))
}

fn with_another_piece(text: &str, r: &mut Rng) -> Option<String> {
    let kind = r.usize(..PIECES.len()).min(r.usize(..2 * PIECES.len()));
    let found: Vec<_> = PATTERNS[kind].find_iter(text).collect();
    let (old, other) = (r.choice(&found)?, r.choice(&found)?.as_str());
    let stock = r.choice(PIECES[kind].1.split_whitespace().collect::<Vec<_>>()).filter(|_| r.u8(..3) > 0);
    let new = stock.map_or(other, |word| word.trim_matches('_'));
    Some(match r.u8(..8) {
        0..3 => text.replace(old.as_str(), new),
        3 => [&text[..old.end()], other, &text[old.end()..]].concat(),
        _ => [&text[..old.start()], new, &text[old.end()..]].concat(),
    })
}
