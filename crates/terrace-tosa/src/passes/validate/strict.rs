//! The conditions that the specification puts on an op beyond those of its verifier.

use super::Target;
use crate::dialect::constants::{constant_integers, known_shape};
use crate::dialect::types::{sizes_of, stored_element};
use crate::dialect::window::Sampling;
use crate::dialect::*;
use terrace_ir::prelude::*;

pub fn check(ir: &Body, op: Op, target: &Target) -> Result<()> {
    let input = op.operands(ir).first().map(|&input| stored_element(ir, input));
    match op.def(ir).mnemonic() {
        "resize" => resize(ir, Resize::wrap(op))?,
        "rescale" => rescale(ir, Rescale::wrap(op))?,
        "mul" => {
            let most = if input == Some(Type::I32) { 63 } else { 0 };
            let shifts = constant_integers(ir, op.operand(ir, 2)).unwrap_or_default();
            ensure!(
                shifts.iter().all(|shift| (0..=most).contains(shift)),
                "needs a shift from 0 to {most} for its elements"
            );
        }
        "table" => {
            let (wanted, [given]) = (if input == Some(Type::I8) { 256 } else { 513 }, sizes_of(ir, op.operand(ir, 1)));
            ensure!(given == wanted || given == DYNAMIC, "needs a table of {wanted} entries, not {given}");
        }
        "pad" => ensure!(
            known_shape(ir, op.operand(ir, 1)).into_iter().flatten().all(|width| width >= 0),
            "cannot have a negative padding"
        ),
        "scatter" => {
            let (indices, [_, count]) =
                (constant_integers(ir, op.operand(ir, 1)).unwrap_or_default(), sizes_of(ir, op.operand(ir, 1)));
            let are_distinct = |row: &[i64]| row.iter().collect::<HashSet<_>>().len() == row.len();
            ensure!(indices.chunks(count.max(1) as usize).all(are_distinct), "writes one place twice");
        }
        "cond_if" | "while_loop" => {
            target.require(Extension::Controlflow, "its graphs")?;
            ensure!(
                op.captured_values(ir).is_empty(),
                "has a graph that uses a value from outside, which must be one of its inputs"
            );
        }
        name if name.ends_with("_shape") && name != "const_shape" => {
            target.require(Extension::Shape, "arithmetic on shapes")?
        }
        _ => {}
    }
    Ok(())
}

fn resize(ir: &Body, op: Resize) -> Result<()> {
    let largest =
        [op.input(ir), op.output(ir)].into_iter().flat_map(|image| sizes_of::<4>(ir, image)[1..3].to_vec()).max();
    ensure!(largest < Some(16384), "needs heights and widths below 16384");
    for Sampling { numerator, denominator, offset, border } in Sampling::of(ir, op).into_iter().flatten() {
        ensure!(numerator <= 2048, "needs the numerators of its scale to be at most 2048");
        ensure!(denominator < 16 * numerator, "cannot shrink by 16 times or more");
        ensure!((-numerator..16 * numerator).contains(&offset), "needs an offset from -1 pixel to below 16");
        ensure!((-16 * numerator..numerator).contains(&border), "needs a border from -16 pixels to below 1");
    }
    Ok(())
}

fn rescale(ir: &Body, op: Rescale) -> Result<()> {
    let widths = [op.input(ir), op.output(ir)].map(|value| stored_element(ir, value).width(ir));
    ensure!(widths[0] != Some(48) || !op.scale32(ir), "needs a scale of 16 bits for an input of 48");
    ensure!(op.scale32(ir) || op.rounding_mode(ir) != RoundingMode::DoubleRound, "needs 'scale32' for DOUBLE_ROUND");
    ensure!(!op.input_unsigned(ir) || !op.output_unsigned(ir), "cannot have both its input and its output unsigned");
    let has_unsigned = op.input_unsigned(ir) || op.output_unsigned(ir);
    ensure!(
        !has_unsigned || widths.iter().all(|&width| width <= Some(16)),
        "can be unsigned on one side only between 8 and 16 bits"
    );
    Ok(())
}
