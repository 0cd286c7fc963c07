//! A type's or an attribute's descriptor and view.

use crate::format::{self, Field, Sort};
use crate::model::{AttrField, Clauses, Data, Head};
use crate::{names, view};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Handle {
    Type,
    Attr,
}

impl Handle {
    fn path(self) -> TokenStream {
        if self == Handle::Type { quote!(terrace_ir::Type) } else { quote!(terrace_ir::Attr) }
    }
}

pub fn expand(data: &Data, handle: Handle) -> Result<TokenStream> {
    let Data { head: head @ Head { doc, view, .. }, clauses } = data;
    let (path, descriptor) = (handle.path(), head.descriptor());
    let wrap = quote!(#view { handle });
    let mut hooks = TokenStream::new();
    for key in ["verify", "alias", "typed"] {
        let field = names::method(key);
        hooks.extend(
            clauses
                .hook(key)
                .map(|hook| quote!(#field: Some(|handle, cx| #hook(::core::convert::From::from(#wrap), cx)),)),
        );
    }
    let extensions = clauses.extensions(path.clone(), quote!(|handle| Box::new(#wrap)));
    hooks.extend(quote!(extensions: &[#(#extensions),*],));
    let syntax = match clauses.hook("parse").zip(clauses.hook("print")) {
        Some((parse, print)) => {
            quote!(Custom(|p| #parse(p).map(::core::convert::From::from), |handle, p| #print(::core::convert::From::from(#wrap), p)))
        }
        None => syntax(clauses, clauses.attrs.iter().map(|param| (&param.name, param.is_unit())), "")?,
    };
    let definition =
        definition(head, handle, clauses, clauses.attrs.iter().map(AttrField::descriptor).collect(), syntax, hooks);

    let accessors = clauses.attrs.iter().enumerate().map(|(index, param)| {
        let read = |kind: &syn::Type| quote!(terrace_ir::dialect::AttrField::read::<#kind>(cx, self.handle.params(cx)[#index]));
        let (method, (ty, body)) = (names::method(&param.name), view::attr_value(param, read));
        quote!(#[inline] pub fn #method<'a>(self, cx: &'a terrace_ir::Context) -> #ty { #body })
    });
    let (parameters, values): (Vec<_>, Vec<_>) = (clauses.attrs.iter())
        .map(|param| {
            let name = names::method(&param.name);
            let (ty, make) = view::attr_input(param, &name, quote!(cx), param.optional && param.default.is_none());
            (quote!(#name: #ty), make)
        })
        .unzip();
    let summary = format!("a '{}'", head.mnemonic.as_deref().unwrap_or_default());
    let (view_trait, as_field) = match handle {
        Handle::Type => (
            quote!(TypeView),
            quote! {
                /// Accepts the type of this name.
                #[allow(non_upper_case_globals, dead_code)]
                pub const #view: terrace_ir::dialect::Constraint = terrace_ir::dialect::Constraint {
                    summary: #summary,
                    accepts: |ty, cx| ty.is::<#view>(cx),
                    dialect_type: Some(<#view as terrace_ir::dialect::TypeView>::def),
                };
            },
        ),
        Handle::Attr => (
            quote!(AttrView),
            quote! {
                impl terrace_ir::kind::Kind for #view {
                    type Value<'a> = Self;
                    const SUMMARY: &'static str = #summary;
                    fn read(cx: &terrace_ir::Context, attr: #path) -> Option<Self> { attr.cast(cx) }
                    fn make(_: &terrace_ir::Context, view: Self) -> #path { view.handle }
                    fn parse(p: &mut terrace_ir::text::Parser) -> terrace_ir::Result<#path> { p.short_attr(&#descriptor) }
                    fn print(p: &mut terrace_ir::text::Printer, attr: #path) { p.short_attr(attr) }
                }
            },
        ),
    };
    Ok(quote! {
        #definition

        #[doc = #doc]
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct #view { handle: #path }

        impl ::core::ops::Deref for #view {
            type Target = #path;
            #[inline]
            fn deref(&self) -> &#path { &self.handle }
        }

        impl From<#view> for #path {
            #[inline]
            fn from(view: #view) -> Self { view.handle }
        }

        impl terrace_ir::dialect::#view_trait for #view {
            #[inline]
            fn def() -> &'static terrace_ir::dialect::DataDef<#path> { &#descriptor }
            #[inline]
            fn wrap(handle: #path) -> Self { Self { handle } }
        }

        #[allow(dead_code, clippy::all)]
        impl #view {
            #[inline]
            pub fn new(cx: &terrace_ir::Context, #(#parameters),*) -> Self {
                Self { handle: #descriptor.instance(cx, &[#(#values),*]) }
            }

            #(#accessors)*
        }

        #as_field
    })
}

/// The `DataSyntax` variant for the item's format, or for `default` if it gives none.
pub fn syntax<'a>(
    clauses: &Clauses,
    params: impl Iterator<Item = (&'a String, bool)>,
    default: &str,
) -> Result<TokenStream> {
    let text =
        clauses.text("format").cloned().unwrap_or_else(|| syn::LitStr::new(default, proc_macro2::Span::call_site()));
    let elements = format::compile(&text, &Field::numbered(Sort::Attr, params).collect::<Vec<_>>(), false)?.elements;
    Ok(quote!(Format(#elements)))
}

pub fn definition(
    head: &Head,
    handle: Handle,
    clauses: &Clauses,
    params: Vec<TokenStream>,
    syntax: TokenStream,
    hooks: TokenStream,
) -> TokenStream {
    let (Head { doc, mnemonic, .. }, path, descriptor) = (head, handle.path(), head.descriptor());
    let alias = clauses.text("alias").map(|stem| quote!(alias: Some(|_, _| Some(#stem.into())),));
    quote! {
        #[allow(non_upper_case_globals, clippy::all)]
        static #descriptor: terrace_ir::dialect::DataDef<#path> = terrace_ir::dialect::DataDef {
            name: #mnemonic,
            doc: #doc,
            params: &[#(#params),*],
            syntax: terrace_ir::dialect::DataSyntax::#syntax,
            #alias
            #hooks
            ..terrace_ir::dialect::DataDef::blank(&DIALECT)
        };
    }
}
