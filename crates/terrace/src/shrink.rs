//! Making a module smaller for as long as it keeps some property.

use terrace_dialects::{arith, ub};
use terrace_ir::prelude::*;
use terrace_ir::with_stack;

/// Removes ever shorter runs of ops, until no single one can go. `keeps` is asked only about valid modules.
pub fn shrink(mut module: Body, mut keeps: impl FnMut(&Body) -> Result<bool>) -> Result<Body> {
    let mut length = op_count(&module).div_ceil(2);
    loop {
        let (before, mut start) = (op_count(&module), 0);
        while start < op_count(&module) {
            let mut smaller = module.clone();
            remove(&mut smaller, &mut 0, &(start..start + length));
            let is_valid = || terrace_ir::verify(&smaller, &Symbols::default()).is_ok();
            if weight(&smaller) < weight(&module) && is_valid() && keeps(&smaller)? {
                module = smaller;
            } else {
                start += length;
            }
        }
        if length <= 1 && op_count(&module) == before {
            return Ok(module);
        }
        length = length.div_ceil(2);
    }
}

fn op_count(module: &Body) -> usize {
    module.bodies().into_iter().map(|ir| ir.root().walk(ir).count() - 1).sum()
}

/// It falls with each step, so the search ends. An op that stands in for another weighs less than that.
fn weight(module: &Body) -> usize {
    let of_op = |ir: &Body, op: Op| if op.has(ir, Traits::Constant) { 1 } else { 1 + 2 * op.result_count(ir).max(1) };
    module.bodies().into_iter().flat_map(|ir| ir.root().walk(ir).map(move |op| of_op(ir, op))).sum()
}

/// Removes the ops whose numbers are `chosen`. Users come before what they use, and an op before those inside it.
fn remove(ir: &mut Body, next: &mut usize, chosen: &std::ops::Range<usize>) {
    let cx = ir.context();
    for op in ir.root().post_order(ir).into_iter().rev().filter(|&op| op != ir.root()).collect::<Vec<_>>() {
        *next += 1;
        if op.is_erased(ir) {
            continue;
        }
        if chosen.contains(&(*next - 1)) && !op.has(ir, Traits::Terminator) {
            bypass(&mut Builder::before(&cx, ir, op), op);
        } else if op.nested(ir).is_some() {
            ir.nested_bodies_mut(&[op]).into_iter().for_each(|inner| with_stack(|| remove(inner, next, chosen)));
        }
    }
}

/// Gives the op's users one of its operands, an argument, a zero or else poison, and erases it.
fn bypass(b: &mut Builder, op: Op) {
    if op.has(b, Traits::Constant) && !op.is_unused(b) {
        return;
    }
    let at_hand = [op.operands(b), &b.block().arguments(b)].concat();
    for result in op.results(b).into_iter().filter(|result| !result.is_unused(b)).collect::<Vec<_>>() {
        let ty = result.ty(b);
        let is_number = ty.element(b).is_float(b) || ty.element(b).is_signless_int(b) || ty.element(b).is_index();
        let substitute = match at_hand.iter().find(|value| value.ty(b) == ty && **value != result) {
            Some(&value) => value,
            None if is_number && !ty.is_memref(b) && (!ty.is_shaped(b) || ty.has_static_shape(b)) => {
                arith::constant_number(b, ty, 0.0)
            }
            None => ub::Poison::build(b, ty).result(b),
        };
        result.replace_uses(b, substitute);
    }
    op.erase(b);
}
