//! The names of values and blocks.

use crate::dialect::{self, Field};
use crate::{Block, Body, HashMap, HashSet, Op, Region, Value};
use rayon::prelude::*;
use std::fmt::Write;
use std::sync::Arc;

#[derive(Clone, Default)]
pub(super) enum ValueName {
    /// The value is not in the body, which is therefore invalid.
    #[default]
    Missing,
    Number(u32),
    Text(Arc<str>),
    /// A later result under the name of the one that is this many before it.
    Member(u32),
}

/// The names in one body, and in those nested in it.
#[derive(Default)]
pub(super) struct Names {
    pub values: Vec<ValueName>,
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
    visible: HashSet<Arc<str>>,
    /// The members of `visible`, oldest first.
    history: Vec<Arc<str>>,
}

impl Names {
    pub fn of(ir: &Body, generic: bool) -> Self {
        Namer { generic, ..Namer::default() }.body(ir)
    }
}

impl Namer {
    fn body(&mut self, ir: &Body) -> Names {
        let (values, blocks) = (vec![ValueName::Missing; ir.value_capacity()], vec![0; ir.block_capacity()]);
        let mut names = Names { values, blocks, nested: HashMap::default() };
        self.regions(ir, ir.root(), &mut names);
        names
    }

    /// In the generic form the numbers run on from one region to the next, and upstream takes the last region first.
    fn regions(&mut self, ir: &Body, op: Op, names: &mut Names) {
        let hints = self.hints(ir, op);
        for &region in op.regions(ir).iter().rev() {
            let (next, visible) = (self.next, self.history.len());
            crate::with_stack(|| self.region(ir, region, &hints, names));
            if !self.generic {
                self.next = next;
            }
            for name in self.history.drain(visible..) {
                self.visible.remove(&name);
            }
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
        if !self.generic && parents.len() > 1 && region.parent(ir) == Some(ir.root()) && ir.is_large() {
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
                Some((_, hint)) => self.unique(hint),
                None if block.is_entry(ir) => {
                    self.next.argument += 1;
                    self.unique(&format!("arg{}", self.next.argument - 1))
                }
                None => self.number(),
            };
        }
    }

    fn results(&mut self, ir: &Body, op: Op, names: &mut Names) {
        let results = op.results(ir);
        let Some(&first) = results.first() else { return };
        for (value, hint) in self.hints(ir, op).into_iter().filter(|hint| hint.0.defining_op(ir) == Some(op)) {
            names.values[value.id()] = self.unique(&hint);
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

    fn unique(&mut self, hint: &str) -> ValueName {
        if hint.is_empty() {
            return self.number();
        }
        let mut name = sanitize(hint);
        let stem = name.len();
        while self.visible.contains(name.as_str()) {
            name.truncate(stem);
            _ = write!(name, "_{}", self.next.conflict);
            self.next.conflict += 1;
        }
        let name: Arc<str> = name.into();
        self.visible.insert(name.clone());
        self.history.push(name.clone());
        ValueName::Text(name)
    }
}

/// Makes any text a name that reads back.
pub(super) fn sanitize(hint: &str) -> String {
    let mut name = String::from(if hint.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" });
    for byte in hint.bytes() {
        match byte {
            b' ' => name.push('_'),
            _ if byte == b'-' || crate::text::is_keyword_byte(byte) => name.push(byte as char),
            _ => _ = write!(name, "{byte:X}"),
        }
    }
    name
}
