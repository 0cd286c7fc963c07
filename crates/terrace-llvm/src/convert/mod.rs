//! The conversions into the `llvm` dialect. They keep the ABI of MLIR's: a memref is a descriptor, which a function
//! takes as separate arguments, and several results are one struct.

mod arith;
mod complex;
mod control;
mod descriptor;
mod elementwise;
mod func;
#[cfg(feature = "gpu")]
pub mod gpu;
mod index;

mod math;
mod memref;
mod passes;
mod rows;
mod runtime;
mod types;
mod vector;

pub use descriptor::Descriptor;

pub use passes::*;
pub use runtime::{call_external, string_constant};
pub use types::{LlvmType, Lowering};

use terrace_ir::prelude::*;
use terrace_rewrite::{ConversionPattern, Converter};

/// What a lowering works through: it builds before the op, and knows what each value and type has become.
pub type LlvmConverter<'a> = Converter<'a, Lowering>;

/// How `convert-to-llvm` lowers an op of a dialect that it does not know. The op lists it under `implements`.
pub trait LowerToLlvm {
    /// Builds ops for this one, and replaces or erases it. They may be of any dialect that can be lowered in turn.
    fn lower(&self, cv: &mut LlvmConverter) -> Result<()>;
}
interface!(LowerToLlvm);

type Patterns = &'static [ConversionPattern<Lowering>];

/// Has `value` stand for the one result of `op`.
fn replace(cv: &mut LlvmConverter, op: impl Into<Op>, value: Value) -> Result<()> {
    replace_all(cv, op, &[value])
}

fn replace_all(cv: &mut LlvmConverter, op: impl Into<Op>, values: &[Value]) -> Result<()> {
    cv.replace(op.into(), values);
    Ok(())
}

/// The type that stands for that of the first result of `op`.
fn result_type(cv: &LlvmConverter, op: impl Into<Op>) -> Result<Type> {
    cv.ty(op.into().result(cv, 0).ty(cv))
}

/// What the operands of `op` have become.
fn operands<const N: usize>(cv: &mut LlvmConverter, op: impl Into<Op>) -> [Value; N] {
    let operands = cv.operands(op.into());
    std::array::from_fn(|index| operands[index])
}

/// A member of a struct or array. If that has just been put together, it is the value that went in.
fn member_of(b: &mut Builder, container: Value, position: &[i64]) -> Value {
    if position.is_empty() {
        return container;
    }
    let member = crate::dialect::extractvalue(b, container, position);
    b.fold(member)
}

/// A new block just before `next`.
fn block_before(b: &mut Builder, next: Block, types: &[Type]) -> Block {
    let (loc, region) = (b.loc, next.region(b));
    let block = Block::create(b, types, loc);
    region.into_iter().for_each(|region| block.move_to(b, region, Some(next)));
    block
}

/// Builds a loop whose one block `step` fills, and goes on after it. `step` gets the carried values, and returns
/// whether to stop and the next ones.
fn repeat_until(
    cv: &mut LlvmConverter,
    initial: &[Value],
    step: impl FnOnce(&mut LlvmConverter, &[Value]) -> (Value, Values),
) {
    let (before, point, types) = (cv.block(), cv.point, cv.types_of(initial));
    let after = Block::split_at(cv, point);
    let body = block_before(cv, after, &types);
    crate::dialect::Br::build(&mut cv.at(Point::End(before)), initial, body);
    cv.point = Point::End(body);
    let carried = body.arguments(cv);
    let (is_done, next) = step(cv, &carried);
    crate::dialect::CondBr::build(cv, is_done, &[], &next, after, body);
    cv.point = Point::start(cv, after);
}
