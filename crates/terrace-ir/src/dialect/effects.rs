//! What ops do besides giving results.

use super::Traits;
use crate::{Body, Op, Value, interface};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum EffectKind {
    Read,
    Write,
    Allocate,
    Free,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Effect {
    pub kind: EffectKind,
    /// `None` if it may be on anything.
    pub on: Option<Value>,
}

/// For ops whose effects depend on their types or attributes. Others list theirs under `effects`.
pub trait MemoryEffects {
    fn effects(&self, ir: &Body) -> Vec<Effect>;
}
interface!(MemoryEffects);

/// For ops that are harmless to run early only sometimes, such as a division by a constant.
pub trait Speculation {
    fn is_speculatable(&self, ir: &Body) -> bool;
}
interface!(Speculation);

impl Op {
    /// The effects of the op itself, or `None` if they are unknown.
    pub fn own_effects(self, ir: &Body) -> Option<Vec<Effect>> {
        let def = self.def(ir);
        if def.has(Traits::NoEffects) {
            return Some(Vec::new());
        }
        let Some(declared) = def.effects else {
            let computed = self.interface::<dyn MemoryEffects>(ir).map(|op| op.effects(ir));
            return computed.or_else(|| def.has(Traits::RecursiveEffects).then(Vec::new));
        };
        let mut effects = Vec::new();
        for &(kind, field) in declared {
            match field {
                Some(field) => {
                    effects.extend(self.group(ir, field).into_iter().map(|value| Effect { kind, on: Some(value) }))
                }
                None => effects.push(Effect { kind, on: None }),
            }
        }
        Some(effects)
    }

    /// Whether `holds` for this op and for those inside it whose effects are part of its own.
    fn all_contributing(self, ir: &Body, mut holds: impl FnMut(Op) -> bool) -> bool {
        // What has an effect tends to come last, so each block is taken from its end. The list holds where to go on.
        let (mut next, mut pending) = (Some(self), SmallVec::<[Op; 8]>::new());
        while let Some(op) = next {
            if !holds(op) {
                return false;
            }
            if let Some(previous) = op.previous(ir).filter(|_| op != self) {
                pending.push(previous);
            }
            if op.has(ir, Traits::RecursiveEffects) {
                let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
                blocks.filter_map(|block| block.last_op(ir)).for_each(|last| pending.push(last));
            }
            next = pending.pop();
        }
        true
    }

    /// The effects of the op and those inside it, or `None` if some are unknown.
    pub fn effects(self, ir: &Body) -> Option<Vec<Effect>> {
        let mut effects = Vec::new();
        self.all_contributing(ir, |op| op.own_effects(ir).map(|own| effects.extend(own)).is_some()).then_some(effects)
    }

    pub fn has_no_effects(self, ir: &Body) -> bool {
        self.all_contributing(ir, |op| op.own_effects(ir).is_some_and(|effects| effects.is_empty()))
    }

    /// Whether running it when the program would not have does no harm, its effects aside.
    pub fn is_speculatable(self, ir: &Body) -> bool {
        self.all_contributing(ir, |op| {
            op.has(ir, Traits::Speculatable)
                || op.interface::<dyn Speculation>(ir).is_some_and(|op| op.is_speculatable(ir))
        })
    }

    /// Whether it could be erased if its results were unused: at most, it reads, or allocates those results.
    pub fn is_removable(self, ir: &Body) -> bool {
        let harmless = |op: Op| {
            let is_own_result = |value: Value| value.defining_op(ir) == Some(op);
            let allowed = |effect: &Effect| match effect.kind {
                EffectKind::Read => true,
                EffectKind::Allocate => effect.on.is_some_and(is_own_result),
                EffectKind::Write | EffectKind::Free => false,
            };
            op.own_effects(ir).is_some_and(|effects| effects.iter().all(allowed))
        };
        !self.has(ir, Traits::Terminator) && !self.has(ir, Traits::Symbol) && self.all_contributing(ir, harmless)
    }

    #[inline]
    pub fn is_dead(self, ir: &Body) -> bool {
        self.is_unused(ir) && self.is_removable(ir)
    }
}
