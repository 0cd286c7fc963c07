//! 64-bit integers for a target without them: a vector of the low half and the high half.

use super::*;

type Halves = [Value; 2];

pub(super) fn halves_type(cx: &Context) -> Type {
    Type::vector(cx, &[2], Type::I32)
}

pub(super) fn halves(b: &mut Builder, value: Value) -> Halves {
    let parts = split(b, value);
    [parts[0], parts[1]]
}

/// An i32 as an i64.
pub(super) fn extended(b: &mut Builder, low: Value, is_signed: bool) -> Value {
    let high = if is_signed { with_int(b, spirv::shift_right_arithmetic, low, 31) } else { int_like(b, low, 0) };
    join(b, &[low, high])
}

/// The two members of an op such as `IAddCarry`.
pub(super) fn pair(b: &mut Builder, def: &'static OpDef, x: Value, y: Value) -> Halves {
    let ty = spirv::struct_of(b.cx, &[x.ty(b); 2], &[]);
    let both = make(b, def, ty, &[x, y]);
    [0, 1].map(|member| spirv::composite_extract(b, both, vec![member]))
}

/// Computes the op of `arith` that has this name.
pub(super) fn arithmetic(b: &mut Builder, name: &str, x: Value, y: Value) -> Result<Value> {
    let ([x_low, x_high], [y_low, y_high]) = (halves(b, x), halves(b, y));
    let result = match name {
        "addi" | "subi" => {
            let (low, high): (_, fn(&mut Builder, _, _) -> _) = if name == "addi" {
                (spirv::IAddCarry::def(), spirv::iadd)
            } else {
                (spirv::ISubBorrow::def(), spirv::isub)
            };
            let ([low, carry], partial) = (pair(b, low, x_low, y_low), high(b, x_high, y_high));
            [low, high(b, partial, carry)]
        }
        "muli" => {
            let [low, carry] = pair(b, spirv::UMulExtended::def(), x_low, y_low);
            let (first, second) = (spirv::imul(b, x_low, y_high), spirv::imul(b, x_high, y_low));
            let crossed = spirv::iadd(b, first, second);
            [low, spirv::iadd(b, crossed, carry)]
        }
        "andi" => return Ok(spirv::bitwise_and(b, x, y)),
        "ori" => return Ok(spirv::bitwise_or(b, x, y)),
        "xori" => return Ok(spirv::bitwise_xor(b, x, y)),
        "shli" => {
            let [high, low] =
                shifted(b, [x_high, x_low], y_low, [spirv::shift_left_logical; 2], spirv::shift_right_logical);
            [low, high]
        }
        "shrui" => shifted(b, [x_low, x_high], y_low, [spirv::shift_right_logical; 2], spirv::shift_left_logical),
        "shrsi" => shifted(
            b,
            [x_low, x_high],
            y_low,
            [spirv::shift_right_logical, spirv::shift_right_arithmetic],
            spirv::shift_left_logical,
        ),
        "minsi" | "minui" | "maxsi" | "maxui" => {
            let is_less = less(b, x, y, name.ends_with("si"));
            return Ok(if name.starts_with("min") { choose(b, is_less, x, y) } else { choose(b, is_less, y, x) });
        }
        _ => bail!("it needs the capability Int64"),
    };
    Ok(join(b, &result))
}

type Shift = fn(&mut Builder, Value, Value) -> Value;

/// Shifts toward the half `near`, which is filled from `far`. No single shift is by 32 or more.
fn shifted(
    b: &mut Builder,
    [near, far]: Halves,
    count: Value,
    [shift_near, shift_far]: [Shift; 2],
    back: Shift,
) -> Halves {
    let places = with_int(b, spirv::bitwise_and, count, 31);
    let (rest, once) = (with_int(b, spirv::bitwise_xor, places, 31), with_int(b, back, far, 1));
    let (kept, carried, moved) = (shift_near(b, near, places), back(b, once, rest), shift_far(b, far, places));
    let (mixed, nearly_empty) = (spirv::bitwise_or(b, kept, carried), with_int(b, shift_far, far, 31));
    let (empty, is_small) = (with_int(b, shift_far, nearly_empty, 1), with_int(b, spirv::uless_than, count, 32));
    [spirv::select(b, is_small, mixed, moved), spirv::select(b, is_small, moved, empty)]
}

pub(super) fn less(b: &mut Builder, x: Value, y: Value, is_signed: bool) -> Value {
    let ([x_low, x_high], [y_low, y_high]) = (halves(b, x), halves(b, y));
    let by_high = if is_signed { spirv::sless_than(b, x_high, y_high) } else { spirv::uless_than(b, x_high, y_high) };
    let (is_tie, by_low) = (spirv::iequal(b, x_high, y_high), spirv::uless_than(b, x_low, y_low));
    spirv::select(b, is_tie, by_low, by_high)
}

pub(super) fn equal(b: &mut Builder, x: Value, y: Value) -> Value {
    let each = spirv::iequal(b, x, y);
    let [low, high] = halves(b, each);
    spirv::logical_and(b, low, high)
}
