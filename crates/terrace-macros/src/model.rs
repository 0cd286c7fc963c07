//! What a use of `dialect!` says.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Expr, ExprPath, Ident, LitStr};

pub struct Dialect {
    pub name: String,
    /// The doc and clauses of the dialect itself; `None` for a further part of one.
    pub declaration: Option<(String, Clauses)>,
    pub items: Vec<Item>,
}

pub enum Item {
    Op(Op),
    Type(Data),
    Attr(Data),
    Enum(Enum),
}

#[derive(Clone)]
pub struct Head {
    pub doc: String,
    /// The Rust type that views the item.
    pub view: Ident,
    pub mnemonic: Option<String>,
}

impl Head {
    /// The name of the item's static descriptor.
    pub fn descriptor(&self) -> Ident {
        format_ident!("DESCRIPTOR_{}", self.view)
    }
}

#[derive(Clone)]
pub struct Op {
    pub head: Head,
    pub variables: Vec<(Ident, ExprPath)>,
    pub operands: Vec<Group>,
    pub results: Vec<Group>,
    pub clauses: Clauses,
}

pub struct Data {
    pub head: Head,
    pub clauses: Clauses,
}

pub struct Enum {
    pub head: Head,
    pub is_flags: bool,
    /// Each case's keyword, Rust name and value.
    pub cases: Vec<(String, Ident, i64)>,
    pub clauses: Clauses,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

/// Operands or results.
#[derive(Clone)]
pub struct Group {
    pub name: String,
    pub arity: Arity,
    /// A constraint, a variable, a builtin type's keyword, `exactly`, or a function of a variable.
    pub rule: ExprPath,
    pub argument: Option<ExprPath>,
}

#[derive(Clone)]
pub struct AttrField {
    pub name: String,
    pub kind: syn::Type,
    pub optional: bool,
    pub default: Option<Expr>,
}

impl AttrField {
    pub fn is_unit(&self) -> bool {
        matches!(&self.kind, syn::Type::Path(kind) if kind.path.is_ident("Unit"))
    }

    pub fn is_required(&self) -> bool {
        !self.optional && !self.is_unit() && self.default.is_none()
    }

    pub fn descriptor(&self) -> TokenStream {
        let Self { name, kind, .. } = self;
        let make =
            self.default.as_ref().map(|value| quote!((|cx| <#kind as terrace_ir::kind::Kind>::make(cx, #value))));
        let presence = match (self.optional || self.is_unit(), make) {
            (false, None) => quote!(Required),
            (true, None) => quote!(Optional),
            (false, Some(make)) => quote!(Default #make),
            (true, Some(make)) => quote!(OptionalDefault #make),
        };
        quote!(terrace_ir::dialect::AttrField {
            name: #name,
            codec: &terrace_ir::kind::Codec::of::<#kind>(),
            presence: terrace_ir::dialect::Presence::#presence,
        })
    }
}

#[derive(Clone)]
pub struct RegionField {
    pub name: String,
    pub variadic: bool,
    pub blocks: Ident,
}

#[derive(Clone)]
pub struct SuccessorField {
    pub name: String,
    pub variadic: bool,
    /// The group of operands, and then the attribute that divides it.
    pub forwarded: Vec<Ident>,
}

/// What stands between an item's braces. Where a family and its member both give a single value, the last one counts.
#[derive(Clone, Default)]
pub struct Clauses {
    pub attrs: Vec<AttrField>,
    pub regions: Vec<RegionField>,
    pub successors: Vec<SuccessorField>,
    /// Each effect, and the field that it is on.
    pub effects: Option<Vec<(Ident, Option<Ident>)>>,
    pub paths: Vec<(String, ExprPath)>,
    pub extensions: Vec<Expr>,
    pub texts: Vec<(String, LitStr)>,
}

impl Clauses {
    pub fn list(&self, key: &str) -> Vec<&ExprPath> {
        self.paths.iter().filter(|clause| clause.0 == key).map(|clause| &clause.1).collect()
    }

    pub fn hook(&self, key: &str) -> Option<&ExprPath> {
        self.list(key).pop()
    }

    pub fn texts(&self, key: &str) -> Vec<&LitStr> {
        self.texts.iter().filter(|clause| clause.0 == key).map(|clause| &clause.1).collect()
    }

    pub fn text(&self, key: &str) -> Option<&LitStr> {
        self.texts(key).pop()
    }

    pub fn has_trait(&self, name: &str) -> bool {
        self.list("traits").iter().any(|path| path.path.is_ident(name))
    }

    /// The entries for `implements` and `extensions`. `view` boxes a view of a `handle`.
    pub fn extensions(&self, handle: TokenStream, view: TokenStream) -> Vec<TokenStream> {
        let implementations = self
            .list("implements")
            .into_iter()
            .map(|interface| quote!(&terrace_ir::dialect::Implementation::<#handle, dyn #interface> { 0: #view }));
        implementations.chain(self.extensions.iter().map(|entry| quote!(&#entry))).collect()
    }

    pub fn extend(&mut self, more: Clauses) {
        self.attrs.retain(|attr| more.attrs.iter().all(|newer| newer.name != attr.name));
        self.attrs.extend(more.attrs);
        self.regions.extend(more.regions);
        self.successors.extend(more.successors);
        self.effects = more.effects.or(self.effects.take());
        self.paths.extend(more.paths);
        self.extensions.extend(more.extensions);
        self.texts.extend(more.texts);
    }
}
