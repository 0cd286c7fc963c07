//! Modules, and the symbols in them.

use crate::dialect::*;
use terrace_ir::function::{self, Function, Signature};
use terrace_ir::prelude::*;

pub fn parse_module(p: &mut Parser, d: &mut Draft) -> Result<()> {
    if p.at("@") {
        p.field(d, Module::SYM_NAME)?;
    }
    p.field(d, Module::ADDRESSING_MODEL)?;
    p.field(d, Module::MEMORY_MODEL)?;
    p.after("requires", |p| p.field(d, Module::VCE_TRIPLE))?;
    p.attr_dict_with_keyword(d)?;
    let body = p.region(d, Module::BODY, &[])?;
    if body.is_empty(p.ir()) {
        body.add_block(p.ir(), &[], d.loc());
    }
    Ok(())
}

fn print_spaced(op: Op, p: &mut Printer, before: &str, field: Field) {
    if op.get(p.ir, field).is_some() {
        p.text(before);
        p.field(op, field);
    }
}

pub fn print_module(op: Module, p: &mut Printer) {
    let spelled = [Module::SYM_NAME, Module::ADDRESSING_MODEL, Module::MEMORY_MODEL, Module::VCE_TRIPLE];
    spelled
        .into_iter()
        .zip([" ", " ", " ", " requires "])
        .for_each(|(field, before)| print_spaced(*op, p, before, field));
    p.attr_dict_with_keyword(*op, &spelled);
    p.text(" ");
    p.region(op.body(p.ir), RegionStyle::NO_ARGUMENTS);
}

pub fn parse_function(p: &mut Parser, d: &mut Draft) -> Result<()> {
    p.field(d, Func::SYM_NAME)?;
    let signature = Signature::parse(p, d, false)?;
    d.set(Func::FUNCTION_TYPE, Type::function(p.cx, &signature.inputs, &signature.results).to_attr(p.cx));
    if d.def() == Func::def() {
        p.field(d, Func::FUNCTION_CONTROL)?;
    }
    p.attr_dict_with_keyword(d)?;
    signature.parse_body(p, d)
}

pub fn print_function(op: Op, p: &mut Printer) {
    let mut spelled = vec![Func::SYM_NAME, Func::FUNCTION_TYPE, Func::ARG_ATTRS, Func::RES_ATTRS];
    let (inputs, results) =
        op.interface::<dyn Function>(p.ir).map(|function| function.signature(p.ir)).unwrap_or_default();
    print_spaced(op, p, " ", Func::SYM_NAME);
    function::print_signature(p, op, &inputs, &results, false);
    if op.is::<Func>(p.ir) {
        print_spaced(op, p, " ", Func::FUNCTION_CONTROL);
        spelled.push(Func::FUNCTION_CONTROL);
    }
    p.attr_dict_with_keyword(op, &spelled);
    function::print_body(p, op);
}

/// The items of an array of symbols or i32, each after a comma.
pub const MORE: Directive = Directive {
    parse: |p, d, fields| {
        let items = p.after(",", |p| p.separated(|p| if p.at("@") { p.attr() } else { I32::parse(p) }))?;
        d.set(fields[0], Attr::array(p.cx, items.unwrap_or_default()));
        Ok(())
    },
    print: |op, p, fields| {
        for &item in op.value_of::<Array>(p.ir, fields[0]).unwrap_or_default() {
            p.list(", ", "", [item], Printer::attr_without_type);
        }
    },
};

/// `bind(set, binding)` or `built_in("Name")`, if one comes next.
pub(super) fn parse_binding(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let attrs = if p.eat("bind") {
        vec![("descriptor_set", p.between("(", ",", I32::parse)?), ("binding", I32::parse(p)?)]
    } else if p.eat("built_in") {
        p.expect("(")?;
        vec![("built_in", Str::parse(p)?)]
    } else {
        return Ok(());
    };
    d.add_attrs(p.cx, attrs.into_iter().map(|(name, attr)| (Name::new(p.cx, name), attr)));
    p.expect(")")
}

pub fn parse_global(p: &mut Parser, d: &mut Draft) -> Result<()> {
    p.field(d, GlobalVariable::SYM_NAME)?;
    p.after("initializer", |p| p.between("(", ")", |p| p.field(d, GlobalVariable::INITIALIZER)))?;
    parse_binding(p, d)?;
    p.attr_dict(d)?;
    p.expect(":")?;
    p.field(d, GlobalVariable::TYPE)
}

pub fn print_global(op: GlobalVariable, p: &mut Printer) {
    let ir = p.ir;
    let mut spelled = vec![GlobalVariable::SYM_NAME, GlobalVariable::TYPE, GlobalVariable::INITIALIZER];
    print_spaced(*op, p, " ", GlobalVariable::SYM_NAME);
    p.separated(op.get(ir, GlobalVariable::INITIALIZER), |p, symbol| {
        p.list(" initializer(", ")", [symbol], Printer::attr)
    });
    if let Some((set, binding)) = op.descriptor_set(ir).zip(op.binding(ir)) {
        write!(p, " bind({set}, {binding})");
        spelled.extend([GlobalVariable::DESCRIPTOR_SET, GlobalVariable::BINDING]);
    } else if let Some(name) = op.built_in(ir) {
        p.list(" built_in(", ")", [name], Printer::string);
        spelled.push(GlobalVariable::BUILT_IN);
    }
    p.attr_dict(*op, &spelled);
    print_spaced(*op, p, " : ", GlobalVariable::TYPE);
}

pub fn address_name(op: AddressOf, ir: &Body) -> Vec<(Value, String)> {
    vec![(op.pointer(ir), format!("{}_addr", op.variable(ir).text(ir)))]
}

pub fn parse_spec_constant(p: &mut Parser, d: &mut Draft) -> Result<()> {
    p.field(d, SpecConstant::SYM_NAME)?;
    let id = p.after("spec_id", |p| p.between("(", ")", Parser::attr))?;
    d.add_attrs(p.cx, id.map(|id| (Name::new(p.cx, "spec_id"), id)));
    p.expect("=")?;
    p.field(d, SpecConstant::DEFAULT_VALUE)
}

pub fn print_spec_constant(op: SpecConstant, p: &mut Printer) {
    print_spaced(*op, p, " ", SpecConstant::SYM_NAME);
    p.separated(op.attr(p.ir, "spec_id").and_then(|id| id.as_i64(p.ir)), |p, id| write!(p, " spec_id({id})"));
    print_spaced(*op, p, " = ", SpecConstant::DEFAULT_VALUE);
}
