//! Branches, calls, selections and loops.

use crate::dialect::*;
use terrace_ir::function::Function;
use terrace_ir::prelude::*;

pub fn in_function(op: Op, ir: &Body) -> Result<()> {
    ensure!(op != ir.root() && ir.root().interface::<dyn Function>(ir).is_some(), "must be inside a function");
    Ok(())
}

pub fn in_graph(_: Op, ir: &Body) -> Result<()> {
    ensure!(ir.root().is::<GraphARM>(ir), "must be inside a spirv.ARM.Graph");
    Ok(())
}

pub fn returned(op: Op, ir: &Body) -> Result<()> {
    let root = ir.root();
    if let Some(function) = root.interface::<dyn Function>(ir).filter(|_| root.def(ir).dialect == &DIALECT) {
        let (given, promised) = (op.operand_types(ir), function.signature(ir).1);
        ensure!(
            given == promised,
            "gives {}, but its function gives {}",
            ir.show_types(&given),
            ir.show_types(&promised)
        );
    }
    Ok(())
}

pub fn unreachable(op: Op, ir: &Body) -> Result<()> {
    ensure!(
        !op.block(ir).is_some_and(|block| block.is_entry(ir)),
        "cannot be in a first block, which is always reached"
    );
    Ok(())
}

pub fn weights(op: BranchConditional, ir: &Body) -> Result<()> {
    let fits = |weights: Vec<i64>| weights.len() == 2 && weights != [0, 0];
    ensure!(op.branch_weights(ir).is_none_or(fits), "needs two weights that are not both 0");
    Ok(())
}

pub fn switch(op: Switch, ir: &Body) -> Result<()> {
    let targets = op.successor_count(ir) as i64 - 1;
    let Some(literals) = op.literals(ir) else {
        ensure!(targets == 0, "needs a literal for each of its {targets} targets");
        return Ok(());
    };
    let (ty, selector) = (literals.as_dense(ir).map(|dense| dense.ty()), op.selector(ir).ty(ir));
    let fits = ty.is_some_and(|ty| ty.element(ir) == selector && ty.element_count(ir) == Some(targets));
    ensure!(fits, "needs a literal of type {} for each of its {targets} targets", selector.show(ir));
    Ok(())
}

pub fn call(op: FunctionCall, ir: &Body, symbols: &Symbols) -> Result<()> {
    let name = op.callee(ir);
    let callee = symbols.get(name).filter(|symbol| symbol.is::<Func>());
    let Some(ty) = callee.and_then(|callee| callee.value_of::<FunctionType>(ir, Func::FUNCTION_TYPE)) else {
        bail!("calls @{}, which is no spirv.func of this module", name.text(ir));
    };
    let used = Type::function(ir, &op.operand_types(ir), &op.result_types(ir));
    ensure!(used == ty, "calls @{} as {}, but it is {}", name.text(ir), used.show(ir), ty.show(ir));
    Ok(())
}

pub fn one_merge(op: Op, ir: &Body) -> Result<()> {
    let body = op.region(ir, 0);
    let Some(last) = body.last_block(ir) else {
        ensure!(op.result_count(ir) == 0, "is empty, and so gives nothing");
        return Ok(());
    };
    let Some(merge) = last.first_op(ir).filter(|merge| merge.is::<Merge>(ir)) else {
        bail!("must end with a block that holds only a spirv.mlir.merge");
    };
    ensure!(body.ops(ir).all(|other| other == merge || !other.is::<Merge>(ir)), "can merge only in its last block");
    ensure!(!last.is_entry(ir), "needs a block before the one that merges");
    ensure!(body.arguments(ir).is_empty(), "passes nothing to its first block");
    let (given, results) = (merge.operand_types(ir), op.result_types(ir));
    ensure!(given == results, "gives {}, but merges {}", ir.show_types(&results), ir.show_types(&given));
    Ok(())
}

pub fn loop_shape(op: Loop, ir: &Body) -> Result<()> {
    let blocks: Vec<Block> = op.body(ir).blocks(ir).collect();
    if blocks.is_empty() {
        return Ok(());
    }
    let [entry, header, ref others @ .., latch, _] = blocks[..] else {
        bail!("needs an entry block, a header, a block that goes back to the header, and one that merges");
    };
    let enters =
        entry.first_op(ir).and_then(|op| op.cast::<Branch>(ir)).is_some_and(|branch| branch.target(ir) == header);
    ensure!(enters, "must begin with a block that only branches to the second, its header");
    ensure!(latch.successors(ir).contains(&header), "must go back to its header from its last block but one");
    let goes_back = |block: &Block| block.successors(ir).contains(&header);
    ensure!(!others.iter().any(goes_back), "can go back to its header only from its last block but one");
    Ok(())
}
