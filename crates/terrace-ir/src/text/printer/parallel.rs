//! Printing the functions of a large module on all threads.

use super::Printer;
use crate::{Body, Op};
use rayon::prelude::*;
use std::sync::atomic::Ordering::Relaxed;

/// Nested bodies with fewer ops than this between them are not worth waking other threads for.
const OPS_FOR_THREADS: usize = 4000;

/// So many runs of ops are printed before their text is joined, which bounds what is held twice.
const RUNS_AT_A_TIME: usize = 32;

pub(super) fn is_worth_threads(ir: &Body, ops: &[Op]) -> bool {
    ops.len() > 1 && ops.iter().filter_map(|op| op.nested(ir)).map(Body::op_capacity).sum::<usize>() >= OPS_FOR_THREADS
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
        }
    }

    /// The same for the ops of a module.
    pub(super) fn lines_in_parallel(&mut self, ops: &[Op]) {
        // Aliases and distinct attributes are numbered in the order in which they are met.
        if self.is_searching() || self.ir.0.next_distinct.load(Relaxed) > 0 || !is_worth_threads(self.ir, ops) {
            return self.lines(ops.iter().copied());
        }
        let length = ops.len().div_ceil(8 * RUNS_AT_A_TIME);
        for batch in ops.chunks(length * RUNS_AT_A_TIME) {
            let print = |run: &[Op]| {
                let (indent, default_dialect, aliases) = (self.indent, self.default_dialect, self.aliases.for_helper());
                let mut p =
                    Printer { indent, default_dialect, aliases, ..Printer::new(self.ir, self.options, self.names) };
                p.lines(run.iter().copied());
                (p.out, p.used_resources)
            };
            for (text, resources) in batch.par_chunks(length).map(print).collect::<Vec<_>>() {
                self.text(&text);
                self.used_resources.extend(resources);
            }
        }
    }
}
