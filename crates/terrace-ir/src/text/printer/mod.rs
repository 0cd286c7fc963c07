//! Writes text, byte for byte as upstream does.

mod aliases;
mod attrs;
mod elements;
mod format;
mod lines;
mod names;
mod ops;
mod types;

pub use ops::RegionStyle;

use crate::text::{is_keyword_byte, starts_keyword};
use crate::{Attr, Body, Context, HashMap, Name, Op, Type};
use aliases::Aliases;
use names::Names;
use std::fmt::Write;
use std::io;

#[derive(Clone, Default)]
pub struct PrintOptions {
    /// Use the generic form for every op.
    pub generic: bool,
    /// Write each op's location.
    pub locations: bool,
    /// Use no aliases.
    pub local_scope: bool,
    /// Leave out the data of constants with more elements than this.
    pub elide_above: Option<usize>,
}

/// Collects text. Hand-written syntax prints through one, also with `write!(p, …)`.
pub struct Printer<'a> {
    /// The body of the op that is being printed.
    pub ir: &'a Body,
    options: &'a PrintOptions,
    names: &'a Names,
    out: String,
    /// Where `out` goes between ops, once there is enough of it. Without one, it collects the whole text.
    sink: Option<&'a mut dyn FnMut(&str)>,
    /// Whether it prints some ops for another printer.
    is_helper: bool,
    indent: usize,
    default_dialect: &'static str,
    aliases: Aliases,
    type_texts: HashMap<Type, Box<str>>,
    first_distinct: usize,
    distinct_numbers: HashMap<u32, usize>,
    used_resources: Vec<Name>,
}

/// The text of a whole body, which must be valid unless the form is generic.
pub fn print(ir: &Body, options: &PrintOptions) -> String {
    let names = Names::of(ir, options.generic);
    let mut p = Printer::new(ir, options, &names);
    p.file();
    p.out
}

/// As [`print`], without holding all of the text at once.
pub fn write(ir: &Body, options: &PrintOptions, out: &mut dyn io::Write) -> io::Result<()> {
    let (names, mut outcome) = (Names::of(ir, options.generic), Ok(()));
    let mut sink = |text: &str| {
        if outcome.is_ok() {
            outcome = out.write_all(text.as_bytes());
        }
    };
    let mut p = Printer { sink: Some(&mut sink), ..Printer::new(ir, options, &names) };
    p.file();
    p.flush();
    outcome
}

/// Prints types and attributes that are each read back alone, but belong to one file.
#[derive(Default)]
pub(crate) struct Fragments {
    distinct_numbers: HashMap<u32, usize>,
    pub used_resources: Vec<Name>,
}

impl Fragments {
    /// Upstream numbers `distinct` from 0 in each fragment, and so loses which are the same. Ours start here, where
    /// the numbers hold for the whole file.
    const FIRST_DISTINCT: usize = 1 << 30;

    pub fn print(&mut self, cx: &Context, write: impl FnOnce(&mut Printer)) -> String {
        let (ir, names, options) = (Body::empty(cx), Names::default(), PrintOptions::default());
        let mut p = Printer::new(&ir, &options, &names);
        (p.first_distinct, p.distinct_numbers) = (Self::FIRST_DISTINCT, std::mem::take(&mut self.distinct_numbers));
        write(&mut p);
        self.distinct_numbers = p.distinct_numbers;
        self.used_resources.extend(p.used_resources);
        p.out
    }
}

impl Context {
    fn show_with(&self, write: impl FnOnce(&mut Printer)) -> String {
        let (ir, names) = (Body::empty(self), Names::default());
        let options = PrintOptions { elide_above: Some(100), ..PrintOptions::default() };
        let mut p = Printer::new(&ir, &options, &names);
        write(&mut p);
        p.out
    }

    /// A list of types as text, in parentheses.
    pub fn show_types(&self, types: &[Type]) -> String {
        self.show_with(|p| p.list("(", ")", types, |p, &ty| p.ty(ty)))
    }
}

impl Type {
    /// The type as text.
    pub fn show(self, cx: &Context) -> String {
        cx.show_with(|p| p.ty(self))
    }
}

impl Attr {
    /// The attribute as text, for a message: a large constant's data is left out.
    pub fn show(self, cx: &Context) -> String {
        cx.show_with(|p| p.attr(self))
    }
}

impl Op {
    /// The op as text, with its values named as in the whole body.
    pub fn show(self, ir: &Body) -> String {
        let (options, names) = (PrintOptions::default(), Names::of(ir, false));
        let mut p = Printer::new(ir, &options, &names);
        p.operation(self);
        p.out
    }
}

impl<'a> Printer<'a> {
    fn new(ir: &'a Body, options: &'a PrintOptions, names: &'a Names) -> Self {
        Self {
            ir,
            options,
            names,
            out: String::new(),
            sink: None,
            is_helper: false,
            indent: 0,
            default_dialect: "builtin",
            aliases: Aliases::default(),
            type_texts: HashMap::default(),
            first_distinct: 0,
            distinct_numbers: HashMap::default(),
            used_resources: Vec::new(),
        }
    }

    fn file(&mut self) {
        if !self.options.local_scope {
            self.find_aliases();
        }
        self.alias_definitions(false);
        self.operation(self.ir.root());
        self.text("\n");
        self.alias_definitions(true);
        self.resources();
    }

    fn flush(&mut self) {
        if !self.is_searching()
            && let Some(sink) = &mut self.sink
        {
            sink(&self.out);
            self.out.clear();
        }
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        // Most texts are a byte or two, for which a call of `memcpy` costs more than the copy.
        match *text.as_bytes() {
            [only @ ..0x80] => self.out.push(only.into()),
            _ => self.out.push_str(text),
        }
    }

    /// What `write!` calls.
    pub fn write_fmt(&mut self, arguments: std::fmt::Arguments) {
        _ = self.out.write_fmt(arguments);
    }

    pub fn integer(&mut self, value: i64) {
        self.text(itoa::Buffer::new().format(value));
    }

    #[inline]
    fn small_number(&mut self, number: u32) {
        itoa::Buffer::new().format(number).bytes().for_each(|digit| self.out.push((digit & 0x7F).into()));
    }

    /// An integer, or `?` for [`DYNAMIC`](crate::DYNAMIC).
    pub fn integer_or_dynamic(&mut self, value: i64) {
        if value == crate::DYNAMIC { self.text("?") } else { self.integer(value) }
    }

    /// Starts a line at the indentation of the op being printed.
    pub fn newline(&mut self) {
        self.text("\n");
        const SPACES: &str = "                                ";
        (0..self.indent / SPACES.len()).for_each(|_| self.text(SPACES));
        self.text(&SPACES[..self.indent % SPACES.len()]);
    }

    /// Runs `write` with lines starting one step further in.
    pub fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.indent += 2;
        write(self);
        self.indent -= 2;
    }

    /// Items with commas between.
    pub fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut item: impl FnMut(&mut Self, T)) {
        for (index, each) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            item(self, each);
        }
    }

    /// Items with commas between, in brackets.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        items: impl IntoIterator<Item = T>,
        item: impl FnMut(&mut Self, T),
    ) {
        self.text(open);
        self.separated(items, item);
        self.text(close);
    }

    /// A string in quotes, with escapes.
    pub fn string(&mut self, bytes: impl AsRef<[u8]>) {
        self.text("\"");
        for &byte in bytes.as_ref() {
            match byte {
                b'\\' => self.text("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte as char),
                _ => write!(self, "\\{byte:02X}"),
            }
        }
        self.text("\"");
    }

    pub fn keyword_or_string(&mut self, text: &str) {
        let is_keyword = text.bytes().next().is_some_and(starts_keyword) && text.bytes().all(is_keyword_byte);
        if is_keyword { self.text(text) } else { self.string(text) }
    }

    /// `@name`.
    pub fn symbol_name(&mut self, name: &str) {
        self.text("@");
        self.keyword_or_string(name);
    }
}
