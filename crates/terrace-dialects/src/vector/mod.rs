//! Vectors of any rank: their shapes, their arithmetic, and moving them to and from memory.

mod dims;
mod mask;
mod ops;
pub(crate) mod simplify;
mod syntax;
mod transfer;
mod verify;

pub use dims::{Dim, dims, mask_for, vector_or_scalar, vector_type};
pub use mask::{Maskable, build_mask, is_masked};
pub use ops::*;
pub use simplify::masks::drop_idle_mask;
pub use transfer::{Transfer, build_transfer_read, build_transfer_write};

use crate::arith;
use terrace_ir::prelude::*;

/// The position, or the lane of a shuffle, that gives poison.
pub const POISON_INDEX: i64 = -1;

/// Whether `arith` computes with the elements of `ty`, which it does not with integers that have a sign.
pub fn has_arithmetic(cx: &Context, ty: Type) -> bool {
    IntLike.accepts(cx, ty) || FloatLike.accepts(cx, ty)
}

/// Whether `ty` is a memref whose last dimension has a stride of 1, so that a row of it can be loaded at once.
pub fn is_dense(cx: &Context, ty: Type) -> bool {
    ty.strided(cx).is_some_and(|layout| layout.strides.last().is_none_or(|&stride| stride == 1))
}

/// The element or the vector at a constant position. An empty one gives a vector with dimensions itself.
pub fn extract_at(b: &mut Builder, source: Value, position: &[i64]) -> Value {
    if position.is_empty() && source.ty(b).rank(b) > 0 { source } else { extract(b, source, &[], position) }
}

/// `dest` with `value` at a constant position.
pub fn insert_at(b: &mut Builder, value: Value, dest: Value, position: &[i64]) -> Value {
    if position.is_empty() && value.ty(b) == dest.ty(b) { value } else { insert(b, value, dest, &[], position) }
}

impl CombiningKind {
    /// Whether it combines numbers of type `element`.
    pub fn accepts(self, cx: &Context, element: Type) -> bool {
        match self {
            Self::Add | Self::Mul => element.is_int_or_index(cx) || element.is_float(cx),
            Self::Minnumf | Self::Maxnumf | Self::Minimumf | Self::Maximumf => element.is_float(cx),
            _ => element.is_int_or_index(cx),
        }
    }

    /// The kind that does what an atomic update does, unless that assigns.
    pub fn of_atomic(kind: arith::AtomicRmwKind) -> Option<Self> {
        use arith::AtomicRmwKind as Atomic;
        Some(match kind {
            Atomic::Addf | Atomic::Addi => Self::Add,
            Atomic::Mulf | Atomic::Muli => Self::Mul,
            Atomic::Andi => Self::And,
            Atomic::Ori => Self::Or,
            Atomic::Xori => Self::Xor,
            Atomic::Maximumf => Self::Maximumf,
            Atomic::Minimumf => Self::Minimumf,
            Atomic::Maxnumf => Self::Maxnumf,
            Atomic::Minnumf => Self::Minnumf,
            Atomic::Maxs => Self::Maxsi,
            Atomic::Mins => Self::Minsi,
            Atomic::Maxu => Self::Maxui,
            Atomic::Minu => Self::Minui,
            Atomic::Assign => return None,
        })
    }

    /// The number of type `element` that leaves any other as it is, if this kind accepts the type.
    pub fn identity(self, cx: &Context, element: Type) -> Option<Attr> {
        let width = element.width(cx).filter(|_| self.accepts(cx, element))?;
        let Some(kind) = element.float_kind(cx) else {
            let value = match self {
                Self::Mul => Int::one(width),
                Self::And | Self::Minui => Int::all_ones(width),
                Self::Minsi => Int::signed_max(width),
                Self::Maxsi => Int::signed_min(width),
                _ => Int::zero(width),
            };
            return Some(Attr::new(cx, AttrData::Int(value, element)));
        };
        let farthest = |negative| Float::infinity(kind, negative).unwrap_or(Float::largest(kind, negative));
        let value = match self {
            Self::Add => Float::zero(kind, true),
            Self::Mul => Float::one(kind, false),
            Self::Minnumf | Self::Maxnumf => Float::nan(kind).unwrap_or(farthest(self == Self::Maxnumf)),
            _ => farthest(self == Self::Maximumf),
        };
        Some(Attr::float(cx, value))
    }

    /// Builds the `arith` op that combines two numbers, or two vectors element by element.
    pub fn combine(self, b: &mut Builder, lhs: Value, rhs: Value) -> Value {
        let is_float = lhs.ty(b).element(b).is_float(b);
        let build = match self {
            Self::Add if is_float => arith::addf,
            Self::Add => arith::addi,
            Self::Mul if is_float => arith::mulf,
            Self::Mul => arith::muli,
            Self::Minui => arith::minui,
            Self::Minsi => arith::minsi,
            Self::Minnumf => arith::minnumf,
            Self::Maxui => arith::maxui,
            Self::Maxsi => arith::maxsi,
            Self::Maxnumf => arith::maxnumf,
            Self::And => arith::andi,
            Self::Or => arith::ori,
            Self::Xor => arith::xori,
            Self::Minimumf => arith::minimumf,
            Self::Maximumf => arith::maximumf,
        };
        build(b, lhs, rhs)
    }
}

impl Transpose {
    /// Whether the elements stay in row-major order, as only dimensions of size 1 move.
    pub fn keeps_order(self, ir: &Body) -> bool {
        let dims = dims(ir, self.vector(ir).ty(ir));
        self.permutation(ir).iter().filter(|&&dim| dims[dim as usize] != Dim::UNIT).is_sorted()
    }
}

impl Contraction {
    /// The size of each loop. One that neither factor spans, which the verifier refuses, has none.
    fn known_loops(self, ir: &Body) -> Vec<Option<Dim>> {
        let mut loops = vec![None; self.iterator_types(ir).len()];
        for (map, factor) in self.indexing_maps(ir).into_iter().zip([self.lhs(ir), self.rhs(ir)]) {
            for (position, dim) in map.as_dims().unwrap_or_default().into_iter().zip(dims(ir, factor.ty(ir))) {
                loops[position] = Some(dim);
            }
        }
        loops
    }

    /// The size of each loop.
    pub fn loops(self, ir: &Body) -> Vec<Dim> {
        self.known_loops(ir).into_iter().flatten().collect()
    }
}
