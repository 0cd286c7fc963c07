//! Floats of eight bits and fewer, which no CPU computes in. One codec serves all formats, from their parameters.

use super::small_floats;
use terrace_dialects::arith::{self, CmpFPredicate, CmpIPredicate, RoundingMode};
use terrace_dialects::math;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Does the arithmetic of floats of eight bits and fewer in f32, with integer ops to decode them and to round to them.
    pub static EMULATE_SMALL_FLOATS = "terrace-emulate-small-floats" on any, options {
        /// The same for bf16, which LLVM rounds to by a call for each element.
        bf16: bool,
    }, run
}

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    for op in pass.ir.root().post_order(pass.ir) {
        if op.is::<arith::ScalingExtF>(pass.ir) {
            small_floats::scaling_ext(OpView::wrap(op), &mut pass.rewriter(op));
        } else if op.is::<arith::ScalingTruncF>(pass.ir) {
            small_floats::scaling_trunc(OpView::wrap(op), &mut pass.rewriter(op));
        }
    }
    for op in pass.ir.root().post_order(pass.ir) {
        let ir = &*pass.ir;
        let has_small =
            || op.operand_types(ir).into_iter().chain(op.result_types(ir)).any(|ty| Format::of(ir, ty).is_some());
        let only_moves_bits = op.is::<arith::Select>(ir) || op.is::<arith::Bitcast>(ir);
        let computes = op.has(ir, Traits::Elementwise) || super::emulate::VECTOR_ARITHMETIC.contains(&op.name(ir));
        if computes && !only_moves_bits && has_small() {
            emulate(op, &mut pass.rewriter(op)).map_err(|error| op.blame(pass.ir, error))?;
        } else if computes && !only_moves_bits && options.bf16 {
            emulate_bf16(op, &mut pass.rewriter(op));
        }
    }
    Ok(())
}

fn emulate(op: Op, b: &mut Builder) -> Result<()> {
    let rounding = op.cast::<arith::TruncF>(b).and_then(|cast| cast.roundingmode(b));
    ensure!(
        rounding.is_none_or(|mode| mode == RoundingMode::ToNearestEven),
        "can round to so small a float only to the nearest"
    );
    let (mut state, types) = (op.state(b), op.result_types(b));
    for operand in &mut state.operands {
        *operand = Format::of(b, operand.ty(b)).map_or(*operand, |format| format.decode(b, *operand));
    }
    for ty in state.result_types.iter_mut().filter(|ty| Format::of(b, **ty).is_some()) {
        *ty = ty.with_element(b, Type::F32);
    }
    let is_cast = op.is::<arith::ExtF>(b) || op.is::<arith::TruncF>(b);
    let wide = if is_cast { state.operands } else { b.create(state).results(b) };
    let narrow = |(value, ty): (Value, Type)| match Format::of(b, ty) {
        Some(format) => format.encode(b, value, ty),
        None => convert(b, value, ty),
    };
    let results: Values = wide.into_iter().zip(types).map(narrow).collect();
    op.replace(b, &results);
    Ok(())
}

/// An op that rounds an f64, or not to the nearest, stays: it must not round twice.
fn emulate_bf16(op: Op, b: &mut Builder) -> Option<()> {
    let (cx, inputs, types) = (b.cx, op.operand_types(b), op.result_types(b));
    let is_narrow = |ty: &Type| ty.element(cx) == Type::BF16 && !ty.is_tensor(cx) && !ty.is_memref(cx);
    let rounds_once = op
        .cast::<arith::TruncF>(b)
        .is_none_or(|cast| cast.roundingmode(b).is_none() && inputs[0].element(cx) == Type::F32);
    (rounds_once && inputs.iter().chain(&types).any(is_narrow)).then_some(())?;
    let mut state = op.state(b);
    for (operand, _) in state.operands.iter_mut().zip(&inputs).filter(|(_, ty)| is_narrow(ty)) {
        *operand = small_floats::decode_bf16(b, *operand);
    }
    state.result_types.iter_mut().filter(|ty| is_narrow(ty)).for_each(|ty| *ty = ty.with_element(cx, Type::F32));
    let is_cast = op.is::<arith::ExtF>(b) || op.is::<arith::TruncF>(b);
    let wide = if is_cast { state.operands } else { b.create(state).results(b) };
    let narrow = |(value, ty): (Value, Type)| match ty {
        _ if is_narrow(&ty) => small_floats::encode_bf16(b, value),
        _ if is_cast => convert(b, value, ty),
        _ => value,
    };
    let results: Values = wide.into_iter().zip(types).map(narrow).collect();
    op.replace(b, &results);
    Some(())
}

/// A float in the format of `ty`.
fn convert(b: &mut Builder, value: Value, ty: Type) -> Value {
    match value.ty(b).element(b).width(b).cmp(&ty.element(b).width(b)) {
        std::cmp::Ordering::Less => arith::extf(b, ty, value),
        std::cmp::Ordering::Equal => value,
        std::cmp::Ordering::Greater => arith::truncf(b, ty, value),
    }
}

fn with(b: &mut Builder, op: fn(&mut Builder, Value, Value) -> Value, value: Value, constant: i64) -> Value {
    let constant = arith::constant_int(b, value.ty(b), constant);
    op(b, value, constant)
}

/// `then` where `value` compares so with `constant`, and `otherwise` elsewhere.
fn choose(
    b: &mut Builder,
    (value, predicate, constant): (Value, CmpIPredicate, i64),
    then: Value,
    otherwise: Value,
) -> Value {
    let constant = arith::constant_int(b, value.ty(b), constant);
    let holds = arith::cmpi(b, value, constant, predicate);
    arith::select(b, holds, then, otherwise)
}

struct Format {
    width: u32,
    /// The bits of the fraction.
    fraction: i64,
    bias: i64,
    /// The sign's bit; zero for a format that has only powers of two, and neither a sign nor a zero.
    sign: i64,
    largest: i64,
    infinity: Option<i64>,
    nan: Option<i64>,
}

impl Format {
    fn of(cx: &Context, ty: Type) -> Option<Self> {
        let kind = scalar_of(cx, ty).float_kind(cx).filter(|kind| kind.width() <= 8)?;
        let (bits, fraction) = (|value: Float| value.bits() as i64, i64::from(kind.precision()) - 1);
        Some(Self {
            width: kind.width(),
            fraction,
            bias: bits(Float::one(kind, false)) >> fraction,
            sign: if fraction == 0 { 0 } else { 1 << (kind.width() - 1) },
            largest: bits(Float::largest(kind, false)),
            infinity: Float::infinity(kind, false).map(bits),
            nan: Float::nan(kind).map(bits),
        })
    }

    /// The value of the least step, that between subnormal numbers.
    fn quantum(&self) -> f64 {
        2f64.powi((1 - self.bias - self.fraction) as i32)
    }

    /// The value as an f32, exactly.
    fn decode(&self, b: &mut Builder, value: Value) -> Value {
        use CmpIPredicate::{Eq, Ne, Ugt, Ult};
        let [narrow, int, float] =
            [Type::int(b, self.width), Type::I32, Type::F32].map(|element| value.ty(b).with_element(b, element));
        let bits = arith::bitcast(b, narrow, value);
        let bits = arith::extui(b, int, bits);
        let magnitude = with(b, arith::andi, bits, !self.sign);
        let shifted = with(b, arith::shli, magnitude, 23 - self.fraction);
        let rebiased = with(b, arith::addi, shifted, (127 - self.bias) << 23);
        let normal = arith::bitcast(b, float, rebiased);
        let subnormal = if self.sign == 0 {
            arith::constant_number(b, float, self.quantum() / 2.0)
        } else {
            let (steps, quantum) =
                (arith::sitofp(b, float, magnitude), arith::constant_number(b, float, self.quantum()));
            arith::mulf(b, steps, quantum)
        };
        let [nan, infinity] = [f64::NAN, f64::INFINITY].map(|special| arith::constant_number(b, float, special));
        let mut result = choose(b, (magnitude, Ult, 1 << self.fraction), subnormal, normal);
        result = choose(b, (magnitude, Ugt, self.largest), nan, result);
        result = self.infinity.map_or(result, |its_bits| choose(b, (magnitude, Eq, its_bits), infinity, result));
        let (sign, negated) = (with(b, arith::andi, bits, self.sign), arith::negf(b, result));
        result = choose(b, (sign, Ne, 0), negated, result);
        self.nan.map_or(result, |its_bits| choose(b, (bits, Eq, its_bits), nan, result))
    }

    /// The nearest value of type `ty`, and of two the even one. It goes by way of f64, so as to round only once.
    fn encode(&self, b: &mut Builder, value: Value, ty: Type) -> Value {
        use CmpIPredicate::{Eq, Sgt, Slt};
        let [narrow, int, float] =
            [Type::int(b, self.width), Type::I64, Type::F64].map(|element| ty.with_element(b, element));
        let value = convert(b, value, float);
        let (bits, absolute, dropped) = (arith::bitcast(b, int, value), math::absf(b, value), 52 - self.fraction);
        let absolute_bits = with(b, arith::andi, bits, i64::MAX);
        let kept = with(b, arith::shrui, absolute_bits, dropped);
        let (is_odd, nearly_half) =
            (with(b, arith::andi, kept, 1), with(b, arith::addi, absolute_bits, (1 << (dropped - 1)) - 1));
        let rounded = arith::addi(b, nearly_half, is_odd);
        let rounded = with(b, arith::shrui, rounded, dropped);
        let normal = with(b, arith::subi, rounded, (1023 - self.bias) << self.fraction);
        let mut magnitude = with(b, arith::maxsi, normal, 0);
        if self.sign != 0 {
            // Next to 2^52 quanta, the last bit of an f64 is worth one: so the addition rounds, and leaves the count there.
            let pivot = arith::constant_number(b, float, self.quantum() * 2f64.powi(52));
            let sum = arith::addf(b, absolute, pivot);
            let sum = arith::bitcast(b, int, sum);
            let subnormal = with(b, arith::andi, sum, 0xFF);
            magnitude = choose(b, (absolute_bits, Slt, (1024 - self.bias) << 52), subnormal, magnitude);
        }
        let overflow = arith::constant_int(b, int, self.infinity.or(self.nan).unwrap_or(self.largest));
        magnitude = choose(b, (magnitude, Sgt, self.largest), overflow, magnitude);
        let negative = with(b, arith::ori, magnitude, self.sign);
        let mut result = choose(b, (bits, Slt, 0), negative, magnitude);
        if self.nan == Some(self.sign) {
            // NaN has taken the place of the negative zero.
            result = choose(b, (magnitude, Eq, 0), magnitude, result);
        }
        let (is_nan, nan) =
            (arith::cmpf(b, value, value, CmpFPredicate::Uno), arith::constant_int(b, int, self.nan.unwrap_or(0)));
        result = arith::select(b, is_nan, nan, result);
        let result = arith::trunci(b, narrow, result);
        arith::bitcast(b, ty, result)
    }
}
