//! Declares the dialect's enums from Khronos's grammar.

use rspirv::dr::Operand;
use rspirv::grammar::INSTRUCTION_TABLE;
use rspirv::spirv;
use std::collections::BTreeSet;
use std::fmt::Write;

/// The grammar's name for a case or an extension, and MLIR's. MLIR also has `INTEL` wherever a case has `ALTERA`.
const RENAMED: &[(&str, &str)] = &[
    ("BFloat16ConversionINTEL", "Bfloat16ConversionINTEL"),
    ("ComputeDerivativeGroupLinearKHR", "ComputeDerivativeGroupLinearNV"),
    ("ComputeDerivativeGroupQuadsKHR", "ComputeDerivativeGroupQuadsNV"),
    ("DerivativeGroupLinearKHR", "DerivativeGroupLinearNV"),
    ("DerivativeGroupQuadsKHR", "DerivativeGroupQuadsNV"),
    ("GroupNonUniformPartitionedEXT", "GroupNonUniformPartitionedNV"),
    ("LongCompositesINTEL", "LongConstantCompositeINTEL"),
    ("OptNoneEXT", "OptNoneINTEL"),
    ("PartitionedExclusiveScanEXT", "PartitionedExclusiveScanNV"),
    ("PartitionedInclusiveScanEXT", "PartitionedInclusiveScanNV"),
    ("PartitionedReduceEXT", "PartitionedReduceNV"),
    ("StorageTensorArrayDynamicIndexingARM", "StorageTensorArrayDynamicIndexingEXT"),
    ("StorageTensorArrayNonUniformIndexingARM", "StorageTensorArrayNonUniformIndexingEXT"),
    ("UniformAndStorageBuffer16BitAccess", "StorageUniform16"),
    ("BlockingPipesINTEL", "BlockingPipesALTERA"),
    ("DimBuffer", "Buffer"),
    ("DimCube", "Cube"),
    ("DimRect", "Rect"),
    ("DimSubpassData", "SubpassData"),
    ("CachedINTEL", "Cached"),
    ("ConstCachedINTEL", "ConstCached"),
    ("InvalidateAfterReadINTEL", "InvalidateAfterR"),
    ("StreamingINTEL", "Streaming"),
    ("UncachedINTEL", "Uncached"),
    ("WriteBackINTEL", "WriteBack"),
    ("WriteThroughINTEL", "WriteThrough"),
    ("RowMajorKHR", "RowMajor"),
    ("ColumnMajorKHR", "ColumnMajor"),
    ("MatrixAKHR", "MatrixA"),
    ("MatrixBKHR", "MatrixB"),
    ("MatrixAccumulatorKHR", "MatrixAcc"),
    ("MatrixASignedComponentsKHR", "ASigned"),
    ("MatrixBSignedComponentsKHR", "BSigned"),
    ("MatrixCSignedComponentsKHR", "CSigned"),
    ("MatrixResultSignedComponentsKHR", "ResultSigned"),
    ("SaturatingAccumulationKHR", "AccSat"),
    ("NotNan", "NotNaN"),
    ("Nsz", "NSZ"),
    ("AllowContract", "AllowContractFastINTEL"),
    ("AllowReassoc", "AllowReassocINTEL"),
];

/// Extensions that enable no instruction and no case, so that the grammar does not name them.
const UNLISTED_EXTENSIONS: [&str; 2] = ["SPV_KHR_non_semantic_info", "SPV_INTEL_long_constant_composite"];

/// Above the value of every case.
const CASE_LIMIT: u32 = 1 << 14;

#[derive(Default)]
struct Declarations {
    items: String,
    /// The `Case` implementations.
    links: String,
    extensions: BTreeSet<&'static str>,
}

impl Declarations {
    fn add(&mut self, sort: &str, name: &str, mnemonic: &str, cases: Vec<(String, u32, Operand)>, from_word: &str) {
        let mut list = String::new();
        for (case, value, operand) in cases {
            self.extensions.extend(operand.required_extensions());
            let case = case.replace("ALTERA", "INTEL");
            let case = RENAMED.iter().find(|names| names.0 == case).map_or(&*case, |names| names.1);
            let rust_name = if sort == "enum" { format!("as {case}") } else { String::new() };
            write!(list, "\"{case}\" {rust_name} = {value}, ").unwrap();
        }
        let separator = if sort == "flags" { "separator \"|\"" } else { "" };
        writeln!(self.items, "/// SPIR-V's `{name}`.").unwrap();
        writeln!(self.items, "{sort} {name}(\"{mnemonic}\") [{list}] {{ storage i32 {separator} }}").unwrap();
        writeln!(self.links, "case!({name}, {from_word});").unwrap();
    }
}

/// `MAKE_POINTER_VISIBLE_KHR` as `MakePointerVisibleKHR`.
fn flag_name(constant: &str) -> String {
    let word = |word: &str| match word {
        "KHR" | "EXT" | "INTEL" | "ALTERA" | "ARM" | "NV" => word.to_string(),
        _ => word[..1].to_string() + &word[1..].to_lowercase(),
    };
    constant.split('_').map(word).collect()
}

fn main() {
    let mut out = Declarations::default();
    macro_rules! enums {
        ($($name:ident $mnemonic:literal,)*) => {$(
            let cases = (0..CASE_LIMIT).filter_map(spirv::$name::from_u32);
            let cases = cases.map(|case| (format!("{case:?}"), case as u32, case.into()));
            out.add("enum", stringify!($name), $mnemonic, cases.collect(), "from_u32");
        )*};
    }
    macro_rules! flags {
        ($($name:ident $mnemonic:literal,)*) => {$(
            let bits = spirv::$name::all().iter_names().map(|(name, bit)| (flag_name(name), bit.bits(), bit.into()));
            let none = ("None".to_string(), 0, spirv::$name::empty().into());
            out.add("flags", stringify!($name), $mnemonic, std::iter::once(none).chain(bits).collect(), "from_bits");
        )*};
    }
    enums! {
        AddressingModel "addressing_model",
        BuiltIn "built_in",
        Capability "capability",
        CooperativeMatrixLayout "coop_matrix_layout_khr",
        CooperativeMatrixUse "coop_matrix_use_khr",
        Decoration "decoration",
        Dim "dim",
        ExecutionMode "execution_mode",
        ExecutionModel "execution_model",
        FPEncoding "f_p_encoding",
        FPRoundingMode "fp_rounding_mode",
        GroupOperation "group_operation",
        ImageFormat "image_format",
        LinkageType "linkage_type",
        LoadCacheControl "load_cache_control",
        MemoryModel "memory_model",
        PackedVectorFormat "packed_vector_format",
        Scope "scope",
        StorageClass "storage_class",
        StoreCacheControl "store_cache_control",
    }
    flags! {
        CooperativeMatrixOperands "cooperative_matrix_operands_khr",
        FPFastMathMode "fastmath_mode",
        FunctionControl "function_control",
        ImageOperands "image_operands",
        LoopControl "loop_control",
        MemoryAccess "memory_access",
        MemorySemantics "memory_semantics",
        SelectionControl "selection_control",
    }
    out.extensions.extend(INSTRUCTION_TABLE.iter().flat_map(|instruction| instruction.extensions));
    out.extensions.extend(UNLISTED_EXTENSIONS);
    let extensions = Vec::from_iter(out.extensions).join(", ");
    let Declarations { items, links, .. } = out;
    let text = format!(
        "terrace_ir::dialect! {{\nextend spirv;\n{items}\
         /// An extension of SPIR-V.\nenum Extension(\"ext\") [{extensions}] {{ storage i32 }}\n}}\n{links}"
    );
    std::fs::write(std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("enums.rs"), text).unwrap();
    println!("cargo::rerun-if-changed=build.rs");
}
