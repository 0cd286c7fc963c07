//! Building one launch, whose body sees only flat buffers and scalars.

use super::Mapper;
use super::places::Place;
use super::scalar::accesses;
use crate::cpu::alias::may_overlap;
use crate::cpu::lanes::layout;
use crate::cpu::loops::{self, ONE, ZERO};
use crate::cpu::nest::Nest;
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::gpu::{self, AddressSpace, LaunchArguments};
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_dialects::{linalg, memref, scf};
use terrace_ir::dialect::{Effect, EffectKind};
use terrace_ir::prelude::*;

/// How many ops before a launch are searched for loads that it could do by itself.
const SINKING_REACH: usize = 64;

/// A buffer as a kernel sees it.
#[derive(Clone)]
enum Memory {
    /// The only element of a buffer of the host.
    Element(Value),
    Flat {
        row: Value,
        offset: Mixed,
        strides: Vec<Mixed>,
    },
}

pub struct Kernel<'a> {
    mapper: &'a Mapper<'a>,
    launch: gpu::Launch,
    memory: HashMap<Value, Memory>,
    /// The buffers that are flat already.
    rows: HashSet<Value>,
    /// The place of the thread in its workgroup.
    pub thread: Mixed,
}

impl Mapper<'_> {
    /// Builds a launch that runs `body` for each of so many workgroups, whose number it is given.
    pub fn launch(
        &self,
        b: &mut Builder,
        count: Mixed,
        threads: i64,
        body: impl FnOnce(&mut Builder, &mut Kernel, Mixed),
    ) {
        let grid = loops::min(b, count, i64::from(self.device.workgroups).into());
        let [grid_size, block_size, one] = [grid, threads.into(), ONE].map(|size| size.to_value(b));
        let launch = gpu::Launch::empty(b, [grid_size, one, one], [block_size, one, one]);
        let [block, thread, step] = [LaunchArguments::BlockIds, LaunchArguments::ThreadIds, LaunchArguments::GridSize]
            .map(|which| launch.arguments(b, which)[0]);
        let thread = if threads == 1 { ZERO } else { thread.into() };
        let mut kernel = Kernel { mapper: self, launch, memory: HashMap::default(), rows: HashSet::default(), thread };
        let inside = &mut b.at(launch.end(b));
        if grid == count {
            body(inside, &mut kernel, if count == ONE { ZERO } else { block.into() });
        } else {
            let count = count.to_value(inside);
            scf::build_for(inside, block, count, step, &[], |b, block, _| {
                body(b, &mut kernel, block.into());
                if !launch.attributions(b)[0].is_empty() {
                    gpu::Barrier::build(b);
                }
                Values::new()
            });
        }
        kernel.sink_loads(inside, threads == 1 && count == ONE);
        kernel.flatten(inside);
    }

    /// Builds a launch with a thread for each position in `sizes`.
    pub fn launch_over(
        &self,
        b: &mut Builder,
        sizes: &[Mixed],
        body: impl FnOnce(&mut Builder, &mut Kernel, &[Mixed]),
    ) {
        let count = loops::product(b, sizes);
        let threads = self.threads_for(count);
        let workgroups = loops::block_count(b, count, threads);
        self.launch(b, workgroups, threads, |b, kernel, workgroup| {
            let number = workgroup.times(b, threads).plus(b, kernel.thread);
            let exists = is_inside(b, number, count, threads);
            when(b, exists, |b| {
                let position = loops::unflatten(b, number, sizes);
                body(b, kernel, &position);
            });
        });
    }

    /// The size of a workgroup, where all of them together need `count` threads.
    pub fn threads_for(&self, count: Mixed) -> i64 {
        let most = self.device.workgroup_size.into();
        if let Mixed::Static(count) = count { power_of_two(count.min(most)) } else { most }
    }
}

/// The least that is no less than `number`.
pub fn power_of_two(number: i64) -> i64 {
    (number.max(1) as u64).next_power_of_two() as i64
}

pub fn is_below(b: &mut Builder, index: Mixed, end: Mixed) -> Value {
    let (index, end) = (index.to_value(b), end.to_value(b));
    arith::cmpi(b, index, end, CmpIPredicate::Ult)
}

/// Whether `index`, which is in one of the blocks of `size` that cover `total`, is below that. `None` if it always is.
pub fn is_inside(b: &mut Builder, index: Mixed, total: Mixed, size: i64) -> Option<Value> {
    (!loops::is_multiple(total, size)).then(|| is_below(b, index, total))
}

/// Runs `body`, unless there is a condition that does not hold.
pub fn when(b: &mut Builder, condition: Option<Value>, body: impl FnOnce(&mut Builder)) {
    match condition {
        Some(condition) => _ = scf::build_when(b, condition, body),
        None => body(b),
    }
}

/// The bytes of an integer or a float in memory.
pub fn bytes_of(cx: &Context, element: Type) -> i64 {
    power_of_two(element.width(cx).unwrap_or(64).div_ceil(8).into())
}

impl Kernel<'_> {
    /// A new buffer of the workgroup.
    pub fn shared(&mut self, b: &mut Builder, length: i64, element: Type) -> Value {
        let ty = AddressSpace::Workgroup.memref(b.cx, &[length], element);
        let row = self.launch.add_attribution(b, ty);
        self.substitute(row, row, ZERO);
        row
    }

    /// Has all that is done to `buffer` go to the elements of `row` from `offset` on.
    pub fn substitute(&mut self, buffer: Value, row: Value, offset: Mixed) {
        self.rows.insert(row);
        self.memory.insert(buffer, Memory::Flat { row, offset, strides: Vec::new() });
    }

    fn memory(&mut self, b: &mut Builder, buffer: Value) -> Memory {
        if let Some(known) = self.memory.get(&buffer) {
            return known.clone();
        }
        let (ty, b) = (buffer.ty(b), &mut b.at(Point::Before(*self.launch)));
        let memory = if self.mapper.plan.place(buffer) == Place::Host {
            let zeros: Values = (0..ty.rank(b)).map(|_| arith::constant_index(b, 0)).collect();
            Memory::Element(memref::load(b, buffer, &zeros))
        } else {
            let Slice { offsets, sizes, strides } = layout(b, buffer);
            let mut length = offsets[0].plus(b, 1);
            for (size, &stride) in sizes.into_iter().zip(&strides) {
                let reach = size.minus(b, 1).times(b, stride);
                length = loops::max(b, reach, ZERO).plus(b, length);
            }
            let flat = Type::memref(b, &[length.or_dynamic()], ty.element(b));
            let row = memref::reinterpret(b, flat, buffer, &Slice::new(vec![ZERO], vec![length]));
            self.rows.insert(row);
            Memory::Flat { row, offset: offsets[0], strides }
        };
        self.memory.insert(buffer, memory.clone());
        memory
    }

    /// The element that lies `at` after the first.
    pub fn load(&mut self, b: &mut Builder, buffer: Value, at: Mixed) -> Value {
        match self.memory(b, buffer) {
            Memory::Element(element) => element,
            Memory::Flat { row, offset, .. } => {
                let at = at.plus(b, offset).to_value(b);
                memref::load(b, row, &[at])
            }
        }
    }

    pub fn store(&mut self, b: &mut Builder, value: Value, buffer: Value, at: Mixed) {
        let Memory::Flat { row, offset, .. } = self.memory(b, buffer) else {
            unreachable!("what a kernel writes is not the host's")
        };
        let at = at.plus(b, offset).to_value(b);
        memref::Store::build(b, value, row, &[at]);
    }

    /// The element of an operand of `nest` when its loops are at `position`.
    pub fn read(&mut self, b: &mut Builder, nest: &Nest, operand: usize, position: &[Mixed]) -> Value {
        let value = nest.operand(b, operand);
        if !value.ty(b).is_memref(b) {
            return value;
        }
        let at = nest.address(b, operand, position);
        self.load(b, value, at)
    }

    pub fn write(&mut self, b: &mut Builder, value: Value, nest: &Nest, operand: usize, position: &[Mixed]) {
        let (buffer, at) = (nest.operand(b, operand), nest.address(b, operand, position));
        self.store(b, value, buffer, at);
    }

    /// Runs the body of `nest` at `position`, and returns what it yields. `given` has the elements of some operands.
    pub fn evaluate(&mut self, b: &mut Builder, nest: &Nest, position: &[Mixed], given: &[(usize, Value)]) -> Values {
        let mut mapping = Mapping::default();
        for (operand, argument) in nest.op.body.arguments(b).into_iter().enumerate() {
            if !argument.is_unused(b) {
                let known = given.iter().find(|it| it.0 == operand).map(|it| it.1);
                mapping.insert(argument, known.unwrap_or_else(|| self.read(b, nest, operand, position)));
            }
        }
        for op in nest.op.body.ops_without_terminator(b) {
            match op.cast::<linalg::Index>(b) {
                Some(index) => {
                    let number = nest.loops.iter().position(|each| each.dim as i64 == index.dim(b));
                    mapping.insert(index.result(b), number.map_or(ZERO, |number| position[number]).to_value(b));
                }
                None => _ = b.copy(op, &mut mapping),
            }
        }
        mapping.apply_all(&nest.op.yielded(b))
    }

    /// Computes in the kernel the scalars that the host would have to fetch from the device, only to send them back.
    fn sink_loads(&self, b: &mut Builder, is_one_thread: bool) {
        let launch = *self.launch;
        let own = accesses(b, launch).into_iter().filter(|access| access.is_write && !is_one_thread);
        let mut written: Vec<Value> =
            own.map(|access| access.buffer).filter(|it| !it.is_defined_inside(b, launch)).collect();
        let mut wanted: HashSet<Value> = launch.captured_values(b).into_iter().collect();
        let mut candidates = Vec::new();
        for op in std::iter::successors(launch.previous(b), |op| op.previous(b)).take(SINKING_REACH) {
            let Some(effects) = op.effects(b) else { break };
            let is_fresh = |load: memref::Load| {
                self.mapper.plan.place(load.memref(b)) == Place::Device
                    && !written.iter().any(|&other| may_overlap(b, other, load.memref(b)))
            };
            let is_arithmetic = || {
                let are_scalars = op.operand_types(b).iter().all(|ty| !ty.is_memref(b));
                effects.is_empty() && op.regions(b).is_empty() && are_scalars
            };
            if op.results(b).iter().any(|result| wanted.contains(result))
                && op.cast(b).map_or_else(is_arithmetic, is_fresh)
            {
                wanted.extend(op.operands(b));
                candidates.push(op);
            }
            let changes = effects.iter().filter(|effect| matches!(effect.kind, EffectKind::Write | EffectKind::Free));
            let Some(changed) = changes.map(|&Effect { on, .. }| on).collect::<Option<Vec<_>>>() else { break };
            written.extend(changed);
        }
        let (users, mut copies) = (launch.walk(b).skip(1).collect::<Vec<_>>(), Mapping::default());
        b.point = Point::start(b, self.launch.body(b).entry(b));
        for op in candidates.into_iter().rev() {
            if op.is::<memref::Load>(b) || op.operands(b).iter().any(|&operand| copies.get(operand).is_some()) {
                b.copy(op, &mut copies);
            }
        }
        for user in users {
            let operands = copies.apply_all(user.operands(b));
            if *operands != *user.operands(b) {
                user.set_operands(b, &operands);
            }
        }
    }

    /// Rewrites the ops that still use buffers by their subscripts.
    fn flatten(&mut self, b: &mut Builder) {
        for dim in self.launch.find_all::<memref::Dim>(b) {
            let (source, number) = (dim.source(b), dim.index(b).constant_i64(b).unwrap_or_default());
            let host = &mut b.at(Point::Before(*self.launch));
            let size = memref::size(host, source, number as usize).to_value(host);
            dim.replace(b, &[size]);
        }
        // From the last, as a subscript may be the result of an earlier load.
        for access in accesses(b, *self.launch).into_iter().rev() {
            if self.rows.contains(&access.buffer) {
                continue;
            }
            b.move_before(access.op);
            let subscripts: Vec<Mixed> = access.subscripts.iter().map(|&subscript| subscript.into()).collect();
            let at = match self.memory(b, access.buffer) {
                Memory::Element(_) => ZERO,
                Memory::Flat { strides, .. } => loops::offset(b, ZERO, &subscripts, strides),
            };
            if access.is_write {
                let value = access.op.operand(b, 0);
                self.store(b, value, access.buffer, at);
                access.op.erase(b);
            } else {
                let element = self.load(b, access.buffer, at);
                access.op.replace(b, &[element]);
            }
        }
    }
}
