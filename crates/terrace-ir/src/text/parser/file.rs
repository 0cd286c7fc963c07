//! A whole file: aliases, ops and resources.

use super::{ParseOptions, Parser};
use crate::builtin::Module;
use crate::dialect::Registry;
use crate::extent::Extents;
use crate::text::Fragments;
use crate::{Body, Context, Loc, Name, Resource, Result, ensure, error};
use bytes::Bytes;
use bytestring::ByteString;

/// Reads `text`, which diagnostics will call `name`, into a module. Unless the text is just one module, its ops are put
/// into a new one. The result has not been [verified](crate::verify).
pub fn parse(cx: &Context, registry: &Registry, name: &str, text: Bytes, options: &ParseOptions) -> Result<Body> {
    let text = ByteString::try_from(text)
        .map_err(|cause| error!("cannot read '{name}', which is neither bytecode nor UTF-8 text: {cause}"))?;
    let text = text.slice_ref(text.strip_prefix('\u{FEFF}').unwrap_or(&text));
    let mut p = Parser::new(cx, registry, cx.add_source(name, options.first_line, text), options);
    let mut extents = Extents::default();
    let region = p.in_region(|p, region| {
        let block = region.add_block(&mut p.ir, &[], Loc::UNKNOWN);
        while !p.at_end() {
            match p.byte(0) {
                b'#' | b'!' => p.alias_definition(&mut extents)?,
                b'{' if p.at("{-#") => p.metadata()?,
                _ => p.operation(block)?,
            }
        }
        Ok(())
    })?;
    p.finish_scope(None)?;
    p.resolve_pending_locations()?;
    crate::dialect::upgrade(Module::around(p.ir, region, Loc::whole_file(cx, name)))
}

impl Parser<'_> {
    fn alias_definition(&mut self, extents: &mut Extents) -> Result<()> {
        let (loc, prefix) = (self.here(), self.byte(0));
        let name = self.prefixed_name(prefix, "an alias")?;
        if name.contains('.') {
            return Err(error!("an alias cannot have a '.' in its name, as those are for dialects").at(loc));
        }
        self.expect("=")?;
        let (item, is_new) = if prefix == b'#' {
            let attr = self.attr()?;
            (attr.into(), self.attr_aliases.insert(name, attr).is_none())
        } else {
            let ty = self.ty()?;
            (ty.into(), self.type_aliases.insert(name, ty).is_none())
        };
        extents.check(self.cx, item, self.text.len()).map_err(|error| error.at(loc))?;
        if is_new { Ok(()) } else { Err(error!("the alias {}{name} is defined twice", prefix as char).at(loc)) }
    }

    /// `{-# dialect_resources: {…}, external_resources: {…} #-}`.
    fn metadata(&mut self) -> Result<()> {
        let section = |p: &mut Self| {
            let loc = p.here();
            let group: fn(&mut Self, &str) -> Result<()> = match p.keyword()? {
                "dialect_resources" => Self::dialect_resources,
                "external_resources" => Self::external_resources,
                other => return Err(error!("a file has no metadata called '{other}'").at(loc)),
            };
            p.expect(":")?;
            p.entries(group).map(drop)
        };
        self.list("{-#", "#-}", section).map(drop)
    }

    /// `{key: value, …}`.
    fn entries<T>(&mut self, mut value: impl FnMut(&mut Self, &str) -> Result<T>) -> Result<Vec<T>> {
        self.list("{", "}", |p| {
            let (loc, key) = (p.here(), p.keyword_or_string()?);
            p.expect(":")?;
            value(p, &key).map_err(|error| error.at(loc))
        })
    }

    fn dialect_resources(&mut self, dialect: &str) -> Result<()> {
        ensure!(dialect == "builtin", "the dialect '{dialect}' keeps no resources");
        self.entries(|p, key| p.resource().map(|blob| p.cx.set_resource(Name::new(p.cx, key), blob))).map(drop)
    }

    pub(crate) fn resource(&mut self) -> Result<Resource> {
        let bytes = Bytes::from(self.hex_string()?);
        let alignment =
            bytes.first_chunk().copied().map(u32::from_le_bytes).filter(|&word| word == 0 || word.is_power_of_two());
        let alignment =
            alignment.ok_or_else(|| error!("a resource begins with its alignment, a power of two in four bytes"))?;
        Ok(Resource { alignment, data: bytes.slice(4..) })
    }

    fn external_resources(&mut self, group: &str) -> Result<()> {
        let entries = self.entries(|p, key| {
            let value = match ["true", "false"].into_iter().find(|truth| p.eat(truth)) {
                Some(truth) => truth.to_string(),
                None => match p.attempt(Self::resource) {
                    Some(blob) => blob.spelled(),
                    None => p.byte_string().map(|string| Fragments::default().print(p.cx, |p| p.string(string)))?,
                },
            };
            Ok((key.to_string(), value))
        })?;
        self.cx.resources().external.push((group.into(), entries));
        Ok(())
    }
}
