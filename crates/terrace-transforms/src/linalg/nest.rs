//! Rebuilding a `linalg.generic` with other operands or loops.

use crate::indexing::compute;
use terrace_dialects::linalg::{self, IteratorType, Structured};
use terrace_dialects::mixed::Mixed;
use terrace_ir::prelude::*;
use terrace_rewrite::Pattern;

/// An operand with its map.
pub type Indexed = (Value, AffineMap);

pub fn generic(ir: &Body, op: Op) -> Option<Structured> {
    Structured::of(ir, *op.cast::<linalg::Generic>(ir)?)
}

/// The inputs and the outputs.
pub fn operands(nest: &Structured) -> [Vec<Indexed>; 2] {
    let mut inputs: Vec<Indexed> = nest.operands().map(|(value, map)| (value, map.clone())).collect();
    let outputs = inputs.split_off(nest.inputs.len());
    [inputs, outputs]
}

/// Whether each of so many loops can take its size from one of these operands.
pub fn bound_all_loops<'a>(operands: impl IntoIterator<Item = &'a Indexed>, loops: usize) -> bool {
    let subscripts = operands.into_iter().flat_map(|operand| &operand.1.results);
    subscripts.filter_map(AffineExpr::as_dim).collect::<HashSet<_>>().len() == loops
}

/// Whether each element of an output is surely written.
pub fn overwrites(ir: &Body, nest: &Structured, (output, map): &Indexed) -> bool {
    let is_idle = |(dim, size): (u32, i64)| size <= 0 && !map.results.contains(&AffineExpr::Dim(dim));
    let mut subscripts = map.results.iter().zip(output.ty(ir).shape(ir));
    map.is_projected_permutation(true)
        && subscripts.all(|(subscript, &size)| subscript.as_dim().is_some() || size == 1)
        && !(0..).zip(nest.loop_sizes(ir)).any(is_idle)
}

pub fn build(
    b: &mut Builder,
    [inputs, outputs]: [&[Indexed]; 2],
    iterators: &[IteratorType],
    body: impl FnOnce(&mut Builder, &[Value]) -> Values,
) -> Values {
    let (values, maps): (Vec<_>, Vec<_>) = inputs.iter().chain(outputs).cloned().unzip();
    let (inputs, outputs) = values.split_at(inputs.len());
    linalg::build_generic(b, inputs, outputs, &maps, iterators, body).results(b)
}

/// Copies the body of `nest` into another, from whose loops `position` gives those of `nest`.
pub fn copy_body(b: &mut Builder, nest: &Structured, position: &AffineMap, elements: &[Value]) -> Values {
    let owner = |op: &linalg::Index| op.ancestors(b).find(|&outer| Structured::is(b, outer));
    let mut indices = nest.op.find_all::<linalg::Index>(b);
    indices.retain(|index| owner(index) == Some(nest.op));
    let loops = (0..position.dims.into()).filter(|_| !indices.is_empty());
    let counters: Vec<Mixed> = loops.map(|dim| linalg::index(b, dim).into()).collect();
    let subscript = |index: &linalg::Index| {
        let expr = &position.results[index.dim(b) as usize];
        compute(b, &counters, |counters| expr.substitute(counters, &[])).to_value(b)
    };
    let values: Values = indices.iter().map(subscript).collect();
    let mut mapping = Mapping::new(&nest.body.arguments(b), elements);
    for op in nest.body.ops_without_terminator(b) {
        b.copy(op, &mut mapping);
    }
    for (index, value) in indices.into_iter().zip(values) {
        let copy = mapping.apply(index.result(b));
        copy.replace_uses(b, value);
        mapping.insert(index.result(b), value);
        copy.defining_op(b).into_iter().for_each(|copy| copy.erase(b));
    }
    mapping.apply_all(&nest.yielded(b))
}

/// Chooses the canonicalizations of the ops of these names.
pub fn of_ops(names: &'static [&'static str]) -> impl Fn(&Pattern) -> bool + Sync {
    |pattern| pattern.root.is_some_and(|def| names.contains(&def().name))
}
