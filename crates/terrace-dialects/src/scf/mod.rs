//! Structured control flow: loops and choices whose bodies are regions.

mod build;
pub(crate) mod canonicalize;
mod ops;
pub(crate) mod syntax;
pub(crate) mod verify;

pub use build::*;
pub use ops::*;

use crate::arith;
use crate::mixed::{self, Mixed};
use terrace_ir::dialect::Speculation;
use terrace_ir::prelude::*;

/// The op that ends a block of verified IR.
fn end(ir: &Body, block: Block) -> Op {
    block.last_op(ir).expect("the block has a terminator")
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

    pub fn terminator(self, ir: &Body) -> Yield {
        Yield::wrap(end(ir, self.body(ir)))
    }

    /// What a trip hands to the next.
    pub fn yielded(self, ir: &Body) -> Values {
        self.terminator(ir).results(ir)
    }

    /// How often the body runs, if the bounds are a constant distance apart and the step is a positive constant.
    pub fn trip_count(self, ir: &Body) -> Option<u64> {
        if self.lower_bound(ir) == self.upper_bound(ir) {
            return Some(0);
        }
        let number = |value: Value| {
            let value = value.constant(ir)?.as_int(ir)?;
            if self.unsigned_cmp(ir) { value.to_u64().map(i128::from) } else { value.to_i64().map(i128::from) }
        };
        let (lower, upper) = (self.lower_bound(ir), self.upper_bound(ir));
        let no_wrap = if self.unsigned_cmp(ir) { arith::Overflow::NUW } else { arith::Overflow::NSW };
        let added = |sum: Value, base: Value| {
            let add = sum.defined_by::<arith::AddI>(ir)?;
            (add.lhs(ir) == base && add.overflow_flags(ir).contains(no_wrap)).then(|| number(add.rhs(ir)))?
        };
        let between = || Some(number(upper)? - number(lower)?);
        let distance = between().or_else(|| added(upper, lower)).or_else(|| Some(-added(lower, upper)?))?;
        if distance <= 0 {
            return Some(0);
        }
        let step = number(self.step(ir)).filter(|&step| step > 0)?;
        u64::try_from((distance + step - 1) / step).ok()
    }
}

impl Speculation for For {
    /// With any other step, the counter might leap over the bound and wrap around.
    fn is_speculatable(&self, ir: &Body) -> bool {
        self.step(ir).constant_i64(ir) == Some(1)
    }
}

impl If {
    pub fn then_block(self, ir: &Body) -> Block {
        self.then_region(ir).entry(ir)
    }

    pub fn else_block(self, ir: &Body) -> Option<Block> {
        self.else_region(ir).first_block(ir)
    }
}

impl While {
    pub fn before_block(self, ir: &Body) -> Block {
        self.before(ir).entry(ir)
    }

    pub fn after_block(self, ir: &Body) -> Block {
        self.after(ir).entry(ir)
    }

    /// What ends the region `before`.
    pub fn condition(self, ir: &Body) -> Condition {
        Condition::wrap(end(ir, self.before_block(ir)))
    }

    /// What ends the region `after`.
    pub fn terminator(self, ir: &Body) -> Yield {
        Yield::wrap(end(ir, self.after_block(ir)))
    }
}

impl Parallel {
    pub fn body(self, ir: &Body) -> Block {
        self.region(ir).entry(ir)
    }

    pub fn induction_variables(self, ir: &Body) -> Values {
        self.body(ir).arguments(ir)
    }

    pub fn terminator(self, ir: &Body) -> Reduce {
        Reduce::wrap(end(ir, self.body(ir)))
    }
}

impl Reduce {
    /// Builds the ops that combine what this trip gives with the results `so_far`.
    pub fn combine(self, b: &mut Builder, so_far: &[Value]) -> Values {
        let parts = self.reductions(b).into_iter().zip(so_far).zip(self.operands(b));
        let combine = |((region, &old), new): ((Region, &Value), Value)| {
            let block = region.entry(b);
            b.copy_block_body(block, &[old, new])[0]
        };
        parts.map(combine).collect()
    }
}

impl Forall {
    /// The operands and the attribute that hold its lower bounds, its upper bounds and its steps.
    const BOUNDS: [[Field; 2]; 3] = [
        [Self::DYNAMIC_LOWER_BOUND, Self::STATIC_LOWER_BOUND],
        [Self::DYNAMIC_UPPER_BOUND, Self::STATIC_UPPER_BOUND],
        [Self::DYNAMIC_STEP, Self::STATIC_STEP],
    ];

    /// Its lower bounds, its upper bounds and its steps.
    pub fn bounds(self, ir: &Body) -> [Vec<Mixed>; 3] {
        Self::BOUNDS.map(|[values, numbers]| mixed::read(ir, *self, values, numbers))
    }

    pub fn body(self, ir: &Body) -> Block {
        self.region(ir).entry(ir)
    }

    /// The number of its loops.
    pub fn rank(self, ir: &Body) -> usize {
        self.static_lower_bound(ir).len()
    }

    pub fn induction_variables(self, ir: &Body) -> Values {
        self.body(ir).arguments(ir)[..self.rank(ir)].into()
    }

    /// The arguments of the body that stand for the outputs.
    pub fn shared_outputs(self, ir: &Body) -> Values {
        self.body(ir).arguments(ir)[self.rank(ir)..].into()
    }

    pub fn terminator(self, ir: &Body) -> InParallel {
        InParallel::wrap(end(ir, self.body(ir)))
    }

    /// Whether every loop starts at 0 and steps by 1, so that the upper bounds are the trip counts.
    pub fn is_normalized(self, ir: &Body) -> bool {
        let [lower, _, step] = self.bounds(ir);
        lower.iter().all(|bound| bound.constant(ir) == Some(0)) && step.iter().all(|step| step.constant(ir) == Some(1))
    }
}

/// An attribute that a `forall` lists under `mapping`, to place a loop on a unit of a device.
pub trait DeviceMapping {
    /// Whether it rather says which units take part, and so stands for no loop.
    fn is_mask(&self) -> bool {
        false
    }
}

impl terrace_ir::dialect::Interface<Attr> for dyn DeviceMapping {}
