//! Machine code for terrace, through the system's libLLVM or Cranelift.
//!
//! libLLVM 22 is opened at run time, once in a process, so building terrace needs none. The environment variable
//! `TERRACE_LIBLLVM` names another library.
//!
//! [`emit`] turns LLVM IR into a file for a [`Machine`]. The rest needs the feature `jit`.
//!
//! [`compile`] turns LLVM IR into an [`Executable`], whose entries follow the calling convention of
//! [`terrace_runtime`]. A name that the IR leaves undefined is looked up among the given constants, then in the
//! runtime, then in libm and the process.
//!
//! [`compile_with_cranelift`] does the same from a module of the `llvm` dialect. It is built in, and its code is slower.
//!
//! [`PLUGIN`] has the passes that compile kernels for a GPU.
//!
//! The IR is trusted, as a shared library would be: it runs in this process.

#![allow(unsafe_code)]
#![cfg_attr(not(feature = "jit"), allow(dead_code))]

#[cfg(feature = "jit")]
mod binaries;
#[cfg(feature = "jit")]
mod cranelift;
#[cfg(feature = "jit")]
mod executable;
mod host;
#[cfg(feature = "jit")]
mod imports;
mod llvm;
mod machine;
#[cfg(feature = "jit")]
mod mapping;

use std::fmt;

pub use host::Host;
pub use llvm::{FileKind, emit};
pub use machine::Machine;
#[cfg(feature = "jit")]
pub use {
    binaries::PLUGIN,
    cranelift::compile_with_cranelift,
    executable::{Executable, Options, compile},
    imports::{can_resolve, link_library},
    mapping::map_file,
};

/// Why there is no code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// libLLVM is missing or of the wrong version.
    Unavailable(String),
    /// The target or its processor is not known, or this machine cannot run its code.
    Cpu(String),
    /// The program uses symbols that nothing defines.
    Undefined(Vec<String>),
    /// LLVM refused the program.
    Llvm(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unavailable(cause) => write!(
                f,
                "cannot load LLVM 22 ({cause}): install it with `apt-get install libllvm22`, or set TERRACE_LIBLLVM to its path"
            ),
            Self::Cpu(message) => f.write_str(message),
            Self::Undefined(names) => {
                write!(f, "no definition of `{}` in the program, the runtime, libc or libm", names.join("`, `"))
            }
            Self::Llvm(message) => write!(f, "LLVM cannot compile the program: {message}"),
        }
    }
}

impl std::error::Error for Error {}

/// Opens libLLVM if it is not open yet, which takes tens of milliseconds.
pub fn load() -> Result<(), Error> {
    llvm::api().map(drop)
}

/// Whether [`load`] has failed already. This never waits.
pub fn is_known_missing() -> bool {
    llvm::is_known_missing()
}
