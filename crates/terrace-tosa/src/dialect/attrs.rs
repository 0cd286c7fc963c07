//! The dialect's own types, attributes and enums.

use super::{DIALECT, syntax};
use terrace_ir::prelude::*;

dialect! {
    extend tosa;

    /// A list of `rank` sizes, offsets or counts.
    type Shape("shape") { params { rank: I64 } format "`<` $rank `>`" verify verify_rank }

    /// An 8-bit integer that stands for that many 64ths.
    type MxInt8("mxint8");

    enum NanMode("nan_mode") [PROPAGATE = 1, IGNORE = 2];
    enum ResizeMode("resize_mode") [NEAREST_NEIGHBOR = 1, BILINEAR = 2];
    enum RoundingMode("rounding_mode") [SINGLE_ROUND = 1, INEXACT_ROUND = 2, DOUBLE_ROUND = 3];
    enum BlockSize("block_size") ["BLOCK_SIZE_32" as Of32 = 32];
    enum Profile("prof") [none, pro_int, pro_fp];
    enum Level("level") [none, "8k" as EightK];
    enum Version("specification_version") ["1.0" as V1, "1.1.draft" as Draft];
    enum Extension("ext") [
        none, int16, int4, bf16, fp8e4m3, fp8e5m2, fft, variable, controlflow, doubleround, inexactround, dynamic, mxfp,
        int64, shape
    ];

    /// What the device that is to run a module supports.
    attr TargetEnv("target_env") {
        params { specification_version: Version, level: Level, profiles: ArrayOf<Profile>, extensions: ArrayOf<Extension> }
        parse syntax::parse_target
        print syntax::print_target
    }

    /// The zero points of a convolution, before TOSA 1.0.
    attr ConvQuant("conv_quant") { params { input_zp: I64, weight_zp: I64 } format "`<` struct(params) `>`" }
    /// The zero points of a matrix product, before TOSA 1.0.
    attr MatMulQuant("matmul_quant") { params { a_zp: I64, b_zp: I64 } format "`<` struct(params) `>`" }
    /// The zero point of a pad, before TOSA 1.0.
    attr PadQuant("pad_quant") { params { input_zp: I64 } format "`<` struct(params) `>`" }
    /// The zero points of a negation or an average, before TOSA 1.0.
    attr UnaryQuant("unary_quant") { params { input_zp: I64, output_zp: I64 } format "`<` struct(params) `>`" }
}

fn verify_rank(ty: Shape, cx: &Context) -> Result<()> {
    ensure!((0..=i32::MAX.into()).contains(&ty.rank(cx)), "cannot have the rank {}", ty.rank(cx));
    Ok(())
}
