//! Writes a module of the `llvm` dialect as the text of LLVM IR.

mod attributes;
mod calls;
mod constants;
mod debug_info;
mod functions;
mod initializers;
mod instructions;
mod metadata;
#[cfg(feature = "gpu")]
mod nvvm;
mod parallel;
mod symbols;
mod types;

pub use constants::ElementData;

use crate::dialect::BlockTagAttr;
use bytes::Bytes;
use std::rc::Rc;
use terrace_ir::builtin::UnrealizedConversionCast;
use terrace_ir::prelude::*;

/// The alignment that the data of [`Exported::constants`] must be given.
pub const CONSTANT_ALIGNMENT: usize = 64;

#[derive(Clone, Default)]
pub struct ExportOptions {
    /// A constant global with more bytes of elements than this is only declared, and its data returned beside the text.
    pub external_above: Option<usize>,
    /// Keep to the spellings that LLVM 15 reads. Only hints to the optimizer are lost.
    pub is_portable: bool,
}

pub struct Exported {
    pub text: String,
    /// The name and the data of each constant that [`ExportOptions::external_above`] kept out of the text.
    pub constants: Vec<(String, Bytes)>,
}

/// The LLVM IR for a verified module. An op of any other dialect is an error.
pub fn export(module: &Body, options: &ExportOptions) -> Result<Exported> {
    check_is_lowered(module)?;
    let symbols = Symbols::of(module, module.root());
    let mut exporter = Exporter::new(module, options, &symbols);
    let text = exporter.module()?;
    Ok(Exported { text, constants: exporter.constants })
}

struct Exporter<'a> {
    cx: &'a Context,
    module: &'a Body,
    options: &'a ExportOptions,
    symbols: &'a Symbols,
    types: HashMap<Type, Rc<str>>,
    struct_names: HashSet<&'a str>,
    struct_definitions: String,
    /// The names of the intrinsics that have been called.
    intrinsics: HashSet<String>,
    /// A line for each of those that the module does not declare itself.
    declarations: Vec<String>,
    metadata: metadata::Nodes,
    debug_info: debug_info::DebugInfo,
    /// By function and tag. It is filled when first needed.
    tagged_blocks: Option<HashMap<(Name, BlockTagAttr), Block>>,
    constants: Vec<(String, Bytes)>,
}

impl<'a> Exporter<'a> {
    fn new(module: &'a Body, options: &'a ExportOptions, symbols: &'a Symbols) -> Self {
        Self {
            cx: module,
            module,
            options,
            symbols,
            types: HashMap::default(),
            struct_names: HashSet::default(),
            struct_definitions: String::new(),
            intrinsics: HashSet::default(),
            declarations: Vec::new(),
            metadata: metadata::Nodes::default(),
            debug_info: debug_info::DebugInfo::default(),
            tagged_blocks: None,
            constants: Vec::new(),
        }
    }
}

/// Refuses an op of any other dialect.
///
/// A cast is mostly the trace of another op that was not lowered, so that op is named first.
pub fn check_is_lowered(module: &Body) -> Result<()> {
    let mut bodies = module.bodies();
    bodies.retain(|ir| ir.dialects().any(|dialect| !crate::PLUGIN.dialects.contains(&dialect)));
    let ops = bodies.iter().flat_map(|&ir| ir.root().walk(ir).skip(1).map(move |op| (ir, op)));
    let foreign = ops.filter(|&(ir, op)| !crate::PLUGIN.dialects.contains(&op.def(ir).dialect));
    match foreign.min_by_key(|&(ir, op)| op.is::<UnrealizedConversionCast>(ir)) {
        None => Ok(()),
        Some((ir, op)) => {
            let pass =
                if op.is::<UnrealizedConversionCast>(ir) { "reconcile-unrealized-casts" } else { "convert-to-llvm" };
            let error = op.error(ir, "is not of the llvm dialect, and so has no counterpart in LLVM IR");
            Err(error.help(format!("lower it first, as with `terrace opt --{pass}`")))
        }
    }
}

/// Any bytes as a string of LLVM IR, in quotes.
fn quoted(bytes: impl AsRef<[u8]>) -> String {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    let mut text = String::from('"');
    for &byte in bytes.as_ref() {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => text.extend([b'\\', DIGITS[byte as usize >> 4], DIGITS[byte as usize & 15]].map(char::from)),
        }
    }
    text + "\""
}

/// A name after its sigil, in quotes if it needs them.
fn named(sigil: char, name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._".contains(&byte);
    match name.bytes().next().is_some_and(|first| !first.is_ascii_digit()) && name.bytes().all(is_plain) {
        true => format!("{sigil}{name}"),
        false => format!("{sigil}{}", quoted(name)),
    }
}

/// The texts with commas between.
fn joined(items: impl IntoIterator<Item = Result<String>>) -> Result<String> {
    let mut items = items.into_iter();
    let first = items.next().transpose()?.unwrap_or_default();
    items.try_fold(first, |text, item| Ok(text + ", " + &item?))
}

/// An inherent attribute by its name, for those that several ops have.
fn inherent<'a, K: Kind>(ir: &'a Body, op: Op, name: &str) -> Option<K::Value<'a>> {
    op.value_of::<K>(ir, Field::Attr(op.def(ir).slot_named(name)? as u8))
}

/// The words, each after a space, for those of the unit attributes that the op has.
fn flags(ir: &Body, op: Op, words: &[(&str, &str)]) -> String {
    words
        .iter()
        .filter(|(name, _)| inherent::<Unit>(ir, op, name).is_some())
        .flat_map(|&(_, word)| [" ", word])
        .collect()
}
