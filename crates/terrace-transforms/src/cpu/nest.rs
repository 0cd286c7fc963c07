//! A linalg op on buffers, as loops that each step through every operand by a fixed stride.

use super::alias::{may_overlap, neighbour};
use super::lanes::{Flat, layout};
use super::loops;
use terrace_dialects::linalg::{self, IteratorType, Structured};
use terrace_dialects::memref;
use terrace_dialects::mixed::Mixed;
use terrace_ir::Strided;
use terrace_ir::prelude::*;

/// What a plan takes a dynamic size to be. Code for it is right for any.
const TYPICAL_SIZE: i64 = 1020;

/// Plans for more iterations than this could overflow.
const MOST_ITERATIONS: f64 = 1e16;

/// `size` and `strides` are for making plans, and are typical ones where they are dynamic. Code is built from `end` and
/// `steps`, which are the same until [`Nest::measure`] has found the real ones.
#[derive(Clone)]
pub struct Loop {
    pub size: i64,
    pub end: Mixed,
    /// In elements, for each operand.
    pub strides: Vec<i64>,
    pub steps: Vec<Mixed>,
    /// Its number in the op.
    pub dim: usize,
    /// Whether the outputs stay where they are along it.
    pub is_reduction: bool,
}

#[derive(Clone)]
pub struct Nest {
    pub op: Structured,
    /// None has size one.
    pub loops: Vec<Loop>,
    /// Where each operand's first element is.
    pub starts: Vec<Mixed>,
}

impl Loop {
    fn is_static(&self) -> bool {
        self.steps.iter().chain([&self.end]).all(|number| matches!(number, Mixed::Static(_)))
    }
}

/// The memory of a nest's operands, and of the buffers that its body loads from.
pub type Memory = HashMap<Value, Flat>;

impl Nest {
    /// `None` unless the operands have strides, and the body can be done to vectors.
    pub fn of(ir: &Body, op: Op) -> Option<Self> {
        let op = Structured::of(ir, op).filter(|op| op.op.result_count(ir) == 0 && !op.outputs.is_empty())?;
        let iterations: f64 = op.loop_sizes(ir).into_iter().map(|size| typical(size) as f64).product();
        let has_sign = |ty: &Type| ty.signedness(ir).is_some_and(|sign| sign != terrace_ir::Signedness::Signless);
        if iterations > MOST_ITERATIONS
            || op.body.argument_types(ir).iter().any(has_sign)
            || !op.body.ops(ir).all(|inner| can_vectorize(ir, &op, inner))
        {
            return None;
        }
        let walks = (0..op.maps.len()).map(|operand| walk(ir, &op, operand)).collect::<Option<Vec<_>>>()?;
        let mut loops = Vec::new();
        for (dim, size) in op.loop_sizes(ir).into_iter().enumerate().filter(|&(_, size)| size != 1) {
            let size = typical(size);
            let strides: Vec<i64> = walks.iter().map(|walk| walk.1[dim]).collect();
            let moving = strides[op.inputs.len()..].iter().filter(|&&stride| stride != 0).count();
            let is_parallel = moving == op.outputs.len() && op.iterators[dim] == IteratorType::Parallel;
            if size < 1 || !(is_parallel || moving == 0) {
                return None;
            }
            loops.push(Loop {
                size,
                end: size.into(),
                steps: loops::fixed(strides.iter().copied()),
                strides,
                dim,
                is_reduction: !is_parallel,
            });
        }
        Some(Self { starts: walks.into_iter().map(|walk| walk.0.into()).collect(), loops, op })
    }

    pub fn is_static(&self, ir: &Body) -> bool {
        let is_static = |ty: Type| {
            !ty.is_shaped(ir)
                || ty.has_static_shape(ir) && ty.strided(ir).is_some_and(|layout| !layout.strides.contains(&DYNAMIC))
        };
        self.op.op.operand_types(ir).into_iter().all(is_static)
    }

    /// Builds the sizes and strides that are dynamic.
    pub fn measure(&mut self, b: &mut Builder) {
        if self.is_static(b) {
            return;
        }
        let bounds = self.op.loop_bounds(b);
        self.loops.iter_mut().for_each(|each| each.end = bounds[each.dim]);
        for (operand, (buffer, map)) in self.op.operands().enumerate() {
            if is_touched(b, &self.op, operand) {
                let strides = layout(b, buffer).strides;
                let forms: Vec<_> =
                    map.results.iter().filter_map(|subscript| subscript.linear_form(map.dims, 0)).collect();
                self.starts[operand] = loops::offset(b, loops::ZERO, &strides, forms.iter().map(|form| form.constant));
                for each in &mut self.loops {
                    each.steps[operand] =
                        loops::offset(b, loops::ZERO, &strides, forms.iter().map(|form| form.dims[each.dim]));
                }
            }
        }
    }

    pub fn operand(&self, ir: &Body, operand: usize) -> Value {
        self.op.op.operand(ir, operand)
    }

    /// The numbers of the operands that are outputs.
    pub fn outputs(&self) -> std::ops::Range<usize> {
        self.op.inputs.len()..self.starts.len()
    }

    pub fn iterations(&self) -> f64 {
        self.loops.iter().map(|each| each.size as f64).product()
    }

    /// The op just before, if it only gives a reduction's one output its first value.
    pub fn fill(&self, ir: &Body) -> Option<Op> {
        let (&[output], number) = (&self.op.outputs[..], self.op.inputs.len()) else { return None };
        let fill = neighbour(ir, self.op.op, Op::previous)
            .filter(|op| op.is::<linalg::Fill>(ir) && op.operand(ir, 1) == output)?;
        let is_read = self.op.inputs.iter().copied().chain(self.loaded(ir)).any(|input| may_overlap(ir, input, output));
        let is_covered = self.op.maps[number]
            .results
            .iter()
            .zip(output.ty(ir).shape(ir))
            .all(|(at, &size)| size == 1 || at.as_dim().is_some());
        let reduces = self.loops.iter().any(|each| each.is_reduction);
        (reduces && is_covered && !is_read && fill.operand(ir, 0).ty(ir) == output.ty(ir).element(ir)).then_some(fill)
    }

    /// The buffers that the body loads from by itself.
    pub fn loaded(&self, ir: &Body) -> Vec<Value> {
        self.op.body.ops(ir).filter_map(|op| Some(op.cast::<memref::Load>(ir)?.memref(ir))).collect()
    }

    /// Makes one loop of neighbours that walk on where the other ends.
    pub fn merge_loops(&mut self, ir: &Body) {
        let counted: Vec<usize> =
            self.op.body.ops(ir).filter_map(|op| Some(op.cast::<linalg::Index>(ir)?.dim(ir) as usize)).collect();
        self.loops = merged(&self.loops, |each| !counted.contains(&each.dim));
    }

    pub fn flatten(&self, b: &mut Builder) -> Memory {
        let touched = (0..self.starts.len())
            .filter(|&operand| is_touched(b, &self.op, operand))
            .map(|operand| self.operand(b, operand));
        let mut memory = Memory::default();
        for buffer in touched.chain(self.loaded(b)).collect::<Vec<_>>() {
            memory.entry(buffer).or_insert_with(|| Flat::of(b, buffer));
        }
        memory
    }

    /// Where an operand's element is when the loops are at `position`.
    pub fn address(&self, b: &mut Builder, operand: usize, position: &[Mixed]) -> Mixed {
        loops::offset(b, self.starts[operand], position, steps(&self.loops, operand))
    }
}

pub fn steps(loops: &[Loop], operand: usize) -> impl Iterator<Item = Mixed> {
    loops.iter().map(move |each| each.steps[operand])
}

pub fn ends(loops: &[Loop]) -> Vec<Mixed> {
    loops.iter().map(|each| each.end).collect()
}

pub fn sizes(loops: &[Loop]) -> Vec<i64> {
    loops.iter().map(|each| each.size).collect()
}

pub fn merged(loops: &[Loop], may_merge: impl Fn(&Loop) -> bool) -> Vec<Loop> {
    let mut merged: Vec<Loop> = Vec::new();
    for inner in loops {
        let walks_on = |outer: &mut Loop| {
            let strides_agree = outer
                .strides
                .iter()
                .zip(&inner.strides)
                .all(|(&outer, stride)| Some(outer) == stride.checked_mul(inner.size));
            strides_agree
                && outer.is_reduction == inner.is_reduction
                && [&*outer, inner].into_iter().all(|each| each.is_static() && may_merge(each))
        };
        let size = merged.pop_if(walks_on).map(|outer| outer.size * inner.size);
        merged.push(size.map_or(inner.clone(), |size| Loop { size, end: size.into(), ..inner.clone() }));
    }
    merged
}

pub fn typical(size: i64) -> i64 {
    if size == DYNAMIC { TYPICAL_SIZE } else { size }
}

/// A dynamic stride is taken to be that of a row-major buffer with gaps, and so is never zero or one.
fn typical_strides(cx: &Context, ty: Type) -> Option<Vec<i64>> {
    let shape: Vec<i64> = ty.shape(cx).iter().map(|&size| typical(size)).collect();
    let guesses = Strided::contiguous(&[&shape[..], &[2]].concat()).strides;
    let strides = Flat::strides(cx, ty)?
        .into_iter()
        .zip(guesses)
        .map(|(stride, guess)| if stride == DYNAMIC { guess } else { stride });
    strides.map(|stride| Some(stride).filter(|&stride| stride != DYNAMIC)).collect()
}

fn is_touched(ir: &Body, op: &Structured, operand: usize) -> bool {
    op.op.operand(ir, operand).ty(ir).is_shaped(ir)
        && (operand >= op.inputs.len() || !op.body.argument(ir, operand).is_unused(ir))
}

/// An operand's first address, and its stride along each of the op's loops.
fn walk(ir: &Body, op: &Structured, operand: usize) -> Option<(i64, Vec<i64>)> {
    let map = &op.maps[operand];
    let (mut start, mut strides) = (0, vec![0; map.dims as usize]);
    if !is_touched(ir, op, operand) {
        return Some((start, strides));
    }
    if operand >= op.inputs.len() && !map.picks_distinct_dims() {
        return None;
    }
    for (subscript, stride) in map.results.iter().zip(typical_strides(ir, op.op.operand(ir, operand).ty(ir))?) {
        let form = subscript.linear_form(map.dims, 0)?;
        for (sum, factor) in strides.iter_mut().chain([&mut start]).zip(form.dims.into_iter().chain([form.constant])) {
            *sum = factor.checked_mul(stride)?.checked_add(*sum)?;
        }
    }
    Some((start, strides))
}

fn can_vectorize(ir: &Body, parent: &Structured, op: Op) -> bool {
    let are_numbers = |types: Types| types.iter().all(|ty| ty.width(ir).is_some());
    let is_readable = |buffer: Value| {
        Flat::strides(ir, buffer.ty(ir)).is_some_and(|strides| !strides.contains(&DYNAMIC))
            && !parent.outputs.iter().any(|&output| may_overlap(ir, output, buffer))
    };
    match op.cast::<memref::Load>(ir) {
        Some(load) => is_readable(load.memref(ir)),
        None => {
            let is_known = op.has(ir, Traits::Elementwise)
                || op.has(ir, Traits::Constant)
                || op.def(ir).dialect == &linalg::DIALECT;
            is_known
                && op.has_no_effects(ir)
                && op.regions(ir).is_empty()
                && are_numbers(op.operand_types(ir))
                && are_numbers(op.result_types(ir))
        }
    }
}
