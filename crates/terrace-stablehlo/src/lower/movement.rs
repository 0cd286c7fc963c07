//! The ops that make or move elements in a regular pattern.

use super::lists::{self, amounts, given_sizes};
use super::sizes::{self, MISMATCH, ZERO, agreed, fixed, require_at_most, size, sizes};
use super::{
    Converter, dim, element, empty, filled, generate, loop_index, loop_indices, rearrange, replace_with, subscripts,
};
use crate::dialect::*;
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::{self, Mixed};
use terrace_dialects::{cf, tensor};
use terrace_ir::prelude::*;

pub fn constant(op: Constant, cv: &mut Converter) -> Result<()> {
    let value = op.value(cv);
    let constant = signless_constant(cv, value)?;
    cv.replace(*op, &[constant]);
    Ok(())
}

pub fn signless_constant(b: &mut Builder, value: Attr) -> Result<Value> {
    let value = match value.data(b.cx) {
        AttrData::Dense(dense) if dense.ty() == dense.ty().signless(b) => value,
        AttrData::Dense(dense) => Attr::dense(b, dense.ty().signless(b), dense.bytes().clone()),
        AttrData::DenseResource { ty, name } => {
            Attr::new(b, AttrData::DenseResource { ty: ty.signless(b), name: *name })
        }
        _ => bail!("only dense constants and resources are supported"),
    };
    Ok(arith::constant(b, value))
}

/// The sizes of the result of an op whose dynamic form has them as operand `index`.
pub fn result_sizes(b: &mut Builder, op: Op, operands: &[Value], index: usize) -> Result<Vec<Mixed>> {
    let declared = op.result(b, op.result_count(b) - 1).ty(b).shape(b.cx);
    if operands.len() <= index {
        ensure!(!declared.contains(&DYNAMIC), "nothing gives the dynamic sizes of its result");
        return Ok(fixed(declared));
    }
    let given = given_sizes(b, op, operands, index)?;
    ensure!(given.len() == declared.len(), "it needs one size for each dimension of its result");
    let refine = |(size, &declared): (Mixed, &i64)| match declared {
        DYNAMIC => Ok(size),
        _ => agreed(b, size, declared.into(), "the given sizes are not those of the result's type"),
    };
    given.into_iter().zip(declared).map(refine).collect()
}

/// The sizes of a result that has the bounded dynamic sizes of its operand, in their order.
fn bounded_sizes(b: &mut Builder, op: Op, operand: Value) -> Result<Vec<Mixed>> {
    let dynamic = op.operand(b, 0).ty(b).shape(b.cx).iter().enumerate().filter(|(_, size)| **size == DYNAMIC);
    let mut open = dynamic.map(|(dim, _)| size(b, operand, dim)).collect::<Vec<_>>().into_iter();
    let size = |&size: &i64| if size == DYNAMIC { open.next() } else { Some(size.into()) };
    let sizes: Option<_> = op.result(b, 0).ty(b).shape(b).iter().map(size).collect();
    sizes.ok_or_else(|| error!("its result has more dynamic sizes than its operand"))
}

fn moved_sizes(b: &mut Builder, op: Op, operands: &[Value]) -> Result<Vec<Mixed>> {
    if operands.len() > 1 { result_sizes(b, op, operands, 1) } else { bounded_sizes(b, op, operands[0]) }
}

pub fn get_dimension_size(op: GetDimensionSize, cv: &mut Converter) -> Result<()> {
    replace_with(*op, cv, |b, _, operands| {
        let size = size(b, operands[0], op.dimension(b) as usize);
        require_at_most(b, size, i64::from(i32::MAX), "the size does not fit in an i32")?;
        let size = size.to_value(b);
        let size = arith::index_cast(b, Type::I32, size);
        let size = b.fold(size);
        Ok(lists::list(b, &[], &[size]))
    })
}

pub fn iota(op: Op, cv: &mut Converter) -> Result<()> {
    let along = named::<I64>(op, cv, "iota_dimension").unwrap_or(0) as usize;
    replace_with(op, cv, |b, element, operands| {
        let sizes = result_sizes(b, op, operands, 0)?;
        Ok(counting(b, &sizes, element, along))
    })
}

/// Each element's position along one dimension.
pub fn counting(b: &mut Builder, sizes: &[Mixed], element: Type, along: usize) -> Value {
    // Vector units convert 32-bit integers to floats, and only some convert wider ones.
    let is_short = matches!(sizes[along], Mixed::Static(size) if size <= i32::MAX.into());
    let counter = if is_short { Type::I32 } else { Type::I64 };
    generate(b, sizes, element, &[], |b, _| {
        let position = loop_index(b, along);
        let position = arith::index_cast(b, counter, position);
        element::convert(b, position, counter, element)
    })
}

pub fn broadcast_in_dim(op: Op, cv: &mut Converter) -> Result<()> {
    const PROBLEM: &str = "a dimension that is broadcast must have the size 1, or that of the result";
    let dims = named::<I64Array>(op, cv, "broadcast_dimensions").unwrap_or_default().to_vec();
    replace_with(op, cv, |b, _, operands| {
        let (result, mut source) = (moved_sizes(b, op, operands)?, operands[0]);
        if dims.is_empty() && lists::is_list(b, source) {
            let value = lists::only_element(b, source);
            let shape = mixed::split(&result).0;
            let is_single = shape.iter().all(|&size| size == 1);
            return Ok(if is_single { lists::list(b, &shape, &[value]) } else { filled(b, &result, value) });
        }
        let (mut view, mut map) = (mixed::Slice::at_origin(sizes(b, source)), Vec::new());
        for ((size, stride), &to) in view.sizes.iter_mut().zip(&mut view.strides).zip(&dims) {
            let wanted = result[to as usize];
            if *size == 1.into() && *size != wanted {
                map.push(0.into());
                continue;
            }
            if let Mixed::Static(_) = size {
                agreed(b, *size, wanted, PROBLEM)?;
            } else if !size.is_same(b, wanted) {
                // Only the running program knows whether it stretches, which a stride of zero then does.
                let [fits, is_unit] =
                    [wanted, 1.into()].map(|other| sizes::compare(b, *size, CmpIPredicate::Eq, other));
                let holds = arith::ori(b, fits, is_unit);
                cf::Assert::build(b, holds, PROBLEM);
                (*size, *stride) = (wanted, arith::index_castui(b, Type::INDEX, fits).into());
            }
            map.push(dim(to as usize));
        }
        if view.strides.iter().any(|&stride| stride != 1.into()) {
            source = tensor::slice(b, source, &view);
        }
        Ok(rearrange(b, &result, source, subscripts(result.len(), map)))
    })
}

pub fn transpose(op: Transpose, cv: &mut Converter) -> Result<()> {
    replace_with(*op, cv, |b, _, operands| {
        let permutation = op.permutation(b).to_vec();
        let sizes: Vec<Mixed> = permutation.iter().map(|&from| size(b, operands[0], from as usize)).collect();
        let mut order: Vec<usize> = (0..sizes.len()).collect();
        order.sort_by_key(|&position| permutation[position]);
        Ok(rearrange(b, &sizes, operands[0], subscripts(order.len(), order.iter().copied().map(dim))))
    })
}

pub fn reverse(op: Reverse, cv: &mut Converter) -> Result<()> {
    let dims = op.dimensions(cv).to_vec();
    replace_with(*op, cv, |b, _, operands| Ok(reversed(b, operands[0], &dims)))
}

pub fn reversed(b: &mut Builder, source: Value, dims: &[i64]) -> Value {
    let sizes = sizes(b, source);
    let subscript = |(position, &size): (usize, &Mixed)| match size {
        _ if !dims.contains(&(position as i64)) => Some(dim(position)),
        Mixed::Static(size) => Some(-dim(position) + (size - 1)),
        Mixed::Dynamic(_) => None,
    };
    if let Some::<Vec<_>>(map) = sizes.iter().enumerate().map(subscript).collect() {
        return rearrange(b, &sizes, source, subscripts(sizes.len(), map));
    }
    generate(b, &sizes, source.ty(b).element(b), &[], |b, _| {
        let mut position = loop_indices(b, sizes.len());
        for along in dims.iter().map(|&dim| dim as usize) {
            position[along] = sizes[along].minus(b, 1).minus(b, position[along]).to_value(b);
        }
        tensor::extract(b, source, &position)
    })
}

pub fn reshape(op: Op, cv: &mut Converter) -> Result<()> {
    replace_with(op, cv, |b, _, operands| {
        let (from, to) = (sizes(b, operands[0]), moved_sizes(b, op, operands)?);
        let [before, after] = [&from, &to].map(|sizes| sizes::product(b, sizes));
        agreed(b, before, after, "a reshape must keep the number of elements")?;
        let shape = mixed::split(&to).0;
        if lists::is_at_hand(b, operands[0]) && operands[0].constant(b).is_none() && !shape.contains(&DYNAMIC) {
            let elements = lists::elements(b, operands[0]);
            return Ok(lists::list(b, &shape, &elements));
        }
        Ok(reshaped(b, operands[0], &to))
    })
}

/// The dimensions of two shapes with as many elements, in the shortest runs that are known to have as many each.
fn matching_runs(ir: &Body, shapes: [&[Mixed]; 2]) -> [Vec<Vec<usize>>; 2] {
    let (mut runs, mut next) = ([Vec::new(), Vec::new()], [0, 0]);
    // What the open run has on each side that the other lacks.
    let (mut known, mut unknown, mut starts) = ([1i64; 2], [Vec::new(), Vec::new()], [0, 0]);
    loop {
        let has_more = |side: usize| next[side] < shapes[side].len();
        let is_behind =
            if unknown[0].is_empty() == unknown[1].is_empty() { known[1] < known[0] } else { unknown[1].is_empty() };
        let Some(side) = [usize::from(is_behind), usize::from(!is_behind)].into_iter().find(|&side| has_more(side))
        else {
            break;
        };
        match shapes[side][next[side]] {
            Mixed::Static(size) => known[side] = known[side].saturating_mul(size),
            size => match unknown[1 - side].iter().position(|&other| size.is_same(ir, other)) {
                Some(twin) => _ = unknown[1 - side].remove(twin),
                None => unknown[side].push(size),
            },
        }
        next[side] += 1;
        let has_both = (0..2).all(|side| shapes[side][starts[side]..next[side]].iter().any(|&size| size != 1.into()));
        if has_both && known[0] == known[1] && unknown.iter().all(Vec::is_empty) {
            (0..2).for_each(|side| runs[side].push((starts[side]..next[side]).collect::<Vec<_>>()));
            (known, starts) = ([1, 1], next);
        }
    }
    let has_rest = (0..2).any(|side| shapes[side][starts[side]..].iter().any(|&size| size != 1.into()));
    let is_own_run = has_rest && (0..2).all(|side| starts[side] < next[side]);
    for side in 0..2 {
        match runs[side].last_mut() {
            _ if is_own_run => runs[side].push((starts[side]..next[side]).collect()),
            Some(last) => last.extend(starts[side]..next[side]),
            None => {}
        }
    }
    runs
}

/// Collapses to the finest shape that both have in common, and expands from there.
pub fn reshaped(b: &mut Builder, source: Value, to: &[Mixed]) -> Value {
    let (from, ty) = (sizes(b, source), source.ty(b));
    if from.contains(&ZERO) || to.contains(&ZERO) {
        return empty(b, to, ty.element(b));
    }
    let [from_runs, to_runs] = matching_runs(b, [&from, to]);
    let shaped = |b: &mut Builder, tensor: Value, shape: &[i64]| tensor::cast_to(b, ty.with_shape(b.cx, shape), tensor);
    if from_runs.is_empty() {
        let source = shaped(b, source, &vec![1; from.len()]);
        let single = if from.is_empty() { source } else { tensor::collapse(b, source, &[]) };
        return if to.is_empty() { single } else { tensor::expand(b, single, &[], &vec![1.into(); to.len()]) };
    }
    let collapsed = if from.len() == from_runs.len() { source } else { tensor::collapse(b, source, &from_runs) };
    let run_size = |run: &Vec<usize>| run.iter().map(|&dim| to[dim].or_dynamic()).fold(1, terrace_ir::dynamic_mul);
    let collapsed = shaped(b, collapsed, &to_runs.iter().map(run_size).collect::<Vec<_>>());
    if to.len() == to_runs.len() { collapsed } else { tensor::expand(b, collapsed, &to_runs, to) }
}

pub fn slice(op: Slice, cv: &mut Converter) -> Result<()> {
    let ranges = [op.start_indices(cv), op.limit_indices(cv), op.strides(cv)].map(fixed);
    replace_with(*op, cv, |b, _, operands| sliced(b, operands[0], ranges, false))
}

/// As in `dynamic_slice`, a box that would stick out is moved as little as it takes to fit.
pub fn real_dynamic_slice(op: Op, cv: &mut Converter) -> Result<()> {
    replace_with(op, cv, |b, _, operands| {
        let [starts, limits, strides] = [1, 2, 3].map(|index| amounts(b, op, operands, index));
        sliced(b, operands[0], [starts?, limits?, strides?], true)
    })
}

fn sliced(
    b: &mut Builder,
    source: Value,
    [mut offsets, limits, strides]: [Vec<Mixed>; 3],
    moves: bool,
) -> Result<Value> {
    let mut counts = Vec::new();
    for (dim, whole) in sizes(b, source).into_iter().enumerate() {
        let span = limits[dim].minus(b, offsets[dim]);
        require_at_most(b, 0, span, "a slice ends before it starts")?;
        require_at_most(b, if moves { span } else { limits[dim] }, whole, "a slice ends after its operand")?;
        require_at_most(b, 1, strides[dim], "a slice's stride is not positive")?;
        if moves && offsets[dim] != ZERO {
            let (room, raised) = (whole.minus(b, span), sizes::greater(b, offsets[dim], 0));
            offsets[dim] = sizes::lesser(b, raised, room);
        }
        counts.push(sizes::quotient_up(b, span, strides[dim]));
    }
    if counts.contains(&ZERO) {
        return Ok(empty(b, &counts, source.ty(b).element(b)));
    }
    Ok(tensor::slice(b, source, &mixed::Slice { offsets, sizes: counts, strides }))
}

pub fn concatenate(op: Concatenate, cv: &mut Converter) -> Result<()> {
    replace_with(*op, cv, |b, element, operands| {
        let (joined, ty) = (op.dimension(b) as usize, op.result(b).ty(b));
        let is_shape = joined == 0 && element.is_int(b) && lists::is_short(b, ty);
        if is_shape && operands.iter().all(|&part| lists::is_at_hand(b, part)) {
            let elements: Values = operands.iter().flat_map(|&part| lists::elements(b, part)).collect();
            ensure!(ty.element_count(b) == Some(elements.len() as i64), "{MISMATCH}");
            return Ok(lists::list(b, ty.shape(b.cx), &elements));
        }
        let parts: Vec<Vec<Mixed>> = operands.iter().map(|&part| sizes(b, part)).collect();
        let (mut whole, mut starts) = (parts[0].clone(), vec![ZERO]);
        for part in &parts[1..] {
            starts.push(whole[joined]);
            for (dim, size) in whole.iter_mut().enumerate() {
                *size = if dim == joined { size.plus(b, part[dim]) } else { agreed(b, *size, part[dim], MISMATCH)? };
            }
        }
        let mut result = empty(b, &whole, element);
        for ((&part, sizes), start) in operands.iter().zip(parts).zip(starts).filter(|_| !whole.contains(&ZERO)) {
            if sizes[joined] != ZERO {
                let mut place = mixed::Slice::at_origin(sizes);
                place.offsets[joined] = start;
                let part = tensor::cast_to(b, part.ty(b).with_shape(b, &place.shape()), part);
                result = tensor::insert_into(b, part, result, &place);
            }
        }
        Ok(result)
    })
}
