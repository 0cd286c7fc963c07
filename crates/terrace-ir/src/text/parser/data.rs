//! The types and attributes of dialects, and aliases.

use super::{Draft, Parser};
use crate::dialect::{AttrDef, DataDef, DataSyntax, DialectDef, TypeDef};
use crate::{Attr, AttrData, Context, Diagnostic, Name, Result, Type, TypeData, error};

/// What `#name…` or `!name…` turns out to be.
enum Spelled<'a> {
    Alias(&'a str),
    /// Of a known dialect. Its mnemonic has been read, and `closing` says whether a `>` must follow its parameters.
    Known {
        dialect: &'static DialectDef,
        mnemonic: &'a str,
        closing: bool,
    },
    Unknown {
        dialect: Name,
        text: Name,
    },
}

/// What differs between reading a type and reading an attribute.
trait Handle: Copy + 'static {
    fn instance(def: &'static DataDef<Self>, cx: &Context, params: &[Option<Attr>]) -> Self;
    fn parameters(self, cx: &Context) -> &[Option<Attr>];
}

impl Handle for Type {
    fn instance(def: &'static TypeDef, cx: &Context, params: &[Option<Attr>]) -> Self {
        def.instance(cx, params)
    }

    fn parameters(self, cx: &Context) -> &[Option<Attr>] {
        self.params(cx)
    }
}

impl Handle for Attr {
    fn instance(def: &'static AttrDef, cx: &Context, params: &[Option<Attr>]) -> Self {
        def.instance(cx, params)
    }

    fn parameters(self, cx: &Context) -> &[Option<Attr>] {
        self.params(cx)
    }
}

impl<'a> Parser<'a> {
    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        match self.spelled(b'!')? {
            Spelled::Alias(name) => {
                self.type_aliases.get(name).copied().ok_or_else(|| error!("the alias !{name} is not defined"))
            }
            Spelled::Known { dialect, mnemonic, closing } => {
                self.known(dialect, dialect.types().collect(), mnemonic, closing)
            }
            Spelled::Unknown { dialect, text } => Ok(Type::new(self.cx, TypeData::Opaque { dialect, text })),
        }
    }

    pub(super) fn dialect_attr(&mut self, known_type: Option<Type>) -> Result<Attr> {
        match self.spelled(b'#')? {
            Spelled::Alias(name) => {
                self.attr_aliases.get(name).copied().ok_or_else(|| error!("the alias #{name} is not defined"))
            }
            Spelled::Known { dialect, mnemonic, closing } => {
                let attr = self.known(dialect, dialect.attrs().collect(), mnemonic, closing)?;
                // Its parameters tell its type, so one that is written after it only repeats that.
                if attr.ty(self.cx).is_some() {
                    self.type_suffix(known_type)?;
                }
                Ok(attr)
            }
            Spelled::Unknown { dialect, text } => {
                let ty = self.type_suffix(known_type)?.unwrap_or(Type::NONE);
                Ok(Attr::new(self.cx, AttrData::Opaque { dialect, text, ty }))
            }
        }
    }

    /// A type of the given kind, with or without its `!dialect.name`.
    pub fn short_type(&mut self, def: &'static TypeDef) -> Result<Type> {
        if self.at("!") { self.ty() } else { self.parameters(def) }
    }

    /// An attribute of the given kind, with or without its `#dialect.name`.
    pub fn short_attr(&mut self, def: &'static AttrDef) -> Result<Attr> {
        if self.at("#") { self.attr() } else { self.parameters(def) }
    }

    /// The text from a `<` to its `>`, with both.
    pub fn bracketed(&mut self) -> Result<&'a str> {
        if self.at("<") { Ok(self.advance(self.bracketed_length()?)) } else { Err(self.expected("'<'")) }
    }

    fn spelled(&mut self, prefix: u8) -> Result<Spelled<'a>> {
        let name = self.prefixed_name(prefix, "a name")?;
        let bracketed = self.position == self.previous_end && self.at("<");
        let (dialect, mnemonic) = match name.split_once('.') {
            Some((dialect, mnemonic)) => (dialect, Some(mnemonic)),
            None if bracketed => (name, None),
            None => return Ok(Spelled::Alias(name)),
        };
        let known = self.registry.dialect(dialect);
        if let Some(dialect) = known.filter(|dialect| !dialect.is_advisory()) {
            let closing = mnemonic.is_none() && self.eat("<");
            return Ok(Spelled::Known { dialect, mnemonic: mnemonic.map_or_else(|| self.keyword(), Ok)?, closing });
        }
        if known.is_none() {
            self.check_unknown_dialect(dialect)?;
        }
        let body = if bracketed { self.bracketed()? } else { "" };
        let text = mnemonic
            .map_or_else(|| body[1..body.len() - 1].trim_start().to_string(), |mnemonic| format!("{mnemonic}{body}"));
        Ok(Spelled::Unknown { dialect: Name::new(self.cx, dialect), text: Name::new(self.cx, &text) })
    }

    pub(super) fn check_unknown_dialect(&self, dialect: &str) -> Result<()> {
        if self.allow_unregistered {
            return Ok(());
        }
        Err(self.unknown_dialect(
            dialect,
            "--allow-unregistered-dialect keeps what unknown dialects spell, without checking it",
        ))
    }

    pub(super) fn unknown_dialect(&self, dialect: &str, help: &str) -> Diagnostic {
        let known = self.registry.dialects().iter().map(|known| known.name);
        error!("there is no dialect '{dialect}'").help(help).suggest(dialect, known)
    }

    fn known<H: Handle>(
        &mut self,
        dialect: &DialectDef,
        defs: Vec<&'static DataDef<H>>,
        mnemonic: &str,
        closing: bool,
    ) -> Result<H> {
        let Some(def) = defs.iter().find(|def| def.name == mnemonic) else {
            return Err(error!("the dialect '{}' has no '{mnemonic}'", dialect.name)
                .suggest(mnemonic, defs.iter().map(|def| def.name)));
        };
        let handle = self.parameters(def)?;
        if closing {
            self.expect(">")?;
        }
        Ok(handle)
    }

    fn parameters<H: Handle>(&mut self, def: &'static DataDef<H>) -> Result<H> {
        let loc = self.here();
        let handle = self.nested(|p| match def.syntax {
            DataSyntax::Custom(parse, _) => parse(p),
            DataSyntax::Format(elements) => {
                let mut draft = Draft::of_params(def.params, loc);
                p.elements_of_format(&mut draft, elements)?;
                Ok(H::instance(def, p.cx, &draft.state.slots))
            }
        });
        let checked = handle.and_then(|handle| def.check(self.cx, handle, handle.parameters(self.cx)).map(|()| handle));
        checked.map_err(|error| error.at(loc))
    }
}
