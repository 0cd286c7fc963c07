//! LLVM IR to an object file, and that to code in this process.

mod api;
mod codegen;
mod device;
mod guard;
mod jit;
mod split;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use api::api;
pub(crate) use codegen::Target;
pub(crate) use device::compile_for_device;
pub(crate) use jit::Jit;

use crate::Error;

type Addresses = HashMap<String, usize>;

/// Returns the code, and the addresses of its external functions.
pub(crate) fn compile(ir: &str, target: Target, constants: Addresses) -> Result<(Jit, Addresses), Error> {
    let (api, ir) = (api()?, Arc::<str>::from(ir));
    let start = |part| {
        let (ir, target) = (Arc::clone(&ir), target.clone());
        guard::spawn(move || codegen::compile(api, &ir, &target, part))
    };
    let parts = split::parts(&ir).map(start).collect::<Result<Vec<_>, _>>()?;
    // Waiting for every part, even after an error, leaves no thread at work.
    let objects: Vec<_> = parts.into_iter().map(guard::Guarded::wait).collect();
    let objects = objects.into_iter().filter_map(Result::transpose).collect::<Result<Vec<_>, _>>()?;
    guard::spawn(move || link(Jit::new(api, constants)?, objects))?.wait()
}

fn link(jit: Jit, objects: Vec<codegen::Object>) -> Result<(Jit, Addresses), Error> {
    objects.iter().try_for_each(|object| jit.add(&object.bytes))?;
    let names = objects.into_iter().flat_map(|object| object.functions);
    let functions = names.map(|name| jit.lookup(&name).map(|address| (name, address))).collect::<Result<_, _>>()?;
    Ok((jit, functions))
}
