//! `reduce` and `reduce_window`.

use super::combiner::Combiner;
use super::lists::only_element;
use super::padding::{Padding, Sliding, padded};
use super::sizes::{ZERO, common_sizes};
use super::{
    Converter, Tuning, converted, cumulative, dim, extremum, filled, finish, identity, iterators, operand_element,
    operands_of, subscripts, yardstick,
};
use crate::dialect::*;
use terrace_dialects::linalg::{self, IteratorType};
use terrace_dialects::mixed::Mixed;
use terrace_ir::prelude::*;

/// The inputs and the initial values that `op` has first, as the types that `combiner` works in.
#[derive(Clone)]
pub struct Reduction {
    pub combiner: Combiner,
    pub inputs: Values,
    pub initial: Values,
}

impl Reduction {
    fn new(op: Op, cv: &mut Converter, combiner: Combiner) -> Self {
        let (count, operands) = (op.result_count(cv), operands_of(op, cv));
        let promote = |index: usize| {
            let (from, to) = (operand_element(cv, op, index), combiner.element(cv, index));
            converted(cv, operands[index], from, to)
        };
        let inputs = (0..count).map(promote).collect();
        let initial: Values = operands[count..2 * count].iter().map(|&init| only_element(cv, init)).collect();
        let originals = op.operands(cv)[count..].to_vec();
        Self { initial: combiner.promote(cv, &initial, &originals), inputs, combiner }
    }

    /// The loops are those of the result, and then one for each dimension in which the window is wider than one.
    pub fn in_windows(&self, b: &mut Builder, windows: &[Sliding]) -> Result<Values> {
        let padding: Vec<Padding> = windows.iter().map(|window| window.padding).collect();
        let sizes = common_sizes(b, &self.inputs)?;
        let places: Vec<Mixed> = windows.iter().zip(sizes).map(|(window, size)| window.places(b, size)).collect();
        let widths: Vec<Mixed> = windows.iter().map(|window| window.size).filter(|&size| size != 1.into()).collect();
        let (rank, loops) = (windows.len(), windows.len() + widths.len());
        let mut taps = (rank..).map(dim);
        let subscript = |(axis, window): (usize, &Sliding)| {
            let tap = if window.size != 1.into() { taps.next() } else { None };
            dim(axis) * window.stride + tap.map_or(0.into(), |tap| tap * window.dilation)
        };
        let input_map = subscripts(loops, windows.iter().enumerate().map(subscript));
        let mut inputs = Vec::new();
        for (&input, &init) in self.inputs.iter().zip(&self.initial) {
            inputs.push((
                if places.contains(&ZERO) { input } else { padded(b, input, init, &padding) },
                input_map.clone(),
            ));
        }
        inputs.push(yardstick(b, &widths, rank, loops));
        Ok(self.build(b, &inputs, (&places, subscripts(loops, (0..rank).map(dim))), &iterators(rank, loops)))
    }

    /// An input beyond one for each result only gives loops their sizes.
    fn build(
        &self,
        b: &mut Builder,
        inputs: &[(Value, AffineMap)],
        (sizes, result_map): (&[Mixed], AffineMap),
        iterators: &[IteratorType],
    ) -> Values {
        let results: Values = self.initial.iter().map(|&value| filled(b, sizes, value)).collect();
        let (inputs, mut maps): (Vec<Value>, Vec<AffineMap>) = inputs.iter().cloned().unzip();
        if sizes.contains(&ZERO) || inputs.iter().any(|input| input.ty(b).shape(b).contains(&0)) {
            return results;
        }
        maps.extend(std::iter::repeat_n(result_map, results.len()));
        let body = |b: &mut Builder, x: &[Value]| self.combiner.apply(b, &x[inputs.len()..], &x[..results.len()]);
        linalg::build_generic(b, &inputs, &results, &maps, iterators, body).results(b)
    }
}

/// The loops are in the order of the input's dimensions.
pub fn reduce(op: Reduce, cv: &mut Converter) -> Result<()> {
    if let Some(located) = (cv.state.tuning != Tuning::None).then(|| extremum::locate(op, cv)).flatten() {
        return located;
    }
    let combiner = Combiner::of(*op, cv)?;
    let reduction = Reduction::new(*op, cv, combiner);
    let sizes = common_sizes(cv, &reduction.inputs)?;
    let (rank, kept) = (sizes.len(), other_dims(sizes.len(), op.dimensions(cv)));
    let inputs: Vec<_> = reduction.inputs.iter().map(|&input| (input, identity(rank))).collect();
    let iterators: Vec<_> = (0..rank)
        .map(|dim| if kept.contains(&dim) { IteratorType::Parallel } else { IteratorType::Reduction })
        .collect();
    let sizes: Vec<Mixed> = kept.iter().map(|&dim| sizes[dim]).collect();
    let results = reduction.build(cv, &inputs, (&sizes, subscripts(rank, kept.into_iter().map(dim))), &iterators);
    finish(*op, cv, &results)
}

pub fn reduce_window(op: ReduceWindow, cv: &mut Converter) -> Result<()> {
    let windows: Vec<Sliding> = Window::of_reduction(op, cv)?.into_iter().map(Sliding::from).collect();
    let combiner = Combiner::of(*op, cv)?;
    reduce_in_windows(*op, cv, combiner, &windows)
}

pub fn reduce_in_windows(op: Op, cv: &mut Converter, combiner: Combiner, windows: &[Sliding]) -> Result<()> {
    let (reduction, tuning) = (Reduction::new(op, cv, combiner), cv.state.tuning);
    let results = cumulative::reduce(cv, &reduction, windows, tuning)?;
    finish(op, cv, &results)
}
