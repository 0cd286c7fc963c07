//! Copying ops, within a body or from one to another.

use super::*;
use foldhash::HashMap;

/// What stands for each value and block in a copy.
#[derive(Clone, Default)]
pub struct Mapping {
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
}

impl Mapping {
    pub fn new(from: &[Value], to: &[Value]) -> Self {
        let mut mapping = Self::default();
        mapping.insert_all(from, to);
        mapping
    }

    pub fn insert(&mut self, from: Value, to: Value) {
        self.values.insert(from, to);
    }

    pub fn insert_all(&mut self, from: &[Value], to: &[Value]) {
        self.values.extend(from.iter().copied().zip(to.iter().copied()));
    }

    pub fn get(&self, value: Value) -> Option<Value> {
        self.values.get(&value).copied()
    }

    /// The value's copy, or itself if it has none.
    pub fn apply(&self, value: Value) -> Value {
        self.get(value).unwrap_or(value)
    }

    pub fn apply_all(&self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.apply(value)).collect()
    }

    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }
}

struct Copier<'a> {
    /// `None` when copying within `target`.
    source: Option<&'a Body>,
    target: &'a mut Body,
    mapping: &'a mut Mapping,
    /// Blocks still to be filled, each with the next op to copy into it.
    pending: Vec<(Block, Op)>,
    /// Uses that came before any copy of their value, which may yet be made.
    unmapped: Vec<(Use, Value)>,
}

impl Body {
    /// Copies `op`, of `source` or else of this body, to `point`. From another body, all values that the op takes from
    /// outside itself must be in `mapping`.
    pub fn copy_op(&mut self, source: Option<&Body>, op: Op, point: Point, mapping: &mut Mapping) -> Op {
        let mut copier = Copier { source, target: self, mapping, pending: Vec::new(), unmapped: Vec::new() };
        let copy = copier.op(op);
        copier.finish();
        copy.move_to(self, point);
        copy
    }

    /// Copies the blocks of `from`, a region of `source` or else of this body, to the end of `into`. Arguments that
    /// `mapping` already has are left out.
    pub fn copy_region(&mut self, source: Option<&Body>, from: Region, into: Region, mapping: &mut Mapping) {
        let mut copier = Copier { source, target: self, mapping, pending: Vec::new(), unmapped: Vec::new() };
        copier.region(from, into, true);
        copier.finish();
    }
}

impl Copier<'_> {
    fn source(&self) -> &Body {
        self.source.unwrap_or(self.target)
    }

    fn op(&mut self, op: Op) -> Op {
        if let Some(nested) = op.nested(self.source()).cloned() {
            return self.target.adopt(nested);
        }
        let mut state = op.state(self.source());
        let (originals, regions) = (state.operands.clone(), op.regions(self.source()).to_vec());
        for operand in &mut state.operands {
            *operand = match (self.mapping.get(*operand), self.source) {
                (Some(copy), _) => copy,
                (None, Some(source)) => self.target.placeholder(operand.ty(source)),
                (None, None) => *operand,
            };
        }
        state.successors.iter_mut().for_each(|block| *block = self.mapping.block(*block));
        for from in regions {
            let into = Region::create(self.target);
            self.region(from, into, false);
            state.regions.push(into);
        }
        let copy = self.target.create(&state);
        for (index, original) in
            originals.into_iter().enumerate().filter(|(_, value)| self.mapping.get(*value).is_none())
        {
            self.unmapped.push((copy.operand_use(self.target, index), original));
        }
        let results = op.results(self.source());
        self.mapping.insert_all(&results, &copy.results(self.target));
        copy
    }

    fn region(&mut self, from: Region, into: Region, skip_mapped_arguments: bool) {
        let (blocks, queued): (Vec<Block>, _) = (from.blocks(self.source()).collect(), self.pending.len());
        for block in blocks {
            let copy = into.add_block(self.target, &[], Loc::UNKNOWN);
            self.mapping.blocks.insert(block, copy);
            let may_skip = skip_mapped_arguments && block.is_entry(self.source());
            for (argument, loc) in self.source().blocks[block.id()].arguments.clone() {
                if !may_skip || self.mapping.get(argument).is_none() {
                    let ty = argument.ty(self.source());
                    self.mapping.insert(argument, copy.add_argument(self.target, ty, loc));
                }
            }
            let first = block.first_op(self.source());
            self.pending.extend(first.map(|op| (copy, op)));
        }
        self.pending[queued..].reverse();
    }

    fn finish(mut self) {
        while let Some((block, op)) = self.pending.pop() {
            let next = op.next(self.source());
            self.pending.extend(next.map(|next| (block, next)));
            self.op(op).move_to(self.target, Point::End(block));
        }
        for (at, original) in self.unmapped {
            if let Some(copy) = self.mapping.get(original) {
                at.set(self.target, copy);
            }
        }
    }
}
