//! LLVM IR to the assembly of a GPU.

use std::ffi::{CString, c_int};

use terrace_dialects::gpu::CodeRequest;

use super::api::{Api, Ref, api, list};
use super::codegen::{ASSEMBLY_FILE, EXTERNAL_LINKAGE, INTERNAL_LINKAGE, Module, machine_for};
use super::guard;
use crate::Error;

// A value of LLVM's enum.
const LINK_ONCE_LINKAGE: c_int = 3;

/// Links and optimizes a module, and returns its bitcode or else its assembly.
pub(crate) fn compile_for_device(
    request: &CodeRequest,
    libraries: Vec<Vec<u8>>,
    as_bitcode: bool,
) -> Result<Vec<u8>, Error> {
    let text = |text: &str| CString::new(text).map_err(|_| Error::Llvm(format!("the name {text:?} holds a NUL")));
    let (api, ir, level) = (api()?, request.llvm_ir.to_owned(), request.opt_level);
    let (triple, chip, features) = (text(request.triple)?, text(request.chip)?, text(request.features)?);
    let passes = text(&format!("default<O{level}>,globaldce"))?;
    let work = move || {
        let module = Module::parse_for(api, &ir, &triple, machine_for(api, &triple, &chip, &features, level.into())?)?;
        libraries.iter().try_for_each(|library| link(&module, library))?;
        relink(api, module.handle, LINK_ONCE_LINKAGE, INTERNAL_LINKAGE);
        module.run_passes(&passes)?;
        // SAFETY: the module is alive, and the buffer new.
        let bitcode = || unsafe { api.take_buffer((api.WriteBitcodeToMemoryBuffer)(module.handle)) };
        if as_bitcode { Ok(bitcode()) } else { module.emit(ASSEMBLY_FILE) }
    };
    guard::spawn(work)?.wait()
}

/// Gives the functions that a module defines with one linkage another.
fn relink(api: &Api, module: Ref, from: c_int, to: c_int) {
    // SAFETY: the module is alive, and its list does not change.
    unsafe {
        list(module, api.GetFirstFunction, api.GetNextFunction)
            .filter(|&function| (api.IsDeclaration)(function) == 0 && (api.GetLinkage)(function) == from)
            .for_each(|function| (api.SetLinkage)(function, to));
    }
}

/// Of functions that may be defined more than once, LLVM links only those that are used.
fn link(module: &Module, bitcode: &[u8]) -> Result<(), Error> {
    let (api, library) = (module.api, module.parse_in_context(bitcode)?);
    relink(api, library, EXTERNAL_LINKAGE, LINK_ONCE_LINKAGE);
    // SAFETY: both modules are of one context, and linking consumes the library.
    unsafe { (api.LinkModules2)(module.handle, library) };
    module.reported_errors()
}
