//! From StableHLO to linalg, tensor, arith, math, complex and scf.

mod bitcast;
mod checks;
mod collectives;
mod combiner;
mod complex;
mod contraction;
mod control;
mod cumulative;
mod custom;
mod element;
mod extremum;
mod factorization;
mod fourier;
mod indexing;
mod lapack;
mod legacy;
mod lists;
mod movement;
mod normalization;
mod padding;
mod pooling;
mod precision;
mod random;
mod reduction;
mod rows;
mod sizes;
mod solvers;
mod sort;

use crate::dialect::*;
use crate::{check, chlo, sdy};
use sizes::{ZERO, conformed, loop_sizes};
use terrace_dialects::linalg::{self, IteratorType};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, tensor};
use terrace_ir::prelude::*;
use terrace_rewrite::{Conversion, ConversionPattern, PassContext, TypeConverter, choices, conversions, pass};

choices! {
    /// What to choose algorithms for.
    pub enum Tuning {
        /// Each op is lowered as its definition reads.
        None = "none",
        /// Sorts, running sums and scatters walk along rows, and short loops are unrolled.
        Cpu = "cpu",
        /// No element waits for another where that can be helped.
        Gpu = "gpu",
    }
}

pass! {
    /// Lowers StableHLO and the `check` ops to linalg on tensors, with tensor, arith, math, complex and scf.
    ///
    /// Integers become signless, and casts are left where they cross a function's boundary. What the specification asks of
    /// dynamic sizes becomes a `cf.assert`.
    pub static LEGALIZE_TO_LINALG = "stablehlo-legalize-to-linalg" on any, options {
        /// Hand the values for a `@shape_assertion`'s message to terrace's runtime.
        fill_messages: bool,
        /// What to choose algorithms for.
        tuning: Tuning = Tuning::None,
    }, run
}

type Converter<'a> = terrace_rewrite::Converter<'a, Lowering>;

static PATTERNS: &[ConversionPattern<Lowering>] = conversions![
    Constant => movement::constant,
    Iota | DynamicIota => movement::iota,
    BroadcastInDim | DynamicBroadcastInDim => movement::broadcast_in_dim,
    Reshape | DynamicReshape => movement::reshape,
    Transpose => movement::transpose,
    Reverse => movement::reverse,
    Slice => movement::slice,
    RealDynamicSlice => movement::real_dynamic_slice,
    Concatenate => movement::concatenate,
    GetDimensionSize => movement::get_dimension_size,
    BitcastConvert => bitcast::bitcast,
    Pad => padding::pad,
    DynamicPad => padding::dynamic_pad,
    SetDimensionSize => padding::set_dimension_size,
    DynamicSlice => indexing::dynamic_slice,
    DynamicUpdateSlice => indexing::dynamic_update_slice,
    Gather | DynamicGather => indexing::gather,
    Scatter => indexing::scatter,
    DotGeneral => contraction::dot_general,
    Dot => contraction::dot,
    Einsum | UnaryEinsum => contraction::einsum,
    Convolution | DynamicConv => contraction::convolution,
    Cholesky => solvers::cholesky,
    TriangularSolve => solvers::triangular_solve,
    Fft => fourier::fft,
    BatchNormInference => normalization::inference,
    BatchNormTraining => normalization::training,
    BatchNormGrad => normalization::gradient,
    Reduce => reduction::reduce,
    ReduceWindow => reduction::reduce_window,
    SelectAndScatter => pooling::select_and_scatter,
    Sort => sort::sort,
    Rng => random::rng,
    RngBitGenerator => random::bit_generator,
    Broadcast => legacy::broadcast,
    MapElements => legacy::map,
    TorchIndexSelect => legacy::torch_index_select,
    ReplicaId | PartitionId => collectives::process_id,
    AllGather | AllReduce | AllToAll | ReduceScatter | CrossReplicaSum | CollectiveBroadcast => collectives::collective,
    CollectivePermute => collectives::permute,
    Infeed | Outfeed | Send | Recv => collectives::transfer,
    While => control::while_loop,
    If => control::if_else,
    Case => control::case,
    Composite => control::composite,
    OptimizationBarrier => control::barrier,
    CustomCall => custom::call,
    sdy::Mesh => custom::mesh,
    sdy::ShardingConstraint | sdy::Reshard => custom::annotation,
    check::ExpectEq | check::ExpectEqConst | check::ExpectAlmostEq | check::ExpectAlmostEqConst | check::ExpectClose
        => checks::expect,
];

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    let mut ours = pass.ir.root().walk(pass.ir).filter(|op| op.def(pass.ir).dialect == &DIALECT);
    ours.try_for_each(|op| check_supported(pass.ir, op))?;
    drop(ours);
    let fallback = |op: Op, cv: &mut Converter| element::is_elementwise(cv, op).then(|| elementwise(op, cv));
    Conversion::new()
        .patterns(PATTERNS)
        .fallback(fallback)
        .illegal(&[&DIALECT, &check::DIALECT, &chlo::DIALECT])
        .hint(|op, ir| (op.def(ir).dialect == &chlo::DIALECT).then_some("chlo-legalize-to-stablehlo"))
        .folding(false)
        .run(pass, &mut Lowering { fills_messages: options.fill_messages, tuning: options.tuning })
}

fn check_supported(ir: &Body, op: Op) -> Result<()> {
    let talks_to_host =
        [op.is::<Infeed>(ir), op.is::<Outfeed>(ir), op.is::<Send>(ir), op.is::<Recv>(ir)].contains(&true);
    for ty in op.operand_types(ir).into_iter().chain(op.result_types(ir)).filter(|_| !talks_to_host) {
        let element = ty.element(ir);
        let limit = if !ty.is_tensor(ir) {
            "run terrace-plain-stablehlo first, which leaves only tensors"
        } else if !ty.is_ranked(ir) {
            "its rank is not known"
        } else if is_quantized(ir, element) {
            "run stablehlo-legalize-quant-to-math first"
        } else if element.complex_part(ir).is_some() && op.is::<Remainder>(ir) {
            "complex numbers have no remainder"
        } else {
            continue;
        };
        return Err(op.error(ir, format!("cannot be lowered for {}: {limit}", ty.show(ir))));
    }
    Ok(())
}

pub struct Lowering {
    fills_messages: bool,
    tuning: Tuning,
}

impl TypeConverter for Lowering {
    /// arith has no unsigned types: its ops say how they read their operands.
    fn convert(&self, cx: &Context, ty: Type) -> Result<Type> {
        Ok(without_bounds(cx, ty).signless(cx))
    }
}

fn elementwise(op: Op, cv: &mut Converter) -> Result<()> {
    replace_with(op, cv, |b, element, operands| {
        let rank = op.result(b, 0).ty(b).rank(b);
        let shape = operands[0].ty(b).shape(b.cx);
        let is_at_hand =
            operands.iter().all(|&operand| lists::is_at_hand(b, operand) && operand.ty(b).shape(b) == shape);
        if is_at_hand && (rank == 0 || operands.iter().any(|&operand| lists::is_list(b, operand))) {
            let columns: Vec<Values> = operands.iter().map(|&operand| lists::elements(b, operand)).collect();
            let row = |number: usize| columns.iter().map(|column| column[number]).collect::<Values>();
            let results: Values = (0..columns[0].len()).map(|number| element::apply(b, op, &row(number))).collect();
            return Ok(lists::list(b, shape, &results));
        }
        // The limits of `clamp` and the predicate of `select` may have rank 0.
        let input = |&operand: &Value| (operand, subscripts(rank, (0..operand.ty(b).rank(b)).map(dim)));
        let inputs: Vec<_> = operands.iter().map(input).collect();
        let sizes = loop_sizes(b, &inputs)?;
        Ok(generate(b, &sizes, element, &inputs, |b, elements| element::apply(b, op, elements)))
    })
}

fn dim(position: usize) -> AffineExpr {
    AffineExpr::Dim(position as u32)
}

/// The map from `loops` loops to the given subscripts.
fn subscripts(loops: usize, results: impl IntoIterator<Item = AffineExpr>) -> AffineMap {
    AffineMap::new(loops as u32, 0, results)
}

fn identity(rank: usize) -> AffineMap {
    AffineMap::identity(rank as u32)
}

/// `parallel` loops, and then reduction loops up to `total`.
fn iterators(parallel: usize, total: usize) -> Vec<IteratorType> {
    (0..total)
        .map(|position| if position < parallel { IteratorType::Parallel } else { IteratorType::Reduction })
        .collect()
}

fn empty(b: &mut Builder, sizes: &[Mixed], element: Type) -> Value {
    tensor::empty_of(b, sizes, element.signless(b.cx))
}

fn filled(b: &mut Builder, sizes: &[Mixed], value: Value) -> Value {
    let output = empty(b, sizes, value.ty(b));
    linalg::build_fill(b, value, output).result(b, 0)
}

/// A tensor each element of which `compute` gives from those that the maps pick from `inputs`.
fn generate(
    b: &mut Builder,
    sizes: &[Mixed],
    element: Type,
    inputs: &[(Value, AffineMap)],
    compute: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Value {
    let (rank, output) = (sizes.len(), empty(b, sizes, element));
    if sizes.contains(&ZERO) {
        return output;
    }
    let (values, mut maps): (Vec<Value>, Vec<AffineMap>) = inputs.iter().cloned().unzip();
    maps.push(identity(rank));
    let body = |b: &mut Builder, arguments: &[Value]| [compute(b, &arguments[..values.len()])].into_iter().collect();
    linalg::build_generic(b, &values, &[output], &maps, &iterators(rank, rank), body).results(b)[0]
}

/// A tensor whose elements `map` picks from `source`.
fn rearrange(b: &mut Builder, sizes: &[Mixed], source: Value, map: AffineMap) -> Value {
    generate(b, sizes, source.ty(b).element(b), &[(source, map)], |_, elements| elements[0])
}

/// Converts each element. The types are StableHLO's.
fn converted(b: &mut Builder, source: Value, from: Type, to: Type) -> Value {
    if from == to {
        return source;
    }
    let sizes = sizes::sizes(b, source);
    generate(b, &sizes, to, &[(source, identity(sizes.len()))], |b, x| element::convert(b, x[0], from, to))
}

/// A tensor whose only use is to give loops, from number `first` of `loops` on, their sizes.
fn yardstick(b: &mut Builder, sizes: &[Mixed], first: usize, loops: usize) -> (Value, AffineMap) {
    (empty(b, sizes, Type::I8), subscripts(loops, (first..first + sizes.len()).map(dim)))
}

fn loop_index(b: &mut Builder, position: usize) -> Value {
    linalg::index(b, position as i64)
}

fn loop_indices(b: &mut Builder, count: usize) -> Vec<Value> {
    (0..count).map(|position| loop_index(b, position)).collect()
}

/// The converted operands, with all that is known of their sizes.
fn operands_of(op: Op, cv: &mut Converter) -> Values {
    cv.operands(op).into_iter().map(|operand| tensor::before_forgetful_cast(cv, operand).unwrap_or(operand)).collect()
}

/// The tensors, as the converted `types`.
fn all_conformed(cv: &mut Converter, tensors: &[Value], types: &[Type]) -> Result<Values> {
    tensors.iter().zip(cv.types(types)?).map(|(&tensor, ty)| conformed(cv, tensor, ty)).collect()
}

/// Replaces `op` by tensors that may know more or fewer of their sizes than its results do.
fn finish(op: Op, cv: &mut Converter, results: &[Value]) -> Result<()> {
    let results = all_conformed(cv, results, &op.result_types(cv))?;
    cv.replace(op, &results);
    Ok(())
}

/// Replaces an op that has one result by what `build` makes, given the result's element type and the converted operands.
fn replace_with(
    op: Op,
    cv: &mut Converter,
    build: impl FnOnce(&mut Builder, Type, &[Value]) -> Result<Value>,
) -> Result<()> {
    let (ty, operands) = (op.result(cv, 0).ty(cv), operands_of(op, cv));
    let (shape, element) = (sizes::fixed(ty.shape(cv)), ty.element(cv));
    let result =
        if ty.element_count(cv) == Some(0) { empty(cv, &shape, element) } else { build(cv, element, &operands)? };
    finish(op, cv, &[result])
}

/// The element type of operand `index` before the conversion, which tells signed from unsigned.
fn operand_element(ir: &Body, op: Op, index: usize) -> Type {
    op.operand(ir, index).ty(ir).element(ir)
}

fn number(b: &mut Builder, ty: Type, value: f64) -> Value {
    let element = ty.element(b.cx).signless(b.cx);
    if element.complex_part(b).is_some() {
        complex::number(b, element, value)
    } else {
        arith::constant_number(b, element, value)
    }
}
