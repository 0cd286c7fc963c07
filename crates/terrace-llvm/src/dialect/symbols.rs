//! What a module holds: functions, globals and their kin.

use super::*;
use terrace_ir::dialect::SyntaxFits;
use terrace_ir::function::{self, Function};
use terrace_ir::prelude::*;

/// Only the generic form can give a function a type that LLVM lacks.
const HAS_OWN_TYPES: SyntaxFits = SyntaxFits(|op, ir| {
    let (inputs, results) = Func::wrap(op).signature(ir);
    inputs.iter().chain(&results).all(|&ty| is_compatible(ir, ty))
});

dialect! {
    extend llvm;

    family Linked {
        attrs { sym_name: SymbolName, dso_local: Unit, visibility_: Visibility = Visibility::Default }
        traits [IsolatedFromAbove, Symbol]
    }

    /// A function, or without a body the declaration of one.
    op Func("func"): Linked {
        attrs {
            function_type: SignatureAttr, sym_visibility: Str?, linkage: Linkage = Linkage::External,
            CConv: CConv = CConv::Ccc, unnamed_addr: UnnamedAddr?, comdat: SymbolRef?, section: Str?, alignment: I64?,
            arg_attrs: ArrayOf<Dict>?, res_attrs: ArrayOf<Dict>?, passthrough: Array?, personality: FlatSymbolRef?,
            garbageCollector: Str?, function_entry_count: I64?, memory_effects: MemoryEffectsAttr?,

            convergent: Unit, no_inline: Unit, always_inline: Unit, inline_hint: Unit, no_unwind: Unit,
            will_return: Unit, optimize_none: Unit, uwtable_kind: UwTableKind?, frame_pointer: FramePointerKind?,
            instrument_function_entry: Str?, instrument_function_exit: Str?,

            target_cpu: Str?, tune_cpu: Str?, target_features: TargetFeatures?, prefer_vector_width: Str?,
            vscale_range: VScaleRange?, reciprocal_estimates: Str?, no_infs_fp_math: Bool?, no_nans_fp_math: Bool?,
            no_signed_zeros_fp_math: Bool?, denormal_fp_math: Str?, denormal_fp_math_f32: Str?, fp_contract: Str?,

            arm_streaming: Unit, arm_locally_streaming: Unit, arm_streaming_compatible: Unit, arm_new_za: Unit,
            arm_in_za: Unit, arm_out_za: Unit, arm_inout_za: Unit, arm_preserves_za: Unit,

            vec_type_hint: VecTypeHint?, work_group_size_hint: I32Array?, reqd_work_group_size: I32Array?,
            intel_reqd_sub_group_size: I32?,
        }
        regions { body: Any }
        parse syntax::symbols::parse_func
        print syntax::symbols::print_func
        traits [AffineScope, AllocationScope]
        implements [Function]
        extensions [HAS_OWN_TYPES]
        verify [function::verify, verify::symbols::func]
        verify_regions verify::symbols::func_body
        verify_symbols verify::symbols::comdat
    }

    family Initialized: Linked {
        attrs { linkage: Linkage, thread_local_: Unit, unnamed_addr: UnnamedAddr? }
        terminator Return
        verify_regions verify::symbols::initializer
    }

    /// A variable or a constant of the module. Its value is an attribute, or what its region returns.
    op Global("mlir.global"): Initialized {
        attrs {
            global_type: TypeAttr, constant: Unit, externally_initialized: Unit, value: AnyAttr?, alignment: I64?,
            addr_space: AddressSpace = 0, section: Str?, comdat: SymbolRef?,
            dbg_exprs: ArrayOf<DiGlobalVariableExpression>?, target_specific_attrs: Array?,
        }
        regions { initializer: AtMostOne }
        parse syntax::symbols::parse_global
        print syntax::symbols::print_global
        verify verify::symbols::global
        verify_symbols verify::symbols::comdat
    }

    /// Another name for the address that its region returns.
    op Alias("mlir.alias"): Initialized {
        attrs { alias_type: TypeAttr }
        regions { initializer: One }
        parse syntax::symbols::parse_alias
        print syntax::symbols::print_alias
        verify verify::symbols::alias
    }

    /// A function whose address another function gives when the program is loaded.
    op IFunc("mlir.ifunc"): Linked {
        attrs {
            i_func_type: TypeAttr, resolver: FlatSymbolRef, resolver_type: TypeAttr, linkage: Linkage,
            address_space: AddressSpace = 0, unnamed_addr: UnnamedAddr = UnnamedAddr::None,
        }
        format "custom<syntax::symbols::LINKAGE>($linkage) ($visibility_^)? ($unnamed_addr^)? $sym_name
                `:` $i_func_type `,` $resolver_type $resolver attr-dict"
        verify_symbols verify::symbols::ifunc
    }

    /// The address of a global, an alias or a function.
    op AddressOf("mlir.addressof") -> (res: Pointer) {
        attrs { global_name: FlatSymbolRef }
        format "$global_name attr-dict `:` type($res)"
        traits [Pure, Constant]
        verify_symbols verify::symbols::address_of
    }

    /// The address of a function that does the same as the one named, and lies in this library.
    op DsoLocalEquivalent("dso_local_equivalent") -> (res: Pointer) {
        attrs { function_name: FlatSymbolRef }
        format "$function_name attr-dict `:` type($res)"
        traits [Pure, Constant]
        constant fold::local_equivalent
        verify_symbols verify::symbols::local_equivalent
    }

    /// Functions to call when the program starts.
    op GlobalCtors("mlir.global_ctors") {
        attrs { ctors: ArrayOf<FlatSymbolRef>, priorities: ArrayOf<I32>, data: Array }
        format "`ctors` `=` $ctors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict"
        verify_symbols verify::symbols::structors
    }

    /// Functions to call when the program ends.
    op GlobalDtors("mlir.global_dtors") {
        attrs { dtors: ArrayOf<FlatSymbolRef>, priorities: ArrayOf<I32>, data: Array }
        format "`dtors` `=` $dtors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict"
        verify_symbols verify::symbols::structors
    }

    /// A table of `llvm.comdat_selector`s.
    op Comdat("comdat") {
        attrs { sym_name: SymbolName }
        regions { body: One }
        format "$sym_name $body attr-dict"
        traits [NoTerminator, NoRegionArguments, SymbolTable, Symbol]
        verify_regions verify::symbols::selectors
    }

    /// A group of symbols of which the linker keeps one copy.
    op ComdatSelector("comdat_selector") {
        attrs { sym_name: SymbolName, comdat: ComdatKind }
        format "$sym_name $comdat attr-dict"
        traits [Symbol]
    }

    /// Words for the linker's command line.
    op LinkerOptions("linker_options") {
        attrs { options: ArrayOf<Str> }
        format "$options attr-dict"
        verify verify::symbols::at_module_level
    }

    /// Settings of the whole module.
    op ModuleFlags("module_flags") {
        attrs { flags: ArrayOf<ModuleFlag> }
        format "$flags attr-dict"
        verify verify::symbols::at_module_level
    }
}

impl Function for Func {
    fn signature(&self, ir: &Body) -> (Types, Types) {
        let ty = self.function_type(ir);
        (ty.inputs(ir).into(), ty.returned(ir).into_iter().collect())
    }
}
