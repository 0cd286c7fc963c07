//! The names that a reader knows. Nothing else needs them: an op's identity is its descriptor.

use super::{DialectDef, OpDef};

/// A set of dialects. `builtin` is always one of them.
#[derive(Clone)]
pub struct Registry {
    dialects: Vec<&'static DialectDef>,
}

impl Registry {
    pub fn new(dialects: impl IntoIterator<Item = &'static DialectDef>) -> Self {
        let mut dialects: Vec<_> = dialects.into_iter().chain([&crate::builtin::DIALECT]).collect();
        dialects.sort_by_key(|dialect| dialect.name);
        dialects.dedup_by_key(|dialect| dialect.name);
        Self { dialects }
    }

    /// Sorted by name.
    pub fn dialects(&self) -> &[&'static DialectDef] {
        &self.dialects
    }

    pub fn dialect(&self, name: &str) -> Option<&'static DialectDef> {
        self.dialects.iter().copied().find(|dialect| dialect.name == name)
    }

    /// An op that a file may name: one of today's, or one that its dialect upgrades.
    pub(crate) fn op_to_read(&self, name: &str) -> Option<&'static OpDef> {
        self.op(name).or_else(|| self.dialect(name.split_once('.')?.0)?.former_op(name))
    }

    /// An op by its full name.
    pub fn op(&self, name: &str) -> Option<&'static OpDef> {
        self.dialect(name.split_once('.')?.0)?
            .parts
            .iter()
            .find_map(|part| part.ops.binary_search_by_key(&name, |op| op.name).ok().map(|index| part.ops[index]))
    }
}
