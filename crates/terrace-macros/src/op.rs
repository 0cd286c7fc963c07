//! An op's descriptor.

use crate::format::{self, Field, Sort};
use crate::model::{Arity, AttrField, Group, Op};
use crate::{names, view};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, ExprPath, Ident, Result};

pub fn expand(dialect: &str, op: &Op) -> Result<TokenStream> {
    let mut attrs = op.clauses.attrs.clone();
    let operand_segments = add_segments(op, &op.operands, "operandSegmentSizes", &mut attrs);
    let result_segments = add_segments(op, &op.results, "resultSegmentSizes", &mut attrs);
    let fields = op.fields();
    let field = |name: &Ident| {
        fields.iter().find(|field| *name == field.name).ok_or_else(|| Error::new(name.span(), "there is no such field"))
    };

    let (view, doc, descriptor) = (&op.head.view, &op.head.doc, op.head.descriptor());
    let name = format!("{dialect}.{}", op.head.mnemonic.as_deref().unwrap_or_default());
    let variables = op.variables.iter().map(|(name, constraint)| {
        let name = name.to_string();
        quote!((#name, &#constraint))
    });
    let [operands, results] = [&op.operands, &op.results]
        .map(|groups| groups.iter().map(|group| op.value_field(group)).collect::<Result<Vec<_>>>());
    let (operands, results, attrs) = (operands?, results?, attrs.iter().map(AttrField::descriptor));
    let regions = op.clauses.regions.iter().map(|region| {
        let (name, variadic, blocks) = (&region.name, region.variadic, &region.blocks);
        quote!(d::RegionField { name: #name, variadic: #variadic, blocks: d::BlockCount::#blocks })
    });
    let mut successors = Vec::new();
    for successor in &op.clauses.successors {
        let (name, variadic) = (&successor.name, successor.variadic);
        let [operands, segments] = [0, 1].map(|index| successor.forwarded.get(index).map(field).transpose());
        let (operands, segments) = (optional(operands?), optional(segments?));
        successors.push(
            quote!(d::SuccessorField { name: #name, variadic: #variadic, operands: #operands, segments: #segments }),
        );
    }
    let mut effects = Vec::new();
    for (kind, on) in op.clauses.effects.iter().flatten() {
        let (kind, on) = (names::variant(&kind.to_string()), optional(on.as_ref().map(field).transpose()?));
        effects.push(quote!((d::EffectKind::#kind, #on)));
    }
    let effects = optional(op.clauses.effects.as_ref().map(|_| quote!(&[#(#effects),*])));
    let (traits, parents) = (op.clauses.list("traits"), op.clauses.list("parents"));
    let owns_body = op.owns_body().then(|| quote!(.and(d::Traits::OwnsBody)));
    let (syntax, hooks, view_items) = (op.syntax(&fields)?, op.hooks(), view::expand(op, &fields));
    Ok(quote! {
        #view_items

        impl terrace_ir::dialect::OpView for #view {
            #[inline]
            fn def() -> &'static terrace_ir::dialect::OpDef { &#descriptor }
            #[inline]
            fn wrap(op: terrace_ir::Op) -> Self { Self(op) }
        }

        #[allow(non_upper_case_globals, clippy::all)]
        static #descriptor: terrace_ir::dialect::OpDef = {
            use terrace_ir::dialect as d;
            d::OpDef {
                name: #name,
                dialect: &DIALECT,
                doc: #doc,
                variables: &[#(#variables),*],
                operands: &[#(#operands),*],
                results: &[#(#results),*],
                attrs: &[#(#attrs),*],
                regions: &[#(#regions),*],
                successors: &[#(#successors),*],
                operand_segments: #operand_segments,
                result_segments: #result_segments,
                traits: d::Traits::NONE #(.and(d::Traits::#traits))* #owns_body,
                effects: #effects,
                parents: &[#(<#parents as d::OpView>::def),*],
                syntax: #syntax,
                #hooks
                ..d::OpDef::BLANK
            }
        };
    })
}

fn optional(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}

/// Adds the attribute that holds the sizes of `groups` if they need one, and returns its slot.
fn add_segments(op: &Op, groups: &[Group], name: &str, attrs: &mut Vec<AttrField>) -> TokenStream {
    let needed =
        groups.iter().filter(|group| group.arity != Arity::One).count() > 1 && !op.clauses.has_trait("EqualGroups");
    let slot = needed.then_some(attrs.len() as u8);
    if needed {
        attrs.push(AttrField {
            name: name.into(),
            kind: syn::parse_quote!(terrace_ir::kind::I32Array),
            optional: false,
            default: None,
        });
    }
    optional(slot)
}

/// The constant of `Type` for a builtin type's keyword.
pub fn builtin_type(rule: &ExprPath) -> Option<Ident> {
    let keywords = ["index", "i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"];
    keywords.into_iter().find(|keyword| rule.path.is_ident(keyword)).map(names::constant)
}

impl Op {
    pub fn owns_body(&self) -> bool {
        self.clauses.has_trait("IsolatedFromAbove") && self.operands.is_empty() && self.results.is_empty()
    }

    pub fn variable(&self, path: &ExprPath) -> Option<u8> {
        self.variables.iter().position(|variable| path.path.is_ident(&variable.0)).map(|index| index as u8)
    }

    fn fields(&self) -> Vec<Field> {
        let clauses = &self.clauses;
        Field::numbered(Sort::Operand, self.operands.iter().map(|group| (&group.name, false)))
            .chain(Field::numbered(Sort::Result, self.results.iter().map(|group| (&group.name, false))))
            .chain(Field::numbered(Sort::Attr, clauses.attrs.iter().map(|attr| (&attr.name, attr.is_unit()))))
            .chain(Field::numbered(Sort::Region, clauses.regions.iter().map(|region| (&region.name, false))))
            .chain(Field::numbered(
                Sort::Successor,
                clauses.successors.iter().map(|successor| (&successor.name, false)),
            ))
            .collect()
    }

    fn value_field(&self, group: &Group) -> Result<TokenStream> {
        let Group { name, rule, .. } = group;
        let rule = match (&group.argument, self.variable(rule), builtin_type(rule)) {
            (Some(make), ..) if rule.path.is_ident("exactly") => quote!(Exactly(|cx| #make(cx).into())),
            (Some(from), ..) => {
                let variable =
                    self.variable(from).ok_or_else(|| Error::new_spanned(from, "expected a constraint variable"))?;
                let function = rule.path.segments.last().map(|segment| segment.ident.to_string());
                quote!(Derived(#variable, #rule, #function))
            }
            (None, Some(variable), _) => quote!(Variable(#variable)),
            (None, None, Some(constant)) => quote!(Exactly(|_| terrace_ir::Type::#constant)),
            (None, None, None) => quote!(Satisfies(&#rule)),
        };
        let arity = format_ident!("{}", ["One", "Optional", "Variadic"][group.arity as usize]);
        Ok(quote!(d::ValueField { name: #name, arity: d::Arity::#arity, rule: d::TypeRule::#rule }))
    }

    /// A closure that calls `hook` with the op as whichever it takes, its view or a plain `Op`, and then `parameters`.
    fn adapt(&self, hook: &ExprPath, parameters: TokenStream) -> TokenStream {
        let view = &self.head.view;
        quote!(|op, #parameters| #hook(::core::convert::From::from(#view(op)), #parameters))
    }

    fn syntax(&self, fields: &[Field]) -> Result<TokenStream> {
        match (self.clauses.hook("parse"), self.clauses.hook("print"), self.clauses.text("format")) {
            (Some(parse), Some(print), _) => {
                let print = self.adapt(print, quote!(p));
                Ok(quote!(d::Syntax::Custom(#parse, #print)))
            }
            (None, None, Some(text)) => {
                let format::Compiled { elements, spelled } = format::compile(text, fields, true)?;
                Ok(quote!(d::Syntax::Format { text: #text, elements: #elements, spelled: #spelled }))
            }
            (None, None, None) => Ok(quote!(d::Syntax::Generic)),
            _ => Err(Error::new(self.head.view.span(), "`parse` and `print` come together")),
        }
    }

    /// The descriptor's fields that point at hand-written code.
    fn hooks(&self) -> TokenStream {
        let (clauses, view) = (&self.clauses, &self.head.view);
        let mut out = TokenStream::new();
        for key in ["verify", "verify_regions"] {
            let (field, checks) =
                (format_ident!("{key}"), clauses.list(key).into_iter().map(|check| self.adapt(check, quote!(ir))));
            out.extend(quote!(#field: &[#(#checks),*],));
        }
        for (key, parameters) in [
            ("verify_symbols", quote!(ir, symbols)),
            ("infer", quote!(ir)),
            ("fold", quote!(f)),
            ("constant", quote!(ir)),
        ] {
            let (field, hook) = (format_ident!("{key}"), clauses.hook(key).map(|hook| self.adapt(hook, parameters)));
            out.extend(hook.map(|hook| quote!(#field: Some(#hook),)));
        }
        out.extend(clauses.hook("compatible").map(|hook| quote!(compatible: Some(#hook),)));
        out.extend(clauses.hook("terminator").map(|end| quote!(terminator: Some(<#end as d::OpView>::def),)));
        out.extend(clauses.text("default_dialect").map(|name| quote!(default_dialect: #name,)));
        let fixed_names = clauses.texts("names");
        out.extend(match clauses.hook("names").map(|hook| self.adapt(hook, quote!(ir))) {
            Some(hook) => Some(quote!(names: d::Names::Computed(#hook),)),
            None => (!fixed_names.is_empty()).then(|| quote!(names: d::Names::Fixed(&[#(#fixed_names),*]),)),
        });
        let mut extensions = clauses.extensions(quote!(terrace_ir::Op), quote!(|op| Box::new(#view(op))));
        let patterns = clauses.list("canonicalize");
        if !patterns.is_empty() {
            extensions.push(quote!(&terrace_rewrite::Canonicalize {
                0: terrace_rewrite::patterns![#(#view => #patterns),*]
            }));
        }
        out.extend(quote!(extensions: &[#(#extensions),*],));
        out
    }
}
