//! The threads that work on one row together, and how they combine what each has reduced.

use super::Mapper;
use super::kernel::{Kernel, is_below, is_inside, when};
use crate::cpu::loops::{self, ONE, ZERO};
use crate::cpu::vectorize::Combiner;
use terrace_dialects::gpu::{self, ShuffleMode};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, scf};
use terrace_ir::prelude::*;

/// How a workgroup is cut into teams.
#[derive(Clone, Copy)]
pub struct Formation {
    /// The threads of a team: a power of two.
    pub size: i64,
    /// Whether they are neighbours. Otherwise neighbours have neighbouring rows.
    pub is_dense: bool,
}

pub struct Team {
    formation: Formation,
    /// The teams of a workgroup, and which of them this is.
    pub count: i64,
    pub slot: Mixed,
    /// The thread's place in its team.
    member: Mixed,
    /// Whether it has a row, unless all have.
    has_row: Option<Value>,
    /// The lanes of the subgroup, if they can shuffle.
    lanes: Option<i64>,
    /// For each type, the buffer of the workgroup that partial results meet in.
    meeting_places: HashMap<Type, Value>,
}

impl Mapper<'_> {
    /// The size of the workgroups for so many rows.
    pub fn threads_of_teams(&self, rows: Mixed, formation: Formation) -> i64 {
        let all = if let Mixed::Static(rows) = rows { rows.saturating_mul(formation.size).into() } else { rows };
        self.threads_for(all)
    }

    /// Builds a launch with a team for each position in `sizes`.
    pub fn launch_teams(
        &self,
        b: &mut Builder,
        sizes: &[Mixed],
        formation: Formation,
        body: impl FnOnce(&mut Builder, &mut Kernel, &mut Team, &[Mixed]),
    ) {
        let rows = loops::product(b, sizes);
        let threads = self.threads_of_teams(rows, formation);
        let count = threads / formation.size;
        let workgroups = loops::block_count(b, rows, count);
        self.launch(b, workgroups, threads, |b, kernel, workgroup| {
            let [slot, member] = if formation.is_dense {
                split(b, kernel.thread, [count, formation.size])
            } else {
                let [member, slot] = split(b, kernel.thread, [formation.size, count]);
                [slot, member]
            };
            let row = workgroup.times(b, count).plus(b, slot);
            let (has_row, position) = (is_inside(b, row, rows, count), loops::unflatten(b, row, sizes));
            let lanes = self.device.shuffles.then(|| threads.min(self.device.subgroup_size.into()));
            let mut team = Team { formation, count, slot, member, has_row, lanes, meeting_places: HashMap::default() };
            body(b, kernel, &mut team, &position);
        });
    }
}

/// The row and the column of the item with this number.
pub fn split(b: &mut Builder, number: Mixed, sizes: [i64; 2]) -> [Mixed; 2] {
    let position = loops::unflatten(b, number, &loops::fixed(sizes));
    [position[0], position[1]]
}

pub fn combine(b: &mut Builder, combiner: &Combiner, x: Value, y: Value) -> Value {
    let mut state = combiner.op.state(b);
    state.operands = Values::from_slice(&[x, y]);
    b.create(state).result(b, 0)
}

impl Team {
    pub fn size(&self) -> i64 {
        self.formation.size
    }

    /// A loop over this thread's share of `0..count`.
    fn share(
        &self,
        b: &mut Builder,
        count: Mixed,
        carried: &[Value],
        body: impl FnOnce(&mut Builder, Mixed, &[Value]) -> Values,
    ) -> Values {
        let size = self.size();
        let own = |b: &mut Builder| match count {
            // The same number of trips for all lets the loop be unrolled.
            Mixed::Static(count) if count % size == 0 => {
                loops::range(b, [ZERO, count.into()], size, carried, |b, first, carried| {
                    let index = first.plus(b, self.member);
                    body(b, index, carried)
                })
            }
            Mixed::Static(few) if few < size => {
                let takes_part = is_below(b, self.member, count);
                scf::build_if(b, takes_part, |b| body(b, self.member, carried), |_| carried.into()).results(b)
            }
            _ => loops::range(b, [self.member, count], size, carried, body),
        };
        match self.has_row {
            Some(has_row) => scf::build_if(b, has_row, own, |_| carried.into()).results(b),
            None => own(b),
        }
    }

    /// Runs `body` once for each position in `sizes`, on one thread or another.
    pub fn each(&self, b: &mut Builder, sizes: &[Mixed], body: impl FnOnce(&mut Builder, &[Mixed])) {
        let count = loops::product(b, sizes);
        self.share(b, count, &[], |b, index, _| {
            let position = loops::unflatten(b, index, sizes);
            body(b, &position);
            Values::new()
        });
    }

    /// Reduces `0..count`, where `step` takes one index into a partial result. `finish` is run on one thread.
    pub fn reduce(
        &mut self,
        b: &mut Builder,
        kernel: &mut Kernel,
        (combiner, count): (&Combiner, Mixed),
        step: impl FnOnce(&mut Builder, &mut Kernel, Mixed, Value) -> Value,
        finish: impl FnOnce(&mut Builder, &mut Kernel, Value),
    ) {
        let identity = arith::constant(b, combiner.identity);
        let step = |b: &mut Builder, index, so_far: &[Value]| Values::from_slice(&[step(b, kernel, index, so_far[0])]);
        let mut partial = self.share(b, count, &[identity], step)[0];
        let (ty, size) = (partial.ty(b), self.size());
        // Floats of a byte or less are emulated, which a shuffle is not.
        let can_shuffle = self.formation.is_dense && !(ty.is_float(b) && ty.width(b) < Some(16));
        let lanes = self.lanes.filter(|_| can_shuffle).unwrap_or(1);
        let shuffled = lanes.min(size);
        for bit in 0..shuffled.ilog2() {
            let [offset, width] = [1 << bit, lanes].map(|number| arith::constant_int(b, Type::I32, number));
            let other = gpu::Shuffle::build(b, partial, offset, width, ShuffleMode::Xor).shuffle_result(b);
            partial = combine(b, combiner, partial, other);
        }
        let parts = size / shuffled;
        if parts == 1 {
            return self.each(b, &[], |b, _| finish(b, kernel, partial));
        }
        let length = self.count * parts;
        let place = *self.meeting_places.entry(ty).or_insert_with(|| kernel.shared(b, length, ty));
        let at = |b: &mut Builder, part: Mixed| part.times(b, self.count).plus(b, self.slot);
        let [part, lane] = split(b, self.member, [parts, shuffled]);
        let is_first = (shuffled > 1).then(|| is_below(b, lane, ONE));
        when(b, is_first, |b| {
            let at = at(b, part);
            kernel.store(b, partial, place, at);
        });
        gpu::Barrier::build(b);
        self.each(b, &[], |b, _| {
            let total = loops::range(b, [ONE, parts.into()], 1, &[partial], |b, part, so_far| {
                let at = at(b, part);
                let next = kernel.load(b, place, at);
                Values::from_slice(&[combine(b, combiner, so_far[0], next)])
            });
            finish(b, kernel, total[0]);
        });
    }
}
