//! Products of bytes, four terms to an instruction: x86's VNNI.
//!
//! A step of the innermost loop of the sum is then four neighbouring bytes of `A`, and a word of a panel holds the four
//! bytes of `B` that go with them. Where the terms are no multiple of four, the last step moves back to end with them, and
//! the panels have zeros for those that it sees again.

use super::Factor;
use crate::cpu::Target;
use crate::cpu::lanes::{Flat, Lanes};
use crate::cpu::loops::{self, ONE, ceil_div};
use crate::cpu::nest::Loop;
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, func, vector};
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

#[derive(Clone)]
pub struct Quads {
    /// The loop, a byte at a time.
    pub terms: Loop,
    a_is_signed: bool,
}

impl Quads {
    /// `terms` is the innermost loop of the sum.
    pub fn of(ir: &Body, [a, b]: [&Factor; 2], terms: &Loop, target: &Target) -> Option<Self> {
        let sign = |factor: &Factor| factor.widens_bytes(ir).filter(|_| factor.steps.len() == 1);
        let fits = target.vnni
            && matches!(target.vector_bits, 128 | 256 | 512)
            && sign(a)? != sign(b)?
            && terms.end == terms.size.into()
            && terms.size >= 4
            && terms.steps[a.operand] == ONE
            && matches!(terms.steps[b.operand], Mixed::Static(_));
        Some(Self { terms: terms.clone(), a_is_signed: sign(a)? }).filter(|_| fits)
    }

    fn is_ragged(&self) -> bool {
        self.terms.size % 4 != 0
    }

    /// The loop, four bytes at a time.
    pub fn steps(&self) -> Loop {
        let size = ceil_div(self.terms.size, 4);
        let strides: Vec<i64> = self.terms.strides.iter().map(|stride| 4 * stride).collect();
        Loop { size, end: size.into(), steps: loops::fixed(strides.iter().copied()), strides, ..self.terms.clone() }
    }

    /// The terms that a step's four bytes are, where they are new.
    pub fn terms_of(&self, step: i64) -> [Option<i64>; 4] {
        let first = (4 * step).min(self.terms.size - 4);
        [0, 1, 2, 3].map(|byte| Some(first + byte).filter(|&term| term >= 4 * step))
    }

    /// How far a step moves back, in bytes of `A`.
    pub fn retreat(&self, b: &mut Builder, step: Mixed) -> Mixed {
        if !self.is_ragged() {
            return 0.into();
        }
        let past_the_end = step.times(b, 4).minus(b, self.terms.size - 4);
        loops::max(b, past_the_end, 0.into())
    }

    /// Declares the instruction, under the name that LLVM has for it.
    pub fn declare(rw: &mut Rewriter, target: &Target) -> Name {
        let (name, words) = (
            format!("llvm.x86.avx512.vpdpbusd.{}", target.vector_bits),
            Lanes::all(target.lanes(32)).of(rw, Type::I32),
        );
        rw.declare(&name, |b| {
            let function = b.insert_body(func::Func::declare(b.cx, Loc::UNKNOWN, &name, &[words; 3], &[words]));
            function.set_visibility(b, terrace_ir::Visibility::Private);
        })
    }

    /// Four bytes of `A`, in each word of a vector.
    pub fn broadcast(b: &mut Builder, a: Flat, at: Mixed, lanes: Lanes) -> Value {
        let bytes = a.load(b, at, ONE, Lanes::all(4));
        let word = vector::bitcast(b, Lanes::all(1).of(b.cx, Type::I32), bytes);
        vector::broadcast(b, lanes.of(b.cx, Type::I32), word)
    }

    /// The words of a panel, from the bytes that `load` gives for each of four terms.
    pub fn interleave(b: &mut Builder, mut load: impl FnMut(&mut Builder, i64) -> Value) -> Value {
        let mut word = |b: &mut Builder, term: i64| {
            let bytes = load(b, term);
            let ty = bytes.ty(b).with_element(b.cx, Type::I32);
            let (wide, place) = (arith::extui(b, ty, bytes), arith::constant_int(b, ty, 8 * term));
            arith::shli(b, wide, place)
        };
        (1..4).fold(word(b, 0), |words, term| {
            let next = word(b, term);
            arith::ori(b, words, next)
        })
    }

    /// The words with zeros for their first `count` bytes.
    pub fn without_first(b: &mut Builder, words: Value, count: Mixed) -> Value {
        if count == 0.into() {
            return words;
        }
        let (bits, ty) = (count.times(b, 8).to_value(b), words.ty(b));
        let (ones, bits) = (arith::constant_int(b, Type::I32, -1), arith::index_cast(b, Type::I32, bits));
        let mask = arith::shli(b, ones, bits);
        let mask = vector::broadcast(b, ty, mask);
        arith::andi(b, words, mask)
    }

    pub fn multiply_add(&self, b: &mut Builder, instruction: Name, of_a: Value, of_b: Value, sum: Value) -> Value {
        let (operands, ty) = (if self.a_is_signed { [sum, of_b, of_a] } else { [sum, of_a, of_b] }, sum.ty(b));
        func::Call::build(b, &[ty], &operands, instruction).result(b, 0)
    }
}
