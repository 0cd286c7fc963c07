//! The bounds of the results of integer ops.

use super::interval::{Interval, Span, greatest, is_below, least};
use terrace_dialects::arith::{self, CmpIPredicate, Overflow};
use terrace_ir::affine::AffineOp;
use terrace_ir::prelude::*;
use terrace_ir::with_stack;

/// The bounds of a function that is monotonic in each argument.
fn corners(x: &Span, y: &Span, f: impl Fn(&Int, &Int) -> Option<Int>) -> Option<Span> {
    let values = [f(&x[0], &y[0])?, f(&x[0], &y[1])?, f(&x[1], &y[0])?, f(&x[1], &y[1])?];
    Some([least, greatest].map(|pick| values.iter().fold(values[0].clone(), |best, next| pick(&best, next))))
}

/// The divisors that are not zero, if they all have one sign.
fn divisors([low, high]: &Span, signed: bool) -> Option<Span> {
    let low = if low.is_zero() && !signed { Int::one(low.width()) } else { low.clone() };
    (high.is_negative() || !low.is_negative() && !low.is_zero() && !high.is_zero()).then(|| [low, high.clone()])
}

fn remainders(x: &Span, y: &Span, signed: bool) -> Option<Span> {
    let (y, zero) = (divisors(y, signed)?, Int::zero(x[0].width()));
    if y[0] == y[1] && x[0].sdiv(&y[0]) == x[1].sdiv(&y[0]) {
        return Some([x[0].srem(&y[0])?, x[1].srem(&y[0])?]);
    }
    let largest = greatest(&y[0].abs(), &y[1].abs()).wrapping_sub(&Int::one(zero.width()));
    let low = if x[0].is_negative() { largest.wrapping_neg() } else { zero.clone() };
    Some([low, if is_below(&zero, &x[1]) { largest } else { zero }])
}

/// The least and the greatest numbers that have the leading bits on which the bounds agree.
fn blurred([low, high]: &Span) -> Span {
    let varying = Int::all_ones(low.width()).shl(low.xor(high).active_bits()).not();
    [low.and(&varying.not()), high.or(&varying)]
}

/// `kind` is the op's name in `arith`.
pub fn binary(kind: &str, x: &Interval, y: &Interval, flags: Overflow) -> Option<Interval> {
    let width = x.width;
    let shift = |amount: &Int| amount.to_u64().filter(|&bits| bits < width.into()).map(|bits| bits as u32);
    let wrapping = |f: &dyn Fn(&Int, &Int) -> Option<Int>, is_shift: bool| {
        let reading = |signed: bool, flag: Overflow| {
            let span = corners(x.span(signed), y.span(signed && !is_shift), f)?;
            let kept = Interval::saturating(width, &span, signed);
            Some(if flags.contains(flag) || *kept.span(signed) == span { kept } else { Interval::full(width) })
        };
        Some(reading(false, Overflow::NUW)?.intersection(&reading(true, Overflow::NSW)?))
    };
    let signed = kind.ends_with("si");
    let (xs, ys) = (x.span(signed), y.span(signed));
    let span = match kind {
        "addi" => return wrapping(&|x, y| Some(x.wrapping_add(y)), false),
        "subi" => return wrapping(&|x, y| Some(x.wrapping_sub(y)), false),
        "muli" => return wrapping(&|x, y| Some(x.wrapping_mul(y)), false),
        "shli" => return wrapping(&|x, y| Some(x.shl(shift(y)?)), true),
        "shrsi" | "shrui" => corners(xs, y.span(false), |x, y| Some(x.ashr(shift(y)?))),
        "divsi" | "divui" => corners(xs, &divisors(ys, signed)?, Int::sdiv),
        "ceildivsi" | "ceildivui" => corners(xs, &divisors(ys, signed)?, Int::ceil_sdiv),
        "floordivsi" => corners(xs, &divisors(ys, signed)?, Int::floor_sdiv),
        "remsi" | "remui" => remainders(xs, ys, signed),
        "minsi" | "minui" => corners(xs, ys, |x, y| Some(least(x, y))),
        "maxsi" | "maxui" => corners(xs, ys, |x, y| Some(greatest(x, y))),
        "andi" => corners(&blurred(xs), &blurred(ys), |x, y| Some(x.and(y))),
        "ori" => corners(&blurred(xs), &blurred(ys), |x, y| Some(x.or(y))),
        "xori" => {
            let ([x0, x1], [y0, y1]) = (blurred(xs), blurred(ys));
            let (known, varying) = (x0.xor(&y0), x0.xor(&x1).or(&y0.xor(&y1)));
            Some([known.and(&varying.not()), known.or(&varying)])
        }
        _ => None,
    };
    Some(Interval::wrapping(width, &span?))
}

fn compare(predicate: CmpIPredicate, x: &Interval, y: &Interval) -> Option<bool> {
    use CmpIPredicate::*;
    let is_less = |x: &Interval, y: &Interval, signed| is_below(&x.span(signed)[1], &y.span(signed)[0]);
    let is_at_most = |x: &Interval, y: &Interval, signed| !is_below(&y.span(signed)[0], &x.span(signed)[1]);
    let holds = |predicate: CmpIPredicate| match predicate {
        Eq => x.value().is_some() && x.value() == y.value(),
        Ne => [true, false].into_iter().any(|signed| is_less(x, y, signed) || is_less(y, x, signed)),
        Slt | Ult => is_less(x, y, predicate.is_signed()),
        Sgt | Ugt => is_less(y, x, predicate.is_signed()),
        Sle | Ule => is_at_most(x, y, predicate.is_signed()),
        Sge | Uge => is_at_most(y, x, predicate.is_signed()),
    };
    if holds(predicate) { Some(true) } else { holds(predicate.inverted()).then_some(false) }
}

fn truth(holds: bool) -> Interval {
    Interval::exactly(&Int::from_bool(holds))
}

pub fn of_arith(ir: &Body, op: Op, operands: &[&Interval], width: u32) -> Option<Interval> {
    match (op.def(ir).mnemonic(), operands) {
        ("cmpi", [x, y]) => compare(arith::CmpI::wrap(op).predicate(ir), x, y).map(truth),
        ("select", [condition, x, y]) => Some(match condition.value() {
            Some(known) => {
                if known.is_zero() {
                    (*y).clone()
                } else {
                    (*x).clone()
                }
            }
            None => x.union(y),
        }),
        ("extsi" | "trunci" | "index_cast", [x]) => Some(x.resized(width, true)),
        ("extui" | "index_castui", [x]) => Some(x.resized(width, false)),
        (kind, [x, y]) => {
            let flags = op.attr(ir, "overflowFlags").and_then(|flags| flags.get::<Overflow>(ir));
            binary(kind, x, y, flags.unwrap_or(Overflow::NONE))
        }
        _ => None,
    }
}

/// What is concluded of an op of the `index` dialect must hold whether an index has 32 bits or 64.
pub fn of_index(ir: &Body, op: Op, operands: &[&Interval], width: u32) -> Option<Interval> {
    let (kind, narrow) = (op.def(ir).mnemonic(), |x: &Interval| x.resized(32, true));
    match (kind, operands) {
        ("sizeof", []) => Some(Interval::between(64, 32, 64)),
        ("casts" | "castu", [x]) => {
            let signed = kind == "casts";
            Some(x.resized(width, signed).union(&narrow(x).resized(width, signed)))
        }
        ("cmp", [x, y]) => {
            let name = terrace_dialects::index::Cmp::wrap(op).pred(ir).to_string();
            use CmpIPredicate::*;
            let predicate =
                [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge].into_iter().find(|it| it.to_string() == name)?;
            compare(predicate, x, y)
                .filter(|&holds| compare(predicate, &narrow(x), &narrow(y)) == Some(holds))
                .map(truth)
        }
        (_, [x, y]) => {
            let name = format!("{kind}i");
            let wide = binary(&name, x, y, Overflow::NONE)?;
            let short = binary(&name, &narrow(x), &narrow(y), Overflow::NONE)?;
            let is_covered = narrow(&wide).union(&short) == narrow(&wide);
            Some(if is_covered { wide } else { wide.union(&short.resized(64, !kind.ends_with('u'))) })
        }
        _ => None,
    }
}

pub fn of_expr(expr: &AffineExpr, dims: &[&Interval], symbols: &[&Interval]) -> Option<Interval> {
    let (op, sides) = match expr {
        AffineExpr::Dim(position) => return Some(dims[*position as usize].clone()),
        AffineExpr::Symbol(position) => return Some(symbols[*position as usize].clone()),
        AffineExpr::Constant(number) => return Some(Interval::between(64, *number, *number)),
        AffineExpr::Binary(op, sides) => (op, sides),
    };
    let [x, y] =
        [&sides.0, &sides.1].map(|side| with_stack(|| of_expr(side, dims, symbols)).unwrap_or(Interval::full(64)));
    let kind = match op {
        AffineOp::Add => "addi",
        AffineOp::Mul => "muli",
        AffineOp::FloorDiv => "floordivsi",
        AffineOp::CeilDiv => "ceildivsi",
        AffineOp::Mod if !x.span(true)[0].is_negative() => "remsi",
        AffineOp::Mod => return Some(Interval::between(64, 0, y.span(true)[1].to_i64().filter(|&it| it > 0)? - 1)),
    };
    binary(kind, &x, &y, Overflow::NONE)
}
