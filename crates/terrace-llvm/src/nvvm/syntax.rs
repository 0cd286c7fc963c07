use super::{MMATypes, Mma};
use terrace_ir::prelude::*;

const ELEMENTS: [Field; 2] = [Mma::MULTIPLICAND_APTX_TYPE, Mma::MULTIPLICAND_BPTX_TYPE];

/// `A[%a, …] B[%b, …] C[%c, …] {…} : (a, b, c) -> result`, with one type for each list.
pub fn parse_mma(p: &mut Parser, d: &mut Draft) -> Result<()> {
    for (keyword, (_, field)) in ["A", "B", "C"].into_iter().zip(Mma::GROUPS) {
        p.expect(keyword)?;
        p.between("[", "]", |p| p.field(d, field))?;
    }
    p.attr_dict(d)?;
    p.expect(":")?;
    let (registers, results) = p.signature()?;
    ensure!(registers.len() == 3, "needs one type for each of A, B and C, not {}", registers.len());
    for (&ty, (_, field)) in registers.iter().zip(Mma::GROUPS) {
        d.types(field, vec![ty; d.operand_count(field)]);
    }
    for (&ty, field) in registers.iter().zip(ELEMENTS) {
        d.set(field, d.get(field).or(MMATypes::in_register(p.cx, ty, false).map(|it| MMATypes::make(p.cx, it))));
    }
    d.types(Mma::RES, results);
    Ok(())
}

pub fn print_mma(op: Mma, p: &mut Printer) {
    let ir = p.ir;
    let groups = Mma::GROUPS.map(|(_, field)| op.group(ir, field));
    for (open, group) in [" A[", " B[", " C["].into_iter().zip(&groups) {
        p.list(open, "] ", group.iter().copied(), Printer::value);
    }
    let registers = groups.map(|group| group[0].ty(ir));
    let implied = ELEMENTS.into_iter().zip(registers).filter(|&(_, ty)| MMATypes::in_register(ir, ty, false).is_some());
    p.attr_dict(*op, &implied.map(|(field, _)| field).collect::<Vec<_>>());
    p.text(" : ");
    p.signature(&registers, &op.result_types(ir));
}
