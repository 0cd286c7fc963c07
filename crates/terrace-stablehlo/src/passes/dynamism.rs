//! The static forms of ops whose computed sizes have become constants.

use crate::dialect::{self as hlo, CustomCall};
use crate::simplify::{STATIC_FORMS, known_ints};
use terrace_ir::prelude::*;
use terrace_rewrite::{Greedy, PassContext, Pattern, Rewriter, pass, patterns};

pass! {
    /// Replaces each op that takes its sizes as operands by its static form, where those are constants.
    pub static CANONICALIZE_DYNAMISM = "stablehlo-canonicalize-dynamism" on functions, run
}

/// For each result of a custom call, which operand holds its shape.
pub const SHAPE_OPERANDS: &str = "indices_of_shape_operands";

static PATTERNS: &[Pattern] = patterns![
    hlo::DynamicGather => gather,
    hlo::DynamicConv => convolution,
    hlo::RealDynamicSlice => slice_of_known_size,
    CustomCall => custom_call,
];

fn run(pass: &mut PassContext) -> Result<()> {
    Greedy::new().patterns(STATIC_FORMS).patterns(PATTERNS).run(pass);
    Ok(())
}

/// Replaces `op` by a `V` with its other operands and attributes, in which `value` is the attribute `name`.
fn without_last_operand<V: OpView>(op: Op, b: &mut Builder, name: &'static str, value: Attr) -> Op {
    let (cx, mut state) = (b.cx, OpState::new(V::def(), b.loc));
    (state.operands, state.result_types) = (op.operands(b)[..2].into(), op.result_types(b));
    state.add_attrs(cx, op.inherent_attrs(b).chain([(name, value)]).map(|(name, attr)| (Name::new(cx, name), attr)));
    state.add_attrs(cx, op.discardable_attrs(b).iter().copied());
    let new = b.create(state);
    let results = new.results(b);
    op.replace(b, &results);
    new
}

pub fn static_gather(op: hlo::DynamicGather, b: &mut Builder) -> Option<Op> {
    let sizes = I64Array::make(b, &known_ints(b, op.slice_sizes(b))?);
    Some(without_last_operand::<hlo::Gather>(*op, b, "slice_sizes", sizes))
}

pub fn static_convolution(op: hlo::DynamicConv, b: &mut Builder) -> Option<Op> {
    let (cx, padding) = (b.cx, op.padding(b));
    let amounts = known_ints(b, padding)?.into_iter().map(|amount| Attr::int(cx, Type::I64, amount));
    let padding = Attr::dense_elements(cx, padding.ty(b).with_element(cx, Type::I64), amounts);
    Some(without_last_operand::<hlo::Convolution>(*op, b, "padding", padding))
}

fn gather(op: hlo::DynamicGather, rw: &mut Rewriter) -> Option<()> {
    static_gather(op, rw).map(drop)
}

fn convolution(op: hlo::DynamicConv, rw: &mut Rewriter) -> Option<()> {
    static_convolution(op, rw).map(drop)
}

/// The sizes of a slice without gaps whose limits are its starts plus a constant.
pub fn slice_sizes(ir: &Body, op: hlo::RealDynamicSlice) -> Option<Vec<i64>> {
    known_ints(ir, op.strides(ir)).filter(|strides| strides.iter().all(|&stride| stride == 1))?;
    let (sum, starts) = (op.limit_indices(ir).defined_by::<hlo::Add>(ir)?, op.start_indices(ir));
    let sizes =
        [[sum.lhs(ir), sum.rhs(ir)], [sum.rhs(ir), sum.lhs(ir)]].into_iter().find(|terms| terms[0] == starts)?[1];
    known_ints(ir, sizes).filter(|sizes| sizes.iter().all(|&size| size >= 0))
}

fn slice_of_known_size(op: hlo::RealDynamicSlice, rw: &mut Rewriter) -> Option<()> {
    let (sizes, source, starts) = (slice_sizes(rw, op)?, op.operand(rw), op.start_indices(rw));
    let fits = sizes.iter().zip(source.ty(rw).shape(rw)).all(|(&size, &whole)| whole == DYNAMIC || size <= whole);
    let scalar = starts.ty(rw).with_shape(rw, &[]);
    (fits && scalar.element(rw).is_int(rw) && op.result(rw).ty(rw) == source.ty(rw).with_shape(rw, &sizes))
        .then_some(())?;
    let start = |dim: i64| {
        let start = hlo::slice(rw, starts, &[dim], &[dim + 1], &[1]);
        hlo::reshape(rw, scalar, start)
    };
    let starts: Values = (0..sizes.len() as i64).map(start).collect();
    let slice = hlo::dynamic_slice(rw, source, &starts, &sizes);
    op.replace(rw, &[slice]);
    Some(())
}

/// For each result, the operand that holds its shape.
pub fn shape_operands(ir: &Body, op: CustomCall) -> Option<Vec<usize>> {
    let indices = op.attr(ir, SHAPE_OPERANDS)?.as_dense(ir).filter(|indices| indices.len(ir) == op.result_count(ir))?;
    indices
        .ints(ir)?
        .map(|index| usize::try_from(index.to_i64()?).ok().filter(|&index| index < op.operands(ir).len()))
        .collect()
}

fn custom_call(op: CustomCall, rw: &mut Rewriter) -> Option<()> {
    let (cx, shapes) = (rw.cx, shape_operands(rw, op)?);
    let is_settled =
        |(&index, ty): (&usize, Type)| known_ints(rw, op.operand(rw, index)).as_deref() == Some(ty.shape(cx));
    shapes.iter().zip(op.result_types(rw)).all(is_settled).then_some(())?;
    let kept: Vec<usize> = (0..op.operands(rw).len()).filter(|index| !shapes.contains(index)).collect();
    let operands: Values = kept.iter().map(|&index| op.operand(rw, index)).collect();
    if let Some(layouts) = op.attr(rw, "operand_layouts").and_then(|layouts| layouts.as_array(cx)) {
        op.set_attr(rw, "operand_layouts", Attr::array(cx, kept.iter().map(|&index| layouts[index])));
    }
    op.set_operands(rw, &operands);
    op.set_attr(rw, SHAPE_OPERANDS, None);
    Some(())
}
