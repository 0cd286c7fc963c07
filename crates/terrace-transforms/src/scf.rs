//! Structured control flow to branches.

use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::{cf, mixed, scf};
use terrace_ir::dialect::BlockCount;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Turns the loops and choices of `scf` into blocks and branches. Parallel loops run in order.
    pub static CONVERT_SCF_TO_CF = "convert-scf-to-cf" on any, options {
        /// Changes nothing.
        _allow_pattern_rollback: bool = true,
    }, |pass, _| lower_to_branches(pass)
}

/// What `convert-scf-to-cf` does to one body.
pub fn lower_to_branches(pass: &mut PassContext) -> Result<()> {
    pass.for_each::<scf::Forall>(|op, rw| forall_to_for(op, rw))?;
    pass.for_each::<scf::Parallel>(|op, rw| {
        parallel_to_for(op, rw);
        Ok(())
    })?;
    // Going outside in and from last to first, no op or block is moved twice.
    for op in pass.ir.root().post_order(pass.ir).into_iter().rev() {
        if !op.is_erased(pass.ir)
            && op.def(pass.ir).dialect.name == scf::DIALECT.name
            && !op.regions(pass.ir).is_empty()
        {
            check_room_for_blocks(op, pass.ir)?;
            lower(op, &mut pass.rewriter(op));
        }
    }
    Ok(())
}

fn check_room_for_blocks(op: Op, ir: &Body) -> Result<()> {
    let Some(parent) = op.parent(ir) else { return Ok(()) };
    let position = parent.regions(ir).iter().position(|&region| Some(region) == op.parent_region(ir)).unwrap_or(0);
    let fields = parent.def(ir).regions;
    match fields.get(position).or(fields.last()).map(|field| field.blocks) {
        Some(BlockCount::One | BlockCount::AtMostOne) => {
            let name = parent.name(ir);
            let error = op.error(ir, format!("cannot become branches inside '{name}', which takes only one block"));
            Err(error.help(format!("lower '{name}' first")))
        }
        _ => Ok(()),
    }
}

/// Builds a nest of loops that carry `inits`. `body` takes their counters and what the innermost carries.
fn build_nest(
    b: &mut Builder,
    [lower, upper, step]: [&[Value]; 3],
    inits: &[Value],
    body: impl FnOnce(&mut Builder, &[Value], &[Value]) -> Values,
) -> Values {
    let (mut inner, mut counters, mut carried, mut loops) =
        (b.at(b.point), Values::new(), Values::from(inits), Vec::new());
    for dim in 0..lower.len() {
        let nested =
            scf::build_for(&mut inner, lower[dim], upper[dim], step[dim], &carried, |_, _, carried| carried.into());
        counters.push(nested.induction_variable(&inner));
        (carried, inner.point) = (nested.carried(&inner), Point::Before(*nested.terminator(&inner)));
        loops.push(nested);
    }
    let results = body(&mut inner, &counters, &carried);
    loops.into_iter().rfold(results, |yielded, nested| {
        nested.terminator(b).set_operands(b, &yielded);
        nested.results(b)
    })
}

pub(crate) fn forall_to_for(op: scf::Forall, b: &mut Builder) -> Result<()> {
    if op.result_count(b) > 0 {
        return Err(
            error!("has shared outputs, which loops in order cannot fill").help("run 'one-shot-bufferize' first")
        );
    }
    let (bounds, body) = (op.bounds(b).map(|list| mixed::to_values(b, &list)), op.body(b));
    op.terminator(b).erase(b);
    build_nest(b, bounds.each_ref().map(Values::as_slice), &[], |b, counters, _| {
        let point = b.point;
        body.inline_at(b, point, counters);
        Values::new()
    });
    op.erase(b);
    Ok(())
}

fn parallel_to_for(op: scf::Parallel, b: &mut Builder) {
    let (bounds, inits) = ([op.lower_bound(b), op.upper_bound(b), op.step(b)], op.init_vals(b));
    let (body, reduce) = (op.body(b), op.terminator(b));
    let results = build_nest(b, bounds.each_ref().map(Values::as_slice), &inits, |b, counters, carried| {
        let point = b.point;
        body.inline_at(b, point, counters);
        let combined = reduce.combine(b, carried);
        reduce.erase(b);
        combined
    });
    op.replace(b, &results);
}

fn lower(op: Op, b: &mut Builder) {
    let (before, next) = (b.block(), Point::after(b, op));
    let after = Block::split_at(b, next);
    b.point = Point::End(before);
    let results = match (op.cast::<scf::For>(b), op.cast::<scf::While>(b)) {
        (Some(op), _) => lower_for(op, b, after),
        (_, Some(op)) => lower_while(op, b, after),
        _ => lower_choice(op, b, after),
    };
    let into = after.region(b).expect("it was split from a block of a region");
    for region in op.regions(b).to_vec() {
        region.move_blocks_to(b, into, Some(after));
    }
    op.replace(b, &results);
}

/// Replaces a `scf.yield` by a branch.
fn branch_instead(b: &mut Builder, end: Op, leading: &[Value], to: Block) -> Op {
    let operands = [leading, end.operands(b)].concat();
    let branch = cf::Branch::build(&mut b.at(Point::Before(end)), &operands, to);
    end.erase(b);
    *branch
}

/// The hints that LLVM takes for a loop go on the branch that closes it.
fn move_loop_hints(ir: &mut Body, from: Op, to: Op) {
    let is_hint = |attr: Attr| matches!(attr.data(ir), AttrData::Dialect { def, .. } if def.dialect.name == "llvm");
    let hints: Vec<_> = from.discardable_attrs(ir).iter().copied().filter(|entry| is_hint(entry.1)).collect();
    let hints = (!hints.is_empty()).then(|| Attr::dict(ir, hints));
    to.set_discardable_dict(ir, hints);
}

fn lower_for(op: scf::For, b: &mut Builder, after: Block) -> Values {
    let (header, counter, carried, end) = (op.body(b), op.induction_variable(b), op.carried(b), *op.terminator(b));
    let (upper, step, first) = (op.upper_bound(b), op.step(b), [&[op.lower_bound(b)], &op.init_args(b)[..]].concat());
    let start = Point::start(b, header);
    let body = Block::split_at(b, start);
    let next = arith::addi(&mut b.at(Point::Before(end)), counter, step);
    let latch = branch_instead(b, end, &[next], header);
    move_loop_hints(b, *op, latch);
    cf::Branch::build(b, &first, header);
    b.point = Point::End(header);
    let below = if op.unsigned_cmp(b) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
    let goes_on = arith::cmpi(b, counter, upper, below);
    cf::CondBranch::build(b, goes_on, &[], &[], body, after);
    carried
}

fn lower_while(op: scf::While, b: &mut Builder, after: Block) -> Values {
    let (test, body, condition, end) = (op.before_block(b), op.after_block(b), op.condition(b), *op.terminator(b));
    let (inits, goes_on, passed) = (op.inits(b), condition.condition(b), condition.args(b));
    cf::Branch::build(b, &inits, test);
    let only_forwards = body.first_op(b) == Some(end) && end.operands(b) == &body.arguments(b)[..];
    b.move_before(*condition);
    let exit = cf::CondBranch::build(b, goes_on, &passed, &[], if only_forwards { test } else { body }, after);
    condition.erase(b);
    let latch = if only_forwards {
        body.erase(b);
        *exit
    } else {
        branch_instead(b, end, &[], test)
    };
    move_loop_hints(b, *op, latch);
    passed
}

/// Lowers an op that runs one of its regions once.
fn lower_choice(op: Op, b: &mut Builder, after: Block) -> Values {
    let (regions, loc) = (op.regions(b).to_vec(), b.loc);
    let results = op.result_types(b).into_iter().map(|ty| after.add_argument(b, ty, loc)).collect();
    let ends = regions.iter().flat_map(|region| region.blocks(b)).filter_map(|block| block.last_op(b));
    for end in ends.filter(|end| end.is::<scf::Yield>(b)).collect::<Vec<_>>() {
        branch_instead(b, end, &[], after);
    }
    let entries: Vec<Block> = regions.iter().map(|region| region.first_block(b).unwrap_or(after)).collect();
    if let Some(condition) = op.cast::<scf::If>(b).map(|op| op.condition(b)) {
        cf::CondBranch::build(b, condition, &[], &[], entries[0], entries[1]);
    } else if let Some(switch) = op.cast::<scf::IndexSwitch>(b) {
        let case =
            |(&value, &destination)| cf::Case { value: Int::new(64, value), destination, operands: Values::new() };
        let (cases, index): (Vec<_>, _) =
            (switch.cases(b).iter().zip(&entries[1..]).map(case).collect(), switch.arg(b));
        let flag = arith::index_cast(b, Type::I64, index);
        cf::build_switch(b, flag, entries[0], &[], &cases);
    } else {
        cf::Branch::build(b, &[], entries[0]);
    }
    results
}
