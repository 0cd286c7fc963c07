//! The passes that take any program to the `llvm` dialect. Between any two of them, the IR is ordinary MLIR.

use terrace_backend::Host;
use terrace_ir::{Body, Result};
use terrace_rewrite::{Pipeline, Plugin, RunOptions, quote};

/// What the automatic pipeline is to do.
pub struct Plan<'a> {
    pub plugins: &'a [&'static Plugin],
    pub entries: Entries<'a>,
    /// The user's own passes, which run first.
    pub first: Pipeline,
    /// Without this, the program is only lowered: nothing is folded, fused or tiled.
    pub optimize: bool,
    /// How many threads the work is cut up for.
    pub threads: usize,
    /// Whether each kernel is timed.
    pub profile: bool,
    /// Whether what MLIR leaves undefined fails a check instead.
    pub checks: bool,
    pub index_bits: u32,
    /// For a program that has kernels.
    pub device: Option<DevicePasses>,
}

/// The functions that are called from outside.
#[derive(Clone, Copy, PartialEq)]
pub enum Entries<'a> {
    /// The public ones, with upstream's ABI.
    Unmarked,
    One(&'a str),
    Public,
}

pub struct DevicePasses {
    /// Those that turn ops on buffers into launches, unless only the program's own kernels run on the device.
    pub mapping: Option<String>,
    /// Those that take launches to the device's code.
    pub kernels: String,
}

impl<'a> Plan<'a> {
    /// Optimizing for one thread of a 64-bit processor.
    pub fn new(plugins: &'a [&'static Plugin], entries: Entries<'a>) -> Self {
        let first = Pipeline::default();
        Self {
            plugins,
            entries,
            first,
            optimize: true,
            threads: 1,
            profile: false,
            checks: false,
            index_bits: 64,
            device: None,
        }
    }

    /// The first passes: to buffers, and from there to compiled kernels if the program has any.
    pub fn to_kernels(&self) -> Result<Pipeline> {
        let marking = match self.entries {
            Entries::Unmarked => String::new(),
            Entries::One(entry) => format!("terrace-mark-entry{{entry={}}}", quote(entry)),
            Entries::Public => "terrace-mark-entry{all-public}".into(),
        };
        let mut pipeline = Pipeline::parse(&marking, self.plugins)?;
        if !self.first.is_empty() {
            // The user's passes may have made an entry private.
            pipeline.append(self.first.clone());
            pipeline.append(Pipeline::parse(&marking, self.plugins)?);
        }
        let imports: Vec<&str> = self.plugins.iter().flat_map(|plugin| plugin.lowering).copied().collect();
        let mapping = self.device.as_ref().and_then(|device| device.mapping.as_deref());
        let (always, optimizing) = (true, self.optimize);
        let target = match mapping {
            _ if !optimizing => "none",
            None => "cpu",
            Some(_) => "gpu",
        };
        let steps = [
            (always, "symbol-dce"),
            (optimizing, "inline"),
            (always, &imports.join(",").replace("$target", target)),
            (always, "lower-quant-ops{nearest},terrace-lower-shapes"),
            (always, "terrace-erase-signedness,convert-elementwise-to-linalg,terrace-decompose-linalg"),
            (optimizing, "inline"),
            (target == "cpu", "terrace-scalarize,terrace-widen-factors,terrace-simplify"),
            (optimizing, "cse,terrace-fuse,terrace-simplify"),
            (always, "terrace-bufferize,bufferization-lower-deallocations,convert-bufferization-to-memref"),
            (self.checks, "lower-affine,terrace-add-checks"),
            (always, mapping.unwrap_or_default()),
            (always, self.device.as_ref().map_or("", |device| &device.kernels)),
        ];
        self.extend(pipeline, &steps)
    }

    /// All passes. They leave the entries marked, for `terrace-add-entry` or for the wrappers of a library.
    pub fn to_llvm(&self, host: &Host) -> Result<Pipeline> {
        let target = format!(
            "{{vector-bits={} vector-registers={} vnni={} l1-bytes={} l2-bytes={} threads={}}}",
            host.vector_bits, host.vector_registers, host.has_vnni, host.l1d_bytes, host.l2_bytes, self.threads
        );
        let (always, optimizing, recovers) = (true, self.optimize, self.entries != Entries::Unmarked);
        let steps = [
            (optimizing, &*format!("canonicalize,terrace-fuse-products{target},terrace-tile-contractions{target}")),
            (optimizing, &format!("terrace-fuse-rows{target},terrace-vectorize{target}")),
            (always, &format!("convert-linalg-to-loops,terrace-emulate-small-floats{{bf16={optimizing}}}")),
            (optimizing, &format!("terrace-approximate-math{{fma={}}},cse", host.has_fma)),
            (optimizing, &format!("terrace-outline-kernels{{places={}}}", self.profile)),
            (self.profile, "terrace-time-kernels"),
            (always, &format!("terrace-plan-memory{{arena={optimizing}}},symbol-dce")),
            (always, "convert-complex-to-standard,terrace-unroll-vectors,convert-math-to-funcs"),
            (always, "expand-realloc,expand-strided-metadata,lower-affine,convert-scf-to-cf"),
            (self.device.is_some(), "gpu-async-region,gpu-to-llvm{recoverable-asserts},terrace-link-kernels"),
            (
                always,
                &format!("convert-to-llvm{{index-bitwidth={} recoverable-asserts={recovers} full}}", self.index_bits),
            ),
            (always, "reconcile-unrealized-casts"),
            (optimizing && self.device.is_none(), "cse"),
        ];
        self.extend(self.to_kernels()?, &steps)
    }

    pub fn run(&self, pipeline: &Pipeline, module: &mut Body) -> Result<()> {
        run(pipeline, module, !self.first.is_empty())
    }

    /// Adds the passes of the steps that are wanted.
    fn extend(&self, mut pipeline: Pipeline, steps: &[(bool, &str)]) -> Result<Pipeline> {
        for (_, passes) in steps.iter().filter(|step| step.0) {
            pipeline.append(Pipeline::parse(passes, self.plugins)?);
        }
        Ok(pipeline)
    }
}

/// Our own pipeline is ours to keep right, so its passes are not verified one by one. A debug build finds the pass at fault.
pub fn run(pipeline: &Pipeline, module: &mut Body, has_users_passes: bool) -> Result<()> {
    let verify_each = cfg!(debug_assertions) || has_users_passes;
    pipeline.run_with(module, RunOptions { verify_each, ..RunOptions::default() })
}
