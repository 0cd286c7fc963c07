//! The tile of a product that one workgroup computes, and the units that multiply: subgroups on tensor cores, or threads.

use super::kernel::{Kernel, bytes_of};
use super::{Device, MatrixElement};
use crate::cpu::loops::ceil_div;
use terrace_dialects::arith::{self, CmpFPredicate};
use terrace_dialects::gpu::{self, MMAMatrix, MMAOperand};
use terrace_dialects::math;
use terrace_dialects::mixed::Mixed;
use terrace_ir::prelude::*;

/// The rows and the columns of what a tensor core sums into.
const MATRIX_SIZE: i64 = 16;
/// Tensor cores need rows that begin at a multiple of so many bytes.
const ROW_ALIGNMENT: i64 = 16;
/// Bringing an element to the workgroup's memory costs about as much as so many products with it.
const COST_OF_STAGING: i64 = 32;

/// What multiplies. It works on fragments, which for a thread are single elements.
#[derive(Clone, Copy)]
pub struct Unit {
    pub matrices: Option<MatrixElement>,
    pub factor: Type,
    pub sum: Type,
}

#[derive(Clone, Copy)]
pub struct Tiles {
    pub unit: Unit,
    /// The units of a workgroup, and the fragments of a unit: along `m` and along `n`.
    pub units: [i64; 2],
    pub fragments: [i64; 2],
    /// The terms of the sum that are in the workgroup's memory at once.
    pub depth: i64,
    pub threads_a_unit: i64,
}

impl Tiles {
    /// The tile that gets `batches` products of `m` rows and `n` columns done soonest, if the device has room for any.
    pub fn choose(cx: &Context, device: &Device, unit: Unit, [batches, m, n]: [i64; 3]) -> Option<Self> {
        let (shapes, threads_a_unit): (&[_], _) = match unit.matrices {
            Some(_) => {
                let shapes = &[([2, 4], [4, 2], 16), ([2, 2], [2, 2], 32), ([2, 2], [1, 1], 32), ([1, 4], [1, 1], 32)];
                (shapes, device.subgroup_size.into())
            }
            None => (&[([16, 16], [4, 4], 16), ([16, 8], [4, 4], 16), ([8, 8], [4, 4], 16), ([8, 8], [2, 2], 16)], 1),
        };
        let tiles =
            shapes.iter().map(|&(units, fragments, depth)| Self { unit, units, fragments, depth, threads_a_unit });
        let fits = |tiles: &Self| {
            let threads = tiles.threads();
            let shares_evenly =
                |side: i64| threads % side == 0 && threads % tiles.depth == 0 && side * tiles.depth % threads == 0;
            threads <= device.workgroup_size.into()
                && tiles.bytes(cx) <= device.workgroup_bytes.into()
                && tiles.size().into_iter().all(shares_evenly)
        };
        tiles.filter(fits).min_by_key(|tiles| {
            let [rows, columns] = tiles.size();
            let waves = ceil_div(batches * ceil_div(m, rows) * ceil_div(n, columns), device.processors.into());
            waves.saturating_mul(rows * columns + COST_OF_STAGING * (rows + columns))
        })
    }

    pub fn threads(&self) -> i64 {
        self.units[0] * self.units[1] * self.threads_a_unit
    }

    /// What one fragment of each unit covers along `m` and `n`.
    pub fn strip(&self) -> [i64; 2] {
        self.units.map(|units| units * self.unit.side())
    }

    pub fn size(&self) -> [i64; 2] {
        [0, 1].map(|axis| self.strip()[axis] * self.fragments[axis])
    }

    /// The most memory of the workgroup that it can take.
    fn bytes(&self, cx: &Context) -> i64 {
        let (unit, size) = (self.unit, self.size());
        let padded = |rows: i64, columns: i64, ty: Type| rows * unit.row_length(cx, columns, ty) * bytes_of(cx, ty);
        let factor = |side: i64| padded(side, self.depth, unit.factor).max(padded(self.depth, side, unit.factor));
        factor(size[0]) + factor(size[1]) + padded(self.strip()[0], size[1], unit.sum)
    }
}

/// A matrix in the workgroup's memory.
#[derive(Clone, Copy)]
pub struct Staged {
    pub buffer: Value,
    row_length: i64,
    /// Whether it lies column by column.
    is_transposed: bool,
}

impl Staged {
    pub fn new(
        b: &mut Builder,
        kernel: &mut Kernel,
        unit: Unit,
        ty: Type,
        size: [i64; 2],
        is_transposed: bool,
    ) -> Self {
        let [outer, inner] = if is_transposed { [size[1], size[0]] } else { size };
        let row_length = unit.row_length(b, inner, ty);
        Self { buffer: kernel.shared(b, outer * row_length, ty), row_length, is_transposed }
    }

    pub fn address(self, b: &mut Builder, [row, column]: [Mixed; 2]) -> Mixed {
        let [outer, inner] = if self.is_transposed { [column, row] } else { [row, column] };
        outer.times(b, self.row_length).plus(b, inner)
    }
}

impl Unit {
    /// The rows and the columns of a fragment of sums.
    pub fn side(self) -> i64 {
        if self.matrices.is_some() { MATRIX_SIZE } else { 1 }
    }

    /// The terms that one multiplication takes.
    pub fn depth(self) -> i64 {
        if self.matrices == Some(MatrixElement::Tf32) { MATRIX_SIZE / 2 } else { self.side() }
    }

    /// A little more than `columns`, so that the elements of a column are in different banks.
    fn row_length(self, cx: &Context, columns: i64, ty: Type) -> i64 {
        columns + if self.matrices.is_some() { ROW_ALIGNMENT / bytes_of(cx, ty) } else { 1 }
    }

    fn matrix(self, cx: &Context, operand: MMAOperand) -> Type {
        let (shape, element) = match operand {
            MMAOperand::A => ([self.side(), self.depth()], self.factor),
            MMAOperand::B => ([self.depth(), self.side()], self.factor),
            MMAOperand::C => ([self.side(); 2], self.sum),
        };
        *MMAMatrix::new(cx, &shape, element, operand)
    }

    /// An element as it is staged. Tensor cores would cut off what TF32 has no bits for, and so shrink every product.
    pub fn round(self, b: &mut Builder, element: Value) -> Value {
        if self.matrices != Some(MatrixElement::Tf32) {
            return element;
        }
        let (bits, half) = (arith::bitcast(b, Type::I32, element), arith::constant_int(b, Type::I32, 1 << 12));
        let raised = arith::addi(b, bits, half);
        let (raised, is_nan) =
            (arith::bitcast(b, Type::F32, raised), arith::cmpf(b, element, element, CmpFPredicate::Uno));
        let nan = arith::constant_number(b, Type::F32, f64::NAN);
        arith::select(b, is_nan, nan, raised)
    }

    pub fn zeros(self, b: &mut Builder) -> Value {
        let zero = arith::constant_number(b, self.sum, 0.0);
        match self.matrices {
            Some(_) => gpu::subgroup_mma_constant_matrix(b, self.matrix(b.cx, MMAOperand::C), zero),
            None => zero,
        }
    }

    pub fn load(
        self,
        b: &mut Builder,
        kernel: &mut Kernel,
        operand: MMAOperand,
        from: Staged,
        at: [Mixed; 2],
    ) -> Value {
        let at = from.address(b, at);
        if self.matrices.is_none() {
            return kernel.load(b, from.buffer, at);
        }
        let (ty, at) = (self.matrix(b, operand), at.to_value(b));
        let load = gpu::SubgroupMmaLoadMatrix::build(b, ty, from.buffer, &[at], from.row_length);
        load.set_transpose(b, from.is_transposed);
        load.res(b)
    }

    pub fn store(self, b: &mut Builder, kernel: &mut Kernel, sums: Value, to: Staged, at: [Mixed; 2]) {
        let at = to.address(b, at);
        if self.matrices.is_none() {
            return kernel.store(b, sums, to.buffer, at);
        }
        let at = at.to_value(b);
        gpu::SubgroupMmaStoreMatrix::build(b, sums, to.buffer, &[at], to.row_length);
    }

    /// `x × y + sums`, for fragments of the two matrices of `from`.
    pub fn multiply(self, b: &mut Builder, [x, y]: [Value; 2], from: [Staged; 2], sums: Value) -> Value {
        if self.matrices.is_some() {
            let product = gpu::SubgroupMmaCompute::build(b, x, y, sums);
            product.set_a_transpose(b, from[0].is_transposed);
            product.set_b_transpose(b, from[1].is_transposed);
            product.res(b)
        } else if self.sum.is_float(b) {
            math::fma(b, x, y, sums)
        } else {
            let product = arith::muli(b, x, y);
            arith::addi(b, sums, product)
        }
    }
}
