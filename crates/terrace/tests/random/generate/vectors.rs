//! `vector`.

use super::program::{Program, Rule};
use super::types::*;

pub const RULES: &[Rule] =
    &[broadcast, insert, row, shuffle, transpose, reshape, slice, insert_slice, mask, reduce_rows, contract, padded];
pub const TO_SCALAR: &[Rule] = &[extract, reduce];

/// No operand has more lanes.
const MOST_LANES: usize = 100;

/// Reads a vector from a tensor that `make` gives.
pub fn read(p: &mut Program, ty: &Type, make: fn(&mut Program, &Type) -> String) -> String {
    let tensor = ty.element.tensor(&ty.shape);
    let (source, origin, padding) =
        (make(p, &tensor), list(vec![p.index(0); ty.rank()]), p.constant(&ty.element.scalar()));
    p.op(ty, format!("vector.transfer_read {source}[{origin}], {padding} : {tensor}, {ty}"))
}

fn position(p: &mut Program, shape: &[usize]) -> String {
    let index = |&size: &usize| match p.random.one_in(3) && shape.len() == 1 {
        true => p.index_between(0, size as i64 - 1),
        false => p.random.below(size).to_string(),
    };
    list(shape.iter().map(index))
}

fn combiner(p: &mut Program, element: Element) -> &'static str {
    p.random.word(if element.is_float() { "maximumf minimumf" } else { "add mul and or xor minsi minui maxsi maxui" })
}

fn extract(p: &mut Program, ty: &Type) -> Option<String> {
    let rank = 1 + p.random.below(2);
    let from = ty.element.vector(&p.random.shape(rank, 34));
    let (vector, position) = (p.value(&from), position(p, &from.shape));
    Some(p.op(ty, format!("vector.extract {vector}[{position}] : {ty} from {from}")))
}

fn reduce(p: &mut Program, ty: &Type) -> Option<String> {
    let (from, kind) = (ty.element.vector(&[p.random.size()]), combiner(p, ty.element));
    let operands = [p.value(&from), p.value(ty)];
    let operands = list(&operands[..1 + p.random.below(2)]);
    Some(p.op(ty, format!("vector.reduction <{kind}>, {operands} : {from} into {ty}")))
}

fn broadcast(p: &mut Program, ty: &Type) -> Option<String> {
    let shape: Vec<usize> =
        ty.shape[p.random.below(ty.rank() + 1)..].iter().map(|&size| p.random.pick(&[1, size])).collect();
    let from = if shape.is_empty() { ty.element.scalar() } else { ty.shaped(&shape) };
    let value = p.value(&from);
    Some(p.op(ty, format!("vector.broadcast {value} : {from} to {ty}")))
}

fn insert(p: &mut Program, ty: &Type) -> Option<String> {
    let (outer, inner) = ty.shape.split_at(1 + p.random.below(ty.rank()));
    let part = if inner.is_empty() { ty.element.scalar() } else { ty.shaped(inner) };
    let (value, whole, position) = (p.value(&part), p.value(ty), position(p, outer));
    Some(p.op(ty, format!("vector.insert {value}, {whole}[{position}] : {part} into {ty}")))
}

fn row(p: &mut Program, ty: &Type) -> Option<String> {
    let from = Some(ty.with_dim(0, 1 + p.random.below(3))).filter(|from| from.count() <= MOST_LANES)?;
    let (whole, position) = (p.value(&from), position(p, &from.shape[..1]));
    Some(p.op(ty, format!("vector.extract {whole}[{position}] : {ty} from {from}")))
}

fn shuffle(p: &mut Program, ty: &Type) -> Option<String> {
    let [first, second] = [(); 2].map(|()| ty.with_size(0, p.random.pick(&[1, 2, ty.shape[0]])));
    let lanes = list((0..ty.shape[0]).map(|_| p.random.below(first.shape[0] + second.shape[0])));
    let (a, b) = (p.value(&first), p.value(&second));
    Some(p.op(ty, format!("vector.shuffle {a}, {b} [{lanes}] : {first}, {second}")))
}

/// An order of the dimensions, and the type that becomes `ty` when it is so transposed.
pub fn untransposed(p: &mut Program, ty: &Type) -> (Vec<usize>, Type) {
    let (order, mut from) = (p.random.permutation(ty.rank()), ty.clone());
    order.iter().zip(&ty.shape).for_each(|(&dim, &size)| from.shape[dim] = size);
    (order, from)
}

fn transpose(p: &mut Program, ty: &Type) -> Option<String> {
    let (order, from) = untransposed(p, ty);
    let value = p.value(&from);
    Some(p.op(ty, format!("vector.transpose {value}, [{}] : {from} to {ty}", list(order))))
}

fn reshape(p: &mut Program, ty: &Type) -> Option<String> {
    let from = ty.shaped(&p.random.reshaped(ty.count()));
    let value = p.value(&from);
    Some(p.op(ty, format!("vector.shape_cast {value} : {from} to {ty}")))
}

fn slice(p: &mut Program, ty: &Type) -> Option<String> {
    let offsets: Vec<usize> = ty.shape.iter().map(|_| p.random.below(3)).collect();
    let shape: Vec<usize> =
        ty.shape.iter().zip(&offsets).map(|(size, offset)| size + offset + p.random.below(2)).collect();
    let from = Some(ty.shaped(&shape)).filter(|from| from.count() <= MOST_LANES)?;
    let (value, ones) = (p.value(&from), list(vec![1; ty.rank()]));
    let part = format!("offsets = [{}], sizes = [{}], strides = [{ones}]", list(offsets), list(&ty.shape));
    Some(p.op(ty, format!("vector.extract_strided_slice {value} {{{part}}} : {from} to {ty}")))
}

fn insert_slice(p: &mut Program, ty: &Type) -> Option<String> {
    let offsets: Vec<usize> = ty.shape.iter().map(|&size| p.random.below(size)).collect();
    let shape: Vec<usize> =
        ty.shape.iter().zip(&offsets).map(|(size, offset)| 1 + p.random.below(size - offset)).collect();
    let part = ty.shaped(&shape[p.random.below(ty.rank())..]);
    let (value, whole) = (p.value(&part), p.value(ty));
    let place = format!("offsets = [{}], strides = [{}]", list(offsets), list(vec![1; part.rank()]));
    Some(p.op(ty, format!("vector.insert_strided_slice {value}, {whole} {{{place}}} : {part} into {ty}")))
}

fn mask(p: &mut Program, ty: &Type) -> Option<String> {
    let bounds = list(ty.shape.iter().map(|&size| p.index_between(-1, size as i64 + 1)));
    let mask = p.op(&ty.of(BOOL), format!("vector.create_mask {bounds} : {}", ty.of(BOOL)));
    let (yes, no) = (p.value(ty), p.value(ty));
    Some(p.op(ty, format!("arith.select {mask}, {yes}, {no} : {}, {ty}", ty.of(BOOL))))
}

fn reduce_rows(p: &mut Program, ty: &Type) -> Option<String> {
    let (dim, kind) = (p.random.below(ty.rank() + 1), combiner(p, ty.element));
    let from = Some(ty.with_dim(dim, 1 + p.random.below(4))).filter(|from| from.count() <= MOST_LANES)?;
    let (value, first) = (p.value(&from), p.value(ty));
    Some(p.op(ty, format!("vector.multi_reduction <{kind}>, {value}, {first} [{dim}] : {from} to {ty}")))
}

fn contract(p: &mut Program, ty: &Type) -> Option<String> {
    let (&[rows, columns], true) = (&ty.shape[..], ty.element.sums_exactly()) else { return None };
    let depth = 1 + p.random.below(3);
    let (right, right_dims) = p.random.pick(&[([depth, columns], "k, j"), ([columns, depth], "j, k")]);
    let [(a, left), (b, right), (sum, _)] =
        [&[rows, depth], &right, &[rows, columns]].map(|shape| p.summand(&ty.shaped(shape)));
    let maps = list(["i, k", right_dims, "i, j"].map(|dims| format!("affine_map<(i, j, k) -> ({dims})>")));
    let loops = format!(r#"indexing_maps = [{maps}], iterator_types = ["parallel", "parallel", "reduction"]"#);
    Some(p.op(ty, format!("vector.contract {{{loops}}} {a}, {b}, {sum} : {left}, {right} into {ty}")))
}

/// Writes to a tensor and reads from it, both perhaps past its end.
fn padded(p: &mut Program, ty: &Type) -> Option<String> {
    let tensor = ty.element.tensor(&p.random.shape(ty.rank(), 40));
    let [here, there] =
        [(); 2].map(|()| list(tensor.shape.iter().map(|&size| p.index_between(0, 2.min(size as i64 - 1)))));
    let (old, value, padding) = (p.constant(&tensor), p.value(ty), p.value(&ty.element.scalar()));
    let written = p.hidden(format!("vector.transfer_write {value}, {old}[{here}] : {ty}, {tensor}"));
    Some(p.op(ty, format!("vector.transfer_read {written}[{there}], {padding} : {tensor}, {ty}")))
}
