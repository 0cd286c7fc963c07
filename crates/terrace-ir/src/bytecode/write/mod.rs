//! Writes bytecode in one pass. Ops come first, and number all that they refer to; the tables follow from that.

mod attrs;
mod fields;
mod ops;
mod output;

use super::VERSION;
use super::codes::{MAGIC, resource, section, since};
use super::encoding::Properties;
use crate::dialect::{OpDef, Registry};
use crate::text::{Fragments, ParseOptions, Parser};
use crate::{Attr, Body, Context, HashMap, Name, Resource, Result, Type, ensure};
use output::{Output, Table};
use std::borrow::Cow;
use std::rc::Rc;

/// A resource is padded to its alignment, so this bounds what one can add to the file.
const MAX_ALIGNMENT: usize = 1 << 16;

struct Writer<'a> {
    cx: &'a Context,
    options: &'a WriteOptions<'a>,
    strings: Table<Cow<'a, [u8]>>,
    dialects: Table<&'a str>,
    /// Each with whether it is registered.
    op_names: Table<(&'a str, bool)>,
    attrs: Table<Attr>,
    types: Table<Type>,
    properties: Table<Vec<u8>>,
    resources: Table<Name>,
    layouts: HashMap<&'static OpDef, Rc<Properties>>,
    fragments: Fragments,
}

/// A type or an attribute as it is written.
struct Entry {
    dialect: &'static str,
    is_text: bool,
    data: Output,
}

/// What an older reader needs.
pub struct WriteOptions<'a> {
    /// At most [`VERSION`].
    pub version: u64,
    pub producer: &'a str,
    /// Whether a location keeps its end. Readers before MLIR 20 know only its start.
    pub location_ranges: bool,
}

impl Default for WriteOptions<'_> {
    fn default() -> Self {
        Self { version: VERSION, producer: concat!("terrace ", env!("CARGO_PKG_VERSION")), location_ranges: true }
    }
}

/// The bytecode of a valid module, in the newest version.
pub fn write(ir: &Body) -> Result<Vec<u8>> {
    write_with(ir, &WriteOptions::default())
}

pub fn write_with(ir: &Body, options: &WriteOptions) -> Result<Vec<u8>> {
    let version = options.version;
    ensure!(version <= VERSION, "bytecode of version {version} cannot be written, as the newest known is {VERSION}");
    ensure!(!options.producer.contains('\0'), "the name of a producer cannot hold a null byte");
    if version < since::PROPERTIES {
        ir.bodies().into_iter().try_for_each(ops::needs_no_properties)?;
    }
    let mut w = Writer {
        cx: ir,
        options,
        strings: Table::default(),
        dialects: Table::default(),
        op_names: Table::default(),
        attrs: Table::default(),
        types: Table::default(),
        properties: Table::default(),
        resources: Table::default(),
        layouts: HashMap::default(),
        fragments: Fragments::default(),
    };
    let mut file = Output::default();
    file.bytes(MAGIC);
    file.number(version);
    file.bytes(options.producer.as_bytes());
    file.byte(0);
    file.section(section::IR, &w.module(ir));
    w.entry_sections(&mut file);
    w.resource_sections(&mut file)?;
    if w.has(since::PROPERTIES) {
        file.section(section::PROPERTIES, &w.property_section());
    }
    file.section(section::DIALECTS, &w.dialect_section());
    file.section(section::STRINGS, &w.string_section());
    Ok(file.0)
}

impl<'a> Writer<'a> {
    /// Whether the version being written has a feature.
    fn has(&self, since: u64) -> bool {
        self.options.version >= since
    }

    fn string(&mut self, out: &mut Output, string: impl Into<Cow<'a, [u8]>>) {
        out.number(self.strings.number(string.into()));
    }

    fn entry_sections(&mut self, file: &mut Output) {
        let (mut attrs, mut types) = (Vec::new(), Vec::new());
        // Writing an entry numbers those inside it, which then wait their turn.
        loop {
            match (self.attrs.items.get(attrs.len()), self.types.items.get(types.len())) {
                (Some(&attr), _) => attrs.push(self.attr_entry(attr)),
                (None, Some(&ty)) => types.push(self.type_entry(ty)),
                (None, None) => break,
            }
        }
        let (mut sizes, mut data) = (Output::default(), Output::default());
        sizes.count(attrs.len());
        sizes.count(types.len());
        for run in [attrs, types].iter().flat_map(|entries| entries.chunk_by(|a, b| a.dialect == b.dialect)) {
            sizes.number(self.dialects.number(run[0].dialect));
            sizes.list(run, |sizes, entry| {
                sizes.flagged(entry.data.0.len() as u64, !entry.is_text);
                data.bytes(&entry.data.0);
            });
        }
        file.section(section::ENTRY_SIZES, &sizes);
        file.section(section::ENTRIES, &data);
    }

    fn resource_sections(&mut self, file: &mut Output) -> Result<()> {
        let (cx, mut sizes, mut data, mut largest) = (self.cx, Output::default(), Output::default(), 1);
        let mut add = |w: &mut Self, sizes: &mut Output, key: &str, value: Option<ResourceValue>| {
            let start = data.0.len();
            let kind = match value {
                None => resource::BLOB,
                Some(ResourceValue::Bool(truth)) => {
                    data.byte(truth.into());
                    resource::BOOL
                }
                Some(ResourceValue::String(string)) => {
                    w.string(&mut data, string);
                    resource::STRING
                }
                Some(ResourceValue::Blob(blob)) => {
                    let alignment = blob.alignment.max(1) as usize;
                    ensure!(
                        alignment <= MAX_ALIGNMENT,
                        "the resource '{key}' is aligned to over {MAX_ALIGNMENT} bytes"
                    );
                    largest = largest.max(alignment);
                    data.count(alignment);
                    data.count(blob.data.len());
                    data.align(alignment);
                    data.bytes(&blob.data);
                    resource::BLOB
                }
            };
            w.string(sizes, key.as_bytes().to_vec());
            sizes.count(data.0.len() - start);
            sizes.byte(kind);
            Result::<()>::Ok(())
        };
        let external = cx.resources().external.clone();
        sizes.count(external.len());
        for (group, entries) in external {
            self.string(&mut sizes, group.into_bytes());
            sizes.count(entries.len());
            for (key, text) in entries {
                add(self, &mut sizes, &key, Some(ResourceValue::spelled(cx, &text)?))?;
            }
        }
        let names = std::mem::take(&mut self.resources.items);
        if !names.is_empty() {
            sizes.number(self.dialects.number("builtin"));
            sizes.count(names.len());
        }
        for name in names {
            add(self, &mut sizes, name.text(cx), cx.resource(name).map(ResourceValue::Blob))?;
        }
        file.section(section::RESOURCE_SIZES, &sizes);
        file.aligned_section(section::RESOURCES, largest, &data);
        Ok(())
    }

    fn property_section(&self) -> Output {
        let mut out = Output::default();
        out.list(&self.properties.items, |out, properties| out.blob(properties));
        out
    }

    fn dialect_section(&mut self) -> Output {
        let mut names = Output::default();
        for &(name, is_registered) in &self.op_names.items {
            let (dialect, mnemonic) = name.split_once('.').unwrap_or((name, ""));
            names.number(self.dialects.number(dialect));
            names.count(1);
            names.flagged_if(
                self.has(since::PROPERTIES),
                self.strings.number(mnemonic.as_bytes().into()),
                is_registered,
            );
        }
        let mut out = Output::default();
        let has_versions = self.has(since::DIALECT_VERSIONS);
        out.list(&self.dialects.items, |out, &name| {
            out.flagged_if(has_versions, self.strings.number(name.as_bytes().into()), false)
        });
        if self.has(since::OP_NAME_COUNT) {
            out.count(self.op_names.items.len());
        }
        out.bytes(&names.0);
        out
    }

    fn string_section(&self) -> Output {
        let mut out = Output::default();
        out.count(self.strings.items.len());
        self.strings.items.iter().rev().for_each(|string| out.count(string.len() + 1));
        for string in &self.strings.items {
            out.bytes(string);
            out.byte(0);
        }
        out
    }
}

enum ResourceValue {
    Bool(bool),
    String(Vec<u8>),
    Blob(Resource),
}

impl ResourceValue {
    /// Another tool's resource, from its text.
    fn spelled(cx: &Context, text: &str) -> Result<Self> {
        Parser::on_fragment(cx, &Registry::new([]), text, &ParseOptions::default(), |p| match text {
            "true" | "false" => Ok(Self::Bool(p.keyword()? == "true")),
            _ => p
                .attempt(Parser::resource)
                .map_or_else(|| p.byte_string().map(Self::String), |blob| Ok(Self::Blob(blob))),
        })
    }
}
