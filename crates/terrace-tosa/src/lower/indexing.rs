//! The ops that compute where they read or write. An index out of range, which the specification leaves open, is taken
//! as the last one.

use super::build::*;
use super::movement::reshaped;
use super::reduction::axis_of;
use super::{Converter, sizes};
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_dialects::{arith, scf, tensor};
use terrace_ir::prelude::*;

pub fn reversed(b: &mut Builder, input: Value, axes: &[usize]) -> Result<Value> {
    let shape = tensor::sizes(b, input);
    generate(b, &shape, element_of(b, input), &[], |b, _| {
        let mut place = position(b, shape.len());
        axes.iter().for_each(|&axis| place[axis] = shape[axis].minus(b, 1).minus(b, place[axis]).to_value(b));
        Ok(tensor::extract(b, input, &place))
    })
}

pub fn reverse(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let axis = axis_of(cv, op);
    reversed(cv, operands[0], &[axis])
}

/// Broadcasts along a new dimension before each old one, and joins the two.
pub fn tile(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let (mut multiples, shape) = (sizes::numbers(cv, op.operand(cv, 1))?, tensor::sizes(cv, operands[0]));
    for (dim, multiple) in multiples.iter_mut().enumerate() {
        if *multiple == Mixed::Static(-1) {
            let declared = op.result(cv, 0).ty(cv).shape(cv).get(dim).copied().filter(|&size| size != DYNAMIC);
            let declared =
                declared.ok_or_else(|| error!("it leaves a multiple open that its result does not settle"))?;
            *multiple = sizes::quotient(cv, declared.into(), shape[dim]);
        }
        sizes::at_most(cv, 1.into(), *multiple, "positive multiples")?;
    }
    let pairs: Vec<Mixed> = multiples.iter().zip(&shape).flat_map(|(&times, &size)| [times, size]).collect();
    let (map, element) = (subscripts(pairs.len(), (0..shape.len()).map(|at| dim(2 * at + 1))), result_element(cv, op));
    let copies = generate(cv, &pairs, element, &[(operands[0], map)], |_, elements| Ok(elements[0]))?;
    let joined: Vec<Mixed> = pairs.chunks(2).map(|pair| sizes::product(cv, pair)).collect();
    Ok(reshaped(cv, copies, &joined))
}

fn row(b: &mut Builder, index: Value, rows: Mixed) -> Mixed {
    let (index, last) = (arith::index_cast(b, Type::INDEX, index), rows.minus(b, 1));
    sizes::combine(b, index.into(), arith::minui, last)
}

pub fn gather(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let ([n, rows, channels], [batch, count]) = (sizes::sizes(cv, operands[0]), sizes::sizes(cv, operands[1]));
    let (batch, element) = (sizes::equal(cv, n, batch, "one size for the batch")?, result_element(cv, op));
    generate(cv, &[batch, count, channels], element, &[(operands[1], subscripts(3, [dim(0), dim(1)]))], |b, index| {
        let mut place = position(b, 3);
        place[1] = row(b, index[0], rows).to_value(b);
        Ok(tensor::extract(b, operands[0], &place))
    })
}

pub fn scatter(_: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let ([n, rows, channels], [batch, count]) = (sizes::sizes(cv, operands[0]), sizes::sizes(cv, operands[1]));
    for (given, wanted) in
        sizes::sizes::<3>(cv, operands[2]).into_iter().zip([batch, count, channels]).chain([(n, batch)])
    {
        sizes::equal(cv, given, wanted, "an input with a row for each index")?;
    }
    let [zero, one, batch, count] = [0.into(), 1.into(), batch, count].map(|bound: Mixed| bound.to_value(cv));
    let line = |n: Value, row: Mixed| Slice::new(vec![n.into(), row, 0.into()], vec![1.into(), 1.into(), channels]);
    let loops = scf::build_for(cv, zero, batch, one, &operands[..1], |b, n, result| {
        let inner = scf::build_for(b, zero, count, one, result, |b, w, result| {
            let index = tensor::extract(b, operands[1], &[n, w]);
            let (target, update) = (row(b, index, rows), tensor::slice(b, operands[2], &line(n, w.into())));
            [tensor::insert_into(b, update, result[0], &line(n, target))].into_iter().collect()
        });
        inner.results(b)
    });
    Ok(loops.results(cv)[0])
}

pub fn table(op: Op, cv: &mut Converter, operands: &[Value]) -> Result<Value> {
    let (input, entries, element) = (element_of(cv, operands[0]), element_of(cv, operands[1]), result_element(cv, op));
    let length = match [input, entries, element] {
        [Type::I8, Type::I8, Type::I8] => 256,
        [Type::I16, Type::I16, Type::I32] => 513,
        _ => bail!("it must look up i8 among i8 to give i8, or i16 among i16 to give i32"),
    };
    let (given, shape, input) =
        (tensor::size(cv, operands[1], 0), tensor::sizes(cv, operands[0]), in_step(cv, operands[0]));
    sizes::equal(cv, given, length.into(), &format!("a table of {length} entries"))?;
    generate(cv, &shape, element, &[input], |b, x| {
        let is_unsigned = holds_unsigned(b, op.operand(b, 0));
        let wide = resized(b, x[0], Type::I32, is_unsigned);
        let from_least = with(
            b,
            wide,
            arith::addi,
            if is_unsigned {
                0
            } else if length == 256 {
                128
            } else {
                32768
            },
        );
        let look_up = |b: &mut Builder, index: Value| {
            let index = arith::index_cast(b, Type::INDEX, index);
            let entry = tensor::extract(b, operands[1], &[index]);
            resized(b, entry, element, holds_unsigned(b, op.operand(b, 1)))
        };
        if length == 256 {
            return Ok(look_up(b, from_least));
        }
        let (index, fraction) = (with(b, from_least, arith::shrui, 7), with(b, from_least, arith::andi, 0x7F));
        let after = with(b, index, arith::addi, 1);
        let (base, next) = (look_up(b, index), look_up(b, after));
        let (whole, slope) = (with(b, base, arith::shli, 7), arith::subi(b, next, base));
        let rise = arith::muli(b, slope, fraction);
        Ok(arith::addi(b, whole, rise))
    })
}
