//! Polynomial code for the functions of `math`. docs/numerics.md gives the errors.
//!
//! Coefficients are minimax fits, weighted for the relative error of the function that they serve.

mod double;
mod exponential;
pub(crate) mod formula;
mod logarithm;
mod trigonometric;

use formula::{Sheet, Term};
use terrace_dialects::vector::{self, CombiningKind};
use terrace_dialects::{arith, math, scf};
use terrace_ir::{Body, Builder, Mapping, Op, Result, Type, Value};
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Turns `exp`, `log`, `tanh`, `erf`, `sin` and their kin into polynomials, which stay in vector registers.
    ///
    /// It takes scalars and vectors of `f32`, `f16` and `bf16`. The results are right to a few ulp, and at the edges.
    pub static APPROXIMATE_MATH = "terrace-approximate-math" on any, options {
        /// Whether the target has a fused multiply-add.
        fma: bool = true,
        /// Take `f64` too, for a target with no C library.
        double: bool,
    }, run
}

#[derive(Clone, Copy)]
enum Formula {
    Unary(fn(Term) -> Term),
    Binary(for<'a> fn(Term<'a>, Term<'a>) -> Term<'a>),
    /// A function of an angle, which holds up to [`trigonometric::LARGEST_ANGLE`].
    Periodic(fn(Term) -> Term),
}

fn formula_for(op: Op, ir: &Body, is_double: bool) -> Option<Formula> {
    macro_rules! choose {
        ($($view:ident => $kind:ident($function:path),)*) => {
            $(if op.is::<math::$view>(ir) { Some(Formula::$kind($function)) } else)* { None }
        };
    }
    if is_double {
        return choose! {
            Atan => Unary(trigonometric::atan),
            Atan2 => Binary(trigonometric::atan2),
            Cbrt => Unary(double::cbrt),
            Cos => Unary(double::cos),
            Cosh => Unary(double::cosh),
            Erf => Unary(double::erf),
            Erfc => Unary(double::erfc),
            Exp => Unary(double::exp),
            Exp2 => Unary(double::exp2),
            ExpM1 => Unary(double::expm1),
            Log => Unary(double::log),
            Log10 => Unary(double::log10),
            Log1p => Unary(double::log1p),
            Log2 => Unary(double::log2),
            PowF => Binary(double::powf),
            Sin => Unary(double::sin),
            Sinh => Unary(double::sinh),
            Tan => Unary(double::tan),
            Tanh => Unary(double::tanh),
        };
    }
    choose! {
        Atan => Unary(trigonometric::atan),
        Atan2 => Binary(trigonometric::atan2),
        Cbrt => Unary(logarithm::cbrt),
        Cos => Periodic(trigonometric::cos),
        Cosh => Unary(exponential::cosh),
        Erf => Unary(exponential::erf),
        Erfc => Unary(exponential::erfc),
        Exp => Unary(exponential::exp),
        Exp2 => Unary(exponential::exp2),
        ExpM1 => Unary(exponential::expm1),
        Log => Unary(logarithm::log),
        Log10 => Unary(logarithm::log10),
        Log1p => Unary(logarithm::log1p),
        Log2 => Unary(logarithm::log2),
        PowF => Binary(logarithm::powf),
        Sin => Periodic(trigonometric::sin),
        Sinh => Unary(exponential::sinh),
        Tan => Periodic(trigonometric::tan),
        Tanh => Unary(exponential::tanh),
    }
}

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    for op in pass.ir.root().post_order(pass.ir) {
        let is_double = options.double
            && op.results(pass.ir).first().is_some_and(|result| result.ty(pass.ir).element(pass.ir) == Type::F64);
        let Some(formula) = formula_for(op, pass.ir, is_double) else { continue };
        let b = &mut pass.rewriter(op);
        let ty = op.result(b, 0).ty(b);
        // The region of a `vector.mask` has room for one op.
        let is_masked = op.parent(b).is_some_and(|parent| parent.is::<vector::Mask>(b));
        if is_masked
            || ty.is_tensor(b)
            || ty.is_scalable(b)
            || !(is_double || matches!(ty.element(b), Type::F32 | Type::F16 | Type::BF16))
        {
            continue;
        }
        let approximate = |b: &mut Builder| evaluate(b, op, formula, options.fma);
        let result = if let Formula::Periodic(_) = formula {
            let is_huge = has_huge_angle(b, op);
            let original = |b: &mut Builder| b.copy(op, &mut Mapping::default()).results(b);
            scf::build_if(b, is_huge, original, |b| [approximate(b)].into_iter().collect()).result(b, 0)
        } else {
            approximate(b)
        };
        op.replace(b, &[result]);
    }
    Ok(())
}

fn at_least_f32(x: Term) -> Term {
    if matches!(x.element(), Type::F32 | Type::F64) { x } else { x.cast(arith::extf, Type::F32) }
}

fn evaluate(b: &mut Builder, op: Op, formula: Formula, has_fma: bool) -> Value {
    let (operands, element) = (op.operands(b).to_vec(), op.result(b, 0).ty(b).element(b));
    let sheet = Sheet::new(b.at(b.point), has_fma);
    let operand = |index: usize| at_least_f32(sheet.term(operands[index]));
    let result = match formula {
        Formula::Unary(function) | Formula::Periodic(function) => function(operand(0)),
        Formula::Binary(function) => function(operand(0), operand(1)),
    };
    if element == result.element() { result.value } else { result.cast(arith::truncf, element).value }
}

/// Whether any angle of `op` is past what the formulas reduce.
fn has_huge_angle(b: &mut Builder, op: Op) -> Value {
    let angles = op.operand(b, 0);
    let sheet = Sheet::new(b.at(b.point), false);
    let mut is_huge = at_least_f32(sheet.term(angles)).abs().above(trigonometric::LARGEST_ANGLE).value;
    let ty = is_huge.ty(b);
    let Some(count) = ty.element_count(b).filter(|_| ty.is_vector(b)) else { return is_huge };
    if ty.rank(b) != 1 {
        is_huge = vector::shape_cast(b, ty.with_shape(b, &[count]), is_huge);
    }
    vector::reduction(b, is_huge, None, CombiningKind::Or)
}
