//! Variables, pointers and atomics.

use crate::dialect::*;
use terrace_ir::prelude::*;

dialect! {
    extend spirv;

    /// Storage that lasts for one call of its function.
    op Variable("Variable")(initializer: Any?) -> (pointer: Pointer) {
        attrs { storage_class: StorageClass }
        parse syntax::memory::parse_variable
        print syntax::memory::print_variable
        verify verify::memory::variable
    }

    family Access {
        attrs { memory_access: Quoted<MemoryAccess>?, alignment: Alignment? }
        verify verify::memory::alignment
    }

    /// Reads through a pointer.
    op Load("Load"): Access <P: Pointer>(ptr: P) -> (value: pointee(P)) {
        parse syntax::memory::parse_access
        print syntax::memory::print_access
    }

    /// Writes through a pointer.
    op Store("Store"): Access <P: Pointer>(ptr: P, value: pointee(P)) {
        parse syntax::memory::parse_access
        print syntax::memory::print_access
    }

    /// Copies what one pointer points to into another.
    op CopyMemory("CopyMemory"): Access (target: Pointer, source: Pointer) {
        attrs { source_memory_access: Quoted<MemoryAccess>?, source_alignment: Alignment? }
        parse syntax::memory::parse_copy
        print syntax::memory::print_copy
        verify verify::memory::copy
    }

    /// A pointer to a member of nested composites.
    op AccessChain("AccessChain")(base_ptr: Pointer, indices: [Integer]) -> (component_ptr: Pointer) {
        format "$base_ptr `[` $indices `]` attr-dict `:` type($base_ptr) `,` type($indices) `->` type(results)"
        traits [Pure]
        infer verify::memory::chained
    }

    family PointerChain(base_ptr: Pointer, element: Integer, indices: [Integer]) -> (result: Pointer) {
        format "$base_ptr `[` $element ($indices^)? `]` attr-dict `:` type($base_ptr) `,` type($element)
                (`,` type($indices)^)? `->` type($result)"
        traits [Pure]
        infer verify::memory::chained
    }

    /// Like `AccessChain`, after stepping over a number of whole pointees.
    op PtrAccessChain("PtrAccessChain"): PointerChain;
    /// The same, with a promise to stay inside the object.
    op InBoundsPtrAccessChain("InBoundsPtrAccessChain"): PointerChain;

    family PointerCast(pointer: Pointer) -> (result: Pointer) {
        format "$pointer attr-dict `:` type($pointer) `to` type($result)"
    }
    family GenericCast: PointerCast { traits [Pure] verify verify::memory::generic_cast }

    /// A pointer as one of the class `Generic`.
    op PtrCastToGeneric("PtrCastToGeneric"): GenericCast;
    /// A generic pointer as one of the class that it came from.
    op GenericCastToPtr("GenericCastToPtr"): GenericCast;
    /// The same, or null if it came from another class.
    op GenericCastToPtrExplicit("GenericCastToPtrExplicit"): GenericCast;
    /// A pointer's address.
    op ConvertPtrToU("ConvertPtrToU"): PointerCast -> (result: Address);

    /// The pointer to an address.
    op ConvertUToPtr("ConvertUToPtr")(operand: Address) -> (result: Pointer) {
        format "$operand attr-dict `:` type($operand) `to` type($result)"
    }

    family Atomic<P: Pointer>(pointer: P, value: pointee(P)) -> (result: pointee(P)) {
        attrs { memory_scope: Scope, semantics: MemorySemantics }
        format "$memory_scope $semantics operands attr-dict `:` type($pointer)"
    }
    family IntAtomic: Atomic <P: PointerToInt> { verify verify::memory::one_ordering }

    /// Ands a value into memory, and gives what was there.
    op AtomicAnd("AtomicAnd"): IntAtomic;
    /// Ors a value into memory, and gives what was there.
    op AtomicOr("AtomicOr"): IntAtomic;
    /// Xors a value into memory, and gives what was there.
    op AtomicXor("AtomicXor"): IntAtomic;
    /// Adds to an integer in memory, and gives what was there.
    op AtomicIAdd("AtomicIAdd"): IntAtomic;
    /// Subtracts from an integer in memory, and gives what was there.
    op AtomicISub("AtomicISub"): IntAtomic;
    /// Keeps the greater signed integer in memory, and gives what was there.
    op AtomicSMax("AtomicSMax"): IntAtomic;
    /// Keeps the lesser signed integer in memory, and gives what was there.
    op AtomicSMin("AtomicSMin"): IntAtomic;
    /// Keeps the greater unsigned integer in memory, and gives what was there.
    op AtomicUMax("AtomicUMax"): IntAtomic;
    /// Keeps the lesser unsigned integer in memory, and gives what was there.
    op AtomicUMin("AtomicUMin"): IntAtomic;
    /// Adds 1 to an integer in memory, and gives what was there.
    op AtomicIIncrement("AtomicIIncrement"): IntAtomic (pointer: P);
    /// Subtracts 1 from an integer in memory, and gives what was there.
    op AtomicIDecrement("AtomicIDecrement"): IntAtomic (pointer: P);
    /// Writes a number, and gives what was there.
    op AtomicExchange("AtomicExchange"): Atomic <P: PointerToNumber>;
    /// Adds to a float in memory, and gives what was there.
    op EXTAtomicFAdd("EXT.AtomicFAdd"): Atomic <P: PointerToReal> { verify verify::memory::one_ordering }

    family Swap<P: PointerToInt>(pointer: P, value: pointee(P), comparator: pointee(P)) -> (result: pointee(P)) {
        attrs { memory_scope: Scope, equal_semantics: MemorySemantics, unequal_semantics: MemorySemantics }
        format "$memory_scope $equal_semantics $unequal_semantics operands attr-dict `:` type($pointer)"
    }

    /// Writes a value if memory holds the comparator, and gives what was there.
    op AtomicCompareExchange("AtomicCompareExchange"): Swap;
    /// The same, under the name that it had up to SPIR-V 1.3.
    op AtomicCompareExchangeWeak("AtomicCompareExchangeWeak"): Swap;

    /// Reads a block of memory, spread over the subgroup.
    op INTELSubgroupBlockRead("INTEL.SubgroupBlockRead")(ptr: Pointer) -> (value: Spirv) {
        format "$ptr attr-dict `:` type($ptr) `->` type($value)"
        verify verify::memory::block_access
    }

    /// Writes a block of memory from the whole subgroup.
    op INTELSubgroupBlockWrite("INTEL.SubgroupBlockWrite")(ptr: Pointer, value: Spirv) {
        parse syntax::memory::parse_block_write
        print syntax::memory::print_block_write
        verify verify::memory::block_access
    }
}

constraints! {
    Address("a signless integer") = |ty, cx| Integer.accepts(cx, ty) && ty.is_signless_int(cx);
    PointerToInt("a pointer to an integer") = |ty, cx| pointee(cx, ty).is_some_and(|ty| Integer.accepts(cx, ty));
    PointerToReal("a pointer to a float") = |ty, cx| pointee(cx, ty).is_some_and(|ty| Real.accepts(cx, ty));
    PointerToNumber("a pointer to a number") = |ty, cx| pointee(cx, ty).is_some_and(|ty| Number.accepts(cx, ty));
}
