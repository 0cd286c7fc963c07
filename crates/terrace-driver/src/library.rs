//! Files of code that need neither terrace nor LLVM.

use crate::{LARGEST_CONSTANT_IN_TEXT, Plan};
use std::process::Command;
use terrace_backend::{FileKind, Machine};
use terrace_ir::prelude::*;
use terrace_llvm::ExportOptions;
use terrace_llvm::convention::{Exports, add_exports};

impl Plan<'_> {
    /// Compiles a verified module to a file that offers its entries.
    pub fn emit(&self, mut module: Body, machine: &Machine, exports: Exports, kind: FileKind) -> Result<Vec<u8>> {
        refuse_kernels(&module)?;
        self.run(&self.to_llvm(&machine.host)?, &mut module)?;
        terrace_ir::verify(&module, &Symbols::default())?;
        add_exports(&mut module, exports)?;
        let options = ExportOptions { external_above: Some(LARGEST_CONSTANT_IN_TEXT), is_portable: false };
        let exported = terrace_llvm::export(&module, &options)?;
        terrace_backend::emit(exported.text, exported.constants, machine, self.optimize, kind)
            .map_err(|cause| error!("{cause}"))
    }
}

pub(crate) fn refuse_kernels(module: &Body) -> Result<()> {
    let mut ops = module.bodies().into_iter().flat_map(|ir| ir.root().walk(ir).map(move |op| (ir, op)));
    match ops.find(|(ir, op)| op.def(ir).dialect.name == "gpu") {
        Some((ir, op)) => Err(op
            .error(ir, "needs a device, but code that is compiled ahead of time has only the processor")
            .help("`--emit ptx` and `--emit spirv` write the kernels")),
        None => Ok(()),
    }
}

/// Links an object file into a shared library, with the C compiler for its machine or else `TERRACE_LINKER`.
pub fn link_shared(object: &[u8], machine: &Machine) -> Result<Vec<u8>> {
    let linker = std::env::var_os("TERRACE_LINKER").unwrap_or_else(|| match machine.architecture {
        own if own == std::env::consts::ARCH => "cc".into(),
        other => format!("{other}-linux-gnu-gcc").into(),
    });
    let cannot = |cause: std::io::Error| error!("cannot link with '{}': {cause}", linker.display());
    let folder = tempfile::tempdir().map_err(cannot)?;
    let (input, output) = (folder.path().join("code.o"), folder.path().join("code.so"));
    std::fs::write(&input, object).map_err(cannot)?;
    // The threads of the pool run the library's code, so it must stay loaded.
    let flags = ["-shared", "-Wl,-z,nodelete", "-lm", "-pthread", "-o"];
    let outcome = Command::new(&linker).arg(&input).args(flags).arg(&output).output().map_err(|cause| {
        cannot(cause).help("install it, name another in TERRACE_LINKER, or link the result of `--emit obj` yourself")
    })?;
    let complaint = String::from_utf8_lossy(&outcome.stderr);
    ensure!(outcome.status.success(), "'{}' cannot link the library: {}", linker.display(), complaint.trim_end());
    std::fs::read(output).map_err(cannot)
}
