//! Constraints on shapes, and the witnesses that they hold.

use super::extents;
use terrace_dialects::{arith, cf, shape};
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

const BROADCASTABLE: &str = "required broadcastable shapes";
const EQUAL: &str = "required equal shapes";

/// Builds the test of a constraint on shapes, and gives the message for its failure.
pub fn test_of_shapes(op: Op, b: &mut Builder) -> Option<(Value, &'static str)> {
    let shapes = Values::from(op.operands(b));
    if op.is::<shape::CstrEq>(b) {
        return Some((shape::shape_eq(b, &shapes), EQUAL));
    }
    op.is::<shape::CstrBroadcastable>(b).then(|| (shape::is_broadcastable(b, &shapes), BROADCASTABLE))
}

pub fn assert(op: Op, rw: &mut Rewriter) -> Option<()> {
    let cx = rw.cx;
    let stated = op.attr(rw, "msg");
    let (holds, message) = test_of_shapes(op, rw).or_else(|| Some((op.operand(rw, 0), stated?.as_str(cx)?)))?;
    cf::Assert::build(rw, holds, message);
    grant(op, rw)
}

pub fn grant(op: Op, rw: &mut Rewriter) -> Option<()> {
    let witness = shape::const_witness(rw, true);
    op.replace(rw, &[witness]);
    Some(())
}

/// Checks what an op requires. A witness is an `i1` by now, which nothing reads.
pub fn lower(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (cx, operands) = (rw.cx, Values::from(op.operands(rw)));
    let stated = op.attr(rw, "msg").or_else(|| op.attr(rw, "error")).and_then(|text| text.as_str(cx));
    let (holds, message) = match op.def(rw).mnemonic() {
        "assuming" => return Some(shape::Assuming::wrap(op)).map(|op| op.inline(rw)),
        "cstr_broadcastable" => (extents::broadcastable(rw, &operands, true), BROADCASTABLE),
        "cstr_eq" | "meet" => (extents::equal(rw, &operands, true), EQUAL),
        "cstr_require" => (operands[0], ""),
        "const_witness" | "assuming_all" => {
            let holds = op.attr(rw, "passing").unwrap_or(Attr::TRUE);
            (arith::constant(rw, holds), "a constraint on shapes does not hold")
        }
        _ => return None,
    };
    if holds.constant(rw) != Some(Attr::TRUE) {
        cf::Assert::build(rw, holds, stated.unwrap_or(message));
    }
    (!op.is::<shape::Meet>(rw)).then(|| op.replace(rw, &[holds]))
}
