//! The ops of the tensor cores. Each lane of a warp holds a fragment of each matrix.

use super::ops::SharedPointer;
use super::{DIALECT, syntax, verify};
use crate::dialect::PtrType;
use terrace_ir::prelude::*;

dialect! {
    extend nvvm;

    /// The place of a matrix in `a * b + c`.
    enum MMAFrag("mma_frag") [a, b, c] { storage i32 }
    /// Whether the elements of a row or of a column are next to each other.
    enum MMALayout("mma_layout") [row, col] { storage i32 }
    /// The elements of a matrix.
    enum MMATypes("mma_type") [
        f16, f32, tf32, u8, s8, s32, b1, u4, s4, bf16, f64, e4m3, e5m2, e3m2, e2m3, e2m1,
    ] { storage i32 }
    /// How matrices of bits are multiplied.
    enum MMAB1Op("mma_b1op") [none, xor_popc, and_popc] { storage i32 }
    /// What becomes of a sum of integers that is too large.
    enum MMAIntOverflow("mma_int_overflow") [wrapped, satfinite] { storage i32 }
    /// The elements that `nvvm.ldmatrix` reads.
    enum LdStMatrixEltType("ld_st_matrix_elt_type") [
        b16, b8, "b8x16.b6x16_p32" as PaddedB6, "b8x16.b4x16_p64" as PaddedB4,
    ] { storage i32 }

    /// The rows, columns and depth of a product.
    attr MMAShape("shape") { params { m: I32, n: I32, k: I32 } format "`<` struct(params) `>`" }
    /// The rows and columns of a matrix that `nvvm.ldmatrix` reads.
    attr LdStMatrixShape("ld_st_matrix_shape") { params { m: I32, n: I32 } format "`<` struct(params) `>`" }

    family Tiled { attrs { m: I32, n: I32, k: I32 } }

    /// Reads a matrix whose rows or columns are `stride` elements apart.
    op WMMALoad("wmma.load"): Tiled (ptr: PtrType, stride: i32) -> (res: Any) {
        attrs { layout: MMALayout, eltype: MMATypes, frag: MMAFrag }
        format "$ptr `,` $stride attr-dict `:` functional-type($ptr, $res)"
        verify verify::wmma_load
    }

    /// Writes a sum, whose rows or columns go `stride` elements apart.
    op WMMAStore("wmma.store"): Tiled (ptr: PtrType, args: [Any], stride: i32) {
        attrs { layout: MMALayout, eltype: MMATypes }
        format "$ptr `,` $stride `,` $args attr-dict `:` qualified(type($ptr)) `,` type($args)"
        verify verify::wmma_store
    }

    /// `a * b + c`, from the registers of all three. `eltypeA` is that of the factors, and `eltypeB` that of the sum.
    op WMMAMma("wmma.mma"): Tiled (args: [Any]) -> (res: Any) {
        attrs { layoutA: MMALayout, layoutB: MMALayout, eltypeA: MMATypes, eltypeB: MMATypes }
        format "$args attr-dict `:` functional-type($args, $res)"
        verify verify::wmma
    }

    /// `a * b + c`, on fragments whose layout PTX documents.
    op Mma("mma.sync")(operandA: [Any], operandB: [Any], operandC: [Any]) -> (res: Any) {
        attrs {
            shape: MMAShape, b1Op: MMAB1Op?, intOverflowBehavior: MMAIntOverflow?, layoutA: MMALayout, layoutB: MMALayout,
            multiplicandAPtxType: MMATypes?, multiplicandBPtxType: MMATypes?,
        }
        parse syntax::parse_mma
        print syntax::print_mma
        verify verify::mma
    }

    /// Reads `num` small matrices from shared memory. Each lane gives the address of one row.
    op LdMatrix("ldmatrix")(ptr: SharedPointer) -> (res: Any) {
        attrs { num: I32, layout: MMALayout, shape: LdStMatrixShape, eltType: LdStMatrixEltType }
        format "$ptr attr-dict `:` functional-type($ptr, $res)"
        verify verify::load_matrices
    }
}
