//! Kernels for elementwise ops and reductions.
//!
//! The first loops of an op number its rows, and each row gets a team of threads. Neighbouring ops that have the same
//! rows, such as those of a softmax, share a kernel, and what only they use stays in the workgroup's memory.

use super::Mapper;
use super::kernel::{Kernel, bytes_of, power_of_two};
use super::team::{Formation, Team, combine};
use crate::cpu::Target;
use crate::cpu::alias::is_transparent;
use crate::cpu::loops::{self, ZERO};
use crate::cpu::nest::{Loop, Nest, ends, sizes};
use crate::cpu::rows::{Group, Member, neighbours};
use crate::cpu::vectorize::Combiner;
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, gpu};
use terrace_ir::Strided;
use terrace_ir::prelude::*;
use terrace_rewrite::PassContext;

/// A thread with fewer elements than this spends more on the others than on them.
const ELEMENTS_A_THREAD: i64 = 4;
/// So many neighbouring elements make good use of a line of memory.
const NEIGHBOURS: i64 = 16;
/// A team that would give each thread more elements than this leaves too much of the device idle, unless there are many.
const LONGEST_SHARE: i64 = 64;

const ALONE: Formation = Formation { size: 1, is_dense: true };

fn count(loops: &[Loop]) -> i64 {
    loops.iter().map(|each| each.size).product()
}

/// An op whose loops are in this order: those of the rows, the other parallel ones, and the reductions.
struct Step {
    nest: Nest,
    /// Where the second and the third kind begin.
    inner: usize,
    reduced: usize,
    /// If a whole row is reduced to one element, in any order.
    combiner: Option<Combiner>,
    /// What a reduction starts from, if not from what its output holds.
    start: Option<Value>,
}

impl Step {
    /// `rows` are the op's loops that number the rows. By default, all parallel loops do.
    fn new(ir: &Body, mut nest: Nest, rows: Option<&[u32]>, start: Option<Value>) -> Self {
        let (combiner, output, inputs) = (Combiner::of(ir, &nest), nest.outputs().start, nest.op.inputs.len());
        let take = |&dim: &u32| nest.loops.extract_if(.., |each| each.dim == dim as usize).next();
        let loops: Vec<Loop> = rows.unwrap_or_default().iter().filter_map(take).collect();
        // The loop that moves least goes last, where neighbouring threads differ.
        nest.loops.sort_by_key(|each| match (each.is_reduction, &combiner) {
            (false, _) => (false, -each.strides[output]),
            (true, Some(_)) => (true, -each.strides[..inputs].iter().map(|stride| stride.abs()).max().unwrap_or(0)),
            (true, None) => (true, 0),
        });
        nest.merge_loops(ir);
        nest.loops.splice(..0, loops);
        let reduced = nest.loops.iter().take_while(|each| !each.is_reduction).count();
        let inner = rows.map_or(reduced, <[u32]>::len);
        Self {
            combiner: combiner.filter(|_| inner == reduced && reduced < nest.loops.len()),
            nest,
            inner,
            reduced,
            start,
        }
    }

    fn rows(&self) -> &[Loop] {
        &self.nest.loops[..self.inner]
    }

    fn reductions(&self) -> &[Loop] {
        &self.nest.loops[self.reduced..]
    }

    /// The iterations of one row.
    fn length(&self) -> i64 {
        count(&self.nest.loops[self.inner..])
    }

    /// How far one row reaches in an operand, if that is static.
    fn span(&self, ir: &Body, operand: usize) -> Option<i64> {
        let reach = |each: &Loop| Some((each.end.constant(ir)? - 1) * each.steps[operand].constant(ir)?.max(0));
        let reaches = self.nest.loops[self.inner..].iter().map(reach);
        Some(self.nest.starts[operand].constant(ir)? + reaches.sum::<Option<i64>>()? + 1)
    }

    /// Whether the elements that are reduced lie next to each other, rather than those of neighbouring rows.
    fn reduces_neighbours(&self) -> bool {
        let is_dense = |each: &Loop| each.strides[..self.nest.op.inputs.len()].contains(&1);
        self.rows().is_empty() || self.reductions().iter().any(|each| is_dense(each) && each.size >= ELEMENTS_A_THREAD)
    }

    fn build(&self, b: &mut Builder, kernel: &mut Kernel, team: &mut Team, row: &[Mixed]) {
        let (nest, reductions) = (&self.nest, ends(self.reductions()));
        if let Some(combiner) = self.combiner.as_ref().filter(|_| team.size() > 1) {
            let count = loops::product(b, &reductions);
            return team.reduce(
                b,
                kernel,
                (combiner, count),
                |b, kernel, index, so_far| self.take(b, kernel, row, index, so_far),
                |b, kernel, total| self.finish(b, kernel, combiner, row, total),
            );
        }
        team.each(b, &ends(&nest.loops[self.inner..self.reduced]), |b, inner| {
            let position = [row, inner].concat();
            // What the body does not ask for may be anything.
            let initial = |output: usize| match nest.op.body.argument(b, output) {
                unused if unused.is_unused(b) && reductions.iter().all(|end| end.constant(b).is_some()) => {
                    arith::constant_number(b, unused.ty(b), 0.0)
                }
                _ => self.start.unwrap_or_else(|| kernel.read(b, nest, output, &position)),
            };
            let initial: Values = nest.outputs().map(initial).collect();
            let results = loops::nested(b, &reductions, &initial, &mut |b, counters, carried| {
                let given: Vec<_> = nest.outputs().zip(carried.iter().copied()).collect();
                kernel.evaluate(b, nest, &[&position, counters].concat(), &given)
            });
            nest.outputs().zip(results).for_each(|(output, result)| kernel.write(b, result, nest, output, &position));
        });
    }

    /// Takes element `index` of a row into a partial result.
    fn take(&self, b: &mut Builder, kernel: &mut Kernel, row: &[Mixed], index: Mixed, so_far: Value) -> Value {
        let position = [row, &loops::unflatten(b, index, &ends(self.reductions()))].concat();
        kernel.evaluate(b, &self.nest, &position, &[(self.nest.outputs().start, so_far)])[0]
    }

    fn finish(&self, b: &mut Builder, kernel: &mut Kernel, combiner: &Combiner, row: &[Mixed], total: Value) {
        let output = self.nest.outputs().start;
        let old = self.start.unwrap_or_else(|| kernel.read(b, &self.nest, output, row));
        let new = combine(b, combiner, old, total);
        kernel.write(b, new, &self.nest, output, row);
    }
}

pub fn map(pass: &mut PassContext, mapper: &mut Mapper) {
    for group in mapper.groups(pass.ir) {
        let last = group.members[group.members.len() - 1].nest.op.op;
        if mapper.fuse(&mut pass.rewriter(last), &group).is_some() {
            group.ops().for_each(|op| op.erase(pass.ir));
        }
    }
    // From the last, so that a reduction still finds the fill before it.
    for op in mapper.waiting(pass.ir).into_iter().rev() {
        let Some(mut nest) = Some(op).filter(|op| !op.is_erased(pass.ir)).and_then(|op| Nest::of(pass.ir, op)) else {
            continue;
        };
        let b = &mut *pass.rewriter(op);
        let fill = nest.fill(b).filter(|fill| mapper.plan.work.contains(fill));
        nest.measure(b);
        let step = Step::new(b, nest, None, fill.map(|fill| fill.operand(b, 0)));
        let formation = mapper.formation(std::slice::from_ref(&step));
        match (&step.combiner, mapper.parts(&step, formation)) {
            (Some(combiner), parts @ 2..) => mapper.reduce_twice(b, &step, combiner, formation, parts),
            _ => mapper.launch_teams(b, &ends(step.rows()), formation, |b, kernel, team, row| {
                step.build(b, kernel, team, row)
            }),
        }
        fill.into_iter().chain([op]).for_each(|done| done.erase(b));
    }
}

impl Mapper<'_> {
    fn groups(&self, ir: &Body) -> Vec<Group> {
        // A group keeps its rows to a quarter of the cache, at four bytes an element.
        let target = Target { l2_bytes: 16 * LONGEST_SHARE as u32 * self.device.workgroup_size, ..Target::default() };
        let mut seen = HashSet::default();
        let blocks = self.waiting(ir).into_iter().filter_map(|op| op.block(ir)).filter(|&block| seen.insert(block));
        let ops = |block: Block| block.ops(ir).filter(|&op| !is_transparent(ir, op)).collect::<Vec<_>>();
        let groups = blocks.flat_map(|block| neighbours(ir, &ops(block), &target));
        groups.filter(|group| group.members.len() > 1 && group.ops().all(|op| self.plan.work.contains(&op))).collect()
    }

    /// About how many threads keep the device busy.
    fn enough_threads(&self) -> i64 {
        2 * i64::from(self.device.processors) * i64::from(self.device.workgroup_size)
    }

    fn formation(&self, steps: &[Step]) -> Formation {
        let shareable = steps.iter().filter(|step| step.combiner.is_some() || step.inner < step.reduced);
        let Some(longest) = shareable.max_by_key(|step| step.length()) else { return ALONE };
        let (rows, most) = (count(longest.rows()), i64::from(self.device.workgroup_size));
        let size = power_of_two(longest.length() / ELEMENTS_A_THREAD);
        if longest.reduces_neighbours() || steps.iter().any(|step| step.inner < step.reduced) {
            return Formation { size: size.min(most), is_dense: true };
        }
        let (needed, room) = (power_of_two(self.enough_threads() / rows), most / power_of_two(rows.min(NEIGHBOURS)));
        Formation { size: size.min(needed).min(room).max(1), is_dense: false }
    }

    /// How many teams to share each row among.
    fn parts(&self, step: &Step, formation: Formation) -> i64 {
        let share = step.length() / formation.size;
        let is_static = step.nest.loops.iter().all(|each| each.end == Mixed::Static(each.size));
        if step.combiner.is_none() || !is_static || share <= LONGEST_SHARE {
            return 1;
        }
        (self.enough_threads() / formation.size / count(step.rows())).min(share / NEIGHBOURS)
    }

    /// Reduces parts of each row in one kernel, and their results in another.
    fn reduce_twice(&mut self, b: &mut Builder, step: &Step, combiner: &Combiner, formation: Formation, parts: i64) {
        let (rows, length) = (ends(step.rows()), step.length());
        let (shape, element) = ([vec![parts], sizes(step.rows())].concat(), combiner.op.result(b, 0).ty(b));
        let (partials, strides) = (self.temporary(b, &shape, element), Strided::contiguous(&shape).strides);
        let at = |b: &mut Builder, position: &[Mixed]| loops::offset(b, ZERO, position, strides.iter().copied());
        self.launch_teams(b, &[&[parts.into()], &rows[..]].concat(), formation, |b, kernel, team, position| {
            let [start, end] = loops::block(b, position[0], loops::ceil_div(length, parts), length.into());
            let start = loops::min(b, start, end);
            let count = end.minus(b, start);
            let take = |b: &mut Builder, kernel: &mut Kernel, index: Mixed, so_far| {
                let index = index.plus(b, start);
                step.take(b, kernel, &position[1..], index, so_far)
            };
            team.reduce(b, kernel, (combiner, count), take, |b, kernel, total| {
                let at = at(b, position);
                kernel.store(b, total, partials, at);
            });
        });
        let size = formation.size.min(power_of_two(parts / ELEMENTS_A_THREAD));
        self.launch_teams(b, &rows, Formation { size, ..formation }, |b, kernel, team, row| {
            let take = |b: &mut Builder, kernel: &mut Kernel, part: Mixed, so_far| {
                let at = at(b, &[&[part], row].concat());
                let partial = kernel.load(b, partials, at);
                combine(b, combiner, so_far, partial)
            };
            team.reduce(b, kernel, (combiner, parts.into()), take, |b, kernel, total| {
                step.finish(b, kernel, combiner, row, total)
            });
        });
    }

    /// Builds one kernel for a group, unless its rows are too few for their length.
    fn fuse(&self, b: &mut Builder, group: &Group) -> Option<()> {
        let buffers = group.members.iter().flat_map(|member| member.nest.op.outputs.iter().copied());
        let temporaries: Vec<Value> = buffers.filter(|&buffer| group.is_temporary(b, buffer)).collect();
        let step = |member: &Member| {
            let (mut nest, start) = (member.nest.clone(), member.fill.map(|fill| fill.operand(b, 0)));
            nest.measure(b);
            Step::new(b, nest, Some(&member.rows[..group.rows.len()]), start)
        };
        let mut steps: Vec<Step> = group.members.iter().map(step).collect();
        let (formation, rows) = (self.formation(&steps), count(steps[0].rows()));
        let is_crowded = rows.saturating_mul(formation.size) >= self.enough_threads() / 2;
        let longest_share = if is_crowded { LONGEST_SHARE } else { 2 * ELEMENTS_A_THREAD };
        let is_slow = |step: &Step| {
            step.inner < step.reduced && step.length() / formation.size > longest_share
                || self.parts(step, formation) > 1
        };
        if steps.iter().any(is_slow) {
            return None;
        }
        let teams = self.threads_of_teams(rows.into(), formation) / formation.size;
        let kept = self.keep_in_workgroup(b, &temporaries, &steps, teams);
        for Step { nest, inner, .. } in &mut steps {
            for (operand, buffer) in nest.op.op.operands(b).iter().enumerate() {
                if kept.iter().any(|it| it.0 == *buffer) {
                    nest.loops[..*inner].iter_mut().for_each(|each| each.steps[operand] = ZERO);
                }
            }
        }
        self.launch_teams(b, &ends(steps[0].rows()), formation, |b, kernel, team, row| {
            for &(buffer, length) in &kept {
                let shared = kernel.shared(b, team.count * length, buffer.ty(b).element(b.cx));
                let offset = team.slot.times(b, length);
                kernel.substitute(buffer, shared, offset);
            }
            for (number, step) in steps.iter().enumerate() {
                if number > 0 && team.size() > 1 {
                    gpu::Barrier::build(b);
                }
                step.build(b, kernel, team, row);
            }
        });
        Some(())
    }

    /// As many of the temporaries as the workgroup has room for, each with the elements that a row spans.
    fn keep_in_workgroup(&self, ir: &Body, temporaries: &[Value], steps: &[Step], teams: i64) -> Vec<(Value, i64)> {
        let span_of = |buffer: Value| {
            let uses = steps.iter().flat_map(|step| {
                let operands = step.nest.op.op.operands(ir).iter().enumerate();
                operands.filter(move |operand| *operand.1 == buffer).map(move |operand| step.span(ir, operand.0))
            });
            Some((buffer, uses.collect::<Option<Vec<i64>>>()?.into_iter().max()?))
        };
        let mut seen = HashSet::default();
        let mut spans: Vec<_> = temporaries.iter().copied().filter(|&it| seen.insert(it)).filter_map(span_of).collect();
        spans.sort_by_key(|it| it.1);
        // The rest is for partial results.
        let mut room = i64::from(self.device.workgroup_bytes - 48 * self.device.workgroup_size);
        spans.retain(|&(buffer, span)| {
            room = room.saturating_sub(span.saturating_mul(teams * bytes_of(ir, buffer.ty(ir).element(ir))));
            room >= 0
        });
        spans
    }
}
