//! A linalg op's body, done to a vector of neighbouring iterations at once.

use super::lanes::{Flat, Lanes};
use super::loops::{self, ZERO};
use super::nest::{Memory, Nest};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, linalg, memref};
use terrace_ir::prelude::*;

/// What a scalar of the body is across the lanes. Knowing more than `Varying` keeps loads from becoming gathers.
#[derive(Clone, Copy)]
enum Across {
    Same(Value),
    /// An index: that of the first lane, and the step to the next.
    Linear(Value, i64),
    Varying(Value),
}

/// The iterations from `position` on, along one of the nest's loops.
pub struct Step<'a> {
    pub nest: &'a Nest,
    pub memory: &'a Memory,
    pub position: &'a [Mixed],
    pub along: usize,
    pub lanes: Lanes,
    /// The inputs that are already loaded.
    pub staged: &'a [(usize, Value)],
}

impl Step<'_> {
    /// Runs the body with `outputs` for the elements of its outputs, and returns their new values.
    pub fn run(&self, b: &mut Builder, outputs: &[Value]) -> Values {
        let body = self.nest.op.body;
        let mut known = HashMap::default();
        for (operand, argument) in body.arguments(b).into_iter().enumerate() {
            if !argument.is_unused(b) {
                let output =
                    operand.checked_sub(self.nest.outputs().start).map(|output| Across::Varying(outputs[output]));
                known.insert(argument, output.unwrap_or_else(|| self.read(b, operand)));
            }
        }
        let mut operands = Vec::new();
        for op in body.ops(b).collect::<Vec<_>>() {
            operands = op
                .operands(b)
                .iter()
                .map(|operand| known.get(operand).copied().unwrap_or(Across::Same(*operand)))
                .collect();
            if !op.has(b, Traits::Terminator) {
                let results = self.apply(b, op, &operands);
                known.extend(op.results(b).into_iter().zip(results));
            }
        }
        operands.into_iter().map(|yielded| self.vector(b, yielded)).collect()
    }

    pub fn load(&self, b: &mut Builder, operand: usize) -> Value {
        let elements = self.read(b, operand);
        self.vector(b, elements)
    }

    pub fn store(&self, b: &mut Builder, operand: usize, value: Value) {
        let (at, stride) = (self.nest.address(b, operand, self.position), self.nest.loops[self.along].steps[operand]);
        self.memory[&self.nest.operand(b, operand)].store_computed(b, value, at, stride, self.lanes);
    }

    fn read(&self, b: &mut Builder, operand: usize) -> Across {
        if let Some(&(_, vector)) = self.staged.iter().find(|staged| staged.0 == operand) {
            return Across::Varying(vector);
        }
        let value = self.nest.operand(b, operand);
        let Some(&flat) = self.memory.get(&value) else { return Across::Same(value) };
        let at = self.nest.address(b, operand, self.position);
        self.read_strided(b, flat, at, self.nest.loops[self.along].steps[operand])
    }

    fn read_strided(&self, b: &mut Builder, flat: Flat, at: Mixed, stride: Mixed) -> Across {
        if stride == ZERO {
            Across::Same(flat.load_one(b, at))
        } else {
            Across::Varying(flat.load(b, at, stride, self.lanes))
        }
    }

    fn vector(&self, b: &mut Builder, value: Across) -> Value {
        match value {
            Across::Same(scalar) => self.lanes.splat(b, scalar),
            Across::Linear(first, step) => {
                let (first, steps) = (self.lanes.splat(b, first), self.lanes.steps(b, Type::INDEX, step));
                arith::addi(b, first, steps)
            }
            Across::Varying(vector) => vector,
        }
    }

    fn apply(&self, b: &mut Builder, op: Op, operands: &[Across]) -> Vec<Across> {
        if let Some(index) = op.cast::<linalg::Index>(b) {
            let number = self.nest.loops.iter().position(|each| each.dim as i64 == index.dim(b));
            let counter = number.map_or(0.into(), |number| self.position[number]).to_value(b);
            return vec![if number == Some(self.along) { Across::Linear(counter, 1) } else { Across::Same(counter) }];
        }
        if let Some(load) = op.cast::<memref::Load>(b) {
            return vec![self.load_at(b, load.memref(b), &operands[1..])];
        }
        if let Some(step) = step_of_result(b, op, operands) {
            let firsts: Values =
                operands.iter().filter_map(|operand| operand.first_and_step()).map(|(first, _)| first).collect();
            let copy = b.copy(op, &mut Mapping::new(op.operands(b), &firsts));
            return copy
                .results(b)
                .into_iter()
                .map(|first| if step == 0 { Across::Same(first) } else { Across::Linear(first, step) })
                .collect();
        }
        let mut vectors: Values = operands.iter().map(|&operand| self.vector(b, operand)).collect();
        if self.lanes.mask.is_some() && !op.is_speculatable(b) {
            // The lanes that are not in use hold zeros, which a division would trap on.
            for vector in &mut vectors {
                let ones = arith::constant_number(b, vector.ty(b), 1.0);
                *vector = self.lanes.choose(b, *vector, ones);
            }
        }
        self.lanes.apply(b, op, &vectors).into_iter().map(Across::Varying).collect()
    }

    fn load_at(&self, b: &mut Builder, buffer: Value, subscripts: &[Across]) -> Across {
        let (flat, strides) = (self.memory[&buffer], Flat::strides(b, buffer.ty(b)).unwrap_or_default());
        if let Some(linear) = subscripts.iter().map(|subscript| subscript.first_and_step()).collect::<Option<Vec<_>>>()
        {
            let firsts: Vec<Mixed> = linear.iter().map(|subscript| subscript.0.into()).collect();
            let stride = linear
                .iter()
                .zip(&strides)
                .fold(0i64, |sum, (subscript, &stride)| sum.wrapping_add(subscript.1.wrapping_mul(stride)));
            let at = loops::offset(b, ZERO, &firsts, strides);
            return self.read_strided(b, flat, at, stride.into());
        }
        let ty = self.lanes.of(b, Type::INDEX);
        let mut offsets = arith::constant_int(b, ty, 0);
        for (&subscript, stride) in subscripts.iter().zip(strides) {
            let (subscript, stride) = (self.vector(b, subscript), arith::constant_int(b, ty, stride));
            let term = arith::muli(b, subscript, stride);
            offsets = arith::addi(b, offsets, term);
        }
        Across::Varying(flat.gather(b, 0.into(), offsets, self.lanes))
    }
}

impl Across {
    fn first_and_step(self) -> Option<(Value, i64)> {
        match self {
            Across::Same(first) => Some((first, 0)),
            Across::Linear(first, step) => Some((first, step)),
            Across::Varying(_) => None,
        }
    }
}

/// The step between the lanes of the op's result, if it is the same all along.
fn step_of_result(ir: &Body, op: Op, operands: &[Across]) -> Option<i64> {
    let linear = operands.iter().map(|operand| operand.first_and_step()).collect::<Option<Vec<_>>>()?;
    match linear[..] {
        _ if linear.iter().all(|operand| operand.1 == 0) => Some(0),
        [(_, x), (_, y)] if op.is::<arith::AddI>(ir) => x.checked_add(y),
        [(_, x), (_, y)] if op.is::<arith::SubI>(ir) => x.checked_sub(y),
        [(_, step), (factor, 0)] | [(factor, 0), (_, step)] if op.is::<arith::MulI>(ir) => {
            step.checked_mul(factor.constant_i64(ir)?)
        }
        _ => None,
    }
}
