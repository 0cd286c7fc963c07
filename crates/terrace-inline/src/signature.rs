//! Rust's types as MLIR's, and how values of them are passed.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Error, Expr, FnArg, GenericArgument, Lit, Pat, PathArguments, Result, ReturnType, Type};

pub struct Parameter {
    /// As in `%x: f32`.
    pub mlir: String,
    /// The type and the value of each C argument that stands for it.
    pub passed: Vec<(TokenStream, TokenStream)>,
}

impl Parameter {
    pub fn of(argument: &FnArg) -> Result<Self> {
        let (FnArg::Typed(typed), Some(name)) = (argument, name_of(argument)) else {
            return Err(Error::new_spanned(argument, "a parameter needs a plain name, for its value in MLIR"));
        };
        let (ty, value) = (&*typed.ty, name.unraw());
        let Type::Reference(reference) = ty else {
            return Ok(Self { mlir: format!("%{value}: {}", scalar(ty)?), passed: vec![(quote!(#ty), quote!(#name))] });
        };
        // A size is `None` where it is the slice's length.
        let (mut element, mut sizes) = (&*reference.elem, Vec::new());
        if let Type::Slice(slice) = element {
            sizes.push(None);
            element = &slice.elem;
        }
        while let Type::Array(array) = element {
            let Expr::Lit(syn::ExprLit { lit: Lit::Int(size), .. }) = &array.len else {
                return Err(Error::new_spanned(&array.len, "the length of an array must be a number"));
            };
            sizes.push(Some(size.base10_parse::<usize>()?));
            element = &array.elem;
        }
        let shape: String = sizes.iter().map(|size| size.map_or("?x".into(), |size| format!("{size}x"))).collect();
        let data = if reference.mutability.is_some() { quote!(&raw mut *#name) } else { quote!(&raw const *#name) };
        let pointer = (quote!(*const u8), quote!((#data) as *const u8));
        let strides = (1..=sizes.len()).map(|inner| Some(sizes[inner..].iter().flatten().product()));
        let numbers = [Some(0)].into_iter().chain(sizes.iter().copied()).chain(strides);
        let numbers =
            numbers.map(|number| (quote!(usize), number.map_or(quote!(#name.len()), |number| quote!(#number))));
        let passed = [pointer.clone(), pointer].into_iter().chain(numbers).collect();
        Ok(Self { mlir: format!("%{value}: memref<{shape}{}>", scalar(element)?), passed })
    }
}

fn name_of(argument: &FnArg) -> Option<&Ident> {
    match argument {
        FnArg::Typed(typed) if let Pat::Ident(pattern) = &*typed.pat => Some(&pattern.ident),
        _ => None,
    }
}

fn scalar(ty: &Type) -> Result<&'static str> {
    Ok(match quote!(#ty).to_string().as_str() {
        "bool" => "i1",
        "i8" | "u8" => "i8",
        "i16" | "u16" => "i16",
        "i32" | "u32" => "i32",
        "i64" | "u64" => "i64",
        "isize" | "usize" => "index",
        "f32" => "f32",
        "f64" => "f64",
        _ => return Err(Error::new_spanned(ty, "this is no bool, integer of up to 64 bits, f32 or f64")),
    })
}

pub struct Output {
    pub mlir: Vec<&'static str>,
    pub is_result: bool,
    scalars: Vec<Type>,
    is_tuple: bool,
}

impl Output {
    pub fn of(output: &ReturnType) -> Result<Self> {
        let nothing = syn::parse_quote!(());
        let whole = if let ReturnType::Type(_, ty) = output { &**ty } else { &nothing };
        let (ty, is_result) = success_of(whole).map_or((whole, false), |ty| (ty, true));
        let (scalars, is_tuple) = match ty {
            Type::Tuple(tuple) => (tuple.elems.iter().cloned().collect(), true),
            _ => (vec![ty.clone()], false),
        };
        Ok(Self { mlir: scalars.iter().map(scalar).collect::<Result<_>>()?, is_result, scalars, is_tuple })
    }

    /// The declaration of the C function, and the expression that calls it for the results.
    pub fn call(&self, function: &Ident, types: &[TokenStream], values: &[TokenStream]) -> (TokenStream, TokenStream) {
        let call = quote!(#function(#(#values),*));
        match &self.scalars[..] {
            [] => (quote!(fn #function(#(_: #types),*)), call),
            [only] => {
                (quote!(fn #function(#(_: #types),*) -> #only), if self.is_tuple { quote!((#call,)) } else { call })
            }
            several => {
                let fields = (0..several.len()).map(syn::Index::from);
                let call = quote!({
                    #[repr(C)]
                    #[derive(Default)]
                    struct Results(#(#several),*);
                    let mut terrace_results = Results::default();
                    #function((&raw mut terrace_results).cast(), #(#values),*);
                    (#(terrace_results.#fields),*)
                });
                (quote!(fn #function(_: *mut u8, #(_: #types),*)), call)
            }
        }
    }
}

/// The `T` of a `Result<T, E>`.
fn success_of(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == "Result")?;
    match &last.arguments {
        PathArguments::AngleBracketed(list) if let GenericArgument::Type(success) = list.args.first()? => Some(success),
        _ => None,
    }
}
