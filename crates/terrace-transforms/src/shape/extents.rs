//! What each op on shapes computes, where a shape is a tensor of extents and a size an index.

use terrace_dialects::arith::{self, CmpIPredicate::*};
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_dialects::{memref, scf, shape, tensor};
use terrace_ir::prelude::*;

/// The highest rank for which a loop over extents is unrolled.
const MAX_UNROLLED: i64 = 32;

fn one(value: Value) -> Values {
    Values::from_slice(&[value])
}

fn rank(b: &mut Builder, extents: Value, unrolls: bool) -> Mixed {
    match tensor::size(b, extents, 0) {
        Mixed::Static(rank) if !unrolls || rank > MAX_UNROLLED => arith::constant_index(b, rank).into(),
        rank => rank,
    }
}

fn highest_rank(b: &mut Builder, ranks: &[Mixed]) -> Mixed {
    ranks.iter().fold(0.into(), |highest, &rank| match (highest, rank) {
        (Mixed::Static(0), _) => rank,
        (Mixed::Static(highest), Mixed::Static(rank)) => highest.max(rank).into(),
        _ => {
            let [highest, rank] = [highest, rank].map(|rank| rank.to_value(b));
            arith::maxui(b, rank, highest).into()
        }
    })
}

fn dim(b: &mut Builder, source: Value, position: Value) -> Value {
    if source.ty(b).is_memref(b) { memref::dim(b, source, position) } else { tensor::dim(b, source, position) }
}

fn extent(b: &mut Builder, extents: Value, position: Mixed) -> Value {
    let position = position.to_value(b);
    match extents.defined_by::<shape::ShapeOf>(b).map(|op| op.arg(b)) {
        Some(source) if is_measurable(b, source) && source.ty(b).ranked_shape(b) != Some(&[]) => {
            dim(b, source, position)
        }
        _ => tensor::extract(b, extents, &[position]),
    }
}

fn is_measurable(ir: &Body, source: Value) -> bool {
    source.ty(ir).is_tensor(ir) || source.ty(ir).is_memref(ir)
}

fn list(b: &mut Builder, extents: &[Value]) -> Value {
    tensor::from_elements(b, shape::extent_tensor(b.cx, extents.len() as i64), extents)
}

/// The shape that has `each` of its positions.
fn generate(b: &mut Builder, rank: Mixed, mut each: impl FnMut(&mut Builder, Mixed) -> Value) -> Value {
    match rank {
        Mixed::Static(rank) => {
            let extents: Values = (0..rank).map(|position| each(b, position.into())).collect();
            list(b, &extents)
        }
        Mixed::Dynamic(rank) => {
            let op = tensor::Generate::build(b, shape::extent_tensor(b.cx, DYNAMIC), &[rank]);
            let region = op.body(b);
            let (mut inner, position) = b.in_new_block(region, &[Type::INDEX]);
            let extent = each(&mut inner, position[0].into());
            tensor::Yield::build(&mut inner, extent);
            op.result(b)
        }
    }
}

/// Carries values through a `step` for each position.
fn accumulate(
    b: &mut Builder,
    rank: Mixed,
    inits: &[Value],
    mut step: impl FnMut(&mut Builder, Mixed, &[Value]) -> Values,
) -> Values {
    match rank {
        Mixed::Static(rank) => (0..rank).fold(inits.into(), |carried, position| step(b, position.into(), &carried)),
        Mixed::Dynamic(rank) => {
            let [zero, stride] = [0, 1].map(|number| arith::constant_index(b, number));
            let op =
                scf::build_for(b, zero, rank, stride, inits, |b, position, carried| step(b, position.into(), carried));
            Op::results(*op, b)
        }
    }
}

/// Whether `holds` at each position, for each item of what it returns.
fn all(b: &mut Builder, rank: Mixed, mut holds: impl FnMut(&mut Builder, Mixed) -> Values) -> Value {
    let init = arith::constant(b, Attr::TRUE);
    accumulate(b, rank, &[init], |b, position, so_far| {
        one(holds(b, position).into_iter().fold(so_far[0], |so_far, holds| arith::andi(b, so_far, holds)))
    })[0]
}

/// Shapes that are lined up at their last extents.
struct Aligned {
    rank: Mixed,
    /// Each shape, and the position of its first extent.
    shapes: Vec<(Value, Mixed)>,
}

impl Aligned {
    fn new(b: &mut Builder, shapes: &[Value], unrolls: bool) -> Self {
        let ranks: Vec<_> = shapes.iter().map(|&shape| rank(b, shape, unrolls)).collect();
        let rank = highest_rank(b, &ranks);
        Self { rank, shapes: shapes.iter().zip(ranks).map(|(&shape, own)| (shape, rank.minus(b, own))).collect() }
    }

    /// The extents at a position, where a shape that is too short has a 1, and what they broadcast to.
    fn at(&self, b: &mut Builder, position: Mixed) -> (Values, Value) {
        let unit = arith::constant_index(b, 1);
        let read = |b: &mut Builder, shape, start| {
            let position = position.minus(b, start);
            extent(b, shape, position)
        };
        let padded = |&(shape, start): &(Value, Mixed)| match (position, start) {
            (Mixed::Static(position), Mixed::Static(start)) if position < start => unit,
            (Mixed::Static(_), Mixed::Static(_)) | (_, Mixed::Static(0)) => read(b, shape, start),
            _ => {
                let [at, first] = [position, start].map(|index| index.to_value(b));
                let is_before = arith::cmpi(b, at, first, Ult);
                let choice = scf::build_if(b, is_before, |_| one(unit), |b| one(read(b, shape, start)));
                Op::result(*choice, b, 0)
            }
        };
        let extents: Values = self.shapes.iter().map(padded).collect();
        let joint = extents.iter().copied().filter(|&extent| extent != unit).reduce(|joint, extent| {
            let is_unit = arith::cmpi(b, extent, unit, Eq);
            arith::select(b, is_unit, joint, extent)
        });
        (extents, joint.unwrap_or(unit))
    }
}

pub fn broadcastable(b: &mut Builder, shapes: &[Value], unrolls: bool) -> Value {
    let aligned = Aligned::new(b, shapes, unrolls);
    all(b, aligned.rank, |b, position| {
        let ((extents, joint), unit) = (aligned.at(b, position), arith::constant_index(b, 1));
        let fits = |extent| {
            let [is_unit, is_joint] = [unit, joint].map(|other| arith::cmpi(b, extent, other, Eq));
            arith::ori(b, is_unit, is_joint)
        };
        extents.into_iter().map(fits).collect()
    })
}

/// Whether shapes, or sizes, are all the same.
pub fn equal(b: &mut Builder, items: &[Value], unrolls: bool) -> Value {
    let same = |b: &mut Builder, left: Value, right: Value| {
        if left.ty(b).is_index() {
            return arith::cmpi(b, left, right, Eq);
        }
        let ranks = [left, right].map(|shape| rank(b, shape, unrolls));
        let each = |b: &mut Builder| {
            one(all(b, ranks[0], |b, position| {
                let [left, right] = [left, right].map(|shape| extent(b, shape, position));
                one(arith::cmpi(b, left, right, Eq))
            }))
        };
        if let [Mixed::Static(left), Mixed::Static(right)] = ranks {
            return if left == right { each(b)[0] } else { arith::constant(b, Attr::FALSE) };
        }
        let [left, right] = ranks.map(|rank| rank.to_value(b));
        let same_rank = arith::cmpi(b, left, right, Eq);
        let choice = scf::build_if(b, same_rank, each, |b| one(arith::constant(b, Attr::FALSE)));
        Op::result(*choice, b, 0)
    };
    let tests: Values = items.iter().skip(1).map(|&item| same(b, items[0], item)).collect();
    tests
        .into_iter()
        .reduce(|left, right| arith::andi(b, left, right))
        .unwrap_or_else(|| arith::constant(b, Attr::TRUE))
}

fn shape_of(b: &mut Builder, source: Value) -> Value {
    let ty = source.ty(b);
    if ty.is_ranked(b) {
        let extents: Values = (0..ty.rank(b)).map(|dim| tensor::size(b, source, dim).to_value(b)).collect();
        return list(b, &extents);
    }
    let rank = if ty.is_memref(b) { memref::rank(b, source) } else { tensor::rank(b, source) };
    generate(b, rank.into(), |b, position| {
        let position = position.to_value(b);
        dim(b, source, position)
    })
}

fn split(b: &mut Builder, extents: Value, position: Value) -> Values {
    let (rank, zero) = (tensor::size(b, extents, 0).to_value(b), arith::constant_index(b, 0));
    let (from_end, is_negative) = (arith::addi(b, position, rank), arith::cmpi(b, position, zero, Slt));
    let position = arith::select(b, is_negative, from_end, position);
    let parts = [(zero, position), (position, arith::subi(b, rank, position))];
    let part = |(start, length): (Value, Value)| {
        tensor::slice(b, extents, &Slice::new(vec![start.into()], vec![length.into()]))
    };
    parts.into_iter().map(part).collect()
}

fn concat(b: &mut Builder, head: Value, tail: Value) -> Value {
    let lengths = [head, tail].map(|part| tensor::size(b, part, 0));
    let rank = lengths[0].plus(b, lengths[1]);
    let whole = tensor::empty_of(b, &[rank], Type::INDEX);
    let whole = tensor::insert_into(b, head, whole, &Slice::at_origin(vec![lengths[0]]));
    tensor::insert_into(b, tail, whole, &Slice::new(vec![lengths[0]], vec![lengths[1]]))
}

/// Applies `combine` to two sizes, or to each pair of extents.
fn pairwise(b: &mut Builder, left: Value, right: Value, combine: fn(&mut Builder, Value, Value) -> Value) -> Value {
    if left.ty(b).is_index() {
        return combine(b, left, right);
    }
    let rank = rank(b, left, true);
    generate(b, rank, |b, position| {
        let [left, right] = [left, right].map(|shape| extent(b, shape, position));
        combine(b, left, right)
    })
}

/// Builds the results of an op, unless it is none that computes. With `unrolls`, a shape of known rank needs no loop.
pub fn compute(b: &mut Builder, op: Op, unrolls: bool) -> Option<Values> {
    let operands = Values::from(op.operands(b));
    Some(one(match (op.def(b).mnemonic(), &operands[..]) {
        ("const_size", _) => {
            let size = shape::ConstSize::wrap(op).value(b);
            arith::constant_index(b, size)
        }
        ("const_shape", _) => {
            let extents = shape::ConstShape::wrap(op).shape(b);
            let extents: Values = extents.into_iter().map(|extent| arith::constant_index(b, extent)).collect();
            list(b, &extents)
        }
        ("add", &[left, right]) => arith::addi(b, left, right),
        ("mul", &[left, right]) => arith::muli(b, left, right),
        ("div", &[left, right]) => arith::floordivsi(b, left, right),
        ("max", &[left, right]) if left.ty(b) == right.ty(b) => pairwise(b, left, right, arith::maxsi),
        ("min", &[left, right]) if left.ty(b) == right.ty(b) => pairwise(b, left, right, arith::minsi),
        (
            "any" | "meet" | "from_extent_tensor" | "to_extent_tensor" | "index_to_size" | "size_to_index",
            &[first, ..],
        ) => first,
        ("from_extents", extents) => list(b, extents),
        ("concat", &[head, tail]) => concat(b, head, tail),
        ("split_at", &[extents, position]) => return Some(split(b, extents, position)),
        ("rank", &[extents]) => rank(b, extents, true).to_value(b),
        ("get_extent", &[extents, position]) => extent(b, extents, position.into()),
        ("dim", &[source, position]) if is_measurable(b, source) && source.ty(b).ranked_shape(b) != Some(&[]) => {
            dim(b, source, position)
        }
        ("shape_of", &[source]) if is_measurable(b, source) => shape_of(b, source),
        ("value_as_shape", &[source]) if source.ty(b).element(b).is_index() => source,
        ("value_as_shape", &[source]) if source.ty(b).element(b).is_signless_int(b) => {
            let ty = source.ty(b).with_element(b, Type::INDEX);
            arith::index_cast(b, ty, source)
        }
        ("shape_eq", shapes) => equal(b, shapes, unrolls),
        ("is_broadcastable", shapes) => broadcastable(b, shapes, unrolls),
        ("broadcast", shapes) => {
            let aligned = Aligned::new(b, shapes, unrolls);
            generate(b, aligned.rank, |b, position| aligned.at(b, position).1)
        }
        ("num_elements", &[extents]) => {
            let (rank, unit) = (rank(b, extents, unrolls), arith::constant_index(b, 1));
            return Some(accumulate(b, rank, &[unit], |b, position, product| {
                let extent = extent(b, extents, position);
                one(arith::muli(b, extent, product[0]))
            }));
        }
        ("reduce", &[extents, ref inits @ ..]) => {
            let (rank, body) = (rank(b, extents, false), op.region(b, 0).entry(b));
            return Some(accumulate(b, rank, inits, |b, position, carried| {
                let first = [position.to_value(b), extent(b, extents, position)];
                b.copy_block_body(body, &[&first, carried].concat())
            }));
        }
        _ => return None,
    }))
}
