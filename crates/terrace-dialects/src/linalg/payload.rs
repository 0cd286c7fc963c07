//! The bodies that the names of ops imply.

use super::structured::element_of;
use super::{ElementwiseKind as Kind, TypeFn, Yield};
use crate::{arith, complex, math};
use std::cmp::Ordering;
use terrace_ir::prelude::*;

#[derive(Clone, Copy)]
pub enum Payload {
    /// The input, converted to the output's type.
    Move,
    /// A function of the inputs.
    Apply(Kind),
    /// `out + a * b`.
    Product,
    /// `out + (a - a_zero) * (b - b_zero)`.
    QuantizedProduct,
    /// The output combined with the first input. The second only gives the window its shape.
    Pool(Kind),
    /// A number between the first two inputs, made of the third and the position.
    Random,
}

impl Payload {
    fn inputs(self) -> usize {
        match self {
            Self::Move => 1,
            Self::Apply(kind) => kind.arity(),
            Self::Product | Self::Pool(_) => 2,
            Self::Random => 3,
            Self::QuantizedProduct => 4,
        }
    }

    pub fn check_counts(self, inputs: usize, outputs: usize) -> Result<()> {
        let wanted = self.inputs();
        ensure!((inputs, outputs) == (wanted, 1), "needs {wanted} inputs and one output, not {inputs} and {outputs}");
        Ok(())
    }

    /// Whether it has a meaning for operands of these types.
    pub fn takes(self, cx: &Context, types: &[Type], cast: TypeFn) -> bool {
        let scratch = &mut terrace_ir::builtin::Module::empty(cx, Loc::UNKNOWN);
        self.build(cx, scratch, Loc::UNKNOWN, types, cast).is_ok_and(|region| {
            let yielded = region.entry(scratch).last_op(scratch).map(|end| end.operand(scratch, 0).ty(scratch));
            yielded == types.last().map(|&output| element_of(cx, output))
        })
    }

    /// The region for operands of these types, of which the last is the output.
    pub fn build(self, cx: &Context, ir: &mut Body, loc: Loc, types: &[Type], cast: TypeFn) -> Result<Region> {
        self.check_counts(types.len().saturating_sub(1), 1)?;
        let (region, elements) = (Region::create(ir), types.iter().map(|&ty| element_of(cx, ty)).collect::<Types>());
        let block = region.add_block(ir, &elements, loc);
        let (arguments, b) = (block.arguments(ir), &mut Builder::new(cx, ir, Point::End(block), loc));
        let (inputs, out) = (&arguments[..self.inputs()], arguments[self.inputs()]);
        let unsigned =
            cast == TypeFn::CastUnsigned || matches!(self, Self::Pool(Kind::MaxUnsigned | Kind::MinUnsigned));
        let input = |b: &mut Builder, index: usize| convert(b, inputs[index], out.ty(b), unsigned);
        let factor = |b: &mut Builder, index: usize| match (self, input(b, index)) {
            (Self::QuantizedProduct, value) => {
                let zero_point = input(b, index + 2);
                binary(b, Kind::Sub, value, zero_point)
            }
            (_, value) => Ok(value),
        };
        let result = match self {
            Self::Move => input(b, 0),
            Self::Apply(kind) => apply(b, kind, inputs)?,
            Self::Product | Self::QuantizedProduct => {
                let (left, right) = (factor(b, 0)?, factor(b, 1)?);
                let product = binary(b, Kind::Mul, left, right)?;
                binary(b, Kind::Add, out, product)?
            }
            Self::Pool(kind) => {
                let value = input(b, 0);
                binary(b, kind, out, value)?
            }
            Self::Random => {
                let value = random(b, inputs[0], inputs[1], inputs[2]);
                convert(b, value, out.ty(b), false)
            }
        };
        Yield::build(b, &[result]);
        Ok(region)
    }
}

impl Kind {
    /// The number of inputs.
    pub fn arity(self) -> usize {
        1 + usize::from(self.value() >= Kind::Add.value()) + usize::from(self == Kind::Select)
    }
}

/// `value` as a `ty`. Where there is no such conversion it stays, and the verifier objects.
fn convert(b: &mut Builder, value: Value, ty: Type, unsigned: bool) -> Value {
    let from = value.ty(b);
    if let Some(part) = ty.complex_part(b).filter(|&part| from != ty && part.is_float(b)) {
        let (re, im) = match from.complex_part(b) {
            Some(_) => (complex::re(b, value), Some(complex::im(b, value))),
            None => (value, None),
        };
        let re = convert(b, re, part, unsigned);
        let im = match im {
            Some(im) => convert(b, im, part, unsigned),
            None => arith::constant_number(b, part, 0.0),
        };
        return complex::create(b, ty, re, im);
    }
    let either = |signed: fn(&mut Builder, Type, Value) -> Value, other| if unsigned { other } else { signed };
    let build = match from.width(b).cmp(&ty.width(b)) {
        _ if from.is_index() && ty.is_int(b) => arith::index_cast,
        _ if from.is_float(b) && ty.is_int(b) => either(arith::fptosi, arith::fptoui),
        _ if from.is_int(b) && ty.is_float(b) => either(arith::sitofp, arith::uitofp),
        Ordering::Less if from.is_int(b) && ty.is_int(b) => either(arith::extsi, arith::extui),
        Ordering::Greater if from.is_int(b) && ty.is_int(b) => arith::trunci,
        Ordering::Less if from.is_float(b) && ty.is_float(b) => arith::extf,
        Ordering::Greater if from.is_float(b) && ty.is_float(b) => arith::truncf,
        _ => return value,
    };
    build(b, ty, value)
}

fn apply(b: &mut Builder, kind: Kind, inputs: &[Value]) -> Result<Value> {
    let (x, ty) = (inputs[0], inputs[0].ty(b));
    ensure!(inputs.len() > 1 || ty.is_float(b), "cannot compute '{kind}' of {}", ty.show(b));
    Ok(match kind {
        Kind::Exp => math::exp(b, x),
        Kind::Log => math::log(b, x),
        Kind::Abs => math::absf(b, x),
        Kind::Ceil => math::ceil(b, x),
        Kind::Floor => math::floor(b, x),
        Kind::Negf => arith::negf(b, x),
        Kind::Round => math::round(b, x),
        Kind::Sqrt => math::sqrt(b, x),
        Kind::Rsqrt => math::rsqrt(b, x),
        Kind::Square => arith::mulf(b, x, x),
        Kind::Tanh => math::tanh(b, x),
        Kind::Erf => math::erf(b, x),
        Kind::Reciprocal => {
            let one = arith::constant_number(b, ty, 1.0);
            arith::divf(b, one, x)
        }
        Kind::Select => arith::select(b, x, inputs[1], inputs[2]),
        _ => binary(b, kind, x, inputs[1])?,
    })
}

fn binary(b: &mut Builder, kind: Kind, left: Value, right: Value) -> Result<Value> {
    let ty = left.ty(b);
    let undefined = |b: &Builder| error!("cannot compute '{kind}' of {} and {}", ty.show(b), right.ty(b).show(b));
    let build = match (ty.data(b), kind) {
        _ if ty != right.ty(b) => return Err(undefined(b)),
        (TypeData::Complex(_), Kind::Add) => complex::add,
        (TypeData::Complex(_), Kind::Sub) => complex::sub,
        (TypeData::Complex(_), Kind::Mul) => complex::mul,
        (TypeData::Complex(_), Kind::Div) => complex::div,
        (TypeData::Float(_), Kind::Add) => arith::addf,
        (TypeData::Float(_), Kind::Sub) => arith::subf,
        (TypeData::Float(_), Kind::Mul) => arith::mulf,
        (TypeData::Float(_), Kind::Div) => arith::divf,
        (TypeData::Float(_), Kind::MaxSigned | Kind::MaxUnsigned) => arith::maximumf,
        (TypeData::Float(_), Kind::MinSigned | Kind::MinUnsigned) => arith::minimumf,
        (TypeData::Float(_), Kind::Powf) => math::powf,
        (TypeData::Int { width: 1, .. }, Kind::Add) => arith::ori,
        (TypeData::Int { width: 1, .. }, Kind::Mul) => arith::andi,
        (TypeData::Int { width: 1, .. }, Kind::Sub | Kind::Div | Kind::DivUnsigned) => return Err(undefined(b)),
        (TypeData::Int { .. }, Kind::Add) => arith::addi,
        (TypeData::Int { .. }, Kind::Sub) => arith::subi,
        (TypeData::Int { .. }, Kind::Mul) => arith::muli,
        (TypeData::Int { .. }, Kind::Div) => arith::divsi,
        (TypeData::Int { .. }, Kind::DivUnsigned) => arith::divui,
        (TypeData::Int { .. }, Kind::MaxSigned) => arith::maxsi,
        (TypeData::Int { .. }, Kind::MinSigned) => arith::minsi,
        (TypeData::Int { .. }, Kind::MaxUnsigned) => arith::maxui,
        (TypeData::Int { .. }, Kind::MinUnsigned) => arith::minui,
        _ => return Err(undefined(b)),
    };
    Ok(build(b, left, right))
}

/// One step of a linear congruential generator for each of the two indices, scaled from 32 bits to the range.
fn random(b: &mut Builder, min: Value, max: Value, seed: Value) -> Value {
    let number = |b: &mut Builder, value: i64, ty: Type| {
        let wide = arith::constant_int(b, Type::I64, value);
        convert(b, wide, ty, false)
    };
    let half_range = number(b, i32::MAX.into(), Type::F64);
    let [column, row] = [1, 0].map(|dim| {
        let index = super::index(b, dim);
        arith::index_cast(b, Type::I32, index)
    });
    let state = [row, column].into_iter().fold(seed, |state, index| {
        let (sum, multiplier) = (arith::addi(b, index, state), number(b, 1_103_515_245, Type::I32));
        let (product, increment) = (arith::muli(b, sum, multiplier), number(b, 12345, Type::I32));
        arith::addi(b, product, increment)
    });
    let state = arith::sitofp(b, Type::F64, state);
    let (positive, range) = (arith::addf(b, half_range, state), arith::subf(b, max, min));
    let unit = arith::constant_number(b, Type::F64, 2.3283064e-10);
    let scale = arith::mulf(b, range, unit);
    let offset = arith::mulf(b, positive, scale);
    arith::addf(b, offset, min)
}
