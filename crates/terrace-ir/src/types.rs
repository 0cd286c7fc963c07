//! Types: the builtin ones, and the frame for those of dialects.

use crate::Context;
use crate::attr::{Attr, AttrData, Name};
use crate::dialect::{Interface, TypeDef, TypeView};
use crate::num::FloatKind;
use smallvec::SmallVec;
use std::num::NonZeroU32;

/// A size, stride or offset that is known only at run time.
pub const DYNAMIC: i64 = i64::MIN;

/// An interned type: equal types have equal handles.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(pub(crate) NonZeroU32);

pub type Types = SmallVec<[Type; 4]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Signedness {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum TypeData {
    Int {
        width: u32,
        signedness: Signedness,
    },
    Index,
    Float(FloatKind),
    None,
    Complex(Type),
    Tuple(Box<[Type]>),
    Function {
        inputs: Box<[Type]>,
        results: Box<[Type]>,
    },
    Vector {
        shape: Box<[i64]>,
        scalable: Box<[bool]>,
        element: Type,
    },
    Tensor {
        shape: Box<[i64]>,
        element: Type,
        encoding: Option<Attr>,
    },
    UnrankedTensor {
        element: Type,
    },
    /// The identity layout and the default memory space are always `None`.
    MemRef {
        shape: Box<[i64]>,
        element: Type,
        layout: Option<Attr>,
        space: Option<Attr>,
    },
    UnrankedMemRef {
        element: Type,
        space: Option<Attr>,
    },
    Dialect {
        def: &'static TypeDef,
        params: Box<[Option<Attr>]>,
    },
    /// A type of a dialect that we do not know, kept as its text.
    Opaque {
        dialect: Name,
        text: Name,
    },
}

const COMMON_WIDTHS: [u32; 5] = [1, 8, 16, 32, 64];

/// Interns, in the order of their numbers, the types that are constants of [`Type`].
pub(crate) fn intern_constants(cx: &Context) {
    let ints = COMMON_WIDTHS.map(|width| TypeData::Int { width, signedness: Signedness::Signless });
    let floats = [FloatKind::F16, FloatKind::BF16, FloatKind::F32, FloatKind::F64].map(TypeData::Float);
    for data in ints.into_iter().chain(floats).chain([TypeData::Index, TypeData::None]) {
        Type::new(cx, data);
    }
}

/// Making types.
impl Type {
    pub const I1: Self = Self::numbered(0);
    pub const I8: Self = Self::numbered(1);
    pub const I16: Self = Self::numbered(2);
    pub const I32: Self = Self::numbered(3);
    pub const I64: Self = Self::numbered(4);
    pub const F16: Self = Self::numbered(5);
    pub const BF16: Self = Self::numbered(6);
    pub const F32: Self = Self::numbered(7);
    pub const F64: Self = Self::numbered(8);
    pub const INDEX: Self = Self::numbered(9);
    pub const NONE: Self = Self::numbered(10);

    const fn numbered(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index))
    }

    pub fn new(cx: &Context, mut data: TypeData) -> Self {
        if let TypeData::MemRef { layout, .. } = &mut data {
            layout.take_if(|layout| layout.as_affine_map(cx).is_some_and(|map| map.is_identity()));
        }
        if let TypeData::MemRef { space, .. } | TypeData::UnrankedMemRef { space, .. } = &mut data {
            space.take_if(|space| space.as_i64(cx) == Some(0));
        }
        Self(cx.0.types.intern(data))
    }

    /// A signless integer type.
    pub fn int(cx: &Context, width: u32) -> Self {
        match COMMON_WIDTHS.iter().position(|&common| common == width) {
            Some(index) => Self::numbered(index as u32),
            None => Self::new(cx, TypeData::Int { width, signedness: Signedness::Signless }),
        }
    }

    pub fn float(cx: &Context, kind: FloatKind) -> Self {
        match kind {
            FloatKind::F32 => Self::F32,
            FloatKind::F64 => Self::F64,
            _ => Self::new(cx, TypeData::Float(kind)),
        }
    }

    pub fn complex(cx: &Context, part: Type) -> Self {
        Self::new(cx, TypeData::Complex(part))
    }

    pub fn tuple(cx: &Context, members: &[Type]) -> Self {
        Self::new(cx, TypeData::Tuple(members.into()))
    }

    pub fn function(cx: &Context, inputs: &[Type], results: &[Type]) -> Self {
        Self::new(cx, TypeData::Function { inputs: inputs.into(), results: results.into() })
    }

    pub fn vector(cx: &Context, shape: &[i64], element: Type) -> Self {
        Self::new(cx, TypeData::Vector { shape: shape.into(), scalable: vec![false; shape.len()].into(), element })
    }

    pub fn tensor(cx: &Context, shape: &[i64], element: Type) -> Self {
        Self::new(cx, TypeData::Tensor { shape: shape.into(), element, encoding: None })
    }

    pub fn memref(cx: &Context, shape: &[i64], element: Type) -> Self {
        Self::new(cx, TypeData::MemRef { shape: shape.into(), element, layout: None, space: None })
    }

    /// The same container around other elements; for a scalar, `element` itself.
    pub fn with_element(self, cx: &Context, new: Type) -> Self {
        let mut data = self.data(cx).clone();
        match &mut data {
            TypeData::Vector { element, .. }
            | TypeData::Tensor { element, .. }
            | TypeData::UnrankedTensor { element }
            | TypeData::MemRef { element, .. }
            | TypeData::UnrankedMemRef { element, .. } => *element = new,
            _ => return new,
        }
        Self::new(cx, data)
    }

    /// The same type with signless integers for signed or unsigned ones, alone or as elements.
    pub fn signless(self, cx: &Context) -> Self {
        match *self.element(cx).data(cx) {
            TypeData::Int { width, signedness: Signedness::Signed | Signedness::Unsigned } => {
                self.with_element(cx, Self::int(cx, width))
            }
            _ => self,
        }
    }

    /// The same kind of container in another shape. A memref loses its layout, a tensor an encoding that no longer
    /// suits it, and a vector that changes its rank becomes fixed in size.
    pub fn with_shape(self, cx: &Context, shape: &[i64]) -> Self {
        let data = match *self.data(cx) {
            TypeData::Vector { ref scalable, element, .. } if scalable.len() == shape.len() => {
                TypeData::Vector { shape: shape.into(), scalable: scalable.clone(), element }
            }
            TypeData::Vector { element, .. } => return Self::vector(cx, shape, element),
            TypeData::Tensor { element, encoding, .. }
                if let Ok(data) = crate::well_formed::tensor(cx, shape.into(), element, encoding) =>
            {
                data
            }
            TypeData::MemRef { element, space, .. } | TypeData::UnrankedMemRef { element, space } => {
                TypeData::MemRef { shape: shape.into(), element, layout: None, space }
            }
            _ => return Self::tensor(cx, shape, self.element(cx)),
        };
        Self::new(cx, data)
    }
}

/// Asking about types.
impl Type {
    #[inline]
    pub fn data(self, cx: &Context) -> &TypeData {
        cx.0.types.get(self.0)
    }

    pub fn is_index(self) -> bool {
        self == Self::INDEX
    }

    pub fn signedness(self, cx: &Context) -> Option<Signedness> {
        match self.data(cx) {
            TypeData::Int { signedness, .. } => Some(*signedness),
            _ => None,
        }
    }

    /// An integer of any signedness, but not `index`.
    pub fn is_int(self, cx: &Context) -> bool {
        self.signedness(cx).is_some()
    }

    pub fn is_signless_int(self, cx: &Context) -> bool {
        self.signedness(cx) == Some(Signedness::Signless)
    }

    pub fn is_unsigned(self, cx: &Context) -> bool {
        self.signedness(cx) == Some(Signedness::Unsigned)
    }

    pub fn is_int_or_index(self, cx: &Context) -> bool {
        self.is_index() || self.is_int(cx)
    }

    pub fn float_kind(self, cx: &Context) -> Option<FloatKind> {
        match self.data(cx) {
            TypeData::Float(kind) => Some(*kind),
            _ => None,
        }
    }

    pub fn is_float(self, cx: &Context) -> bool {
        self.float_kind(cx).is_some()
    }

    /// The bits of an integer or a float. Constants of type `index` have 64.
    #[inline]
    pub fn width(self, cx: &Context) -> Option<u32> {
        match self.data(cx) {
            TypeData::Int { width, .. } => Some(*width),
            TypeData::Index => Some(64),
            TypeData::Float(kind) => Some(kind.width()),
            _ => None,
        }
    }

    /// The type of a complex number's two parts.
    pub fn complex_part(self, cx: &Context) -> Option<Type> {
        match self.data(cx) {
            TypeData::Complex(part) => Some(*part),
            _ => None,
        }
    }

    pub fn as_tuple(self, cx: &Context) -> Option<&[Type]> {
        match self.data(cx) {
            TypeData::Tuple(members) => Some(members),
            _ => None,
        }
    }

    /// A function type's inputs and results.
    pub fn as_function(self, cx: &Context) -> Option<(&[Type], &[Type])> {
        match self.data(cx) {
            TypeData::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    #[inline]
    pub fn is_vector(self, cx: &Context) -> bool {
        matches!(self.data(cx), TypeData::Vector { .. })
    }

    /// Ranked or not.
    #[inline]
    pub fn is_tensor(self, cx: &Context) -> bool {
        matches!(self.data(cx), TypeData::Tensor { .. } | TypeData::UnrankedTensor { .. })
    }

    /// Ranked or not.
    pub fn is_memref(self, cx: &Context) -> bool {
        matches!(self.data(cx), TypeData::MemRef { .. } | TypeData::UnrankedMemRef { .. })
    }

    #[inline]
    pub fn is_shaped(self, cx: &Context) -> bool {
        self.element(cx) != self
    }

    /// The elements of a vector, tensor or memref; any other type is its own element.
    #[inline]
    pub fn element(self, cx: &Context) -> Type {
        match self.data(cx) {
            TypeData::Vector { element, .. }
            | TypeData::Tensor { element, .. }
            | TypeData::UnrankedTensor { element }
            | TypeData::MemRef { element, .. }
            | TypeData::UnrankedMemRef { element, .. } => *element,
            _ => self,
        }
    }

    /// `None` for a type that is unranked or not shaped.
    pub fn ranked_shape(self, cx: &Context) -> Option<&[i64]> {
        match self.data(cx) {
            TypeData::Vector { shape, .. } | TypeData::Tensor { shape, .. } | TypeData::MemRef { shape, .. } => {
                Some(shape)
            }
            _ => None,
        }
    }

    /// Empty for a type that is unranked or not shaped.
    #[inline]
    pub fn shape(self, cx: &Context) -> &[i64] {
        self.ranked_shape(cx).unwrap_or_default()
    }

    pub fn rank(self, cx: &Context) -> usize {
        self.shape(cx).len()
    }

    pub fn is_ranked(self, cx: &Context) -> bool {
        self.ranked_shape(cx).is_some()
    }

    pub fn has_static_shape(self, cx: &Context) -> bool {
        self.ranked_shape(cx).is_some_and(|shape| !shape.contains(&DYNAMIC))
    }

    /// `None` unless the shape is static and the count fits.
    pub fn element_count(self, cx: &Context) -> Option<i64> {
        self.ranked_shape(cx)?.iter().try_fold(1i64, |count, &size| count.checked_mul(size).filter(|_| size != DYNAMIC))
    }

    /// Which sizes of a vector are multiplied by the hardware's scale.
    pub fn scalable_dims(self, cx: &Context) -> &[bool] {
        match self.data(cx) {
            TypeData::Vector { scalable, .. } => scalable,
            _ => &[],
        }
    }

    pub fn is_scalable(self, cx: &Context) -> bool {
        self.scalable_dims(cx).contains(&true)
    }

    pub fn encoding(self, cx: &Context) -> Option<Attr> {
        match self.data(cx) {
            TypeData::Tensor { encoding, .. } => *encoding,
            _ => None,
        }
    }

    /// `None` for the identity layout.
    pub fn layout(self, cx: &Context) -> Option<Attr> {
        match self.data(cx) {
            TypeData::MemRef { layout, .. } => *layout,
            _ => None,
        }
    }

    pub fn memory_space(self, cx: &Context) -> Option<Attr> {
        match self.data(cx) {
            TypeData::MemRef { space, .. } | TypeData::UnrankedMemRef { space, .. } => *space,
            _ => None,
        }
    }

    /// Whether both can have one shape at run time. Two types that are not shaped can.
    pub fn has_compatible_shape(self, cx: &Context, other: Type) -> bool {
        match (self.ranked_shape(cx), other.ranked_shape(cx)) {
            (Some(left), Some(right)) => compatible_shapes(left, right),
            _ => self.is_shaped(cx) == other.is_shaped(cx),
        }
    }

    pub fn cast<V: TypeView>(self, cx: &Context) -> Option<V> {
        matches!(self.data(cx), TypeData::Dialect { def, .. } if *def == V::def()).then(|| V::wrap(self))
    }

    pub fn is<V: TypeView>(self, cx: &Context) -> bool {
        self.cast::<V>(cx).is_some()
    }

    pub fn interface<I: Interface<Type> + ?Sized>(self, cx: &Context) -> Option<Box<I>> {
        let TypeData::Dialect { def, .. } = self.data(cx) else { return None };
        crate::dialect::implementation(*def, def.extensions, self)
    }

    /// The parameters of a dialect's type.
    pub fn params(self, cx: &Context) -> &[Option<Attr>] {
        match self.data(cx) {
            TypeData::Dialect { params, .. } => params,
            _ => &[],
        }
    }

    pub fn to_attr(self, cx: &Context) -> Attr {
        Attr::new(cx, AttrData::Type(self))
    }
}

/// Whether two sizes can be equal at run time.
pub fn compatible_sizes(left: i64, right: i64) -> bool {
    left == right || left == DYNAMIC || right == DYNAMIC
}

/// Whether two shapes can be equal at run time.
pub fn compatible_shapes(left: &[i64], right: &[i64]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(&a, &b)| compatible_sizes(a, b))
}

impl Context {
    /// The types, with the members of each tuple in its place.
    pub fn flatten_tuples(&self, types: &[Type]) -> crate::Types {
        let (mut leaves, mut pending) = (crate::Types::new(), types.iter().rev().copied().collect::<Vec<_>>());
        while let Some(ty) = pending.pop() {
            match ty.as_tuple(self) {
                Some(members) => pending.extend(members.iter().rev()),
                None => leaves.push(ty),
            }
        }
        leaves
    }
}
