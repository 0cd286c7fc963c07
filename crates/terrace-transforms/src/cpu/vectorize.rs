//! Vector loops for any linalg op.

use super::body::Step;
use super::lanes::Lanes;
use super::loops::{self, ONE, ZERO, ceil_div};
use super::nest::{Memory, Nest};
use super::transpose::Crossing;
use terrace_dialects::arith::{self, FastMath};
use terrace_dialects::linalg::{self, IteratorType};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::vector::{self, CombiningKind};
use terrace_dialects::{math, memref};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Turns linalg ops and copies on buffers into loops of vector code with masked tails, their outer loops an
    /// `scf.forall`.
    ///
    /// A sum along the vector's own dimension is reassociated.
    pub static VECTORIZE = "terrace-vectorize" on functions, options Target {
        /// The width of a vector register.
        vector_bits: u32 = 128,
        /// How many vector registers there are.
        vector_registers: u32 = 16,
        /// Whether x86's instructions for products of bytes may be used.
        vnni: bool,
        /// The size of a core's first data cache.
        l1_bytes: u32 = 32768,
        /// The size of a core's second cache.
        l2_bytes: u32 = 524288,
        /// How many threads to cut the work up for. Results do not depend on it.
        threads: u32 = 1,
    }, run
}

impl Target {
    /// How many elements of `bits` a register holds.
    pub(super) fn lanes(&self, bits: u32) -> i64 {
        i64::from(self.vector_bits / bits.max(1)).clamp(1, 64)
    }
}

/// About how many elements a task gets where a long loop is cut up.
const ELEMENTS_A_TASK: i64 = 8192;

fn run(pass: &mut PassContext, target: &Target) -> Result<()> {
    pass.for_each::<memref::Copy>(|copy, rw| {
        generalize_copy(copy, rw);
        Ok(())
    })?;
    // From the last, so that a reduction still finds the fill before it.
    for op in pass.ir.root().post_order(pass.ir).into_iter().rev() {
        let nest = Some(op).filter(|op| !op.is_erased(pass.ir)).and_then(|op| Nest::of(pass.ir, op));
        let Some(mut nest) = nest.filter(|nest| cheapest_loop(pass.ir, nest, target).is_some()) else { continue };
        let b = &mut *pass.rewriter(op);
        let fill = nest.fill(b);
        nest.measure(b);
        nest.merge_loops(b);
        let Some(along) = cheapest_loop(b, &nest, target) else { continue };
        let memory = nest.flatten(b);
        let steps = nest.iterations() * (body_cost(b, &nest) + nest.starts.len() as f64) / 4.0;
        let kernel = match Crossing::of(b, &nest, native_lanes(b, &nest, target)) {
            Some(crossing) => crossing.build(b, &nest, &memory, steps),
            None => {
                let start = fill.map(|fill| fill.operand(b, 0));
                Vectorized { start, ..Vectorized::new(b, &nest, &memory, along, target) }.build(b, steps)
            }
        };
        loops::note_work(b, kernel, [&nest], &[]);
        fill.into_iter().chain([op]).for_each(|done| done.erase(b));
    }
    Ok(())
}

pub fn generalize_copy(copy: memref::Copy, b: &mut Builder) {
    let (source, target, rank) = (copy.source(b), copy.target(b), copy.source(b).ty(b).rank(b));
    if source.ty(b).is_ranked(b) && target.ty(b).is_ranked(b) {
        let (maps, iterators) = (vec![AffineMap::identity(rank as u32); 2], vec![IteratorType::Parallel; rank]);
        linalg::build_generic(b, &[source], &[target], &maps, &iterators, |_, elements| elements[..1].into());
        copy.erase(b);
    }
}

/// About how many instructions the body takes.
fn body_cost(ir: &Body, nest: &Nest) -> f64 {
    nest.op.body.ops(ir).map(|op| if op.def(ir).dialect == &math::DIALECT { 16.0 } else { 1.0 }).sum()
}

/// How many iterations fit in a register: indices aside, the widest value decides.
fn native_lanes(ir: &Body, nest: &Nest, target: &Target) -> i64 {
    let results = nest.op.body.ops(ir).flat_map(|op| op.result_types(ir));
    let widths = nest
        .op
        .body
        .argument_types(ir)
        .into_iter()
        .chain(results)
        .filter(|ty| !ty.is_index())
        .filter_map(|ty| ty.width(ir));
    target.lanes(widths.max().unwrap_or(64).max(8).next_power_of_two())
}

/// The loop along which vectors do the fewest instructions for an element.
fn cheapest_loop(ir: &Body, nest: &Nest, target: &Target) -> Option<usize> {
    let (native, body) = (native_lanes(ir, nest, target), body_cost(ir, nest));
    let reduced: f64 = nest.loops.iter().filter(|each| each.is_reduction).map(|each| each.size as f64).product();
    let can_reassociate = Combiner::of(ir, nest).is_some();
    let cost = |&number: &usize| {
        let along = &nest.loops[number];
        let access = |(operand, stride): (usize, &i64)| {
            let instructions = if matches!(stride, 0 | 1) { 1.0 } else { native as f64 };
            if nest.outputs().contains(&operand) { instructions / reduced } else { instructions }
        };
        let vector = body + along.strides.iter().enumerate().map(access).sum::<f64>();
        let across_lanes = if along.is_reduction { 10.0 / reduced } else { 0.0 };
        vector * ceil_div(along.size, native) as f64 / along.size as f64 + across_lanes
    };
    (0..nest.loops.len())
        .rev()
        .filter(|&number| can_reassociate || !nest.loops[number].is_reduction)
        .min_by(|a, b| cost(a).total_cmp(&cost(b)))
}

/// The last op of a body that is `output = output ⊕ element`, for a `⊕` that may be reassociated.
pub struct Combiner {
    pub op: Op,
    kind: CombiningKind,
    pub identity: Attr,
}

impl Combiner {
    pub fn of(ir: &Body, nest: &Nest) -> Option<Self> {
        use CombiningKind as Kind;
        let (body, output) = (nest.op.body, nest.op.body.argument(ir, nest.outputs().start));
        let op = output.single_use(ir)?.user(ir);
        let is_yielded = op.result_count(ir) == 1 && body.last_op(ir)?.operands(ir) == [op.result(ir, 0)];
        let (ty, width) = (output.ty(ir), output.ty(ir).width(ir)?);
        let (int, float) = (|value| Attr::new(ir, AttrData::Int(value, ty)), |value| Attr::number(ir, ty, value));
        let (kind, identity) = match op.name(ir).strip_prefix("arith.").filter(|_| is_yielded)? {
            "addf" => (Kind::Add, float(-0.0)),
            "mulf" => (Kind::Mul, float(1.0)),
            "maximumf" => (Kind::Maximumf, float(f64::NEG_INFINITY)),
            "minimumf" => (Kind::Minimumf, float(f64::INFINITY)),
            "maxnumf" => (Kind::Maxnumf, float(f64::NAN)),
            "minnumf" => (Kind::Minnumf, float(f64::NAN)),
            "addi" => (Kind::Add, int(Int::zero(width))),
            "muli" => (Kind::Mul, int(Int::one(width))),
            "andi" => (Kind::And, int(Int::all_ones(width))),
            "ori" => (Kind::Or, int(Int::zero(width))),
            "xori" => (Kind::Xor, int(Int::zero(width))),
            "maxsi" => (Kind::Maxsi, int(Int::signed_min(width))),
            "minsi" => (Kind::Minsi, int(Int::signed_max(width))),
            "maxui" => (Kind::Maxui, int(Int::zero(width))),
            "minui" => (Kind::Minui, int(Int::all_ones(width))),
            _ => return None,
        };
        Some(Self { op, kind, identity })
    }
}

/// A nest, and the choice of its vectors.
pub struct Vectorized<'a> {
    nest: &'a Nest,
    memory: &'a Memory,
    along: usize,
    native: i64,
    /// The lanes of one step. Several registers' worth keep the pipelines of a core full.
    pub width: i64,
    /// What the outputs start from, if not from what they hold.
    pub start: Option<Value>,
}

impl<'a> Vectorized<'a> {
    pub fn new(ir: &Body, nest: &'a Nest, memory: &'a Memory, along: usize, target: &Target) -> Self {
        let (native, cost) = (native_lanes(ir, nest, target), body_cost(ir, nest));
        let registers = if cost <= 12.0 {
            4
        } else if cost <= 60.0 {
            2
        } else {
            1
        };
        let width = (native * registers).min(64).min(ceil_div(nest.loops[along].size, native) * native);
        Self { nest, memory, along, native, width, start: None }
    }

    /// The numbers of the other loops that are reductions, or that are not.
    fn other_loops(&self, is_reduction: bool) -> Vec<usize> {
        (0..self.nest.loops.len())
            .filter(|&number| number != self.along && self.nest.loops[number].is_reduction == is_reduction)
            .collect()
    }

    fn build(&self, b: &mut Builder, steps: f64) -> Option<Op> {
        let (outer, along) = (self.other_loops(false), &self.nest.loops[self.along]);
        let depth: i64 = self.other_loops(true).into_iter().map(|number| self.nest.loops[number].size).product();
        let block = ceil_div(ELEMENTS_A_TASK, depth * self.width) * self.width;
        let mut counts = self.ends(&outer);
        counts.push(if along.is_reduction { ONE } else { loops::block_count(b, along.end, block) });

        loops::tasks(b, &counts, steps, |b, task| {
            let mut position = vec![ZERO; self.nest.loops.len()];
            outer.iter().zip(task).for_each(|(&number, &counter)| position[number] = counter);
            if along.is_reduction {
                self.reduce_across_lanes(b, position);
            } else {
                let bounds = loops::block(b, task[outer.len()], block, along.end);
                self.row(b, position, bounds);
            }
        })
    }

    fn ends(&self, numbers: &[usize]) -> Vec<Mixed> {
        numbers.iter().map(|&number| self.nest.loops[number].end).collect()
    }

    /// Computes the outputs at `position` between two bounds of the vector's loop. Each is a multiple of `width`, or its end.
    pub fn row(&self, b: &mut Builder, mut position: Vec<Mixed>, [start, end]: [Mixed; 2]) {
        let size = self.nest.loops[self.along].end;
        let whole = loops::round_down(b, size, self.width);
        let mut step = |b: &mut Builder, counter: Mixed, lanes: Lanes| {
            position[self.along] = counter;
            let here = self.step(&position, lanes);
            let initial: Values = self.nest.outputs().map(|output| self.initial(b, &here, output)).collect();
            let results = self.reduction_loops(b, &position, &initial, |b, position, carried| {
                self.step(position, lanes).run(b, carried)
            });
            self.nest.outputs().zip(results).for_each(|(output, result)| here.store(b, output, result));
        };
        if whole != ZERO {
            let whole_end = if whole == size { end } else { loops::min(b, end, whole) };
            loops::each(b, [start, whole_end], self.width, |b, counter| step(b, counter, Lanes::all(self.width)));
        }
        if whole != size && size.constant(b).is_none_or(|size| size % self.width != 0) {
            loops::when_equal(b, end, size, |b| {
                let rest = size.minus(b, whole);
                let count = rest.constant(b).map_or(self.width, |rest| ceil_div(rest, self.native) * self.native);
                let lanes = Lanes::first(b, rest, count);
                step(b, whole, lanes);
            });
        }
    }

    /// What an output holds before the body has run. If the body does not ask, anything will do.
    fn initial(&self, b: &mut Builder, here: &Step, output: usize) -> Value {
        let argument = self.nest.op.body.argument(b, output);
        if let Some(start) = self.start {
            here.lanes.splat(b, start)
        } else if argument.is_unused(b) {
            arith::constant_number(b, here.lanes.of(b.cx, argument.ty(b)), 0.0)
        } else {
            here.load(b, output)
        }
    }

    /// Keeps a partial result in each lane, and combines them at the end.
    fn reduce_across_lanes(&self, b: &mut Builder, position: Vec<Mixed>) {
        let combiner = Combiner::of(b, self.nest).expect("only then was this loop chosen");
        let (size, all) = (self.nest.loops[self.along].end, Lanes::all(self.width));
        let whole = loops::round_down(b, size, self.width);
        let identity = arith::constant(b, combiner.identity);
        let identities = [all.splat(b, identity)];
        let partial = self.reduction_loops(b, &position, &identities, |b, position, carried| {
            let mut position = position.to_vec();
            let mut step = |b: &mut Builder, counter: Mixed, lanes: Lanes, carried: &[Value]| -> Values {
                position[self.along] = counter;
                let next = self.step(&position, lanes).run(b, carried);
                [lanes.choose(b, next[0], carried[0])].into_iter().collect()
            };
            let carried = loops::range(b, [ZERO, whole], self.width, carried, |b, counter, carried| {
                step(b, counter, all, carried)
            });
            if whole == size {
                return carried;
            }
            let rest = size.minus(b, whole);
            let lanes = Lanes::first(b, rest, self.width);
            step(b, whole, lanes, &carried)
        });
        let reduction = vector::Reduction::build(b, partial[0], None, combiner.kind);
        reduction.set_fastmath(b, FastMath::REASSOC);
        let output = self.nest.outputs().start;
        let (flat, at) = (self.memory[&self.nest.operand(b, output)], self.nest.address(b, output, &position));
        let operands = [self.start.unwrap_or_else(|| flat.load_one(b, at)), reduction.dest(b)];
        let combined = b.copy(combiner.op, &mut Mapping::new(combiner.op.operands(b), &operands)).result(b, 0);
        flat.store_one(b, combined, at);
    }

    /// Carries values through the reduction loops, but for the vector's own.
    fn reduction_loops(
        &self,
        b: &mut Builder,
        position: &[Mixed],
        initial: &[Value],
        body: impl Fn(&mut Builder, &[Mixed], &[Value]) -> Values,
    ) -> Values {
        let (inner, mut position) = (self.other_loops(true), position.to_vec());
        loops::nested(b, &self.ends(&inner), initial, &mut |b, counters, carried| {
            inner.iter().zip(counters).for_each(|(&number, &counter)| position[number] = counter);
            body(b, &position, carried)
        })
    }

    fn step<'s>(&'s self, position: &'s [Mixed], lanes: Lanes) -> Step<'s> {
        Step { nest: self.nest, memory: self.memory, position, along: self.along, lanes, staged: &[] }
    }
}
