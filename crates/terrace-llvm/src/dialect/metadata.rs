//! The attributes that become LLVM's metadata: about aliasing, loops and the module.

use super::syntax::attrs as syntax;
use super::{AnyInteger, DIALECT, U64};
use terrace_ir::prelude::*;

kinds! {
    pub Nodes("a list of attributes") -> &'a [Attr] {
        read: Array::read,
        make: Array::make,
        parse: syntax::parse_nodes,
        print: ListOf::<AnyAttr>::print,
    }

    pub TbaaMembers("a list of members") -> Vec<TbaaMember> {
        read: ArrayOf::<TbaaMember>::read,
        make: ArrayOf::<TbaaMember>::make,
        parse: |p| Ok(Attr::array(p.cx, p.list("{", "}", TbaaMember::parse)?)),
        print: |p, attr| p.list("{", "}", attr.as_array(p.ir).unwrap_or_default(), |p, &member| p.short_attr(member)),
    }
}

dialect! {
    extend llvm;

    /// A set of memory accesses, which a loop can say are independent between its iterations.
    attr AccessGroup("access_group") { params { id: AnyAttr } format "`<` struct(params) `>`" alias "access_group" }

    /// A family of alias scopes.
    attr AliasScopeDomain("alias_scope_domain") {
        params { id: AnyAttr, description: Str? }
        format "`<` struct(params) `>`"
        alias "alias_scope_domain"
    }

    /// A set of memory accesses, which others can say that they do not overlap.
    attr AliasScope("alias_scope") {
        params { id: AnyAttr, domain: AliasScopeDomain, description: Str? }
        format "`<` struct(params) `>`"
        alias "alias_scope"
    }

    /// The root of a tree of types for alias analysis.
    attr TbaaRoot("tbaa_root") { params { id: Str? } format "(`<` struct(params)^ `>`)?" alias "tbaa_root" }

    /// A type inside another, at an offset.
    attr TbaaMember("tbaa_member") { params { typeDesc: AnyAttr, offset: I64 } format "`<` $typeDesc `,` $offset `>`" }

    /// A type for alias analysis.
    attr TbaaTypeDescriptor("tbaa_type_desc") {
        params { id: Str, members: TbaaMembers }
        format "`<` struct(params) `>`"
        alias "tbaa_type_desc"
    }

    /// The type that an access reads or writes, and where that lies in a larger one.
    attr TbaaTag("tbaa_tag") {
        params { base_type: TbaaTypeDescriptor, access_type: TbaaTypeDescriptor, offset: I64, constant: Bool = false }
        format "`<` struct(params) `>`"
        alias "tbaa_tag"
    }

    /// A tag that relaxes the memory model between accesses.
    attr MmraTag("mmra_tag") {
        params { prefix: Str, suffix: Str }
        format "`<` $prefix `` `:` `` $suffix `>`"
        alias "mmra_tag"
    }

    /// Hints on how to optimize a loop.
    attr LoopAnnotation("loop_annotation") {
        params {
            disableNonforced: Bool?, vectorize: LoopVectorize?, interleave: LoopInterleave?, unroll: LoopUnroll?,
            unrollAndJam: LoopUnrollAndJam?, licm: LoopLicm?, distribute: LoopDistribute?, pipeline: LoopPipeline?,
            peeled: LoopPeeled?, unswitch: LoopUnswitch?, mustProgress: Bool?, isVectorized: Bool?, startLoc: AnyAttr?,
            endLoc: AnyAttr?, parallelAccesses: Nodes?,
        }
        format "`<` struct(params) `>`"
        alias "loop_annotation"
    }

    /// Hints on vectorizing a loop.
    attr LoopVectorize("loop_vectorize") {
        params {
            disable: Bool?, predicateEnable: Bool?, scalableEnable: Bool?, width: AnyInteger?,
            followupVectorized: LoopAnnotation?, followupEpilogue: LoopAnnotation?, followupAll: LoopAnnotation?,
        }
        format "`<` struct(params) `>`"
        alias "loop_vectorize"
    }

    /// How many iterations of a loop to interleave.
    attr LoopInterleave("loop_interleave") {
        params { count: AnyInteger }
        format "`<` struct(params) `>`"
        alias "loop_interleave"
    }

    /// Hints on unrolling a loop.
    attr LoopUnroll("loop_unroll") {
        params {
            disable: Bool?, count: AnyInteger?, runtimeDisable: Bool?, full: Bool?, followupUnrolled: LoopAnnotation?,
            followupRemainder: LoopAnnotation?, followupAll: LoopAnnotation?,
        }
        format "`<` struct(params) `>`"
        alias "loop_unroll"
    }

    /// Hints on unrolling an outer loop into an inner one.
    attr LoopUnrollAndJam("loop_unroll_and_jam") {
        params {
            disable: Bool?, count: AnyInteger?, followupOuter: LoopAnnotation?, followupInner: LoopAnnotation?,
            followupRemainderOuter: LoopAnnotation?, followupRemainderInner: LoopAnnotation?,
            followupAll: LoopAnnotation?,
        }
        format "`<` struct(params) `>`"
        alias "loop_unroll_and_jam"
    }

    /// Hints on moving invariant code out of a loop.
    attr LoopLicm("loop_licm") {
        params { disable: Bool?, versioningDisable: Bool? }
        format "`<` struct(params) `>`"
        alias "loop_licm"
    }

    /// Hints on splitting a loop into several.
    attr LoopDistribute("loop_distribute") {
        params {
            disable: Bool?, followupCoincident: LoopAnnotation?, followupSequential: LoopAnnotation?,
            followupFallback: LoopAnnotation?, followupAll: LoopAnnotation?,
        }
        format "`<` struct(params) `>`"
        alias "loop_distribute"
    }

    /// Hints on overlapping the iterations of a loop.
    attr LoopPipeline("loop_pipeline") {
        params { disable: Bool?, initiationinterval: AnyInteger? }
        format "`<` struct(params) `>`"
        alias "loop_pipeline"
    }

    /// How many iterations have been peeled off a loop.
    attr LoopPeeled("loop_peeled") { params { count: AnyInteger? } format "`<` struct(params) `>`" alias "loop_peeled" }

    /// Hints on moving a condition out of a loop.
    attr LoopUnswitch("loop_unswitch") {
        params { partialDisable: Bool? }
        format "`<` struct(params) `>`"
        alias "loop_unswitch"
    }

    /// What the linker does when two modules have the same flag.
    enum FlagBehavior [error = 1, warning, require, "override", append, append_unique, max, min];

    /// A setting of the whole module.
    attr ModuleFlag("mlir.module_flag") {
        params { behavior: FlagBehavior, key: Str, value: AnyAttr }
        format "`<` $behavior `,` $key `,` $value `>`"
        verify verify_flag
    }

    /// How often one function called another.
    attr CallCount("cgprofile_entry") {
        params { from: FlatSymbolRef?, to: FlatSymbolRef?, count: U64 }
        format "`<` struct(params) `>`"
    }

    enum ProfileFormat [SampleProfile, InstrProf, CSInstrProf];

    /// The totals of a profile.
    attr ProfileSummary("profile_summary") {
        params {
            format: ProfileFormat, total_count: U64, max_count: U64, max_internal_count: U64, max_function_count: U64,
            num_counts: U64, num_functions: U64, is_partial_profile: U64?, partial_profile_ratio: Typed?,
            detailed_summary: ListOf<ProfileCutoff>,
        }
        format "`<` struct(params) `>`"
    }

    /// The counts above one percentile of a profile.
    attr ProfileCutoff("profile_summary_detailed") {
        params { cut_off: U64, min_count: U64, num_counts: U64 }
        format "`<` struct(params) `>`"
    }
}

fn verify_flag(flag: ModuleFlag, cx: &Context) -> Result<()> {
    let value = flag.value(cx);
    let (fits, wanted) = match flag.key(cx) {
        "CG Profile" => (value.get::<ArrayOf<CallCount>>(cx).is_some(), "an array of '#llvm.cgprofile_entry'"),
        "ProfileSummary" => (value.is::<ProfileSummary>(cx), "an '#llvm.profile_summary'"),
        _ => (value.as_int(cx).is_some() || value.as_bytes(cx).is_some(), "an integer or a string"),
    };
    ensure!(fits, "the module flag \"{}\" must be {wanted}", flag.key(cx));
    Ok(())
}
