//! Reads what a format describes.

use super::{Draft, Parser};
use crate::dialect::{Arity, Element, Field};
use crate::{Attr, Result, Type, Types, error};

impl Parser<'_> {
    pub(super) fn elements_of_format(&mut self, d: &mut Draft, elements: &[Element]) -> Result<()> {
        let mut spelled = elements.iter().filter(|element| !matches!(element, Element::Space | Element::Newline));
        spelled.try_for_each(|element| self.element_of_format(d, element))
    }

    fn element_of_format(&mut self, d: &mut Draft, element: &Element) -> Result<()> {
        match *element {
            Element::Literal(token) => self.expect(token)?,
            Element::Space | Element::Newline => {}
            Element::Field(field) => self.field(d, field)?,
            Element::Flag(field) => d.set(field, Attr::UNIT),
            Element::Qualified(field) => d.set(field, self.attr()?),
            Element::Operands(&[field]) => self.field(d, field)?,
            Element::Operands(fields) => d.share_operands(fields, &self.operands()?)?,
            Element::Types(&[field]) | Element::QualifiedTypes(&[field]) => self.field_types(d, field)?,
            Element::Types(fields) | Element::QualifiedTypes(fields) => {
                d.share_types(fields, &self.optional_types()?)?
            }
            Element::FunctionType(inputs, results) => {
                let types = self.signature()?;
                d.share_types(inputs, &types.0)?;
                d.share_types(results, &types.1)?;
            }
            Element::AttrDict { keyword: false } => self.attr_dict(d)?,
            Element::AttrDict { keyword: true } => self.attr_dict_with_keyword(d)?,
            Element::Optional { then, otherwise, .. } => {
                if !self.optional_elements(d, then)? {
                    self.elements_of_format(d, otherwise)?;
                }
            }
            Element::AnyOrder(clauses) => self.clauses_in_any_order(d, clauses)?,
            Element::Struct(fields) => self.struct_fields(d, fields)?,
            Element::Custom(directive, fields) => (directive.parse)(self, d, fields)?,
        }
        Ok(())
    }

    /// Reads one field as a format's `$name` does.
    pub fn field(&mut self, d: &mut Draft, field: Field) -> Result<()> {
        match field {
            Field::Attr(index) => {
                let (loc, declared) = (self.here(), &d.attr_fields[index as usize]);
                let attr = (declared.codec.parse)(self)?;
                if !(declared.codec.accepts)(self.cx, attr) {
                    return Err(error!("'{}' must be {}", declared.name, declared.codec.summary).at(loc));
                }
                d.set(field, attr);
            }
            Field::Operand(_) | Field::Result(_) => match d.def().value_field(field).arity {
                Arity::Variadic => d.operands(field, self.operands()?),
                Arity::Optional if !self.at("%") => {}
                Arity::One | Arity::Optional => d.operands(field, [self.operand()?]),
            },
            Field::Region(index) if d.def().regions[index as usize].variadic => {
                if self.at("{") {
                    self.separated(|p| p.region(d, field, &[]))?;
                }
            }
            Field::Region(_) => _ = self.region(d, field, &[])?,
            Field::Successor(index) if d.def().successors[index as usize].variadic => {
                if self.at("^") {
                    self.separated(Self::block_ref)?.into_iter().for_each(|block| d.successor(block));
                }
            }
            Field::Successor(_) => d.successor(self.block_ref()?),
        }
        Ok(())
    }

    /// Reads a group's types as a format's `type($name)` does.
    pub fn field_types(&mut self, d: &mut Draft, field: Field) -> Result<()> {
        let group = d.def().value_field(field);
        let constraint = d.def().constraint_of(&group.rule);
        match (group.arity, constraint.and_then(|constraint| constraint.dialect_type)) {
            (Arity::One, Some(def)) => d.types(field, [self.short_type(def())?]),
            (Arity::One, None) => d.types(field, [self.ty()?]),
            (Arity::Optional, _) => d.types(field, self.optional_type()?),
            (Arity::Variadic, _) => d.types(field, self.optional_types()?),
        }
        Ok(())
    }

    /// Any number of types, with commas between.
    pub fn optional_types(&mut self) -> Result<Types> {
        let Some(first) = self.optional_type()? else { return Ok(Types::new()) };
        let rest = self.after(",", Self::types)?.unwrap_or_default();
        Ok(std::iter::once::<Type>(first).chain(rest).collect())
    }

    /// `{attributes}`, if that comes next.
    pub fn attr_dict(&mut self, d: &mut Draft) -> Result<()> {
        if !self.at("{") {
            return Ok(());
        }
        let (loc, attrs) = (self.here(), self.optional_dict()?);
        for name in attrs.iter().map(|(name, _)| name.text(self.cx)) {
            if d.def().slot_named(name).is_some_and(|slot| d.state.slots[slot].is_some()) {
                return Err(error!("the attribute '{name}' is given twice").at(loc));
            }
        }
        d.add_attrs(self.cx, attrs);
        Ok(())
    }

    /// `attributes {…}`, if that comes next.
    pub fn attr_dict_with_keyword(&mut self, d: &mut Draft) -> Result<()> {
        match self.eat("attributes") {
            true if !self.at("{") => Err(self.expected("'{'")),
            true => self.attr_dict(d),
            false => Ok(()),
        }
    }

    /// Reads `elements` if the first that has any text is there.
    fn optional_elements(&mut self, d: &mut Draft, elements: &[Element]) -> Result<bool> {
        let first =
            elements.iter().position(|element| !matches!(element, Element::Space | Element::Newline)).unwrap_or(0);
        let (present, unread) = match elements[first] {
            Element::Literal(token) => (self.at(token), first),
            Element::Operands(_) => (self.at("%"), first),
            Element::Field(Field::Region(_)) => (self.at("{"), first),
            Element::Field(Field::Successor(_)) => (self.at("^"), first),
            ref element => {
                let start = self.position;
                (self.attempt(|p| p.element_of_format(d, element)).is_some() && self.position != start, first + 1)
            }
        };
        if present {
            self.elements_of_format(d, &elements[unread..])?;
        }
        Ok(present)
    }

    fn clauses_in_any_order(&mut self, d: &mut Draft, clauses: &[Element]) -> Result<()> {
        let mut left: Vec<&Element> = clauses.iter().collect();
        let mut index = 0;
        while let Some(Element::Optional { then, .. }) = left.get(index) {
            if self.optional_elements(d, then)? {
                left.remove(index);
                index = 0;
            } else {
                index += 1;
            }
        }
        Ok(())
    }

    fn struct_fields(&mut self, d: &mut Draft, fields: &[Field]) -> Result<()> {
        let declared = d.attr_fields;
        let name_of = |field: &Field| declared[field.index()].name;
        let mut left = fields.len();
        while self.peek_keyword().is_some() {
            let (loc, key) = (self.here(), self.keyword()?);
            let field = fields.iter().find(|field| name_of(field) == key);
            let field = *field.ok_or_else(|| {
                error!("there is no parameter '{key}'").at(loc).suggest(key, fields.iter().map(name_of))
            })?;
            if d.get(field).is_some() {
                return Err(error!("the parameter '{key}' is given twice").at(loc));
            }
            self.expect("=")?;
            self.field(d, field)?;
            left -= 1;
            // After the last, a comma is the format's own, unless the brackets close.
            let trailing = |p: &mut Self| {
                if p.eat(",") && (left > 0 || p.at(">")) { Ok(()) } else { Err(error!("the list has ended")) }
            };
            if self.attempt(trailing).is_none() {
                break;
            }
        }
        Ok(())
    }
}
