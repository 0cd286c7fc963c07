//! `tensor`. Its results alias each other once they are buffers.

use super::program::{Program, Rule};
use super::types::*;

pub const RULES: &[Rule] = &[slice, insert_slice, insert_slice, insert, pad, concat, collapse, expand];
pub const TO_SCALAR: &[Rule] = &[extract];

fn position(p: &mut Program, ty: &Type) -> String {
    list(ty.shape.iter().map(|&size| p.index_between(0, size as i64 - 1)))
}

fn extract(p: &mut Program, ty: &Type) -> Option<String> {
    let rank = p.random.below(3);
    let from = ty.element.tensor(&p.random.shape(rank, 100));
    let (tensor, position) = (p.value(&from), position(p, &from));
    Some(p.op(ty, format!("tensor.extract {tensor}[{position}] : {from}")))
}

fn insert(p: &mut Program, ty: &Type) -> Option<String> {
    (ty.count() > 0).then_some(())?;
    let (value, tensor, position) = (p.value(&ty.element.scalar()), p.value(ty), position(p, ty));
    Some(p.op(ty, format!("tensor.insert {value} into {tensor}[{position}] : {ty}")))
}

/// The offsets, sizes and strides of some part of `whole` that has the shape of `part`.
fn window(p: &mut Program, part: &Type, whole: &Type) -> String {
    let place = |(&size, &room): (&usize, &usize)| {
        let stride = if 2 * size <= room + 1 { 1 + p.random.below(2) } else { 1 };
        let spare = room - (size * stride).saturating_sub(stride - 1).max(room.min(1));
        (
            if p.random.one_in(3) { p.index_between(0, spare as i64) } else { p.random.below(spare + 1).to_string() },
            stride,
        )
    };
    let (offsets, strides): (Vec<_>, Vec<_>) = part.shape.iter().zip(&whole.shape).map(place).unzip();
    format!("[{}] [{}] [{}]", list(offsets), list(&part.shape), list(strides))
}

/// A type that is no larger in any dimension.
pub fn smaller(p: &mut Program, ty: &Type) -> Type {
    let size = |&size: &usize| if size == 0 || p.random.one_in(2) { size } else { 1 + p.random.below(size) };
    ty.shaped(&ty.shape.iter().map(size).collect::<Vec<_>>())
}

/// A type that is no smaller in any dimension.
pub fn larger(p: &mut Program, ty: &Type) -> Type {
    ty.shaped(
        &ty.shape.iter().map(|&size| p.random.pick(&[size, size, size + 1, size + 3, 2 * size])).collect::<Vec<_>>(),
    )
}

fn slice(p: &mut Program, ty: &Type) -> Option<String> {
    let whole = (ty.count() > 0).then(|| larger(p, ty))?;
    let (value, window) = (p.value(&whole), window(p, ty, &whole));
    Some(p.op(ty, format!("tensor.extract_slice {value}{window} : {whole} to {ty}")))
}

fn insert_slice(p: &mut Program, ty: &Type) -> Option<String> {
    let part = (ty.count() > 0).then(|| smaller(p, ty))?;
    let (whole, from, to) = (p.value(ty), window(p, &part, ty), window(p, &part, ty));
    p.op(&part, format!("tensor.extract_slice {whole}{from} : {ty} to {part}"));
    let (value, to) = (p.value(&part), p.random.pick(&[from, to]));
    Some(p.op(ty, format!("tensor.insert_slice {value} into {whole}{to} : {part} into {ty}")))
}

/// How much to put before and after each dimension of `part`.
pub fn margins(p: &mut Program, part: &Type, whole: &Type) -> (Vec<usize>, Vec<usize>) {
    let margin =
        |(size, room): (&usize, &usize)| Some(p.random.below(room - size + 1)).map(|low| (low, room - size - low));
    part.shape.iter().zip(&whole.shape).filter_map(margin).unzip()
}

fn pad(p: &mut Program, ty: &Type) -> Option<String> {
    let part = (ty.rank() > 0).then(|| smaller(p, ty))?;
    let (value, padding, (low, high)) = (p.value(&part), p.value(&ty.element.scalar()), margins(p, &part, ty));
    let indices = list((0..ty.rank()).map(|_| p.name() + ": index"));
    let region = format!("{{\n^at({indices}):\ntensor.yield {padding} : {}\n}}", ty.element);
    Some(p.op(ty, format!("tensor.pad {value} low[{}] high[{}] {region} : {part} to {ty}", list(low), list(high))))
}

/// A dimension, and two values that make up `ty` along it.
pub fn halves(p: &mut Program, ty: &Type) -> Option<(usize, [(String, Type); 2])> {
    let dim = (ty.rank() > 0).then(|| p.random.below(ty.rank())).filter(|&dim| ty.shape[dim] > 1)?;
    let first = 1 + p.random.below(ty.shape[dim] - 1);
    Some((dim, [first, ty.shape[dim] - first].map(|size| p.typed(&ty.with_size(dim, size)))))
}

fn concat(p: &mut Program, ty: &Type) -> Option<String> {
    let (dim, [(a, first), (b, second)]) = halves(p, ty)?;
    Some(p.op(ty, format!("tensor.concat dim({dim}) {a}, {b} : ({first}, {second}) -> {ty}")))
}

/// The groups of dimensions, where `count` of them stand for `dim`.
fn groups(rank: usize, dim: usize, count: usize) -> String {
    let start = |group: usize| if group > dim { group + count - 1 } else { group };
    list((0..rank).map(|group| format!("[{}]", list(start(group)..start(group + 1)))))
}

fn collapse(p: &mut Program, ty: &Type) -> Option<String> {
    let dim = (1..4).contains(&ty.rank()).then(|| p.random.below(ty.rank()))?;
    let parts = p.random.reshaped(ty.shape[dim]);
    let from = ty.shaped(&[&ty.shape[..dim], &parts, &ty.shape[dim + 1..]].concat());
    let value = p.value(&from);
    Some(
        p.op(ty, format!("tensor.collapse_shape {value} [{}] : {from} into {ty}", groups(ty.rank(), dim, parts.len()))),
    )
}

fn expand(p: &mut Program, ty: &Type) -> Option<String> {
    let dim = (ty.rank() > 1).then(|| p.random.below(ty.rank() - 1))?;
    let from = ty.shaped(&[&ty.shape[..dim], &[ty.shape[dim] * ty.shape[dim + 1]], &ty.shape[dim + 2..]].concat());
    let (value, groups) = (p.value(&from), groups(from.rank(), dim, 2));
    Some(p.op(
        ty,
        format!("tensor.expand_shape {value} [{groups}] output_shape [{}] : {from} into {ty}", list(&ty.shape)),
    ))
}
