//! What the invocations of a group do together.

use crate::dialect::*;
use terrace_ir::prelude::*;

const SCOPE: Field = GroupIAdd::EXECUTION_SCOPE;

pub fn workgroup_or_subgroup(op: Op, ir: &Body) -> Result<()> {
    ensure!(
        matches!(op.value_of::<Scope>(ir, SCOPE), Some(Scope::Workgroup | Scope::Subgroup)),
        "runs in a Workgroup or a Subgroup"
    );
    Ok(())
}

pub fn subgroup(op: Op, ir: &Body) -> Result<()> {
    ensure!(op.value_of::<Scope>(ir, SCOPE) == Some(Scope::Subgroup), "runs only in a Subgroup");
    Ok(())
}

/// The size of a cluster is the last group of operands.
pub fn clusters(op: Op, ir: &Body) -> Result<()> {
    let operation = op.attr(ir, "group_operation").and_then(|attr| attr.get::<GroupOperation>(ir));
    match op.group(ir, Field::Operand(op.def(ir).operands.len() as u8 - 1)).first() {
        None => ensure!(operation != Some(GroupOperation::ClusteredReduce), "needs a cluster size for ClusteredReduce"),
        Some(size) => {
            let size = size.defined_by::<Constant>(ir).and_then(|size| size.get(ir, Constant::VALUE)?.as_i64(ir));
            ensure!(
                size.is_some_and(|size| size > 0 && size.count_ones() == 1),
                "needs a constant power of two as its cluster size"
            );
        }
    }
    Ok(())
}

pub fn local_id(op: GroupBroadcast, ir: &Body) -> Result<()> {
    ensure!(lanes(ir, op.localid(ir).ty(ir)) <= 3, "names an invocation by at most 3 numbers");
    Ok(())
}

pub fn constant_id(op: GroupNonUniformBroadcast, ir: &Body, symbols: &Symbols) -> Result<()> {
    let target = symbols.inherited_attr(ir, TARGET_ENV).and_then(|target| target.cast::<TargetEnv>(ir));
    let is_recent = target.is_some_and(|target| target.triple(ir).version(ir).value() >= Version::V1_5.value());
    let is_constant = op.id(ir).defining_op(ir).is_some_and(|id| id.is::<Constant>(ir) || id.is::<ReferenceOf>(ir));
    ensure!(is_recent || is_constant, "needs a constant id, unless its target has SPIR-V 1.5");
    Ok(())
}
