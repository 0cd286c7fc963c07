//! The properties of ops and the parameters of dialects' types and attributes.

use super::{Output, Writer};
use crate::bytecode::encoding::{Encoding, Handle, Layout, position_of};
use crate::kind::I64Array;
use crate::{Attr, AttrData};

impl Writer<'_> {
    /// An inherent attribute, or a parameter. `None` if the encoding cannot hold it.
    pub(super) fn field(&mut self, out: &mut Output, encoding: Encoding, value: Option<Attr>) -> Option<()> {
        let cx = self.cx;
        let number = || value.map_or(Some(0), |attr| attr.as_int(cx)?.to_u64());
        match encoding {
            Encoding::Required => self.attr(out, value?),
            Encoding::Optional => out.flagged(value.map_or(0, |attr| self.attrs.number(attr)), value.is_some()),
            Encoding::Number(_) => out.number(number()?),
            Encoding::OptionalNumber(_) => out.flagged(number()?, value.is_some()),
            Encoding::Keyword(spell) => {
                let number_of = |keyword: &str| (1..=u16::MAX).find(|&number| spell(number) == Some(keyword));
                out.number(value.map_or(Some(0), |attr| number_of(attr.as_str(cx)?))?.into());
            }
            Encoding::String => self.string(out, value?.as_bytes(cx)?),
            Encoding::Bool | Encoding::Flag => out.byte(value.is_some_and(|attr| attr != Attr::FALSE).into()),
            Encoding::Counted(&encoding) => {
                let items = value?.as_array(cx)?;
                out.count(items.len());
                items.iter().try_for_each(|&item| self.field(out, encoding, Some(item)))?;
            }
            Encoding::Group(encodings) => {
                let items = value?.as_array(cx).filter(|items| items.len() == encodings.len())?;
                items.iter().zip(encodings).try_for_each(|(&item, &encoding)| self.field(out, encoding, Some(item)))?;
            }
            Encoding::Guarded(&flag) => {
                self.field(out, flag, Some(Attr::bool(value.is_some())))?;
                value.into_iter().for_each(|attr| self.attr(out, attr));
            }
            Encoding::Signed => out.signed(value?.as_i64(cx)?),
            Encoding::SignedArray => out.list(value?.get::<I64Array>(cx)?, |out, &item| out.signed(item)),
            Encoding::Double => out.float(value?.as_float(cx)?),
            Encoding::Type => self.ty(out, value?.as_type(cx)?),
            Encoding::Constant { from_builtin, .. } => {
                self.ty(out, from_builtin(cx, value?.ty(cx)?)?);
                match value?.data(cx) {
                    AttrData::Int(number, _) => out.int(number),
                    AttrData::Float(number, _) => out.float(*number),
                    _ => out.blob(&value?.as_dense(cx)?.packed(cx)),
                }
            }
            Encoding::List(&encoding) => {
                let items = value.and_then(|attr| attr.as_array(cx)).unwrap_or_default();
                out.byte((!items.is_empty()).into());
                if !items.is_empty() {
                    out.count(items.len());
                }
                items.iter().try_for_each(|&item| self.field(out, encoding, Some(item)))?;
            }
        }
        Some(())
    }

    /// A type or an attribute of a dialect. `None` if it has only its text.
    pub(super) fn laid_out<H: Handle>(&mut self, out: &mut Output, handle: H) -> Option<()> {
        let (cx, (def, params)) = (self.cx, handle.parts(self.cx)?);
        let (code, fields) = H::layouts(def.dialect).iter().find_map(|layout| {
            let fields: Vec<_> = match *layout {
                Layout::Params(_, name, fields) => {
                    let mut left = (name == def.name).then(|| params.to_vec())?;
                    let taken =
                        fields.iter().map(|&(param, encoding)| (encoding, left[position_of(def, param)].take()));
                    Some(taken.collect()).filter(|_| left.iter().all(Option::is_none))?
                }
                Layout::Custom { fields, split, .. } => fields.iter().copied().zip(split(cx, handle)?).collect(),
            };
            Some((layout.code(), fields))
        })?;
        out.number(code);
        fields.into_iter().try_for_each(|(encoding, value)| self.field(out, encoding, value))
    }
}
