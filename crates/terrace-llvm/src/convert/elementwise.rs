//! What the lowerings of ops that work element by element share.

use super::rows::{from_rows, positions, row_at, row_type};
use super::{LlvmConverter, replace_all};
use crate::dialect::{self as llvm, FCmpPredicate, FastMath, ICmpPredicate, Overflow};
use terrace_dialects::arith;
use terrace_ir::prelude::*;

/// Replaces `op` by what `build` makes of each row of its operands. It is given the type of a row of the first result.
pub(super) fn by_rows<const N: usize, const RESULTS: usize>(
    op: Op,
    cv: &mut LlvmConverter,
    mut build: impl FnMut(&mut LlvmConverter, [Value; N], Type) -> [Value; RESULTS],
) -> Result<()> {
    let (types, operands) = (cv.types(&op.result_types(cv))?, super::operands::<N>(cv, op));
    for &ty in op.operand_types(cv).iter().chain(&op.result_types(cv)) {
        ensure!(!ty.is_memref(cv), "it cannot be applied to a whole memref");
        let element = ty.element(cv).complex_part(cv).unwrap_or(ty.element(cv));
        let is_emulated = element.is_float(cv) && !llvm::is_compatible(cv, element) && !op.is::<arith::Bitcast>(cv);
        ensure!(!is_emulated, "LLVM cannot compute with {}", element.show(cv));
    }
    let ((ty, shape), mut rows) = (row_type(cv, types[0]), [const { Vec::new() }; RESULTS]);
    if shape.is_empty() {
        let results = build(cv, operands, ty);
        return replace_all(cv, op, &results);
    }
    for position in positions(&shape) {
        let operands = operands.map(|operand| row_at(cv, operand, &position));
        rows.iter_mut().zip(build(cv, operands, ty)).for_each(|(rows, row)| rows.push(row));
    }
    let results: Values = types.into_iter().zip(rows).map(|(ty, rows)| from_rows(cv, ty, &rows)).collect();
    replace_all(cv, op, &results)
}

/// Replaces `op` by an op of kind `V` with the same `N` operands and the same flags.
pub(super) fn same<V: OpView, const N: usize>(op: Op, cv: &mut LlvmConverter) -> Result<()> {
    same_as::<N>(op, cv, V::def())
}

fn same_as<const N: usize>(op: Op, cv: &mut LlvmConverter, def: &'static OpDef) -> Result<()> {
    by_rows(op, cv, |cv, operands: [Value; N], ty| [like(cv, op, def, &operands, ty)])
}

/// Builds an op of kind `def`, with those flags of `source` that it can have, and its discardable attributes.
pub(super) fn like(b: &mut Builder, source: Op, def: &'static OpDef, operands: &[Value], ty: Type) -> Value {
    let cx = b.cx;
    let mut state = OpState::new(def, b.loc);
    (state.operands, state.result_types) = (Values::from_slice(operands), Types::from_slice(&[ty]));
    state.discardable = source.discardable_dict(b);
    for (slot, field) in state.slots.iter_mut().zip(def.attrs) {
        let own = |name| source.attr(b, name);
        *slot = match field.name {
            "fastmathFlags" => Some(FastMath::make(cx, fast_math(b, source))),
            "isExact" => own("isExact"),
            "is_zero_poison" | "is_int_min_poison" => Some(Attr::FALSE),
            "overflowFlags" => (own("overflowFlags").and_then(|flags| flags.get::<arith::Overflow>(cx)))
                .and_then(|flags| Some(Overflow::make(cx, Overflow::from_value(flags.value())?))),
            // Both dialects number their predicates alike.
            "predicate" => own("predicate"),
            _ => None,
        };
    }
    b.create(state).result(b, 0)
}

/// The liberties that `source` allows.
pub(super) fn fast_math(ir: &Body, source: Op) -> FastMath {
    let own = source.attr(ir, "fastmath").and_then(|flags| flags.get::<arith::FastMath>(ir)).unwrap_or_default();
    // `arith` has `reassoc` as its lowest bit, and LLVM as its highest.
    FastMath::from_value(own.value() >> 1 | (own.value() & 1) << 6).unwrap_or_default()
}

/// Gives the op that defines `value` these liberties.
pub(super) fn relaxed(b: &mut Builder, value: Value, flags: FastMath) -> Value {
    let flags = FastMath::make(b.cx, flags);
    value.defining_op(b).into_iter().for_each(|op| op.set_attr(b, "fastmathFlags", flags));
    value
}

/// A constant of the type of `like`, with `value` in every element.
pub(super) fn number(b: &mut Builder, like: Value, value: impl Into<f64>) -> Value {
    let ty = like.ty(b);
    llvm::number(b, ty, value.into())
}

pub(super) fn int_is(b: &mut Builder, value: Value, predicate: ICmpPredicate, bound: i64) -> Value {
    let ty = value.ty(b);
    let bound = llvm::int(b, ty, bound);
    llvm::icmp(b, value, bound, predicate)
}

pub(super) fn float_is(b: &mut Builder, value: Value, predicate: FCmpPredicate, bound: f64) -> Value {
    let bound = number(b, value, bound);
    llvm::fcmp(b, value, bound, predicate)
}

/// Integers in the width of `ty`.
pub(super) fn resize(b: &mut Builder, value: Value, ty: Type, is_signed: bool) -> Value {
    let [from, to] = [value.ty(b), ty].map(|ty| ty.element(b).width(b));
    match from.cmp(&to) {
        std::cmp::Ordering::Equal => value,
        std::cmp::Ordering::Greater => llvm::trunc(b, ty, value),
        std::cmp::Ordering::Less if is_signed => llvm::sext(b, ty, value),
        std::cmp::Ordering::Less => llvm::zext(b, ty, value),
    }
}
