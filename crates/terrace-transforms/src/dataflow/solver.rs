//! A sparse forward analysis that looks only at the code which can run.

use super::{Program, entry_arguments, is_return};
use crate::control::{self, Chooses};
use std::collections::VecDeque;
use terrace_ir::prelude::*;
use terrace_rewrite::PassContext;

/// What is known of a value is given up once it has changed so often, which bounds the work for each use.
const MAX_CHANGES: u8 = 12;

/// What an analysis knows of a value.
pub trait Fact: Clone + PartialEq {
    fn unknown(ir: &Body, value: Value) -> Self;

    /// What holds of a value that is one or the other.
    fn join(&self, other: &Self) -> Self;

    fn constant(&self, cx: &Context, ty: Type) -> Option<Attr>;

    /// The facts of the results of an op without regions. It leaves the body as it was.
    fn results(ir: &mut Body, op: Op, operands: &[Self]) -> Option<Vec<Self>>;

    /// The fact of a block argument that no operand is passed to.
    fn argument(ir: &Body, value: Value, _facts: &Facts<Self>) -> Self {
        Self::unknown(ir, value)
    }
}

/// The facts of one body. A value has none if it is never computed.
pub struct Facts<F> {
    known: HashMap<Value, (F, u8)>,
    reached: HashSet<Block>,
    queued: HashSet<Op>,
    calls: Vec<(usize, Op)>,
    returned: Option<Vec<F>>,
}

impl<F: Fact> Facts<F> {
    pub fn get(&self, value: Value) -> Option<&F> {
        self.known.get(&value).map(|known| &known.0)
    }

    /// Replaces the values that are constant, and erases the ops that this leaves unused.
    pub fn replace_constants(&self, cx: &Context, ir: &mut Body) {
        let mut made = HashMap::default();
        for op in ir.root().post_order(ir) {
            let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
            let values: Vec<Value> = blocks.flat_map(|block| block.arguments(ir)).chain(op.results(ir)).collect();
            let mut is_replaced = false;
            for value in values {
                let ty = value.ty(ir);
                let Some(attr) = self.get(value).and_then(|fact| fact.constant(cx, ty)) else { continue };
                let Some(home) = constant_home(ir, value) else { continue };
                let constant = made.entry((home, op.def(ir).dialect, attr, ty)).or_insert_with(|| {
                    let (start, loc) = (Point::start(ir, home), value.loc(ir));
                    let b = &mut Builder::new(cx, ir, start, loc);
                    b.constant_like(op, attr, ty).or_else(|| terrace_dialects::arith::materialize(b, attr, ty))
                });
                constant.iter().for_each(|&constant| value.replace_uses(ir, constant));
                is_replaced |= constant.is_some();
            }
            if is_replaced && op != ir.root() && op.is_dead(ir) {
                op.erase(ir);
            }
        }
    }
}

/// The outermost entry block whose values the users of `value` can see.
fn constant_home(ir: &Body, value: Value) -> Option<Block> {
    let is_boundary = |op: Op| op.has(ir, Traits::IsolatedFromAbove) || !op.is_registered(ir) || op == ir.root();
    let mut regions = std::iter::successors(value.block(ir)?.region(ir), |it| it.parent(ir)?.parent_region(ir));
    regions.find(|region| region.parent(ir).is_none_or(is_boundary))?.first_block(ir)
}

struct Solver<F> {
    program: Program,
    units: Vec<Facts<F>>,
    queue: VecDeque<(usize, Op)>,
}

/// Analyses the pass's body, and hands each body that took part to `rewrite`.
pub fn solve<F: Fact>(pass: &mut PassContext, rewrite: impl Fn(&mut PassContext, &Facts<F>)) {
    let program = Program::of(pass.ir);
    let (known, reached, queued) = (HashMap::default, HashSet::default, HashSet::default);
    let blank = |_| Facts { known: known(), reached: reached(), queued: queued(), calls: Vec::new(), returned: None };
    let mut solver = Solver { units: program.units.iter().map(blank).collect(), program, queue: VecDeque::new() };
    for unit in 0..solver.units.len() {
        let (ir, root) = solver.program.units[unit].home(pass.ir);
        if !solver.program.is_closed(ir, unit) {
            solver.enter_regions(ir, unit, root);
        }
    }
    while let Some((unit, op)) = solver.queue.pop_front() {
        solver.units[unit].queued.remove(&op);
        solver.visit(pass.ir, unit, op);
    }
    rewrite(pass, &solver.units[0]);
    for (&stub, facts) in solver.program.units.iter().zip(&solver.units).skip(1) {
        pass.inside(stub, |inner| rewrite(inner, facts));
    }
}

impl<F: Fact> Solver<F> {
    fn enqueue(&mut self, unit: usize, op: Op) {
        if self.units[unit].queued.insert(op) {
            self.queue.push_back((unit, op));
        }
    }

    fn learn(&mut self, ir: &Body, unit: usize, value: Value, fact: F) {
        let facts = &mut self.units[unit];
        let next = match facts.known.get(&value) {
            None => (fact, 0),
            Some((old, _)) if old.join(&fact) == *old => return,
            Some((_, MAX_CHANGES)) => (F::unknown(ir, value), MAX_CHANGES),
            Some((old, changes)) => (old.join(&fact), changes + 1),
        };
        facts.known.insert(value, next);
        for user in value.users(ir) {
            if user.block(ir).is_some_and(|block| self.units[unit].reached.contains(&block)) {
                self.enqueue(unit, user);
            }
        }
    }

    fn learn_all(&mut self, ir: &Body, unit: usize, values: &[Value], facts: Option<&[F]>) {
        for (index, &value) in values.iter().enumerate() {
            let fact = facts.and_then(|facts| facts.get(index).cloned());
            self.learn(ir, unit, value, fact.unwrap_or_else(|| F::unknown(ir, value)));
        }
    }

    /// Reaches a block, whose arguments other than `passed` come from its op.
    fn enter(&mut self, ir: &Body, unit: usize, block: Block, passed: &[Value]) {
        let passed: HashSet<Value> = passed.iter().copied().collect();
        for argument in block.arguments(ir).into_iter().filter(|argument| !passed.contains(argument)) {
            self.learn(ir, unit, argument, F::argument(ir, argument, &self.units[unit]));
        }
        if self.units[unit].reached.insert(block) {
            block.ops(ir).for_each(|op| self.enqueue(unit, op));
        }
    }

    fn enter_regions(&mut self, ir: &Body, unit: usize, op: Op) {
        for region in op.regions(ir) {
            // In a graph, an op can wait for its own result.
            for inner in region.ops(ir).filter(|_| region.is_graph(ir)) {
                let is_early = |value: &&Value| {
                    value.defining_op(ir).is_some_and(|it| it.block(ir) == inner.block(ir) && !it.is_before(ir, inner))
                };
                self.learn_all(
                    ir,
                    unit,
                    &inner.operands(ir).iter().filter(is_early).copied().collect::<Values>(),
                    None,
                );
            }
            region.first_block(ir).into_iter().for_each(|entry| self.enter(ir, unit, entry, &[]));
        }
    }

    fn visit(&mut self, top: &mut Body, unit: usize, op: Op) -> Option<()> {
        let ir = self.program.units[unit].home(top).0;
        let facts = op.operands(ir).iter().map(|&operand| self.units[unit].get(operand).cloned());
        let (operands, results) = (facts.collect::<Option<Vec<F>>>()?, op.results(ir));
        if let Some(edges) = control::edges(ir, op) {
            let chosen = op.interface::<dyn Chooses>(ir).and_then(|chooser| {
                Some(chooser.choice(ir, operands[0].constant(ir, op.operand(ir, 0).ty(ir))?.as_int(ir)?))
            });
            for (_, edge) in edges.into_iter().enumerate().filter(|(way, _)| chosen.is_none_or(|it| it == *way)) {
                self.learn_all(ir, unit, &edge.inputs, Some(&operands[edge.operands]));
                edge.to.into_iter().for_each(|block| self.enter(ir, unit, block, &edge.inputs));
            }
            if op.successor_count(ir) > 0 {
                self.learn_all(ir, unit, &results, None);
            }
        } else if let Some(callee) = self.program.called_by(ir, op) {
            let inner = self.program.units[callee].home(top).0;
            let (arguments, returned) = (entry_arguments(inner), self.units[callee].returned.clone());
            self.units[callee].calls.push((unit, op));
            self.learn_all(inner, callee, &arguments, Some(&operands));
            self.enter(inner, callee, inner.root().region(inner, 0).entry(inner), &arguments);
            self.learn_all(ir, unit, &results, Some(&returned?));
        } else if is_return(ir, op) && self.program.is_closed(ir, unit) {
            self.return_from(top, unit, operands);
        } else if !op.regions(ir).is_empty() {
            self.enter_regions(ir, unit, op);
            self.learn_all(ir, unit, &results, None);
        } else if !results.is_empty() {
            let ir = self.program.units[unit].home_mut(top).0;
            let facts = F::results(ir, op, &operands);
            self.learn_all(ir, unit, &results, facts.as_deref());
        }
        Some(())
    }

    fn return_from(&mut self, top: &Body, unit: usize, mut facts: Vec<F>) {
        if let Some(earlier) = &self.units[unit].returned {
            facts = earlier.iter().zip(&facts).map(|(old, new)| old.join(new)).collect();
        }
        if self.units[unit].returned.replace(facts.clone()).as_ref() == Some(&facts) {
            return;
        }
        for (caller, call) in self.units[unit].calls.clone() {
            let ir = self.program.units[caller].home(top).0;
            self.learn_all(ir, caller, &call.results(ir), Some(&facts));
        }
    }
}
