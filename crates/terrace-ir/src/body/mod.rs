//! Ops, regions, blocks, values and uses: records in the arenas of a [`Body`], linked by handles.

mod block;
mod clone;
mod edit;
mod fields;
mod op;
mod outline;
mod state;
mod value;
mod walk;

pub use block::Point;
pub use clone::Mapping;
pub(crate) use outline::Outline;
pub use state::OpState;
pub use value::ValueDef;

use crate::dialect::OpDef;
use crate::{Attr, Context, Loc, Type};
use smallvec::SmallVec;
use std::num::NonZeroU32;
use std::ops::{Deref, Range};

macro_rules! handles {
    ($($(#[$doc:meta])* $visibility:vis $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        $visibility struct $name(NonZeroU32);

        impl $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            /// A small number that no other handle of this kind in the same body has, to index side tables by.
            #[inline]
            $visibility fn id(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    )*};
}

handles! {
    /// An operation.
    pub Op,
    /// A list of blocks inside an op.
    pub Region,
    /// A list of ops, with arguments.
    pub Block,
    /// The result of an op, or an argument of a block.
    pub Value,
    /// One operand of one op.
    pub Use,
    Extra,
}

pub type Values = SmallVec<[Value; 4]>;

/// The list of `item(0)`, `item(1)` and so on. For a short one, this takes a tenth of the time of `collect`.
#[inline]
pub(crate) fn listed<T: Copy, const N: usize>(length: usize, mut item: impl FnMut(usize) -> T) -> SmallVec<[T; N]> {
    match length {
        0 => SmallVec::new(),
        _ if length > N => SmallVec::from_vec((0..length).map(item).collect()),
        _ => {
            let mut items = [item(0); N];
            (1..length).for_each(|index| items[index] = item(index));
            SmallVec::from_buf_and_len(items, length)
        }
    }
}

/// An op that is isolated from above, with everything inside it.
///
/// Such ops nest: each module and function owns a body, and stands in its parent's body as a *stub*, through which its
/// name, location and attributes can be read and set. Its regions are reached by [`Op::nested`]. A handle means
/// something only in the body that made it.
#[derive(Clone)]
pub struct Body {
    cx: Context,
    root: Option<Op>,
    ops: Vec<OpRecord>,
    extras: Vec<ExtraRecord>,
    regions: Vec<RegionRecord>,
    blocks: Vec<BlockRecord>,
    values: Vec<ValueRecord>,
    /// What each use is of. It lies apart from `uses` so that an op's operands are a slice.
    operands: Vec<Value>,
    uses: Vec<UseRecord>,
    slots: Vec<Option<Attr>>,
    journal: Option<Vec<Change>>,
}

/// An edit, as a rewrite driver needs to know it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// The op was made or moved.
    Inserted(Op),
    /// An operand, an attribute or a result's type changed.
    Modified(Op),
    /// The value lost a use.
    Released(Value),
}

#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    len: u32,
}

impl Span {
    fn new(start: usize, len: usize) -> Self {
        Self { start: start as u32, len: len as u32 }
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone, Copy)]
struct OpRecord {
    /// `None` once the op is erased.
    def: Option<&'static OpDef>,
    /// Grows along the block.
    order: u64,
    loc: Loc,
    block: Option<Block>,
    previous: Option<Op>,
    next: Option<Op>,
    /// The uses of successors' labels follow these.
    operands: Span,
    results: Span,
    first_slot: u32,
    discardable: Option<Attr>,
    extra: Option<Extra>,
}

/// What most ops lack.
#[derive(Clone, Default)]
struct ExtraRecord {
    regions: SmallVec<[Region; 2]>,
    successor_count: u32,
    nested: Option<Box<Body>>,
}

#[derive(Clone, Default)]
struct RegionRecord {
    parent: Option<Op>,
    first: Option<Block>,
    last: Option<Block>,
}

#[derive(Clone)]
struct BlockRecord {
    region: Option<Region>,
    previous: Option<Block>,
    next: Option<Block>,
    first: Option<Op>,
    last: Option<Op>,
    /// A hidden value whose uses are the branches to this block.
    label: Value,
    arguments: SmallVec<[(Value, Loc); 2]>,
}

#[derive(Clone, Copy)]
struct ValueRecord {
    ty: Type,
    owner: Owner,
    first_use: Option<Use>,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Op(Op),
    Block(Block),
    Label(Block),
    /// A stand-in for a value that is not defined yet, or one that was removed.
    Nobody,
}

#[derive(Clone, Copy)]
struct UseRecord {
    user: Op,
    previous: Option<Use>,
    next: Option<Use>,
}

impl Body {
    pub(crate) fn empty(cx: &Context) -> Self {
        Self {
            cx: cx.clone(),
            root: None,
            ops: Vec::new(),
            extras: Vec::new(),
            regions: Vec::new(),
            blocks: Vec::new(),
            values: Vec::new(),
            operands: Vec::new(),
            uses: Vec::new(),
            slots: Vec::new(),
            journal: None,
        }
    }

    /// A body for the op that `state` describes, which gets empty regions.
    pub fn new(cx: &Context, mut state: OpState) -> Self {
        let mut body = Self::empty(cx);
        state.regions = state.def.regions.iter().map(|_| Region::create(&mut body)).collect();
        body.create_root(&state);
        body
    }

    /// Gives up the room that growing has left unused. The allocator keeps that for the next body, if this one is small.
    pub(crate) fn compact(&mut self) {
        fn exact<T: Copy>(arena: &mut Vec<T>) {
            *arena = arena.as_slice().into();
        }
        if self.ops.len() < 1 << 12 {
            exact(&mut self.ops);
            exact(&mut self.values);
            exact(&mut self.operands);
            exact(&mut self.uses);
        }
    }

    /// The op that owns this body.
    pub fn root(&self) -> Op {
        self.root.expect("a body has a root once it is built")
    }

    /// A handle on the context that does not borrow the body.
    pub fn context(&self) -> Context {
        self.cx.clone()
    }

    /// One more than the largest [`Op::id`].
    pub fn op_capacity(&self) -> usize {
        self.ops.len()
    }

    /// One more than the largest [`Value::id`].
    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    /// One more than the largest [`Block::id`].
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// Whether some region may have several blocks. If not, no op needs to be looked at for branches.
    pub fn may_branch(&self) -> bool {
        self.regions.iter().any(|region| region.first != region.last)
    }

    /// Whether the body, with those directly nested in it, has enough ops to be worth waking other threads for.
    pub fn is_large(&self) -> bool {
        const OPS_FOR_THREADS: usize = 4000;
        let nested = self.extras.iter().filter_map(|extra| extra.nested.as_deref());
        self.ops.len() + nested.map(Body::op_capacity).sum::<usize>() >= OPS_FOR_THREADS
    }

    /// The bodies of the given stubs, in that order, to work on at the same time. Other ops are skipped.
    pub fn nested_bodies_mut(&mut self, stubs: &[Op]) -> Vec<&mut Body> {
        let mut bodies: Vec<_> = self.extras.iter_mut().map(|extra| extra.nested.as_deref_mut()).collect();
        stubs.iter().filter_map(|stub| bodies[self.ops[stub.id()].extra?.id()].take()).collect()
    }

    /// Starts or stops noting each [`Change`], and returns whether they were being noted.
    pub fn keep_journal(&mut self, keep: bool) -> bool {
        let kept = self.journal.is_some();
        if keep != kept {
            self.journal = keep.then(Vec::new);
        }
        kept
    }

    /// Moves the changes noted so far to the end of `changes`.
    pub fn drain_journal(&mut self, changes: &mut Vec<Change>) {
        if let Some(journal) = &mut self.journal {
            changes.append(journal);
        }
    }

    #[inline]
    fn note(&mut self, change: Change) {
        if let Some(journal) = &mut self.journal {
            journal.push(change);
        }
    }
}

impl Deref for Body {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.cx
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_stay_small() {
        assert_eq!(size_of::<OpRecord>(), 64);
        assert_eq!(size_of::<ValueRecord>(), 16);
        assert_eq!(size_of::<UseRecord>(), 12);
        assert_eq!(size_of::<BlockRecord>(), 48);
        assert_eq!(size_of::<RegionRecord>(), 12);
    }
}
