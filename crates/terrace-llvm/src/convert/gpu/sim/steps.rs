//! Cuts a lowered kernel at its barriers, into a function that can return there and be resumed.

use super::{FOR_SUBGROUP, block, frame, memory};
use crate::dialect::{self as llvm, Footprint, FuncType, footprint};
use terrace_ir::function::attrs_list;
use terrace_ir::prelude::*;

/// The arguments of a step. Those of the kernel follow them.
const LEADING: usize = 3;
/// The frame of a thread is no more aligned than this, and no larger than that: a GPU's own limit.
const FRAME_ALIGNMENT: u64 = 64;
const MOST_FRAME_BYTES: u64 = 512 << 10;
/// A larger buffer goes to the frame even if the thread never waits.
const LARGEST_ON_STACK: u64 = 16 << 10;

struct Splitter<'a> {
    b: Builder<'a>,
    /// The block that every step begins with. What it computes needs no saving.
    prologue: Block,
    frame: Footprint,
}

/// Returns the bytes of a thread's frame. A step returns 0 at the kernel's end, and otherwise twice the number of the
/// place to resume at, plus 1 if the whole block is to be waited for.
pub(super) fn split(cx: &Context, ir: &mut Body) -> Result<u64> {
    let (kernel, loc) = (llvm::Func::wrap(ir.root()), ir.root().loc(ir));
    let (region, barriers) = (kernel.body(ir), kernel.find_all::<terrace_dialects::gpu::Barrier>(ir));
    let prologue = region.entry(ir);
    let start = Block::split_at(ir, Point::start(ir, prologue));
    let frame = Footprint { bytes: frame::HEADER_BYTES, alignment: 8 };
    let mut splitter = Splitter { b: Builder::new(cx, ir, Point::End(prologue), loc), prologue, frame };
    splitter.load_arguments(kernel);
    let b = &splitter.b;
    let is_large = |&buffer: &llvm::Alloca| room_of(b, buffer).is_some_and(|room| room.bytes > LARGEST_ON_STACK);
    if !barriers.is_empty() || kernel.find_all(b).iter().any(is_large) {
        splitter.hoist(start, region)?;
    }
    let b = &mut splitter.b;
    kernel.find_all::<llvm::Return>(b).into_iter().for_each(|end| stop_at(b, *end, 0));
    let mut resumed = Vec::new();
    // From the last, so that no op is moved twice.
    for (index, &barrier) in barriers.iter().enumerate().rev() {
        let (code, after) =
            (2 * (index as i64 + 1) + i64::from(barrier.attr(b, FOR_SUBGROUP).is_none()), Point::after(b, *barrier));
        resumed.push((code, Block::split_at(b, after)));
        stop_at(b, *barrier, code);
    }
    splitter.save_live_values(region, &resumed.iter().map(|it| it.1).collect());
    let (b, codes) = (&mut splitter.b, resumed.iter().map(|it| Int::new(32, it.0)));
    b.point = Point::End(prologue);
    if resumed.is_empty() {
        llvm::Br::build(b, &[], start);
    } else {
        let (from, targets) = (prologue.argument(b, 2), resumed.iter().map(|it| it.1).collect::<Vec<_>>());
        let switch = llvm::Switch::build(b, from, &[], &[], &vec![0; targets.len()], start, &targets);
        switch.set(
            b,
            llvm::Switch::CASE_VALUES,
            Attr::dense_ints(cx, Type::vector(cx, &[targets.len() as i64], Type::I32), codes),
        );
    }
    match splitter.frame.bytes {
        bytes @ ..=MOST_FRAME_BYTES => Ok(bytes),
        bytes => {
            Err(kernel.error(ir, format!("needs {bytes} bytes for each thread, but a GPU has {MOST_FRAME_BYTES}")))
        }
    }
}

/// `None` for a dynamic size.
fn room_of(ir: &Body, buffer: llvm::Alloca) -> Option<Footprint> {
    let room = footprint(ir, buffer.elem_type(ir)).times(buffer.array_size(ir).constant_i64(ir)?);
    Some(Footprint { alignment: room.alignment.max(buffer.alignment(ir).unwrap_or(1) as u64), ..room })
}

/// Puts a return of `code` in the place of `op`.
fn stop_at(b: &mut Builder, op: Op, code: i64) {
    b.move_before(op);
    let code = llvm::int(b, Type::I32, code);
    llvm::Return::build(b, Some(code));
    op.erase(b);
}

impl Splitter<'_> {
    fn load_arguments(&mut self, kernel: llvm::Func) {
        let b = &mut self.b;
        let (pointer, list) = (llvm::ptr(b), memory(b, block::ARGUMENTS, 0));
        for (index, &argument) in (0..).zip(&self.prologue.arguments(b)[LEADING..]) {
            if !argument.is_unused(b) {
                let (ty, entry) = (argument.ty(b), llvm::gep(b, pointer, list, &[llvm::GepIndex::Constant(index)]));
                let address = llvm::load(b, pointer, entry);
                let value = llvm::load(b, ty, address);
                argument.replace_uses(b, value);
            }
        }
        self.prologue.retain_arguments(b, |index| index < LEADING);
        let ty = FuncType::of(b.cx, &self.prologue.argument_types(b), Some(Type::I32));
        kernel.set_function_type(b, ty);
        let (alone, plain) = (Attr::dict(b, [(Name::new(b, "llvm.noalias"), Attr::UNIT)]), Attr::dict(b, []));
        let attrs = attrs_list(b, vec![alone, plain, plain]);
        kernel.set(b, llvm::Func::ARG_ATTRS, attrs);
    }

    /// The address of new room in the frame.
    fn slot(&mut self, room: Footprint) -> Value {
        let offset = self.frame.append(Footprint { alignment: room.alignment.min(FRAME_ALIGNMENT), ..room });
        let (frame, b) = (self.prologue.argument(&self.b, 0), &mut self.b.at(Point::End(self.prologue)));
        let offset = llvm::int(b, Type::I64, offset as i64);
        llvm::gep(b, Type::I8, frame, &[offset.into()])
    }

    /// Moves the stack's buffers to the frame, and to the prologue what is cheaper to compute again than to save.
    fn hoist(&mut self, start: Block, region: Region) -> Result<()> {
        let b = &mut self.b;
        let link = llvm::Br::build(b, &[], start);
        let ops: Vec<Op> = region.reverse_post_order(b).into_iter().skip(1).flat_map(|block| block.ops(b)).collect();
        link.erase(b);
        for op in ops {
            let b = &mut self.b;
            let is_cheap = op.has(b, Traits::Constant)
                || ["insertvalue", "extractvalue", "getelementptr"].contains(&op.def(b).mnemonic())
                || op.cast::<llvm::Load>(b).is_some_and(|load| load.invariant(b));
            if is_cheap && op.operands(b).iter().all(|operand| operand.block(b) == Some(self.prologue)) {
                op.move_to(b, Point::End(self.prologue));
            } else if let Some(buffer) = op.cast::<llvm::Alloca>(b) {
                let room = room_of(b, buffer).ok_or_else(|| op.error(b, "needs a static size to be simulated here"))?;
                let address = self.slot(room);
                op.replace(&mut self.b, &[address]);
            } else if op.is::<llvm::StackRestore>(b) {
                op.erase(b);
            }
        }
        Ok(())
    }

    /// Keeps in the frame each value that is used after a step has resumed at one of `resumed`, but defined before.
    fn save_live_values(&mut self, region: Region, resumed: &HashSet<Block>) {
        let ir = &*self.b;
        let blocks = region.blocks(ir).skip(1).filter(|_| !resumed.is_empty());
        let values =
            blocks.flat_map(|block| block.arguments(ir).into_iter().chain(block.ops(ir).flat_map(|op| op.results(ir))));
        let live: Vec<Value> = values.filter(|&value| is_live_at(ir, value, resumed)).collect();
        for value in live {
            let (ty, home) = (value.ty(&self.b), value.block(&self.b));
            let room = footprint(&self.b, ty);
            let (slot, alignment) = (self.slot(room), room.alignment.min(FRAME_ALIGNMENT) as i64);
            let b = &mut self.b;
            for at in value.uses(b).filter(|at| at.user(b).block(b) != home).collect::<Vec<_>>() {
                b.move_before(at.user(b));
                let load = llvm::Load::build(b, ty, slot);
                load.set_alignment(b, alignment);
                let restored = load.res(b);
                at.set(b, restored);
            }
            b.point = Point::after_def(b, value);
            llvm::Store::build(b, value, slot).set_alignment(b, alignment);
        }
    }
}

/// Whether a use of `value` can be reached from one of `starts` without passing its definition.
fn is_live_at(ir: &Body, value: Value, starts: &HashSet<Block>) -> bool {
    let mut seen: HashSet<Block> = value.block(ir).into_iter().collect();
    let mut pending: Vec<Block> =
        value.users(ir).filter_map(|user| user.block(ir)).filter(|&it| seen.insert(it)).collect();
    while let Some(block) = pending.pop() {
        if starts.contains(&block) {
            return true;
        }
        pending.extend(block.predecessors(ir).filter(|&earlier| seen.insert(earlier)));
    }
    false
}
