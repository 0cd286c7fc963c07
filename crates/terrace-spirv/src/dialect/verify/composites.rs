//! Composites, their constants and their products.

use super::expect_type;
use crate::dialect::*;
use terrace_ir::prelude::*;

pub fn construct(op: CompositeConstruct, ir: &Body) -> Result<()> {
    let (ty, given) = (op.result(ir).ty(ir), op.operand_types(ir));
    let Some(count) = member_count(ir, ty).or(Cooperative.accepts(ir, ty).then_some(1)) else {
        bail!("cannot make {}, whose size is unknown", ty.show(ir));
    };
    let joins_vectors = ty.is_vector(ir) && given.len() as i64 != count;
    let total: i64 = given.iter().map(|&part| if joins_vectors { lanes(ir, part) } else { 1 }).sum();
    ensure!(total == count, "needs {count} members for {}, not {total}", ty.show(ir));
    for (index, &part) in (0..).zip(&given) {
        let part = if joins_vectors { lane(ir, part) } else { part };
        expect_type(ir, &format!("member {index}"), part, member(ir, ty, index).unwrap_or(part))?;
    }
    Ok(())
}

pub fn extracted(op: CompositeExtract, ir: &Body) -> Result<Types> {
    Ok(Types::from_slice(&[member_at(ir, op.composite(ir).ty(ir), &op.indices(ir))?]))
}

pub fn insert(op: CompositeInsert, ir: &Body) -> Result<()> {
    expect_type(ir, "its object", op.object(ir).ty(ir), member_at(ir, op.composite(ir).ty(ir), &op.indices(ir))?)
}

pub fn shuffle(op: VectorShuffle, ir: &Body) -> Result<()> {
    let (picks, length) = (op.components(ir), lanes(ir, op.result(ir).ty(ir)));
    ensure!(picks.len() as i64 == length, "gives {length} elements, but picks {}", picks.len());
    let available: i64 = op.operand_types(ir).into_iter().map(|ty| lanes(ir, ty)).sum();
    if let Some(pick) = picks.into_iter().find(|pick| !(-1..available).contains(pick)) {
        bail!("picks element {pick} of {available}");
    }
    Ok(())
}

/// The rows, the columns and the element of a matrix. A vector is a column, unless it is said to be a row.
fn dimensions(cx: &Context, ty: Type, is_row: bool) -> (i64, i64, Type) {
    match ty.cast::<MatrixType>(cx) {
        Some(matrix) => (lanes(cx, matrix.column(cx)), matrix.columns(cx), matrix.column(cx).element(cx)),
        None if is_row => (1, lanes(cx, ty), component(cx, ty)),
        None => (lanes(cx, ty), 1, component(cx, ty)),
    }
}

pub fn scaled(op: MatrixTimesScalar, ir: &Body) -> Result<()> {
    expect_type(ir, "its scalar", op.scalar(ir).ty(ir), dimensions(ir, op.matrix(ir).ty(ir), false).2)
}

pub fn product(op: Op, ir: &Body) -> Result<()> {
    let (factors, result) = (op.operand_types(ir), op.result(ir, 0).ty(ir));
    let (left, right) = (dimensions(ir, factors[0], true), dimensions(ir, factors[1], false));
    let fits = left.1 == right.0 && left.2 == right.2;
    let gives = dimensions(ir, result, factors[0].is_vector(ir)) == (left.0, right.1, left.2);
    ensure!(fits && gives, "cannot multiply {} into {}", ir.show_types(&factors), result.show(ir));
    Ok(())
}

pub fn transpose(op: Transpose, ir: &Body) -> Result<()> {
    let (rows, columns, element) = dimensions(ir, op.matrix(ir).ty(ir), false);
    expect_type(
        ir,
        "its result",
        op.result(ir).ty(ir),
        *MatrixType::new(ir, rows, Type::vector(ir, &[columns], element)),
    )
}

pub fn cooperative_length(op: KHRCooperativeMatrixLength, ir: &Body) -> Result<()> {
    let ty = op.cooperative_matrix_type(ir);
    ensure!(Cooperative.accepts(ir, ty), "measures a cooperative matrix, not {}", ty.show(ir));
    Ok(())
}

pub fn cooperative_product(op: KHRCooperativeMatrixMulAdd, ir: &Body) -> Result<()> {
    use CooperativeMatrixUse::{MatrixA, MatrixAcc, MatrixB};
    let matrices = [op.a(ir), op.b(ir), op.c(ir)].map(|value| CooperativeMatrixType::wrap(value.ty(ir)));
    let [a, b, c] = matrices;
    ensure!(
        matrices.map(|matrix| matrix.usage(ir)) == [MatrixA, MatrixB, MatrixAcc],
        "takes a MatrixA, a MatrixB and a MatrixAcc"
    );
    ensure!(a.scope(ir) == b.scope(ir) && b.scope(ir) == c.scope(ir), "needs matrices of one scope");
    let fits = a.rows(ir) == c.rows(ir) && b.columns(ir) == c.columns(ir) && a.columns(ir) == b.rows(ir);
    ensure!(fits, "needs matrices of the shapes MxK, KxN and MxN");
    let are_integers = matrices.iter().all(|matrix| matrix.element(ir).is_int(ir));
    ensure!(are_integers || op.matrix_operands(ir).is_none(), "takes flags only for matrices of integers");
    Ok(())
}

pub fn constant(op: Constant, ir: &Body) -> Result<()> {
    value_fits(ir, op.value(ir), op.constant(ir).ty(ir))
}

fn value_fits(cx: &Context, value: Attr, ty: Type) -> Result<()> {
    match value.data(cx) {
        AttrData::Int(_, own) | AttrData::Float(_, own) => expect_type(cx, "its value", *own, ty),
        AttrData::Dense(dense) if dense.ty() == ty => Ok(()),
        AttrData::Dense(dense) => {
            let (mut element, mut count) = (ty, 1i64);
            while let Some(array) = element.cast::<ArrayType>(cx) {
                (element, count) = (array.element(cx), count.saturating_mul(array.count(cx)));
            }
            let fits =
                element != ty && element == dense.ty().element(cx) && Some(count) == dense.ty().element_count(cx);
            ensure!(fits, "cannot make {} from {}", ty.show(cx), dense.ty().show(cx));
            Ok(())
        }
        AttrData::Array(items) if Composite.accepts(cx, ty) && !ty.is_vector(cx) => {
            let count = member_count(cx, ty).or(Cooperative.accepts(cx, ty).then_some(1));
            ensure!(count == Some(items.len() as i64), "cannot make {} from {} values", ty.show(cx), items.len());
            let each =
                |(index, &item)| terrace_ir::with_stack(|| value_fits(cx, item, member(cx, ty, index).unwrap_or(ty)));
            (0..).zip(items).try_for_each(each)
        }
        _ => bail!("cannot make {} from {}", ty.show(cx), value.show(cx)),
    }
}

pub fn replicated(op: EXTConstantCompositeReplicate, ir: &Body) -> Result<()> {
    let ty = op.replicated_constant(ir).ty(ir);
    let fits = op.repeated_type(ir).is_some();
    ensure!(fits, "cannot fill {} with {}", ty.show(ir), op.value(ir).show(ir));
    Ok(())
}

impl EXTConstantCompositeReplicate {
    /// The type of the value: that of the composite's members, or of theirs.
    pub(crate) fn repeated_type(self, ir: &Body) -> Option<Type> {
        let inner = |&ty: &Type| member(ir, ty, 0);
        let mut nested = std::iter::successors(inner(&self.replicated_constant(ir).ty(ir)), inner);
        nested.find(|&ty| value_fits(ir, self.value(ir), ty).is_ok())
    }
}
