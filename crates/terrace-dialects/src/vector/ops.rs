use super::dims::{doubled, halved};
use super::simplify::{broadcasts, elements, masks, memory, rearranged, reductions, shapes, transfers};
use super::{Maskable, mask, syntax, transfer, verify};
use crate::arith::FastMath;
use crate::mixed;
use terrace_ir::dialect::{MemoryEffects, Speculation};
use terrace_ir::prelude::*;

constraints! {
    DimVector("a vector with at least one dimension") = |ty, cx| ty.is_vector(cx) && ty.rank(cx) > 0;
    FixedVector("a vector that is not scalable") = |ty, cx| ty.is_vector(cx) && !ty.is_scalable(cx);
    Row("a vector with one dimension") = |ty, cx| ty.is_vector(cx) && ty.rank(cx) == 1;
    ScalableRow("a scalable vector with one dimension") = |ty, cx| Row.accepts(cx, ty) && ty.is_scalable(cx);
    IndexRow("a vector of indices with one dimension") = |ty, cx| Row.accepts(cx, ty) && ty.element(cx).is_index();
    FloatVector("a vector of floats") = |ty, cx| ty.is_vector(cx) && ty.element(cx).is_float(cx);
    Offsets("a vector of integers or indices") = |ty, cx| DimVector.accepts(cx, ty) && ty.element(cx).is_int_or_index(cx);
    AnyMask("a vector of i1") = |ty, cx| ty.is_vector(cx) && ty.element(cx) == Type::I1;
    Lanes("a vector of i1 with at least one dimension") = |ty, cx| AnyMask.accepts(cx, ty) && ty.rank(cx) > 0;
    FixedLanes("a vector of i1 that is not scalable") = |ty, cx| Lanes.accepts(cx, ty) && !ty.is_scalable(cx);
    Storage("a ranked memref or tensor") = |ty, cx| ty.is_ranked(cx) && !ty.is_vector(cx);
    StaticMemRef("a memref of static shape") = |ty, cx| ty.is_memref(cx) && ty.has_static_shape(cx);
}

kinds! {
    pub Alignment("an i64 that is a power of two") -> i64 {
        read: |cx, attr| I64::read(cx, attr).filter(|&bytes| bytes > 0 && bytes.count_ones() == 1),
        make: I64::make,
    }
}

dialect! {
    /// Vectors of any rank: their shapes, their arithmetic, and moving them to and from memory.
    vector { materialize crate::arith::materialize }

    /// How a reduction combines two numbers.
    enum CombiningKind("kind") [add, mul, minui, minsi, minnumf, maxui, maxsi, maxnumf, and, or, xor, minimumf, maximumf] {
        storage i32
    }

    /// Whether a loop of a contraction spans its result, or is summed over.
    enum IteratorType("iterator_type") [parallel, reduction] { storage i32 }

    /// What is printed after a value.
    enum Punctuation("punctuation") [no_punctuation, newline, comma, open, close] { storage i32 }

    /// The number that the hardware multiplies scalable sizes by.
    op VectorScale("vscale") -> (res: index) {
        format "attr-dict"
        traits [Pure]
        names ["vscale"]
    }

    /// The indices 0, 1, 2 and so on.
    op Step("step") -> (result: IndexRow) {
        format "attr-dict `:` type($result)"
        traits [Pure]
        canonicalize [masks::compare_steps]
    }

    /// Repeats a number or a vector along new leading dimensions, and along those of size 1.
    op Broadcast("broadcast")(source: Any) -> (vector: AnyVector) {
        format "$source attr-dict `:` type($source) `to` type($vector)"
        traits [Pure]
        verify verify::shapes::broadcast
        fold shapes::broadcast
    }

    /// The same bits as other elements, of which the last dimension has more or fewer.
    op BitCast("bitcast")(source: AnyVector) -> (result: AnyVector) {
        format "$source attr-dict `:` type($source) `to` type($result)"
        traits [Pure]
        verify verify::shapes::bitcast
        fold shapes::bitcast
    }

    /// The same elements, in row-major order, in another shape.
    op ShapeCast("shape_cast")(source: AnyVector) -> (result: AnyVector) {
        format "$source attr-dict `:` type($source) `to` type($result)"
        traits [Pure, SameElementType]
        verify verify::shapes::shape_cast
        fold shapes::shape_cast
        canonicalize [broadcasts::splat, broadcasts::reshape, masks::shape_cast, rearranged::of_elements]
    }

    /// Reorders dimensions: that at `i` in the result is that at `permutation[i]` in the operand.
    op Transpose("transpose")(vector: AnyVector) -> (result: AnyVector) {
        attrs { permutation: I64Array }
        format "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)"
        traits [Pure]
        infer verify::shapes::transposed
        fold shapes::transpose
        canonicalize [
            broadcasts::splat, masks::transpose, rearranged::transpose_of_cast, rearranged::of_elements,
            rearranged::transpose_of_broadcast,
        ]
    }

    /// Picks rows, by their numbers, from those of `v1` followed by those of `v2`.
    op Shuffle("shuffle")(v1: FixedVector, v2: FixedVector) -> (vector: DimVector) {
        attrs { mask: I64Array }
        format "operands $mask attr-dict `:` type(operands)"
        traits [Pure]
        infer verify::shapes::shuffled
        fold shapes::shuffle
        canonicalize [broadcasts::splat, shapes::shuffle_to_interleave, rearranged::shuffle_of_one]
    }

    /// Takes elements from `lhs` and `rhs` by turns, along the last dimension.
    op Interleave("interleave")<T: AnyVector>(lhs: T, rhs: T) -> (result: doubled(T)) {
        format "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)"
        traits [Pure]
    }

    /// The elements at even and at odd places of the last dimension.
    op Deinterleave("deinterleave")<T: DimVector>(source: T) -> (res1: halved(T), res2: halved(T)) {
        format "$source attr-dict `:` type($source) `->` type($res1)"
        traits [Pure]
        names ["res1", "res2"]
    }

    /// The element or the smaller vector at a position in the leading dimensions.
    op Extract("extract")(source: AnyVector, dynamic_position: [index]) -> (result: Any) {
        attrs { static_position: I64Array }
        format "$source `` custom<mixed::LIST>($dynamic_position, $static_position) attr-dict
                `:` type($result) `from` type($source)"
        traits [Pure]
        infer verify::shapes::extracted
        compatible verify::shapes::is_one_element_of
        fold elements::extract
        canonicalize [broadcasts::part, masks::extract, elements::extract_from_elements, shapes::extract_everything]
    }

    /// A vector with another element, or smaller vector, at a position in the leading dimensions.
    op Insert("insert")<T: AnyVector>(valueToStore: Any, dest: T, dynamic_position: [index]) -> (result: T) {
        attrs { static_position: I64Array }
        format "$valueToStore `,` $dest custom<mixed::LIST>($dynamic_position, $static_position) attr-dict
                `:` type($valueToStore) `into` type($dest)"
        traits [Pure]
        verify verify::shapes::insert
        fold elements::insert
        canonicalize [elements::insert_everything, elements::insert_all_elements]
    }

    /// A block of a vector, cut in its leading dimensions. Every stride is 1.
    op ExtractStridedSlice("extract_strided_slice")(source: DimVector) -> (result: DimVector) {
        attrs { offsets: ArrayOf<I64>, sizes: ArrayOf<I64>, strides: ArrayOf<I64> }
        format "$source attr-dict `:` type($source) `to` type($result)"
        traits [Pure]
        infer verify::shapes::sliced
        fold elements::extract_slice
        canonicalize [rearranged::slice_twice, broadcasts::slice, masks::slice, shapes::slice_to_extract]
    }

    /// A vector with a block of it replaced. Every stride is 1.
    op InsertStridedSlice("insert_strided_slice")<T: DimVector>(valueToStore: DimVector, dest: T) -> (result: T) {
        attrs { offsets: ArrayOf<I64>, strides: ArrayOf<I64> }
        format "$valueToStore `,` $dest attr-dict `:` type($valueToStore) `into` type($dest)"
        traits [Pure, SameElementType]
        verify verify::shapes::insert_slice
        fold elements::insert_slice
    }

    /// A part of a scalable vector.
    op ScalableExtract("scalable.extract")(source: ScalableRow) -> (result: Row) {
        attrs { pos: I64 }
        format "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)"
        traits [Pure, SameElementType]
        verify verify::shapes::scalable_extract
    }

    /// A scalable vector with a part of it replaced.
    op ScalableInsert("scalable.insert")<T: ScalableRow>(valueToStore: Row, dest: T) -> (result: T) {
        attrs { pos: I64 }
        format "$valueToStore `,` $dest `[` $pos `]` attr-dict `:` type($valueToStore) `into` type($dest)"
        traits [Pure, SameElementType]
        verify verify::shapes::scalable_insert
    }

    /// A vector of these elements, in row-major order.
    op FromElements("from_elements")<T: FixedVector>(elements: [element(T)]) -> (dest: T) {
        format "$elements attr-dict `:` type($dest)"
        traits [Pure]
        verify verify::shapes::from_elements
        fold elements::gather_elements
        canonicalize [elements::broadcast_repeated, rearranged::elements_in_order]
    }

    /// Each element of a vector, in row-major order.
    op ToElements("to_elements")(source: AnyVector) -> (elements: [Any]) {
        format "$source attr-dict `:` type($source)"
        traits [Pure]
        infer verify::shapes::elements
        fold elements::scatter_elements
        canonicalize [broadcasts::elements]
    }

    /// `lhs * rhs + acc`, rounded once.
    op Fma("fma")<T: FloatVector>(lhs: T, rhs: T, acc: T) -> (result: T) {
        format "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)"
        traits [Pure, Elementwise]
    }

    family Maskable { traits [Pure] implements [Maskable] }

    /// Combines all elements of a vector of at most one dimension, starting from `acc` if there is one.
    op Reduction("reduction"): Maskable <T: AnyVector>(vector: T, acc: element(T)?) -> (dest: element(T)) {
        attrs { kind: CombiningKind, fastmath: FastMath = FastMath::NONE }
        format "$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($vector) `into` type($dest)"
        verify verify::arithmetic::reduction
        canonicalize [reductions::of_unit_dims]
    }

    /// Combines `acc` with the elements along some dimensions.
    op MultiDimReduction("multi_reduction"): Maskable <T: Any>(source: DimVector, acc: T) -> (dest: T) {
        attrs { kind: CombiningKind, reduction_dims: I64Array }
        format "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)"
        verify verify::arithmetic::multi_reduction
        canonicalize [reductions::of_unit_dims]
    }

    /// The running combinations along one dimension, and the last of them.
    op Scan("scan")<T: DimVector, U: AnyVector>(source: T, initial_value: U) -> (dest: T, accumulated_value: U) {
        attrs { kind: CombiningKind, reduction_dim: I64, inclusive: Bool }
        format "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)"
        traits [Pure]
        names ["dest", "accumulated_value"]
        verify verify::arithmetic::scan
    }

    /// Combines `acc` with products of elements of `lhs` and `rhs`. Maps from its loops index all three.
    op Contraction("contract"): Maskable <T: Any>(lhs: DimVector, rhs: DimVector, acc: T) -> (result: T) {
        attrs { indexing_maps: ArrayOf<Map>, iterator_types: ArrayOf<IteratorType>, kind: CombiningKind = CombiningKind::Add }
        parse syntax::parse_contraction
        print syntax::print_contraction
        verify verify::arithmetic::contraction
        canonicalize [reductions::absorb_addition]
    }

    /// Each element of `lhs` times each of `rhs`, which may be one number, combined with `acc` if there is one.
    op OuterProduct("outerproduct"): Maskable (lhs: Row, rhs: Any, acc: DimVector?) -> (result: DimVector) {
        attrs { kind: CombiningKind = CombiningKind::Add }
        parse syntax::parse_outer_product
        print syntax::print_outer_product
        infer verify::arithmetic::outer_product
    }

    /// A mask that is true below a constant bound in each dimension.
    op ConstantMask("constant_mask") -> (result: AnyMask) {
        attrs { mask_dim_sizes: I64Array }
        format "$mask_dim_sizes attr-dict `:` type($result)"
        traits [Pure]
        verify mask::verify_constant
        fold masks::constant
    }

    /// A mask that is true below a bound in each dimension. The bounds may lie outside the vector.
    op CreateMask("create_mask")(operands: [index]) -> (result: AnyMask) {
        format "$operands attr-dict `:` type($result)"
        traits [Pure]
        verify mask::verify_create
        canonicalize [masks::make_constant]
    }

    /// Runs one op on just the lanes where `mask` is true. The others of its result come from `passthru`.
    op Mask("mask")(mask: Lanes, passthru: Any?) -> (results: [Any]) {
        regions { maskRegion: One }
        terminator Yield
        parse mask::parse
        print mask::print
        traits [RecursiveEffects, NoRegionArguments]
        verify_regions mask::verify
        fold masks::unmask
        canonicalize [masks::drop_idle_mask, reductions::of_unit_dims]
    }

    /// Ends the region of a `vector.mask`.
    op Yield("yield")(operands: [Any]) {
        format "attr-dict ($operands^ `:` type($operands))?"
        traits [Pure, Terminator, ReturnLike]
    }

    family Aligned { attrs { alignment: Alignment? } }
    family Plain: Aligned { attrs { nontemporal: Bool? = false } }

    /// Reads the block of a memref that starts at `indices`.
    op Load("load"): Plain (base: RankedMemRef, indices: [index]) -> (result: AnyVector) {
        format "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)"
        effects [read(base)]
        verify verify::memory::load
        fold memory::skip_memref_cast
    }

    /// Writes the block of a memref that starts at `indices`.
    op Store("store"): Plain (valueToStore: AnyVector, base: RankedMemRef, indices: [index]) {
        format "$valueToStore `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($valueToStore)"
        effects [write(base)]
        verify verify::memory::store
        fold memory::skip_memref_cast
    }

    family MaskedRead: Aligned <M: Lanes, T: DimVector>(base: RankedMemRef, indices: [index], mask: M, pass_thru: T) -> (result: T) {
        format "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
                `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)"
        effects [read(base)]
        verify verify::memory::masked
        fold memory::skip_memref_cast
        canonicalize [memory::drop_uniform_mask]
    }
    family MaskedWrite: Aligned <M: Lanes>(base: RankedMemRef, indices: [index], mask: M, valueToStore: DimVector) {
        format "$base `[` $indices `]` `,` $mask `,` $valueToStore attr-dict `:` type($base) `,` type($mask) `,` type($valueToStore)"
        effects [write(base)]
        verify verify::memory::masked
        fold memory::skip_memref_cast
        canonicalize [memory::drop_uniform_mask]
    }

    /// Reads the lanes where `mask` is true, and takes the others from `pass_thru`.
    op MaskedLoad("maskedload"): MaskedRead;
    /// Writes the lanes where `mask` is true.
    op MaskedStore("maskedstore"): MaskedWrite;
    /// Reads consecutive elements into the lanes where `mask` is true, and takes the others from `pass_thru`.
    op ExpandLoad("expandload"): MaskedRead <M: FixedLanes>;
    /// Writes the lanes where `mask` is true to consecutive elements.
    op CompressStore("compressstore"): MaskedWrite <M: FixedLanes>;

    /// Reads each lane where `mask` is true from its own distance after `offsets`, and takes the others from `pass_thru`.
    op Gather("gather"): Aligned <T: DimVector>(
        base: Storage, offsets: [index], indices: Offsets, mask: Lanes, pass_thru: T
    ) -> (result: T) {
        format "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
                `:` type($base) `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)"
        implements [Maskable, MemoryEffects]
        verify verify::memory::indexed
        canonicalize [memory::drop_uniform_mask, memory::make_contiguous]
    }

    /// Writes each lane where `mask` is true at its own distance after `offsets`. Of a tensor, it gives a new one.
    op Scatter("scatter"): Aligned <S: Storage>(
        base: S, offsets: [index], indices: Offsets, mask: Lanes, valueToStore: DimVector
    ) -> (result: S?) {
        format "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $valueToStore attr-dict
                `:` type($base) `,` type($indices) `,` type($mask) `,` type($valueToStore) (`->` type($result)^)?"
        implements [MemoryEffects]
        verify [verify::memory::indexed, verify::memory::result_only_for_tensor]
        canonicalize [memory::drop_uniform_mask, memory::make_contiguous]
    }

    family Transferring {
        attrs { permutation_map: Map, in_bounds: ArrayOf<Bool> }
        parse transfer::parse
        print transfer::print
        implements [Maskable, MemoryEffects, Speculation]
        verify transfer::verify
    }

    /// Reads a block of a memref or tensor, transposed and broadcast by a map, with `padding` for what lies beyond it.
    op TransferRead("transfer_read"): Transferring <S: Storage>(
        base: S, indices: [index], padding: element(S), mask: Lanes?
    ) -> (vector: AnyVector) {
        fold memory::read
        canonicalize [transfers::read_written]
    }

    /// Writes a block of a memref, transposed by a map, but for what lies beyond it. Of a tensor, it gives a new one.
    op TransferWrite("transfer_write"): Transferring <S: Storage>(
        valueToStore: AnyVector, base: S, indices: [index], mask: Lanes?
    ) -> (result: S?) {
        verify verify::memory::result_only_for_tensor
        fold memory::write
        canonicalize [transfers::write_to_cast, memory::drop_overwritten]
    }

    /// Views the trailing dimensions of a memref as vectors.
    op TypeCast("type_cast")(memref: StaticMemRef) -> (result: RankedMemRef) {
        format "$memref attr-dict `:` type($memref) `to` type($result)"
        traits [Pure]
        verify verify::memory::type_cast
    }

    /// Prints a number, a vector or a string, and then punctuation.
    op Print("print")(source: Any?) {
        attrs { punctuation: Punctuation = Punctuation::Newline, stringLiteral: Str? }
        format "`` custom<syntax::PRINTED>($source) oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict"
        effects [write]
        verify verify::memory::print
    }
}
