//! StableHLO, which defines division by zero, long shifts and indices out of range.

use super::program::{Program, Rule};
use super::tensors::{halves, larger, smaller};
use super::types::*;
use super::vectors::untransposed;

pub const RULES: &[Rule] = &[
    binary,
    binary,
    binary,
    unary,
    select,
    convert,
    broadcast,
    broadcast,
    reshape,
    transpose,
    reverse,
    slice,
    pad,
    concatenate,
    dynamic_slice,
    update_slice,
    reduce,
    reduce_window,
    dot,
    iota,
    gather,
];

fn binary(p: &mut Program, ty: &Type) -> Option<String> {
    let name = p.random.word(match ty.element {
        BOOL => "and or xor add multiply maximum minimum",
        Float(..) => "add subtract multiply divide remainder maximum minimum",
        _ => "add subtract multiply divide remainder maximum minimum and xor shift_left shift_right_logical shift_right_arithmetic",
    });
    let operands = [p.typed(ty), p.typed(ty)];
    p.generic(&format!("stablehlo.{name}"), &operands, "", ty)
}

fn unary(p: &mut Program, ty: &Type) -> Option<String> {
    let name = p.random.word(match ty.element {
        BOOL => "not",
        Float(..) => "negate abs sign ceil floor round_nearest_even round_nearest_afz sqrt",
        _ => "negate abs sign not popcnt count_leading_zeros",
    });
    let operands = [p.typed(ty)];
    p.generic(&format!("stablehlo.{name}"), &operands, "", ty)
}

fn select(p: &mut Program, ty: &Type) -> Option<String> {
    let (compared, direction) = (ty.of(p.random.usual_element()), p.random.word("EQ NE LT LE GT GE"));
    let operands = [p.typed(&compared), p.typed(&compared)];
    let direction = format!("{{comparison_direction = #stablehlo<comparison_direction {direction}>}}");
    let mask = p.generic("stablehlo.compare", &operands, &direction, &ty.of(BOOL))?;
    let operands = [(mask, ty.of(BOOL)), p.typed(ty), p.typed(ty)];
    p.generic("stablehlo.select", &operands, "", ty)
}

fn convert(p: &mut Program, ty: &Type) -> Option<String> {
    let from = ty.of(p.random.usual_element());
    let operands = [(!from.element.is_float() || !matches!(ty.element, Int(8..))).then(|| p.typed(&from))?];
    p.generic("stablehlo.convert", &operands, "", ty)
}

fn broadcast(p: &mut Program, ty: &Type) -> Option<String> {
    let dims = if p.random.one_in(4) { p.random.permutation(ty.rank()) } else { p.random.subset(ty.rank()) };
    let shape: Vec<usize> = dims.iter().map(|&dim| if p.random.one_in(4) { 1 } else { ty.shape[dim] }).collect();
    let operands = [p.typed(&ty.shaped(&shape))];
    p.generic("stablehlo.broadcast_in_dim", &operands, &format!("{{broadcast_dimensions = {}}}", array(dims)), ty)
}

fn reshape(p: &mut Program, ty: &Type) -> Option<String> {
    let from = ty.shaped(&p.random.reshaped(ty.count()));
    let operands = [p.typed(&from)];
    p.generic("stablehlo.reshape", &operands, "", ty)
}

fn transpose(p: &mut Program, ty: &Type) -> Option<String> {
    let (order, from) = untransposed(p, ty);
    let operands = [p.typed(&from)];
    p.generic("stablehlo.transpose", &operands, &format!("{{permutation = {}}}", array(order)), ty)
}

fn reverse(p: &mut Program, ty: &Type) -> Option<String> {
    let (dims, operands) = (p.random.subset(ty.rank()), [p.typed(ty)]);
    p.generic("stablehlo.reverse", &operands, &format!("{{dimensions = {}}}", array(dims)), ty)
}

fn slice(p: &mut Program, ty: &Type) -> Option<String> {
    let [starts, strides] = [[0, 0, 1, 2], [1, 1, 1, 2]]
        .map(|choices| ty.shape.iter().map(|_| p.random.pick(&choices)).collect::<Vec<usize>>());
    let limits: Vec<usize> = (0..ty.rank()).map(|dim| starts[dim] + ty.shape[dim] * strides[dim]).collect();
    let from = ty.shaped(&limits.iter().map(|limit| limit + p.random.below(2)).collect::<Vec<_>>());
    let (operands, [starts, limits, strides]) = ([p.typed(&from)], [starts, limits, strides].map(array));
    p.generic(
        "stablehlo.slice",
        &operands,
        &format!("{{start_indices = {starts}, limit_indices = {limits}, strides = {strides}}}"),
        ty,
    )
}

/// Its margins may be negative.
fn pad(p: &mut Program, ty: &Type) -> Option<String> {
    let from = (ty.count() > 0).then(|| smaller(p, ty))?;
    let [low, gaps] = [[0, 0, 1, -1], [0, 0, 0, 1]]
        .map(|choices| ty.shape.iter().map(|_| p.random.pick(&choices)).collect::<Vec<i64>>());
    let high = array(
        (0..ty.rank()).map(|dim| ty.shape[dim] as i64 - low[dim] - (from.shape[dim] as i64 - 1) * (gaps[dim] + 1) - 1),
    );
    let margins = format!(
        "{{edge_padding_low = {}, edge_padding_high = {high}, interior_padding = {}}}",
        array(low),
        array(gaps)
    );
    let operands = [p.typed(&from), p.typed(&ty.shaped(&[]))];
    p.generic("stablehlo.pad", &operands, &margins, ty)
}

fn concatenate(p: &mut Program, ty: &Type) -> Option<String> {
    let (dim, operands) = halves(p, ty)?;
    p.generic("stablehlo.concatenate", &operands, &format!("{{dimension = {dim}}}"), ty)
}

fn with_starts(p: &mut Program, types: &[&Type]) -> Vec<(String, Type)> {
    let start = p.random.pick(&[Int(32), Int(64)]).tensor(&[]);
    types.iter().copied().chain(vec![&start; types[0].rank()]).map(|ty| p.typed(ty)).collect()
}

fn dynamic_slice(p: &mut Program, ty: &Type) -> Option<String> {
    let from = larger(p, ty);
    let operands = with_starts(p, &[&from]);
    p.generic("stablehlo.dynamic_slice", &operands, &format!("{{slice_sizes = {}}}", array(&ty.shape)), ty)
}

fn update_slice(p: &mut Program, ty: &Type) -> Option<String> {
    let part = smaller(p, ty);
    let operands = with_starts(p, &[ty, &part]);
    p.generic("stablehlo.dynamic_update_slice", &operands, "", ty)
}

/// The operands and the region of a reduction. How often its first value counts is not defined.
fn reduction(p: &mut Program, from: &Type) -> ([(String, Type); 2], String) {
    let name = p.random.word(if from.element.sums_exactly() { "add add maximum minimum" } else { "maximum minimum" });
    let scalar = from.shaped(&[]);
    let operands = if name == "add" {
        [p.summand(from), (p.number(&scalar, 0), scalar.clone())]
    } else {
        [p.typed(from), p.typed(&scalar)]
    };
    let region = p.region(|p| {
        let (a, b) = (p.name(), p.name());
        p.line(format!("^body({a}: {scalar}, {b}: {scalar}):"));
        format!("stablehlo.return {} : {scalar}", p.plain(&format!("stablehlo.{name}"), &[&a, &b], &scalar))
    });
    (operands, region)
}

fn reduce(p: &mut Program, ty: &Type) -> Option<String> {
    let dim = (ty.rank() < 4).then(|| p.random.below(ty.rank() + 1))?;
    let from = ty.with_dim(dim, p.random.size());
    let (operands, region) = reduction(p, &from);
    p.generic("stablehlo.reduce", &operands, &format!("({region}) {{dimensions = {}}}", array([dim])), ty)
}

fn reduce_window(p: &mut Program, ty: &Type) -> Option<String> {
    (ty.rank() > 0 && ty.count() > 0).then_some(())?;
    let [window, strides] = [[1, 1, 2, 3], [1, 1, 1, 2]]
        .map(|choices| ty.shape.iter().map(|_| p.random.pick(&choices)).collect::<Vec<usize>>());
    let margins: Vec<usize> = window.iter().map(|&size| p.random.below(size)).collect();
    let shape: Vec<usize> =
        (0..ty.rank()).map(|dim| (ty.shape[dim] - 1) * strides[dim] + window[dim] - margins[dim]).collect();
    let (operands, region) = reduction(p, &ty.shaped(&shape));
    let padding = list(margins.iter().map(|margin| format!("[{}, {}]", margin.div_ceil(2), margin / 2)));
    let (window, strides, rank) = (array(window), array(strides), ty.rank());
    let attrs = format!(
        "window_dimensions = {window}, window_strides = {strides}, padding = dense<[{padding}]> : tensor<{rank}x2xi64>"
    );
    p.generic("stablehlo.reduce_window", &operands, &format!("({region}) {{{attrs}}}"), ty)
}

fn dot(p: &mut Program, ty: &Type) -> Option<String> {
    let batch = ty.element.sums_exactly().then(|| p.random.below(ty.rank().min(1) + 1))?;
    let (split, depth) = (batch + p.random.below(ty.rank() - batch + 1), p.random.size());
    let [(a, left, left_dim), (b, right, right_dim)] = [&ty.shape[batch..split], &ty.shape[split..]].map(|own| {
        let dim = batch + p.random.below(own.len() + 1);
        let (value, factor) = p.summand(&ty.shaped(&[&ty.shape[..batch], own].concat()).with_dim(dim, depth));
        (value, factor, dim)
    });
    let dims =
        format!("batching_dims = [{0}] x [{0}], contracting_dims = [{left_dim}] x [{right_dim}]", list(0..batch));
    Some(p.op(ty, format!("stablehlo.dot_general {a}, {b}, {dims} : ({left}, {right}) -> {ty}")))
}

fn iota(p: &mut Program, ty: &Type) -> Option<String> {
    let dim = (ty.rank() > 0 && ty.element.width() >= 32).then(|| p.random.below(ty.rank()))?;
    p.generic("stablehlo.iota", &[], &format!("{{iota_dimension = {dim}}}"), ty)
}

fn gather(p: &mut Program, ty: &Type) -> Option<String> {
    let dim = (ty.rank() > 0).then(|| p.random.below(ty.rank()))?;
    let from = ty.with_size(dim, p.random.size());
    let operands = [p.typed(&from), p.typed(&Int(32).tensor(&[ty.shape[dim], 1]))];
    let others = list((0..ty.rank()).filter(|&other| other != dim));
    let dims = format!(
        "offset_dims = [{others}], collapsed_slice_dims = [{dim}], start_index_map = [{dim}], index_vector_dim = 1"
    );
    let attrs = format!(
        "{{dimension_numbers = #stablehlo.gather<{dims}>, slice_sizes = {}}}",
        array(ty.with_size(dim, 1).shape)
    );
    p.generic("stablehlo.gather", &operands, &attrs, ty)
}
