//! Scalars that the target lacks.
//!
//! A narrow integer is held in a wider one with its sign extended, and an f16 or bf16 in an f32 that it can represent
//! exactly. So each result is cut or rounded, and programs compute what they would with the real types.

use super::*;

/// How the elements of a type are held.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub source: Type,
    pub target: Type,
}

impl Held {
    pub fn of(cv: &SpirvConverter, ty: Type) -> Result<Self> {
        ensure!(
            !ty.is_tensor(cv) && !ty.is_memref(cv),
            "SPIR-V computes on scalars and vectors, not on {}",
            ty.show(cv)
        );
        Ok(Self { source: ty.element(cv), target: cv.ty(ty.element(cv))? })
    }

    pub fn of_operand(cv: &SpirvConverter, op: Op, index: usize) -> Result<Self> {
        Self::of(cv, op.operand(cv, index).ty(cv))
    }

    pub fn of_result(cv: &SpirvConverter, op: Op) -> Result<Self> {
        result_type(cv, op)?;
        Self::of(cv, op.result(cv, 0).ty(cv))
    }

    /// Whether it is an i64 in two halves.
    pub fn is_wide(self, cx: &Context) -> bool {
        self.target.is_vector(cx)
    }

    pub fn width(self, cx: &Context) -> u32 {
        if self.source.is_index() { self.target } else { self.source }.width(cx).unwrap_or(0)
    }

    /// The bits of the target's type that the source's does not have.
    pub fn spare_bits(self, cx: &Context) -> i64 {
        self.target.width(cx).map_or(0, |width| i64::from(width) - i64::from(self.width(cx)))
    }

    /// An integer on which to compute: its sign or zeros fill the spare bits, and an `i1` becomes an i32.
    pub fn extended(self, b: &mut Builder, value: Value, is_signed: bool) -> Value {
        if self.source == Type::I1 {
            let ty = value.ty(b).with_element(b, Type::I32);
            let [set, clear] = [if is_signed { -1 } else { 1 }, 0].map(|number| spirv::int_constant(b, ty, number));
            return spirv::select(b, value, set, clear);
        }
        match self.spare_bits(b) {
            1.. if !is_signed => with_int(b, spirv::bitwise_and, value, ((1u64 << self.width(b.cx)) - 1) as i64),
            _ => value,
        }
    }

    /// The low bits of an integer of any width, as they are held.
    pub fn wrapped(self, b: &mut Builder, value: Value) -> Value {
        if self.source == Type::I1 {
            let bit = with_int(b, spirv::bitwise_and, value, 1);
            return with_int(b, spirv::iequal, bit, 1);
        }
        let value = resized(b, value, self.target, true);
        match self.spare_bits(b) {
            0 => value,
            spare => {
                let raised = with_int(b, spirv::shift_left_logical, value, spare);
                with_int(b, spirv::shift_right_arithmetic, raised, spare)
            }
        }
    }

    /// Checks that there is arithmetic on the float.
    pub fn computable(self, cx: &Context) -> Result<Self> {
        ensure!(
            self.target.is_float(cx),
            "{} is only stored: 'terrace-emulate-small-floats' computes on it",
            self.source.show(cx)
        );
        Ok(self)
    }

    /// A float of any width, as it is held.
    pub fn rounded(self, b: &mut Builder, value: Value) -> Value {
        let value = refloated(b, value, self.target);
        if self.source == self.target {
            return value;
        }
        let bits = self.round_to_bits(b, value);
        self.decoded(b, bits)
    }

    /// The 16 bits nearest to each f32.
    fn round_to_bits(self, b: &mut Builder, value: Value) -> Value {
        if self.source == Type::F16 {
            return each_lane(b, value, |b, lane| {
                let pair = join(b, &[lane, lane]);
                spirv::gl_pack_half2x16(b, pair)
            });
        }
        let bits = reinterpret(b, value, Type::I32);
        let high = with_int(b, spirv::shift_right_logical, bits, 16);
        let is_odd = with_int(b, spirv::bitwise_and, high, 1);
        let bias = with_int(b, spirv::iadd, is_odd, 0x7fff);
        let biased = spirv::iadd(b, bits, bias);
        let nearest = with_int(b, spirv::shift_right_logical, biased, 16);
        let (is_nan, quiet) = (spirv::is_nan(b, value), with_int(b, spirv::bitwise_or, high, 0x40));
        spirv::select(b, is_nan, quiet, nearest)
    }

    /// The bits of a value of at most 32, at the low end of an i32. The rest of its last byte is clear if it has
    /// under 8, and other bits may be anything.
    pub fn encoded(self, b: &mut Builder, value: Value) -> Value {
        if !self.target.is_float(b) {
            let value = self.extended(b, value, self.width(b) >= 8);
            return resized(b, value, Type::I32, true);
        }
        let value = refloated(b, value, Type::F32);
        match self.source {
            Type::F16 => self.round_to_bits(b, value),
            source => {
                let bits = reinterpret(b, value, Type::I32);
                if source == Type::BF16 { with_int(b, spirv::shift_right_logical, bits, 16) } else { bits }
            }
        }
    }

    /// The opposite of [`Held::encoded`].
    pub fn decoded(self, b: &mut Builder, bits: Value) -> Value {
        let float = match self.source {
            _ if !self.target.is_float(b) => return self.wrapped(b, bits),
            Type::F16 => each_lane(b, bits, |b, lane| {
                let pair = spirv::gl_unpack_half2x16(b, lane);
                spirv::composite_extract(b, pair, vec![0])
            }),
            source => {
                let bits = if source == Type::BF16 { with_int(b, spirv::shift_left_logical, bits, 16) } else { bits };
                reinterpret(b, bits, Type::F32)
            }
        };
        refloated(b, float, self.target)
    }
}

pub(super) fn each_lane(b: &mut Builder, value: Value, mut apply: impl FnMut(&mut Builder, Value) -> Value) -> Value {
    let lanes: Values = split(b, value).into_iter().map(|lane| apply(b, lane)).collect();
    join(b, &lanes)
}

/// An integer with the width of `element`.
pub(super) fn resized(b: &mut Builder, value: Value, element: Type, is_signed: bool) -> Value {
    let (from, ty) = (value.ty(b).element(b), value.ty(b).with_element(b, element));
    match (from.width(b) == element.width(b), is_signed) {
        (true, _) => reinterpret(b, value, element),
        (false, true) => spirv::sconvert(b, ty, value),
        (false, false) => spirv::uconvert(b, ty, value),
    }
}

/// A float with elements of the type `element`.
pub(super) fn refloated(b: &mut Builder, value: Value, element: Type) -> Value {
    let (from, ty) = (value.ty(b).element(b), value.ty(b).with_element(b, element));
    if from == element {
        return value;
    }
    let value = if from.width(b) == element.width(b) { refloated(b, value, Type::F32) } else { value };
    spirv::fconvert(b, ty, value)
}
