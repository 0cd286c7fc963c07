//! Composites, and the products of vectors and matrices.

use crate::dialect::*;
use terrace_ir::prelude::*;

dialect! {
    extend spirv;

    /// A composite of the given members. A vector can also be made of shorter ones.
    op CompositeConstruct("CompositeConstruct")(constituents: [Spirv]) -> (result: Composite) {
        format "$constituents attr-dict `:` `(` type(operands) `)` `->` type($result)"
        traits [Pure]
        verify verify::composites::construct
    }

    /// The member of nested composites that constant indices lead to.
    op CompositeExtract("CompositeExtract")(composite: Composite) -> (component: Spirv) {
        attrs { indices: ArrayOf<I32> }
        format "$composite `` $indices attr-dict `:` type($composite)"
        traits [Pure]
        infer verify::composites::extracted
        fold fold::extract
        extensions [InSpecConstant]
    }

    /// A copy of a composite with one member replaced.
    op CompositeInsert("CompositeInsert")<T: Composite>(object: Spirv, composite: T) -> (result: T) {
        attrs { indices: ArrayOf<I32> }
        format "$object `,` $composite `` $indices attr-dict `:` type($object) `into` type($composite)"
        traits [Pure]
        verify verify::composites::insert
        extensions [InSpecConstant]
    }

    /// The element at an index that is known only at run time.
    op VectorExtractDynamic("VectorExtractDynamic")<T: Vector>(vector: T, index: Integer) -> (result: element(T)) {
        format "$vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)"
        traits [Pure]
    }

    /// A copy of a vector with the element at such an index replaced.
    op VectorInsertDynamic("VectorInsertDynamic")
        <T: Vector>(vector: T, component: element(T), index: Integer) -> (result: T) {
        format "$component `,` $vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)"
        traits [Pure]
    }

    /// Picks elements from two vectors laid end to end; -1 picks none.
    op VectorShuffle("VectorShuffle")(vector1: Vector, vector2: Vector) -> (result: Vector) {
        attrs { components: ArrayOf<I32> }
        format "attr-dict $components $vector1 `,` $vector2 `:` type($vector1) `,` type($vector2) `->` type($result)"
        traits [Pure, SameElementType]
        verify verify::composites::shuffle
    }

    /// Scales a vector.
    op VectorTimesScalar("VectorTimesScalar")<T: ShortRealVector>(vector: T, scalar: element(T)) -> (result: T) {
        format "operands attr-dict `:` `(` type(operands) `)` `->` type($result)"
        traits [Pure]
    }

    /// Scales a matrix.
    op MatrixTimesScalar("MatrixTimesScalar")<T: RealMatrix>(matrix: T, scalar: Real) -> (result: T) {
        format "operands attr-dict `:` type($matrix) `,` type($scalar)"
        traits [Pure]
        verify verify::composites::scaled
    }

    family Product { format "operands attr-dict `:` type(operands) `->` type($result)" traits [Pure] }
    family MatrixProduct: Product { verify verify::composites::product }

    /// The product of two matrices.
    op MatrixTimesMatrix("MatrixTimesMatrix"): MatrixProduct
        (leftmatrix: Matrix, rightmatrix: Matrix) -> (result: Matrix);
    /// A matrix times a column.
    op MatrixTimesVector("MatrixTimesVector"): MatrixProduct
        (matrix: Matrix, vector: RealVector) -> (result: RealVector);
    /// A row times a matrix.
    op VectorTimesMatrix("VectorTimesMatrix"): MatrixProduct
        (vector: RealVector, matrix: Matrix) -> (result: RealVector);
    /// Swaps a matrix's rows and columns.
    op Transpose("Transpose"): Product (matrix: Matrix) -> (result: Matrix) { verify verify::composites::transpose }

    /// How many elements of a cooperative matrix each invocation holds.
    op KHRCooperativeMatrixLength("KHR.CooperativeMatrixLength") -> (result: i32) {
        attrs { cooperative_matrix_type: TypeAttr }
        format "attr-dict `:` $cooperative_matrix_type"
        traits [Pure]
        verify verify::composites::cooperative_length
    }

    family CooperativeAccess {
        attrs { matrix_layout: CooperativeMatrixLayout, memory_operand: MemoryAccess?, alignment: Alignment? }
        verify verify::memory::cooperative_access
    }

    /// Reads a cooperative matrix whose rows or columns are a stride apart.
    op KHRCooperativeMatrixLoad("KHR.CooperativeMatrixLoad"): CooperativeAccess
        (pointer: Pointer, stride: Integer) -> (result: Cooperative) {
        format "$pointer `,` $stride `,` $matrix_layout (`,` $memory_operand^)? (`,` $alignment^)? attr-dict
                `:` type(operands) `->` type($result)"
    }

    /// Writes a cooperative matrix.
    op KHRCooperativeMatrixStore("KHR.CooperativeMatrixStore"): CooperativeAccess
        (pointer: Pointer, object: Cooperative, stride: Integer) {
        format "$pointer `,` $object `,` $stride `,` $matrix_layout (`,` $memory_operand^)? (`,` $alignment^)? attr-dict
                `:` type(operands)"
    }

    /// `a * b + c` for cooperative matrices.
    op KHRCooperativeMatrixMulAdd("KHR.CooperativeMatrixMulAdd")
        <T: Cooperative>(a: Cooperative, b: Cooperative, c: T) -> (result: T) {
        attrs { matrix_operands: CooperativeMatrixOperands? }
        format "$a `,` $b `,` $c (`,` $matrix_operands^)? attr-dict `:` type($a) `,` type($b) `->` type($c)"
        traits [Pure]
        verify verify::composites::cooperative_product
    }
}
