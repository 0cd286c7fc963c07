//! Reading the functions of a large file on all threads.
//!
//! Where they begin is guessed from the lines that look like the first function's. A guess is used only once the file's own
//! parser arrives at that very place, and one that fails is left for that parser to explain. So nothing but time depends on it.

use super::{ParseOptions, Parser};
use crate::{Body, HashMap, Loc, Op};
use rayon::prelude::*;

/// With less text than this, other threads do not pay.
const BYTES_FOR_THREADS: usize = 64 << 10;

pub(super) struct Function<'a> {
    body: Body,
    end: usize,
    pending_locs: Vec<(Loc, &'a str)>,
}

impl<'a> Parser<'a> {
    /// Reads the later ops that start a line as this one does, which is called `name` and begins at `start`.
    pub(super) fn read_ahead(&mut self, start: usize, name: &str) {
        if self.ahead.is_some() || self.rest().len() < BYTES_FOR_THREADS {
            return;
        }
        let indentation = &self.text[self.text[..start].trim_end_matches([' ', '\t']).len()..start];
        let line = format!("\n{indentation}{name} ");
        let found = memchr::memmem::find_iter(self.rest(), &line).map(|at| self.position + at + 1 + indentation.len());
        let starts: Vec<usize> = found.chain([self.text.len()]).collect();
        let parts = starts.par_windows(2).with_min_len(starts.len() / (8 * rayon::current_num_threads()) + 1);
        let read = |helper: &mut Self, part: &[usize]| Some((part[0], helper.function_in(part[0], part[1])?));
        let functions: Vec<_> = parts.map_init(|| self.helper(), read).flatten_iter().collect();
        self.ahead = Some(functions.into_iter().collect());
    }

    fn helper(&self) -> Self {
        let options = ParseOptions { allow_unregistered: self.allow_unregistered, ..ParseOptions::default() };
        Self {
            depth: self.depth,
            attr_aliases: self.attr_aliases.clone(),
            type_aliases: self.type_aliases.clone(),
            ahead: Some(HashMap::default()),
            ..Self::new(self.cx, self.registry, self.source, &options)
        }
    }

    /// It sees no text past `end`, so guesses that lie inside one another cost no more than others.
    fn function_in(&mut self, start: usize, end: usize) -> Option<Function<'a>> {
        (self.text, self.position) = (&self.source.text[..end], start);
        (self.ir, self.scope) = (Body::empty(self.cx), Default::default());
        let op = self.named_operation(self.here());
        let (pending_locs, distinct) = (std::mem::take(&mut self.pending_locs), std::mem::take(&mut self.distinct));
        // The file numbers its distinct attributes as a whole.
        let body = op.ok().filter(|_| distinct.is_empty())?.take_nested(&mut self.ir)?;
        Some(Function { body, end: self.previous_end, pending_locs })
    }

    /// The op that comes next, if it has been read already.
    pub(super) fn take_read_ahead(&mut self) -> Option<Op> {
        let function = self.ahead.as_mut().filter(|ahead| !ahead.is_empty())?.remove(&self.position)?;
        self.advance(function.end - self.position);
        self.pending_locs.extend(function.pending_locs);
        Some(self.ir.adopt(function.body))
    }
}
