//! Enums and sets of flags. One with a mnemonic is stored as an attribute of the dialect, and one without as an integer.

use crate::data::{self, Handle};
use crate::model::{Enum, Head};
use crate::op;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Result};

pub fn expand(declared: &Enum) -> Result<TokenStream> {
    let Enum { head: head @ Head { view, .. }, cases, clauses, .. } = declared;
    let (keywords, values): (Vec<_>, Vec<_>) = cases.iter().map(|case| (&case.0, case.2)).unzip();
    let storage = match clauses.hook("storage") {
        Some(storage) => {
            op::builtin_type(storage).ok_or_else(|| Error::new_spanned(storage, "expected an integer type"))?
        }
        None => syn::parse_quote!(I64),
    };
    let separator = match clauses.text("separator") {
        Some(separator) => quote!(Some(#separator)),
        None if declared.is_flags => quote!(Some(", ")),
        None => quote!(None),
    };
    let summary = format!("one of: {}", keywords.iter().map(|keyword| keyword.as_str()).collect::<Vec<_>>().join(", "));
    let (rust_type, descriptor) =
        (if declared.is_flags { flags(declared) } else { enumeration(declared) }, head.descriptor());
    let (attr, cx) = (quote!(terrace_ir::Attr), quote!(terrace_ir::Context));
    let (definition, read, make, parse, print) = if head.mnemonic.is_some() {
        let param = quote!(terrace_ir::dialect::AttrField {
            name: "value",
            codec: &terrace_ir::kind::Codec {
                summary: #summary,
                accepts: |cx, attr| #view::CASES.read(cx, attr).is_some(),
                parse: |p| #view::CASES.parse(p),
                print: |p, attr| #view::CASES.print(p, attr),
            },
            presence: terrace_ir::dialect::Presence::Required,
        });
        let syntax = data::syntax(clauses, [(&"value".to_string(), false)].into_iter(), "`<` $value `>`")?;
        (
            data::definition(head, Handle::Attr, clauses, vec![param], syntax, quote!()),
            quote!(match attr.data(cx) {
                terrace_ir::AttrData::Dialect { def, params } if *def == &#descriptor => params[0]?.as_i64(cx),
                _ => None,
            }),
            quote!(#descriptor.instance(cx, &[Some(Self::CASES.make(cx, case.value()))])),
            quote!(p.short_attr(&#descriptor)),
            quote!(p.short_attr(attr)),
        )
    } else {
        let (read, make) = (quote!(Self::CASES.read(cx, attr)), quote!(Self::CASES.make(cx, case.value())));
        (quote!(), read, make, quote!(Self::CASES.parse(p)), quote!(Self::CASES.print(p, attr)))
    };
    Ok(quote! {
        #rust_type
        #definition

        #[allow(dead_code)]
        impl #view {
            pub const CASES: terrace_ir::dialect::EnumDef = terrace_ir::dialect::EnumDef {
                cases: &[#((#keywords, #values)),*],
                separator: #separator,
                storage: terrace_ir::Type::#storage,
            };

            pub fn from_keyword(keyword: &str) -> Option<Self> {
                Self::from_value(Self::CASES.value_of(keyword)?)
            }
        }

        impl ::core::fmt::Display for #view {
            fn fmt(&self, f: &mut ::core::fmt::Formatter) -> ::core::fmt::Result {
                f.write_str(&Self::CASES.spell(self.value()))
            }
        }

        impl terrace_ir::kind::Kind for #view {
            type Value<'a> = Self;
            const SUMMARY: &'static str = #summary;
            fn read(cx: &#cx, attr: #attr) -> Option<Self> { Self::from_value(#read?) }
            fn make(cx: &#cx, case: Self) -> #attr { #make }
            fn parse(p: &mut terrace_ir::text::Parser) -> terrace_ir::Result<#attr> { #parse }
            fn print(p: &mut terrace_ir::text::Printer, attr: #attr) { #print }
        }
    })
}

fn enumeration(Enum { head: Head { doc, view, .. }, cases, .. }: &Enum) -> TokenStream {
    let (names, values): (Vec<_>, Vec<_>) = cases.iter().map(|case| (&case.1, case.2)).unzip();
    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(i64)]
        pub enum #view { #(#names = #values),* }

        impl #view {
            pub fn value(self) -> i64 { self as i64 }

            pub fn from_value(value: i64) -> Option<Self> {
                match value {
                    #(#values => Some(Self::#names),)*
                    _ => None,
                }
            }
        }
    }
}

fn flags(Enum { head: Head { doc, view, .. }, cases, .. }: &Enum) -> TokenStream {
    let (names, values): (Vec<_>, Vec<_>) = cases.iter().map(|case| (&case.1, case.2)).unzip();
    let unknown = !values.iter().fold(0, |all, value| all | value);
    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
        pub struct #view(i64);

        #[allow(dead_code)]
        impl #view {
            #(pub const #names: Self = Self(#values);)*

            pub fn value(self) -> i64 { self.0 }

            pub fn from_value(value: i64) -> Option<Self> { (value & #unknown == 0).then_some(Self(value)) }

            pub fn contains(self, flags: Self) -> bool { self.0 & flags.0 == flags.0 }
        }

        impl ::core::ops::BitOr for #view {
            type Output = Self;
            fn bitor(self, other: Self) -> Self { Self(self.0 | other.0) }
        }

        impl ::core::ops::BitAnd for #view {
            type Output = Self;
            fn bitand(self, other: Self) -> Self { Self(self.0 & other.0) }
        }
    }
}
