//! What to say of a pass that upstream has, or had, and terrace has not.

use terrace_ir::{Diagnostic, error};

/// Passes that MLIR once had, and what does their job now.
const REMOVED: &[(&str, &str)] = &[
    ("arith-bufferize", "one-shot-bufferize"),
    ("convert-launch-func-to-cuda", "gpu-to-llvm"),
    ("convert-linalg-to-llvm", "convert-linalg-to-loops"),
    ("convert-memref-to-llvm", "finalize-memref-to-llvm"),
    ("convert-scf-to-std", "convert-scf-to-cf"),
    ("convert-std-to-llvm", "convert-func-to-llvm"),
    ("convert-std-to-spirv", "convert-func-to-spirv"),
    ("buffer-deallocation", "buffer-deallocation-pipeline"),
    ("finalizing-bufferize", "one-shot-bufferize"),
    ("fold-memref-subview-ops", "fold-memref-alias-ops"),
    ("for-loop-canonicalization", "scf-for-loop-canonicalization"),
    ("for-loop-peeling", "scf-for-loop-peeling"),
    ("func-bufferize", "one-shot-bufferize=bufferize-function-boundaries"),
    ("gpu-lower-to-nvvm", "gpu-lower-to-nvvm-pipeline"),
    ("gpu-to-cubin", "nvvm-attach-target and then gpu-module-to-binary"),
    ("linalg-bufferize", "one-shot-bufferize"),
    ("linalg-fusion-for-tensor-ops", "linalg-fuse-elementwise-ops"),
    ("linalg-init-tensor-to-alloc-tensor", "empty-tensor-to-alloc-tensor"),
    ("memref-dataflow-opt", "affine-scalrep"),
    ("parallel-loop-tiling", "scf-parallel-loop-tiling"),
    ("scf-bufferize", "one-shot-bufferize"),
    ("simplify-extract-strided-metadata", "expand-strided-metadata"),
    ("std-bufferize", "one-shot-bufferize"),
    ("std-expand", "arith-expand and memref-expand"),
    ("tensor-bufferize", "one-shot-bufferize"),
    ("tensor-constant-bufferize", "one-shot-bufferize"),
    ("test-gpu-to-cubin", "nvvm-attach-target and then gpu-module-to-binary"),
    ("test-lower-to-nvvm", "gpu-lower-to-nvvm-pipeline"),
    ("tosa-to-standard", "tosa-to-arith and tosa-to-tensor"),
    ("vector-bufferize", "one-shot-bufferize"),
];

/// The names of the passes of MLIR 22, but for those that only test it.
const UPSTREAM: &str = include_str!("upstream.txt");

/// The error for a pass that none of the plugins has, if upstream knows its name.
pub fn absent(name: &str) -> Option<Diagnostic> {
    if let Some((_, successor)) = REMOVED.iter().find(|entry| entry.0 == name) {
        return Some(error!("the pass '{name}' is no longer part of MLIR: use {successor}"));
    }
    if name.starts_with("test-") {
        return Some(error!("terrace has none of the passes that test MLIR itself, such as '{name}'"));
    }
    UPSTREAM
        .split_whitespace()
        .any(|known| known == name)
        .then(|| error!("MLIR 22 has the pass '{name}', but terrace does not"))
}
