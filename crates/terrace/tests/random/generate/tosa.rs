//! TOSA, on the types of its profiles.

use super::program::{Program, Rule};
use super::tensors::{halves, larger, margins, smaller};
use super::types::*;
use super::vectors::untransposed;

pub const RULES: &[Rule] = &[|p, ty| {
    (ty.count() > 0 && ty.rank() > 0 && !matches!(ty.element, F64 | Int(64))).then_some(())?;
    let rules: [Rule; 12] =
        [binary, binary, unary, select, clamp, reduce, transpose, reshape, tile, slice, pad, concat];
    p.random.pick(&rules)(p, ty)
}];

/// A value that broadcasts to `ty`.
fn narrow(p: &mut Program, ty: &Type) -> (String, Type) {
    let shape: Vec<usize> = ty.shape.iter().map(|&size| p.random.pick(&[1, size, size])).collect();
    p.typed(&ty.shaped(&shape))
}

fn binary(p: &mut Program, ty: &Type) -> Option<String> {
    let name = p.random.word(match ty.element {
        BOOL => "logical_and logical_or logical_xor",
        Float(..) => "add sub maximum minimum",
        Int(32) => "maximum minimum bitwise_and bitwise_or bitwise_xor",
        _ => "bitwise_and bitwise_or bitwise_xor",
    });
    let mut operands = [p.typed(ty), narrow(p, ty)];
    operands.rotate_left(p.random.below(2));
    p.generic(&format!("tosa.{name}"), &operands, "", ty)
}

fn unary(p: &mut Program, ty: &Type) -> Option<String> {
    let name = p.random.word(match ty.element {
        BOOL => "logical_not",
        Float(..) => "abs ceil floor identity",
        Int(32) => "bitwise_not clz",
        _ => "bitwise_not",
    });
    let operands = [p.typed(ty)];
    p.generic(&format!("tosa.{name}"), &operands, "", ty)
}

fn select(p: &mut Program, ty: &Type) -> Option<String> {
    let (compared, name) = (ty.of(p.random.pick(&[F32, Int(32)])), p.random.word("equal greater greater_equal"));
    let operands = [p.typed(&compared), narrow(p, &compared)];
    let mask = p.generic(&format!("tosa.{name}"), &operands, "", &ty.of(BOOL))?;
    let operands = [(mask, ty.of(BOOL)), narrow(p, ty), narrow(p, ty)];
    p.generic("tosa.select", &operands, "", ty)
}

fn clamp(p: &mut Program, ty: &Type) -> Option<String> {
    let element = Some(ty.element).filter(|element| matches!(element, Float(..) | Int(8 | 16)))?;
    let (least, point) = (p.random.pick(&[-128, -3, 0, 1]), if element.is_float() { ".0" } else { "" });
    let (most, operands) = (p.random.pick(&[1, 6, 127]), [p.typed(ty)]);
    p.generic(
        "tosa.clamp",
        &operands,
        &format!("{{min_val = {least}{point} : {element}, max_val = {most}{point} : {element}}}"),
        ty,
    )
}

fn reduce(p: &mut Program, ty: &Type) -> Option<String> {
    let axis = ty.shape.iter().position(|&size| size == 1)?;
    let name = p.random.word(match ty.element {
        BOOL => "all any",
        F32 => "sum max min",
        _ => "max min",
    });
    let from = ty.with_size(axis, p.random.size());
    let operands = [if name == "sum" { p.summand(&from) } else { p.typed(&from) }];
    p.generic(&format!("tosa.reduce_{name}"), &operands, &format!("{{axis = {axis} : i32}}"), ty)
}

fn transpose(p: &mut Program, ty: &Type) -> Option<String> {
    let (order, from) = untransposed(p, ty);
    let operands = [p.typed(&from)];
    p.generic("tosa.transpose", &operands, &format!("{{perms = array<i32: {}>}}", list(order)), ty)
}

/// An op that takes a tensor of type `from`, then constant shapes, then perhaps a scalar.
fn with_shapes(p: &mut Program, name: &str, from: &Type, shapes: &[&[usize]], ty: &Type) -> Option<String> {
    let mut operands = vec![(p.value(from), from.to_string())];
    for shape in shapes {
        let (values, rank) = (list(*shape), shape.len());
        let text = format!(
            "tosa.const_shape {{values = dense<[{values}]> : tensor<{rank}xindex>}} : () -> !tosa.shape<{rank}>"
        );
        operands.push((p.hidden(text), format!("!tosa.shape<{rank}>")));
    }
    if name == "pad" {
        operands.push((p.constant(&ty.shaped(&[1])), ty.shaped(&[1]).to_string()));
    }
    let (values, types): (Vec<_>, Vec<_>) = operands.into_iter().unzip();
    Some(p.op(ty, format!("tosa.{name} {} : ({}) -> {ty}", list(values), list(types))))
}

fn reshape(p: &mut Program, ty: &Type) -> Option<String> {
    let from = ty.shaped(&p.random.reshaped(ty.count()));
    with_shapes(p, "reshape", &from, &[&ty.shape], ty)
}

fn tile(p: &mut Program, ty: &Type) -> Option<String> {
    let multiples: Vec<usize> = ty.shape.iter().map(|&size| p.random.reshaped(size)[0]).collect();
    let from = ty.shaped(&ty.shape.iter().zip(&multiples).map(|(size, times)| size / times).collect::<Vec<_>>());
    with_shapes(p, "tile", &from, &[&multiples], ty)
}

fn slice(p: &mut Program, ty: &Type) -> Option<String> {
    let from = larger(p, ty);
    let starts = margins(p, ty, &from).0;
    with_shapes(p, "slice", &from, &[&starts, &ty.shape], ty)
}

fn pad(p: &mut Program, ty: &Type) -> Option<String> {
    let from = smaller(p, ty);
    let (low, high) = margins(p, &from, ty);
    with_shapes(p, "pad", &from, &[&low.into_iter().zip(high).flat_map(<[_; 2]>::from).collect::<Vec<_>>()], ty)
}

fn concat(p: &mut Program, ty: &Type) -> Option<String> {
    let (axis, operands) = halves(p, ty)?;
    p.generic("tosa.concat", &operands, &format!("{{axis = {axis} : i32}}"), ty)
}
