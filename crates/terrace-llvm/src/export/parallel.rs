//! Writing the functions of a large module on all threads.

use super::Exporter;
use crate::dialect::Func;
use rayon::prelude::*;
use terrace_ir::prelude::*;

const FUNCTIONS_IN_A_RUN: usize = 8;

/// Some functions as a helper has written them.
pub(super) struct Run {
    pub text: String,
    pub declarations: Vec<String>,
}

impl Exporter<'_> {
    /// All the functions among `ops`. It gives up at an error, and at metadata or a named struct, which are numbered and
    /// defined in the order of their first uses.
    pub(super) fn functions_in_parallel(&self, ops: &[Op]) -> Option<Vec<Run>> {
        let Self { module, options, symbols, .. } = *self;
        let write = |ops: &[Op]| {
            let (mut helper, mut text) = (Exporter::new(module, options, symbols), String::new());
            for (ir, op) in ops.iter().map(|op| op.home(module)) {
                op.cast::<Func>(ir).map_or(Ok(()), |function| helper.function(&mut text, ir, function)).ok()?;
                (helper.metadata.is_empty() && helper.struct_names.is_empty()).then_some(())?;
            }
            Some(Run { text, declarations: helper.declarations })
        };
        let is_worth_it = ops.len() > FUNCTIONS_IN_A_RUN && module.is_large();
        is_worth_it.then(|| ops.par_chunks(FUNCTIONS_IN_A_RUN).map(write).collect())?
    }
}
