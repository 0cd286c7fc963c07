//! `#map`, `#loc1`, `!tuple`: which types and attributes get a name, and in what order those are defined.

use super::Printer;
use crate::body::Outline;
use crate::extent::Item;
use crate::{Attr, AttrData, Context, HashMap, HashSet, Op, TypeData};
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Aliases {
    /// Present during a first printing, whose text is thrown away.
    search: Option<Box<Search>>,
    names: Arc<HashMap<Item, String>>,
    /// In the order of their definitions, each with whether it can come after the ops.
    defined: Vec<(Item, bool)>,
}

#[derive(Default)]
struct Search {
    found: Vec<Found>,
    positions: HashMap<Item, usize>,
    /// The item whose contents are being printed.
    parent: Option<usize>,
    in_op_location: bool,
    searched: HashSet<Outline>,
    /// What a helper has met and not looked into, each with whether it is an op's location.
    met: Vec<(Item, bool)>,
    has_met: HashSet<(Item, bool)>,
}

impl Aliases {
    /// For a printer that prints or searches some of the ops.
    pub fn for_helper(&self) -> Self {
        Self { search: self.search.as_ref().map(|_| Box::default()), names: self.names.clone(), defined: Vec::new() }
    }

    pub fn into_met(self) -> Vec<(Item, bool)> {
        self.search.map(|search| search.met).unwrap_or_default()
    }
}

struct Found {
    item: Item,
    stem: Option<String>,
    /// Zero if neither it nor anything inside has an alias, and otherwise more than that of anything inside.
    depth: usize,
    /// Whether only the locations of ops use it.
    deferred: bool,
    children: Vec<usize>,
}

impl Item {
    fn stem(self, cx: &Context) -> Option<String> {
        let builtin = match self {
            Item::Type(ty) => match ty.data(cx) {
                TypeData::Tuple(members) if members.len() > 16 => "tuple",
                TypeData::Dialect { def, .. } => return def.alias?(ty, cx),
                _ => return None,
            },
            Item::Attr(attr) => match attr.data(cx) {
                AttrData::AffineMap(_) => "map",
                AttrData::IntegerSet(_) => "set",
                AttrData::Location(_) => "loc",
                AttrData::Distinct { inner, .. } if *inner != Attr::UNIT => "distinct",
                AttrData::Dialect { def, .. } => return def.alias?(attr, cx),
                _ => return None,
            },
        };
        Some(builtin.into())
    }
}

impl Printer<'_> {
    pub(super) fn is_searching(&self) -> bool {
        self.aliases.search.is_some()
    }

    /// Prints the item's alias, if it has one. While searching, notes the item and claims to have.
    pub(super) fn alias(&mut self, item: Item) -> bool {
        if self.is_searching() {
            self.meet(item, false);
            return true;
        }
        self.aliases.names.get(&item).map(|name| self.out.push_str(name)).is_some()
    }

    fn search(&mut self) -> &mut Search {
        self.aliases.search.as_mut().expect("the printer is searching")
    }

    /// Most ops are like an earlier one in all that could have an alias.
    pub(super) fn may_have_new_aliases(&mut self, op: Op) -> bool {
        let ir = self.ir;
        let is_plain = op.regions(ir).is_empty() && op.successor_count(ir) == 0;
        !is_plain || Outline::of(ir, op).is_none_or(|outline| self.search().searched.insert(outline))
    }

    /// Notes an item that an op has. The alias of an op's location may be defined after its use.
    pub(super) fn meet(&mut self, item: Item, is_op_location: bool) {
        let (is_helper, search) = (self.is_helper, self.search());
        if !is_helper {
            let outer = search.in_op_location;
            search.in_op_location |= is_op_location;
            crate::with_stack(|| self.visit(item));
            self.search().in_op_location = outer;
        } else if search.has_met.insert((item, is_op_location)) {
            search.met.push((item, is_op_location));
        }
    }

    fn visit(&mut self, item: Item) {
        let (cx, search) = (self.ir, self.search());
        let (next, parent, deferred) = (search.found.len(), search.parent, search.in_op_location);
        let index = *search.positions.entry(item).or_insert(next);
        if index == next {
            let stem = item.stem(cx);
            search.found.push(Found { item, depth: stem.is_some().into(), stem, deferred, children: Vec::new() });
            search.parent = Some(index);
            self.in_full(item);
            self.search().parent = parent;
        }
        let found = &mut self.search().found;
        if !deferred && found[index].deferred {
            let mut pending = vec![index];
            while let Some(needed) = pending.pop() {
                if std::mem::take(&mut found[needed].deferred) {
                    pending.extend(&found[needed].children);
                }
            }
        }
        if let Some(parent) = parent.filter(|_| found[index].depth > 0) {
            found[parent].depth = found[parent].depth.max(found[index].depth + 1);
            found[parent].children.push(index);
        }
    }

    fn in_full(&mut self, item: Item) {
        match item {
            Item::Type(ty) => self.type_in_full(ty),
            Item::Attr(attr) => self.attr_in_full(attr, super::attrs::TypeSuffix::Always),
        }
    }

    pub(super) fn find_aliases(&mut self) {
        self.aliases.search = Some(Box::default());
        self.operation(self.ir.root());
        self.out.clear();
        self.distinct_numbers.clear();
        let mut found = self.aliases.search.take().unwrap_or_default().found;
        found.retain(|found| found.stem.is_some());
        found.sort_by_cached_key(|found| (found.depth, matches!(found.item, Item::Attr(_)), found.stem.clone()));
        let mut counts = HashMap::<String, usize>::default();
        for Found { item, stem, deferred, .. } in found {
            let (hint, mut stem) = (stem.unwrap_or_default(), String::new());
            super::names::push_sanitized(&mut stem, 0, &hint);
            let count = counts.entry(stem.clone()).and_modify(|count| *count += 1).or_default();
            let mut name = format!("{}{stem}", if matches!(item, Item::Type(_)) { '!' } else { '#' });
            if *count > 0 {
                let separator = if stem.ends_with(|last: char| last.is_ascii_digit()) { "_" } else { "" };
                name = format!("{name}{separator}{count}");
            }
            Arc::make_mut(&mut self.aliases.names).insert(item, name);
            self.aliases.defined.push((item, deferred));
        }
    }

    pub(super) fn alias_definitions(&mut self, deferred: bool) {
        for (item, _) in self.aliases.defined.clone().into_iter().filter(|definition| definition.1 == deferred) {
            self.alias(item);
            self.text(" = ");
            self.in_full(item);
            self.text("\n");
        }
    }
}
