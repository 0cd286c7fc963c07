//! Numbers, lists and sections, read with every length checked against what is left.

use super::Reader;
use crate::bytecode::codes::{ALIGNED, PADDING};
use crate::num::Int;
use crate::text::MAX_NESTING;
use crate::{Diagnostic, Loc, Result, ensure, error};
use bytes::Bytes;
use std::ops::Range;

/// A part of the file.
pub(super) type Span = Range<usize>;

/// An entry of one of the file's tables.
pub(super) fn entry<'t, T>(table: &'t [T], index: u64, what: &str) -> Result<&'t T> {
    let found = usize::try_from(index).ok().and_then(|index| table.get(index));
    found.ok_or_else(|| error!("there is no {what} number {index}, as there are only {}", table.len()))
}

impl<'a> Reader<'a> {
    /// Reads all of `span`, and comes back. An error is given the offset at which it arose.
    pub(super) fn within<T>(&mut self, span: Span, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.left, span);
        let result = read(self).and_then(|value| {
            ensure!(self.left.is_empty(), "{} bytes are left over", self.left.len());
            Ok(value)
        });
        let result = result.map_err(|error| self.locate(error));
        self.left = outer;
        result
    }

    fn locate(&self, error: Diagnostic) -> Diagnostic {
        if error.loc() != Loc::UNKNOWN {
            return error;
        }
        error.about(&format!("at byte {}:", self.left.start)).at(self.whole_file)
    }

    /// Reads something that can contain its own kind.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        ensure!(self.depth < MAX_NESTING, "this is nested more than {MAX_NESTING} levels deep, which is the limit");
        self.depth += 1;
        let result = crate::with_stack(|| read(self));
        self.depth -= 1;
        result
    }

    pub(super) fn span(&mut self, length: u64) -> Result<Span> {
        let left = self.left.len();
        ensure!(length <= left as u64, "the data is cut short: {length} bytes are needed, and {left} are left");
        self.left.start += length as usize;
        Ok(self.left.start - length as usize..self.left.start)
    }

    pub(super) fn bytes(&mut self, length: u64) -> Result<&'a [u8]> {
        let file = self.file;
        Ok(&file[self.span(length)?])
    }

    pub(super) fn byte(&mut self) -> Result<u8> {
        Ok(self.bytes(1)?[0])
    }

    /// A length and that many bytes, which stay in the file.
    pub(super) fn blob(&mut self) -> Result<Bytes> {
        let length = self.number()?;
        Ok(self.file.slice(self.span(length)?))
    }

    /// The trailing zeros of the first byte say how many more follow.
    #[inline]
    pub(super) fn number(&mut self) -> Result<u64> {
        if let Some(word) = self.file[self.left.start..].first_chunk().map(|&bytes| u64::from_le_bytes(bytes))
            && let length @ ..8 = word.trailing_zeros() + 1
            && length as usize <= self.left.len()
        {
            self.left.start += length as usize;
            return Ok((word & ((1 << (8 * length)) - 1)) >> length);
        }
        self.long_number()
    }

    fn long_number(&mut self) -> Result<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        let rest = self.bytes(more.into())?.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        Ok(if first == 0 { rest } else { (rest << 8 | u64::from(first)) >> (more + 1) })
    }

    pub(super) fn signed(&mut self) -> Result<i64> {
        self.number().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// A number with a flag in its lowest bit.
    pub(super) fn flagged(&mut self) -> Result<(u64, bool)> {
        self.number().map(|both| (both >> 1, both & 1 == 1))
    }

    /// A number with a flag, in the versions that have the flag.
    pub(super) fn flagged_since(&mut self, version: u64, otherwise: bool) -> Result<(u64, bool)> {
        if self.version >= version { self.flagged() } else { Ok((self.number()?, otherwise)) }
    }

    pub(super) fn int(&mut self, width: u32) -> Result<Int> {
        Ok(match width {
            0..=8 => Int::from_u64(width, self.byte()?.into()),
            9..=64 => Int::new(width, self.signed()?),
            _ => {
                let words: Vec<_> = self.list(|r| r.signed().map(i64::to_le_bytes))?;
                Int::from_le_bytes(width, words.as_flattened())
            }
        })
    }

    /// Each item must take at least a byte.
    pub(super) fn repeat<T, C: FromIterator<T>>(
        &mut self,
        count: u64,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<C> {
        ensure!(count <= self.left.len() as u64, "{count} items cannot fit in {} bytes", self.left.len());
        (0..count).map(|_| item(self)).collect()
    }

    /// A count and that many items.
    pub(super) fn list<T, C: FromIterator<T>>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<C> {
        let count = self.number()?;
        self.repeat(count, item)
    }

    pub(super) fn until_null(&mut self) -> Result<&'a [u8]> {
        let length = memchr::memchr(0, &self.file[self.left.clone()]);
        let length = length.ok_or_else(|| error!("the data is cut short in a string"))?;
        Ok(&self.bytes(length as u64 + 1)?[..length])
    }

    pub(super) fn align(&mut self, alignment: u64) -> Result<()> {
        ensure!(alignment.is_power_of_two(), "the alignment {alignment} is not a power of two");
        let padding = self.bytes((self.left.start as u64).wrapping_neg() % alignment)?;
        ensure!(padding.iter().all(|&byte| byte == PADDING), "the padding holds other data");
        Ok(())
    }

    /// A section's number and its contents.
    pub(super) fn section(&mut self) -> Result<(u8, Span)> {
        let (id, length) = (self.byte()?, self.number()?);
        if id & ALIGNED != 0 {
            let alignment = self.number()?;
            self.align(alignment)?;
        }
        Ok((id & !ALIGNED, self.span(length)?))
    }

    pub(super) fn inner_section(&mut self, expected: u8) -> Result<Span> {
        let (id, span) = self.section()?;
        ensure!(id == expected, "expected a section of kind {expected}, not {id}");
        Ok(span)
    }
}
