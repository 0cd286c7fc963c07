//! An op's operands, results and attributes by the fields that its descriptor declares.

use super::*;
use crate::dialect::{Arity, Field, Presence, ValueField};
use crate::kind::{I32Array, Kind};

/// Which of `total` operands or results make up group `index`. The counts must have been verified.
fn group_range(groups: &[ValueField], index: usize, total: usize, segments: Option<&[i64]>) -> Range<usize> {
    if let Some(sizes) = segments {
        let start = sizes[..index].iter().sum::<i64>() as usize;
        return start..start + sizes[index] as usize;
    }
    let variable = |groups: &[ValueField]| groups.iter().filter(|group| group.arity != Arity::One).count();
    let before = variable(&groups[..index]);
    let all = before + variable(&groups[index..]);
    let spare = (total + all).saturating_sub(groups.len());
    let each = if all > 1 { spare / all } else { spare };
    let start = index - before + before * each;
    start..start + if groups[index].arity == Arity::One { 1 } else { each }
}

impl Op {
    pub(crate) fn segments(self, ir: &Body, slot: Option<u8>) -> Option<&[i64]> {
        I32Array::read(ir, self.slots(ir)[slot? as usize]?)
    }

    /// The positions of a group of operands or results.
    #[inline]
    pub fn group_range(self, ir: &Body, field: Field) -> Range<usize> {
        let def = self.def(ir);
        let groups = if matches!(field, Field::Operand(_)) { def.operands } else { def.results };
        match groups[..=field.index()].iter().all(|group| group.arity == Arity::One) {
            true => field.index()..field.index() + 1,
            false => self.varying_range(ir, def, field),
        }
    }

    fn varying_range(self, ir: &Body, def: &OpDef, field: Field) -> Range<usize> {
        let (groups, total, segments) = match field {
            Field::Operand(_) => (def.operands, self.operands(ir).len(), def.operand_segments),
            _ => (def.results, self.result_count(ir), def.result_segments),
        };
        group_range(groups, field.index(), total, self.segments(ir, segments))
    }

    /// A group of operands or results.
    pub fn group(self, ir: &Body, field: Field) -> Values {
        let range = self.group_range(ir, field);
        listed(range.len(), |index| self.member(ir, field, range.start + index))
    }

    /// The operand or the result at a position from the [range](Op::group_range) of `field`.
    #[inline]
    pub(crate) fn member(self, ir: &Body, field: Field, position: usize) -> Value {
        if matches!(field, Field::Operand(_)) { self.operand(ir, position) } else { self.result(ir, position) }
    }

    /// Replaces a group of operands, with any number of others.
    pub fn set_group(self, ir: &mut Body, field: Field, values: &[Value]) {
        let mut operands = self.operands(ir).to_vec();
        operands.splice(self.group_range(ir, field), values.iter().copied());
        if let Some(slot) = self.def(ir).operand_segments {
            self.set_segment(ir, Field::Attr(slot), field.index(), values.len());
        }
        self.set_operands(ir, &operands);
    }

    fn set_segment(self, ir: &mut Body, field: Field, index: usize, size: usize) {
        let mut sizes = self.value_of::<I32Array>(ir, field).unwrap_or_default().to_vec();
        sizes[index] = size as i64;
        let sizes = I32Array::make(ir, &sizes);
        self.set(ir, field, sizes);
    }

    /// An inherent attribute, as it is stored.
    #[inline]
    pub fn get(self, ir: &Body, field: Field) -> Option<Attr> {
        self.slots(ir)[field.index()]
    }

    /// The value of an inherent attribute, or its default.
    pub fn value_of<K: Kind>(self, ir: &Body, field: Field) -> Option<K::Value<'_>> {
        K::read(ir, self.def(ir).attrs[field.index()].or_default(ir, self.get(ir, field))?)
    }

    pub fn set(self, ir: &mut Body, field: Field, attr: impl Into<Option<Attr>>) {
        let attr = match (attr.into(), self.def(ir).attrs[field.index()].presence) {
            (None, Presence::Default(make)) => Some(ir.default_attr(make)),
            (attr, _) => attr,
        };
        let (home, op) = self.home_mut(ir);
        let slot = op.record(home).first_slot as usize + field.index();
        home.slots[slot] = attr;
        ir.note(Change::Modified(self));
    }

    /// Sets or removes an attribute by name, inherent or not.
    pub fn set_attr(self, ir: &mut Body, name: &str, attr: impl Into<Option<Attr>>) {
        if let Some(slot) = self.def(ir).slot_named(name) {
            return self.set(ir, Field::Attr(slot as u8), attr);
        }
        let name = crate::Name::new(ir, name);
        let mut entries = self.discardable_attrs(ir).to_vec();
        entries.retain(|entry| entry.0 != name);
        entries.extend(attr.into().map(|attr| (name, attr)));
        let dict = (!entries.is_empty()).then(|| Attr::dict(ir, entries));
        self.set_discardable_dict(ir, dict);
    }

    pub fn set_discardable_dict(self, ir: &mut Body, dict: Option<Attr>) {
        let (home, op) = self.home_mut(ir);
        home.ops[op.id()].discardable = dict;
        ir.note(Change::Modified(self));
    }

    /// The positions of the operands that a branch passes to successor number `index`, if the op declares them.
    pub fn forwarded_range(self, ir: &Body, index: usize) -> Option<Range<usize>> {
        let (group, segment) = self.forwarding(ir, index)?;
        let whole = self.group_range(ir, group);
        let Some((sizes, position)) = segment else { return Some(whole) };
        let sizes = self.value_of::<I32Array>(ir, sizes)?;
        let start = whole.start + sizes.get(..position)?.iter().sum::<i64>() as usize;
        Some(start..start + *sizes.get(position)? as usize)
    }

    /// The operands that a branch passes to successor number `index`, if the op declares them.
    pub fn forwarded(self, ir: &Body, index: usize) -> Option<&[Value]> {
        self.operands(ir).get(self.forwarded_range(ir, index)?)
    }

    /// Changes what a branch passes to successor number `index`. The op must declare that.
    pub fn set_forwarded(self, ir: &mut Body, index: usize, values: &[Value]) {
        let known = self.forwarding(ir, index).zip(self.forwarded_range(ir, index));
        let ((group, segment), range) = known.expect("the op declares what it forwards");
        let start = self.group_range(ir, group).start;
        let mut all = self.group(ir, group).to_vec();
        all.splice(range.start - start..range.end - start, values.iter().copied());
        if let Some((sizes, position)) = segment {
            self.set_segment(ir, sizes, position, values.len());
        }
        self.set_group(ir, group, &all);
    }

    /// The group of operands for a successor and, if several successors share it, the attribute that divides it and
    /// this one's position there. Only an op's last field of successors can be a list.
    fn forwarding(self, ir: &Body, index: usize) -> Option<(Field, Option<(Field, usize)>)> {
        let fields = self.def(ir).successors;
        let declared = index.min(fields.len().checked_sub(1)?);
        let field = &fields[declared];
        Some((field.operands?, field.segments.map(|sizes| (sizes, index - declared))))
    }
}
