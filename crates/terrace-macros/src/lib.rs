//! The `dialect!` macro of terrace.

#![forbid(unsafe_code)]

mod data;
mod enums;
mod format;
mod model;
mod names;
mod op;
mod read;
mod view;

use model::{Dialect, Item};
use proc_macro2::TokenStream;
use quote::quote;

/// Declares a dialect's ops, types, attributes and enums.
///
/// It expands to static descriptors, which one engine reads to parse, print, verify and build, and to a thin typed view
/// of each item. `docs/dialects.md` describes the language.
#[proc_macro]
pub fn dialect(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    syn::parse::<Dialect>(input)
        .and_then(|dialect| expand(&dialect))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

fn expand(dialect: &Dialect) -> syn::Result<TokenStream> {
    let mut out = TokenStream::new();
    let (mut ops, mut types, mut attrs) = (Vec::new(), Vec::new(), Vec::new());
    for item in &dialect.items {
        let (tokens, list, head) = match item {
            Item::Op(op) => (op::expand(&dialect.name, op)?, &mut ops, &op.head),
            Item::Type(data) => (data::expand(data, data::Handle::Type)?, &mut types, &data.head),
            Item::Attr(data) => (data::expand(data, data::Handle::Attr)?, &mut attrs, &data.head),
            Item::Enum(declared) => (enums::expand(declared)?, &mut attrs, &declared.head),
        };
        out.extend(tokens);
        list.extend(head.mnemonic.clone().map(|mnemonic| (mnemonic, head.descriptor())));
    }
    let [ops, types, attrs] = [ops, types, attrs].map(|mut list| {
        list.sort();
        let descriptors = list.into_iter().map(|entry| entry.1);
        quote!(&[#(&#descriptors),*])
    });
    out.extend(quote! {
        pub(crate) static PART: terrace_ir::dialect::Part = terrace_ir::dialect::Part { ops: #ops, types: #types, attrs: #attrs };
    });
    if let Some((doc, clauses)) = &dialect.declaration {
        let (name, parts) = (&dialect.name, clauses.list("parts"));
        let materialize = clauses.hook("materialize").map(|path| quote!(materialize: Some(#path),));
        let extensions = clauses.extensions(quote!(()), quote!(|()| Box::new(Dialect)));
        out.extend(quote! {
            #[doc = #doc]
            #[allow(clippy::needless_update)]
            pub static DIALECT: terrace_ir::dialect::DialectDef = terrace_ir::dialect::DialectDef {
                name: #name,
                doc: #doc,
                parts: &[&PART, #(&#parts::PART),*],
                #materialize
                extensions: &[#(#extensions),*],
                ..terrace_ir::dialect::DialectDef::BLANK
            };
        });
        if !extensions.is_empty() {
            out.extend(quote! {
                /// What the dialect's own interfaces are implemented for.
                pub struct Dialect;
            });
        }
    }
    Ok(out)
}
