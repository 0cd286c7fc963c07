//! Linear inequalities over the integers that index arithmetic and loops imply, and whether they can all hold.

use crate::control::counter;
use std::collections::BTreeMap;
use terrace_dialects::affine::{self, Applied};
use terrace_dialects::mixed::Mixed;
use terrace_ir::affine::AffineOp;
use terrace_ir::prelude::*;

/// A system looks into no more values than this; further ones can be anything.
const MAX_VALUES: usize = 64;

/// Elimination gives up at so many inequalities, and the system then counts as one that can hold.
const MAX_ROWS: usize = 256;

/// So it does at a coefficient of this size, long before any can overflow.
const MAX_COEFFICIENT: i128 = 1 << 62;

/// Multiples of variables, by their numbers, and a constant.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Linear {
    terms: BTreeMap<usize, i128>,
    constant: i128,
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Self {
        Self { terms: BTreeMap::new(), constant: constant.into() }
    }
}

impl Linear {
    /// `self + factor * other`.
    pub fn plus(&self, factor: i128, other: &Self) -> Self {
        let add = |sum: i128, term: i128| sum.saturating_add(term.saturating_mul(factor));
        let mut sum = Self { terms: self.terms.clone(), constant: add(self.constant, other.constant) };
        for (&variable, &coefficient) in &other.terms {
            let entry = sum.terms.entry(variable).or_default();
            *entry = add(*entry, coefficient);
        }
        sum.terms.retain(|_, coefficient| *coefficient != 0);
        sum
    }

    fn times(&self, factor: i128) -> Self {
        Self::default().plus(factor, self)
    }

    fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    fn is_tame(&self) -> bool {
        self.terms.values().chain([&self.constant]).all(|number| number.unsigned_abs() < MAX_COEFFICIENT as u128)
    }

    /// `self >= 0` without a common factor, which for integers rounds the constant down.
    fn tightened(mut self) -> Self {
        let divisor =
            self.terms.values().fold(0, |so_far, coefficient| gcd(so_far, coefficient.unsigned_abs())).max(1) as i128;
        self.terms.values_mut().for_each(|coefficient| *coefficient /= divisor);
        Self { constant: self.constant.div_euclid(divisor), ..self }
    }
}

fn gcd(x: u128, y: u128) -> u128 {
    if y == 0 { x } else { gcd(y, x % y) }
}

/// Which of two executions of the code inside [`System::repeating`] is meant.
pub type Side = bool;

#[derive(Clone)]
pub struct System<'a> {
    ir: &'a Body,
    repeated: Option<Op>,
    known: HashMap<(Value, Side), Linear>,
    quotients: BTreeMap<(Linear, i128), Linear>,
    variables: usize,
    explored: usize,
    /// Each is at least zero.
    rows: Vec<Linear>,
}

impl<'a> System<'a> {
    pub fn new(ir: &'a Body) -> Self {
        Self {
            ir,
            repeated: None,
            known: HashMap::default(),
            quotients: BTreeMap::new(),
            variables: 0,
            explored: 0,
            rows: Vec::new(),
        }
    }

    /// A system in which each value inside `op` has one variable for each side.
    pub fn repeating(ir: &'a Body, op: Op) -> Self {
        Self { repeated: Some(op), ..Self::new(ir) }
    }

    pub fn variable(&mut self) -> Linear {
        self.variables += 1;
        Linear { terms: [(self.variables, 1)].into(), constant: 0 }
    }

    /// Assumes `low + gap <= high`.
    pub fn order(&mut self, low: &Linear, gap: i64, high: &Linear) {
        self.rows.extend(Some(high.plus(-1, low).plus(-1, &gap.into())).filter(|_| low.is_tame() && high.is_tame()));
    }

    pub fn equate(&mut self, x: &Linear, y: &Linear) {
        self.order(x, 0, y);
        self.order(y, 0, x);
    }

    /// Assumes that `op` runs, and so that the loops and the affine conditions around it let it.
    pub fn assume_reached(&mut self, op: Op, side: Side) {
        let ir = self.ir;
        for block in op.ancestors(ir).take(MAX_VALUES).filter_map(|inner| inner.block(ir)) {
            let Some(parent) = block.parent(ir) else { continue };
            if let Some(repeated) = parent.cast::<affine::For>(ir) {
                self.value(repeated.induction_variable(ir), side);
            }
            let Some(choice) = parent.cast::<affine::If>(ir).filter(|it| Some(it.then_region(ir)) == block.region(ir))
            else {
                continue;
            };
            for (row, rule) in self.results(&choice.constrained(ir), side).iter().zip(&choice.condition(ir).constraints)
            {
                if rule.is_equality { self.equate(&0.into(), row) } else { self.order(&0.into(), 0, row) }
            }
        }
    }

    pub fn mixed(&mut self, index: Mixed, side: Side) -> Linear {
        match index {
            Mixed::Static(number) => number.into(),
            Mixed::Dynamic(value) => self.value(value, side),
        }
    }

    pub fn value(&mut self, value: Value, side: Side) -> Linear {
        let side = side && self.repeated.is_some_and(|op| value.is_defined_inside(self.ir, op));
        if let Some(known) =
            value.constant_i64(self.ir).map(Linear::from).or_else(|| self.known.get(&(value, side)).cloned())
        {
            return known;
        }
        self.explored += 1;
        let found = if self.explored <= MAX_VALUES { self.explore(value, side) } else { None };
        let linear = found.filter(Linear::is_tame).unwrap_or_else(|| self.variable());
        self.known.insert((value, side), linear.clone());
        linear
    }

    fn explore(&mut self, value: Value, side: Side) -> Option<Linear> {
        let ir = self.ir;
        let (lower, upper, step) = match value.def(ir) {
            ValueDef::Result(op, _) => {
                let (is_min, is_max) = (op.is::<affine::Min>(ir), op.is::<affine::Max>(ir));
                let applied = Applied::of(ir, op).filter(|_| is_min || is_max || op.is::<affine::Apply>(ir))?;
                let mut results = self.results(&applied, side);
                if results.len() == 1 {
                    return results.pop();
                }
                let extremum = self.variable();
                results
                    .iter()
                    .for_each(|it| if is_min { self.order(&extremum, 0, it) } else { self.order(it, 0, &extremum) });
                return Some(extremum);
            }
            ValueDef::Argument(block, index) => {
                match block.parent(ir)?.cast::<affine::For>(ir).filter(|_| index == 0) {
                    Some(op) => (
                        self.results(&op.lower_bound(ir), side),
                        self.results(&op.upper_bound(ir), side),
                        Some(op.step(ir)),
                    ),
                    None => {
                        let it = counter(ir, value)?;
                        (vec![self.mixed(it.lower, side)], vec![self.mixed(it.upper, side)], it.step.constant(ir))
                    }
                }
            }
        };
        let counted = match (&lower[..], step) {
            ([first], Some(step @ 2..)) => first.plus(step.into(), &self.variable()),
            _ => self.variable(),
        };
        lower.iter().for_each(|bound| self.order(bound, 0, &counted));
        upper.iter().for_each(|bound| self.order(&counted, 1, bound));
        Some(counted)
    }

    pub fn results(&mut self, applied: &Applied, side: Side) -> Vec<Linear> {
        applied.map.results.iter().map(|result| self.expr(result, applied, side)).collect()
    }

    fn expr(&mut self, expr: &AffineExpr, applied: &Applied, side: Side) -> Linear {
        let Some((op, lhs, rhs)) = expr.as_binary() else {
            let leaf = applied.operand_for(expr).map_or_else(|| expr.as_constant().unwrap_or(0).into(), Mixed::from);
            return self.mixed(leaf, side);
        };
        let [x, y] = [lhs, rhs].map(|it| terrace_ir::with_stack(|| self.expr(it, applied, side)));
        match (op, x.as_constant(), y.as_constant()) {
            _ if !x.is_tame() || !y.is_tame() => self.variable(),
            (AffineOp::Add, ..) => x.plus(1, &y),
            (AffineOp::Mul, _, Some(factor)) => x.times(factor),
            (AffineOp::Mul, Some(factor), _) => y.times(factor),
            (AffineOp::FloorDiv, _, Some(divisor @ 1..)) => self.quotient(x, divisor),
            (AffineOp::CeilDiv, _, Some(divisor @ 1..)) => self.quotient(x.times(-1), divisor).times(-1),
            (AffineOp::Mod, _, Some(divisor @ 1..)) => x.plus(-divisor, &self.quotient(x.clone(), divisor)),
            _ => self.variable(),
        }
    }

    fn quotient(&mut self, dividend: Linear, divisor: i128) -> Linear {
        if let Some(known) = self.quotients.get(&(dividend.clone(), divisor)) {
            return known.clone();
        }
        let quotient = self.variable();
        let multiple = quotient.times(divisor);
        self.order(&multiple, 0, &dividend);
        self.order(&dividend, 1 - divisor as i64, &multiple);
        self.quotients.insert((dividend, divisor), quotient.clone());
        quotient
    }

    /// Whether `low <= high` follows.
    pub fn implies(&self, low: &Linear, high: &Linear) -> bool {
        let mut denied = self.clone();
        denied.order(high, 1, low);
        !denied.may_hold()
    }

    /// Fourier-Motzkin elimination, rounding to integers at each step. Only `false` is certain.
    pub fn may_hold(&self) -> bool {
        let mut rows = self.rows.clone();
        loop {
            rows = rows.into_iter().filter(Linear::is_tame).map(Linear::tightened).collect();
            if rows.iter().any(|row| row.as_constant().is_some_and(|constant| constant < 0)) {
                return false;
            }
            // Of rows that differ only in their constant, the first is the strictest.
            rows.sort();
            rows.dedup_by(|later, first| later.terms == first.terms);
            let mut costs = BTreeMap::<usize, (bool, [usize; 2])>::new();
            for (&variable, &coefficient) in rows.iter().flat_map(|row| &row.terms) {
                let (is_inexact, counts) = costs.entry(variable).or_default();
                *is_inexact |= coefficient.abs() > 1;
                counts[usize::from(coefficient > 0)] += 1;
            }
            let cheapest =
                costs.into_iter().map(|(variable, (is_inexact, [x, y]))| (is_inexact, x * y, variable)).min();
            let Some((_, _, variable)) = cheapest.filter(|it| it.1 + rows.len() <= MAX_ROWS) else { return true };
            let (bounds, mut rest): (Vec<_>, Vec<_>) =
                rows.into_iter().partition(|row| row.terms.contains_key(&variable));
            let (lower, upper): (Vec<_>, Vec<_>) = bounds.into_iter().partition(|row| row.terms[&variable] > 0);
            for low in &lower {
                rest.extend(
                    upper.iter().map(|high| low.times(-high.terms[&variable]).plus(low.terms[&variable], high)),
                );
            }
            rows = rest;
        }
    }
}
