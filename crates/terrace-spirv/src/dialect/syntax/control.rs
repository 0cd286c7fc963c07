//! Switches, selections and loops.

use super::attrs::bare;
use crate::dialect::*;
use terrace_ir::prelude::*;

const CONTROL: Field = Field::Attr(0);

pub fn parse_construct(p: &mut Parser, d: &mut Draft) -> Result<()> {
    fn control<E: Keywords + Default>(p: &mut Parser) -> Result<Attr> {
        Ok(E::make(p.cx, p.after("control", |p| p.between("(", ")", bare::<E>))?.unwrap_or_default()))
    }
    d.set(CONTROL, if d.def() == Loop::def() { control::<LoopControl>(p)? } else { control::<SelectionControl>(p)? });
    d.types(Field::Result(0), p.after("->", Parser::types)?.unwrap_or_default());
    p.region(d, Field::Region(0), &[]).map(drop)
}

pub fn print_construct(op: Op, p: &mut Printer) {
    let ir = p.ir;
    let of_loop = op.value_of::<LoopControl>(ir, CONTROL).map(|flags| flags.to_string());
    let control = of_loop.or_else(|| Some(op.value_of::<SelectionControl>(ir, CONTROL)?.to_string()));
    p.separated(control.filter(|flags| flags != "None"), |p, flags| write!(p, " control({flags})"));
    if op.result_count(ir) > 0 {
        p.list(" -> ", "", op.result_types(ir), Printer::ty);
    }
    p.text(" ");
    p.region(op.region(ir, 0), RegionStyle::NO_ARGUMENTS);
}

/// Reads `: ^block(%a : i32)`, and returns how many values the block is passed.
fn parse_target(p: &mut Parser, d: &mut Draft, field: Field) -> Result<i64> {
    p.expect(":")?;
    d.successor(p.block_ref()?);
    if !p.eat("(") {
        return Ok(0);
    }
    let operands = p.operands()?;
    let types = p.between(":", ")", Parser::types)?;
    ensure!(operands.len() == types.len(), "passes {} values, but gives {} types", operands.len(), types.len());
    d.operands(field, operands);
    d.types(field, types.iter().copied());
    Ok(types.len() as i64)
}

pub const CASES: Directive = Directive {
    parse: |p, d, _| {
        let ty = d.types_of(Switch::SELECTOR)[0];
        let Some(width) = ty.width(p.cx).filter(|_| ty.is_int(p.cx)) else { bail!("needs an integer to switch on") };
        p.expect("[")?;
        p.expect("default")?;
        parse_target(p, d, Switch::DEFAULT_OPERANDS)?;
        let (mut literals, mut sizes) = (Vec::new(), Vec::new());
        while p.eat(",") {
            literals.push(
                p.attr_of_type(Type::I64)?
                    .as_int(p.cx)
                    .ok_or_else(|| error!("expected an integer"))?
                    .resize(width, true),
            );
            sizes.push(parse_target(p, d, Switch::TARGET_OPERANDS)?);
        }
        d.set(Switch::LITERALS, Switch::literals_of(p.cx, ty, literals));
        d.set_value::<I32Array>(p.cx, Switch::CASE_OPERAND_SEGMENTS, &sizes);
        p.expect("]")
    },
    print: |op, p, _| {
        let labels = Switch::wrap(op).values(p.ir).into_iter().map(|value| value.display(false).to_string());
        p.text("[");
        for (index, (label, block)) in ["default".into()].into_iter().chain(labels).zip(op.successors(p.ir)).enumerate()
        {
            p.text(if index == 0 { "" } else { "," });
            p.newline();
            write!(p, "  {label}: ");
            p.block_ref(block);
            if let Some(values) = op.forwarded(p.ir, index).filter(|values| !values.is_empty()) {
                p.list("(", " : ", values.iter().copied(), Printer::value);
                p.list("", ")", p.ir.types_of(values), Printer::ty);
            }
        }
        p.newline();
        p.text("]");
    },
};
