//! The extended instructions of OpenCL.std.

use crate::dialect::*;
use terrace_ir::prelude::*;

dialect! {
    extend spirv;

    family Unary<T: Reals>(operand: T) -> (result: T) { format "$operand `:` type($operand) attr-dict" traits [Pure] }

    /// The arc cosine.
    op CLAcos("CL.acos"): Unary;
    /// The inverse of the hyperbolic cosine.
    op CLAcosh("CL.acosh"): Unary;
    /// The arc sine.
    op CLAsin("CL.asin"): Unary;
    /// The inverse of the hyperbolic sine.
    op CLAsinh("CL.asinh"): Unary;
    /// The arc tangent.
    op CLAtan("CL.atan"): Unary;
    /// The inverse of the hyperbolic tangent.
    op CLAtanh("CL.atanh"): Unary;
    /// Rounds up.
    op CLCeil("CL.ceil"): Unary;
    /// The cosine.
    op CLCos("CL.cos"): Unary;
    /// The hyperbolic cosine.
    op CLCosh("CL.cosh"): Unary;
    /// The error function.
    op CLErf("CL.erf"): Unary;
    /// e to a power.
    op CLExp("CL.exp"): Unary;
    /// A float without its sign.
    op CLFAbs("CL.fabs"): Unary;
    /// Rounds down.
    op CLFloor("CL.floor"): Unary;
    /// The natural logarithm.
    op CLLog("CL.log"): Unary;
    /// Rounds to the nearest integer; halves go to the even one.
    op CLRint("CL.rint"): Unary;
    /// Rounds to the nearest integer; halves go away from zero.
    op CLRound("CL.round"): Unary;
    /// 1 over the square root.
    op CLRsqrt("CL.rsqrt"): Unary;
    /// The sine.
    op CLSin("CL.sin"): Unary;
    /// The hyperbolic sine.
    op CLSinh("CL.sinh"): Unary;
    /// The square root.
    op CLSqrt("CL.sqrt"): Unary;
    /// The tangent.
    op CLTan("CL.tan"): Unary;
    /// The hyperbolic tangent.
    op CLTanh("CL.tanh"): Unary;
    /// A signed integer's magnitude.
    op CLSAbs("CL.s_abs"): Unary <T: Ints>;

    family Binary<T: Reals>(lhs: T, rhs: T) -> (result: T) {
        format "operands attr-dict `:` type($result)"
        traits [Pure]
    }

    /// The angle of the point whose y and x are given.
    op CLAtan2("CL.atan2"): Binary;
    /// The greater float; a NaN is passed over.
    op CLFMax("CL.fmax"): Binary;
    /// The lesser float; a NaN is passed over.
    op CLFMin("CL.fmin"): Binary;
    /// A base to a power.
    op CLPow("CL.pow"): Binary;
    /// The greater signed integer.
    op CLSMax("CL.s_max"): Binary <T: Ints>;
    /// The lesser signed integer.
    op CLSMin("CL.s_min"): Binary <T: Ints>;
    /// The greater unsigned integer.
    op CLUMax("CL.u_max"): Binary <T: Ints>;
    /// The lesser unsigned integer.
    op CLUMin("CL.u_min"): Binary <T: Ints>;
    /// `x * y + z`, rounded once.
    op CLFma("CL.fma"): Binary (x: T, y: T, z: T);
    /// The point a share `z` of the way from `x` to `y`.
    op CLMix("CL.mix"): Binary (x: T, y: T, z: T);

    /// Prints values as C does, and gives 0 if that worked.
    op CLPrintf("CL.printf")(format: Pointer, arguments: [Spirv]) -> (result: Integer) {
        format "$format ($arguments^)? attr-dict `:` type($format) (`,` type($arguments)^)? `->` type($result)"
    }
}
