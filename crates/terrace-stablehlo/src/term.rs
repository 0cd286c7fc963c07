//! Tensors whose operators build StableHLO, so that a formula reads as one.

use crate::dialect::{self as hlo, Direction};
use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};
use terrace_ir::prelude::*;

/// Where a formula is written.
pub type Sheet<'a> = RefCell<Builder<'a>>;

#[derive(Clone, Copy)]
pub struct Term<'a> {
    sheet: &'a Sheet<'a>,
    pub value: Value,
}

/// A term, or a number that takes the type and the sizes of the term that it meets.
pub trait Operand<'a>: Copy {
    fn like(self, model: Term<'a>) -> Term<'a>;
}

impl<'a> Operand<'a> for Term<'a> {
    fn like(self, _: Term<'a>) -> Term<'a> {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn like(self, model: Term<'a>) -> Term<'a> {
        model.build(|b, model| {
            splat_like(b, Attr::number(b, model.ty(b).element(b), self), model.ty(b).element(b), model)
        })
    }
}

impl<'a> Operand<'a> for i64 {
    fn like(self, model: Term<'a>) -> Term<'a> {
        model.build(|b, model| splat_like(b, Attr::int(b, model.ty(b).element(b), self), model.ty(b).element(b), model))
    }
}

/// A constant of rank 1 or less, of signless integers.
pub fn integers(b: &mut Builder, element: Type, shape: &[i64], numbers: &[i64]) -> Value {
    let numbers = numbers.iter().map(|&number| Attr::int(b, element, number));
    hlo::constant(b, Attr::dense_elements(b.cx, Type::tensor(b.cx, shape, element), numbers.collect::<Vec<_>>()))
}

/// One size of a tensor, as a `tensor<1xi32>`.
pub fn size_of(b: &mut Builder, tensor: Value, dim: usize) -> Value {
    match tensor.ty(b).shape(b)[dim] {
        DYNAMIC => {
            let size = hlo::get_dimension_size(b, Type::tensor(b.cx, &[], Type::I32), tensor, dim as i64);
            hlo::reshape(b, Type::tensor(b.cx, &[1], Type::I32), size)
        }
        size => integers(b, Type::I32, &[1], &[size]),
    }
}

/// Vectors of i32, as one.
pub fn joined(b: &mut Builder, parts: &[Value]) -> Value {
    match *parts {
        [] => integers(b, Type::I32, &[0], &[]),
        [only] => only,
        _ => hlo::concatenate(b, parts, 0),
    }
}

pub fn shape_of(b: &mut Builder, tensor: Value) -> Value {
    let sizes: Values = (0..tensor.ty(b).rank(b)).map(|dim| size_of(b, tensor, dim)).collect();
    joined(b, &sizes)
}

/// Repeats `source`, whose dimensions become `dims`, in the shape of `model`.
pub fn broadcast_like(b: &mut Builder, source: Value, dims: &[i64], model: Value) -> Value {
    let ty = model.ty(b).with_element(b, source.ty(b).element(b));
    if ty.has_static_shape(b) {
        return hlo::broadcast_in_dim(b, ty, source, dims);
    }
    let shape = shape_of(b, model);
    hlo::dynamic_broadcast_in_dim(b, ty, source, shape, dims)
}

pub fn splat_like(b: &mut Builder, number: Attr, element: Type, model: Value) -> Value {
    let ty = model.ty(b).with_element(b, element);
    if ty.has_static_shape(b) {
        return hlo::constant(b, number.splat(b.cx, ty));
    }
    let single = hlo::constant(b, number.splat(b.cx, Type::tensor(b.cx, &[], element)));
    broadcast_like(b, single, &[], model)
}

/// Each element's position along one dimension of `model`.
pub fn iota_like(b: &mut Builder, model: Value, element: Type, along: usize) -> Value {
    let ty = model.ty(b).with_element(b, element);
    if ty.has_static_shape(b) {
        return hlo::iota(b, ty, along as i64);
    }
    let shape = shape_of(b, model);
    hlo::dynamic_iota(b, ty, shape, along as i64)
}

/// Builds an op whose result types follow from its regions, each of which `fill` completes with the values that it returns.
pub fn with_regions<V: OpView>(
    b: &mut Builder,
    (operands, results): (&[Value], &[Type]),
    attrs: &[(&str, Attr)],
    arguments: &[Type],
    mut fill: impl FnMut(&mut Builder, usize, &[Value]) -> Values,
) -> Values {
    let (cx, mut state) = (b.cx, OpState::new(V::def(), b.loc));
    (state.operands, state.result_types) = (operands.into(), results.into());
    state.add_attrs(cx, attrs.iter().map(|&(name, attr)| (Name::new(cx, name), attr)));
    state.regions = V::def().regions.iter().map(|_| Region::create(b)).collect();
    for (number, &region) in state.regions.iter().enumerate() {
        let (mut b, arguments) = b.in_new_block(region, arguments);
        let returned = fill(&mut b, number, &arguments);
        hlo::Return::build(&mut b, &returned);
    }
    b.create(state).results(b)
}

macro_rules! functions {
    ($($method:ident: $op:ident),*) => {$(
        pub fn $method(self) -> Self {
            self.build(hlo::$op)
        }
    )*};
}

macro_rules! comparisons {
    ($($method:ident: $direction:ident),*) => {$(
        pub fn $method(self, other: impl Operand<'a>) -> Self {
            self.with(other, |b, x, y| hlo::compare(b, x.ty(b).with_element(b, Type::I1), x, y, Direction::$direction))
        }
    )*};
}

impl<'a> Term<'a> {
    pub fn new(sheet: &'a Sheet<'a>, value: Value) -> Self {
        Self { sheet, value }
    }

    pub fn build(self, op: impl FnOnce(&mut Builder, Value) -> Value) -> Self {
        Self { value: op(&mut self.sheet.borrow_mut(), self.value), ..self }
    }

    pub fn with(self, other: impl Operand<'a>, op: impl FnOnce(&mut Builder, Value, Value) -> Value) -> Self {
        let other = other.like(self).value;
        self.build(|b, this| op(b, this, other))
    }

    pub fn cx(self) -> &'a Context {
        self.sheet.borrow().cx
    }

    pub fn ty(self) -> Type {
        self.value.ty(&self.sheet.borrow())
    }

    pub fn element(self) -> Type {
        self.ty().element(self.cx())
    }

    pub fn width(self) -> u32 {
        self.element().width(self.cx()).unwrap_or(0)
    }

    pub fn convert(self, element: Type) -> Self {
        let ty = self.ty().with_element(self.cx(), element);
        if ty == self.ty() { self } else { self.build(|b, this| hlo::convert(b, ty, this)) }
    }

    pub fn bitcast(self, element: Type) -> Self {
        self.build(|b, this| hlo::bitcast_convert(b, this.ty(b).with_element(b, element), this))
    }

    /// A float's bits, as a signed integer.
    pub fn bits(self) -> Self {
        self.bitcast(Type::int(self.cx(), self.width()))
    }

    functions! {
        abs: abs, sign: sign, floor: floor, round: round_nearest_even, sqrt: sqrt, exp: exponential,
        expm1: exponential_minus_one, log: log, log1p: log_plus_one, sin: sine, cos: cosine, tan: tan, re: real, im: imag
    }

    comparisons! { equals: Eq, differs: Ne, below: Lt, above: Gt, at_most: Le, at_least: Ge }

    pub fn min(self, other: impl Operand<'a>) -> Self {
        self.with(other, hlo::minimum)
    }

    pub fn max(self, other: impl Operand<'a>) -> Self {
        self.with(other, hlo::maximum)
    }

    /// The angle of the point (`x`, `self`).
    pub fn atan2(self, x: impl Operand<'a>) -> Self {
        self.with(x, hlo::atan2)
    }

    /// `self + imaginary * i`.
    pub fn plus_i(self, imaginary: Self) -> Self {
        self.with(imaginary, hlo::complex)
    }

    /// `self`, but `other` where `condition` holds.
    pub fn unless(self, condition: Self, other: impl Operand<'a>) -> Self {
        self.with(other, |b, this, other| hlo::select(b, condition.value, other, this))
    }

    /// The opposite of `self` where the sign bit of `model` is set.
    pub fn flipped_by(self, model: Self) -> Self {
        self.unless(model.bits().below(0), -self)
    }

    pub fn is_infinite(self) -> Self {
        self.abs().equals(f64::INFINITY)
    }

    pub fn is_nan(self) -> Self {
        self.differs(self)
    }

    pub fn is_integer(self) -> Self {
        self.equals(self.floor())
    }

    /// The polynomial with these coefficients, the constant first, at `self`.
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        let (highest, lower) = coefficients.split_last().expect("a polynomial has a coefficient");
        lower.iter().rev().fold(highest.like(self), |sum, &coefficient| sum * self + coefficient)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident: $op:ident),*) => {$(
        impl<'a, T: Operand<'a>> $operator<T> for Term<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(other, hlo::$op)
            }
        }

        impl<'a> $operator<Term<'a>> for f64 {
            type Output = Term<'a>;

            fn $method(self, other: Term<'a>) -> Term<'a> {
                self.like(other).$method(other)
            }
        }
    )*};
}

operators! { Add add: add, Sub sub: subtract, Mul mul: multiply, Div div: divide, BitAnd bitand: and, BitOr bitor: or }

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.build(hlo::negate)
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.build(hlo::not)
    }
}
