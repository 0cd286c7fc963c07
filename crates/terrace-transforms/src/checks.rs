//! `terrace-add-checks`.

use crate::affine::build_affine_map;
use terrace_dialects::arith::{self, CmpIPredicate, CmpIPredicate::*};
use terrace_dialects::linalg::Structured;
use terrace_dialects::mixed::{self, Mixed};
use terrace_dialects::vector::{self, CombiningKind, Transfer};
use terrace_dialects::{cf, memref};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Puts a `cf.assert` before each op on buffers that could go out of bounds or be given sizes that do not match, and before
    /// each division of integers. Tensors and affine ops must have been lowered.
    pub static ADD_CHECKS = "terrace-add-checks" on functions, run
}

const OUT_OF_BOUNDS: &str = "the access is out of bounds";
const MISMATCH: &str = "the dynamic sizes do not match";

fn run(pass: &mut PassContext) -> Result<()> {
    for op in pass.ir.root().post_order(pass.ir) {
        if op != pass.ir.root() && !op.parent(pass.ir).is_some_and(|parent| parent.is::<vector::Mask>(pass.ir)) {
            check(&mut pass.rewriter(op), op);
        }
    }
    Ok(())
}

fn check(b: &mut Builder, op: Op) -> Option<()> {
    let group = |b: &Builder, name: &str| {
        let index = op.def(b).operands.iter().position(|group| group.name == name)?;
        Some(op.group(b, Field::Operand(index as u8)))
    };
    let one = |b: &Builder, name: &str| group(b, name)?.first().copied();
    match op.def(b).name.split_once('.')? {
        ("arith" | "index", "divui" | "remui" | "ceildivui" | "divu" | "remu" | "ceildivu") => division(b, op, false),
        ("arith", "divsi" | "remsi" | "ceildivsi" | "floordivsi")
        | ("index", "divs" | "rems" | "ceildivs" | "floordivs") => division(b, op, true),
        ("memref", "load" | "store" | "atomic_rmw" | "generic_atomic_rmw") => {
            let (buffer, indices) = (one(b, "memref")?, group(b, "indices")?);
            block(b, buffer, &indices, &vec![Some(1); indices.len()]);
        }
        ("memref", "alloc" | "alloca") => {
            for size in group(b, "dynamicSizes")? {
                require(b, size, Sge, 0, "a size is negative");
            }
        }
        ("memref", "subview") => subview(b, memref::SubView::wrap(op)),
        ("memref", "copy") => same_sizes(b, op.operand(b, 0), op.operand(b, 1)),
        ("memref", "cast") => cast(b, op.operand(b, 0), op.result(b, 0).ty(b)),
        ("memref", "expand_shape") => expansion(b, memref::ExpandShape::wrap(op)),
        ("vector", "transfer_read" | "transfer_write") => transfer(b, op, Transfer::of(b, op)?),
        ("vector", "load" | "store" | "maskedload" | "maskedstore" | "expandload" | "compressstore") => {
            let moved = one(b, "valueToStore").unwrap_or_else(|| op.result(b, 0)).ty(b);
            lanes(b, op, one(b, "base")?, &group(b, "indices")?, moved, one(b, "mask"), None)?;
        }
        ("vector", "gather" | "scatter") => {
            let offsets = one(b, "indices")?;
            lanes(b, op, one(b, "base")?, &group(b, "offsets")?, offsets.ty(b), one(b, "mask"), Some(offsets))?;
        }
        _ => loop_nest(b, &Structured::of(b, op).filter(|nest| nest.is_on_buffers(b))?),
    }
    Some(())
}

fn compare(b: &mut Builder, x: impl Into<Mixed>, predicate: CmpIPredicate, y: impl Into<Mixed>) -> Value {
    let (x, y) = (x.into().to_value(b), y.into().to_value(b));
    let holds = arith::cmpi(b, x, y, predicate);
    b.fold(holds)
}

fn require(b: &mut Builder, x: impl Into<Mixed>, predicate: CmpIPredicate, y: impl Into<Mixed>, message: &str) {
    let holds = compare(b, x, predicate, y);
    assert(b, holds, message);
}

/// A vector of conditions must hold in each lane.
fn assert(b: &mut Builder, mut holds: Value, message: &str) {
    let ty = holds.ty(b);
    if ty.is_vector(b) {
        let Some(count) = ty.element_count(b).filter(|_| !ty.is_scalable(b)) else { return };
        let row = vector::shape_cast(b, Type::vector(b.cx, &[count], Type::I1), holds);
        holds = vector::Reduction::build(b, row, None, CombiningKind::And).dest(b);
    }
    if holds.constant_i64(b).is_none_or(|known| known == 0) {
        cf::Assert::build(b, holds, message);
    }
}

fn division(b: &mut Builder, op: Op, is_signed: bool) {
    let (dividend, divisor, ty) = (op.operand(b, 0), op.operand(b, 1), op.operand(b, 1).ty(b));
    let zero = arith::constant_int(b, ty, 0);
    let is_divisor = arith::cmpi(b, divisor, zero, Ne);
    assert(b, is_divisor, "the divisor is zero");
    if is_signed {
        // Only zero and the least integer are their own negations.
        let (minus_one, negated) = (arith::constant_int(b, ty, -1), arith::subi(b, zero, dividend));
        let ways_out = [(divisor, minus_one, Ne), (dividend, negated, Ne), (dividend, zero, Eq)];
        let [first, second, third] = ways_out.map(|(x, y, predicate)| arith::cmpi(b, x, y, predicate));
        let either = arith::ori(b, first, second);
        let fits = arith::ori(b, either, third);
        assert(b, fits, "the least integer is divided by -1, which overflows");
    }
}

/// The block that starts at `indices` must lie inside, along each dimension for which it has a length.
fn block(b: &mut Builder, buffer: Value, indices: &[Value], lengths: &[Option<i64>]) {
    for ((size, &index), length) in memref::sizes(b, buffer).into_iter().zip(indices).zip(lengths) {
        let Some(length) = *length else { continue };
        require(b, index, Ult, size, OUT_OF_BOUNDS);
        if length > 1 {
            let end = Mixed::from(index).plus(b, length);
            require(b, end, Ule, size, OUT_OF_BOUNDS);
        }
    }
}

fn transfer(b: &mut Builder, op: Op, transfer: Transfer) {
    let moved = if op.is::<vector::TransferRead>(b) { op.result(b, 0) } else { op.operand(b, 0) }.ty(b);
    let mut lengths = vec![Some(1); transfer.indices.len()];
    for ((result, &is_inside), &length) in transfer.map.results.iter().zip(&transfer.in_bounds).zip(moved.shape(b)) {
        if let Some(dim) = result.as_dim() {
            lengths[dim as usize] = (is_inside && transfer.mask.is_none()).then_some(length);
        }
    }
    if transfer.base.ty(b).is_memref(b) {
        block(b, transfer.base, &transfer.indices, &lengths);
    }
}

/// A row of lanes may run on into the next row of a buffer that has no gaps.
fn lanes(
    b: &mut Builder,
    op: Op,
    buffer: Value,
    indices: &[Value],
    moved: Type,
    mask: Option<Value>,
    offsets: Option<Value>,
) -> Option<()> {
    let (ty, rank) = (buffer.ty(b), indices.len());
    (ty.is_memref(b) && !moved.is_scalable(b)).then_some(())?;
    if ty.element(b).is_vector(b) || moved.rank(b) != 1 {
        let shape = if ty.element(b).is_vector(b) { &[] } else { moved.shape(b.cx) };
        let length = |dim: usize| (dim + shape.len()).checked_sub(rank).map_or(1, |at| shape[at]);
        let lengths: Vec<_> = (0..rank).map(|dim| mask.is_none().then(|| length(dim))).collect();
        block(b, buffer, indices, &lengths);
        return Some(());
    }
    let joined = if memref::has_identity_layout(b, ty) { 0 } else { rank.saturating_sub(1) };
    block(b, buffer, indices, &vec![Some(1); joined]);
    let (mut start, mut count) = (Mixed::Static(0), Mixed::Static(1));
    for (size, &index) in memref::sizes(b, buffer).into_iter().zip(indices).skip(joined) {
        (start, count) = (start.times(b, size).plus(b, index), count.times(b, size));
    }
    let row = moved.with_element(b, Type::INDEX);
    if let Some(mask) = mask.filter(|_| op.is::<vector::ExpandLoad>(b) || op.is::<vector::CompressStore>(b)) {
        let ones = arith::index_castui(b, row, mask);
        let used = vector::Reduction::build(b, ones, None, CombiningKind::Add).dest(b);
        let end = start.plus(b, used);
        require(b, start, Ule, count, OUT_OF_BOUNDS);
        require(b, end, Ule, count, OUT_OF_BOUNDS);
        return Some(());
    }
    let offsets = match offsets {
        Some(offsets) if offsets.ty(b) == row => offsets,
        Some(offsets) => arith::index_cast(b, row, offsets),
        None => vector::step(b, row),
    };
    let [start, count] = [start, count].map(|scalar| {
        let scalar = scalar.to_value(b);
        vector::broadcast(b, row, scalar)
    });
    let positions = arith::addi(b, start, offsets);
    let mut is_fine = arith::cmpi(b, positions, count, Ult);
    if let Some(mask) = mask {
        is_fine = arith::cmpi(b, is_fine, mask, Uge);
    }
    assert(b, is_fine, OUT_OF_BOUNDS);
    Some(())
}

fn subview(b: &mut Builder, op: memref::SubView) {
    let (slice, source) = (op.slice(b), op.source(b));
    for (dim, size) in memref::sizes(b, source).into_iter().enumerate() {
        let (offset, length) = (slice.offsets[dim], slice.sizes[dim]);
        let last = length.minus(b, 1).times(b, slice.strides[dim]).plus(b, offset);
        require(b, length, Sge, 0, "a size is negative");
        let (is_empty, starts, ends) =
            (compare(b, length, Eq, 0), compare(b, offset, Ult, size), compare(b, last, Ult, size));
        let is_inside = arith::andi(b, starts, ends);
        let is_fine = arith::ori(b, is_empty, is_inside);
        assert(b, is_fine, "the slice is out of bounds");
    }
}

fn same_sizes(b: &mut Builder, x: Value, y: Value) {
    for (of_x, of_y) in memref::sizes(b, x).into_iter().zip(memref::sizes(b, y)) {
        require(b, of_x, Eq, of_y, MISMATCH);
    }
}

fn cast(b: &mut Builder, source: Value, ty: Type) {
    if !source.ty(b).is_ranked(b) && ty.is_ranked(b) {
        let rank = memref::rank(b, source);
        require(b, rank, Eq, ty.rank(b) as i64, "the ranks do not match");
    }
    for (dim, &size) in ty.shape(b.cx).iter().enumerate().filter(|(_, size)| **size != DYNAMIC) {
        let dim = arith::constant_index(b, dim as i64);
        let given = memref::dim(b, source, dim);
        require(b, given, Eq, size, MISMATCH);
    }
}

fn expansion(b: &mut Builder, op: memref::ExpandShape) {
    let (sizes, source) = (op.sizes(b), op.operand(b, 0));
    for (whole, group) in memref::sizes(b, source).into_iter().zip(op.reassociation(b)) {
        let product = group.into_iter().fold(Mixed::Static(1), |product, dim| product.times(b, sizes[dim]));
        require(b, product, Eq, whole, MISMATCH);
    }
}

/// A dimension that one loop runs along has that loop's size. Any other must hold the first and the last iteration.
fn loop_nest(b: &mut Builder, nest: &Structured) {
    let bounds = nest.loop_bounds(b);
    let lasts: Vec<Mixed> = bounds.iter().map(|bound| bound.minus(b, 1)).collect();
    let corners = [mixed::to_values(b, &vec![Mixed::Static(0); bounds.len()]), mixed::to_values(b, &lasts)];
    let count = bounds.iter().fold(Mixed::Static(1), |count, &bound| count.times(b, bound));
    let is_empty = compare(b, count, Eq, 0);
    for (operand, map) in
        nest.operands().filter(|(operand, map)| operand.ty(b).is_memref(b) && map.symbols == 0).collect::<Vec<_>>()
    {
        let reached = corners.each_ref().map(|corner| build_affine_map(b, map, corner));
        for (at, size) in memref::sizes(b, operand).into_iter().enumerate() {
            if let Some(dim) = map.results[at].as_dim() {
                require(b, size, Eq, bounds[dim as usize], MISMATCH);
                continue;
            }
            for corner in &reached {
                let is_inside = compare(b, corner[at], Ult, size);
                let is_fine = arith::ori(b, is_empty, is_inside);
                assert(b, is_fine, OUT_OF_BOUNDS);
            }
        }
    }
}
