//! Collectives, for a program that runs as one process.

use super::sizes::sizes;
use super::{Converter, converted, filled, finish, number, operand_element, operands_of, replace_with};
use crate::dialect::CollectivePermute;
use terrace_ir::prelude::*;

pub fn process_id(op: Op, cv: &mut Converter) -> Result<()> {
    replace_with(op, cv, |b, element, _| {
        let zero = number(b, element, 0.0);
        Ok(filled(b, &[], zero))
    })
}

/// How many times `ids` names process 0, which must be all that it names. A group is filled up with -1.
fn mentions(cx: &Context, ids: Option<Attr>) -> Result<usize> {
    let Some(ids) = ids.and_then(|ids| ids.as_dense(cx)) else { return Ok(0) };
    let distinct = if ids.is_splat() { 1 } else { usize::MAX };
    let named: Vec<_> = ids.ints(cx).into_iter().flatten().take(distinct).filter_map(|id| id.to_i64()).collect();
    ensure!(named.iter().all(|&id| id <= 0), "the program runs as process 0 alone, so that must be all that it names");
    Ok(named.iter().filter(|&&id| id == 0).count())
}

/// A process that talks only to itself keeps what it has.
pub fn collective(op: Op, cv: &mut Converter) -> Result<()> {
    mentions(cv, op.attr(cv, "replica_groups"))?;
    let (operands, types) = (operands_of(op, cv), op.result_types(cv));
    let result = |index: usize| {
        let (from, to) = (operand_element(cv, op, index), types[index].element(cv));
        converted(cv, operands[index], from, to)
    };
    let results: Values = (0..types.len()).map(result).collect();
    finish(op, cv, &results)
}

/// A process that is no target gets zeros.
pub fn permute(op: CollectivePermute, cv: &mut Converter) -> Result<()> {
    let is_target = mentions(cv, Some(op.source_target_pairs(cv)))? > 0;
    replace_with(*op, cv, |b, element, operands| {
        if is_target {
            return Ok(operands[0]);
        }
        let (sizes, zero) = (sizes(b, operands[0]), number(b, element, 0.0));
        Ok(filled(b, &sizes, zero))
    })
}

pub fn transfer(_: Op, _: &mut Converter) -> Result<()> {
    bail!("a program has no host and no other process to talk to: pass the data as arguments and results")
}
