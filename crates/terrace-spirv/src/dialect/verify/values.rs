//! Arithmetic and conversions.

use super::expect_type;
use crate::dialect::*;
use terrace_ir::prelude::*;

fn ends(op: Op, ir: &Body) -> (Type, Type) {
    (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir))
}

/// The bits of a scalar or a vector.
fn bits(cx: &Context, ty: Type) -> i64 {
    i64::from(lane(cx, ty).width(cx).unwrap_or(0)) * lanes(cx, ty)
}

/// Its operands and its result are all scalars, or vectors or cooperative matrices of one size.
pub fn same_extent(op: Op, ir: &Body) -> Result<()> {
    let extent = |ty: Type| {
        (ty.shape(ir), ty.cast::<CooperativeMatrixType>(ir).map(|matrix| (matrix.rows(ir), matrix.columns(ir))))
    };
    let result = op.result(ir, 0).ty(ir);
    if let Some(other) = op.operand_types(ir).into_iter().find(|&ty| extent(ty) != extent(result)) {
        bail!("works element by element, but {} and {} differ in shape", other.show(ir), result.show(ir));
    }
    Ok(())
}

pub fn other_width(op: Op, ir: &Body) -> Result<()> {
    let (from, to) = ends(op, ir);
    let (from, to) = (component(ir, from), component(ir, to));
    ensure!(
        from.width(ir) != to.width(ir),
        "must change the width, but goes from {} to {}",
        from.show(ir),
        to.show(ir)
    );
    Ok(())
}

pub fn bitcast(op: Op, ir: &Body) -> Result<()> {
    let (from, to) = ends(op, ir);
    ensure!(from != to, "must give another type than it takes");
    ensure!(Pointer.accepts(ir, from) == Pointer.accepts(ir, to), "can cast a pointer only to and from a pointer");
    ensure!(bits(ir, from) == bits(ir, to), "cannot make {} bits of {}", bits(ir, to), bits(ir, from));
    Ok(())
}

fn pair(cx: &Context, ty: Type) -> Result<[Type; 2]> {
    <[Type; 2]>::try_from(&parts(cx, ty)[..]).map_err(|_| error!("gives a struct of two members, not {}", ty.show(cx)))
}

pub fn extended(op: Op, ir: &Body) -> Result<()> {
    let (operand, result) = ends(op, ir);
    pair(ir, result)?.into_iter().try_for_each(|half| expect_type(ir, "each member of its result", half, operand))
}

pub fn frexp(op: Op, ir: &Body) -> Result<()> {
    let (operand, result) = ends(op, ir);
    let [significand, exponent] = pair(ir, result)?;
    expect_type(ir, "the first member of its result", significand, operand)?;
    let fits = Ints.accepts(ir, exponent) && lane(ir, exponent).width(ir) == Some(32);
    ensure!(
        fits && exponent.shape(ir) == operand.shape(ir),
        "gives a 32-bit exponent for each float, not {}",
        exponent.show(ir)
    );
    Ok(())
}

pub fn integer_dot(op: Op, ir: &Body) -> Result<()> {
    let (factor, result) = ends(op, ir);
    let is_packed = op.get(ir, SDot::FORMAT).is_some();
    ensure!(is_packed != factor.is_vector(ir), "needs a packed format exactly when its factors are not vectors");
    ensure!(!is_packed || bits(ir, factor) == 32, "needs 32 bits for four packed bytes, not {}", factor.show(ir));
    ensure!(
        bits(ir, factor) <= bits(ir, result),
        "needs a result as wide as {}, unlike {}",
        factor.show(ir),
        result.show(ir)
    );
    Ok(())
}

pub fn select(op: Op, ir: &Body) -> Result<()> {
    let (condition, result) = ends(op, ir);
    let fits = !condition.is_vector(ir) || condition.shape(ir) == result.shape(ir);
    ensure!(fits, "cannot choose the elements of {} by {}", result.show(ir), condition.show(ir));
    Ok(())
}
