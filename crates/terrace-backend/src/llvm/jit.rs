//! Links object files into this process, with ORC.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{CStr, CString, c_int};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{ptr, slice};

use super::api::{AbsoluteSymbol, Api, Ref, WantedSymbol, api};
use super::codegen::{self, Target};
use super::{guard, split};
use crate::{Error, imports};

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

pub(crate) struct Jit {
    handle: Ref,
    linker: Box<Linker>,
}

// SAFETY: an `LLJIT` is made to be used from any thread.
unsafe impl Send for Jit {}
// SAFETY: as above.
unsafe impl Sync for Jit {}

/// What LLVM's callbacks see.
struct Linker {
    api: &'static Api,
    constants: Addresses,
    /// What the platform puts before each C name.
    prefix: String,
    undefined: Mutex<BTreeSet<String>>,
    first_error: OnceLock<Error>,
}

impl Jit {
    fn new(api: &'static Api, constants: Addresses) -> Result<Self, Error> {
        // SAFETY: the linker is boxed, and dropped after the `LLJIT` that points at it.
        unsafe {
            let mut handle = ptr::null_mut();
            api.check((api.OrcCreateLLJIT)(&mut handle, ptr::null_mut()))?;
            let prefix = char::from((api.OrcLLJITGetGlobalPrefix)(handle) as u8).to_string().replace('\0', "");
            let linker =
                Box::new(Linker { api, constants, prefix, undefined: Mutex::default(), first_error: OnceLock::new() });
            let jit = Self { handle, linker };
            let linker = (&raw const *jit.linker) as Ref;
            (api.OrcExecutionSessionSetErrorReporter)((api.OrcLLJITGetExecutionSession)(handle), on_error, linker);
            let generator = (api.OrcCreateCustomCAPIDefinitionGenerator)(define_imports, linker, ptr::null_mut());
            (api.OrcJITDylibAddGenerator)((api.OrcLLJITGetMainJITDylib)(handle), generator);
            Ok(jit)
        }
    }

    fn add(&self, object: &[u8]) -> Result<(), Error> {
        let api = self.linker.api;
        // SAFETY: the handle is live, and takes over the buffer.
        unsafe {
            api.check((api.OrcLLJITAddObjectFile)(
                self.handle,
                (api.OrcLLJITGetMainJITDylib)(self.handle),
                api.copy_to_buffer(object),
            ))
        }
    }

    /// Links what `name` needs, and returns its address.
    fn lookup(&self, name: &str) -> Result<usize, Error> {
        let Linker { api, undefined, first_error, .. } = &*self.linker;
        let name = CString::new(name).map_err(|_| Error::Llvm(format!("the name {name:?} holds a NUL")))?;
        let mut address = 0;
        // SAFETY: the handle is live.
        let found = unsafe { api.check((api.OrcLLJITLookup)(self.handle, &mut address, name.as_ptr())) };
        found.map(|()| address as usize).map_err(|consequence| {
            let undefined = Vec::from_iter(undefined.lock().unwrap_or_else(PoisonError::into_inner).clone());
            if undefined.is_empty() {
                first_error.get().cloned().unwrap_or(consequence)
            } else {
                Error::Undefined(undefined)
            }
        })
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        let api = self.linker.api;
        // SAFETY: the handle is not used again.
        let _ = unsafe { api.check((api.OrcDisposeLLJIT)(self.handle)) };
    }
}

unsafe extern "C" fn on_error(linker: Ref, error: Ref) {
    // SAFETY: `Jit::new` registered the linker, and LLVM hands over the error.
    unsafe {
        let linker = &*linker.cast::<Linker>();
        if let Err(error) = linker.api.check(error) {
            let _ = linker.first_error.set(error);
        }
    }
}

/// LLVM asks only for what the program does not define, so the program's own definitions win.
unsafe extern "C" fn define_imports(
    _generator: Ref,
    linker: Ref,
    _state: Ref,
    _kind: c_int,
    library: Ref,
    _flags: c_int,
    wanted: *const WantedSymbol,
    count: usize,
) -> Ref {
    const EXPORTED: [u8; 2] = [1, 0];
    if count == 0 {
        return ptr::null_mut();
    }
    // SAFETY: `Jit::new` registered the linker. Each name is retained before it is given away.
    unsafe {
        let Linker { api, constants, prefix, undefined, .. } = &*linker.cast();
        let mut found = Vec::new();
        for symbol in slice::from_raw_parts(wanted, count) {
            let name = CStr::from_ptr((api.OrcSymbolStringPoolEntryStr)(symbol.name)).to_string_lossy();
            let name = name.strip_prefix(prefix).unwrap_or(&name);
            if let Some(address) = constants.get(name).copied().or_else(|| imports::address_of(name)) {
                (api.OrcRetainSymbolStringPoolEntry)(symbol.name);
                found.push(AbsoluteSymbol { name: symbol.name, address: address as u64, flags: EXPORTED });
            } else if symbol.is_weak == 0 {
                undefined.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned());
            }
        }
        if found.is_empty() {
            ptr::null_mut()
        } else {
            (api.OrcJITDylibDefine)(library, (api.OrcAbsoluteSymbols)(found.as_mut_ptr(), found.len()))
        }
    }
}
