//! A complex number is a vector of its two parts. `convert-complex-to-standard` spells the arithmetic.

use super::*;
use terrace_dialects::complex;
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns = conversions![
    complex::Constant => constant,
    complex::Create => create,
    complex::Re => |op, cv| part(op, cv, 0),
    complex::Im => |op, cv| part(op, cv, 1),
];

fn constant(op: complex::Constant, cv: &mut SpirvConverter) -> Result<()> {
    let ty = result_type(cv, *op)?;
    let value = Attr::dense_elements(cv, ty, op.value(cv).iter().copied());
    let constant = spirv::constant(cv, ty, value);
    finish(cv, op, &[constant])
}

fn create(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let (parts, ty) = (cv.operands(op), result_type(cv, op)?);
    let number = spirv::composite_construct(cv, ty, &parts);
    finish(cv, op, &[number])
}

fn part(op: Op, cv: &mut SpirvConverter, index: i64) -> Result<()> {
    let [number] = operands(cv, op);
    let part = spirv::composite_extract(cv, number, vec![index]);
    finish(cv, op, &[part])
}
