//! Visiting nested ops. The links between records stand in for a stack, so no depth of nesting can overflow one.
//!
//! A walk stays in its body: it meets stubs, but not what is inside them.

use super::*;
use crate::dialect::{DialectDef, OpView, STUB};

impl Op {
    /// The first op in `blocks` or the blocks after it, or failing that in `regions`.
    fn first_in(ir: &Body, blocks: Option<Block>, regions: &[Region]) -> Option<Op> {
        let from =
            |first| std::iter::successors(first, |block: &Block| block.next(ir)).find_map(|block| block.first_op(ir));
        from(blocks).or_else(|| regions.iter().find_map(|region| from(region.first_block(ir))))
    }

    #[inline]
    fn first_child(self, ir: &Body) -> Option<Op> {
        Op::first_in(ir, None, &self.extra(ir)?.regions)
    }

    /// The next op that has the same parent.
    fn next_sibling(self, ir: &Body) -> Option<Op> {
        self.next(ir).or_else(|| {
            let block = self.block(ir)?;
            let region = block.region(ir)?;
            let regions = region.parent(ir)?.regions(ir);
            let later = regions.iter().position(|&other| other == region)? + 1;
            Op::first_in(ir, block.next(ir), &regions[later..])
        })
    }

    /// This op and all inside it, each before its children.
    pub fn walk(self, ir: &Body) -> impl Iterator<Item = Op> {
        std::iter::successors(Some(self), move |&op| match op.record(ir) {
            OpRecord { extra: None, next: Some(next), .. } if op != self => Some(*next),
            _ => op.next_inside(ir, self),
        })
    }

    fn next_inside(self, ir: &Body, scope: Op) -> Option<Op> {
        let outward = || self.ancestors(ir).take_while(|&op| op != scope).find_map(|op| op.next_sibling(ir));
        self.first_child(ir).or_else(outward)
    }

    /// The ops of kind `V` that [`Op::walk`] meets, in a list that lets the body change.
    pub fn find_all<V: OpView>(self, ir: &Body) -> Vec<V> {
        self.walk(ir).filter_map(|op| op.cast(ir)).collect()
    }

    /// This op and all inside it, each after its children.
    pub fn post_order(self, ir: &Body) -> Vec<Op> {
        let deepest = |mut op: Op| {
            while let Some(child) = op.first_child(ir) {
                op = child;
            }
            Some(op)
        };
        let step = |&op: &Op| match op.next(ir) {
            _ if op == self => None,
            Some(next) => deepest(next),
            None => op.next_sibling(ir).map_or_else(|| op.parent(ir), deepest),
        };
        std::iter::successors(deepest(self), step).collect()
    }

    /// The values that are used in this op's regions and defined outside it, in the order of their first uses.
    pub fn captured_values(self, ir: &Body) -> Vec<Value> {
        let mut seen = foldhash::HashSet::default();
        let used = self.walk(ir).skip(1).flat_map(|op| op.operands(ir)).copied();
        used.filter(|&value| seen.insert(value) && !value.is_defined_inside(ir, self)).collect()
    }
}

impl Region {
    /// All ops inside, each before its children.
    pub fn walk(self, ir: &Body) -> impl Iterator<Item = Op> {
        self.ops(ir).flat_map(|op| op.walk(ir))
    }
}

impl Body {
    /// This body and all nested in it, each before its children.
    pub fn bodies(&self) -> Vec<&Body> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(body) = pending.pop() {
            found.push(body);
            let nested: Vec<&Body> = body.stubs().into_iter().filter_map(|op| op.nested(body)).collect();
            pending.extend(nested.into_iter().rev());
        }
        found
    }

    /// The dialects of its own ops, found faster than by a walk. An op that is in no block counts too.
    pub fn dialects(&self) -> impl Iterator<Item = &'static DialectDef> + use<> {
        let mut found = SmallVec::<[_; 8]>::new();
        for def in self.ops.iter().filter_map(|record| record.def).filter(|&def| def != &STUB) {
            if !found.contains(&def.dialect) {
                found.push(def.dialect);
            }
        }
        found.into_iter()
    }

    /// The stubs of the bodies directly nested in this one, in source order.
    pub fn stubs(&self) -> Vec<Op> {
        if self.extras.iter().all(|extra| extra.nested.is_none()) {
            return Vec::new();
        }
        self.root().walk(self).filter(|op| op.nested(self).is_some()).collect()
    }
}
