//! Loads, stores and variables. An access spells its pointer's storage class, and of its type only the pointee.

use super::attrs::quoted;
use super::symbols::parse_binding;
use crate::dialect::*;
use terrace_ir::prelude::*;

/// The flags and the alignment of an access, and those of a copy's source.
const FLAGS: [Field; 4] = [Field::Attr(0), Field::Attr(1), Field::Attr(2), Field::Attr(3)];

fn parse_pointer(p: &mut Parser, d: &mut Draft, field: Field) -> Result<StorageClass> {
    let class = quoted(p)?;
    p.field(d, field).map(|()| class)
}

fn print_pointer(p: &mut Printer, pointer: Value) {
    p.separated(storage_class(p.ir, pointer.ty(p.ir)), |p, class| write!(p, " \"{class}\" "));
    p.value(pointer);
}

fn parse_flags(p: &mut Parser, d: &mut Draft, fields: &[Field]) -> Result<()> {
    if p.eat("[") {
        let flags: MemoryAccess = quoted(p)?;
        d.set_value::<MemoryAccess>(p.cx, fields[0], flags);
        if flags.contains(MemoryAccess::ALIGNED) {
            p.expect(",")?;
            d.set(fields[1], I32::parse(p)?);
        }
        p.expect("]")?;
    }
    Ok(())
}

fn print_flags(op: Op, p: &mut Printer, fields: &[Field]) {
    if let Some(flags) = op.value_of::<MemoryAccess>(p.ir, fields[0]) {
        write!(p, " [\"{flags}\"");
        p.separated(op.value_of::<I32>(p.ir, fields[1]), |p, bytes| write!(p, ", {bytes}"));
        p.text("]");
    }
}

fn print_pointee(p: &mut Printer, pointer: Value) {
    p.list(" : ", "", pointee(p.ir, pointer.ty(p.ir)), Printer::ty);
}

pub fn parse_access(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let class = parse_pointer(p, d, Load::PTR)?;
    if d.def() == Store::def() {
        p.expect(",")?;
        p.field(d, Store::VALUE)?;
    }
    parse_flags(p, d, &FLAGS)?;
    p.attr_dict(d)?;
    d.types(Load::PTR, [pointer_to(p.cx, p.colon_type()?, class)]);
    Ok(())
}

pub fn print_access(op: Op, p: &mut Printer) {
    let operands = op.operands(p.ir);
    print_pointer(p, operands[0]);
    p.separated(operands.get(1), |p, &value| p.list(", ", "", [value], Printer::value));
    print_flags(op, p, &FLAGS);
    p.attr_dict(op, &FLAGS[..2]);
    print_pointee(p, operands[0]);
}

pub fn parse_copy(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let target = parse_pointer(p, d, CopyMemory::TARGET)?;
    p.expect(",")?;
    let source = parse_pointer(p, d, CopyMemory::SOURCE)?;
    parse_flags(p, d, &FLAGS)?;
    p.after(",", |p| parse_flags(p, d, &FLAGS[2..]))?;
    p.attr_dict(d)?;
    let ty = p.colon_type()?;
    d.types(CopyMemory::TARGET, [pointer_to(p.cx, ty, target)]);
    d.types(CopyMemory::SOURCE, [pointer_to(p.cx, ty, source)]);
    p.attr_dict(d)
}

pub fn print_copy(op: CopyMemory, p: &mut Printer) {
    p.text(" ");
    p.separated([op.target(p.ir), op.source(p.ir)], print_pointer);
    print_flags(*op, p, &FLAGS);
    p.text(", ");
    print_flags(*op, p, &FLAGS[2..]);
    p.attr_dict(*op, &FLAGS);
    print_pointee(p, op.target(p.ir));
}

pub fn parse_block_write(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let class = parse_pointer(p, d, INTELSubgroupBlockWrite::PTR)?;
    p.expect(",")?;
    p.field(d, INTELSubgroupBlockWrite::VALUE)?;
    let ty = p.colon_type()?;
    d.types(INTELSubgroupBlockWrite::PTR, [pointer_to(p.cx, lane(p.cx, ty), class)]);
    d.types(INTELSubgroupBlockWrite::VALUE, [ty]);
    Ok(())
}

/// Upstream prints no storage class, and cannot read that back.
pub fn print_block_write(op: INTELSubgroupBlockWrite, p: &mut Printer) {
    print_pointer(p, op.ptr(p.ir));
    p.list(", ", " : ", [op.value(p.ir)], Printer::value);
    p.types_of(&[op.value(p.ir)]);
}

pub fn parse_variable(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let initializer = p.after("init", |p| p.between("(", ")", Parser::operand))?;
    parse_binding(p, d)?;
    p.attr_dict(d)?;
    let ty = p.colon_type()?;
    let Some(pointer) = ty.cast::<PointerType>(p.cx) else { bail!("gives a pointer, not {}", ty.show(p.cx)) };
    d.operands(Variable::INITIALIZER, initializer);
    d.types(Variable::INITIALIZER, initializer.map(|_| pointer.pointee(p.cx)));
    d.set_value::<StorageClass>(p.cx, Variable::STORAGE_CLASS, pointer.storage_class(p.cx));
    d.types(Variable::POINTER, [ty]);
    Ok(())
}

pub fn print_variable(op: Variable, p: &mut Printer) {
    p.separated(op.initializer(p.ir), |p, value| p.list(" init(", ")", [value], Printer::value));
    p.attr_dict(*op, &[Variable::STORAGE_CLASS]);
    p.list(" : ", "", op.result_types(p.ir), Printer::ty);
}
