//! Two reshapes in a row as one.

use super::{Groups, Reassociation, groups_between, groups_of};
use crate::mixed::{self, Mixed};
use crate::{arith, memref, shaped, tensor};
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

fn groups(ir: &Body, op: Op) -> Groups {
    op.attr(ir, "reassociation").and_then(|groups| groups.get::<Reassociation>(ir)).unwrap_or_default()
}

/// The sizes that an expansion lists.
fn output_sizes(ir: &Body, op: Op) -> Vec<Mixed> {
    let numbers = op.attr(ir, "static_output_shape").and_then(|numbers| numbers.get::<I64Array>(ir));
    mixed::join(numbers.unwrap_or_default(), &op.operands(ir)[1..])
}

fn is_expansion(ir: &Body, op: Op) -> bool {
    op.is::<tensor::ExpandShape>(ir) || op.is::<memref::ExpandShape>(ir)
}

/// The reshape that gives `op` its source, if no memref on the way has a layout of its own.
fn earlier(ir: &Body, op: Op, expands: bool) -> Option<Op> {
    let inner = op.operand(ir, 0).defining_op(ir).filter(|&inner| inner != op)?;
    let collapses = inner.is::<tensor::CollapseShape>(ir) || inner.is::<memref::CollapseShape>(ir);
    let is_plain = |value: &Value| memref::has_identity_layout(ir, value.ty(ir));
    (if expands { is_expansion(ir, inner) } else { collapses }).then_some(())?;
    [inner.operand(ir, 0), op.operand(ir, 0), op.result(ir, 0)].iter().all(is_plain).then_some(inner)
}

/// Two collapses, or two expansions.
pub fn twice(op: Op, rw: &mut Rewriter) -> Option<()> {
    let expands = is_expansion(rw, op);
    let inner = earlier(rw, op, expands)?;
    let (fine, coarse) = if expands { (op, inner) } else { (inner, op) };
    let fine = groups(rw, fine);
    let both = groups_of(groups(rw, coarse).iter().map(|group| group.iter().map(|&dim| fine[dim].len()).sum()));
    let (source, both) = (inner.operand(rw, 0), Reassociation::make(rw, both));
    op.set_attr(rw, "reassociation", both);
    op.set_operand(rw, 0, source);
    Some(())
}

/// Replaces `op` with one reshape of `source`, which expands to `sizes` if it does not collapse.
fn replace(op: Op, rw: &mut Rewriter, source: Value, groups: &[Vec<usize>], sizes: &[Mixed]) -> Option<()> {
    let (from, to) = (source.ty(rw), op.result(rw, 0).ty(rw));
    let reshaped = match (from.rank(rw).cmp(&to.rank(rw)), from.is_memref(rw)) {
        (std::cmp::Ordering::Equal, _) => source,
        (std::cmp::Ordering::Greater, false) => tensor::collapse(rw, source, groups),
        (std::cmp::Ordering::Greater, true) => memref::collapse(rw, source, groups),
        (_, false) => tensor::expand(rw, source, groups, sizes),
        (_, true) => memref::expand(rw, source, groups, sizes),
    };
    shaped::replace_with_cast(op, rw, reshaped)
}

/// For each of the `coarse` groups, the `fine` ones that make it up.
fn nesting(fine: &[Vec<usize>], coarse: &[Vec<usize>]) -> Option<Groups> {
    let mut rest = fine.iter();
    let lengths = coarse.iter().map(|group| Some(rest.position(|part| part.last() == group.last())? + 1));
    Some(groups_of(lengths.collect::<Option<Vec<_>>>()?))
}

/// The sizes of an expansion as its type has them, since it may list a number where its type has none.
fn typed_sizes(b: &mut Builder, op: Op) -> Vec<Mixed> {
    let sizes = output_sizes(b, op).into_iter().zip(op.result(b, 0).ty(b).shape(b.cx));
    sizes.map(|(size, &known)| if known == DYNAMIC { size.to_value(b).into() } else { size }).collect()
}

fn product(b: &mut Builder, factors: impl Iterator<Item = Mixed>) -> Mixed {
    let (numbers, values) = mixed::split(&factors.collect::<Vec<_>>());
    let known = numbers.into_iter().filter(|&number| number != DYNAMIC).fold(1, i64::wrapping_mul);
    let open = values.into_iter().reduce(|left, right| arith::muli(b, left, right));
    open.map_or(known.into(), |open| Mixed::from(open).times(b, known).to_value(b).into())
}

pub fn collapse_of_expansion(op: Op, rw: &mut Rewriter) -> Option<()> {
    let inner = earlier(rw, op, true)?;
    let (source, split, merged) = (inner.operand(rw, 0), groups(rw, inner), groups(rw, op));
    if split.len() > merged.len() {
        return replace(op, rw, source, &nesting(&split, &merged)?, &[]);
    }
    let groups = nesting(&merged, &split)?;
    let listed = if split.len() < merged.len() { typed_sizes(rw, inner) } else { Vec::new() };
    let size = |group: &Vec<usize>| product(rw, group.iter().filter_map(|&dim| listed.get(dim).copied()));
    let sizes: Vec<Mixed> = merged.iter().map(size).collect();
    replace(op, rw, source, &groups, &sizes)
}

/// The lengths of the groups that surely collapse `long` to `short`, of which at most one size may be dynamic.
fn sure_lengths(long: &[i64], short: &[i64]) -> Option<Vec<usize>> {
    let lengths = |long, short| Some(groups_between(long, short)?.iter().map(Vec::len).collect::<Vec<_>>());
    let Some(open) = short.iter().position(|&size| size == DYNAMIC) else { return lengths(long, short) };
    let (first, last) =
        (long.iter().position(|&size| size == DYNAMIC)?, long.iter().rposition(|&size| size == DYNAMIC)?);
    let (head, tail) = (&short[..open], &short[open + 1..]);
    let (start, mut all) = (0..=first).find_map(|start| Some((start, lengths(&long[..start], head)?)))?;
    let earliest = if tail.is_empty() { long.len() } else { last + 1 };
    let (end, rest) = (earliest..=long.len()).find_map(|end| Some((end, lengths(&long[end..], tail)?)))?;
    all.push(end - start);
    (!long.contains(&0)).then(|| [all, rest].concat())
}

pub fn expansion_of_collapse(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (inner, cx) = (earlier(rw, op, false)?, rw.cx);
    let source = inner.operand(rw, 0);
    let mut ends = [(source.ty(rw).shape(cx), groups(rw, inner)), (op.result(rw, 0).ty(rw).shape(cx), groups(rw, op))];
    ends.sort_by_key(|(shape, _)| shape.len());
    let [(short, short_groups), (long, long_groups)] = ends;
    let part = |shape: &[i64], group: &Vec<usize>| group.iter().map(|&dim| shape[dim]).collect::<Vec<_>>();
    let parts = long_groups.iter().zip(&short_groups).map(|(a, b)| sure_lengths(&part(long, a), &part(short, b)));
    let lengths = match long_groups.is_empty() {
        true => sure_lengths(long, short)?,
        false => parts.collect::<Option<Vec<_>>>()?.concat(),
    };
    let sizes = if source.ty(rw).rank(rw) < long.len() { typed_sizes(rw, op) } else { Vec::new() };
    replace(op, rw, source, &groups_of(lengths), &sizes)
}
