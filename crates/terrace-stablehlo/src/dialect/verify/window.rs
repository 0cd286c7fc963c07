//! The windows of convolutions and pooling.

use super::{named, one_each};
use crate::dialect::{ConvDimensions, Convolution, ReduceWindow, SelectAndScatter};
use terrace_ir::prelude::*;

/// How a window moves along one dimension.
#[derive(Clone, Copy)]
pub struct Window {
    pub size: i64,
    pub stride: i64,
    pub padding: [i64; 2],
    /// The distance between the input's elements.
    pub base_dilation: i64,
    /// The distance between the window's.
    pub dilation: i64,
}

/// The rows of a constant of shape `Nx2`.
pub fn padding_pairs(cx: &Context, padding: Attr) -> Option<Vec<[i64; 2]>> {
    /// More than any rank, and few enough to list when they are a splat.
    const MOST: i64 = 1 << 16;
    let dense = padding
        .as_dense(cx)
        .filter(|dense| matches!(dense.ty().shape(cx), [..=MOST, 2]) && dense.ty().element(cx) == Type::I64)?;
    Some(dense.ints(cx)?.map(|amount| amount.to_i64()).collect::<Option<Vec<_>>>()?.as_chunks().0.to_vec())
}

impl Window {
    fn all(cx: &Context, sizes: &[i64], steps: [Option<&[i64]>; 3], padding: Option<Attr>) -> Result<Vec<Window>> {
        let steps = steps.map(|list| list.filter(|list| !list.is_empty()));
        for list in steps.iter().flatten() {
            one_each("each of its strides and dilations", list, sizes.len())?;
            ensure!(list.iter().all(|&step| step > 0), "needs positive strides and dilations");
        }
        let pairs = padding.map_or(Some(vec![[0, 0]; sizes.len()]), |padding| padding_pairs(cx, padding));
        let pairs = pairs
            .filter(|pairs| pairs.len() == sizes.len())
            .ok_or_else(|| error!("needs its padding to be {}x2xi64", sizes.len()))?;
        let window = |(dim, (&size, padding))| {
            let [stride, base_dilation, dilation] = steps.map(|list| list.map_or(1, |list: &[i64]| list[dim]));
            Window { size, stride, padding, base_dilation, dilation }
        };
        Ok(sizes.iter().zip(pairs).enumerate().map(window).collect())
    }

    /// One for each spatial dimension. The layouts must have been checked.
    pub fn of_convolution(op: Op, ir: &Body, layouts: ConvDimensions) -> Result<Vec<Window>> {
        let kernel = op.operand(ir, 1).ty(ir).shape(ir);
        let sizes: Vec<i64> = layouts.kernel(ir)[2..].iter().map(|&dim| kernel[dim as usize]).collect();
        let steps = ["window_strides", "lhs_dilation", "rhs_dilation"].map(|name| named::<I64Array>(op, ir, name));
        // Older exports of JAX give a `dynamic_conv` of one dimension the strides of two.
        let most = if op.is::<Convolution>(ir) { usize::MAX } else { sizes.len() };
        let steps = steps.map(|list| list.map(|list| &list[..list.len().min(most)]));
        Self::all(ir, &sizes, steps, op.attr(ir, "padding").filter(|_| op.is::<Convolution>(ir)))
    }

    pub fn of_reduction(op: ReduceWindow, ir: &Body) -> Result<Vec<Window>> {
        ensure!(op.window_dimensions(ir).iter().all(|&size| size > 0), "needs a window of positive sizes (C5)");
        Self::all(
            ir,
            op.window_dimensions(ir),
            [op.window_strides(ir), op.base_dilations(ir), op.window_dilations(ir)],
            op.padding(ir),
        )
    }

    pub fn of_selection(op: SelectAndScatter, ir: &Body) -> Result<Vec<Window>> {
        let sizes = op.window_dimensions(ir).unwrap_or_default();
        one_each("its window_dimensions (C4)", sizes, op.operand(ir).ty(ir).rank(ir))?;
        ensure!(sizes.iter().all(|&size| size > 0), "needs a window of positive sizes (C5)");
        Self::all(ir, sizes, [op.window_strides(ir), None, None], op.padding(ir))
    }

    /// How many places the window has in an input of size `input`.
    pub fn places(&self, input: i64) -> Result<i64> {
        if input == DYNAMIC || self.size == DYNAMIC {
            return Ok(DYNAMIC);
        }
        let dilated = |size: i64, step: i64| if size == 0 { 0 } else { i128::from(size - 1) * i128::from(step) + 1 };
        let padded = dilated(input, self.base_dilation) + i128::from(self.padding[0]) + i128::from(self.padding[1]);
        let room = padded - dilated(self.size, self.dilation);
        ensure!(i64::try_from(padded).is_ok(), "pads its input to a size that does not fit in 63 bits");
        Ok(if padded == 0 || room < 0 { 0 } else { (room / i128::from(self.stride) + 1) as i64 })
    }
}
