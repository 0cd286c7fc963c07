//! Convolutions, pools and resizes.

use super::super::types::sizes_of;
use super::super::window::{Sampling, Window, known};
use super::super::*;
use super::*;

/// The size of a spatial dimension of the input and of the output.
fn spatial(ir: &Body, op: Op, axis: usize) -> [i64; 2] {
    [op.operand(ir, 0), op.result(ir, 0)].map(|image| shape_of(ir, image).map_or(DYNAMIC, |shape| shape[axis + 1]))
}

fn expect_size(axis: usize, expected: Option<i64>, given: i64) -> Result<()> {
    let expected = expected.unwrap_or(given);
    ensure!(
        given == DYNAMIC || expected == given,
        "must give the size {expected} along dimension {}, not {given}",
        axis + 1
    );
    Ok(())
}

fn windows(op: Op, ir: &Body) -> Result<()> {
    for (axis, window) in Window::of(ir, op).into_iter().enumerate() {
        let [input, output] = spatial(ir, op, axis);
        ensure!(window.stride >= 1 && window.dilation >= 1, "needs strides and dilations of at least 1");
        if op.is::<TransposeConv2d>(ir) {
            let fits = known(window.size).is_none_or(|size| window.pad.iter().all(|&pad| pad > -size));
            ensure!(fits, "cannot cut as much as the kernel's size off its result");
            expect_size(axis, window.transposed_output(input), output)?;
            continue;
        }
        ensure!(window.pad.iter().all(|&pad| pad >= 0), "cannot have a negative padding");
        if let Some(travel) = window.travel(input).filter(|_| op.result(ir, 0).ty(ir).is_ranked(ir)) {
            let stride = window.stride;
            ensure!(
                travel % stride == 0,
                "moves its window by {travel} along dimension {}, which is no multiple of the stride {stride}",
                axis + 1
            );
        }
        expect_size(axis, window.output(input), output)?;
    }
    Ok(())
}

pub fn pool(op: Op, ir: &Body) -> Result<()> {
    for window in Window::of(ir, op) {
        ensure!(window.size >= 1, "needs a kernel of at least 1");
        ensure!(window.pad.iter().all(|&pad| pad < window.size), "needs less padding than the size of its kernel");
    }
    windows(op, ir)
}

fn accumulator(ir: &Body, op: Op, allowed: &[Type]) -> Result<()> {
    let (given, input) =
        (op.attr(ir, "acc_type").and_then(|attr| attr.as_type(ir)), stored_element(ir, op.operand(ir, 0)));
    ensure!(
        given.is_some_and(|given| allowed.contains(&given)),
        "needs an 'acc_type' among ({}) for {}",
        ir.show_types(allowed),
        input.show(ir)
    );
    Ok(())
}

fn float_accumulator(ir: &Body, op: Op) -> Result<()> {
    match stored_element(ir, op.operand(ir, 0)) {
        Type::F16 => accumulator(ir, op, &[Type::F16, Type::F32]),
        Type::BF16 | Type::F32 => accumulator(ir, op, &[Type::F32]),
        _ => Ok(()),
    }
}

pub fn average(op: Op, ir: &Body) -> Result<()> {
    if stored_element(ir, op.operand(ir, 0)).is_int(ir) {
        accumulator(ir, op, &[Type::I32])?;
    }
    float_accumulator(ir, op)?;
    unary_zero_points(op, ir)
}

pub fn convolution(op: Op, ir: &Body) -> Result<()> {
    let ([input, weight, bias], output) =
        ([0, 1, 2].map(|index| stored_element(ir, op.operand(ir, index))), op.result(ir, 0));
    let is_f8 = |ty: Type| ty.is_float(ir) && matches!(&*ty.show(ir), "f8E5M2" | "f8E4M3FN");
    if bias.is_float(ir) && stored_element(ir, output).is_float(ir) {
        same_elements(ir, op.operand(ir, 2), output)?;
    }
    if is_f8(input) || is_f8(weight) {
        same_elements(ir, op.operand(ir, 0), op.operand(ir, 1))?;
        accumulator(ir, op, &[Type::F16])?;
    }
    ensure!(input.is_float(ir) == weight.is_float(ir), "needs its input and its weights both to be floats, or neither");
    zero_point(ir, op.operand(ir, 0), op.operand(ir, 3))?;
    zero_point(ir, op.operand(ir, 1), op.operand(ir, 4))?;
    match int_width(ir, input) {
        Some(8) => accumulator(ir, op, &[Type::I32])?,
        Some(16) => accumulator(ir, op, &[Type::int(ir, 48)])?,
        _ => float_accumulator(ir, op)?,
    }
    windows(op, ir)?;
    let ([biases], channels) =
        (sizes_of(ir, op.operand(ir, 2)), shape_of(ir, output).and_then(|shape| shape.last().copied()));
    same_size(
        "number of biases and of channels",
        &[if biases == 1 { DYNAMIC } else { biases }, channels.unwrap_or(DYNAMIC)],
    )
    .map(drop)
}

pub fn resize(op: Resize, ir: &Body) -> Result<()> {
    let is_positive =
        constants::known_shape(ir, op.scale(ir)).is_none_or(|scale| scale.iter().all(|&number| number > 0));
    ensure!(is_positive, "needs the numbers of its scale to be positive");
    for (axis, sampling) in Sampling::of(ir, op).into_iter().flatten().enumerate() {
        // An input of size 1 is broadcast to any size.
        let [input, output] = spatial(ir, *op, axis);
        if let Some(span) = sampling.span(input).filter(|_| input != 1 && op.output(ir).ty(ir).is_ranked(ir)) {
            ensure!(
                span % sampling.denominator == 0,
                "spans {span} along dimension {}, which is no multiple of the scale's denominator",
                axis + 1
            );
            expect_size(axis, sampling.output(input), output)?;
        }
    }
    Ok(())
}
