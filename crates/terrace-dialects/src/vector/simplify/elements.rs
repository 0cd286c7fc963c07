//! Taking parts out of vectors, and putting them in.

use super::{delinearize, element_of, linearize, same_as, splat_source, tabulate, uniform};
use crate::mixed::{self, Mixed};
use crate::ub::{self, PoisonAttr};
use crate::vector::*;
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// The longest chain of inserts that is searched. Each extract from a longer one would search it anew.
const MAX_INSERTS: usize = 128;

/// Writes the constants of a position as numbers. One outside the vector gives poison.
fn settle_position(f: &mut Folder, op: Op, whole: Value, [values, numbers]: [Field; 2]) -> Option<Folded> {
    let old = mixed::read(f, op, values, numbers);
    if old.contains(&Mixed::Static(POISON_INDEX)) {
        return Some((*PoisonAttr::new(f)).into());
    }
    let settle = |(&index, &size): (&Mixed, &i64)| {
        index.constant(f).filter(|at| (POISON_INDEX..size).contains(at)).map_or(index, Mixed::Static)
    };
    let new: Vec<Mixed> = old.iter().zip(whole.ty(f).shape(f)).map(settle).collect();
    (new != old).then(|| {
        mixed::write(f, op, values, numbers, &new);
        Folded::InPlace
    })
}

pub fn extract(op: Extract, f: &mut Folder) -> Option<Folded> {
    let (source, result) = (op.source(f), op.result(f));
    let settled = settle_position(f, *op, source, [Extract::DYNAMIC_POSITION, Extract::STATIC_POSITION]);
    if let Some(folded) = settled.or_else(|| same_as(f, result, source).filter(|_| op.static_position(f).is_empty())) {
        return Some(folded);
    }
    if let Some(folded) = uniform(f, source, result).or_else(|| same_as(f, result, splat_source(f, source)?)) {
        return Some(folded);
    }
    let position = Some(op.static_position(f).to_vec()).filter(|position| !position.contains(&DYNAMIC))?;
    if f.constant(source).is_some() {
        let start = linearize(source.ty(f).shape(f), &position)?;
        return tabulate(f, result, |index| element_of(f, source, start + index));
    }
    let (origin, at) = trace(f, source, &position)?;
    if at.is_empty() && (origin.ty(f) == result.ty(f) || !origin.ty(f).is_vector(f)) {
        return same_as(f, result, origin);
    }
    let keeps_type =
        vector_or_scalar(f, dims(f, origin.ty(f)).get(at.len()..)?, origin.ty(f).element(f)) == result.ty(f);
    (keeps_type && origin != source).then(|| {
        op.set_operand(f, 0, origin);
        op.set_static_position(f, &at);
        Folded::InPlace
    })
}

/// An earlier value that has, at the position returned, what `vector` has at `position`.
fn trace(ir: &Body, vector: Value, position: &[i64]) -> Option<(Value, Vec<i64>)> {
    let (maker, shape) = (vector.defining_op(ir)?, vector.ty(ir).shape(ir));
    let (source, kept) = (*maker.operands(ir).first()?, shape.len() - position.len());
    let source_shape = source.ty(ir).shape(ir);
    match maker.def(ir).mnemonic() {
        _ if *maker.def(ir).dialect != DIALECT => None,
        "insert" => trace_inserts(ir, vector, position),
        "insert_strided_slice" => {
            let slice = InsertStridedSlice::wrap(maker);
            let added = shape.len() - source_shape.len();
            let sizes = [&vec![1; added], source_shape].concat();
            let within: Vec<i64> =
                position.iter().zip(slice.offsets(ir)).map(|(index, offset)| index - offset).collect();
            if within.iter().zip(&sizes).any(|(index, &size)| !(0..size).contains(index)) {
                return Some((slice.dest(ir), position.to_vec()));
            }
            Some((source, within.get(added..).filter(|_| sizes[within.len()..] == shape[within.len()..])?.to_vec()))
        }
        "extract" => {
            let outer = Extract::wrap(maker).static_position(ir);
            let is_exact = outer.len() + shape.len() == source_shape.len() && outer.iter().all(|&index| index >= 0);
            is_exact.then(|| (source, [outer, position].concat()))
        }
        "from_elements" if kept == 0 => Some((maker.operand(ir, linearize(shape, position)?), Vec::new())),
        "broadcast" => {
            let own = position.get(shape.len() - source_shape.len()..)?.iter().zip(dims(ir, source.ty(ir)));
            Some((source, own.map(|(&index, dim)| if dim == Dim::UNIT { 0 } else { index }).collect()))
        }
        "shape_cast" if !vector.ty(ir).is_scalable(ir) => {
            let leading = &source_shape[..source_shape.len().checked_sub(kept)?];
            Some((source, delinearize(leading, linearize(&shape[..position.len()], position)?)))
        }
        "transpose" => trace_transposes(ir, vector, position),
        "extract_strided_slice" => {
            let offsets = ExtractStridedSlice::wrap(maker).offsets(ir).into_iter().chain(std::iter::repeat(0));
            Some((source, position.iter().zip(offsets).map(|(index, offset)| index + offset).collect()))
        }
        "shuffle" => {
            let (row, rows) =
                (*Shuffle::wrap(maker).mask(ir).get(*position.first()? as usize)?, *source_shape.first()?);
            let (side, row) = if row < rows { (0, row) } else { (1, row - rows) };
            Some((maker.operand(ir, side), [&[row], &position[1..]].concat()))
        }
        _ => None,
    }
}

/// Follows a part through transpositions and past inserts elsewhere, to the earliest vector of which it is a part too.
fn trace_transposes(ir: &Body, mut vector: Value, position: &[i64]) -> Option<(Value, Vec<i64>)> {
    // For each dimension of `vector`, which one it is of the vector at the start.
    let (mut order, mut found): (Vec<usize>, _) = ((0..vector.ty(ir).rank(ir)).collect(), None);
    for _ in 0..MAX_INSERTS {
        if let Some(transpose) = vector.defined_by::<Transpose>(ir) {
            transpose.permutation(ir).iter().zip(order.clone()).for_each(|(&from, dim)| order[from as usize] = dim);
            vector = transpose.vector(ir);
        } else {
            let differs =
                |(&there, &dim): (&i64, &usize)| there >= 0 && position.get(dim).is_some_and(|&here| here != there);
            let is_elsewhere = |insert: &Insert| insert.static_position(ir).iter().zip(&order).any(differs);
            let Some(insert) = vector.defined_by::<Insert>(ir).filter(is_elsewhere) else { break };
            vector = insert.dest(ir);
        }
        if order.iter().enumerate().skip(position.len()).all(|(dim, &from)| dim == from) {
            found = Some((vector, order[..position.len()].iter().map(|&dim| position[dim]).collect()));
        }
    }
    found
}

fn trace_inserts(ir: &Body, mut vector: Value, position: &[i64]) -> Option<(Value, Vec<i64>)> {
    for _ in 0..MAX_INSERTS {
        let Some(insert) = vector.defined_by::<Insert>(ir) else { return Some((vector, position.to_vec())) };
        let written = insert.static_position(ir);
        if let Some(rest) = position.strip_prefix(written) {
            return Some((insert.value_to_store(ir), rest.to_vec()));
        }
        if !written.iter().zip(position).any(|(&there, &here)| there >= 0 && there != here) {
            return Some((vector, position.to_vec()));
        }
        vector = insert.dest(ir);
    }
    None
}

pub fn extract_from_elements(op: Extract, rw: &mut Rewriter) -> Option<()> {
    let (whole, ty) = (op.source(rw).defined_by::<FromElements>(rw)?, op.result(rw).ty(rw));
    let start = linearize(op.source(rw).ty(rw).shape(rw), op.static_position(rw))?;
    let elements =
        whole.elements(rw).get(start..start + ty.element_count(rw).filter(|_| ty.is_vector(rw))? as usize)?.to_vec();
    let part = from_elements(rw, ty, &elements);
    op.replace(rw, &[part]);
    Some(())
}

pub fn insert(op: Insert, f: &mut Folder) -> Option<Folded> {
    let (part, whole, result) = (op.value_to_store(f), op.dest(f), op.result(f));
    let settled = settle_position(f, *op, whole, [Insert::DYNAMIC_POSITION, Insert::STATIC_POSITION]);
    if let Some(folded) = settled.or_else(|| same_as(f, result, part)) {
        return Some(folded);
    }
    if splat_source(f, whole).is_some_and(|number| number == splat_source(f, part).unwrap_or(part)) {
        return Some(whole.into());
    }
    let is_same_place = |earlier: &Insert| {
        earlier.static_position(f) == op.static_position(f) && earlier.dynamic_position(f) == op.dynamic_position(f)
    };
    if let Some(older) = whole
        .defined_by::<Insert>(f)
        .filter(is_same_place)
        .map(|earlier| earlier.dest(f))
        .filter(|&older| older != whole)
    {
        op.set_operand(f, 1, older);
        return Some(Folded::InPlace);
    }
    f.constant(part).and(f.constant(whole))?;
    let start = linearize(whole.ty(f).shape(f), op.static_position(f))?;
    let written = start..start + if part.ty(f).is_vector(f) { part.ty(f).element_count(f)? as usize } else { 1 };
    tabulate(f, result, |index| {
        if written.contains(&index) { element_of(f, part, index - start) } else { element_of(f, whole, index) }
    })
}

/// Inserting the only part that there is room for is a broadcast.
pub fn insert_everything(op: Insert, rw: &mut Rewriter) -> Option<()> {
    let (part, ty, position) = (op.value_to_store(rw), op.dest(rw).ty(rw), op.static_position(rw));
    let fills = position.iter().zip(dims(rw, ty)).all(|(&index, dim)| index == 0 && dim == Dim::UNIT);
    fills.then(|| {
        let whole = broadcast(rw, ty, part);
        op.replace(rw, &[whole]);
    })
}

/// A vector whose every element has been inserted is made of those.
pub fn insert_all_elements(op: Insert, rw: &mut Rewriter) -> Option<()> {
    let (ty, mut next) = (op.dest(rw).ty(rw), Some(op));
    let goes_on = op.result(rw).uses(rw).any(|used| used.user(rw).is::<Insert>(rw) && used.index(rw) == 1);
    let count = ty.element_count(rw).filter(|&count| !goes_on && !ty.is_scalable(rw) && count <= MAX_INSERTS as i64)?;
    let (mut parts, mut is_written) = (Vec::new(), vec![false; count as usize]);
    while is_written.contains(&false) {
        let insert = next.filter(|_| parts.len() < MAX_INSERTS)?;
        let (part, start) = (insert.value_to_store(rw), linearize(ty.shape(rw), insert.static_position(rw))?);
        let range = start..start + part.ty(rw).shape(rw).iter().product::<i64>() as usize;
        is_written[range.clone()].fill(true);
        parts.push((part, range));
        next = insert.dest(rw).defined_by::<Insert>(rw).filter(|_| insert.dest(rw).single_use(rw).is_some());
    }
    let mut elements = vec![op.dest(rw); count as usize];
    for (part, range) in parts.into_iter().rev() {
        match part.ty(rw).is_vector(rw) {
            true => elements[range].copy_from_slice(&ToElements::build(rw, part).elements(rw)),
            false => elements[range].fill(part),
        }
    }
    let whole = from_elements(rw, ty, &elements);
    op.replace(rw, &[whole]);
    Some(())
}

/// The block that was last inserted where a slice lies, and the slice's offsets in that, if it holds all of the slice.
fn inserted_around(ir: &Body, op: ExtractStridedSlice) -> Option<(Value, Vec<i64>)> {
    let (mut whole, offsets, sizes) = (op.source(ir), op.offsets(ir), op.result(ir).ty(ir).shape(ir));
    for _ in 0..MAX_INSERTS {
        let insert = whole.defined_by::<InsertStridedSlice>(ir).filter(|_| !whole.ty(ir).is_scalable(ir))?;
        let part = Some(insert.value_to_store(ir)).filter(|part| part.ty(ir).rank(ir) == sizes.len())?;
        let (room, starts) = (part.ty(ir).shape(ir), offsets.iter().chain(std::iter::repeat(&0)));
        let within: Vec<i64> = starts.zip(insert.offsets(ir)).map(|(ours, theirs)| ours - theirs).collect();
        if (0..sizes.len()).all(|dim| within[dim] < room[dim] && within[dim] + sizes[dim] > 0) {
            let is_inside = (0..sizes.len()).all(|dim| within[dim] >= 0 && within[dim] + sizes[dim] <= room[dim]);
            return is_inside.then(|| (part, within[..offsets.len()].to_vec()));
        }
        whole = insert.dest(ir);
    }
    None
}

pub fn extract_slice(op: ExtractStridedSlice, f: &mut Folder) -> Option<Folded> {
    let (source, result, offsets) = (op.source(f), op.result(f), op.offsets(f));
    if let Some(folded) = same_as(f, result, source).or_else(|| uniform(f, source, result)) {
        return Some(folded);
    }
    if let Some((part, within)) = inserted_around(f, op) {
        op.set_operand(f, 0, part);
        op.set_offsets(f, within);
        return Some(Folded::InPlace);
    }
    f.constant(source)?;
    tabulate(f, result, |index| {
        let mut position = delinearize(result.ty(f).shape(f), index);
        position.iter_mut().zip(&offsets).for_each(|(index, offset)| *index += offset);
        element_of(f, source, linearize(source.ty(f).shape(f), &position)?)
    })
}

pub fn insert_slice(op: InsertStridedSlice, f: &mut Folder) -> Option<Folded> {
    let (part, whole, result, offsets) = (op.value_to_store(f), op.dest(f), op.result(f), op.offsets(f));
    let is_put_back = part
        .defined_by::<ExtractStridedSlice>(f)
        .is_some_and(|taken| taken.source(f) == whole && taken.offsets(f) == offsets);
    if is_put_back || splat_source(f, whole).is_some_and(|number| Some(number) == splat_source(f, part)) {
        return Some(whole.into());
    }
    same_as(f, result, part).or_else(|| {
        f.constant(part).and(f.constant(whole))?;
        let sizes = [&vec![1; offsets.len() - part.ty(f).rank(f)], part.ty(f).shape(f)].concat();
        tabulate(f, result, |index| {
            let position = delinearize(whole.ty(f).shape(f), index);
            let within: Vec<i64> = position.iter().zip(&offsets).map(|(index, offset)| index - offset).collect();
            match within.iter().zip(&sizes).all(|(index, &size)| (0..size).contains(index)) {
                true => element_of(f, part, linearize(&sizes, &within)?),
                false => element_of(f, whole, index),
            }
        })
    })
}

pub fn gather_elements(op: FromElements, f: &mut Folder) -> Option<Folded> {
    let (elements, result) = (op.elements(f), op.dest(f));
    if let Some(split) = elements[0].defined_by::<ToElements>(f).filter(|split| split.elements(f) == elements) {
        return same_as(f, result, split.source(f));
    }
    if elements.iter().all(|&element| ub::is_poison(f, element)) {
        return Some((*PoisonAttr::new(f)).into());
    }
    tabulate(f, result, |index| element_of(f, elements[index], 0))
}

pub fn broadcast_repeated(op: FromElements, rw: &mut Rewriter) -> Option<()> {
    let (elements, ty) = (op.elements(rw), op.dest(rw).ty(rw));
    elements.iter().all(|&element| element == elements[0]).then(|| {
        let splat = broadcast(rw, ty, elements[0]);
        op.replace(rw, &[splat]);
    })
}

pub fn scatter_elements(op: ToElements, f: &mut Folder) -> Option<Folded> {
    let source = op.source(f);
    let repeated = || Some(Values::from_elem(splat_source(f, source)?, op.result_count(f)));
    let elements = source.defined_by::<FromElements>(f).map(|whole| whole.elements(f)).or_else(repeated)?;
    Some(Folded::Each(elements.into_iter().map(Folded::Value).collect()))
}
