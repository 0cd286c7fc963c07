//! Prints what a format describes.

use super::{Printer, RegionStyle};
use crate::dialect::{Arity, AttrField, DataDef, DataSyntax, Element, Field};
use crate::{Attr, Op, Region, Types, Values};

/// What a format is applied to: an op, or the parameters of a type or an attribute.
#[derive(Clone, Copy)]
struct Subject<'s> {
    op: Option<Op>,
    fields: &'static [AttrField],
    slots: &'s [Option<Attr>],
    spelled: u128,
}

impl Printer<'_> {
    pub(super) fn op_format(&mut self, op: Op, elements: &[Element], spelled: u128) {
        self.elements(
            Subject { op: Some(op), fields: op.def(self.ir).attrs, slots: op.slots(self.ir), spelled },
            elements,
        );
    }

    /// What follows the name of a dialect's type or attribute.
    pub(super) fn parameters<H>(&mut self, def: &DataDef<H>, handle: H, slots: &[Option<Attr>]) {
        match def.syntax {
            DataSyntax::Format(elements) => {
                self.elements(Subject { op: None, fields: def.params, slots, spelled: 0 }, elements)
            }
            DataSyntax::Custom(_, print) => print(handle, self),
        }
    }

    fn elements(&mut self, subject: Subject, elements: &[Element]) {
        let cx = self.ir;
        let attr = |field: Field| subject.fields[field.index()].or_default(cx, subject.slots[field.index()]);
        for element in elements {
            match (element, subject.op) {
                (Element::Literal(token), _) => self.text(token),
                (Element::Space, _) => self.text(" "),
                (Element::Newline, _) => self.newline(),
                (Element::Flag(_), _) => {}
                (&(Element::Field(field @ Field::Operand(_)) | Element::Operands(&[field])), Some(op)) => {
                    self.values(&op.operands(cx)[op.group_range(cx, field)])
                }
                (&Element::Types(&[field]), Some(op)) => {
                    let print = if has_short_type(op.def(cx), field) { Self::short_type } else { Self::ty };
                    self.separated(op.group_range(cx, field), |p, at| print(p, op.member(cx, field, at).ty(cx)))
                }
                (&Element::AttrDict { keyword }, Some(op)) => {
                    self.attrs_but(op, if keyword { " attributes " } else { " " }, |slot| {
                        subject.spelled >> slot & 1 == 1
                            || !subject.fields[slot].is_significant(cx, subject.slots[slot])
                    })
                }
                (&Element::Field(field @ Field::Attr(_)), _) => {
                    self.separated(attr(field), subject.fields[field.index()].codec.print)
                }
                (&Element::Qualified(field), _) => self.separated(attr(field), Self::attr),
                (Element::Optional { anchors, then, otherwise }, _) => {
                    let present = anchors.iter().any(|&anchor| self.is_present(subject, anchor));
                    let chosen = if present { then } else { otherwise };
                    if !chosen.is_empty() {
                        self.elements(subject, chosen);
                    }
                }
                (Element::AnyOrder(clauses), _) => self.elements(subject, clauses),
                (Element::Struct(fields), _) => {
                    let present: Vec<Field> =
                        fields.iter().copied().filter(|&field| self.is_present(subject, field)).collect();
                    self.separated(present, |p, field| {
                        write!(p, "{} = ", subject.fields[field.index()].name);
                        p.elements(subject, &[Element::Field(field)]);
                    });
                }
                (_, Some(op)) => self.op_element(op, element),
                (_, None) => unreachable!("`dialect!` allows the other elements only for ops"),
            }
        }
    }

    #[inline(never)]
    fn op_element(&mut self, op: Op, element: &Element) {
        let ir = self.ir;
        let values = |fields: &[Field]| match *fields {
            [only] => op.group(ir, only),
            _ => fields.iter().flat_map(|&field| op.group(ir, field)).collect::<Values>(),
        };
        let types = |fields: &[Field]| -> Types { ir.types_of(&values(fields)) };
        match *element {
            Element::Field(field) => self.field(op, field),
            Element::Operands(fields) => self.values(&values(fields)),
            Element::Types(fields) | Element::QualifiedTypes(fields) => self.types_of(&values(fields)),
            Element::FunctionType(inputs, results) => self.signature(&types(inputs), &types(results)),
            Element::Custom(directive, fields) => (directive.print)(op, self, fields),
            _ => unreachable!("the other elements need no op"),
        }
    }

    /// Prints one field as a format's `$name` does.
    pub fn field(&mut self, op: Op, field: Field) {
        let (ir, def) = (self.ir, op.def(self.ir));
        match field {
            Field::Operand(_) | Field::Result(_) => self.values(&op.group(ir, field)),
            Field::Attr(_) => {
                let declared = &def.attrs[field.index()];
                self.separated(declared.or_default(ir, op.get(ir, field)), declared.codec.print);
            }
            Field::Region(_) => self.separated(self.regions_of(op, field), |p, region| {
                let is_implied = |end: Op| {
                    def.terminator.is_some_and(|implied| end.def(ir) == implied())
                        && end.operands(ir).is_empty()
                        && end.discardable_attrs(ir).is_empty()
                };
                let end = region.first_block(ir).and_then(|block| block.last_op(ir));
                p.region(region, RegionStyle::FULL.terminator_if(!end.is_some_and(is_implied)));
            }),
            Field::Successor(_) => {
                let count = if def.successors[field.index()].variadic { usize::MAX } else { 1 };
                self.separated(op.successors(ir).into_iter().skip(field.index()).take(count), Self::block_ref);
            }
        }
    }

    fn regions_of(&self, op: Op, field: Field) -> Vec<Region> {
        let count = if op.def(self.ir).regions[field.index()].variadic { usize::MAX } else { 1 };
        op.regions(self.ir).iter().copied().skip(field.index()).take(count).collect()
    }

    fn is_present(&self, subject: Subject, field: Field) -> bool {
        let ir = self.ir;
        match (field, subject.op) {
            (Field::Operand(_) | Field::Result(_), Some(op)) => !op.group_range(ir, field).is_empty(),
            (Field::Region(_), Some(op)) => self.regions_of(op, field).iter().any(|region| !region.is_empty(ir)),
            (Field::Successor(_), Some(op)) => op.successor_count(ir) > field.index(),
            _ => subject.fields[field.index()].is_significant(ir, subject.slots[field.index()]),
        }
    }
}

/// Whether the field is declared to be of one type of a dialect, so that a format need not name that.
fn has_short_type(def: &crate::dialect::OpDef, field: Field) -> bool {
    let group = def.value_field(field);
    group.arity == Arity::One
        && def.constraint_of(&group.rule).is_some_and(|constraint| constraint.dialect_type.is_some())
}
