//! What kernels run on, and the passes that compile them for it.

use crate::CompileOptions;
use terrace_dialects::gpu;
use terrace_ir::builtin::Module;
use terrace_ir::prelude::*;
use terrace_llvm::convention::ENTRY;
use terrace_rewrite::quote;
use terrace_runtime::gpu::{Cuda, Gpu, Place, Simulator, Vulkan};
use terrace_spirv::dialect as spirv;
use terrace_transforms::gpu::{self as mapping, ARGUMENT_PLACES, RESULT_PLACES};

/// The chip that PTX is written for when there is no GPU to ask: the first with tensor cores for `f32` and `bf16`.
const DEFAULT_CHIP: &str = "sm_80";

/// What `terrace-map-to-gpu` may use on any GPU of NVIDIA's. The processors are about those of a large one.
const NVIDIA_LIMITS: &str = "shuffles workgroup-size=256 workgroup-bytes=49152 workgroups=2147483647 processors=128";

/// What a program runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Device {
    /// The processor, which also simulates any kernels that the program has
    #[default]
    Cpu,
    /// An NVIDIA GPU
    Cuda,
    /// Any device that has Vulkan
    Vulkan,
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

    /// The chip whose kernels are compiled or simulated.
    fn chip(&self) -> &str {
        let present = || Cuda::capability().map_or(DEFAULT_CHIP, terrace_llvm::nvvm::newest_chip_up_to);
        self.chip.as_deref().unwrap_or_else(|| if self.device == Device::Cuda { present() } else { DEFAULT_CHIP })
    }

    /// The passes that turn ops on buffers into a `gpu.launch` each.
    pub(crate) fn mapping_passes(&self) -> String {
        let has = match self.device {
            Device::Cpu | Device::Cuda | Device::GpuSim => {
                let mma = match self.chip().trim_matches(|it: char| !it.is_ascii_digit()).parse() {
                    Ok(80u32..) => "mma=tf32,f16,bf16",
                    Ok(70..) => "mma=f16",
                    _ => "",
                };
                format!("{NVIDIA_LIMITS} {mma}")
            }
            Device::Vulkan => {
                let target = Vulkan::target().unwrap_or_default();
                format!(
                    "subgroup-size={} shuffles={} workgroup-size={} workgroup-bytes={}",
                    target.subgroup_size,
                    target.capabilities.contains(&"GroupNonUniformShuffle"),
                    1 << target.most_threads.min(256).ilog2(),
                    target.most_shared_bytes,
                )
            }
        };
        let first = if self.optimize { "canonicalize," } else { "" };
        format!("{first}terrace-map-to-gpu{{plain={} {has}}}", !self.optimize)
    }

    /// The passes that take each `gpu.launch` and `gpu.module` to code for the device.
    pub(crate) fn kernel_passes(&self) -> String {
        let for_device = match self.device {
            Device::Vulkan => return self.vulkan_passes(),
            Device::Cpu | Device::GpuSim => "terrace-convert-gpu-to-sim".into(),
            Device::Cuda => {
                let (chip, level) = (quote(self.chip()), 3 * u8::from(self.optimize));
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

    /// SPIR-V keeps its control flow structured. Without a device to ask, it is written for the least that any has.
    fn vulkan_passes(&self) -> String {
        let target = Vulkan::target().unwrap_or_default();
        format!(
            "gpu-launch-sink-index-computations,gpu-kernel-outlining,{}\
             gpu.module(convert-linalg-to-loops,terrace-emulate-small-floats,convert-complex-to-standard,\
             terrace-approximate-math{{fma=false double=true}},terrace-unroll-vectors,convert-math-to-funcs,\
             inline,symbol-dce,expand-strided-metadata,lower-affine{}),\
             terrace-convert-gpu-to-vulkan{{ver=v1.{} caps={} exts={} \
             subgroup-size={} shared-bytes={} check-loops={}}},\
             spirv-lower-abi-attrs,spirv-update-vce,gpu-module-to-binary",
            if self.merges_kernels { "terrace-merge-gpu-modules," } else { "" },
            if self.optimize { ",canonicalize,cse" } else { "" },
            target.spirv_minor,
            quote(&target.capabilities.join(",")),
            quote(&target.extensions.join(",")),
            target.subgroup_size,
            target.most_shared_bytes,
            target.cuts_loops,
        )
    }

    /// Fails at once if the device is not there.
    pub(crate) fn check_device(&self) -> Result<()> {
        match self.device {
            Device::Cuda => Cuda::capability().map(drop).map_err(Diagnostic::new),
            Device::Vulkan => Vulkan::target().map(drop).map_err(Diagnostic::new),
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
        let gpu = if self.device == Device::Vulkan {
            Gpu::new(Vulkan::open().map_err(Diagnostic::new)?)
        } else if self.device == Device::Cuda || self.device == Device::Cpu && is_compiled {
            Gpu::new(Cuda::open().map_err(Diagnostic::new)?)
        } else {
            Gpu::new(Simulator::new(std::env::var_os("TERRACE_GPU_SIM").is_some_and(|mode| mode == "strict")))
        };
        Ok(Some(gpu.with_places(places(lowered, ARGUMENT_PLACES), places(lowered, RESULT_PLACES))))
    }
}

/// One of the lists of places that the mapping has left on the entry.
fn places(lowered: &Body, list: &str) -> Vec<Place> {
    let entry = Module::block(lowered).ops(lowered).find(|op| op.attr(lowered, ENTRY).is_some());
    let for_runtime = |place| match place {
        mapping::Place::Host => Place::Host,
        mapping::Place::Device => Place::Device,
        mapping::Place::Shared => Place::Shared,
    };
    entry.into_iter().flat_map(|entry| mapping::Place::listed(lowered, entry, list)).map(for_runtime).collect()
}

/// The PTX or the SPIR-V of a module whose kernels are compiled.
pub(crate) fn code_of(module: &Body, device: Device) -> Result<Vec<u8>> {
    let language = if device == Device::Vulkan { "SPIR-V" } else { "PTX" };
    let is_wanted = |object: &gpu::Object| match device {
        Device::Vulkan => object.target(module).is::<spirv::TargetEnv>(module),
        _ => object.format(module) == gpu::CompilationTarget::Assembly,
    };
    let binaries: Vec<gpu::Binary> = Module::block(module).ops(module).filter_map(|op| op.cast(module)).collect();
    match binaries[..] {
        [] => Err(error!("the program has no kernels")),
        [only] => match only.selected_object(module).filter(is_wanted) {
            Some(object) => Ok(object.object(module).to_vec()),
            None => Err(only
                .error(module, format!("holds no {language}"))
                .help("compile the program with its 'gpu.module' instead")),
        },
        [_, second, ..] => {
            Err(second.error(module, format!("is a second binary, but a file of {language} holds only one")))
        }
    }
}

/// The passes that finish the SPIR-V of a module that has some already, or that says which target it is for.
pub(crate) fn own_spirv_passes(module: &mut Body) -> Option<&'static str> {
    let bodies = module.bodies();
    if let Some(triple) = bodies.iter().find_map(|ir| Some(ir.root().cast::<spirv::Module>(ir)?.vce_triple(ir))) {
        return Some(if triple.is_some() { "" } else { "spirv-lower-abi-attrs,spirv-update-vce" });
    }
    let kernels = bodies.iter().find(|ir| ir.root().is::<gpu::Module>(ir))?;
    let listed = gpu::Module::wrap(kernels.root()).targets(kernels).into_iter().flatten();
    let named = [*kernels, &*module].into_iter().filter_map(|ir| ir.root().attr(ir, spirv::TARGET_ENV));
    let target = listed.chain(named).find(|target| target.is::<spirv::TargetEnv>(kernels))?;
    // The merged kernels have no target of their own.
    module.root().set_attr(module, spirv::TARGET_ENV, target);
    Some("terrace-merge-gpu-modules,convert-gpu-to-spirv,spirv-lower-abi-attrs,spirv-update-vce")
}
