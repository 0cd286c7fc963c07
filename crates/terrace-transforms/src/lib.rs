//! Passes within and between terrace's core dialects.

#![forbid(unsafe_code)]

pub mod affine;
pub mod approximate;
pub mod arith;
pub mod bufferize;
pub mod buffers;
mod checks;
pub mod complex;
pub mod control;
pub mod cpu;
mod dataflow;
mod fuse;
#[cfg(feature = "gpu")]
pub mod gpu;
mod indexing;
mod inspect;
pub mod linalg;
mod loops;
pub mod math_calls;
pub mod memref;
mod motion;
pub mod quant;
pub mod scf;
pub mod shape;
mod signedness;
mod simplify;
pub mod slots;
mod subsets;
pub mod vector;

use terrace_rewrite::Plugin;

pub static PLUGIN: Plugin = Plugin {
    dialects: &[],
    passes: &[
        // One a line, in order.
        &affine::AFFINE_EXPAND_INDEX_OPS,
        &affine::LOWER_AFFINE,
        &approximate::APPROXIMATE_MATH,
        &arith::ARITH_EMULATE_UNSUPPORTED_FLOATS,
        &arith::ARITH_EXPAND,
        &arith::EMULATE_SMALL_FLOATS,
        &arith::MATH_EXPAND_OPS,
        &buffers::BUFFER_RESULTS_TO_OUT_PARAMS,
        &checks::ADD_CHECKS,
        &complex::CONVERT_COMPLEX_TO_STANDARD,
        &bufferize::ONE_SHOT_BUFFERIZE,
        &bufferize::TERRACE_BUFFERIZE,
        &buffers::BUFFER_DEALLOCATION_PIPELINE,
        &buffers::BUFFER_HOISTING,
        &buffers::BUFFER_LOOP_HOISTING,
        &buffers::BUFFERIZATION_LOWER_DEALLOCATIONS,
        &buffers::CONVERT_BUFFERIZATION_TO_MEMREF,
        &buffers::DROP_EQUIVALENT_BUFFER_RESULTS,
        &buffers::OWNERSHIP_BASED_BUFFER_DEALLOCATION,
        &buffers::PROMOTE_BUFFERS_TO_STACK,
        &cpu::FUSE_PRODUCTS,
        &cpu::FUSE_ROWS,
        &cpu::OUTLINE_KERNELS,
        &cpu::PLAN_MEMORY,
        &cpu::TILE_CONTRACTIONS,
        &cpu::TIME_KERNELS,
        &cpu::VECTORIZE,
        &dataflow::INT_RANGE_OPTIMIZATIONS,
        &dataflow::REMOVE_DEAD_VALUES,
        &dataflow::SCCP,
        &fuse::FUSE,
        &fuse::SCALARIZE,
        &fuse::WIDEN_FACTORS,
        #[cfg(feature = "gpu")]
        &gpu::CONVERT_AFFINE_FOR_TO_GPU,
        #[cfg(feature = "gpu")]
        &gpu::CONVERT_PARALLEL_LOOPS_TO_GPU,
        #[cfg(feature = "gpu")]
        &gpu::GPU_ASYNC_REGION,
        #[cfg(feature = "gpu")]
        &gpu::GPU_DECOMPOSE_MEMREFS,
        #[cfg(feature = "gpu")]
        &gpu::GPU_KERNEL_OUTLINING,
        #[cfg(feature = "gpu")]
        &gpu::GPU_LAUNCH_SINK_INDEX_COMPUTATIONS,
        #[cfg(feature = "gpu")]
        &gpu::GPU_MAP_PARALLEL_LOOPS,
        #[cfg(feature = "gpu")]
        &gpu::MAP_TO_GPU,
        #[cfg(feature = "gpu")]
        &gpu::MERGE_GPU_MODULES,
        &inspect::PRINT_OP_STATS,
        &inspect::STRIP_DEBUGINFO,
        &inspect::VIEW_OP_GRAPH,
        &linalg::LINALG_FOLD_UNIT_EXTENT_DIMS,
        &linalg::LINALG_FUSE_ELEMENTWISE_OPS,
        &loops::AFFINE_LOOP_INVARIANT_CODE_MOTION,
        &loops::AFFINE_LOOP_NORMALIZE,
        &loops::AFFINE_LOOP_TILE,
        &loops::AFFINE_LOOP_UNROLL,
        &loops::AFFINE_SCALREP,
        &loops::SCF_FORALL_TO_FOR,
        &loops::SCF_FORALL_TO_PARALLEL,
        &loops::SCF_FOR_LOOP_CANONICALIZATION,
        &loops::SCF_FOR_LOOP_PEELING,
        &loops::SCF_FOR_TO_WHILE,
        &loops::SCF_PARALLEL_LOOP_TILING,
        &math_calls::CONVERT_MATH_TO_FUNCS,
        &math_calls::CONVERT_MATH_TO_LIBM,
        &memref::EXPAND_REALLOC,
        &memref::EXPAND_STRIDED_METADATA,
        &linalg::CONVERT_ELEMENTWISE_TO_LINALG,
        &linalg::CONVERT_LINALG_TO_AFFINE_LOOPS,
        &linalg::CONVERT_LINALG_TO_LOOPS,
        &linalg::CONVERT_LINALG_TO_PARALLEL_LOOPS,
        &linalg::CONVERT_TENSOR_TO_LINALG,
        &linalg::DECOMPOSE_LINALG,
        &linalg::LINALG_GENERALIZE_NAMED_OPS,
        &memref::MEMREF_EXPAND,
        &motion::CONTROL_FLOW_SINK,
        &motion::LOOP_INVARIANT_CODE_MOTION,
        &quant::LOWER_QUANT_OPS,
        &quant::STRIP_FUNC_QUANT_TYPES,
        &scf::CONVERT_SCF_TO_CF,
        &shape::CONVERT_SHAPE_CONSTRAINTS,
        &shape::CONVERT_SHAPE_TO_STD,
        &shape::LOWER_SHAPES,
        &shape::REMOVE_SHAPE_CONSTRAINTS,
        &shape::SHAPE_TO_SHAPE_LOWERING,
        &signedness::ERASE_SIGNEDNESS,
        &slots::MEM2REG,
        &slots::SROA,
        &subsets::ELIMINATE_EMPTY_TENSORS,
        &subsets::EMPTY_TENSOR_TO_ALLOC_TENSOR,
        &subsets::FOLD_MEMREF_ALIAS_OPS,
        &subsets::FOLD_TENSOR_SUBSET_OPS,
        &subsets::RESOLVE_RANKED_SHAPED_TYPE_RESULT_DIMS,
        &subsets::RESOLVE_SHAPED_TYPE_RESULT_DIMS,
        &simplify::SIMPLIFY,
        &vector::CONVERT_VECTOR_TO_SCF,
        &vector::LOWER_VECTOR_MASK,
        &vector::LOWER_VECTOR_MULTI_REDUCTION,
        &vector::UNROLL_VECTORS,
    ],
    lowering: &[],
};
