//! A dialect of matrices, with a canonicalization and a lowering.

use terrace::dialects::{arith, linalg, tensor};
use terrace::prelude::*;

/// All that terrace is told. The automatic pipeline starts with the passes in `lowering`.
pub static PLUGIN: Plugin = Plugin { dialects: &[&DIALECT], passes: &[&LOWER_TOY], lowering: &["lower-toy"] };

constraints! {
    Matrix("a matrix of floats with a static shape") =
        |ty, cx| ty.is_tensor(cx) && ty.has_static_shape(cx) && ty.rank(cx) == 2 && ty.element(cx).is_float(cx);
}

dialect! {
    /// Matrices of floats.
    toy;

    /// Exchanges rows and columns.
    op Transpose("transpose")<T: Matrix>(input: T) -> (result: transposed(T)) {
        format "$input attr-dict `:` type($input)"
        traits [Pure]
        canonicalize [transpose_of_transpose]
    }

    /// Multiplies each element by itself.
    op Square("square")<T: Matrix>(input: T) -> (result: T) {
        format "$input attr-dict `:` type($input)"
        traits [Pure]
    }
}

fn transposed(cx: &Context, matrix: Type) -> Option<Type> {
    let &[rows, columns] = matrix.shape(cx) else { return None };
    Some(matrix.with_shape(cx, &[columns, rows]))
}

/// Transposing twice changes nothing.
fn transpose_of_transpose(op: Transpose, rw: &mut Rewriter) -> Option<()> {
    let original = op.input(rw).defined_by::<Transpose>(rw)?.input(rw);
    op.replace(rw, &[original]);
    Some(())
}

pass! {
    /// Lowers toy to the core dialects.
    pub static LOWER_TOY = "lower-toy" on functions, lower
}

fn lower(pass: &mut PassContext) -> Result<()> {
    pass.apply(patterns![Transpose => lower_transpose, Square => lower_square])
}

fn lower_transpose(op: Transpose, rw: &mut Rewriter) -> Option<()> {
    let (input, ty) = (op.input(rw), op.result(rw).ty(rw));
    let empty = tensor::empty(rw, ty, &[]);
    let transposed = linalg::build_transpose(rw, input, empty, &[1, 0]).results(rw);
    op.replace(rw, &transposed);
    Some(())
}

fn lower_square(op: Square, rw: &mut Rewriter) -> Option<()> {
    let input = op.input(rw);
    let square = arith::mulf(rw, input, input);
    op.replace(rw, &[square]);
    Some(())
}
