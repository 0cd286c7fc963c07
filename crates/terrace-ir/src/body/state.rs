//! Making ops.

use super::*;
use crate::dialect::{Field, Presence, Traits};
use crate::kind::{I32Array, Kind};
use crate::{NamedAttr, Types};

/// Everything that an op is made from.
#[derive(Clone)]
pub struct OpState {
    pub def: &'static OpDef,
    pub loc: Loc,
    pub operands: Values,
    pub result_types: Types,
    /// The inherent attributes, in the order of their declaration.
    pub slots: SmallVec<[Option<Attr>; 4]>,
    /// A dictionary of the other attributes.
    pub discardable: Option<Attr>,
    /// Regions that belong to no op yet. A builder adds empty ones for those that are missing.
    pub regions: SmallVec<[Region; 2]>,
    pub successors: SmallVec<[Block; 2]>,
}

impl OpState {
    #[inline]
    pub fn new(def: &'static OpDef, loc: Loc) -> Self {
        Self {
            def,
            loc,
            operands: Values::new(),
            result_types: Types::new(),
            slots: listed(def.attrs.len(), |_| None),
            discardable: None,
            regions: SmallVec::new(),
            successors: SmallVec::new(),
        }
    }

    /// Gives the op its operands, one slice for each group that it declares.
    pub fn set_operand_groups(&mut self, cx: &Context, groups: &[&[Value]]) {
        self.operands.clear();
        groups.iter().copied().flatten().for_each(|&operand| self.operands.push(operand));
        self.set_segments(cx, self.def.operand_segments, groups.iter().map(|group| group.len()));
    }

    /// Gives the op its result types, one slice for each group that it declares.
    pub fn set_result_groups(&mut self, cx: &Context, groups: &[&[Type]]) {
        self.result_types.clear();
        groups.iter().copied().flatten().for_each(|&ty| self.result_types.push(ty));
        self.set_segments(cx, self.def.result_segments, groups.iter().map(|group| group.len()));
    }

    #[inline]
    pub(crate) fn set_segments(&mut self, cx: &Context, slot: Option<u8>, sizes: impl Iterator<Item = usize>) {
        if let Some(slot) = slot {
            let sizes: SmallVec<[i64; 8]> = sizes.map(|size| size as i64).collect();
            self.slots[slot as usize] = Some(I32Array::make(cx, &sizes));
        }
    }

    pub fn set(&mut self, field: Field, attr: impl Into<Option<Attr>>) {
        self.slots[field.index()] = attr.into();
    }

    /// Sets attributes by name: each goes to its slot if it has one, and is discardable otherwise.
    pub fn add_attrs(&mut self, cx: &Context, attrs: impl IntoIterator<Item = NamedAttr>) {
        let mut others = Vec::new();
        for (name, attr) in attrs {
            match self.def.slot_named(name.text(cx)) {
                Some(slot) => self.slots[slot] = Some(attr),
                None => others.push((name, attr)),
            }
        }
        if !others.is_empty() {
            let earlier = self.discardable.and_then(|dict| dict.as_dict(cx)).unwrap_or_default();
            let kept: Vec<_> = earlier.iter().filter(|old| others.iter().all(|new| new.0 != old.0)).copied().collect();
            self.discardable = Some(Attr::dict(cx, others.into_iter().chain(kept)));
        }
    }
}

impl Body {
    /// Makes an op that is in no block yet.
    pub(crate) fn create(&mut self, state: &OpState) -> Op {
        if state.def.has(Traits::OwnsBody) {
            return self.adopt(Body::new(&self.cx, state.clone()));
        }
        self.create_record(state)
    }

    pub(crate) fn create_root(&mut self, state: &OpState) {
        self.root = Some(self.create_record(state));
    }

    /// Makes a stub for `nested`, in no block yet.
    pub(crate) fn adopt(&mut self, nested: Body) -> Op {
        let stub = self.create_record(&OpState::new(&crate::dialect::STUB, Loc::UNKNOWN));
        stub.extra_mut(self).nested = Some(Box::new(nested));
        stub
    }

    fn create_record(&mut self, state: &OpState) -> Op {
        let op = Op::new(self.ops.len());
        let first_slot = self.slots.len() as u32;
        self.slots.extend(state.slots.iter().zip(state.def.attrs).map(|(slot, field)| match (slot, field.presence) {
            (None, Presence::Default(make)) => Some(self.cx.default_attr(make)),
            _ => *slot,
        }));
        let operands = self.add_uses(op, &state.operands, &state.successors);
        self.ops.push(OpRecord {
            def: Some(state.def),
            order: 0,
            loc: state.loc,
            block: None,
            previous: None,
            next: None,
            operands,
            results: Span::default(),
            first_slot,
            discardable: state.discardable,
            extra: None,
        });
        self.add_results(op, &state.result_types);
        if !state.regions.is_empty() || !state.successors.is_empty() {
            for region in &state.regions {
                self.regions[region.id()].parent = Some(op);
            }
            let extra = op.extra_mut(self);
            extra.regions = listed(state.regions.len(), |index| state.regions[index]);
            extra.successor_count = state.successors.len() as u32;
        }
        op
    }

    /// Gives results to an op that has none.
    pub(crate) fn add_results(&mut self, op: Op, types: &[Type]) {
        self.ops[op.id()].results = Span::new(self.values.len(), types.len());
        self.values.extend(types.iter().map(|&ty| ValueRecord { ty, owner: Owner::Op(op), first_use: None }));
    }

    /// Makes this the body of another op, which takes over the regions: so `func.func` becomes `llvm.func`.
    pub fn replace_root(&mut self, mut state: OpState) {
        let old = self.root();
        state.regions = std::mem::take(&mut old.extra_mut(self).regions);
        self.ops[old.id()].def = None;
        self.create_root(&state);
    }
}

impl Op {
    /// What this op was made from, but for its regions.
    pub fn state(self, ir: &Body) -> OpState {
        OpState {
            def: self.def(ir),
            loc: self.loc(ir),
            operands: self.operands(ir).into(),
            result_types: self.result_types(ir),
            slots: self.slots(ir).into(),
            discardable: self.discardable_dict(ir),
            regions: SmallVec::new(),
            successors: self.successors(ir),
        }
    }
}
