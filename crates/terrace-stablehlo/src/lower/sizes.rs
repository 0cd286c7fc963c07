//! Sizes, which are numbers where they are known and values where they are not.
//!
//! What the specification asks of sizes is checked here and now if they are known, and else when the program runs.

use super::element::Binary;
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{cf, tensor};
use terrace_ir::prelude::*;

pub use tensor::{traced_size as size, traced_sizes as sizes};

pub const ZERO: Mixed = Mixed::Static(0);

pub fn fixed(numbers: &[i64]) -> Vec<Mixed> {
    numbers.iter().map(|&number| number.into()).collect()
}

fn combine(b: &mut Builder, x: Mixed, y: Mixed, now: fn(i64, i64) -> i64, later: Binary) -> Mixed {
    if let (Mixed::Static(x), Mixed::Static(y)) = (x, y) {
        return now(x, y).into();
    }
    let (x, y) = (x.to_value(b), y.to_value(b));
    later(b, x, y).into()
}

pub fn greater(b: &mut Builder, x: Mixed, y: impl Into<Mixed>) -> Mixed {
    combine(b, x, y.into(), i64::max, arith::maxsi)
}

pub fn lesser(b: &mut Builder, x: Mixed, y: impl Into<Mixed>) -> Mixed {
    combine(b, x, y.into(), i64::min, arith::minsi)
}

/// Rounds down a number that is not negative, over one that is positive.
pub fn quotient(b: &mut Builder, x: Mixed, divisor: impl Into<Mixed>) -> Mixed {
    match divisor.into() {
        Mixed::Static(1) => x,
        divisor => combine(b, x, divisor, |x, divisor| x / divisor, arith::divui),
    }
}

/// As [`quotient`], but rounds up.
pub fn quotient_up(b: &mut Builder, x: Mixed, divisor: Mixed) -> Mixed {
    match divisor {
        Mixed::Static(1) => x,
        _ => combine(b, x, divisor, |x, divisor| x / divisor + i64::from(x % divisor != 0), arith::ceildivui),
    }
}

pub fn product(b: &mut Builder, sizes: &[Mixed]) -> Mixed {
    if sizes.contains(&ZERO) {
        ZERO
    } else {
        sizes.iter().fold(1.into(), |product: Mixed, &size| product.times(b, size))
    }
}

pub fn compare(b: &mut Builder, x: Mixed, predicate: CmpIPredicate, y: impl Into<Mixed>) -> Value {
    let (x, y) = (x.to_value(b), y.into().to_value(b));
    arith::cmpi(b, x, y, predicate)
}

/// The one size that both must be, known if either is.
pub fn agreed(b: &mut Builder, x: Mixed, y: Mixed, problem: &str) -> Result<Mixed> {
    if let (Mixed::Static(x), Mixed::Static(y)) = (x, y) {
        ensure!(x == y, "{problem}: {x} is not {y}");
    } else if !x.is_same(b, y) {
        let holds = compare(b, x, CmpIPredicate::Eq, y);
        cf::Assert::build(b, holds, problem);
    }
    Ok(if matches!(y, Mixed::Static(_)) { y } else { x })
}

pub fn require_at_most(b: &mut Builder, x: impl Into<Mixed>, y: impl Into<Mixed>, problem: &str) -> Result<()> {
    let (x, y) = (x.into(), y.into());
    if let (Mixed::Static(x), Mixed::Static(y)) = (x, y) {
        ensure!(x <= y, "{problem}: {x} is more than {y}");
    } else if !x.is_same(b, y) {
        let holds = compare(b, x, CmpIPredicate::Sle, y);
        cf::Assert::build(b, holds, problem);
    }
    Ok(())
}

pub const MISMATCH: &str = "the sizes of the operands do not match";

/// The size of each loop, on which the dimensions that it runs along must agree. One that runs along none gets 0.
pub fn loop_sizes(b: &mut Builder, inputs: &[(Value, AffineMap)]) -> Result<Vec<Mixed>> {
    let mut loops = vec![None; inputs[0].1.dims as usize];
    for (input, map) in inputs {
        for (dim, subscript) in map.results.iter().enumerate() {
            if let Some(known) = subscript.as_dim().map(|position| &mut loops[position as usize]) {
                let size = size(b, *input, dim);
                *known = Some(agreed(b, known.unwrap_or(size), size, MISMATCH)?);
            }
        }
    }
    Ok(loops.into_iter().map(|size| size.unwrap_or(ZERO)).collect())
}

/// The sizes that tensors of one rank must all have.
pub fn common_sizes(b: &mut Builder, tensors: &[Value]) -> Result<Vec<Mixed>> {
    let identity = AffineMap::identity(tensors[0].ty(b).rank(b) as u32);
    loop_sizes(b, &tensors.iter().map(|&tensor| (tensor, identity.clone())).collect::<Vec<_>>())
}

/// `tensor` as a `ty`, whose sizes it must have where those are static.
pub fn conformed(b: &mut Builder, tensor: Value, ty: Type) -> Result<Value> {
    if tensor.ty(b) == ty {
        return Ok(tensor);
    }
    for (dim, &declared) in ty.shape(b.cx).iter().enumerate().filter(|(_, size)| **size != DYNAMIC) {
        let actual = size(b, tensor, dim);
        agreed(b, actual, declared.into(), "the result does not have the sizes that its type gives")?;
    }
    Ok(tensor::cast(b, ty, tensor))
}
