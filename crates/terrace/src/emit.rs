//! Compiling ahead of time.

use crate::{CompileOptions, Compiler, Device, device};
use terrace_backend::{FileKind, Machine};
use terrace_driver::{Entries, Plan, c_header, entry_function, link_shared};
use terrace_ir::{Body, Result, ensure, error};
use terrace_llvm::convention::Exports;

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Emit {
    /// An object file, with an `_mlir_ciface_` function for each public one
    #[value(name = "obj")]
    Object,
    /// That, linked as a shared library
    Shared,
    /// That, as assembly
    #[value(name = "asm")]
    Assembly,
    /// That, as LLVM IR
    Llvm,
    /// Its C declarations
    Header,
    /// The kernels that the device cuda would launch
    Ptx,
    /// The kernels that the device vulkan would launch, or the file's own spirv.module
    Spirv,
}

/// Reads the names that `--emit` takes.
impl std::str::FromStr for Emit {
    type Err = crate::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        crate::error::reporting(&terrace_ir::Context::new(), || crate::options::choice("kind of file", name))
    }
}

impl Emit {
    /// Refuses a target that cannot be had for this kind of file.
    pub(crate) fn check_target(self, options: &CompileOptions) -> Result<()> {
        match (self, options.target.as_deref()) {
            (Self::Spirv, target) => ensure!(
                target.is_none() && options.cpu.is_none(),
                "SPIR-V is for this machine's device, or the file's #spirv.target_env"
            ),
            (Self::Ptx, None | Some("nvptx64" | "nvptx64-nvidia-cuda")) => {}
            (Self::Ptx, Some(other)) => return Err(error!("PTX is for the target nvptx64-nvidia-cuda, not '{other}'")),
            _ => _ = machine(options)?,
        }
        Ok(())
    }
}

fn machine(options: &CompileOptions) -> Result<Machine> {
    Machine::new(options.target.as_deref(), options.cpu.as_deref()).map_err(|cause| error!("{cause}"))
}

impl Compiler {
    pub(crate) fn emit(&self, module: Body, kind: Emit, options: &CompileOptions) -> Result<Vec<u8>> {
        kind.check_target(options)?;
        match kind {
            Emit::Object => self.emit_library(module, FileKind::Object, options),
            Emit::Shared => link_shared(&self.emit_library(module, FileKind::Object, options)?, &machine(options)?),
            Emit::Assembly => self.emit_library(module, FileKind::Assembly, options),
            Emit::Llvm => self.emit_library(module, FileKind::LlvmIr, options),
            Emit::Header => c_header(&module, options.entry.as_deref()).map(Vec::from),
            Emit::Ptx => self.emit_kernels(module, options, Device::Cuda),
            Emit::Spirv => self.emit_spirv(module, options),
        }
    }

    fn emit_library(&self, module: Body, kind: FileKind, options: &CompileOptions) -> Result<Vec<u8>> {
        /// A library counts its processors where it runs, so unless told otherwise it is cut up for a fair number.
        const THREADS_ELSEWHERE: usize = 8;
        ensure!(options.device == Device::Cpu, "a library runs only on the processor");
        let entries = match options.entry.as_deref() {
            Some(entry) => entry_function(&module, Some(entry)).map(|_| Entries::One(entry))?,
            None => Entries::Public,
        };
        let plan = options.plan(self, &module, entries);
        let threads = if options.threads == 0 { plan.threads.max(THREADS_ELSEWHERE) } else { plan.threads };
        Plan { threads, ..plan }.emit(module, &machine(options)?, Exports::Library { has_threads: threads > 1 }, kind)
    }

    /// A module that is SPIR-V already, or names its own `#spirv.target_env`, keeps that target and MLIR's way of binding
    /// arguments.
    fn emit_spirv(&self, mut module: Body, options: &CompileOptions) -> Result<Vec<u8>> {
        let Some(passes) = device::own_spirv_passes(&mut module) else {
            return self.emit_kernels(module, options, Device::Vulkan);
        };
        options.first.run(&mut module)?;
        self.pipeline(passes)?.run(&mut module)?;
        terrace_spirv::binary::serialize(terrace_spirv::binary::only_module(&module)?)
    }

    /// Those of the entry, or of all functions if there is none.
    fn emit_kernels(&self, mut module: Body, options: &CompileOptions, device: Device) -> Result<Vec<u8>> {
        let entry = match entry_function(&module, options.entry.as_deref()) {
            Err(_) if options.entry.is_none() => None,
            found => Some(found?.1.to_string()),
        };
        let options = CompileOptions { device, chip: options.cpu.clone(), merges_kernels: true, ..options.clone() };
        let plan = options.plan(self, &module, entry.as_deref().map_or(Entries::Unmarked, Entries::One));
        plan.run(&plan.to_kernels()?, &mut module)?;
        device::code_of(&module, device)
    }
}
