//! Which ops become kernels, and where each buffer lives.
//!
//! Buffers that may be the same, through views, control flow or calls, form a class, and a class has one place.

use super::memory::is_plain_copy;
use super::scalar::{accesses, is_element_loop, is_scalar_code, is_storable};
use terrace_dialects::linalg::Structured;
use terrace_dialects::{arith, cf, func, memref, scf};
use terrace_ir::Visibility;
use terrace_ir::builtin::Module;
use terrace_ir::prelude::*;

/// On a public function, these list the [`Place`] of each argument and result, unless all are the host.
pub const ARGUMENT_PLACES: &str = "terrace.argument_places";
pub const RESULT_PLACES: &str = "terrace.result_places";

/// Whose memory a buffer is in.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    Host,
    Device,
    /// Kernels use it, and so does something that only the host can do, such as an outside function.
    Shared,
}

impl Place {
    const NAMES: [(Self, &str); 3] = [(Self::Host, "host"), (Self::Device, "device"), (Self::Shared, "shared")];

    /// The places in the attribute `list` of a function.
    pub fn listed(ir: &Body, function: Op, list: &str) -> Vec<Self> {
        let place =
            |item: &Attr| Self::NAMES.iter().find(|it| Some(it.1) == item.as_str(ir)).map_or(Self::Host, |it| it.0);
        function.attr(ir, list).and_then(|list| list.as_array(ir)).unwrap_or_default().iter().map(place).collect()
    }

    pub(super) fn list(cx: &Context, places: &[Self]) -> Option<Attr> {
        let names = places.iter().map(|&place| Attr::string(cx, Self::NAMES[place as usize].1));
        places.iter().any(|&place| place != Self::Host).then(|| Attr::array(cx, names))
    }
}

/// What has been decided for one function.
#[derive(Default)]
pub struct Plan {
    pub work: HashSet<Op>,
    /// Of the buffers that are not the host's.
    pub places: HashMap<Value, Place>,
    /// The places of the arguments and of the results, if the function is public.
    pub signature: [Vec<Place>; 2],
}

impl Plan {
    pub fn place(&self, buffer: Value) -> Place {
        self.places.get(&buffer).copied().unwrap_or(Place::Host)
    }
}

/// A buffer, or a result, of the function that has this stub.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(Op, Value),
    Result(Op, usize),
}

/// What is known of a class, as bits.
mod fact {
    /// Its memory is not ours to move, or no kernel could take it.
    pub const PINNED: u8 = 1;
    pub const KERNELS_USE: u8 = 2;
    pub const HOST_USES: u8 = 4;
}

#[derive(Default)]
struct Classes {
    numbers: HashMap<Node, usize>,
    parents: Vec<usize>,
    facts: Vec<u8>,
}

impl Classes {
    fn find(&mut self, node: Node) -> usize {
        let mut number = *self.numbers.entry(node).or_insert_with(|| {
            self.parents.push(self.facts.len());
            self.facts.push(0);
            self.facts.len() - 1
        });
        while self.parents[number] != number {
            self.parents[number] = self.parents[self.parents[number]];
            number = self.parents[number];
        }
        number
    }

    fn join(&mut self, first: Node, second: Node) {
        let (first, second) = (self.find(first), self.find(second));
        self.parents[second] = first;
        self.facts[first] |= self.facts[second];
    }

    fn learn(&mut self, node: Node, facts: u8) {
        let class = self.find(node);
        self.facts[class] |= facts;
    }

    fn knows(&mut self, node: Node, fact: u8) -> bool {
        let class = self.find(node);
        self.facts[class] & fact != 0
    }

    fn place(&mut self, node: Node) -> Place {
        match [fact::KERNELS_USE, fact::HOST_USES].map(|fact| self.knows(node, fact)) {
            [false, _] => Place::Host,
            [true, false] => Place::Device,
            [true, true] => Place::Shared,
        }
    }
}

/// A plan for each function of a module.
pub fn plan(module: &Body, symbols: &Symbols) -> Vec<(Op, Plan)> {
    let is_defined = |op: &Op| op.is::<func::Func>(module) && !op.is_declaration(module);
    let stubs: Vec<Op> = Module::block(module).ops(module).filter(is_defined).collect();
    let function = |stub: Op| Function { module, symbols, stub, ir: stub.home(module).0 };
    let mut classes = Classes::default();
    for ir in module.bodies() {
        // Who calls a function through its address is not known.
        for op in ir.root().walk(ir).filter(|op| !op.is::<func::Call>(ir) || !ir.root().is::<func::Func>(ir)) {
            let named = op.symbol_refs(ir).into_iter().filter_map(|name| symbols.resolve(ir, name));
            for callee in named.filter(|symbol| symbol.is::<func::Func>() && !symbol.is_declaration) {
                function(callee.op).signature().concat().into_iter().for_each(|node| classes.learn(node, fact::PINNED));
            }
        }
    }
    stubs.iter().for_each(|&stub| function(stub).form_classes(&mut classes));
    let work: Vec<HashSet<Op>> = stubs.iter().map(|&stub| function(stub).choose_work(&mut classes)).collect();
    let mut plans: HashMap<Op, Plan> =
        stubs.iter().zip(work).map(|(&stub, work)| (stub, Plan { work, ..Plan::default() })).collect();
    for node in classes.numbers.keys().copied().collect::<Vec<_>>() {
        if let (Node::Value(stub, buffer), place @ (Place::Device | Place::Shared)) = (node, classes.place(node)) {
            plans.entry(stub).or_default().places.insert(buffer, place);
        }
    }
    let finish = |stub: Op| {
        let mut plan = plans.remove(&stub).unwrap_or_default();
        if stub.visibility(module) == Visibility::Public {
            let places = |nodes: Vec<Node>| nodes.into_iter().map(|node| classes.place(node)).collect();
            plan.signature = function(stub).signature().map(places);
        }
        (stub, plan)
    };
    stubs.into_iter().map(finish).collect()
}

struct Function<'a> {
    module: &'a Body,
    symbols: &'a Symbols,
    stub: Op,
    ir: &'a Body,
}

impl Function<'_> {
    fn node(&self, value: Value) -> Node {
        Node::Value(self.stub, value)
    }

    fn buffers(&self, values: &[Value]) -> Vec<Value> {
        values.iter().copied().filter(|value| value.ty(self.ir).is_memref(self.ir)).collect()
    }

    fn result_types(&self) -> &[Type] {
        func::Func::wrap(self.ir.root()).function_type(self.ir).as_function(self.ir).unwrap_or_default().1
    }

    fn signature(&self) -> [Vec<Node>; 2] {
        let arguments = self.ir.root().region(self.ir, 0).arguments(self.ir);
        let results = (0..self.result_types().len()).map(|number| Node::Result(self.stub, number));
        [arguments.into_iter().map(|argument| self.node(argument)).collect(), results.collect()]
    }

    fn callee(&self, op: Op) -> Option<Function<'_>> {
        let symbol = self.symbols.get(op.cast::<func::Call>(self.ir)?.callee(self.ir));
        let stub = symbol.filter(|symbol| symbol.is::<func::Func>() && !symbol.is_declaration)?.op;
        Some(Function { stub, ir: stub.home(self.module).0, ..*self })
    }

    /// Whether all that the op does with buffers is to hand them on.
    fn passes_on(&self, op: Op) -> bool {
        let (ir, dialect) = (self.ir, op.def(self.ir).dialect);
        memref::viewed_by(ir, op).is_some()
            || op.is::<arith::Select>(ir)
            || [&scf::DIALECT, &cf::DIALECT].contains(&dialect)
    }

    fn is_movable(&self, op: Op) -> bool {
        let ir = self.ir;
        let is_constant = |op: memref::GetGlobal| {
            self.symbols.get(op.name(ir)).is_some_and(|global| global.attr(ir, "constant").is_some())
        };
        let is_allocation = op.is::<memref::Alloc>(ir) || op.is::<memref::Alloca>(ir);
        (is_allocation || op.cast(ir).is_some_and(is_constant)) && op.result(ir, 0).ty(ir).layout(ir).is_none()
    }

    fn form_classes(&self, classes: &mut Classes) {
        let ir = self.ir;
        for op in ir.root().walk(ir) {
            let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
            let inner: Values = blocks.flat_map(|block| block.arguments(ir)).collect();
            let made = self.buffers(&[op.results(ir), inner].concat());
            let mut pair_up = |values: &[Value], nodes: Vec<Node>| {
                let pairs = values.iter().zip(nodes).filter(|pair| pair.0.ty(ir).is_memref(ir));
                pairs.for_each(|(&value, node)| classes.join(self.node(value), node));
            };
            if let Some([arguments, results]) = self.callee(op).map(|callee| callee.signature()) {
                pair_up(op.operands(ir), arguments);
                pair_up(&op.results(ir), results);
            } else if op.is::<func::Return>(ir) {
                pair_up(op.operands(ir), (0..op.operands(ir).len()).map(|at| Node::Result(self.stub, at)).collect());
            } else if self.passes_on(op) {
                let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
                let yielded = blocks.filter_map(|block| block.last_op(ir)).flat_map(|end| end.operands(ir)).copied();
                let sent = op.successors(ir).into_iter().flat_map(|block| block.arguments(ir));
                let all = self.buffers(
                    &yielded.chain(sent).chain(op.operands(ir).iter().chain(&made).copied()).collect::<Values>(),
                );
                all.windows(2).for_each(|pair| classes.join(self.node(pair[0]), self.node(pair[1])));
            } else if op != ir.root() && !self.is_movable(op) && !made.is_empty() {
                let all = made.iter().copied().chain(self.buffers(op.operands(ir)));
                all.for_each(|buffer| classes.learn(self.node(buffer), fact::PINNED));
            }
            for buffer in made {
                let ty = buffer.ty(ir);
                let has_strides = !ty.is_ranked(ir) || ty.strided(ir).is_some();
                if !has_strides || ty.memory_space(ir).is_some() || !is_storable(ir, ty.element(ir)) {
                    classes.learn(self.node(buffer), fact::PINNED);
                }
            }
        }
        if self.stub.visibility(self.module) == Visibility::Public {
            // The caller can fetch a result only if it has no gaps.
            let strided = self.result_types().iter().enumerate().filter(|(_, ty)| ty.layout(ir).is_some());
            strided.for_each(|(number, _)| classes.learn(Node::Result(self.stub, number), fact::HOST_USES));
        }
    }

    /// The buffers that `op` would use as a kernel, each with whether it writes to it.
    fn kernel_uses(&self, op: Op) -> Option<Vec<(Value, bool)>> {
        let ir = self.ir;
        let loaded = || accesses(ir, op).into_iter().map(|access| (access.buffer, access.is_write));
        if let Some(linalg) = Structured::of(ir, op).filter(|linalg| linalg.is_on_buffers(ir)) {
            let operands = op.operands(ir).iter().enumerate().filter(|(_, operand)| operand.ty(ir).is_memref(ir));
            let used = operands.filter(|&(number, _)| number >= linalg.inputs.len() || linalg.uses_operand(ir, number));
            let used = used.map(|(number, &buffer)| (buffer, number >= linalg.inputs.len()));
            return is_scalar_code(ir, op).then(|| used.chain(loaded()).collect());
        }
        is_element_loop(ir, op).then(|| loaded().collect())
    }

    fn choose_work(&self, classes: &mut Classes) -> HashSet<Op> {
        let (ir, mut work) = (self.ir, HashSet::default());
        let mut pending: Vec<Op> = ir.root().region(ir, 0).ops(ir).collect();
        while let Some(op) = pending.pop() {
            let mut is_free = |buffer: Value| !classes.knows(self.node(buffer), fact::PINNED);
            if let Some(uses) = self.kernel_uses(op).filter(|uses| uses.iter().all(|used| is_free(used.0))) {
                // One element that is only read can be handed over as a scalar.
                let needed = uses.into_iter().filter(|&(buffer, is_write)| is_write || !is_single(ir, buffer));
                needed.for_each(|(buffer, _)| classes.learn(self.node(buffer), fact::KERNELS_USE));
                work.insert(op);
                continue;
            }
            let buffers = self.buffers(op.operands(ir));
            let facts = match op.cast::<memref::Copy>(ir).filter(|&copy| is_plain_copy(ir, copy)) {
                Some(_) if is_single(ir, buffers[0]) || !buffers.iter().all(|&buffer| is_free(buffer)) => 0,
                Some(_) => fact::KERNELS_USE,
                None if self.works_anywhere(op) => 0,
                None => fact::HOST_USES,
            };
            buffers.into_iter().for_each(|buffer| classes.learn(self.node(buffer), facts));
            pending.extend(op.regions(ir).iter().flat_map(|region| region.ops(ir)));
        }
        work
    }

    /// Whether the host can do `op` to a buffer of the device.
    fn works_anywhere(&self, op: Op) -> bool {
        let ir = self.ir;
        let is_on_own = || !op.ancestors(ir).any(|it| Structured::is(ir, it) || it.is::<scf::Forall>(ir));
        let is_access =
            op.is::<memref::Load>(ir) || op.is::<memref::Store>(ir) && is_storable(ir, op.operand(ir, 0).ty(ir));
        self.passes_on(op)
            || self.callee(op).is_some()
            || ["func.return", "memref.dim", "memref.rank", "memref.dealloc"].contains(&op.name(ir))
            || is_access && is_on_own()
    }
}

pub fn is_single(ir: &Body, buffer: Value) -> bool {
    buffer.ty(ir).element_count(ir) == Some(1)
}
