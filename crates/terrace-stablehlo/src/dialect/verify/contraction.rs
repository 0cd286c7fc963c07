//! `dot_general` and `convolution`.

use super::window::Window;
use super::{distinct_dims, named, one_each, result_has_shape, shape_of, sizes_at};
use crate::dialect::{ConvDimensions, Convolution, DotAlgorithm, DotGeneral, DynamicConv, Precision, other_dims};
use terrace_ir::prelude::*;
use terrace_ir::{compatible_shapes, compatible_sizes, dynamic_mul};

pub fn precisions(config: &Option<Vec<Precision>>) -> Result<()> {
    ensure!(config.as_ref().is_none_or(|config| config.len() <= 2), "needs at most one precision for each operand");
    Ok(())
}

pub fn dot_general(op: DotGeneral, ir: &Body) -> Result<()> {
    result_has_shape(*op, ir, &dot_shape(op, ir)?)
}

pub fn dot_shape(op: DotGeneral, ir: &Body) -> Result<Vec<i64>> {
    let (numbers, lhs, rhs) = (op.dot_dimension_numbers(ir), shape_of(ir, op.lhs(ir)), shape_of(ir, op.rhs(ir)));
    let batches = numbers.lhs_batching_dimensions(ir).len();
    ensure!(
        batches == numbers.rhs_batching_dimensions(ir).len(),
        "needs as many batching dimensions on each side (C1)"
    );
    let left = [numbers.lhs_batching_dimensions(ir), numbers.lhs_contracting_dimensions(ir)].concat();
    let right = [numbers.rhs_batching_dimensions(ir), numbers.rhs_contracting_dimensions(ir)].concat();
    ensure!(left.len() == right.len(), "needs as many contracting dimensions on each side (C2)");
    let paired_left = sizes_at(lhs, distinct_dims("those of its lhs (C3, C5, C6)", &left, lhs.len())?);
    let paired_right = sizes_at(rhs, distinct_dims("those of its rhs (C4, C7, C8)", &right, rhs.len())?);
    ensure!(
        compatible_shapes(&paired_left, &paired_right),
        "needs the dimensions that it pairs to be of equal sizes (C9, C10)"
    );
    precisions(&op.precision_config(ir))?;
    if op.algorithm(ir).is_some() {
        let all_default =
            op.precision_config(ir).into_iter().flatten().all(|precision| precision == Precision::Default);
        ensure!(all_default, "takes either an algorithm or precisions (C21)");
    }
    let free = [sizes_at(lhs, other_dims(lhs.len(), &left)), sizes_at(rhs, other_dims(rhs.len(), &right))];
    Ok([&paired_left[..batches], &free[0], &free[1]].concat())
}

pub fn dot_algorithm(algorithm: DotAlgorithm, cx: &Context) -> Result<()> {
    use FloatKind::{BF16, F16, F32, F64, TF32};
    let (components, steps) = (
        [algorithm.lhs_component_count(cx), algorithm.rhs_component_count(cx)],
        algorithm.num_primitive_operations(cx),
    );
    ensure!(
        components.iter().all(|&count| count > 0) && steps > 0,
        "an algorithm's counts must be positive (C22, C23, C24)"
    );
    let types = [algorithm.lhs_precision_type(cx), algorithm.rhs_precision_type(cx), algorithm.accumulation_type(cx)];
    let is_known = match (types.map(|ty| ty.float_kind(cx)), steps) {
        ([Some(lhs), Some(rhs), Some(F32)], 1) if lhs.width() == 8 && rhs.width() == 8 => true,
        ([lhs, rhs, _], _) if lhs != rhs || algorithm.allow_imprecise_accumulation(cx) => false,
        ([Some(BF16), _, Some(F32)], 1 | 3 | 6 | 9)
        | ([Some(TF32), _, Some(F32)], 1 | 3)
        | ([Some(F16), _, Some(F32)], 1) => true,
        ([Some(factors @ (F16 | BF16 | F32 | F64)), _, Some(sum)], 1) => factors == sum,
        _ => false,
    };
    ensure!(is_known && components == [1, 1], "no hardware is known to have this algorithm");
    Ok(())
}

pub fn convolution(op: Convolution, ir: &Body) -> Result<()> {
    result_has_shape(*op, ir, &convolution_shape(op, ir)?)
}

pub fn convolution_shape(op: Convolution, ir: &Body) -> Result<Vec<i64>> {
    convolved_shape(*op, ir, op.dimension_numbers(ir), [op.feature_group_count(ir), op.batch_group_count(ir)])
}

pub fn dynamic_conv(op: DynamicConv, ir: &Body) -> Result<()> {
    let (layouts, groups) = (op.dimension_numbers(ir), [op.feature_group_count(ir), op.batch_group_count(ir)]);
    let mut shape = convolved_shape(*op, ir, layouts, groups)?;
    let spatial = &layouts.output(ir)[2..];
    ensure!(
        shape_of(ir, op.padding(ir)) == [spatial.len() as i64, 2],
        "needs {}x2 numbers as its padding (C4)",
        spatial.len()
    );
    spatial.iter().for_each(|&dim| shape[dim as usize] = DYNAMIC);
    result_has_shape(*op, ir, &shape)
}

fn convolved_shape(
    op: Op,
    ir: &Body,
    layouts: ConvDimensions,
    [feature_groups, batch_groups]: [i64; 2],
) -> Result<Vec<i64>> {
    let [lhs, rhs] = [0, 1].map(|side| shape_of(ir, op.operand(ir, side)));
    ensure!(lhs.len() == rhs.len(), "needs an input and a kernel of one rank (C1)");
    let positions = |layout: &[i64]| {
        one_each("each layout (C12, C17, C19)", layout, lhs.len().max(2))?;
        distinct_dims("a layout (C13, C18, C20)", layout, lhs.len())
    };
    let (input, kernel) = (sizes_at(lhs, positions(layouts.input(ir))?), sizes_at(rhs, positions(layouts.kernel(ir))?));
    ensure!(feature_groups > 0 && batch_groups > 0, "needs positive group counts (C21, C22)");
    ensure!(feature_groups == 1 || batch_groups == 1, "can group its features or its batch, but not both (C23)");
    let divides = |size: i64, groups: i64| size == DYNAMIC || size % groups == 0;
    ensure!(divides(input[0], batch_groups), "cannot make {batch_groups} groups of a batch of {} (C10)", input[0]);
    let features_match =
        divides(input[1], feature_groups) && compatible_sizes(input[1], dynamic_mul(kernel[0], feature_groups));
    ensure!(
        features_match,
        "needs {feature_groups} times as many features in its input as its kernel takes (C11, C14)"
    );
    ensure!(
        divides(kernel[1], feature_groups * batch_groups),
        "cannot share {} output features among its groups (C15, C16)",
        kernel[1]
    );
    if let Some(reversal) = named::<BoolArray>(op, ir, "window_reversal").filter(|reversal| !reversal.is_empty()) {
        one_each("its reversal (C9)", reversal, lhs.len() - 2)?;
    }
    precisions(&named::<ArrayOf<Precision>>(op, ir, "precision_config"))?;
    let mut sizes = vec![if input[0] == DYNAMIC { DYNAMIC } else { input[0] / batch_groups }, kernel[1]];
    for (window, &size) in Window::of_convolution(op, ir, layouts)?.iter().zip(&input[2..]) {
        ensure!(window.size != 0, "cannot have an empty window");
        sizes.push(window.places(size)?);
    }
    super::quantized::convolution(op, ir, layouts)?;
    let mut shape = sizes.clone();
    positions(layouts.output(ir))?.into_iter().zip(sizes).for_each(|(dim, size)| shape[dim] = size);
    Ok(shape)
}
