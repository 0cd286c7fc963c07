use std::collections::HashMap;
use std::time::Duration;
use std::{mem, ptr};

use bytes::Bytes;
use terrace_runtime::gpu::Gpu;
use terrace_runtime::{ALIGNMENT, Array, ElementType, Entry, Failure, Input, Runtime, Signature};

use crate::llvm;
use crate::{Error, Host, host};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Clean up the IR and select instructions with care. Loops are not tiled, unrolled or vectorized.
    pub optimize: bool,
    /// Narrows the instructions used; see [`Host::for_cpu`].
    pub cpu: Option<&'a str>,
}

/// Machine code in this process, freed when it is dropped.
pub struct Executable {
    functions: HashMap<String, usize>,
    gpu: Option<Gpu>,
    /// Owns the code and its data.
    _memory: Box<dyn Send + Sync>,
}

/// Compiles the text of an LLVM module for this machine.
///
/// Each of `constants` gives the contents of a global that the module declares `external` (and not `dso_local`). They
/// never pass through LLVM, and are copied only to align them.
pub fn compile(ir: &str, options: Options, constants: Vec<(String, Bytes)>) -> Result<Executable, Error> {
    let target = llvm::Target {
        cpu: host::narrowing(options.cpu).map(str::to_owned),
        vector_bits: Host::for_cpu(options.cpu)?.vector_bits,
        optimize: options.optimize,
    };
    let mut addresses = HashMap::new();
    let mut kept = Vec::new();
    for (name, bytes) in constants {
        let bytes = aligned(bytes)?;
        addresses.insert(name, bytes.as_ptr().expose_provenance());
        kept.push(bytes);
    }
    let (code, functions) = llvm::compile(ir, target, addresses)?;
    Ok(Executable::new(functions, (code, kept)))
}

/// Whether a constant has what an array has: alignment, and readable bytes after its end.
pub(crate) fn can_bind(bytes: &[u8]) -> bool {
    const SMALLEST_PAGE: usize = 4096;
    let end = bytes.as_ptr_range().end.addr();
    let has_slack = !bytes.is_empty() && end.next_multiple_of(SMALLEST_PAGE) - end >= ALIGNMENT;
    has_slack && bytes.as_ptr().addr().is_multiple_of(ALIGNMENT)
}

fn aligned(bytes: Bytes) -> Result<Bytes, Error> {
    struct Owner(Array);
    impl AsRef<[u8]> for Owner {
        fn as_ref(&self) -> &[u8] {
            self.0.bytes()
        }
    }
    if can_bind(&bytes) {
        return Ok(bytes);
    }
    let copy = Array::from_bytes(ElementType::U8, &[bytes.len()], &bytes);
    copy.map(|copy| Bytes::from_owner(Owner(copy))).map_err(|error| Error::Llvm(error.to_string()))
}

impl Executable {
    pub(crate) fn new(functions: HashMap<String, usize>, memory: impl Send + Sync + 'static) -> Self {
        Self { functions, gpu: None, _memory: Box::new(memory) }
    }

    /// Gives the code the device that its calls of `mgpu*` go to.
    pub fn on(self, gpu: Option<Gpu>) -> Self {
        Self { gpu, ..self }
    }

    /// Calls the function `entry`, which the IR must define with external linkage, with the runtime's calling
    /// convention and with `signature`. Like the IR, the signature is trusted; the inputs are checked against it.
    pub fn call(
        &self,
        entry: &str,
        signature: &Signature,
        runtime: &Runtime,
        inputs: &[Input],
    ) -> Result<Vec<Array>, Failure> {
        // SAFETY: the code lives as long as `self`, and whoever generated it vouches for its type.
        unsafe { runtime.call_on(self.gpu.as_ref(), self.entry(entry)?, signature, inputs) }
    }

    /// Times so many such calls: see [`Runtime::time_on`].
    pub fn time(
        &self,
        entry: &str,
        signature: &Signature,
        runtime: &Runtime,
        inputs: &[Input],
        calls: u32,
    ) -> Result<Vec<Duration>, Failure> {
        // SAFETY: as for a call.
        unsafe { runtime.time_on(self.gpu.as_ref(), self.entry(entry)?, signature, inputs, calls) }
    }

    fn entry(&self, name: &str) -> Result<Entry, Failure> {
        let address =
            self.functions.get(name).ok_or_else(|| Failure::Program(format!("the program has no entry `{name}`")))?;
        // SAFETY: it is the address of a function, and calling that is unsafe in itself.
        Ok(unsafe { mem::transmute::<*const (), Entry>(ptr::with_exposed_provenance(*address)) })
    }
}
