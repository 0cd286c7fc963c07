use super::canonicalize::{choices, drop_empty_else, loops, parallel, whiles};
use super::{syntax, verify};
use terrace_ir::prelude::*;

dialect! {
    /// Structured control flow: loops and choices whose bodies are regions.
    scf { materialize crate::arith::materialize }

    /// Counts from `lowerBound` by `step` while below `upperBound`, carrying values from one trip to the next.
    op For("for")<T: SignlessIntOrIndex>(lowerBound: T, upperBound: T, step: T, initArgs: [Any]) -> (results: [Any]) {
        attrs { unsignedCmp: Unit }
        regions { region: One }
        terminator Yield
        parse syntax::parse_for
        print syntax::print_for
        traits [RecursiveEffects, AllocationScope]
        implements [terrace_ir::dialect::Speculation]
        verify verify::for_arguments
        verify_regions verify::yields_results
        canonicalize [loops::skip_or_inline, loops::drop_carried, loops::pull_in_casts]
    }

    /// Runs one region or the other, and gives what that yields.
    op If("if")(condition: i1) -> (results: [Any]) {
        regions { thenRegion: One, elseRegion: AtMostOne }
        terminator Yield
        parse syntax::parse_if
        print syntax::print_if
        traits [RecursiveEffects, Speculatable, NoRegionArguments]
        verify verify::else_for_results
        verify_regions verify::yields_results
        fold choices::fold_negation
        canonicalize [
            choices::take_branch, choices::drop_results, choices::merge_with_nested, choices::select_results,
            choices::merge_with_previous, choices::assume_condition, drop_empty_else,
        ]
    }

    /// Runs the region of the case that equals `arg`, or else the default.
    op IndexSwitch("index_switch")(arg: index) -> (results: [Any]) {
        attrs { cases: I64Array }
        regions { defaultRegion: One, caseRegions: [One] }
        terminator Yield
        format "$arg attr-dict (`->` type($results)^)? custom<syntax::SWITCH_CASES>($cases) `\n` `` `default` $defaultRegion"
        traits [RecursiveEffects, NoRegionArguments]
        verify verify::switch_cases
        verify_regions verify::yields_results
        canonicalize [choices::take_case, choices::drop_results]
    }

    /// Runs `before`, and then `after` and `before` again for as long as the condition that ends `before` holds.
    op While("while")(inits: [Any]) -> (results: [Any]) {
        regions { before: One, after: One }
        parse syntax::parse_while
        print syntax::print_while
        traits [RecursiveEffects]
        verify_regions verify::while_loop
        canonicalize [
            whiles::inline_single_trip, whiles::drop_inits, whiles::drop_passed, whiles::assume_condition,
            whiles::assume_comparison, whiles::align_passed, whiles::sink_choice,
        ]
    }

    /// Passes `args` on to the loop's `after` region if `condition` is true, and otherwise to its results.
    op Condition("condition")(condition: i1, args: [Any]) {
        format "`(` $condition `)` attr-dict ($args^ `:` type($args))?"
        traits [Pure, Terminator]
        parents [While]
    }

    /// Runs its region once. That may have many blocks where the region around it may not.
    op ExecuteRegion("execute_region") -> (results: [Any]) {
        attrs { no_inline: Unit }
        regions { region: AtLeastOne }
        parse syntax::parse_execute_region
        print syntax::print_execute_region
        traits [RecursiveEffects, NoRegionArguments]
        verify_regions verify::yields_results
        canonicalize [choices::inline_single_block, choices::inline_blocks, choices::drop_results]
    }

    /// Ends a region, giving values to the op around it.
    op Yield("yield")(results: [Any]) {
        format "attr-dict ($results^ `:` type($results))?"
        traits [Pure, Terminator, ReturnLike]
        parents [ExecuteRegion, For, If, IndexSwitch, While]
    }

    /// A nest of loops whose trips may run in any order, with reductions over them.
    op Parallel("parallel")(lowerBound: [index], upperBound: [index], step: [index], initVals: [Any]) -> (results: [Any]) {
        regions { region: One }
        terminator Reduce
        parse syntax::parse_parallel
        print syntax::print_parallel
        traits [RecursiveEffects, AllocationScope]
        verify verify::parallel_space
        verify_regions verify::parallel_results
        canonicalize [parallel::drop_parallel_loops, parallel::merge_with_nested]
    }

    /// Ends a trip of a parallel loop. Each region combines two values for one of the loop's results.
    op Reduce("reduce")(operands: [Any]) {
        regions { reductions: [One] }
        format "(`(` $operands^ `:` type($operands) `)`)? $reductions attr-dict"
        traits [Terminator, RecursiveEffects]
        parents [Parallel]
        verify_regions verify::reduce
    }

    /// The combination of a reduction's two arguments.
    op ReduceReturn("reduce.return")(result: Any) {
        format "$result attr-dict `:` type($result)"
        traits [Pure, Terminator]
        parents [Reduce]
        verify verify::reduce_return
    }

    /// Runs its body once for each point of a grid, all at the same time. Each may fill in parts of the shared outputs.
    op Forall("forall")(
        dynamicLowerBound: [index], dynamicUpperBound: [index], dynamicStep: [index], outputs: [RankedTensor]
    ) -> (results: [Any]) {
        attrs { staticLowerBound: I64Array, staticUpperBound: I64Array, staticStep: I64Array, mapping: Array? }
        regions { region: One }
        terminator InParallel
        parse syntax::parse_forall
        print syntax::print_forall
        traits [RecursiveEffects, AllocationScope]
        verify verify::forall
        canonicalize [parallel::pull_in_casts, parallel::drop_outputs, parallel::drop_forall_loops, parallel::fix_counters]
    }

    /// Ends the body of a `forall`, and holds the ops that write to its shared outputs.
    op InParallel("forall.in_parallel") {
        regions { region: One }
        format "$region attr-dict"
        traits [Pure, Terminator, NoTerminator, GraphRegions, NoRegionArguments]
        parents [Forall]
        verify_regions verify::in_parallel
    }
}
