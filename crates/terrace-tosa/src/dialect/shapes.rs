//! The ops that compute shapes.

use super::constants::{constant_integers, index_elements, known_shape};
use super::types::*;
use super::{DIALECT, Shape, syntax, verify};
use terrace_ir::prelude::*;

/// What an op does to each number of one shape, or to each pair from two. `None` where that is undefined.
pub(crate) struct Arithmetic(pub fn(i64, i64) -> Option<i64>);

dialect! {
    extend tosa;

    family OnShapes { parse syntax::parse print syntax::print traits [Pure] verify verify::shape_operands fold evaluate }
    family Unary: OnShapes <T: Shape>(input: T) -> (output: T);
    family Binary: OnShapes <T: Shape>(input1: T, input2: T) -> (output: T);

    /// A constant shape.
    op ConstShape("const_shape") -> (output: Shape) {
        attrs { values: IndexElements }
        format "operands attr-dict `:` functional-type(operands, results)"
        traits [Pure, Constant]
        verify verify::const_shape
    }

    /// The size of one dimension of a tensor.
    op Dim("dim"): OnShapes (input1: Axes) -> (output: Shape) { attrs { axis: I32 } verify [verify::axis, verify::shape_length] }
    /// The numbers of several shapes, one after another.
    op ConcatShape("concat_shape"): OnShapes (input: [Shape]) -> (output: Shape) { verify verify::shape_length }
    /// Some neighbouring numbers of a shape.
    op SliceShape("slice_shape"): OnShapes (input: Shape, start: OneI32, size: OneI32) -> (output: Shape) { verify verify::slice_shape }

    /// Adds sizes.
    op AddShape("add_shape"): Binary { extensions [Arithmetic(i64::checked_add)] }
    /// Subtracts sizes.
    op SubShape("sub_shape"): Binary { extensions [Arithmetic(i64::checked_sub)] }
    /// Multiplies sizes.
    op MulShape("mul_shape"): Binary { extensions [Arithmetic(i64::checked_mul)] }
    /// Divides sizes, rounding up.
    op DivCeilShape("div_ceil_shape"): Binary { extensions [Arithmetic(|x, y| x.checked_add(y.checked_sub(1)?)?.checked_div_euclid(y))] }
    /// Divides sizes, rounding down.
    op DivFloorShape("div_floor_shape"): Binary { extensions [Arithmetic(i64::checked_div_euclid)] }
    /// The remainders of sizes.
    op ModShape("mod_shape"): Binary { extensions [Arithmetic(i64::checked_rem_euclid)] }
    /// The larger sizes.
    op MaxShape("max_shape"): Binary { extensions [Arithmetic(|x, y| Some(x.max(y)))] }
    /// The smaller sizes.
    op MinShape("min_shape"): Binary { extensions [Arithmetic(|x, y| Some(x.min(y)))] }
    /// 2 to the power of each size.
    op Exp2Shape("exp2_shape"): Unary { extensions [Arithmetic(|x, _| 2i64.checked_pow(x.try_into().ok()?))] }
    /// The binary logarithm of each size, rounded up.
    op Log2CeilShape("log2_ceil_shape"): Unary {
        extensions [Arithmetic(|x, _| (x > 0).then(|| (64 - (x - 1).leading_zeros()).into()))]
    }
    /// The binary logarithm of each size, rounded down.
    op Log2FloorShape("log2_floor_shape"): Unary { extensions [Arithmetic(|x, _| x.checked_ilog2().map(i64::from))] }
}

impl SliceShape {
    /// The positions that it takes, if they are constant and inside its input.
    pub(crate) fn range(self, ir: &Body) -> Option<std::ops::Range<usize>> {
        let start = usize::try_from(*constant_integers(ir, self.start(ir))?.first()?).ok()?;
        Some(start..start + length_of(ir, self.output(ir))).filter(|range| range.end <= length_of(ir, self.input(ir)))
    }
}

/// The result of an op on shapes, if its operands are known.
pub(crate) fn shape_result(ir: &Body, op: Op) -> Option<Vec<i64>> {
    if let Some(dim) = op.cast::<Dim>(ir) {
        let size = *shape_of(ir, dim.input1(ir))?.get(dim.axis(ir) as usize)?;
        return (size != DYNAMIC).then(|| vec![size]);
    }
    if let Some(slice) = op.cast::<SliceShape>(ir) {
        return Some(known_shape(ir, slice.input(ir))?[slice.range(ir)?].into());
    }
    let operands = op.operands(ir).iter().map(|&shape| known_shape(ir, shape)).collect::<Option<Vec<_>>>()?;
    match op.def(ir).extension::<Arithmetic>() {
        Some(Arithmetic(apply)) => operands.first()?.iter().zip(operands.last()?).map(|(&x, &y)| apply(x, y)).collect(),
        None => op.is::<ConcatShape>(ir).then(|| operands.concat()),
    }
}

fn evaluate(op: Op, f: &mut Folder) -> Option<Folded> {
    Some(index_elements(f.cx, &shape_result(f, op)?).into())
}
