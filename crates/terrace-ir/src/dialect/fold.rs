//! Folding: simplifying an op without making any.

use super::Traits;
use crate::num::{Float, Int};
use crate::{Attr, AttrData, Body, Context, Op, Type, Value};
use std::ops::{Deref, DerefMut};

/// What an op folds to.
#[derive(Clone, PartialEq, Debug)]
pub enum Folded {
    /// Its one result is this value.
    Value(Value),
    /// Its one result is this constant.
    Attr(Attr),
    /// A value or a constant for each of its results.
    Each(Vec<Folded>),
    /// Its own operands or attributes were simplified.
    InPlace,
}

impl From<Value> for Folded {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Attr> for Folded {
    fn from(attr: Attr) -> Self {
        Self::Attr(attr)
    }
}

/// What a `fold` function works through. It may change the op that it is given, and nothing else.
pub struct Folder<'a> {
    pub cx: &'a Context,
    ir: &'a mut Body,
    assumed: &'a [(Value, Attr)],
}

impl Attr {
    #[inline]
    pub(crate) fn as_value_of(self, cx: &Context, ty: Type) -> Option<Self> {
        if self.ty(cx).is_none_or(|own| own == ty) { Some(self) } else { self.converted_to(cx, ty) }
    }

    /// What a constant of another type stands for in a value of type `ty`: an integer changes its width, and a float gives
    /// its bits. `None` for a vector whose elements would have to change.
    #[cold]
    fn converted_to(self, cx: &Context, ty: Type) -> Option<Self> {
        let int = |bits: Int| Some(Self::new(cx, AttrData::Int(bits, ty)));
        match (self.data(cx), ty.width(cx).filter(|_| ty.is_int(cx))) {
            (AttrData::Int(bits, own), Some(width)) if width != bits.width() => {
                int(bits.resize(width, *own != Type::I1 && !own.is_unsigned(cx)))
            }
            (AttrData::Float(float, _), Some(width)) => int(Int::from_u128(width, float.bits())),
            _ => (!ty.is_vector(cx)).then_some(self),
        }
    }
}

impl<'a> Folder<'a> {
    pub fn new(cx: &'a Context, ir: &'a mut Body) -> Self {
        Self { cx, ir, assumed: &[] }
    }

    /// Takes some values for constants, as an analysis does that has found them to be.
    pub fn assuming(self, assumed: &'a [(Value, Attr)]) -> Self {
        Self { assumed, ..self }
    }

    /// `None` too for integers so wide that computing with them would take seconds.
    pub fn constant(&self, value: Value) -> Option<Attr> {
        const MOST_BITS: u32 = 1 << 16;
        let assumed = self.assumed.iter().find(|known| known.0 == value).map(|known| known.1);
        let is_narrow =
            |_: &Attr| value.ty(self.ir).element(self.cx).width(self.cx).is_none_or(|bits| bits <= MOST_BITS);
        assumed
            .and_then(|attr| attr.as_value_of(self.cx, value.ty(self.ir)))
            .or_else(|| value.constant(self.ir))
            .filter(is_narrow)
    }

    /// A constant integer, or the element of a splat.
    pub fn int(&self, value: Value) -> Option<&'a Int> {
        self.constant(value)?.as_scalar(self.cx)?.as_int(self.cx)
    }

    /// A constant float, or the element of a splat.
    pub fn float(&self, value: Value) -> Option<Float> {
        self.constant(value)?.as_scalar(self.cx)?.as_float(self.cx)
    }
}

impl Deref for Folder<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.ir
    }
}

impl DerefMut for Folder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        self.ir
    }
}

impl Op {
    /// The value of a constant op.
    #[inline]
    pub fn constant_value(self, ir: &Body) -> Option<Attr> {
        let def = self.def(ir);
        match def.constant {
            _ if !def.has(Traits::Constant) => None,
            Some(value) => Some(value(self, ir)),
            None => *self.slots(ir).first()?,
        }
    }

    /// Tries the op's own fold, and then those that its traits imply.
    pub fn fold(self, f: &mut Folder) -> Option<Folded> {
        let own = self.def(f).fold.and_then(|fold| fold(self, f));
        match own {
            // In a graph region, an op can be its own operand.
            Some(Folded::Value(value)) if value.defining_op(f) == Some(self) => None,
            None | Some(Folded::InPlace) => self.fold_by_traits(f).or(own),
            _ => own,
        }
    }

    fn fold_by_traits(self, f: &mut Folder) -> Option<Folded> {
        let def = self.def(f);
        let inner = |value: Value| value.defining_op(f).filter(|&inner| inner != self && inner.def(f) == def);
        match *self.operands(f) {
            [x] if def.has(Traits::Involution) => inner(x).map(|inner| inner.operand(f, 0).into()),
            [x] if def.has(Traits::Idempotent) => inner(x).map(|_| x.into()),
            [x, y] if def.has(Traits::Idempotent) && x == y => Some(x.into()),
            _ if def.has(Traits::Commutative) => self.put_constants_last(f),
            _ => None,
        }
    }

    fn put_constants_last(self, f: &mut Folder) -> Option<Folded> {
        let is_constant = |&value: &Value| f.constant(value).is_some();
        if self.operands(f).is_sorted_by_key(is_constant) {
            return None;
        }
        let mut operands = self.operands(f).to_vec();
        operands.sort_by_key(is_constant);
        self.set_operands(f, &operands);
        Some(Folded::InPlace)
    }
}
