//! The attributes that describe the source program to a debugger.

use super::syntax::attrs as syntax;
use super::{DIALECT, Nodes, U64};
use std::marker::PhantomData;
use terrace_ir::dialect::EnumDef;
use terrace_ir::prelude::*;

macro_rules! dwarf_keywords {
    ($($name:ident($summary:literal) = $prefix:literal;)*) => {
        kinds! {$(
            pub $name($summary) -> &'a str {
                read: |cx, attr| attr.as_str(cx).filter(|keyword| is_dwarf_keyword(keyword, $prefix)),
                make: Attr::string,
                parse: |p| Ok(Attr::string(p.cx, p.keyword()?)),
                print: |p, attr| p.text(attr.as_str(p.ir).unwrap_or_default()),
            }
        )*}
    };
}

fn is_dwarf_keyword(keyword: &str, prefix: &str) -> bool {
    keyword.starts_with(prefix) && keyword.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

dwarf_keywords! {
    DwarfTag("a keyword that starts with DW_TAG_") = "DW_TAG_";
    DwarfEncoding("a keyword that starts with DW_ATE_") = "DW_ATE_";
    DwarfLanguage("a keyword that starts with DW_LANG_") = "DW_LANG_";
    DwarfConvention("a keyword that starts with DW_CC_") = "DW_CC_";
    DwarfOperation("a keyword that starts with DW_OP_") = "DW_OP_";
}

/// Flags that are spelled in quotes when there are several.
pub struct Quoted<K>(PhantomData<K>);

impl<K: Kind + FlagSet> Kind for Quoted<K> {
    type Value<'a> = K::Value<'a>;
    const SUMMARY: &'static str = K::SUMMARY;

    fn read(cx: &Context, attr: Attr) -> Option<Self::Value<'_>> {
        K::read(cx, attr)
    }

    fn make(cx: &Context, flags: Self::Value<'_>) -> Attr {
        K::make(cx, flags)
    }

    fn parse(p: &mut Parser) -> Result<Attr> {
        let flag = |word: &str| K::FLAGS.value_of(word.trim()).ok_or_else(|| error!("there is no flag '{word}'"));
        let value = p.keyword_or_string()?.split('|').try_fold(0, |all, word| flag(word).map(|flag| all | flag))?;
        Ok(K::FLAGS.make(p.cx, value))
    }

    fn print(p: &mut Printer, attr: Attr) {
        p.keyword_or_string(&K::FLAGS.spell(attr.as_i64(p.ir).unwrap_or_default()));
    }
}

pub trait FlagSet {
    const FLAGS: EnumDef;
}

impl FlagSet for DiFlags {
    const FLAGS: EnumDef = Self::CASES;
}

impl FlagSet for DiSubprogramFlags {
    const FLAGS: EnumDef = Self::CASES;
}

dialect! {
    extend llvm;

    flags DiFlags [
        Zero, Private, Protected, Public = 3, FwdDecl = 4, AppleBlock, ReservedBit4, Virtual, Artificial, Explicit,
        Prototyped, ObjcClassComplete, ObjectPointer, Vector, StaticMember, LValueReference, RValueReference,
        ExportSymbols, SingleInheritance, MultipleInheritance = 65536, VirtualInheritance = 65536,
        IntroducedVirtual = 262144, BitField, NoReturn, TypePassByValue = 4194304, TypePassByReference, EnumClass,
        Thunk, NonTrivial, BigEndian, LittleEndian, AllCallsDescribed,
    ] { storage i32 separator "|" }

    flags DiSubprogramFlags [
        Zero, Virtual, PureVirtual, LocalToUnit, Definition, Optimized, Pure, Elemental, Recursive, MainSubprogram,
        Deleted, ObjCDirect = 2048,
    ] { storage i32 separator "|" }

    enum DiEmissionKind [None, Full, LineTablesOnly, DebugDirectivesOnly];

    enum DiNameTableKind [Default, GNU, None, Apple];

    /// One step of a [`DiExpression`].
    attr DiOperation("di_expression_elem") {
        params { opcode: DwarfOperation, arguments: Array }
        parse syntax::parse_operation
        print syntax::print_operation
    }

    /// How to compute a variable's value or place.
    attr DiExpression("di_expression") {
        params { operations: ArrayOf<DiOperation> }
        parse syntax::parse_expression
        print syntax::print_expression
    }

    /// The type of nothing, such as the result of a function that has none.
    attr DiNullType("di_null_type") { alias "di_null_type" }

    /// A source file.
    attr DiFile("di_file") {
        params { name: Str, directory: Str }
        format "`<` $name `in` $directory `>`"
        alias "di_file"
    }

    /// A source file with all that it includes.
    attr DiCompileUnit("di_compile_unit") {
        params {
            id: AnyAttr, sourceLanguage: DwarfLanguage?, file: DiFile, producer: Str?, isOptimized: Bool,
            emissionKind: DiEmissionKind, nameTableKind: DiNameTableKind = DiNameTableKind::Default,
            splitDebugFilename: Str?,
        }
        format "`<` struct(params) `>`"
        alias "di_compile_unit"
    }

    /// A type that has no parts.
    attr DiBasicType("di_basic_type") {
        params { tag: DwarfTag?, name: Str, sizeInBits: U64 = 0, encoding: DwarfEncoding? }
        format "`<` struct(params) `>`"
        alias "di_basic_type"
    }

    /// A pointer to, a name for, or a member of another type.
    attr DiDerivedType("di_derived_type") {
        params {
            tag: DwarfTag?, name: Str?, baseType: AnyAttr?, sizeInBits: U64 = 0, alignInBits: U64 = 0,
            offsetInBits: U64 = 0, dwarfAddressSpace: U64?, extraData: AnyAttr?,
        }
        format "`<` struct(params) `>`"
        alias "di_derived_type"
    }

    /// A record, an array or an enum. Inside itself it is referred to by its `recId`.
    attr DiCompositeType("di_composite_type") {
        params {
            recId: AnyAttr?, isRecSelf: Bool = false, tag: DwarfTag?, name: Str?, file: DiFile?, line: U64 = 0,
            scope: AnyAttr?, baseType: AnyAttr?, flags: Quoted<DiFlags> = DiFlags::ZERO, sizeInBits: U64 = 0,
            alignInBits: U64 = 0, dataLocation: DiExpression?, rank: DiExpression?, allocated: DiExpression?,
            associated: DiExpression?, elements: Nodes?,
        }
        format "`<` struct(params) `>`"
        alias "di_composite_type"
    }

    /// Fortran's type of strings.
    attr DiStringType("di_string_type") {
        params {
            tag: DwarfTag?, name: Str, sizeInBits: U64 = 0, alignInBits: U64 = 0, stringLength: AnyAttr?,
            stringLengthExp: DiExpression?, stringLocationExp: DiExpression?, encoding: DwarfEncoding?,
        }
        format "`<` struct(params) `>`"
        alias "di_string_type"
    }

    /// A function's result type, and then those of its arguments.
    attr DiSubroutineType("di_subroutine_type") {
        params { callingConvention: DwarfConvention?, types: Nodes? }
        format "`<` struct(params) `>`"
        alias "di_subroutine_type"
    }

    /// The bounds of one dimension of an array.
    attr DiSubrange("di_subrange") {
        params { count: AnyAttr?, lowerBound: AnyAttr?, upperBound: AnyAttr?, stride: AnyAttr? }
        format "`<` struct(params) `>`"
    }

    /// The bounds of every dimension of an array whose rank is not known.
    attr DiGenericSubrange("di_generic_subrange") {
        params { count: AnyAttr?, lowerBound: AnyAttr, upperBound: AnyAttr?, stride: AnyAttr }
        format "`<` struct(params) `>`"
    }

    /// A function.
    attr DiSubprogram("di_subprogram") {
        params {
            recId: AnyAttr?, isRecSelf: Bool = false, id: AnyAttr?, compileUnit: DiCompileUnit?, scope: AnyAttr?,
            name: Str?, linkageName: Str?, file: DiFile?, line: U64 = 0, scopeLine: U64 = 0,
            subprogramFlags: Quoted<DiSubprogramFlags> = DiSubprogramFlags::ZERO, type: DiSubroutineType?,
            retainedNodes: Nodes?, annotations: Nodes?,
        }
        format "`<` struct(params) `>`"
        alias "di_subprogram"
    }

    /// A scope inside a function.
    attr DiLexicalBlock("di_lexical_block") {
        params { scope: AnyAttr, file: DiFile?, line: U64 = 0, column: U64 = 0 }
        format "`<` struct(params) `>`"
        alias "di_lexical_block"
    }

    /// A part of a scope that lies in another file.
    attr DiLexicalBlockFile("di_lexical_block_file") {
        params { scope: AnyAttr, file: DiFile?, discriminator: U64 }
        format "`<` struct(params) `>`"
        alias "di_lexical_block_file"
    }

    /// A namespace.
    attr DiNamespace("di_namespace") {
        params { name: Str?, scope: AnyAttr?, exportSymbols: Bool }
        format "`<` struct(params) `>`"
        alias "di_namespace"
    }

    /// A module of the source language.
    attr DiModule("di_module") {
        params {
            file: DiFile?, scope: AnyAttr?, name: Str?, configMacros: Str?, includePath: Str?, apinotes: Str?,
            line: U64 = 0, isDecl: Bool = false,
        }
        format "`<` struct(params) `>`"
        alias "di_module"
    }

    /// Fortran's block of shared variables.
    attr DiCommonBlock("di_common_block") {
        params { scope: AnyAttr, decl: DiGlobalVariable?, name: Str, file: DiFile?, line: U64 = 0 }
        format "`<` struct(params) `>`"
        alias "di_common_block"
    }

    /// A name that a scope takes from another.
    attr DiImportedEntity("di_imported_entity") {
        params {
            tag: DwarfTag?, scope: AnyAttr, entity: AnyAttr, file: DiFile?, line: U64 = 0, name: Str?,
            elements: Nodes?,
        }
        format "`<` struct(params) `>`"
        alias "di_imported_entity"
    }

    /// A variable or argument of a function.
    attr DiLocalVariable("di_local_variable") {
        params {
            scope: AnyAttr, name: Str?, file: DiFile?, line: U64 = 0, arg: U64 = 0, alignInBits: U64 = 0,
            type: AnyAttr?, flags: Quoted<DiFlags> = DiFlags::ZERO,
        }
        format "`<` struct(params) `>`"
        alias "di_local_variable"
    }

    /// A variable outside any function.
    attr DiGlobalVariable("di_global_variable") {
        params {
            scope: AnyAttr?, name: Str?, linkageName: Str?, file: DiFile, line: U64, type: AnyAttr,
            isLocalToUnit: Bool = false, isDefined: Bool = false, alignInBits: U64 = 0,
        }
        format "`<` struct(params) `>`"
        alias "di_global_variable"
    }

    /// A global variable, and how to compute its place.
    attr DiGlobalVariableExpression("di_global_variable_expression") {
        params { var: DiGlobalVariable, expr: DiExpression? }
        format "`<` struct(params) `>`"
        alias "di_global_variable_expression"
    }

    /// A label in a function.
    attr DiLabel("di_label") {
        params { scope: AnyAttr, name: Str?, file: DiFile?, line: U64 = 0 }
        format "`<` struct(params) `>`"
        alias "di_label"
    }

    /// A note on a function.
    attr DiAnnotation("di_annotation") {
        params { name: Str, value: Str }
        format "`<` struct(params) `>`"
    }
}

impl DiOperation {
    /// The arguments are numbers, but those after the width of a conversion are spelled as encodings.
    pub(crate) fn spelled_arguments(self, cx: &Context) -> Vec<String> {
        let spell = |(index, number): (usize, u64)| {
            let encoding = u8::try_from(number).ok().filter(|_| index > 0 && self.opcode(cx) == "DW_OP_LLVM_convert");
            encoding.and_then(|number| gimli::DwAte(number).static_string()).map_or(number.to_string(), String::from)
        };
        self.arguments(cx).iter().filter_map(|argument| argument.get::<U64>(cx)).enumerate().map(spell).collect()
    }
}
