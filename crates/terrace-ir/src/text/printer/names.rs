//! The names of values and blocks.

use crate::dialect::{self, Field};
use crate::{Block, Body, HashMap, Op, Region, Value};
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use rayon::prelude::*;
use std::fmt::Write;
use std::hash::BuildHasher;
use std::ops::Range;

#[derive(Clone, Copy, Default)]
pub(super) enum ValueName {
    /// The value is not in the body, which is therefore invalid.
    #[default]
    Missing,
    Number(u32),
    /// Where it starts and ends in [`Names::texts`].
    Text(u32, u32),
    /// A later result under the name of the one that is this many before it.
    Member(u32),
}

/// The names in one body, and in those nested in it.
#[derive(Default)]
pub(super) struct Names {
    pub values: Vec<ValueName>,
    pub texts: String,
    pub blocks: Vec<u32>,
    pub nested: HashMap<Op, Names>,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

/// Names a region's own values first, and then each region inside it, which counts on from there.
#[derive(Clone, Default)]
struct Namer {
    generic: bool,
    next: Counters,
    visible: Visible,
}

/// A set of names, from which the newest are dropped first.
#[derive(Clone, Default)]
struct Visible {
    /// One after another.
    texts: String,
    /// The hash of each, and where it lies in `texts`.
    history: Vec<(u64, Range<usize>)>,
    /// Positions in `history`.
    table: HashTable<usize>,
}

impl Visible {
    /// Returns whether the name is new.
    fn insert(&mut self, name: &str) -> bool {
        let hash = FixedState::default().hash_one(name);
        if self.table.find(hash, |&at| self.texts[self.history[at].1.clone()] == *name).is_some() {
            return false;
        }
        self.history.push((hash, self.texts.len()..self.texts.len() + name.len()));
        self.texts += name;
        self.table.insert_unique(hash, self.history.len() - 1, |&at| self.history[at].0);
        true
    }

    fn truncate(&mut self, count: usize) {
        while let Some((hash, text)) = (self.history.len() > count).then(|| self.history.pop()).flatten() {
            _ = self.table.find_entry(hash, |&at| at == self.history.len()).map(|entry| entry.remove());
            self.texts.truncate(text.start);
        }
    }
}

impl Names {
    pub fn of(ir: &Body, generic: bool) -> Self {
        Namer { generic, ..Namer::default() }.body(ir)
    }
}

impl Namer {
    fn body(&mut self, ir: &Body) -> Names {
        let (values, blocks) = (vec![ValueName::Missing; ir.value_capacity()], vec![0; ir.block_capacity()]);
        let mut names = Names { values, blocks, ..Names::default() };
        self.regions(ir, ir.root(), &mut names);
        names
    }

    /// In the generic form the numbers run on from one region to the next, and upstream takes the last region first.
    fn regions(&mut self, ir: &Body, op: Op, names: &mut Names) {
        let hints = self.hints(ir, op);
        for &region in op.regions(ir).iter().rev() {
            let (next, visible) = (self.next, self.visible.history.len());
            crate::with_stack(|| self.region(ir, region, &hints, names));
            if !self.generic {
                self.next = next;
            }
            self.visible.truncate(visible);
        }
    }

    fn region(&mut self, ir: &Body, region: Region, hints: &[(Value, String)], names: &mut Names) {
        let mut parents = Vec::new();
        for (number, block) in (0..).zip(region.blocks(ir)) {
            names.blocks[block.id()] = number;
            self.arguments(ir, block, hints, names);
            for op in block.ops(ir) {
                self.results(ir, op, names);
                if !op.regions(ir).is_empty() || op.nested(ir).is_some() {
                    parents.push(op);
                }
            }
        }
        // Only in the generic form does one body count on from another.
        let has_bodies = || parents.iter().filter(|op| op.nested(ir).is_some()).nth(1).is_some();
        if !self.generic && has_bodies() && region.parent(ir) == Some(ir.root()) && ir.is_large() {
            let name = |namer: &mut Self, &op: &Op| Some((op, namer.body(op.nested(ir)?)));
            names.nested.extend(parents.par_iter().map_init(|| self.clone(), name).flatten_iter().collect::<Vec<_>>());
            parents.retain(|op| op.nested(ir).is_none());
        }
        for op in parents.into_iter().rev() {
            match op.nested(ir) {
                Some(nested) => _ = names.nested.insert(op, self.body(nested)),
                None => self.regions(ir, op, names),
            }
        }
    }

    fn arguments(&mut self, ir: &Body, block: Block, hints: &[(Value, String)], names: &mut Names) {
        for argument in block.arguments(ir) {
            names.values[argument.id()] = match hints.iter().find(|hint| hint.0 == argument) {
                Some((_, hint)) => self.unique(&[hint], &mut names.texts),
                None if block.is_entry(ir) => {
                    self.next.argument += 1;
                    self.unique(&["arg", itoa::Buffer::new().format(self.next.argument - 1)], &mut names.texts)
                }
                None => self.number(),
            };
        }
    }

    fn results(&mut self, ir: &Body, op: Op, names: &mut Names) {
        let results = op.results(ir);
        let Some(&first) = results.first() else { return };
        if results.len() == 1 && matches!(op.def(ir).names, dialect::Names::Numbered) {
            names.values[first.id()] = self.number();
            return;
        }
        for (value, hint) in self.hints(ir, op).into_iter().filter(|hint| hint.0.defining_op(ir) == Some(op)) {
            names.values[value.id()] = self.unique(&[&hint], &mut names.texts);
        }
        let mut distance = 0;
        for value in results {
            distance += 1;
            match names.values[value.id()] {
                ValueName::Missing if value != first => names.values[value.id()] = ValueName::Member(distance),
                ValueName::Missing => (names.values[value.id()], distance) = (self.number(), 0),
                _ => distance = 0,
            }
        }
    }

    fn hints(&self, ir: &Body, op: Op) -> Vec<(Value, String)> {
        match op.def(ir).names {
            dialect::Names::Fixed(hints) if !self.generic => {
                let first_of = |group: u8| op.group(ir, Field::Result(group)).first().copied();
                (0..).zip(hints).filter_map(|(group, &hint)| Some((first_of(group)?, hint.into()))).collect()
            }
            dialect::Names::Computed(hints) if !self.generic => hints(op, ir),
            _ => Vec::new(),
        }
    }

    fn number(&mut self) -> ValueName {
        self.next.value += 1;
        ValueName::Number(self.next.value - 1)
    }

    /// Adds a name to `texts` that begins with the parts of `hint`.
    fn unique(&mut self, hint: &[&str], texts: &mut String) -> ValueName {
        let start = texts.len();
        hint.iter().for_each(|part| push_sanitized(texts, start, part));
        let stem = texts.len();
        if stem == start {
            return self.number();
        }
        while !self.visible.insert(&texts[start..]) {
            texts.truncate(stem);
            texts.extend(["_", itoa::Buffer::new().format(self.next.conflict)]);
            self.next.conflict += 1;
        }
        ValueName::Text(start as u32, texts.len() as u32)
    }
}

/// Appends any text to the name that begins at `start`, so that it reads back.
pub(super) fn push_sanitized(name: &mut String, start: usize, text: &str) {
    for byte in text.bytes() {
        match byte {
            b' ' => name.push('_'),
            _ if byte == b'-' || crate::text::is_keyword_byte(byte) => name.push(byte as char),
            _ => _ = write!(name, "{byte:X}"),
        }
    }
    if name[start..].starts_with(|first: char| first.is_ascii_digit()) {
        name.insert(start, '_');
    }
}
