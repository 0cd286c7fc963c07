//! The passes: one for each dialect.

use super::*;
use terrace_rewrite::{Conversion, PassContext, pass};

pass! {
    /// Converts `arith` to the spirv dialect. It is an error if any is left.
    pub static CONVERT_ARITH_TO_SPIRV = "convert-arith-to-spirv" on any, options Emulation {
        /// Hold a narrow scalar that the target lacks in 32 bits.
        emulate_lt_32_bit_scalar_types: bool = true,
        /// Hold a float of 8 bits or fewer as an integer.
        emulate_unsupported_float_types: bool = true,
    }, |pass: &mut PassContext, options: &Emulation| {
        let mut target = options.target(pass);
        conversion(ARITH).illegal(&[&terrace_dialects::arith::DIALECT]).run(pass, &mut target)
    }
}

pass! {
    /// Converts the branches of `cf` to the spirv dialect.
    pub static CONVERT_CF_TO_SPIRV = "convert-cf-to-spirv" on any, options Emulation,
        |pass, options: &Emulation| options.run(pass, &[control::PATTERNS])
}

pass! {
    /// Converts the making and taking apart of complex numbers to the spirv dialect.
    pub static CONVERT_COMPLEX_TO_SPIRV = "convert-complex-to-spirv" on any,
        |pass| run(pass, false, &[complex::PATTERNS])
}

pass! {
    /// Converts functions with at most one result, and their calls, to the spirv dialect.
    pub static CONVERT_FUNC_TO_SPIRV = "convert-func-to-spirv" on module, options Emulation,
        |pass: &mut PassContext, options: &Emulation| pass.each_body(|pass| options.run(pass, &[func::PATTERNS]))
}

pass! {
    /// Converts `index` to the spirv dialect.
    pub static CONVERT_INDEX_TO_SPIRV = "convert-index-to-spirv" on any, options IndexWidth {
        /// Give an index 64 bits, not 32.
        use_64bit_index: bool,
    }, |pass, options: &IndexWidth| run(pass, options.use_64bit_index, &[arith::INDEX_PATTERNS])
}

pass! {
    /// Converts `math` to the extended instructions of GLSL or OpenCL.
    pub static CONVERT_MATH_TO_SPIRV = "convert-math-to-spirv" on any, |pass| run(pass, false, MATH)
}

pass! {
    /// Converts `memref` to the spirv dialect.
    pub static CONVERT_MEMREF_TO_SPIRV = "convert-memref-to-spirv" on any, options Storage {
        /// The bits that an `i1` takes in a buffer: 8, 16 or 32.
        bool_num_bits: u32 = 8,
        /// Give an index 64 bits, not 32.
        use_64bit_index: bool,
    }, only_memref
}

pass! {
    /// Converts `scf` to the spirv dialect, with the `arith`, `index`, `memref` and `func` ops around it.
    pub static CONVERT_SCF_TO_SPIRV = "convert-scf-to-spirv" on module, |pass: &mut PassContext| {
        let lists = [ARITH, &[scf::PATTERNS, arith::INDEX_PATTERNS, memref::PATTERNS, func::PATTERNS]].concat();
        pass.each_body(|pass| run(pass, false, &lists))
    }
}

pass! {
    /// Converts `tensor.extract` to the spirv dialect, with the `arith` and `func` ops around it.
    pub static CONVERT_TENSOR_TO_SPIRV = "convert-tensor-to-spirv" on module, options Emulation,
        |pass: &mut PassContext, options: &Emulation| {
            pass.each_body(|pass| options.run(pass, &[ARITH, &[tensor::PATTERNS, func::PATTERNS]].concat()))
        }
}

pass! {
    /// Converts `ub` to the spirv dialect.
    pub static CONVERT_UB_TO_SPIRV = "convert-ub-to-spirv" on any, |pass| run(pass, false, &[control::UNDEFINED])
}

pass! {
    /// Converts the ops of `vector` on one short dimension to the spirv dialect.
    pub static CONVERT_VECTOR_TO_SPIRV = "convert-vector-to-spirv" on any,
        |pass| run(pass, false, &[vector::PATTERNS, control::UNDEFINED])
}

const ARITH: &[Patterns] = &[arith::PATTERNS, casts::PATTERNS];
const MATH: &[Patterns] = &[math::DIRECT, math::PATTERNS];

/// The patterns for all that a kernel may hold, but for the ops of `gpu`.
pub(super) fn all_patterns() -> Vec<Patterns> {
    let others = [
        arith::INDEX_PATTERNS,
        complex::PATTERNS,
        control::PATTERNS,
        control::UNDEFINED,
        func::PATTERNS,
        memref::PATTERNS,
        scf::PATTERNS,
        tensor::PATTERNS,
        vector::PATTERNS,
    ];
    [ARITH, MATH, &others].concat()
}

pub(super) fn conversion<'a>(lists: &[Patterns]) -> Conversion<'a, Lowering> {
    lists.iter().fold(Conversion::new().legal(&[&DIALECT]), |conversion, list| conversion.patterns(list))
}

fn target(pass: &PassContext, has_wide_index: bool) -> Lowering {
    Lowering::new(pass.cx, crate::passes::target_env(pass), has_wide_index)
}

fn run(pass: &mut PassContext, has_wide_index: bool, lists: &[Patterns]) -> Result<()> {
    let mut target = target(pass, has_wide_index);
    conversion(lists).run(pass, &mut target)
}

impl Emulation {
    fn target(&self, pass: &PassContext) -> Lowering {
        let (emulates_narrow, emulates_small_floats) =
            (self.emulate_lt_32_bit_scalar_types, self.emulate_unsupported_float_types);
        Lowering { emulates_narrow, emulates_small_floats, ..target(pass, false) }
    }

    fn run(&self, pass: &mut PassContext, lists: &[Patterns]) -> Result<()> {
        let mut target = self.target(pass);
        conversion(lists).run(pass, &mut target)
    }
}

fn only_memref(pass: &mut PassContext, options: &Storage) -> Result<()> {
    ensure!(
        matches!(options.bool_num_bits, 8 | 16 | 32),
        "'bool-num-bits' is 8, 16 or 32, not {}",
        options.bool_num_bits
    );
    let mut target = Lowering { bool_bits: options.bool_num_bits, ..target(pass, options.use_64bit_index) };
    conversion(&[memref::PATTERNS]).run(pass, &mut target)
}
