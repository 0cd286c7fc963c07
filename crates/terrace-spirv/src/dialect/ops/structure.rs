//! Modules, their symbols, and constants.

use crate::dialect::*;
use terrace_ir::function::{self, Function};
use terrace_ir::prelude::*;

dialect! {
    extend spirv;

    /// What one binary holds.
    op Module("module") {
        attrs {
            addressing_model: Bare<AddressingModel>, memory_model: Bare<MemoryModel>, vce_triple: InFull<Vce>?,
            sym_name: SymbolName?,
        }
        regions { body: AtMostOne }
        parse syntax::symbols::parse_module
        print syntax::symbols::print_module
        traits [IsolatedFromAbove, Symbol, SymbolTable, NoTerminator, NoRegionArguments]
        verify_regions verify::symbols::module
    }

    family Callable {
        attrs {
            sym_name: SymbolName, function_type: FunctionType, arg_attrs: ArrayOf<Dict>?, res_attrs: ArrayOf<Dict>?,
        }
        regions { body: Any }
        parse syntax::symbols::parse_function
        print syntax::symbols::print_function
        traits [IsolatedFromAbove, Symbol, AllocationScope]
        implements [Function]
        verify function::verify
    }

    /// A function with at most one result. One without a body is imported.
    op Func("func"): Callable {
        attrs { function_control: Quoted<FunctionControl>, linkage_attributes: LinkageAttributes? }
        verify verify::symbols::function
    }

    family InModule { verify verify::symbols::in_module }

    /// Offers a function to the client, with the global variables that it uses.
    op EntryPoint("EntryPoint"): InModule {
        attrs { execution_model: Quoted<ExecutionModel>, fn: FlatSymbolRef, interface: ArrayOf<SymbolRef> }
        format "$execution_model $fn `` custom<syntax::symbols::MORE>($interface) attr-dict"
    }

    /// Says how an entry point runs, such as the size of its workgroups.
    op ExecutionModeOp("ExecutionMode"): InModule {
        attrs { fn: FlatSymbolRef, execution_mode: Quoted<ExecutionMode>, values: ArrayOf<I32> }
        format "$fn $execution_mode `` custom<syntax::symbols::MORE>($values) attr-dict"
    }

    /// Storage that outlives a call.
    op GlobalVariable("GlobalVariable"): InModule {
        attrs {
            sym_name: SymbolName, type: TypeAttr, initializer: FlatSymbolRef?, descriptor_set: I32?, binding: I32?,
            built_in: Str?, location: I32?, linkage_attributes: LinkageAttributes?,
        }
        parse syntax::symbols::parse_global
        print syntax::symbols::print_global
        traits [Symbol]
        verify_symbols verify::symbols::global
    }

    /// The pointer to a global variable.
    op AddressOf("mlir.addressof") -> (pointer: Pointer) {
        attrs { variable: FlatSymbolRef }
        format "$variable attr-dict `:` type($pointer)"
        traits [Pure]
        names syntax::symbols::address_name
        verify verify::control::in_function
        verify_symbols verify::symbols::address
    }

    /// A scalar, a vector or an array that is known now.
    op Constant("Constant") -> (constant: Spirv) {
        attrs { value: AnyAttr }
        parse syntax::values::parse_constant
        print syntax::values::print_constant
        traits [Pure, Constant]
        names syntax::values::constant_name
        verify verify::composites::constant
    }

    /// A constant composite whose members are all the same.
    op EXTConstantCompositeReplicate("EXT.ConstantCompositeReplicate") -> (replicated_constant: Composite) {
        attrs { value: AnyAttr }
        format "` ` `[` $value `]` `:` type($replicated_constant) attr-dict"
        traits [Pure]
        verify verify::composites::replicated
    }

    /// A value that may be anything.
    op Undef("Undef") -> (result: Spirv) { format "attr-dict `:` type($result)" traits [Pure] }

    /// A scalar that the client may set, by its `spec_id`, when it builds a pipeline.
    op SpecConstant("SpecConstant"): InModule {
        attrs { sym_name: SymbolName, default_value: Typed }
        parse syntax::symbols::parse_spec_constant
        print syntax::symbols::print_spec_constant
        traits [Symbol]
        verify verify::symbols::spec_constant
    }

    family SpecComposite: InModule {
        attrs { sym_name: SymbolName, type: TypeAttr }
        traits [Symbol]
        verify_symbols verify::symbols::spec_composite
    }

    /// A composite of specialization constants.
    op SpecConstantComposite("SpecConstantComposite"): SpecComposite {
        attrs { constituents: ListOf<SymbolRef> }
        format "$sym_name ` ` `(` $constituents `)` attr-dict `:` $type"
    }

    /// A composite whose members are all one specialization constant.
    op EXTSpecConstantCompositeReplicate("EXT.SpecConstantCompositeReplicate"): SpecComposite {
        attrs { constituent: SymbolRef }
        format "$sym_name ` ` `(` $constituent `)` attr-dict `:` $type"
    }

    /// The value of a specialization constant.
    op ReferenceOf("mlir.referenceof") -> (reference: Spirv) {
        attrs { spec_const: FlatSymbolRef }
        format "$spec_const attr-dict `:` type($reference)"
        traits [Pure]
        verify_symbols verify::symbols::reference
    }

    /// A specialization constant that one op computes from others.
    op SpecConstantOperation("SpecConstantOperation") -> (result: Any) {
        regions { body: One }
        parse syntax::values::parse_wrapper
        print syntax::values::print_wrapper
        traits [Pure]
        verify verify::control::in_function
        verify_regions verify::symbols::wrapped
    }

    /// Gives a `SpecConstantOperation` its value.
    op Yield("mlir.yield")(operand: Any) {
        format "attr-dict $operand `:` type($operand)"
        traits [Pure, Terminator]
        parents [SpecConstantOperation]
    }

    /// A dataflow graph over tensors.
    op GraphARM("ARM.Graph"): Callable { attrs { entry_point: Bool? } verify verify::symbols::graph }

    /// Offers a graph to the client, with the variables for its inputs and outputs.
    op GraphEntryPointARM("ARM.GraphEntryPoint"): InModule {
        attrs { fn: FlatSymbolRef, interface: ArrayOf<SymbolRef> }
        format "$fn `` custom<syntax::symbols::MORE>($interface) attr-dict"
    }

    /// A tensor that the client supplies under a number.
    op GraphConstantARM("ARM.GraphConstant") -> (output: ArmTensor) {
        attrs { graph_constant_id: I32 }
        format "attr-dict `:` type($output)"
        traits [Pure]
        verify verify::control::in_graph
    }

    /// Ends a graph with its results.
    op GraphOutputsARM("ARM.GraphOutputs")(value: [ArmTensor]) {
        format "$value attr-dict `:` type($value)"
        traits [Pure, Terminator]
        verify [verify::control::in_graph, verify::control::returned]
    }
}

fn signature(ir: &Body, ty: Type) -> (Types, Types) {
    let (inputs, results) = ty.as_function(ir).unwrap_or_default();
    (inputs.into(), results.into())
}

impl Function for Func {
    fn signature(&self, ir: &Body) -> (Types, Types) {
        signature(ir, self.function_type(ir))
    }
}

impl Function for GraphARM {
    fn signature(&self, ir: &Body) -> (Types, Types) {
        signature(ir, self.function_type(ir))
    }
}

/// The references to the members of either sort of composite specialization constant.
pub(crate) fn constituents(op: Op, ir: &Body) -> Vec<Attr> {
    let given = op.get(ir, SpecConstantComposite::CONSTITUENTS);
    given.map(|given| given.as_array(ir).map_or_else(|| vec![given], <[Attr]>::to_vec)).unwrap_or_default()
}
