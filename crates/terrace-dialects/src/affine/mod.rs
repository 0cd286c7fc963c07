//! Loops, conditions and accesses whose indices are affine functions of loop counters and of symbols.

mod applied;
mod canonicalize;
mod digits;
mod dma;
mod fold;
mod inline;
mod ops;
mod ranges;
mod scope;
mod syntax;
mod verify;

pub use applied::Applied;
pub use dma::Dma;
pub use ops::*;
pub use scope::{is_dimension, is_symbol};

use crate::mixed::{self, Mixed};
use terrace_ir::dialect::Speculation;
use terrace_ir::prelude::*;

/// The sum of some indices, by an `affine.apply` unless it is one of them or a number.
pub(crate) fn sum(b: &mut Builder, terms: &[Mixed]) -> Mixed {
    let (numbers, values) = mixed::split(&terms.iter().map(|term| term.folded(b)).collect::<Vec<_>>());
    let known = numbers.into_iter().filter(|&number| number != DYNAMIC).fold(0, i64::wrapping_add);
    match (&values[..], known) {
        ([], 0..) => known.into(),
        ([only], 0) => (*only).into(),
        _ => {
            let count = values.len() as u32;
            let open = (0..count).map(AffineExpr::Symbol).fold(AffineExpr::Constant(0), |sum, term| sum + term);
            apply(b, &values, &AffineMap::new(0, count, [open + known])).into()
        }
    }
}

impl For {
    pub fn body(self, ir: &Body) -> Block {
        self.region(ir).entry(ir)
    }

    pub fn induction_variable(self, ir: &Body) -> Value {
        self.body(ir).argument(ir, 0)
    }

    /// The arguments of the body that stand for the carried values.
    pub fn carried(self, ir: &Body) -> Values {
        self.body(ir).arguments(ir)[1..].into()
    }

    /// The loop starts at the greatest of these.
    pub fn lower_bound(self, ir: &Body) -> Applied {
        Applied::new(self.lower_bound_map(ir), &self.lower_bound_operands(ir))
    }

    /// The loop ends before the least of these.
    pub fn upper_bound(self, ir: &Body) -> Applied {
        Applied::new(self.upper_bound_map(ir), &self.upper_bound_operands(ir))
    }

    pub fn set_bounds(self, ir: &mut Body, lower: &Applied, upper: &Applied) {
        self.set_lower_bound_map(ir, &lower.map);
        self.set_group(ir, Self::LOWER_BOUND_OPERANDS, &lower.operands);
        self.set_upper_bound_map(ir, &upper.map);
        self.set_group(ir, Self::UPPER_BOUND_OPERANDS, &upper.operands);
    }

    /// How often the body runs, if the bounds are constant.
    pub fn trip_count(self, ir: &Body) -> Option<u64> {
        let lower = self.lower_bound_map(ir).evaluate(&[])?.into_iter().max()?;
        let upper = self.upper_bound_map(ir).evaluate(&[])?.into_iter().min()?;
        Some(if upper > lower { upper.abs_diff(lower).div_ceil(self.step(ir) as u64) } else { 0 })
    }
}

impl Speculation for For {
    /// With any other step, the counter might leap over the bound and wrap around.
    fn is_speculatable(&self, ir: &Body) -> bool {
        self.step(ir) == 1
    }
}

impl If {
    /// The expressions that the condition compares with zero.
    pub fn constrained(self, ir: &Body) -> Applied {
        let set = self.condition(ir);
        let map =
            AffineMap::new(set.dims, set.symbols, set.constraints.iter().map(|constraint| constraint.expr.clone()));
        Applied::new(&map, &self.operands(ir))
    }
}

impl Parallel {
    pub fn body(self, ir: &Body) -> Block {
        self.region(ir).entry(ir)
    }

    /// The lower and the upper bounds of all loops together.
    fn all_bounds(self, ir: &Body) -> [Applied; 2] {
        let (lower, operands) = (self.lower_bounds_map(ir), self.map_operands(ir));
        let (first, second) = operands.split_at(lower.inputs());
        [Applied::new(lower, first), Applied::new(self.upper_bounds_map(ir), second)]
    }

    /// The lower and the upper bounds of each loop, which mean what those of a [`For`] do.
    pub fn bounds(self, ir: &Body) -> [Vec<Applied>; 2] {
        let [lower, upper] = self.all_bounds(ir);
        [(lower, self.lower_bounds_groups(ir)), (upper, self.upper_bounds_groups(ir))].map(|(all, groups)| {
            let mut results = all.map.results.iter().cloned();
            let map = |size: i64| AffineMap::new(all.map.dims, all.map.symbols, results.by_ref().take(size as usize));
            groups.into_iter().map(map).map(|map| Applied { map, operands: all.operands.clone() }).collect()
        })
    }
}

impl DelinearizeIndex {
    pub fn basis(self, ir: &Body) -> Vec<Mixed> {
        mixed::read(ir, *self, Self::DYNAMIC_BASIS, Self::STATIC_BASIS)
    }
}

impl LinearizeIndex {
    pub fn basis(self, ir: &Body) -> Vec<Mixed> {
        mixed::read(ir, *self, Self::DYNAMIC_BASIS, Self::STATIC_BASIS)
    }
}
