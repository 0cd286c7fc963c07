//! An op's typed view: a method for each field, and its builders.

use crate::format::{Field, Sort};
use crate::model::{Arity, AttrField, Group, Op};
use crate::{names, op};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;

pub fn expand(op: &Op, fields: &[Field]) -> TokenStream {
    let (view, doc) = (&op.head.view, &op.head.doc);
    let accessors = fields.iter().map(|field| accessor(op, field));
    let Build { parameters, arguments, body } = build(op, fields);
    let returning_value = matches!(op.results[..], [Group { arity: Arity::One, .. }]).then(|| {
        let name = names::method(op.head.mnemonic.as_deref().unwrap_or_default());
        let doc = format!("Builds [`{view}`](struct@{view}), and returns its result.");
        quote! {
            #[doc = #doc]
            #[inline]
            #[allow(dead_code, clippy::all)]
            pub fn #name(builder: &mut terrace_ir::Builder, #(#parameters),*) -> terrace_ir::Value {
                let op = #view::build(builder, #(#arguments),*);
                terrace_ir::Op::result(op.0, builder, 0)
            }
        }
    });
    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct #view(terrace_ir::Op);

        impl ::core::ops::Deref for #view {
            type Target = terrace_ir::Op;
            #[inline]
            fn deref(&self) -> &terrace_ir::Op { &self.0 }
        }

        impl From<#view> for terrace_ir::Op {
            #[inline]
            fn from(view: #view) -> Self { view.0 }
        }

        #[allow(dead_code, clippy::all)]
        impl #view {
            #(#accessors)*

            /// Makes the op. Its regions are empty, and its other attributes have their defaults.
            #[inline]
            pub fn build(builder: &mut terrace_ir::Builder, #(#parameters),*) -> Self {
                #body
            }
        }

        #returning_value
    }
}

fn accessor(op: &Op, field: &Field) -> TokenStream {
    let (method, constant, index) = (names::method(&field.name), names::constant(&field.name), field.index as usize);
    let (ty, body) = match field.sort {
        Sort::Operand => values(&op.operands, field, quote!(operand)),
        Sort::Result => values(&op.results, field, quote!(result)),
        Sort::Attr => attr_value(&op.clauses.attrs[index], |kind| quote!(self.0.value_of::<#kind>(ir, #field))),
        Sort::Region if op.clauses.regions[index].variadic => {
            (quote!(Vec<terrace_ir::Region>), quote!(self.0.regions(ir)[#index..].to_vec()))
        }
        Sort::Region => (quote!(terrace_ir::Region), quote!(self.0.region(ir, #index))),
        Sort::Successor if op.clauses.successors[index].variadic => {
            (quote!(Vec<terrace_ir::Block>), quote!(self.0.successors(ir)[#index..].to_vec()))
        }
        Sort::Successor => (quote!(terrace_ir::Block), quote!(self.0.successors(ir)[#index])),
    };
    let setter = (field.sort == Sort::Attr).then(|| {
        let (setter, attr) = (format_ident!("set_{}", method.unraw()), &op.clauses.attrs[index]);
        let (ty, make) = attr_input(attr, &format_ident!("value"), quote!(ir), false);
        quote! {
            #[inline]
            pub fn #setter(self, ir: &mut terrace_ir::Body, value: #ty) {
                let attr = #make;
                self.0.set(ir, #field, attr);
            }
        }
    });
    quote! {
        pub const #constant: terrace_ir::dialect::Field = #field;

        #[inline]
        pub fn #method<'a>(self, ir: &'a terrace_ir::Body) -> #ty { #body }

        #setter
    }
}

/// The type and the body of the method for a group of operands or results.
fn values(groups: &[Group], field: &Field, nth: TokenStream) -> (TokenStream, TokenStream) {
    let (index, value) = (field.index as usize, quote!(terrace_ir::Value));
    match groups[index].arity {
        Arity::One if groups[..index].iter().all(|group| group.arity == Arity::One) => {
            (value, quote!(self.0.#nth(ir, #index)))
        }
        Arity::One => (value, quote!(self.0.#nth(ir, self.0.group_range(ir, #field).start))),
        Arity::Optional => (quote!(Option<#value>), quote!(self.0.group(ir, #field).first().copied())),
        Arity::Variadic => (quote!(terrace_ir::Values), quote!(self.0.group(ir, #field))),
    }
}

/// The type and the body of the method for an attribute or a parameter, given how to read it as an `Option`.
pub fn attr_value(attr: &AttrField, read: impl Fn(&syn::Type) -> TokenStream) -> (TokenStream, TokenStream) {
    let (kind, read) = (&attr.kind, read(&attr.kind));
    let ty = quote!(<#kind as terrace_ir::kind::Kind>::Value<'a>);
    match attr {
        _ if attr.is_unit() => (quote!(bool), quote!(#read.is_some())),
        AttrField { optional: true, default: None, .. } => (quote!(Option<#ty>), read),
        _ => (ty, quote!(#read.expect("the attribute was verified"))),
    }
}

/// The type of a parameter `name` that gives an attribute its value, and the `Option<Attr>` made from it.
pub fn attr_input(
    attr: &AttrField,
    name: &syn::Ident,
    cx: TokenStream,
    may_be_absent: bool,
) -> (TokenStream, TokenStream) {
    let kind = &attr.kind;
    let (ty, make) =
        (quote!(<#kind as terrace_ir::kind::Kind>::Value<'_>), quote!(<#kind as terrace_ir::kind::Kind>::make));
    match attr {
        _ if attr.is_unit() => (quote!(bool), quote!(#name.then_some(terrace_ir::Attr::UNIT))),
        _ if may_be_absent => (quote!(Option<#ty>), quote!(#name.map(|value| #make(#cx, value)))),
        _ => (ty, quote!(Some(#make(#cx, #name)))),
    }
}

struct Build {
    parameters: Vec<TokenStream>,
    arguments: Vec<syn::Ident>,
    body: TokenStream,
}

/// A builder takes the result types unless they can be inferred, the operands, the required attributes and the successors.
fn build(op: &Op, fields: &[Field]) -> Build {
    let (mut parameters, mut arguments, mut steps) = (Vec::new(), Vec::new(), Vec::new());
    let mut take = |name: &str, ty: TokenStream| {
        let name = names::method(name);
        parameters.push(quote!(#name: #ty));
        arguments.push(name.clone());
        name
    };
    let mut take_groups = |groups: &[Group], item: TokenStream| {
        let slices = groups.iter().map(|group| match group.arity {
            Arity::One => {
                let name = take(&group.name, item.clone());
                quote!(&[#name])
            }
            Arity::Optional => {
                let name = take(&group.name, quote!(Option<#item>));
                quote!(#name.as_slice())
            }
            Arity::Variadic => quote::ToTokens::into_token_stream(take(&group.name, quote!(&[#item]))),
        });
        quote!(&[#(#slices),*])
    };
    let inferred = !op.results.is_empty()
        && (op.clauses.hook("infer").is_some() || op.results.iter().all(|group| is_implied(op, group)));
    if !inferred {
        let groups = take_groups(&op.results, quote!(terrace_ir::Type));
        steps.push(quote!(op_state.set_result_groups(builder.cx, #groups);));
    }
    let groups = take_groups(&op.operands, quote!(terrace_ir::Value));
    steps.push(quote!(op_state.set_operand_groups(builder.cx, #groups);));
    for (field, attr) in fields
        .iter()
        .filter(|field| field.sort == Sort::Attr)
        .zip(&op.clauses.attrs)
        .filter(|(_, attr)| attr.is_required())
    {
        let (ty, make) = attr_input(attr, &names::method(&attr.name), quote!(builder.cx), false);
        take(&attr.name, ty);
        steps.push(quote!(op_state.set(#field, #make);));
    }
    for successor in &op.clauses.successors {
        let name = take(
            &successor.name,
            if successor.variadic { quote!(&[terrace_ir::Block]) } else { quote!(terrace_ir::Block) },
        );
        steps.push(if successor.variadic {
            quote!(op_state.successors.extend_from_slice(#name);)
        } else {
            quote!(op_state.successors.push(#name);)
        });
    }
    let (descriptor, create) = (op.head.descriptor(), if inferred { quote!(create_inferred) } else { quote!(create) });
    let body = quote! {
        let mut op_state = terrace_ir::OpState::new(&#descriptor, builder.loc);
        #(#steps)*
        Self(builder.#create(op_state))
    };
    Build { parameters, arguments, body }
}

/// Whether a result's type is fixed, or follows from that of an operand that is always there.
fn is_implied(op: &Op, result: &Group) -> bool {
    let source = op.variable(result.argument.as_ref().unwrap_or(&result.rule));
    let binds = |operand: &Group| {
        operand.arity == Arity::One && operand.argument.is_none() && op.variable(&operand.rule) == source
    };
    let is_fixed = result.rule.path.is_ident("exactly") || op::builtin_type(&result.rule).is_some();
    result.arity == Arity::One && (is_fixed || source.is_some() && op.operands.iter().any(binds))
}
