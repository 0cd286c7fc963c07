//! Functions, globals and aliases.

use super::{attr_field, optional_case, set_named};
use crate::dialect::*;
use terrace_ir::function::{self, Function, Signature};
use terrace_ir::prelude::*;

/// The attributes that come before a symbol's name, or right after its signature or value.
const SPELLED: &[&str] = &[
    "sym_name",
    "linkage",
    "visibility_",
    "thread_local_",
    "unnamed_addr",
    "CConv",
    "constant",
    "value",
    "comdat",
    "global_type",
    "alias_type",
    "function_type",
    "arg_attrs",
    "res_attrs",
    "vscale_range",
];

fn spelled(def: &OpDef) -> Vec<Field> {
    SPELLED.iter().filter_map(|name| attr_field(def, name)).collect()
}

fn parse_linkage(p: &mut Parser) -> Attr {
    Linkage::make(p.cx, optional_case(p, Linkage::from_keyword).unwrap_or(Linkage::External))
}

pub const LINKAGE: Directive = Directive {
    parse: |p, d, fields| {
        d.set(fields[0], parse_linkage(p));
        Ok(())
    },
    print: |op, p, fields| p.separated(op.value_of::<Linkage>(p.ir, fields[0]), |p, linkage| write!(p, "{linkage}")),
};

/// The keywords before a symbol's name, and that name.
fn parse_head(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let (cx, def) = (p.cx, d.def());
    let flag = |p: &mut Parser, name, keyword| (def.slot_named(name).is_some() && p.eat(keyword)).then_some(Attr::UNIT);
    let attrs = [
        ("linkage", Some(parse_linkage(p))),
        ("visibility_", optional_case(p, Visibility::from_keyword).map(|case| Visibility::make(cx, case))),
        ("thread_local_", flag(p, "thread_local_", "thread_local")),
        (
            "unnamed_addr",
            Some(UnnamedAddr::make(cx, optional_case(p, UnnamedAddr::from_keyword).unwrap_or(UnnamedAddr::None))),
        ),
        (
            "CConv",
            def.slot_named("CConv")
                .and_then(|_| optional_case(p, CConv::from_keyword))
                .map(|case| CConv::make(cx, case)),
        ),
        ("constant", flag(p, "constant", "constant")),
    ];
    attrs.into_iter().for_each(|(name, attr)| set_named(p, d, name, attr));
    p.field(d, Func::SYM_NAME)
}

fn print_head(op: Op, p: &mut Printer) {
    let ir = p.ir;
    let inherent = |name| op.get(ir, attr_field(op.def(ir), name)?);
    let linkage = inherent("linkage").and_then(|attr| attr.get::<Linkage>(ir));
    let keywords = [
        linkage.filter(|&linkage| linkage != Linkage::External || !op.is::<Func>(ir)).map(|case| case.to_string()),
        inherent("visibility_").and_then(|attr| attr.get::<Visibility>(ir)).map(|case| case.to_string()),
        inherent("thread_local_").map(|_| "thread_local".into()),
        inherent("unnamed_addr").and_then(|attr| attr.get::<UnnamedAddr>(ir)).map(|case| case.to_string()),
        inherent("CConv")
            .and_then(|attr| attr.get::<CConv>(ir))
            .filter(|&case| case != CConv::Ccc)
            .map(|case| case.to_string()),
        inherent("constant").map(|_| "constant".into()),
    ];
    keywords.iter().flatten().filter(|keyword| !keyword.is_empty()).for_each(|keyword| write!(p, " {keyword}"));
    p.text(" ");
    p.field(op, Func::SYM_NAME);
}

fn parse_comdat(p: &mut Parser, d: &mut Draft, field: Field) -> Result<()> {
    p.after("comdat", |p| p.between("(", ")", |p| p.field(d, field))).map(drop)
}

fn print_comdat(p: &mut Printer, comdat: Option<Attr>) {
    p.separated(comdat, |p, comdat| p.list(" comdat(", ")", [comdat], Printer::attr));
}

pub fn parse_func(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let cx = p.cx;
    parse_head(p, d)?;
    let signature = Signature::parse(p, d, true)?;
    ensure!(signature.results.len() <= 1, "can have one result at most: put several in a struct");
    if let Some(foreign) = signature.inputs.iter().chain(&signature.results).find(|&&ty| !is_compatible(cx, ty)) {
        bail!("has {} in its signature, which is not a type that LLVM has", foreign.show(cx));
    }
    let result = signature.results.first().copied().unwrap_or_else(|| *VoidType::new(cx));
    let ty = FuncType::new(cx, result, signature.inputs.to_vec(), signature.is_variadic);
    d.set(Func::FUNCTION_TYPE, ty.to_attr(cx));
    if p.eat("vscale_range") {
        let [least, most] = p.list("(", ")", I32::parse)?[..] else { bail!("needs two bounds in 'vscale_range'") };
        d.set(Func::VSCALE_RANGE, *VScaleRange::new(cx, least, most));
    }
    parse_comdat(p, d, Func::COMDAT)?;
    p.attr_dict_with_keyword(d)?;
    // Unlike other functions, this may have empty braces for no body.
    p.attempt(|p| p.expect("{").and_then(|()| p.expect("}"))).map_or_else(|| signature.parse_body(p, d), Ok)
}

pub fn print_func(op: Func, p: &mut Printer) {
    let ir = p.ir;
    print_head(*op, p);
    let (inputs, results) = op.signature(ir);
    function::print_signature(p, *op, &inputs, &results, op.function_type(ir).is_variadic(ir));
    if let Some(range) = op.vscale_range(ir) {
        p.list(" vscale_range(", ")", [range.min_range(ir), range.max_range(ir)], Printer::attr_without_type);
    }
    print_comdat(p, op.comdat(ir));
    p.attr_dict_with_keyword(*op, &spelled(Func::def()));
    function::print_body(p, *op);
}

pub fn parse_global(p: &mut Parser, d: &mut Draft) -> Result<()> {
    parse_head(p, d)?;
    p.between("(", ")", |p| if p.at(")") { Ok(()) } else { p.field(d, Global::VALUE) })?;
    parse_comdat(p, d, Global::COMDAT)?;
    p.attr_dict(d)?;
    let string = d.get(Global::VALUE).and_then(|value| value.as_bytes(p.cx));
    let ty = match (&p.after(":", Parser::types)?.unwrap_or_default()[..], string) {
        (&[ty], _) => ty,
        ([], Some(string)) => array_of(p.cx, string.len() as i64, Type::I8),
        _ => bail!("needs one type, which only a string can leave out"),
    };
    d.set(Global::GLOBAL_TYPE, ty.to_attr(p.cx));
    if p.at("{") && !p.at("{-#") {
        d.region(Global::INITIALIZER, p.bare_region(&[])?);
    }
    Ok(())
}

pub fn print_global(op: Global, p: &mut Printer) {
    let (ir, value) = (p.ir, op.value(p.ir));
    print_head(*op, p);
    p.list("(", ")", value, Printer::attr);
    print_comdat(p, op.comdat(ir));
    p.attr_dict(*op, &spelled(Global::def()));
    if value.is_none_or(|value| value.as_bytes(ir).is_none()) {
        p.text(" : ");
        p.ty(op.global_type(ir));
        function::print_body(p, *op);
    }
}

pub fn parse_alias(p: &mut Parser, d: &mut Draft) -> Result<()> {
    parse_head(p, d)?;
    p.attr_dict(d)?;
    p.expect(":")?;
    p.field(d, Alias::ALIAS_TYPE)?;
    p.field(d, Alias::INITIALIZER)
}

pub fn print_alias(op: Alias, p: &mut Printer) {
    print_head(*op, p);
    p.attr_dict(*op, &spelled(Alias::def()));
    p.text(" : ");
    p.ty(op.alias_type(p.ir));
    function::print_body(p, *op);
}
