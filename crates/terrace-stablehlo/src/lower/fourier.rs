//! `fft`, by Stockham's method with parts of f64: one pass over a dimension for each prime factor of its length.

use super::element::with_constant;
use super::sizes::{agreed, sizes};
use super::{
    Converter, complex, converted, dim, filled, generate, iterators, loop_index, loop_indices, number, operand_element,
    replace_with, subscripts, yardstick,
};
use crate::dialect::{Fft, FftType};
use std::f64::consts::TAU;
use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_dialects::complex::{add, mul};
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_dialects::{linalg, math, tensor};
use terrace_ir::prelude::*;

/// What is left of a length that no number up to this divides is taken in one pass.
const LARGEST_DIVISOR_TRIED: i64 = 1 << 16;

pub fn fft(op: Fft, cv: &mut Converter) -> Result<()> {
    let (kind, lengths) = (op.fft_type(cv), op.fft_length(cv).to_vec());
    let (wide, is_inverse) = (Type::complex(cv, Type::F64), matches!(kind, FftType::Ifft | FftType::Irfft));
    replace_with(*op, cv, |b, element, operands| {
        let mut values = converted(b, operands[0], operand_element(b, *op, 0), wide);
        let mut sizes = sizes(b, values);
        let last = sizes.len() - 1;
        // The last dimension, which may be halved, comes last: only then is it half of a mirrored whole.
        for (along, &length) in (sizes.len() - lengths.len()..).zip(&lengths) {
            let half = if length == 0 { 0 } else { length / 2 + 1 };
            let is_mirrored = along == last && kind == FftType::Irfft;
            agreed(
                b,
                sizes[along],
                if is_mirrored { half } else { length }.into(),
                "the operand does not have the fft_length",
            )?;
            sizes[along] = length.into();
            if is_mirrored {
                values = mirrored(b, values, &sizes, length);
            }
            values = transform(b, values, &sizes, along, length, is_inverse);
            if along == last && kind == FftType::Rfft {
                sizes[along] = half.into();
                let view = Slice::at_origin(sizes.clone());
                values = tensor::slice(b, values, &view);
            }
        }
        Ok(converted(b, values, wide, element))
    })
}

/// The whole spectrum of real numbers, from its first half.
fn mirrored(b: &mut Builder, half: Value, sizes: &[Mixed], length: i64) -> Value {
    generate(b, sizes, half.ty(b).element(b), &[], |b, _| {
        let mut position = loop_indices(b, sizes.len());
        let here = position[sizes.len() - 1];
        let image = Mixed::from(length).minus(b, here).to_value(b);
        position[sizes.len() - 1] = arith::minui(b, here, image);
        let (value, is_image) = (tensor::extract(b, half, &position), arith::cmpi(b, image, here, CmpIPredicate::Ult));
        let conjugate = complex::conjugate(b, value);
        arith::select(b, is_image, conjugate, value)
    })
}

/// The powers of the first root of unity of order `length`, or for the inverse their conjugates.
fn roots(b: &mut Builder, length: i64, is_inverse: bool) -> Value {
    generate(b, &[length.into()], Type::complex(b.cx, Type::F64), &[], |b, _| {
        let step = arith::constant_number(b, Type::F64, if is_inverse { TAU } else { -TAU } / length as f64);
        let power = loop_index(b, 0);
        let power = arith::index_cast(b, Type::I64, power);
        let power = arith::sitofp(b, Type::F64, power);
        let angle = arith::mulf(b, power, step);
        let (real, imaginary) = (math::cos(b, angle), math::sin(b, angle));
        complex::join(b, real, imaginary)
    })
}

/// After passes whose radices multiply to `done`, element `k * rest + m` is term `k` of the transform of the `done`
/// elements that start at `m` and lie `rest` apart.
fn transform(
    b: &mut Builder,
    mut values: Value,
    sizes: &[Mixed],
    along: usize,
    length: i64,
    is_inverse: bool,
) -> Value {
    let (rank, element, roots) = (sizes.len(), values.ty(b).element(b), roots(b, length, is_inverse));
    let (mut done, mut rest) = (1, length);
    while rest > 1 {
        let radix =
            [4].into_iter().chain(2..rest.min(LARGEST_DIVISOR_TRIED)).find(|radix| rest % radix == 0).unwrap_or(rest);
        rest /= radix;
        let (zero, (terms, terms_map)) = (number(b, element, 0.0), yardstick(b, &[radix.into()], rank, rank + 1));
        let start = filled(b, sizes, zero);
        let body = |b: &mut Builder, x: &[Value]| {
            let (mut position, term) = (loop_indices(b, rank), loop_index(b, rank));
            let [frequency, offset] =
                [arith::divui, arith::remui].map(|part| with_constant(b, position[along], rest, part));
            let (earlier, skip) =
                (with_constant(b, frequency, done, arith::remui), with_constant(b, term, rest, arith::muli));
            position[along] = Mixed::from(earlier).times(b, rest * radix).plus(b, skip).plus(b, offset).to_value(b);
            let power = arith::muli(b, frequency, skip);
            let power = with_constant(b, power, length, arith::remui);
            let (value, root) = (tensor::extract(b, values, &position), tensor::extract(b, roots, &[power]));
            let product = mul(b, value, root);
            [add(b, x[1], product)].into_iter().collect()
        };
        let maps = [terms_map, subscripts(rank + 1, (0..rank).map(dim))];
        values = linalg::build_generic(b, &[terms], &[start], &maps, &iterators(rank, rank + 1), body).results(b)[0];
        done *= radix;
    }
    if !is_inverse {
        return values;
    }
    generate(b, sizes, element, &[(values, super::identity(rank))], |b, x| {
        let share = number(b, element, 1.0 / length as f64);
        mul(b, x[0], share)
    })
}
