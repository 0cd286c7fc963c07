//! The ops that TOSA no longer has under these names.

use crate::dialect::{DIALECT, syntax};
use terrace_ir::prelude::*;

dialect! {
    extend tosa;

    family Former(inputs: [Any]) -> (outputs: [Any]) { parse syntax::parse print syntax::print }

    /// Now `intdiv`.
    op Div("div"): Former;
    /// Now `intdiv`.
    op IntDiv("int_div"): Former;
    /// Now `reduce_product`.
    op ReduceProd("reduce_prod"): Former;
    /// Now a `clamp` from zero.
    op ReluN("reluN"): Former;
    /// Now a `conv2d` of one pixel.
    op FullyConnected("fully_connected"): Former;
    /// Now `variable_read`.
    op Read("variable.read") -> (value: Any) { attrs { name: SymbolName } format "$name attr-dict `:` type($value)" }
    /// Now `variable_write`.
    op Write("variable.write")(value: Any) { attrs { name: SymbolName } format "$name attr-dict `,` $value `:` type($value)" }
}
