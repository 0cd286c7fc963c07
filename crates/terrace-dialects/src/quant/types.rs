use super::{DIALECT, syntax, verify};
use std::ops::RangeInclusive;
use terrace_ir::prelude::*;

dialect! {
    extend quant;

    /// An integer `q` that stands for `(q - zero point) * scale`. There is one scale and zero point for a whole tensor,
    /// or one for each position along `axis`, or one for each of the `blocks`.
    type Uniform("uniform") {
        params {
            storage: StorageKind,
            expressed: TypeAttr,
            scales: ArrayOf<F64>,
            zero_points: I64Array,
            axis: I64?,
            blocks: BlocksKind?,
        }
        parse syntax::parse_uniform
        print syntax::print_uniform
        verify verify::uniform
    }

    /// An integer that stands for a real number in a way not yet chosen.
    type Unspecified("any") {
        params { storage: StorageKind, expressed: TypeAttr? }
        parse syntax::parse_unspecified
        print syntax::print_unspecified
        verify verify::unspecified
    }

    /// A float that was seen to stay between two limits.
    type Calibrated("calibrated") {
        params { expressed: TypeAttr, min: F64, max: F64 }
        format "`<` $expressed `<` $min `` `:` `` $max `>` `>`"
        verify verify::calibrated
    }
}

/// The integers that hold a quantized value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Storage {
    pub width: u32,
    pub is_signed: bool,
    pub min: i64,
    pub max: i64,
}

impl Storage {
    /// All the integers of a width, or `None` unless that is from 1 to 32.
    pub fn full(width: u32, is_signed: bool) -> Option<Self> {
        let count = (1..=32).contains(&width).then(|| 1i64 << width)?;
        let min = if is_signed { -count / 2 } else { 0 };
        Some(Self { width, is_signed, min, max: min + count - 1 })
    }

    /// The storage of a `!quant.uniform` or a `!quant.any`.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        let uniform = ty.cast::<Uniform>(cx).map(|ty| ty.storage(cx));
        uniform.or_else(|| Some(ty.cast::<Unspecified>(cx)?.storage(cx)))
    }

    /// The signless integer of this width.
    pub fn ty(self, cx: &Context) -> Type {
        Type::int(cx, self.width)
    }

    pub fn range(self) -> RangeInclusive<i64> {
        self.min..=self.max
    }
}

/// How a tensor is cut into blocks that each have a scale.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Blocks {
    /// Each dimension that is cut, with the size of a block along it.
    pub sizes: Vec<(i64, i64)>,
    /// The number of blocks along each dimension. Scales and zero points are in row-major order of this shape.
    pub counts: Vec<i64>,
}

kinds! {
    pub StorageKind("a range of integers") -> Storage {
        read: |cx, attr| match *I64Array::read(cx, attr)? {
            [width, is_signed, min, max] => Some(Storage { width: width as u32, is_signed: is_signed != 0, min, max }),
            _ => None,
        },
        make: |cx, it| I64Array::make(cx, &[it.width.into(), it.is_signed.into(), it.min, it.max]),
    }

    pub BlocksKind("a division into blocks") -> Blocks {
        read: |cx, attr| match ArrayOf::<I64Array>::read(cx, attr)?[..] {
            [dims, sizes, counts] => {
                Some(Blocks { sizes: dims.iter().copied().zip(sizes.iter().copied()).collect(), counts: counts.into() })
            }
            _ => None,
        },
        make: |cx, blocks| {
            let (dims, sizes): (Vec<_>, Vec<_>) = blocks.sizes.into_iter().unzip();
            ArrayOf::<I64Array>::make(cx, vec![&dims, &sizes, &blocks.counts])
        },
    }
}

impl Uniform {
    /// Whether one scale and one zero point serve for all elements.
    pub fn is_per_tensor(self, cx: &Context) -> bool {
        self.axis(cx).is_none() && self.blocks(cx).is_none()
    }
}

/// Whether the type is one of this dialect's.
pub fn is_quantized(cx: &Context, ty: Type) -> bool {
    Storage::of(cx, ty).is_some() || ty.is::<Calibrated>(cx)
}

/// `ty` with the integer that stores each quantized element in place of that.
pub fn stored_type(cx: &Context, ty: Type) -> Type {
    Storage::of(cx, ty.element(cx)).map_or(ty, |storage| ty.with_element(cx, storage.ty(cx)))
}

/// The float type that a quantized type stands for.
pub fn expressed_type(cx: &Context, ty: Type) -> Option<Type> {
    let uniform = ty.cast::<Uniform>(cx).map(|ty| ty.expressed(cx));
    let calibrated = || ty.cast::<Calibrated>(cx).map(|ty| ty.expressed(cx));
    uniform.or_else(calibrated).or_else(|| ty.cast::<Unspecified>(cx)?.expressed(cx))
}
