//! Barriers, and what the invocations of a group do together.

use crate::dialect::*;
use terrace_ir::prelude::*;

dialect! {
    extend spirv;

    family Barrier { attrs { execution_scope: Scope, memory_scope: Scope, memory_semantics: MemorySemantics } }
    family SplitBarrier: Barrier { format "$execution_scope $memory_scope $memory_semantics attr-dict" }

    /// Waits for all invocations of a scope, and orders their accesses to memory.
    op ControlBarrier("ControlBarrier"): Barrier {
        format "$execution_scope `,` $memory_scope `,` $memory_semantics attr-dict"
        verify verify::memory::one_ordering
    }

    /// Orders this invocation's accesses to memory.
    op MemoryBarrier("MemoryBarrier") {
        attrs { memory_scope: Scope, memory_semantics: MemorySemantics }
        format "$memory_scope `,` $memory_semantics attr-dict"
        verify verify::memory::one_ordering
    }

    /// Reaches a barrier without waiting.
    op INTELControlBarrierArrive("INTEL.ControlBarrierArrive"): SplitBarrier;
    /// Waits for the others to reach that barrier.
    op INTELControlBarrierWait("INTEL.ControlBarrierWait"): SplitBarrier;

    family InGroup { attrs { execution_scope: Scope } verify verify::groups::workgroup_or_subgroup }
    family InSubgroup { attrs { execution_scope: Scope } verify verify::groups::subgroup }
    family Uniform: InGroup <T: Ints>(x: T) -> (result: T) {
        attrs { group_operation: GroupOperation }
        format "$execution_scope $group_operation operands attr-dict `:` type($x)"
        traits [Pure]
    }

    /// The sum of integers over a group whose invocations all take part.
    op GroupIAdd("GroupIAdd"): Uniform;
    /// The greatest signed integer of such a group.
    op GroupSMax("GroupSMax"): Uniform;
    /// The least signed integer of such a group.
    op GroupSMin("GroupSMin"): Uniform;
    /// The greatest unsigned integer of such a group.
    op GroupUMax("GroupUMax"): Uniform;
    /// The least unsigned integer of such a group.
    op GroupUMin("GroupUMin"): Uniform;
    /// The product of the integers of such a group.
    op KHRGroupIMul("KHR.GroupIMul"): Uniform;
    /// The sum of the floats of such a group.
    op GroupFAdd("GroupFAdd"): Uniform <T: Reals>;
    /// The greatest float of such a group.
    op GroupFMax("GroupFMax"): Uniform <T: Reals>;
    /// The least float of such a group.
    op GroupFMin("GroupFMin"): Uniform <T: Reals>;
    /// The product of the floats of such a group.
    op KHRGroupFMul("KHR.GroupFMul"): Uniform <T: Reals>;

    family Reduction: InGroup {
        attrs { group_operation: GroupOperation }
        format "$execution_scope $group_operation $value (`cluster_size``(` $cluster_size^ `)`)? attr-dict
                `:` type($value) (`,` type($cluster_size)^)? `->` type(results)"
        verify verify::groups::clusters
    }
    family OfInts: Reduction (value: Ints, cluster_size: Integer?) -> (result: Ints);
    family OfReals: Reduction (value: Reals, cluster_size: Integer?) -> (result: Reals);
    family OfBools: Reduction (value: Bools, cluster_size: Integer?) -> (result: Bools);

    /// The sum of integers over the active invocations.
    op GroupNonUniformIAdd("GroupNonUniformIAdd"): OfInts;
    /// The product of their integers.
    op GroupNonUniformIMul("GroupNonUniformIMul"): OfInts;
    /// Their greatest signed integer.
    op GroupNonUniformSMax("GroupNonUniformSMax"): OfInts;
    /// Their least signed integer.
    op GroupNonUniformSMin("GroupNonUniformSMin"): OfInts;
    /// Their greatest unsigned integer.
    op GroupNonUniformUMax("GroupNonUniformUMax"): OfInts;
    /// Their least unsigned integer.
    op GroupNonUniformUMin("GroupNonUniformUMin"): OfInts;
    /// The bits that all active invocations have.
    op GroupNonUniformBitwiseAnd("GroupNonUniformBitwiseAnd"): OfInts;
    /// The bits that any active invocation has.
    op GroupNonUniformBitwiseOr("GroupNonUniformBitwiseOr"): OfInts;
    /// The bits that an odd number of active invocations have.
    op GroupNonUniformBitwiseXor("GroupNonUniformBitwiseXor"): OfInts;
    /// The sum of floats over the active invocations.
    op GroupNonUniformFAdd("GroupNonUniformFAdd"): OfReals;
    /// The product of their floats.
    op GroupNonUniformFMul("GroupNonUniformFMul"): OfReals;
    /// Their greatest float.
    op GroupNonUniformFMax("GroupNonUniformFMax"): OfReals;
    /// Their least float.
    op GroupNonUniformFMin("GroupNonUniformFMin"): OfReals;
    /// Whether all active invocations say true.
    op GroupNonUniformLogicalAnd("GroupNonUniformLogicalAnd"): OfBools;
    /// Whether any active invocation says true.
    op GroupNonUniformLogicalOr("GroupNonUniformLogicalOr"): OfBools;
    /// Whether an odd number of active invocations say true.
    op GroupNonUniformLogicalXor("GroupNonUniformLogicalXor"): OfBools;

    family Exchange: InGroup { format "$execution_scope operands attr-dict `:` type(operands)" traits [Pure] }

    /// One invocation's value, in a group whose invocations all take part.
    op GroupBroadcast("GroupBroadcast"): Exchange <T: Spirv>(value: T, localid: Ints) -> (result: T) {
        verify verify::groups::local_id
    }
    /// The value of one invocation, the same for all.
    op GroupNonUniformBroadcast("GroupNonUniformBroadcast"): Exchange <T: Spirv>(value: T, id: Integer) -> (result: T) {
        verify_symbols verify::groups::constant_id
    }
    /// The value of the invocation that each names.
    op GroupNonUniformShuffle("GroupNonUniformShuffle"): Exchange <T: Scalars>(value: T, id: Natural) -> (result: T);
    /// The value of the invocation so many places later.
    op GroupNonUniformShuffleDown("GroupNonUniformShuffleDown"): Exchange
        <T: Scalars>(value: T, delta: Natural) -> (result: T);
    /// The value of the invocation so many places earlier.
    op GroupNonUniformShuffleUp("GroupNonUniformShuffleUp"): Exchange
        <T: Scalars>(value: T, delta: Natural) -> (result: T);
    /// The value of the invocation whose number differs in the given bits.
    op GroupNonUniformShuffleXor("GroupNonUniformShuffleXor"): Exchange
        <T: Scalars>(value: T, mask: Natural) -> (result: T);

    /// The value of the invocation so many places later, wrapping round.
    op GroupNonUniformRotateKHR("GroupNonUniformRotateKHR"): InGroup
        <T: Shareable>(value: T, delta: Natural, cluster_size: Natural?) -> (result: T) {
        format "$execution_scope $value `,` $delta (`,` `cluster_size` `(` $cluster_size^ `)`)? attr-dict
                `:` type($value) `,` type($delta) (`,` type($cluster_size)^)? `->` type(results)"
        traits [Pure]
        verify verify::groups::clusters
    }

    /// The value of a neighbour in a square of four invocations.
    op GroupNonUniformQuadSwap("GroupNonUniformQuadSwap"): InSubgroup
        <T: Shareable>(value: T, direction: Natural) -> (result: T) {
        format "$execution_scope $value $direction attr-dict `:` type($value) `,` type($direction)"
    }

    family Vote(predicate: i1) -> (result: i1) { format "$execution_scope $predicate attr-dict `:` type($result)" }
    family Summary { format "$execution_scope $value attr-dict `:` type($value) `,` type($result)" }

    /// Whether a condition holds in all active invocations.
    op GroupNonUniformAll("GroupNonUniformAll"): InSubgroup + Vote;
    /// Whether a condition holds in any active invocation.
    op GroupNonUniformAny("GroupNonUniformAny"): InSubgroup + Vote;
    /// Whether all active invocations have the same value.
    op GroupNonUniformAllEqual("GroupNonUniformAllEqual"): InSubgroup + Summary (value: Shareable) -> (result: i1);
    /// A bit for each invocation in which a condition holds.
    op GroupNonUniformBallot("GroupNonUniformBallot"): InGroup + Vote -> (result: Ballot);
    /// The first invocation of a ballot.
    op GroupNonUniformBallotFindLSB("GroupNonUniformBallotFindLSB"): InGroup + Summary
        (value: Ballot) -> (result: Natural);
    /// The last invocation of a ballot.
    op GroupNonUniformBallotFindMSB("GroupNonUniformBallotFindMSB"): InGroup + Summary
        (value: Ballot) -> (result: Natural);
    /// True in the first active invocation alone.
    op GroupNonUniformElect("GroupNonUniformElect"): InGroup -> (result: i1) {
        format "$execution_scope attr-dict `:` type($result)"
    }

    /// How many invocations a ballot has.
    op GroupNonUniformBallotBitCount("GroupNonUniformBallotBitCount"): InSubgroup (value: Ballot) -> (result: Natural) {
        attrs { group_operation: GroupOperation }
        format "$execution_scope $group_operation $value attr-dict `:` type($value) `->` type($result)"
    }

    /// The ballot of the extension that came before SPIR-V 1.3.
    op KHRSubgroupBallot("KHR.SubgroupBallot")(predicate: i1) -> (result: FourWords) {
        format "$predicate attr-dict `:` type($result)"
    }
}

constraints! {
    FourWords("a vector of 4 integers of 32 bits") =
        |ty, cx| Texel.accepts(cx, ty) && ty.element(cx).signless(cx) == Type::I32;
}
