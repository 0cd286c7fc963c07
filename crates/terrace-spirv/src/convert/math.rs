//! `math`, through the extended instructions of GLSL or OpenCL.

use super::arith::{floats, integer_result};
use super::emulation::{Held, refloated, resized};
use super::*;
use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, LOG10_E, PI};
use terrace_dialects::math;
use terrace_rewrite::conversions;

/// Lists the ops that both sets have an instruction for.
macro_rules! instructions {
    ($($source:ident => $glsl:ident | $opencl:ident,)*) => {
        conversions![$(math::$source => |op, cv| either(op, cv, spirv::$glsl::def(), spirv::$opencl::def())),*]
    };
}

pub(super) const DIRECT: Patterns = instructions! {
    AbsF => GLFAbs | CLFAbs,
    Acos => GLAcos | CLAcos,
    Acosh => GLAcosh | CLAcosh,
    Asin => GLAsin | CLAsin,
    Asinh => GLAsinh | CLAsinh,
    Atan => GLAtan | CLAtan,
    Atanh => GLAtanh | CLAtanh,
    Ceil => GLCeil | CLCeil,
    Cos => GLCos | CLCos,
    Cosh => GLCosh | CLCosh,
    Exp => GLExp | CLExp,
    Floor => GLFloor | CLFloor,
    Fma => GLFma | CLFma,
    Log => GLLog | CLLog,
    RoundEven => GLRoundEven | CLRint,
    Rsqrt => GLInverseSqrt | CLRsqrt,
    Sin => GLSin | CLSin,
    Sinh => GLSinh | CLSinh,
    Sqrt => GLSqrt | CLSqrt,
    Tan => GLTan | CLTan,
    Tanh => GLTanh | CLTanh,
};

pub(super) const PATTERNS: Patterns = conversions![
    math::Erf => |op, cv| either(op, cv, spirv::CLErf::def(), spirv::CLErf::def()),
    math::Atan2 => |op, cv| opencl_or(op, cv, spirv::CLAtan2::def(), angle),
    math::PowF => |op, cv| opencl_or(op, cv, spirv::CLPow::def(), power),
    math::Round => |op, cv| opencl_or(op, cv, spirv::CLRound::def(), round),
    math::Exp2 | math::ExpM1 | math::Log2 | math::Log10 | math::Log1p | math::Trunc => formula,
    math::CopySign => |op, cv| floats(op, cv, |b, [x, y]| copy_sign(b, x, y)),
    math::ClampF => clamp,
    math::IsNaN => |op, cv| floats(op, cv, |b, [x]| spirv::is_nan(b, x)),
    math::IsInf => |op, cv| floats(op, cv, |b, [x]| spirv::is_inf(b, x)),
    math::IsFinite | math::IsNormal => classify,
    math::Sincos => sine_and_cosine,
    math::FPowI => float_to_whole_power,
    math::AbsI => magnitude,
    math::CtPop | math::CountLeadingZeros | math::CountTrailingZeros => count_bits,
];

fn either(op: Op, cv: &mut SpirvConverter, glsl: &'static OpDef, opencl: &'static OpDef) -> Result<()> {
    let (inputs, ty, held) = (cv.operands(op), result_type(cv, op)?, Held::of_result(cv, op)?.computable(cv)?);
    let is_narrow = glsl.constraint_of(&glsl.operands[0].rule).is_some_and(|class| !class.accepts(cv, ty));
    let def = if cv.state.has_glsl() && !(is_narrow && cv.state.is_kernel()) { glsl } else { opencl };
    let result = make(cv, def, ty, &inputs);
    let result = held.rounded(cv, result);
    finish(cv, op, &[result])
}

fn opencl_or<const N: usize>(
    op: Op,
    cv: &mut SpirvConverter,
    def: &'static OpDef,
    build: fn(&mut Builder, [Value; N]) -> Value,
) -> Result<()> {
    if cv.state.is_kernel() { either(op, cv, def, def) } else { floats(op, cv, build) }
}

/// Through f32, because a target with f16 or f64 need not have integers of their widths.
pub(super) fn has_sign_bit(b: &mut Builder, x: Value) -> Value {
    let single = refloated(b, x, Type::F32);
    let bits = reinterpret(b, single, Type::I32);
    with_int(b, spirv::sless_than, bits, 0)
}

fn negated_if(b: &mut Builder, condition: Value, x: Value) -> Value {
    let negated = spirv::fnegate(b, x);
    spirv::select(b, condition, negated, x)
}

fn copy_sign(b: &mut Builder, magnitude: Value, sign: Value) -> Value {
    let [own, wanted] = [magnitude, sign].map(|value| has_sign_bit(b, value));
    let differs = spirv::logical_not_equal(b, own, wanted);
    negated_if(b, differs, magnitude)
}

fn float_like(b: &mut Builder, like: Value, value: f64) -> Value {
    let ty = like.ty(b);
    spirv::float_constant(b, ty, value)
}

/// Halves go away from zero.
fn round(b: &mut Builder, [x]: [Value; 1]) -> Value {
    let magnitude = spirv::gl_fabs(b, x);
    let whole = spirv::gl_floor(b, magnitude);
    let (fraction, next) = (spirv::fsub(b, magnitude, whole), with_float(b, spirv::fadd, whole, 1.0));
    let goes_up = with_float(b, spirv::ford_greater_than_equal, fraction, 0.5);
    let nearest = spirv::select(b, goes_up, next, whole);
    copy_sign(b, nearest, x)
}

/// GLSL's power is undefined for a negative base, and for 0 to the power 0.
fn power(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    let magnitude = spirv::gl_fabs(b, x);
    let (general, half) = (spirv::gl_pow(b, magnitude, y), with_float(b, spirv::fmul, y, 0.5));
    let [is_whole, is_even] = [y, half].map(|value| {
        let below = spirv::gl_floor(b, value);
        spirv::ford_equal(b, below, value)
    });
    let (is_odd, has_sign) = (spirv::logical_not_equal(b, is_whole, is_even), has_sign_bit(b, x));
    let flips = spirv::logical_and(b, is_odd, has_sign);
    let signed = negated_if(b, flips, general);
    let (is_positive, nan) = (with_float(b, spirv::funord_greater_than_equal, x, 0.0), float_like(b, x, f64::NAN));
    let is_real = spirv::logical_or(b, is_positive, is_whole);
    let result = spirv::select(b, is_real, signed, nan);
    let (is_zeroth, is_of_one) = (with_float(b, spirv::ford_equal, y, 0.0), with_float(b, spirv::ford_equal, x, 1.0));
    let (is_one, one) = (spirv::logical_or(b, is_zeroth, is_of_one), float_like(b, x, 1.0));
    spirv::select(b, is_one, one, result)
}

fn angle(b: &mut Builder, [y, x]: [Value; 2]) -> Value {
    let [height, width] = [y, x].map(|value| spirv::gl_fabs(b, value));
    let (low, high) = (spirv::gl_fmin(b, height, width), spirv::gl_fmax(b, height, width));
    let (slope, is_flat) = (spirv::fdiv(b, low, high), with_float(b, spirv::ford_equal, low, 0.0));
    let slope = spirv::select(b, is_flat, low, slope);
    let mut turned = spirv::gl_atan(b, slope);
    for (is_mirrored, end) in [(spirv::ford_greater_than(b, height, width), FRAC_PI_2), (has_sign_bit(b, x), PI)] {
        let end = float_like(b, x, end);
        let mirrored = spirv::fsub(b, end, turned);
        turned = spirv::select(b, is_mirrored, mirrored, turned);
    }
    copy_sign(b, turned, y)
}

fn formula(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    type Function = fn(&mut Builder, Value) -> Value;
    let (name, has_glsl) = (op.def(cv).mnemonic(), cv.state.has_glsl());
    let [exp, log, floor, abs]: [Function; 4] = match has_glsl {
        true => [spirv::gl_exp, spirv::gl_log, spirv::gl_floor, spirv::gl_fabs],
        false => [spirv::cl_exp, spirv::cl_log, spirv::cl_floor, spirv::cl_fabs],
    };
    floats(op, cv, |b, [x]| match name {
        "exp2" if has_glsl => spirv::gl_exp2(b, x),
        "log2" if has_glsl => spirv::gl_log2(b, x),
        "exp2" => {
            let scaled = with_float(b, spirv::fmul, x, LN_2);
            exp(b, scaled)
        }
        "log2" | "log10" => {
            let natural = log(b, x);
            with_float(b, spirv::fmul, natural, if name == "log2" { LOG2_E } else { LOG10_E })
        }
        "expm1" => {
            let power = exp(b, x);
            with_float(b, spirv::fsub, power, 1.0)
        }
        "log1p" => {
            let more = with_float(b, spirv::fadd, x, 1.0);
            log(b, more)
        }
        _ => {
            let magnitude = abs(b, x);
            let whole = floor(b, magnitude);
            copy_sign(b, whole, x)
        }
    })
}

fn clamp(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    floats(op, cv, |b, [x, least, most]| {
        let is_above = spirv::ford_greater_than(b, x, most);
        let capped = spirv::select(b, is_above, most, x);
        let is_below = spirv::ford_less_than(b, capped, least);
        spirv::select(b, is_below, least, capped)
    })
}

fn classify(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let least = match (op.is::<math::IsNormal>(cv), op.operand(cv, 0).ty(cv).element(cv)) {
        (false, _) => 0.0,
        (true, Type::F16) => 2f64.powi(-14),
        (true, Type::F64) => f64::MIN_POSITIVE,
        (true, _) => f32::MIN_POSITIVE.into(),
    };
    floats(op, cv, |b, [x]| {
        let is_negative = with_float(b, spirv::ford_less_than, x, 0.0);
        let magnitude = negated_if(b, is_negative, x);
        let is_large_enough = with_float(b, spirv::ford_greater_than_equal, magnitude, least);
        let is_bounded = with_float(b, spirv::ford_less_than, magnitude, f64::INFINITY);
        spirv::logical_and(b, is_large_enough, is_bounded)
    })
}

fn sine_and_cosine(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let ([x], held) = (operands(cv, op), Held::of_result(cv, op)?.computable(cv)?);
    let both = if cv.state.has_glsl() {
        [spirv::gl_sin(cv, x), spirv::gl_cos(cv, x)]
    } else {
        [spirv::cl_sin(cv, x), spirv::cl_cos(cv, x)]
    };
    let both = both.map(|value| held.rounded(cv, value));
    finish(cv, op, &both)
}

fn float_to_whole_power(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let (exponent, is_kernel, ty) = (Held::of_operand(cv, op, 1)?, cv.state.is_kernel(), result_type(cv, op)?);
    ensure!(!exponent.is_wide(cv), "it needs the capability Int64");
    floats(op, cv, |b, [x, whole]| {
        let whole = exponent.extended(b, whole, true);
        let y = spirv::convert_sto_f(b, ty, whole);
        if is_kernel { spirv::cl_pow(b, x, y) } else { power(b, [x, y]) }
    })
}

fn magnitude(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let ([x], held) = (operands(cv, op), Held::of_result(cv, op)?);
    let result = if held.source == Type::I1 || held.is_wide(cv) {
        let zero = int_like(cv, x, 0);
        let negated = integer_result(cv, "subi", held, zero, x)?;
        integer_result(cv, "maxsi", held, x, negated)?
    } else {
        let magnitude = if cv.state.has_glsl() { spirv::gl_sabs(cv, x) } else { spirv::cl_s_abs(cv, x) };
        held.wrapped(cv, magnitude)
    };
    finish(cv, op, &[result])
}

/// Vulkan counts only in 32 bits, so each count becomes one of the set bits of each half.
fn count_bits(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let ([x], held) = (operands(cv, op), Held::of_result(cv, op)?);
    ensure!(!held.is_wide(cv), "it needs the capability Int64");
    let (width, name) = (i64::from(held.width(cv)), op.def(cv).mnemonic());
    let b: &mut Builder = cv;
    let mut bits = held.extended(b, x, false);
    if width < 32 {
        bits = resized(b, bits, Type::I32, false);
    }
    // The zeros to count become the only ones that are clear.
    if name == "cttz" {
        let negated = spirv::snegate(b, bits);
        bits = spirv::bitwise_or(b, bits, negated);
        bits = with_int(b, spirv::bitwise_and, bits, (u64::MAX >> (64 - width)) as i64);
    }
    for places in (0..6).map(|step| 1 << step).filter(|&places| name == "ctlz" && places < width) {
        let lower = with_int(b, spirv::shift_right_logical, bits, places);
        bits = spirv::bitwise_or(b, bits, lower);
    }
    let low = resized(b, bits, Type::I32, false);
    let mut count = spirv::bit_count(b, low);
    if width > 32 {
        let high = with_int(b, spirv::shift_right_logical, bits, 32);
        let high = resized(b, high, Type::I32, false);
        let more = spirv::bit_count(b, high);
        count = spirv::iadd(b, count, more);
    }
    if name != "ctpop" {
        let all = int_like(b, count, width);
        count = spirv::isub(b, all, count);
    }
    let result = held.wrapped(b, count);
    finish(cv, op, &[result])
}
