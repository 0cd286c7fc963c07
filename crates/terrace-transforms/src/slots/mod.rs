//! Variables on the stack: `sroa` splits them into their members, and `mem2reg` turns them into values.

mod memref;
mod promote;
mod split;

pub use promote::MEM2REG;
pub use split::SROA;

use std::collections::{BTreeMap, VecDeque};
use terrace_ir::dialect::{DialectDef, Interface};
use terrace_ir::prelude::*;
use terrace_rewrite::PassContext;

/// Memory that an op allocates for one value.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub address: Value,
    pub ty: Type,
    /// The `dlti.dl_spec` in force.
    pub layout: Option<Attr>,
}

/// What an op does with a whole slot.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Access {
    Reads,
    Overwrites,
    /// It replaces a part of the contents.
    Updates,
}

/// The members of a slot that are still needed, each in a slot of its own, by number.
pub type Members = BTreeMap<i64, Slot>;

/// How an op uses a slot that is to be split.
#[derive(Default)]
pub struct Selection {
    /// The members that it needs.
    pub members: Vec<i64>,
    /// An address that it gives, whose users must stay within so many bytes.
    pub confined: Option<(Value, u64)>,
}

/// What a dialect knows of its ops that allocate and use slots.
pub trait Slots {
    /// The address and the type of the slot that `op` allocates.
    fn allocated(&self, ir: &Body, op: Op) -> Option<(Value, Type)>;

    /// Builds what a slot holds before anything is stored.
    fn undefined(&self, b: &mut Builder, slot: Slot) -> Value;

    /// `None` if `op` cannot do without the slot's address.
    fn access(&self, ir: &Body, op: Op, slot: Slot) -> Option<Access>;

    /// Replaces such an access, given the contents unless it overwrites them. Returns the new ones, if it stores.
    fn promote(&self, b: &mut Builder, op: Op, slot: Slot, contents: Option<Value>) -> Option<Value>;

    /// Whether `op` only says something about an address or gives it another name, and so can go with it.
    fn is_remark(&self, _ir: &Body, _op: Op) -> bool {
        false
    }

    /// Tells a remark that its slot is about to hold `contents`, where the builder is.
    fn note_store(&self, _b: &mut Builder, _remark: Op, _contents: Value) {}

    fn drop_remark(&self, b: &mut Builder, remark: Op) {
        remark.erase(b);
    }

    /// Whether the slot that `op` allocates has members that are worth their own slots.
    fn is_aggregate(&self, ir: &Body, op: Op, slot: Slot) -> bool;

    /// Allocates member number `index` of what `op` allocates, and returns its address and type.
    fn allocate_member(&self, b: &mut Builder, op: Op, index: i64) -> (Value, Type);

    /// `None` if `op` cannot work on the members one by one.
    fn select(&self, ir: &Body, op: Op, slot: Slot) -> Option<Selection>;

    /// If `op` stays within `bytes` from `address`, the address that it gives, if any, with the bytes left after that.
    fn confine(&self, _ir: &Body, _op: Op, _slot: Slot, _within: (Value, u64)) -> Option<Option<(Value, u64)>> {
        None
    }

    /// Makes an op that [`Slots::select`] accepts use `members` instead.
    fn rewire(&self, b: &mut Builder, op: Op, slot: Slot, members: &Members);
}

impl Interface<()> for dyn Slots {
    fn for_earlier(def: &'static DialectDef, (): ()) -> Option<Box<Self>> {
        (def == &terrace_dialects::memref::DIALECT).then(|| Box::new(memref::MemRefSlots) as _)
    }
}

fn rules(ir: &Body, op: Op) -> Option<Box<dyn Slots>> {
    op.def(ir).dialect.interface()
}

/// Each user once, however often it uses the value.
fn distinct_users(ir: &Body, value: Value) -> Vec<Op> {
    let mut seen = HashSet::default();
    value.users(ir).filter(|&user| seen.insert(user)).collect()
}

/// `ops` and all that use their results, if all of those are remarks.
fn remarks_from(ir: &Body, mut ops: Vec<Op>) -> Option<Vec<Op>> {
    let (mut seen, mut remarks) = (HashSet::default(), Vec::new());
    while let Some(op) = ops.pop() {
        if seen.insert(op) {
            rules(ir, op).filter(|rules| rules.is_remark(ir, op))?;
            ops.extend(op.results(ir).into_iter().flat_map(|result| result.users(ir)));
            remarks.push(op);
        }
    }
    Some(remarks)
}

fn drop_remarks(b: &mut Builder, remarks: &[Op]) {
    for &remark in remarks {
        b.move_before(remark);
        rules(b, remark).into_iter().for_each(|rules| rules.drop_remark(b, remark));
    }
}

/// Tries `remove` on each slot. It returns the addresses of other slots that are then worth another try.
fn each_slot(pass: &mut PassContext, mut remove: impl FnMut(&mut Builder, Op, Slot) -> Option<Vec<Value>>) {
    let layout = pass.symbols.inherited_attr(pass.cx, "dlti.dl_spec");
    let slot_of = |ir: &Body, op: Op| {
        let (address, ty) = rules(ir, op)?.allocated(ir, op)?;
        (!op.parent_region(ir)?.is_graph(ir)).then_some(Slot { address, ty, layout })
    };
    let ops = pass.ir.root().walk(pass.ir).skip(1);
    let mut queue: VecDeque<Op> = ops.filter(|&op| slot_of(pass.ir, op).is_some()).collect();
    let mut queued: HashSet<Op> = queue.iter().copied().collect();
    while let Some(op) = queue.pop_front() {
        queued.remove(&op);
        let Some(slot) = Some(op).filter(|op| !op.is_erased(pass.ir)).and_then(|op| slot_of(pass.ir, op)) else {
            continue;
        };
        for address in remove(&mut pass.rewriter(op), op, slot).into_iter().flatten() {
            let owner = Some(address).filter(|it| !it.is_erased(pass.ir)).and_then(|it| it.defining_op(pass.ir));
            queue.extend(owner.filter(|&op| slot_of(pass.ir, op).is_some() && queued.insert(op)));
        }
    }
}
