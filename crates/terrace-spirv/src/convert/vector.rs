//! `vector`, of one dimension. A vector of one element is a scalar.

use super::emulation::Held;
use super::memory::Place;
use super::*;
use terrace_dialects::arith::FastMath;
use terrace_dialects::vector::{self, CombiningKind};
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns = conversions![
    vector::Broadcast | vector::ShapeCast | vector::FromElements | vector::Transpose => regroup,
    vector::Shuffle | vector::Interleave | vector::ExtractStridedSlice | vector::InsertStridedSlice => shuffle,
    vector::Deinterleave => deinterleave,
    vector::ToElements => to_elements,
    vector::Extract => extract,
    vector::Insert => insert,
    vector::Step => step,
    vector::BitCast => bitcast,
    vector::Fma => fma,
    vector::Reduction => reduction,
    vector::Load => load,
    vector::Store => store,
];

fn length(cv: &SpirvConverter, value: Value) -> i64 {
    value.ty(cv).element_count(cv).unwrap_or(1)
}

/// The converted elements of a vector, or a scalar itself.
fn elements(cv: &mut SpirvConverter, original: Value) -> Values {
    let value = cv.operand(original);
    if length(cv, original) == 1 { Values::from_slice(&[value]) } else { split(cv, value) }
}

/// Lays the elements of the operands end to end, again and again until the result is full.
fn regroup(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let (inputs, ty) = (Values::from(op.operands(cv)), result_type(cv, op)?);
    let result = match cv.operands(op)[..] {
        [same] if same.ty(cv) == ty => same,
        _ => {
            let all: Values = inputs.into_iter().flat_map(|input| elements(cv, input)).collect();
            let filled: Values = all.into_iter().cycle().take(length(cv, op.result(cv, 0)) as usize).collect();
            join(cv, &filled)
        }
    };
    finish(cv, op, &[result])
}

/// The vector of some of the elements of two, laid end to end. A position of -1 is any value.
fn picked(cv: &mut SpirvConverter, sources: [Value; 2], positions: Vec<i64>, ty: Type) -> Value {
    if positions.len() > 1 && sources.iter().all(|&source| length(cv, source) > 1) {
        let [first, second] = sources.map(|source| cv.operand(source));
        return spirv::vector_shuffle(cv, ty, first, second, positions);
    }
    let all: Values = sources.into_iter().flat_map(|source| elements(cv, source)).collect();
    join(cv, &positions.into_iter().map(|position| all[position.max(0) as usize]).collect::<Values>())
}

fn shuffle(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let (ty, inputs) = (result_type(cv, op)?, op.operands(cv));
    let (sources, total) = ([inputs[0], inputs[inputs.len() - 1]], length(cv, op.result(cv, 0)));
    let first = length(cv, sources[0]);
    let start = op.attr(cv, "offsets").and_then(|offsets| offsets.as_array(cv)?.last()?.as_i64(cv)).unwrap_or(0);
    let positions = match op.cast::<vector::Shuffle>(cv) {
        Some(shuffle) => shuffle.mask(cv).to_vec(),
        None if op.is::<vector::Interleave>(cv) => (0..total).map(|lane| lane / 2 + lane % 2 * first).collect(),
        None if inputs.len() == 1 => (start..start + total).collect(),
        None => (0..total)
            .map(|lane| if (start..start + first).contains(&lane) { lane - start } else { first + lane })
            .collect(),
    };
    let result = picked(cv, sources, positions, ty);
    finish(cv, op, &[result])
}

fn deinterleave(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let (source, ty) = (op.operand(cv, 0), result_type(cv, op)?);
    let halves = [0, 1].map(|start| picked(cv, [source; 2], (start..length(cv, source)).step_by(2).collect(), ty));
    finish(cv, op, &halves)
}

fn to_elements(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let all = elements(cv, op.operand(cv, 0));
    finish(cv, op, &all)
}

fn extract(op: vector::Extract, cv: &mut SpirvConverter) -> Result<()> {
    let (inputs, ty, is_single) = (cv.operands(*op), result_type(cv, *op)?, length(cv, op.source(cv)) == 1);
    let result = match op.static_position(cv).first().copied().filter(|_| !is_single) {
        None => inputs[0],
        Some(DYNAMIC) => spirv::vector_extract_dynamic(cv, inputs[0], inputs[1]),
        Some(lane @ 0..) => spirv::composite_extract(cv, inputs[0], vec![lane]),
        Some(_) => spirv::undef(cv, ty),
    };
    finish(cv, op, &[result])
}

fn insert(op: vector::Insert, cv: &mut SpirvConverter) -> Result<()> {
    let (inputs, is_single) = (cv.operands(*op), length(cv, op.dest(cv)) == 1);
    let result = match op.static_position(cv).first().copied().filter(|_| !is_single) {
        None => inputs[0],
        Some(DYNAMIC) => spirv::vector_insert_dynamic(cv, inputs[1], inputs[0], inputs[2]),
        Some(lane @ 0..) => spirv::composite_insert(cv, inputs[0], inputs[1], vec![lane]),
        Some(_) => inputs[1],
    };
    finish(cv, op, &[result])
}

fn step(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let index = result_type(cv, op)?.element(cv);
    let lanes: Values = (0..length(cv, op.result(cv, 0))).map(|lane| spirv::int_constant(cv, index, lane)).collect();
    let result = join(cv, &lanes);
    finish(cv, op, &[result])
}

fn bitcast(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let ([value], ty) = (operands(cv, op), result_type(cv, op)?);
    let is_real = |held: Held| held.spare_bits(cv) == 0 && held.source != Type::I1;
    ensure!(
        is_real(Held::of_operand(cv, op, 0)?) && is_real(Held::of_result(cv, op)?),
        "the target lacks its elements"
    );
    let result = if ty == value.ty(cv) { value } else { spirv::bitcast(cv, ty, value) };
    finish(cv, op, &[result])
}

fn fma(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let (def, ty) = (if cv.state.has_glsl() { spirv::GLFma::def() } else { spirv::CLFma::def() }, result_type(cv, op)?);
    arith::floats(op, cv, |b, inputs: [Value; 3]| make(b, def, ty, &inputs))
}

fn reduction(op: vector::Reduction, cv: &mut SpirvConverter) -> Result<()> {
    let (held, kind, flags) = (Held::of_result(cv, *op)?, op.kind(cv), op.fastmath(cv));
    let start = op.acc(cv).map(|start| cv.operand(start));
    let all: Values = start.into_iter().chain(elements(cv, op.vector(cv))).collect();
    let result = all[1..].iter().try_fold(all[0], |so_far, &next| combine(cv, held, kind, flags, so_far, next))?;
    finish(cv, op, &[result])
}

fn combine(
    cv: &mut SpirvConverter,
    held: Held,
    kind: CombiningKind,
    flags: FastMath,
    x: Value,
    y: Value,
) -> Result<Value> {
    let name = kind.to_string();
    if !held.source.is_float(cv) {
        return arith::integer_result(cv, &if name.ends_with('i') { name } else { name + "i" }, held, x, y);
    }
    held.computable(cv)?;
    let exact = match kind {
        CombiningKind::Add => spirv::fadd(cv, x, y),
        CombiningKind::Mul => spirv::fmul(cv, x, y),
        _ => return Ok(arith::extreme(cv, &name, flags, x, y)),
    };
    Ok(held.rounded(cv, exact))
}

/// The place of each element of a vector in memory. A shader cannot read scalars through a pointer to a vector.
fn places(cv: &mut SpirvConverter, base: Value, indices: &[Value], vector: Value) -> Result<Vec<Place>> {
    let (first, index) = (Place::of(cv, base, indices)?, cv.ty(vector.ty(cv)).and(Ok(cv.state.index))?);
    let count = if base.ty(cv).element(cv).is_vector(cv) { 1 } else { length(cv, vector) };
    let each = |lane| {
        let lane = spirv::int_constant(cv, index, lane);
        first.advanced(cv, lane)
    };
    Ok([first].into_iter().chain((1..count).map(each)).collect())
}

fn load(op: vector::Load, cv: &mut SpirvConverter) -> Result<()> {
    let places = places(cv, op.base(cv), &op.indices(cv), op.result(cv))?;
    let lanes = places.into_iter().map(|place| place.read(cv, *op)).collect::<Result<Values>>()?;
    let result = join(cv, &lanes);
    finish(cv, op, &[result])
}

fn store(op: vector::Store, cv: &mut SpirvConverter) -> Result<()> {
    let value = op.value_to_store(cv);
    let places = places(cv, op.base(cv), &op.indices(cv), value)?;
    let lanes = if places.len() == 1 { cv.values(&[value]) } else { elements(cv, value) };
    places.into_iter().zip(lanes).try_for_each(|(place, lane)| place.write(cv, *op, lane))?;
    finish(cv, op, &[])
}
