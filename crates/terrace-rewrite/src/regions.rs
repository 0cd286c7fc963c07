//! Simplifying the blocks and branches of regions.

use crate::fingerprint::Fingerprint;
use terrace_ir::{Block, Body, HashMap, HashSet, Op, Region, Use, Value, ValueDef, Values};

crate::choices! {
    /// How far blocks and their arguments are simplified.
    pub enum RegionSimplify {
        Disabled = "disabled",
        /// Unreachable blocks and dead arguments go.
        Normal = "normal",
        /// Blocks that do the same are merged too, and arguments that always get the same value go.
        Aggressive = "aggressive",
    }
}

/// Returns whether anything changed inside `scope`.
pub(crate) fn simplify(ir: &mut Body, scope: Op, level: RegionSimplify) -> bool {
    if level == RegionSimplify::Disabled || branching_regions(ir, scope).is_empty() {
        return false;
    }
    let mut changed = erase_unreachable_blocks(ir, scope) | erase_dead_values(ir, scope);
    if level == RegionSimplify::Aggressive {
        for region in branching_regions(ir, scope) {
            while merge_identical_blocks(ir, region) {
                changed = true;
            }
            changed |= drop_uniform_arguments(ir, region);
        }
    }
    changed
}

/// The regions with several blocks, each before those inside it.
fn branching_regions(ir: &Body, scope: Op) -> Vec<Region> {
    if scope == ir.root() && !ir.may_branch() {
        return Vec::new();
    }
    let regions = scope.walk(ir).flat_map(|op| op.regions(ir)).copied();
    regions.filter(|region| region.first_block(ir) != region.last_block(ir)).collect()
}

fn later_blocks(ir: &Body, region: Region) -> Vec<Block> {
    region.blocks(ir).skip(1).collect()
}

pub(crate) fn erase_unreachable_blocks(ir: &mut Body, scope: Op) -> bool {
    let mut changed = false;
    for region in branching_regions(ir, scope).into_iter().rev() {
        let reachable: HashSet<Block> = region.reverse_post_order(ir).into_iter().collect();
        for block in later_blocks(ir, region).into_iter().filter(|block| !reachable.contains(block)) {
            block.erase(ir);
            changed = true;
        }
    }
    changed
}

/// Whether the block's arguments are just what its branches forward, so that the two can be edited together.
fn has_plain_arguments(ir: &Body, block: Block) -> bool {
    let forwards_all = |(branch, index): (Op, usize)| {
        branch.forwarded(ir, index).is_some_and(|values| values.len() == block.argument_count(ir))
    };
    !block.is_entry(ir) && block.incoming(ir).all(forwards_all)
}

/// What each branch passes for one of the plain arguments of `block`.
fn incoming_values(ir: &Body, block: Block, argument: usize) -> impl Iterator<Item = Value> {
    block.incoming(ir).filter_map(move |(branch, index)| Some(branch.forwarded(ir, index)?[argument]))
}

/// Drops the arguments that `keep` marks false, and what the branches pass for them.
fn retain_arguments(ir: &mut Body, block: Block, keep: &[bool]) {
    for (branch, index) in block.incoming(ir).collect::<Vec<_>>() {
        let forwarded = branch.forwarded(ir, index).unwrap_or_default().iter().zip(keep);
        let kept: Values = forwarded.filter_map(|(&value, &keep)| keep.then_some(value)).collect();
        branch.set_forwarded(ir, index, &kept);
    }
    block.retain_arguments(ir, |index| keep[index]);
}

/// Erases the ops and block arguments that nothing with an effect depends on, even where they feed each other in a loop.
fn erase_dead_values(ir: &mut Body, scope: Op) -> bool {
    let blocks = branching_regions(ir, scope).into_iter().flat_map(|region| region.blocks(ir));
    let blocks: Vec<Block> = blocks.filter(|&block| has_plain_arguments(ir, block)).collect();
    let plain: HashSet<Block> = blocks.iter().copied().collect();
    let (mut live_ops, mut live_values) = (vec![false; ir.op_capacity()], vec![false; ir.value_capacity()]);
    let mut pending = Vec::new();
    let mut keep = |op: Op, pending: &mut Vec<Value>| {
        if !std::mem::replace(&mut live_ops[op.id()], true) {
            pending.extend(operands_not_forwarded(ir, op, &plain));
        }
    };
    scope.walk(ir).filter(|op| !op.is_removable(ir)).for_each(|op| keep(op, &mut pending));
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live_values[value.id()], true) {
            continue;
        }
        match value.def(ir) {
            ValueDef::Result(op, _) => keep(op, &mut pending),
            ValueDef::Argument(block, index) if plain.contains(&block) => {
                pending.extend(incoming_values(ir, block, index));
            }
            ValueDef::Argument(..) => {}
        }
    }
    let mut changed = false;
    for block in blocks {
        let keep: Vec<bool> = block.arguments(ir).iter().map(|argument| live_values[argument.id()]).collect();
        if keep.contains(&false) {
            retain_arguments(ir, block, &keep);
            changed = true;
        }
    }
    for op in scope.post_order(ir).into_iter().filter(|&op| op != scope && !live_ops[op.id()]) {
        op.erase(ir);
        changed = true;
    }
    changed
}

/// The operands that `op` needs for more than passing them on to one of the `plain` blocks.
fn operands_not_forwarded(ir: &Body, op: Op, plain: &HashSet<Block>) -> Values {
    let mut operands: Vec<Option<Value>> = op.operands(ir).iter().copied().map(Some).collect();
    for (index, _) in op.successors(ir).iter().enumerate().filter(|(_, block)| plain.contains(block)) {
        operands[op.forwarded_range(ir, index).unwrap_or_default()].fill(None);
    }
    operands.into_iter().flatten().collect()
}

fn drop_uniform_arguments(ir: &mut Body, region: Region) -> bool {
    let mut changed = false;
    for block in later_blocks(ir, region) {
        if !has_plain_arguments(ir, block) {
            continue;
        }
        let mut keep = Vec::new();
        for (index, argument) in block.arguments(ir).into_iter().enumerate() {
            let first = incoming_values(ir, block, index).next().filter(|&first| first != argument);
            let uniform = first.filter(|&first| incoming_values(ir, block, index).all(|value| value == first));
            uniform.into_iter().for_each(|value| argument.replace_uses(ir, value));
            keep.push(uniform.is_none());
        }
        if keep.contains(&false) {
            retain_arguments(ir, block, &keep);
            changed = true;
        }
    }
    changed
}

fn merge_identical_blocks(ir: &mut Body, region: Region) -> bool {
    let (mut groups, mut positions) = (Vec::<Vec<Block>>::new(), HashMap::default());
    for block in later_blocks(ir, region).into_iter().filter(|&block| is_self_contained(ir, block)) {
        let position = *positions.entry(Fingerprint::of_block(ir, block).0).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(block);
    }
    groups.retain(|group| group.len() > 1);
    groups.iter().filter_map(|group| merge(ir, group)).count() > 0
}

/// Whether the block holds no regions, and its values are used nowhere else.
fn is_self_contained(ir: &Body, block: Block) -> bool {
    let mut values = block.arguments(ir).into_iter().chain(block.ops(ir).flat_map(|op| op.results(ir)));
    block.ops(ir).all(|op| op.regions(ir).is_empty())
        && values.all(|value| value.users(ir).all(|user| user.block(ir) == Some(block)))
}

/// Makes the first block stand for all. Where they take different values from outside, it gets an argument.
fn merge(ir: &mut Body, blocks: &[Block]) -> Option<()> {
    let (keys, inputs): (Vec<_>, Vec<Vec<Use>>) = blocks.iter().map(|&block| Fingerprint::of_block(ir, block)).unzip();
    // Merging other blocks may have changed these ones' branches.
    keys.iter().all(|key| *key == keys[0]).then_some(())?;
    let leader = blocks[0];
    let differs = |&at: &usize| inputs.iter().any(|uses| uses[at].value(ir) != inputs[0][at].value(ir));
    let differing: Vec<usize> = (0..inputs[0].len()).filter(differs).collect();
    let passed: Vec<Values> =
        inputs.iter().map(|uses| differing.iter().map(|&at| uses[at].value(ir)).collect()).collect();
    if !differing.is_empty() {
        let is_from_branch = |value: &Value| value.defining_op(ir).is_some_and(|op| op.successor_count(ir) > 0);
        let loops = leader.successors(ir).iter().any(|successor| blocks.contains(successor));
        let editable = blocks.iter().all(|&block| has_plain_arguments(ir, block));
        (editable && !loops && !passed.iter().flatten().any(is_from_branch)).then_some(())?;
        for (&block, values) in blocks.iter().zip(&passed) {
            for (branch, index) in block.incoming(ir).collect::<Vec<_>>() {
                let forwarded = [branch.forwarded(ir, index).unwrap_or_default(), values].concat();
                branch.set_forwarded(ir, index, &forwarded);
            }
        }
    }
    for (&at, value) in differing.iter().zip(&passed[0]) {
        let argument = leader.add_argument(ir, value.ty(ir), value.loc(ir));
        inputs[0][at].set(ir, argument);
    }
    for block in &blocks[1..] {
        block.replace_uses(ir, leader);
        block.erase(ir);
    }
    Some(())
}
