//! Padding, and the windows that slide over what is padded.

use super::lists::{amounts, given_sizes, only_element};
use super::sizes::{ZERO, fixed, greater, lesser, quotient, quotient_up, require_at_most, sizes};
use super::{Converter, filled, number, replace_with};
use crate::dialect::{Pad, SetDimensionSize, Window};
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_dialects::tensor;
use terrace_ir::prelude::*;

const ONE: Mixed = Mixed::Static(1);

/// What is done to one dimension.
#[derive(Clone, Copy)]
pub struct Padding {
    /// How much is added at each end, or cut if it is negative.
    pub edges: [Mixed; 2],
    /// The distance between the elements afterwards.
    pub step: Mixed,
}

impl Padding {
    pub const NONE: Self = Self { edges: [ZERO; 2], step: ONE };

    /// What a size becomes. It is negative if more is cut than there is.
    fn applied(&self, b: &mut Builder, size: Mixed) -> Mixed {
        let [low, high] = self.edges;
        let edges = low.plus(b, high);
        spread(b, size, self.step).plus(b, edges)
    }
}

/// The room that `count` elements take when they lie `step` apart.
fn spread(b: &mut Builder, count: Mixed, step: Mixed) -> Mixed {
    if step == ONE {
        return count;
    }
    let room = count.minus(b, 1).times(b, step).plus(b, 1);
    greater(b, room, 0)
}

/// A [`Window`] whose size and padding may be computed.
#[derive(Clone, Copy)]
pub struct Sliding {
    pub size: Mixed,
    pub stride: i64,
    pub dilation: i64,
    pub padding: Padding,
}

impl From<Window> for Sliding {
    fn from(window: Window) -> Self {
        let padding = Padding { edges: window.padding.map(Mixed::from), step: window.base_dilation.into() };
        Self { size: window.size.into(), stride: window.stride, dilation: window.dilation, padding }
    }
}

impl Sliding {
    /// How many places the window has in an input of this size, before its padding.
    pub fn places(&self, b: &mut Builder, input: Mixed) -> Mixed {
        let (padded, reach) = (self.padding.applied(b, input), spread(b, self.size, self.dilation.into()));
        let spare = Mixed::from(self.stride).minus(b, reach);
        match padded.plus(b, spare) {
            room if room == input => quotient(b, room, self.stride),
            room => {
                let room = greater(b, room, 0);
                quotient(b, room, self.stride)
            }
        }
    }
}

pub fn pad(op: Pad, cv: &mut Converter) -> Result<()> {
    let amounts = [op.edge_padding_low(cv), op.edge_padding_high(cv), op.interior_padding(cv)].map(fixed);
    replace_with(*op, cv, |b, _, operands| padded_by(b, operands, amounts))
}

pub fn dynamic_pad(op: Op, cv: &mut Converter) -> Result<()> {
    replace_with(op, cv, |b, _, operands| {
        let [low, high, interior] = [2, 3, 4].map(|index| amounts(b, op, operands, index));
        padded_by(b, operands, [low?, high?, interior?])
    })
}

fn padded_by(b: &mut Builder, operands: &[Value], [low, high, interior]: [Vec<Mixed>; 3]) -> Result<Value> {
    let mut padding = Vec::new();
    for (dim, size) in sizes(b, operands[0]).into_iter().enumerate() {
        require_at_most(b, 0, interior[dim], "the interior padding is negative")?;
        // No step matters to a single element, and a great one would overflow.
        let step = if matches!(size, Mixed::Static(0 | 1)) { ONE } else { interior[dim].plus(b, 1) };
        padding.push(Padding { edges: [low[dim], high[dim]], step });
        if may_cut(low[dim]) || may_cut(high[dim]) {
            let size = padding[dim].applied(b, size);
            require_at_most(b, 0, size, "the padding cuts off more than there is")?;
        }
    }
    let value = only_element(b, operands[1]);
    Ok(padded(b, operands[0], value, &padding))
}

/// What a dimension gains by growing is not specified, and is zero here.
pub fn set_dimension_size(op: SetDimensionSize, cv: &mut Converter) -> Result<()> {
    replace_with(*op, cv, |b, element, operands| {
        let (along, old) = (op.dimension(b) as usize, sizes(b, operands[0]));
        let mut padding = vec![Padding::NONE; old.len()];
        padding[along].edges[1] = given_sizes(b, *op, operands, 1)?[0].minus(b, old[along]);
        let zero = number(b, element, 0.0);
        Ok(padded(b, operands[0], zero, &padding))
    })
}

fn may_cut(edge: Mixed) -> bool {
    !matches!(edge, Mixed::Static(0..))
}

pub fn padded(b: &mut Builder, source: Value, value: Value, padding: &[Padding]) -> Value {
    let (before, mut after, mut kept) = (sizes(b, source), Vec::new(), Slice::default());
    let mut place = Slice { strides: padding.iter().map(|padding| padding.step).collect(), ..Slice::default() };
    for (&size, padding) in before.iter().zip(padding) {
        let (mut whole, mut count, mut cuts) = (padding.applied(b, size), size, [ZERO; 2]);
        for (cut, &edge) in cuts.iter_mut().zip(&padding.edges).filter(|(_, edge)| may_cut(**edge)) {
            let inward = ZERO.minus(b, edge);
            let inward = greater(b, inward, 0);
            let elements = quotient_up(b, inward, padding.step);
            *cut = lesser(b, elements, count);
            (whole, count) = (greater(b, whole, 0), count.minus(b, *cut));
        }
        let skipped = if cuts[0] == ZERO { ZERO } else { cuts[0].times(b, padding.step) };
        place.offsets.push(padding.edges[0].plus(b, skipped));
        kept.offsets.push(cuts[0]);
        kept.sizes.push(count);
        kept.strides.push(ONE);
        after.push(whole);
    }
    if kept.sizes.contains(&ZERO) {
        return filled(b, &after, value);
    }
    let source = if kept.sizes == before { source } else { tensor::slice(b, source, &kept) };
    if kept.sizes == after {
        return source;
    }
    if place.strides == kept.strides && after.iter().all(|size| matches!(size, Mixed::Static(_))) {
        let high = |dim: usize| after[dim].minus(b, place.offsets[dim]).minus(b, kept.sizes[dim]);
        let highs: Vec<Mixed> = (0..after.len()).map(high).collect();
        return tensor::pad_with(b, source, &place.offsets, &highs, value);
    }
    place.sizes = kept.sizes;
    let (background, source) =
        (filled(b, &after, value), tensor::cast_to(b, source.ty(b).with_shape(b, &place.shape()), source));
    tensor::insert_into(b, source, background, &place)
}
