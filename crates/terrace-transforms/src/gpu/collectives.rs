//! What threads do together, in terms of barriers and shuffles of 32 bits.

use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::gpu::{self, AddressSpace, Dimension, ShuffleMode};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{memref, scf, vector};
use terrace_ir::prelude::*;
use terrace_rewrite::PassContext;

/// The lanes of a subgroup, on the devices that [`expand_collectives`] is for.
pub const SUBGROUP_SIZE: i64 = 32;
/// The subgroups of the largest block.
const MOST_SUBGROUPS: i64 = 32;

/// Rewrites the reductions, rotations and broadcasts in a body, and the ids that follow from others. It leaves shuffles
/// of `i32` and `f32`, barriers, buffers of the workgroup, and ops of `scf`.
pub fn expand_collectives(pass: &mut PassContext) -> Result<()> {
    fn each<V: OpView>(pass: &mut PassContext, build: impl Fn(V, &mut Builder) -> Result<Values>) -> Result<()> {
        pass.for_each::<V>(|op, rw| build(op, rw).map(|values| op.replace(rw, &values)))
    }
    let one = |value: Value| Ok(Values::from_slice(&[value]));
    pass.for_each::<gpu::Shuffle>(|op, rw| {
        if ![Type::I32, Type::F32].contains(&op.value(rw).ty(rw)) {
            let (mode, [value, offset, width]) = (op.mode(rw), [0, 1, 2].map(|index| op.operand(rw, index)));
            let results = shuffle(rw, mode, value, offset, width);
            op.replace(rw, &results);
        }
        Ok(())
    })?;
    each(pass, |op, b| one(all_reduce(op, b)?))?;
    each(pass, |op, b| one(subgroup_reduce(op, b)?))?;
    each(pass, |op, b| one(broadcast(op, b)?))?;
    each(pass, |op, b| Ok(rotate(op, b).into_iter().collect()))?;
    each(pass, |op, b| one(global_id(op, b)))?;
    each(pass, |_: gpu::SubgroupSize, b| one(arith::constant_index(b, SUBGROUP_SIZE)))?;
    each(pass, |_: gpu::SubgroupId, b| one(subgroup_id(b)))?;
    each(pass, |_: gpu::NumSubgroups, b| one(subgroup_count(b)))
}

fn block_dim(b: &mut Builder, axis: Dimension) -> Mixed {
    let known = b.root().cast::<gpu::Func>(b).and_then(|kernel| kernel.known_block_size(b));
    known.map_or_else(|| Mixed::Dynamic(gpu::block_dim(b, axis)), |sizes| sizes[axis as usize].into())
}

fn thread_count(b: &mut Builder) -> Mixed {
    let [x, y, z] = Dimension::ALL.map(|axis| block_dim(b, axis));
    x.times(b, y).times(b, z)
}

fn global_id(op: gpu::GlobalId, b: &mut Builder) -> Value {
    let axis = op.dimension(b);
    let (block, thread) = (gpu::block_id(b, axis), gpu::thread_id(b, axis));
    block_dim(b, axis).times(b, block).plus(b, thread).to_value(b)
}

fn subgroup_id(b: &mut Builder) -> Value {
    let linear = Dimension::ALL.into_iter().rev().fold(Mixed::Static(0), |outer, axis| {
        let (size, id) = (block_dim(b, axis), gpu::thread_id(b, axis));
        outer.times(b, size).plus(b, id)
    });
    whole_subgroups(b, linear)
}

fn subgroup_count(b: &mut Builder) -> Value {
    let rounded_up = thread_count(b).plus(b, SUBGROUP_SIZE - 1);
    whole_subgroups(b, rounded_up)
}

fn whole_subgroups(b: &mut Builder, threads: Mixed) -> Value {
    let (threads, size) = (threads.to_value(b), arith::constant_index(b, SUBGROUP_SIZE));
    let quotient = arith::divui(b, threads, size);
    b.fold(quotient)
}

fn int(b: &mut Builder, value: i64) -> Value {
    arith::constant_int(b, Type::I32, value)
}

fn lane(b: &mut Builder) -> Value {
    let lane = gpu::lane_id(b);
    arith::index_cast(b, Type::I32, lane)
}

/// How many lanes this subgroup has, unless that is known to be all: the last of a block may have fewer.
fn partial_width(b: &mut Builder) -> Option<Value> {
    let threads = Some(thread_count(b)).filter(|count| count.constant(b).is_none_or(|n| n % SUBGROUP_SIZE != 0))?;
    let before = Mixed::Dynamic(subgroup_id(b)).times(b, SUBGROUP_SIZE);
    let left = threads.minus(b, before).to_value(b);
    let (left, all) = (arith::index_cast(b, Type::I32, left), int(b, SUBGROUP_SIZE));
    Some(arith::minsi(b, left, all))
}

fn width(b: &mut Builder) -> Value {
    partial_width(b).unwrap_or_else(|| int(b, SUBGROUP_SIZE))
}

/// Integers in another width, or floats and integers of one width in each other's type.
fn recast(b: &mut Builder, value: Value, ty: Type) -> Value {
    let from = value.ty(b);
    match from.width(b).cmp(&ty.width(b)) {
        _ if from == ty => value,
        _ if from.is_index() || ty.is_index() => arith::index_cast(b, ty, value),
        std::cmp::Ordering::Less => arith::extui(b, ty, value),
        std::cmp::Ordering::Greater => arith::trunci(b, ty, value),
        std::cmp::Ordering::Equal => arith::bitcast(b, ty, value),
    }
}

/// Shuffles a number or a vector, 32 bits at a time. It gives the value, and whether there is a lane that it came from.
fn shuffle(b: &mut Builder, mode: ShuffleMode, value: Value, offset: Value, width: Value) -> [Value; 2] {
    let ty = value.ty(b);
    if ty == Type::I32 || ty == Type::F32 {
        let op = gpu::Shuffle::build(b, value, offset, width, mode);
        return [op.shuffle_result(b), op.valid(b)];
    }
    if ty.is_vector(b) {
        let elements = vector::ToElements::build(b, value).results(b).into_iter();
        let (moved, valid): (Values, Values) = elements.map(|it| shuffle(b, mode, it, offset, width).into()).unzip();
        return [vector::from_elements(b, ty, &moved), valid[0]];
    }
    let bits = ty.width(b).unwrap_or(64);
    let (exact, padded) = (Type::int(b.cx, bits), Type::int(b.cx, bits.max(1).next_multiple_of(32)));
    let whole = [exact, padded].into_iter().fold(value, |value, ty| recast(b, value, ty));
    let (mut joined, mut valid) = (arith::constant_int(b, padded, 0), whole);
    for position in (0..bits.max(1)).step_by(32) {
        let shift = arith::constant_int(b, padded, position.into());
        let word = arith::shrui(b, whole, shift);
        let mut word = recast(b, word, Type::I32);
        [word, valid] = shuffle(b, mode, word, offset, width);
        let widened = recast(b, word, padded);
        let placed = arith::shli(b, widened, shift);
        joined = arith::ori(b, joined, placed);
    }
    [[exact, ty].into_iter().fold(joined, |value, ty| recast(b, value, ty)), valid]
}

fn rotate(op: gpu::Rotate, b: &mut Builder) -> [Value; 2] {
    let (value, offset, count) = (op.value(b), op.offset(b), op.width(b));
    let [offset, count, last] = [offset, count, count - 1].map(|number| int(b, number));
    let (own, width) = (lane(b), width(b));
    let further = arith::addi(b, own, offset);
    let source = arith::andi(b, further, last);
    [shuffle(b, ShuffleMode::Idx, value, source, width)[0], arith::cmpi(b, own, count, CmpIPredicate::Ult)]
}

fn broadcast(op: gpu::SubgroupBroadcast, b: &mut Builder) -> Result<Value> {
    let (value, ty) = (op.src(b), op.src(b).ty(b));
    let is_numbers = scalar_of(b, ty).is_float(b) || SignlessIntOrIndex.accepts(b, scalar_of(b, ty));
    ensure!(is_numbers && !ty.is_tensor(b) && !ty.is_scalable(b), "cannot pass a {} between lanes", ty.show(b));
    let (source, width) = (op.lane(b).unwrap_or_else(|| int(b, 0)), width(b));
    Ok(shuffle(b, ShuffleMode::Idx, value, source, width)[0])
}

/// Combines the values of the lanes that differ only in the bits `stride` up to `stride * size`. If the subgroup has just
/// `partial` lanes, only the first lane of each cluster has the whole outcome.
fn butterfly(
    b: &mut Builder,
    value: Value,
    [size, stride]: [i64; 2],
    partial: Option<Value>,
    combine: &dyn Fn(&mut Builder, Value, Value) -> Value,
) -> Value {
    let width = partial.unwrap_or_else(|| int(b, SUBGROUP_SIZE));
    (0..size.ilog2()).fold(value, |own, step| {
        let offset = int(b, stride << step);
        let [other, is_there] = shuffle(b, ShuffleMode::Xor, own, offset, width);
        let both = combine(b, own, other);
        if partial.is_some() { arith::select(b, is_there, both, own) } else { both }
    })
}

fn check_signless(ir: &Body, value: Value) -> Result<()> {
    let element = value.ty(ir).element(ir);
    ensure!(element == element.signless(ir), "can reduce only integers without a sign, unlike {}", element.show(ir));
    Ok(())
}

fn subgroup_reduce(op: gpu::SubgroupReduce, b: &mut Builder) -> Result<Value> {
    let (value, kind, stride) = (op.value(b), op.op(b), op.cluster_stride(b));
    let size = op.cluster_size(b).unwrap_or(SUBGROUP_SIZE);
    let fits = size > 0 && (1..=SUBGROUP_SIZE).contains(&(size * stride));
    ensure!(fits, "has clusters that reach beyond the {SUBGROUP_SIZE} lanes of a subgroup");
    check_signless(b, value)?;
    let partial = partial_width(b);
    let reduced = butterfly(b, value, [size, stride], partial, &|b, lhs, rhs| kind.combine(b, lhs, rhs));
    let Some(width) = partial else { return Ok(reduced) };
    let (own, outside_cluster) = (lane(b), int(b, !((size - 1) * stride)));
    let first = arith::andi(b, own, outside_cluster);
    Ok(shuffle(b, ShuffleMode::Idx, reduced, first, width)[0])
}

/// Each subgroup leaves its part in the workgroup's memory, and then every thread combines the parts.
fn all_reduce(op: gpu::AllReduce, b: &mut Builder) -> Result<Value> {
    let (value, kind, body) = (op.value(b), op.op(b), op.body(b).single_block(b));
    ensure!(kind.is_some() || body.is_some(), "can be lowered only if its body is one block");
    let outside =
        || error!("must be directly in a 'gpu.func' to get memory of the workgroup").help("run --inline first");
    let function = b.root().cast::<gpu::Func>(b).ok_or_else(outside)?;
    check_signless(b, value)?;
    let combine = |b: &mut Builder, lhs, rhs| match (kind, body) {
        (Some(kind), _) => kind.combine(b, lhs, rhs),
        (None, body) => body.map_or(lhs, |body| b.copy_block_body(body, &[lhs, rhs])[0]),
    };
    let ty = AddressSpace::Workgroup.memref(b.cx, &[MOST_SUBGROUPS], value.ty(b));
    let (parts, partial) = (function.add_attribution(b, ty), partial_width(b));
    let part = butterfly(b, value, [SUBGROUP_SIZE, 1], partial, &combine);
    let ([zero, one], own, subgroup) = ([0, 1].map(|n| arith::constant_index(b, n)), gpu::lane_id(b), subgroup_id(b));
    let is_first = arith::cmpi(b, own, zero, CmpIPredicate::Eq);
    scf::build_when(b, is_first, |b| _ = memref::Store::build(b, part, parts, &[subgroup]));
    gpu::Barrier::build(b);
    let (first, count) = (memref::load(b, parts, &[zero]), subgroup_count(b));
    let total = scf::build_for(b, one, count, one, &[first], |b, index, so_far| {
        let next = memref::load(b, parts, &[index]);
        Values::from_slice(&[combine(b, so_far[0], next)])
    });
    // In a loop, the next trip must not overwrite what a thread has yet to read.
    gpu::Barrier::build(b);
    Ok(total.result(b, 0))
}
