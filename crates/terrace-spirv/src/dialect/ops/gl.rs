//! The extended instructions of GLSL.std.450.

use crate::dialect::*;
use terrace_ir::prelude::*;

dialect! {
    extend spirv;

    family Unary<T: Reals>(operand: T) -> (result: T) { format "$operand `:` type($operand) attr-dict" traits [Pure] }
    family Narrow: Unary <T: NarrowReals>;
    family IntUnary: Unary <T: Ints>;

    /// The arc cosine.
    op GLAcos("GL.Acos"): Narrow;
    /// The inverse of the hyperbolic cosine.
    op GLAcosh("GL.Acosh"): Narrow;
    /// The arc sine.
    op GLAsin("GL.Asin"): Narrow;
    /// The inverse of the hyperbolic sine.
    op GLAsinh("GL.Asinh"): Narrow;
    /// The arc tangent.
    op GLAtan("GL.Atan"): Narrow;
    /// The inverse of the hyperbolic tangent.
    op GLAtanh("GL.Atanh"): Narrow;
    /// The cosine.
    op GLCos("GL.Cos"): Narrow;
    /// The hyperbolic cosine.
    op GLCosh("GL.Cosh"): Narrow;
    /// e to a power.
    op GLExp("GL.Exp"): Narrow;
    /// 2 to a power.
    op GLExp2("GL.Exp2"): Narrow;
    /// The natural logarithm.
    op GLLog("GL.Log"): Narrow;
    /// The logarithm to base 2.
    op GLLog2("GL.Log2"): Narrow;
    /// The sine.
    op GLSin("GL.Sin"): Narrow;
    /// The hyperbolic sine.
    op GLSinh("GL.Sinh"): Narrow;
    /// The tangent.
    op GLTan("GL.Tan"): Narrow;
    /// The hyperbolic tangent.
    op GLTanh("GL.Tanh"): Narrow;
    /// Rounds up.
    op GLCeil("GL.Ceil"): Unary;
    /// A float without its sign.
    op GLFAbs("GL.FAbs"): Unary;
    /// -1, 0 or 1, by a float's sign.
    op GLFSign("GL.FSign"): Unary;
    /// Rounds down.
    op GLFloor("GL.Floor"): Unary;
    /// What rounding down takes away.
    op GLFract("GL.Fract"): Unary;
    /// 1 over the square root.
    op GLInverseSqrt("GL.InverseSqrt"): Unary;
    /// A vector of the same direction and length 1.
    op GLNormalize("GL.Normalize"): Unary;
    /// Rounds to the nearest integer; halves go either way.
    op GLRound("GL.Round"): Unary;
    /// Rounds to the nearest integer; halves go to the even one.
    op GLRoundEven("GL.RoundEven"): Unary;
    /// The square root.
    op GLSqrt("GL.Sqrt"): Unary;
    /// A signed integer's magnitude.
    op GLSAbs("GL.SAbs"): IntUnary;
    /// -1, 0 or 1, by an integer's sign.
    op GLSSign("GL.SSign"): IntUnary;
    /// The position of the lowest set bit, or -1.
    op GLFindILsb("GL.FindILsb"): IntUnary;
    /// The position of the highest bit that differs from the sign, or -1.
    op GLFindSMsb("GL.FindSMsb"): Unary <T: I32s>;
    /// The position of the highest set bit, or -1.
    op GLFindUMsb("GL.FindUMsb"): Unary <T: I32s>;

    family Binary<T: Reals>(lhs: T, rhs: T) -> (result: T) {
        format "operands attr-dict `:` type($result)"
        traits [Pure]
    }

    /// The cross product.
    op GLCross("GL.Cross"): Binary;
    /// The greater float; either, if one is NaN.
    op GLFMax("GL.FMax"): Binary;
    /// The lesser float; either, if one is NaN.
    op GLFMin("GL.FMin"): Binary;
    /// A base that is not negative, to a power.
    op GLPow("GL.Pow"): Binary <T: NarrowReals>;
    /// A direction mirrored at a surface with the given normal.
    op GLReflect("GL.Reflect"): Binary;
    /// The greater signed integer.
    op GLSMax("GL.SMax"): Binary <T: Ints>;
    /// The lesser signed integer.
    op GLSMin("GL.SMin"): Binary <T: Ints>;
    /// The greater unsigned integer.
    op GLUMax("GL.UMax"): Binary <T: Ints>;
    /// The lesser unsigned integer.
    op GLUMin("GL.UMin"): Binary <T: Ints>;

    family Ternary(x: Reals, y: Reals, z: Reals) -> (result: Reals) {
        parse syntax::values::parse_ternary
        print syntax::values::print_ternary
        traits [Pure]
    }
    family IntTernary: Ternary (x: Ints, y: Ints, z: Ints) -> (result: Ints);

    /// A float held between two bounds.
    op GLFClamp("GL.FClamp"): Ternary;
    /// `x * y + z`.
    op GLFma("GL.Fma"): Ternary;
    /// A signed integer held between two bounds.
    op GLSClamp("GL.SClamp"): IntTernary;
    /// An unsigned integer held between two bounds.
    op GLUClamp("GL.UClamp"): IntTernary;

    /// The point a share `a` of the way from `x` to `y`.
    op GLFMix("GL.FMix")<T: Reals>(x: T, y: T, a: T) -> (result: T) {
        format "attr-dict $x `:` type($x) `,` $y `:` type($y) `,` $a `:` type($a) `->` type($result)"
        traits [Pure]
    }

    /// How far apart two points are.
    op GLDistance("GL.Distance")<T: Reals>(p0: T, p1: T) -> (result: lane_of(T)) {
        format "operands attr-dict `:` type($p0) `,` type($p1) `->` type($result)"
        traits [Pure]
    }

    /// A vector's length.
    op GLLength("GL.Length")<T: Reals>(operand: T) -> (result: lane_of(T)) {
        format "$operand attr-dict `:` type($operand) `->` type($result)"
        traits [Pure]
    }

    /// A float times a power of two.
    op GLLdexp("GL.Ldexp")<T: Reals>(x: T, exp: Ints) -> (y: T) {
        format "attr-dict $x `:` type($x) `,` $exp `:` type($exp) `->` type($y)"
        traits [Pure]
        verify verify::values::same_extent
    }

    family Repacking { format "attr-dict $operand `:` type($operand) `->` type($result)" traits [Pure] }

    /// A float's significand and exponent.
    op GLFrexpStruct("GL.FrexpStruct"): Repacking (operand: Reals) -> (result: Struct) { verify verify::values::frexp }
    /// Two floats as f16 in one integer.
    op GLPackHalf2x16("GL.PackHalf2x16"): Repacking (operand: exactly(two_floats)) -> (result: i32);
    /// Four floats from -1 to 1 as the bytes of one integer.
    op GLPackSnorm4x8("GL.PackSnorm4x8"): Repacking (operand: exactly(four_floats)) -> (result: i32);
    /// The two f16 in an integer.
    op GLUnpackHalf2x16("GL.UnpackHalf2x16"): Repacking (operand: i32) -> (result: exactly(two_floats));
    /// The bytes of an integer as four floats from -1 to 1.
    op GLUnpackSnorm4x8("GL.UnpackSnorm4x8"): Repacking (operand: i32) -> (result: exactly(four_floats));
}

fn two_floats(cx: &Context) -> Type {
    Type::vector(cx, &[2], Type::F32)
}

fn four_floats(cx: &Context) -> Type {
    Type::vector(cx, &[4], Type::F32)
}
