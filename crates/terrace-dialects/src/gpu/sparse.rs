//! Sparse matrices, as a vendor's library holds and multiplies them.

use super::{AsyncToken, Asynchronous, DIALECT, syntax};
use terrace_ir::prelude::*;

dialect! {
    extend gpu;

    /// The library's description of a dense vector or matrix.
    type DnTensor("sparse.dntensor_handle") {}
    /// The library's description of a sparse matrix.
    type SpMat("sparse.spmat_handle") {}
    /// The library's state for one product of two sparse matrices.
    type SpGEMMState("sparse.spgemmop_handle") {}

    /// How a factor is read.
    enum TransposeMode("mat_transpose_mode") [NON_TRANSPOSE, TRANSPOSE, CONJUGATE_TRANSPOSE] { storage i32 format "$value" }
    /// Whether a matrix is cut down to two elements in four, and then checked.
    enum PruneFlag("prune_2to4_spmat_flag") [NONE, PRUNE_ONLY, PRUNE_AND_CHECK] { storage i32 format "$value" }
    /// A step of a product of two sparse matrices.
    enum SpGEMMStep("spgemm_work_estimation_or_compute_kind") [WORK_ESTIMATION, COMPUTE] { storage i32 format "$value" }

    family Library { extensions [Asynchronous] }

    family MakesMatrix { names ["spmat", "asyncToken"] }

    family OneMode { attrs { modeA: TransposeMode = TransposeMode::NonTranspose, computeType: TypeAttr } }

    family TwoModes {
        attrs {
            modeA: TransposeMode = TransposeMode::NonTranspose,
            modeB: TransposeMode = TransposeMode::NonTranspose,
            computeType: TypeAttr,
        }
    }

    /// Describes a buffer as a dense vector or matrix.
    op CreateDnTensor("create_dn_tensor"): Library (
        asyncDependencies: [AsyncToken], memref: RankedMemRef, dims: [index]
    ) -> (dnTensor: exactly(DnTensor::new), asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $memref `,` $dims attr-dict `:` type($dims) `into` type($memref)"
        names ["dnTensor", "asyncToken"]
    }

    /// Frees the description of a dense vector or matrix.
    op DestroyDnTensor("destroy_dn_tensor"): Library (
        asyncDependencies: [AsyncToken], dnTensor: exactly(DnTensor::new)
    ) -> (asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $dnTensor attr-dict"
    }

    /// A matrix from lists of rows, columns and values.
    op CreateCoo("create_coo"): Library + MakesMatrix (
        asyncDependencies: [AsyncToken], rows: index, cols: index, nnz: index,
        rowIdxs: RankedMemRef, colIdxs: RankedMemRef, values: RankedMemRef
    ) -> (spmat: exactly(SpMat::new), asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $rows `,` $cols `,` $nnz `,` $rowIdxs `,` $colIdxs `,` $values attr-dict
            `:` type($rowIdxs) `,` type($colIdxs) `,` type($values)"
    }

    /// A matrix from a list of pairs of a row and a column, and one of values.
    op CreateCooAoS("create_coo_aos"): Library + MakesMatrix (
        asyncDependencies: [AsyncToken], rows: index, cols: index, nnz: index, idxs: RankedMemRef, values: RankedMemRef
    ) -> (spmat: exactly(SpMat::new), asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $rows `,` $cols `,` $nnz `,` $idxs `,` $values attr-dict `:` type($idxs) `,` type($values)"
    }

    /// A matrix of compressed rows.
    op CreateCsr("create_csr"): Library + MakesMatrix (
        asyncDependencies: [AsyncToken], rows: index, cols: index, nnz: index,
        rowPos: RankedMemRef, colIdxs: RankedMemRef, values: RankedMemRef
    ) -> (spmat: exactly(SpMat::new), asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $rows `,` $cols `,` $nnz `,` $rowPos `,` $colIdxs `,` $values attr-dict
            `:` type($rowPos) `,` type($colIdxs) `,` type($values)"
    }

    /// A matrix of compressed columns.
    op CreateCsc("create_csc"): Library + MakesMatrix (
        asyncDependencies: [AsyncToken], rows: index, cols: index, nnz: index,
        colPos: RankedMemRef, rowIdxs: RankedMemRef, values: RankedMemRef
    ) -> (spmat: exactly(SpMat::new), asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $rows `,` $cols `,` $nnz `,` $colPos `,` $rowIdxs `,` $values attr-dict
            `:` type($colPos) `,` type($rowIdxs) `,` type($values)"
    }

    /// A matrix of compressed rows of dense blocks.
    op CreateBsr("create_bsr"): Library + MakesMatrix (
        asyncDependencies: [AsyncToken], brows: index, bcols: index, bnnz: index, rBlockSize: index, cBlockSize: index,
        bRowPos: RankedMemRef, bColIdxs: RankedMemRef, values: RankedMemRef
    ) -> (spmat: exactly(SpMat::new), asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $brows `,` $bcols `,` $bnnz `,` $rBlockSize `,` $cBlockSize `,` $bRowPos `,`
            $bColIdxs `,` $values attr-dict `:` type($bRowPos) `,` type($bColIdxs) `,` type($values)"
    }

    /// A matrix in which two of every four elements are zero.
    op Create2To4SpMat("create_2to4_spmat"): Library (
        asyncDependencies: [AsyncToken], rows: index, cols: index, memref: RankedMemRef
    ) -> (spMat: exactly(SpMat::new), asyncToken: AsyncToken?) {
        attrs { pruneFlag: PruneFlag = PruneFlag::PruneAndCheck }
        format "custom<syntax::ASYNC>() `{` $pruneFlag `}` $rows `,` $cols `,` $memref attr-dict `:` type($memref)"
        names ["spMat", "asyncToken"]
    }

    /// Frees the description of a sparse matrix.
    op DestroySpMat("destroy_sp_mat"): Library (asyncDependencies: [AsyncToken], spmat: exactly(SpMat::new)) -> (asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $spmat attr-dict"
    }

    /// The rows and columns of a sparse matrix, and how many elements it stores.
    op SpMatGetSize("spmat_get_size"): Library (
        asyncDependencies: [AsyncToken], spmat: exactly(SpMat::new)
    ) -> (rows: index, cols: index, nnz: index, asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $spmat attr-dict"
        names ["rows", "cols", "nnz", "asyncToken"]
    }

    /// Gives a matrix of compressed rows other buffers.
    op SetCsrPointers("set_csr_pointers"): Library (
        asyncDependencies: [AsyncToken], spmat: exactly(SpMat::new), positions: RankedMemRef, coordinates: RankedMemRef, values: RankedMemRef
    ) -> (asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $spmat `,` $positions `,` $coordinates `,` $values attr-dict
            `:` type($positions) `,` type($coordinates) `,` type($values)"
    }

    /// The bytes of scratch memory that a `gpu.spmv` needs.
    op SpMVBufferSize("spmv_buffer_size"): Library + OneMode (
        asyncDependencies: [AsyncToken], spmatA: exactly(SpMat::new), dnX: exactly(DnTensor::new), dnY: exactly(DnTensor::new)
    ) -> (bufferSz: index, asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $spmatA (`{` $modeA^ `}`)? `,` $dnX `,` $dnY attr-dict `into` $computeType"
        names ["bufferSz", "asyncToken"]
    }

    /// Multiplies a sparse matrix with a dense vector.
    op SpMV("spmv"): Library + OneMode (
        asyncDependencies: [AsyncToken], spmatA: exactly(SpMat::new), dnX: exactly(DnTensor::new), dnY: exactly(DnTensor::new), buffer: RankedMemRef
    ) -> (asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $spmatA (`{` $modeA^ `}`)? `,` $dnX `,` $dnY `,` $buffer attr-dict
            `:` type($buffer) `into` $computeType"
    }

    /// The bytes of each scratch buffer that a `gpu.spmm` needs.
    op SpMMBufferSize("spmm_buffer_size"): Library + TwoModes (
        asyncDependencies: [AsyncToken], spmatA: exactly(SpMat::new), dnmatB: exactly(DnTensor::new), dnmatC: exactly(DnTensor::new)
    ) -> (bufferSzs: [index], asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $spmatA (`{` $modeA^ `}`)? `,` $dnmatB (`{` $modeB^ `}`)? `,` $dnmatC attr-dict
            `:` type($bufferSzs) `into` $computeType"
        names ["bufferSzs", "asyncToken"]
    }

    /// Multiplies a sparse matrix with a dense one.
    op SpMM("spmm"): Library + TwoModes (
        asyncDependencies: [AsyncToken], spmatA: exactly(SpMat::new), dnmatB: exactly(DnTensor::new), dnmatC: exactly(DnTensor::new), buffers: [RankedMemRef]
    ) -> (asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $spmatA (`{` $modeA^ `}`)? `,` $dnmatB (`{` $modeB^ `}`)? `,` $dnmatC `,` $buffers
            attr-dict `:` type($buffers) `into` $computeType"
    }

    /// The bytes of scratch memory that a `gpu.sddmm` needs.
    op SDDMMBufferSize("sddmm_buffer_size"): Library + TwoModes (
        asyncDependencies: [AsyncToken], dnmatA: exactly(DnTensor::new), dnmatB: exactly(DnTensor::new), spmatC: exactly(SpMat::new)
    ) -> (bufferSz: index, asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $dnmatA (`{` $modeA^ `}`)? `,` $dnmatB (`{` $modeB^ `}`)? `,` $spmatC attr-dict
            `into` $computeType"
        names ["bufferSz", "asyncToken"]
    }

    /// Multiplies two dense matrices, at just the places that a sparse one stores.
    op SDDMM("sddmm"): Library + TwoModes (
        asyncDependencies: [AsyncToken], dnmatA: exactly(DnTensor::new), dnmatB: exactly(DnTensor::new), spmatC: exactly(SpMat::new), buffer: RankedMemRef
    ) -> (asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $dnmatA (`{` $modeA^ `}`)? `,` $dnmatB (`{` $modeB^ `}`)? `,` $spmatC `,` $buffer
            attr-dict `:` type($buffer) `into` $computeType"
    }

    /// Begins a product of two sparse matrices.
    op SpGEMMCreateDescr("spgemm_create_descr"): Library (
        asyncDependencies: [AsyncToken]
    ) -> (desc: exactly(SpGEMMState::new), asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() attr-dict"
        names ["desc", "asyncToken"]
    }

    /// Frees the state of a product of two sparse matrices.
    op SpGEMMDestroyDescr("spgemm_destroy_descr"): Library (
        asyncDependencies: [AsyncToken], desc: exactly(SpGEMMState::new)
    ) -> (asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $desc attr-dict"
    }

    /// Takes one step of a product of two sparse matrices, and gives the bytes of scratch memory that it needs.
    op SpGEMMWorkEstimationOrCompute("spgemm_work_estimation_or_compute"): Library + TwoModes (
        asyncDependencies: [AsyncToken], desc: exactly(SpGEMMState::new), spmatA: exactly(SpMat::new), spmatB: exactly(SpMat::new), spmatC: exactly(SpMat::new),
        bufferSz: index, buffer: RankedMemRef
    ) -> (bufferSzNew: index, asyncToken: AsyncToken?) {
        attrs { kind: SpGEMMStep }
        format "custom<syntax::ASYNC>() `{` $kind `}` $spmatA (`{` $modeA^ `}`)? `,` $spmatB (`{` $modeB^ `}`)? `,` $spmatC `,`
            $desc `,` $bufferSz `,` $buffer attr-dict `:` $computeType `into` type($buffer)"
        names ["bufferSzNew", "asyncToken"]
    }

    /// Copies a finished product of two sparse matrices into `spmatC`.
    op SpGEMMCopy("spgemm_copy"): Library + TwoModes (
        asyncDependencies: [AsyncToken], desc: exactly(SpGEMMState::new), spmatA: exactly(SpMat::new), spmatB: exactly(SpMat::new), spmatC: exactly(SpMat::new)
    ) -> (asyncToken: AsyncToken?) {
        format "custom<syntax::ASYNC>() $spmatA (`{` $modeA^ `}`)? `,` $spmatB (`{` $modeB^ `}`)? `,` $spmatC `,` $desc
            attr-dict `:` $computeType"
    }
}
