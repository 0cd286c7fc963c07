//! Named ops, and the references to them.

use crate::dialect::{Field, OpDef, OpView, Traits};
use crate::kind::Kind;
use crate::{Attr, AttrData, Body, Context, Loc, Name, Op};
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// A snapshot of a symbol table. It borrows nothing, so the bodies of the symbols can change while it is read.
#[derive(Clone, Default)]
pub struct Symbols {
    by_name: Arc<HashMap<Name, Symbol>>,
    table_attrs: Option<Attr>,
    /// Those of the tables around it, the nearest first.
    outer_attrs: Arc<[Attr]>,
}

/// What can be known of a symbol from outside its body.
pub struct Symbol {
    /// The op, or its stub, in the body of the table.
    pub op: Op,
    pub def: &'static OpDef,
    pub loc: Loc,
    /// Whether it has regions and they are empty.
    pub is_declaration: bool,
    slots: Box<[Option<Attr>]>,
    discardable: Option<Attr>,
    /// The symbols inside, if it is a table too.
    nested: Option<Symbols>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Visibility {
    Public,
    Private,
    Nested,
}

impl Symbols {
    /// The symbols directly inside `table`. Of two with one name, the first counts.
    pub fn of(ir: &Body, table: Op) -> Self {
        let (ir, table) = table.home(ir);
        let mut symbols = HashMap::default();
        for op in table.regions(ir).iter().flat_map(|region| region.ops(ir)) {
            if let Some(name) = op.symbol_name(ir) {
                symbols.entry(name).or_insert_with(|| Symbol::of(ir, op));
            }
        }
        Self { by_name: Arc::new(symbols), table_attrs: table.discardable_dict(ir), outer_attrs: Arc::default() }
    }

    /// A discardable attribute of the table itself.
    pub fn table_attr(&self, cx: &Context, name: &str) -> Option<Attr> {
        self.table_attrs?.entry(cx, name)
    }

    /// A discardable attribute of the table, or else of the nearest table around it that has one of this name.
    pub fn inherited_attr(&self, cx: &Context, name: &str) -> Option<Attr> {
        self.table_attrs.iter().chain(&*self.outer_attrs).find_map(|attrs| attrs.entry(cx, name))
    }

    pub fn get(&self, name: Name) -> Option<&Symbol> {
        self.by_name.get(&name)
    }

    /// The symbol that a reference such as `@module::@function` names.
    pub fn resolve(&self, cx: &Context, reference: Attr) -> Option<&Symbol> {
        let (first, rest) = reference.as_symbol_ref(cx)?.split_first()?;
        rest.iter().try_fold(self.get(*first)?, |outer, &name| outer.nested.as_ref()?.get(name))
    }

    /// The symbols that the ops inside `op` see, where `op` itself sees these.
    pub fn inside(&self, ir: &Body, op: Op) -> Symbols {
        if !op.has(ir, Traits::SymbolTable) {
            return self.clone();
        }
        Self { outer_attrs: self.table_attrs.iter().chain(&*self.outer_attrs).copied().collect(), ..Self::of(ir, op) }
    }
}

impl Symbol {
    fn of(ir: &Body, op: Op) -> Self {
        Self {
            op,
            def: op.def(ir),
            loc: op.loc(ir),
            is_declaration: op.is_declaration(ir),
            slots: op.slots(ir).into(),
            discardable: op.discardable_dict(ir),
            nested: op.has(ir, Traits::SymbolTable).then(|| crate::with_stack(|| Symbols::of(ir, op))),
        }
    }

    pub fn is<V: OpView>(&self) -> bool {
        self.def == V::def()
    }

    /// An attribute by name, inherent or not.
    pub fn attr(&self, cx: &Context, name: &str) -> Option<Attr> {
        self.def.slot_named(name).map_or_else(|| self.discardable?.entry(cx, name), |slot| self.slots[slot])
    }

    /// The value of an inherent attribute. The symbol may not have been verified yet, so even a required one can be `None`.
    pub fn value_of<'a, K: Kind>(&self, cx: &'a Context, field: Field) -> Option<K::Value<'a>> {
        K::read(cx, self.def.attrs[field.index()].or_default(cx, self.slots[field.index()])?)
    }
}

impl Op {
    pub fn symbol_name(self, ir: &Body) -> Option<Name> {
        self.attr(ir, "sym_name")?.as_name(ir)
    }

    pub fn visibility(self, ir: &Body) -> Visibility {
        match self.attr(ir, "sym_visibility").and_then(|visibility| visibility.as_str(ir)) {
            Some("private") => Visibility::Private,
            Some("nested") => Visibility::Nested,
            _ => Visibility::Public,
        }
    }

    pub fn set_visibility(self, ir: &mut Body, visibility: Visibility) {
        let attr = match visibility {
            Visibility::Public => None,
            Visibility::Private => Some(Attr::string(ir, "private")),
            Visibility::Nested => Some(Attr::string(ir, "nested")),
        };
        self.set_attr(ir, "sym_visibility", attr);
    }

    /// Whether the op has regions and they are all empty, like a function without a body.
    pub fn is_declaration(self, ir: &Body) -> bool {
        let (ir, op) = self.home(ir);
        !op.regions(ir).is_empty() && op.regions(ir).iter().all(|region| region.is_empty(ir))
    }

    /// The references to symbols in this op's attributes, at any depth.
    pub fn symbol_refs(self, ir: &Body) -> Vec<Attr> {
        let mut pending: Vec<Attr> =
            self.slots(ir).iter().flatten().copied().chain(self.discardable_dict(ir)).collect();
        let (mut found, mut seen) = (Vec::new(), HashSet::default());
        while let Some(attr) = pending.pop() {
            match attr.data(ir) {
                AttrData::SymbolRef(_) => found.push(attr),
                _ => pending.extend(attr.children(ir).into_iter().filter(|&child| seen.insert(child))),
            }
        }
        found
    }
}
