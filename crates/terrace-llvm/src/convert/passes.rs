//! The passes: one for each dialect, and one for them all.

use super::*;
use crate::dialect as llvm;
use terrace_dialects::{func::Func, vector::Mask};
use terrace_rewrite::{Conversion, Greedy, Legality, PassContext, Pattern, pass};
use terrace_transforms::vector::{UNROLL_PATTERNS, check_sizes};

pass! {
    /// Lowers every op that it can to the llvm dialect, whatever its dialect.
    pub static CONVERT_TO_LLVM = "convert-to-llvm" on module, options AllOptions {
        /// If given, the only dialects to lower.
        filter_dialects: Vec<String>,
        /// The bits of an index, or 0 for 64.
        index_bitwidth: u32,
        /// Pass each memref as just its pointer.
        use_bare_ptr_memref_call_conv: bool,
        /// Have a failed `cf.assert` call `terrace_rt_fail` with its place and message, instead of ending the process.
        recoverable_asserts: bool,
        /// Make it an error, with the reason, to leave any op.
        full: bool,
        /// Accepted, as MLIR has it: lowerings are always found from the ops.
        _dynamic: bool,
        /// Accepted, as MLIR has it: nothing is ever rolled back.
        _allow_pattern_rollback: bool = true,
    }, all
}

pass! {
    /// Lowers `arith` to the llvm dialect.
    pub static CONVERT_ARITH_TO_LLVM = "convert-arith-to-llvm" on any, options IndexOptions {
        /// The bits of an index, or 0 for 64.
        index_bitwidth: u32,
    }, |pass, options| with_index(pass, options, arith::PATTERNS)
}

pass! {
    /// Lowers `cf` to the llvm dialect.
    pub static CONVERT_CF_TO_LLVM = "convert-cf-to-llvm" on any, options IndexOptions,
        |pass, options| with_index(pass, options, control::PATTERNS)
}

pass! {
    /// Lowers `index` to the llvm dialect.
    pub static CONVERT_INDEX_TO_LLVM = "convert-index-to-llvm" on any, options IndexOptions,
        |pass, options| with_index(pass, options, index::PATTERNS)
}

pass! {
    /// Lowers `ub` to the llvm dialect.
    pub static CONVERT_UB_TO_LLVM = "convert-ub-to-llvm" on any, options IndexOptions,
        |pass, options| with_index(pass, options, control::UNDEFINED)
}

pass! {
    /// Lowers the arithmetic of `complex` to the llvm dialect.
    pub static CONVERT_COMPLEX_TO_LLVM = "convert-complex-to-llvm" on any, options ComplexOptions {
        /// Accepted, as MLIR has it: division always scales its operands.
        _complex_range: String,
    }, |pass, _| conversion(&[complex::PATTERNS]).run(pass, &mut Lowering::default())
}

pass! {
    /// Lowers the ops of `math` that LLVM has intrinsics for. `convert-math-to-libm` lowers the others.
    pub static CONVERT_MATH_TO_LLVM = "convert-math-to-llvm" on any, options MathOptions {
        /// Lower `math.log1p` too, with `log` and a correction.
        approximate_log1p: bool = true,
    }, only_math
}

pass! {
    /// Lowers `func` to the llvm dialect.
    pub static CONVERT_FUNC_TO_LLVM = "convert-func-to-llvm" on module, options FuncOptions {
        /// Pass each memref as just its pointer.
        use_bare_ptr_memref_call_conv: bool,
        /// The bits of an index, or 0 for 64.
        index_bitwidth: u32,
    }, only_func
}

pass! {
    /// Lowers `memref` to the llvm dialect.
    pub static FINALIZE_MEMREF_TO_LLVM = "finalize-memref-to-llvm" on module, options MemRefOptions {
        /// Allocate with `aligned_alloc` instead of `malloc`.
        use_aligned_alloc: bool,
        /// The bits of an index, or 0 for 64.
        index_bitwidth: u32,
        /// Call `_mlir_memref_to_llvm_alloc` and its kin instead of the C library.
        use_generic_functions: bool,
    }, only_memref
}

pass! {
    /// Lowers `vector` to the llvm dialect. A vector of a higher rank becomes nested arrays of its rows.
    pub static CONVERT_VECTOR_TO_LLVM = "convert-vector-to-llvm" on any, options VectorOptions {
        /// Let a reduction of floats add or multiply in any order.
        reassociate_fp_reductions: bool,
        /// Accepted, as MLIR has it: masks are always computed in 32 bits, from bounds that are clamped.
        _force_32bit_vector_indices: bool = true,
        /// Accepted, as MLIR has it: a contraction always becomes products of rows.
        _vector_contract_lowering: String,
        /// Accepted, as MLIR has it: a transpose always becomes shuffles.
        _vector_transpose_lowering: String,
        /// Accepted, as MLIR has it: an access always claims only the alignment of an element, which is safe.
        _use_vector_alignment: bool,
        /// Accepted, as MLIR has it: there are no x86vector ops to lower.
        _enable_x86vector: bool,
        /// Accepted, as MLIR has it: there are no amx ops to lower.
        _enable_amx: bool,
        /// Accepted, as MLIR has it: there are no arm_neon ops to lower.
        _enable_arm_neon: bool,
        /// Accepted, as MLIR has it: there are no arm_sve ops to lower.
        _enable_arm_sve: bool,
    }, only_vector
}

pass! {
    /// Marks a function with `llvm.emit_c_interface`, so that lowering it adds a wrapper that C can call.
    pub static LLVM_REQUEST_C_WRAPPERS = "llvm-request-c-wrappers" on "func.func", request_wrapper
}

const DIALECTS: &[(&str, &[Patterns])] = &[
    ("arith", &[arith::PATTERNS]),
    ("cf", &[control::PATTERNS]),
    ("complex", &[complex::PATTERNS]),
    ("func", &[func::PATTERNS]),
    ("index", &[index::PATTERNS]),
    ("math", &[math::PATTERNS, math::WITHOUT_INTRINSICS]),
    ("memref", memref::PATTERNS),
    ("ub", &[control::UNDEFINED]),
    ("vector", vector::PATTERNS),
];

/// The conversion that `convert-to-llvm` runs on each body. A target's own patterns go in `first`.
pub fn conversion_to_llvm<'a>(first: &'static [ConversionPattern<Lowering>]) -> Conversion<'a, Lowering> {
    let lists: Vec<Patterns> = [first].iter().chain(DIALECTS.iter().flat_map(|dialect| dialect.1)).copied().collect();
    conversion(&lists)
        .rewrites(memref::VIEWS)
        .rewrites(UNROLL_PATTERNS)
        .fallback(|op, cv| Some(op.interface::<dyn LowerToLlvm>(cv)?.lower(cv)))
        .hint(earlier_pass)
}

fn conversion<'a>(lists: &[Patterns]) -> Conversion<'a, Lowering> {
    let conversion = Conversion::new().legal(&[&llvm::DIALECT]).legality(|op, cv| legality(op, cv));
    lists.iter().fold(conversion, |conversion, list| conversion.patterns(list))
}

/// An op under a `vector.mask` is lowered with its mask, or not at all.
pub(super) fn legality(op: Op, ir: &Body) -> Legality {
    if op.parent(ir).is_some_and(|parent| parent.is::<Mask>(ir)) { Legality::Legal } else { Legality::Unknown }
}

fn earlier_pass(op: Op, ir: &Body) -> Option<&'static str> {
    Some(match op.name(ir).split_once('.')? {
        ("affine", _) => "lower-affine",
        ("scf", _) => "convert-scf-to-cf",
        ("linalg", _) => "convert-linalg-to-loops",
        ("tensor" | "bufferization", _) => "one-shot-bufferize",
        ("complex", _) => "convert-complex-to-standard",
        ("memref", "realloc") => "expand-realloc",
        ("vector", "transfer_read" | "transfer_write") => "convert-vector-to-scf",
        ("arith", "scaling_extf" | "scaling_truncf") => "arith-expand",
        _ => return None,
    })
}

fn all(pass: &mut PassContext, options: &AllOptions) -> Result<()> {
    let lowering = Lowering {
        bare_pointers: options.use_bare_ptr_memref_call_conv,
        recoverable_asserts: options.recoverable_asserts,
        ..Lowering::with_index_width(pass.cx, options.index_bitwidth)
    };
    let chosen = &options.filter_dialects;
    let conversion = conversion_to_llvm(&[]).legality(|op, cv| match op.def(cv).dialect.name {
        dialect if !chosen.is_empty() && !chosen.iter().any(|name| name == dialect) => Legality::Legal,
        _ if options.full && op.is::<Func>(cv) => Legality::Illegal,
        _ => legality(op, cv),
    });
    in_each_body(pass, &if options.full { conversion.full() } else { conversion }, lowering)
}

fn in_each_body(pass: &mut PassContext, conversion: &Conversion<Lowering>, lowering: Lowering) -> Result<()> {
    pass.each_body(|pass| in_body(pass, conversion, lowering))
}

pub(super) fn in_body(pass: &mut PassContext, conversion: &Conversion<Lowering>, mut lowering: Lowering) -> Result<()> {
    check_sizes(pass.ir)?;
    conversion.run(pass, &mut lowering)
}

fn with_index(pass: &mut PassContext, options: &IndexOptions, patterns: Patterns) -> Result<()> {
    conversion(&[patterns]).run(pass, &mut Lowering::with_index_width(pass.cx, options.index_bitwidth))
}

fn only_math(pass: &mut PassContext, options: &MathOptions) -> Result<()> {
    let is_kept = |op: Op, ir: &Body| !options.approximate_log1p && op.is::<terrace_dialects::math::Log1p>(ir);
    let conversion = conversion(&[math::PATTERNS])
        .legality(|op, cv| if is_kept(op, cv) { Legality::Legal } else { legality(op, cv) });
    conversion.run(pass, &mut Lowering::default())
}

fn only_func(pass: &mut PassContext, options: &FuncOptions) -> Result<()> {
    let lowering = Lowering::with_index_width(pass.cx, options.index_bitwidth);
    in_each_body(
        pass,
        &conversion(&[func::PATTERNS]),
        Lowering { bare_pointers: options.use_bare_ptr_memref_call_conv, ..lowering },
    )
}

fn only_memref(pass: &mut PassContext, options: &MemRefOptions) -> Result<()> {
    let lowering = Lowering {
        aligned_alloc: options.use_aligned_alloc,
        generic_allocator: options.use_generic_functions,
        ..Lowering::with_index_width(pass.cx, options.index_bitwidth)
    };
    in_each_body(pass, &conversion(memref::PATTERNS).rewrites(memref::VIEWS), lowering)
}

fn only_vector(pass: &mut PassContext, options: &VectorOptions) -> Result<()> {
    let mut lowering = Lowering { reassociate_reductions: options.reassociate_fp_reductions, ..Lowering::default() };
    let is_of_vector = |pattern: &Pattern| pattern.root.is_some_and(|root| root().dialect == Mask::def().dialect);
    check_sizes(pass.ir)?;
    Greedy::new().canonicalizations(is_of_vector).run(pass);
    conversion(vector::PATTERNS).rewrites(UNROLL_PATTERNS).run(pass, &mut lowering)
}

fn request_wrapper(pass: &mut PassContext) -> Result<()> {
    pass.ir.root().set_attr(pass.ir, func::C_INTERFACE, Attr::UNIT);
    Ok(())
}
