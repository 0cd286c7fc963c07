//! `scf`, as selections and loops that give their results directly.

use super::emulation::Held;
use super::*;
use terrace_dialects::arith::CmpIPredicate;
use terrace_dialects::scf;
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns =
    conversions![scf::If | scf::IndexSwitch => selection, scf::For => counted_loop, scf::While => while_loop];

/// Moves a block to the end of `region`, and returns the converted values that its terminator, which goes, was given.
fn adopt(cv: &mut SpirvConverter, block: Block, region: Region) -> Values {
    let end = block.last_op(cv);
    let given = end.map(|end| cv.operands(end)).unwrap_or_default();
    end.into_iter().for_each(|end| cv.erase(end));
    block.move_to(cv, region, None);
    given
}

fn selection(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let ([choice], types, loc) = (operands(cv, op), cv.types(&op.result_types(cv))?, cv.loc);
    let mut arms: Vec<Block> = op.regions(cv).iter().filter_map(|region| region.first_block(cv)).collect();
    let selection = spirv::Selection::build(cv, &types, spirv::SelectionControl::NONE);
    let region = selection.body(cv);
    let header = region.add_block(cv, &[], loc);
    let given: Vec<Values> = arms.iter().map(|&arm| adopt(cv, arm, region)).collect();
    let exit = region.add_block(cv, &types, loc);
    for (&arm, values) in arms.iter().zip(given) {
        spirv::Branch::build(&mut cv.at(Point::End(arm)), &values, exit);
    }
    let cases =
        op.cast::<scf::IndexSwitch>(cv).map(|switch| switch.cases(cv).iter().map(|&case| Int::new(64, case)).collect());
    let mut b = cv.at(Point::End(header));
    match cases {
        Some(cases) => control::build_switch(&mut b, choice, cases, &arms, &vec![Values::new(); arms.len()]),
        None => {
            arms.push(exit);
            spirv::BranchConditional::build(&mut b, choice, &[], &[], arms[0], arms[1]);
        }
    }
    let merged = exit.arguments(cv);
    close(cv, op, *selection, exit, &merged)
}

fn close(cv: &mut SpirvConverter, op: Op, construct: Op, exit: Block, values: &[Value]) -> Result<()> {
    spirv::Merge::build(&mut cv.at(Point::End(exit)), values);
    let results = construct.results(cv);
    finish(cv, op, &results)
}

/// Builds a loop that has only its first block.
fn open_loop(cv: &mut SpirvConverter, op: Op) -> Result<(Op, Region, Block)> {
    let (types, loc) = (cv.types(&op.result_types(cv))?, cv.loc);
    let built = spirv::Loop::build(cv, &types, spirv::LoopControl::NONE);
    let region = built.body(cv);
    Ok((*built, region, region.add_block(cv, &[], loc)))
}

/// Makes the block use `values` in place of its arguments.
fn bind(cv: &mut SpirvConverter, block: Block, values: &[Value]) -> Result<()> {
    cv.convert_block(block)?;
    block.arguments(cv).into_iter().zip(values).for_each(|(argument, &value)| argument.replace_uses(cv, value));
    block.retain_arguments(cv, |_| false);
    Ok(())
}

fn counted_loop(op: scf::For, cv: &mut SpirvConverter) -> Result<()> {
    let (inputs, held, body, loc) = (cv.operands(*op), Held::of_operand(cv, *op, 0)?, op.body(cv), cv.loc);
    let (initial, limit, step) = ([&inputs[..1], &inputs[3..]].concat(), inputs[1], inputs[2]);
    let ((built, region, entry), types) = (open_loop(cv, *op)?, cv.types_of(&initial));
    let header = region.add_block(cv, &types, loc);
    let current = header.arguments(cv);
    bind(cv, body, &current)?;
    let carried = adopt(cv, body, region);
    let [latch, exit] = [(); 2].map(|()| region.add_block(cv, &[], loc));
    let predicate = if op.unsigned_cmp(cv) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };

    spirv::Branch::build(&mut cv.at(Point::End(entry)), &initial, header);
    let mut b = cv.at(Point::End(header));
    let goes_on = arith::compared(&mut b, held, predicate, current[0], limit);
    spirv::BranchConditional::build(&mut b, goes_on, &[], &[], body, exit);
    spirv::Branch::build(&mut cv.at(Point::End(body)), &[], latch);
    cv.point = Point::End(latch);
    let next = arith::integer_result(cv, "addi", held, current[0], step)?;
    spirv::Branch::build(cv, &[&[next], &carried[..]].concat(), header);
    close(cv, *op, built, exit, &current[1..])
}

fn while_loop(op: scf::While, cv: &mut SpirvConverter) -> Result<()> {
    let (initial, test, body, loc) = (cv.operands(*op), op.before_block(cv), op.after_block(cv), cv.loc);
    let ((built, region, entry), types) = (open_loop(cv, *op)?, cv.types_of(&initial));
    let header = region.add_block(cv, &types, loc);
    let current = header.arguments(cv);
    bind(cv, test, &current)?;
    let tested = adopt(cv, test, region);
    bind(cv, body, &tested[1..])?;
    let carried = adopt(cv, body, region);
    let [latch, exit] = [(); 2].map(|()| region.add_block(cv, &[], loc));

    spirv::BranchConditional::build(&mut cv.at(Point::End(test)), tested[0], &[], &[], body, exit);
    for (from, values, to) in
        [(entry, &initial[..], header), (header, &[], test), (body, &[], latch), (latch, &carried, header)]
    {
        spirv::Branch::build(&mut cv.at(Point::End(from)), values, to);
    }
    close(cv, *op, built, exit, &tested[1..])
}
