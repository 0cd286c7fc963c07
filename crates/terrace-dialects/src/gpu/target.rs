//! How a target attribute turns a `gpu.module` into code for its device.

use super::{CompilationTarget, Object};
use std::path::PathBuf;
use terrace_ir::dialect::Interface;
use terrace_ir::prelude::*;

/// An attribute that a `gpu.module` lists among its targets. `gpu-module-to-binary` asks each for an object.
pub trait Target {
    /// Compiles the `gpu.module` whose body is `module`. The object has this attribute as its target.
    fn serialize(&self, module: &Body, how: &Serialization) -> Result<Object>;
}

impl Interface<Attr> for dyn Target {}

/// What `gpu-module-to-binary` was asked for, and what it lends to a target.
pub struct Serialization<'a> {
    /// A target that has only one format may ignore this.
    pub format: CompilationTarget,
    /// The folder of the vendor's tools, or nothing.
    pub toolkit: &'a str,
    /// Files of LLVM bitcode to link with.
    pub libraries: &'a [String],
    /// Flags for the vendor's tools.
    pub tool_options: &'a str,
    /// Has libLLVM link and optimize a module. It gives bitcode for the format `offload`, and otherwise assembly.
    pub llvm: &'a (dyn Fn(&CodeRequest) -> Result<Vec<u8>> + Sync),
}

/// A module of LLVM IR, and the device that it is for.
pub struct CodeRequest<'a> {
    pub llvm_ir: &'a str,
    pub triple: &'a str,
    pub chip: &'a str,
    pub features: &'a str,
    /// From 0 to 3.
    pub opt_level: u8,
    /// Bitcode, of which only what the module needs is kept.
    pub libraries: &'a [PathBuf],
}

/// Whether an attribute is a target, or belongs to an unknown dialect and so may be one.
pub(super) fn is_target(cx: &Context, attr: Attr) -> bool {
    matches!(attr.data(cx), AttrData::Opaque { .. }) || attr.interface::<dyn Target>(cx).is_some()
}
