//! Builtin attributes and locations.

use super::Reader;
use super::input::entry;
use super::tables::Entry;
use crate::bytecode::codes::attr;
use crate::num::Float;
use crate::{Attr, AttrData, Dense, HashSet, Loc, Location, Name, Result, Type, bail, ensure, error, well_formed};

impl Reader<'_> {
    pub(super) fn attr(&mut self) -> Result<Attr> {
        self.number().and_then(|index| self.attr_at(index))
    }

    pub(super) fn attr_at(&mut self, index: u64) -> Result<Attr> {
        let decode = |r: &mut Self, dialect: &str| match dialect {
            "builtin" => r.builtin_attr(),
            _ if r.registry.dialect(dialect).is_some_and(|dialect| dialect.is_advisory()) => {
                r.left.start = r.left.end;
                Ok(Attr::UNIT)
            }
            _ => r.laid_out(dialect, "attributes"),
        };
        self.resolve(("attribute", index), self.attrs, |p| p.attr(), decode)
    }

    pub(super) fn loc(&mut self) -> Result<Loc> {
        let index = self.number()?;
        let Entry { span, encoder, .. } = entry(self.attrs, index, "attribute")?;
        let is_builtin = encoder.is_some_and(|dialect| self.dialects[dialect as usize] == "builtin");
        if is_builtin && self.file[span.clone()].first() == Some(&((attr::FILE_POSITION as u8) << 1 | 1)) {
            return self.within(span.start + 1..span.end, |r| Ok(Loc::in_file(r.cx, r.name()?, r.line()?, r.line()?)));
        }
        let location = self.location_at(index)?;
        Ok(*self.locs.entry(location).or_insert_with(|| Loc::from_attr(self.cx, location)))
    }

    /// A line or a column.
    fn line(&mut self) -> Result<u32> {
        self.number()?.try_into().map_err(|_| error!("a line or a column has at most 32 bits"))
    }

    fn location(&mut self) -> Result<Attr> {
        self.number().and_then(|index| self.location_at(index))
    }

    fn location_at(&mut self, index: u64) -> Result<Attr> {
        let attr = self.attr_at(index)?;
        ensure!(matches!(attr.data(self.cx), AttrData::Location(_)), "expected a location");
        Ok(attr)
    }

    fn name(&mut self) -> Result<Name> {
        self.attr()?.as_name(self.cx).ok_or_else(|| error!("expected a name, in UTF-8"))
    }

    fn builtin_attr(&mut self) -> Result<Attr> {
        let (cx, code) = (self.cx, self.number()?);
        let data = match code {
            attr::UNIT => AttrData::Unit,
            attr::ARRAY => AttrData::Array(self.list(Self::attr)?),
            attr::DICT => return self.dict(),
            attr::STRING => return Ok(Attr::bytes(cx, self.string()?.into(), Type::NONE)),
            attr::TYPED_STRING => return Ok(Attr::bytes(cx, self.string()?.into(), self.ty()?)),
            attr::SYMBOL => AttrData::SymbolRef([self.name()?].into()),
            attr::NESTED_SYMBOL => {
                let root = self.name()?;
                let rest: Vec<Name> = self.list(|r| match r.attr()?.as_symbol_ref(cx) {
                    Some(&[name]) => Ok(name),
                    _ => bail!("expected a symbol"),
                })?;
                AttrData::SymbolRef(std::iter::once(root).chain(rest).collect())
            }
            attr::TYPE => AttrData::Type(self.ty()?),
            attr::INT | attr::FLOAT => return self.ty().and_then(|ty| self.scalar(ty)),
            attr::DENSE_RESOURCE => {
                let (ty, index) = (self.ty()?, self.number()?);
                ensure!(ty.is_shaped(cx), "a dense_resource needs a shaped type");
                AttrData::DenseResource { ty, name: *entry(&self.resources, index, "resource")? }
            }
            attr::DENSE_ARRAY => self.dense_array()?,
            attr::DENSE => return self.ty().and_then(|ty| self.dense(ty)),
            attr::DENSE_STRINGS => {
                let (ty, is_splat) = (self.ty().and_then(|ty| self.constant_type(ty, false))?, self.number()? != 0);
                let count = if is_splat { 1 } else { ty.element_count(cx).unwrap_or(i64::MAX) as u64 };
                let strings = self.repeat(count, |r| Ok(Attr::bytes(cx, r.string()?.into(), Type::NONE)))?;
                AttrData::DenseStrings { ty, strings }
            }
            attr::SPARSE => well_formed::sparse(cx, self.ty()?, self.attr()?, self.attr()?)?,
            attr::DISTINCT => return Ok(Attr::distinct(cx, self.attr()?)),
            _ => AttrData::Location(self.encoded_location(code)?),
        };
        Ok(Attr::new(cx, data))
    }

    fn dict(&mut self) -> Result<Attr> {
        let mut seen = HashSet::default();
        let entries: Vec<_> = self.list(|r| {
            let name = r.name()?;
            ensure!(!name.text(r.cx).is_empty(), "an attribute's name cannot be empty");
            ensure!(seen.insert(name), "the attribute '{}' is given twice", name.text(r.cx));
            Ok((name, r.attr()?))
        })?;
        Ok(Attr::dict(self.cx, entries))
    }

    /// An integer or a float of type `ty`.
    pub(super) fn scalar(&mut self, ty: Type) -> Result<Attr> {
        let bits = self.int(ty.width(self.cx).ok_or_else(|| error!("expected a number's type"))?)?;
        Ok(match ty.float_kind(self.cx) {
            Some(kind) => Attr::float(self.cx, Float::from_bits(kind, bits.to_u128().unwrap_or_default())),
            None => Attr::new(self.cx, AttrData::Int(bits, ty)),
        })
    }

    pub(super) fn dense(&mut self, ty: Type) -> Result<Attr> {
        Attr::from_packed(self.cx, self.constant_type(ty, true)?, self.blob()?)
    }

    fn constant_type(&self, ty: Type, of_numbers: bool) -> Result<Type> {
        let ty = well_formed::constant_type(self.cx, ty)?;
        let holds_numbers = Dense::element_size(self.cx, ty.element(self.cx)).is_some();
        ensure!(holds_numbers == of_numbers, "a constant's elements are not of its type");
        Ok(ty)
    }

    fn dense_array(&mut self) -> Result<AttrData> {
        let (cx, element, count, data) = (self.cx, self.ty()?, self.number()?, self.blob()?);
        well_formed::array_element(cx, element)?;
        let size = Dense::element_size(cx, element).unwrap_or(1);
        ensure!(count.checked_mul(size as u64) == Some(data.len() as u64), "an array's data is not {count} elements");
        ensure!(element.width(cx) != Some(1) || data.iter().all(|&byte| byte < 2), "an i1 must be 0 or 1");
        let words = data.chunks(size).flat_map(|item| crate::dense::array_words(cx, element, item.into()));
        Ok(AttrData::DenseArray { element, words: words.collect() })
    }

    fn encoded_location(&mut self, code: u64) -> Result<Location> {
        Ok(match code {
            attr::UNKNOWN => Location::Unknown,
            attr::NAMED => Location::Named { name: self.name()?, inner: self.location()? },
            attr::CALL_SITE => Location::CallSite { callee: self.location()?, caller: self.location()? },
            attr::FUSED | attr::FUSED_WITH_METADATA => Location::Fused {
                parts: self.list(Self::location)?,
                metadata: (code == attr::FUSED_WITH_METADATA).then(|| self.attr()).transpose()?,
            },
            attr::FILE_POSITION | attr::FILE_RANGE => {
                let (file, count) = (self.name()?, if code == attr::FILE_RANGE { self.number()? } else { 2 });
                let numbers: smallvec::SmallVec<[u32; 4]> = self.repeat(count, Self::line)?;
                let (line, column, end) = match numbers[..] {
                    [] => (0, 0, None),
                    [line] => (line, 0, None),
                    [line, column] => (line, column, None),
                    [line, column, end_column] => (line, column, Some((line, end_column))),
                    [line, column, end_line, end_column] => (line, column, Some((end_line, end_column))),
                    _ => bail!("a range in a file has at most 4 numbers, not {count}"),
                };
                Location::File { file, line, column, end }
            }
            _ => bail!("there is no builtin attribute of kind {code}"),
        })
    }
}
