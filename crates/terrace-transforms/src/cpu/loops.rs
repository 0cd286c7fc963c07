//! Building loops, and the arithmetic on their counters.

use super::nest::Nest;
use terrace_dialects::mixed::{self, Mixed};
use terrace_dialects::{arith, scf};
use terrace_ir::prelude::*;

pub const ZERO: Mixed = Mixed::Static(0);
pub const ONE: Mixed = Mixed::Static(1);

/// Work of fewer steps than this is done before another thread could have joined in.
const STEPS_FOR_THREADS: f64 = 100_000.0;

/// Work of fewer steps than this is not worth a call.
const STEPS_FOR_A_KERNEL: f64 = 100.0;

/// A loop from `start` to `end` that carries values through `body`. One that is known to run once is only its body.
pub fn range(
    b: &mut Builder,
    [start, end]: [Mixed; 2],
    step: i64,
    carried: &[Value],
    body: impl FnOnce(&mut Builder, Mixed, &[Value]) -> Values,
) -> Values {
    match (start, end) {
        (Mixed::Static(start), Mixed::Static(end)) if end <= start => carried.into(),
        (Mixed::Static(first), Mixed::Static(end)) if end - first <= step => body(b, start, carried),
        _ => {
            let [start, end, step] = [start, end, step.into()].map(|bound| bound.to_value(b));
            scf::build_for(b, start, end, step, carried, |b, counter, carried| body(b, counter.into(), carried))
                .results(b)
        }
    }
}

/// A loop that carries nothing.
pub fn each(b: &mut Builder, bounds: [Mixed; 2], step: i64, body: impl FnOnce(&mut Builder, Mixed)) {
    range(b, bounds, step, &[], |b, counter, _| {
        body(b, counter);
        Values::new()
    });
}

pub type Body<'a> = &'a mut dyn FnMut(&mut Builder, &[Mixed], &[Value]) -> Values;

/// A nest of loops from zero to each of `ends`. `body` is given all their counters.
pub fn nested(b: &mut Builder, ends: &[Mixed], carried: &[Value], body: Body) -> Values {
    let Some((&end, inner)) = ends.split_first() else { return body(b, &[], carried) };
    range(b, [0.into(), end], 1, carried, |b, counter, carried| {
        nested(b, inner, carried, &mut |b, counters, carried| body(b, &[&[counter], counters].concat(), carried))
    })
}

pub fn fixed(sizes: impl IntoIterator<Item = i64>) -> Vec<Mixed> {
    sizes.into_iter().map(Mixed::from).collect()
}

/// Runs `body` for each position in `counts`, in any order. `steps` is the work of them all, in scalar ops.
///
/// Unless it is tiny or already inside one, that is an `scf.forall`, which `terrace-outline-kernels` will make a function
/// of. Work that is to stay on one thread gets a forall of one trip.
pub fn tasks(
    b: &mut Builder,
    counts: &[Mixed],
    steps: f64,
    mut body: impl FnMut(&mut Builder, &[Mixed]),
) -> Option<Op> {
    let mut in_order = |b: &mut Builder| {
        nested(b, counts, &[], &mut |b, position, _| {
            body(b, position);
            Values::new()
        });
    };
    if is_in_task(b) || steps < STEPS_FOR_A_KERNEL {
        in_order(b);
        return None;
    }
    if steps < STEPS_FOR_THREADS || counts.iter().all(|&count| count == ONE) {
        return Some(*scf::build_forall(b, &[1], |b, _| in_order(b)));
    }
    let (numbers, values) = mixed::split(counts);
    Some(*scf::build_dynamic_forall(b, &numbers, &values, |b, counters| {
        let position =
            counters.iter().zip(counts).map(|(&counter, &count)| if count == ONE { ZERO } else { counter.into() });
        body(b, &position.collect::<Vec<_>>());
    }))
}

pub fn is_in_task(b: &Builder) -> bool {
    b.block().parent(b).is_some_and(|parent| parent.ancestors(b).any(|op| op.is::<scf::Forall>(b)))
}

/// A kernel's attribute with its arithmetic ops and the bytes of its operands, for a profile.
pub const WORK: &str = "terrace.work";

/// Notes on a kernel the work of the nests that it does, if that is static. The `temporaries` never reach memory.
pub fn note_work<'a>(
    ir: &mut terrace_ir::Body,
    kernel: Option<Op>,
    nests: impl IntoIterator<Item = &'a Nest>,
    temporaries: &[Value],
) -> Option<()> {
    let (mut operations, mut bytes, mut seen) = (0.0, 0, temporaries.to_vec());
    for nest in nests {
        let is_arithmetic =
            |op: &Op| op.has(ir, Traits::Elementwise) && op.result_types(ir).iter().all(|ty| !ty.is_index());
        operations += nest.iterations() * nest.op.body.ops(ir).filter(is_arithmetic).count() as f64;
        for &buffer in nest.op.op.operands(ir) {
            if buffer.ty(ir).is_memref(ir) && !seen.contains(&buffer) {
                let size = terrace_ir::Dense::element_size(ir, buffer.ty(ir).element(ir))?;
                bytes = buffer.ty(ir).element_count(ir)?.saturating_mul(size as i64).saturating_add(bytes);
                seen.push(buffer);
            }
        }
    }
    let work = I64Array::make(ir, &[operations as i64, bytes]);
    kernel.map(|kernel| kernel.set_attr(ir, WORK, work))
}

/// `start + Σ position × strides`.
pub fn offset(
    b: &mut Builder,
    start: Mixed,
    position: &[Mixed],
    strides: impl IntoIterator<Item: Into<Mixed>>,
) -> Mixed {
    position.iter().zip(strides.into_iter().map(Into::into)).filter(|term| term.1 != ZERO).fold(
        start,
        |sum, (counter, stride)| {
            let term = counter.times(b, stride);
            term.plus(b, sum)
        },
    )
}

pub fn product(b: &mut Builder, factors: &[Mixed]) -> Mixed {
    factors.iter().fold(ONE, |product, &factor| product.times(b, factor))
}

/// The position in a row-major box of `sizes` whose number is `flat`.
pub fn unflatten(b: &mut Builder, mut flat: Mixed, sizes: &[Mixed]) -> Vec<Mixed> {
    let mut position = vec![ZERO; sizes.len()];
    for (dim, &size) in sizes.iter().enumerate().rev().filter(|(_, size)| **size != ONE) {
        let is_outermost = sizes[..dim].iter().all(|&outer| outer == ONE);
        position[dim] = if is_outermost { flat } else { combine(b, flat, size, arith::remui) };
        flat = if is_outermost { flat } else { combine(b, flat, size, arith::divui) };
    }
    position
}

pub fn min(b: &mut Builder, x: Mixed, y: Mixed) -> Mixed {
    combine(b, x, y, arith::minsi)
}

pub fn max(b: &mut Builder, x: Mixed, y: Mixed) -> Mixed {
    combine(b, x, y, arith::maxsi)
}

/// The greatest multiple of `step` that is no more than `total`.
pub fn round_down(b: &mut Builder, total: Mixed, step: i64) -> Mixed {
    let rest = combine(b, total, step.into(), arith::remui);
    total.minus(b, rest)
}

/// How many blocks of `size` cover `total`.
pub fn block_count(b: &mut Builder, total: Mixed, size: i64) -> Mixed {
    let padded = total.plus(b, size - 1);
    combine(b, padded, size.into(), arith::divui)
}

pub fn is_multiple(total: Mixed, step: i64) -> bool {
    matches!(total, Mixed::Static(total) if total % step == 0)
}

fn combine(b: &mut Builder, x: Mixed, y: Mixed, op: fn(&mut Builder, Value, Value) -> Value) -> Mixed {
    let (x, y) = (x.to_value(b), y.to_value(b));
    let result = op(b, x, y);
    Mixed::from(b.fold(result)).folded(b)
}

/// The bounds of block `number`, where `0..total` is cut into blocks of `size`.
pub fn block(b: &mut Builder, number: Mixed, size: i64, total: Mixed) -> [Mixed; 2] {
    let start = number.times(b, size);
    let end = start.plus(b, size);
    [start, if is_multiple(total, size) { end } else { min(b, end, total) }]
}

/// Runs `body` if `x == y`.
pub fn when_equal(b: &mut Builder, x: Mixed, y: Mixed, body: impl FnOnce(&mut Builder)) {
    match (x, y) {
        _ if x == y => body(b),
        (Mixed::Static(_), Mixed::Static(_)) => {}
        _ => {
            let (x, y) = (x.to_value(b), y.to_value(b));
            let holds = arith::cmpi(b, x, y, arith::CmpIPredicate::Eq);
            scf::build_when(b, holds, body);
        }
    }
}

pub fn ceil_div(x: i64, y: i64) -> i64 {
    (x + y - 1) / y
}
