//! One arena for all of a function's temporaries.

use super::outline::KERNEL;
use std::collections::BTreeMap;
use terrace_dialects::linalg::Structured;
use terrace_dialects::{arith, func, memref, scf};
use terrace_ir::builtin::UnrealizedConversionCast;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Makes the buffers of static size that never leave a function views of one allocation. Those that are not needed at
    /// the same time share their bytes.
    ///
    /// Any other buffer that stays in its block is freed after its last use.
    pub static PLAN_MEMORY = "terrace-plan-memory" on functions, options {
        /// Without this there is no arena, and every such buffer is freed after its last use.
        arena: bool = true,
    }, run
}

const ALIGNMENT: i64 = 64;

/// A larger arena is on the heap: compiled code runs on other people's stacks.
const MOST_BYTES_ON_THE_STACK: i64 = 32 << 10;

pub struct Temporary {
    pub alloc: memref::Alloc,
    /// Zero if it cannot lie in an arena.
    pub bytes: i64,
    /// The positions of the first op that needs it, and of the last.
    pub first: usize,
    last: usize,
    pub last_user: Op,
    pub deallocs: Vec<Op>,
}

/// The position of each op in a walk, and that of the last op inside it.
pub type Spans = HashMap<Op, (usize, usize)>;

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    let (ir, function) = (&*pass.ir, pass.ir.root());
    let mut spans: Spans = function.walk(ir).zip(0..).map(|(op, position)| (op, (position, position))).collect();
    for op in function.post_order(ir) {
        let end = spans[&op].1;
        op.parent(ir).and_then(|parent| spans.get_mut(&parent)).into_iter().for_each(|span| span.1 = end);
    }
    let allocs = function.find_all::<memref::Alloc>(ir);
    allocs.iter().try_for_each(|&alloc| check_size(ir, alloc))?;
    let temporaries = allocs.into_iter().filter_map(|alloc| Temporary::of(ir, &pass.symbols, &spans, alloc));
    let entry = function.region(ir, 0).single_block(ir).filter(|_| options.arena && function.is::<func::Func>(ir));
    let (planned, others): (Vec<_>, Vec<_>) = temporaries.partition(|temporary| entry.is_some() && temporary.bytes > 0);
    let b = &mut *pass.rewriter(function);
    for temporary in others.into_iter().filter(|temporary| temporary.deallocs.is_empty()) {
        let (buffer, point) = (temporary.alloc.memref(b), Point::after(b, temporary.last_user));
        memref::Dealloc::build(&mut b.at(point), buffer);
    }
    if let Some(entry) = entry.filter(|_| !planned.is_empty()) {
        move_into_arena(b, entry, planned);
    }
    Ok(())
}

/// The size of a larger buffer could wrap around, to one that can be allocated.
pub fn check_size(ir: &Body, alloc: memref::Alloc) -> Result<()> {
    let ty = alloc.memref(ir).ty(ir);
    let elements: f64 = ty.shape(ir).iter().filter(|&&size| size != DYNAMIC).map(|&size| size as f64).product();
    if elements > 2f64.powi(48) {
        return Err(error!("{} has more than 2^48 elements, which is the limit", ty.show(ir)).at(alloc.loc(ir)));
    }
    Ok(())
}

fn move_into_arena(b: &mut Builder, entry: Block, mut temporaries: Vec<Temporary>) {
    temporaries.sort_by_key(|temporary| temporary.first);
    let (offsets, total) = place(&temporaries);

    b.point = Point::start(b, entry);
    let ty = Type::memref(b, &[total], Type::I8);
    let arena =
        if total <= MOST_BYTES_ON_THE_STACK { memref::alloca(b, ty, &[], &[]) } else { memref::alloc(b, ty, &[], &[]) };
    let alignment = Attr::int(b, Type::I64, ALIGNMENT);
    arena.defining_op(b).into_iter().for_each(|op| op.set_attr(b, "alignment", alignment));
    for (temporary, offset) in temporaries.into_iter().zip(offsets) {
        b.move_before(*temporary.alloc);
        let offset = arith::constant_index(b, offset);
        let view = memref::view(b, temporary.alloc.memref(b).ty(b), arena, offset, &[]);
        temporary.deallocs.into_iter().for_each(|dealloc| dealloc.erase(b));
        temporary.alloc.replace(b, &[view]);
    }
    if let Some(end) = entry.last_op(b).filter(|_| total > MOST_BYTES_ON_THE_STACK) {
        b.move_before(end);
        memref::Dealloc::build(b, arena);
    }
}

/// The bytes that a buffer takes in an arena, if it can lie in one.
fn arena_bytes(ir: &Body, alloc: memref::Alloc) -> Option<i64> {
    let ty = alloc.memref(ir).ty(ir);
    let is_concurrent = alloc.ancestors(ir).any(|op| op.is::<scf::Forall>(ir) || op.is::<scf::Parallel>(ir));
    if ty.layout(ir).is_some()
        || ty.memory_space(ir).is_some()
        || is_concurrent
        || alloc.alignment(ir) > Some(ALIGNMENT)
    {
        return None;
    }
    let element_bytes = terrace_ir::Dense::element_size(ir, ty.element(ir))?.next_power_of_two();
    let bytes = ty.element_count(ir)?.checked_mul(element_bytes as i64).filter(|&bytes| bytes < 1 << 40)?;
    // The spare line keeps buffers whose sizes are powers of two from falling on the same sets of a cache.
    Some(bytes / ALIGNMENT * ALIGNMENT + ALIGNMENT)
}

impl Temporary {
    /// `None` if the buffer may be needed outside its block.
    pub fn of(ir: &Body, symbols: &Symbols, spans: &Spans, alloc: memref::Alloc) -> Option<Self> {
        let (block, bytes) = (alloc.block(ir)?, arena_bytes(ir, alloc).unwrap_or(0));
        let mut temporary = Self { alloc, bytes, first: usize::MAX, last: 0, last_user: *alloc, deallocs: Vec::new() };
        let mut views = vec![alloc.memref(ir)];
        while let Some(view) = views.pop() {
            for user in view.users(ir) {
                if memref::viewed_by(ir, user) == Some(view)
                    || user.is::<UnrealizedConversionCast>(ir) && user.result(ir, 0).ty(ir).is_memref(ir)
                {
                    views.push(user.result(ir, 0));
                } else if user.is::<memref::Dealloc>(ir) {
                    temporary.deallocs.push(user);
                } else if only_borrows(ir, symbols, user, view) {
                    // A use inside a loop needs the buffer for as long as the loop runs.
                    let user = user.ancestors(ir).find(|op| op.block(ir) == Some(block))?;
                    let (first, last) = spans[&user];
                    temporary.first = temporary.first.min(first);
                    if last > temporary.last {
                        (temporary.last, temporary.last_user) = (last, user);
                    }
                } else {
                    return None;
                }
            }
        }
        Some(temporary)
    }
}

/// Whether `op` is done with the buffer when it ends, and hands it to no other.
fn only_borrows(ir: &Body, symbols: &Symbols, op: Op, buffer: Value) -> bool {
    if let Some(call) = op.cast::<func::Call>(ir) {
        return symbols.get(call.callee(ir)).is_some_and(|callee| callee.attr(ir, KERNEL).is_some());
    }
    let is_accessed =
        || op.own_effects(ir).is_some_and(|effects| effects.iter().any(|effect| effect.on == Some(buffer)));
    let gives_buffer = op.result_types(ir).iter().any(|ty| ty.is_memref(ir));
    let is_stored = op.operands(ir).iter().any(|operand| operand.ty(ir).element(ir).is_memref(ir));
    !gives_buffer && !is_stored && (op.is::<memref::Dim>(ir) || is_accessed() || Structured::of(ir, op).is_some())
}

/// Gives each temporary, in the order of their first uses, the lowest gap that it fits. Returns the arena's size too.
pub fn place(temporaries: &[Temporary]) -> (Vec<i64>, i64) {
    let (mut live, mut total) = (BTreeMap::<i64, &Temporary>::new(), 0);
    let mut offsets = Vec::new();
    for temporary in temporaries {
        live.retain(|_, other| other.last >= temporary.first);
        let mut offset = 0;
        for (&start, other) in &live {
            if start - offset >= temporary.bytes {
                break;
            }
            offset = start + other.bytes;
        }
        live.insert(offset, temporary);
        offsets.push(offset);
        total = total.max(offset + temporary.bytes);
    }
    (offsets, total)
}
