//! The geometry that convolutions and pools share.

use super::types::shape_of;
use super::{DepthwiseConv2d, TransposeConv2d};
use terrace_ir::prelude::*;

/// How a window moves along one dimension of an image.
#[derive(Clone, Copy)]
pub struct Window {
    /// It is [`DYNAMIC`] where the weights leave it open.
    pub size: i64,
    pub stride: i64,
    pub dilation: i64,
    pub pad: [i64; 2],
}

impl Window {
    /// One for each spatial dimension of a convolution or a pool.
    pub fn of(ir: &Body, op: Op) -> Vec<Self> {
        let list = |name: &str| op.attr(ir, name).and_then(|attr| attr.get::<I64Array>(ir));
        let weights = || shape_of(ir, *op.operands(ir).get(1)?)?.get(usize::from(!op.is::<DepthwiseConv2d>(ir))..);
        let at = |list: Option<&[i64]>, index: usize, absent| {
            list.and_then(|list| list.get(index).copied()).unwrap_or(absent)
        };
        let pad = list(if op.is::<TransposeConv2d>(ir) { "out_pad" } else { "pad" });
        let window = |(axis, &stride): (usize, &i64)| Self {
            size: at(list("kernel").or_else(weights), axis, DYNAMIC),
            stride,
            dilation: at(list("dilation"), axis, 1),
            pad: [at(pad, 2 * axis, 0), at(pad, 2 * axis + 1, 0)],
        };
        list("stride").unwrap_or_default().iter().enumerate().map(window).collect()
    }

    /// How far the window can move over the padded input.
    pub fn travel(self, input: i64) -> Option<i64> {
        let reach = i128::from(known(self.size)? - 1) * i128::from(self.dilation) + 1;
        (i128::from(known(input)?) + i128::from(self.pad[0]) + i128::from(self.pad[1]) - reach)
            .try_into()
            .ok()
            .and_then(known)
    }

    /// The number of places that it takes.
    pub fn output(self, input: i64) -> Option<i64> {
        self.travel(input)?.checked_div_euclid(self.stride)?.checked_add(1)
    }

    /// The size of the result of a transposed convolution.
    pub fn transposed_output(self, input: i64) -> Option<i64> {
        let spread = (known(input)? - 1).checked_mul(self.stride)?;
        [self.pad[0], self.pad[1], known(self.size)?].into_iter().try_fold(spread, i64::checked_add)
    }
}

pub fn known(size: i64) -> Option<i64> {
    (size != DYNAMIC).then_some(size)
}

/// How a resize samples one dimension.
#[derive(Clone, Copy)]
pub struct Sampling {
    pub numerator: i64,
    pub denominator: i64,
    pub offset: i64,
    pub border: i64,
}

impl Sampling {
    /// That of the height and that of the width, if they are constant.
    pub fn of(ir: &Body, op: super::Resize) -> Option<[Self; 2]> {
        let list = |shape| super::constants::known_shape(ir, shape);
        let (scale, offset, border) = (list(op.scale(ir))?, list(op.offset(ir))?, list(op.border(ir))?);
        Some([0, 1].map(|axis| Self {
            numerator: scale[2 * axis],
            denominator: scale[2 * axis + 1],
            offset: offset[axis],
            border: border[axis],
        }))
    }

    /// From the first sample to the last, in parts of an input pixel.
    pub fn span(self, input: i64) -> Option<i64> {
        (known(input)? - 1).checked_mul(self.numerator)?.checked_sub(self.offset)?.checked_add(self.border)
    }

    pub fn output(self, input: i64) -> Option<i64> {
        self.span(input)?.checked_div_euclid(self.denominator)?.checked_add(1)
    }
}
