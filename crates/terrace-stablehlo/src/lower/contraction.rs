//! Products and `convolution`: each is one `linalg.generic` whose loops follow the result, and then the sum.

use super::lists::amounts;
use super::movement::{reshaped, reversed};
use super::padding::{Padding, Sliding, padded};
use super::sizes::{self, ZERO, agreed, loop_sizes, require_at_most, sizes};
use super::{Converter, converted, dim, element, filled, iterators, number, operand_element, replace_with, subscripts};
use crate::dialect::*;
use terrace_dialects::linalg;
use terrace_dialects::mixed::Mixed;
use terrace_ir::prelude::*;

/// Whether the op wants more than the fastest product that a device has.
fn asks_for_precision(ir: &Body, op: Op) -> bool {
    let listed = op.attr(ir, "precision_config").and_then(|list| list.get::<ArrayOf<Precision>>(ir));
    op.attr(ir, "algorithm").is_some() || listed.into_iter().flatten().any(|each| each != Precision::Default)
}

/// Sums the products of the elements that the maps pick, for the result of `op`. Narrow floats are summed in f32.
fn sum_of_products(b: &mut Builder, op: Op, sizes: &[Mixed], factors: &[(Value, AffineMap)]) -> Value {
    let (element, rank, loops) = (op.result(b, 0).ty(b).element(b), sizes.len(), factors[0].1.dims as usize);
    let sum_type = if element.is_float(b) && element.width(b) < Some(32) { Type::F32 } else { element };
    let zero = number(b, sum_type, 0.0);
    let mut sum = filled(b, sizes, zero);
    let (factors, mut maps): (Vec<Value>, Vec<AffineMap>) = factors.iter().cloned().unzip();
    if !sizes.contains(&ZERO) && !factors.iter().any(|factor| factor.ty(b).shape(b).contains(&0)) {
        let [add, multiply] = ["add", "multiply"].map(|name| element::binary_on(b, name, sum_type));
        maps.push(subscripts(loops, (0..rank).map(dim)));
        let body = |b: &mut Builder, x: &[Value]| {
            let convert = |side: usize| element::convert(b, x[side], operand_element(b, op, side), sum_type);
            let terms: Values = (0..factors.len()).map(convert).collect();
            let product = terms[1..].iter().fold(terms[0], |product, &term| multiply(b, product, term));
            if let Some(last) = product.defining_op(b).filter(|_| sum_type == Type::F32 && asks_for_precision(b, op)) {
                last.set_attr(b, linalg::PRECISE, Attr::UNIT);
            }
            [add(b, x[factors.len()], product)].into_iter().collect()
        };
        sum = linalg::build_generic(b, &factors, &[sum], &maps, &iterators(rank, loops), body).results(b)[0];
    }
    converted(b, sum, sum_type, element)
}

/// Replaces `op` by a sum of products in which each subscript is one loop.
fn contract(op: Op, cv: &mut Converter, maps: impl IntoIterator<Item = AffineMap>) -> Result<()> {
    replace_with(op, cv, |b, _, operands| {
        let factors: Vec<_> = operands.iter().copied().zip(maps).collect();
        let (loops, rank) = (loop_sizes(b, &factors)?, op.result(b, 0).ty(b).rank(b));
        Ok(sum_of_products(b, op, &loops[..rank], &factors))
    })
}

pub fn dot_general(op: DotGeneral, cv: &mut Converter) -> Result<()> {
    let (cx, numbers, rank) = (cv.cx, op.dot_dimension_numbers(cv), op.result(cv).ty(cv).rank(cv));
    let batching = [numbers.lhs_batching_dimensions(cx), numbers.rhs_batching_dimensions(cx)];
    let contracting = [numbers.lhs_contracting_dimensions(cx), numbers.rhs_contracting_dimensions(cx)];
    let mut free_loops = batching[0].len()..;
    let maps = [0, 1].map(|side| {
        let subscript = |position: i64| {
            let place = |dims: &[i64]| dims.iter().position(|&dim| dim == position);
            place(batching[side]).or(place(contracting[side]).map(|place| rank + place)).or_else(|| free_loops.next())
        };
        let positions = 0..op.operand(cv, side).ty(cv).rank(cv) as i64;
        subscripts(rank + contracting[0].len(), positions.filter_map(subscript).map(dim))
    });
    contract(*op, cv, maps)
}

pub fn dot(op: Dot, cv: &mut Converter) -> Result<()> {
    let (rank, rows) = (op.result(cv).ty(cv).rank(cv), op.lhs(cv).ty(cv).rank(cv) - 1);
    let lhs = subscripts(rank + 1, (0..rows).chain([rank]).map(dim));
    let rhs = subscripts(rank + 1, [rank].into_iter().chain(rows..rank).map(dim));
    contract(*op, cv, [lhs, rhs])
}

pub fn einsum(op: Op, cv: &mut Converter) -> Result<()> {
    let config = named::<Str>(op, cv, "einsum_config").unwrap_or_default().replace(' ', "");
    let (inputs, result) =
        config.split_once("->").ok_or_else(|| error!("its config is not of the form \"ij,jk->ik\""))?;
    let words: Vec<&str> = [result].into_iter().chain(inputs.split(',')).collect();
    let types = [op.result_types(cv), op.operand_types(cv)].concat();
    ensure!(words.len() == types.len(), "its config needs one word for each operand");
    // Each letter is a loop.
    let mut letters = Vec::new();
    for (word, ty) in words.iter().zip(types) {
        let has_letters = word.len() == ty.rank(cv) && word.chars().all(|letter| letter.is_ascii_alphabetic());
        ensure!(has_letters, "its config needs one letter for each dimension of {}", ty.show(cv));
        word.chars().for_each(|letter| letters.extend((!letters.contains(&letter)).then_some(letter)));
    }
    let is_sound = result.chars().eq(letters.iter().copied().take(result.len()))
        && result.chars().all(|letter| inputs.contains(letter));
    ensure!(is_sound, "each letter of the result must be there once, and in an operand too");
    let subscript = |letter: char| letters.iter().position(|&other| other == letter).map(dim);
    contract(op, cv, words[1..].iter().map(|word| subscripts(letters.len(), word.chars().filter_map(subscript))))
}

/// One tensor of a convolution, with a loop or a sum of loops for each of its dimensions.
struct Side {
    sizes: Vec<Mixed>,
    subscripts: Vec<AffineExpr>,
}

impl Side {
    /// `roles` are in the order of the layout.
    fn new(sizes: Vec<Mixed>, layout: &[i64], roles: impl IntoIterator<Item = AffineExpr>) -> Self {
        let mut subscripts = vec![AffineExpr::from(0); sizes.len()];
        layout.iter().zip(roles).for_each(|(&position, role)| subscripts[position as usize] = role);
        Self { sizes, subscripts }
    }

    /// Splits a dimension into the groups and what each has.
    fn group(&mut self, b: &mut Builder, position: i64, groups: i64, group: &AffineExpr) -> Result<()> {
        let position = position as usize;
        let each = sizes::quotient(b, self.sizes[position], groups);
        let all = each.times(b, groups);
        agreed(b, all, self.sizes[position], "the groups of a convolution are not of one size")?;
        self.sizes.splice(position..=position, [groups.into(), each]);
        self.subscripts.insert(position, group.clone());
        Ok(())
    }
}

/// The windows of a convolution, whose kernel has these sizes.
fn windows_of(
    b: &mut Builder,
    op: Op,
    layouts: ConvDimensions,
    operands: &[Value],
    kernel: &[Mixed],
) -> Result<Vec<Sliding>> {
    let mut windows: Vec<Sliding> = Window::of_convolution(op, b, layouts)?.into_iter().map(Sliding::from).collect();
    for (window, &position) in windows.iter_mut().zip(&layouts.kernel(b.cx)[2..]) {
        window.size = kernel[position as usize];
        require_at_most(b, 1, window.size, "a convolution's window is empty")?;
    }
    if op.is::<DynamicConv>(b) {
        let edges = amounts(b, op, operands, 2)?;
        windows.iter_mut().zip(edges.as_chunks().0).for_each(|(window, &edges)| window.padding.edges = edges);
    }
    Ok(windows)
}

pub fn convolution(op: Op, cv: &mut Converter) -> Result<()> {
    let layouts = named::<ConvDimensions>(op, cv, "dimension_numbers").expect("both convolutions have them");
    let [feature_groups, batch_groups] =
        ["feature_group_count", "batch_group_count"].map(|name| named::<I64>(op, cv, name).unwrap_or(1));
    replace_with(op, cv, |b, _, operands| {
        let (input_layout, kernel_layout, output_layout) =
            (layouts.input(b.cx), layouts.kernel(b.cx), layouts.output(b.cx));
        let (input_sizes, kernel_sizes) = (sizes(b, operands[0]), sizes(b, operands[1]));
        let windows = windows_of(b, op, layouts, operands, &kernel_sizes)?;
        let (mut padding, mut output_sizes) = (vec![Padding::NONE; input_sizes.len()], vec![ZERO; input_sizes.len()]);
        output_sizes[output_layout[0] as usize] =
            sizes::quotient(b, input_sizes[input_layout[0] as usize], batch_groups);
        output_sizes[output_layout[1] as usize] = kernel_sizes[kernel_layout[1] as usize];
        for ((window, &from), &to) in windows.iter().zip(&input_layout[2..]).zip(&output_layout[2..]) {
            padding[from as usize] = window.padding;
            output_sizes[to as usize] = window.places(b, input_sizes[from as usize]);
        }
        let zero = number(b, operands[0].ty(b), 0.0);
        let input = padded(b, operands[0], zero, &padding);
        let reversals =
            named::<BoolArray>(op, b, "window_reversal").unwrap_or_default().iter().zip(&kernel_layout[2..]);
        let turned: Vec<i64> =
            reversals.filter(|(reversal, _)| **reversal != 0).map(|(_, &position)| position).collect();
        let kernel = if turned.is_empty() { operands[1] } else { reversed(b, operands[1], &turned) };

        // The loops are those of the result, where the groups come just before the features, then the window, then the
        // input's features.
        let groups = feature_groups * batch_groups;
        let rank = output_sizes.len() + usize::from(groups > 1);
        let result_loop = |role: usize| {
            dim(output_layout[role] as usize + usize::from(groups > 1 && output_layout[role] >= output_layout[1]))
        };
        let (group, summed_feature) = (dim(output_layout[1] as usize), dim(rank + windows.len()));
        let pixels = windows
            .iter()
            .enumerate()
            .map(|(axis, window)| result_loop(2 + axis) * window.stride + dim(rank + axis) * window.dilation);
        let mut lhs = Side::new(
            sizes(b, input),
            input_layout,
            [result_loop(0), summed_feature.clone()].into_iter().chain(pixels),
        );
        let taps = (rank..rank + windows.len()).map(dim);
        let mut rhs = Side::new(kernel_sizes, kernel_layout, [summed_feature, result_loop(1)].into_iter().chain(taps));
        let mut result = Side::new(output_sizes.clone(), &[], []);
        if groups > 1 {
            lhs.group(b, input_layout[usize::from(feature_groups > 1)], groups, &group)?;
            rhs.group(b, kernel_layout[1], groups, &group)?;
            result.group(b, output_layout[1], groups, &group)?;
        }
        let factors = [(input, lhs), (kernel, rhs)].map(|(tensor, side)| {
            let view = if groups > 1 { reshaped(b, tensor, &side.sizes) } else { tensor };
            (view, subscripts(rank + windows.len() + 1, side.subscripts))
        });
        loop_sizes(b, &factors)?;
        let sums = sum_of_products(b, op, &result.sizes, &factors);
        Ok(if groups > 1 { reshaped(b, sums, &output_sizes) } else { sums })
    })
}
