//! Which images an op can take, and with which further operands.

use super::expect_type;
use crate::dialect::*;
use terrace_ir::prelude::*;

fn image(op: Op, ir: &Body) -> ImageType {
    let ty = op.operand(ir, 0).ty(ir);
    ImageType::wrap(image_of(ir, ty).unwrap_or(ty))
}

pub fn query_size(op: ImageQuerySize, ir: &Body) -> Result<()> {
    let image = image(*op, ir);
    let (dim, is_multisampled) = (image.dim(ir), image.sampling(ir) == ImageSampling::MultiSampled);
    let rank = match dim {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim2D | Dim::Cube | Dim::Rect => 2,
        Dim::Dim3D => 3,
        _ => bail!("cannot measure an image of the dimension {dim}"),
    };
    let has_levels = !matches!(dim, Dim::Buffer | Dim::Rect) && !is_multisampled;
    ensure!(
        !has_levels || image.sampler_use(ir) != ImageSamplerUse::NeedSampler,
        "cannot measure an image with levels of detail"
    );
    let (needed, given) = (rank + image.arrayed(ir).value(), lanes(ir, op.result(ir).ty(ir)));
    ensure!(needed == given, "gives {needed} numbers for this image, not {given}");
    Ok(())
}

pub fn access(op: Op, ir: &Body) -> Result<()> {
    let (image, is_write) = (image(op, ir), op.is::<ImageWrite>(ir));
    let (dim, sampler) = (image.dim(ir), image.sampler_use(ir));
    let (dim_fits, sampler_fits) = if op.is::<ImageFetch>(ir) {
        (dim != Dim::Cube, sampler == ImageSamplerUse::NeedSampler)
    } else if is_write || op.is::<ImageRead>(ir) {
        (!is_write || dim != Dim::SubpassData, sampler != ImageSamplerUse::NeedSampler)
    } else {
        ensure!(image.sampling(ir) == ImageSampling::SingleSampled, "needs an image that is SingleSampled");
        (!op.is::<ImageDrefGather>(ir) || matches!(dim, Dim::Dim2D | Dim::Cube | Dim::Rect), true)
    };
    ensure!(dim_fits, "cannot take an image of the dimension {dim}");
    ensure!(sampler_fits, "cannot take an image that is {sampler}");
    if image.element(ir) != Type::NONE {
        let texel = if is_write { op.operand(ir, 2) } else { op.result(ir, 0) };
        expect_type(ir, "a texel's components", lane(ir, texel.ty(ir)), image.element(ir))?;
    }
    further_operands(op, ir, image)
}

/// Each flag takes its operands in turn, the lowest bit first.
fn further_operands(op: Op, ir: &Body, image: ImageType) -> Result<()> {
    type Flags = ImageOperands;
    let flags = op.value_of::<Flags>(ir, ImageRead::IMAGE_OPERANDS).unwrap_or_default();
    let given = ir.types_of(&op.group(ir, Field::Operand(op.def(ir).operands.len() as u8 - 1)));
    let needed = rspirv::spirv::ImageOperands::from_bits_truncate(flags.word()).iter();
    let needed: usize = needed.map(|flag| rspirv::dr::Operand::from(flag).additional_operands().len()).sum();
    ensure!(needed == given.len(), "needs {needed} further operands for \"{flags}\", not {}", given.len());

    let is_explicit = op.is::<ImageSampleExplicitLod>(ir);
    let is_implicit = op.is::<ImageSampleImplicitLod>(ir) || op.is::<ImageSampleProjDrefImplicitLod>(ir);
    let [bias, lod, grad] = [Flags::BIAS, Flags::LOD, Flags::GRAD].map(|flag| flags.contains(flag));
    ensure!(!is_explicit || lod != grad, "needs one of Lod and Grad");
    ensure!(!bias || is_implicit, "cannot have a Bias, which is for an implicit level of detail");
    ensure!(!grad || is_explicit, "cannot have a Grad, which is for an explicit level of detail");
    ensure!(!lod || is_explicit || op.is::<ImageFetch>(ir), "cannot have a Lod");
    if bias || lod {
        let class = if op.is::<ImageFetch>(ir) { Integer } else { Real };
        ensure!(class.accepts(ir, given[0]), "needs its level of detail to be {}", class.summary);
        let has_levels = matches!(image.dim(ir), Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube);
        ensure!(
            has_levels && image.sampling(ir) == ImageSampling::SingleSampled,
            "has an image without levels of detail"
        );
    }
    if grad {
        let rank = lanes(ir, op.operand(ir, 1).ty(ir)) - image.arrayed(ir).value();
        let fits = |&slope: &Type| Reals.accepts(ir, slope) && lanes(ir, slope) == rank;
        ensure!(given[..2].iter().all(fits), "needs {rank} floats for each slope of its Grad");
    }
    Ok(())
}

pub fn payload(op: EXTEmitMeshTasks, ir: &Body) -> Result<()> {
    let class = op.payload(ir).and_then(|payload| storage_class(ir, payload.ty(ir)));
    ensure!(
        class.is_none_or(|class| class == StorageClass::TaskPayloadWorkgroupEXT),
        "needs its payload in TaskPayloadWorkgroupEXT"
    );
    Ok(())
}
