//! Printing the ops of a block, those of a large one on all threads.

use super::Printer;
use crate::extent::Item;
use crate::{Name, Op};
use rayon::prelude::*;
use std::sync::atomic::Ordering::Relaxed;

/// So much text is collected before it is handed on.
const BYTES_AT_A_TIME: usize = 64 << 10;

/// A block is cut into batches, and each of those into runs. At most two batches are held at once.
const BATCHES: usize = 16;
const RUNS_IN_A_BATCH: usize = 16;

/// What a helper has made of some ops.
struct Run {
    text: String,
    resources: Vec<Name>,
    met: Vec<(Item, bool)>,
}

impl Printer<'_> {
    /// Prints each op on a line of its own.
    pub(super) fn lines(&mut self, ops: impl Iterator<Item = Op>) {
        for op in ops {
            self.newline();
            if op.regions(self.ir).is_empty() && op.nested(self.ir).is_none() {
                self.operation(op);
            } else {
                crate::with_stack(|| self.operation(op));
            }
            if self.out.len() >= BYTES_AT_A_TIME {
                self.flush();
            }
        }
    }

    /// The same for the outermost ops of a large body.
    pub(super) fn lines_in_parallel(&mut self, ops: &[Op]) {
        // Distinct attributes are numbered in the order in which they are met.
        if self.is_helper || self.ir.0.next_distinct.load(Relaxed) > 0 || ops.len() < BATCHES {
            return self.lines(ops.iter().copied());
        }
        let Self { ir, options, names, indent, default_dialect, .. } = *self;
        let aliases = self.aliases.for_helper();
        let print = |ops: &[Op]| {
            let aliases = aliases.for_helper();
            let mut p =
                Printer { indent, default_dialect, aliases, is_helper: true, ..Printer::new(ir, options, names) };
            p.lines(ops.iter().copied());
            let text = if p.is_searching() { String::new() } else { p.out };
            Run { text, resources: p.used_resources, met: p.aliases.into_met() }
        };
        let (length, mut runs) = (ops.len().div_ceil(BATCHES * RUNS_IN_A_BATCH), Vec::new());
        for batch in ops.chunks(length * RUNS_IN_A_BATCH) {
            let earlier = std::mem::take(&mut runs);
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| runs = batch.par_chunks(length).map(print).collect());
                self.append(earlier);
            });
        }
        self.append(runs);
    }

    fn append(&mut self, runs: Vec<Run>) {
        self.flush();
        for Run { text, resources, met } in runs {
            match &mut self.sink {
                Some(sink) => sink(&text),
                None => self.text(&text),
            }
            self.used_resources.extend(resources);
            met.into_iter().for_each(|(item, is_op_location)| self.meet(item, is_op_location));
        }
    }
}
