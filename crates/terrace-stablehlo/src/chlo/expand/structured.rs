//! `top_k`, `scan` and `ragged_dot`.

use super::{finish, ranked_operands};
use crate::chlo::{RaggedDot, Scan, TopK};
use crate::dialect::{self as hlo, CompareType, Direction, DotDimensions, other_dims};
use crate::term::{Sheet, Term, integers, iota_like, joined, size_of, with_regions};
use terrace_ir::prelude::*;
use terrace_rewrite::Converter;

fn scalar(cx: &Context, element: Type) -> Type {
    Type::tensor(cx, &[], element)
}

/// A stable sort of the elements with their positions, and a slice.
pub fn top_k(op: TopK, cv: &mut Converter) -> Result<()> {
    let (cx, operand, count) = (cv.cx, ranked_operands(*op, cv)?[0], op.k(cv));
    let (ty, last) = (operand.ty(cv), operand.ty(cv).rank(cv) - 1);
    let tensors = [operand, iota_like(cv, operand, Type::I32, last)];
    let (types, arguments) =
        (cv.types_of(&tensors), [ty.element(cx), ty.element(cx), Type::I32, Type::I32].map(|ty| scalar(cx, ty)));
    let attrs = [("dimension", I64::make(cx, last as i64)), ("is_stable", Attr::TRUE)];
    let sorted = with_regions::<hlo::Sort>(cv, (&tensors, &types), &attrs, &arguments, |b, _, x| {
        let is_greater = hlo::Compare::build(b, scalar(cx, Type::I1), x[0], x[1], Direction::Gt);
        if ty.element(cx).is_float(cx) {
            is_greater.set_compare_type(b, CompareType::Totalorder);
        }
        is_greater.results(b)
    });
    let (shape, zeros, ones) = ([&ty.shape(cx)[..last], &[count]].concat(), vec![0; last + 1], vec![1; last + 1]);
    let leading = |tensor: Value| {
        if !shape.contains(&DYNAMIC) {
            return hlo::slice(cv, tensor, &zeros, &shape, &ones);
        }
        let mut limits: Values = (0..last).map(|dim| size_of(cv, tensor, dim)).collect();
        limits.push(integers(cv, Type::I32, &[1], &[count]));
        let [starts, strides] =
            [&zeros, &ones].map(|numbers| integers(cv, Type::I32, &[numbers.len() as i64], numbers));
        let (limits, ty) = (joined(cv, &limits), tensor.ty(cv).with_shape(cx, &shape));
        hlo::real_dynamic_slice(cv, ty, tensor, starts, limits, strides)
    };
    let results: Values = sorted.into_iter().map(leading).collect();
    finish(*op, cv, &results)
}

fn require_static(ir: &Body, op: Op) -> Result<()> {
    let types = [op.operand_types(ir), op.result_types(ir)].concat();
    ensure!(
        types.iter().all(|ty| ty.has_static_shape(ir)),
        "it needs static shapes: run stablehlo-refine-shapes first"
    );
    Ok(())
}

fn zero_of(b: &mut Builder, ty: Type) -> Value {
    let no = hlo::constant(b, Attr::FALSE.splat(b.cx, ty.with_element(b.cx, Type::I1)));
    hlo::convert(b, ty, no)
}

/// A loop that carries a counter, the outputs so far, and what the body carries.
pub fn scan(op: Scan, cv: &mut Converter) -> Result<()> {
    require_static(cv, *op)?;
    let (cx, along, [inputs, inits]) =
        (cv.cx, op.dimension(cv) as usize, [op.inputs(cv), op.inits(cv)].map(|group| cv.values(&group)));
    let (stacks, body, is_reverse) =
        (cv.types_of(&op.outputs(cv)), op.body(cv).entry(cv), op.is_reverse(cv) == Some(true));
    let length = inputs.first().map_or_else(|| stacks[0], |input| input.ty(cv)).shape(cx)[along];
    let zero = integers(cv, Type::I64, &[], &[0]);
    let initial: Values = [zero].into_iter().chain(stacks.iter().map(|&ty| zero_of(cv, ty))).chain(inits).collect();
    if length == 0 {
        return finish(*op, cv, &initial[1..]);
    }
    let types = cv.types_of(&initial);
    let results = with_regions::<hlo::While>(cv, (&initial, &types), &[], &types, |b, region, carried| {
        let [one, last] = [1, length - 1].map(|number| integers(b, Type::I64, &[], &[number]));
        if region == 0 {
            return [hlo::compare(b, scalar(cx, Type::I1), carried[0], last, Direction::Le)].into_iter().collect();
        }
        let step = if is_reverse { hlo::subtract(b, last, carried[0]) } else { carried[0] };
        let place = |ty: Type| -> (Values, Vec<i64>) {
            let part = |(dim, &size): (usize, &i64)| if dim == along { (step, 1) } else { (zero, size) };
            ty.shape(cx).iter().enumerate().map(part).unzip()
        };
        let take = |&input: &Value| {
            let (starts, mut sizes) = place(input.ty(b));
            let slice = hlo::dynamic_slice(b, input, &starts, &sizes);
            sizes.remove(along);
            hlo::reshape(b, input.ty(b).with_shape(cx, &sizes), slice)
        };
        let arguments: Values = inputs.iter().map(take).chain(carried[1 + stacks.len()..].iter().copied()).collect();
        let mut given = b.copy_block_body(body, &arguments);
        for ((slice, &stack), &ty) in given.iter_mut().zip(&carried[1..]).zip(&stacks) {
            let (starts, sizes) = place(ty);
            let update = hlo::reshape(b, ty.with_shape(cx, &sizes), *slice);
            *slice = hlo::dynamic_update_slice(b, stack, update, &starts);
        }
        [hlo::add(b, carried[0], one)].into_iter().chain(given).collect()
    });
    finish(*op, cv, &results[1..])
}

fn sum_region(b: &mut Builder, _: usize, x: &[Value]) -> Values {
    [hlo::add(b, x[0], x[1])].into_iter().collect()
}

/// `tensor`, but zero where the position along `ragged` is not in the group along `group`. The dimensions of
/// `group_sizes` before its last are `outer`.
fn masked(b: &mut Builder, tensor: Value, group_sizes: Value, outer: &[i64], group: usize, ragged: usize) -> Value {
    let (cx, ty, sizes_type) = (b.cx, tensor.ty(b), group_sizes.ty(b).with_element(b, Type::I64));
    let (rank, count) = (sizes_type.rank(cx), ty.shape(cx)[group].max(1));
    let (sizes, zero) = (hlo::convert(b, sizes_type, group_sizes), integers(b, Type::I64, &[], &[0]));
    let padding =
        (0..2 * rank).map(|place| Attr::int(cx, Type::I64, if place == 2 * rank - 2 { count - 1 } else { 0 }));
    let attrs = [
        ("window_dimensions", I64Array::make(cx, &[vec![1; rank - 1], vec![count]].concat())),
        ("padding", Attr::dense_elements(cx, Type::tensor(cx, &[rank as i64, 2], Type::I64), padding)),
    ];
    let ends =
        with_regions::<hlo::ReduceWindow>(b, (&[sizes, zero], &[sizes_type]), &attrs, &[zero.ty(b); 2], sum_region)[0];
    let dims = [&outer[..rank - 1], &[group as i64]].concat();
    let [sizes, ends] =
        [sizes, ends].map(|bound| hlo::broadcast_in_dim(b, ty.with_element(cx, Type::I64), bound, &dims));
    let (position, nothing, point) = (iota_like(b, tensor, Type::I64, ragged), zero_of(b, ty), b.point);
    let sheet = Sheet::new(b.at(point));
    let [sizes, ends, position, tensor, nothing] =
        [sizes, ends, position, tensor, nothing].map(|value| Term::new(&sheet, value));
    nothing.unless(position.at_least(ends - sizes) & position.below(ends), tensor).value
}

/// Every group is multiplied with all of the ragged dimension, and what is not its own is masked.
pub fn ragged_dot(op: RaggedDot, cv: &mut Converter) -> Result<()> {
    require_static(cv, *op)?;
    let (cx, operands, ty, dims) = (cv.cx, cv.operands(*op), op.result(cv).ty(cv), op.ragged_dot_dimension_numbers(cv));
    let [lhs, rhs, group_sizes] = [0, 1, 2].map(|index| operands[index]);
    let (batching, contracting) = (dims.lhs_batching_dimensions(cx), dims.lhs_contracting_dimensions(cx));
    let (rhs_batching, rhs_contracting) = (dims.rhs_batching_dimensions(cx), dims.rhs_contracting_dimensions(cx));
    let numbers = DotDimensions::new(cx, batching, rhs_batching, contracting, rhs_contracting);
    let (ragged, lhs_shape, rhs_shape) =
        (dims.lhs_ragged_dimensions(cx)[0], lhs.ty(cv).shape(cx), rhs.ty(cv).shape(cx));
    let (free, count) = (
        other_dims(lhs_shape.len(), &[batching, contracting].concat()),
        group_sizes.ty(cv).shape(cx).last().copied().unwrap_or(0),
    );
    let result = if batching.contains(&ragged) {
        hlo::dot_general(cv, ty, lhs, rhs, numbers)
    } else if contracting.contains(&ragged) {
        // The groups become one more dimension of `lhs`, its first.
        let shifted = |dims: &[i64]| dims.iter().map(|dim| dim + 1).collect::<Vec<_>>();
        let stacked = lhs.ty(cv).with_shape(cx, &[&[count], lhs_shape].concat());
        let stacked = hlo::broadcast_in_dim(cv, stacked, lhs, &(1..=lhs_shape.len() as i64).collect::<Vec<_>>());
        let stacked =
            masked(cv, stacked, group_sizes, &shifted(&[batching, contracting].concat()), 0, ragged as usize + 1);
        let numbers = DotDimensions::new(cx, &shifted(batching), rhs_batching, &shifted(contracting), rhs_contracting);
        let (mut shape, mut order) = (ty.shape(cx).to_vec(), (0..ty.rank(cx) as i64).collect::<Vec<_>>());
        shape[..=batching.len()].rotate_left(1);
        order[..=batching.len()].rotate_right(1);
        let products = hlo::dot_general(cv, ty.with_shape(cx, &shape), stacked, rhs, numbers);
        hlo::transpose(cv, products, &order)
    } else {
        let rhs_free = other_dims(rhs_shape.len(), &[rhs_batching, rhs_contracting].concat());
        let place = |dims: &[usize], dim: i64| dims.iter().take_while(|&&other| (other as i64) < dim).count();
        let group = batching.len() + free.len() + place(&rhs_free, dims.rhs_group_dimensions(cx)[0]);
        let mut shape = ty.shape(cx).to_vec();
        shape.insert(group, count);
        let products = hlo::dot_general(cv, ty.with_shape(cx, &shape), lhs, rhs, numbers);
        let outer: Vec<i64> = (0..shape.len() as i64).collect();
        let products = masked(cv, products, group_sizes, &outer, group, batching.len() + place(&free, ragged));
        let (zero, attrs) =
            (zero_of(cv, scalar(cx, ty.element(cx))), [("dimensions", I64Array::make(cx, &[group as i64]))]);
        let arguments = [zero.ty(cv); 2];
        with_regions::<hlo::Reduce>(cv, (&[products, zero], &[ty]), &attrs, &arguments, sum_region)[0]
    };
    finish(*op, cv, &[result])
}
