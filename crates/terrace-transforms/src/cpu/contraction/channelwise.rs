//! Depthwise convolutions, in which each lane has a sum of its own from both factors.

use super::Product;
use crate::cpu::Target;
use crate::cpu::loops::{self, ZERO};
use crate::cpu::nest::{Nest, ends};
use crate::cpu::vectorize::Vectorized;
use terrace_ir::prelude::*;

/// Sums all channels of one pixel, and runs the epilogue on them at once.
pub fn build(b: &mut Builder, product: &Product, start: Option<Value>, epilogue: &Nest, target: &Target) -> Option<Op> {
    let nest = &product.nest;
    let number_of = |dim: usize| nest.loops.iter().position(|each| each.dim == dim).expect("it is one of the nest's");
    let (memory, epilogue_memory) = (nest.flatten(b), epilogue.flatten(b));
    let mut sums = Vectorized::new(b, nest, &memory, number_of(product.n.dim), target);
    sums.start = start;
    let finish = Vectorized::new(b, epilogue, &epilogue_memory, epilogue.loops.len() - 1, target);
    loops::tasks(b, &ends(&product.outer), nest.iterations(), |b, pixel| {
        let mut position = vec![ZERO; nest.loops.len()];
        product.outer.iter().zip(pixel).for_each(|(each, &counter)| position[number_of(each.dim)] = counter);
        sums.row(b, position, [ZERO, product.n.end]);
        finish.row(b, [pixel, &[ZERO]].concat(), [ZERO, product.n.end]);
    })
}
