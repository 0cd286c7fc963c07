//! Arithmetic, and conversions between numbers.

use crate::dialect::*;
use terrace_ir::prelude::*;

dialect! {
    extend spirv;

    family Specializable { extensions [InSpecConstant] }
    family Plain { format "operands attr-dict `:` type($result)" traits [Pure] }
    family IntBinary: Plain + Specializable <T: IntOperand>(operand1: T, operand2: T) -> (result: T) {
        fold fold::arithmetic
    }
    family RealBinary: Plain <T: RealOperand>(operand1: T, operand2: T) -> (result: T);

    /// Integer addition, which wraps.
    op IAdd("IAdd"): IntBinary { traits [Commutative] }
    /// Integer subtraction, which wraps.
    op ISub("ISub"): IntBinary;
    /// The low half of an integer product.
    op IMul("IMul"): IntBinary { traits [Commutative] }
    /// Signed division, rounded toward zero.
    op SDiv("SDiv"): IntBinary;
    /// Unsigned division.
    op UDiv("UDiv"): IntBinary;
    /// The signed remainder that has the divisor's sign.
    op SMod("SMod"): IntBinary <T: Ints>;
    /// The signed remainder that has the dividend's sign.
    op SRem("SRem"): IntBinary <T: Ints>;
    /// The unsigned remainder.
    op UMod("UMod"): IntBinary <T: Ints>;
    /// Zero minus an integer.
    op SNegate("SNegate"): Plain + Specializable <T: IntOperand>(operand: T) -> (result: T) { fold fold::unary }

    /// Float addition.
    op FAdd("FAdd"): RealBinary { traits [Commutative] }
    /// Float subtraction.
    op FSub("FSub"): RealBinary;
    /// Float multiplication.
    op FMul("FMul"): RealBinary { traits [Commutative] }
    /// Float division.
    op FDiv("FDiv"): RealBinary;
    /// The float remainder that has the divisor's sign.
    op FMod("FMod"): RealBinary <T: Reals>;
    /// The float remainder that has the dividend's sign.
    op FRem("FRem"): RealBinary <T: Reals>;
    /// Flips a float's sign.
    op FNegate("FNegate"): Plain <T: RealOperand>(operand: T) -> (result: T);

    family Extended<T: Ints>(operand1: T, operand2: T) -> (result: Struct) {
        parse syntax::values::parse_extended
        print syntax::values::print_extended
        traits [Pure]
        verify verify::values::extended
    }

    /// An unsigned sum and its carry.
    op IAddCarry("IAddCarry"): Extended { traits [Commutative] }
    /// An unsigned difference and its borrow.
    op ISubBorrow("ISubBorrow"): Extended;
    /// The low and high halves of a signed product.
    op SMulExtended("SMulExtended"): Extended { traits [Commutative] }
    /// The low and high halves of an unsigned product.
    op UMulExtended("UMulExtended"): Extended { traits [Commutative] }

    /// The dot product of two vectors of floats.
    op Dot("Dot")<T: AnyRealVector>(vector1: T, vector2: T) -> (result: element(T)) {
        format "operands attr-dict `:` type($vector1) `->` type($result)"
        traits [Pure]
    }

    family DotOfInts { attrs { format: PackedVectorFormat? } traits [Pure] verify verify::values::integer_dot }
    family IntDot: DotOfInts <T: Ints>(vector1: T, vector2: T) -> (result: Integer) {
        format "$vector1 `,` $vector2 (`,` $format^)? attr-dict `:` type($vector1) `->` type($result)"
    }
    family SaturatingDot: DotOfInts <T: Ints, R: Integer>(vector1: T, vector2: T, accumulator: R) -> (result: R) {
        format "$vector1 `,` $vector2 `,` $accumulator (`,` $format^)? attr-dict `:` type($vector1) `->` type($result)"
    }

    /// The dot product of signed vectors, which may be packed in an integer.
    op SDot("SDot"): IntDot { traits [Commutative] }
    /// The dot product of unsigned vectors.
    op UDot("UDot"): IntDot { traits [Commutative] }
    /// The dot product of a signed and an unsigned vector.
    op SUDot("SUDot"): IntDot;
    /// Adds a signed dot product to a number, saturating.
    op SDotAccSat("SDotAccSat"): SaturatingDot;
    /// Adds an unsigned dot product to a number, saturating.
    op UDotAccSat("UDotAccSat"): SaturatingDot;
    /// Adds a dot product of mixed signs to a number, saturating.
    op SUDotAccSat("SUDotAccSat"): SaturatingDot;

    family Cast { format "$operand attr-dict `:` type($operand) `to` type($result)" }
    family Conversion: Cast { traits [Pure] verify verify::values::same_extent }
    family Resize: Conversion + Specializable { verify verify::values::other_width }

    /// A float as a signed integer, rounded toward zero.
    op ConvertFToS("ConvertFToS"): Conversion (operand: AnyRealOperand) -> (result: IntOperand);
    /// A float as an unsigned integer, rounded toward zero.
    op ConvertFToU("ConvertFToU"): Conversion (operand: AnyRealOperand) -> (result: IntOperand);
    /// A signed integer as a float.
    op ConvertSToF("ConvertSToF"): Conversion (operand: IntOperand) -> (result: AnyRealOperand);
    /// An unsigned integer as a float.
    op ConvertUToF("ConvertUToF"): Conversion (operand: IntOperand) -> (result: AnyRealOperand);
    /// A float in another width.
    op FConvert("FConvert"): Resize (operand: AnyRealOperand) -> (result: AnyRealOperand);
    /// Truncates an integer, or extends its sign.
    op SConvert("SConvert"): Resize (operand: IntOperand) -> (result: IntOperand);
    /// Truncates an integer, or extends it with zeros.
    op UConvert("UConvert"): Resize (operand: IntOperand) -> (result: IntOperand);

    /// The same bits as another type.
    op Bitcast("Bitcast"): Cast (operand: Selectable) -> (result: Selectable) {
        traits [Pure]
        verify verify::values::bitcast
        fold fold::bitcast
    }

    family Rounding: Cast { verify verify::values::same_extent }

    /// The bits of a bf16 as an f32.
    op INTELConvertBF16ToF("INTEL.ConvertBF16ToF"): Rounding (operand: I16s) -> (result: F32s);
    /// An f32 as the bits of a bf16.
    op INTELConvertFToBF16("INTEL.ConvertFToBF16"): Rounding (operand: F32s) -> (result: I16s);
    /// Rounds an f32 to the precision of tf32.
    op INTELRoundFToTF32("INTEL.RoundFToTF32"): Rounding (operand: F32s) -> (result: F32s);
}
