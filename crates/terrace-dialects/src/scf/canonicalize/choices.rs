//! `scf.if`, `scf.index_switch` and `scf.execute_region`.

use super::{is_idle, replace_by_block, retain_last_operands, retain_results};
use crate::scf::{ExecuteRegion, If, IndexSwitch, Yield, end};
use crate::{arith, cf, func, ub};
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// The operand of `!operand`.
fn negated(ir: &Body, condition: Value) -> Option<Value> {
    let not = condition.defined_by::<arith::XOrI>(ir)?;
    (not.rhs(ir).constant(ir)? == Attr::TRUE).then(|| not.lhs(ir))
}

/// Swaps the regions rather than negate the condition.
pub fn fold_negation(op: If, f: &mut Folder) -> Option<Folded> {
    let (condition, otherwise) = (negated(f, op.condition(f))?, op.else_block(f)?);
    let (then_region, else_region) = (op.then_region(f), op.else_region(f));
    op.then_block(f).move_to(f, else_region, None);
    otherwise.move_to(f, then_region, None);
    op.set_operand(f, 0, condition);
    Some(Folded::InPlace)
}

pub fn take_branch(op: If, rw: &mut Rewriter) -> Option<()> {
    let taken = if op.condition(rw).constant(rw)?.as_bool()? { Some(op.then_block(rw)) } else { op.else_block(rw) };
    replace_by_block(rw, *op, taken, &[]);
    Some(())
}

pub fn take_case(op: IndexSwitch, rw: &mut Rewriter) -> Option<()> {
    let value = op.arg(rw).constant_i64(rw)?;
    let region = op.cases(rw).iter().position(|&case| case == value).map_or(0, |case| case + 1);
    let taken = op.region(rw, region).first_block(rw);
    replace_by_block(rw, *op, taken, &[]);
    Some(())
}

pub fn inline_single_block(op: ExecuteRegion, rw: &mut Rewriter) -> Option<()> {
    let block = op.region(rw).single_block(rw).filter(|&block| end(rw, block).is::<Yield>(rw) && !op.no_inline(rw))?;
    replace_by_block(rw, *op, Some(block), &[]);
    Some(())
}

/// In a function, which takes many blocks, so can those of the region go.
pub fn inline_blocks(op: ExecuteRegion, rw: &mut Rewriter) -> Option<()> {
    let takes_blocks = |parent: &Op| parent.is::<func::Func>(rw) || parent.is::<ExecuteRegion>(rw);
    let (into, region) =
        (op.parent(rw).filter(takes_blocks).and(op.parent_region(rw)).filter(|_| !op.no_inline(rw))?, op.region(rw));
    let (point, entry, loc) = (Point::after(rw, *op), region.entry(rw), rw.loc);
    let after = Block::split_at(rw, point);
    let results: Values = op.result_types(rw).into_iter().map(|ty| after.add_argument(rw, ty, loc)).collect();
    cf::Branch::build(rw, &[], entry);
    for end in yields(rw, *op) {
        let yielded = Values::from(end.operands(rw));
        cf::Branch::build(&mut rw.at(Point::Before(end)), &yielded, after);
        end.erase(rw);
    }
    region.move_blocks_to(rw, into, Some(after));
    op.replace(rw, &results);
    Some(())
}

fn yields(ir: &Body, op: Op) -> Vec<Op> {
    let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
    blocks.map(|block| end(ir, block)).filter(|end| end.is::<Yield>(ir)).collect()
}

/// Drops the results that are unused, that always equal an earlier one, or that are always one value from outside.
pub fn drop_results(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (yields, mut firsts, mut keep) = (yields(rw, op), HashMap::default(), Vec::new());
    for (position, result) in op.results(rw).into_iter().enumerate() {
        let choices: Values = yields.iter().map(|end| end.operand(rw, position)).collect();
        let only = choices.first().copied().filter(|&first| choices.iter().all(|&other| other == first));
        if !result.is_unused(rw) {
            let new = only
                .filter(|only| !only.is_defined_inside(rw, op))
                .unwrap_or_else(|| *firsts.entry(choices).or_insert(result));
            if new != result {
                result.replace_uses(rw, new);
            }
        }
        keep.push(!result.is_unused(rw));
    }
    keep.contains(&false).then(|| {
        yields.into_iter().for_each(|end| retain_last_operands(rw, end, &keep));
        retain_results(rw, op, &keep);
    })
}

/// A choice between two values from outside is a select.
pub fn select_results(op: If, rw: &mut Rewriter) -> Option<()> {
    let (condition, ends) = (op.condition(rw), [op.then_block(rw), op.else_block(rw)?].map(|block| end(rw, block)));
    let mut changed = false;
    for (position, result) in op.results(rw).into_iter().enumerate() {
        let [first, second] = ends.map(|end| end.operand(rw, position));
        if result.is_unused(rw) || first.is_defined_inside(rw, *op) || second.is_defined_inside(rw, *op) {
            continue;
        }
        let chosen = arith::select(rw, condition, first, second);
        result.replace_uses(rw, chosen);
        changed = true;
    }
    changed.then_some(())
}

/// In each region, the condition is known.
pub fn assume_condition(op: If, rw: &mut Rewriter) -> Option<()> {
    // A condition with very many uses would be searched again by each `if` among them.
    const USES_EXAMINED: usize = 64;
    let (condition, mut changed) = (Some(op.condition(rw)).filter(|value| value.constant(rw).is_none())?, false);
    for (region, truth) in [(op.then_region(rw), Attr::TRUE), (op.else_region(rw), Attr::FALSE)] {
        let uses: Vec<Use> =
            condition.uses(rw).take(USES_EXAMINED).filter(|used| region.contains(rw, used.user(rw))).collect();
        if !uses.is_empty() {
            let known = arith::constant(rw, truth);
            uses.into_iter().for_each(|used| used.set(rw, known));
            changed = true;
        }
    }
    changed.then_some(())
}

/// Two neighbours on one condition, or on opposite ones, are one.
pub fn merge_with_previous(op: If, rw: &mut Rewriter) -> Option<()> {
    let first = op.previous(rw)?.cast::<If>(rw)?;
    let (first_results, condition, own) = (first.results(rw), first.condition(rw), op.condition(rw));
    let is_opposite = negated(rw, condition) == Some(own) || negated(rw, own) == Some(condition);
    (is_opposite || condition == own).then_some(())?;
    let types = [first.result_types(rw), op.result_types(rw)].concat();
    let merged = If::build(rw, &types, condition);
    for side in 0..2 {
        let blocks: Vec<Block> = [first.region(rw, side), op.region(rw, side ^ usize::from(is_opposite))]
            .iter()
            .filter_map(|region| region.first_block(rw))
            .collect();
        let Some(&into) = blocks.first() else { continue };
        let (region, mut yielded) = (merged.region(rw, side), Values::new());
        // The first block is kept, as it is the one that grows in a long run of neighbours.
        into.move_to(rw, region, None);
        for block in blocks {
            let (end, inner) = (end(rw, block), block.region(rw)?);
            for (result, &value) in first_results.iter().zip(&yielded) {
                result.replace_uses_if(rw, value, |ir, used| inner.contains(ir, used.user(ir)));
            }
            yielded.extend_from_slice(end.operands(rw));
            end.erase(rw);
            if block != into {
                block.inline_at(rw, Point::End(into), &[]);
            }
        }
        Yield::build(&mut rw.at(Point::End(into)), &yielded);
    }
    let results = merged.results(rw);
    op.replace(rw, &results[first_results.len()..]);
    first.replace(rw, &results[..first_results.len()]);
    Some(())
}

/// An `if` that holds only another is one on both conditions, if neither does anything else and they agree on what to
/// yield then.
pub fn merge_with_nested(op: If, rw: &mut Rewriter) -> Option<()> {
    let block = op.then_block(rw);
    let inner = block.first_op(rw)?.cast::<If>(rw).filter(|inner| inner.next(rw) == block.last_op(rw))?;
    let is_plain = |op: If| op.else_block(rw).is_none_or(|block| is_idle(rw, block));
    let (outer_condition, inner_condition) = (op.condition(rw), inner.condition(rw));
    (is_plain(op) && is_plain(inner) && !ub::is_poison(rw, inner_condition)).then_some(())?;
    let otherwise = |op: If, position: usize| op.else_block(rw).map(|block| end(rw, block).operand(rw, position));
    let mut choices = Vec::new();
    for (position, &value) in end(rw, block).operands(rw).iter().enumerate() {
        match value.def(rw) {
            ValueDef::Result(maker, at) if maker == *inner => {
                (otherwise(inner, at) == otherwise(op, position)).then_some(())?
            }
            _ => choices.push((op.result(rw, position), value, otherwise(op, position)?)),
        }
    }
    let both = arith::andi(rw, outer_condition, inner_condition);
    for (result, first, second) in choices {
        let chosen = arith::select(rw, outer_condition, first, second);
        result.replace_uses(rw, chosen);
    }
    op.set_operand(rw, 0, both);
    let body = inner.then_block(rw);
    replace_by_block(rw, *inner, Some(body), &[]);
    Some(())
}
