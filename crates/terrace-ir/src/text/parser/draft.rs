//! An op as far as its custom syntax has been read.

use super::{Operand, Parser};
use crate::dialect::{Arity, AttrField, Bindings, Field, OpDef, UNREGISTERED, ValueField};
use crate::kind::Kind;
use crate::{Attr, Block, Context, Loc, NamedAttr, OpState, Region, Result, Type, Types, ensure, error};
use smallvec::{SmallVec, smallvec};

/// Custom syntax fills in the fields that it reads, in any order. Types that it leaves out are inferred.
pub struct Draft {
    pub(super) state: OpState,
    pub(super) attr_fields: &'static [AttrField],
    operands: Grouped<Operand>,
    /// The groups of operands are numbered first, and then those of results.
    types: Grouped<Type>,
    /// A bit for each group whose types have been given, even if there are none.
    typed_groups: u128,
    regions: Vec<(usize, Region)>,
}

/// Items, each with the number of its group.
type Grouped<T> = SmallVec<[(usize, T); 4]>;

/// Takes the items of `group` from the front of a list that is sorted by groups.
#[inline]
fn take_group<'a, T>(sorted: &mut &'a [(usize, T)], group: usize) -> &'a [(usize, T)] {
    let taken;
    (taken, *sorted) = sorted.split_at(sorted.iter().take_while(|item| item.0 == group).count());
    taken
}

fn count_in<T>(items: &[(usize, T)], group: usize) -> usize {
    items.iter().filter(|item| item.0 == group).count()
}

impl Draft {
    #[inline]
    pub(super) fn new(def: &'static OpDef, loc: Loc) -> Self {
        Self {
            state: OpState::new(def, loc),
            attr_fields: def.attrs,
            operands: Grouped::new(),
            types: Grouped::new(),
            typed_groups: 0,
            regions: Vec::new(),
        }
    }

    /// A draft of a type or an attribute, which has only parameters.
    pub(super) fn of_params(params: &'static [AttrField], loc: Loc) -> Self {
        let mut draft = Self { attr_fields: params, ..Self::new(&UNREGISTERED, loc) };
        draft.state.slots = smallvec![None; params.len()];
        draft
    }

    pub fn def(&self) -> &'static OpDef {
        self.state.def
    }

    /// Where the op's name is.
    pub fn loc(&self) -> Loc {
        self.state.loc
    }

    /// Adds to a group of operands.
    pub fn operands(&mut self, field: Field, operands: impl IntoIterator<Item = Operand>) {
        operands.into_iter().for_each(|operand| self.operands.push((field.index(), operand)));
    }

    pub fn operand_count(&self, field: Field) -> usize {
        count_in(&self.operands, field.index())
    }

    /// Adds to the types of a group of operands or results.
    pub fn types(&mut self, field: Field, types: impl IntoIterator<Item = Type>) {
        let group = self.group(field);
        self.typed_groups |= 1 << group;
        types.into_iter().for_each(|ty| self.types.push((group, ty)));
    }

    /// The types that have been given for a group.
    pub fn types_of(&self, field: Field) -> Types {
        self.types.iter().filter(|item| item.0 == self.group(field)).map(|item| item.1).collect()
    }

    fn group(&self, field: Field) -> usize {
        field.index() + if matches!(field, Field::Result(_)) { self.def().operands.len() } else { 0 }
    }

    pub fn set(&mut self, field: Field, attr: impl Into<Option<Attr>>) {
        self.state.set(field, attr);
    }

    pub fn set_value<K: Kind>(&mut self, cx: &Context, field: Field, value: K::Value<'_>) {
        self.set(field, K::make(cx, value));
    }

    pub fn get(&self, field: Field) -> Option<Attr> {
        self.state.slots[field.index()]
    }

    /// Sets attributes by name, inherent or not.
    pub fn add_attrs(&mut self, cx: &Context, attrs: impl IntoIterator<Item = NamedAttr>) {
        self.state.add_attrs(cx, attrs);
    }

    pub fn region(&mut self, field: Field, region: Region) {
        self.regions.push((field.index(), region));
    }

    /// Adds the next successor.
    pub fn successor(&mut self, block: Block) {
        self.state.successors.push(block);
    }

    /// Gives one list of types to several groups: of operands by their sizes, and of results by their arities.
    pub fn share_types(&mut self, fields: &[Field], types: &[Type]) -> Result<()> {
        let known = |field: Field| {
            matches!(field, Field::Operand(_)).then(|| self.operand_count(field)).filter(|_| fields.len() > 1)
        };
        let sizes = self.share_out(fields, types.len(), known).ok_or_else(|| {
            let names: Vec<_> = fields.iter().map(|&field| self.def().value_field(field).name).collect();
            error!("is given {} types for ({})", types.len(), names.join(", "))
        })?;
        let mut rest = types.iter().copied();
        fields.iter().zip(sizes).for_each(|(&field, size)| self.types(field, rest.by_ref().take(size)));
        Ok(())
    }

    /// Gives one list of operands to several groups, by their arities.
    pub fn share_operands(&mut self, fields: &[Field], operands: &[Operand]) -> Result<()> {
        let sizes = self.share_out(fields, operands.len(), |_| None);
        let sizes = sizes.ok_or_else(|| error!("cannot take {} operands", operands.len()))?;
        let mut rest = operands.iter().copied();
        fields.iter().zip(sizes).for_each(|(&field, size)| self.operands(field, rest.by_ref().take(size)));
        Ok(())
    }

    /// How many of `total` items each group gets. Groups whose size is open get equal shares.
    fn share_out(
        &self,
        fields: &[Field],
        total: usize,
        known: impl Fn(Field) -> Option<usize>,
    ) -> Option<SmallVec<[usize; 4]>> {
        let size = |&field: &Field| known(field).or((self.def().value_field(field).arity == Arity::One).then_some(1));
        let left = total.checked_sub(fields.iter().filter_map(size).sum())?;
        let open = fields.iter().filter(|field| size(field).is_none()).count();
        let share = left.checked_div(open).unwrap_or(0);
        (share * open == left).then(|| fields.iter().map(|field| size(field).unwrap_or(share)).collect())
    }

    /// Resolves the operands. The flag says whether the result types are still to be inferred from the op itself.
    pub(super) fn finish(&mut self, p: &mut Parser) -> Result<bool> {
        if !self.operands.is_sorted_by_key(|item| item.0) || !self.types.is_sorted_by_key(|item| item.0) {
            self.operands.sort_by_key(|item| item.0);
            self.types.sort_by_key(|item| item.0);
        }
        let (def, cx, first_result, state) = (self.def(), p.cx, self.def().operands.len(), &mut self.state);
        let (mut operands, mut types) = (self.operands.as_slice(), self.types.as_slice());
        let is_typed = |group: usize| self.typed_groups >> group & 1 == 1;
        let mut bindings = Bindings::new(def);
        for &(group, ty) in types {
            bindings.observe(&def.operands.get(group).unwrap_or_else(|| &def.results[group - first_result]).rule, ty);
        }
        let implied = |group: &ValueField| {
            bindings.implied(cx, &group.rule).ok_or_else(|| error!("has no type that its '{}' could be of", group.name))
        };
        for (number, group) in def.operands.iter().enumerate() {
            let (operands, types) = (take_group(&mut operands, number), take_group(&mut types, number));
            let (count, name) = (if is_typed(number) { types.len() } else { operands.len() }, group.name);
            ensure!(count == operands.len(), "has {} values for '{name}', but {count} types", operands.len());
            for (index, &(_, operand)) in operands.iter().enumerate() {
                let ty = types.get(index).map_or_else(|| implied(group), |written| Ok(written.1))?;
                state.operands.push(p.resolve(operand, ty)?);
            }
        }
        state.set_segments(cx, def.operand_segments, (0..first_result).map(|group| count_in(&self.operands, group)));
        let infer = def.infer.is_some() && self.typed_groups >> first_result == 0;
        if !infer {
            let is_implied = |number: usize, group: &ValueField| !is_typed(number) && group.arity == Arity::One;
            for (number, group) in (first_result..).zip(def.results) {
                take_group(&mut types, number).iter().for_each(|written| state.result_types.push(written.1));
                if is_implied(number, group) {
                    state.result_types.push(implied(group)?);
                }
            }
            let size = |(number, group)| count_in(&self.types, number) + usize::from(is_implied(number, group));
            state.set_segments(cx, def.result_segments, (first_result..).zip(def.results).map(size));
        }
        for (index, field) in def.regions.iter().enumerate() {
            let before = state.regions.len();
            state.regions.extend(self.regions.iter().filter(|region| region.0 == index).map(|region| region.1));
            if state.regions.len() == before && !field.variadic {
                state.regions.push(Region::create(&mut p.ir));
            }
        }
        Ok(infer)
    }
}
