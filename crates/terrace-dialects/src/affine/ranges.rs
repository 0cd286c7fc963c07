//! Simplifying a map by what the loops around it say of its operands.

use super::{Applied, For};
use terrace_ir::affine::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use terrace_ir::prelude::*;

/// What is known of an index.
#[derive(Clone, Copy)]
struct Known {
    least: Option<i64>,
    most: Option<i64>,
    divisor: u64,
}

impl Known {
    const NOTHING: Self = Self { least: None, most: None, divisor: 1 };

    fn of_counter(ir: &Body, value: Value) -> Option<Self> {
        let ValueDef::Argument(block, 0) = value.def(ir) else { return None };
        let op = block.parent(ir)?.cast::<For>(ir).filter(|op| op.trip_count(ir) != Some(0))?;
        let (step, starts) = (op.step(ir), &op.lower_bound_map(ir).results);
        let least = starts
            .iter()
            .map(AffineExpr::as_constant)
            .collect::<Option<Vec<_>>>()
            .and_then(|all| all.into_iter().max());
        let end = op.upper_bound_map(ir).results.iter().filter_map(AffineExpr::as_constant).min();
        let last = end.and_then(|end| end.checked_sub(1)).filter(|&last| least.is_none_or(|least| least <= last));
        let most = last.and_then(|last| Some(last - least.map_or(Some(0), |least| last.checked_sub(least))? % step));
        let divisor = starts.iter().map(AffineExpr::largest_known_divisor).fold(step as u64, gcd);
        Some(Self { least, most, divisor })
    }

    fn is_below(self, limit: u64) -> bool {
        self.least.is_some_and(|least| least >= 0) && self.most.is_some_and(|most| (most as u64) < limit)
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// What is known of each dimension of a map, which has so many symbols.
struct Ranges {
    dims: Vec<Known>,
    symbols: u32,
}

impl Ranges {
    fn of(ir: &Body, applied: &Applied) -> Self {
        let dims = applied.dims().iter().map(|&dim| Known::of_counter(ir, dim).unwrap_or(Known::NOTHING)).collect();
        Self { dims, symbols: applied.map.symbols }
    }

    fn known(&self, expr: &AffineExpr) -> Known {
        let Some((op, lhs, rhs)) = expr.as_binary() else {
            let number = expr.as_constant();
            let other = Known { least: number, most: number, divisor: expr.largest_known_divisor() };
            return expr.as_dim().map_or(other, |dim| self.dims[dim as usize]);
        };
        let left = self.known(lhs);
        let ends = |number: i64| [left.least, left.most].map(|end| op.apply(end?, number));
        let [least, most] = match (op, rhs.as_constant()) {
            (Add, _) => {
                let right = self.known(rhs);
                [(left.least, right.least), (left.most, right.most)].map(|(a, b)| a?.checked_add(b?))
            }
            (Mod, Some(modulus @ 1..)) => [Some(0), Some(modulus - 1)],
            (Mul | FloorDiv | CeilDiv, Some(number @ 1..)) => ends(number),
            (Mul, Some(factor)) => [ends(factor)[1], ends(factor)[0]],
            _ => [None, None],
        };
        Known { least, most, divisor: expr.largest_known_divisor() }
    }

    /// Whether `expr` is `e - e mod modulus`, for some `e`.
    fn is_rounded(&self, expr: &AffineExpr, modulus: &AffineExpr) -> bool {
        let mut terms = vec![expr];
        while let Some(term) = terms.pop() {
            match term.as_binary() {
                Some((Add, lhs, rhs)) => terms.extend([lhs, rhs]),
                Some((Mul, lhs, _)) => terms.push(lhs),
                Some((Mod, whole, other)) if other == modulus => {
                    let rest = expr.clone() + term.clone() - whole.clone();
                    if rest.simplify(self.dims.len() as u32, self.symbols).as_constant() == Some(0) {
                        return true;
                    }
                }
                _ => {}
            }
        }
        false
    }

    fn simplify(&self, expr: &AffineExpr) -> AffineExpr {
        let Some((op, lhs, rhs)) = expr.as_binary() else { return expr.clone() };
        let (lhs, rhs) = (self.simplify(lhs), self.simplify(rhs));
        let better = match (op, rhs.as_constant()) {
            (Mod | FloorDiv | CeilDiv, Some(divisor @ 1..)) => self.divide(op, &lhs, divisor),
            (Mod, None) => self.is_rounded(&lhs, &rhs).then(|| 0.into()),
            _ => None,
        };
        better.unwrap_or_else(|| AffineExpr::binary(op, lhs, rhs))
    }

    fn divide(&self, op: terrace_ir::affine::AffineOp, dividend: &AffineExpr, by: i64) -> Option<AffineExpr> {
        let (known, divisor) = (self.known(dividend), by as u64);
        match (op, [known.least, known.most].map(|end| op.apply(end?, by))) {
            (Mod, _) if known.is_below(divisor) => return Some(dividend.clone()),
            (Mod, _) if known.divisor % divisor == 0 => return Some(0.into()),
            (FloorDiv | CeilDiv, [Some(least), Some(most)]) if least == most => return Some(least.into()),
            _ => {}
        }
        // A multiple of some unit, and less than one unit more.
        let (Add, lhs, rhs) = dividend.as_binary()? else { return None };
        let split = |(whole, part): (&AffineExpr, &AffineExpr)| {
            let unit = Some(self.known(whole).divisor).filter(|&unit| self.known(part).is_below(unit))?;
            match op {
                FloorDiv if divisor % unit == 0 => Some(whole.clone().floor_div(by)),
                Mod if unit % divisor == 0 => Some(AffineExpr::binary(Mod, part.clone(), by.into())),
                _ => None,
            }
        };
        split((lhs, rhs)).or_else(|| split((rhs, lhs)))
    }
}

impl Applied {
    /// The same results, without the divisions that the ranges of loop counters decide.
    pub(super) fn within_loops(mut self, ir: &Body, user: Op) -> Self {
        let ranges = Ranges::of(ir, &self);
        let results: Vec<AffineExpr> = self.map.results.iter().map(|result| ranges.simplify(result)).collect();
        if results == self.map.results {
            return self;
        }
        self.map.results = results;
        self.composed(ir, user)
    }

    /// Drops the results that can never be the least, or else the greatest.
    pub(super) fn drop_losers(&mut self, ir: &Body, least: bool) {
        let ranges = Ranges::of(ir, self);
        let mut known: Vec<Known> = self.map.results.iter().map(|result| ranges.known(result)).collect();
        for (result, known) in self.map.results.iter_mut().zip(&known).filter(|(_, known)| known.least == known.most) {
            known.least.into_iter().for_each(|number| *result = number.into());
        }
        for index in (0..known.len()).rev() {
            let beats = |other: usize| {
                let (low, high) = if least { (other, index) } else { (index, other) };
                other != index && known[low].most.zip(known[high].least).is_some_and(|(low, high)| low <= high)
            };
            if (0..known.len()).any(beats) {
                known.remove(index);
                self.map.results.remove(index);
            }
        }
    }
}
