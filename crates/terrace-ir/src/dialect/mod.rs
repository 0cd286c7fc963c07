//! Dialects as data: the descriptors that [`dialect!`](crate::dialect!) writes and the engine reads.

mod data;
mod descriptor;
mod effects;
mod fold;
mod format;
mod infer;
mod interface;
mod registry;
mod traits;
mod upgrade;

pub use data::{AttrDef, AttrView, DataDef, DataSyntax, EnumDef, TensorEncoding, TypeDef, TypeView};
pub use descriptor::*;
pub use effects::{Effect, EffectKind, MemoryEffects, Speculation};
pub use fold::{Folded, Folder};
pub use format::{Directive, Element, Syntax};
pub(crate) use infer::Bindings;
pub use interface::{Extensions, Implementation, Implementor, Interface};
pub(crate) use interface::{extension, implementation};
pub use registry::Registry;
pub use traits::Traits;
pub use upgrade::Upgrade;
pub(crate) use upgrade::upgrade;
