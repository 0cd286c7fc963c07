use super::formula::{Formula, Steps};
use super::payload::Payload;
use super::structured::{element_of, is_indexed, rank_of};
use super::{
    Broadcast, Contract, Elementwise, Fill, Generic, Index, Reduce, Softmax, Structured, Transpose, WinogradConv2DFmr,
    WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform, Yield, outputs, result_types,
};
use terrace_ir::prelude::*;
use terrace_ir::{compatible_shapes, dynamic_mul};

pub fn results_are_outputs(op: Op, ir: &Body) -> Result<()> {
    let (wanted, given) = (result_types(ir, &outputs(ir, op)), op.result_types(ir));
    ensure!(wanted == given, "must give its output tensors, {}, not {}", ir.show_types(&wanted), ir.show_types(&given));
    Ok(())
}

pub fn yielded_elements(op: Yield, ir: &Body) -> Result<()> {
    let Some(parent) = op.parent(ir).filter(|&parent| Structured::is(ir, parent)) else {
        bail!("must be directly inside a structured op, such as 'linalg.generic'");
    };
    let wanted: Types = outputs(ir, parent).iter().map(|output| output.ty(ir).element(ir)).collect();
    let given = op.operand_types(ir);
    ensure!(
        wanted == given,
        "must give an element of each output, {}, not {}",
        ir.show_types(&wanted),
        ir.show_types(&given)
    );
    Ok(())
}

pub fn index(op: Index, ir: &Body) -> Result<()> {
    let Some(nest) = op.parent(ir).and_then(|parent| Structured::of(ir, parent)) else {
        bail!("must be directly inside a structured op, such as 'linalg.generic'");
    };
    let (dim, loops) = (op.dim(ir), nest.iterators.len() as i64);
    ensure!((0..loops).contains(&dim), "asks for loop {dim}, but the op around it has {loops}");
    Ok(())
}

/// What holds for every structured op.
pub fn structure(op: Op, ir: &Body) -> Result<()> {
    let nest = Structured::of(ir, op).ok_or_else(|| error!("has no loops that fit its operands"))?;
    let (types, loops) = (op.operand_types(ir), nest.iterators.len());
    let (on_tensors, on_buffers) = (types.iter().any(|ty| ty.is_tensor(ir)), nest.is_on_buffers(ir));
    ensure!(on_tensors != on_buffers || types.is_empty(), "must work either on tensors or on memrefs");
    ensure!(nest.maps.len() == types.len(), "has {} operands, but {} indexing maps", types.len(), nest.maps.len());
    for (index, (map, &ty)) in nest.maps.iter().zip(&types).enumerate() {
        ensure!(ty.is_ranked(ir) || !is_indexed(ir, ty), "needs operand {index} to be ranked");
        ensure!(
            map.symbols == 0 && map.dims as usize == loops,
            "needs map {index} to take the indices of its {loops} loops, unlike {map}"
        );
        let (rank, results) = (rank_of(ir, ty), map.results.len());
        ensure!(rank == results, "indexes operand {index} in {results} dimensions, but {} has {rank}", ty.show(ir));
    }
    let lengths = first_sizes(&nest, ir);
    stays_in_bounds(
        &nest,
        &lengths.ok_or_else(|| error!("has a loop that runs along no operand, so that its length is unknown"))?,
        ir,
    )?;
    let (wanted, given) = (types.iter().map(|&ty| element_of(ir, ty)).collect::<Types>(), nest.body.argument_types(ir));
    ensure!(wanted == given, "needs its body to take {}, not {}", ir.show_types(&wanted), ir.show_types(&given));
    ensure!(nest.body.last_op(ir).is_some_and(|end| end.is::<Yield>(ir)), "needs its body to end with 'linalg.yield'");
    Ok(())
}

/// For each loop, the size of the first dimension of an operand that it runs along.
fn first_sizes(nest: &Structured, ir: &Body) -> Option<Vec<i64>> {
    let mut sizes = vec![None; nest.iterators.len()];
    for (operand, map) in nest.operands() {
        for (index, &size) in map.results.iter().zip(operand.ty(ir).shape(ir)) {
            if let Some(first) = index.as_dim().and_then(|dim| sizes.get_mut(dim as usize)) {
                first.get_or_insert(size);
            }
        }
    }
    sizes.into_iter().collect()
}

fn stays_in_bounds(nest: &Structured, lengths: &[i64], ir: &Body) -> Result<()> {
    // As upstream does, this leaves a nest alone if the first operand along some loop has a dynamic size there.
    if lengths.contains(&DYNAMIC) {
        return Ok(());
    }
    let (first, last) = (vec![0; lengths.len()], lengths.iter().map(|length| length - 1).collect::<Vec<_>>());
    for (operand, (value, map)) in nest.operands().enumerate() {
        for (dim, (index, &size)) in
            map.results.iter().zip(value.ty(ir).shape(ir)).enumerate().filter(|(_, (_, size))| **size > 0)
        {
            let Some((start, end)) = index.evaluate(&first, &[]).zip(index.evaluate(&last, &[])) else { continue };
            if index.as_dim().is_some() {
                ensure!(
                    end + 1 == size,
                    "needs dimension {dim} of operand {operand} to have size {}, not {size}",
                    end + 1
                );
            } else if let Some(outside) =
                [start, end].into_iter().find(|at| !(0..size).contains(at) && !last.contains(&-1))
            {
                bail!("reaches {outside} in dimension {dim} of operand {operand}, which has size {size}");
            }
        }
    }
    Ok(())
}

pub fn operand_counts(op: Op, ir: &Body) -> Result<()> {
    let chosen = op.cast::<Elementwise>(ir).map(|op| Payload::Apply(op.kind(ir)));
    let [inputs, outputs] = [Generic::INPUTS, Generic::OUTPUTS].map(|group| op.group_range(ir, group).len());
    Formula::of(op.def(ir)).payload.or(chosen).map_or(Ok(()), |payload| payload.check_counts(inputs, outputs))
}

pub fn fill(op: Fill, ir: &Body) -> Result<()> {
    let (value, element) = (op.operand(ir, 0).ty(ir), op.operand(ir, 1).ty(ir).element(ir));
    ensure!(
        value == element,
        "needs a value of its output's element type, {}, not {}",
        element.show(ir),
        value.show(ir)
    );
    Ok(())
}

pub fn steps(op: Op, ir: &Body) -> Result<()> {
    let rank = Formula::of(op.def(ir)).window_rank();
    for name in ["strides", "dilations"] {
        let count = op.attr(ir, name).and_then(|steps| steps.get::<Steps>(ir)).map_or(rank, |steps| steps.len());
        ensure!(count == rank, "needs {rank} {name}, not {count}");
    }
    Ok(())
}

/// The three maps of a product, each of which must pick distinct loops.
fn product_maps(op: Op, ir: &Body) -> Result<Vec<AffineMap>> {
    let maps = Formula::of(op.def(ir)).maps(ir, op).unwrap_or_default();
    ensure!(maps.len() == 3, "needs 3 indexing maps, not {}", maps.len());
    if let Some(map) = maps.iter().find(|map| !map.is_projected_permutation(false) || map.dims != maps[0].dims) {
        bail!("needs each map to pick distinct loops from one list, unlike {map}");
    }
    Ok(maps)
}

/// A product of matrices may transpose its operands and broadcast its inputs, but no more.
pub fn remapped(op: Op, ir: &Body) -> Result<()> {
    let usual = Formula::of(op.def(ir)).implied_maps(ir, &[], &[], &[]).unwrap_or_default();
    for (operand, (map, usual)) in product_maps(op, ir)?.iter().zip(usual).enumerate() {
        let picks_usual_loops = map.results.iter().all(|index| usual.results.contains(index));
        let is_complete = if operand == 2 {
            map.results.len() == usual.results.len()
        } else {
            map.results.contains(&AffineExpr::Dim(usual.dims - 1))
        };
        ensure!(picks_usual_loops && is_complete, "cannot index operand {operand} by {map} in place of {usual}");
    }
    Ok(())
}

pub fn contract(op: Contract, ir: &Body) -> Result<()> {
    let unused: Vec<_> = product_maps(*op, ir)?.iter().map(AffineMap::unused_dims).collect();
    for (dim, &is_reduced) in unused[2].iter().enumerate() {
        ensure!(!is_reduced || !unused[0][dim] && !unused[1][dim], "sums over loop {dim}, which an input lacks");
    }
    ensure!(unused[2].contains(&true), "needs a loop to sum over");
    Ok(())
}

fn shape_of(op: Op, ir: &Body, operand: usize) -> &[i64] {
    op.operand(ir, operand).ty(ir).shape(ir)
}

fn has_shape(op: Op, ir: &Body, operand: usize, wanted: &[i64]) -> Result<()> {
    let ty = op.operand(ir, operand).ty(ir);
    ensure!(
        ty.shape(ir) == wanted,
        "needs operand {operand} to be {}, not {}",
        ty.with_shape(ir, wanted).show(ir),
        ty.show(ir)
    );
    Ok(())
}

pub fn map(op: Op, ir: &Body) -> Result<()> {
    let output = op.operands(ir).len() - 1;
    (0..output).try_for_each(|input| has_shape(op, ir, input, shape_of(op, ir, output)))?;
    takes_elements(op, ir)
}

/// The sizes of the dimensions that are not listed.
fn without(shape: &[i64], dims: &[i64]) -> Result<Vec<i64>> {
    let rest: Vec<i64> = (0..).zip(shape).filter(|(dim, _)| !dims.contains(dim)).map(|(_, &size)| size).collect();
    ensure!(rest.len() + dims.len() == shape.len(), "needs distinct dimensions below {}, not {dims:?}", shape.len());
    Ok(rest)
}

pub fn reduce(op: Reduce, ir: &Body) -> Result<()> {
    let (count, dims) = (op.inputs(ir).len(), op.dimensions(ir));
    ensure!(count > 0, "needs at least one input");
    ensure!(dims.is_sorted(), "needs its dimensions in rising order, not {dims:?}");
    let (whole, reduced) = (shape_of(*op, ir, 0), without(shape_of(*op, ir, 0), dims)?);
    (0..2 * count)
        .try_for_each(|operand| has_shape(*op, ir, operand, if operand < count { whole } else { &reduced }))?;
    takes_elements(*op, ir)
}

/// Blames a wrong body on the op, before the ops inside it are looked at.
fn takes_elements(op: Op, ir: &Body) -> Result<()> {
    let wanted: Types = op.operand_types(ir).iter().map(|ty| ty.element(ir)).collect();
    let given = op.region(ir, 0).entry(ir).argument_types(ir);
    ensure!(wanted == given, "needs its body to take {}, not {}", ir.show_types(&wanted), ir.show_types(&given));
    Ok(())
}

pub fn broadcast(op: Broadcast, ir: &Body) -> Result<()> {
    has_shape(*op, ir, 0, &without(shape_of(*op, ir, 1), op.dimensions(ir))?)
}

pub fn transpose(op: Transpose, ir: &Body) -> Result<()> {
    let (shape, order) = (shape_of(*op, ir, 0), op.permutation(ir));
    ensure!(without(shape, order)?.is_empty(), "needs an order of all {} dimensions, not {order:?}", shape.len());
    has_shape(*op, ir, 1, &order.iter().map(|&dim| shape[dim as usize]).collect::<Vec<_>>())
}

pub fn softmax(op: Softmax, ir: &Body) -> Result<()> {
    without(shape_of(*op, ir, 0), &[op.dimension(ir)]).map(drop)
}

impl WinogradConv2DFmr {
    /// The sizes of a tile of the output, of the filter, and of a tile in Winograd's domain.
    fn sizes(self) -> (i64, i64, i64) {
        match self {
            Self::F23 => (2, 3, 4),
            Self::F43 => (4, 3, 6),
            Self::F25 => (2, 5, 6),
        }
    }
}

fn output_fits(op: Op, ir: &Body, wanted: &[i64]) -> Result<()> {
    if compatible_shapes(shape_of(op, ir, 1), wanted) { Ok(()) } else { has_shape(op, ir, 1, wanted) }
}

pub fn winograd_filter(op: WinogradFilterTransform, ir: &Body) -> Result<()> {
    let (filter, (_, window, tile)) = (shape_of(*op, ir, 0), op.fmr(ir).sizes());
    let fits = [[window, window], [window, 1], [1, window]].iter().any(|allowed| filter[1..3] == *allowed);
    ensure!(fits, "needs a filter of {window} by {window}, or of {window} along one dimension");
    let [height, width] = [1, 2].map(|dim| if filter[dim] == 1 { 1 } else { tile });
    output_fits(*op, ir, &[height, width, filter[3], filter[0]])
}

pub fn winograd_input(op: WinogradInputTransform, ir: &Body) -> Result<()> {
    let (input, output, (step, window, tile)) = (shape_of(*op, ir, 0), shape_of(*op, ir, 1), op.fmr(ir).sizes());
    let [rows, columns] = [0, 1].map(|dim| match input[dim + 1] {
        DYNAMIC => (tile, DYNAMIC),
        size if output[dim] == 1 => (1, size),
        size => (tile, (size - (window - 1)).max(0) / step),
    });
    output_fits(*op, ir, &[rows.0, columns.0, rows.1, columns.1, input[0], input[3]])
}

pub fn winograd_output(op: WinogradOutputTransform, ir: &Body) -> Result<()> {
    let (tiles, (step, _, tile)) = (shape_of(*op, ir, 0), op.fmr(ir).sizes());
    let size = |dim: usize| match (tiles[dim], tiles[dim + 2]) {
        (DYNAMIC, _) | (_, DYNAMIC) => Ok(DYNAMIC),
        (1, count) => Ok(count),
        (size, count) if size == tile => Ok(dynamic_mul(step, count)),
        (size, _) => Err(error!("needs tiles of size {tile} or 1, not {size}")),
    };
    output_fits(*op, ir, &[tiles[4], size(0)?, size(1)?, tiles[5]])
}
