//! The diagnostics that a test announces in its comments.

use regex::Regex;
use std::sync::LazyLock;
use terrace_ir::{Context, Diagnostic, Loc, Result, error};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Strictness {
    /// Every diagnostic must be announced, with a part of its message
    All,
    /// Only what is announced is checked
    OnlyExpected,
    /// Only the severity and the line count, and notes do not: for tests that were written for upstream's wording
    Lines,
}

struct Expectation {
    severity: String,
    /// `None` for a diagnostic without a place.
    line: Option<usize>,
    message: Regex,
    comment: Loc,
}

pub struct Expectations {
    list: Vec<Expectation>,
    strictness: Strictness,
}

static ANNOUNCEMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"expected-(error|warning|note|remark)(-re)? *(?:@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\}\s*$")
        .expect("it is valid")
});

/// The text as it stands, but with `is_pattern` for the regular expressions in its `{{…}}`.
fn pattern(text: &str, is_pattern: bool) -> String {
    match text.split_once("{{").and_then(|(before, rest)| Some((before, rest.split_once("}}")?))).filter(|_| is_pattern)
    {
        Some((before, (inside, after))) => format!("{}(?:{inside}){}", regex::escape(before), pattern(after, true)),
        None => regex::escape(text),
    }
}

impl Expectations {
    pub fn of(cx: &Context, name: &str, text: &str, first_line: usize, strictness: Strictness) -> Result<Self> {
        let found: Vec<_> = text.lines().map(|line| ANNOUNCEMENT.captures(line)).collect();
        let mut list = Vec::new();
        for (index, parts) in found.iter().enumerate().filter_map(|(index, parts)| Some((index, parts.as_ref()?))) {
            let place = format!("{name}:{}:{}", first_line + index, parts.get_match().start() + 1);
            let comment = Loc::from_file_position(cx, &place).unwrap_or(Loc::UNKNOWN);
            let line = match parts.get(3).map(|place| place.as_str()) {
                None => Some(first_line + index),
                Some("unknown") => None,
                Some("above") => Some(first_line + found[..index].iter().rposition(Option::is_none).unwrap_or(index)),
                Some("below") => {
                    Some(first_line + index + found[index..].iter().position(Option::is_none).unwrap_or(0))
                }
                Some(offset) => Some((first_line + index).saturating_add_signed(offset.parse().unwrap_or(isize::MAX))),
            };
            let wording = if strictness == Strictness::Lines {
                String::new()
            } else {
                pattern(&parts[4], parts.get(2).is_some())
            };
            let message =
                Regex::new(&wording).map_err(|cause| error!("cannot read this pattern: {cause}").at(comment))?;
            list.push(Expectation { severity: parts[1].into(), line, message, comment });
        }
        list.retain(|expected| strictness != Strictness::Lines || expected.severity != "note");
        Ok(Self { list, strictness })
    }

    /// What differs between the announcements and the error that has come, if one has.
    pub fn surprises(mut self, cx: &Context, error: Option<Diagnostic>) -> Vec<Diagnostic> {
        let notes = error.iter().flat_map(Diagnostic::notes).filter(|_| self.strictness != Strictness::Lines);
        let errors = error.iter().map(|error| ("error", error.loc(), error.message()));
        let mut surprises = Vec::new();
        for (severity, loc, message) in errors.chain(notes.map(|(loc, message)| ("note", loc, message))) {
            let line = loc.file_position(cx).and_then(|place| place.rsplit(':').nth(1)?.parse().ok());
            let count = self.list.len();
            self.list.retain(|expected| {
                !(expected.severity == severity && expected.line == line && expected.message.is_match(message))
            });
            if self.list.len() == count
                && self.strictness != Strictness::OnlyExpected
                && (severity == "error" || line.is_some())
            {
                surprises.push(error!("unexpected {severity}: {message}").at(loc));
            }
        }
        let missing =
            |expected: &Expectation| error!("the expected {} did not come", expected.severity).at(expected.comment);
        surprises.into_iter().chain(self.list.iter().map(missing)).collect()
    }
}
