//! SPIR-V binaries.

mod read;
mod write;

pub use read::deserialize;
pub use write::serialize;

use crate::dialect::{Module, TargetEnv};
use terrace_dialects::gpu;
use terrace_ir::prelude::*;

/// The `spirv.module` that `ir` is, or else the only one inside it.
pub fn only_module(ir: &Body) -> Result<&Body> {
    let mut modules = ir.bodies().into_iter().filter(|body| body.root().is::<Module>(body));
    match (modules.next(), modules.next()) {
        (Some(only), None) => Ok(only),
        (_, Some(second)) => Err(second.root().error(second, "is a second one, but a binary holds one module")),
        (None, _) => Err(error!("there is no spirv.module").help("convert-gpu-to-spirv makes one of a gpu.module")),
    }
}

impl gpu::Target for TargetEnv {
    fn serialize(&self, module: &Body, _: &gpu::Serialization) -> Result<gpu::Object> {
        let binary = serialize(only_module(module).map_err(|error| error.at(module.root().loc(module)))?)?;
        Ok(gpu::Object::new(module, **self, gpu::CompilationTarget::Fatbin, &binary, None, None))
    }
}
