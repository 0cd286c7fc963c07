//! The texts that a module was read from, kept so that diagnostics can quote them.

use crate::Context;
use crate::location::Loc;
use bytestring::ByteString;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

pub(crate) struct Source {
    pub name: String,
    pub text: ByteString,
    /// Sources share one range of positions; this is where the text begins in it. `None` once the range has run out.
    pub start: Option<u32>,
    pub first_line: usize,
    line_starts: OnceLock<Vec<usize>>,
}

/// A place in a source.
pub(crate) struct Place<'a> {
    pub source: &'a Source,
    pub line: usize,
    pub column: usize,
    pub line_text: &'a str,
}

impl Source {
    /// A text that has no positions, and that diagnostics do not quote.
    pub fn fragment(text: &str) -> Self {
        Self { name: String::new(), text: text.into(), start: None, first_line: 1, line_starts: OnceLock::new() }
    }

    fn line_starts(&self) -> &[usize] {
        let ends = || memchr::memchr_iter(b'\n', str::as_bytes(&self.text));
        self.line_starts.get_or_init(|| std::iter::once(0).chain(ends().map(|end| end + 1)).collect())
    }

    pub fn place(&self, offset: usize) -> Place<'_> {
        let starts = self.line_starts();
        let index = starts.partition_point(|&start| start <= offset) - 1;
        let end = starts.get(index + 1).copied().unwrap_or(self.text.len());
        let line_text = self.text[starts[index]..end].trim_end_matches(['\n', '\r']);
        Place { source: self, line: self.first_line + index, column: offset - starts[index] + 1, line_text }
    }
}

impl Context {
    pub(crate) fn add_source(&self, name: &str, first_line: usize, text: ByteString) -> &Source {
        let claim =
            |next: u32| u32::try_from(next as usize + text.len() + 1).ok().filter(|&end| end < Loc::POSITION_LIMIT);
        let start = self.0.next_position.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim).ok();
        let source = Source { name: name.into(), text, start, first_line, line_starts: OnceLock::new() };
        &self.0.sources[self.0.sources.push(source)]
    }

    pub(crate) fn position(&self, file: &str, line: usize, column: usize) -> Option<u32> {
        self.0.sources.iter().filter(|(_, source)| source.name == file).find_map(|(_, source)| {
            let offset = source.line_starts().get(line.checked_sub(source.first_line)?)? + column.checked_sub(1)?;
            source.start.filter(|_| offset <= source.text.len()).map(|start| start + offset as u32)
        })
    }

    pub(crate) fn place(&self, position: u32) -> Option<Place<'_>> {
        self.0.sources.iter().find_map(|(_, source)| {
            let offset = position.checked_sub(source.start?)? as usize;
            (offset <= source.text.len()).then(|| source.place(offset))
        })
    }
}
