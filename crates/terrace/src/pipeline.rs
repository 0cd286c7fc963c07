//! The automatic pipeline: the passes that take any program to the `llvm` dialect. Between any two of them, the IR is
//! ordinary MLIR.

use crate::{CompileOptions, Compiler};
use terrace_backend::Host;
use terrace_ir::Result;
use terrace_rewrite::{Pipeline, quote};

impl Compiler {
    /// The passes that make `entry` callable on `host`.
    pub(crate) fn automatic_pipeline(&self, entry: &str, host: &Host, options: &CompileOptions) -> Result<Pipeline> {
        let mut pipeline = self.pipeline(&format!("terrace-mark-entry{{entry={}}}", quote(entry)))?;
        pipeline.append(options.first.clone());
        let target = format!(
            "{{vector-bits={} vector-registers={} l1-bytes={} l2-bytes={} threads={}}}",
            host.vector_bits, host.vector_registers, host.l1d_bytes, host.l2_bytes, options.threads
        );
        let imports: Vec<&str> = self.plugins().iter().flat_map(|plugin| plugin.lowering).copied().collect();
        let (always, optimizing) = (true, options.optimize);
        let steps = [
            (always, "symbol-dce"),
            (optimizing, "inline"),
            (always, &imports.join(",")),
            (always, "lower-quant-ops{nearest},terrace-lower-shapes"),
            (always, "terrace-erase-signedness,convert-elementwise-to-linalg,terrace-decompose-linalg"),
            (optimizing, "inline,cse,terrace-fuse,canonicalize"),
            (always, "terrace-bufferize,bufferization-lower-deallocations,convert-bufferization-to-memref"),
            (optimizing, &format!("canonicalize,terrace-tile-contractions{target}")),
            (optimizing, &format!("terrace-fuse-rows{target},terrace-vectorize{target}")),
            (always, "convert-linalg-to-loops,terrace-emulate-small-floats"),
            (optimizing, &format!("terrace-approximate-math{{fma={}}},cse,terrace-outline-kernels", host.has_fma)),
            (always, &format!("terrace-plan-memory{{arena={optimizing}}},symbol-dce")),
            (always, "convert-complex-to-standard,terrace-unroll-vectors,convert-math-to-funcs"),
            (always, "expand-realloc,expand-strided-metadata,lower-affine,convert-scf-to-cf"),
            (always, "convert-to-llvm{recoverable-asserts full},reconcile-unrealized-casts,terrace-add-entry"),
        ];
        for (_, passes) in steps.into_iter().filter(|step| step.0) {
            pipeline.append(self.pipeline(passes)?);
        }
        Ok(pipeline)
    }
}
