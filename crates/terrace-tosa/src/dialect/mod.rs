//! The dialect: its ops and their text, their rules, the shapes that they give, and how they simplify.

mod attrs;
mod canonicalize;
pub(crate) mod constants;
mod elementwise;
mod fold;
pub(crate) mod infer;
mod ops;
mod shapes;
pub(crate) mod syntax;
pub(crate) mod types;
pub(crate) mod verify;
pub(crate) mod window;

pub use attrs::*;
pub use elementwise::*;
pub use ops::*;
pub use shapes::*;

use terrace_ir::prelude::*;

fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    if ty.is::<Shape>(b) {
        return Some(const_shape(b, ty, value));
    }
    (value.ty(b) == Some(types::stored(b, ty))).then(|| Const::build(b, ty, value).output(b))
}
