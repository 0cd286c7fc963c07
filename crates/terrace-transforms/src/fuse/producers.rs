//! Computing an op's inputs inside its body.

use super::generic::{Access, Loops, Subscripts, accesses, position_of};
use super::{on_tensors, replace, typical_count};
use crate::cpu::MultiplyAdd;
use std::collections::BTreeMap;
use terrace_dialects::linalg::{IteratorType, Structured};
use terrace_dialects::{arith, tensor};
use terrace_ir::prelude::*;

/// What it costs to store an element and load it again, in arithmetic ops.
const COST_OF_STORING: f64 = 8.0;

/// A body stops growing at about this many ops, which is already more than the registers hold.
const LARGEST_BODY: usize = 400;

/// An op whose result can be computed one element at a time.
enum Producer {
    Map(Structured),
    /// A reshape that only adds or removes dimensions of size one.
    View(Value),
    Splat(Attr),
}

/// How to compute an element inside the body.
enum Step {
    Map { op: Structured, position: Subscripts, inputs: Vec<Access> },
    Same(Access),
    Constant(Attr),
}

impl Producer {
    fn of(ir: &Body, value: Value) -> Option<Self> {
        let (op, ty) = (value.defining_op(ir)?, value.ty(ir));
        if let Some(element) = op.constant_value(ir).and_then(|constant| constant.as_scalar(ir)) {
            return element.ty(ir).map(|_| Self::Splat(element));
        }
        if op.is::<tensor::CollapseShape>(ir) || op.is::<tensor::ExpandShape>(ir) {
            let sizes = |ty: Type| ty.shape(ir).iter().filter(|&&size| size != 1);
            return sizes(ty).eq(sizes(op.operand(ir, 0).ty(ir))).then(|| Self::View(op.operand(ir, 0)));
        }
        let map = on_tensors(ir, op)
            .filter(|map| map.outputs.len() == 1 && !map.iterators.contains(&IteratorType::Reduction))?;
        let is_overwritten = map.body.argument(ir, map.inputs.len()).is_unused(ir);
        let is_covered = typical_count(&map.loop_sizes(ir)) == typical_count(ty.shape(ir));
        (is_overwritten && is_covered).then_some(Self::Map(map))
    }

    /// The ops that it takes for each element. Those on indices and conditions are mostly done once for a whole vector.
    fn cost(&self, ir: &Body) -> usize {
        let Self::Map(map) = self else { return 0 };
        let weight = |op: Op| match op.result_types(ir)[..] {
            _ if op.has(ir, Traits::Constant) => 0,
            [] | [Type::INDEX | Type::I1] => 0,
            _ if op.def(ir).dialect == &terrace_dialects::math::DIALECT || op.is::<arith::DivF>(ir) => 12,
            _ => 1,
        };
        map.body.ops(ir).map(weight).sum()
    }

    /// Whether it only moves elements.
    fn is_view(&self, ir: &Body) -> bool {
        match self {
            Self::Map(map) => {
                map.body.first_op(ir) == map.body.last_op(ir)
                    && map.inputs.iter().all(|input| input.ty(ir).is_shaped(ir))
            }
            Self::View(_) => true,
            Self::Splat(_) => false,
        }
    }

    /// Whether computing it costs no more than loading it: a view, a constant or an iota.
    fn is_free(&self, ir: &Body) -> bool {
        let Self::Map(map) = self else { return true };
        let reads_nothing = map.inputs.iter().all(|input| !input.ty(ir).is_shaped(ir))
            && !map.body.ops(ir).any(|op| op.is::<tensor::Extract>(ir));
        self.is_view(ir) || reads_nothing && self.cost(ir) <= 2
    }

    fn step(&self, ir: &Body, (value, subscripts): &Access) -> Option<Step> {
        Some(match self {
            Self::Splat(element) => Step::Constant(*element),
            Self::View(source) => {
                let mut kept = subscripts
                    .iter()
                    .zip(value.ty(ir).shape(ir))
                    .filter(|(_, size)| **size != 1)
                    .map(|(subscript, _)| subscript.clone());
                let subscripts =
                    source.ty(ir).shape(ir).iter().map(|&size| if size == 1 { Some(0.into()) } else { kept.next() });
                Step::Same((*source, subscripts.collect::<Option<_>>()?))
            }
            Self::Map(op) => {
                let position = position_of(&op.maps[op.inputs.len()], &op.loop_sizes(ir), subscripts)?;
                Step::Map { inputs: accesses(&op.inputs, &op.maps, &position), op: op.clone(), position }
            }
        })
    }
}

impl Step {
    fn inputs(&self) -> &[Access] {
        match self {
            Step::Map { inputs, .. } => inputs,
            Step::Same(access) => std::slice::from_ref(access),
            Step::Constant(_) => &[],
        }
    }
}

/// The elements of one value that the body needs.
#[derive(Default)]
struct Demand {
    subscripts: Vec<Subscripts>,
    /// How many of the value's uses go when the root is replaced.
    vanishing_uses: usize,
}

/// The root and the producers that it takes in. They are met from the last to the first, so all that the body needs of a
/// value is known when its turn comes.
struct Group<'a> {
    positions: &'a HashMap<Op, usize>,
    /// By the position of the defining op, with the value's own number to break ties.
    pending: BTreeMap<(usize, usize), (Value, Demand)>,
    steps: Vec<(Access, Step)>,
    loads: Vec<Access>,
}

impl Group<'_> {
    fn need(&mut self, ir: &Body, inputs: &[Access], vanishes: bool) {
        for (value, subscripts) in inputs.iter().filter(|input| input.0.ty(ir).is_shaped(ir)) {
            let position =
                value.defining_op(ir).and_then(|op| self.positions.get(&op)).map_or(0, |position| position + 1);
            let demand =
                &mut self.pending.entry((position, value.id())).or_insert_with(|| (*value, Demand::default())).1;
            demand.vanishing_uses += usize::from(vanishes);
            if !demand.subscripts.contains(subscripts) {
                demand.subscripts.push(subscripts.clone());
            }
        }
    }

    fn grow(&mut self, ir: &Body, root: &Structured, loops: &Loops) {
        let (is_contraction, mut size) = (MultiplyAdd::of(ir, root).is_some(), 0);
        while let Some((_, (value, demand))) = self.pending.pop_last() {
            let vanishes = value.uses(ir).nth(demand.vanishing_uses).is_none();
            let is_worth_it = |producer: &Producer| {
                let stored = typical_count(value.ty(ir).shape(ir));
                let repeated = loops.iterations() * demand.subscripts.len() as f64 - stored;
                let is_cheaper =
                    repeated <= 0.0 || repeated * producer.cost(ir).max(1) as f64 <= stored * COST_OF_STORING;
                producer.is_free(ir) || vanishes && value.block(ir) == root.op.block(ir) && is_cheaper
            };
            let producer = Producer::of(ir, value)
                .filter(|producer| if is_contraction { producer.is_view(ir) } else { is_worth_it(producer) });
            let accesses: Vec<Access> = demand.subscripts.into_iter().map(|subscripts| (value, subscripts)).collect();
            let steps = producer
                .filter(|_| size < LARGEST_BODY)
                .and_then(|producer| accesses.iter().map(|access| producer.step(ir, access)).collect());
            let Some::<Vec<Step>>(steps) = steps else {
                self.loads.extend(accesses);
                continue;
            };
            for (number, (access, step)) in accesses.into_iter().zip(steps).enumerate() {
                self.need(ir, step.inputs(), vanishes && number == 0);
                size += if let Step::Map { op, .. } = &step { op.body.ops(ir).count() } else { 1 };
                self.steps.push((access, step));
            }
        }
    }
}

pub fn fuse_into(root: &Structured, positions: &HashMap<Op, usize>, b: &mut Builder) {
    let loops = Loops::of(b, root);
    let inputs = accesses(&root.inputs, &root.maps, &loops.originals);
    let outputs = accesses(&root.outputs, &root.maps[inputs.len()..], &loops.originals);
    let mut group = Group { positions, pending: BTreeMap::new(), steps: Vec::new(), loads: Vec::new() };
    group.need(b, &inputs, true);
    group.grow(b, root, &loops);
    let Group { steps, mut loads, .. } = group;
    if steps.is_empty() {
        return;
    }
    loads.reverse();
    let results = loops.build(b, &loads, &outputs, |b, elements| {
        let mut known: HashMap<&Access, Value> = loads.iter().zip(elements.iter().copied()).collect();
        // An input that is a scalar is its own element.
        let gather = |known: &HashMap<&Access, Value>, inputs: &[Access]| -> Vec<Value> {
            inputs.iter().map(|input| known.get(input).copied().unwrap_or(input.0)).collect()
        };
        for (access, step) in steps.iter().rev() {
            let inputs = gather(&known, step.inputs());
            let element = match step {
                Step::Map { op, position, .. } => loops.copy_body(b, op, position, &inputs)[0],
                Step::Same(_) => inputs[0],
                Step::Constant(element) => arith::constant(b, *element),
            };
            known.insert(access, element);
        }
        loops.copy_body(b, root, &loops.originals, &[&gather(&known, &inputs), &elements[loads.len()..]].concat())
    });
    replace(b, root.op, &results);
}
