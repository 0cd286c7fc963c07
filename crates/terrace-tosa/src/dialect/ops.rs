//! The ops that are not elementwise.

use super::types::*;
use super::{BlockSize, NanMode, ResizeMode, Shape, canonicalize, fold, syntax, verify};
use crate::upgrade::UPGRADE;
use terrace_ir::prelude::*;

dialect! {
    /// The Tensor Operator Set Architecture: whole-tensor ops for neural networks, with exact integer results.
    tosa {
        materialize super::materialize
        parts [super::attrs, super::elementwise, super::shapes]
        extensions [UPGRADE]
    }

    family Plain { parse syntax::parse print syntax::print traits [Pure] }
    family Shaped: Plain { verify verify::shape_operands }
    family Convolution: Plain { verify verify::convolution }
    family Reduction: Plain (input: Axes) -> (output: Axes) { attrs { axis: I32 } verify verify::reduction fold fold::reduction }
    family Ordering { attrs { nan_mode: NanMode = NanMode::Propagate } }

    /// A constant tensor. One of quantized elements holds their stored integers.
    op Const("const") -> (output: Tensor) { attrs { values: Elements } traits [Pure, Constant] verify verify::constant }

    /// Its operand, unchanged.
    op Identity("identity"): Plain (input1: Tensor) -> (output: Tensor);

    /// An op that only some back end knows.
    op Custom("custom")(input_list: [Tensor]) -> (output_list: [Tensor]) {
        attrs { operator_name: Str, domain_name: Str, implementation_attrs: Str }
        format "operands attr-dict `:` functional-type(operands, results)"
    }

    /// Convolves `[N, H, W, C]` with `[F, KH, KW, C]`, each less its zero point, and adds a bias.
    op Conv2d("conv2d"): Convolution
        (input: Tensor4, weight: Tensor4, bias: Tensor1, input_zp: ZeroPoint, weight_zp: ZeroPoint) -> (output: Tensor4) {
        attrs { pad: Four, stride: Two, dilation: Two, acc_type: Accumulator, local_bound: Bool? = false }
        canonicalize [canonicalize::absorb_pad]
    }

    /// Convolves `[N, D, H, W, C]` with `[F, KD, KH, KW, C]`, each less its zero point, and adds a bias.
    op Conv3d("conv3d"): Convolution
        (input: Tensor5, weight: Tensor5, bias: Tensor1, input_zp: ZeroPoint, weight_zp: ZeroPoint) -> (output: Tensor5) {
        attrs { pad: Six, stride: Three, dilation: Three, acc_type: Accumulator, local_bound: Bool? = false }
    }

    /// Convolves each channel of `[N, H, W, C]` with its own `M` filters of `[KH, KW, C, M]`.
    op DepthwiseConv2d("depthwise_conv2d"): Convolution
        (input: Tensor4, weight: Tensor4, bias: Tensor1, input_zp: ZeroPoint, weight_zp: ZeroPoint) -> (output: Tensor4) {
        attrs { pad: Four, stride: Two, dilation: Two, acc_type: Accumulator, local_bound: Bool? = false }
        canonicalize [canonicalize::absorb_pad]
    }

    /// Each pixel adds its multiple of the filter to the output, `stride` apart.
    op TransposeConv2d("transpose_conv2d"): Convolution
        (input: Tensor4, weight: Tensor4, bias: Tensor1, input_zp: ZeroPoint, weight_zp: ZeroPoint) -> (output: Tensor4) {
        attrs { out_pad: Four, stride: Two, acc_type: Accumulator, local_bound: Bool? = false }
    }

    /// The mean of each window, not counting the padding.
    op AvgPool2d("avg_pool2d"): Plain (input: Tensor4, input_zp: ZeroPoint, output_zp: ZeroPoint) -> (output: Tensor4) {
        attrs { kernel: Two, stride: Two, pad: Four, acc_type: Accumulator }
        verify [verify::pool, verify::average]
    }

    /// The largest element of each window.
    op MaxPool2d("max_pool2d"): Plain + Ordering (input: Tensor4) -> (output: Tensor4) {
        attrs { kernel: Two, stride: Two, pad: Four }
        verify [verify::keeps_elements, verify::pool]
        canonicalize [canonicalize::pool_of_one]
    }

    /// The product of `[N, H, C]` and `[N, C, W]`, each less its zero point.
    op MatMul("matmul"): Plain (a: Tensor3, b: Tensor3, a_zp: ZeroPoint, b_zp: ZeroPoint) -> (output: Tensor3) {
        verify verify::matmul
    }

    /// The product of `[N, H, C]` and the transpose of `[N or 1, W, C]`, where each block along `C` has a scale.
    op MatMulTBlockScaled("matmul_t_block_scaled"): Plain
        (a_data: BlockData3, a_scale: BlockScales3, b_data: BlockData3, b_scale: BlockScales3) -> (output_data: Tensor3) {
        attrs { block_size: BlockSize }
        verify verify::block_product
    }

    /// Multiplies each block along the last dimension by its scale.
    op CastFromBlockScaled("cast_from_block_scaled"): Plain (input_data: BlockData, input_scale: BlockScales) -> (output_data: Axes) {
        attrs { block_size: BlockSize }
        verify verify::block_cast
    }

    /// Splits each block along the last dimension into small numbers and one scale.
    op CastToBlockScaled("cast_to_block_scaled"): Plain (input_data: Axes) -> (output_data: BlockData, output_scale: BlockScales) {
        names ["output_data", "output_scale"]
        attrs { block_size: BlockSize }
        verify verify::block_cast
    }

    /// The Fourier transform over the last two dimensions, or its inverse, unscaled.
    op Fft2d("fft2d"): Plain (input_real: Tensor3, input_imag: Tensor3) -> (output_real: Tensor3, output_imag: Tensor3) {
        attrs { inverse: Bool, local_bound: Bool? = false }
        traits [SameShape, SameElementType]
        names ["output_real", "output_imag"]
        verify verify::fourier
    }

    /// The first `W / 2 + 1` columns of the Fourier transform of real numbers.
    op Rfft2d("rfft2d"): Plain (input_real: Tensor3) -> (output_real: Tensor3, output_imag: Tensor3) {
        attrs { local_bound: Bool? = false }
        traits [SameElementType]
        names ["output_real", "output_imag"]
        verify verify::fourier
    }

    /// The position of the first largest element along an axis.
    op ArgMax("argmax"): Plain + Ordering (input: Axes) -> (output: Tensor) {
        attrs { axis: I32 }
        verify verify::argmax
        fold fold::argmax
    }

    /// Whether all are true along an axis.
    op ReduceAll("reduce_all"): Reduction;
    /// Whether any is true along an axis.
    op ReduceAny("reduce_any"): Reduction;
    /// The largest along an axis.
    op ReduceMax("reduce_max"): Reduction + Ordering;
    /// The least along an axis.
    op ReduceMin("reduce_min"): Reduction + Ordering;
    /// The product along an axis.
    op ReduceProduct("reduce_product"): Reduction;
    /// The sum along an axis.
    op ReduceSum("reduce_sum"): Reduction;

    /// Joins tensors along an axis.
    op Concat("concat"): Plain (input1: [Axes]) -> (output: Axes) { attrs { axis: I32 } verify verify::concat fold fold::concat }

    /// Surrounds a tensor with a value. `padding` has a number for before and one for after each dimension.
    op Pad("pad"): Shaped (input1: Axes, padding: Shape, pad_const: OneNumber) -> (output: Axes) {
        verify [verify::keeps_elements, verify::keeps_rank, verify::padding]
        fold fold::pad
    }

    /// The same elements in another shape, one size of which may be left open as -1.
    op Reshape("reshape"): Shaped (input1: Tensor, shape: Shape) -> (output: Tensor) {
        verify [verify::keeps_elements, verify::reshape]
        fold fold::reshape
    }

    /// Turns an axis round.
    op Reverse("reverse"): Plain (input1: Axes) -> (output: Axes) {
        attrs { axis: I32 }
        verify [verify::keeps_elements, verify::keeps_rank, verify::axis]
        fold fold::reverse
    }

    /// A box of elements. A size of -1 reaches to the end.
    op Slice("slice"): Shaped (input1: Axes, start: Shape, size: Shape) -> (output: Axes) {
        verify [verify::keeps_elements, verify::keeps_rank, verify::one_for_each_dimension]
        fold fold::slice
        canonicalize [canonicalize::slice_of_concat]
    }

    /// Repeats a tensor along each dimension.
    op Tile("tile"): Shaped (input1: Axes, multiples: Shape) -> (output: Axes) {
        verify [verify::keeps_elements, verify::keeps_rank, verify::one_for_each_dimension, verify::tile]
        fold fold::tile
    }

    /// Dimension `d` of the result is dimension `perms[d]` of the input.
    op Transpose("transpose"): Plain (input1: Axes) -> (output: Axes) {
        attrs { perms: I32Array }
        traits [SameElementType]
        verify [verify::keeps_rank, verify::transpose]
        fold fold::transpose
        canonicalize [canonicalize::transpose_of_transpose, canonicalize::transpose_as_reshape]
    }

    /// `output[n, w, c]` is `values[n, indices[n, w], c]`.
    op Gather("gather"): Plain (values: Tensor3, indices: Indices) -> (output: Tensor3) {
        verify [verify::keeps_elements, verify::gather]
    }

    /// `values_in`, with `input[n, w, c]` at `[n, indices[n, w], c]`.
    op Scatter("scatter"): Plain (values_in: Tensor3, indices: Indices, input: Tensor3) -> (values_out: Tensor3) {
        verify [verify::keeps_elements, verify::scatter]
    }

    /// Samples an image at `(position * denominator + offset) / numerator`. `scale` has those of the height first.
    op Resize("resize"): Shaped (input: Tensor4, scale: Shape4, offset: Shape2, border: Shape2) -> (output: Tensor4) {
        attrs { mode: ResizeMode }
        verify verify::resize
        fold fold::resize
    }

    /// Runs one of two graphs.
    op If("cond_if")(condition: Bools, input_list: [Tensor]) -> (output_list: [Tensor]) {
        regions { then_graph: One, else_graph: One }
        terminator Yield
        parse syntax::parse_if
        print syntax::print_if
        traits [RecursiveEffects]
        verify verify::branches
    }

    /// Runs the second graph for as long as the first gives true.
    op While("while_loop")(input_list: [Tensor]) -> (output_list: [Tensor]) {
        regions { cond_graph: One, body_graph: One }
        terminator Yield
        parse syntax::parse_while
        print syntax::print_while
        traits [RecursiveEffects]
        verify verify::while_loop
    }

    /// Ends a graph with its results.
    op Yield("yield")(inputs: [Tensor]) { format "$inputs attr-dict `:` type($inputs)" traits [Pure, Terminator] }

    /// A tensor that keeps its value from one call to the next.
    op Variable("variable") {
        attrs { sym_name: SymbolName, var_shape: IndexElements, type: TypeAttr, initial_value: AnyAttr? }
        parse syntax::parse_variable
        print syntax::print_variable
        traits [Symbol]
        verify verify::variable
    }

    /// The value of a variable.
    op VariableRead("variable_read") -> (output1: Tensor) {
        attrs { name: SymbolName }
        format "$name attr-dict `:` type($output1)"
        verify_symbols verify::variable_use
    }

    /// Sets a variable.
    op VariableWrite("variable_write")(input1: Tensor) {
        attrs { name: SymbolName }
        format "$name attr-dict `,` $input1 `:` type($input1)"
        verify_symbols verify::variable_use
    }
}

/// The tensor that a variable holds, from its `var_shape` and its `type`.
pub(crate) fn variable_type(cx: &Context, shape: Attr, element: Type) -> Option<Type> {
    let size = |size: i64| if size == -1 { Some(DYNAMIC) } else { (size >= 0).then_some(size) };
    let shape = super::constants::integers(cx, shape)?.into_iter().map(size).collect::<Option<Vec<_>>>()?;
    Some(Type::tensor(cx, &shape, element))
}

/// The results of a graph.
pub(crate) fn yielded(ir: &Body, graph: Region) -> &[Value] {
    graph.entry(ir).last_op(ir).map_or(&[], |end| end.operands(ir))
}
