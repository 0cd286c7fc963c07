//! Analyses that follow values along branches, through regions and across calls, and the passes that rest on them.

mod constants;
mod infer;
mod interval;
mod liveness;
mod ranges;
mod solver;

pub use constants::SCCP;
pub use liveness::REMOVE_DEAD_VALUES;
pub use ranges::INT_RANGE_OPTIMIZATIONS;

use terrace_ir::Visibility;
use terrace_ir::function::{Call, Function};
use terrace_ir::prelude::*;

/// The bodies that are analysed together: that of a pass, and the functions directly in it if some are closed.
struct Program {
    /// The root of the pass's body, and then stubs.
    units: Vec<Op>,
    /// The private functions of which all uses are plain calls in the units, as positions among those.
    closed: HashMap<Name, usize>,
}

impl Program {
    fn of(ir: &Body) -> Self {
        let is_function = |&stub: &Op| {
            let (body, root) = stub.home(ir);
            stub.parent(ir) == Some(ir.root())
                && root.interface::<dyn Function>(body).is_some()
                && !root.is_declaration(body)
        };
        let mut units: Vec<Op> = [ir.root()].into_iter().chain(ir.stubs().into_iter().filter(is_function)).collect();
        let private = units.iter().zip(0..).skip(1).filter(|(stub, _)| stub.visibility(ir) == Visibility::Private);
        let mut closed: HashMap<Name, usize> =
            private.filter_map(|(stub, at)| Some((stub.symbol_name(ir)?, at))).collect();
        let (unit_set, has_private): (HashSet<Op>, _) = (units.iter().copied().collect(), !closed.is_empty());
        let mut open_up = |body: &Body, is_unit: bool| {
            for op in body.root().walk(body) {
                let called = callee(body, op).filter(|&name| {
                    let arity = |&at: &usize| entry_arguments(units[at].home(ir).0).len();
                    is_unit
                        && op.successor_count(body) == 0
                        && closed.get(&name).map(arity) == Some(op.operands(body).len())
                });
                for &name in op.symbol_refs(body).iter().flat_map(|it| it.as_symbol_ref(body)).flatten() {
                    if Some(name) != called {
                        closed.remove(&name);
                    }
                }
            }
        };
        if has_private {
            open_up(ir, true);
            for stub in ir.stubs() {
                let bodies = stub.home(ir).0.bodies().into_iter().enumerate();
                bodies.for_each(|(depth, body)| open_up(body, depth == 0 && unit_set.contains(&stub)));
            }
        }
        units.truncate(if closed.is_empty() { 1 } else { units.len() });
        Self { units, closed }
    }

    /// The closed function that `op` calls.
    fn called_by(&self, ir: &Body, op: Op) -> Option<usize> {
        self.closed.get(&callee(ir, op)?).copied()
    }

    fn is_closed(&self, ir: &Body, unit: usize) -> bool {
        ir.root().symbol_name(ir).is_some_and(|name| self.closed.get(&name) == Some(&unit))
    }
}

fn callee(ir: &Body, op: Op) -> Option<Name> {
    match op.interface::<dyn Call>(ir)?.callee(ir)?.as_symbol_ref(ir)? {
        &[name] => Some(name),
        _ => None,
    }
}

fn entry_arguments(ir: &Body) -> Values {
    ir.root().region(ir, 0).arguments(ir)
}

fn is_return(ir: &Body, op: Op) -> bool {
    op.has(ir, Traits::ReturnLike) && op.parent(ir) == Some(ir.root())
}
