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
    operands: SmallVec<[SmallVec<[Operand; 2]>; 4]>,
    /// For each group of operands, and then each of results.
    types: SmallVec<[Option<Types>; 6]>,
    regions: Vec<(usize, Region)>,
}

impl Draft {
    pub(super) fn new(def: &'static OpDef, loc: Loc) -> Self {
        Self {
            state: OpState::new(def, loc),
            attr_fields: def.attrs,
            operands: smallvec![SmallVec::new(); def.operands.len()],
            types: smallvec![None; def.operands.len() + def.results.len()],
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
        self.operands[field.index()].extend(operands);
    }

    pub fn operand_count(&self, field: Field) -> usize {
        self.operands[field.index()].len()
    }

    /// Adds to the types of a group of operands or results.
    pub fn types(&mut self, field: Field, types: impl IntoIterator<Item = Type>) {
        let group = self.group(field);
        self.types[group].get_or_insert_default().extend(types);
    }

    /// The types that have been given for a group.
    pub fn types_of(&self, field: Field) -> &[Type] {
        self.types[self.group(field)].as_deref().unwrap_or_default()
    }

    fn group(&self, field: Field) -> usize {
        field.index() + if matches!(field, Field::Result(_)) { self.operands.len() } else { 0 }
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
        let (def, cx, state) = (self.def(), p.cx, &mut self.state);
        let (operand_types, result_types) = self.types.split_at(def.operands.len());
        let mut bindings = Bindings::new(def);
        for (group, types) in def.operands.iter().chain(def.results).zip(&self.types) {
            types.iter().filter_map(|types| types.first()).for_each(|&ty| bindings.observe(&group.rule, ty));
        }
        let implied = |group: &ValueField| {
            bindings.implied(cx, &group.rule).ok_or_else(|| error!("has no type that its '{}' could be of", group.name))
        };
        let infer = def.infer.is_some() && result_types.iter().all(Option::is_none);
        if !infer {
            for (group, written) in def.results.iter().zip(result_types) {
                match written {
                    Some(types) => state.result_types.extend_from_slice(types),
                    None if group.arity == Arity::One => state.result_types.push(implied(group)?),
                    None => {}
                }
            }
            let size = |(group, written): (&ValueField, &Option<Types>)| {
                written.as_ref().map_or(usize::from(group.arity == Arity::One), Types::len)
            };
            state.set_segments(cx, def.result_segments, def.results.iter().zip(result_types).map(size));
        }
        for ((group, operands), written) in def.operands.iter().zip(&self.operands).zip(operand_types) {
            let (count, name) = (written.as_ref().map_or(operands.len(), Types::len), group.name);
            ensure!(count == operands.len(), "has {} values for '{name}', but {count} types", operands.len());
            for (index, &operand) in operands.iter().enumerate() {
                let ty = written.as_ref().map_or_else(|| implied(group), |types| Ok(types[index]))?;
                state.operands.push(p.resolve(operand, ty)?);
            }
        }
        state.set_segments(cx, def.operand_segments, self.operands.iter().map(SmallVec::len));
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
