//! The syntax that no format can say.

pub(super) mod attrs;
pub(super) mod control;
pub(super) mod memory;
pub(super) mod symbols;
pub(super) mod types;
pub(super) mod values;
