//! What a dialect's types, attributes and enums declare.

use super::descriptor::identity_by_address;
use super::{AttrField, DialectDef, Element, Extensions, ParseData, Presence};
use crate::kind::Kind;
use crate::text::{Parser, Printer};
use crate::{Attr, AttrData, Context, Result, Type, TypeData, ensure, error};

/// The identity of a dialect's type or attribute, whose handle is `H`.
pub struct DataDef<H: 'static> {
    /// Without the dialect's.
    pub name: &'static str,
    pub dialect: &'static DialectDef,
    pub doc: &'static str,
    pub params: &'static [AttrField],
    pub syntax: DataSyntax<H>,
    pub verify: Option<fn(H, &Context) -> Result<()>>,
    /// The stem of the alias under which it is printed, if it is.
    pub alias: Option<fn(H, &Context) -> Option<String>>,
    /// The type of an attribute that has one.
    pub typed: Option<fn(H, &Context) -> Type>,
    pub extensions: Extensions,
}

pub type TypeDef = DataDef<Type>;
pub type AttrDef = DataDef<Attr>;

identity_by_address!(DataDef<H>, H);

/// Under an attribute's `extensions`: checks the shape of a tensor that has it as its encoding.
pub struct TensorEncoding(pub fn(Attr, &Context, &[i64]) -> Result<()>);

pub enum DataSyntax<H> {
    Format(&'static [Element]),
    Custom(ParseData<H>, fn(H, &mut Printer)),
}

impl<H> DataDef<H> {
    pub const fn blank(dialect: &'static DialectDef) -> Self {
        let syntax = DataSyntax::Format(&[]);
        Self {
            name: "",
            dialect,
            doc: "",
            params: &[],
            syntax,
            verify: None,
            alias: None,
            typed: None,
            extensions: &[],
        }
    }

    fn with_defaults(&self, cx: &Context, params: &[Option<Attr>]) -> Box<[Option<Attr>]> {
        self.params.iter().zip(params).map(|(field, param)| field.or_default(cx, *param)).collect()
    }

    /// Checks the parameters, and then what they make.
    pub fn check(&self, cx: &Context, handle: H, params: &[Option<Attr>]) -> Result<()> {
        for (field, param) in self.params.iter().zip(params) {
            match param {
                Some(param) => {
                    ensure!((field.codec.accepts)(cx, *param), "'{}' must be {}", field.name, field.codec.summary)
                }
                None => {
                    ensure!(!matches!(field.presence, Presence::Required), "the parameter '{}' is missing", field.name)
                }
            }
        }
        self.verify.map_or(Ok(()), |verify| verify(handle, cx))
    }
}

impl TypeDef {
    pub fn instance(&'static self, cx: &Context, params: &[Option<Attr>]) -> Type {
        Type::new(cx, TypeData::Dialect { def: self, params: self.with_defaults(cx, params) })
    }
}

impl AttrDef {
    pub fn instance(&'static self, cx: &Context, params: &[Option<Attr>]) -> Attr {
        Attr::new(cx, AttrData::Dialect { def: self, params: self.with_defaults(cx, params) })
    }
}

/// A [`Type`] that is known to be one of a dialect's, with a method for each parameter.
pub trait TypeView: Copy + 'static {
    fn def() -> &'static TypeDef;

    /// Views `ty` without checking its kind; [`Type::cast`] checks.
    fn wrap(ty: Type) -> Self;
}

/// An [`Attr`] that is known to be one of a dialect's, with a method for each parameter.
pub trait AttrView: Copy + 'static {
    fn def() -> &'static AttrDef;

    /// Views `attr` without checking its kind; [`Attr::cast`] checks.
    fn wrap(attr: Attr) -> Self;
}

/// The keywords of an enum, or of a set of flags.
pub struct EnumDef {
    pub cases: &'static [(&'static str, i64)],
    /// What stands between two flags; `None` for an enum.
    pub separator: Option<&'static str>,
    /// The type of the integer that holds the value.
    pub storage: Type,
}

impl EnumDef {
    pub fn read(&self, cx: &Context, attr: Attr) -> Option<i64> {
        let value = attr.as_i64(cx).filter(|_| attr.ty(cx) == Some(self.storage))?;
        let known = match self.separator {
            Some(_) => value & !self.cases.iter().fold(0, |all, case| all | case.1) == 0,
            None => self.cases.iter().any(|case| case.1 == value),
        };
        known.then_some(value)
    }

    pub fn make(&self, cx: &Context, value: i64) -> Attr {
        Attr::int(cx, self.storage, value)
    }

    pub fn value_of(&self, keyword: &str) -> Option<i64> {
        self.cases.iter().find(|case| case.0 == keyword).map(|case| case.1)
    }

    pub fn parse(&self, p: &mut Parser) -> Result<Attr> {
        let mut value = 0;
        loop {
            let loc = p.here();
            let case = p.keyword_or_string().ok().and_then(|keyword| self.value_of(&keyword));
            value |= case.ok_or_else(|| {
                let keywords: Vec<_> = self.cases.iter().map(|case| case.0).collect();
                error!("expected one of: {}", keywords.join(", ")).at(loc)
            })?;
            if !self.separator.is_some_and(|separator| p.eat(separator.trim())) {
                return Ok(self.make(p.cx, value));
            }
        }
    }

    /// The keywords for `value`. A flag that stands for several is preferred to them.
    pub fn spell(&self, value: i64) -> String {
        if let Some(case) = self.cases.iter().find(|case| case.1 == value) {
            return case.0.into();
        }
        let (groups, bits): (Vec<_>, Vec<_>) = self.cases.iter().partition(|case| case.1.count_ones() > 1);
        let (mut left, mut keywords) = (value, Vec::new());
        for &(keyword, flags) in groups.into_iter().chain(bits) {
            if flags != 0 && left & flags == flags {
                left &= !flags;
                keywords.push(keyword);
            }
        }
        keywords.join(self.separator.unwrap_or_default())
    }

    pub fn print(&self, p: &mut Printer, attr: Attr) {
        let spelling = self.spell(attr.as_i64(p.ir).unwrap_or_default());
        if self.separator.is_some() { p.text(&spelling) } else { p.keyword_or_string(&spelling) }
    }
}

impl AttrField {
    /// The value of a parameter of a type or attribute.
    pub fn read<K: Kind>(cx: &Context, param: Option<Attr>) -> Option<K::Value<'_>> {
        K::read(cx, param?)
    }
}
