use crate::PassContext;
use crate::fingerprint::{compute_the_same, hash_of};
use hashbrown::HashTable;
use terrace_ir::dialect::{EffectKind, Traits};
use terrace_ir::{Block, Body, DominatorTree, Op, Region, Result, with_stack};

crate::pass! {
    /// Replaces each op by an earlier one that computes the same, and erases unused ops.
    ///
    /// An op that reads memory is only replaced within its block, and if nothing in between may write.
    pub static CSE = "cse" on any, run
}

fn run(pass: &mut PassContext) -> Result<()> {
    Eliminator::default().regions_of(pass.ir, pass.ir.root());
    Ok(())
}

/// The most that some ops do to memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    None,
    Reads,
    Allocates,
    Writes,
}

impl Access {
    fn of(ir: &Body, op: Op) -> Self {
        let access = |kind| match kind {
            EffectKind::Read => Self::Reads,
            EffectKind::Allocate | EffectKind::Free => Self::Allocates,
            EffectKind::Write => Self::Writes,
        };
        let Some(effects) = op.own_effects(ir) else { return Self::Writes };
        effects.iter().map(|effect| access(effect.kind)).max().unwrap_or(Self::None)
    }
}

/// A stretch of a block in which nothing may write: the block, and how many ops before it there may.
type Stretch = (Block, u32);

/// An op that others may be replaced by. One that reads holds only for its stretch.
#[derive(Clone, Copy, PartialEq)]
struct Known {
    hash: u64,
    op: Op,
    stretch: Option<Stretch>,
}

#[derive(Default)]
struct Eliminator {
    /// Those of the blocks that dominate the current one.
    known: HashTable<Known>,
    /// The same, oldest first.
    history: Vec<Known>,
}

impl Eliminator {
    fn regions_of(&mut self, ir: &mut Body, op: Op) -> Access {
        let regions = op.regions(ir).to_vec();
        regions.into_iter().map(|region| self.region(ir, region)).max().unwrap_or(Access::None)
    }

    fn region(&mut self, ir: &mut Body, region: Region) -> Access {
        let tree = (region.first_block(ir) != region.last_block(ir)).then(|| DominatorTree::new(ir, region));
        let blocks = tree.as_ref().map_or_else(|| region.blocks(ir).collect(), DominatorTree::pre_order);
        let (mut path, mut access) = (Vec::<(Block, usize)>::new(), Access::None);
        for block in blocks {
            let dominator = tree.as_ref().and_then(|tree| tree.immediate_dominator(block));
            while let Some((_, before)) = path.pop_if(|entry| Some(entry.0) != dominator) {
                self.forget_since(before);
            }
            path.push((block, self.history.len()));
            access = access.max(self.block(ir, block));
        }
        path.into_iter().take(1).for_each(|(_, before)| self.forget_since(before));
        access
    }

    fn forget_since(&mut self, length: usize) {
        for known in self.history.drain(length..) {
            _ = self.known.find_entry(known.hash, |other| *other == known).map(|entry| entry.remove());
        }
    }

    fn block(&mut self, ir: &mut Body, block: Block) -> Access {
        let (mut writes_before, mut most) = (0, Access::None);
        let mut next = block.first_op(ir);
        while let Some(op) = next {
            next = op.next(ir);
            let access = self.inside(ir, op).max(Access::of(ir, op));
            most = most.max(access);
            if access == Access::Writes {
                writes_before += 1;
            } else if op.is_dead(ir) {
                op.erase(ir);
            } else if access <= Access::Reads && op.result_count(ir) > 0 && !op.has(ir, Traits::Terminator) {
                self.merge(ir, op, (access == Access::Reads).then_some((block, writes_before)));
            }
        }
        most
    }

    /// Works on the op's regions, and returns what they add to its effects.
    fn inside(&mut self, ir: &mut Body, op: Op) -> Access {
        if op.regions(ir).is_empty() {
            return Access::None;
        }
        let is_isolated = op.has(ir, Traits::IsolatedFromAbove) || !op.is_registered(ir);
        let access =
            with_stack(|| if is_isolated { Self::default().regions_of(ir, op) } else { self.regions_of(ir, op) });
        if op.has(ir, Traits::RecursiveEffects) { access } else { Access::None }
    }

    fn merge(&mut self, ir: &mut Body, op: Op, stretch: Option<Stretch>) {
        let hash = hash_of(ir, op, stretch);
        let is_same = |it: &Known| it.hash == hash && it.stretch == stretch && compute_the_same(ir, it.op, op);
        if let Some(earlier) = self.known.find(hash, is_same) {
            return op.replace(ir, &earlier.op.results(ir));
        }
        self.history.push(*self.known.insert_unique(hash, Known { hash, op, stretch }, |known| known.hash).get());
    }
}
