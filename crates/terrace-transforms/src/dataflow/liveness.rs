//! `remove-dead-values`: the edges that the forward analyses follow, taken backward.

use super::{Program, entry_arguments, is_return};
use crate::bufferize::loops::with_results;
use crate::control::{self, RegionFlow};
use terrace_ir::function::{self, Function};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Removes the values that no effect and no result depends on, also those that only go round a loop, through a
    /// branch, or into and out of private functions.
    pub static REMOVE_DEAD_VALUES = "remove-dead-values" on any, options {
        /// Changes nothing: loops and choices always lose their dead operands and results.
        _canonicalize: bool = true,
    }, |pass, _| run(pass)
}

/// Something that may be needed, in the unit of that number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(usize, Value),
    Op(usize, Op),
    /// An operand that is only passed on.
    Passed(usize, Op, usize),
    /// A result of a closed function.
    Result(usize, usize),
}

#[derive(Default)]
struct Needs {
    /// What else is needed if a node is.
    implied: HashMap<Node, Vec<Node>>,
    roots: Vec<Node>,
    passed: HashSet<Node>,
    /// The arguments and results that go when they are not needed.
    optional: HashSet<Node>,
}

impl Needs {
    fn imply(&mut self, cause: Node, effect: Node) {
        self.implied.entry(cause).or_default().push(effect);
    }

    /// The two stay or go together.
    fn tie(&mut self, from: Node, to: Node) {
        self.imply(from, to);
        self.imply(to, from);
        self.passed.insert(from);
        self.optional.insert(to);
    }

    fn add(&mut self, top: &Body, program: &Program, unit: usize, op: Op) {
        let (ir, this) = (program.units[unit].home(top).0, Node::Op(unit, op));
        let (passed, value) = (|index| Node::Passed(unit, op, index), |value| Node::Value(unit, value));
        if let Some(edges) = control::edges(ir, op) {
            for edge in edges {
                // A branch that does not say what it passes keeps its destination as it is.
                let unexplained = edge.to.filter(|to| !to.is_entry(ir) && to.argument_count(ir) != edge.inputs.len());
                self.roots.extend(unexplained.into_iter().flat_map(|to| to.arguments(ir)).map(value));
                edge.operands.zip(edge.inputs).for_each(|(index, input)| self.tie(passed(index), value(input)));
            }
        } else if let Some(callee) = program.called_by(ir, op) {
            let arguments = entry_arguments(program.units[callee].home(top).0).into_iter().enumerate();
            arguments.for_each(|(index, argument)| self.tie(passed(index), Node::Value(callee, argument)));
            for (index, result) in op.results(ir).into_iter().enumerate() {
                self.tie(Node::Result(callee, index), value(result));
            }
        } else if is_return(ir, op) && program.is_closed(ir, unit) {
            (0..op.operands(ir).len()).for_each(|index| self.tie(passed(index), Node::Result(unit, index)));
        }
        for (index, &operand) in op.operands(ir).iter().enumerate() {
            self.imply(if self.passed.contains(&passed(index)) { passed(index) } else { this }, value(operand));
        }
        op.results(ir).into_iter().for_each(|result| self.imply(value(result), this));
        let Some(parent) = op.parent(ir) else { return self.roots.push(this) };
        self.imply(this, Node::Op(unit, parent));
        let is_harmless = match op.interface::<dyn RegionFlow>(ir) {
            Some(_) => op.own_effects(ir).is_some_and(|effects| effects.is_empty()),
            None => op.is_removable(ir) || op.has(ir, Traits::Terminator) && op.has_no_effects(ir),
        };
        // Inside an op that is not understood, an op without results can be what describes a result.
        let is_part = op.has(ir, Traits::Terminator) || op.result_count(ir) == 0 && op.regions(ir).is_empty();
        if !is_harmless {
            self.roots.push(this);
        } else if is_part {
            self.imply(Node::Op(unit, parent), this);
        }
    }

    fn needed(&mut self) -> HashSet<Node> {
        let mut needed = HashSet::default();
        while let Some(node) = self.roots.pop() {
            if needed.insert(node) {
                self.roots.extend(self.implied.remove(&node).into_iter().flatten());
            }
        }
        needed
    }
}

fn run(pass: &mut PassContext) -> Result<()> {
    let (program, mut needs) = (Program::of(pass.ir), Needs::default());
    for (unit, stub) in program.units.iter().enumerate() {
        let (ir, root) = stub.home(pass.ir);
        root.walk(ir).for_each(|op| needs.add(pass.ir, &program, unit, op));
        if program.is_closed(ir, unit) {
            let is_plain = root.is::<terrace_dialects::func::Func>(ir);
            let arguments = entry_arguments(ir).into_iter().map(|argument| Node::Value(unit, argument));
            if is_plain {
                needs.optional.extend(arguments);
            } else {
                let results = root.interface::<dyn Function>(ir).map_or(0, |function| function.signature(ir).1.len());
                needs.roots.extend(arguments.chain((0..results).map(|index| Node::Result(unit, index))));
            }
        }
    }
    let needed = needs.needed();
    let goes = |node: Node| !needed.contains(&node) && (needs.optional.contains(&node) || needs.passed.contains(&node));
    for (unit, stub) in program.units.iter().enumerate() {
        let ir = stub.home_mut(pass.ir).0;
        if program.is_closed(ir, unit) {
            let arguments = entry_arguments(ir);
            trim_signature(
                ir,
                [&|index| goes(Node::Value(unit, arguments[index])), &|index| goes(Node::Result(unit, index))],
            );
        }
        let ops = ir.root().post_order(ir);
        ops.iter().for_each(|&op| drop_operands(ir, op, |index| goes(Node::Passed(unit, op, index))));
        let (kept, dead): (Vec<Op>, _) = ops.into_iter().partition(|&op| needed.contains(&Node::Op(unit, op)));
        dead.into_iter().for_each(|op| op.erase(ir));
        kept.into_iter().for_each(|op| drop_values(pass.cx, ir, op, |value| goes(Node::Value(unit, value))));
    }
    Ok(())
}

fn without<T: Copy>(items: &[T], goes: impl Fn(usize) -> bool) -> Vec<T> {
    items.iter().enumerate().filter(|(index, _)| !goes(*index)).map(|(_, &item)| item).collect()
}

/// Keeps `arg_attrs` or `res_attrs` in step with what they describe.
fn trim_attrs(ir: &mut Body, op: Op, list: &str, goes: impl Fn(usize) -> bool) {
    if let Some(dicts) = op.attr(ir, list).and_then(|dicts| dicts.as_array(ir)) {
        let kept = function::attrs_list(ir, without(dicts, goes));
        op.set_attr(ir, list, kept);
    }
}

fn trim_signature(ir: &mut Body, [argument_goes, result_goes]: [&dyn Fn(usize) -> bool; 2]) {
    let Some(function) = ir.root().cast::<terrace_dialects::func::Func>(ir) else { return };
    let (inputs, results) = function.signature(ir);
    let ty = Type::function(ir, &without(&inputs, argument_goes), &without(&results, result_goes));
    function.set_function_type(ir, ty);
    trim_attrs(ir, *function, "arg_attrs", argument_goes);
    trim_attrs(ir, *function, "res_attrs", result_goes);
}

fn drop_operands(ir: &mut Body, op: Op, goes: impl Fn(usize) -> bool + Copy) {
    if !(0..op.operands(ir).len()).any(goes) {
        return;
    }
    let kept = |ir: &Body, range: std::ops::Range<usize>| {
        without(&op.operands(ir)[range.clone()], |at| goes(range.start + at))
    };
    if op.successor_count(ir) > 0 {
        let lists: Vec<_> =
            (0..op.successor_count(ir)).map(|way| Some(kept(ir, op.forwarded_range(ir, way)?))).collect();
        let known = lists.into_iter().enumerate().filter_map(|(way, list)| Some((way, list?)));
        return known.for_each(|(way, list)| op.set_forwarded(ir, way, &list));
    }
    // What an op or a terminator passes on is its last group.
    let group = Field::Operand(op.def(ir).operands.len() as u8 - 1);
    let list = kept(ir, op.group_range(ir, group));
    op.set_group(ir, group, &list);
    trim_attrs(ir, op, "arg_attrs", goes);
}

fn drop_values(cx: &Context, ir: &mut Body, op: Op, goes: impl Fn(Value) -> bool) {
    for block in op.regions(ir).iter().flat_map(|region| region.blocks(ir)).collect::<Vec<_>>() {
        let arguments = block.arguments(ir);
        block.retain_arguments(ir, |index| !goes(arguments[index]));
    }
    let results = op.results(ir);
    let kept = without(&results, |index| goes(results[index]));
    if kept.len() < results.len() {
        trim_attrs(ir, op, "res_attrs", |index| goes(results[index]));
        let types = ir.types_of(&kept);
        let new = with_results(&mut Builder::before(cx, ir, op), op, types);
        kept.into_iter().zip(new.results(ir)).for_each(|(old, new)| old.replace_uses(ir, new));
        op.erase(ir);
    }
}
