use super::{DIALECT, GLOBAL_SPACE, SHARED_SPACE, verify};
use crate::dialect::PtrType;
use terrace_ir::prelude::*;

constraints! {
    Word("an i32 or an f32") = |ty, _| ty == Type::I32 || ty == Type::F32;
    pub(super) SharedPointer("an !llvm.ptr<3>") = |ty, cx| ty == *PtrType::new(cx, SHARED_SPACE);
    GlobalPointer("an !llvm.ptr<1>") = |ty, cx| ty == *PtrType::new(cx, GLOBAL_SPACE);
}

dialect! {
    extend nvvm;

    /// What a barrier makes of a predicate from each thread.
    enum BarrierReduction("reduction") [popc, and, or] { storage i32 }
    /// The threads to which a fence orders accesses.
    enum MemScopeKind("mem_scope") [cta, cluster, gpu, sys] { storage i32 }
    /// How a shuffle finds the lane that it reads.
    enum ShflKind("shfl_kind") [bfly, up, down, idx] { storage i32 format "$value" }
    /// What a vote finds out.
    enum VoteSyncKind("vote_sync_kind") [any, all, ballot, uni] { storage i32 format "$value" }
    /// How a reduction combines two values.
    enum ReduxKind("redux_kind") [add = 1, and, max, min, or, umax, umin, xor, fmin, fmax] { storage i32 format "$value" }
    /// The caches that keep what a load reads.
    enum LoadCacheModifier("load_cache_modifier") [ca, cg, cs, lu, cv] { storage i32 format "$value" }

    /// Waits for all threads of the block.
    op Barrier0("barrier0") { format "attr-dict" }

    /// Waits at one of the block's 16 barriers, for all threads or for so many.
    op Barrier("barrier")(barrierId: i32?, numberOfThreads: i32?, reductionPredicate: i32?) -> (res: i32?) {
        attrs { reductionOp: BarrierReduction? }
        format "(`id` `=` $barrierId^)? (`number_of_threads` `=` $numberOfThreads^)?
            (qualified($reductionOp)^ $reductionPredicate)? (`->` type($res)^)? attr-dict"
        verify verify::barrier
    }

    /// Counts as having reached a barrier, and goes on.
    op BarrierArrive("barrier.arrive")(barrierId: i32?, numberOfThreads: i32) {
        format "(`id` `=` $barrierId^)? `number_of_threads` `=` $numberOfThreads attr-dict"
    }

    /// Waits for the lanes of the mask.
    op SyncWarp("bar.warp.sync")(mask: i32) { format "$mask attr-dict `:` type($mask)" }

    /// Makes this thread's earlier writes visible before its later ones.
    op Membar("memory.barrier") {
        attrs { scope: MemScopeKind }
        format "$scope attr-dict"
    }

    /// Ends the thread.
    op Exit("exit") { format "attr-dict" }

    /// The value of another lane, and perhaps whether there is such a lane.
    op Shfl("shfl.sync")(thread_mask: i32, val: Word, offset: i32, mask_and_clamp: i32) -> (res: Any) {
        attrs { kind: ShflKind, return_value_and_is_valid: Unit }
        format "$kind $thread_mask `,` $val `,` $offset `,` $mask_and_clamp attr-dict `:` type($val) `->` type($res)"
        verify verify::shuffle
    }

    /// Whether a predicate holds for any, all, or all or none of the lanes of the mask, or a bit for each where it does.
    op VoteSync("vote.sync")(mask: i32, pred: i1) -> (res: Any) {
        attrs { kind: VoteSyncKind }
        format "$kind $mask `,` $pred attr-dict `->` type($res)"
        verify verify::vote
    }

    /// Combines a value of each lane of the mask.
    op Redux("redux.sync")<T: Word>(val: T, mask_and_clamp: i32) -> (res: T) {
        attrs { kind: ReduxKind, abs: Bool = false, nan: Bool = false }
        format "$kind $val `,` $mask_and_clamp attr-dict `:` type($val) `->` type($res)"
        verify verify::redux
    }

    /// A quick estimate of `1 / arg`.
    op RcpApproxFtzF32("rcp.approx.ftz.f")(arg: f32) -> (res: f32) {
        format "$arg attr-dict `:` type($res)"
        traits [Pure]
    }

    /// Starts to copy `size` bytes to shared memory. Those beyond `cpSize` become zero.
    op CpAsync("cp.async.shared.global")(dst: SharedPointer, src: GlobalPointer, cpSize: i32?) {
        attrs { size: I32, modifier: LoadCacheModifier }
        format "$dst `,` $src `,` $size `,` `cache` `=` $modifier (`,` $cpSize^)? attr-dict `:` type(operands)"
        verify verify::copy
    }

    /// Makes a group of the copies that were started since the last.
    op CpAsyncCommitGroup("cp.async.commit.group") { format "attr-dict" }

    /// Waits until at most `n` groups of copies are unfinished.
    op CpAsyncWaitGroup("cp.async.wait.group") {
        attrs { n: I32 }
        format "$n attr-dict"
    }
}
