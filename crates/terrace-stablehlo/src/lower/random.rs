//! Random numbers. Both generators are from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3", and their bits
//! are laid out as XLA lays them out.

use super::element::{self, with_constant};
use super::lists::{elements, list, only_element};
use super::movement::result_sizes;
use super::sizes::{self, product, quotient_up};
use super::{Converter, finish, generate, loop_indices, operands_of, replace_with};
use crate::dialect::{Rng, RngAlgorithm, RngDistribution, named};
use terrace_dialects::arith::{self, CmpFPredicate, CmpIPredicate};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{func, math};
use terrace_ir::Visibility;
use terrace_ir::prelude::*;

/// The C library's generator, which seeds the op that has no state of its own.
const SEEDS: &str = "lrand48";

/// The lower and the upper half of an i64.
fn halves(b: &mut Builder, x: Value) -> [Value; 2] {
    [x, with_constant(b, x, 32, arith::shrui)].map(|half| arith::trunci(b, Type::I32, half))
}

fn joined(b: &mut Builder, halves: [Value; 2]) -> Value {
    let [low, high] = halves.map(|half| arith::extui(b, Type::I64, half));
    let high = with_constant(b, high, 32, arith::shli);
    arith::ori(b, low, high)
}

/// Threefry-2x32, with 20 rounds.
fn threefry(b: &mut Builder, key: Value, counter: Value) -> [Value; 2] {
    const ROTATIONS: [[i64; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
    let ([low, high], mut x) = (halves(b, key), halves(b, counter));
    let parity = arith::xori(b, low, high);
    let keys = [low, high, with_constant(b, parity, 0x1BD1_1BDA, arith::xori)];
    for group in 0..=5 {
        let key = with_constant(b, keys[(group + 1) % 3], group as i64, arith::addi);
        x = [arith::addi(b, x[0], keys[group % 3]), arith::addi(b, x[1], key)];
        for rotation in ROTATIONS[group % 2].into_iter().filter(|_| group < 5) {
            let (up, down) =
                (with_constant(b, x[1], rotation, arith::shli), with_constant(b, x[1], 32 - rotation, arith::shrui));
            let (sum, rotated) = (arith::addi(b, x[0], x[1]), arith::ori(b, up, down));
            x = [sum, arith::xori(b, sum, rotated)];
        }
    }
    x
}

/// Philox-4x32, with 10 rounds.
fn philox(b: &mut Builder, key: Value, counter: [Value; 2]) -> [Value; 4] {
    const MULTIPLIERS: [i64; 2] = [0xD251_1F53, 0xCD9E_8D57];
    const KEY_STEPS: [u32; 2] = [0x9E37_79B9, 0xBB67_AE85];
    let (mut key, [[x0, x1], [x2, x3]]) = (halves(b, key), counter.map(|half| halves(b, half)));
    let mut x = [x0, x1, x2, x3];
    for _ in 0..10 {
        let [first, second] = [0, 1].map(|lane| {
            let wide = arith::extui(b, Type::I64, x[2 * lane]);
            let product = with_constant(b, wide, MULTIPLIERS[lane], arith::muli);
            halves(b, product)
        });
        let [upper, lower] = [[second[1], x[1], key[0]], [first[1], x[3], key[1]]]
            .map(|[high, word, key]| [word, key].into_iter().fold(high, |sum, term| arith::xori(b, sum, term)));
        x = [upper, second[0], lower, first[0]];
        key = [0, 1].map(|lane| with_constant(b, key[lane], (KEY_STEPS[lane] as i32).into(), arith::addi));
    }
    x
}

fn as_i64(b: &mut Builder, index: Mixed) -> Value {
    let index = index.to_value(b);
    arith::index_cast(b, Type::I64, index)
}

/// The number of a position in row-major order.
fn linear(b: &mut Builder, position: &[Value], sizes: &[Mixed]) -> Value {
    let number =
        position.iter().zip(sizes).fold(Mixed::from(0), |sum, (&index, &size)| sum.times(b, size).plus(b, index));
    as_i64(b, number)
}

/// A counter of 128 bits, moved on.
fn advanced(b: &mut Builder, [low, high]: [Value; 2], steps: Value) -> [Value; 2] {
    let sum = arith::addi(b, low, steps);
    let wrapped = arith::cmpi(b, sum, low, CmpIPredicate::Ult);
    let carry = arith::extui(b, Type::I64, wrapped);
    [sum, arith::addi(b, high, carry)]
}

/// One of `words`, by the lowest bits of `number`.
fn pick(b: &mut Builder, words: &[Value], number: Value) -> Value {
    let place = with_constant(b, number, words.len() as i64 - 1, arith::andi);
    (1..words.len()).fold(words[0], |otherwise, index| {
        let is_it = element::compare_int(b, place, CmpIPredicate::Eq, index as i64);
        arith::select(b, is_it, words[index], otherwise)
    })
}

/// Bits as an element, which keeps the lowest if it has fewer.
fn as_element(b: &mut Builder, bits: Value, element: Type) -> Value {
    let integer = Type::int(b, element.width(b).unwrap_or(32));
    let bits = element::convert(b, bits, bits.ty(b), integer);
    if element.is_float(b) { arith::bitcast(b, element, bits) } else { bits }
}

/// The bits, and the counter after them. Each block of 128 gives four elements in a row, or two of 64 bits.
fn philox_bits(
    b: &mut Builder,
    key: Value,
    counter: [Value; 2],
    sizes: &[Mixed],
    element: Type,
) -> (Value, [Value; 2]) {
    let per_block: i64 = if element.width(b) == Some(64) { 2 } else { 4 };
    let bits = generate(b, sizes, element, &[], |b, _| {
        let position = loop_indices(b, sizes.len());
        let number = linear(b, &position, sizes);
        let block = with_constant(b, number, per_block, arith::divui);
        let counter = advanced(b, counter, block);
        let words = philox(b, key, counter);
        let words: Values = if per_block == 4 {
            words[..].into()
        } else {
            words.as_chunks().0.iter().map(|&pair| joined(b, pair)).collect()
        };
        let bits = pick(b, &words, number);
        as_element(b, bits, element)
    });
    let count = product(b, sizes);
    let blocks = quotient_up(b, count, per_block.into());
    let blocks = as_i64(b, blocks);
    (bits, advanced(b, counter, blocks))
}

/// The bits, and the counter after them. Unless elements have 64 bits, a block gives two that are neighbours along the
/// first dimension of even size, or else along the longest.
fn threefry_bits(
    b: &mut Builder,
    key: Value,
    counter: Value,
    sizes: &[Mixed],
    element: Type,
) -> Result<(Value, Value)> {
    let is_wide = element.width(b) == Some(64);
    let mut blocks = sizes.to_vec();
    let halved = if is_wide || sizes.is_empty() {
        None
    } else {
        let known = sizes.iter().map(|size| size.constant(b)).collect::<Option<Vec<_>>>();
        let known =
            known.ok_or_else(|| error!("THREE_FRY needs a static shape, on which the order of its bits depends"))?;
        let longest = (0..known.len()).rev().max_by_key(|&dim| known[dim]);
        known.iter().position(|size| size % 2 == 0).or(longest)
    };
    halved.into_iter().for_each(|dim| blocks[dim] = quotient_up(b, sizes[dim], 2.into()));
    let bits = generate(b, sizes, element, &[], |b, _| {
        let mut position = loop_indices(b, sizes.len());
        let side = as_i64(b, halved.map_or(0.into(), |dim| position[dim].into()));
        halved.into_iter().for_each(|dim| position[dim] = sizes::quotient(b, position[dim].into(), 2).to_value(b));
        let number = linear(b, &position, &blocks);
        let counter = arith::addi(b, counter, number);
        let words = threefry(b, key, counter);
        let bits = if is_wide { joined(b, words) } else { pick(b, &words, side) };
        as_element(b, bits, element)
    });
    let count = product(b, &blocks);
    let count = as_i64(b, count);
    Ok((bits, arith::addi(b, counter, count)))
}

/// The state is a key and then a counter, in words of 64 bits or in their halves. Philox's counter takes two words, and
/// where the state lacks the second, the key stands in for it.
pub fn bit_generator(op: Op, cv: &mut Converter) -> Result<()> {
    let (operands, algorithm) = (operands_of(op, cv), named::<RngAlgorithm>(op, cv, "rng_algorithm"));
    let (state_type, element) = (operands[0].ty(cv), op.result(cv, 1).ty(cv).element(cv).signless(cv));
    let (shape, is_threefry) = (state_type.shape(cv.cx), algorithm == Some(RngAlgorithm::ThreeFry));
    let is_halved = match (shape, state_type.element(cv)) {
        ([2 | 3], Type::I64) => false,
        ([4 | 6], Type::I32) => true,
        _ => bail!("its state must be 2 or 3 integers of 64 bits, or twice as many of 32"),
    };
    ensure!(element.width(cv).is_some(), "it gives only integers and floats");
    let (sizes, mut state) = (result_sizes(cv, op, &operands, 1)?, elements(cv, operands[0]));
    if is_halved {
        state = state.as_chunks().0.iter().map(|&pair| joined(cv, pair)).collect();
    }
    let bits = if is_threefry {
        let (bits, counter) = threefry_bits(cv, state[0], state[1], &sizes, element)?;
        state[1] = counter;
        bits
    } else {
        let (bits, counter) = philox_bits(cv, state[0], [state[1], state[2 % state.len()]], &sizes, element);
        state[1..].iter_mut().zip(counter).for_each(|(word, next)| *word = next);
        bits
    };
    if is_halved {
        state = state.into_iter().flat_map(|word| halves(cv, word)).collect();
    }
    let state = list(cv, shape, &state);
    finish(op, cv, &[state, bits])
}

/// A number from 0 up to 1, from the upper bits of an i64.
fn fraction(b: &mut Builder, bits: Value) -> Value {
    let upper = with_constant(b, bits, 11, arith::shrui);
    let (upper, unit) = (arith::sitofp(b, Type::F64, upper), arith::constant_number(b, Type::F64, f64::EPSILON / 2.0));
    arith::mulf(b, upper, unit)
}

/// By the method of Box and Muller.
fn standard_normal(b: &mut Builder, bits: [Value; 2]) -> Value {
    let [distance, turn] = bits.map(|bits| fraction(b, bits));
    let [minus_two, circle] = [-2.0, std::f64::consts::TAU].map(|number| arith::constant_number(b, Type::F64, number));
    let (negated, angle) = (arith::negf(b, distance), arith::mulf(b, turn, circle));
    let logarithm = math::log1p(b, negated);
    let square = arith::mulf(b, logarithm, minus_two);
    let (radius, cosine) = (math::sqrt(b, square), math::cos(b, angle));
    arith::mulf(b, radius, cosine)
}

fn sample(b: &mut Builder, op: Rng, element: Type, [first, second]: [Value; 2], bits: [Value; 2]) -> Value {
    let is_normal = op.rng_distribution(b) == RngDistribution::Normal;
    if !element.is_float(b) {
        let [low, high] = [first, second].map(|limit| element::convert(b, limit, element, Type::I64));
        let span = arith::subi(b, high, low);
        let span = with_constant(b, span, 1, arith::maxui);
        let offset = arith::remui(b, bits[0], span);
        let drawn = arith::addi(b, low, offset);
        return element::convert(b, drawn, Type::I64, element);
    }
    let [start, other] = [first, second].map(|limit| element::convert(b, limit, element, Type::F64));
    let (unit, scale) = if is_normal {
        (standard_normal(b, bits), other)
    } else {
        (fraction(b, bits[0]), arith::subf(b, other, start))
    };
    let offset = arith::mulf(b, unit, scale);
    let drawn = arith::addf(b, start, offset);
    let drawn = element::convert(b, drawn, Type::F64, element);
    if is_normal {
        return drawn;
    }
    // Rounding may reach the upper limit, which is left out.
    let is_inside = arith::cmpf(b, drawn, second, CmpFPredicate::Olt);
    arith::select(b, is_inside, drawn, first)
}

pub fn rng(op: Rng, cv: &mut Converter) -> Result<()> {
    let seeds = cv.declare(SEEDS, |b| {
        let mut function = func::Func::declare(b.cx, b.loc, SEEDS, &[], &[Type::I64]);
        function.root().set_visibility(&mut function, Visibility::Private);
        b.insert_body(function);
    });
    replace_with(*op, cv, |b, element, operands| {
        ensure!(element.complex_part(b).is_none(), "it gives no complex numbers");
        let sizes = result_sizes(b, *op, operands, 2)?;
        let limits = [0, 1].map(|index| only_element(b, operands[index]));
        let [key, stream] = [(); 2].map(|()| func::Call::build(b, &[Type::I64], &[], seeds).result(b, 0));
        Ok(generate(b, &sizes, element, &[], |b, _| {
            let position = loop_indices(b, sizes.len());
            let number = linear(b, &position, &sizes);
            let [w0, w1, w2, w3] = philox(b, key, [number, stream]);
            let bits = [[w0, w1], [w2, w3]].map(|pair| joined(b, pair));
            sample(b, op, element, limits, bits)
        }))
    })
}
