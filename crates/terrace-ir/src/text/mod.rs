//! The textual form of the IR, custom and generic.

mod parser;
mod printer;

pub use parser::{Argument, Draft, MAX_NESTING, Operand, ParseOptions, Parser, parse};
pub(crate) use printer::Fragments;
pub use printer::{PrintOptions, Printer, RegionStyle, print, write};

/// Whether `byte` can continue a keyword.
#[inline]
fn is_keyword_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}

#[inline]
fn starts_keyword(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}
