//! Rust functions whose bodies are MLIR: see [`mlir!`].

#![forbid(unsafe_code)]

mod assembly;
mod signature;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use signature::{Output, Parameter};
use std::hash::{DefaultHasher, Hash, Hasher};
use syn::parse::{Parse, ParseStream};
use terrace_driver::Snippet;

/// Defines functions whose bodies are MLIR, which is checked and compiled when the crate is built.
///
/// ```ignore
/// terrace_inline::mlir! {
///     pub fn fill(value: f32, out: &mut [f32]) {
///         unsafe { r"
///             linalg.fill ins(%value : f32) outs(%out : memref<?xf32>)
///             return
///         " }
///     }
/// }
/// ```
///
/// | in Rust | in MLIR |
/// | --- | --- |
/// | `bool`, `i8` to `i64`, `u8` to `u64`, `f32`, `f64` | `i1`, the signless integer, the float |
/// | `usize`, `isize` | `index` |
/// | `&[T]`, `&mut [T]` | `memref<?xT>` |
/// | `&[[T; 4]]`, `&[T; 8]`, and so on | `memref<?x4xT>`, `memref<8xT>` |
///
/// A function returns nothing, a scalar or a tuple of scalars, perhaps in a `Result` whose error is made from a `String`.
/// A failed `cf.assert` is that error, and otherwise a panic.
///
/// The body is `unsafe` as `asm!` is: its author promises that it stays in bounds, and writes only to what is `&mut`.
///
/// Building needs libLLVM 22, and the result does not. The targets are x86-64 and AArch64 on Linux.
#[proc_macro]
pub fn mlir(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let expand = |functions: Functions| functions.0.iter().map(Function::expand).collect::<syn::Result<TokenStream>>();
    syn::parse(input).and_then(expand).unwrap_or_else(syn::Error::into_compile_error).into()
}

struct Functions(Vec<Function>);

struct Function {
    attrs: Vec<syn::Attribute>,
    visibility: syn::Visibility,
    signature: syn::Signature,
    body: syn::LitStr,
}

impl Parse for Functions {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut functions = Vec::new();
        while !input.is_empty() {
            let (attrs, visibility, signature) =
                (input.call(syn::Attribute::parse_outer)?, input.parse()?, input.parse()?);
            let (outer, inner);
            syn::braced!(outer in input);
            outer.parse::<syn::Token![unsafe]>()?;
            syn::braced!(inner in outer);
            functions.push(Function { attrs, visibility, signature, body: inner.parse()? });
        }
        Ok(Self(functions))
    }
}

impl Function {
    fn expand(&self) -> syn::Result<TokenStream> {
        let Self { attrs, visibility, signature, body } = self;
        let parameters = signature.inputs.iter().map(Parameter::of).collect::<syn::Result<Vec<_>>>()?;
        let output = Output::of(&signature.output)?;
        let (place, symbol) = (body.span().unwrap(), self.symbol());
        let arguments: Vec<&str> = parameters.iter().map(|parameter| parameter.mlir.as_str()).collect();
        let snippet = Snippet::body(&body.value(), &arguments, &output.mlir).at(&place.file(), place.line() as u32);
        let code = assembly::for_each_machine(&snippet, &symbol).map_err(|text| syn::Error::new(body.span(), text))?;

        let (function, last_error) = (format_ident!("{symbol}"), format_ident!("{symbol}_last_error"));
        let (types, values): (Vec<_>, Vec<_>) = parameters.into_iter().flat_map(|parameter| parameter.passed).unzip();
        let (declaration, call) = output.call(&function, &types, &values);
        let ending = if output.is_result {
            quote!(failure.map_or(::core::result::Result::Ok(results), |text| ::core::result::Result::Err(text.into())))
        } else {
            quote!(failure.map_or(results, |text| ::core::panic!("{text}")))
        };
        Ok(quote! {
            #(#attrs)*
            #[allow(unsafe_code)]
            #visibility #signature {
                mod code { #code }
                unsafe extern "C" {
                    #declaration;
                    fn #last_error() -> *const ::core::ffi::c_char;
                }
                let (results, failure) = unsafe { (#call, #last_error()) };
                let failure = (!failure.is_null())
                    .then(|| unsafe { ::core::ffi::CStr::from_ptr(failure) }.to_string_lossy().into_owned());
                #ending
            }
        })
    }

    /// A name that no other function of any crate has.
    fn symbol(&self) -> String {
        let (mut hasher, name) = (DefaultHasher::new(), self.signature.ident.span().unwrap());
        let package = ["CARGO_CRATE_NAME", "CARGO_PKG_VERSION"].map(|variable| std::env::var(variable).ok());
        let signature = &self.signature;
        (package, name.file(), name.line(), name.column(), quote!(#signature).to_string(), self.body.value())
            .hash(&mut hasher);
        format!("terrace_inline_{:016x}", hasher.finish())
    }
}
