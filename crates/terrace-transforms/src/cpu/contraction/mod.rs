//! Matrix products and convolutions.
//!
//! Each is a product `C[m, n] += A[m, k] × B[k, n]`, where `m` and `k` may stand for several loops and `n` is mostly the loop
//! along which `C` is densest. A task copies a block of `B` into panels that stay in the second cache, and sweeps a
//! tile of registers over them. `A` is read where it lies, one broadcast element at a time: so a convolution, whose rows
//! overlap, needs no im2col buffer.

mod channelwise;
mod constant;
mod kernel;
mod panels;
mod quads;
mod tiles;

use super::Target;
use super::alias::{may_overlap, neighbour};
use super::lanes::Lanes;
use super::loops;
use super::nest::{Loop, Nest, merged};
use quads::Quads;
use terrace_dialects::linalg::{IteratorType, Structured};
use terrace_dialects::{arith, memref};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Turns matrix products and convolutions on buffers into packed, cache-blocked loops around a register tile of
    /// `vector.fma`.
    ///
    /// The fill before one and the elementwise op after it join its kernel. Constant weights are packed here.
    /// With `vnni`, products of unsigned and signed bytes call LLVM's `vpdpbusd`.
    pub static TILE_CONTRACTIONS = "terrace-tile-contractions" on functions, options Target, run
}

fn run(pass: &mut PassContext, target: &Target) -> Result<()> {
    for op in pass.ir.root().post_order(pass.ir) {
        let nest = Some(op).filter(|op| !op.is_erased(pass.ir)).and_then(|op| Nest::of(pass.ir, op));
        let Some(mut nest) = nest.filter(|nest| Product::of(pass.ir, nest.clone(), target).is_some()) else { continue };
        let rw = &mut pass.rewriter(op);
        nest.measure(rw);
        let Some(product) = Product::of(rw, nest, target) else { continue };
        let (fill, mut epilogue) = (product.nest.fill(rw), product.epilogue(rw));
        let last = epilogue.as_ref().map_or(op, |epilogue| epilogue.op.op);
        rw.point = Point::Before(last);
        epilogue.iter_mut().for_each(|epilogue| epilogue.measure(rw));
        let start = fill.map(|fill| fill.operand(rw, 0));
        let kernel = if product.is_channelwise() {
            // Without an epilogue, ordinary vector loops do the same.
            let Some(epilogue) = &epilogue else { continue };
            channelwise::build(rw, &product, start, epilogue, target)
        } else {
            let threads = if loops::is_in_task(rw) { 1 } else { target.threads.into() };
            let mut tiles = tiles::Tiles::choose(rw, &product, target, threads);
            let packed =
                constant::pack(rw, &product, &tiles).or_else(|| panels::pack_before_loop(rw, &product, &tiles));
            if packed.is_none() {
                tiles.read_in_place_if_better(rw, &product, target, threads);
            }
            kernel::build(rw, &product, &tiles, packed, start, epilogue.as_ref(), target)
        };
        loops::note_work(rw, kernel, [&product.nest].into_iter().chain(&epilogue), &[]);
        fill.into_iter().chain([op]).chain(epilogue.map(|_| last)).for_each(|done| done.erase(rw));
    }
    Ok(())
}

/// An input of a product, and what the body does to its elements first.
#[derive(Clone)]
pub struct Factor {
    pub operand: usize,
    /// Casts, and subtractions of a zero point from outside the body.
    pub steps: Vec<Op>,
}

impl Factor {
    /// If it starts by widening bytes to 32 bits, whether it takes them as signed.
    pub fn widens_bytes(&self, ir: &Body) -> Option<bool> {
        let first = self.steps.first()?;
        let fits = first.operand_types(ir)[..] == [Type::I8] && first.result_types(ir)[..] == [Type::I32];
        fits.then(|| first.is::<arith::ExtSI>(ir))
    }

    /// Does the steps to an element, or to each lane of a vector of them.
    pub fn apply(&self, b: &mut Builder, elements: Value, lanes: Option<Lanes>) -> Value {
        self.steps.iter().fold(elements, |value, &step| match lanes {
            Some(lanes) => {
                let offset = step.operands(b).get(1).copied().map(|offset| lanes.splat(b, offset));
                lanes.apply(b, step, &[value].into_iter().chain(offset).collect::<Values>())[0]
            }
            None => b.copy(step, &mut Mapping::new(&step.operands(b)[..1], &[value])).result(b, 0),
        })
    }
}

/// A body that is `output + a × b`, after the steps of each factor.
pub struct MultiplyAdd(pub [Factor; 2]);

impl MultiplyAdd {
    pub fn of(ir: &Body, op: &Structured) -> Option<Self> {
        let (&[sum], 1, true) =
            (op.body.last_op(ir)?.operands(ir), op.outputs.len(), op.iterators.contains(&IteratorType::Reduction))
        else {
            return None;
        };
        let add = op
            .body
            .argument(ir, op.inputs.len())
            .single_use(ir)
            .filter(|used| Some(used.user(ir)) == sum.defining_op(ir))?;
        let multiply = add.user(ir).operands(ir).get(1 ^ add.index(ir))?.defining_op(ir)?;
        let is_float = add.user(ir).is::<arith::AddF>(ir) && multiply.is::<arith::MulF>(ir);
        if !(is_float || add.user(ir).is::<arith::AddI>(ir) && multiply.is::<arith::MulI>(ir)) {
            return None;
        }
        let factor = |mut value: Value| {
            let mut steps = Vec::new();
            let is_step = |step: &Op| {
                let is_offset = step.cast::<arith::SubI>(ir).is_some_and(|sub| sub.rhs(ir).block(ir) != Some(op.body));
                step.block(ir) == Some(op.body) && (is_offset || is_cast(ir, *step))
            };
            while let Some(step) = value.defining_op(ir).filter(is_step) {
                steps.insert(0, step);
                value = step.operand(ir, 0);
            }
            let operand = op.body.arguments(ir).iter().position(|&argument| argument == value)?;
            op.inputs.get(operand)?.ty(ir).is_shaped(ir).then_some(Factor { operand, steps })
        };
        Some(Self([factor(multiply.operand(ir, 0))?, factor(multiply.operand(ir, 1))?]))
    }
}

fn is_cast(ir: &Body, op: Op) -> bool {
    op.def(ir).dialect == &arith::DIALECT
        && matches!(*op.operands(ir), [from] if from.ty(ir) != op.result(ir, 0).ty(ir))
}

/// A contraction with its loops sorted by their roles.
pub struct Product {
    pub nest: Nest,
    pub a: Factor,
    pub b: Factor,
    /// The number of the output among the operands.
    pub c: usize,
    /// The loops that `B` moves along with the output, `n` aside: batches and groups.
    pub outer: Vec<Loop>,
    pub m: Vec<Loop>,
    pub n: Loop,
    pub k: Vec<Loop>,
    /// If there are any, the last of `k` takes four bytes at a step.
    quads: Option<Quads>,
}

impl Product {
    /// `None` also where a vector meets the rows of a matrix, which ordinary vector loops do as fast as memory allows,
    /// unless those are constant bytes.
    pub fn of(ir: &Body, nest: Nest, target: &Target) -> Option<Self> {
        let (MultiplyAdd([mut a, mut b]), c) = (MultiplyAdd::of(ir, &nest.op)?, nest.outputs().start);
        let (mut k, mut parallel): (Vec<Loop>, Vec<Loop>) =
            nest.loops.iter().cloned().partition(|each| each.is_reduction);
        parallel.sort_by_key(|each| -each.strides[c]);
        let n = parallel.pop()?;
        let is_in_place = nest.op.inputs.iter().any(|&input| input == nest.operand(ir, c));
        if [a.operand, b.operand, c].iter().all(|&operand| n.strides[operand] == 1) {
            let fits = !is_in_place && !parallel.is_empty() && n.size >= target.lanes(64);
            return fits.then(|| Self { nest, a, b, c, outer: parallel, m: Vec::new(), n, k, quads: None });
        }
        parallel.push(n);
        let n = parallel.remove(tiles::best_columns(
            &parallel,
            &k,
            [a.operand, b.operand, c],
            target.lanes(nest.op.body.argument(ir, c).ty(ir).width(ir)?),
        ));
        if n.strides[a.operand] != 0 {
            std::mem::swap(&mut a, &mut b);
        }
        let (m, outer): (Vec<Loop>, Vec<Loop>) = parallel.into_iter().partition(|each| each.strides[b.operand] == 0);
        k.sort_by_key(|each| -each.strides[a.operand].abs());
        // Only the outermost loop of the sum is cut into blocks, so the others must be known to fit.
        let is_bounded = k.split_first()?.1.iter().all(|each| each.end == each.size.into());
        let mut k = merged(&k, |_| true);
        let is_constant = nest.operand(ir, b.operand).defined_by::<memref::GetGlobal>(ir).is_some();
        let quads = Quads::of(ir, [&a, &b], k.last()?, target).filter(|_| nest.is_static(ir));
        if let Some(quads) = &quads {
            *k.last_mut()? = quads.steps();
        }
        let has_rows = !m.is_empty() || if quads.is_some() { is_constant } else { n.strides[b.operand] == 1 };
        let fits = n.strides[a.operand] == 0 && n.strides[b.operand] != 0 && has_rows && is_bounded && !is_in_place;
        fits.then_some(Self { nest, a, b, c, outer, m, n, k, quads })
    }

    /// Whether `A` moves along `n` too.
    fn is_channelwise(&self) -> bool {
        self.n.strides[self.a.operand] != 0
    }

    fn rows(&self) -> i64 {
        self.m.iter().map(|each| each.size).product()
    }

    /// The terms of the sum for each step of the outermost of its loops.
    fn inner_depth(&self) -> i64 {
        self.k[1..].iter().map(|each| each.size).product()
    }

    pub fn element(&self, ir: &Body) -> Type {
        self.nest.op.body.argument(ir, self.c).ty(ir)
    }

    /// The op just after, if each of its iterations needs only the sum at the same place. Its loops are put in the order of
    /// `outer`, `m` and `n`.
    pub fn epilogue(&self, ir: &Body) -> Option<Nest> {
        let mut next = Nest::of(ir, neighbour(ir, self.nest.op.op, Op::next)?)?;
        let (sums, operands) = (self.nest.operand(ir, self.c), next.op.op.operands(ir));
        let reads = operands.iter().position(|&operand| operand == sums)?;
        let (ours, theirs) = (&self.nest.op.maps[self.c].results, &next.op.maps[reads].results);
        let is_in_step = |operand: usize| operands[operand] == sums && next.op.maps[operand].results == *theirs;
        let reads_others = (0..operands.len())
            .any(|operand| may_overlap(ir, operands[operand], sums) && !is_in_step(operand))
            || next.loaded(ir).into_iter().any(|loaded| may_overlap(ir, loaded, sums));
        let overwrites = next
            .op
            .outputs
            .iter()
            .any(|&output| self.nest.op.inputs.iter().any(|&input| may_overlap(ir, input, output)));
        let twin = |each: &Loop| {
            let dim = theirs[ours.iter().position(|at| at.as_dim() == Some(each.dim as u32))?].as_dim()?;
            next.loops.iter().find(|other| other.dim == dim as usize && !other.is_reduction)
        };
        let loops: Vec<Loop> =
            self.outer.iter().chain(&self.m).chain([&self.n]).map(|ours| twin(ours).cloned()).collect::<Option<_>>()?;
        if reads_others || overwrites || loops.len() != next.loops.len() {
            return None;
        }
        next.loops = loops;
        Some(next)
    }
}
