use super::{Blocks, Calibrated, Storage, StorageCast, Uniform, Unspecified, expressed_type};
use terrace_ir::prelude::*;
use terrace_ir::{compatible_shapes, compatible_sizes};

pub fn float_kind(cx: &Context, expressed: Type) -> Result<FloatKind> {
    expressed.float_kind(cx).ok_or_else(|| error!("a quantized type stands for a float, not {}", expressed.show(cx)))
}

pub fn scale(scale: f64, expressed: FloatKind) -> Result<()> {
    let least = [0, 1].map(|bits| Float::from_bits(expressed, bits)).into_iter().find(|value| !value.is_zero());
    let range = least.map_or(0.0, Float::to_f64)..=Float::largest(expressed, false).to_f64();
    ensure!(scale > 0.0 && range.contains(&scale), "the scale {scale:?} is no positive {}", expressed.name());
    Ok(())
}

fn storage(Storage { width, is_signed, min, max }: Storage) -> Result<()> {
    let Some(full) = Storage::full(width, is_signed) else { bail!("a storage type has 1 to 32 bits, not {width}") };
    ensure!(min < max, "the least stored value, {min}, must be below the greatest, {max}");
    ensure!(full.min <= min && max <= full.max, "the storage type holds only {} to {}", full.min, full.max);
    Ok(())
}

pub fn uniform(ty: Uniform, cx: &Context) -> Result<()> {
    storage(ty.storage(cx))?;
    let (kind, scales) = (float_kind(cx, ty.expressed(cx))?, ty.scales(cx));
    scales.iter().try_for_each(|&each| scale(each, kind))?;
    let counts_agree = scales.len() == ty.zero_points(cx).len() && !scales.is_empty();
    ensure!(counts_agree, "a quantized type needs one or more scales, and a zero point for each");
    ensure!(ty.axis(cx).is_none_or(|axis| axis >= 0), "the axis of a quantized type cannot be negative");
    for (dim, size) in ty.blocks(cx).into_iter().flat_map(|blocks| blocks.sizes) {
        ensure!(dim >= 0 && size > 0, "blocks cannot have size {size} along dimension {dim}");
    }
    Ok(())
}

pub fn unspecified(ty: Unspecified, cx: &Context) -> Result<()> {
    ty.expressed(cx).map(|expressed| float_kind(cx, expressed)).transpose()?;
    storage(ty.storage(cx))
}

pub fn calibrated(ty: Calibrated, cx: &Context) -> Result<()> {
    float_kind(cx, ty.expressed(cx))?;
    let (min, max) = (ty.min(cx), ty.max(cx));
    ensure!(min.partial_cmp(&max).is_some_and(|order| order.is_lt()), "the limit {min:?} must be below {max:?}");
    Ok(())
}

fn ends(op: Op, ir: &Body) -> [Type; 2] {
    [op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir)]
}

pub fn same_container(op: Op, ir: &Body) -> Result<()> {
    let [from, to] = ends(op, ir);
    let same = from.is_tensor(ir) == to.is_tensor(ir) && from.ranked_shape(ir) == to.ranked_shape(ir);
    ensure!(same, "cannot change the shape, as from {} to {}", from.show(ir), to.show(ir));
    scales_fit(ir, from).and(scales_fit(ir, to))
}

pub fn expressed(op: Op, ir: &Body) -> Result<()> {
    let [from, to] = ends(op, ir).map(|ty| ty.element(ir));
    let (real, quantized) = if from.is_float(ir) { (from, to) } else { (to, from) };
    ensure!(expressed_type(ir, quantized) == Some(real), "needs a quantized type that stands for {}", real.show(ir));
    Ok(())
}

pub fn stored(op: StorageCast, ir: &Body) -> Result<()> {
    let [from, to] = ends(*op, ir).map(|ty| ty.element(ir));
    let holds = |integer, quantized| Storage::of(ir, quantized).is_some_and(|storage| storage.ty(ir) == integer);
    ensure!(holds(from, to) || holds(to, from), "must cast between a quantized type and the integer that stores it");
    Ok(())
}

/// Checks that a value of type `ty` has as many scales as its shape calls for.
fn scales_fit(cx: &Context, ty: Type) -> Result<()> {
    let Some(uniform) = ty.element(cx).cast::<Uniform>(cx) else { return Ok(()) };
    ensure!(uniform.is_per_tensor(cx) || ty.is_tensor(cx), "cannot give a scalar scales along an axis");
    match (ty.ranked_shape(cx), uniform.axis(cx), uniform.blocks(cx)) {
        (Some(shape), Some(axis), _) => {
            let (size, scales) = (size_along(shape, axis)?, uniform.zero_points(cx).len() as i64);
            ensure!(compatible_sizes(size, scales), "has {scales} scales for an axis of size {size}");
            Ok(())
        }
        (Some(shape), _, Some(blocks)) => blocks_fit(shape, &blocks),
        (None, _, Some(_)) => bail!("cannot cut an unranked tensor into blocks"),
        _ => Ok(()),
    }
}

fn size_along(shape: &[i64], dim: i64) -> Result<i64> {
    let size = shape.get(dim as usize).copied();
    size.ok_or_else(|| error!("has scales along dimension {dim}, but the rank is {}", shape.len()))
}

fn blocks_fit(shape: &[i64], blocks: &Blocks) -> Result<()> {
    ensure!(!shape.contains(&0), "cannot cut an empty tensor into blocks");
    let mut counts = vec![1; shape.len()];
    for &(dim, block) in &blocks.sizes {
        let size = size_along(shape, dim)?;
        ensure!(size == DYNAMIC || size % block == 0, "cannot cut a size of {size} into blocks of {block}");
        counts[dim as usize] = if size == DYNAMIC { DYNAMIC } else { size / block };
    }
    ensure!(
        compatible_shapes(&counts, &blocks.counts),
        "needs a scale for each block, not {:?} of them",
        blocks.counts
    );
    Ok(())
}
