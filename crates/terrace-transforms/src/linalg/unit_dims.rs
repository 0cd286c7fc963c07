//! `linalg-fold-unit-extent-dims`.

use super::nest::{self, Indexed, bound_all_loops, generic, operands, overwrites};
use crate::subsets::{resolve_dim, resolve_dims, size_of};
use terrace_dialects::mixed::{self, Mixed, Slice};
use terrace_dialects::reshape::{Groups, groups_of};
use terrace_dialects::{linalg, memref, tensor};
use terrace_ir::prelude::*;
use terrace_rewrite::{Greedy, PassContext, Rewriter, pass, patterns};

pass! {
    /// Removes loops that run once from each `linalg.generic`, and dimensions of size one from it, from pads and from slices.
    pub static LINALG_FOLD_UNIT_EXTENT_DIMS = "linalg-fold-unit-extent-dims" on any, options {
        /// Remove dimensions with slices rather than with reshapes.
        use_rank_reducing_slices: bool,
    }, run
}

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    let squeezer = Squeezer { slices: options.use_rank_reducing_slices };
    let squeeze = move |op: Op, rw: &mut Rewriter| squeezer.generic(op, rw).or_else(|| squeezer.pad(op.cast(rw)?, rw));
    Greedy::new().closure(squeeze).run(pass);
    resolve_dims(pass);
    let common = patterns![
        tensor::Dim | memref::Dim => resolve_dim,
        tensor::CollapseShape | tensor::ExpandShape => reshape_of_fill,
        tensor::CollapseShape | tensor::ExpandShape | tensor::ExtractSlice => part_of_empty,
        linalg::Generic => read_outputs_as_inputs,
    ];
    let of_slices = patterns![
        tensor::ExtractSlice => extract_less,
        tensor::InsertSlice | tensor::ParallelInsertSlice => insert_less,
    ];
    let tidied = nest::of_ops(&["tensor.empty", "tensor.expand_shape", "tensor.collapse_shape"]);
    let driver = Greedy::new().patterns(common).canonicalizations(tidied);
    if squeezer.slices { driver } else { driver.patterns(of_slices) }.run(pass);
    Ok(())
}

/// Each dimension that goes joins the one before it, or at the start the one after.
fn groups(kept: &[usize], rank: usize) -> Groups {
    let starts: Vec<usize> =
        kept.iter().enumerate().map(|(at, &dim)| if at == 0 { 0 } else { dim }).chain([rank]).collect();
    groups_of(starts.windows(2).map(|pair| pair[1] - pair[0]))
}

/// Each dimension that goes joins the one after it, or at the end the one before.
fn groups_of_slice(kept: &[usize], rank: usize) -> Groups {
    let mirrored: Vec<usize> = kept.iter().rev().map(|dim| rank - 1 - dim).collect();
    groups_of(groups(&mirrored, rank).iter().rev().map(Vec::len))
}

fn picked<T: Clone>(items: &[T], kept: &[usize]) -> Vec<T> {
    kept.iter().map(|&dim| items[dim].clone()).collect()
}

/// A size of what has just been built, without asking that itself.
fn size(b: &mut Builder, value: Value, dim: usize) -> Mixed {
    let resolved = if value.ty(b).shape(b)[dim] == DYNAMIC { size_of(b, value, dim) } else { None };
    resolved.unwrap_or_else(|| tensor::size(b, value, dim))
}

/// Removes dimensions of size one, and puts them back.
#[derive(Clone, Copy)]
struct Squeezer {
    slices: bool,
}

impl Squeezer {
    fn squeeze(self, b: &mut Builder, value: Value, kept: &[usize]) -> Value {
        let (shape, is_tensor) = (value.ty(b).shape(b.cx), value.ty(b).is_tensor(b));
        if !self.slices {
            let collapse = if is_tensor { tensor::collapse } else { memref::collapse };
            return collapse(b, value, &groups(kept, shape.len()));
        }
        let (take, whole) = (if is_tensor { tensor::slice_as } else { memref::view_as }, tensor::sizes(b, value));
        take(b, value, &Slice::at_origin(whole), &picked(shape, kept))
    }

    /// `into` is a tensor of type `ty`, if there is one.
    fn restore(self, b: &mut Builder, value: Value, kept: &[usize], ty: Type, into: Option<Value>) -> Value {
        if let Some(into) = into.filter(|_| self.slices) {
            let whole = Slice::at_origin(tensor::sizes(b, into));
            return tensor::insert_into(b, value, into, &whole);
        }
        let mut sizes = vec![Mixed::Static(1); ty.rank(b)];
        kept.iter().enumerate().for_each(|(at, &dim)| sizes[dim] = size(b, value, at));
        if !self.slices {
            return tensor::expand(b, value, &groups(kept, sizes.len()), &sizes);
        }
        let empty = tensor::empty(b, ty, &mixed::split(&sizes).1);
        tensor::insert_into(b, value, empty, &Slice::at_origin(sizes))
    }

    fn generic(self, op: Op, rw: &mut Rewriter) -> Option<()> {
        let (cx, nest) = (rw.cx, generic(rw, op)?);
        let is_unit = |dim: u32| {
            let along = |(operand, map): (Value, &AffineMap)| {
                Some(operand.ty(rw).shape(cx)[map.results.iter().position(|it| it.as_dim() == Some(dim))?])
            };
            nest.operands().find_map(along) == Some(1)
        };
        let loops: Vec<usize> = (0..nest.iterators.len()).filter(|&dim| !is_unit(dim as u32)).collect();
        let stand_in = |dim| loops.binary_search(&dim).map_or(0.into(), |at| AffineExpr::Dim(at as u32));
        let position = AffineMap::new(loops.len() as u32, 0, (0..nest.iterators.len()).map(stand_in));
        let plan = |(operand, map): (Value, &AffineMap)| {
            let (ty, map) = (operand.ty(rw), map.compose(&position));
            let is_plain = ty.layout(cx).is_none() && ty.encoding(cx).is_none();
            let stays = |&dim: &usize| !is_plain || ty.shape(cx)[dim] != 1 || map.results[dim].as_constant() != Some(0);
            let kept: Vec<usize> = (0..map.results.len()).filter(stays).collect();
            let smaller = AffineMap::new(map.dims, 0, picked(&map.results, &kept));
            ((operand, smaller), Some(kept).filter(|kept| kept.len() < map.results.len()))
        };
        let (mut all, kept): (Vec<Indexed>, Vec<_>) = nest.operands().map(plan).unzip();
        (!all.iter().map(|it| &it.1).eq(&nest.maps) && bound_all_loops(&all, loops.len())).then_some(())?;
        for (operand, kept) in all.iter_mut().zip(&kept).filter_map(|(it, kept)| Some((&mut it.0, kept.as_ref()?))) {
            *operand = self.squeeze(rw, *operand, kept);
        }
        let (inputs, outputs) = all.split_at(nest.inputs.len());
        let body = |b: &mut Builder, elements: &[Value]| nest::copy_body(b, &nest, &position, elements);
        let mut results = nest::build(rw, [inputs, outputs], &picked(&nest.iterators, &loops), body);
        let tensors = nest.outputs.iter().zip(&kept[inputs.len()..]).filter(|it| it.0.ty(rw).is_tensor(cx));
        for (result, (&output, kept)) in results.iter_mut().zip(Vec::from_iter(tensors)) {
            if let Some(kept) = kept {
                let ty = output.ty(rw);
                *result = self.restore(rw, *result, kept, ty, Some(output));
            }
        }
        op.replace(rw, &results);
        Some(())
    }

    fn pad(self, op: tensor::Pad, rw: &mut Rewriter) -> Option<()> {
        let (source, ty, (low, high)) = (op.source(rw), op.result(rw).ty(rw), op.widths(rw));
        let (mut filler, shape) = (op.filler(rw)?, source.ty(rw).shape(rw.cx));
        let is_idle = |dim: usize| {
            [shape[dim], ty.shape(rw)[dim]] == [1, 1]
                && [low[dim], high[dim]].iter().all(|it| it.constant(rw) == Some(0))
        };
        let kept: Vec<usize> = (0..shape.len()).filter(|&dim| !is_idle(dim)).collect();
        (kept.len() < shape.len() && ty.encoding(rw).is_none() && source.ty(rw).encoding(rw).is_none()).then_some(())?;
        if let Some(constant) = filler.defining_op(rw).filter(|_| filler.is_defined_inside(rw, *op)) {
            filler = rw.copy(constant, &mut Mapping::default()).result(rw, 0);
        }
        let [low, high] = [low, high].map(|widths| Vec::from_iter(kept.iter().map(|&dim| widths[dim].folded(rw))));
        let (squeezed, nofold) = (self.squeeze(rw, source, &kept), op.nofold(rw));
        let padded = tensor::pad_with(rw, squeezed, &low, &high, filler);
        padded.defined_by::<tensor::Pad>(rw).into_iter().for_each(|new| new.set_nofold(rw, nofold));
        let known = ty.with_shape(rw, &picked(ty.shape(rw), &kept));
        let is_more_static = known.shape(rw).iter().zip(padded.ty(rw).shape(rw)).all(|(&x, &y)| y == DYNAMIC || x == y);
        if is_more_static && padded != squeezed {
            padded.set_type(rw, known);
        }
        let padded = tensor::cast_to(rw, known, padded);
        let restored = self.restore(rw, padded, &kept, ty, None);
        op.replace(rw, &[restored]);
        Some(())
    }
}

/// The dimensions of `part` that are not of size one, if it has others.
fn long_dims(ir: &Body, part: Value) -> Option<Vec<usize>> {
    let shape = Some(part.ty(ir)).filter(|ty| ty.encoding(ir).is_none())?.shape(ir);
    shape.contains(&1).then(|| (0..shape.len()).filter(|&dim| shape[dim] != 1).collect())
}

fn extract_less(op: tensor::ExtractSlice, rw: &mut Rewriter) -> Option<()> {
    let (part, source, slice) = (op.result(rw), op.source(rw), op.slice(rw));
    let (kept, shape) = (long_dims(rw, part)?, part.ty(rw).shape(rw.cx));
    let sizes = picked(&slice.sizes, &slice.kept_dims(shape)?);
    let smaller = tensor::slice_as(rw, source, &slice, &picked(shape, &kept));
    let expanded = tensor::expand(rw, smaller, &groups_of_slice(&kept, shape.len()), &sizes);
    op.replace(rw, &[expanded]);
    Some(())
}

fn insert_less(op: Op, rw: &mut Rewriter) -> Option<()> {
    let (part, kept) = (op.operand(rw, 0), long_dims(rw, op.operand(rw, 0))?);
    if op.is::<tensor::ParallelInsertSlice>(rw) {
        let terminator = op.parent(rw)?;
        rw.move_before(terminator);
    }
    let groups = groups_of_slice(&kept, part.ty(rw).rank(rw));
    let smaller = tensor::collapse(rw, part, &groups);
    op.set_operand(rw, 0, smaller);
    Some(())
}

fn part_of_empty(op: Op, rw: &mut Rewriter) -> Option<()> {
    op.operand(rw, 0).defined_by::<tensor::Empty>(rw)?;
    let (part, ty) = (op.result(rw, 0), op.result(rw, 0).ty(rw));
    let open = ty.shape(rw.cx).iter().enumerate().filter(|(_, size)| **size == DYNAMIC);
    let sizes = open.map(|(dim, _)| Some(size_of(rw, part, dim)?.to_value(rw))).collect::<Option<Values>>()?;
    let empty = tensor::empty(rw, ty, &sizes);
    op.replace(rw, &[empty]);
    Some(())
}

fn reshape_of_fill(op: Op, rw: &mut Rewriter) -> Option<()> {
    let fill = op.operand(rw, 0).defined_by::<linalg::Fill>(rw)?;
    let (value, output) = (fill.operand(rw, 0), fill.operand(rw, 1));
    (value.ty(rw) == output.ty(rw).element(rw)).then_some(())?;
    let reshape = rw.copy(op, &mut Mapping::default());
    reshape.set_operand(rw, 0, output);
    let reshaped = reshape.result(rw, 0);
    let filled = linalg::build_fill(rw, value, reshaped).results(rw);
    op.replace(rw, &filled);
    Some(())
}

/// What is left of a reduction over one element is an elementwise op, with the initial value as an input.
fn read_outputs_as_inputs(op: Op, rw: &mut Rewriter) -> Option<()> {
    let nest = generic(rw, op).filter(|nest| nest.is_parallel() && !nest.is_on_buffers(rw))?;
    let ([mut inputs, mut outputs], count) = (operands(&nest), nest.inputs.len());
    let is_once = |output: &Indexed| overwrites(rw, &nest, output) && bound_all_loops([output], nest.iterators.len());
    let read: Vec<usize> =
        (0..outputs.len()).filter(|&at| nest.uses_operand(rw, count + at) && is_once(&outputs[at])).collect();
    read.first()?;
    for &at in &read {
        inputs.push(outputs[at].clone());
        let (ty, sizes) = (outputs[at].0.ty(rw), tensor::dynamic_sizes(rw, outputs[at].0));
        outputs[at].0 = tensor::empty(rw, ty, &sizes);
    }
    let results = nest::build(rw, [&inputs, &outputs], &nest.iterators, |b, elements| {
        let mut given = [&elements[..count], &elements[inputs.len()..]].concat();
        read.iter().zip(&elements[count..]).for_each(|(&at, &element)| given[count + at] = element);
        b.copy_block_body(nest.body, &given)
    });
    op.replace(rw, &results);
    Some(())
}
