//! The IR of terrace: ops, types, attributes, their text and their verifier. It knows only the `builtin` dialect.

#![forbid(unsafe_code)]

// `dialect!` names this crate as its users do.
extern crate self as terrace_ir;

pub mod affine;
mod attr;
mod body;
mod builder;
pub mod builtin;
pub mod bytecode;
pub mod constraint;
mod context;
mod dense;
mod diagnostic;
pub mod dialect;
mod dominance;
mod extent;
pub mod function;
mod interner;
pub mod kind;
mod layout;
mod location;
pub mod num;
mod source;
mod symbol;
pub mod text;
mod types;
mod verify;
mod well_formed;

pub use attr::{Attr, AttrData, Name, NamedAttr};
pub use body::{Block, Body, Change, Mapping, Op, OpState, Point, Region, Use, Value, ValueDef, Values};
pub use builder::Builder;
pub use context::{Context, Resource};
pub use dense::Dense;
pub use diagnostic::{Diagnostic, Result};
pub use dominance::{Dominance, DominatorTree};
pub use foldhash::{HashMap, HashSet};
pub use layout::{Strided, dynamic_add, dynamic_mul};
pub use location::{Loc, Location};
pub use symbol::{Symbol, Symbols, Visibility};
pub use terrace_macros::dialect;
pub use types::{DYNAMIC, Signedness, Type, TypeData, Types, compatible_shapes, compatible_sizes};
pub use verify::verify;

/// What a dialect or a pass mostly needs: `use terrace_ir::prelude::*`.
pub mod prelude {
    pub use crate::affine::{AffineExpr, AffineMap};
    pub use crate::constraint::*;
    pub use crate::dialect::{AttrView, Directive, Field, Folded, Folder, OpDef, OpView, Traits, TypeView};
    pub use crate::kind::*;
    pub use crate::num::{Float, FloatKind, Int};
    pub use crate::text::{Argument, Draft, Operand, Parser, Printer, RegionStyle};
    pub use crate::{
        Attr, AttrData, Block, Body, Builder, Context, DYNAMIC, Diagnostic, HashMap, HashSet, Loc, Mapping, Name, Op,
        OpState, Point, Region, Result, Symbols, Type, TypeData, Types, Use, Value, ValueDef, Values, bail,
        constraints, ensure, error, interface, kinds,
    };
    pub use terrace_macros::dialect;
}

/// Runs one step of a recursion, on a fresh stack if this thread's is nearly used up.
#[inline]
pub fn with_stack<R>(step: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(256 << 10, 4 << 20, step)
}
