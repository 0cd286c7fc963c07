use super::{IsView, canonicalize, fold, syntax, verify};
use crate::arith::{self, AtomicRmwKind};
use crate::reshape::{Reassociation, chains};
use crate::{mixed, shaped};
use terrace_ir::dialect::Speculation;
use terrace_ir::prelude::*;

constraints! {
    pub StridedMemRef("a memref whose layout has strides") = |ty, cx| ty.strided(cx).is_some();
    StaticMemRef("a memref of static shape") = |ty, cx| ty.is_memref(cx) && ty.has_static_shape(cx);
    WithDims("a memref that is not of rank 0") = |ty, cx| ty.is_memref(cx) && ty.ranked_shape(cx) != Some(&[]);
    Flat("a memref of rank 1") = |ty, cx| ty.is_memref(cx) && ty.rank(cx) == 1;
    Bytes("a memref of i8 of rank 1") = |ty, cx| Flat.accepts(cx, ty) && ty.element(cx) == Type::I8;
    Sizes("a memref of integers of rank 1") = |ty, cx| Flat.accepts(cx, ty) && SignlessIntOrIndex.accepts(cx, ty.element(cx));
    Atomic("a ranked memref of signless integers or floats") =
        |ty, cx| RankedMemRef.accepts(cx, ty) && (ty.element(cx).is_signless_int(cx) || ty.element(cx).is_float(cx));
}

kinds! {
    pub Alignment("an i64 that is a power of two") -> i64 {
        read: |cx, attr| attr.get::<I64>(cx).filter(|&bytes| bytes > 0 && bytes.count_ones() == 1),
        make: |cx, bytes| I64::make(cx, bytes),
    }

    pub MemRefType("the type of a ranked memref") -> Type {
        read: |cx, attr| attr.as_type(cx).filter(|&ty| RankedMemRef.accepts(cx, ty)),
        make: |cx, ty| ty.to_attr(cx),
    }
}

const VIEW: IsView = IsView;

dialect! {
    /// Buffers: allocating them, viewing parts of them, and reading and writing their elements.
    memref { materialize arith::materialize }

    family Allocation(dynamicSizes: [index], symbolOperands: [index]) -> (memref: RankedMemRef) {
        attrs { alignment: Alignment? }
        format "`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)"
        effects [allocate(memref)]
        verify verify::allocation
        canonicalize [canonicalize::allocation_of_constant_size, canonicalize::allocation_never_read]
    }

    /// A new buffer on the heap, with undefined contents.
    op Alloc("alloc"): Allocation { names ["alloc"] }
    /// A new buffer on the stack, which lasts as long as the function or scope around it.
    op Alloca("alloca"): Allocation { names ["alloca"] verify verify::in_allocation_scope implements [terrace_rewrite::Inline] }

    /// A buffer of another length with the same first elements. The old one can no longer be used.
    op Realloc("realloc")(source: Flat, dynamicResultSize: index?) -> (result: Flat) {
        attrs { alignment: Alignment? }
        format "$source (`(` $dynamicResultSize^ `)`)? attr-dict `:` type($source) `to` type($result)"
        effects [free(source), allocate(result)]
        verify verify::realloc
        canonicalize [canonicalize::allocation_never_read]
    }

    /// Frees a buffer that `alloc` made.
    op Dealloc("dealloc")(memref: AnyMemRef) {
        format "$memref attr-dict `:` type($memref)"
        effects [free(memref)]
        fold fold::skip_casts
    }

    /// Runs its region, and then releases what that has put on the stack.
    op AllocaScope("alloca_scope") -> (results: [Any]) {
        regions { bodyRegion: One }
        parse syntax::parse_scope
        print syntax::print_scope
        terminator AllocaScopeReturn
        traits [AllocationScope, RecursiveEffects, NoRegionArguments]
        verify_regions verify::scope
        canonicalize [canonicalize::stack::inline_scope, canonicalize::stack::hoist_allocations]
    }

    /// Gives the results of an `alloca_scope`.
    op AllocaScopeReturn("alloca_scope.return")(results: [Any]) {
        format "attr-dict ($results^ `:` type($results))?"
        traits [Pure, Terminator, ReturnLike]
        parents [AllocaScope]
    }

    /// A buffer that lasts as long as the program. Without an initial value, it is defined elsewhere.
    op Global("global") {
        attrs {
            sym_name: SymbolName,
            sym_visibility: Str?,
            type: MemRefType,
            initial_value: AnyAttr?,
            constant: Unit,
            alignment: Alignment?,
        }
        format "($sym_visibility^)? (`constant` $constant^)? $sym_name `:`
                custom<syntax::INITIAL_VALUE>($type, $initial_value) attr-dict"
        traits [Symbol]
        verify verify::global
    }

    /// The buffer of a `global`.
    op GetGlobal("get_global") -> (result: StaticMemRef) {
        attrs { name: FlatSymbolRef }
        format "$name `:` type($result) attr-dict"
        traits [Pure]
        verify_symbols verify::get_global
    }

    family Access {
        attrs { nontemporal: Bool? = false, alignment: Alignment? }
        verify verify::one_index_a_dimension
    }

    /// Reads one element.
    op Load("load"): Access <M: RankedMemRef>(memref: M, indices: [index]) -> (result: element(M)) {
        format "$memref `[` $indices `]` attr-dict `:` type($memref)"
        effects [read(memref)]
        fold fold::skip_casts
    }

    /// Writes one element.
    op Store("store"): Access <M: RankedMemRef>(value: element(M), memref: M, indices: [index]) {
        format "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)"
        effects [write(memref)]
        fold fold::store
    }

    /// Copies all elements to a buffer of the same shape.
    op Copy("copy")(source: AnyMemRef, target: AnyMemRef) {
        format "$source `,` $target attr-dict `:` type($source) `to` type($target)"
        traits [SameShape, SameElementType]
        effects [read(source), write(target)]
        fold fold::copy
        canonicalize [canonicalize::idle_copy]
    }

    /// Combines an element with a value in one indivisible step, and gives the old element.
    op AtomicRMW("atomic_rmw")<M: Atomic>(value: element(M), memref: M, indices: [index]) -> (result: element(M)) {
        attrs { kind: AtomicRmwKind }
        format "$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` `->` type($result)"
        effects [read(memref), write(memref)]
        verify [verify::one_index_a_dimension, verify::atomic_kind]
        fold fold::skip_casts
    }

    /// Replaces an element, in one indivisible step, with what the region makes of it.
    op GenericAtomicRMW("generic_atomic_rmw")<M: Atomic>(memref: M, indices: [index]) -> (result: element(M)) {
        regions { atomic_body: One }
        format "$memref `[` $indices `]` `:` type($memref) $atomic_body attr-dict"
        terminator AtomicYield
        effects [read(memref), write(memref)]
        verify verify::one_index_a_dimension
        verify_regions verify::atomic_body
    }

    /// Gives the new element of a `generic_atomic_rmw`.
    op AtomicYield("atomic_yield")(result: Any) {
        format "$result attr-dict `:` type($result)"
        traits [Pure, Terminator, ReturnLike]
        parents [GenericAtomicRMW]
        verify verify::atomic_yield
    }

    /// Hints that an element will soon be used.
    op Prefetch("prefetch")(memref: RankedMemRef, indices: [index]) {
        attrs { isWrite: Bool, localityHint: I32, isDataCache: Bool }
        format "$memref `[` $indices `]` `,` custom<syntax::PREFETCH_HINTS>($isWrite, $localityHint, $isDataCache)
                attr-dict `:` type($memref)"
        effects [write(memref)]
        verify [verify::one_index_a_dimension, verify::locality]
        fold fold::skip_casts
    }

    /// Starts to copy elements between two buffers, and signals the end through an element of a third.
    op DmaStart("dma_start")(operands: [Any]) {
        parse syntax::parse_dma
        print syntax::print_dma
        verify verify::dma_start
        fold fold::skip_casts
    }

    /// Waits for the end of a `dma_start`.
    op DmaWait("dma_wait")(tagMemRef: RankedMemRef, tagIndices: [index], numElements: index) {
        format "$tagMemRef `[` $tagIndices `]` `,` $numElements attr-dict `:` type($tagMemRef)"
        verify verify::dma_wait
        fold fold::skip_casts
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
    op Rank("rank")(memref: AnyMemRef) -> (result: index) {
        format "$memref attr-dict `:` type($memref)"
        traits [Pure]
        fold shaped::fold_rank
    }

    /// The address from which the offset counts.
    op ExtractAlignedPointerAsIndex("extract_aligned_pointer_as_index")(source: AnyMemRef) -> (aligned_pointer: index) {
        format "$source `:` type($source) `->` type($aligned_pointer) attr-dict"
        traits [Pure]
        names ["intptr"]
    }

    /// Promises that these buffers do not overlap, and gives them back.
    op DistinctObjects("distinct_objects")(operands: [RankedMemRef]) -> (results: [RankedMemRef]) {
        format "$operands attr-dict `:` type($operands)"
        traits [Pure]
        infer verify::distinct_types
    }

    family Viewing { traits [Pure] extensions [VIEW] }

    /// Takes a memref apart into its buffer, offset, sizes and strides.
    op ExtractStridedMetadata("extract_strided_metadata"): Viewing
        (source: StridedMemRef) -> (base_buffer: StridedMemRef, offset: index, sizes: [index], strides: [index]) {
        format "$source `:` type($source) `->` type(results) attr-dict"
        traits [EqualGroups]
        names ["base_buffer", "offset", "sizes", "strides"]
        infer verify::metadata_types
        canonicalize [canonicalize::static_metadata]
    }

    /// Promises that the buffer's address is a multiple of `alignment`.
    op AssumeAlignment("assume_alignment"): Viewing <M: RankedMemRef>(memref: M) -> (result: M) {
        attrs { alignment: I32 }
        format "$memref `,` $alignment attr-dict `:` type($memref)"
        names ["assume_align"]
        verify verify::assume_alignment
        fold fold::assume_alignment
    }

    family Casting: Viewing (source: AnyMemRef) -> (dest: AnyMemRef) {
        format "$source attr-dict `:` type($source) `to` type($dest)"
    }

    /// The same buffer, with more or less of its shape and layout known.
    op Cast("cast"): Casting { names ["cast"] verify verify::cast fold fold::cast }

    /// The same buffer, addressed through another memory space.
    op MemorySpaceCast("memory_space_cast"): Casting {
        names ["memspacecast"]
        verify verify::memory_space_cast
        fold fold::memory_space_cast
    }

    family Sliced: Viewing { attrs { static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array } }

    /// A view of a slice. The result may lack dimensions of size 1.
    op SubView("subview"): Sliced
        (source: StridedMemRef, offsets: [index], sizes: [index], strides: [index]) -> (result: StridedMemRef) {
        format "$source `` custom<mixed::LIST>($offsets, $static_offsets) custom<mixed::LIST>($sizes, $static_sizes)
                custom<mixed::LIST>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)"
        names ["subview"]
        verify verify::subview
        fold fold::subview
        canonicalize [canonicalize::subview_of_known_layout, canonicalize::subview_of_everything]
    }

    /// A view of the same buffer with a new offset, sizes and strides.
    op ReinterpretCast("reinterpret_cast"): Sliced
        (source: AnyMemRef, offsets: [index], sizes: [index], strides: [index]) -> (result: StridedMemRef) {
        format "$source `to` `offset` `` `:` custom<mixed::LIST>($offsets, $static_offsets)
                `` `,` `sizes` `` `:` custom<mixed::LIST>($sizes, $static_sizes)
                `` `,` `strides` `` `:` custom<mixed::LIST>($strides, $static_strides)
                attr-dict `:` type($source) `to` type($result)"
        names ["reinterpret_cast"]
        verify verify::reinterpret_cast
        fold fold::reinterpret_cast
        canonicalize [canonicalize::reinterpret_metadata, canonicalize::reinterpret_with_constants]
    }

    /// A view in which groups of contiguous dimensions are merged.
    op CollapseShape("collapse_shape"): Viewing (src: StridedMemRef) -> (result: StridedMemRef) {
        attrs { reassociation: Reassociation }
        format "$src $reassociation attr-dict `:` type($src) `into` type($result)"
        names ["collapse_shape"]
        verify verify::collapse_shape
        fold fold::collapse_shape
        canonicalize [chains::twice, chains::collapse_of_expansion, canonicalize::collapse_of_cast]
    }

    /// A view in which dimensions are split into groups.
    op ExpandShape("expand_shape"): Viewing (src: StridedMemRef, output_shape: [index]) -> (result: StridedMemRef) {
        attrs { reassociation: Reassociation, static_output_shape: I64Array }
        format "$src $reassociation `output_shape` custom<mixed::LIST>($output_shape, $static_output_shape)
                attr-dict `:` type($src) `into` type($result)"
        names ["expand_shape"]
        verify verify::expand_shape
        fold fold::expand_shape
        canonicalize [chains::twice, chains::expansion_of_collapse, canonicalize::expansion_of_cast]
    }

    /// A view of a contiguous buffer, in the shape that another buffer holds.
    op Reshape("reshape")(source: AnyMemRef, shape: Sizes) -> (result: AnyMemRef) {
        format "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"
        effects [read(shape)]
        extensions [VIEW]
        names ["reshape"]
        verify [shaped::verify_reshape, verify::contiguous_ends]
    }

    /// A view with the dimensions in another order.
    op Transpose("transpose"): Viewing (in: StridedMemRef) -> (result: StridedMemRef) {
        attrs { permutation: Map }
        format "$in custom<syntax::BARE_MAP>($permutation) attr-dict `:` type($in) `to` type($result)"
        names ["transpose"]
        verify verify::transpose
        fold fold::transpose
    }

    /// A view of bytes as other elements, from `byte_shift` on.
    op View("view"): Viewing (source: Bytes, byte_shift: index, sizes: [index]) -> (result: RankedMemRef) {
        format "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)"
        names ["view"]
        verify [verify::contiguous_ends, verify::view]
        fold fold::view
        canonicalize [canonicalize::view_of_constant_size]
    }
}
