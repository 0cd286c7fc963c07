//! Where bytecode holds something other than what the declarations imply.

use terrace_ir::bytecode::Encoding::{self, Bool, Keyword, List, Number, Optional, OptionalNumber, Required, String};
use terrace_ir::bytecode::{Layout, Layouts, PropertyEncodings};
use terrace_ir::{Attr, Type, layouts};

pub const OVERFLOW: PropertyEncodings = PropertyEncodings(&[("overflowFlags", FLAGS)]);
pub const NO_WRAP: PropertyEncodings = PropertyEncodings(&[("noWrapFlags", FLAGS)]);
pub const BUNDLES: PropertyEncodings = PropertyEncodings(&[("op_bundle_sizes", Required)]);

const NUMBER: Encoding = Number(Type::I64);
const FLAGS: Encoding = Number(Type::I32);
const NODES: Encoding = List(&Optional);
const TAG: Encoding = Keyword(|number| gimli::DwTag(number).static_string());
const LANGUAGE: Encoding = Keyword(|number| gimli::DwLang(number).static_string());
const ENCODING: Encoding = Keyword(|number| gimli::DwAte(number.try_into().ok()?).static_string());
const CONVENTION: Encoding = Keyword(|number| gimli::DwCc(number.try_into().ok()?).static_string());

/// DWARF's operations take a byte, and LLVM's own are numbered from 0x1000.
pub fn operation_name(number: u16) -> Option<&'static str> {
    const OF_LLVM: [&str; 8] = [
        "DW_OP_LLVM_fragment",
        "DW_OP_LLVM_convert",
        "DW_OP_LLVM_tag_offset",
        "DW_OP_LLVM_entry_value",
        "DW_OP_LLVM_implicit_pointer",
        "DW_OP_LLVM_arg",
        "DW_OP_LLVM_extract_bits_sext",
        "DW_OP_LLVM_extract_bits_zext",
    ];
    match number.checked_sub(0x1000) {
        Some(index) => OF_LLVM.get(index as usize).copied(),
        None => gimli::DwOp(number.try_into().ok()?).static_string(),
    }
}

pub const LAYOUTS: Layouts = Layouts { types: &[], attrs: ATTRS };

const ATTRS: &[Layout<Attr>] = layouts! {
    "di_basic_type" = 0 { tag: TAG, name: String, sizeInBits: NUMBER, encoding: ENCODING }
    "di_compile_unit" = 1 {
        id: Required, sourceLanguage: LANGUAGE, file: Required, producer: Optional, isOptimized: Bool,
        emissionKind: NUMBER, nameTableKind: NUMBER,
    }
    "di_composite_type" = 2 {
        recId: Optional, isRecSelf: Bool, tag: TAG, name: Optional, file: Optional, line: NUMBER, scope: Optional,
        baseType: Optional, flags: FLAGS, sizeInBits: NUMBER, alignInBits: NUMBER, dataLocation: Optional,
        rank: Optional, allocated: Optional, associated: Optional, elements: NODES,
    }
    "di_derived_type" = 3 {
        tag: TAG, name: Optional, baseType: Optional, sizeInBits: NUMBER, alignInBits: NUMBER, offsetInBits: NUMBER,
        dwarfAddressSpace: OptionalNumber(Type::I64), extraData: Optional,
    }
    "di_expression_elem" = 4 { opcode: Keyword(operation_name), arguments: List(&NUMBER) }
    "di_expression" = 5 { operations: NODES }
    "di_file" = 6 { name: String, directory: String }
    "di_global_variable" = 7 {
        scope: Optional, name: Optional, linkageName: Optional, file: Required, line: NUMBER, type: Required,
        isLocalToUnit: Bool, isDefined: Bool, alignInBits: NUMBER,
    }
    "di_global_variable_expression" = 8 { var: Required, expr: Optional }
    "di_imported_entity" = 9 {
        tag: TAG, scope: Required, entity: Required, file: Optional, line: NUMBER, name: Optional, elements: NODES,
    }
    "di_label" = 10 { scope: Required, name: Optional, file: Optional, line: NUMBER }
    "di_lexical_block" = 11 { scope: Required, file: Optional, line: NUMBER, column: NUMBER }
    "di_lexical_block_file" = 12 { scope: Required, file: Optional, discriminator: NUMBER }
    "di_local_variable" = 13 {
        scope: Required, name: Optional, file: Optional, line: NUMBER, arg: NUMBER, alignInBits: NUMBER, type: Optional,
        flags: FLAGS,
    }
    "di_namespace" = 14 { name: Optional, scope: Optional, exportSymbols: Bool }
    "di_subprogram" = 15 {
        recId: Optional, isRecSelf: Bool, id: Optional, compileUnit: Optional, scope: Optional, name: Optional,
        linkageName: Optional, file: Optional, line: NUMBER, scopeLine: NUMBER, subprogramFlags: FLAGS, type: Optional,
        retainedNodes: NODES, annotations: NODES,
    }
    "di_subrange" = 16 { count: Optional, lowerBound: Optional, upperBound: Optional, stride: Optional }
    "di_subroutine_type" = 17 { callingConvention: CONVENTION, types: NODES }
    "loop_annotation" = 18 {
        disableNonforced: Optional, vectorize: Optional, interleave: Optional, unroll: Optional, unrollAndJam: Optional,
        licm: Optional, distribute: Optional, pipeline: Optional, peeled: Optional, unswitch: Optional,
        mustProgress: Optional, isVectorized: Optional, startLoc: Optional, endLoc: Optional, parallelAccesses: NODES,
    }
};
