//! Whether two accesses can touch the same memory.

use super::system::{Linear, Side, System};
use crate::buffers::root;
use terrace_dialects::affine::{self, Applied};
use terrace_dialects::memref;
use terrace_ir::dialect::EffectKind;
use terrace_ir::prelude::*;

/// Where memory comes from, as far as that tells two pieces apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    Allocated(Value),
    /// An argument of the function, or a global.
    Outside,
    Unknown,
}

impl Origin {
    fn of(ir: &Body, memory: Value) -> Self {
        let base = root(ir, memory);
        match base.def(ir) {
            ValueDef::Result(op, _) if op.is::<memref::Alloc>(ir) || op.is::<memref::Alloca>(ir) => {
                Self::Allocated(base)
            }
            ValueDef::Result(op, _) if op.is::<memref::GetGlobal>(ir) => Self::Outside,
            ValueDef::Argument(block, _) if block.is_entry(ir) && block.parent(ir) == Some(ir.root()) => Self::Outside,
            _ => Self::Unknown,
        }
    }

    pub fn may_be(self, other: Self) -> bool {
        self == other || self == Self::Unknown || other == Self::Unknown
    }
}

/// The elements that an affine load or store moves.
#[derive(Clone, PartialEq)]
pub struct Elements {
    pub memref: Value,
    subscripts: Applied,
    ty: Type,
}

impl Elements {
    pub fn of(ir: &Body, op: Op) -> Option<Self> {
        let stores = op.is::<affine::Store>(ir) || op.is::<affine::VectorStore>(ir);
        (stores || op.is::<affine::Load>(ir) || op.is::<affine::VectorLoad>(ir)).then_some(())?;
        let (memref, moved) =
            if stores { (op.operand(ir, 1), op.operand(ir, 0)) } else { (op.operand(ir, 0), op.result(ir, 0)) };
        Some(Self { memref, subscripts: Applied::of(ir, op)?.composed(ir, op), ty: moved.ty(ir) })
    }

    /// Whether the two are surely the same, at one moment.
    pub fn is_same(&self, ir: &Body, other: &Self) -> bool {
        let mut system = System::new(ir);
        let mut subscripts = |elements: &Self| system.results(&elements.subscripts, false);
        (self.memref, self.ty) == (other.memref, other.ty) && (self == other || subscripts(self) == subscripts(other))
    }

    /// The subscripts of any one of them.
    fn any(&self, ir: &Body, system: &mut System, side: Side) -> Vec<Linear> {
        let mut subscripts = system.results(&self.subscripts, side);
        let extents = if self.ty == self.memref.ty(ir).element(ir) { &[] } else { self.ty.shape(ir) };
        for (subscript, &extent) in subscripts.iter_mut().rev().zip(extents.iter().rev()) {
            let lane = system.variable();
            system.order(&0.into(), 0, &lane);
            system.order(&lane, 1, &if self.ty.is_scalable(ir) { i64::MAX } else { extent }.into());
            *subscript = subscript.plus(1, &lane);
        }
        subscripts
    }
}

/// One read or write by one op. Freeing counts as writing.
#[derive(Clone)]
pub struct Access {
    pub op: Op,
    pub writes: bool,
    pub memory: Option<Value>,
    pub origin: Origin,
    pub elements: Option<Elements>,
}

impl Access {
    /// Those of the op itself.
    pub fn of(ir: &Body, op: Op) -> Vec<Self> {
        let access = |writes, memory: Option<Value>| {
            let origin = memory.map_or(Origin::Unknown, |memory| Origin::of(ir, memory));
            Self { op, writes, memory, origin, elements: Elements::of(ir, op) }
        };
        let Some(effects) = op.own_effects(ir) else { return vec![access(false, None), access(true, None)] };
        let touches = effects.into_iter().filter(|effect| effect.kind != EffectKind::Allocate);
        touches.map(|effect| access(effect.kind != EffectKind::Read, effect.on)).collect()
    }

    /// Those of the op and of all inside it.
    pub fn within(ir: &Body, op: Op) -> Vec<Self> {
        op.walk(ir).flat_map(|op| Self::of(ir, op)).collect()
    }

    /// Makes `system` say that both run, `self` on the first side, and touch one element. `None` if they are not
    /// affine accesses to one memref, whose subscripts can be compared.
    pub fn assume_meeting(&self, ir: &Body, other: &Self, system: &mut System) -> Option<()> {
        let (ours, theirs) =
            self.elements.as_ref().zip(other.elements.as_ref()).filter(|(x, y)| x.memref == y.memref)?;
        // With a layout, different subscripts can mean one element.
        let ty = ours.memref.ty(ir);
        (ty.layout(ir).is_none() || ty.strided(ir).is_some_and(|it| !it.strides.contains(&0))).then_some(())?;
        system.assume_reached(self.op, false);
        system.assume_reached(other.op, true);
        let (first, second) = (ours.any(ir, system, false), theirs.any(ir, system, true));
        first.iter().zip(&second).for_each(|(x, y)| system.equate(x, y));
        Some(())
    }

    /// Whether they may touch one element while the loops around both stay at one trip.
    pub fn may_overlap(&self, ir: &Body, other: &Self) -> bool {
        let mut system = System::new(ir);
        self.origin.may_be(other.origin) && (self.assume_meeting(ir, other, &mut system).is_none() || system.may_hold())
    }
}
