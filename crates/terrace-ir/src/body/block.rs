//! Blocks and regions.

use super::*;
use crate::Types;
use crate::dialect::Traits;

/// A place where ops can be put.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Point {
    Before(Op),
    End(Block),
}

impl Point {
    pub fn after(ir: &Body, op: Op) -> Self {
        op.next(ir).map_or_else(|| Point::End(Point::Before(op).block(ir)), Point::Before)
    }

    pub fn start(ir: &Body, block: Block) -> Self {
        block.first_op(ir).map_or(Point::End(block), Point::Before)
    }

    /// The first place where `value` can be used.
    pub fn after_def(ir: &Body, value: Value) -> Self {
        match value.def(ir) {
            ValueDef::Result(op, _) => Self::after(ir, op),
            ValueDef::Argument(block, _) => Self::start(ir, block),
        }
    }

    pub fn block(self, ir: &Body) -> Block {
        match self {
            Point::Before(op) => op.block(ir).expect("the op is in a block"),
            Point::End(block) => block,
        }
    }
}

impl Block {
    /// A block that is in no region yet.
    pub fn create(ir: &mut Body, types: &[Type], loc: Loc) -> Block {
        let block = Block::new(ir.blocks.len());
        let label = ir.new_value(Type::NONE, Owner::Label(block));
        let arguments = types.iter().map(|&ty| (ir.new_value(ty, Owner::Block(block)), loc)).collect();
        ir.blocks.push(BlockRecord {
            region: None,
            previous: None,
            next: None,
            first: None,
            last: None,
            label,
            arguments,
        });
        block
    }

    #[inline]
    pub fn region(self, ir: &Body) -> Option<Region> {
        ir.blocks[self.id()].region
    }

    #[inline]
    pub fn parent(self, ir: &Body) -> Option<Op> {
        self.region(ir)?.parent(ir)
    }

    #[inline]
    pub fn next(self, ir: &Body) -> Option<Block> {
        ir.blocks[self.id()].next
    }

    #[inline]
    pub fn is_entry(self, ir: &Body) -> bool {
        ir.blocks[self.id()].previous.is_none()
    }

    #[inline]
    pub fn first_op(self, ir: &Body) -> Option<Op> {
        ir.blocks[self.id()].first
    }

    #[inline]
    pub fn last_op(self, ir: &Body) -> Option<Op> {
        ir.blocks[self.id()].last
    }

    /// The last op, if it is a terminator or, being of an unknown dialect, might be.
    #[inline]
    pub fn terminator(self, ir: &Body) -> Option<Op> {
        self.last_op(ir).filter(|op| op.has(ir, Traits::Terminator) || !op.is_registered(ir))
    }

    pub fn ops(self, ir: &Body) -> impl Iterator<Item = Op> {
        std::iter::successors(self.first_op(ir), |op| op.next(ir))
    }

    /// The ops before the terminator, in a list that lets the body change.
    pub fn ops_without_terminator(self, ir: &Body) -> Vec<Op> {
        self.ops(ir).filter(|op| !op.has(ir, Traits::Terminator)).collect()
    }

    #[inline]
    pub fn argument_count(self, ir: &Body) -> usize {
        ir.blocks[self.id()].arguments.len()
    }

    #[inline]
    pub fn argument(self, ir: &Body, index: usize) -> Value {
        ir.blocks[self.id()].arguments[index].0
    }

    #[inline]
    pub fn arguments(self, ir: &Body) -> Values {
        let arguments = ir.blocks[self.id()].arguments.as_slice();
        listed(arguments.len(), |index| arguments[index].0)
    }

    pub fn set_argument_locs(self, ir: &mut Body, loc: Loc) {
        ir.blocks[self.id()].arguments.iter_mut().for_each(|argument| argument.1 = loc);
    }

    pub fn argument_types(self, ir: &Body) -> Types {
        let arguments = ir.blocks[self.id()].arguments.as_slice();
        listed(arguments.len(), |index| arguments[index].0.ty(ir))
    }

    pub fn add_argument(self, ir: &mut Body, ty: Type, loc: Loc) -> Value {
        self.insert_argument(ir, self.argument_count(ir), ty, loc)
    }

    pub fn insert_argument(self, ir: &mut Body, index: usize, ty: Type, loc: Loc) -> Value {
        let value = ir.new_value(ty, Owner::Block(self));
        ir.blocks[self.id()].arguments.insert(index, (value, loc));
        value
    }

    /// Keeps the arguments whose positions `keep` accepts. The others must have no uses left.
    pub fn retain_arguments(self, ir: &mut Body, mut keep: impl FnMut(usize) -> bool) {
        for (index, argument) in std::mem::take(&mut ir.blocks[self.id()].arguments).into_iter().enumerate() {
            if keep(index) {
                ir.blocks[self.id()].arguments.push(argument);
            } else {
                ir.values[argument.0.id()].owner = Owner::Nobody;
            }
        }
    }

    #[inline]
    pub fn successors(self, ir: &Body) -> SmallVec<[Block; 2]> {
        self.last_op(ir).map(|op| op.successors(ir)).unwrap_or_default()
    }

    /// Each branch to this block, with the number of the successor that the block is.
    pub fn incoming(self, ir: &Body) -> impl Iterator<Item = (Op, usize)> {
        ir.blocks[self.id()].label.uses(ir).map(|at| (at.user(ir), at.index(ir) - at.user(ir).operands(ir).len()))
    }

    /// A block comes once for each of its branches to this one.
    pub fn predecessors(self, ir: &Body) -> impl Iterator<Item = Block> {
        self.incoming(ir).filter_map(|(branch, _)| branch.block(ir))
    }

    /// Makes every branch to this block go to `other`.
    pub fn replace_uses(self, ir: &mut Body, other: Block) {
        let (old, new) = (ir.blocks[self.id()].label, ir.blocks[other.id()].label);
        old.replace_uses(ir, new);
    }

    /// Puts the block into `region`, before `next` or at the end.
    pub fn move_to(self, ir: &mut Body, region: Region, next: Option<Block>) {
        self.detach(ir);
        let previous = match next {
            Some(next) => ir.blocks[next.id()].previous.replace(self),
            None => ir.regions[region.id()].last.replace(self),
        };
        match previous {
            Some(previous) => ir.blocks[previous.id()].next = Some(self),
            None => ir.regions[region.id()].first = Some(self),
        }
        let record = &mut ir.blocks[self.id()];
        (record.region, record.previous, record.next) = (Some(region), previous, next);
    }

    pub(super) fn detach(self, ir: &mut Body) {
        let record = &mut ir.blocks[self.id()];
        let Some(region) = record.region.take() else { return };
        let (previous, next) = (record.previous.take(), record.next.take());
        match previous {
            Some(previous) => ir.blocks[previous.id()].next = next,
            None => ir.regions[region.id()].first = next,
        }
        match next {
            Some(next) => ir.blocks[next.id()].previous = previous,
            None => ir.regions[region.id()].last = previous,
        }
    }

    /// Moves the ops from `point` on into a new block after theirs, and returns it.
    pub fn split_at(ir: &mut Body, point: Point) -> Block {
        let (old, new) = (point.block(ir), Block::create(ir, &[], Loc::UNKNOWN));
        new.move_to(ir, old.region(ir).expect("the block is in a region"), old.next(ir));
        if let Point::Before(first) = point {
            let moved: Vec<Op> = std::iter::successors(Some(first), |op| op.next(ir)).collect();
            moved.into_iter().for_each(|op| op.move_to(ir, Point::End(new)));
        }
        new
    }

    /// Moves the block's ops to `point`, with `values` for its arguments, and erases it.
    pub fn inline_at(self, ir: &mut Body, point: Point, values: &[Value]) {
        for (argument, &value) in self.arguments(ir).into_iter().zip(values) {
            argument.replace_uses(ir, value);
        }
        while let Some(op) = self.first_op(ir) {
            op.move_to(ir, point);
        }
        self.erase(ir);
    }
}

impl Region {
    /// A region that belongs to no op yet.
    pub fn create(ir: &mut Body) -> Region {
        ir.regions.push(RegionRecord::default());
        Region::new(ir.regions.len() - 1)
    }

    #[inline]
    pub fn parent(self, ir: &Body) -> Option<Op> {
        ir.regions[self.id()].parent
    }

    #[inline]
    pub fn is_empty(self, ir: &Body) -> bool {
        self.first_block(ir).is_none()
    }

    #[inline]
    pub fn first_block(self, ir: &Body) -> Option<Block> {
        ir.regions[self.id()].first
    }

    #[inline]
    pub fn last_block(self, ir: &Body) -> Option<Block> {
        ir.regions[self.id()].last
    }

    /// The first block of a region that is known to have one.
    #[inline]
    pub fn entry(self, ir: &Body) -> Block {
        self.first_block(ir).expect("the region has a block")
    }

    /// The region's block, if it has exactly one.
    #[inline]
    pub fn single_block(self, ir: &Body) -> Option<Block> {
        self.first_block(ir).filter(|block| block.next(ir).is_none())
    }

    pub fn blocks(self, ir: &Body) -> impl Iterator<Item = Block> {
        std::iter::successors(self.first_block(ir), |block| block.next(ir))
    }

    /// The ops of all its blocks, but not those nested in them.
    pub fn ops(self, ir: &Body) -> impl Iterator<Item = Op> {
        self.blocks(ir).flat_map(|block| block.ops(ir))
    }

    /// The arguments of the first block, if there is one.
    #[inline]
    pub fn arguments(self, ir: &Body) -> Values {
        self.first_block(ir).map(|block| block.arguments(ir)).unwrap_or_default()
    }

    /// Appends a block with arguments of the given types.
    pub fn add_block(self, ir: &mut Body, types: &[Type], loc: Loc) -> Block {
        let block = Block::create(ir, types, loc);
        block.move_to(ir, self, None);
        block
    }

    /// Moves all its blocks into `region`, before `next` or at the end.
    pub fn move_blocks_to(self, ir: &mut Body, region: Region, next: Option<Block>) {
        while let Some(block) = self.first_block(ir) {
            block.move_to(ir, region, next);
        }
    }

    /// Whether `op` lies in this region, at any depth.
    pub fn contains(self, ir: &Body, op: Op) -> bool {
        op.ancestors(ir).any(|op| op.parent_region(ir) == Some(self))
    }

    /// Whether values may be used here before they are defined.
    pub fn is_graph(self, ir: &Body) -> bool {
        let allows = |op: Op| op.has(ir, Traits::GraphRegions) || !op.is_registered(ir);
        self.single_block(ir).is_some() && self.parent(ir).is_some_and(allows)
    }
}
