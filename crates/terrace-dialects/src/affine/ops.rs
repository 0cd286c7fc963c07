use super::{canonicalize, digits, dma, fold, syntax, verify};
use crate::arith::AtomicRmwKind;
use crate::memref;
use terrace_ir::bytecode::{Encoding, PropertyEncodings};
use terrace_ir::prelude::*;

constraints! {
    DimVector("a vector with at least one dimension") = |ty, cx| ty.is_vector(cx) && ty.rank(cx) > 0;
}

kinds! {
    pub Groups("dense elements of i32") -> Vec<i64> {
        read: |cx, attr| {
            let dense = attr.as_dense(cx).filter(|dense| dense.ty().element(cx) == Type::I32 && dense.len(cx) <= 1 << 16)?;
            dense.ints(cx)?.map(|size| size.to_i64()).collect()
        },
        make: |cx, sizes| {
            let ty = Type::tensor(cx, &[sizes.len() as i64], Type::I32);
            Attr::dense_ints(cx, ty, sizes.into_iter().map(|size| Int::new(32, size)))
        },
    }

    pub UnitOrFalse("a unit attribute, or false") -> bool {
        read: |_, attr| if attr == Attr::UNIT { Some(true) } else { attr.as_bool() },
        make: |_, is_set| if is_set { Attr::UNIT } else { Attr::FALSE },
    }
}

dialect! {
    /// Loops, conditions and accesses whose indices are affine functions of loop counters and of symbols.
    affine { materialize crate::arith::materialize implements [terrace_rewrite::Inline] }

    family Applying {
        attrs { map: Map }
        format "$map `` custom<syntax::MAP_OPERANDS>() attr-dict"
        traits [Pure]
    }

    /// The one result of a map.
    op Apply("apply"): Applying (mapOperands: [index]) -> (result: index) {
        verify verify::apply
        fold fold::apply
        canonicalize [canonicalize::compose, digits::rejoin]
    }

    family Extremum: Applying (operands: [index]) -> (result: index) {
        verify verify::extremum
        fold fold::extremum
        canonicalize [canonicalize::flatten_extremum, canonicalize::compose, canonicalize::sort_extremum]
    }

    /// The least of a map's results.
    op Min("min"): Extremum;
    /// The greatest of a map's results.
    op Max("max"): Extremum;

    /// The digits of an index in a mixed radix. The size of the first digit may be left out.
    op DelinearizeIndex("delinearize_index")(linear_index: index, dynamic_basis: [index]) -> (multi_index: [index]) {
        attrs { static_basis: I64Array }
        format "$linear_index `into` custom<syntax::BASIS>($dynamic_basis, $static_basis) attr-dict `:` type($multi_index)"
        traits [Pure]
        verify verify::delinearize
        fold fold::delinearize
        canonicalize [digits::drop_unit_results, digits::undo_join]
    }

    /// The index that has these digits in a mixed radix. If they are `disjoint`, each is below its size.
    op LinearizeIndex("linearize_index")(multi_index: [index], dynamic_basis: [index]) -> (linear_index: index) {
        attrs { static_basis: I64Array, disjoint: UnitOrFalse = false }
        extensions [PropertyEncodings(&[("disjoint", Encoding::Flag)])]
        format "`` custom<syntax::DISJOINT>($disjoint) ` ` `[` $multi_index `]`
                `by` custom<syntax::BASIS>($dynamic_basis, $static_basis) attr-dict `:` type($linear_index)"
        traits [Pure]
        verify verify::linearize
        fold fold::linearize
        canonicalize [digits::merge_neighbours, digits::drop_idle_digits]
    }

    /// Counts from the greatest of its lower bounds to the least of its upper ones, carrying values along.
    op For("for")(lowerBoundOperands: [index], upperBoundOperands: [index], inits: [Any]) -> (results: [Any]) {
        attrs { lowerBoundMap: Map, upperBoundMap: Map, step: Index }
        regions { region: One }
        terminator Yield
        parse syntax::parse_for
        print syntax::print_for
        traits [RecursiveEffects, AllocationScope]
        implements [terrace_ir::dialect::Speculation]
        verify verify::for_loop
        fold fold::for_loop
        canonicalize [canonicalize::skip_idle_loop]
    }

    /// Runs the first region if its operands lie in a set, and otherwise the second.
    op If("if")(operands: [index]) -> (results: [Any]) {
        attrs { condition: Set }
        regions { thenRegion: One, elseRegion: AtMostOne }
        terminator Yield
        parse syntax::parse_if
        print syntax::print_if
        traits [RecursiveEffects, Speculatable, NoRegionArguments]
        verify [verify::condition, crate::scf::verify::else_for_results]
        canonicalize [canonicalize::compose_condition, canonicalize::decide_condition, crate::scf::canonicalize::drop_empty_else]
    }

    /// A nest of loops whose trips may run in any order. Each result reduces what they yield.
    op Parallel("parallel")(mapOperands: [index]) -> (results: [Any]) {
        attrs {
            reductions: ArrayOf<AtomicRmwKind>,
            lowerBoundsMap: Map,
            lowerBoundsGroups: Groups,
            upperBoundsMap: Map,
            upperBoundsGroups: Groups,
            steps: ArrayOf<I64>,
        }
        regions { region: One }
        terminator Yield
        parse syntax::parse_parallel
        print syntax::print_parallel
        traits [RecursiveEffects, Speculatable, AllocationScope]
        verify verify::parallel
        fold fold::parallel
    }

    /// Ends a region, giving values to the op around it.
    op Yield("yield")(operands: [Any]) {
        format "attr-dict ($operands^ `:` type($operands))?"
        traits [Pure, Terminator, ReturnLike]
        parents [For, If, Parallel]
        verify verify::yields_results
    }

    family Access { attrs { map: Map } verify verify::access canonicalize [canonicalize::compose] }

    /// Reads one element.
    op Load("load"): Access <M: RankedMemRef>(memref: M, indices: [index]) -> (result: element(M)) {
        format "$memref `` custom<syntax::SUBSCRIPTS>($indices, $map) attr-dict `:` type($memref)"
        effects [read(memref)]
        fold memref::fold::skip_casts
        canonicalize [canonicalize::load_of_constant]
    }

    /// Writes one element.
    op Store("store"): Access <M: RankedMemRef>(value: element(M), memref: M, indices: [index]) {
        format "$value `,` $memref `` custom<syntax::SUBSCRIPTS>($indices, $map) attr-dict `:` type($memref)"
        effects [write(memref)]
        fold memref::fold::store
    }

    /// Reads a block of elements.
    op VectorLoad("vector_load"): Access (memref: RankedMemRef, indices: [index]) -> (result: DimVector) {
        format "$memref `` custom<syntax::SUBSCRIPTS>($indices, $map) attr-dict `:` type($memref) `,` type($result)"
        effects [read(memref)]
        verify verify::vector_elements
    }

    /// Writes a block of elements.
    op VectorStore("vector_store"): Access (value: DimVector, memref: RankedMemRef, indices: [index]) {
        format "$value `,` $memref `` custom<syntax::SUBSCRIPTS>($indices, $map) attr-dict `:` type($memref) `,` type($value)"
        effects [write(memref)]
        verify verify::vector_elements
    }

    /// Hints that an element will soon be read or written.
    op Prefetch("prefetch"): Access (memref: RankedMemRef, indices: [index]) {
        attrs { isWrite: Bool, localityHint: I32, isDataCache: Bool }
        format "$memref `` custom<syntax::SUBSCRIPTS>($indices, $map)
                `,` custom<crate::memref::syntax::PREFETCH_HINTS>($isWrite, $localityHint, $isDataCache) attr-dict `:` type($memref)"
        verify verify::locality
        fold memref::fold::skip_casts
    }

    family Copying (operands: [Any]) { parse dma::parse print dma::print verify dma::verify fold memref::fold::skip_casts }

    /// Starts copying elements from one memref to another. An element of a third is the tag of the copy.
    op DmaStart("dma_start"): Copying;
    /// Waits for the copy that has a tag.
    op DmaWait("dma_wait"): Copying;
}
