//! The `subgroup_mma` ops, as cooperative matrices.

use super::super::memory::{Place, Stored};
use super::*;
use gpu::{MMAElementwiseOp as Elementwise, MMAOperand};
use spirv::{CooperativeMatrixLayout as Layout, CooperativeMatrixOperands as Signs, CooperativeMatrixUse as Usage};
use terrace_ir::Signedness;
use terrace_rewrite::conversions;

pub(super) const PATTERNS: Patterns = conversions![
    gpu::SubgroupMmaLoadMatrix | gpu::SubgroupMmaStoreMatrix => access,
    gpu::SubgroupMmaCompute => compute,
    gpu::SubgroupMmaConstantMatrix => splat,
    gpu::SubgroupMmaElementwise => elementwise,
    gpu::SubgroupMmaExtractThreadLocal | gpu::SubgroupMmaInsertThreadLocal => own_element,
];

pub(in crate::convert) fn matrix_type(cx: &Context, matrix: gpu::MMAMatrix) -> Result<Type> {
    let usage = match matrix.operand(cx) {
        MMAOperand::A => Usage::MatrixA,
        MMAOperand::B => Usage::MatrixB,
        MMAOperand::C => Usage::MatrixAcc,
    };
    let [rows, columns] = matrix.sizes(cx);
    Ok(*spirv::CooperativeMatrixType::new(cx, rows, columns, matrix.element(cx), spirv::Scope::Subgroup, usage))
}

fn access(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let (inputs, is_load) = (Values::from(op.operands(cv)), op.result_count(cv) == 1);
    let (memory, indices) = (inputs[usize::from(!is_load)], &inputs[1 + usize::from(!is_load)..]);
    let place = Place::of(cv, memory, indices)?;
    ensure!(place.stored == Stored::Whole, "the target cannot store its elements");
    let stride = op.attr(cv, "leadDimension").and_then(|stride| stride.as_i64(cv)).unwrap_or(0);
    let (pointer, stride) = (place.pointer(cv), spirv::int_constant(cv, Type::I32, stride));
    let layout = if op.attr(cv, "transpose").is_some() { Layout::ColumnMajor } else { Layout::RowMajor };
    let results = if is_load {
        let ty = result_type(cv, op)?;
        spirv::KHRCooperativeMatrixLoad::build(cv, ty, pointer, stride, layout).results(cv)
    } else {
        let matrix = cv.operand(inputs[0]);
        spirv::KHRCooperativeMatrixStore::build(cv, pointer, matrix, stride, layout).results(cv)
    };
    finish(cv, op, &results)
}

fn compute(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let [a, b, c] = operands(cv, op);
    let is_signed = |matrix: Value| {
        spirv::component(cv, matrix.ty(cv)).signedness(cv).is_some_and(|sign| sign != Signedness::Unsigned)
    };
    let signs = [(a, Signs::ASIGNED), (b, Signs::BSIGNED), (c, Signs::CSIGNED | Signs::RESULT_SIGNED)];
    let signs =
        signs.into_iter().filter_map(|(matrix, flag)| is_signed(matrix).then_some(flag)).reduce(|all, flag| all | flag);
    let product = spirv::KHRCooperativeMatrixMulAdd::build(cv, a, b, c);
    signs.into_iter().for_each(|signs| product.set_matrix_operands(cv, signs));
    let result = product.result(cv);
    finish(cv, op, &[result])
}

fn splat(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let ([value], ty) = (operands(cv, op), result_type(cv, op)?);
    ensure!(value.ty(cv) == spirv::component(cv, ty), "the target lacks its elements");
    let matrix = spirv::composite_construct(cv, ty, &[value]);
    finish(cv, op, &[matrix])
}

fn elementwise(op: gpu::SubgroupMmaElementwise, cv: &mut SpirvConverter) -> Result<()> {
    let (inputs, ty) = (cv.operands(*op), result_type(cv, *op)?);
    let def = match op.op_type(cv) {
        Elementwise::Addf => spirv::FAdd::def(),
        Elementwise::Subf => spirv::FSub::def(),
        Elementwise::Mulf => spirv::FMul::def(),
        Elementwise::Divf => spirv::FDiv::def(),
        Elementwise::Addi => spirv::IAdd::def(),
        Elementwise::Subi => spirv::ISub::def(),
        Elementwise::Muli => spirv::IMul::def(),
        Elementwise::Divs => spirv::SDiv::def(),
        Elementwise::Divu => spirv::UDiv::def(),
        Elementwise::Negatef => spirv::FNegate::def(),
        Elementwise::Negates => spirv::SNegate::def(),
        Elementwise::Extf => spirv::FConvert::def(),
        other => bail!("SPIR-V has no {other} of cooperative matrices"),
    };
    ensure!(inputs.len() == def.operands.len(), "'{}' takes {} matrices", def.name, def.operands.len());
    let result = make(cv, def, ty, &inputs);
    finish(cv, op, &[result])
}

fn own_element(op: Op, cv: &mut SpirvConverter) -> Result<()> {
    let (inputs, matrices) = (cv.operands(op), 1 + usize::from(op.is::<gpu::SubgroupMmaInsertThreadLocal>(cv)));
    let position = match op.operands(cv)[matrices..] {
        [index] => index.constant_i64(cv).filter(|&index| i32::try_from(index).is_ok_and(|index| index >= 0)),
        _ => None,
    };
    let position = vec![position.ok_or_else(|| error!("it needs one constant index"))?];
    let result = match matrices {
        1 => spirv::composite_extract(cv, inputs[0], position),
        _ => spirv::composite_insert(cv, inputs[0], inputs[1], position),
    };
    finish(cv, op, &[result])
}
