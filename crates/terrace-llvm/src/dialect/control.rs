//! Branches, calls and exceptions.

use super::*;
use terrace_ir::dialect::{Effect, EffectKind, MemoryEffects};
use terrace_ir::function;
use terrace_ir::prelude::*;

dialect! {
    extend llvm;

    /// Leaves the function, or gives a global its value.
    op Return("return")(arg: AnyLlvm?) {
        format "attr-dict ($arg^ `:` type($arg))?"
        traits [Pure, Terminator, ReturnLike]
        verify verify::control::returned_type
    }

    /// Promises that control never gets here.
    op Unreachable("unreachable") { format "attr-dict" traits [Terminator] }

    /// Goes to a block.
    op Br("br")(destOperands: [AnyLlvm]) {
        attrs { loop_annotation: LoopAnnotation? }
        successors { dest(destOperands) }
        format "$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict"
        traits [Pure, Terminator]
    }

    family Weighted { attrs { branch_weights: I32Array? } traits [Terminator] verify verify::control::weights }

    /// Goes to one of two blocks.
    op CondBr("cond_br"): Weighted (condition: i1, trueDestOperands: [AnyLlvm], falseDestOperands: [AnyLlvm]) {
        attrs { loop_annotation: LoopAnnotation? }
        successors { trueDest(trueDestOperands), falseDest(falseDestOperands) }
        implements [terrace_transforms::control::Chooses]
        format "$condition (`weights` `(` $branch_weights^ `)`)? `,`
                $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,`
                $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict"
        traits [Pure]
    }

    /// Goes to the block of the case that equals a value, or else to the default.
    op Switch("switch"): Weighted (value: SignlessInt, defaultOperands: [Any], caseOperands: [Any]) {
        attrs { case_values: Elements?, case_operand_segments: I32Array }
        successors { defaultDestination(defaultOperands), caseDestinations[caseOperands, case_operand_segments] }
        format "$value `:` type($value) `,` $defaultDestination (`(` $defaultOperands^ `:` type($defaultOperands) `)`)?
                custom<syntax::control::CASES>($case_values, $case_operand_segments) attr-dict"
        traits [Pure]
        verify verify::control::switch
    }

    /// Goes to the block whose address it is given, which must be one of those listed.
    op IndirectBr("indirectbr")(addr: Pointer, succOperands: [Any]) {
        attrs { indbr_operand_segments: I32Array }
        successors { destinations[succOperands, indbr_operand_segments] }
        format "$addr `:` type($addr) `,` custom<syntax::control::DESTINATIONS>($indbr_operand_segments) attr-dict"
        traits [Pure, Terminator]
    }

    /// Numbers its block, so that `llvm.blockaddress` can name it.
    op BlockTag("blocktag") { attrs { tag: BlockTagAttr } format "$tag attr-dict" }

    /// The address of a tagged block.
    op BlockAddress("blockaddress") -> (res: Pointer) {
        attrs { block_addr: BlockAddressAttr }
        format "$block_addr attr-dict `:` type($res)"
        traits [Pure, Constant]
        verify_symbols verify::control::block_address
    }

    family Bundled {
        attrs {
            op_bundle_sizes: I32Array = &[], op_bundle_tags: ArrayOf<Str>?, arg_attrs: ArrayOf<Dict>?,
            res_attrs: ArrayOf<Dict>?,
        }
        verify verify::control::bundles
        extensions [super::bytecode::BUNDLES]
    }
    family Calling: Bundled {
        attrs { var_callee_type: SignatureAttr?, callee: FlatSymbolRef?, CConv: CConv = CConv::Ccc }
        parse syntax::control::parse_call
        print syntax::control::print_call
        implements [function::Call]
        verify verify::control::call
    }

    /// Calls a function by its name, or else through the pointer that is the first operand.
    op Call("call"): Calling (callee_operands: [AnyLlvm], op_bundle_operands: [AnyLlvm]) -> (result: AnyLlvm?) {
        attrs {
            fastmathFlags: FastMath = FastMath::NONE, TailCallKind: TailCallKind = TailCallKind::None,
            memory_effects: MemoryEffectsAttr?, convergent: Unit, no_unwind: Unit, will_return: Unit, no_inline: Unit,
            always_inline: Unit, inline_hint: Unit, access_groups: ArrayOf<AccessGroup>?,
            alias_scopes: ArrayOf<AliasScope>?, noalias_scopes: ArrayOf<AliasScope>?, tbaa: ArrayOf<TbaaTag>?,
        }
        verify_symbols verify::control::callee
    }

    /// Calls a function, and goes on in one block if it returns and in another if it throws.
    op Invoke("invoke"): Calling + Weighted (
        callee_operands: [AnyLlvm],
        normalDestOperands: [AnyLlvm],
        unwindDestOperands: [AnyLlvm],
        op_bundle_operands: [AnyLlvm],
    ) -> (result: AnyLlvm?) {
        successors { normalDest(normalDestOperands), unwindDest(unwindDestOperands) }
        verify verify::control::invoke
    }

    /// Calls any intrinsic of LLVM by its name.
    op CallIntrinsic("call_intrinsic"): Bundled (args: [AnyLlvm], op_bundle_operands: [AnyLlvm])
        -> (results: AnyLlvm?) {
        attrs { intrin: Str, fastmathFlags: FastMath = FastMath::NONE }
        parse syntax::control::parse_call
        print syntax::control::print_call
        verify verify::control::intrinsic_name
    }

    /// Starts a block that an exception unwinds to, and says which exceptions it takes.
    op Landingpad("landingpad")(clauses: [AnyLlvm]) -> (res: AnyLlvm) {
        attrs { cleanup: Unit }
        parse syntax::control::parse_landingpad
        print syntax::control::print_landingpad
        verify verify::control::landingpad
    }

    /// Lets an exception go on unwinding.
    op Resume("resume")(value: AnyLlvm) { format "$value attr-dict `:` type($value)" traits [Terminator] }

    /// Assembly text, with constraints on where its operands are.
    op InlineAsm("inline_asm")(operands: [AnyLlvm]) -> (res: AnyLlvm?) {
        attrs {
            asm_string: Bytes, constraints: Bytes, has_side_effects: Unit, is_align_stack: Unit,
            tail_call_kind: TailCallKind = TailCallKind::None, asm_dialect: AsmDialect?, operand_attrs: Array?,
        }
        format "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)?
                (`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)?
                (`operand_attrs` `=` $operand_attrs^)? attr-dict $asm_string `,` $constraints operands
                `:` functional-type(operands, results)"
        implements [MemoryEffects]
        verify verify::control::inline_asm
    }
}

/// The pointer that a call or invoke goes through if it is indirect, and its arguments.
pub(crate) fn pointer_and_arguments(ir: &Body, call: Op) -> (Option<Value>, Values) {
    let mut operands = call.group(ir, Call::CALLEE_OPERANDS);
    let is_indirect = !call.is::<CallIntrinsic>(ir) && call.attr(ir, "callee").is_none() && !operands.is_empty();
    (is_indirect.then(|| operands.remove(0)), operands)
}

/// The tag and the operands of each bundle, which are the op's last group of operands.
pub(crate) fn bundles(ir: &Body, op: Op) -> Vec<(&str, Values)> {
    let tags = op.attr(ir, "op_bundle_tags").and_then(|tags| tags.get::<ArrayOf<Str>>(ir)).unwrap_or_default();
    let sizes = op.attr(ir, "op_bundle_sizes").and_then(|sizes| sizes.get::<I32Array>(ir)).unwrap_or_default();
    let mut operands = op.group(ir, bundle_field(op.def(ir))).into_iter();
    tags.into_iter().zip(sizes).map(|(tag, &size)| (tag, operands.by_ref().take(size as usize).collect())).collect()
}

pub(super) fn bundle_field(def: &OpDef) -> Field {
    Field::Operand(def.operands.len().saturating_sub(1) as u8)
}

macro_rules! calls {
    ($($view:ident),*) => {$(
        impl function::Call for $view {
            fn callee(&self, ir: &Body) -> Option<Attr> {
                self.get(ir, Self::CALLEE)
            }

            fn arguments(&self, ir: &Body) -> Values {
                pointer_and_arguments(ir, **self).1
            }
        }
    )*};
}
calls!(Call, Invoke);

impl MemoryEffects for InlineAsm {
    fn effects(&self, ir: &Body) -> Vec<Effect> {
        let kinds = [EffectKind::Read, EffectKind::Write].into_iter().filter(|_| self.has_side_effects(ir));
        kinds.map(|kind| Effect { kind, on: None }).collect()
    }
}

impl Switch {
    /// Each case's value and block.
    pub fn cases(self, ir: &Body) -> Vec<(Int, Block)> {
        let values = self.case_values(ir).and_then(|values| values.as_dense(ir)?.ints(ir));
        values.into_iter().flatten().zip(self.case_destinations(ir)).collect()
    }
}

impl terrace_transforms::control::Chooses for CondBr {
    fn choice(&self, _: &Body, selector: &Int) -> usize {
        selector.is_zero().into()
    }
}
