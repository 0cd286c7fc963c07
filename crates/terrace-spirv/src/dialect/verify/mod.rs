//! The rules that the signatures cannot say.

pub(super) mod composites;
pub(super) mod control;
pub(super) mod groups;
pub(super) mod images;
pub(super) mod memory;
pub(super) mod symbols;
pub(super) mod values;

use terrace_ir::prelude::*;

/// Checks that `what`, a part of the op, is of the type that its other parts imply.
fn expect_type(cx: &Context, what: &str, actual: Type, expected: Type) -> Result<()> {
    ensure!(actual == expected, "needs {what} to be {}, not {}", expected.show(cx), actual.show(cx));
    Ok(())
}
