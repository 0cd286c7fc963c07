//! The passes that compile kernels. They are here, as a target may need libLLVM.

use rayon::prelude::*;
use terrace_dialects::gpu::{self, CodeRequest, CompilationTarget, SelectObject, Serialization, Target};
use terrace_ir::builtin::Module;
use terrace_ir::prelude::*;
use terrace_rewrite::{OptionValue, PassContext, Plugin, choices, pass, pipeline, quote};

use crate::llvm::compile_for_device;

pub static PLUGIN: Plugin =
    Plugin { dialects: &[], passes: &[&GPU_LOWER_TO_NVVM_PIPELINE, &GPU_MODULE_TO_BINARY], lowering: &[] };

choices! {
    enum Format {
        Llvm = "llvm",
        Offloading = "offloading",
        Isa = "isa",
        Assembly = "assembly",
        Bin = "bin",
        Binary = "binary",
        Fatbin = "fatbin",
        Fatbinary = "fatbinary",
    }
}

pass! {
    /// Turns each `gpu.module` into a `gpu.binary`, which has an object for each of its targets.
    static GPU_MODULE_TO_BINARY = "gpu-module-to-binary" on "builtin.module", options {
        /// How far to compile. For NVIDIA: llvm is bitcode, isa is PTX, bin is a cubin, and a fatbin has the last two.
        format: Format = Format::Fatbin,
        /// The folder of the vendor's tools, which is tried before PATH and CUDA_HOME.
        toolkit: String,
        /// Files of bitcode to link with.
        libraries as "l": Vec<String>,
        /// Flags for the vendor's tools.
        opts: String,
        /// Accepted, as MLIR has it: a binary is always an ordinary constant.
        _section: String,
    }, to_binaries
}

pipeline! {
    /// Takes `gpu.launch`, kernels and the host's code to the llvm dialect, and the kernels on to a binary for NVIDIA's GPUs.
    static GPU_LOWER_TO_NVVM_PIPELINE = "gpu-lower-to-nvvm-pipeline", options NvvmOptions {
        /// The chip, such as sm_86.
        cubin_chip: String = "sm_50".into(),
        /// The version of PTX, such as +ptx71. By default it is the first that has the chip and the kernels' ops.
        cubin_features: String,
        /// As the `format` of `gpu-module-to-binary`.
        cubin_format: Format = Format::Fatbin,
        /// The target's triple.
        cubin_triple: String = "nvptx64-nvidia-cuda".into(),
        /// How hard to optimize, from 0 to 3.
        opt_level: u32 = 2,
        /// The bits of an index.
        index_bitwidth: u32 = 64,
        /// Pass each memref to the host's functions as just its pointer.
        host_bare_ptr_calling_convention: bool,
        /// Pass each memref to kernels as just its pointer.
        kernel_bare_ptr_calling_convention: bool,
        /// Flags for ptxas.
        ptxas_cmd_options: String,
        /// Accepted, as MLIR has it: nothing is ever rolled back.
        _allow_pattern_rollback: bool = true,
    }, nvvm_passes
}

fn nvvm_passes(options: &NvvmOptions) -> String {
    let [triple, chip, features, flags] =
        [&options.cubin_triple, &options.cubin_chip, &options.cubin_features, &options.ptxas_cmd_options]
            .map(|it| quote(it));
    let (level, index, format) = (options.opt_level, options.index_bitwidth, options.cubin_format.show());
    let (on_host, on_device) = (options.host_bare_ptr_calling_convention, options.kernel_bare_ptr_calling_convention);
    format!(
        "gpu-kernel-outlining,convert-vector-to-scf,expand-strided-metadata,lower-affine,convert-scf-to-cf,\
         nvvm-attach-target{{triple={triple} chip={chip} features={features} O={level} ptxas-cmd-options={flags}}},\
         canonicalize,cse,convert-gpu-to-nvvm{{index-bitwidth={index} use-bare-ptr-memref-call-conv={on_device}}},\
         gpu-to-llvm{{index-bitwidth={index} use-bare-pointers-for-host={on_host} use-bare-pointers-for-kernels={on_device}}},\
         reconcile-unrealized-casts,gpu-module-to-binary{{format={format}}},canonicalize,cse"
    )
}

fn with_llvm(request: &CodeRequest, format: CompilationTarget) -> Result<Vec<u8>> {
    let read = |path: &std::path::PathBuf| {
        std::fs::read(path).map_err(|cause| error!("cannot read '{}': {cause}", path.display()))
    };
    let libraries = request.libraries.iter().map(read).collect::<Result<_>>()?;
    compile_for_device(request, libraries, format == CompilationTarget::Offload).map_err(|cause| error!("{cause}"))
}

fn objects(module: &Body, how: &Serialization) -> Result<Vec<gpu::Object>> {
    let op = gpu::Module::wrap(module.root());
    let targets =
        op.targets(module).ok_or_else(|| op.error(module, "has no target").help("run --nvvm-attach-target first"))?;
    let serialize = |target: Attr| match target.interface::<dyn Target>(module) {
        Some(target) => target.serialize(module, how),
        None => Err(error!("there is no dialect that compiles for {}", target.show(module))),
    };
    targets.into_iter().map(serialize).collect::<Result<_>>().map_err(|error| error.at(op.loc(module)))
}

fn to_binaries(pass: &mut PassContext, options: &Options) -> Result<()> {
    let format = match options.format {
        Format::Llvm | Format::Offloading => CompilationTarget::Offload,
        Format::Isa | Format::Assembly => CompilationTarget::Assembly,
        Format::Bin | Format::Binary => CompilationTarget::Bin,
        Format::Fatbin | Format::Fatbinary => CompilationTarget::Fatbin,
    };
    let (toolkit, libraries, llvm) = (&*options.toolkit, &options.libraries, &|it: &CodeRequest| with_llvm(it, format));
    let (how, ir) = (Serialization { format, toolkit, libraries, tool_options: &options.opts, llvm }, &*pass.ir);
    let modules: Vec<gpu::Module> = Module::block(ir).ops(ir).filter_map(|op| op.cast(ir)).collect();
    let compiled: Vec<_> = modules.par_iter().map(|module| objects(module.home(ir).0, &how)).collect();
    for (module, objects) in modules.into_iter().zip(compiled) {
        let b = &mut Builder::before(pass.cx, pass.ir, *module);
        let (name, handler) = (module.sym_name(b), module.offloading_handler(b).unwrap_or(SelectObject::new(b, None)));
        gpu::Binary::build(b, name, objects?).set_offloading_handler(b, handler);
        module.erase(b);
    }
    Ok(())
}
