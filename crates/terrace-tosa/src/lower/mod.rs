//! From TOSA to linalg, tensor, arith, math and scf.

mod build;
mod control;
mod elementwise;
mod fourier;
mod indexing;
mod movement;
mod pooling;
mod products;
mod reduction;
mod resize;
mod scalar;
mod scaling;
mod sizes;

use crate::dialect::types::stored;
use crate::dialect::*;
use terrace_dialects::tensor;
use terrace_ir::prelude::*;
use terrace_rewrite::{Conversion, Legality, PassContext, TypeConverter, pass, pipeline};

pass! {
    /// Lowers all of TOSA: what the `tosa-to-…` passes do together, and variables as globals.
    pub static LOWER = "terrace-lower-tosa" on any, |pass| run(pass, None, false)
}

pass! {
    /// Lowers TOSA's elementwise ops, reductions, lookups, resizes and Fourier transforms to linalg on tensors.
    ///
    /// Quantized and unsigned elements become signless integers, and casts are left where they meet other ops.
    pub static TO_LINALG = "tosa-to-linalg" on functions, options LinalgOptions {
        /// Accepted, and changes nothing.
        _disable_tosa_decompositions: bool,
        /// Accepted, and changes nothing.
        _aggressive_reduce_constant: bool,
    }, |pass, _| run(pass, Some(Stage::Linalg), false)
}

pass! {
    /// Lowers TOSA's convolutions, pools, matrix products and transposes to linalg's named ops.
    pub static TO_LINALG_NAMED = "tosa-to-linalg-named" on functions, options NamedOptions {
        /// Transpose the weights of a convolution, and use `linalg.conv_2d_nhwc_hwcf`.
        prefer_conv2d_kernel_layout_hwcf: bool,
    }, |pass, options: &NamedOptions| run(pass, Some(Stage::Named), options.prefer_conv2d_kernel_layout_hwcf)
}

pass! {
    /// Lowers `tosa.const` to `arith.constant`.
    pub static TO_ARITH = "tosa-to-arith" on any, options ArithOptions {
        /// Lower `tosa.apply_scale` too.
        include_apply_rescale: bool,
        /// Accepted, and changes nothing: products have 64 bits.
        _use_32_bit: bool,
    }, to_arith
}

pass! {
    /// Lowers TOSA's `concat`, `pad`, `reshape` and `slice` to the tensor dialect.
    pub static TO_TENSOR = "tosa-to-tensor" on any, |pass| run(pass, Some(Stage::Tensor), false)
}

pass! {
    /// Lowers TOSA's `cond_if`, `while_loop` and `scatter` to scf.
    pub static TO_SCF = "tosa-to-scf" on any, |pass| run(pass, Some(Stage::Scf), false)
}

pipeline! {
    /// Simplifies TOSA, and lowers all that becomes linalg.
    pub static TO_LINALG_PIPELINE = "tosa-to-linalg-pipeline", || {
        "tosa-optional-decompositions,canonicalize,tosa-infer-shapes,tosa-make-broadcastable,tosa-to-linalg-named,\
         canonicalize,tosa-layerwise-constant-fold,tosa-to-linalg"
    }
}

fn to_arith(pass: &mut PassContext, options: &ArithOptions) -> Result<()> {
    run(pass, Some(Stage::Constants), false)?;
    if options.include_apply_rescale { run(pass, Some(Stage::Scale), false) } else { Ok(()) }
}

/// Which of upstream's passes lowers an op.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Constants,
    Scale,
    Named,
    Linalg,
    Tensor,
    Scf,
    /// None of them does.
    Other,
}

/// Every lowering works on the signless integers that store quantized and unsigned elements. It learns their signedness
/// from the op's own types.
pub struct Stored {
    prefers_hwcf: bool,
    /// Whether a convolution's sums start from its bias, as upstream's do. Our kernels would rather add it at the end.
    starts_from_bias: bool,
}

impl TypeConverter for Stored {
    fn convert(&self, cx: &Context, ty: Type) -> Result<Type> {
        Ok(stored(cx, ty).signless(cx))
    }
}

type Converter<'a> = terrace_rewrite::Converter<'a, Stored>;

/// Builds an op's results from its converted operands. They may know more or less of their shapes than the op's do.
type Lowering = fn(Op, &mut Converter, &[Value]) -> Result<Values>;

fn lowering(ir: &Body, op: Op) -> Option<(Stage, Lowering)> {
    macro_rules! one {
        ($lower:path) => {
            |op, cv, operands| Ok([$lower(op, cv, operands)?].into_iter().collect())
        };
    }
    if op.def(ir).dialect != &DIALECT || is_on_shapes(ir, op) {
        return None;
    }
    Some(match op.def(ir).mnemonic() {
        "cond_if" | "while_loop" | "yield" | "variable" => return None,
        "const" => (Stage::Constants, one!(movement::constant)),
        "apply_scale" => (Stage::Scale, one!(scaling::apply_scale)),
        "conv2d" | "conv3d" | "depthwise_conv2d" | "transpose_conv2d" => (Stage::Named, one!(products::convolution)),
        "matmul" => (Stage::Named, one!(products::matmul)),
        "avg_pool2d" => (Stage::Named, one!(pooling::average)),
        "max_pool2d" => (Stage::Named, one!(pooling::maximum)),
        "transpose" => (Stage::Named, one!(movement::transpose)),
        "concat" => (Stage::Tensor, one!(movement::concat)),
        "pad" => (Stage::Tensor, one!(movement::pad)),
        "reshape" => (Stage::Tensor, one!(movement::reshape)),
        "slice" => (Stage::Tensor, one!(movement::slice)),
        "scatter" => (Stage::Scf, one!(indexing::scatter)),
        "identity" => (Stage::Linalg, |_, _, operands| Ok(operands.into())),
        "reverse" => (Stage::Linalg, one!(indexing::reverse)),
        "tile" => (Stage::Linalg, one!(indexing::tile)),
        "gather" => (Stage::Linalg, one!(indexing::gather)),
        "resize" => (Stage::Linalg, one!(resize::resize)),
        "argmax" => (Stage::Linalg, one!(reduction::argmax)),
        "fft2d" | "rfft2d" => (Stage::Linalg, fourier::transform),
        "rescale" => (Stage::Linalg, one!(scaling::rescale)),
        "table" => (Stage::Linalg, one!(indexing::table)),
        "variable_read" | "variable_write" => (Stage::Other, control::variable_use),
        "custom" => (Stage::Other, |_, _, _| bail!("only the back end that it was made for knows what it does")),
        name if name.starts_with("reduce_") => (Stage::Linalg, one!(reduction::reduce)),
        _ if pointwise_operands(ir, op).is_some() => (Stage::Linalg, one!(elementwise::lower)),
        _ => (Stage::Other, |_, _, _| bail!("block-scaled formats have no lowering")),
    })
}

fn is_on_shapes(ir: &Body, op: Op) -> bool {
    op.result_count(ir) == 1 && op.result(ir, 0).ty(ir).is::<Shape>(ir) && op.def(ir).dialect == &DIALECT
}

/// Lowers the ops of one stage, or else all.
fn run(pass: &mut PassContext, stage: Option<Stage>, prefers_hwcf: bool) -> Result<()> {
    if !pass.ir.root().walk(pass.ir).any(|op| op.def(pass.ir).dialect == &DIALECT) {
        return Ok(());
    }
    if stage.is_none() {
        pass.for_each(control::variable)?;
    }
    if stage.is_none_or(|stage| stage == Stage::Scf) {
        for op in pass.ir.root().post_order(pass.ir) {
            if op.is::<If>(pass.ir) || op.is::<While>(pass.ir) {
                control::graphs(op, &mut pass.rewriter(op)).map_err(|error| op.blame(pass.ir, error))?;
            }
        }
    }
    let chosen = |ir: &Body, op: Op| Some(lowering(ir, op).filter(|it| stage.is_none_or(|stage| stage == it.0))?.1);
    Conversion::new()
        .legality(|op, cv| Legality::legal_if(chosen(cv, op).is_none()))
        .fallback(|op, cv| Some(lower(op, cv, chosen(cv, op)?)))
        .folding(false)
        .run(pass, &mut Stored { prefers_hwcf, starts_from_bias: stage.is_some() })?;
    for op in pass.ir.root().post_order(pass.ir).into_iter().rev() {
        if is_on_shapes(pass.ir, op) && op.is_unused(pass.ir) {
            op.erase(pass.ir);
        }
    }
    Ok(())
}

fn lower(op: Op, cv: &mut Converter, lowering: Lowering) -> Result<()> {
    check(cv, op)?;
    let operands = cv.operands(op);
    let mut results = lowering(op, cv, &operands)?;
    for (result, ty) in results.iter_mut().zip(cv.types(&op.result_types(cv))?) {
        let found = result.ty(cv);
        let fits = found.element(cv) == ty.element(cv) && found.has_compatible_shape(cv, ty);
        ensure!(found == ty || fits, "its operands give a {}, not a {}", found.show(cv), ty.show(cv));
        *result = tensor::cast_to(cv, ty, *result);
    }
    cv.replace(op, &results);
    Ok(())
}

/// No memory holds more elements, and sums and products of a few sizes below this cannot overflow.
const MOST_ELEMENTS: f64 = (1u64 << 56) as f64;

fn check(ir: &Body, op: Op) -> Result<()> {
    for ty in op.operand_types(ir).into_iter().filter(|ty| ty.is_tensor(ir)) {
        ensure!(
            ty.is_ranked(ir) || op.is::<Identity>(ir),
            "it has an unranked operand, which --tosa-infer-shapes may resolve"
        );
    }
    for ty in op.operand_types(ir).into_iter().chain(op.result_types(ir)).filter(|ty| !ty.is::<Shape>(ir)) {
        let element = stored(ir, ty.element(ir));
        ensure!(
            element.width(ir).is_some_and(|width| (1..=64).contains(&width)),
            "elements of type {} are not supported",
            element.show(ir)
        );
        ensure!(ty.encoding(ir).is_none(), "tensors with an encoding are not supported");
    }
    let inferred = (0..op.result_count(ir)).filter_map(|result| infer::result_shape(ir, op, result));
    for shape in inferred.filter(|_| !op.is::<Resize>(ir)) {
        let sizes = || shape.iter().copied().filter_map(window::known);
        ensure!(sizes().all(|size| size > 0), "its result would have no elements");
        ensure!(sizes().map(|size| size as f64).product::<f64>() <= MOST_ELEMENTS, "its result would be too large");
    }
    Ok(())
}
