//! The properties of ops and the parameters of dialects' types and attributes, as their descriptors lay them out.

use super::Reader;
use super::input::entry;
use super::tables::OpName;
use crate::bytecode::encoding::{Encoding, Handle, Layout, position_of};
use crate::dialect::{Presence, UNREGISTERED};
use crate::kind::{I32Array, I64Array, Kind};
use crate::{Attr, Name, NamedAttr, OpState, Result, Type, bail, ensure, error};

/// What earlier releases called an attribute, and its name now.
const RENAMED: [(&str, &str); 2] =
    [("operand_segment_sizes", "operandSegmentSizes"), ("result_segment_sizes", "resultSegmentSizes")];

impl Reader<'_> {
    /// A dictionary of an op's attributes. Before there were properties, it held the inherent ones too.
    pub(super) fn op_attrs(&mut self, state: &mut OpState) -> Result<()> {
        let (cx, def) = (self.cx, state.def);
        let entries = self.attr()?.as_dict(cx).ok_or_else(|| error!("expected a dictionary of attributes"))?;
        let current = |&(name, attr): &NamedAttr| {
            let renamed = RENAMED.iter().find(|(old, new)| *old == name.text(cx) && def.slot_named(new).is_some());
            (renamed.map_or(name, |(_, new)| Name::new(cx, new)), attr)
        };
        state.add_attrs(cx, entries.iter().map(current));
        Ok(())
    }

    pub(super) fn op_properties(&mut self, name: &OpName, state: &mut OpState) -> Result<()> {
        let index = self.number()?;
        let span = entry(&self.properties, index, "set of properties")?.clone();
        self.within(span, |r| {
            match (name.was_registered, name.def != &UNREGISTERED) {
                (true, true) => {
                    for &(slot, encoding) in &name.properties.fields {
                        state.slots[slot] = r.field(encoding)?;
                    }
                    for &(slot, count) in &name.properties.segments {
                        state.slots[slot] = Some(r.segment_sizes(count)?);
                    }
                }
                (true, false) => {
                    bail!("only the dialect of '{}' can read its properties, and it is unknown", name.name)
                }
                (false, true) => r.op_attrs(state)?,
                (false, false) => state.slots[1] = Some(r.attr()?),
            }
            Ok(())
        })
    }

    /// A type or an attribute of a dialect.
    pub(super) fn laid_out<H: Handle>(&mut self, name: &str, what: &str) -> Result<H> {
        let code = self.number()?;
        let find = |dialect| Some((dialect, H::layouts(dialect).iter().find(|layout| layout.code() == code)?));
        let Some((dialect, layout)) = self.registry.dialect(name).and_then(find) else {
            bail!("the encoding number {code} of the {what} of the dialect '{name}' is not known");
        };
        let handle = match *layout {
            Layout::Params(_, name, fields) => {
                let def = H::def_named(dialect, name).expect("a layout names something of its dialect");
                let mut params = vec![None; def.params.len()];
                for &(param, encoding) in fields {
                    let position = position_of(def, param);
                    let is_required_list =
                        matches!((encoding, def.params[position].presence), (Encoding::List(_), Presence::Required));
                    params[position] =
                        self.field(encoding)?.or_else(|| is_required_list.then(|| Attr::array(self.cx, [])));
                }
                H::instance(def, self.cx, &params)
            }
            Layout::Custom { fields, join, .. } => {
                let fields: Vec<_> = fields.iter().map(|&encoding| self.field(encoding)).collect::<Result<_>>()?;
                join(self.cx, &fields).ok_or_else(|| error!("these fields make none of the {what} of '{name}'"))?
            }
        };
        handle.parts(self.cx).map_or(Ok(()), |(def, params)| def.check(self.cx, handle, params)).map(|()| handle)
    }

    fn field(&mut self, encoding: Encoding) -> Result<Option<Attr>> {
        Ok(match encoding {
            Encoding::Required => Some(self.attr()?),
            Encoding::Optional => {
                let (index, is_present) = self.flagged()?;
                is_present.then(|| self.attr_at(index)).transpose()?
            }
            Encoding::Number(ty) => Some(Attr::int(self.cx, ty, self.number()? as i64)),
            Encoding::Flag => Some(if self.byte()? == 0 { Attr::FALSE } else { Attr::UNIT }),
            Encoding::OptionalNumber(ty) => {
                let (number, is_present) = self.flagged()?;
                is_present.then(|| Attr::int(self.cx, ty, number as i64))
            }
            Encoding::Keyword(spell) => {
                let number = self.number()?;
                let keyword = number.try_into().ok().and_then(spell).filter(|_| number != 0);
                ensure!(keyword.is_some() || number == 0, "no keyword has the number {number}");
                keyword.map(|keyword| Attr::string(self.cx, keyword))
            }
            Encoding::String => Some(Attr::bytes(self.cx, self.string()?.into(), Type::NONE)),
            Encoding::Bool => Some(Attr::bool(self.byte()? != 0)),
            Encoding::List(_) if self.byte()? == 0 => None,
            Encoding::Group(items) => {
                let items: Vec<_> = items.iter().map(|&item| self.field(item)).collect::<Result<_>>()?;
                Some(Attr::array(self.cx, items.into_iter().flatten()))
            }
            Encoding::Guarded(&flag) => (self.field(flag)? == Some(Attr::TRUE)).then(|| self.attr()).transpose()?,
            Encoding::Signed => Some(Attr::int(self.cx, Type::I64, self.signed()?)),
            Encoding::SignedArray => Some(I64Array::make(self.cx, &self.list::<_, Vec<_>>(Self::signed)?)),
            Encoding::Double => Some(self.scalar(Type::F64)?),
            Encoding::Type => Some(self.ty()?.to_attr(self.cx)),
            Encoding::Constant { to_builtin, .. } => {
                let ty = to_builtin(self.cx, self.ty()?).ok_or_else(|| error!("no constant has this type"))?;
                Some(if ty.is_shaped(self.cx) { self.dense(ty)? } else { self.scalar(ty)? })
            }
            Encoding::List(&item) | Encoding::Counted(&item) => {
                let items: Vec<_> = self.list(|r| r.field(item))?;
                Some(Attr::array(self.cx, items.into_iter().flatten()))
            }
        })
    }

    /// The first sizes in order, or else those that are not zero, each with its position in its low bits.
    fn segment_sizes(&mut self, groups: usize) -> Result<Attr> {
        let (count, is_sparse) = self.flagged()?;
        let position_bits = if is_sparse && count > 0 { self.number()? } else { 0 };
        ensure!(position_bits <= 8, "a position in a sparse array has at most 8 bits, not {position_bits}");
        let mut sizes = vec![0; groups];
        for index in 0..count {
            let both = self.number()?;
            let position = if is_sparse { both % (1 << position_bits) } else { index };
            let Some(size) = sizes.get_mut(position as usize) else { bail!("the op has only {groups} segments") };
            *size = i32::try_from(both >> position_bits).map_err(|_| error!("a segment is too large"))?.into();
        }
        Ok(I32Array::make(self.cx, &sizes))
    }
}
