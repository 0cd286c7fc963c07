//! Convolutions and matrix products.

use super::build::{dim, *};
use super::movement::{reshaped, transposed};
use super::{Converter, indexing, sizes};
use crate::dialect::window::Window;
use crate::dialect::*;
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_dialects::{arith, linalg, tensor};
use terrace_ir::prelude::*;

/// A tensor of signed integers or of floats, and the element that stands for zero in it.
#[derive(Clone, Copy)]
pub struct Factor {
    pub tensor: Value,
    pub zero: Value,
}

impl Factor {
    /// linalg's named ops take integers as signed. Flipping the top bit moves unsigned ones and their zero point alike.
    pub fn of(b: &mut Builder, op: Op, operands: &[Value], tensor: usize, zero_point: usize) -> Result<Self> {
        let (element, is_unsigned) = (element_of(b, operands[tensor]), holds_unsigned(b, op.operand(b, tensor)));
        let zero = if element.is_float(b) {
            arith::constant_number(b, element, 0.0)
        } else {
            parameter(b, op, operands, zero_point)
        };
        if !is_unsigned {
            return Ok(Self { tensor: operands[tensor], zero });
        }
        let flip = |b: &mut Builder, x: Value| with(b, x, arith::xori, 1 << (element.width(b).unwrap_or(1) - 1));
        if let Some(bytes) =
            op.operand(b, tensor).constant(b).and_then(|it| it.as_dense(b.cx)).filter(|_| element == Type::I8)
        {
            let flipped: Vec<u8> = bytes.bytes().iter().map(|byte| byte ^ 0x80).collect();
            let flipped = Attr::dense(b.cx, operands[tensor].ty(b), flipped);
            return Ok(Self { tensor: arith::constant(b, flipped), zero: flip(b, zero) });
        }
        let (shape, input) = (tensor::sizes(b, operands[tensor]), in_step(b, operands[tensor]));
        Ok(Self { tensor: generate(b, &shape, element, &[input], |b, x| Ok(flip(b, x[0])))?, zero: flip(b, zero) })
    }

    fn has_offset(self, ir: &Body) -> bool {
        !self.zero.constant(ir).is_some_and(|zero| constants::is_zero(ir, zero))
    }
}

/// Builds the named op `Plain`, or `Offset` if there are zero points to take off.
fn multiply<Plain: OpView, Offset: OpView>(b: &mut Builder, x: Factor, y: Factor, sums: Value) -> Result<Op> {
    if !x.has_offset(b) && !y.has_offset(b) {
        return Ok(*linalg::build_named::<Plain>(b, &[x.tensor, y.tensor], sums)?);
    }
    let [x_zero, y_zero] = [x, y].map(|factor| resized(b, factor.zero, element_of(b, sums), false));
    Ok(*linalg::build_named::<Offset>(b, &[x.tensor, y.tensor, x_zero, y_zero], sums)?)
}

pub fn matmul(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let element = result_element(cv, op);
    same_kind(cv, &[element_of(cv, operands[0]), element_of(cv, operands[1]), element])?;
    let ([n, rows, depth], [batch, inner, columns]) = (sizes::sizes(cv, operands[0]), sizes::sizes(cv, operands[1]));
    let batch = sizes::equal(cv, n, batch, "one size for the batch")?;
    sizes::equal(cv, depth, inner, "as many columns in its first factor as rows in its second")?;
    let (x, y) = (Factor::of(cv, op, operands, 0, 2)?, Factor::of(cv, op, operands, 1, 3)?);
    let sums = zeros(cv, &[batch, rows, columns], element);
    Ok(multiply::<linalg::BatchMatmul, linalg::QuantizedBatchMatmul>(cv, x, y, sums)?.result(cv, 0))
}

/// An image with a border of `filler` around its spatial dimensions.
pub fn padded(b: &mut Builder, image: Value, windows: &[Window], filler: Value) -> Value {
    let [low, high]: [Vec<Mixed>; 2] = [0, 1].map(|side| {
        [0].into_iter().chain(windows.iter().map(|window| window.pad[side])).chain([0]).map(Mixed::from).collect()
    });
    if windows.iter().all(|window| window.pad == [0, 0]) {
        image
    } else {
        tensor::pad_with(b, image, &low, &high, filler)
    }
}

/// The batch and the places that windows of `kernel` take in a padded image.
pub fn places(b: &mut Builder, image: Value, windows: &[Window], kernel: &[Mixed]) -> Result<Vec<Mixed>> {
    let mut places = vec![tensor::size(b, image, 0)];
    for ((window, &size), dim) in windows.iter().zip(kernel).zip(1..) {
        let (length, reach) = (tensor::size(b, image, dim), size.minus(b, 1).times(b, window.dilation).plus(b, 1));
        sizes::at_most(b, reach, length, "a kernel that fits in its padded input")?;
        let travel = length.minus(b, reach);
        places.push(sizes::quotient(b, travel, window.stride.into()).plus(b, 1));
    }
    Ok(places)
}

pub fn windows_of(ir: &Body, op: Op) -> Result<Vec<Window>> {
    let windows = Window::of(ir, op);
    sizes::check_magnitudes(
        windows.iter().flat_map(|it| [it.size.max(0), it.stride, it.dilation, it.pad[0], it.pad[1]]),
    )?;
    Ok(windows)
}

pub fn set_steps(b: &mut Builder, op: Op, windows: &[Window]) {
    let ty = Type::tensor(b.cx, &[windows.len() as i64], Type::I64);
    for (name, step) in [("strides", (|it| it.stride) as fn(&Window) -> i64), ("dilations", |it| it.dilation)] {
        let steps = Attr::dense_ints(b.cx, ty, windows.iter().map(|window| Int::new(64, step(window))));
        op.set_attr(b, name, steps);
    }
}

/// The type that sums are kept in: the op's own choice, unless that cannot hold its elements.
pub fn accumulator(ir: &Body, op: Op, input: Type) -> Type {
    let chosen = op.attr(ir, "acc_type").and_then(|attr| attr.as_type(ir));
    chosen
        .filter(|ty| ty.is_float(ir) == input.is_float(ir) && ty.width(ir) >= input.width(ir))
        .unwrap_or(result_element(ir, op))
}

pub fn convolution(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let ([input, weights, bias], element) =
        ([0, 1, 2].map(|index| element_of(cv, operands[index])), result_element(cv, op));
    same_kind(cv, &[input, weights, bias, element])?;
    let (mut windows, accumulator) = (windows_of(cv, op)?, accumulator(cv, op, input));
    let (mut x, mut w) = (Factor::of(cv, op, operands, 0, 3)?, Factor::of(cv, op, operands, 1, 4)?);
    let (filter, rank) = (tensor::sizes(cv, w.tensor), windows.len() + 2);
    let is_depthwise = op.is::<DepthwiseConv2d>(cv);
    let (kernel, depth) =
        if is_depthwise { (&filter[..2], filter[2]) } else { (&filter[1..rank - 1], filter[rank - 1]) };
    let channels = tensor::size(cv, x.tensor, rank - 1);
    let channels = sizes::equal(cv, channels, depth, "as many channels in its input as in its weights")?;
    if op.is::<TransposeConv2d>(cv) {
        (x.tensor, w.tensor) = (spread(cv, x, &windows, kernel)?, indexing::reversed(cv, w.tensor, &[1, 2])?);
        windows.iter_mut().for_each(|window| (window.stride, window.pad) = (1, [0, 0]));
    }
    x.tensor = padded(cv, x.tensor, &windows, x.zero);
    let mut shape = places(cv, x.tensor, &windows, kernel)?;
    let has_multiples = is_depthwise && filter[3] != 1.into();
    shape.push(if is_depthwise { channels } else { filter[0] });
    shape.extend(has_multiples.then(|| filter[3]));
    let starts_from_bias = cv.state.starts_from_bias && !has_multiples && accumulator == element;
    let sums =
        if starts_from_bias { with_bias(cv, op, &shape, None, operands[2])? } else { zeros(cv, &shape, accumulator) };
    let product = if has_multiples {
        multiply::<linalg::DepthwiseConv2DNhwcHwcm, linalg::DepthwiseConv2DNhwcHwcmQ>(cv, x, w, sums)?
    } else if is_depthwise {
        w.tensor = tensor::collapse(cv, w.tensor, &[vec![0], vec![1], vec![2, 3]]);
        multiply::<linalg::DepthwiseConv2DNhwcHwc, linalg::DepthwiseConv2DNhwcHwcQ>(cv, x, w, sums)?
    } else if rank == 5 {
        w.tensor = transposed(cv, w.tensor, &[1, 2, 3, 4, 0]);
        multiply::<linalg::Conv3DNdhwcDhwcf, linalg::Conv3DNdhwcDhwcfQ>(cv, x, w, sums)?
    } else if cv.state.prefers_hwcf {
        w.tensor = transposed(cv, w.tensor, &[1, 2, 3, 0]);
        multiply::<linalg::Conv2DNhwcHwcf, linalg::Conv2DNhwcHwcfQ>(cv, x, w, sums)?
    } else {
        multiply::<linalg::Conv2DNhwcFhwc, linalg::Conv2DNhwcFhwcQ>(cv, x, w, sums)?
    };
    set_steps(cv, product, &windows);
    let mut sums = product.result(cv, 0);
    if has_multiples {
        let all = channels.times(cv, filter[3]);
        sums = reshaped(cv, sums, &[&shape[..3], &[all]].concat());
    }
    if starts_from_bias {
        return Ok(sums);
    }
    let shape = tensor::sizes(cv, sums);
    with_bias(cv, op, &shape, Some(sums), operands[2])
}

/// The bias of each channel, added to the sums if there are any.
fn with_bias(b: &mut Builder, op: Op, shape: &[Mixed], sums: Option<Value>, bias: Value) -> Result<Value> {
    let (count, element) = (tensor::size(b, bias, 0), result_element(b, op));
    let (last, is_shared) = (shape.len() - 1, count == 1.into());
    if !is_shared {
        sizes::equal(b, count, shape[last], "a bias for each channel")?;
    }
    let bias = (bias, subscripts(shape.len(), [if is_shared { 0.into() } else { dim(last) }]));
    let inputs: Vec<_> = sums.map(|sums| in_step(b, sums)).into_iter().chain([bias]).collect();
    generate(b, shape, element, &inputs, |b, elements| {
        let sum = sums.map(|_| resized(b, elements[0], element, false));
        let bias = resized(b, elements[inputs.len() - 1], element, holds_unsigned(b, op.operand(b, 2)));
        let Some(sum) = sum else { return Ok(bias) };
        Ok(if element.is_float(b) { arith::addf(b, sum, bias) } else { arith::addi(b, sum, bias) })
    })
}

/// The image whose plain convolution with the reversed filter is the transposed one: its pixels `stride` apart.
fn spread(b: &mut Builder, image: Factor, windows: &[Window], kernel: &[Mixed]) -> Result<Value> {
    let mut place = Slice::at_origin(tensor::sizes(b, image.tensor));
    let mut shape = place.sizes.clone();
    for ((window, &size), dim) in windows.iter().zip(kernel).zip(1..) {
        let [before, after] = window.pad.map(|pad| size.plus(b, pad - 1));
        for margin in [before, after] {
            sizes::at_most(b, 0.into(), margin, "to cut less than its kernel's size off its result")?;
        }
        shape[dim] = shape[dim].minus(b, 1).times(b, window.stride).plus(b, 1).plus(b, before).plus(b, after);
        (place.offsets[dim], place.strides[dim]) = (before, window.stride.into());
    }
    let background = filled(b, &shape, image.zero);
    let source = tensor::cast_to(b, image.tensor.ty(b).with_shape(b.cx, &place.shape()), image.tensor);
    Ok(tensor::insert_into(b, source, background, &place))
}
