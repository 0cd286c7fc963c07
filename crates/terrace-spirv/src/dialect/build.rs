//! Shorthands for building ops.

use super::*;
use terrace_ir::prelude::*;

/// An integer or a boolean, or a vector that is all that.
pub fn int_constant(b: &mut Builder, ty: Type, value: i64) -> Value {
    let scalar = Attr::int(b.cx, ty.element(b.cx), value);
    splat_constant(b, ty, scalar)
}

/// A float, or a vector that is all that.
pub fn float_constant(b: &mut Builder, ty: Type, value: f64) -> Value {
    let scalar = Attr::number(b.cx, ty.element(b.cx), value);
    splat_constant(b, ty, scalar)
}

fn splat_constant(b: &mut Builder, ty: Type, scalar: Attr) -> Value {
    let value = if ty.is_vector(b.cx) { scalar.splat(b.cx, ty) } else { scalar };
    constant(b, ty, value)
}

impl Module {
    /// The body of a module with nothing in it.
    pub fn empty(cx: &Context, loc: Loc, addressing: AddressingModel, memory: MemoryModel) -> Body {
        let mut state = OpState::new(Self::def(), loc);
        state.set(Self::ADDRESSING_MODEL, AddressingModel::make(cx, addressing));
        state.set(Self::MEMORY_MODEL, MemoryModel::make(cx, memory));
        let mut ir = Body::new(cx, state);
        ir.root().region(&ir, 0).add_block(&mut ir, &[], loc);
        ir
    }
}

impl Func {
    /// The body of a function that has no blocks yet.
    pub fn declare(cx: &Context, loc: Loc, name: Name, ty: Type) -> Body {
        let mut state = OpState::new(Self::def(), loc);
        state.set(Self::SYM_NAME, name.attr());
        state.set(Self::FUNCTION_TYPE, ty.to_attr(cx));
        state.set(Self::FUNCTION_CONTROL, FunctionControl::make(cx, FunctionControl::NONE));
        Body::new(cx, state)
    }
}
