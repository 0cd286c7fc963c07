//! Where affine ops can be inlined.

use super::scope::{is_dimension, is_symbol};
use super::{Applied, Apply, Dialect, Load, Store, VectorLoad, VectorStore};
use terrace_ir::prelude::*;
use terrace_rewrite::{CallSite, Inline};

impl Inline for Dialect {
    /// The values at the top of a function are symbols, which they stay only at the top of another.
    fn allows(&self, site: &CallSite, ir: &Body, op: Op) -> bool {
        let given = site.call.operands(site.caller);
        let stays_valid = |value: &Value| match value.def(ir) {
            _ if !value.ty(ir).is_index() => true,
            ValueDef::Argument(block, _) if block.parent(ir) != Some(ir.root()) => true,
            ValueDef::Argument(block, number) => {
                given.get(number).filter(|_| block.is_entry(ir)).is_some_and(|&given| {
                    let may_vary = Applied::of(ir, op).is_some_and(|applied| !applied.symbols().contains(value));
                    let is_access =
                        op.is::<Load>(ir) || op.is::<Store>(ir) || op.is::<VectorLoad>(ir) || op.is::<VectorStore>(ir);
                    is_access && if may_vary { is_dimension } else { is_symbol }(site.caller, given, site.call)
                })
            }
            _ => value.constant(ir).is_some() || value.defined_by::<Apply>(ir).is_some(),
        };
        site.call.parent(site.caller).is_some_and(|parent| parent.has(site.caller, Traits::AffineScope))
            || op.operands(ir).iter().all(stays_valid)
    }
}
