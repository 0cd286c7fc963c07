//! `int-range-optimizations`.

use super::infer;
use super::interval::{Interval, greatest, is_below};
use super::solver::{Fact, Facts, solve};
use crate::control::counter;
use terrace_dialects::affine::Applied;
use terrace_dialects::arith::{self, Overflow};
use terrace_dialects::mixed::Mixed;
use terrace_ir::prelude::*;
use terrace_rewrite::{Greedy, PassContext, pass};

pass! {
    /// Finds bounds for each integer, and with them replaces the values that are constant and the remainders that
    /// change nothing.
    pub static INT_RANGE_OPTIMIZATIONS = "int-range-optimizations" on any, run
}

/// Wider integers are not followed.
const MAX_WIDTH: u32 = 1024;

fn run(pass: &mut PassContext) -> Result<()> {
    solve::<Bounds>(pass, |pass, facts| {
        let ir = &mut *pass.ir;
        let idle: Vec<Op> = ir.root().walk(ir).filter(|&op| is_idle_remainder(ir, op, facts) == Some(true)).collect();
        idle.into_iter().for_each(|op| op.replace(ir, &[op.operand(ir, 0)]));
        facts.replace_constants(pass.cx, ir);
        Greedy::new().run(pass);
    });
    Ok(())
}

fn is_idle_remainder(ir: &Body, op: Op, facts: &Facts<Bounds>) -> Option<bool> {
    let signed = op.is::<arith::RemSI>(ir);
    (signed || op.is::<arith::RemUI>(ir)).then_some(())?;
    let span = |index| Some(facts.get(op.operand(ir, index))?.0.as_ref()?.span(signed));
    Some(!span(0)?[0].is_negative() && is_below(&span(0)?[1], &span(1)?[0]))
}

/// The bounds of an integer, or of all elements of a vector or a tensor.
#[derive(Clone, PartialEq)]
struct Bounds(Option<Interval>);

fn width_of(cx: &Context, ty: Type) -> Option<u32> {
    let element = Some(ty.element(cx)).filter(|element| element.is_int_or_index(cx) && !ty.is_memref(cx))?;
    Some(element.width(cx).unwrap_or(64)).filter(|width| (1..=MAX_WIDTH).contains(width))
}

fn of_constant(cx: &Context, attr: Attr) -> Option<Interval> {
    match attr.as_scalar(cx) {
        Some(scalar) => scalar.as_int(cx).map(Interval::exactly),
        None => attr.as_dense(cx)?.ints(cx)?.map(|element| Interval::exactly(&element)).reduce(|x, y| x.union(&y)),
    }
}

/// The sizes of those dimensions that the index can be.
fn of_dim(cx: &Context, source: Type, index: &Interval) -> Option<Interval> {
    let [first, last] = index.span(true).each_ref().map(|end| end.to_i64());
    let chosen =
        (0..).zip(source.ranked_shape(cx).unwrap_or(&[])).filter(|(dim, _)| (first..=last).contains(&Some(*dim)));
    let any = Interval::between(64, 0, i64::MAX);
    let sizes = chosen.map(|(_, &size)| if size == DYNAMIC { any.clone() } else { Interval::between(64, size, size) });
    Some(sizes.reduce(|x, y| x.union(&y)).unwrap_or(any))
}

fn of_op(ir: &Body, op: Op, operands: &[Bounds], width: u32) -> Option<Interval> {
    if let Some(attr) = op.constant_value(ir) {
        return of_constant(ir, attr);
    }
    let all = || operands.iter().map(|bounds| bounds.0.as_ref()).collect::<Option<Vec<_>>>();
    let union_of =
        |count: usize| operands.iter().take(count).map(|it| it.0.clone()).reduce(|x, y| Some(x?.union(&y?)))?;
    match (op.def(ir).dialect.name, op.def(ir).mnemonic()) {
        ("arith", _) => infer::of_arith(ir, op, &all()?, width),
        ("index", _) => infer::of_index(ir, op, &all()?, width),
        ("memref" | "tensor", "dim") => of_dim(ir, op.operand(ir, 0).ty(ir), operands[1].0.as_ref()?),
        ("affine", kind @ ("apply" | "min" | "max")) => {
            let (map, inputs) = (Applied::of(ir, op)?.map, all()?);
            let (dims, symbols) = inputs.split_at(map.dims as usize);
            let results = map.results.iter().map(|result| infer::of_expr(result, dims, symbols));
            results.reduce(|x, y| infer::binary(&format!("{kind}si"), &x?, &y?, Overflow::NONE))?
        }
        ("vector", "broadcast" | "extract" | "extract_strided_slice" | "shape_cast" | "transpose") => union_of(1),
        ("vector", "insert" | "insert_strided_slice" | "interleave") => union_of(2),
        ("vector", "from_elements") => union_of(operands.len()),
        ("vector", "step") => {
            let ty = Some(op.result(ir, 0).ty(ir)).filter(|ty| !ty.is_scalable(ir))?;
            Some(Interval::between(width, 0, ty.element_count(ir)? - 1))
        }
        ("gpu", kind @ ("thread_id" | "block_id" | "lane_id" | "block_dim" | "grid_dim" | "subgroup_size")) => {
            let most = op.attr(ir, "upper_bound").and_then(|bound| bound.as_i64(ir)).unwrap_or(u32::MAX.into()).max(1);
            Some(if kind.ends_with("_id") {
                Interval::between(64, 0, most - 1)
            } else {
                Interval::between(64, 1, most)
            })
        }
        _ => None,
    }
}

impl Fact for Bounds {
    fn unknown(ir: &Body, value: Value) -> Self {
        Self(width_of(ir, value.ty(ir)).map(Interval::full))
    }

    fn join(&self, other: &Self) -> Self {
        Self(self.0.as_ref().zip(other.0.as_ref()).map(|(x, y)| x.union(y)))
    }

    fn constant(&self, cx: &Context, ty: Type) -> Option<Attr> {
        let value = self.0.as_ref()?.value().filter(|_| !ty.is_shaped(cx) || ty.has_static_shape(cx))?;
        Some(Attr::new(cx, AttrData::Int(value, ty.element(cx))).splat(cx, ty))
    }

    fn results(ir: &mut Body, op: Op, operands: &[Self]) -> Option<Vec<Self>> {
        let &[ty] = &op.result_types(ir)[..] else { return None };
        let width = width_of(ir, ty)?;
        Some(vec![Self(Some(of_op(ir, op, operands, width).filter(|bounds| bounds.width == width)?))])
    }

    fn argument(ir: &Body, value: Value, facts: &Facts<Self>) -> Self {
        let span = |bound: Mixed| match bound {
            Mixed::Static(number) => Some(Interval::between(64, number, number).span(true).clone()),
            Mixed::Dynamic(value) => Some(facts.get(value)?.0.as_ref()?.span(true).clone()),
        };
        let counted = counter(ir, value).and_then(|counter| {
            let ([first, _], [_, end]) = (span(counter.lower)?, span(counter.upper)?);
            span(counter.step).filter(|step| !step[1].is_negative())?;
            let last = greatest(&first, &end.wrapping_sub(&Int::one(end.width())));
            Some(Interval::wrapping(width_of(ir, value.ty(ir))?, &[first, last]))
        });
        counted.map_or_else(|| Self::unknown(ir, value), |bounds| Self(Some(bounds)))
    }
}
