//! Batch normalization, for inference and for training, and its gradient.

use super::sizes::{loop_sizes, product};
use super::{Converter, dim, element, filled, finish, generate, identity, number, operands_of, subscripts};
use crate::dialect::{BatchNormGrad, BatchNormInference, BatchNormTraining};
use terrace_dialects::linalg::{self, IteratorType};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, math};
use terrace_ir::prelude::*;

/// A tensor of features. Each method takes tensors of its sizes, and vectors with a number for each feature.
struct Batch {
    sizes: Vec<Mixed>,
    element: Type,
    feature: usize,
    epsilon: f64,
}

impl Batch {
    /// The batch that an op works on, and the op's operands.
    fn of(op: Op, cv: &mut Converter, feature: i64, epsilon: impl Into<f64>) -> Result<(Self, Values)> {
        let operands = operands_of(op, cv);
        let ty = operands[0].ty(cv);
        let (sizes, element) = (vec![0.into(); ty.rank(cv)], ty.element(cv));
        let batch = Self { sizes, element, feature: feature as usize, epsilon: epsilon.into() };
        let inputs = batch.mapped(cv, &operands);
        Ok((Self { sizes: loop_sizes(cv, &inputs)?, ..batch }, operands))
    }

    fn mapped(&self, ir: &Body, values: &[Value]) -> Vec<(Value, AffineMap)> {
        let rank = self.sizes.len();
        let map = |value: Value| {
            if value.ty(ir).rank(ir) == rank { identity(rank) } else { subscripts(rank, [dim(self.feature)]) }
        };
        values.iter().map(|&value| (value, map(value))).collect()
    }

    fn each(&self, b: &mut Builder, inputs: &[Value], element: impl FnOnce(&mut Builder, &[Value]) -> Value) -> Value {
        generate(b, &self.sizes, self.element, &self.mapped(b, inputs), element)
    }

    fn each_feature(&self, b: &mut Builder, input: Value, element: impl FnOnce(&mut Builder, Value) -> Value) -> Value {
        generate(b, &[self.sizes[self.feature]], self.element, &[(input, identity(1))], |b, x| element(b, x[0]))
    }

    /// For each feature, the sum of the products of the elements of `factors`.
    fn sum(&self, b: &mut Builder, factors: &[Value]) -> Value {
        let zero = number(b, self.element, 0.0);
        let start = filled(b, &[self.sizes[self.feature]], zero);
        let maps: Vec<_> = self.mapped(b, &[factors, &[start]].concat()).into_iter().map(|(_, map)| map).collect();
        let iterator = |dim| if dim == self.feature { IteratorType::Parallel } else { IteratorType::Reduction };
        let iterators: Vec<_> = (0..self.sizes.len()).map(iterator).collect();
        let body = |b: &mut Builder, x: &[Value]| {
            let product = x[1..factors.len()].iter().fold(x[0], |product, &factor| arith::mulf(b, product, factor));
            [arith::addf(b, x[factors.len()], product)].into_iter().collect()
        };
        linalg::build_generic(b, factors, &[start], &maps, &iterators, body).results(b)[0]
    }

    /// Turns sums into means.
    fn mean(&self, b: &mut Builder, sums: Value) -> Value {
        let count = product(b, &[&self.sizes[..self.feature], &self.sizes[self.feature + 1..]].concat()).to_value(b);
        let count = arith::index_cast(b, Type::I64, count);
        let count = element::convert(b, count, Type::I64, self.element);
        self.each_feature(b, sums, |b, sum| arith::divf(b, sum, count))
    }

    fn centered(&self, b: &mut Builder, operand: Value, mean: Value) -> Value {
        self.each(b, &[operand, mean], |b, x| arith::subf(b, x[0], x[1]))
    }

    /// Divides by the standard deviation.
    fn standardized(&self, b: &mut Builder, centered: Value, variance: Value) -> Value {
        let deviation = self.each_feature(b, variance, |b, variance| {
            let epsilon = number(b, self.element, self.epsilon);
            let raised = arith::addf(b, variance, epsilon);
            math::sqrt(b, raised)
        });
        self.each(b, &[centered, deviation], |b, x| arith::divf(b, x[0], x[1]))
    }

    fn normalized(&self, b: &mut Builder, centered: Value, variance: Value, scale: Value, offset: Value) -> Value {
        let standardized = self.standardized(b, centered, variance);
        self.each(b, &[standardized, scale, offset], |b, x| {
            let scaled = arith::mulf(b, x[0], x[1]);
            arith::addf(b, scaled, x[2])
        })
    }
}

pub fn inference(op: BatchNormInference, cv: &mut Converter) -> Result<()> {
    let (batch, x) = Batch::of(*op, cv, op.feature_index(cv), op.epsilon(cv))?;
    let centered = batch.centered(cv, x[0], x[3]);
    let result = batch.normalized(cv, centered, x[4], x[1], x[2]);
    finish(*op, cv, &[result])
}

pub fn training(op: BatchNormTraining, cv: &mut Converter) -> Result<()> {
    let (batch, x) = Batch::of(*op, cv, op.feature_index(cv), op.epsilon(cv))?;
    let sums = batch.sum(cv, &[x[0]]);
    let mean = batch.mean(cv, sums);
    let centered = batch.centered(cv, x[0], mean);
    let squares = batch.sum(cv, &[centered, centered]);
    let variance = batch.mean(cv, squares);
    let output = batch.normalized(cv, centered, variance, x[1], x[2]);
    finish(*op, cv, &[output, mean, variance])
}

/// The operand's gradient is the output's, less its parts along the constant and along the standardized operand.
pub fn gradient(op: BatchNormGrad, cv: &mut Converter) -> Result<()> {
    let (batch, x) = Batch::of(*op, cv, op.feature_index(cv), op.epsilon(cv))?;
    let (scale, variance, of_output, centered) = (x[1], x[3], x[4], batch.centered(cv, x[0], x[2]));
    let standardized = batch.standardized(cv, centered, variance);
    let (of_scale, of_offset) = (batch.sum(cv, &[of_output, standardized]), batch.sum(cv, &[of_output]));
    let [slope, level] = [of_scale, of_offset].map(|sums| batch.mean(cv, sums));
    let scaled = batch.each(cv, &[of_output, level, standardized, slope, scale], |b, x| {
        let (leveled, along) = (arith::subf(b, x[0], x[1]), arith::mulf(b, x[2], x[3]));
        let rest = arith::subf(b, leveled, along);
        arith::mulf(b, rest, x[4])
    });
    let of_operand = batch.standardized(cv, scaled, variance);
    finish(*op, cv, &[of_operand, of_scale, of_offset])
}
