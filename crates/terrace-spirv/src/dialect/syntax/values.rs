//! Constants, and ops whose types follow an unusual rule.

use crate::dialect::*;
use terrace_ir::Signedness;
use terrace_ir::prelude::*;

pub fn parse_constant(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let value = p.attr()?;
    d.set(Constant::VALUE, value);
    let own = value.ty(p.cx).filter(|&ty| ty != Type::NONE && !ty.is_tensor(p.cx));
    d.types(Constant::CONSTANT, [own.map_or_else(|| p.colon_type(), Ok)?]);
    Ok(())
}

pub fn print_constant(op: Constant, p: &mut Printer) {
    let (value, ty) = (op.value(p.ir), op.constant(p.ir).ty(p.ir));
    p.text(" ");
    p.attr(value);
    if value.ty(p.ir) != Some(ty) {
        p.list(" : ", "", [ty], Printer::ty);
    }
}

pub fn constant_name(op: Constant, ir: &Body) -> Vec<(Value, String)> {
    let (value, ty) = (op.value(ir), op.constant(ir).ty(ir));
    let name = match value.as_int(ir) {
        Some(bit) if ty == Type::I1 => bit.is_one().to_string(),
        Some(int) => format!("cst{}_{}", int.display(ty.signedness(ir) != Some(Signedness::Unsigned)), ty.show(ir)),
        None if ty.is_float(ir) => format!("cst_{}", ty.show(ir)),
        None if ty.is_vector(ir) => format!("cst_vec_{}x{}", lanes(ir, ty), ty.element(ir).show(ir)),
        None => "cst".into(),
    };
    vec![(op.constant(ir), name.replace('\'', ""))]
}

fn each_operand(p: &mut Parser, d: &mut Draft) -> Result<Vec<Field>> {
    let fields: Vec<Field> = (0..d.def().operands.len() as u8).map(Field::Operand).collect();
    d.share_operands(&fields, &p.operands()?)?;
    Ok(fields)
}

pub fn parse_extended(p: &mut Parser, d: &mut Draft) -> Result<()> {
    p.attr_dict(d)?;
    let fields = each_operand(p, d)?;
    let ty = p.colon_type()?;
    let part = member(p.cx, ty, 0).filter(|_| Struct.accepts(p.cx, ty));
    let Some(part) = part else { bail!("gives a struct of two members, not {}", ty.show(p.cx)) };
    d.types(Field::Result(0), [ty]);
    d.share_types(&fields, &[part; 2])
}

pub fn print_extended(op: Op, p: &mut Printer) {
    p.text(" ");
    p.attr_dict(op, &[]);
    p.values(op.operands(p.ir));
    p.list(" : ", "", op.result_types(p.ir), Printer::ty);
}

pub fn parse_ternary(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let is_mixed = p.eat("(");
    let fields = each_operand(p, d)?;
    if is_mixed {
        p.expect(")")?;
    }
    p.attr_dict(d)?;
    let ty = p.colon_type()?;
    let same = [ty; 3];
    let (inputs, results) = ty.as_function(p.cx).filter(|_| is_mixed).unwrap_or((&same, &same[..1]));
    d.types(Field::Result(0), results.iter().copied());
    d.share_types(&fields, inputs)
}

pub fn print_ternary(op: Op, p: &mut Printer) {
    let (inputs, results) = (op.operand_types(p.ir), op.result_types(p.ir));
    let is_mixed = inputs.iter().any(|&input| input != results[0]);
    let (open, close) = if is_mixed { ("(", ")") } else { (" ", "") };
    p.list(open, close, op.operands(p.ir).iter().copied(), Printer::value);
    p.attr_dict(op, &[]);
    p.text(" : ");
    if is_mixed { p.signature(&inputs, &results) } else { p.types(&results) }
}

/// `["Lod|Bias"]`, if there are any.
pub const IMAGE_OPERANDS: Directive = Directive {
    parse: |p, d, fields| if p.at("[") { p.between("[", "]", |p| p.field(d, fields[0])) } else { Ok(()) },
    print: |op, p, fields| {
        p.separated(op.value_of::<ImageOperands>(p.ir, fields[0]), |p, flags| write!(p, "[\"{flags}\"]"));
    },
};

pub fn parse_wrapper(p: &mut Parser, d: &mut Draft) -> Result<()> {
    p.expect("wraps")?;
    let (cx, loc, region) = (p.cx, d.loc(), Region::create(p.ir()));
    let block = region.add_block(p.ir(), &[], loc);
    let wrapped = p.generic_op_in(block)?;
    let [result] = wrapped.results(p.ir())[..] else { bail!("must wrap an op with one result") };
    Yield::build(&mut Builder::new(cx, p.ir(), Point::End(block), loc), result);
    d.region(SpecConstantOperation::BODY, region);
    d.types(SpecConstantOperation::RESULT, [result.ty(p.ir())]);
    p.attr_dict(d)
}

pub fn print_wrapper(op: SpecConstantOperation, p: &mut Printer) {
    p.text(" wraps ");
    p.separated(op.body(p.ir).ops(p.ir).next(), Printer::generic_op);
    p.attr_dict(*op, &[]);
}
