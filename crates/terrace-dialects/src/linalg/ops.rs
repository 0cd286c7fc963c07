use super::canonicalize::{fills, packs};
use super::structured::{EFFECTS, is_indexed};
use super::{canonicalize, named, packing, syntax, verify};
use crate::{arith, mixed};
use terrace_ir::dialect::Speculation;
use terrace_ir::prelude::*;

constraints! {
    pub Indexed("a ranked tensor or memref") = |ty, cx| is_indexed(cx, ty) && ty.is_ranked(cx);
    Tensor4("a tensor of rank 4") = |ty, cx| ty.is_tensor(cx) && ty.rank(cx) == 4;
    Tensor6("a tensor of rank 6") = |ty, cx| ty.is_tensor(cx) && ty.rank(cx) == 6;
}

dialect! {
    /// Loop nests over tensors and memrefs, described by how each operand is indexed and what is done to one element.
    linalg { materialize arith::materialize parts [named] }

    /// Whether the iterations of a loop write different elements, or all add to the same ones.
    enum IteratorType("iterator_type") [parallel, reduction] { storage i32 }

    /// How integer inputs are read when they are converted to the output's type.
    enum TypeFn("type_fn") [cast_signed, cast_unsigned] { storage i32 }

    enum UnaryFn("unary_fn") [exp, log, abs, ceil, floor, negf, reciprocal, round, sqrt, rsqrt, square, tanh, erf] { storage i32 }

    enum BinaryFn("binary_fn") [
        add, sub, mul, div, div_unsigned, max_signed, min_signed, max_unsigned, min_unsigned, powf,
    ] { storage i32 }

    enum TernaryFn("ternary_fn") [select] { storage i32 }

    /// The function that `elementwise` applies.
    enum ElementwiseKind("elementwise_kind") [
        exp, log, abs, ceil, floor, negf, reciprocal, round, sqrt, rsqrt, square, tanh, erf,
        add, sub, mul, div, div_unsigned, max_signed, min_signed, max_unsigned, min_unsigned, powf, select,
    ] { storage i32 }

    /// The size of a tile of the output, and that of the filter, in Winograd's convolution.
    enum WinogradConv2DFmr [F_2_3, F_4_3, F_2_5] { storage i32 }

    /// Gives an element for each output of the op around it.
    op Yield("yield")(values: [Any]) {
        format "($values^)? attr-dict (`:` type($values)^)?"
        traits [Pure, Terminator, ReturnLike]
        verify verify::yielded_elements
    }

    /// The index of one loop of the op around it.
    op Index("index") -> (result: index) {
        attrs { dim: I64 }
        format "$dim attr-dict `:` type($result)"
        traits [Pure]
        verify verify::index
        fold canonicalize::index_of_single_iteration
    }

    /// The exponentials of the input, divided by their sum along one dimension.
    op Softmax("softmax")(input: Indexed, output: Indexed) -> (result: [RankedTensor]) {
        attrs { dimension: I64 }
        format "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)`
                `outs` `(` $output `:` type($output) `)` (`->` type($result)^)?"
        traits [SameShape, SameElementType]
        extensions [EFFECTS]
        verify [verify::results_are_outputs, verify::softmax]
    }

    family Relayout {
        attrs { outer_dims_perm: I64Array? = &[], inner_dims_pos: I64Array, static_inner_tiles: I64Array }
        traits [NoEffects]
        implements [Speculation]
        fold packs::fold_splat
        canonicalize [packs::pull_in_casts]
    }

    /// Cuts dimensions into tiles, whose elements make new inner dimensions. `padding_value` completes the last tiles.
    op Pack("pack"): Relayout <T: RankedTensor>
        (source: RankedTensor, dest: T, padding_value: Any?, inner_tiles: [index]) -> (result: T) {
        format "$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)?
                (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
                `inner_tiles` `=` custom<mixed::LIST>($inner_tiles, $static_inner_tiles)
                `into` $dest attr-dict `:` type($source) `->` type($dest)"
        names ["pack"]
        verify packing::verify_pack
        canonicalize [fills::moved, packs::pack_of_unpack, packs::needless_padding, packs::share_static_sizes]
    }

    /// Undoes a `pack`, dropping the padding.
    op UnPack("unpack"): Relayout <T: RankedTensor>(source: RankedTensor, dest: T, inner_tiles: [index]) -> (result: T) {
        format "$source (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
                `inner_tiles` `=` custom<mixed::LIST>($inner_tiles, $static_inner_tiles)
                `into` $dest attr-dict `:` type($source) `->` type($dest)"
        names ["unpack"]
        verify packing::verify_unpack
        canonicalize [packs::unpack_of_pack, packs::skip_overwritten, packs::unpack_then_slice, packs::share_static_sizes]
    }

    family Winograd {
        attrs { fmr: WinogradConv2DFmr }
        format "attr-dict `fmr` `(` $fmr `)` custom<syntax::INS_AND_OUTS>() `->` type($result)"
        traits [SameElementType]
        verify verify::results_are_outputs
    }

    /// The filter of a convolution, from FHWC into Winograd's domain.
    op WinogradFilterTransform("winograd_filter_transform"): Winograd (filter: Tensor4, output: Tensor4) -> (result: Tensor4) {
        verify verify::winograd_filter
    }

    /// The tiles of a convolution's input, from NHWC into Winograd's domain.
    op WinogradInputTransform("winograd_input_transform"): Winograd (input: Tensor4, output: Tensor6) -> (result: Tensor6) {
        verify verify::winograd_input
    }

    /// The tiles of a convolution's output, from Winograd's domain into NHWF.
    op WinogradOutputTransform("winograd_output_transform"): Winograd (value: Tensor6, output: Tensor4) -> (result: Tensor4) {
        verify verify::winograd_output
    }
}
