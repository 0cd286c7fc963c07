//! The one error of the public API.

use std::fmt;
use terrace_ir::{Context, Loc};
use terrace_runtime::ArrayError;

/// Why something failed. It prints as the command line would show it, with the source lines.
///
/// ```
/// let error = terrace::Compiler::new().parse("\n%0 = arith.addii").unwrap_err();
/// assert_eq!(error.diagnostics()[0].place.as_ref().unwrap().line, 2);
/// assert!(error.to_string().contains("did you mean 'arith.addi'?"));
/// ```
#[derive(Clone)]
pub struct Error {
    text: String,
    diagnostics: Vec<Diagnostic>,
}

/// One statement of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it is the error, or explains it.
    pub severity: Severity,
    /// Where it points, if anywhere.
    pub place: Option<Place>,
    /// What it says.
    pub message: String,
}

/// The kind of a [`Diagnostic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// What went wrong.
    Error,
    /// Something that explains it.
    Note,
}

/// A position in a source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The name that the source was read under.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// In bytes, counted from 1.
    pub column: u32,
}

impl Place {
    fn of(cx: &Context, loc: Loc) -> Option<Self> {
        let text = loc.file_position(cx)?;
        let mut parts = text.rsplitn(3, ':');
        Some(Self {
            column: parts.next()?.parse().ok()?,
            line: parts.next()?.parse().ok()?,
            file: parts.next()?.into(),
        })
    }
}

impl Error {
    pub(crate) fn new(cx: &Context, cause: terrace_ir::Diagnostic) -> Self {
        let one =
            |severity, loc, message: &str| Diagnostic { severity, place: Place::of(cx, loc), message: message.into() };
        let notes = cause.notes().map(|(loc, message)| one(Severity::Note, loc, message));
        let diagnostics = [one(Severity::Error, cause.loc(), cause.message())].into_iter().chain(notes).collect();
        Self { text: cause.render(cx).trim_end().into(), diagnostics }
    }

    /// The error, and then its notes.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

/// Does `work`, and makes its diagnostic stand without the context.
pub(crate) fn reporting<T>(cx: &Context, work: impl FnOnce() -> terrace_ir::Result<T>) -> Result<T, Error> {
    work().map_err(|cause| Error::new(cx, cause))
}

impl From<ArrayError> for Error {
    fn from(cause: ArrayError) -> Self {
        Self::new(&Context::new(), terrace_ir::Diagnostic::new(cause.to_string()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The same text, as `unwrap` and a failing `main` show this.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
