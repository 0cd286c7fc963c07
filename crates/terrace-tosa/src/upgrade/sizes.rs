//! Shapes, paddings and windows.

use super::numeric::{build_zero_point, take_zero_points};
use super::{append_operands, number_type, rename, take, take_integer, take_integers};
use crate::dialect::constants::{build_shape, constant_integers};
use crate::dialect::types::{is_unsigned, shape_of, sizes_of, stored_element};
use crate::dialect::window::{Window, known};
use crate::dialect::*;
use crate::passes::reshaped;
use terrace_ir::prelude::*;

pub fn lists_to_shapes(op: Op, b: &mut Builder, names: &[&str]) -> Result<()> {
    if op.operands(b).len() == 1 {
        for name in names {
            let numbers = take_integers(op, b, name)?;
            let shape = build_shape(b, &numbers);
            append_operands(op, b, &[shape]);
        }
    }
    Ok(())
}

/// Sets the operands, and erases the constant `old` if it is then unused.
fn set_operands_without(op: Op, ir: &mut Body, operands: &[Value], old: Value) {
    op.set_operands(ir, operands);
    if let Some(constant) = old.defining_op(ir).filter(|_| old.is_unused(ir)) {
        constant.erase(ir);
    }
}

pub fn transpose(op: Op, b: &mut Builder) -> Result<()> {
    let &[input, old] = op.operands(b) else { return Ok(()) };
    let perms = constant_integers(b, old).filter(|perms| perms.iter().all(|&dim| i32::try_from(dim).is_ok()));
    let perms = I32Array::make(b.cx, &perms.ok_or_else(|| error!("its 'perms' must now be constant dimensions"))?);
    op.set_attr(b, "perms", perms);
    set_operands_without(op, b, &[input], old);
    Ok(())
}

pub fn pad(op: Op, b: &mut Builder) -> Result<()> {
    let &[input, old, ref given @ ..] = op.operands(b) else { return Ok(()) };
    let (given, element) = (given.first().copied(), input.ty(b).element(b));
    let widths = constant_integers(b, old).ok_or_else(|| error!("its 'padding' must now be constant"));
    let padding = if old.ty(b).is_tensor(b) { build_shape(b, &widths?) } else { old };
    let separate = take(op, b, "input_zp").and_then(|attr| attr.as_i64(b));
    let zero_point = separate.unwrap_or(take_zero_points(op, b, &["input_zp"])?[0]);
    let filler = match given {
        Some(given) if shape_of(b, given) == Some(&[]) && given.ty(b).is_tensor(b) => reshaped(b, given, &[1]),
        Some(given) => given,
        None => {
            let stored = number_type(b, input)?;
            let filler = build_zero_point(b, stored, zero_point, is_unsigned(b, stored))?;
            let ty = Type::tensor(b, &[1], element);
            filler.set_type(b, ty);
            filler
        }
    };
    set_operands_without(op, b, &[input, padding, filler], old);
    Ok(())
}

/// Returns the `conv2d`, in its own old form.
pub fn fully_connected(op: Op, b: &mut Builder) -> Result<Op> {
    let &[input, weight, bias] = op.operands(b) else { bail!("it needs an input, weights and a bias") };
    let (output, is_matrix) = (op.result(b, 0), |value: Value| {
        value.ty(b).is_tensor(b) && shape_of(b, value).is_none_or(|shape| shape.len() == 2)
    });
    ensure!([input, weight, output].into_iter().all(is_matrix), "its input, weights and result must have rank 2");
    let ([batch, depth], [filters, weight_depth], [rows, columns]) =
        (sizes_of(b, input), sizes_of(b, weight), sizes_of(b, output));
    let (batch, ty) = (infer::either(batch, rows), output.ty(b));
    let (Some(depth), Some(filters)) =
        (known(infer::either(depth, weight_depth)), known(infer::either(filters, columns)))
    else {
        bail!("all its sizes but that of the batch must be static");
    };
    let operands = [reshaped(b, input, &[batch, 1, 1, depth]), reshaped(b, weight, &[filters, 1, 1, depth]), bias];
    op.set_operands(b, &operands);
    for (name, numbers) in [("pad", &[0; 4][..]), ("stride", &[1; 2]), ("dilation", &[1; 2])] {
        let numbers = I64Array::make(b.cx, numbers);
        op.set_attr(b, name, numbers);
    }
    let conv = rename::<Conv2d>(op, b);
    let pixels = conv.result(b, 0);
    let image = Type::tensor(b, &[batch, 1, 1, filters], ty.element(b));
    pixels.set_type(b, image);
    b.point = Point::after(b, conv);
    let shape = build_shape(b, &[batch, filters]);
    let result = reshape(b, ty, pixels, shape);
    pixels.replace_uses_if(b, result, |ir, used| Some(used.user(ir)) != result.defining_op(ir));
    Ok(conv)
}

/// A window used to be able to stop short of the end, and the result's type had the last word on its size. Now the
/// padding must be exact, and what is left of the input is cut off first.
pub fn windows(op: Op, b: &mut Builder) -> Result<()> {
    take(op, b, "out_shape");
    let (input, is_transposed) = (op.operand(b, 0), op.is::<TransposeConv2d>(b));
    let mut windows = Window::of(b, op);
    let Some(shape) = input.ty(b).ranked_shape(b.cx).filter(|shape| shape.len() == windows.len() + 2) else {
        return Ok(());
    };
    let (declared, mut kept) = (op.result(b, 0).ty(b).ranked_shape(b.cx).unwrap_or_default(), shape.to_vec());
    let name = if is_transposed { "out_pad" } else { "pad" };
    let is_sane = |window: &Window| {
        window.stride > 0 && window.size > 0 && window.pad.iter().all(|pad| pad.unsigned_abs() < 1 << 32)
    };
    if !windows.iter().all(is_sane)
        || op.attr(b, name).and_then(|pad| pad.get::<I64Array>(b)).map(<[i64]>::len) != Some(2 * windows.len())
    {
        return Ok(());
    }
    for (window, dim) in windows.iter_mut().zip(1..) {
        if is_transposed {
            let (full, wanted) = (window.transposed_output(shape[dim]), declared.get(dim).copied().and_then(known));
            window.pad[1] = full
                .zip(wanted)
                .map_or(window.pad[1], |(full, wanted)| window.pad[1].saturating_add(wanted.saturating_sub(full)));
        } else if let Some(travel) = window.travel(shape[dim]).filter(|&travel| travel > 0 && window.pad[1] >= 0) {
            let spare = travel % window.stride;
            kept[dim] -= (spare - window.pad[1]).max(0);
            window.pad[1] = (window.pad[1] - spare).max(0);
            ensure!(kept[dim] > 0, "its window sees only padding");
        }
    }
    let pad = I64Array::make(b.cx, &windows.iter().flat_map(|window| window.pad).collect::<Vec<_>>());
    op.set_attr(b, name, pad);
    if kept != shape {
        let (ty, start, size) =
            (input.ty(b).with_shape(b, &kept), build_shape(b, &vec![0; kept.len()]), build_shape(b, &kept));
        let cut = slice(b, ty, input, start, size);
        op.set_operand(b, 0, cut);
    }
    Ok(())
}

/// The most parts that a pixel can be divided into.
const FINEST_SHIFT: i64 = 11;

pub fn resize(op: Op, b: &mut Builder) -> Result<()> {
    if op.operands(b).len() > 1 || op.attr(b, "output_size").is_none() {
        return lists_to_shapes(op, b, &["scale", "offset", "border"]);
    }
    // Until MLIR 15, samples were a stride apart, which was a float or else in units of `2 ^ -shift`.
    let input = op.operand(b, 0);
    let (sizes, mut shift) = (take_integers(op, b, "output_size")?, take_integer(op, b, "shift")?);
    let mut steps = [take_integers(op, b, "stride")?, take_integers(op, b, "offset")?].concat();
    let floats = ["stride_fp", "offset_fp"]
        .map(|name| take(op, b, name).and_then(|attr| attr.get::<ArrayOf<F32>>(b)).unwrap_or_default());
    if shift == 0 {
        ensure!(
            stored_element(b, input).is_float(b)
                || op.attr(b, "mode") == Some(ResizeMode::make(b, ResizeMode::NearestNeighbor)),
            "it interpolates integers with a 'shift' of 0"
        );
        let scaled = |shift: i64| floats.concat().into_iter().map(move |number| number * f64::from(1 << shift));
        shift =
            (0..=FINEST_SHIFT).find(|&shift| scaled(shift).all(|number| number.fract() == 0.0)).ok_or_else(|| {
                error!(
                    "its 'stride_fp' and 'offset_fp' are not multiples of 1/2048, so no 'scale' gives the same samples"
                )
            })?;
        steps = scaled(shift).map(|number| number as i64).collect();
    }
    let [_, height, width, _] = sizes_of(b, input);
    let is_small = |number: &i64| i32::try_from(*number).is_ok();
    ensure!((0..=FINEST_SHIFT).contains(&shift), "its 'shift' must be from 0 to {FINEST_SHIFT}");
    ensure!(
        steps.len() == 4 && sizes.len() == 2 && steps.iter().chain(&sizes).all(is_small),
        "it needs two strides, offsets and sizes of 32 bits"
    );
    ensure!([height, width].iter().all(is_small), "the height and width of its input must be static");
    let border = |axis: usize, input: i64| (sizes[axis] - 1) * steps[axis] + steps[2 + axis] - ((input - 1) << shift);
    let lists: [&[i64]; 3] =
        [&[1 << shift, steps[0], 1 << shift, steps[1]], &steps[2..], &[border(0, height), border(1, width)]];
    let shapes = lists.map(|numbers| build_shape(b, numbers));
    append_operands(op, b, &shapes);
    Ok(())
}
