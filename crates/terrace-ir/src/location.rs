//! Where an op came from.

use crate::source::Place;
use crate::{Attr, AttrData, Context, Name};
use std::sync::OnceLock;

/// The origin of an op or a block argument.
///
/// Most are just a byte position in the source, which costs nothing to make. One that was written as `loc(…)` keeps
/// both that location and the position, so a diagnostic can show the IR's line as well as the program's that made it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Loc(u32);

/// A location as an attribute.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Location {
    Unknown,
    /// A line and a column, and perhaps the line and column where the range ends.
    File {
        file: Name,
        line: u32,
        column: u32,
        end: Option<(u32, u32)>,
    },
    Named {
        name: Name,
        inner: Attr,
    },
    CallSite {
        callee: Attr,
        caller: Attr,
    },
    Fused {
        parts: Box<[Attr]>,
        metadata: Option<Attr>,
    },
}

pub(crate) enum WrittenLoc {
    Attr {
        position: Option<u32>,
        /// Empty until the parser meets the alias that was named.
        location: OnceLock<Attr>,
    },
    /// Bytecode has one for nearly every op, and few are ever needed as attributes.
    File { file: Name, line: u32, column: u32 },
}

impl Location {
    pub(crate) fn children(&self) -> Vec<Attr> {
        match self {
            Location::Unknown | Location::File { .. } => Vec::new(),
            Location::Named { inner, .. } => vec![*inner],
            Location::CallSite { callee, caller } => vec![*callee, *caller],
            Location::Fused { parts, metadata } => parts.iter().chain(metadata).copied().collect(),
        }
    }

    pub fn to_attr(self, cx: &Context) -> Attr {
        Attr::new(cx, AttrData::Location(self))
    }
}

impl Loc {
    pub const UNKNOWN: Self = Self(0);
    pub(crate) const FIRST_POSITION: u32 = 1;
    /// Numbers from here up index the context's written locations.
    pub(crate) const POSITION_LIMIT: u32 = 3 << 30;

    pub(crate) fn at(position: u32) -> Self {
        Self(position)
    }

    pub fn from_attr(cx: &Context, location: Attr) -> Self {
        Self::UNKNOWN.with_attr(cx, location)
    }

    pub(crate) fn whole_file(cx: &Context, name: &str) -> Self {
        Self::in_file(cx, Name::new(cx, name), 0, 0)
    }

    pub(crate) fn in_file(cx: &Context, file: Name, line: u32, column: u32) -> Self {
        Self::of_written(cx, WrittenLoc::File { file, line, column })
    }

    fn of_written(cx: &Context, written: WrittenLoc) -> Self {
        Self(Self::POSITION_LIMIT + cx.0.written_locs.push(written) as u32)
    }

    /// This position in the source, standing for `location`.
    pub fn with_attr(self, cx: &Context, location: Attr) -> Self {
        let loc = self.pending(cx);
        loc.resolve(cx, location);
        loc
    }

    /// This position, standing for a location that [`Loc::resolve`] will give.
    pub(crate) fn pending(self, cx: &Context) -> Self {
        Self::of_written(cx, WrittenLoc::Attr { position: self.position(cx), location: OnceLock::new() })
    }

    pub(crate) fn resolve(self, cx: &Context, location: Attr) {
        if let Some(WrittenLoc::Attr { location: written, .. }) = self.written(cx) {
            written.get_or_init(|| location);
        }
    }

    /// The location, if it was given as one rather than being a place in the source.
    pub fn as_written(self, cx: &Context) -> Option<Attr> {
        self.written(cx).map(|_| self.to_attr(cx))
    }

    fn written(self, cx: &Context) -> Option<&WrittenLoc> {
        cx.0.written_locs.get(self.0.checked_sub(Self::POSITION_LIMIT)? as usize)
    }

    fn position(self, cx: &Context) -> Option<u32> {
        match self.written(cx) {
            Some(WrittenLoc::Attr { position, .. }) => *position,
            Some(WrittenLoc::File { .. }) => None,
            None => (self != Self::UNKNOWN).then_some(self.0),
        }
    }

    pub(crate) fn place(self, cx: &Context) -> Option<Place<'_>> {
        cx.place(self.position(cx)?)
    }

    /// The first file position inside a written location.
    pub(crate) fn written_file(self, cx: &Context) -> Option<(&str, u32, u32)> {
        let mut pending = vec![self.as_written(cx)?];
        let mut seen = foldhash::HashSet::default();
        while let Some(attr) = pending.pop() {
            if let AttrData::Location(Location::File { file, line, column, .. }) = attr.data(cx) {
                return Some((file.text(cx), *line, *column));
            }
            pending.extend(attr.children(cx).into_iter().rev().filter(|&child| seen.insert(child)));
        }
        None
    }

    pub fn to_attr(self, cx: &Context) -> Attr {
        let (file, line, column) = match self.written(cx) {
            Some(WrittenLoc::Attr { location, .. }) => {
                return location.get().copied().unwrap_or(Attr::UNKNOWN_LOCATION);
            }
            Some(&WrittenLoc::File { file, line, column }) => (file, line, column),
            None => match self.place(cx) {
                Some(Place { source, line, column, .. }) => (Name::new(cx, &source.name), line as u32, column as u32),
                None => return Attr::UNKNOWN_LOCATION,
            },
        };
        Location::File { file, line, column, end: None }.to_attr(cx)
    }

    /// The location of an op that was inlined from here at `caller`. Diagnostics still point here.
    pub fn called_from(self, cx: &Context, caller: Loc) -> Self {
        self.with_attr(cx, Location::CallSite { callee: self.to_attr(cx), caller: caller.to_attr(cx) }.to_attr(cx))
    }

    /// The inverse of [`Loc::file_position`].
    pub fn from_file_position(cx: &Context, text: &str) -> Option<Self> {
        let mut parts = text.rsplitn(3, ':');
        let (column, line, file) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?, parts.next()?);
        let written = || Self::in_file(cx, Name::new(cx, file), line, column);
        Some(cx.position(file, line as usize, column as usize).map_or_else(written, Self))
    }

    /// `file:line:column`, if the location has them.
    pub fn file_position(self, cx: &Context) -> Option<String> {
        match self.place(cx) {
            Some(Place { source, line, column, .. }) => Some(format!("{}:{line}:{column}", source.name)),
            None => self.written_file(cx).map(|(file, line, column)| format!("{file}:{line}:{column}")),
        }
    }
}
