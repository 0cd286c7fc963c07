//! The ops that move elements at positions that are computed.

use super::combiner::Combiner;
use super::lists::{as_index, given_sizes, only_element};
use super::rows::{count_up, read, write};
use super::sizes::{self, MISMATCH, ZERO, agreed, common_sizes, fixed, require_at_most, sizes};
use super::{
    Converter, Tuning, converted, dim, finish, generate, identity, iterators, loop_indices, operand_element,
    operands_of, replace_with, subscripts,
};
use crate::dialect::*;
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_dialects::{linalg, scf, tensor};
use terrace_ir::prelude::*;

const TOO_LARGE: &str = "a slice is larger than its operand";

/// Moves `start` as little as it takes to lie in `0..=room`.
pub fn clamp(b: &mut Builder, start: Value, room: Mixed) -> Value {
    let raised = sizes::greater(b, start.into(), 0);
    sizes::lesser(b, raised, room).to_value(b)
}

/// The box of `sizes` in the op's first operand that begins at its last operands.
fn clamped_box(b: &mut Builder, op: Op, operands: &[Value], sizes: Vec<Mixed>) -> Result<Slice> {
    let (whole, first) = (sizes::sizes(b, operands[0]), operands.len() - sizes.len());
    let offset = |dim: usize| {
        if whole[dim].is_same(b, sizes[dim]) {
            return Ok(ZERO);
        }
        require_at_most(b, sizes[dim], whole[dim], TOO_LARGE)?;
        let (start, room) = (only_element(b, operands[first + dim]), whole[dim].minus(b, sizes[dim]));
        let start = as_index(b, start, op.operand(b, first + dim));
        Ok(clamp(b, start, room).into())
    };
    Ok(Slice::new((0..sizes.len()).map(offset).collect::<Result<_>>()?, sizes))
}

pub fn dynamic_slice(op: DynamicSlice, cv: &mut Converter) -> Result<()> {
    replace_with(*op, cv, |b, _, operands| {
        let slice = clamped_box(b, *op, operands, fixed(op.slice_sizes(b)))?;
        Ok(tensor::slice(b, operands[0], &slice))
    })
}

pub fn dynamic_update_slice(op: DynamicUpdateSlice, cv: &mut Converter) -> Result<()> {
    replace_with(*op, cv, |b, _, operands| {
        let sizes = sizes(b, operands[1]);
        if sizes.contains(&ZERO) {
            return Ok(operands[0]);
        }
        let slice = clamped_box(b, *op, operands, sizes)?;
        let update = tensor::cast_to(b, operands[1].ty(b).with_shape(b, &slice.shape()), operands[1]);
        Ok(tensor::insert_into(b, update, operands[0], &slice))
    })
}

/// How a position in a gather's result, or in a scatter's updates, leads to one in the operand.
struct Route<'a> {
    indexing: Indexing<'a>,
    /// The dimensions of that position which choose the index.
    batch_dims: Vec<usize>,
    operand_rank: usize,
    indices_rank: usize,
}

impl<'a> Route<'a> {
    fn new(ir: &Body, indexing: Indexing<'a>, operand: Value, indices: Value, positions_rank: usize) -> Self {
        let batch_dims = other_dims(positions_rank, indexing.window_dims);
        Self { indexing, batch_dims, operand_rank: operand.ty(ir).rank(ir), indices_rank: indices.ty(ir).rank(ir) }
    }

    /// Checks the sizes of the indices against the operand's, and returns them for each of `batch_dims`.
    fn batch_sizes(&self, b: &mut Builder, operand: &[Mixed], indices: Value) -> Result<Vec<Mixed>> {
        let (indexing, mut sizes) = (&self.indexing, sizes(b, indices));
        for (&ours, &theirs) in indexing.indices_batching_dims.iter().zip(indexing.operand_batching_dims) {
            sizes[ours as usize] = agreed(b, sizes[ours as usize], operand[theirs as usize], MISMATCH)?;
        }
        if self.batch_dims.len() < sizes.len() {
            let components = sizes.remove(indexing.index_vector_dim as usize);
            agreed(
                b,
                components,
                (indexing.index_map.len() as i64).into(),
                "an index has too many or too few components",
            )?;
        }
        Ok(sizes)
    }

    /// The subscripts in the indices of one component of the index, given those for the position.
    fn component<T: Clone>(&self, position: &[T], component: T) -> Vec<T> {
        let mut subscripts: Vec<T> = self.batch_dims.iter().map(|&dim| position[dim].clone()).collect();
        if subscripts.len() < self.indices_rank {
            subscripts.insert(self.indexing.index_vector_dim as usize, component);
        }
        subscripts
    }

    /// The position in the operand, for a window that begins at `starts`.
    fn target(&self, b: &mut Builder, position: &[Value], starts: &[Value]) -> Vec<Value> {
        let indexing = &self.indexing;
        let in_batch =
            |&dim: &i64| position[self.batch_dims[dim as usize - usize::from(dim > indexing.index_vector_dim)]];
        let in_window = indexing.window_dims.iter().map(|&dim| position[dim as usize]);
        let placed = indexing.index_map.iter().chain(indexing.operand_batching_dims).map(|&dim| dim as usize);
        let terms = starts.iter().copied().chain(indexing.indices_batching_dims.iter().map(in_batch)).chain(in_window);
        let mut target = vec![None; self.operand_rank];
        for (dim, term) in placed.chain(indexing.windowed_dims(self.operand_rank)).zip(terms) {
            target[dim] = Some(target[dim].map_or(term, |sum| arith::addi(b, sum, term)));
        }
        target.into_iter().map(|sum| sum.unwrap_or_else(|| arith::constant_index(b, 0))).collect()
    }
}

pub fn gather(op: Op, cv: &mut Converter) -> Result<()> {
    let numbers = named::<GatherDimensions>(op, cv, "dimension_numbers").expect("both gathers have them");
    replace_with(op, cv, |b, element, operands| {
        let (operand, indices, rank) = (operands[0], operands[1], op.result(b, 0).ty(b).rank(b));
        let (route, whole) = (Route::new(b, numbers.indexing(b.cx), operand, indices, rank), sizes(b, operand));
        let mut window = match op.cast::<Gather>(b) {
            Some(op) => fixed(op.slice_sizes(b)),
            None => given_sizes(b, op, operands, 2)?,
        };
        let (mut result, batch) = (vec![ZERO; rank], route.batch_sizes(b, &whole, indices)?);
        route.batch_dims.iter().zip(batch).for_each(|(&dim, size)| result[dim] = size);
        for (&to, from) in route.indexing.window_dims.iter().zip(route.indexing.windowed_dims(whole.len())) {
            require_at_most(b, window[from], whole[from], TOO_LARGE)?;
            result[to as usize] = window[from];
        }
        for dim in route.indexing.collapsed_dims.iter().map(|&dim| dim as usize) {
            if !matches!(whole[dim], Mixed::Static(1..)) {
                let count = sizes::product(b, &result);
                let needed = sizes::lesser(b, count, 1);
                require_at_most(b, needed, whole[dim], "there are no elements to gather")?;
            }
            window[dim] = 1.into();
        }
        let room = |&dim: &i64| whole[dim as usize].minus(b, window[dim as usize]);
        let rooms: Vec<Mixed> = route.indexing.index_map.iter().map(room).collect();
        let loops: Vec<AffineExpr> = (0..rank).map(dim).collect();
        let component = |number: usize| (indices, subscripts(rank, route.component(&loops, (number as i64).into())));
        let components: Vec<_> = (0..rooms.len()).map(component).collect();
        Ok(generate(b, &result, element, &components, |b, components| {
            let start = |(&component, room): (&Value, Mixed)| {
                let start = as_index(b, component, op.operand(b, 1));
                clamp(b, start, room)
            };
            let starts: Vec<Value> = components.iter().zip(rooms).map(start).collect();
            let position = loop_indices(b, rank);
            let target = route.target(b, &position, &starts);
            tensor::extract(b, operand, &target)
        }))
    })
}

/// Updates can collide, so they are applied one after another.
pub fn scatter(op: Scatter, cv: &mut Converter) -> Result<()> {
    let (combiner, count, operands) = (Combiner::of(*op, cv)?, op.result_count(cv), operands_of(*op, cv));
    let promote = |index: usize| {
        let (from, to) = (operand_element(cv, *op, index), combiner.element(cv, index));
        converted(cv, operands[index], from, to)
    };
    let (inputs, indices, updates) =
        ((0..count).map(promote).collect::<Values>(), operands[count], &operands[count + 1..]);
    let (whole, update_sizes) = (common_sizes(cv, &inputs)?, common_sizes(cv, updates)?);
    let route =
        Route::new(cv, op.scatter_dimension_numbers(cv).indexing(cv.cx), inputs[0], indices, update_sizes.len());
    for (&dim, size) in route.batch_dims.iter().zip(route.batch_sizes(cv, &whole, indices)?) {
        agreed(cv, update_sizes[dim], size, MISMATCH)?;
    }
    for (&from, to) in route.indexing.window_dims.iter().zip(route.indexing.windowed_dims(whole.len())) {
        require_at_most(cv, update_sizes[from as usize], whole[to], TOO_LARGE)?;
    }
    let may_miss =
        |dim: &usize| route.indexing.index_map.contains(&(*dim as i64)) || !matches!(whole[*dim], Mixed::Static(1..));
    // The dimensions of a window that no index moves are updated at once, each with its dimension in the operand.
    let windowed =
        route.indexing.window_dims.iter().map(|&dim| dim as usize).zip(route.indexing.windowed_dims(whole.len()));
    let is_whole = |&(from, to): &(usize, usize)| {
        !route.indexing.index_map.contains(&(to as i64)) && !matches!(update_sizes[from], Mixed::Static(0 | 1))
    };
    let (from, to): (Vec<usize>, Vec<usize>) =
        windowed.filter(is_whole).filter(|_| cv.state.tuning == Tuning::Cpu).unzip();
    let (mut steps, extents): (_, Vec<Mixed>) =
        (update_sizes.clone(), from.iter().map(|&dim| update_sizes[dim]).collect());
    from.iter().for_each(|&dim| steps[dim] = 1.into());
    let combine = |b: &mut Builder, old: &[Value], new: &[Value]| {
        let new = combiner.promote(b, new, &op.updates(b));
        combiner.apply(b, old, &new)
    };
    let results = for_each_position(cv, &steps, &mut Vec::new(), &inputs, &|b, position, current| {
        let start = |number: usize| {
            let number = arith::constant_index(b, number as i64);
            let component = tensor::extract(b, indices, &route.component(position, number));
            as_index(b, component, op.scatter_indices(b))
        };
        let starts: Vec<Value> = (0..route.indexing.index_map.len()).map(start).collect();
        let target = route.target(b, position, &starts);
        let mut is_inside = arith::constant_int(b, Type::I1, 1);
        for dim in (0..whole.len()).filter(may_miss) {
            let fits = sizes::compare(b, target[dim].into(), CmpIPredicate::Ult, whole[dim]);
            is_inside = arith::andi(b, is_inside, fits);
        }
        let update = |b: &mut Builder| {
            if extents.is_empty() {
                let (old, new) = (read(b, current, &target), read(b, updates, position));
                let combined = combine(b, &old, &new);
                return write(b, &combined, current, &target);
            }
            let (shape, rank) = (extents.iter().map(|size| size.or_dynamic()).collect::<Vec<_>>(), extents.len());
            let [source, place] = [(position, &from), (&target[..], &to)].map(|(start, dims)| {
                let mut window = Slice::new(
                    start.iter().map(|&index| Mixed::from(index).folded(b)).collect(),
                    vec![1.into(); start.len()],
                );
                dims.iter().zip(&extents).for_each(|(&dim, &size)| window.sizes[dim] = size);
                window
            });
            let [new, old] = [(updates, &source), (current, &place)].map(|(tensors, window)| {
                tensors.iter().map(|&tensor| tensor::slice_as(b, tensor, window, &shape)).collect::<Values>()
            });
            let body = |b: &mut Builder, x: &[Value]| combine(b, &x[count..], &x[..count]);
            let combined =
                linalg::build_generic(b, &new, &old, &vec![identity(rank); 2 * count], &iterators(rank, rank), body)
                    .results(b);
            combined
                .into_iter()
                .zip(current)
                .map(|(window, &tensor)| tensor::insert_into(b, window, tensor, &place))
                .collect()
        };
        scf::build_if(b, is_inside, update, |_| current.into()).results(b)
    });
    finish(*op, cv, &results)
}

type Step<'a> = &'a dyn Fn(&mut Builder, &[Value], &[Value]) -> Values;

/// A nest of loops over `shape` that carries values through `step`, which is given the position first.
fn for_each_position(
    b: &mut Builder,
    shape: &[Mixed],
    position: &mut Vec<Value>,
    carried: &[Value],
    step: Step,
) -> Values {
    let Some(&size) = shape.get(position.len()) else { return step(b, position, carried) };
    if size == 1.into() {
        position.push(arith::constant_index(b, 0));
        return terrace_ir::with_stack(|| for_each_position(b, shape, position, carried, step));
    }
    let body = |b: &mut Builder, counter: Value, carried: &[Value]| {
        position.push(counter);
        terrace_ir::with_stack(|| for_each_position(b, shape, position, carried, step))
    };
    count_up(b, size, carried, body)
}
