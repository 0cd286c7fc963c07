//! A small constant tensor is an array, which is read through a variable.

use super::*;
use terrace_dialects::{arith, tensor};
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns = conversions![tensor::Extract => extract];

fn extract(op: tensor::Extract, cv: &mut SpirvConverter) -> Result<()> {
    let (inputs, ty) = (cv.operands(*op), op.tensor(cv).ty(cv));
    let strides = terrace_ir::Strided::contiguous(ty.shape(cv)).strides;
    let pointer = spirv::pointer_to(cv, inputs[0].ty(cv), spirv::StorageClass::Function);
    let is_constant = op.tensor(cv).defined_by::<arith::Constant>(cv).is_some()
        && inputs[0].defined_by::<spirv::Constant>(cv).is_some();
    let variable = spirv::variable(cv, pointer, is_constant.then_some(inputs[0]), spirv::StorageClass::Function);
    if !is_constant {
        spirv::Store::build(cv, variable, inputs[0]);
    }
    let position = memory::linear(cv, 0.into(), &inputs[1..], &strides.into_iter().map(Into::into).collect::<Vec<_>>());
    let element = spirv::access_chain(cv, variable, &[position]);
    let value = spirv::load(cv, element);
    finish(cv, op, &[value])
}
