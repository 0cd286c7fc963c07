//! Elementwise ops, reductions and products.

use super::super::types::sizes_of;
use super::super::window::known;
use super::super::*;
use super::*;
use terrace_dialects::quant::Storage;

fn broadcast_shape(op: Op, ir: &Body) -> Result<Option<Vec<i64>>> {
    let operands = pointwise_operands(ir, op).unwrap_or_default();
    same_rank(ir, &[operands, &op.results(ir)].concat())?;
    let shapes: Vec<&[i64]> = operands.iter().filter_map(|&operand| shape_of(ir, operand)).collect();
    let shape = infer::broadcast(&shapes);
    let listed = || shapes.iter().map(|shape| show(shape)).collect::<Vec<_>>().join(" and ");
    ensure!(shape.is_some() || shapes.is_empty(), "cannot broadcast {} to one shape", listed());
    Ok(shape)
}

pub fn broadcast(op: Op, ir: &Body) -> Result<()> {
    broadcast_shape(op, ir)?.map_or(Ok(()), |shape| expect_shape(ir, op.result(ir, 0), &shape))
}

pub fn comparison(op: Op, ir: &Body) -> Result<()> {
    same_elements(ir, op.operand(ir, 0), op.operand(ir, 1))
}

pub fn table(op: Table, ir: &Body) -> Result<()> {
    let sizes = shape_of(ir, op.input1(ir)).into_iter().flatten().zip(shape_of(ir, op.output(ir)).unwrap_or_default());
    ensure!(
        sizes.into_iter().all(|(from, &to)| to == DYNAMIC || *from == to),
        "cannot know a size that its input leaves open"
    );
    Ok(())
}

pub fn select(op: Select, ir: &Body) -> Result<()> {
    same_elements(ir, op.input2(ir), op.output(ir))?;
    same_elements(ir, op.input3(ir), op.output(ir))
}

pub fn mul(op: Mul, ir: &Body) -> Result<()> {
    let [x, y, result] = [op.input1(ir), op.input2(ir), op.output(ir)].map(|value| stored_element(ir, value));
    if result.is_int(ir) {
        ensure!(
            x == y && x.is_int(ir),
            "needs one integer type for its factors, not {} and {}",
            x.show(ir),
            y.show(ir)
        );
        ensure!(x.width(ir) <= result.width(ir), "cannot give a result that is narrower than its factors");
    } else {
        same_elements(ir, op.input1(ir), op.output(ir))?;
        same_elements(ir, op.input2(ir), op.output(ir))?;
        ensure!(splat(ir, op.shift(ir)).is_none_or(|shift| is_zero(ir, shift)), "cannot shift floats");
    }
    broadcast_shape(*op, ir).map(drop)
}

pub fn clamp(op: Clamp, ir: &Body) -> Result<()> {
    let (element, min, max) = (stored_element(ir, op.input(ir)), op.min_val(ir), op.max_val(ir));
    ensure!(min.ty(ir) == Some(element) && max.ty(ir) == Some(element), "needs bounds of type {}", element.show(ir));
    let order = constants::compare(ir, min, max).ok_or_else(|| error!("cannot have NaN for a bound"))?;
    ensure!(order.is_le(), "has a lower bound, {}, above its upper one, {}", min.show(ir), max.show(ir));
    Ok(())
}

pub fn unary_zero_points(op: Op, ir: &Body) -> Result<()> {
    zero_point(ir, op.operand(ir, 0), op.operand(ir, 1))?;
    zero_point(ir, op.result(ir, 0), op.operand(ir, 2))
}

pub fn rescale(op: Rescale, ir: &Body) -> Result<()> {
    let sides = [
        ("input", op.input(ir), op.input_zp(ir), op.input_unsigned(ir)),
        ("output", op.output(ir), op.output_zp(ir), op.output_unsigned(ir)),
    ];
    for (side, tensor, zero_point, is_unsigned) in sides {
        let element = stored_element(ir, tensor);
        let width =
            int_width(ir, element).ok_or_else(|| error!("needs an {side} of integers, not of {}", element.show(ir)))?;
        ensure!(
            int_width(ir, stored_element(ir, zero_point)) == Some(width),
            "needs an integer of {width} bits for '{side}_zp'"
        );
        let Some(value) = splat(ir, zero_point).and_then(|number| number.as_int(ir)) else { continue };
        ensure!(
            value.is_zero() || width == 8 || width == 16 && is_unsigned && value.is_signed_min(),
            "cannot have the {side}_zp {}: it must be 0, but for 8 bits, or else 32768 for 16 unsigned ones",
            value.display(!is_unsigned)
        );
    }
    let wanted = if op.scale32(ir) { Type::I32 } else { Type::I16 };
    ensure!(
        stored_element(ir, op.multiplier(ir)) == wanted,
        "needs multipliers of type {} where 'scale32' is {}",
        wanted.show(ir),
        op.scale32(ir)
    );
    let Some(shape) = shape_of(ir, op.input(ir)) else { return Ok(()) };
    let channels = if op.per_channel(ir) {
        *shape.last().ok_or_else(|| error!("has no channels in an input of rank 0"))?
    } else {
        1
    };
    for (name, list) in [("multipliers", op.multiplier(ir)), ("shifts", op.shift(ir))] {
        let [given] = sizes_of(ir, list);
        ensure!(terrace_ir::compatible_sizes(given, channels), "needs {channels} {name}, not {given}");
    }
    Ok(())
}

pub fn reduction(op: Op, ir: &Body) -> Result<()> {
    [axis, keeps_rank, keeps_elements].into_iter().try_for_each(|check| check(op, ir))?;
    let axis = op.attr(ir, "axis").and_then(|axis| axis.as_i64(ir)).unwrap_or_default() as usize;
    let size = shape_of(ir, op.result(ir, 0)).map_or(1, |shape| shape[axis]);
    ensure!(size == 1 || size == DYNAMIC, "must give the size 1 along its axis, not {size}");
    inferred_shape(op, ir)
}

pub fn argmax(op: ArgMax, ir: &Body) -> Result<()> {
    ensure!(op.output(ir).ty(ir).element(ir).is_int(ir), "must give integers");
    axis(*op, ir)?;
    inferred_shape(*op, ir)
}

pub fn matmul(op: MatMul, ir: &Body) -> Result<()> {
    let [a, b] =
        [op.a(ir), op.b(ir)].map(|factor| Storage::of(ir, factor.ty(ir).element(ir)).map(|storage| storage.width));
    ensure!(a == b, "needs both factors to be quantized to one width, or neither");
    zero_point(ir, op.a(ir), op.a_zp(ir))?;
    zero_point(ir, op.b(ir), op.b_zp(ir))
}

pub fn fourier(op: Op, ir: &Body) -> Result<()> {
    ensure!(stored_element(ir, op.result(ir, 0)).is_float(ir), "must give floats");
    let [real, imaginary] = [0, 1].map(|result| op.result(ir, result).ty(ir));
    ensure!(real.has_compatible_shape(ir, imaginary), "needs one shape for its two results");
    for size in op.operands(ir).iter().flat_map(|&input| sizes_of::<3>(ir, input).into_iter().skip(1)).filter_map(known)
    {
        ensure!(size.count_ones() == 1, "needs a height and a width that are powers of two, not {size}");
    }
    inferred_shape(op, ir)
}

/// The last dimension of `data` is whole blocks, and `scales` has a number for each block.
fn blocks(ir: &Body, data: Value, scales: Value) -> Result<()> {
    let Some((&length, leading)) = shape_of(ir, data).and_then(<[i64]>::split_last) else { return Ok(()) };
    let size = BlockSize::Of32 as i64;
    ensure!(
        known(length).is_none_or(|length| length % size == 0),
        "needs whole blocks of {size}, not {length} elements"
    );
    expect_shape(ir, scales, &[leading, &[known(length).map_or(DYNAMIC, |length| length / size)]].concat())
}

pub fn block_cast(op: Op, ir: &Body) -> Result<()> {
    keeps_shape(op, ir)?;
    blocks(ir, op.operand(ir, 0), op.operands(ir).get(1).copied().unwrap_or_else(|| op.result(ir, 1)))
}

pub fn block_product(op: MatMulTBlockScaled, ir: &Body) -> Result<()> {
    same_elements(ir, op.a_data(ir), op.b_data(ir))?;
    blocks(ir, op.a_data(ir), op.a_scale(ir))?;
    blocks(ir, op.b_data(ir), op.b_scale(ir))?;
    let ([n, _, c], [d, _, depth]) = (sizes_of(ir, op.a_data(ir)), sizes_of(ir, op.b_data(ir)));
    same_size("length of the sum", &[c, depth])?;
    same_size("size of the batch", &[n, if d == 1 { n } else { d }])?;
    inferred_shape(*op, ir)
}
