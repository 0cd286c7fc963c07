//! The ops that run on the device.

use super::attrs::*;
use super::{DIALECT, Launch, Module, canonicalize, syntax, verify};
use terrace_ir::function;
use terrace_ir::prelude::*;

constraints! {
    Number("an integer or a float") = |ty, cx| ty.is_int(cx) || ty.is_float(cx);
    Numbers("an integer or a float, or a fixed vector of them of rank 1") = |ty, cx| {
        Number.accepts(cx, ty) || ty.is_vector(cx) && ty.rank(cx) == 1 && !ty.is_scalable(cx) && Number.accepts(cx, ty.element(cx))
    };
    Printable("an integer, an index or a float") = |ty, cx| ty.is_index() || Number.accepts(cx, ty);
    Bytes("a memref of i8 of rank 1") = |ty, cx| RankedMemRef.accepts(cx, ty) && ty.rank(cx) == 1 && ty.element(cx) == Type::I8;
    MatrixMemory("a memref of i8, i32, f16, bf16, f32 or f64, or of vectors of them") = |ty, cx| {
        let (element, scalars) = (ty.element(cx), [Type::I8, Type::I32, Type::F16, Type::BF16, Type::F32, Type::F64]);
        RankedMemRef.accepts(cx, ty) && (!element.is_vector(cx) || element.rank(cx) == 1) && scalars.contains(&scalar_of(cx, element))
    };
}

fn matrix_element(cx: &Context, ty: Type) -> Option<Type> {
    Some(ty.cast::<MMAMatrix>(cx)?.element(cx))
}

dialect! {
    extend gpu;

    /// A function for the device. One marked `kernel` is what the host launches. After its arguments, its body may take
    /// buffers that the workgroup shares, and buffers of each thread's own.
    op Func("func") {
        attrs {
            function_type: FunctionType,
            arg_attrs: ArrayOf<Dict>?,
            res_attrs: ArrayOf<Dict>?,
            workgroup_attrib_attrs: ArrayOf<Dict>?,
            private_attrib_attrs: ArrayOf<Dict>?,
            known_block_size: Sizes?,
            known_grid_size: Sizes?,
            known_cluster_size: Sizes?,
        }
        regions { body: AtLeastOne }
        parse syntax::parse_function
        print syntax::print_function
        traits [IsolatedFromAbove, Symbol, AffineScope, AllocationScope]
        parents [Module]
        implements [function::Function]
        verify verify::function
    }

    /// Leaves a `gpu.func`, which gives these values.
    op Return("return")(operands: [Any]) {
        format "attr-dict ($operands^ `:` type($operands))?"
        traits [Pure, Terminator]
        parents [Func]
        verify verify::returned_types
    }

    /// Ends the body of a `gpu.launch`.
    op Terminator("terminator") {
        format "attr-dict"
        traits [Pure, Terminator]
        parents [Launch]
    }

    /// Ends a region, giving values to the op around it.
    op Yield("yield")(values: [Any]) {
        format "attr-dict ($values^ `:` type($values))?"
        traits [Pure, Terminator, ReturnLike]
    }

    family AlongAxis() -> (result: index) {
        attrs { dimension: Dimension, upper_bound: Index? }
        format "$dimension (`upper_bound` $upper_bound^)? attr-dict"
        traits [Pure]
        names syntax::name_with_axis
    }

    /// The place of this thread in its block.
    op ThreadId("thread_id"): AlongAxis {}
    /// The place of this block in the grid.
    op BlockId("block_id"): AlongAxis {}
    /// The place of this thread in the grid: `block_id * block_dim + thread_id`.
    op GlobalId("global_id"): AlongAxis {}
    /// The place of this cluster in the grid.
    op ClusterId("cluster_id"): AlongAxis {}
    /// The place of this block in its cluster.
    op ClusterBlockId("cluster_block_id"): AlongAxis {}
    /// How many threads a block has.
    op BlockDim("block_dim"): AlongAxis {}
    /// How many blocks the grid has.
    op GridDim("grid_dim"): AlongAxis {}
    /// How many clusters the grid has.
    op ClusterDim("cluster_dim"): AlongAxis {}
    /// How many blocks a cluster has.
    op ClusterDimBlocks("cluster_dim_blocks"): AlongAxis {}

    family SubgroupQuery() -> (result: index) {
        attrs { upper_bound: Index? }
        format "(`upper_bound` $upper_bound^)? attr-dict `:` type($result)"
        traits [Pure]
    }

    /// The place of this thread in its subgroup.
    op LaneId("lane_id"): SubgroupQuery { format "(`upper_bound` $upper_bound^)? attr-dict" }
    /// The place of this subgroup in its block.
    op SubgroupId("subgroup_id"): SubgroupQuery {}
    /// How many subgroups a block has.
    op NumSubgroups("num_subgroups"): SubgroupQuery {}
    /// How many threads a subgroup has.
    op SubgroupSize("subgroup_size"): SubgroupQuery {}

    /// The workgroup's memory whose size the launch has chosen.
    op DynamicSharedMemory("dynamic_shared_memory") -> (resultMemref: Bytes) {
        format "attr-dict `:` type($resultMemref)"
        traits [Pure]
        verify verify::dynamic_shared_memory
    }

    /// Waits for all threads of the workgroup, and makes what they have written visible to each other.
    op Barrier("barrier") {
        format "attr-dict"
        canonicalize [canonicalize::repeated_barrier]
    }

    /// Prints from the device, as C's `printf` does.
    op Printf("printf")(args: [Printable]) {
        attrs { format: Code }
        format "$format attr-dict (`,` $args^ `:` type($args))?"
        effects [write]
    }

    /// Combines a value of each thread of the workgroup, by `op` or else by its region, and gives all the outcome.
    op AllReduce("all_reduce")<T: Number>(value: T) -> (result: T) {
        attrs { op: AllReduceOperation?, uniform: Unit }
        regions { body: Any }
        format "custom<syntax::REDUCTION>($op) $value (`uniform` $uniform^)? $body attr-dict `:` functional-type(operands, results)"
        traits [IsolatedFromAbove]
        verify_regions verify::all_reduce
        fold canonicalize::mark_uniform
    }

    /// Combines a value of each lane of the subgroup, or of each cluster of lanes, and gives all the outcome.
    op SubgroupReduce("subgroup_reduce")<T: Numbers>(value: T) -> (result: T) {
        attrs { op: AllReduceOperation, uniform: Unit, cluster_size: I32?, cluster_stride: I32 = 1 }
        format "custom<syntax::REDUCTION>($op) $value (`uniform` $uniform^)?
            (`cluster` `(` `size` `=` $cluster_size^ (`,` `stride` `=` $cluster_stride^)? `)`)?
            attr-dict `:` functional-type(operands, results)"
        verify verify::subgroup_reduce
        fold canonicalize::fold_subgroup_reduce
    }

    /// The value of another of the first `width` lanes, and whether there is such a lane.
    op Shuffle("shuffle")<T: Numbers>(value: T, offset: i32, width: i32) -> (shuffleResult: T, valid: i1) {
        attrs { mode: ShuffleMode }
        format "$mode $value `,` $offset `,` $width attr-dict `:` type($value)"
        traits [NoEffects]
        names ["shuffleResult", "valid"]
    }

    /// The value of the lane `offset` further on, counting round among `width` lanes.
    op Rotate("rotate")<T: Numbers>(value: T) -> (rotateResult: T, valid: i1) {
        attrs { offset: I32, width: I32 }
        format "$value `,` $offset `,` $width attr-dict `:` type($value)"
        traits [NoEffects]
        names ["rotateResult", "valid"]
        verify verify::rotate
    }

    /// Gives the value of one lane to the whole subgroup.
    op SubgroupBroadcast("subgroup_broadcast")<T: Any>(src: T, lane: i32?) -> (result: T) {
        attrs { broadcast_type: BroadcastType }
        format "$src `,` $broadcast_type ($lane^)? attr-dict `:` type($result)"
        traits [NoEffects, Elementwise]
        verify verify::broadcast
        fold canonicalize::fold_broadcast
    }

    /// Runs its region on lane 0 alone, on whole vectors of which each lane outside has a part.
    op WarpExecuteOnLane0("warp_execute_on_lane_0")(laneid: index, args: [Any]) -> (results: [Any]) {
        attrs { warp_size: I64 }
        regions { warpRegion: One }
        terminator Yield
        parse syntax::parse_warp
        print syntax::print_warp
        traits [RecursiveEffects]
        verify_regions verify::warp
    }

    /// Reads a matrix whose rows, or with `transpose` whose columns, are `leadDimension` elements apart.
    op SubgroupMmaLoadMatrix("subgroup_mma_load_matrix")(srcMemref: MatrixMemory, indices: [index]) -> (res: MMAMatrix) {
        attrs { leadDimension: Index, transpose: Unit }
        format "$srcMemref `[` $indices `]` attr-dict `:` type($srcMemref) `->` qualified(type($res))"
        effects [read(srcMemref)]
        verify verify::load_matrix
    }

    /// Writes a matrix, whose rows, or with `transpose` whose columns, go `leadDimension` elements apart.
    op SubgroupMmaStoreMatrix("subgroup_mma_store_matrix")(src: MMAMatrix, dstMemref: MatrixMemory, indices: [index]) {
        attrs { leadDimension: Index, transpose: Unit }
        format "$src `,` $dstMemref `[` $indices `]` attr-dict `:` qualified(type($src)) `,` type($dstMemref)"
        effects [write(dstMemref)]
        verify verify::store_matrix
    }

    /// `opA * opB + opC`. The flags say which factors were loaded with `transpose`.
    op SubgroupMmaCompute("subgroup_mma_compute")<C: MMAMatrix>(opA: MMAMatrix, opB: MMAMatrix, opC: C) -> (res: C) {
        attrs { a_transpose: Unit, b_transpose: Unit }
        format "$opA `,` $opB `,` $opC attr-dict `:` qualified(type($opA)) `,` qualified(type($opB)) `->` qualified(type($res))"
        traits [NoEffects]
        verify verify::compute
    }

    /// A matrix with one value throughout.
    op SubgroupMmaConstantMatrix("subgroup_mma_constant_matrix")<M: MMAMatrix>(value: matrix_element(M)) -> (res: M) {
        format "$value attr-dict `:` qualified(type($res))"
        traits [Pure]
    }

    /// Arithmetic on each element of matrices.
    op SubgroupMmaElementwise("subgroup_mma_elementwise")(args: [MMAMatrix]) -> (res: MMAMatrix) {
        attrs { opType: MMAElementwiseOp }
        format "$opType $args attr-dict `:` functional-type($args, $res)"
        traits [Pure]
    }

    /// One of the elements of a matrix that this thread holds. Which those are is up to the device.
    op SubgroupMmaExtractThreadLocal("subgroup_mma_extract_thread_local")<M: MMAMatrix>(
        matrix: M, indices: [index]
    ) -> (res: matrix_element(M)) {
        format "$matrix `[` $indices `]` attr-dict `:` qualified(type($matrix)) `->` type($res)"
        traits [Pure]
    }

    /// A matrix with one of this thread's elements replaced.
    op SubgroupMmaInsertThreadLocal("subgroup_mma_insert_thread_local")<M: MMAMatrix>(
        value: matrix_element(M), matrix: M, indices: [index]
    ) -> (res: MMAMatrix) {
        format "$value `,` $matrix `[` $indices `]` attr-dict `:` type($value) `,` qualified(type($matrix)) `->` qualified(type($res))"
        traits [Pure]
    }
}
