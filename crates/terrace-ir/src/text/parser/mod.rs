//! Reads text by recursive descent, straight from its bytes.

mod affine;
mod ahead;
mod attrs;
mod data;
mod draft;
mod elements;
mod file;
mod format;
mod locations;
mod ops;
mod scope;
mod tokens;
mod types;

pub use draft::Draft;
pub use file::parse;
pub use scope::{Argument, Operand};

use crate::dialect::{OpDef, Registry};
use crate::source::Source;
use crate::{Attr, Body, Context, HashMap, Loc, Result, Type, error};

/// How deeply regions, types, attributes, locations and affine expressions may nest, all counted together.
pub const MAX_NESTING: usize = 1000;

#[derive(Clone)]
pub struct ParseOptions {
    /// Keep the ops, types and attributes of unknown dialects as they are written.
    pub allow_unregistered: bool,
    /// The number of the text's first line, for one that was cut from a larger file.
    pub first_line: usize,
}

impl Default for ParseOptions {
    fn default() -> Self {
        Self { allow_unregistered: false, first_line: 1 }
    }
}

/// A position in the text, and what has been read before it. Hand-written syntax reads through one.
pub struct Parser<'a> {
    pub cx: &'a Context,
    registry: &'a Registry,
    allow_unregistered: bool,
    source: &'a Source,
    text: &'a str,
    /// Always at a token, or at the end.
    position: usize,
    /// Where the last token ended.
    previous_end: usize,
    depth: usize,
    /// The body that ops go into, and the names of its values.
    ir: Body,
    scope: scope::Scope<'a>,
    default_dialect: &'static str,
    known_ops: HashMap<tokens::Word<'a>, &'static OpDef>,
    known_types: HashMap<tokens::Word<'a>, Type>,
    attr_aliases: HashMap<&'a str, Attr>,
    type_aliases: HashMap<&'a str, Type>,
    /// Locations that name an alias which is defined further on.
    pending_locs: Vec<(Loc, &'a str)>,
    distinct: HashMap<i64, Attr>,
    /// The functions that other threads have read, by where they begin. `None` until they have been asked to.
    ahead: Option<HashMap<usize, ahead::Function<'a>>>,
}

impl<'a> Parser<'a> {
    fn new(cx: &'a Context, registry: &'a Registry, source: &'a Source, options: &ParseOptions) -> Self {
        let mut parser = Self {
            cx,
            registry,
            allow_unregistered: options.allow_unregistered,
            source,
            text: &source.text,
            position: 0,
            previous_end: 0,
            depth: 0,
            ir: Body::empty(cx),
            scope: scope::Scope::default(),
            default_dialect: "builtin",
            known_ops: HashMap::default(),
            known_types: HashMap::default(),
            attr_aliases: HashMap::default(),
            type_aliases: HashMap::default(),
            pending_locs: Vec::new(),
            distinct: HashMap::default(),
            ahead: None,
        };
        parser.advance(0);
        parser
    }

    /// Reads all of a text that is no file of its own, such as a type that bytecode holds.
    pub(crate) fn on_fragment<T>(
        cx: &Context,
        registry: &Registry,
        text: &str,
        options: &ParseOptions,
        read: impl FnOnce(&mut Parser) -> Result<T>,
    ) -> Result<T> {
        let source = Source::fragment(text);
        let mut p = Parser::new(cx, registry, &source, options);
        let result = read(&mut p)?;
        if p.at_end() { Ok(result) } else { Err(p.expected("the end of the text")) }
    }

    /// Reads with the `distinct` attributes of the file's other fragments. Those numbered from 0 are this one's own.
    pub(crate) fn sharing_distinct<T>(&mut self, shared: &mut HashMap<i64, Attr>, read: fn(&mut Parser) -> T) -> T {
        self.distinct = std::mem::take(shared);
        let result = read(self);
        *shared = std::mem::take(&mut self.distinct);
        (0..).take_while(|own| shared.remove(own).is_some()).for_each(drop);
        result
    }

    /// The body that is being read, for syntax that stands for ops which it does not spell.
    pub fn ir(&mut self) -> &mut Body {
        &mut self.ir
    }

    /// Reads something that can contain its own kind.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(
                error!("this is nested more than {MAX_NESTING} levels deep, which is the limit").at(self.here())
            );
        }
        self.depth += 1;
        let result = crate::with_stack(|| read(self));
        self.depth -= 1;
        result
    }

    /// Tries to read something that defines no value, and goes back to where it began if that fails.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let start = (self.position, self.previous_end);
        let result = read(self).ok();
        if result.is_none() {
            (self.position, self.previous_end) = start;
        }
        result
    }
}
