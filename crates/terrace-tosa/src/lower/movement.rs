//! Constants, and the ops that the tensor dialect has its own for.

use super::build::{element_of, parameter};
use super::reduction::axis_of;
use super::{Converter, sizes};
use crate::dialect::constants::retyped;
use crate::dialect::*;
use terrace_dialects::mixed::{self, Mixed};
use terrace_dialects::{arith, linalg, tensor};
use terrace_ir::prelude::*;

const OPEN: Mixed = Mixed::Static(-1);

pub fn constant(op: Op, cv: &mut Converter, _: &[Value]) -> Result<Value> {
    let (values, ty) = (Const::wrap(op).values(cv), cv.ty(op.result(cv, 0).ty(cv))?);
    let values = retyped(cv, values, ty).or(Some(values).filter(|values| values.ty(cv) == Some(ty)));
    Ok(arith::constant(cv, values.ok_or_else(|| error!("its elements are not in the file"))?))
}

pub fn transposed(b: &mut Builder, input: Value, perms: &[i64]) -> Value {
    let shape: Vec<Mixed> = perms.iter().map(|&dim| tensor::size(b, input, dim as usize)).collect();
    let output = tensor::empty_of(b, &shape, element_of(b, input));
    linalg::build_transpose(b, input, output, perms).result(b, 0)
}

pub fn transpose(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let perms = Transpose::wrap(op).perms(cv).to_vec();
    Ok(transposed(cv, operands[0], &perms))
}

pub fn concat(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let axis = axis_of(cv, op);
    let parts: Vec<Vec<Mixed>> = operands.iter().map(|&part| tensor::sizes(cv, part)).collect();
    let mut shape = parts[0].clone();
    for (dim, size) in parts[1..].iter().flat_map(|part| part.iter().copied().enumerate()) {
        shape[dim] = if dim == axis {
            shape[dim].plus(cv, size)
        } else {
            sizes::equal(cv, shape[dim], size, "its inputs to differ only along its axis")?
        };
    }
    let (element, mut offsets) = (element_of(cv, operands[0]), vec![Mixed::from(0); shape.len()]);
    let mut result = tensor::empty_of(cv, &shape, element);
    for (&part, sizes) in operands.iter().zip(parts) {
        let (length, place) = (sizes[axis], mixed::Slice::new(offsets.clone(), sizes));
        result = tensor::insert_into(cv, part, result, &place);
        offsets[axis] = offsets[axis].plus(cv, length);
    }
    Ok(result)
}

pub fn pad(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let widths = sizes::numbers(cv, op.operand(cv, 1))?;
    widths.iter().try_for_each(|&width| sizes::at_most(cv, 0.into(), width, "a padding that is not negative"))?;
    let (low, high): (Vec<Mixed>, Vec<Mixed>) = widths.chunks(2).map(|pair| (pair[0], pair[1])).unzip();
    let filler = parameter(cv, op, operands, 2);
    Ok(tensor::pad_with(cv, operands[0], &low, &high, filler))
}

pub fn slice(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let (starts, mut lengths) = (sizes::numbers(cv, op.operand(cv, 1))?, sizes::numbers(cv, op.operand(cv, 2))?);
    for (dim, (&start, length)) in starts.iter().zip(&mut lengths).enumerate() {
        let size = tensor::size(cv, operands[0], dim);
        if *length == OPEN {
            *length = size.minus(cv, start);
        }
        let end = start.plus(cv, *length);
        for (x, y) in [(0.into(), start), (start, end), (end, size)] {
            sizes::at_most(cv, x, y, "to stay inside its input")?;
        }
    }
    Ok(tensor::slice(cv, operands[0], &mixed::Slice::new(starts, lengths)))
}

pub fn reshape(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let (mut shape, old) = (sizes::numbers(cv, op.operand(cv, 1))?, tensor::sizes(cv, operands[0]));
    let count = sizes::product(cv, &old);
    let given: Vec<Mixed> = shape.iter().copied().filter(|&size| size != OPEN).collect();
    ensure!(given.len() + 1 >= shape.len(), "it can leave only one size open");
    given.iter().try_for_each(|&size| sizes::at_most(cv, 1.into(), size, "positive sizes"))?;
    let mut all = sizes::product(cv, &given);
    if let Some(open) = shape.iter_mut().find(|size| **size == OPEN) {
        *open = sizes::quotient(cv, count, all);
        all = all.times(cv, *open);
    }
    sizes::equal(cv, count, all, "as many elements in its result as in its input")?;
    Ok(reshaped(cv, operands[0], &shape))
}

/// Collapses a tensor no further than it must, and expands it to `shape`.
pub fn reshaped(b: &mut Builder, input: Value, shape: &[Mixed]) -> Value {
    let (from, to) = (input.ty(b).shape(b.cx), mixed::split(shape).0);
    let ty = input.ty(b).with_shape(b.cx, &to);
    if let Some(elements) = input.defined_by::<arith::Constant>(b).and_then(|_| retyped(b, input.constant(b)?, ty)) {
        return arith::constant(b, elements);
    }
    let is_static = !from.contains(&DYNAMIC) && !to.contains(&DYNAMIC);
    let ends = |shape: &[i64]| -> Vec<i64> {
        let mut count = 1i64;
        let multiply = |&size: &i64| {
            count = count.wrapping_mul(size);
            count
        };
        shape.iter().map(multiply).collect()
    };
    // Each group ends after a number of elements at which both shapes have a boundary.
    let mut cuts: Vec<i64> = ends(from).into_iter().filter(|&end| end > 1 && ends(&to).contains(&end)).collect();
    cuts.dedup();
    let groups = |shape: &[i64]| -> Vec<Vec<usize>> {
        let mut groups =
            vec![Vec::new(); if is_static { cuts.len() } else { usize::from(!from.is_empty() && !to.is_empty()) }];
        for (dim, end) in ends(shape).into_iter().enumerate() {
            groups
                .get_mut(if is_static { cuts.partition_point(|&cut| cut < end) } else { 0 })
                .into_iter()
                .for_each(|group| group.push(dim));
        }
        groups
    };
    let (joined, split) = (groups(from), groups(&to));
    let ones = |rank: usize| input.ty(b).with_shape(b.cx, &vec![1; rank]);
    let (source_type, shape) =
        if joined.is_empty() { (ones(from.len()), vec![1.into(); to.len()]) } else { (input.ty(b), shape.to_vec()) };
    let mut value = tensor::cast_to(b, source_type, input);
    if joined.len() != from.len() {
        value = tensor::collapse(b, value, &joined);
    }
    value = tensor::cast_to(b, ty.with_shape(b.cx, &terrace_dialects::reshape::collapsed_shape(&to, &split)), value);
    if split.len() == to.len() { value } else { tensor::expand(b, value, &split, &shape) }
}
