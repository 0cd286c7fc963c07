//! The sections that ops refer into.

use super::Reader;
use super::input::{Span, entry};
use crate::bytecode::codes::{resource, section, since};
use crate::bytecode::encoding::Properties;
use crate::dialect::OpDef;
use crate::extent::Item;
use crate::text::{Fragments, Parser};
use crate::{Attr, Name, Resource, Result, Type, bail, ensure, error};
use std::sync::{OnceLock, PoisonError};

pub(super) struct OpName {
    pub name: String,
    pub def: &'static OpDef,
    pub properties: Properties,
    /// Whether the writer knew the op. If not, its properties are one attribute.
    pub was_registered: bool,
}

/// A type or an attribute.
pub(super) struct Entry<H> {
    pub span: Span,
    /// The dialect that has encoded it. Otherwise it is text.
    pub encoder: Option<u32>,
    handle: OnceLock<H>,
}

type Entries = (Vec<Entry<Attr>>, Vec<Entry<Type>>);

fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| error!("a name or a text is not UTF-8"))
}

/// Takes the next `size` bytes of another section.
fn split_off(data: &mut Span, size: u64) -> Result<Span> {
    ensure!(size <= data.len() as u64, "an entry of {size} bytes runs past the end of its section");
    data.start += size as usize;
    Ok(data.start - size as usize..data.start)
}

impl<'a> Reader<'a> {
    pub(super) fn string_table(&mut self) -> Result<()> {
        let sizes: Vec<u64> = self.list(Self::number)?;
        let string = |size| match self.bytes(size)?.split_last() {
            Some((0, string)) => Ok(string),
            _ => bail!("a string must end in a null byte"),
        };
        self.strings = sizes.into_iter().rev().map(string).collect::<Result<_>>()?;
        Ok(())
    }

    pub(super) fn string(&mut self) -> Result<&'a [u8]> {
        let index = self.number()?;
        entry(&self.strings, index, "string").copied()
    }

    fn word(&self, index: u64) -> Result<&'a str> {
        utf8(entry(&self.strings, index, "string")?)
    }

    fn key(&mut self) -> Result<&'a str> {
        utf8(self.string()?)
    }

    /// The rest of the section: lists of items that each belong to one dialect.
    fn by_dialect(&mut self, mut item: impl FnMut(&mut Self, usize) -> Result<()>) -> Result<()> {
        while !self.left.is_empty() {
            let index = self.number()?;
            entry(&self.dialects, index, "dialect")?;
            self.list::<(), ()>(|r| item(r, index as usize))?;
        }
        Ok(())
    }

    pub(super) fn dialect_table(&mut self) -> Result<Vec<OpName>> {
        self.dialects = self.list(|r| {
            let (name, has_version) = r.flagged_since(since::DIALECT_VERSIONS, false)?;
            if has_version {
                r.inner_section(section::DIALECT_VERSION)?;
            }
            r.word(name)
        })?;
        if self.version >= since::OP_NAME_COUNT {
            self.number()?;
        }
        let mut op_names = Vec::new();
        self.by_dialect(|r, dialect| {
            let dialect = r.dialects[dialect];
            let (mnemonic, was_registered) = r.flagged_since(since::PROPERTIES, true)?;
            let name = match r.word(mnemonic)? {
                "" => dialect.to_string(),
                mnemonic => format!("{dialect}.{mnemonic}"),
            };
            let def = Parser::on_fragment(r.cx, r.registry, "", r.options, |p| p.generic_def(&name))?;
            op_names.push(OpName { name, def, properties: Properties::of(def, r.version), was_registered });
            Ok(())
        })?;
        Ok(op_names)
    }

    pub(super) fn entry_tables(&mut self, mut data: Span) -> Result<Entries> {
        let counts = (self.number()?, self.number()?);
        let (mut attrs, mut types) = (Vec::with_capacity(self.left.len().min(counts.0 as usize)), Vec::new());
        self.by_dialect(|r, dialect| {
            let (size, is_encoded) = r.flagged()?;
            let (encoder, span) = (is_encoded.then_some(dialect as u32), split_off(&mut data, size)?);
            match (attrs.len() as u64) < counts.0 {
                true => attrs.push(Entry { span, encoder, handle: OnceLock::new() }),
                false => types.push(Entry { span, encoder, handle: OnceLock::new() }),
            }
            Ok(())
        })?;
        let found = (attrs.len() as u64, types.len() as u64);
        ensure!(found == counts, "{} attributes and {} types are announced, but not listed", counts.0, counts.1);
        Ok((attrs, types))
    }

    /// A type or an attribute by its number, decoded if this is its first use.
    pub(super) fn resolve<H: Copy + Into<Item>>(
        &mut self,
        (what, index): (&str, u64),
        table: &[Entry<H>],
        parse: fn(&mut Parser) -> Result<H>,
        decode: fn(&mut Self, &str) -> Result<H>,
    ) -> Result<H> {
        let Entry { span, encoder, handle } = entry(table, index, what)?;
        if let Some(&handle) = handle.get() {
            return Ok(handle);
        }
        ensure!(span.is_empty() || !self.decoding.contains(&span.start), "{what} number {index} contains itself");
        self.decoding.push(span.start);
        let decoded = self.within(span.clone(), |r| match encoder.map(|dialect| r.dialects[dialect as usize]) {
            Some(dialect) => r.nested(|r| decode(r, dialect)),
            None => Parser::on_fragment(r.cx, r.registry, utf8(r.until_null()?)?, r.options, |p| {
                p.sharing_distinct(&mut r.distinct.lock().unwrap_or_else(PoisonError::into_inner), parse)
            }),
        });
        self.decoding.pop();
        let decoded = decoded?;
        self.extents.check(self.cx, decoded.into(), self.file.len())?;
        Ok(*handle.get_or_init(|| decoded))
    }

    pub(super) fn property_table(&mut self) -> Result<()> {
        self.properties = self.list(|r| r.number().and_then(|size| r.span(size)))?;
        Ok(())
    }

    pub(super) fn resource_table(&mut self, mut data: Span) -> Result<()> {
        let mut next = |r: &mut Self| Result::<_>::Ok((r.key()?, split_off(&mut data, r.number()?)?, r.byte()?));
        let external: Vec<_> = self.list(|r| {
            let group = r.key()?.to_string();
            let entries = r.list(|r| {
                let (key, span, kind) = next(r)?;
                Ok((key.to_string(), r.within(span, |r| r.external_resource(kind))?))
            });
            Ok((group, entries?))
        })?;
        self.cx.resources().external.extend(external);
        let mut names = Vec::new();
        self.by_dialect(|r, dialect| {
            let (dialect, (key, span, kind)) = (r.dialects[dialect], next(r)?);
            ensure!(dialect == "builtin" && kind == resource::BLOB, "the dialect '{dialect}' keeps no such resource");
            let name = Name::new(r.cx, key);
            names.push(name);
            if !span.is_empty() {
                r.cx.set_resource(name, r.within(span, Self::aligned_blob)?);
            }
            Ok(())
        })?;
        self.resources = names.into();
        Ok(())
    }

    fn aligned_blob(&mut self) -> Result<Resource> {
        let (alignment, size) = (self.number()?, self.number()?);
        self.align(alignment)?;
        let alignment = alignment.try_into().map_err(|_| error!("the alignment {alignment} is too large"))?;
        Ok(Resource { alignment, data: self.file.slice(self.span(size)?) })
    }

    /// Another tool's resource, as text would spell it.
    fn external_resource(&mut self, kind: u8) -> Result<String> {
        Ok(match kind {
            resource::BOOL => (self.byte()? != 0).to_string(),
            resource::STRING => {
                let string = self.string()?;
                Fragments::default().print(self.cx, |p| p.string(string))
            }
            resource::BLOB => self.aligned_blob()?.spelled(),
            _ => bail!("there is no resource of kind {kind}"),
        })
    }
}
