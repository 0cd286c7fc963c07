//! From chlo to StableHLO. docs/numerics.md gives the errors of the special functions.

mod bits;
mod broadcast;
mod complex;
mod elementary;
mod gamma;
mod special;
mod structured;

use super::{Constant, ConstantLike, DIALECT, RaggedDot, Scan, TopK};
use crate::dialect as hlo;
use crate::term::{Sheet, Term, splat_like};
use terrace_dialects::complex::Number;
use terrace_dialects::tensor;
use terrace_ir::prelude::*;
use terrace_rewrite::{Conversion, Converter, PassContext, conversions, pass};

pass! {
    /// Spells the ops of `chlo` in StableHLO, with `shape` where sizes that are broadcast are dynamic.
    pub static LEGALIZE_TO_STABLEHLO = "chlo-legalize-to-stablehlo" on any, run
}

fn run(pass: &mut PassContext) -> Result<()> {
    let patterns = conversions![
        Constant => constant,
        ConstantLike => constant_like,
        TopK => structured::top_k,
        Scan => structured::scan,
        RaggedDot => structured::ragged_dot,
    ];
    let fallback = |op: Op, cv: &mut Converter| (op.def(cv).dialect == &DIALECT).then(|| elementwise(op, cv));
    Conversion::new().patterns(patterns).fallback(fallback).illegal(&[&DIALECT]).folding(false).run(pass, &mut ())
}

fn ranked_operands(op: Op, cv: &mut Converter) -> Result<Values> {
    ensure!(op.operand_types(cv).iter().all(|ty| ty.is_ranked(cv)), "StableHLO has no tensors of unknown rank");
    Ok(cv.operands(op))
}

/// Replaces `op` by tensors that may know more or fewer of their sizes than its results do.
fn finish(op: Op, cv: &mut Converter, results: &[Value]) -> Result<()> {
    let results: Values =
        results.iter().zip(op.result_types(cv)).map(|(&result, ty)| tensor::cast_to(cv, ty, result)).collect();
    cv.replace(op, &results);
    Ok(())
}

fn constant(op: Constant, cv: &mut Converter) -> Result<()> {
    let value = op.value(cv);
    let constant = hlo::constant(cv, value);
    finish(*op, cv, &[constant])
}

fn constant_like(op: ConstantLike, cv: &mut Converter) -> Result<()> {
    let (cx, model, value) = (cv.cx, ranked_operands(*op, cv)?[0], op.value(cv));
    let element = op.result(cv).ty(cv).element(cx);
    let number = match value.cast::<Number>(cx) {
        Some(_) => Attr::array(cx, value.params(cx)[..2].iter().flatten().copied()),
        None if value.as_int(cx).is_some() || value.as_float(cx).is_some() || value.as_bool().is_some() => value,
        None => bail!("its value is not a number"),
    };
    let constant = splat_like(cv, number, element, model);
    finish(*op, cv, &[constant])
}

fn elementwise(op: Op, cv: &mut Converter) -> Result<()> {
    let (name, mut operands) = (op.def(cv).mnemonic(), ranked_operands(op, cv)?);
    if name.starts_with("broadcast_") {
        operands = broadcast::operands(cv, op, &operands)?;
    }
    let point = cv.point;
    let result = match broadcast::counterpart(cv, op, &operands) {
        Some(result) => result,
        None => {
            let sheet = Sheet::new(cv.at(point));
            let terms: Vec<Term> = operands.iter().map(|&operand| Term::new(&sheet, operand)).collect();
            function(name.trim_start_matches("broadcast_"), &terms)?.value
        }
    };
    finish(op, cv, &[result])
}

fn function<'a>(name: &str, operands: &[Term<'a>]) -> Result<Term<'a>> {
    let (x, y) = (operands[0], operands[operands.len() - 1]);
    let (cx, element) = (x.cx(), x.element());
    if element.complex_part(cx).is_some() {
        // Each step of a formula rounds, which parts of f64 hide from those of f32.
        let result = complex::function(name, x.convert(Type::complex(cx, Type::F64)));
        return Ok(result.ok_or_else(|| error!("it is defined only for real numbers"))?.convert(element));
    }
    if name == "mulhi" {
        return Ok(bits::upper_product(x, y));
    }
    ensure!(element.is_float(cx), "it is defined only for floats");
    let wide = |x: Term<'a>| x.convert(Type::F64);
    let usual = || if element == Type::F64 { x } else { x.convert(Type::F32) };
    let result = match name {
        "is_inf" => return Ok(usual().is_infinite()),
        "is_pos_inf" => return Ok(usual().equals(f64::INFINITY)),
        "is_neg_inf" => return Ok(usual().equals(f64::NEG_INFINITY)),
        "next_after" => bits::next_after(x, y)?,
        "conj" => x,
        "square" => x * x,
        "tan" => x.tan(),
        "acos" => elementary::acos(usual()),
        "acosh" => elementary::acosh(usual()),
        "asin" => elementary::asin(usual()),
        "asinh" => elementary::asinh(usual()),
        "atan" => usual().atan2(1.0),
        "atanh" => elementary::atanh(usual()),
        "cosh" => elementary::cosh(usual()),
        "sinh" => elementary::sinh(usual()),
        "erf" => special::erf(usual()),
        "erfc" => special::erfc(usual()),
        "erf_inv" => special::inverse_erf(usual()),
        "bessel_i1e" => special::scaled_bessel_i1(wide(x)),
        "lgamma" => gamma::log_gamma(wide(x)),
        "digamma" => gamma::digamma(wide(x)),
        "polygamma" => gamma::polygamma(wide(x), wide(y)),
        "zeta" => gamma::zeta(wide(x), wide(y)),
        _ => bail!("it is defined only for complex numbers"),
    };
    Ok(result.convert(element))
}
