//! Sizes that may be known only when the program runs, and the checks that keep it inside its tensors.

use super::Converter;
use super::build::{Binary, apply, with};
use crate::dialect::constants::known_shape;
use crate::dialect::types::length_of;
use crate::dialect::*;
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{cf, math, tensor};
use terrace_ir::prelude::*;

/// Sizes, offsets and strides may go up to this, so that arithmetic on them cannot overflow.
const LARGEST: u64 = 1 << 40;

pub fn check_magnitudes(numbers: impl IntoIterator<Item = i64>) -> Result<()> {
    ensure!(
        numbers.into_iter().all(|number| number.unsigned_abs() <= LARGEST),
        "it has a size or an offset beyond {LARGEST}"
    );
    Ok(())
}

/// Checks now what is static, and else when the program runs. `rule` completes "needs …".
pub fn require(b: &mut Builder, x: Mixed, predicate: CmpIPredicate, y: Mixed, rule: &str) -> Result<()> {
    if let (Some(x), Some(y)) = (x.constant(b), y.constant(b)) {
        let holds = if predicate == CmpIPredicate::Eq { x == y } else { x <= y };
        ensure!(holds, "it needs {rule}, but has {x} and {y}");
    } else if x != y {
        let (x, y) = (x.to_value(b), y.to_value(b));
        let holds = arith::cmpi(b, x, y, predicate);
        cf::Assert::build(b, holds, &format!("this op needs {rule}"));
    }
    Ok(())
}

/// Checks that two sizes are equal, and returns the better known.
pub fn equal(b: &mut Builder, x: Mixed, y: Mixed, rule: &str) -> Result<Mixed> {
    require(b, x, CmpIPredicate::Eq, y, rule).map(|()| if matches!(x, Mixed::Static(_)) { x } else { y })
}

pub fn at_most(b: &mut Builder, x: Mixed, y: Mixed, rule: &str) -> Result<()> {
    require(b, x, CmpIPredicate::Sle, y, rule)
}

/// `x ⊕ y`, which is static if both are.
pub fn combine(b: &mut Builder, x: Mixed, operator: Binary, y: Mixed) -> Mixed {
    let (x, y) = (x.to_value(b), y.to_value(b));
    Mixed::from(apply(b, x, operator, y)).folded(b)
}

/// `x / y`, for an `x` that is not negative.
pub fn quotient(b: &mut Builder, x: Mixed, y: Mixed) -> Mixed {
    match (x, y) {
        (_, Mixed::Static(1)) => x,
        (Mixed::Static(x), Mixed::Static(y @ 1..)) => (x / y).into(),
        _ => combine(b, x, arith::divui, y),
    }
}

pub fn product(b: &mut Builder, sizes: &[Mixed]) -> Mixed {
    sizes.iter().fold(1.into(), |product, &size| product.times(b, size))
}

pub fn sizes<const N: usize>(b: &mut Builder, tensor: Value) -> [Mixed; N] {
    std::array::from_fn(|dim| tensor::size(b, tensor, dim))
}

/// The numbers of a `!tosa.shape`.
pub fn numbers(cv: &mut Converter, shape: Value) -> Result<Vec<Mixed>> {
    let numbers = evaluate(cv, shape, &mut HashMap::default())?;
    check_magnitudes(numbers.iter().filter_map(|number| number.constant(cv)).filter(|&number| number != DYNAMIC))?;
    Ok(numbers
        .into_iter()
        .map(|number| if number == Mixed::Static(DYNAMIC) { Mixed::Static(-1) } else { number })
        .collect())
}

fn evaluate(cv: &mut Converter, shape: Value, done: &mut HashMap<Value, Vec<Mixed>>) -> Result<Vec<Mixed>> {
    if let Some(numbers) = known_shape(cv, shape) {
        return Ok(numbers.into_iter().map(Mixed::Static).collect());
    } else if let Some(numbers) = done.get(&shape) {
        return Ok(numbers.clone());
    }
    ensure!(length_of(cv, shape) <= 1 << 16, "one of its shapes is too long");
    let op = shape.defining_op(cv).ok_or_else(|| error!("one of its shapes comes from outside"))?;
    let shapes: Values = op.operands(cv).iter().copied().filter(|operand| operand.ty(cv).is::<Shape>(cv)).collect();
    let lists = shapes
        .into_iter()
        .map(|shape| terrace_ir::with_stack(|| evaluate(cv, shape, done)))
        .collect::<Result<Vec<_>>>()?;
    let numbers = if let Some(dim) = op.cast::<Dim>(cv) {
        let (tensor, axis) = (cv.operand(dim.input1(cv)), dim.axis(cv) as usize);
        ensure!(tensor.ty(cv).is_ranked(cv), "one of its shapes is that of an unranked tensor");
        vec![tensor::size(cv, tensor, axis)]
    } else if let Some(slice) = op.cast::<SliceShape>(cv) {
        lists[0][slice.range(cv).ok_or_else(|| error!("a 'tosa.slice_shape' needs a constant start"))?].into()
    } else if op.is::<ConcatShape>(cv) || lists.is_empty() {
        lists.concat()
    } else {
        lists[0].iter().zip(&lists[lists.len() - 1]).map(|(&x, &y)| arithmetic(cv, op, x, y)).collect::<Result<_>>()?
    };
    done.insert(shape, numbers.clone());
    Ok(numbers)
}

fn arithmetic(b: &mut Builder, op: Op, x: Mixed, y: Mixed) -> Result<Mixed> {
    if let (Mixed::Static(x), Mixed::Static(y), Some(Arithmetic(apply))) = (x, y, op.def(b).extension()) {
        return apply(x, y).map(Mixed::Static).ok_or_else(|| error!("'{}' is undefined for {x} and {y}", op.name(b)));
    }
    let name = op.def(b).mnemonic();
    if name.starts_with("div") || name.starts_with("mod") {
        at_most(b, 1.into(), y, "a positive divisor for its shape")?;
    }
    let bit_length = |b: &mut Builder, x: Mixed| {
        let x = x.to_value(b);
        let x = arith::index_cast(b, Type::I64, x);
        let zeros = math::ctlz(b, x);
        let negated = with(b, zeros, arith::subi, 64);
        let length = with(b, negated, arith::muli, -1);
        Mixed::from(arith::index_cast(b, Type::INDEX, length))
    };
    Ok(match name {
        "add_shape" => x.plus(b, y),
        "sub_shape" => x.minus(b, y),
        "mul_shape" => x.times(b, y),
        "div_floor_shape" => combine(b, x, arith::divui, y),
        "div_ceil_shape" => {
            let raised = x.plus(b, y).minus(b, 1);
            combine(b, raised, arith::divui, y)
        }
        "mod_shape" => combine(b, x, arith::remui, y),
        "max_shape" => combine(b, x, arith::maxsi, y),
        "min_shape" => combine(b, x, arith::minsi, y),
        "exp2_shape" => combine(b, 1.into(), arith::shli, x),
        "log2_floor_shape" => bit_length(b, x).minus(b, 1),
        _ => {
            let below = x.minus(b, 1);
            bit_length(b, below)
        }
    })
}
