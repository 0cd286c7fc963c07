//! Loop nests over tensors and memrefs, described by how each operand is indexed and what is done to one element.

pub(crate) mod canonicalize;
mod formula;
mod named;
mod ops;
mod packing;
mod payload;
mod structured;
mod syntax;
mod verify;

pub use named::{Map, *};
pub use ops::{Index, *};
pub use packing::Packing;
pub use structured::{Structured, outputs};

use formula::Formula;
use terrace_ir::prelude::*;

/// The results of an op that writes to `outputs`.
fn result_types(ir: &Body, outputs: &[Value]) -> Types {
    ir.types_of(outputs).into_iter().filter(|ty| ty.is_tensor(ir)).collect()
}

/// Gives an op its body, which takes an element of each operand.
fn build_body(b: &mut Builder, op: Op, fill: impl FnOnce(&mut Builder, &[Value]) -> Values) {
    let elements: Types = op.operand_types(b).into_iter().map(|ty| structured::element_of(b, ty)).collect();
    let region = op.region(b, 0);
    let (mut b, arguments) = b.in_new_block(region, &elements);
    let results = fill(&mut b, &arguments);
    Yield::build(&mut b, &results);
}

/// Builds a `linalg.generic`. `fill` is given an element of each input and output, and returns one for each output.
pub fn build_generic(
    b: &mut Builder,
    inputs: &[Value],
    outputs: &[Value],
    maps: &[AffineMap],
    iterators: &[IteratorType],
    fill: impl FnOnce(&mut Builder, &[Value]) -> Values,
) -> Generic {
    let results = result_types(b, outputs);
    let op = Generic::build(b, &results, inputs, outputs, maps.iter().collect(), iterators.to_vec());
    build_body(b, *op, fill);
    op
}

/// Builds a `linalg.reduce`. `fill` is given an element of each input and output, and returns one for each output.
pub fn build_reduce(
    b: &mut Builder,
    inputs: &[Value],
    outputs: &[Value],
    dimensions: &[i64],
    fill: impl FnOnce(&mut Builder, &[Value]) -> Values,
) -> Reduce {
    let results = result_types(b, outputs);
    let op = Reduce::build(b, &results, inputs, outputs, dimensions);
    build_body(b, *op, fill);
    op
}

/// Builds an op whose name implies its body, such as a [`Matmul`], unless that is undefined for these elements.
pub fn build_named<V: OpView>(b: &mut Builder, inputs: &[Value], output: Value) -> Result<V> {
    let mut state = OpState::new(V::def(), b.loc);
    state.set_operand_groups(b.cx, &[inputs, &[output]]);
    state.set_result_groups(b.cx, &[&result_types(b, &[output])]);
    let (formula, types) = (Formula::of(V::def()), b.types_of(&state.operands));
    let payload = formula.payload.ok_or_else(|| error!("'{}' needs a body of its own", V::def().name))?;
    if let Some(slot) = V::def().slot_named("indexing_maps") {
        state.slots[slot] = formula.default_maps(b, &types);
    }
    state.regions.push(payload.build(b.cx, b, state.loc, &types, TypeFn::CastSigned)?);
    Ok(V::wrap(b.create(state)))
}

/// Builds an op whose body yields its input.
fn build_moving<V: OpView>(b: &mut Builder, input: Value, output: Value) -> V {
    build_named(b, &[input], output).expect("any element can be moved")
}

/// Builds a `linalg.fill` of a tensor or memref, with a value of its element type.
pub fn build_fill(b: &mut Builder, value: Value, output: Value) -> Op {
    *build_moving::<Fill>(b, value, output)
}

/// Builds a `linalg.copy`.
pub fn build_copy(b: &mut Builder, input: Value, output: Value) -> Op {
    *build_moving::<Copy>(b, input, output)
}

/// Builds a `linalg.transpose`, whose output's dimension `d` is dimension `permutation[d]` of its input.
pub fn build_transpose(b: &mut Builder, input: Value, output: Value, permutation: &[i64]) -> Op {
    let op = build_moving::<Transpose>(b, input, output);
    op.set_permutation(b, permutation);
    *op
}

/// Builds a `linalg.broadcast`, whose input lacks these `dimensions` of its output.
pub fn build_broadcast(b: &mut Builder, input: Value, output: Value, dimensions: &[i64]) -> Op {
    let op = build_moving::<Broadcast>(b, input, output);
    op.set_dimensions(b, dimensions);
    *op
}

/// On the multiplication in the body of a product, this asks for all the precision of its type.
pub const PRECISE: &str = "terrace.precise";
