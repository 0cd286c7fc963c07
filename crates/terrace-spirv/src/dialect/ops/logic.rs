//! Bits, comparisons and booleans.

use crate::dialect::*;
use terrace_ir::prelude::*;

dialect! {
    extend spirv;

    family Specializable { extensions [InSpecConstant] }
    family Bitwise: Specializable <T: Ints>(operand1: T, operand2: T) -> (result: T) {
        format "operands attr-dict `:` type($result)"
        traits [Pure, Commutative]
        fold fold::arithmetic
    }

    /// The bits that both have.
    op BitwiseAnd("BitwiseAnd"): Bitwise;
    /// The bits that either has.
    op BitwiseOr("BitwiseOr"): Bitwise;
    /// The bits that just one has.
    op BitwiseXor("BitwiseXor"): Bitwise;

    family Unary { format "$operand `:` type($operand) attr-dict" traits [Pure] }
    family IntUnary: Unary <T: Ints>(operand: T) -> (result: T);

    /// Flips every bit.
    op Not("Not"): IntUnary + Specializable { fold fold::unary }
    /// How many bits are set.
    op BitCount("BitCount"): IntUnary;
    /// The bits in the opposite order.
    op BitReverse("BitReverse"): IntUnary;

    family Shift: Specializable <T: Ints>(operand1: T, operand2: Ints) -> (result: T) {
        format "operands attr-dict `:` type($operand1) `,` type($operand2)"
        traits [Pure]
        verify verify::values::same_extent
        fold fold::arithmetic
    }

    /// Shifts left.
    op ShiftLeftLogical("ShiftLeftLogical"): Shift;
    /// Shifts right, repeating the sign.
    op ShiftRightArithmetic("ShiftRightArithmetic"): Shift;
    /// Shifts right, filling with zeros.
    op ShiftRightLogical("ShiftRightLogical"): Shift;

    family BitField<T: Ints>(base: T, offset: Integer, count: Integer) -> (result: T) {
        format "operands attr-dict `:` type($base) `,` type($offset) `,` type($count)"
        traits [Pure]
    }

    /// Replaces a run of bits.
    op BitFieldInsert("BitFieldInsert"): BitField (base: T, insert: T, offset: Integer, count: Integer);
    /// A run of bits, with its sign extended.
    op BitFieldSExtract("BitFieldSExtract"): BitField;
    /// A run of bits, extended with zeros.
    op BitFieldUExtract("BitFieldUExtract"): BitField;

    family Comparison<T: Reals>(operand1: T, operand2: T) -> (result: bool_like(T)) {
        format "$operand1 `,` $operand2 `:` type($operand1) attr-dict"
        traits [Pure]
    }
    family IntComparison: Comparison + Specializable <T: Ints> { fold fold::comparison }
    family Symmetric { traits [Commutative] }

    /// Integer `==`.
    op IEqual("IEqual"): IntComparison + Symmetric;
    /// Integer `!=`.
    op INotEqual("INotEqual"): IntComparison + Symmetric;
    /// Signed `>`.
    op SGreaterThan("SGreaterThan"): IntComparison;
    /// Signed `>=`.
    op SGreaterThanEqual("SGreaterThanEqual"): IntComparison;
    /// Signed `<`.
    op SLessThan("SLessThan"): IntComparison;
    /// Signed `<=`.
    op SLessThanEqual("SLessThanEqual"): IntComparison;
    /// Unsigned `>`.
    op UGreaterThan("UGreaterThan"): IntComparison;
    /// Unsigned `>=`.
    op UGreaterThanEqual("UGreaterThanEqual"): IntComparison;
    /// Unsigned `<`.
    op ULessThan("ULessThan"): IntComparison;
    /// Unsigned `<=`.
    op ULessThanEqual("ULessThanEqual"): IntComparison;

    /// Float `==`, false for NaN.
    op FOrdEqual("FOrdEqual"): Comparison + Symmetric;
    /// Float `!=`, false for NaN.
    op FOrdNotEqual("FOrdNotEqual"): Comparison + Symmetric;
    /// Float `>`, false for NaN.
    op FOrdGreaterThan("FOrdGreaterThan"): Comparison;
    /// Float `>=`, false for NaN.
    op FOrdGreaterThanEqual("FOrdGreaterThanEqual"): Comparison;
    /// Float `<`, false for NaN.
    op FOrdLessThan("FOrdLessThan"): Comparison;
    /// Float `<=`, false for NaN.
    op FOrdLessThanEqual("FOrdLessThanEqual"): Comparison;
    /// Float `==`, true for NaN.
    op FUnordEqual("FUnordEqual"): Comparison + Symmetric;
    /// Float `!=`, true for NaN.
    op FUnordNotEqual("FUnordNotEqual"): Comparison + Symmetric;
    /// Float `>`, true for NaN.
    op FUnordGreaterThan("FUnordGreaterThan"): Comparison;
    /// Float `>=`, true for NaN.
    op FUnordGreaterThanEqual("FUnordGreaterThanEqual"): Comparison;
    /// Float `<`, true for NaN.
    op FUnordLessThan("FUnordLessThan"): Comparison;
    /// Float `<=`, true for NaN.
    op FUnordLessThanEqual("FUnordLessThanEqual"): Comparison;
    /// Whether neither is NaN.
    op Ordered("Ordered"): Comparison + Symmetric;
    /// Whether either is NaN.
    op Unordered("Unordered"): Comparison + Symmetric;

    family Classification: Unary <T: Reals>(operand: T) -> (result: bool_like(T));

    /// Whether a float is neither infinite nor NaN.
    op IsFinite("IsFinite"): Classification;
    /// Whether a float is infinite.
    op IsInf("IsInf"): Classification;
    /// Whether a float is NaN.
    op IsNan("IsNan"): Classification;

    family Logical: Comparison + Specializable + Symmetric <T: Bools>;

    /// Whether both are true.
    op LogicalAnd("LogicalAnd"): Logical { fold fold::arithmetic }
    /// Whether either is true.
    op LogicalOr("LogicalOr"): Logical { fold fold::arithmetic }
    /// Whether two booleans agree.
    op LogicalEqual("LogicalEqual"): Logical { fold fold::comparison }
    /// Whether two booleans differ.
    op LogicalNotEqual("LogicalNotEqual"): Logical { fold fold::comparison }
    /// The opposite boolean.
    op LogicalNot("LogicalNot"): Unary + Specializable <T: Bools>(operand: T) -> (result: T) { fold fold::unary }

    /// One of two values, or for a vector of conditions one of each two elements.
    op Select("Select"): Specializable <T: Selectable>(condition: Bools, true_value: T, false_value: T) -> (result: T) {
        format "operands attr-dict `:` type($condition) `,` type($result)"
        traits [Pure]
        verify verify::values::select
        fold fold::select
    }

    /// Promises that a condition holds.
    op KHRAssumeTrue("KHR.AssumeTrue")(condition: i1) { format "$condition attr-dict" }
}
