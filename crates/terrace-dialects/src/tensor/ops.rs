use super::canonicalize::{self, pads, slices};
use super::{fold, verify};
use crate::linalg::canonicalize::{casts, fills};
use crate::reshape::{Reassociation, chains};
use crate::vector::simplify::transfers;
use crate::{complex, mixed, shaped};
use terrace_ir::dialect::Speculation;
use terrace_ir::prelude::*;

constraints! {
    StaticTensor("a tensor of static shape") = |ty, cx| ty.is_tensor(cx) && ty.has_static_shape(cx);
    WithDims("a tensor that is not of rank 0") = |ty, cx| ty.is_tensor(cx) && ty.ranked_shape(cx) != Some(&[]);
    Numbers("a tensor of integers or floats") =
        |ty, cx| ty.is_tensor(cx) && (ty.element(cx).is_int(cx) || ty.element(cx).is_float(cx));
    Indices("a ranked tensor of signless integers or indices") =
        |ty, cx| RankedTensor.accepts(cx, ty) && SignlessIntOrIndex.accepts(cx, ty.element(cx));
    Sizes("a tensor of integers of rank 1") = |ty, cx| Indices.accepts(cx, ty) && ty.rank(cx) == 1;
}

dialect! {
    /// Tensors as values: making them, reshaping them, and taking and replacing their parts.
    tensor { materialize complex::materialize }

    /// A tensor that has a shape but no defined contents.
    op Empty("empty")(dynamicSizes: [index]) -> (result: RankedTensor) {
        format "`(` $dynamicSizes `)` attr-dict `:` type($result)"
        traits [Pure]
        verify verify::a_value_for_each_size
        canonicalize [canonicalize::constant_sizes]
    }

    /// A tensor with one value in every element.
    op Splat("splat")<T: RankedTensor>(input: element(T), dynamicSizes: [index]) -> (aggregate: T) {
        format "$input (`[` $dynamicSizes^ `]`)? attr-dict `:` type($aggregate)"
        traits [Pure]
        names ["splat"]
        verify verify::a_value_for_each_size
        fold fold::splat
    }

    /// A tensor of the given elements, the last dimension running fastest.
    op FromElements("from_elements")<T: StaticTensor>(elements: [element(T)]) -> (result: T) {
        format "$elements attr-dict `:` type($result)"
        traits [Pure]
        names ["from_elements"]
        verify verify::from_elements
        fold fold::from_elements
    }

    /// A tensor whose region computes each element from its indices.
    op Generate("generate")(dynamicExtents: [index]) -> (result: RankedTensor) {
        regions { body: One }
        format "$dynamicExtents $body attr-dict `:` type($result)"
        terminator Yield
        traits [RecursiveEffects]
        names ["generated"]
        verify verify::a_value_for_each_size
        verify_regions verify::computes_elements
        canonicalize [canonicalize::constant_sizes]
    }

    /// Gives the element that the region of a `generate` or a `pad` has computed.
    op Yield("yield")(value: Any) {
        format "$value attr-dict `:` type($value)"
        traits [Pure, Terminator, ReturnLike]
        parents [Generate, Pad]
    }

    /// The size of one dimension.
    op Dim("dim")(source: WithDims, index: index) -> (result: index) {
        format "attr-dict $source `,` $index `:` type($source)"
        traits [NoEffects]
        implements [Speculation]
        names ["dim"]
        fold fold::dim
        canonicalize [canonicalize::dim_of_reshape]
    }

    /// The number of dimensions.
    op Rank("rank")(tensor: AnyTensor) -> (result: index) {
        format "$tensor attr-dict `:` type($tensor)"
        traits [Pure]
        names ["rank"]
        fold shaped::fold_rank
    }

    /// One element.
    op Extract("extract")<T: RankedTensor>(tensor: T, indices: [index]) -> (result: element(T)) {
        format "$tensor `[` $indices `]` attr-dict `:` type($tensor)"
        traits [Pure]
        names ["extracted"]
        verify verify::extract
        fold fold::extract
        canonicalize [fills::extract, canonicalize::extract_of_generate, canonicalize::extract_of_index_cast]
    }

    /// A tensor with one element replaced.
    op Insert("insert")<T: RankedTensor>(scalar: element(T), dest: T, indices: [index]) -> (result: T) {
        format "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)"
        traits [Pure]
        names ["inserted"]
        verify verify::insert
        fold fold::insert
        canonicalize [canonicalize::insert_into_cast]
    }

    family Sliced { attrs { static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array } }

    /// A slice. The result may lack dimensions of size 1.
    op ExtractSlice("extract_slice"): Sliced
        (source: RankedTensor, offsets: [index], sizes: [index], strides: [index]) -> (result: RankedTensor) {
        format "$source `` custom<mixed::LIST>($offsets, $static_offsets) custom<mixed::LIST>($sizes, $static_sizes)
                custom<mixed::LIST>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)"
        traits [Pure]
        names ["extracted_slice"]
        verify verify::extract_slice
        fold fold::extract_slice
        canonicalize [slices::extract_known_slice]
    }

    family Inserting: Sliced {
        format "$source `into` $dest `` custom<mixed::LIST>($offsets, $static_offsets)
                custom<mixed::LIST>($sizes, $static_sizes) custom<mixed::LIST>($strides, $static_strides)
                attr-dict `:` type($source) `into` type($dest)"
        verify verify::insert_slice
        canonicalize [slices::insert_known_slice]
    }

    /// A tensor with a slice replaced. The source may lack dimensions of size 1.
    op InsertSlice("insert_slice"): Inserting <T: RankedTensor>
        (source: RankedTensor, dest: T, offsets: [index], sizes: [index], strides: [index]) -> (result: T) {
        traits [Pure]
        names ["inserted_slice"]
        fold fold::insert_slice
        canonicalize [fills::insert_padded, slices::insert_slice_into_cast, transfers::write_into_slice]
    }

    /// The slice that one iteration of a parallel loop adds to a result of that loop.
    op ParallelInsertSlice("parallel_insert_slice"): Inserting
        (source: RankedTensor, dest: RankedTensor, offsets: [index], sizes: [index], strides: [index]) {
        verify verify::in_parallel
    }

    /// A tensor with a border, whose elements the region computes from their indices.
    op Pad("pad")(source: RankedTensor, low: [index], high: [index]) -> (result: RankedTensor) {
        attrs { static_low: I64Array, static_high: I64Array, nofold: Unit }
        regions { region: One }
        format "$source (`nofold` $nofold^)? `low` `` custom<mixed::LIST>($low, $static_low)
                `high` `` custom<mixed::LIST>($high, $static_high) $region attr-dict `:` type($source) `to` type($result)"
        terminator Yield
        traits [Pure]
        names ["padded"]
        verify verify::pad
        verify_regions verify::computes_elements
        fold fold::pad
        canonicalize [
            fills::pad,
            pads::no_border,
            pads::pad_of_cast,
            pads::pad_then_cast,
            pads::orthogonal_pads,
            pads::constant_widths,
            pads::pad_twice,
        ]
    }

    /// Tensors joined along one dimension.
    op Concat("concat")(inputs: [RankedTensor]) -> (result: RankedTensor) {
        attrs { dim: I64 }
        format "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        names ["concat"]
        verify verify::concat
        fold fold::concat
        canonicalize [fills::concat, canonicalize::concat_of_one, canonicalize::concat_of_known_sizes]
    }

    /// The slices at the given coordinates along `gather_dims`.
    op Gather("gather")(source: RankedTensor, indices: Indices) -> (result: RankedTensor) {
        attrs { gather_dims: I64Array, unique: Unit }
        format "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)?
                attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        names ["gather"]
        verify verify::gather
        fold fold::gather
    }

    /// A tensor with the slices replaced that lie at the given coordinates along `scatter_dims`.
    op Scatter("scatter")(source: RankedTensor, dest: RankedTensor, indices: Indices) -> (result: RankedTensor) {
        attrs { scatter_dims: I64Array, unique: Unit }
        format "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)?
                attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        names ["scatter"]
        verify verify::scatter
    }

    /// The same tensor, with more or less of its shape known.
    op Cast("cast")(source: AnyTensor) -> (dest: AnyTensor) {
        format "$source attr-dict `:` type($source) `to` type($dest)"
        traits [Pure]
        names ["cast"]
        verify verify::cast
        fold fold::cast
        canonicalize [casts::cast_of_result, slices::cast_of_slice, canonicalize::cast_of_empty]
    }

    /// The same bits as elements of another type.
    op Bitcast("bitcast")(source: Numbers) -> (dest: Numbers) {
        format "$source attr-dict `:` type($source) `to` type($dest)"
        traits [Pure]
        verify verify::bitcast
        fold fold::bitcast
    }

    /// The same elements, with groups of dimensions merged.
    op CollapseShape("collapse_shape")(src: RankedTensor) -> (result: RankedTensor) {
        attrs { reassociation: Reassociation }
        format "$src $reassociation attr-dict `:` type($src) `into` type($result)"
        traits [Pure]
        names ["collapsed"]
        verify verify::collapse_shape
        fold fold::collapse_shape
        canonicalize [
            fills::reshape,
            chains::twice,
            chains::collapse_of_expansion,
            canonicalize::reshape_of_elements,
            canonicalize::collapse_of_cast,
        ]
    }

    /// The same elements, with dimensions split into groups.
    op ExpandShape("expand_shape")(src: RankedTensor, output_shape: [index]) -> (result: RankedTensor) {
        attrs { reassociation: Reassociation, static_output_shape: I64Array }
        format "$src $reassociation `output_shape` custom<mixed::LIST>($output_shape, $static_output_shape)
                attr-dict `:` type($src) `into` type($result)"
        traits [Pure]
        names ["expanded"]
        verify verify::expand_shape
        fold fold::expand_shape
        canonicalize [
            fills::reshape,
            chains::twice,
            chains::expansion_of_collapse,
            canonicalize::expansion_of_cast,
            canonicalize::reshape_of_elements,
        ]
    }

    /// The same elements, in the shape that another tensor holds.
    op Reshape("reshape")(source: AnyTensor, shape: Sizes) -> (result: AnyTensor) {
        format "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"
        traits [Pure]
        names ["reshape"]
        verify [shaped::verify_reshape, verify::keeps_count]
        fold fold::reshape
    }
}
