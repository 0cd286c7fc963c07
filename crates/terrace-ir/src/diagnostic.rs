//! Errors, and how they are shown.

use crate::{Context, Loc};
use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::fmt::Write;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// What went wrong and where. It is one pointer wide, so that a `Result` stays small.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    loc: Loc,
    message: String,
    notes: Vec<(Loc, String)>,
    help: Option<String>,
}

/// A [`Diagnostic`] with a formatted message, and no place yet.
#[macro_export]
macro_rules! error {
    ($($message:tt)+) => { $crate::Diagnostic::new(format!($($message)+)) };
}

/// Returns an [`error!`].
#[macro_export]
macro_rules! bail {
    ($($message:tt)+) => { return Err($crate::error!($($message)+).into()) };
}

/// Returns an [`error!`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            $crate::bail!($($message)+);
        }
    };
}

impl Diagnostic {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Parts { loc: Loc::UNKNOWN, message: message.into(), notes: Vec::new(), help: None }))
    }

    /// Gives the diagnostic a place, unless it has one: the innermost code knows best.
    pub fn at(mut self, loc: Loc) -> Self {
        if self.0.loc == Loc::UNKNOWN {
            self.0.loc = loc;
        }
        self
    }

    /// Points at a second place that explains the first.
    pub fn note(mut self, loc: Loc, message: impl Into<String>) -> Self {
        self.0.notes.push((loc, message.into()));
        self
    }

    /// Says what to do next.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Suggests the candidate nearest to a mistyped word, if one is near.
    pub fn suggest<'a>(self, mistyped: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let limit = mistyped.len() / 4 + 1;
        let near = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(mistyped.len()) <= limit);
        match near.map(|candidate| (strsim::osa_distance(mistyped, candidate), candidate)).min() {
            Some((distance, nearest)) if distance <= limit => self.help(format!("did you mean '{nearest}'?")),
            _ => self,
        }
    }

    /// Puts `subject` before the message.
    pub fn about(mut self, subject: &str) -> Self {
        self.0.message = format!("{subject} {}", self.0.message);
        self
    }

    pub fn loc(&self) -> Loc {
        self.0.loc
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn notes(&self) -> impl Iterator<Item = (Loc, &str)> {
        self.0.notes.iter().map(|(loc, note)| (*loc, note.as_str()))
    }

    /// `file:line:column: error: …`, the source line, and the notes.
    pub fn render(&self, cx: &Context) -> String {
        self.render_with(cx, false)
    }

    /// As [`Diagnostic::render`], with the codes for a terminal's colours.
    pub fn render_in_colour(&self, cx: &Context) -> String {
        self.render_with(cx, true)
    }

    fn render_with(&self, cx: &Context, has_colour: bool) -> String {
        let label = |word: &str, colour: AnsiColor| {
            let style = if has_colour { colour.on_default().bold() } else { Style::new() };
            format!("{style}{word}:{style:#}")
        };
        let (error, note) = (label("error", AnsiColor::BrightRed), label("note", AnsiColor::BrightGreen));
        let (mut out, renderer) = (String::new(), if has_colour { Renderer::styled() } else { Renderer::plain() });
        render_entry(&mut out, cx, &renderer, self.0.loc, &format!("{error} {}", self.0.message));
        if let (Some(_), Some((file, line, column))) = (self.0.loc.place(cx), self.0.loc.written_file(cx)) {
            _ = writeln!(out, "{file}:{line}:{column}: {note} the op was made from this line");
        }
        for (loc, text) in self.notes() {
            render_entry(&mut out, cx, &renderer, loc, &format!("{note} {text}"));
        }
        if let Some(help) = &self.0.help {
            _ = writeln!(out, "{} {help}", label("help", AnsiColor::BrightCyan));
        }
        out
    }
}

fn render_entry(out: &mut String, cx: &Context, renderer: &Renderer, loc: Loc, message: &str) {
    /// How much of a line is quoted on each side of the column: one line can hold megabytes of weights.
    const REACH: usize = 160;
    if let Some(position) = loc.file_position(cx) {
        _ = write!(out, "{position}: ");
    }
    _ = writeln!(out, "{message}");
    let Some(place) = loc.place(cx) else { return };
    let (line, column) = (place.line_text, place.line_text.floor_char_boundary(place.column - 1));
    let start = line.floor_char_boundary(column.saturating_sub(REACH));
    let quoted = &line[start..line.floor_char_boundary(column + REACH)];
    let caret = AnnotationKind::Primary.span(column - start..column - start);
    let snippet = Snippet::source(quoted).line_start(place.line).annotation(caret);
    _ = writeln!(out, "{}", renderer.render(&[Group::with_level(Level::ERROR).element(snippet)]));
}
