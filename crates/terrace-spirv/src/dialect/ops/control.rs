//! Control flow.

use crate::dialect::*;
use terrace_ir::prelude::*;

dialect! {
    extend spirv;

    family InFunction { verify verify::control::in_function }
    family Exit: InFunction { traits [Pure, Terminator] }

    /// Goes to a block.
    op Branch("Branch"): Exit (targetOperands: [Spirv]) {
        successors { target(targetOperands) }
        format "$target (`(` $targetOperands^ `:` type($targetOperands) `)`)? attr-dict"
    }

    /// Goes to one of two blocks.
    op BranchConditional("BranchConditional"): Exit
        (condition: i1, trueTargetOperands: [Spirv], falseTargetOperands: [Spirv]) {
        attrs { branch_weights: Weights? }
        successors { trueTarget(trueTargetOperands), falseTarget(falseTargetOperands) }
        format "$condition ($branch_weights^)? `,`
                $trueTarget (`(` $trueTargetOperands^ `:` type($trueTargetOperands) `)`)? `,`
                $falseTarget (`(` $falseTargetOperands^ `:` type($falseTargetOperands) `)`)? attr-dict"
        verify verify::control::weights
    }

    /// Goes to the block of the literal that equals a value, or else to the default.
    op Switch("Switch"): Exit (selector: Integer, defaultOperands: [Any], targetOperands: [Any]) {
        attrs { literals: Elements?, case_operand_segments: I32Array }
        successors { defaultTarget(defaultOperands), targets[targetOperands, case_operand_segments] }
        format "$selector `:` type($selector) `,` custom<syntax::control::CASES>($literals, $case_operand_segments)
                attr-dict"
        verify verify::control::switch
    }

    /// Leaves a function that gives nothing.
    op Return("Return"): Exit { format "attr-dict" traits [ReturnLike] verify verify::control::returned }

    /// Leaves a function with its result.
    op ReturnValue("ReturnValue"): Exit (value: Spirv) {
        format "$value attr-dict `:` type($value)"
        traits [ReturnLike]
        verify verify::control::returned
    }

    /// Promises that control never gets here.
    op Unreachable("Unreachable"): InFunction {
        format "attr-dict"
        traits [Terminator]
        verify verify::control::unreachable
    }
    /// Ends the invocation of a fragment shader, and discards its fragment.
    op Kill("Kill") { format "attr-dict" traits [Terminator] }

    /// Calls a function of the module.
    op FunctionCall("FunctionCall"): InFunction (arguments: [Spirv]) -> (return_value: Spirv?) {
        attrs { callee: FlatSymbolRef, arg_attrs: ArrayOf<Dict>?, res_attrs: ArrayOf<Dict>? }
        format "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)"
        implements [terrace_ir::function::Call]
        verify_symbols verify::control::call
    }

    family Construct: InFunction -> (results: [Any]) {
        regions { body: Any }
        parse syntax::control::parse_construct
        print syntax::control::print_construct
        verify_regions verify::control::one_merge
    }

    /// A structured choice. Its first block branches, and the paths meet again in its last.
    op Selection("mlir.selection"): Construct {
        attrs { selection_control: SelectionControl }
    }

    /// A structured loop. Its blocks are the entry, the header, any others, the one that goes back, and the exit.
    op Loop("mlir.loop"): Construct {
        attrs { loop_control: LoopControl }
        verify_regions verify::control::loop_shape
    }

    /// Ends a selection or a loop, which gives these values.
    op Merge("mlir.merge")(operands: [Any]) {
        format "attr-dict ($operands^ `:` type($operands))?"
        traits [Pure, Terminator, ReturnLike]
        parents [Selection, Loop]
    }
}

kinds! {
    pub Weights("an array of i32") -> Vec<i64> {
        read: |cx, attr| ArrayOf::<I32>::read(cx, attr),
        make: ArrayOf::<I32>::make,
        parse: |p| p.between("[", "]", ListOf::<I32>::parse),
        print: |p, attr| p.list("[", "]", [attr], ListOf::<I32>::print),
    }
}

impl Switch {
    pub(crate) fn literals_of(cx: &Context, ty: Type, values: Vec<Int>) -> Option<Attr> {
        (!values.is_empty()).then(|| Attr::dense_ints(cx, Type::vector(cx, &[values.len() as i64], ty), values))
    }

    /// The literal of each target after the default.
    pub fn values(self, ir: &Body) -> Vec<Int> {
        self.literals(ir).and_then(|literals| literals.as_dense(ir)?.ints(ir)).into_iter().flatten().collect()
    }
}

impl terrace_ir::function::Call for FunctionCall {
    fn callee(&self, ir: &Body) -> Option<Attr> {
        self.get(ir, Self::CALLEE)
    }

    fn arguments(&self, ir: &Body) -> Values {
        self.operands(ir).into()
    }
}
