//! The passes from TOSA to TOSA.

mod broadcast;
mod constant_fold;
mod decompose;
mod infer_shapes;
mod validate;

pub use broadcast::{MAKE_BROADCASTABLE, equalize_ranks};
pub use constant_fold::CONSTANT_FOLD;
pub use decompose::DECOMPOSE;
pub use infer_shapes::INFER_SHAPES;
pub use validate::{ATTACH_TARGET, VALIDATE};

use crate::dialect::constants::build_shape;
use terrace_ir::prelude::*;

/// Builds a `tosa.reshape` to a shape with at most one dynamic size.
pub fn reshaped(b: &mut Builder, value: Value, shape: &[i64]) -> Value {
    let (ty, sizes) = (Type::tensor(b.cx, shape, value.ty(b).element(b.cx)), build_shape(b, shape));
    crate::dialect::reshape(b, ty, value, sizes)
}
