//! Readying a contraction and the elementwise op after it to become one kernel.

use super::generic::{Loops, accesses, position_of};
use super::{on_tensors, replace, typical_count};
use crate::cpu::MultiplyAdd;
use terrace_dialects::linalg::{self, IteratorType, Structured};
use terrace_dialects::tensor;
use terrace_ir::prelude::*;

/// If only an elementwise op uses the contraction, builds both again at that op's place. The contraction then writes in
/// the layout of the epilogue's result, so a transpose costs nothing, and the epilogue overwrites the sums if it can.
pub fn attach(contraction: &Structured, b: &mut Builder) -> Option<()> {
    MultiplyAdd::of(b, contraction)?;
    let start = contraction.outputs[0].defined_by::<linalg::Fill>(b)?.operand(b, 0);
    let (sums, sum_type) = (contraction.op.result(b, 0), contraction.outputs[0].ty(b).element(b));
    let used = sums.single_use(b).filter(|used| used.user(b).block(b) == contraction.op.block(b))?;
    let (epilogue, operand) = (on_tensors(b, used.user(b))?, used.index(b));
    let (input_count, result_type) = (epilogue.inputs.len(), epilogue.outputs[0].ty(b));
    let is_elementwise = epilogue.outputs.len() == 1
        && operand < input_count
        && !epilogue.iterators.contains(&IteratorType::Reduction)
        && epilogue.body.argument(b, input_count).is_unused(b)
        && typical_count(result_type.shape(b)) == typical_count(sums.ty(b).shape(b));
    if !is_elementwise || start.ty(b) != sum_type {
        return None;
    }
    let loops = Loops::of(b, contraction);
    let operands = accesses(contraction.op.operands(b), &contraction.maps, &loops.originals);
    let (old_output, factors) = operands.split_last()?;
    let position = position_of(&epilogue.maps[operand], &epilogue.loop_sizes(b), &old_output.1)?;
    let (_, subscripts) = accesses(&epilogue.outputs, &epilogue.maps[input_count..], &position).pop()?;

    b.move_before(epilogue.op);
    b.loc = contraction.op.loc(b);
    let sizes = tensor::traced_sizes(b, epilogue.outputs[0]);
    let empty = tensor::empty_of(b, &sizes, sum_type);
    let empty = tensor::cast_to(b, result_type.with_element(b.cx, sum_type), empty);
    let initial = linalg::build_fill(b, start, empty).result(b, 0);
    let sums = loops.build(b, factors, &[(initial, subscripts)], |b, elements| {
        loops.copy_body(b, contraction, &loops.originals, elements)
    })[0];
    let is_copy = epilogue
        .body
        .first_op(b)
        .is_some_and(|end| end.next(b).is_none() && end.operands(b) == [epilogue.body.argument(b, operand)]);
    b.loc = epilogue.op.loc(b);
    let result = if is_copy { sums } else { rebuild(b, &epilogue, operand, sums) };
    replace(b, epilogue.op, &[result]);
    Some(())
}

/// The epilogue, with `sums` in its result's layout for the given operand.
fn rebuild(b: &mut Builder, epilogue: &Structured, operand: usize, sums: Value) -> Value {
    let loops = Loops::of(b, epilogue);
    let mut inputs = accesses(epilogue.op.operands(b), &epilogue.maps, &loops.originals);
    let mut output = inputs.pop().expect("the epilogue has an output");
    inputs[operand] = (sums, output.1.clone());
    let is_in_place = sums.ty(b) == output.0.ty(b);
    if is_in_place {
        output = inputs.remove(operand);
    }
    let body = |b: &mut Builder, elements: &[Value]| {
        let mut elements = elements.to_vec();
        if is_in_place {
            elements.insert(operand, elements[inputs.len()]);
        }
        loops.copy_body(b, epilogue, &loops.originals, &elements)
    };
    loops.build(b, &inputs, &[output], body)[0]
}
