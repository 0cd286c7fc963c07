//! `map`, `torch_index_select` and `broadcast`, which are special cases of other ops.

use super::combiner::Combiner;
use super::indexing::clamp;
use super::lists::as_index;
use super::sizes::{MISMATCH, agreed, common_sizes, fixed, require_at_most, sizes};
use super::{Converter, dim, generate, identity, loop_index, rearrange, replace_with, subscripts};
use crate::dialect::types::compatible;
use crate::dialect::{Broadcast, MapElements, TorchIndexSelect};
use terrace_dialects::tensor;
use terrace_ir::prelude::*;

pub fn broadcast(op: Broadcast, cv: &mut Converter) -> Result<()> {
    replace_with(*op, cv, |b, _, operands| {
        let sizes = [fixed(op.broadcast_sizes(b)), sizes(b, operands[0])].concat();
        let map = subscripts(sizes.len(), (op.broadcast_sizes(b).len()..sizes.len()).map(dim));
        Ok(rearrange(b, &sizes, operands[0], map))
    })
}

pub fn map(op: MapElements, cv: &mut Converter) -> Result<()> {
    let function = Combiner::of(*op, cv)?;
    replace_with(*op, cv, |b, element, operands| {
        let sizes = common_sizes(b, operands)?;
        let inputs: Vec<_> = operands.iter().map(|&input| (input, identity(sizes.len()))).collect();
        Ok(generate(b, &sizes, element, &inputs, |b, elements| function.apply(b, elements, &[])[0]))
    })
}

/// An index that is out of range moves to the nearest end, as in `gather`.
pub fn torch_index_select(op: TorchIndexSelect, cv: &mut Converter) -> Result<()> {
    let [operand, index, result] = [op.operand(cv), op.index(cv), op.result(cv)].map(|value| value.ty(cv));
    let (shape, index_shape) = (operand.shape(cv.cx), index.shape(cv.cx));
    let position =
        |dim: i64, rank: usize| usize::try_from(if dim < 0 { dim + rank as i64 } else { dim }).unwrap_or(usize::MAX);
    let (along, batches) = (position(op.dim(cv), shape.len()), position(op.batch_dims(cv), index_shape.len()));
    ensure!(
        batches <= along.min(index_shape.len()) && along < shape.len(),
        "its dim and batch_dims do not suit its operands"
    );
    let expected = operand.with_shape(cv, &[&shape[..along], &index_shape[batches..], &shape[along + 1..]].concat());
    ensure!(
        compatible(cv, result, expected) && index.element(cv).is_int(cv),
        "it must take integers, and give {}",
        expected.show(cv)
    );
    replace_with(*op, cv, |b, element, operands| {
        let (whole, chosen) = (sizes(b, operands[0]), sizes(b, operands[1]));
        (0..batches).try_for_each(|dim| agreed(b, whole[dim], chosen[dim], MISMATCH).map(drop))?;
        require_at_most(b, 1, whole[along], "there are no elements to select")?;
        let (sizes, last) =
            ([&whole[..along], &chosen[batches..], &whole[along + 1..]].concat(), whole[along].minus(b, 1));
        let (rank, after) = (sizes.len(), along + chosen.len() - batches);
        let map = subscripts(rank, (0..batches).chain(along..after).map(dim));
        Ok(generate(b, &sizes, element, &[(operands[1], map)], |b, chosen| {
            let mut position: Vec<Value> = (0..along).chain(after..rank).map(|dim| loop_index(b, dim)).collect();
            let chosen = as_index(b, chosen[0], op.index(b));
            position.insert(along, clamp(b, chosen, last));
            tensor::extract(b, operands[0], &position)
        }))
    })
}
