//! Kernels as functions that the CPU runs one thread at a time. `terrace-runtime` has the scheduler, and says what it
//! hands to them.
//!
//! A kernel becomes `i32 step(frame, block, i32 from)`, which runs a thread up to where it must wait for others, and
//! returns where to go on from. What the thread needs later is kept in its frame.

mod matrices;
mod routines;
mod steps;

use super::{is_shared, kernels};
use crate::convert::descriptor::field_positions;
use crate::convert::passes::{in_body, legality};
use crate::convert::*;
use crate::dialect::{self as llvm, Footprint, FuncType, ICmpPredicate, Linkage, footprint};
use crate::nvvm::check_shared_bytes;
use terrace_dialects::gpu::{self, Dimension, ShuffleMode};
use terrace_dialects::{func, memref};
use terrace_ir::function::Function;
use terrace_ir::prelude::*;
use terrace_rewrite::{Legality, PassContext, TypeConverter, conversions, pass};
use terrace_transforms::gpu::SUBGROUP_SIZE;
use terrace_transforms::scf::lower_to_branches;

pass! {
    /// Lowers the kernels of a `gpu.module` to functions of the llvm dialect that the simulator runs on the CPU.
    ///
    /// The functions that they call must be inlined if they hold ops of `gpu`.
    pub static CONVERT_GPU_TO_SIM = "terrace-convert-gpu-to-sim" on "gpu.module", run
}

/// The global that lists the kernels of a module for the runtime, and the word that it begins with.
pub(super) const KERNEL_TABLE: &str = "terrace.kernels";
pub(super) const MAGIC: i64 = i64::from_le_bytes(*b"gpu-sim\0");

/// On a `gpu.barrier`, this has it wait only for the subgroup.
const FOR_SUBGROUP: &str = "terrace.subgroup";
/// On a `memref.get_global`, its place in the memory of the workgroup.
const OFFSET: &str = "terrace.offset";

/// The words of 64 bits that a thread's frame begins with.
mod frame {
    pub const THREAD_ID: i32 = 0;
    pub const LANE: i32 = 3;
    pub const HEADER_BYTES: u64 = 32;
}

/// The words of 64 bits that describe a block.
mod block {
    pub const ID: i32 = 0;
    pub const SIZE: i32 = 3;
    pub const GRID_SIZE: i32 = 6;
    pub const CLUSTER_SIZE: i32 = 9;
    pub const ARGUMENTS: i32 = 12;
    pub const WORKGROUP_MEMORY: i32 = 13;
    pub const DYNAMIC_MEMORY: i32 = 14;
    pub const DYNAMIC_BYTES: i32 = 15;
    pub const SUBGROUP_MEMORY: i32 = 16;
    /// A word of 32 bits for each lane: what they send in this step, and what they sent in the last.
    pub const SENT: i32 = 17;
    pub const RECEIVED: i32 = 18;
}

const PATTERNS: Patterns = conversions![
    gpu::ThreadId | gpu::BlockId | gpu::ClusterId | gpu::ClusterBlockId | gpu::LaneId => query,
    gpu::BlockDim | gpu::GridDim | gpu::ClusterDim | gpu::ClusterDimBlocks => query,
    gpu::Shuffle => shuffle,
    gpu::Printf => print,
    gpu::DynamicSharedMemory => dynamic_memory,
    memref::GetGlobal => shared_buffer,
];

/// What the runtime is told of a kernel.
struct Kernel {
    op: Op,
    /// A letter for each argument: `p` for the address of a memref's elements.
    arguments: String,
    prints: bool,
    /// The bytes of a thread, of a subgroup and of a workgroup.
    memory: [u64; 3],
}

fn run(pass: &mut PassContext) -> Result<()> {
    let lowering = Lowering { one_address_space: true, recoverable_asserts: true, ..Lowering::default() };
    kernels::keep_what_kernels_use(pass);
    kernels::simplify(pass)?;
    let (mut all, mut routines) = (Vec::new(), routines::Routines::default());
    for op in pass.ir.stubs() {
        if op.attr(pass.ir, gpu::KERNEL).is_some() {
            all.push(pass.inside(op, |inner| prepare(inner, op, &lowering, &mut routines))?);
        } else {
            op.nested(pass.ir).map_or(Ok(()), check_shares_nothing)?;
        }
    }
    let end = Point::End(gpu::Module::block(pass.ir));
    routines.insert(&mut Builder::new(pass.cx, pass.ir, end, Loc::UNKNOWN));
    pass.refresh_symbols();
    let conversion = conversion_to_llvm(PATTERNS).full().legality(|op, cv| match op {
        _ if op.is::<gpu::Barrier>(cv) && cv.root().attr(cv, gpu::KERNEL).is_some() => Legality::Legal,
        _ if op.is::<func::Func>(cv) => Legality::Illegal,
        _ => legality(op, cv),
    });
    pass.each_body(|pass| lower_to_branches(pass).and_then(|()| in_body(pass, &conversion, lowering)))?;
    for kernel in &mut all {
        kernel.memory[0] = steps::split(pass.cx, kernel.op.home_mut(pass.ir).0)?;
    }
    list(&mut Builder::new(pass.cx, pass.ir, end, Loc::UNKNOWN), &all);
    Ok(())
}

/// Gives a kernel the arguments of a step before its own, and places what it shares.
fn prepare(pass: &mut PassContext, op: Op, lowering: &Lowering, routines: &mut routines::Routines) -> Result<Kernel> {
    let (cx, root) = (pass.cx, pass.ir.root());
    let Some(kernel) = root.cast::<func::Func>(pass.ir).filter(|kernel| !kernel.is_declaration(pass.ir)) else {
        return Err(root.error(pass.ir, "cannot be simulated: it is no 'gpu.func'").help("leave kernels unlowered"));
    };
    lower_to_branches(pass)?;
    let (ir, leading) = (&mut *pass.ir, [llvm::ptr(cx), llvm::ptr(cx), Type::I32]);
    let (inputs, entry) = (kernel.signature(ir).0, kernel.body(ir).entry(ir));
    leading.iter().enumerate().for_each(|(index, &ty)| _ = entry.insert_argument(ir, index, ty, Loc::UNKNOWN));
    kernel.set_function_type(ir, Type::function(cx, &[&leading[..], &inputs].concat(), &[]));
    kernel.set(ir, func::Func::ARG_ATTRS, None);
    ["llvm.bareptr", "llvm.emit_c_interface"].into_iter().for_each(|name| kernel.set_attr(ir, name, None));
    let letters = |&ty: &Type| match ty.is_memref(cx) {
        true => format!(".p{}", ".".repeat(field_positions(cx, ty).len() - 2)),
        false => ".".into(),
    };
    let (arguments, prints) = (inputs.iter().map(letters).collect(), !root.find_all::<gpu::Printf>(ir).is_empty());
    let shared = place_shared_buffers(ir, lowering).map_err(|error| root.blame(ir, error))?;
    Ok(Kernel { op, arguments, prints, memory: [0, matrices::lower(pass, routines)?, shared] })
}

/// Outside a kernel, nothing tells whose memory a buffer of the workgroup is in.
fn check_shares_nothing(ir: &Body) -> Result<()> {
    let shared = ir.root().find_all::<memref::GetGlobal>(ir).into_iter().find(|op| is_shared(ir, op.result(ir).ty(ir)));
    shared.map_or(Ok(()), |op| check_in_kernel(ir).map_err(|error| op.blame(ir, error)))
}

fn place_shared_buffers(ir: &mut Body, lowering: &Lowering) -> Result<u64> {
    let (mut memory, mut offsets) = (Footprint::NONE, HashMap::default());
    for op in ir.root().find_all::<memref::GetGlobal>(ir) {
        let ty = op.result(ir).ty(ir);
        if is_shared(ir, ty) {
            let element = footprint(ir, lowering.convert(ir, ty.element(ir))?);
            let buffer = Footprint { alignment: 32, ..element.times(ty.element_count(ir).unwrap_or(i64::MAX)) };
            let offset = *offsets.entry(op.name(ir)).or_insert_with(|| memory.append(buffer));
            let offset = I64::make(ir, offset as i64);
            op.set_attr(ir, OFFSET, offset);
        }
    }
    check_shared_bytes(memory.bytes).map(|()| memory.bytes)
}

fn list(b: &mut Builder, kernels: &[Kernel]) {
    let (cx, loc, pointer) = (b.cx, b.loc, llvm::ptr(b));
    let entry = llvm::struct_of(cx, &[pointer, pointer, pointer, Type::I64, Type::I64, Type::I64, Type::I64]);
    let ty = llvm::struct_of(cx, &[vec![Type::I64; 2], vec![entry; kernels.len()]].concat());
    let mut table = llvm::Global::define(cx, loc, KERNEL_TABLE, ty, Linkage::Internal, None);
    let global = llvm::Global::wrap(table.root());
    global.set_constant(&mut table, true);
    let block = global.initializer(&table).add_block(&mut table, &[], loc);
    let inside = &mut Builder::new(cx, &mut table, Point::End(block), loc);
    let mut members = vec![llvm::int(inside, Type::I64, MAGIC), llvm::int(inside, Type::I64, kernels.len() as i64)];
    for kernel in kernels {
        let name = llvm::Func::wrap(kernel.op).sym_name(b);
        let mut fields = vec![llvm::address_of(inside, name)];
        for (suffix, text) in [("name", name.text(cx)), ("arguments", &kernel.arguments)] {
            let label = format!("{}.{suffix}", name.text(cx));
            b.insert_body(llvm::Global::c_string(cx, loc, &label, text.as_bytes()));
            fields.push(llvm::address_of(inside, Name::new(cx, &label)));
        }
        let numbers = kernel.memory.into_iter().chain([kernel.prints.into()]);
        fields.extend(numbers.map(|number| llvm::int(inside, Type::I64, number as i64)));
        members.push(llvm::aggregate(inside, entry, &fields));
    }
    let whole = llvm::aggregate(inside, ty, &members);
    llvm::Return::build(inside, Some(whole));
    b.insert_body(table);
}

/// A word of the record that is argument `record` of the kernel. It is the same throughout a step.
fn word(b: &mut Builder, record: usize, index: i32, ty: Type) -> Value {
    let record = b.root().region(b, 0).entry(b).argument(b, record);
    let address = llvm::gep(b, Type::I64, record, &[index.into()]);
    let load = llvm::Load::build(b, ty, address);
    load.set_invariant(b, true);
    load.res(b)
}

fn of_thread(b: &mut Builder, index: i32) -> Value {
    word(b, 0, index, Type::I64)
}

fn of_block(b: &mut Builder, index: i32) -> Value {
    word(b, 1, index, Type::I64)
}

/// The address `offset` bytes into the memory that a word of the block points at.
fn memory(b: &mut Builder, index: i32, offset: u64) -> Value {
    let (base, offset) = (word(b, 1, index, llvm::ptr(b.cx)), llvm::int(b, Type::I64, offset as i64));
    llvm::gep(b, Type::I8, base, &[offset.into()])
}

fn wait_for_subgroup(b: &mut Builder) {
    gpu::Barrier::build(b).set_attr(b, FOR_SUBGROUP, Attr::UNIT);
}

fn check_in_kernel(ir: &Body) -> Result<()> {
    ensure!(ir.root().attr(ir, gpu::KERNEL).is_some(), "can be simulated only in a kernel, or inlined into one");
    Ok(())
}

fn query(op: Op, cv: &mut LlvmConverter) -> Result<()> {
    check_in_kernel(cv)?;
    let axis = op.attr(cv, "dimension").and_then(|axis| axis.get::<Dimension>(cv)).map_or(0, |axis| axis as i32);
    let by_clusters = |b: &mut Builder, index: i32, divide: fn(&mut Builder, Value, Value) -> Value| {
        let (blocks, size) = (of_block(b, index + axis), of_block(b, block::CLUSTER_SIZE + axis));
        divide(b, blocks, size)
    };
    let value = match op.def(cv).mnemonic() {
        "thread_id" => of_thread(cv, frame::THREAD_ID + axis),
        "lane_id" => of_thread(cv, frame::LANE),
        "block_id" => of_block(cv, block::ID + axis),
        "block_dim" => of_block(cv, block::SIZE + axis),
        "grid_dim" => of_block(cv, block::GRID_SIZE + axis),
        "cluster_dim_blocks" => of_block(cv, block::CLUSTER_SIZE + axis),
        "cluster_id" => by_clusters(cv, block::ID, llvm::udiv),
        "cluster_block_id" => by_clusters(cv, block::ID, llvm::urem),
        _ => by_clusters(cv, block::GRID_SIZE, llvm::udiv),
    };
    replace(cv, op, value)
}

fn shuffle(op: gpu::Shuffle, cv: &mut LlvmConverter) -> Result<()> {
    check_in_kernel(cv)?;
    let ([value, offset, width], lane) = (operands(cv, op), of_thread(cv, frame::LANE));
    let (ty, sent) = (value.ty(cv), memory(cv, block::SENT, 0));
    let own_slot = llvm::gep(cv, Type::I32, sent, &[lane.into()]);
    llvm::Store::build(cv, value, own_slot);
    wait_for_subgroup(cv);
    let (lane, last) = (llvm::trunc(cv, Type::I32, lane), llvm::int(cv, Type::I32, SUBGROUP_SIZE - 1));
    let offset = llvm::and(cv, offset, last);
    let source = match op.mode(cv) {
        ShuffleMode::Xor => llvm::xor(cv, lane, offset),
        ShuffleMode::Down => llvm::add(cv, lane, offset),
        ShuffleMode::Up => llvm::sub(cv, lane, offset),
        ShuffleMode::Idx => offset,
    };
    let is_valid = llvm::icmp(cv, source, width, ICmpPredicate::Ult);
    let source = llvm::select(cv, is_valid, source, lane);
    let (source, received) = (llvm::and(cv, source, last), memory(cv, block::RECEIVED, 0));
    let slot = llvm::gep(cv, Type::I32, received, &[source.into()]);
    let moved = llvm::load(cv, ty, slot);
    replace_all(cv, op, &[moved, is_valid])
}

fn print(op: gpu::Printf, cv: &mut LlvmConverter) -> Result<()> {
    let text = String::from_utf8_lossy(op.format(cv)).into_owned();
    let mut arguments = kernels::printed_values(cv, op);
    arguments.insert(0, string_constant(cv, "printf_format", &text));
    let ty = FuncType::new(cv.cx, Type::I32, vec![llvm::ptr(cv)], true);
    let printf = cv.declare("printf", |b| _ = b.insert_body(llvm::Func::declare(b.cx, b.loc, "printf", ty)));
    let call = llvm::Call::build(cv, Some(Type::I32), &arguments, &[]);
    call.set_callee(cv, printf);
    call.set_var_callee_type(cv, ty);
    replace_all(cv, op, &[])
}

fn dynamic_memory(op: gpu::DynamicSharedMemory, cv: &mut LlvmConverter) -> Result<()> {
    check_in_kernel(cv)?;
    let (start, bytes) = (memory(cv, block::DYNAMIC_MEMORY, 0), of_block(cv, block::DYNAMIC_BYTES));
    let descriptor = kernels::dynamic_memory(cv, *op, start, bytes)?;
    replace(cv, op, descriptor)
}

fn shared_buffer(op: memref::GetGlobal, cv: &mut LlvmConverter) -> Result<()> {
    let (ty, offset) = (op.result(cv).ty(cv), op.attr(cv, OFFSET).and_then(|offset| offset.as_i64(cv)));
    let offset = offset.ok_or_else(|| error!("it is not shared"))?;
    let start = memory(cv, block::WORKGROUP_MEMORY, offset as u64);
    let descriptor = Descriptor::from_pointer(cv, ty, [start; 2])?;
    replace(cv, op, descriptor)
}
