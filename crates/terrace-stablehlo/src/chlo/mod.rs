//! The `chlo` dialect: what front ends write that StableHLO has no single op for.

mod expand;
mod ops;
mod ragged;
mod scan;
mod types;
mod verify;

pub(crate) use expand::LEGALIZE_TO_STABLEHLO;
pub use ops::*;

use terrace_ir::prelude::*;

fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    (value.get::<Elements>(b).is_some() && value.ty(b) == Some(ty)).then(|| constant(b, value))
}

const LAYOUTS: terrace_ir::bytecode::Layouts = terrace_ir::bytecode::Layouts {
    types: &[],
    attrs: terrace_ir::layouts! {
        "comparison_direction" = 0 { value: crate::dialect::bytecode::CASE }
        "comparison_type" = 1 { value: crate::dialect::bytecode::CASE }
    },
};
