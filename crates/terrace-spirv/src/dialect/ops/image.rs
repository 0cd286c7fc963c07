//! Images, and the stages that make primitives.

use crate::dialect::*;
use terrace_ir::prelude::*;

dialect! {
    extend spirv;

    /// The image of a sampled image.
    op Image("Image")<T: Sampled>(sampled_image: T) -> (result: image_of(T)) {
        format "$sampled_image attr-dict `:` type($sampled_image)"
        traits [Pure]
    }

    /// An image's size in each dimension, and its number of layers.
    op ImageQuerySize("ImageQuerySize")(image: AnyImage) -> (result: Ints) {
        format "$image attr-dict `:` type($image) `->` type($result)"
        traits [Pure]
        verify verify::images::query_size
    }

    family Addressed { attrs { image_operands: Quoted<ImageOperands>? } verify verify::images::access }
    family Reading: Addressed {
        format "$image `,` $coordinate custom<syntax::values::IMAGE_OPERANDS>($image_operands)
                (`,` $operand_arguments^)? attr-dict
                `:` type($image) `,` type($coordinate) (`,` type($operand_arguments)^)? `->` type($result)"
    }
    family Sampling: Addressed {
        format "$sampled_image `,` $coordinate custom<syntax::values::IMAGE_OPERANDS>($image_operands)
                (`,` $operand_arguments^)? attr-dict
                `:` type($sampled_image) `,` type($coordinate) (`,` type($operand_arguments)^)? `->` type($result)"
    }
    family Comparing: Addressed {
        format "$sampled_image `,` $coordinate `,` $dref custom<syntax::values::IMAGE_OPERANDS>($image_operands)
                (`,` $operand_arguments^)? attr-dict `:` type($sampled_image) `,` type($coordinate) `,` type($dref)
                (`,` type($operand_arguments)^)? `->` type($result)"
    }

    /// One texel of an image that is made for sampling.
    op ImageFetch("ImageFetch"): Reading
        (image: AnyImage, coordinate: Ints, operand_arguments: [Spirv]) -> (result: Texel);
    /// One texel of a storage image.
    op ImageRead("ImageRead"): Reading
        (image: AnyImage, coordinate: Numbers, operand_arguments: [Spirv]) -> (result: Numbers);
    /// Samples an image at the level of detail that neighbouring fragments imply.
    op ImageSampleImplicitLod("ImageSampleImplicitLod"): Sampling
        (sampled_image: Sampled, coordinate: Reals, operand_arguments: [Spirv]) -> (result: Texel);
    /// Samples an image at a given level of detail.
    op ImageSampleExplicitLod("ImageSampleExplicitLod"): Sampling
        (sampled_image: Sampled, coordinate: Numbers, operand_arguments: [Spirv]) -> (result: Texel) {
        attrs { image_operands: Quoted<ImageOperands> }
    }
    /// Compares a depth with a sample at projected coordinates.
    op ImageSampleProjDrefImplicitLod("ImageSampleProjDrefImplicitLod"): Comparing
        (sampled_image: Sampled, coordinate: Numbers, dref: f32, operand_arguments: [Spirv]) -> (result: Number);
    /// Compares a depth with four texels.
    op ImageDrefGather("ImageDrefGather"): Comparing
        (sampled_image: Sampled, coordinate: Reals, dref: f32, operand_arguments: [Spirv]) -> (result: Texel) {
        traits [Pure]
    }

    /// Writes one texel of a storage image.
    op ImageWrite("ImageWrite"): Addressed
        (image: AnyImage, coordinate: Numbers, texel: Numbers, operand_arguments: [Spirv]) {
        format "$image `,` $coordinate `,` $texel custom<syntax::values::IMAGE_OPERANDS>($image_operands)
                (`,` $operand_arguments^)? attr-dict
                `:` type($image) `,` type($coordinate) `,` type($texel) (`,` type($operand_arguments)^)?"
    }

    /// Adds the current outputs to the primitive as a vertex.
    op EmitVertex("EmitVertex") { format "attr-dict" }
    /// Finishes the primitive, and starts another.
    op EndPrimitive("EndPrimitive") { format "attr-dict" }

    /// Says how large the workgroup's mesh is.
    op EXTSetMeshOutputs("EXT.SetMeshOutputs")(vertex_count: Natural32, primitive_count: Natural32) {
        format "operands attr-dict `:` type(operands)"
    }

    /// Ends a task shader by launching a grid of mesh shaders.
    op EXTEmitMeshTasks("EXT.EmitMeshTasks")
        <T: Natural32>(group_count_x: T, group_count_y: T, group_count_z: T, payload: Pointer?) {
        format "operands attr-dict `:` type(operands)"
        traits [Terminator]
        verify verify::images::payload
    }
}
