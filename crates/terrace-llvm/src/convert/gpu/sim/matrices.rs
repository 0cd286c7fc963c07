//! The matrices of a subgroup. Each is the address of room in the subgroup's memory, and lane 0 does all the work on it.
//!
//! Lane 0 is the first to run after a wait. So the lanes need to wait for each other only where one of them may have
//! used memory that the op does, which the loop around a product mostly does not.

use super::super::kernels::check_elementwise;
use super::routines::{Routines, kept, narrow, read, widen, write};
use super::{block, frame, memory, of_thread, wait_for_subgroup};
use crate::dialect::{self as llvm, Footprint, ICmpPredicate, footprint};
use terrace_dialects::gpu::{self, MMAMatrix};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, cf, memref, scf};
use terrace_ir::builtin::UnrealizedConversionCast;
use terrace_ir::dialect::EffectKind;
use terrace_ir::prelude::*;
use terrace_rewrite::PassContext;
use terrace_transforms::gpu::SUBGROUP_SIZE;

/// The most rows or columns of a matrix.
const LARGEST_SIZE: i64 = 64;
/// A tensor core faults on a row that is less aligned.
const ROW_ALIGNMENT: i64 = 16;

struct Lowerer<'a> {
    routines: &'a mut Routines,
    memory: Footprint,
    /// The types that values had before they became addresses.
    types: HashMap<Value, MMAMatrix>,
    /// The addresses that ops leave their results at.
    results: HashSet<Value>,
}

/// Lowers the matrices of a kernel that has only branches, and returns the bytes that a subgroup needs for them.
pub(super) fn lower(pass: &mut PassContext, routines: &mut Routines) -> Result<u64> {
    let (cx, ir) = (pass.cx, &mut *pass.ir);
    let region = ir.root().region(ir, 0);
    let (blocks, ops): (Vec<Block>, Vec<Op>) = (region.blocks(ir).collect(), region.ops(ir).collect());
    let values = blocks.iter().flat_map(|block| block.arguments(ir)).chain(ops.iter().flat_map(|op| op.results(ir)));
    let matrices: Vec<(Value, MMAMatrix)> = values.filter_map(|value| Some((value, value.ty(ir).cast(cx)?))).collect();
    if matrices.is_empty() {
        return Ok(0);
    }
    ops.iter().try_for_each(|&op| check(ir, op).map_err(|error| op.blame(ir, error)))?;
    let waiting = ops_that_wait(ir, region);
    matrices.iter().for_each(|(value, _)| value.set_type(ir, llvm::ptr(cx)));
    let mut lowerer = Lowerer {
        routines,
        memory: Footprint::NONE,
        types: matrices.into_iter().collect(),
        results: HashSet::default(),
    };
    for op in ops.into_iter().filter(|op| op.def(ir).mnemonic().starts_with("subgroup_mma")).collect::<Vec<_>>() {
        let b = &mut Builder::before(cx, ir, op);
        if waiting.contains(&op) {
            wait_for_subgroup(b);
        }
        let result = lowerer.lower(op, b);
        result.into_iter().zip(op.results(b)).for_each(|(new, old)| lowerer.rename(old, new));
        op.replace(b, result.as_slice());
    }
    for &block in &blocks[1..] {
        let (start, loc) = (Point::start(ir, block), ir.root().loc(ir));
        lowerer.copy_arguments(&mut Builder::new(cx, ir, start, loc), block);
    }
    Ok(lowerer.memory.bytes)
}

fn check(ir: &Body, op: Op) -> Result<()> {
    for matrix in op.result_types(ir).into_iter().filter_map(|ty| ty.cast::<MMAMatrix>(ir)) {
        let [rows, columns] = matrix.sizes(ir);
        let fits = rows.min(columns) > 0 && rows.max(columns) <= LARGEST_SIZE && rows * columns % SUBGROUP_SIZE == 0;
        ensure!(
            fits,
            "needs a matrix of up to {LARGEST_SIZE}x{LARGEST_SIZE} that {SUBGROUP_SIZE} lanes can share evenly"
        );
        let is_known = op.def(ir).dialect == &gpu::DIALECT || op.is::<arith::Select>(ir);
        ensure!(is_known, "cannot give a matrix in the simulator: inline it into the kernel");
    }
    let memory = op.operands(ir).iter().position(|operand| operand.ty(ir).is_memref(ir));
    match op.def(ir).mnemonic() {
        "subgroup_mma_elementwise" => check_elementwise(ir, gpu::SubgroupMmaElementwise::wrap(op))?,
        "subgroup_mma_compute" => {
            let [a, b, c] = [0, 1, 2].map(|index| kept(ir, MMAMatrix::of(ir, op.operand(ir, index))));
            ensure!(a == b && b == c, "has matrices whose elements no tensor core multiplies");
        }
        "subgroup_mma_load_matrix" | "subgroup_mma_store_matrix" => {
            let memory = memory.unwrap_or_default();
            let (rank, indices) = (op.operand(ir, memory).ty(ir).rank(ir), op.operands(ir).len() - memory - 1);
            ensure!(rank == indices, "has {indices} indices for a memref of rank {rank}");
        }
        "subgroup_mma_extract_thread_local" => ensure!(op.operands(ir).len() == 2, "needs one index"),
        "subgroup_mma_insert_thread_local" => {
            ensure!(op.operands(ir).len() == 3, "needs one index");
            ensure!(op.operand(ir, 1).ty(ir) == op.result(ir, 0).ty(ir), "needs a result of its matrix's type");
        }
        _ => {}
    }
    Ok(())
}

/// What lanes may have done to memory since they last waited for each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
enum Touched {
    #[default]
    Nothing,
    Read,
    Written,
}

/// The loads that can follow a write by some lane, and the stores that can follow any access.
fn ops_that_wait(ir: &Body, region: Region) -> HashSet<Op> {
    let (mut waiting, mut at_start) = (HashSet::default(), HashMap::default());
    let mut pending = vec![(region.entry(ir), Touched::Nothing)];
    while let Some((block, mut touched)) = pending.pop() {
        if at_start.get(&block) >= Some(&touched) {
            continue;
        }
        at_start.insert(block, touched);
        for op in block.ops(ir) {
            let only_reads = || op.effects(ir).is_some_and(|all| all.iter().all(|it| it.kind != EffectKind::Write));
            touched = match op.def(ir).name {
                "gpu.barrier" => Touched::Nothing,
                "gpu.subgroup_mma_load_matrix" => {
                    waiting.extend((touched == Touched::Written).then_some(op));
                    touched.min(Touched::Read)
                }
                "gpu.subgroup_mma_store_matrix" => {
                    waiting.extend((touched > Touched::Nothing).then_some(op));
                    Touched::Nothing
                }
                _ if op.has_no_effects(ir) => touched,
                _ if only_reads() => touched.max(Touched::Read),
                _ => Touched::Written,
            };
        }
        pending.extend(block.successors(ir).into_iter().map(|next| (next, touched)));
    }
    waiting
}

fn on_first_lane(b: &mut Builder, work: impl FnOnce(&mut Builder)) {
    let (lane, zero) = (of_thread(b, frame::LANE), llvm::int(b, Type::I64, 0));
    let is_first = llvm::icmp(b, lane, zero, ICmpPredicate::Eq);
    scf::build_when(b, is_first, work);
}

/// Integers with a sign have the same bits without it.
fn recast(b: &mut Builder, value: Value, ty: Type) -> Value {
    if value.ty(b) == ty { value } else { UnrealizedConversionCast::build(b, &[ty], &[value]).result(b, 0) }
}

/// The address of an element of a memref, and the distance between the rows of `matrix` there, which it checks.
fn tile_in(b: &mut Builder, matrix: MMAMatrix, memory_and_indices: &[Value], distance: i64) -> [Value; 2] {
    let (buffer, indices) = (memory_and_indices[0], &memory_and_indices[1..]);
    let (parts, base) =
        (memref::ExtractStridedMetadata::build(b, buffer), memref::extract_aligned_pointer_as_index(b, buffer));
    let position =
        indices.iter().zip(parts.strides(b)).fold(Mixed::Dynamic(parts.offset(b)), |sum, (&index, stride)| {
            let step = Mixed::Dynamic(index).times(b, stride);
            sum.plus(b, step)
        });
    let [size, own_size] = [buffer.ty(b).element(b), matrix.element(b)].map(|ty| footprint(b, ty).bytes as i64);
    let address = position.times(b, size).plus(b, base).to_value(b);
    let address = arith::index_cast(b, Type::I64, address);
    let [row, mask, zero] =
        [distance.wrapping_mul(own_size), ROW_ALIGNMENT - 1, 0].map(|it| llvm::int(b, Type::I64, it));
    let both = llvm::or(b, address, row);
    let excess = llvm::and(b, both, mask);
    let is_aligned = llvm::icmp(b, excess, zero, ICmpPredicate::Eq);
    cf::Assert::build(
        b,
        is_aligned,
        &format!("tensor cores need each row of a matrix to be aligned to {ROW_ALIGNMENT} bytes"),
    );
    [llvm::inttoptr(b, llvm::ptr(b.cx), address), llvm::int(b, Type::I64, distance)]
}

fn copy(b: &mut Builder, to: Value, from: Value, bytes: u64) {
    let bytes = llvm::int(b, Type::I64, bytes as i64);
    llvm::Memmove::build(b, to, from, bytes, false);
}

fn room_for(cx: &Context, matrix: MMAMatrix) -> Footprint {
    Footprint { alignment: 64, ..footprint(cx, kept(cx, matrix)).times(matrix.shape(cx).iter().product()) }
}

/// Where this lane's share of a matrix begins, and where in the matrix its element `index` is. Lanes have equal runs.
fn share(b: &mut Builder, matrix: MMAMatrix, index: Value) -> [Value; 2] {
    let (lane, index) = (of_thread(b, frame::LANE), arith::index_cast(b, Type::I64, index));
    let length = llvm::int(b, Type::I64, matrix.shape(b.cx).iter().product::<i64>() / SUBGROUP_SIZE);
    let (start, within) = (llvm::mul(b, lane, length), llvm::urem(b, index, length));
    [start, llvm::add(b, start, within)]
}

impl Lowerer<'_> {
    fn rename(&mut self, old: Value, new: Value) {
        self.types.extend(self.types.get(&old).map(|&matrix| (new, matrix)));
    }

    fn room(&mut self, b: &mut Builder, matrix: MMAMatrix) -> Value {
        let offset = self.memory.append(room_for(b, matrix));
        memory(b, block::SUBGROUP_MEMORY, offset)
    }

    fn lower(&mut self, op: Op, b: &mut Builder) -> Option<Value> {
        let (operands, name) = (Values::from(op.operands(b)), op.def(b).mnemonic());
        let given: Vec<MMAMatrix> = operands.iter().filter_map(|operand| self.types.get(operand).copied()).collect();
        let is_transposed = op.attr(b, "transpose").is_some();
        let distance = op.attr(b, "leadDimension").and_then(|distance| distance.as_i64(b)).unwrap_or_default();
        let Some(&matrix) = op.results(b).first().and_then(|result| self.types.get(result)) else {
            if op.is::<gpu::SubgroupMmaExtractThreadLocal>(b) {
                return Some(extract(b, given[0], operands[0], operands[1]));
            }
            on_first_lane(b, |b| {
                let [address, distance] = tile_in(b, given[0], &operands[1..], distance);
                self.routines.store(b, given[0], is_transposed, [operands[0], address, distance]);
            });
            return None;
        };
        let result = self.room(b, matrix);
        self.results.insert(result);
        if op.is::<gpu::SubgroupMmaInsertThreadLocal>(b) {
            insert(b, matrix, result, &operands);
            return Some(result);
        }
        let all = [&[result], &operands[..]].concat();
        on_first_lane(b, |b| match name {
            "subgroup_mma_load_matrix" => {
                let [address, distance] = tile_in(b, matrix, &operands, distance);
                self.routines.load(b, matrix, is_transposed, [result, address, distance]);
            }
            "subgroup_mma_constant_matrix" => {
                let value = as_kept(b, matrix, operands[0]);
                self.routines.fill(b, matrix, [result, value]);
            }
            "subgroup_mma_compute" => self.routines.multiply(b, [given[0], given[1], given[2]], &all),
            _ => self.routines.map(b, gpu::SubgroupMmaElementwise::wrap(op).op_type(b), [matrix, given[0]], &all),
        });
        Some(result)
    }

    /// Gives each matrix that `block` takes its own room, as the op that made it may run again while it is in use.
    fn copy_arguments(&mut self, b: &mut Builder, block: Block) {
        let (mut first, mut second) = (Vec::new(), Vec::new());
        for (index, argument) in block.arguments(b).into_iter().enumerate() {
            let Some(&matrix) = self.types.get(&argument) else { continue };
            let (own, bytes) = (self.room(b, matrix), room_for(b, matrix).bytes);
            // What comes from another argument could be overwritten before it is read, and so goes by a detour.
            let is_fresh = |(branch, edge): (Op, usize)| {
                let passed = branch.forwarded(b, edge).map(|values| values[index]);
                passed.is_some_and(|value| self.results.contains(&value))
            };
            let needs_detour = !block.incoming(b).all(is_fresh);
            let detour = needs_detour.then(|| self.room(b, matrix));
            first.extend(detour.map(|detour| (detour, argument, bytes)));
            second.push((own, detour.unwrap_or(argument), bytes));
            argument.replace_uses(b, own);
        }
        if !second.is_empty() {
            on_first_lane(b, |b| {
                first.into_iter().chain(second).for_each(|(to, from, bytes)| copy(b, to, from, bytes))
            });
        }
    }
}

fn as_kept(b: &mut Builder, matrix: MMAMatrix, element: Value) -> Value {
    let element = recast(b, element, matrix.element(b.cx).signless(b.cx));
    widen(b, matrix, element)
}

/// The second wait keeps lane 0 from making the next such matrix before the others have read this one.
fn extract(b: &mut Builder, matrix: MMAMatrix, source: Value, index: Value) -> Value {
    wait_for_subgroup(b);
    let [_, position] = share(b, matrix, index);
    let element = read(b, kept(b.cx, matrix), source, position);
    wait_for_subgroup(b);
    let element = narrow(b, matrix, element);
    recast(b, element, matrix.element(b.cx))
}

/// `operands` are the element, the matrix and the index. Each lane copies its own share.
fn insert(b: &mut Builder, matrix: MMAMatrix, result: Value, operands: &[Value]) {
    wait_for_subgroup(b);
    let ([start, position], element) = (share(b, matrix, operands[2]), as_kept(b, matrix, operands[0]));
    let [to, from] = [result, operands[1]].map(|base| llvm::gep(b, kept(b.cx, matrix), base, &[start.into()]));
    copy(b, to, from, room_for(b.cx, matrix).bytes / SUBGROUP_SIZE as u64);
    write(b, element, result, position);
    wait_for_subgroup(b);
}
