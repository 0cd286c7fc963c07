//! The shapes that ops give, as far as their operands tell.

use super::constants::known_shape;
use super::types::{length_of, shape_of, sizes_of};
use super::window::{Sampling, Window, known};
use super::*;
use terrace_ir::{compatible_sizes, dynamic_add, dynamic_mul};

/// The shape of each result, or `None` where not even the rank is known. A size can come out below 1 for an op whose
/// operands do not fit together.
pub fn result_shape(ir: &Body, op: Op, result: usize) -> Option<Vec<i64>> {
    if let Some(operands) = pointwise_operands(ir, op) {
        return broadcast(&operands.iter().map(|&operand| shape_of(ir, operand)).collect::<Option<Vec<_>>>()?);
    }
    let operand = |index: usize| op.operand(ir, index);
    let input = || shape_of(ir, *op.operands(ir).first()?).map(<[i64]>::to_vec);
    let axis = || op.attr(ir, "axis")?.as_i64(ir).map(|axis| axis as usize);
    let numbers = |index: usize| known_shape(ir, operand(index));
    Some(match op.def(ir).mnemonic() {
        "identity" | "reverse" | "fft2d" | "cast_from_block_scaled" => input()?,
        "cast_to_block_scaled" if result == 0 => input()?,
        "cast_to_block_scaled" => {
            with_size(input()?, input()?.len() - 1, |size| known(size).map_or(size, |size| size / 32))?
        }
        "rfft2d" => with_size(input()?, 2, |width| known(width).map_or(width, |width| width / 2 + 1))?,
        "argmax" => {
            input()?.into_iter().enumerate().filter(|entry| Some(entry.0) != axis()).map(|entry| entry.1).collect()
        }
        name if name.starts_with("reduce_") => with_size(input()?, axis()?, |_| 1)?,
        "conv2d" | "conv3d" | "depthwise_conv2d" | "transpose_conv2d" | "avg_pool2d" | "max_pool2d" => windowed(ir, op),
        "matmul" => {
            let ([n, h, _], [batch, _, w]) = (sizes_of(ir, operand(0)), sizes_of(ir, operand(1)));
            vec![either(n, batch), h, w]
        }
        "matmul_t_block_scaled" => {
            let [[n, h, _], [scale_n, scale_h, _], [_, w, _], [_, scale_w, _]] =
                [0, 1, 2, 3].map(|index| sizes_of(ir, operand(index)));
            vec![either(n, scale_n), either(h, scale_h), either(w, scale_w)]
        }
        "gather" => {
            let ([n, _, c], [batch, w]) = (sizes_of(ir, operand(0)), sizes_of(ir, operand(1)));
            vec![either(n, batch), w, c]
        }
        "scatter" => {
            let ([n, k, c], [batch, _], [updates, _, channels]) =
                (sizes_of(ir, operand(0)), sizes_of(ir, operand(1)), sizes_of(ir, operand(2)));
            vec![either(n, either(batch, updates)), k, either(c, channels)]
        }
        "resize" => {
            let ([n, h, w, c], sampling) = (sizes_of(ir, operand(0)), Sampling::of(ir, op.cast(ir)?));
            let size = |axis: usize, size| sampling.and_then(|both| both[axis].output(size)).unwrap_or(DYNAMIC);
            vec![n, size(0, h), size(1, w), c]
        }
        "concat" => concatenated(ir, op.operands(ir), axis()?)?,
        "transpose" => {
            let (perms, input) = (op.cast::<Transpose>(ir)?.perms(ir), input());
            perms.iter().map(|&dim| input.as_ref().map_or(DYNAMIC, |input| input[dim as usize])).collect()
        }
        "pad" => {
            let (input, padding) = (input()?, numbers(1));
            let width = |index: usize| padding.as_ref().map_or(DYNAMIC, |padding| open_if_negative(padding[index]));
            (0..input.len())
                .map(|dim| dynamic_add(dynamic_add(input[dim], width(2 * dim)), width(2 * dim + 1)))
                .collect()
        }
        "tile" => {
            let (input, multiples) = (input()?, numbers(1));
            let times = |dim: usize| multiples.as_ref().map_or(DYNAMIC, |multiples| open_if_negative(multiples[dim]));
            (0..input.len()).map(|dim| dynamic_mul(input[dim], times(dim))).collect()
        }
        "slice" => {
            let (input, starts) = (input(), numbers(1));
            let rest = |dim: usize| known(*input.as_ref()?.get(dim)?)?.checked_sub(*starts.as_ref()?.get(dim)?);
            let size = |(dim, size): (usize, i64)| if size == -1 { rest(dim).unwrap_or(DYNAMIC) } else { size };
            numbers(2).or_else(|| open(ir, operand(2)))?.into_iter().enumerate().map(size).collect()
        }
        "reshape" => {
            let sizes = numbers(1).or_else(|| open(ir, operand(1)))?;
            let others = sizes
                .iter()
                .filter(|&&size| size != -1)
                .try_fold(1i64, |product, &size| product.checked_mul(known(size)?));
            let rest = others.and_then(|others| operand(0).ty(ir).element_count(ir)?.checked_div(others));
            sizes.iter().map(|&size| if size == -1 { rest.unwrap_or(DYNAMIC) } else { size }).collect()
        }
        _ => return None,
    })
}

/// As many dynamic sizes as the shape has numbers, unless that is beyond the rank of any tensor.
fn open(ir: &Body, shape: Value) -> Option<Vec<i64>> {
    (length_of(ir, shape) <= 1 << 16).then(|| vec![DYNAMIC; length_of(ir, shape)])
}

fn open_if_negative(number: i64) -> i64 {
    if number < 0 { DYNAMIC } else { number }
}

pub fn either(size: i64, other: i64) -> i64 {
    known(size).unwrap_or(other)
}

fn with_size(mut shape: Vec<i64>, dim: usize, change: impl FnOnce(i64) -> i64) -> Option<Vec<i64>> {
    let size = shape.get_mut(dim)?;
    *size = change(*size);
    Some(shape)
}

/// The shape that all of these broadcast to, if they have one rank and can.
pub fn broadcast(shapes: &[&[i64]]) -> Option<Vec<i64>> {
    let size = |(&x, &y): (&i64, &i64)| match (x, y) {
        (1, other) | (other, 1) => Some(other),
        _ => compatible_sizes(x, y).then(|| either(x, y)),
    };
    let (first, others) = shapes.split_first()?;
    others.iter().try_fold(first.to_vec(), |all, next| {
        (all.len() == next.len()).then(|| all.iter().zip(*next).map(size).collect())?
    })
}

fn concatenated(ir: &Body, inputs: &[Value], axis: usize) -> Option<Vec<i64>> {
    let ranked = inputs.iter().filter_map(|&input| shape_of(ir, input).map(<[i64]>::to_vec));
    let shape = ranked.reduce(|all, next| all.into_iter().zip(next).map(|(x, y)| either(x, y)).collect())?;
    let lengths = inputs.iter().map(|&input| shape_of(ir, input).map_or(DYNAMIC, |shape| shape[axis]));
    with_size(shape, axis, |_| lengths.fold(0, dynamic_add))
}

fn windowed(ir: &Body, op: Op) -> Vec<i64> {
    let windows = Window::of(ir, op);
    let size = |operand: usize, dim: usize| shape_of(ir, op.operand(ir, operand)).map_or(DYNAMIC, |shape| shape[dim]);
    let output = if op.is::<TransposeConv2d>(ir) { Window::transposed_output } else { Window::output };
    let spatial =
        windows.iter().enumerate().map(|(axis, &window)| output(window, size(0, axis + 1)).unwrap_or(DYNAMIC));
    let channels = if op.is::<AvgPool2d>(ir) || op.is::<MaxPool2d>(ir) {
        size(0, 3)
    } else {
        let filters = if op.is::<DepthwiseConv2d>(ir) {
            dynamic_mul(either(size(1, 2), size(0, 3)), size(1, 3))
        } else {
            size(1, 0)
        };
        either(filters, if size(2, 0) == 1 { DYNAMIC } else { size(2, 0) })
    };
    [size(0, 0)].into_iter().chain(spatial).chain([channels]).collect()
}
