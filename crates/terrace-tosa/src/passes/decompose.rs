//! Convolutions in terms of simpler TOSA ops.

use super::reshaped;
use crate::dialect::constants::{build_one, build_shape, is_all_zeros};
use crate::dialect::types::sizes_of;
use crate::dialect::window::Window;
use crate::dialect::*;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, Rewriter, pass, patterns};

pass! {
    /// Turns a depthwise convolution of one pixel into a product, and a transposed convolution into a plain one.
    ///
    /// It takes those of static shape whose elements are plain integers or floats.
    pub static DECOMPOSE = "tosa-optional-decompositions" on functions, run
}

fn run(pass: &mut PassContext) -> Result<()> {
    pass.apply(patterns![DepthwiseConv2d => pixelwise, TransposeConv2d => transposed])
}

/// Whether the op has small static sizes that fit together, and signed integers or floats.
fn is_plain(ir: &Body, op: Op) -> bool {
    let (result, elements) = (op.result(ir, 0).ty(ir), |index: usize| op.operand(ir, index).ty(ir).element(ir));
    let is_small = |ty: &Type| ty.element_count(ir).is_some_and(|count| count < 1 << 31);
    let is_number =
        |ty: Type| ty.element(ir).is_signless_int(ir) && ty.element(ir) != Type::I1 || ty.element(ir).is_float(ir);
    op.operand_types(ir).iter().chain([&result]).all(|ty| is_small(ty) && is_number(*ty))
        && infer::result_shape(ir, op, 0).as_deref() == Some(result.shape(ir))
        && Window::of(ir, op)
            .iter()
            .all(|window| window.stride < 1 << 15 && window.pad.iter().all(|pad| pad.unsigned_abs() < 1 << 31))
        && elements(2) == result.element(ir)
        && elements(0).is_float(ir) == result.element(ir).is_float(ir)
}

fn padded(b: &mut Builder, value: Value, widths: [[i64; 2]; 2], filler: Value) -> Value {
    let [n, h, w, c] = sizes_of(b, value);
    let ty = value.ty(b).with_shape(b.cx, &[n, h + widths[0][0] + widths[0][1], w + widths[1][0] + widths[1][1], c]);
    let padding = build_shape(b, &[[0, 0], widths[0], widths[1], [0, 0]].concat());
    pad(b, ty, value, padding, filler)
}

fn permuted(b: &mut Builder, value: Value, shape: [i64; 6], perms: [i64; 6], joined: [i64; 4]) -> Value {
    let (split, ty) = (reshaped(b, value, &shape), value.ty(b).with_shape(b.cx, &perms.map(|dim| shape[dim as usize])));
    let moved = transpose(b, ty, split, &perms);
    reshaped(b, moved, &joined)
}

fn replace_with_biased(op: Op, b: &mut Builder, sums: Value) {
    let (bias, ty) = (op.operand(b, 2), sums.ty(b));
    let bias = reshaped(b, bias, &[1, 1, 1, sizes_of::<1>(b, bias)[0]]);
    let result = add(b, ty, sums, bias);
    op.replace(b, &[result]);
}

fn pixelwise(op: DepthwiseConv2d, rw: &mut Rewriter) -> Option<()> {
    let ([1, 1, channels, multiple], [1, 1]) = (sizes_of(rw, op.weight(rw)), op.stride(rw)) else { return None };
    (is_plain(rw, *op) && sizes_of::<4>(rw, op.input(rw))[3] == channels).then_some(())?;
    let (windows, element, [n, h, w, all]) =
        (Window::of(rw, *op), op.output(rw).ty(rw).element(rw), sizes_of(rw, op.output(rw)));
    let [input, weight, input_zp, weight_zp] = [0, 1, 3, 4].map(|index| op.operand(rw, index));
    let input = padded(rw, input, [windows[0].pad, windows[1].pad], input_zp);
    let factors = [(input, input_zp, [n, h, w, channels, 1]), (weight, weight_zp, [1, 1, 1, channels, multiple])];
    let [x, y] = factors.map(|(factor, zero_point, shape)| {
        let mut widened = |value: Value, shape: &[i64]| {
            let (value, ty) = (reshaped(rw, value, shape), Type::tensor(rw.cx, shape, element));
            cast(rw, ty, value)
        };
        let (factor, offset) = (widened(factor, &shape), widened(zero_point, &[1; 5]));
        let ty = factor.ty(rw);
        if is_all_zeros(rw, zero_point) { factor } else { sub(rw, ty, factor, offset) }
    });
    let (ty, no_shift) = (Type::tensor(rw.cx, &[n, h, w, channels, multiple], element), build_one(rw, Type::I8, 0));
    let products = mul(rw, ty, x, y, no_shift);
    let products = reshaped(rw, products, &[n, h, w, all]);
    replace_with_biased(*op, rw, products);
    Some(())
}

/// The outputs at each offset within a stride are a plain convolution with the taps at that offset. All of those are done
/// at once, as channels, and then interleaved.
fn transposed(op: TransposeConv2d, rw: &mut Rewriter) -> Option<()> {
    is_plain(rw, *op).then_some(())?;
    let ([y, x], ty): ([Window; 2], _) = (Window::of(rw, *op).try_into().ok()?, op.output(rw).ty(rw));
    let [input, weight, input_zp, weight_zp] = [0, 1, 3, 4].map(|index| op.operand(rw, index));
    let ([n, h, w, _], [filters, _, _, channels], [_, height, width, _]) =
        (sizes_of(rw, input), sizes_of(rw, weight), sizes_of(rw, op.output(rw)));
    let [rows, columns] = [y, x].map(|window| (window.size + window.stride - 1) / window.stride);
    let (phases, grid) = (y.stride * x.stride * filters, [h + rows - 1, w + columns - 1]);
    let (full, cut) = ([grid[0] * y.stride, grid[1] * x.stride], [y, x].map(|window| (-window.pad[0]).max(0)));
    let before = [y, x].map(|window| window.pad[0].max(0));
    let kept = [0, 1].map(|axis| (full[axis] - cut[axis]).min([height, width][axis] - before[axis]));
    kept.iter().all(|&size| size > 0).then_some(())?;

    let weight = padded(rw, weight, [[0, rows * y.stride - y.size], [0, columns * x.stride - x.size]], weight_zp);
    let mut weight = permuted(
        rw,
        weight,
        [filters, rows, y.stride, columns, x.stride, channels],
        [2, 4, 0, 1, 3, 5],
        [phases, rows, columns, channels],
    );
    for axis in [1, 2] {
        let ty = weight.ty(rw);
        weight = reverse(rw, ty, weight, axis);
    }
    let element = ty.element(rw);
    let (zero, accumulator) = (build_one(rw, element, 0), op.acc_type(rw));
    let (grid_type, margins) =
        (ty.with_shape(rw.cx, &[n, grid[0], grid[1], phases]), [rows - 1, rows - 1, columns - 1, columns - 1]);
    let sums =
        Conv2d::build(rw, grid_type, input, weight, zero, input_zp, weight_zp, &margins, &[1, 1], &[1, 1], accumulator)
            .output(rw);
    let sums = permuted(
        rw,
        sums,
        [n, grid[0], grid[1], y.stride, x.stride, filters],
        [0, 1, 3, 2, 4, 5],
        [n, full[0], full[1], filters],
    );
    let shape = [n, kept[0], kept[1], filters];
    let (start, size, kept_type) =
        (build_shape(rw, &[0, cut[0], cut[1], 0]), build_shape(rw, &shape), ty.with_shape(rw.cx, &shape));
    let sums = slice(rw, kept_type, sums, start, size);
    let sums =
        padded(rw, sums, [0, 1].map(|axis| [before[axis], [height, width][axis] - before[axis] - kept[axis]]), zero);
    replace_with_biased(*op, rw, sums);
    Some(())
}
