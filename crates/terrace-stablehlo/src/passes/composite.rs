//! Composites, as calls of the functions that say what they do.

use crate::dialect::Composite;
use terrace_dialects::func;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Replaces each `stablehlo.composite` by a call of its decomposition.
    pub static COMPOSITE_TO_CALL = "stablehlo-legalize-composite-to-call" on any, options {
        /// The names of the composites to keep.
        except: Vec<String>,
    }, run
}

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    pass.for_each(|op: Composite, rw| {
        if !options.except.iter().any(|name| Some(name.as_str()) == op.value_of::<Str>(rw, Composite::NAME)) {
            let (types, inputs, callee) = (op.result_types(rw), op.inputs(rw), op.decomposition(rw));
            let results = func::Call::build(rw, &types, &inputs, callee).results(rw);
            op.replace(rw, &results);
        }
        Ok(())
    })
}
