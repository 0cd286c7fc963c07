//! The sizes of product that tensor cores have, and the registers in which a lane holds its part.

use super::{MMAFrag, MMATypes, Mma};
use crate::dialect as llvm;
use terrace_ir::prelude::*;

/// The rows, columns and depth of a product.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Tile(pub [i64; 3]);

impl std::fmt::Display for Tile {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [m, n, k] = self.0;
        write!(f, "m{m}n{n}k{k}")
    }
}

impl MMATypes {
    fn bits(self) -> i64 {
        match self {
            Self::B1 => 1,
            Self::U4 | Self::S4 => 4,
            Self::F16 | Self::Bf16 => 16,
            Self::F32 | Self::Tf32 | Self::S32 => 32,
            Self::F64 => 64,
            _ => 8,
        }
    }

    fn register(self, cx: &Context) -> Type {
        match self {
            Self::F16 => Type::vector(cx, &[2], Type::F16),
            Self::F32 => Type::F32,
            Self::F64 => Type::F64,
            _ => Type::I32,
        }
    }

    /// The elements that a register of this type shows itself to hold.
    pub(super) fn in_register(cx: &Context, ty: Type, is_sum: bool) -> Option<Self> {
        let sum = [Self::F16, Self::F64, Self::F32, Self::S32].into_iter().find(|it| it.register(cx) == ty);
        sum.filter(|&it| is_sum || it == Self::F16 || it == Self::F64)
    }

    /// What products of these elements can be summed in.
    pub(crate) fn sums(self) -> &'static [Self] {
        match self {
            Self::F16 => &[Self::F16, Self::F32],
            Self::Bf16 | Self::Tf32 => &[Self::F32],
            Self::F64 => &[Self::F64],
            Self::S8 | Self::U8 | Self::S4 | Self::U4 | Self::B1 => &[Self::S32],
            _ => &[],
        }
    }
}

impl Tile {
    /// The sizes that `wmma` has for a matrix of these elements.
    pub fn all_for(element: MMATypes, frag: MMAFrag) -> impl Iterator<Item = Self> {
        use MMATypes::*;
        let sizes: &[[i64; 3]] = match (element, frag == MMAFrag::C) {
            (F16, _) | (Bf16 | S8 | U8, false) | (S32, true) => &[[16, 16, 16], [32, 8, 16], [8, 32, 16]],
            (F32, true) => &[[16, 16, 16], [32, 8, 16], [8, 32, 16], [16, 16, 8]],
            (Tf32, false) => &[[16, 16, 8]],
            (F64, _) => &[[8, 8, 4]],
            _ => &[],
        };
        sizes.iter().copied().map(Self)
    }

    /// Whether `mma.sync` has this size for factors of these elements.
    pub fn suits_mma(self, element: MMATypes) -> bool {
        let depth = 128 / element.bits();
        match (self.0, element) {
            ([8, 8, 4], MMATypes::F16 | MMATypes::F64) => true,
            (_, MMATypes::F64) => false,
            ([8, 8, k], _) => k == depth && element.bits() <= 8,
            ([m, n, k], _) => [m, n] == [16, 8] && (k == depth || k == 2 * depth),
        }
    }

    /// The rows and columns of one of its matrices.
    pub fn sizes(self, frag: MMAFrag) -> [i64; 2] {
        let [m, n, k] = self.0;
        match frag {
            MMAFrag::A => [m, k],
            MMAFrag::B => [k, n],
            MMAFrag::C => [m, n],
        }
    }

    fn registers(self, cx: &Context, element: MMATypes, frag: MMAFrag, lanes: i64) -> Types {
        let [rows, columns] = self.sizes(frag);
        let count = rows * columns * element.bits() / lanes / element.bits().max(32);
        std::iter::repeat_n(element.register(cx), count as usize).collect()
    }

    /// The registers of a lane, for `wmma`. It holds a factor of `f16` more than once.
    pub fn wmma_registers(self, cx: &Context, element: MMATypes, frag: MMAFrag) -> Result<Types> {
        let exists = Self::all_for(element, frag).any(|tile| tile == self);
        ensure!(exists, "has no form for the matrix '{frag}' of {element} in a product of {self}");
        let is_repeated = element == MMATypes::F16 && frag != MMAFrag::C;
        Ok(if is_repeated { vec![element.register(cx); 8].into() } else { self.registers(cx, element, frag, 32) })
    }

    /// The registers of a lane, for `mma.sync`. Of the smallest products of `f16`, a warp makes four.
    pub fn mma_registers(self, cx: &Context, element: MMATypes, frag: MMAFrag) -> Types {
        self.registers(cx, element, frag, if self.0 == [8, 8, 4] && element != MMATypes::F64 { 8 } else { 32 })
    }

    /// The one type in which an op gives these registers.
    pub fn packed(cx: &Context, registers: &[Type]) -> Type {
        if registers == [Type::F64] { Type::F64 } else { llvm::struct_of(cx, registers) }
    }

    /// The size of an op of `wmma`.
    pub(super) fn of(ir: &Body, op: Op) -> Self {
        Self(["m", "n", "k"].map(|name| op.attr(ir, name).and_then(|size| size.as_i64(ir)).unwrap_or(0)))
    }
}

impl Mma {
    pub(super) const GROUPS: [(MMAFrag, Field); 3] =
        [(MMAFrag::A, Self::OPERAND_A), (MMAFrag::B, Self::OPERAND_B), (MMAFrag::C, Self::OPERAND_C)];

    pub(super) fn tile(self, ir: &Body) -> Tile {
        let shape = self.shape(ir);
        Tile([shape.m(ir), shape.n(ir), shape.k(ir)])
    }

    /// The elements of the two factors, of the addend and of the result.
    pub(super) fn elements(self, ir: &Body) -> Result<[MMATypes; 4]> {
        let shown = |field, is_sum| MMATypes::in_register(ir, self.group(ir, field).first()?.ty(ir), is_sum);
        let a = self.multiplicand_aptx_type(ir).or_else(|| shown(Self::OPERAND_A, false));
        let b = self.multiplicand_bptx_type(ir).or_else(|| shown(Self::OPERAND_B, false));
        let (a, b) = a.zip(b).ok_or_else(|| error!("needs 'multiplicandAPtxType' and 'multiplicandBPtxType'"))?;
        let result = llvm::member(ir, self.res(ir).ty(ir), 0).and_then(|ty| MMATypes::in_register(ir, ty, true));
        let sums = shown(Self::OPERAND_C, true).zip(result);
        let (c, d) = sums.ok_or_else(|| error!("can sum only in registers of vector<2xf16>, f32, f64 or i32"))?;
        Ok([a, b, c, d])
    }
}
