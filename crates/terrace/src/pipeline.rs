//! The automatic pipeline: the passes that take any program to the `llvm` dialect. Between any two of them, the IR is
//! ordinary MLIR.

use crate::program::entry_function;
use crate::{CompileOptions, Compiler, Device};
use terrace_backend::Host;
use terrace_ir::{Body, Result, error};
use terrace_rewrite::{Pipeline, quote};

/// How far the automatic pipeline goes.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Stage {
    /// Fused linalg on tensors
    Linalg,
    /// Loops of vector code on buffers
    Loops,
    /// The llvm dialect; if the program has an entry, in the runtime's calling convention
    Llvm,
}

impl Compiler {
    /// The automatic pipeline for this machine, up to a stage. Before the last, it keeps every public function.
    pub(crate) fn pipeline_as_far_as(&self, stage: Stage, module: &Body) -> Result<Pipeline> {
        let (options, host) = (CompileOptions::default(), Host::for_cpu(None).map_err(|cause| error!("{cause}"))?);
        let entry = entry_function(module, &options).ok().filter(|_| stage == Stage::Llvm).map(|(_, name)| name);
        let mut pipeline = self.automatic_pipeline(entry, &host, options.uses_gpu(module), &options)?;
        match stage {
            Stage::Linalg => pipeline.cut_before("terrace-bufferize"),
            Stage::Loops => pipeline.cut_before("terrace-emulate-small-floats"),
            Stage::Llvm => {}
        }
        Ok(pipeline)
    }

    /// The first passes: to buffers, and from there to compiled kernels if the program uses a GPU.
    pub(crate) fn pipeline_to_kernels(
        &self,
        entry: Option<&str>,
        uses_gpu: bool,
        options: &CompileOptions,
    ) -> Result<Pipeline> {
        let marking = entry.map(|entry| format!("terrace-mark-entry{{entry={}}}", quote(entry)));
        let mut pipeline = marking.map(|text| self.pipeline(&text)).transpose()?.unwrap_or_default();
        pipeline.append(options.first.clone());
        let imports: Vec<&str> = self.plugins().iter().flat_map(|plugin| plugin.lowering).copied().collect();
        let (always, optimizing) = (true, options.optimize);
        let for_cpu = optimizing && options.device == Device::Cpu;
        let target = if for_cpu {
            "cpu"
        } else if optimizing {
            "gpu"
        } else {
            "none"
        };
        let steps = [
            (always, "symbol-dce"),
            (optimizing, "inline"),
            (always, &imports.join(",").replace("$target", target)),
            (always, "lower-quant-ops{nearest},terrace-lower-shapes"),
            (always, "terrace-erase-signedness,convert-elementwise-to-linalg,terrace-decompose-linalg"),
            (optimizing, "inline"),
            (for_cpu, "terrace-scalarize,terrace-widen-factors,terrace-simplify"),
            (optimizing, "cse,terrace-fuse,terrace-simplify"),
            (always, "terrace-bufferize,bufferization-lower-deallocations,convert-bufferization-to-memref"),
            (options.device != Device::Cpu, &options.mapping_passes()),
            (uses_gpu, &options.kernel_passes()),
        ];
        self.extend(pipeline, &steps)
    }

    /// The passes that make `entry` callable on `host`.
    pub(crate) fn automatic_pipeline(
        &self,
        entry: Option<&str>,
        host: &Host,
        uses_gpu: bool,
        options: &CompileOptions,
    ) -> Result<Pipeline> {
        let target = format!(
            "{{vector-bits={} vector-registers={} vnni={} l1-bytes={} l2-bytes={} threads={}}}",
            host.vector_bits, host.vector_registers, host.has_vnni, host.l1d_bytes, host.l2_bytes, options.threads
        );
        let (always, optimizing) = (true, options.optimize);
        let steps = [
            (optimizing, &*format!("canonicalize,terrace-fuse-products{target},terrace-tile-contractions{target}")),
            (optimizing, &format!("terrace-fuse-rows{target},terrace-vectorize{target}")),
            (always, &format!("convert-linalg-to-loops,terrace-emulate-small-floats{{bf16={optimizing}}}")),
            (optimizing, &format!("terrace-approximate-math{{fma={}}},cse", host.has_fma)),
            (optimizing, &format!("terrace-outline-kernels{{places={}}}", options.profile)),
            (options.profile, "terrace-time-kernels"),
            (always, &format!("terrace-plan-memory{{arena={optimizing}}},symbol-dce")),
            (always, "convert-complex-to-standard,terrace-unroll-vectors,convert-math-to-funcs"),
            (always, "expand-realloc,expand-strided-metadata,lower-affine,convert-scf-to-cf"),
            (uses_gpu, "gpu-async-region,gpu-to-llvm{recoverable-asserts},terrace-link-kernels"),
            (
                always,
                &format!("convert-to-llvm{{recoverable-asserts={} full}},reconcile-unrealized-casts", entry.is_some()),
            ),
            (entry.is_some(), "terrace-add-entry"),
        ];
        self.extend(self.pipeline_to_kernels(entry, uses_gpu, options)?, &steps)
    }

    /// Adds the passes of the steps that are wanted.
    fn extend(&self, mut pipeline: Pipeline, steps: &[(bool, &str)]) -> Result<Pipeline> {
        for (_, passes) in steps.iter().filter(|step| step.0) {
            pipeline.append(self.pipeline(passes)?);
        }
        Ok(pipeline)
    }
}
