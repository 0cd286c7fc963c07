//! What the general passes need to know of ops with regions or successors.

use std::ops::Range;
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{affine, cf, memref, scf};
use terrace_ir::prelude::*;

/// One way in which control can leave an op.
pub struct Edge {
    /// `None` to go on after the op whose region this is.
    pub to: Option<Block>,
    /// The operands that are passed along.
    pub operands: Range<usize>,
    /// The arguments or the results that take them.
    pub inputs: Values,
}

/// An op that runs its regions, and passes values into, between and out of them.
pub trait RegionFlow {
    /// The ways on from `from`: the op itself, or a terminator without successors directly inside.
    fn edges(&self, ir: &Body, from: Op) -> Vec<Edge>;
}
interface!(RegionFlow for [
    scf::For, scf::If, scf::IndexSwitch, scf::While, scf::ExecuteRegion, affine::For, affine::If, memref::AllocaScope,
]);

/// An op whose first operand says which way control leaves it.
pub trait Chooses {
    /// The position of that way among its successors, or its [`RegionFlow::edges`].
    fn choice(&self, ir: &Body, selector: &Int) -> usize;
}
interface!(Chooses for [scf::If, scf::IndexSwitch, scf::Condition, cf::CondBranch, cf::Switch]);

/// A variable that goes from `lower` in steps while it is below `upper`, as signed numbers.
#[derive(Clone, Copy)]
pub struct Counter {
    pub variable: Value,
    pub lower: Mixed,
    pub upper: Mixed,
    pub step: Mixed,
}

/// An op whose regions may run many times.
pub trait Loop {
    /// Those of its variables whose bounds are plain values or numbers.
    fn counters(&self, _ir: &Body) -> Vec<Counter> {
        Vec::new()
    }
}
interface!(Loop for [scf::For, scf::While, scf::Parallel, scf::Forall, affine::For, affine::Parallel]);

/// The ways on from a branch, an op with a [`RegionFlow`], or the end of one of its regions.
pub(crate) fn edges(ir: &Body, op: Op) -> Option<Vec<Edge>> {
    if op.successor_count(ir) > 0 {
        let edge = |(index, to): (usize, Block)| {
            let operands = op.forwarded_range(ir, index).unwrap_or(0..0);
            let inputs = to.arguments(ir).into_iter().take(operands.len()).collect();
            Edge { to: Some(to), operands, inputs }
        };
        return Some(op.successors(ir).into_iter().enumerate().map(edge).collect());
    }
    let is_exit = op.has(ir, Traits::ReturnLike) || op.is::<scf::Condition>(ir);
    let owner = if is_exit { op.parent(ir)? } else { Some(op).filter(|op| !op.regions(ir).is_empty())? };
    Some(owner.interface::<dyn RegionFlow>(ir)?.edges(ir, op))
}

/// The counter that `value` is.
pub(crate) fn counter(ir: &Body, value: Value) -> Option<Counter> {
    let ValueDef::Argument(block, _) = value.def(ir) else { return None };
    block.parent(ir)?.interface::<dyn Loop>(ir)?.counters(ir).into_iter().find(|counter| counter.variable == value)
}

/// An edge that passes the last operands of `from`.
fn passing(ir: &Body, from: Op, to: Option<Block>, inputs: Values) -> Edge {
    let count = from.operands(ir).len();
    Edge { to, operands: count - inputs.len()..count, inputs }
}

/// One of the regions runs once. An empty one stands for doing nothing.
fn alternatives(ir: &Body, op: Op, from: Op) -> Vec<Edge> {
    if from != op {
        return vec![passing(ir, from, None, op.results(ir))];
    }
    op.regions(ir).iter().map(|region| passing(ir, from, region.first_block(ir), Values::new())).collect()
}

macro_rules! region_flows {
    (alternatives: $($choice:ty),*; loops: $($counted:ty),*) => {
        $(impl RegionFlow for $choice {
            fn edges(&self, ir: &Body, from: Op) -> Vec<Edge> {
                alternatives(ir, **self, from)
            }
        })*
        $(impl RegionFlow for $counted {
            fn edges(&self, ir: &Body, from: Op) -> Vec<Edge> {
                vec![passing(ir, from, Some(self.body(ir)), self.carried(ir)), passing(ir, from, None, self.results(ir))]
            }
        })*
    };
}

region_flows! {
    alternatives: scf::If, scf::IndexSwitch, scf::ExecuteRegion, affine::If, memref::AllocaScope;
    loops: scf::For, affine::For
}

impl RegionFlow for scf::While {
    fn edges(&self, ir: &Body, from: Op) -> Vec<Edge> {
        let enter = |block: Block| passing(ir, from, Some(block), block.arguments(ir));
        if from.is::<scf::Condition>(ir) {
            return vec![enter(self.after_block(ir)), passing(ir, from, None, self.results(ir))];
        }
        vec![enter(self.before_block(ir))]
    }
}

macro_rules! first_if_true {
    ($($view:ty),*) => {$(
        impl Chooses for $view {
            fn choice(&self, _: &Body, selector: &Int) -> usize {
                selector.is_zero().into()
            }
        }
    )*};
}

first_if_true!(scf::If, scf::Condition, cf::CondBranch);

impl Chooses for scf::IndexSwitch {
    fn choice(&self, ir: &Body, selector: &Int) -> usize {
        self.cases(ir).iter().position(|&case| Some(case) == selector.to_i64()).map_or(0, |case| case + 1)
    }
}

impl Chooses for cf::Switch {
    fn choice(&self, ir: &Body, selector: &Int) -> usize {
        self.cases(ir).iter().position(|case| case.value == *selector).map_or(0, |case| case + 1)
    }
}

fn counters_of(variables: &[Value], [lower, upper, step]: [Vec<Mixed>; 3]) -> Vec<Counter> {
    let counter =
        |(at, &variable): (usize, &Value)| Counter { variable, lower: lower[at], upper: upper[at], step: step[at] };
    variables.iter().enumerate().map(counter).collect()
}

impl Loop for scf::While {}
impl Loop for affine::Parallel {}

impl Loop for scf::For {
    fn counters(&self, ir: &Body) -> Vec<Counter> {
        let bounds = [self.lower_bound(ir), self.upper_bound(ir), self.step(ir)].map(|bound| vec![bound.into()]);
        if self.unsigned_cmp(ir) { Vec::new() } else { counters_of(&[self.induction_variable(ir)], bounds) }
    }
}

impl Loop for scf::Parallel {
    fn counters(&self, ir: &Body) -> Vec<Counter> {
        let bounds = [self.lower_bound(ir), self.upper_bound(ir), self.step(ir)];
        counters_of(&self.induction_variables(ir), bounds.map(|list| list.into_iter().map(Mixed::from).collect()))
    }
}

impl Loop for scf::Forall {
    fn counters(&self, ir: &Body) -> Vec<Counter> {
        counters_of(&self.induction_variables(ir), self.bounds(ir))
    }
}

impl Loop for affine::For {
    fn counters(&self, ir: &Body) -> Vec<Counter> {
        let plain = |bound: affine::Applied| match &bound.map.results[..] {
            [only] => only.as_constant().map(Mixed::from).or_else(|| bound.operand_for(only).map(Mixed::from)),
            _ => None,
        };
        let (variable, step) = (self.induction_variable(ir), self.step(ir).into());
        let bounds = plain(self.lower_bound(ir)).zip(plain(self.upper_bound(ir)));
        Vec::from_iter(bounds.map(|(lower, upper)| Counter { variable, lower, upper, step }))
    }
}
