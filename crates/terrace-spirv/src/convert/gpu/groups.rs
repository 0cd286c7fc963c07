//! Barriers, and the exchange of values in a subgroup or a workgroup.

use super::super::emulation::Held;
use super::kernel::{built_in, workgroup_size};
use super::*;
use gpu::{AllReduceOperation as Operation, ShuffleMode};
use spirv::{BuiltIn, GroupOperation, MemorySemantics, Scope};
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::{memref, scf};
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns = conversions![
    gpu::Barrier => barrier,
    gpu::Shuffle => shuffle,
    gpu::Rotate => rotate,
    gpu::SubgroupBroadcast => broadcast,
    gpu::SubgroupReduce => subgroup_reduce,
    gpu::SubgroupReduce => through_shuffles,
    gpu::AllReduce => group_instruction,
    gpu::AllReduce => through_memory,
];

/// `gpu.barrier` orders the accesses to all memory, and not only to the workgroup's.
fn barrier(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let global =
        if cv.state.is_kernel() { MemorySemantics::CROSS_WORKGROUP_MEMORY } else { MemorySemantics::UNIFORM_MEMORY };
    let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY | global;
    spirv::ControlBarrier::build(cv, Scope::Workgroup, Scope::Workgroup, semantics);
    finish(cv, op, &[])
}

fn check_width(cv: &SpirvConverter, width: Option<i64>) -> Result<()> {
    let lanes = cv.state.allowed.env.limits(cv).subgroup_size(cv);
    match width.filter(|&width| width > lanes) {
        Some(width) => bail!("it spans {width} lanes, but the target's subgroups have {lanes}"),
        None => Ok(()),
    }
}

fn shuffle(op: gpu::Shuffle, cv: &mut SpirvConverter) -> Result<()> {
    check_width(cv, op.width(cv).constant_i64(cv))?;
    let ([value, offset, width], lane) = (operands(cv, *op), built_in(cv, BuiltIn::SubgroupLocalInvocationId, None));
    let (build, source): (fn(&mut Builder, _, _, _) -> _, _) = match op.mode(cv) {
        ShuffleMode::Xor => (spirv::group_non_uniform_shuffle_xor, spirv::bitwise_xor(cv, lane, offset)),
        ShuffleMode::Down => (spirv::group_non_uniform_shuffle_down, spirv::iadd(cv, lane, offset)),
        ShuffleMode::Up => (spirv::group_non_uniform_shuffle_up, spirv::isub(cv, lane, offset)),
        ShuffleMode::Idx => (spirv::group_non_uniform_shuffle, offset),
    };
    let (moved, is_valid) = (build(cv, value, offset, Scope::Subgroup), spirv::uless_than(cv, source, width));
    let result = choose(cv, is_valid, moved, value);
    finish(cv, op, &[result, is_valid])
}

fn rotate(op: gpu::Rotate, cv: &mut SpirvConverter) -> Result<()> {
    check_width(cv, Some(op.width(cv)))?;
    let ([value], lane) = (operands(cv, *op), built_in(cv, BuiltIn::SubgroupLocalInvocationId, None));
    let [offset, width] = [op.offset(cv), op.width(cv)].map(|number| spirv::int_constant(cv, Type::I32, number));
    let results = [
        spirv::group_non_uniform_rotate_khr(cv, value, offset, Some(width), Scope::Subgroup),
        spirv::uless_than(cv, lane, width),
    ];
    finish(cv, op, &results)
}

fn broadcast(op: gpu::SubgroupBroadcast, cv: &mut SpirvConverter) -> Result<()> {
    let inputs = cv.operands(*op);
    let lane = inputs.get(1).copied().unwrap_or_else(|| {
        let own = built_in(cv, BuiltIn::SubgroupLocalInvocationId, None);
        spirv::group_non_uniform_umin(cv, Type::I32, own, None, Scope::Subgroup, GroupOperation::Reduce)
    });
    let result = spirv::group_non_uniform_shuffle(cv, inputs[0], lane, Scope::Subgroup);
    finish(cv, op, &[result])
}

/// The name that the instructions for a reduction end in.
fn suffix(cx: &Context, operation: Operation, held: Held) -> &'static str {
    use Operation::*;
    match (operation, held.source == Type::I1, held.source.is_float(cx)) {
        (And | Mul | Minui | Maxsi, true, _) => "LogicalAnd",
        (Or | Maxui | Minsi, true, _) => "LogicalOr",
        (_, true, _) => "LogicalXor",
        (Add, _, true) => "FAdd",
        (Mul, _, true) => "FMul",
        (Add, ..) => "IAdd",
        (Mul, ..) => "IMul",
        (Minui, ..) => "UMin",
        (Minsi, ..) => "SMin",
        (Maxui, ..) => "UMax",
        (Maxsi, ..) => "SMax",
        (Minnumf | Minimumf, ..) => "FMin",
        (Maxnumf | Maximumf, ..) => "FMax",
        (And, ..) => "BitwiseAnd",
        (Or, ..) => "BitwiseOr",
        (Xor, ..) => "BitwiseXor",
    }
}

/// Reduces the operand of `op` with an instruction whose name is `family` and a suffix.
fn reduce(
    op: Op,
    cv: &mut SpirvConverter,
    family: &str,
    scope: Scope,
    operation: Operation,
    cluster: Option<i64>,
) -> Result<()> {
    let (cx, [value], held) = (cv.cx, operands(cv, op), Held::of_result(cv, op)?);
    ensure!(!held.is_wide(cx), "it needs the capability Int64");
    let cluster = cluster.map(|size| spirv::int_constant(cv, Type::I32, size));
    let over_group = |b: &mut Builder, suffix: &str, value: Value| {
        let name = format!("{family}{suffix}");
        let def = DIALECT.ops().find(|def| def.mnemonic().trim_start_matches("KHR.") == name);
        let def = def.ok_or_else(|| error!("SPIR-V has no {name}"))?;
        let ty = value.ty(b);
        let result = make(b, def, ty, &[&[value], cluster.as_slice()].concat());
        let kind = if cluster.is_some() { GroupOperation::ClusteredReduce } else { GroupOperation::Reduce };
        for built in result.defining_op(b).into_iter() {
            built.set(b, spirv::GroupIAdd::EXECUTION_SCOPE, Scope::make(cx, scope));
            built.set(b, spirv::GroupIAdd::GROUP_OPERATION, GroupOperation::make(cx, kind));
        }
        Result::<Value>::Ok(result)
    };
    let mut result = over_group(cv, suffix(cx, operation, held), value)?;
    // The instructions pass over a NaN.
    if matches!(operation, Operation::Minimumf | Operation::Maximumf) {
        let (is_nan, ty) = (spirv::is_nan(cv, value), value.ty(cv));
        let [nan, zero] = [f64::NAN, 0.0].map(|number| spirv::float_constant(cv, ty, number));
        let own = spirv::select(cv, is_nan, nan, zero);
        let any = over_group(cv, "FAdd", own)?;
        let has_nan = spirv::is_nan(cv, any);
        result = spirv::select(cv, has_nan, nan, result);
    }
    let result = match held.source {
        Type::I1 => result,
        source if source.is_float(cx) => held.computable(cx)?.rounded(cv, result),
        _ => held.wrapped(cv, result),
    };
    finish(cv, op, &[result])
}

fn subgroup_reduce(op: gpu::SubgroupReduce, cv: &mut SpirvConverter) -> Result<()> {
    let cluster = op.cluster_size(cv);
    ensure!(op.cluster_stride(cv) == 1, "a cluster of SPIR-V is of neighbouring lanes");
    check_width(cv, cluster)?;
    let is_uniform = op.uniform(cv) && cluster.is_none() && cv.state.allowed.has(Capability::Groups);
    reduce(*op, cv, if is_uniform { "Group" } else { "GroupNonUniform" }, Scope::Subgroup, op.op(cv), cluster)
}

/// Each lane of a cluster combines its value with that of a partner, twice as far away each time.
fn through_shuffles(op: gpu::SubgroupReduce, cv: &mut SpirvConverter) -> Result<()> {
    let size =
        op.cluster_size(cv).ok_or_else(|| error!("without a cluster, not all lanes need be there to shuffle"))?;
    let (stride, operation, mut value) = (op.cluster_stride(cv), op.op(cv), op.value(cv));
    check_width(cv, Some(size.saturating_mul(stride)))?;
    let lanes = cv.state.allowed.env.limits(cv).subgroup_size(cv);
    let width = arith::constant_int(cv, Type::I32, lanes);
    for step in 0..size.max(1).ilog2() {
        let distance = arith::constant_int(cv, Type::I32, stride << step);
        let other = gpu::Shuffle::build(cv, value, distance, width, ShuffleMode::Xor).shuffle_result(cv);
        value = operation.combine(cv, value, other);
    }
    cv.replace(*op, &[value]);
    Ok(())
}

fn group_instruction(op: gpu::AllReduce, cv: &mut SpirvConverter) -> Result<()> {
    let operation = op.op(cv).ok_or_else(|| error!("no instruction takes a region"))?;
    ensure!(
        cv.state.is_kernel() || cv.state.allowed.has(Capability::Groups),
        "Vulkan's instructions span only a subgroup"
    );
    reduce(*op, cv, if op.uniform(cv) { "Group" } else { "GroupNonUniform" }, Scope::Workgroup, operation, None)
}

/// Halves the values in the workgroup's memory until one is left. What it builds is converted in turn.
fn through_memory(op: gpu::AllReduce, cv: &mut SpirvConverter) -> Result<()> {
    let sizes = workgroup_size(cv).ok_or_else(|| error!("the size of its workgroup is unknown"))?;
    let (region, operation, value) = (op.body(cv), op.op(cv), op.value(cv));
    let body = region.single_block(cv);
    ensure!(operation.is_some() || body.is_some(), "its region has several blocks");
    let b: &mut Builder = cv;
    let total = sizes.iter().fold(1i64, |total, &size| total.saturating_mul(size.max(1)));
    let ty = gpu::AddressSpace::Workgroup.memref(b.cx, &[total], value.ty(b));
    let (shared, zero) = (memref::alloc(b, ty, &[], &[]), arith::constant_index(b, 0));
    let own = gpu::Dimension::ALL.into_iter().zip(sizes).rev().fold(zero, |outer, (axis, size)| {
        let (size, id) = (arith::constant_index(b, size), gpu::thread_id(b, axis));
        let start = arith::muli(b, outer, size);
        arith::addi(b, start, id)
    });
    memref::Store::build(b, value, shared, &[own]);
    let mut left = total;
    while left > 1 {
        let [pairs, distance] = [left / 2, left - left / 2].map(|number| arith::constant_index(b, number));
        gpu::Barrier::build(b);
        let has_partner = arith::cmpi(b, own, pairs, CmpIPredicate::Ult);
        scf::build_when(b, has_partner, |b| {
            let other = arith::addi(b, own, distance);
            let pair = [own, other].map(|position| memref::load(b, shared, &[position]));
            let by_name = operation.map(|operation| operation.combine(b, pair[0], pair[1]));
            let both = by_name.or_else(|| Some(b.copy_block_body(body?, &pair)[0]));
            memref::Store::build(b, both.unwrap_or(value), shared, &[own]);
        });
        left -= left / 2;
    }
    gpu::Barrier::build(b);
    let result = memref::load(b, shared, &[zero]);
    gpu::Barrier::build(b);
    cv.replace(*op, &[result]);
    Ok(())
}
