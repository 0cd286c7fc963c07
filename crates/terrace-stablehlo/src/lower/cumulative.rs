//! Running sums and their kin, which JAX spells as a `reduce_window` whose window is as long as its input.

use super::padding::{Padding, Sliding};
use super::reduction::Reduction;
use super::rows::{by_rows, count_up, write};
use super::sizes::{self, ZERO};
use super::{Tuning, empty, filled, identity, iterators};
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_dialects::{linalg, scf, tensor};
use terrace_ir::prelude::*;

/// Up to this length, windows in vectors take no longer.
const SHORT: i64 = 8;

/// With fewer elements than this after the dimension, a step along it fills no vector.
const FEWEST_LANES: i64 = 8;

struct Run {
    along: usize,
    is_reversed: bool,
}

impl Run {
    /// The one dimension along which the windows may reach from one end to each element.
    fn of(windows: &[Sliding], sizes: &[Mixed]) -> Option<Self> {
        let along = windows.iter().position(|window| window.size != 1.into())?;
        let is_plain = |(dim, window): (usize, &Sliding)| {
            let is_dense = window.stride == 1 && window.dilation == 1 && window.padding.step == 1.into();
            is_dense && (dim == along || window.size == 1.into() && window.padding.edges == [ZERO; 2])
        };
        let (window, is_reversed) = (&windows[along], windows[along].padding.edges[0] == ZERO);
        let reaches = match (sizes[along], window.size, window.padding.edges[usize::from(is_reversed)]) {
            (Mixed::Static(length), Mixed::Static(size), Mixed::Static(edge)) => {
                length > SHORT && size == length && edge == length - 1
            }
            (Mixed::Dynamic(_), Mixed::Dynamic(_), Mixed::Dynamic(_)) => true,
            _ => false,
        };
        let ends_at_element = window.padding.edges[usize::from(!is_reversed)] == ZERO;
        (reaches && ends_at_element && windows.iter().enumerate().all(is_plain)).then_some(Self { along, is_reversed })
    }

    fn place(&self, b: &mut Builder, step: Value, length: Mixed) -> Value {
        if self.is_reversed { length.minus(b, 1).minus(b, step).to_value(b) } else { step }
    }

    fn in_order(&self, b: &mut Builder, reduction: &Reduction, sizes: &[Mixed]) -> Result<Values> {
        let (length, count) = (sizes[self.along], reduction.inputs.len());
        let inner =
            sizes[self.along + 1..].iter().try_fold(1i64, |product, size| product.checked_mul(size.constant(b)?));
        if inner.is_some_and(|inner| inner < FEWEST_LANES) {
            return by_rows(b, &reduction.inputs, self.along, |b, row, outputs| {
                let results = count_up(b, length, &[outputs, &reduction.initial].concat(), |b, step, carried| {
                    let place = self.place(b, step, length);
                    let next = row.read(b, place);
                    let sums = reduction.combiner.apply(b, &carried[count..], &next);
                    write(b, &sums, &carried[..count], &[place]).into_iter().chain(sums).collect()
                });
                results[..count].into()
            });
        }
        let mut layer = Slice::at_origin(sizes.into());
        layer.sizes[self.along] = 1.into();
        let outputs = reduction.initial.iter().map(|value| empty(b, sizes, value.ty(b))).collect::<Values>();
        let sums = reduction.initial.iter().map(|&value| filled(b, &layer.sizes, value)).collect::<Values>();
        let results = count_up(b, length, &[outputs, sums].concat(), |b, step, carried| {
            layer.offsets[self.along] = self.place(b, step, length).into();
            let next: Values = reduction.inputs.iter().map(|&input| tensor::slice(b, input, &layer)).collect();
            let (maps, loops) = (vec![identity(sizes.len()); 2 * count], iterators(sizes.len(), sizes.len()));
            let body = |b: &mut Builder, x: &[Value]| reduction.combiner.apply(b, &x[count..], &x[..count]);
            let sums = linalg::build_generic(b, &next, &carried[count..], &maps, &loops, body).results(b);
            let outputs = sums.iter().zip(carried).map(|(&sum, &output)| tensor::insert_into(b, sum, output, &layer));
            outputs.collect::<Values>().into_iter().chain(sums).collect()
        });
        Ok(results[..count].into())
    }

    /// Each round makes the windows [`SHORT`] times as long, with no element waiting for another.
    fn in_rounds(&self, b: &mut Builder, reduction: &Reduction, windows: &[Sliding], length: i64) -> Result<Values> {
        let (mut reduction, mut windows, mut dilation) = (reduction.clone(), windows.to_vec(), 1);
        while dilation < length {
            let (size, mut padding) = (SHORT.min((length - 1) / dilation + 1), Padding::NONE);
            padding.edges[usize::from(self.is_reversed)] = ((size - 1) * dilation).into();
            windows[self.along] = Sliding { size: size.into(), stride: 1, dilation, padding };
            reduction.inputs = reduction.in_windows(b, &windows)?;
            dilation = dilation.saturating_mul(SHORT);
        }
        Ok(reduction.inputs)
    }
}

/// Reduces the windows, in about linear time if they are those of a running sum.
pub fn reduce(b: &mut Builder, reduction: &Reduction, windows: &[Sliding], tuning: Tuning) -> Result<Values> {
    let sizes = sizes::common_sizes(b, &reduction.inputs)?;
    let Some(run) = Run::of(windows, &sizes).filter(|_| !sizes.contains(&ZERO)) else {
        return reduction.in_windows(b, windows);
    };
    match (tuning, sizes[run.along]) {
        (Tuning::Cpu, Mixed::Static(_)) => run.in_order(b, reduction, &sizes),
        (Tuning::Gpu, Mixed::Static(length)) => run.in_rounds(b, reduction, windows, length),
        (Tuning::Cpu, length) => {
            let (window, last) = (&windows[run.along], length.minus(b, 1));
            let [is_whole, starts_at_end] =
                [(window.size, length), (window.padding.edges[usize::from(run.is_reversed)], last)]
                    .map(|(given, wanted)| sizes::compare(b, given, CmpIPredicate::Eq, wanted));
            let types: Types = reduction
                .inputs
                .iter()
                .map(|input| input.ty(b).with_shape(b, &sizes.iter().map(|size| size.or_dynamic()).collect::<Vec<_>>()))
                .collect();
            let is_running = arith::andi(b, is_whole, starts_at_end);
            let choice = scf::If::build(b, &types, is_running);
            for branch in 0..2 {
                let region = choice.region(b, branch);
                let b = &mut b.in_new_block(region, &[]).0;
                let results =
                    if branch == 0 { run.in_order(b, reduction, &sizes) } else { reduction.in_windows(b, windows) }?;
                let results: Values =
                    results.into_iter().zip(&types).map(|(result, &ty)| tensor::cast_to(b, ty, result)).collect();
                scf::Yield::build(b, &results);
            }
            Ok(choice.results(b))
        }
        _ => reduction.in_windows(b, windows),
    }
}
