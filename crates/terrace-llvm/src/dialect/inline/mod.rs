//! Which calls of `llvm.func` can be inlined, and what a copy of one needs.

mod scopes;
mod stack;

use super::{Alloca, Br, Dialect, Func};
use terrace_ir::prelude::*;
use terrace_rewrite::{CallSite, Inline, Rewriter};

/// What a function may pass through to LLVM that forbids inlining it, or that would not hold in its caller.
const BOUND_TO_THE_FUNCTION: [&str; 6] =
    ["noduplicate", "noinline", "optnone", "presplitcoroutine", "returns_twice", "strictfp"];

impl Inline for Dialect {
    fn allows(&self, site: &CallSite, ir: &Body, op: Op) -> bool {
        // Inside another op, such as a parallel loop, a slot of the caller's frame could be shared.
        let may_use_frame = || site.call.parent(site.caller) == Some(site.caller.root());
        let Some(function) = op.cast::<Func>(ir) else {
            return op.name(ir) != "llvm.blocktag" && (!op.is::<Alloca>(ir) || may_use_frame());
        };
        let has = |name| {
            (0..function.function_type(ir).inputs(ir).len()).any(|index| argument_attr(ir, index, name).is_some())
        };
        let is_bound = |attr: &Attr| attr.as_str(ir).is_some_and(|name| BOUND_TO_THE_FUNCTION.contains(&name));
        !function.function_type(ir).is_variadic(ir)
            && !function.passthrough(ir).unwrap_or_default().iter().any(is_bound)
            && ["personality", "optimize_none"].iter().all(|name| op.attr(ir, name).is_none())
            && !has("llvm.inalloca")
            && (!has("llvm.byval") || may_use_frame())
    }

    fn branch(&self) -> Option<fn(&mut Builder, Block, &[Value])> {
        Some(|b, destination, values| _ = Br::build(b, values, destination))
    }

    fn adapt(&self, rw: &mut Rewriter, call: Op, callee: &Body, copy: Region) {
        if callee.root().is::<Func>(callee) {
            scopes::adapt(rw, call, callee, copy);
            stack::adapt(rw, call, callee, copy);
        }
    }
}

fn argument_attr(function: &Body, index: usize, name: &str) -> Option<Attr> {
    terrace_ir::function::attrs_at(function, function.root(), "arg_attrs", index)?.entry(function, name)
}
