//! The custom calls that JAX writes for what StableHLO cannot say.

use super::combiner::Combiner;
use super::lists::{amounts, given_sizes, only_element};
use super::movement::counting;
use super::padding::{Padding, Sliding};
use super::sizes::{common_sizes, require_at_most, sizes};
use super::{Converter, checks, element, finish, lapack, operand_element, operands_of, random, reduction, sort};
use crate::dialect::types::all_compatible;
use crate::dialect::{CustomCall, Direction, RngAlgorithm};
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_dialects::{cf, func, scf, tensor};
use terrace_ir::Visibility;
use terrace_ir::prelude::*;

/// Notes one more value for the message of the check that is about to fail.
const DETAIL: &str = "terrace_rt_detail";

pub fn call(op: CustomCall, cv: &mut Converter) -> Result<()> {
    let target = op.call_target_name(cv).text(cv.cx);
    if let Some(routine) = lapack::routine(target) {
        return lapack::call(op, cv, routine);
    }
    match target {
        "check.expect_eq" | "check.expect_almost_eq" | "check.expect_close" | "check.eq" => checks::custom_call(op, cv),
        "shape_assertion" => shape_assertion(op, cv),
        "Sharding" | "LayoutConstraint" | "annotate_device_placement" | crate::passes::WRAPPER => annotation(*op, cv),
        "stablehlo.dynamic_reduce_window" => dynamic_reduce_window(op, cv),
        "stablehlo.dynamic_rng_bit_generator" => dynamic_bit_generator(*op, cv),
        "stablehlo.dynamic_top_k" => dynamic_top_k(*op, cv),
        "ApproxTopK" | "stablehlo.dynamic_approx_top_k" => approximate_top_k(op, cv),
        _ => bail!("nothing is known of the custom call @{target}"),
    }
}

/// Checks the rank of each operand. Those from `first_integer` on must hold integers.
fn takes(ir: &Body, op: Op, ranks: &[usize], first_integer: usize, results: usize) -> Result<()> {
    let types = op.operand_types(ir);
    let fits = types.iter().map(|ty| ty.rank(ir)).eq(ranks.iter().copied())
        && types[first_integer..].iter().all(|ty| ty.element(ir).is_int(ir))
        && op.result_count(ir) == results;
    ensure!(
        fits,
        "it must take tensors of the ranks {ranks:?}, integers from number {first_integer} on, and give {results}"
    );
    Ok(())
}

/// Checks that the results have the rank of the first operand, and these elements.
fn gives(ir: &Body, op: Op, elements: &[Type]) -> Result<()> {
    let rank = op.operand(ir, 0).ty(ir).rank(ir);
    let fits =
        op.result_types(ir).iter().zip(elements).all(|(ty, &element)| ty.rank(ir) == rank && ty.element(ir) == element);
    ensure!(fits, "it must give tensors of rank {rank} with the elements {}", ir.show_types(elements));
    Ok(())
}

fn first_rank(ir: &Body, op: Op) -> usize {
    op.operands(ir).first().map_or(0, |first| first.ty(ir).rank(ir))
}

pub fn mesh(op: Op, cv: &mut Converter) -> Result<()> {
    cv.erase(op);
    Ok(())
}

pub fn annotation(op: Op, cv: &mut Converter) -> Result<()> {
    let (operands, (from, to)) = (operands_of(op, cv), (op.operand_types(cv), op.result_types(cv)));
    ensure!(
        from.len() >= to.len() && all_compatible(cv, &from[..to.len()], &to),
        "it must give the types that it takes"
    );
    finish(op, cv, &operands[..to.len()])
}

/// The message has `{0}`, `{1}` and so on where the operands after the condition belong.
fn shape_assertion(op: CustomCall, cv: &mut Converter) -> Result<()> {
    let operands = operands_of(*op, cv);
    takes(cv, *op, &vec![0; operands.len().max(1)], 0, 0)?;
    ensure!(operand_element(cv, *op, 0) == Type::I1, "it must take a condition first");
    let holds = only_element(cv, operands[0]);
    if cv.state.fills_messages && operands.len() > 1 {
        let detail = cv.declare(DETAIL, |b| {
            let mut function = func::Func::declare(b.cx, b.loc, DETAIL, &[Type::I64], &[]);
            function.root().set_visibility(&mut function, Visibility::Private);
            b.insert_body(function);
        });
        let note = |b: &mut Builder| {
            for (index, &operand) in operands.iter().enumerate().skip(1) {
                let value = only_element(b, operand);
                let value = element::convert(b, value, operand_element(b, *op, index), Type::I64);
                func::Call::build(b, &[], &[value], detail);
            }
            Values::new()
        };
        scf::build_if(cv, holds, |_| Values::new(), note);
    }
    let message = op.attr(cv, "error_message").and_then(|message| message.as_str(cv.cx));
    cf::Assert::build(cv, holds, message.unwrap_or("a shape assertion failed"));
    cv.erase(*op);
    Ok(())
}

fn computation(ir: &Body, op: CustomCall) -> Result<Name> {
    op.called_computations(ir).first().copied().ok_or_else(|| error!("it needs a function in its called_computations"))
}

/// After the inputs and initial values come the windows' sizes, strides, base dilations, dilations and padding.
fn dynamic_reduce_window(op: CustomCall, cv: &mut Converter) -> Result<()> {
    let (count, rank) = (op.result_count(cv).max(1), first_rank(cv, *op));
    takes(cv, *op, &[vec![rank; count], vec![0; count], vec![1, 1, 1, 1, 2]].concat(), 2 * count, count)?;
    let elements: Types = (0..count).map(|index| operand_element(cv, *op, index)).collect();
    gives(cv, *op, &elements)?;
    let combiner = Combiner::calling(cv, computation(cv, op)?, &elements.repeat(2), &elements)?;
    let operands = operands_of(*op, cv);
    let [widths, strides, steps, dilations, edges] =
        [0, 1, 2, 3, 4].map(|index| amounts(cv, *op, &operands, 2 * count + index));
    let (lists, edges) = ([widths?, strides?, steps?, dilations?], edges?);
    ensure!(lists.iter().all(|list| list.len() == rank) && edges.len() == 2 * rank, "it needs a window of rank {rank}");
    let window = |dim: usize| {
        let [size, stride, step, dilation] = lists.each_ref().map(|list| list[dim]);
        [size, stride, step, dilation]
            .into_iter()
            .try_for_each(|amount| require_at_most(cv, 1, amount, "a window's size or step is not positive"))?;
        let (Mixed::Static(stride), Mixed::Static(dilation)) = (stride, dilation) else {
            bail!("its strides and its window's dilations must be constants");
        };
        Ok(Sliding { size, stride, dilation, padding: Padding { edges: [edges[2 * dim], edges[2 * dim + 1]], step } })
    };
    let windows = (0..rank).map(window).collect::<Result<Vec<_>>>()?;
    reduction::reduce_in_windows(*op, cv, combiner, &windows)
}

fn dynamic_bit_generator(op: Op, cv: &mut Converter) -> Result<()> {
    takes(cv, op, &[1, 1], 0, 2)?;
    ensure!(op.result(cv, 0).ty(cv) == op.operand(cv, 0).ty(cv), "it must give a state of the type that it takes");
    ensure!(
        op.attr(cv, "rng_algorithm").and_then(|name| name.get::<RngAlgorithm>(cv)).is_some(),
        "it needs an rng_algorithm"
    );
    random::bit_generator(op, cv)
}

/// The first `count` along one dimension of each tensor.
fn leading(b: &mut Builder, tensors: &[Value], along: usize, count: Mixed) -> Result<Values> {
    let mut sizes = common_sizes(b, tensors)?;
    require_at_most(b, count, sizes[along], "more of the greatest elements are asked for than there are")?;
    sizes[along] = count;
    Ok(tensors.iter().map(|&tensor| tensor::slice(b, tensor, &Slice::at_origin(sizes.clone()))).collect())
}

fn dynamic_top_k(op: Op, cv: &mut Converter) -> Result<()> {
    let rank = first_rank(cv, op).max(1);
    takes(cv, op, &[rank, 0], 1, 2)?;
    let (operands, element) = (operands_of(op, cv), operand_element(cv, op, 0));
    gives(cv, op, &[element, Type::I32])?;
    let (count, sizes) = (given_sizes(cv, op, &operands, 1)?[0], sizes(cv, operands[0]));
    let positions = counting(cv, &sizes, Type::I32, rank - 1);
    let is_greater = |b: &mut Builder, x: &[Value]| element::compare(b, Direction::Gt, element, true, x[0], x[1]);
    let (order, tuning) = (sort::Order { along: rank - 1, needed: count.constant(cv) }, cv.state.tuning);
    let sorted = order.sorted(cv, &is_greater, &[operands[0], positions], tuning)?;
    let results = leading(cv, &sorted, rank - 1, count)?;
    finish(op, cv, &results)
}

/// On a CPU this is exact. After the inputs come their initial values, and then the count if that is computed.
fn approximate_top_k(op: CustomCall, cv: &mut Converter) -> Result<()> {
    let (count, operands, rank) = (op.result_count(cv), operands_of(*op, cv), first_rank(cv, *op));
    let setting = |name: &str| op.attr(cv, "mhlo.backend_config")?.entry(cv, name)?.as_i64(cv);
    let along = setting("reduction_dim").and_then(|dim| usize::try_from(dim).ok()).filter(|&dim| dim < rank);
    let along = along.ok_or_else(|| error!("it needs a reduction_dim in its mhlo.backend_config"))?;
    let has_inputs =
        count > 0 && operands.len() >= 2 * count && operands[..count].iter().all(|input| input.ty(cv).rank(cv) == rank);
    ensure!(has_inputs, "it needs an input of rank {rank} and an initial value for each result");
    let elements: Types = (0..count).map(|index| operand_element(cv, *op, index)).collect();
    gives(cv, *op, &elements)?;
    let pairs: Types = elements.iter().flat_map(|&element| [element; 2]).collect();
    let comparator = Combiner::calling(cv, computation(cv, op)?, &pairs, &[Type::I1])?;
    let wanted = match op.result(cv, 0).ty(cv).shape(cv)[along] {
        DYNAMIC
            if operands.get(2 * count).is_some_and(|k| k.ty(cv).element(cv).is_int(cv) && k.ty(cv).rank(cv) == 0) =>
        {
            given_sizes(cv, *op, &operands, 2 * count)?[0]
        }
        DYNAMIC => bail!("nothing says how many elements it is to give"),
        size => size.into(),
    };
    let (order, tuning) = (sort::Order { along, needed: wanted.constant(cv) }, cv.state.tuning);
    let sorted = order.sorted(cv, &|b, pairs| comparator.apply(b, pairs, &[])[0], &operands[..count], tuning)?;
    let results = leading(cv, &sorted, along, wanted)?;
    finish(*op, cv, &results)
}
