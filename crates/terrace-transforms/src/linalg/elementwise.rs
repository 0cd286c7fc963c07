//! `linalg-fuse-elementwise-ops`: fusion by upstream's rules, which weigh no costs.

use super::nest::{self, Indexed, bound_all_loops, generic, operands, overwrites};
use terrace_dialects::linalg::{self, Structured};
use terrace_dialects::{arith, tensor};
use terrace_ir::Strided;
use terrace_ir::prelude::*;
use terrace_rewrite::{Greedy, PassContext, Rewriter, pass, patterns};

pass! {
    /// Computes the inputs of each `linalg.generic` inside it, where they are constants, fills, or the only use of
    /// another such op without reductions. A body of more than 256 ops or operands is not fused further.
    pub static LINALG_FUSE_ELEMENTWISE_OPS = "linalg-fuse-elementwise-ops" on any, run
}

const LARGEST_BODY: usize = 256;

fn run(pass: &mut PassContext) -> Result<()> {
    let patterns = patterns![
        linalg::Generic => fuse_producer,
        linalg::Generic => inline_uniform_input,
        linalg::Generic => forget_outputs,
        linalg::Generic => drop_operands,
        linalg::Generic | linalg::Transpose => transpose_constant,
    ];
    let tidied = nest::of_ops(&["affine.apply", "linalg.generic", "tensor.expand_shape", "tensor.collapse_shape"]);
    Greedy::new().patterns(patterns).canonicalizations(tidied).top_down(true).run(pass);
    Ok(())
}

fn is_small(ir: &Body, nest: &Structured) -> bool {
    nest.op.walk(ir).nth(LARGEST_BODY).is_none() && nest.maps.len() <= LARGEST_BODY
}

/// The op that gives `input`, and where its loops are for those of the consumer.
fn producer_of(ir: &Body, (input, map): &Indexed) -> Option<(Structured, usize, AffineMap)> {
    let ValueDef::Result(op, index) = input.def(ir) else { return None };
    op.results(ir).into_iter().flat_map(|result| result.uses(ir)).nth(1).is_none().then_some(())?;
    let producer = generic(ir, op).filter(|it| it.is_parallel() && !it.is_on_buffers(ir) && is_small(ir, it))?;
    let written = &producer.maps[producer.inputs.len()..];
    (written.iter().all(AffineMap::is_permutation) && producer.body.ops(ir).all(|op| op.has_no_effects(ir)))
        .then_some(())?;
    let position = written[index].inverse_permutation()?.compose(map);
    Some((producer, index, position))
}

fn fuse_producer(op: Op, rw: &mut Rewriter) -> Option<()> {
    let consumer = generic(rw, op).filter(|it| is_small(rw, it))?;
    let [inputs, outputs] = operands(&consumer);
    let plan = |(at, input): (usize, &Indexed)| {
        let (producer, result, position) = producer_of(rw, input)?;
        let is_needed = |&index: &usize| index < producer.inputs.len() || producer.uses_operand(rw, index);
        let needed: Vec<usize> = (0..producer.maps.len()).filter(is_needed).collect();
        let taken =
            needed.iter().map(|&index| (producer.op.operand(rw, index), producer.maps[index].compose(&position)));
        let fused: Vec<Indexed> =
            inputs[..at].iter().cloned().chain(taken).chain(inputs[at + 1..].iter().cloned()).collect();
        bound_all_loops(fused.iter().chain(&outputs), consumer.iterators.len())
            .then_some((at, producer, result, position, needed, fused))
    };
    let (at, producer, result, position, needed, fused) = inputs.iter().enumerate().find_map(plan)?;
    let results = nest::build(rw, [&fused, &outputs], &consumer.iterators, |b, elements| {
        let mut given = producer.body.arguments(b);
        needed.iter().zip(&elements[at..]).for_each(|(&index, &element)| given[index] = element);
        let computed = nest::copy_body(b, &producer, &position, &given)[result];
        b.copy_block_body(consumer.body, &[&elements[..at], &[computed], &elements[at + needed.len()..]].concat())
    });
    op.replace(rw, &results);
    producer.op.erase(rw);
    Some(())
}

/// Makes the body use the one value that all elements of an input have.
fn inline_uniform_input(op: Op, rw: &mut Rewriter) -> Option<()> {
    let nest = generic(rw, op).filter(|nest| !nest.is_on_buffers(rw))?;
    let used: Vec<usize> = (0..nest.inputs.len()).filter(|&index| nest.uses_operand(rw, index)).collect();
    used.into_iter().find_map(|index| {
        let (input, element) = (nest.inputs[index], nest.body.argument(rw, index));
        let ty = element.ty(rw);
        let uniform = match input.defined_by::<linalg::Fill>(rw) {
            Some(fill) => convert(rw, fill, ty)?,
            None => {
                let scalar = input.constant(rw)?.as_scalar(rw).filter(|scalar| scalar.ty(rw) == Some(ty))?;
                arith::materialize(rw, scalar, ty)?
            }
        };
        element.replace_uses(rw, uniform);
        // The body has changed, but the driver must look at the op again.
        op.set_operand(rw, index, input);
        Some(())
    })
}

/// What a fill writes, as its own body converts it.
fn convert(b: &mut Builder, fill: linalg::Fill, ty: Type) -> Option<Value> {
    let nest = Structured::of(b, *fill)?;
    let value = nest.inputs[0];
    Some(if value.ty(b) == ty { value } else { b.copy_block_body(nest.body, &[value, value])[0] })
}

/// An output that is only overwritten needs no more than its shape.
fn forget_outputs(op: Op, rw: &mut Rewriter) -> Option<()> {
    let nest = generic(rw, op).filter(|nest| !nest.is_on_buffers(rw))?;
    let [inputs, outputs] = operands(&nest);
    let is_stale = |(index, output): &(usize, Indexed)| {
        let is_new = output.0.defined_by::<tensor::Empty>(rw).is_some() || output.0.ty(rw).encoding(rw).is_some();
        !is_new && !nest.uses_operand(rw, *index) && overwrites(rw, &nest, output)
    };
    let stale: Vec<_> = (inputs.len()..).zip(outputs).filter(is_stale).collect();
    stale.first()?;
    for (index, (output, _)) in stale {
        let (ty, sizes) = (output.ty(rw), tensor::dynamic_sizes(rw, output));
        let empty = tensor::empty(rw, ty, &sizes);
        op.set_operand(rw, index, empty);
    }
    Some(())
}

/// Drops an input that is unused or there twice, or an output that nothing needs.
fn drop_operands(op: Op, rw: &mut Rewriter) -> Option<()> {
    let nest = generic(rw, op).filter(|nest| is_small(rw, nest))?;
    let (all, count) = (operands(&nest).concat(), nest.inputs.len());
    let first_like = |index: usize| all[..count].iter().position(|it| *it == all[index]).filter(|_| index < count);
    let mut kept: Vec<usize> = (0..all.len()).collect();
    for index in 0..all.len() {
        let is_spare = || {
            let has_other_output = kept.iter().any(|&other| other >= count && other != index);
            has_other_output && !nest.is_on_buffers(rw) && op.result(rw, index - count).is_unused(rw)
        };
        let is_unused = !nest.uses_operand(rw, index) && (index < count || is_spare());
        let has_twin = (index + 1..count).any(|later| all[later] == all[index] && nest.uses_operand(rw, later));
        let others = kept.iter().filter(|&&other| other != index).map(|&other| &all[other]);
        let is_copy = first_like(index).is_some_and(|first| first < index && kept.contains(&first));
        if is_copy || is_unused && !has_twin && bound_all_loops(others, nest.iterators.len()) {
            kept.retain(|&other| other != index);
        }
    }
    (kept.len() < all.len()).then_some(())?;
    let (inputs, outputs) = kept.split_at(kept.partition_point(|&index| index < count));
    let picked = [inputs, outputs].map(|list| Vec::from_iter(list.iter().map(|&index| all[index].clone())));
    let results = nest::build(rw, [&picked[0], &picked[1]], &nest.iterators, |b, elements| {
        let element = |index: usize| {
            let place = kept.iter().position(|&it| it == index || Some(it) == first_like(index));
            place.map_or(nest.body.argument(b, index), |place| elements[place])
        };
        let given: Values = (0..all.len()).map(element).collect();
        let yielded = b.copy_block_body(nest.body, &given);
        outputs.iter().map(|&index| yielded[index - count]).collect()
    });
    outputs.iter().zip(results).for_each(|(&index, new)| op.result(rw, index - count).replace_uses(rw, new));
    op.erase(rw);
    Some(())
}

fn transpose_constant(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (cx, nest) = (rw.cx, Structured::of(rw, op).filter(|nest| nest.inputs.len() == 1 && op.result_count(rw) == 1)?);
    let only_moves = nest.body.ops(rw).count() == 1 && nest.yielded(rw)[0] == nest.body.argument(rw, 0);
    (only_moves && nest.maps.iter().all(AffineMap::is_permutation)).then_some(())?;
    let (input, ty) = (nest.inputs[0].single_use(rw)?.value(rw), op.result(rw, 0).ty(rw));
    let (source, count) = (input.constant(rw)?.as_dense(cx).filter(|dense| !dense.is_splat())?, ty.element_count(cx)?);
    let from = nest.maps[1].compose(&nest.maps[0].inverse_permutation()?).as_dims()?;
    let strides = Strided::contiguous(source.ty().shape(cx)).strides;
    let element = |index: i64| {
        let digits = ty.shape(cx).iter().zip(&from).rev();
        let (_, place) =
            digits.fold((index, 0), |(rest, place), (size, &dim)| (rest / size, place + rest % size * strides[dim]));
        source.element_bytes(place as usize)
    };
    let bytes: Vec<u8> = (0..count).flat_map(element).copied().collect();
    let constant = arith::constant(rw, Attr::dense(cx, ty, bytes));
    op.replace(rw, &[constant]);
    Some(())
}
