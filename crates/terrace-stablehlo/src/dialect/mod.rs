//! The ops of StableHLO 1.17, their syntax and their verifiers.

mod attrs;
pub(crate) mod bytecode;
mod communication;
mod dynamic;
mod elementwise;
mod legacy;
mod numeric;
mod ops;
mod syntax;
pub(crate) mod types;
mod verify;

pub use attrs::*;
pub use communication::*;
pub use dynamic::*;
pub use elementwise::*;
pub use legacy::*;
pub use numeric::*;
pub use ops::*;
pub(crate) use syntax::Size as Bound;
pub(crate) use types::{bounds_fit, is_quantized, without_bounds};
pub(crate) use verify::contraction::{convolution_shape, dot_shape};
pub(crate) use verify::shape::{padded_shape, sliced_shape};
pub(crate) use verify::window::Window;
pub(crate) use verify::{first_operand_type, named, one};

use terrace_ir::prelude::*;

fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    let given = value.get::<Elements>(b).and(value.ty(b)).filter(|&given| given == ty || types::stores(b, given, ty));
    let result = given.map(|_| constant(b, value))?;
    result.set_type(b, ty);
    Some(result)
}
