//! The limits that a level puts on sizes.

use super::Target;
use crate::dialect::types::{length_of, sizes_of, stored};
use crate::dialect::window::{Sampling, Window, known};
use crate::dialect::*;
use terrace_ir::prelude::*;

/// The limits of level 8k. Level `none` has no limit that is checked.
const RANK: i64 = 6;
const KERNEL: i64 = 8192;
const STRIDE: i64 = 8192;
const SCALE: i64 = 256;
const BYTES: i64 = (1 << 31) - 1;
const NESTING: i64 = 6;
const LIST: i64 = 64;

fn limit(what: &str, value: i64, most: i64) -> Result<()> {
    ensure!(value <= most, "has {value} for {what}, where level 8k allows {most}");
    Ok(())
}

pub fn check(ir: &Body, op: Op, target: &Target) -> Result<()> {
    if target.level == Level::None {
        return Ok(());
    }
    let variable = op.cast::<Variable>(ir).and_then(|it| variable_type(ir, it.var_shape(ir), it.r#type(ir)));
    for ty in op.operand_types(ir).into_iter().chain(op.result_types(ir)).chain(variable).filter(|ty| ty.is_tensor(ir))
    {
        ensure!(ty.is_ranked(ir), "has an unranked tensor, which level 8k does not allow");
        limit("a rank", ty.rank(ir) as i64, RANK)?;
        ensure!(
            ty.has_static_shape(ir) || target.version == Version::Draft,
            "has a dynamic size, which version 1.0 does not allow"
        );
        let bytes = i64::from(stored(ir, ty.element(ir)).width(ir).unwrap_or(8) / 8).max(1);
        limit(
            "a tensor's bytes",
            ty.shape(ir).iter().copied().filter_map(known).fold(bytes, i64::saturating_mul),
            BYTES,
        )?;
    }
    for window in Window::of(ir, op) {
        limit("the reach of its kernel", known(window.size).unwrap_or(1).saturating_mul(window.dilation), KERNEL)?;
        limit("a padding", window.pad[0].max(window.pad[1]), KERNEL)?;
        limit("a stride", window.stride, STRIDE)?;
    }
    match op.def(ir).mnemonic() {
        "fft2d" | "rfft2d" => sizes_of::<3>(ir, op.operand(ir, 0))[1..]
            .iter()
            .try_for_each(|&size| limit("a height or width", size, KERNEL)),
        "resize" => Sampling::of(ir, Resize::wrap(op))
            .into_iter()
            .flatten()
            .try_for_each(|it| limit("a scale", it.numerator / it.denominator, SCALE)),
        "concat" | "custom" | "cond_if" | "while_loop" | "concat_shape" => {
            let inputs = op.operands(ir).len() - usize::from(op.is::<If>(ir));
            limit("the length of a list of tensors", inputs.max(op.result_count(ir)) as i64, LIST)?;
            let depth = [op]
                .into_iter()
                .chain(op.ancestors(ir))
                .filter(|op| op.is::<If>(ir) || op.is::<While>(ir))
                .collect::<HashSet<_>>()
                .len();
            limit("the depth of control flow", depth as i64, NESTING)
        }
        name if name.ends_with("_shape") && name != "const_shape" => {
            limit("the length of a shape", length_of(ir, op.result(ir, 0)) as i64, RANK)
        }
        _ => Ok(()),
    }
}
