//! The casts of `arith`.

use super::emulation::{Held, refloated, resized};
use super::*;
use terrace_dialects::arith::{self, RoundingMode};
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns = conversions![
    arith::ExtSI | arith::TruncI | arith::IndexCast => |op, cv| between_integers(op, cv, true),
    arith::ExtUI | arith::IndexCastUI => |op, cv| between_integers(op, cv, false),
    arith::SIToFP => |op, cv| to_float(op, cv, true),
    arith::UIToFP => |op, cv| to_float(op, cv, false),
    arith::FPToSI => |op, cv| to_integer(op, cv, true),
    arith::FPToUI => |op, cv| to_integer(op, cv, false),
    arith::ExtF | arith::TruncF => between_floats,
    arith::Bitcast => bitcast,
];

fn ends(op: Op, cv: &mut SpirvConverter) -> Result<(Value, Held, Held)> {
    Ok((cv.operands(op)[0], Held::of_operand(cv, op, 0)?, Held::of_result(cv, op)?))
}

pub(super) fn between_integers(op: Op, cv: &mut SpirvConverter, is_signed: bool) -> Result<()> {
    let (value, from, to) = ends(op, cv)?;
    let value = if from.is_wide(cv) { wide::halves(cv, value)[0] } else { from.extended(cv, value, is_signed) };
    let result = if to.is_wide(cv) {
        let low = resized(cv, value, Type::I32, is_signed);
        wide::extended(cv, low, is_signed)
    } else if to.width(cv) > from.width(cv) {
        resized(cv, value, to.target, is_signed)
    } else {
        to.wrapped(cv, value)
    };
    finish(cv, op, &[result])
}

fn to_float(op: Op, cv: &mut SpirvConverter, is_signed: bool) -> Result<()> {
    let (value, from, to) = ends(op, cv)?;
    ensure!(!from.is_wide(cv), "it needs the capability Int64");
    let (value, ty) = (from.extended(cv, value, is_signed), result_type(cv, op)?);
    let float = if is_signed { spirv::convert_sto_f(cv, ty, value) } else { spirv::convert_uto_f(cv, ty, value) };
    let result = to.computable(cv)?.rounded(cv, float);
    finish(cv, op, &[result])
}

fn to_integer(op: Op, cv: &mut SpirvConverter, is_signed: bool) -> Result<()> {
    let (value, from, to) = ends(op, cv)?;
    ensure!(!to.is_wide(cv), "it needs the capability Int64");
    from.computable(cv)?;
    let ty = value.ty(cv).with_element(cv, if to.source == Type::I1 { Type::I32 } else { to.target });
    let whole = if is_signed { spirv::convert_fto_s(cv, ty, value) } else { spirv::convert_fto_u(cv, ty, value) };
    let result = to.wrapped(cv, whole);
    finish(cv, op, &[result])
}

fn between_floats(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let (value, from, to) = ends(op, cv)?;
    let cx = cv.cx;
    from.computable(cv).and(to.computable(cv))?;
    let result = if op.is::<arith::ExtF>(cv) { refloated(cv, value, to.target) } else { to.rounded(cv, value) };
    if let Some(mode) = op.attr(cv, "roundingmode").and_then(|mode| mode.get::<RoundingMode>(cv)) {
        let mode = match mode {
            RoundingMode::ToNearestEven => spirv::FPRoundingMode::RTE,
            RoundingMode::Downward => spirv::FPRoundingMode::RTN,
            RoundingMode::Upward => spirv::FPRoundingMode::RTP,
            RoundingMode::TowardZero => spirv::FPRoundingMode::RTZ,
            RoundingMode::ToNearestAway => bail!("SPIR-V cannot round {mode}"),
        };
        match result.defined_by::<spirv::FConvert>(cv).filter(|_| to.source == to.target) {
            Some(built) => built.set_attr(cv, "fp_rounding_mode", spirv::FPRoundingMode::make(cx, mode)),
            None => ensure!(
                mode == spirv::FPRoundingMode::RTE,
                "a float that the target lacks is rounded only to the nearest"
            ),
        }
    }
    finish(cv, op, &[result])
}

fn bitcast(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let ((value, from, to), ty) = (ends(op, cv)?, result_type(cv, op)?);
    let result = if from.spare_bits(cv) != 0 || to.spare_bits(cv) != 0 {
        let bits = from.encoded(cv, value);
        to.decoded(cv, bits)
    } else if ty == value.ty(cv) {
        value
    } else {
        spirv::bitcast(cv, ty, value)
    };
    finish(cv, op, &[result])
}
