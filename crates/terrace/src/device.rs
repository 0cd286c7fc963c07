//! What kernels run on, and the passes that compile them for it.

use crate::CompileOptions;
use terrace_dialects::gpu;
use terrace_ir::builtin::Module;
use terrace_ir::prelude::*;
use terrace_rewrite::quote;
use terrace_runtime::gpu::{Cuda, Gpu, Simulator};

/// The chip that PTX is written for when there is no GPU to ask: the first with tensor cores for `f32` and `bf16`.
const DEFAULT_CHIP: &str = "sm_80";

/// What a program runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Device {
    /// The processor, which also simulates any kernels that the program has
    #[default]
    Cpu,
    /// An NVIDIA GPU
    Cuda,
    /// The kernels of cuda, simulated on the processor
    GpuSim,
}

fn names(module: &Body) -> impl Iterator<Item = &str> {
    Module::block(module).ops(module).filter_map(|op| Some(op.symbol_name(module)?.text(module)))
}

impl CompileOptions {
    /// Whether the program has kernels or drives a device, or will by the time that the automatic passes have it.
    pub(crate) fn uses_gpu(&self, module: &Body) -> bool {
        let has_gpu_ops = |ir: &&Body| ir.root().walk(ir).any(|op| op.def(ir).dialect == &gpu::DIALECT);
        self.device != Device::Cpu
            || self.first.to_string().contains("gpu")
            || module.bodies().iter().any(has_gpu_ops)
            || names(module).any(|name| name.starts_with("mgpu"))
    }

    /// The passes that take each `gpu.launch` and `gpu.module` to code for the device.
    pub(crate) fn kernel_passes(&self) -> String {
        let for_device = match self.device {
            Device::Cpu | Device::GpuSim => "terrace-convert-gpu-to-sim".into(),
            Device::Cuda => {
                let present = || Cuda::capability().map_or(DEFAULT_CHIP, terrace_llvm::nvvm::newest_chip_up_to);
                let (chip, level) =
                    (quote(self.chip.as_deref().unwrap_or_else(|| present())), 3 * u8::from(self.optimize));
                format!(
                    "convert-gpu-to-nvvm{{native-math}},reconcile-unrealized-casts,\
                     nvvm-attach-target{{chip={chip} O={level} self-contained}},gpu-module-to-binary{{format=isa}}"
                )
            }
        };
        format!(
            "gpu-launch-sink-index-computations,gpu-kernel-outlining,terrace-merge-gpu-modules,\
             gpu.module(inline,convert-linalg-to-loops,terrace-emulate-small-floats,convert-complex-to-standard,\
             terrace-approximate-math,terrace-unroll-vectors,convert-math-to-funcs,expand-strided-metadata,lower-affine,\
             {}convert-scf-to-cf),{for_device}",
            if self.optimize { "canonicalize,cse," } else { "" }
        )
    }

    /// Fails at once if the device is not there.
    pub(crate) fn check_device(&self) -> Result<()> {
        match self.device {
            Device::Cuda => Cuda::capability().map(drop).map_err(Diagnostic::new),
            Device::Cpu | Device::GpuSim => Ok(()),
        }
    }

    /// The device for a lowered program, if it calls one. Code that is compiled for a GPU already can run only there.
    pub(crate) fn open_device(&self, lowered: &Body) -> Result<Option<Gpu>> {
        if !names(lowered).any(|name| name.starts_with("terrace_rt_mgpu")) {
            return Ok(None);
        }
        let loads = names(lowered).any(|name| name.starts_with("terrace_rt_mgpuModuleLoad"));
        let is_compiled = loads && !terrace_llvm::convert::gpu::has_simulated_kernels(lowered);
        Ok(Some(if self.device == Device::Cuda || self.device == Device::Cpu && is_compiled {
            Gpu::new(Cuda::open().map_err(Diagnostic::new)?)
        } else {
            Gpu::new(Simulator::new(std::env::var_os("TERRACE_GPU_SIM").is_some_and(|mode| mode == "strict")))
        }))
    }
}

/// The PTX of a module whose kernels are compiled.
pub(crate) fn ptx_of(module: &Body) -> Result<Vec<u8>> {
    let binaries: Vec<gpu::Binary> = Module::block(module).ops(module).filter_map(|op| op.cast(module)).collect();
    match binaries[..] {
        [] => Err(error!("the program has no kernels")),
        [only] => match only.selected_object(module).filter(|it| it.format(module) == gpu::CompilationTarget::Assembly)
        {
            Some(object) => Ok(object.object(module).to_vec()),
            None => Err(only.error(module, "holds no PTX").help("compile the program with its 'gpu.module' instead")),
        },
        [_, second, ..] => Err(second.error(module, "is a second binary, but a file of PTX holds only one")),
    }
}
