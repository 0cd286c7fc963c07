//! The position of the greatest or the least element. JAX reduces the elements and their positions together, in an order
//! that vectors cannot keep; two plain reductions find the same position.

use super::sizes::{ZERO, sizes};
use super::{Converter, dim, element, filled, finish, identity, loop_index, operand_element, operands_of, subscripts};
use crate::dialect::{self as hlo, CompareType, Direction, Reduce, other_dims};
use terrace_dialects::linalg::{self, IteratorType};
use terrace_dialects::{arith, tensor};
use terrace_ir::prelude::*;

/// A region's value as a formula, in which its arguments are `0` to `3`.
fn formula(ir: &Body, block: Block, value: Value, depth: usize) -> Option<String> {
    if let Some(number) = block.arguments(ir).iter().position(|&argument| argument == value) {
        return Some(number.to_string());
    }
    let op = value.defining_op(ir).filter(|op| depth > 0 && op.def(ir).dialect == &hlo::DIALECT)?;
    let name = match op.cast::<hlo::Compare>(ir) {
        Some(compare) if compare.compare_type(ir) == Some(CompareType::Totalorder) => return None,
        Some(compare) => compare.comparison_direction(ir).to_string(),
        None => op.def(ir).mnemonic().into(),
    };
    let operands: Option<Vec<_>> =
        op.operands(ir).iter().map(|&operand| formula(ir, block, operand, depth - 1)).collect();
    Some(format!("{name}({})", operands?.join(" ")))
}

/// Which way the op looks, if it gives the position of the first extreme element or else of the first NaN.
fn direction(ir: &Body, op: Reduce) -> Option<Direction> {
    let (block, &[along], &[_, positions]) = (op.body(ir).entry(ir), op.dimensions(ir), &op.inputs(ir)[..]) else {
        return None;
    };
    let iota = positions.defining_op(ir).filter(|iota| iota.is::<hlo::Iota>(ir) || iota.is::<hlo::DynamicIota>(ir))?;
    let (length, index) = (positions.ty(ir).shape(ir)[along as usize], positions.ty(ir).element(ir));
    let start = op.init_values(ir)[1].constant(ir)?.as_scalar(ir)?.as_i64(ir)?;
    let is_plain = hlo::named::<I64>(iota, ir, "iota_dimension") == Some(along)
        && matches!(index, Type::I32 | Type::I64)
        && length <= i32::MAX.into()
        && start == 0
        && op.result(ir, 0).is_unused(ir)
        && (0..2).all(|input| block.argument(ir, input).ty(ir).element(ir) == operand_element(ir, *op, input));
    let given = block.last_op(ir).filter(|_| is_plain)?.operands(ir).iter().map(|&value| formula(ir, block, value, 5));
    let given: Vec<String> = given.collect::<Option<_>>()?;
    [Direction::Gt, Direction::Lt].into_iter().find(|direction| {
        let wins = format!("or({direction}(0 2) NE(0 0))");
        given == [format!("select({wins} 0 2)"), format!("select(or({wins} and(EQ(0 2) LT(1 3))) 1 3)")]
    })
}

pub fn locate(op: Reduce, cv: &mut Converter) -> Option<Result<()>> {
    let (direction, element) = (direction(cv, op)?, operand_element(cv, *op, 0));
    (element.is_int(cv) || element.is_float(cv)).then_some(())?;
    let (operands, index, along) = (operands_of(*op, cv), operand_element(cv, *op, 1), op.dimensions(cv)[0]);
    let (b, whole) = (&mut ***cv, operands[0]);
    let (mut sizes, rank) = (sizes(b, whole), whole.ty(b).rank(b));
    if sizes.contains(&ZERO) {
        return None;
    }
    sizes.remove(along as usize);
    let kept = subscripts(rank, other_dims(rank, &[along]).into_iter().map(dim));
    let iterator = |dim: usize| if dim as i64 == along { IteratorType::Reduction } else { IteratorType::Parallel };
    let iterators: Vec<_> = (0..rank).map(iterator).collect();
    let (start, nowhere) = (tensor::extract(b, operands[2], &[]), arith::constant_int(b, index, i32::MAX.into()));
    let start = b.fold(start);
    let [extremes, firsts] = [start, nowhere].map(|value| filled(b, &sizes, value));
    let name = if direction == Direction::Gt { "maximum" } else { "minimum" };
    let extremes =
        linalg::build_generic(b, &[whole], &[extremes], &[identity(rank), kept.clone()], &iterators, |b, x| {
            [element::binary_on(b, name, element)(b, x[1], x[0])].into_iter().collect()
        });
    let (extremes, maps) = (extremes.results(b)[0], [identity(rank), kept.clone(), kept]);
    let firsts = linalg::build_generic(b, &[whole, extremes], &[firsts], &maps, &iterators, |b, x| {
        let [is_extreme, is_nan] = [(Direction::Eq, x[1]), (Direction::Ne, x[0])]
            .map(|(how, other)| element::compare(b, how, element, false, x[0], other));
        let (counts, here) = (arith::ori(b, is_extreme, is_nan), loop_index(b, along as usize));
        let here = arith::index_cast(b, index, here);
        let candidate = arith::select(b, counts, here, nowhere);
        [arith::minsi(b, x[2], candidate)].into_iter().collect()
    });
    // An initial value that no element beats wins, with its position of 0.
    let found = [firsts.results(b)[0], extremes].map(|tensor| (tensor, identity(rank - 1)));
    let positions = super::generate(b, &sizes, index, &found, |b, x| {
        let (is_unbeaten, zero) =
            (element::compare(b, Direction::Eq, element, false, x[1], start), arith::constant_int(b, index, 0));
        let is_nowhere = arith::cmpi(b, x[0], nowhere, arith::CmpIPredicate::Eq);
        let is_initial = arith::ori(b, is_unbeaten, is_nowhere);
        arith::select(b, is_initial, zero, x[0])
    });
    Some(finish(*op, cv, &[extremes, positions]))
}
