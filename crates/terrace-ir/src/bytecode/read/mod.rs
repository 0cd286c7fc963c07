//! Reads bytecode of any version. Types and attributes are decoded when they are first referred to.

mod attrs;
mod fields;
mod input;
mod ops;
mod tables;
mod types;

use super::VERSION;
use super::codes::{MAGIC, section};
use crate::dialect::Registry;
use crate::extent::Extents;
use crate::text::ParseOptions;
use crate::{Attr, Body, Context, HashMap, Loc, Name, Result, Type, bail, ensure, error};
use bytes::Bytes;
use input::Span;
use std::sync::{Arc, Mutex};
use tables::{Entry, OpName};

/// The file's sections, by their numbers.
const SECTIONS: [&str; 9] = [
    "strings",
    "dialects",
    "attributes and types",
    "sizes of attributes and types",
    "ops",
    "resources",
    "sizes of resources",
    "a dialect's version",
    "properties",
];

/// A clone shares the tables, and reads another part of the file.
#[derive(Clone)]
struct Reader<'a> {
    cx: &'a Context,
    registry: &'a Registry,
    options: &'a ParseOptions,
    file: &'a Bytes,
    whole_file: Loc,
    version: u64,
    /// What is still to be read of the current part.
    left: Span,
    depth: usize,
    /// How many more blocks and values the file has room for.
    room: u64,
    /// Where the entries begin that are being decoded, each for the one before.
    decoding: Vec<usize>,
    extents: Extents,
    locs: HashMap<Attr, Loc>,
    strings: Arc<[&'a [u8]]>,
    dialects: Arc<[&'a str]>,
    op_names: &'a [OpName],
    attrs: &'a [Entry<Attr>],
    types: &'a [Entry<Type>],
    properties: Arc<[Span]>,
    resources: Arc<[Name]>,
    distinct: &'a Mutex<HashMap<i64, Attr>>,
}

/// Reads a file, which diagnostics will call `name`, into a module. Large constants keep borrowing from `file`. The
/// result has not been [verified](crate::verify).
pub fn read(cx: &Context, registry: &Registry, name: &str, file: &Bytes, options: &ParseOptions) -> Result<Body> {
    let mut reader = Reader {
        cx,
        registry,
        options,
        file,
        whole_file: Loc::whole_file(cx, name),
        version: 0,
        left: 0..0,
        depth: 0,
        room: file.len() as u64,
        decoding: Vec::new(),
        extents: Extents::default(),
        locs: HashMap::default(),
        strings: Arc::default(),
        dialects: Arc::default(),
        op_names: &[],
        attrs: &[],
        types: &[],
        properties: Arc::default(),
        resources: Arc::default(),
        distinct: &Mutex::default(),
    };
    reader.within(0..file.len(), Reader::contents).and_then(crate::dialect::upgrade)
}

impl Reader<'_> {
    fn contents(&mut self) -> Result<Body> {
        self.header()?;
        let mut sections = [const { None }; SECTIONS.len()];
        while !self.left.is_empty() {
            let (id, span) = self.section()?;
            let Some(place) = sections.get_mut(id as usize) else { bail!("there is no section of kind {id}") };
            ensure!(place.replace(span).is_none(), "there are two sections of {}", SECTIONS[id as usize]);
        }
        let get = |id: u8| {
            sections[id as usize].clone().ok_or_else(|| error!("the section of {} is missing", SECTIONS[id as usize]))
        };
        self.within(get(section::STRINGS)?, Self::string_table)?;
        let op_names = &self.within(get(section::DIALECTS)?, Self::dialect_table)?;
        let entries = get(section::ENTRIES)?;
        let (attrs, types) = &self.within(get(section::ENTRY_SIZES)?, |r| r.entry_tables(entries))?;
        if let Ok(span) = get(section::PROPERTIES) {
            self.within(span, Self::property_table)?;
        }
        if let Ok(sizes) = get(section::RESOURCE_SIZES) {
            let data = get(section::RESOURCES)?;
            self.within(sizes, |r| r.resource_table(data))?;
        }
        Reader { op_names, attrs, types, ..self.clone() }.within(get(section::IR)?, Reader::module)
    }

    fn header(&mut self) -> Result<()> {
        ensure!(super::is_bytecode(self.file), "this is not MLIR bytecode");
        self.bytes(MAGIC.len() as u64)?;
        self.version = self.number()?;
        if self.version > VERSION {
            let error = error!("this bytecode is of version {}, but the newest known is {VERSION}", self.version);
            return Err(error.help(format!("have its producer write text, or pass --emit-bytecode-version={VERSION}")));
        }
        self.until_null().map(drop)
    }
}
