//! The textual form of the IR, custom and generic.

mod parser;
mod printer;

pub use parser::{Argument, Draft, MAX_NESTING, Operand, ParseOptions, Parser, parse};
pub(crate) use printer::Fragments;
pub use printer::{PrintOptions, Printer, RegionStyle, print};

/// Whether `byte` can continue a keyword.
#[inline]
fn is_keyword_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}

#[inline]
fn starts_keyword(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}
