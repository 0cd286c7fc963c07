//! Types that follow from an op's declaration. The parser, the builder and the verifier all find them here.

use super::{OpDef, TypeRule};
use crate::body::listed;
use crate::{Body, Context, Op, Result, Type, Types, error};
use smallvec::SmallVec;

/// The types of an op's constraint variables, as far as they are known.
pub(crate) struct Bindings(SmallVec<[Option<Type>; 4]>);

impl Bindings {
    #[inline]
    pub fn new(def: &OpDef) -> Self {
        Self(listed(def.variables.len(), |_| None))
    }

    /// Learns from a value of type `ty` under `rule`. The first type that a variable meets is its type.
    #[inline]
    pub fn observe(&mut self, rule: &TypeRule, ty: Type) {
        if let TypeRule::Variable(variable) = rule {
            self.0[*variable as usize].get_or_insert(ty);
        }
    }

    /// Whether `rule` derives its type from a known one, so that implying none means that there is none.
    pub fn contradicts(&self, rule: &TypeRule) -> bool {
        matches!(rule, TypeRule::Derived(variable, ..) if self.0[*variable as usize].is_some())
    }

    /// The one type that `rule` allows, if there is one.
    #[inline]
    pub fn implied(&self, cx: &Context, rule: &TypeRule) -> Option<Type> {
        match rule {
            TypeRule::Satisfies(_) => None,
            TypeRule::Exactly(ty) => Some(ty(cx)),
            TypeRule::Variable(variable) => self.0[*variable as usize],
            TypeRule::Derived(variable, derive, _) => derive(cx, self.0[*variable as usize]?),
        }
    }
}

impl Op {
    /// The result types that the op's operands and attributes call for.
    pub fn infer_result_types(self, ir: &Body) -> Result<Types> {
        let def = self.def(ir);
        if let Some(infer) = def.infer {
            return infer(self, ir);
        }
        let mut bindings = Bindings::new(def);
        for (field, group) in def.value_fields().take(def.operands.len()) {
            if let Some(first) = self.operands(ir)[self.group_range(ir, field)].first() {
                bindings.observe(&group.rule, first.ty(ir));
            }
        }
        let implied = |group: &super::ValueField| {
            bindings.implied(ir, &group.rule).ok_or_else(|| error!("has no type that its '{}' could be of", group.name))
        };
        def.results.iter().map(implied).collect()
    }
}
