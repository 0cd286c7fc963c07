//! Which definitions reach which uses.

use crate::{Block, Body, Op, Region, Value};
use foldhash::{HashMap, HashSet};

/// Answers questions of dominance, building each region's tree when first asked. It is stale once branches change.
#[derive(Default)]
pub struct Dominance {
    trees: HashMap<Region, DominatorTree>,
}

/// The dominators among the reachable blocks of one region.
pub struct DominatorTree {
    /// In reverse post-order, by which the other lists are indexed.
    blocks: Vec<Block>,
    positions: HashMap<Block, usize>,
    parents: Vec<usize>,
    /// Each block's number in a pre-order walk of the tree, and the size of its subtree.
    subtrees: Vec<(usize, usize)>,
}

impl Region {
    /// The reachable blocks, each before its successors but for the branches that close loops.
    pub fn reverse_post_order(self, ir: &Body) -> Vec<Block> {
        let mut seen: HashSet<Block> = self.first_block(ir).into_iter().collect();
        let mut path: Vec<_> = seen.iter().map(|&entry| (entry, entry.successors(ir).into_iter())).collect();
        let mut order = Vec::new();
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|&successor| seen.insert(successor)) {
                Some(next) => path.push((next, next.successors(ir).into_iter())),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }
}

impl DominatorTree {
    /// By the iteration of Cooper, Harvey and Kennedy.
    pub fn new(ir: &Body, region: Region) -> Self {
        const UNKNOWN: usize = usize::MAX;
        let blocks = region.reverse_post_order(ir);
        let positions: HashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
        let mut parents: Vec<usize> = (0..blocks.len()).map(|index| if index == 0 { 0 } else { UNKNOWN }).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, block) in blocks.iter().enumerate().skip(1) {
                let reachable = block.predecessors(ir).filter_map(|predecessor| positions.get(&predecessor).copied());
                let common = reachable.filter(|&other| parents[other] != UNKNOWN).reduce(|mut a, mut b| {
                    while a != b {
                        if a > b { a = parents[a] } else { b = parents[b] }
                    }
                    a
                });
                let parent = common.unwrap_or(UNKNOWN);
                changed |= std::mem::replace(&mut parents[index], parent) != parent;
            }
        }
        let mut subtrees = vec![(0, 1); blocks.len()];
        for index in (1..blocks.len()).rev() {
            subtrees[parents[index]].1 += subtrees[index].1;
        }
        let mut next_free = vec![1; blocks.len()];
        for index in 1..blocks.len() {
            subtrees[index].0 = next_free[parents[index]];
            next_free[parents[index]] += subtrees[index].1;
            next_free[index] = subtrees[index].0 + 1;
        }
        Self { blocks, positions, parents, subtrees }
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.positions.contains_key(&block)
    }

    /// `None` for the entry and for unreachable blocks.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.positions.get(&block).filter(|&&index| index > 0).map(|&index| self.blocks[self.parents[index]])
    }

    /// The reachable blocks, each followed at once by all that it dominates.
    pub fn pre_order(&self) -> Vec<Block> {
        let mut order = self.blocks.clone();
        for (&block, &(number, _)) in self.blocks.iter().zip(&self.subtrees) {
            order[number] = block;
        }
        order
    }

    /// A block dominates itself, and every block dominates one that is unreachable.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let subtree = |block| self.positions.get(&block).map(|&index| self.subtrees[index]);
        subtree(b)
            .is_none_or(|(number, _)| subtree(a).is_some_and(|(first, size)| (first..first + size).contains(&number)))
    }
}

impl Dominance {
    pub fn tree(&mut self, ir: &Body, region: Region) -> &DominatorTree {
        self.trees.entry(region).or_insert_with(|| DominatorTree::new(ir, region))
    }

    pub fn is_reachable(&mut self, ir: &Body, block: Block) -> bool {
        block.is_entry(ir) || block.region(ir).is_some_and(|region| self.tree(ir, region).is_reachable(block))
    }

    /// Whether `user` may have `value` as an operand.
    pub fn is_available(&mut self, ir: &Body, value: Value, user: Op) -> bool {
        value.block(ir).is_some_and(|block| self.comes_before(ir, block, value.defining_op(ir), user))
    }

    /// Whether every path to `b` has finished `a`.
    pub fn properly_dominates(&mut self, ir: &Body, a: Op, b: Op) -> bool {
        a.block(ir).is_some_and(|block| self.comes_before(ir, block, Some(a), b))
    }

    /// Whether `first`, or else the start of `block`, comes before `second` on every path.
    fn comes_before(&mut self, ir: &Body, block: Block, first: Option<Op>, second: Op) -> bool {
        let Some(region) = block.region(ir) else { return false };
        let mut second = second;
        loop {
            let Some(around) = second.parent_region(ir) else { return false };
            match around.parent(ir) {
                _ if around == region => break,
                Some(parent) => second = parent,
                None => return false,
            }
        }
        match second.block(ir) {
            Some(other) if other != block => block.is_entry(ir) || self.tree(ir, region).dominates(block, other),
            _ => first.is_none_or(|first| first.is_before(ir, second)) || region.is_graph(ir),
        }
    }
}
