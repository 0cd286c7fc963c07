//! The constants, arithmetic and comparisons of `arith` and `index`.

use super::emulation::{Held, resized};
use super::*;
use terrace_dialects::arith::{self, CmpFPredicate, CmpIPredicate, FastMath, Overflow};
use terrace_dialects::index;
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns = conversions![
    arith::Constant => constant,
    arith::AddI | arith::SubI | arith::MulI | arith::ShLI => integers,
    arith::AndI | arith::OrI | arith::XOrI | arith::ShRSI | arith::ShRUI => integers,
    arith::DivSI | arith::DivUI | arith::RemSI | arith::RemUI => integers,
    arith::CeilDivSI | arith::CeilDivUI | arith::FloorDivSI => integers,
    arith::MaxSI | arith::MaxUI | arith::MinSI | arith::MinUI => integers,
    arith::AddUIExtended => add_with_carry,
    arith::MulSIExtended | arith::MulUIExtended => full_product,
    arith::CmpI => |op: arith::CmpI, cv: &mut SpirvConverter| compare_integers(*op, cv, op.predicate(cv)),
    arith::AddF => |op, cv| floats(op, cv, |b, [x, y]| spirv::fadd(b, x, y)),
    arith::SubF => |op, cv| floats(op, cv, |b, [x, y]| spirv::fsub(b, x, y)),
    arith::MulF => |op, cv| floats(op, cv, |b, [x, y]| spirv::fmul(b, x, y)),
    arith::DivF => |op, cv| floats(op, cv, |b, [x, y]| spirv::fdiv(b, x, y)),
    arith::RemF => |op, cv| floats(op, cv, |b, [x, y]| spirv::frem(b, x, y)),
    arith::NegF => |op, cv| floats(op, cv, |b, [x]| spirv::fnegate(b, x)),
    arith::MaximumF | arith::MinimumF | arith::MaxNumF | arith::MinNumF => float_extreme,
    arith::CmpF => compare_floats,
    arith::Select => select,
];

pub(super) const INDEX_PATTERNS: Patterns = conversions![
    index::Constant | index::BoolConstant => constant,
    index::SizeOf => index_bits,
    index::Add | index::Sub | index::Mul | index::Shl | index::ShrS | index::ShrU => integers,
    index::DivS | index::DivU | index::RemS | index::RemU => integers,
    index::CeilDivS | index::CeilDivU | index::FloorDivS => integers,
    index::MaxS | index::MaxU | index::MinS | index::MinU | index::And | index::Or | index::XOr => integers,
    index::Cmp => compare_indices,
    index::CastS => |op, cv| casts::between_integers(op, cv, true),
    index::CastU => |op, cv| casts::between_integers(op, cv, false),
];

fn constant(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let (value, source) = (op.constant_value(cv).ok_or_else(|| error!("it has no value"))?, op.result(cv, 0).ty(cv));
    let constant = constant_for(cv, value, source)?;
    finish(cv, op, &[constant])
}

/// Builds a constant of the converted type of `source`.
pub(super) fn constant_for(cv: &mut SpirvConverter, value: Attr, source: Type) -> Result<Value> {
    let (cx, ty) = (cv.cx, cv.ty(source)?);
    let target = cv.ty(source.element(cx))?;
    let value = match value.as_dense(cx) {
        None => scalar_value(cx, value, target)?,
        Some(dense) if ty == target => scalar_value(cx, dense.element(cx, 0), target)?,
        Some(dense) => {
            let count = if dense.is_splat() && !target.is_vector(cx) { 1 } else { dense.len(cx) };
            let elements = (0..count).map(|index| scalar_value(cx, dense.element(cx, index), target));
            let elements = elements.collect::<Result<Vec<Attr>>>()?;
            let shaped = || if ty.is_vector(cx) { ty } else { Type::tensor(cx, &[dense.len(cx) as i64], target) };
            match elements[..] {
                _ if target.is_vector(cx) => Attr::array(cx, elements),
                [only] => only.splat(cx, shaped()),
                _ => Attr::dense_elements(cx, shaped(), elements),
            }
        }
    };
    Ok(spirv::constant(cv, ty, value))
}

/// A number as it is held in `target`.
fn scalar_value(cx: &Context, value: Attr, target: Type) -> Result<Attr> {
    let bits = match *value.data(cx) {
        AttrData::Float(float, _) if target.is_float(cx) => {
            return Ok(if value.ty(cx) == Some(target) { value } else { Attr::number(cx, target, float.to_f64()) });
        }
        AttrData::Float(float, _) => Int::from_u128(float.kind().width(), float.bits()),
        AttrData::Int(ref int, _) => int.clone(),
        _ => bail!("SPIR-V has no constant like {}", value.show(cx)),
    };
    let Some(width) = target.width(cx) else {
        return Ok(Attr::dense_ints(cx, target, [bits.trunc(32), bits.lshr(32).trunc(32)]));
    };
    let held = bits.resize(width, true);
    let fits = [true, false].into_iter().any(|is_signed| held.resize(bits.width(), is_signed) == bits);
    ensure!(fits, "{} does not fit in {width} bits", bits.display(true));
    Ok(Attr::new(cx, AttrData::Int(held, target)))
}

fn index_bits(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let (ty, bits) = (cv.state.index, cv.state.index.width(cv).unwrap_or(0));
    let constant = spirv::int_constant(cv, ty, bits.into());
    finish(cv, op, &[constant])
}

/// An op of `index` goes by the name that `arith` has for it, which ends in `i`.
fn integers(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let ([x, y], held) = (operands(cv, op), Held::of_result(cv, op)?);
    let name = op.def(cv).mnemonic();
    let name = if name.ends_with('i') { name.to_string() } else { format!("{name}i") };
    let result = integer_result(cv, &name, held, x, y)?;
    let promises = op.attr(cv, "overflowFlags").and_then(|flags| flags.get::<Overflow>(cv)).unwrap_or_default();
    if held.source == held.target
        && held.source != Type::I1
        && cv.state.allowed.has_decoration(cv, spirv::Decoration::NoSignedWrap)
    {
        for (_, name) in [(Overflow::NSW, "no_signed_wrap"), (Overflow::NUW, "no_unsigned_wrap")]
            .into_iter()
            .filter(|flag| promises.contains(flag.0))
        {
            result.defining_op(cv).into_iter().for_each(|built| built.set_attr(cv, name, Attr::UNIT));
        }
    }
    finish(cv, op, &[result])
}

/// Computes the op of `arith` that has this name.
pub(super) fn integer_result(cv: &mut SpirvConverter, name: &str, held: Held, x: Value, y: Value) -> Result<Value> {
    let has_glsl = cv.state.has_glsl();
    let b: &mut Builder = cv;
    if held.is_wide(b) {
        return wide::arithmetic(b, name, x, y);
    }
    match name {
        "addi" | "subi" | "xori" if held.source == Type::I1 => return Ok(spirv::logical_not_equal(b, x, y)),
        "muli" | "andi" | "minui" | "maxsi" if held.source == Type::I1 => return Ok(spirv::logical_and(b, x, y)),
        "ori" | "maxui" | "minsi" if held.source == Type::I1 => return Ok(spirv::logical_or(b, x, y)),
        _ => {}
    }
    let is_signed = !name.ends_with("ui");
    let [x, y] = [x, y].map(|operand| held.extended(b, operand, is_signed));
    let build = match (name, has_glsl) {
        ("addi", _) => spirv::iadd,
        ("subi", _) => spirv::isub,
        ("muli", _) => spirv::imul,
        ("andi", _) => spirv::bitwise_and,
        ("ori", _) => spirv::bitwise_or,
        ("xori", _) => spirv::bitwise_xor,
        ("shli", _) => spirv::shift_left_logical,
        ("shrsi", _) => spirv::shift_right_arithmetic,
        ("shrui", _) => spirv::shift_right_logical,
        ("divsi", _) => spirv::sdiv,
        ("divui", _) => spirv::udiv,
        ("remsi", true) => signed_remainder,
        ("remsi", false) => spirv::srem,
        ("remui", _) => spirv::umod,
        ("ceildivsi", _) => |b: &mut Builder, x, y| rounded_quotient(b, x, y, 1),
        ("floordivsi", _) => |b: &mut Builder, x, y| rounded_quotient(b, x, y, -1),
        ("ceildivui", _) => unsigned_ceiling,
        ("maxsi", true) => spirv::gl_smax,
        ("maxsi", false) => spirv::cl_s_max,
        ("minsi", true) => spirv::gl_smin,
        ("minsi", false) => spirv::cl_s_min,
        ("maxui", true) => spirv::gl_umax,
        ("maxui", false) => spirv::cl_u_max,
        ("minui", true) => spirv::gl_umin,
        ("minui", false) => spirv::cl_u_min,
        _ => bail!("SPIR-V has nothing for '{name}'"),
    };
    let result = build(b, x, y);
    let stays_extended = matches!(name, "andi" | "ori" | "xori") || name.ends_with("si") && held.source != Type::I1;
    Ok(if stays_extended { result } else { held.wrapped(b, result) })
}

/// Vulkan leaves `SRem` undefined for negative operands.
fn signed_remainder(b: &mut Builder, x: Value, y: Value) -> Value {
    let quotient = spirv::sdiv(b, x, y);
    let whole = spirv::imul(b, quotient, y);
    spirv::isub(b, x, whole)
}

/// The quotient rounded up, where `step` is 1, or down, where it is -1.
fn rounded_quotient(b: &mut Builder, x: Value, y: Value, step: i64) -> Value {
    let quotient = spirv::sdiv(b, x, y);
    let (whole, signs) = (spirv::imul(b, quotient, y), spirv::bitwise_xor(b, x, y));
    let was_cut = with_int(b, if step > 0 { spirv::sgreater_than_equal } else { spirv::sless_than }, signs, 0);
    let is_inexact = spirv::inot_equal(b, whole, x);
    let (moves, moved) = (spirv::logical_and(b, is_inexact, was_cut), with_int(b, spirv::iadd, quotient, step));
    spirv::select(b, moves, moved, quotient)
}

fn unsigned_ceiling(b: &mut Builder, x: Value, y: Value) -> Value {
    let (is_zero, less) = (with_int(b, spirv::iequal, x, 0), with_int(b, spirv::isub, x, 1));
    let quotient = spirv::udiv(b, less, y);
    let next = with_int(b, spirv::iadd, quotient, 1);
    spirv::select(b, is_zero, x, next)
}

fn add_with_carry(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let ([x, y], held) = (operands(cv, op), Held::of_result(cv, op)?);
    let sum = integer_result(cv, "addi", held, x, y)?;
    let carry = compared(cv, held, CmpIPredicate::Ult, sum, x);
    finish(cv, op, &[sum, carry])
}

fn full_product(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let ([x, y], held, is_signed) = (operands(cv, op), Held::of_result(cv, op)?, op.is::<arith::MulSIExtended>(cv));
    let width = i64::from(held.width(cv));
    ensure!(!held.is_wide(cv), "it needs the capability Int64");
    ensure!(width <= 16 || held.spare_bits(cv) == 0, "there is no product twice as wide as {}", held.source.show(cv));
    let [x, y] = [x, y].map(|operand| held.extended(cv, operand, is_signed));
    let halves = if width <= 16 {
        let [x, y] = [x, y].map(|operand| resized(cv, operand, Type::I32, is_signed));
        let product = spirv::imul(cv, x, y);
        [product, with_int(cv, spirv::shift_right_logical, product, width)].map(|half| held.wrapped(cv, half))
    } else {
        wide::pair(cv, if is_signed { spirv::SMulExtended::def() } else { spirv::UMulExtended::def() }, x, y)
    };
    finish(cv, op, &halves)
}

fn compare_indices(op: index::Cmp, cv: &mut SpirvConverter) -> Result<()> {
    let predicate = CmpIPredicate::from_value(op.pred(cv).value()).ok_or_else(|| error!("its predicate is unknown"))?;
    compare_integers(*op, cv, predicate)
}

fn compare_integers(op: Op, cv: &mut SpirvConverter, predicate: CmpIPredicate) -> Result<()> {
    let ([x, y], held) = (operands(cv, op), Held::of_operand(cv, op, 0)?);
    let result = compared(cv, held, predicate, x, y);
    finish(cv, op, &[result])
}

/// Extending the sign keeps the unsigned order too.
pub(super) fn compared(b: &mut Builder, held: Held, predicate: CmpIPredicate, x: Value, y: Value) -> Value {
    use CmpIPredicate::*;
    if held.is_wide(b) {
        let is_signed = matches!(predicate, Slt | Sle | Sgt | Sge);
        let holds = match predicate {
            Eq | Ne => wide::equal(b, x, y),
            Slt | Ult | Sge | Uge => wide::less(b, x, y, is_signed),
            Sgt | Ugt | Sle | Ule => wide::less(b, y, x, is_signed),
        };
        return if matches!(predicate, Ne | Sge | Uge | Sle | Ule) { spirv::logical_not(b, holds) } else { holds };
    }
    let build = match predicate {
        Eq if held.source == Type::I1 => return spirv::logical_equal(b, x, y),
        Ne if held.source == Type::I1 => return spirv::logical_not_equal(b, x, y),
        Eq => spirv::iequal,
        Ne => spirv::inot_equal,
        Slt => spirv::sless_than,
        Sle => spirv::sless_than_equal,
        Sgt => spirv::sgreater_than,
        Sge => spirv::sgreater_than_equal,
        Ult => spirv::uless_than,
        Ule => spirv::uless_than_equal,
        Ugt => spirv::ugreater_than,
        Uge => spirv::ugreater_than_equal,
    };
    let [x, y] = [x, y].map(|operand| held.extended(b, operand, true));
    build(b, x, y)
}

/// Replaces an op on floats by what `build` makes of its operands.
pub(super) fn floats<const N: usize>(
    op: Op,
    cv: &mut SpirvConverter,
    build: impl FnOnce(&mut Builder, [Value; N]) -> Value,
) -> Result<()> {
    let (inputs, held) = (operands(cv, op), Held::of_operand(cv, op, 0)?.computable(cv)?);
    let result = build(cv, inputs);
    let result = if result.ty(cv).element(cv).is_float(cv) { held.rounded(cv, result) } else { result };
    finish(cv, op, &[result])
}

fn float_extreme(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let ([x, y], name) = (operands(cv, op), op.def(cv).mnemonic());
    Held::of_result(cv, op)?.computable(cv)?;
    let flags = op.attr(cv, "fastmath").and_then(|flags| flags.get::<FastMath>(cv)).unwrap_or_default();
    let result = extreme(cv, name, flags, x, y);
    finish(cv, op, &[result])
}

/// Computes `maximumf`, `minimumf`, `maxnumf` or `minnumf`. The instructions order neither NaN nor the two zeros.
pub(super) fn extreme(cv: &mut SpirvConverter, name: &str, flags: FastMath, x: Value, y: Value) -> Value {
    let (is_max, keeps_nan, has_glsl) = (name.starts_with("max"), name.ends_with("imumf"), cv.state.has_glsl());
    let b: &mut Builder = cv;
    let mut result = match (is_max, has_glsl) {
        (true, true) => spirv::gl_fmax(b, x, y),
        (false, true) => spirv::gl_fmin(b, x, y),
        (true, false) => spirv::cl_fmax(b, x, y),
        (false, false) => spirv::cl_fmin(b, x, y),
    };
    if keeps_nan && !flags.contains(FastMath::NSZ) {
        let (is_tie, is_negative) = (spirv::ford_equal(b, x, y), math::has_sign_bit(b, x));
        let of_tie = if is_max { spirv::select(b, is_negative, y, x) } else { spirv::select(b, is_negative, x, y) };
        result = spirv::select(b, is_tie, of_tie, result);
    }
    if !flags.contains(FastMath::NNAN) && (keeps_nan || has_glsl) {
        for (tested, other) in [(x, y), (y, x)] {
            let is_nan = spirv::is_nan(b, tested);
            result = spirv::select(b, is_nan, if keeps_nan { tested } else { other }, result);
        }
    }
    result
}

fn compare_floats(op: arith::CmpF, cv: &mut SpirvConverter) -> Result<()> {
    use CmpFPredicate::*;
    let (predicate, ty) = (op.predicate(cv), result_type(cv, *op)?);
    floats(*op, cv, |b, [x, y]| {
        let build = match predicate {
            False | True => return spirv::int_constant(b, ty, (predicate == True).into()),
            Ord | Uno => {
                let [x, y] = [x, y].map(|operand| spirv::is_nan(b, operand));
                let either = spirv::logical_or(b, x, y);
                return if predicate == Uno { either } else { spirv::logical_not(b, either) };
            }
            Oeq => spirv::ford_equal,
            One => spirv::ford_not_equal,
            Ogt => spirv::ford_greater_than,
            Oge => spirv::ford_greater_than_equal,
            Olt => spirv::ford_less_than,
            Ole => spirv::ford_less_than_equal,
            Ueq => spirv::funord_equal,
            Une => spirv::funord_not_equal,
            Ugt => spirv::funord_greater_than,
            Uge => spirv::funord_greater_than_equal,
            Ult => spirv::funord_less_than,
            Ule => spirv::funord_less_than_equal,
        };
        build(b, x, y)
    })
}

fn select(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let [condition, yes, no] = operands(cv, op);
    let chosen = choose(cv, condition, yes, no);
    finish(cv, op, &[chosen])
}
