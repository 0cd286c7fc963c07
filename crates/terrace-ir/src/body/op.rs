//! Reading an op.

use super::*;
use crate::dialect::{Interface, OpView, STUB, Traits, UNREGISTERED};
use crate::{Diagnostic, NamedAttr, Types};

impl Op {
    #[inline]
    pub(super) fn record(self, ir: &Body) -> &OpRecord {
        let record = &ir.ops[self.id()];
        assert!(record.def.is_some(), "use of an erased op");
        record
    }

    #[inline]
    pub(super) fn extra(self, ir: &Body) -> Option<&ExtraRecord> {
        self.record(ir).extra.map(|extra| &ir.extras[extra.id()])
    }

    pub(super) fn extra_mut(self, ir: &mut Body) -> &mut ExtraRecord {
        let extra = *ir.ops[self.id()].extra.get_or_insert_with(|| {
            ir.extras.push(ExtraRecord::default());
            Extra::new(ir.extras.len() - 1)
        });
        &mut ir.extras[extra.id()]
    }

    #[inline]
    pub fn is_erased(self, ir: &Body) -> bool {
        ir.ops[self.id()].def.is_none()
    }

    /// The body of a module, a function or the like, if this is its stub.
    #[inline]
    pub fn nested(self, ir: &Body) -> Option<&Body> {
        self.extra(ir)?.nested.as_deref()
    }

    pub fn nested_mut(self, ir: &mut Body) -> Option<&mut Body> {
        let extra = self.record(ir).extra?;
        ir.extras[extra.id()].nested.as_deref_mut()
    }

    /// The body that holds this op's regions and attributes, and the op's handle there.
    #[inline]
    pub fn home(self, ir: &Body) -> (&Body, Op) {
        match ir.ops[self.id()].def == Some(&STUB) {
            true => self.nested_home(ir),
            false => (ir, self),
        }
    }

    #[inline(never)]
    fn nested_home(self, ir: &Body) -> (&Body, Op) {
        self.nested(ir).map_or((ir, self), |nested| (nested, nested.root()))
    }

    pub fn home_mut(self, ir: &mut Body) -> (&mut Body, Op) {
        match self.nested(ir).map(Body::root) {
            Some(root) => (self.nested_mut(ir).expect("the op is a stub"), root),
            None => (ir, self),
        }
    }

    #[inline]
    pub fn def(self, ir: &Body) -> &'static OpDef {
        match ir.ops[self.id()].def.expect("use of an erased op") {
            def if def == &STUB => self.nested_def(ir),
            def => def,
        }
    }

    #[inline(never)]
    fn nested_def(self, ir: &Body) -> &'static OpDef {
        let (home, root) = self.home(ir);
        root.def(home)
    }

    /// Such as `arith.addi`.
    pub fn name(self, ir: &Body) -> &str {
        if self.is_registered(ir) {
            return self.def(ir).name;
        }
        self.slots(ir)[0].and_then(|name| name.as_str(ir)).unwrap_or_default()
    }

    /// Whether the op is of a known dialect.
    #[inline]
    pub fn is_registered(self, ir: &Body) -> bool {
        self.def(ir) != &UNREGISTERED
    }

    #[inline]
    pub fn has(self, ir: &Body, traits: Traits) -> bool {
        self.def(ir).has(traits)
    }

    #[inline]
    pub fn is<V: OpView>(self, ir: &Body) -> bool {
        self.def(ir) == V::def()
    }

    #[inline]
    pub fn cast<V: OpView>(self, ir: &Body) -> Option<V> {
        self.is::<V>(ir).then(|| V::wrap(self))
    }

    /// The op's implementation of a trait, as in `op.interface::<dyn Loop>(ir)`.
    pub fn interface<I: Interface + ?Sized>(self, ir: &Body) -> Option<Box<I>> {
        let def = self.def(ir);
        crate::dialect::implementation(def, def.extensions, self)
    }

    #[inline]
    pub fn loc(self, ir: &Body) -> Loc {
        let (home, op) = self.home(ir);
        op.record(home).loc
    }

    /// An error at this op, which names it.
    pub fn error(self, ir: &Body, message: impl Into<String>) -> Diagnostic {
        self.blame(ir, Diagnostic::new(message))
    }

    /// Places an error at this op and names the op, unless the error has a place.
    pub fn blame(self, ir: &Body, error: Diagnostic) -> Diagnostic {
        if error.loc() != Loc::UNKNOWN {
            return error;
        }
        error.about(&format!("'{}'", self.name(ir))).at(self.loc(ir))
    }

    #[inline]
    pub fn operands(self, ir: &Body) -> &[Value] {
        &ir.operands[self.record(ir).operands.range()]
    }

    #[inline]
    pub fn operand(self, ir: &Body, index: usize) -> Value {
        self.operands(ir)[index]
    }

    /// The use that is operand number `index`.
    pub fn operand_use(self, ir: &Body, index: usize) -> Use {
        Use::new(self.record(ir).operands.range().nth(index).expect("the op has that operand"))
    }

    #[inline]
    pub fn operand_types(self, ir: &Body) -> Types {
        ir.types_of(self.operands(ir))
    }

    #[inline]
    pub fn result_count(self, ir: &Body) -> usize {
        self.record(ir).results.len as usize
    }

    #[inline]
    pub fn results(self, ir: &Body) -> Values {
        let Span { start, len } = self.record(ir).results;
        listed(len as usize, |index| Value::new(start as usize + index))
    }

    #[inline]
    pub fn result(self, ir: &Body, index: usize) -> Value {
        Value::new(self.record(ir).results.range().nth(index).expect("the op has that result"))
    }

    #[inline]
    pub fn result_types(self, ir: &Body) -> Types {
        let results = &ir.values[self.record(ir).results.range()];
        listed(results.len(), |index| results[index].ty)
    }

    #[inline]
    pub fn is_unused(self, ir: &Body) -> bool {
        ir.values[self.record(ir).results.range()].iter().all(|value| value.first_use.is_none())
    }

    /// None for a stub: see [`Op::home`].
    #[inline]
    pub fn regions(self, ir: &Body) -> &[Region] {
        self.extra(ir).map_or(&[], |extra| &extra.regions)
    }

    #[inline]
    pub fn region(self, ir: &Body, index: usize) -> Region {
        self.regions(ir)[index]
    }

    #[inline]
    pub fn successor_count(self, ir: &Body) -> usize {
        self.extra(ir).map_or(0, |extra| extra.successor_count as usize)
    }

    pub fn successors(self, ir: &Body) -> SmallVec<[Block; 2]> {
        let labels = &ir.operands[self.record(ir).operands.range().end..][..self.successor_count(ir)];
        listed(labels.len(), |index| match ir.values[labels[index].id()].owner {
            Owner::Label(block) => block,
            _ => unreachable!("only labels follow an op's operands"),
        })
    }

    /// The inherent attributes, in the order of their declaration.
    #[inline]
    pub fn slots(self, ir: &Body) -> &[Option<Attr>] {
        let (home, op) = self.home(ir);
        let record = op.record(home);
        &home.slots[record.first_slot as usize..][..record.def.map_or(0, |def| def.attrs.len())]
    }

    #[inline]
    pub fn discardable_dict(self, ir: &Body) -> Option<Attr> {
        let (home, op) = self.home(ir);
        op.record(home).discardable
    }

    /// The attributes that the op does not declare, sorted by name.
    pub fn discardable_attrs(self, ir: &Body) -> &[NamedAttr] {
        self.discardable_dict(ir).and_then(|dict| dict.as_dict(ir)).unwrap_or_default()
    }

    /// An attribute by name, inherent or not.
    pub fn attr(self, ir: &Body, name: &str) -> Option<Attr> {
        match self.def(ir).slot_named(name) {
            Some(slot) => self.slots(ir)[slot],
            None => self.discardable_dict(ir)?.entry(ir, name),
        }
    }

    /// The inherent attributes that are present, with their names.
    pub fn inherent_attrs(self, ir: &Body) -> impl Iterator<Item = (&'static str, Attr)> {
        let fields = if self.is_registered(ir) { self.def(ir).attrs } else { &[] };
        fields.iter().zip(self.slots(ir)).filter_map(|(field, slot)| Some((field.name, (*slot)?)))
    }

    /// `None` for a body's root, and for an op that was taken out of its block.
    #[inline]
    pub fn block(self, ir: &Body) -> Option<Block> {
        self.record(ir).block
    }

    #[inline]
    pub fn parent_region(self, ir: &Body) -> Option<Region> {
        self.block(ir)?.region(ir)
    }

    #[inline]
    pub fn parent(self, ir: &Body) -> Option<Op> {
        self.parent_region(ir)?.parent(ir)
    }

    /// This op, its parent, and so on up to the body's root.
    pub fn ancestors(self, ir: &Body) -> impl Iterator<Item = Op> {
        std::iter::successors(Some(self), |op| op.parent(ir))
    }

    /// The nearest op of kind `V` around this one.
    pub fn enclosing<V: OpView>(self, ir: &Body) -> Option<V> {
        self.ancestors(ir).skip(1).find_map(|op| op.cast(ir))
    }

    /// Whether `other` is this op or lies inside it.
    pub fn contains(self, ir: &Body, other: Op) -> bool {
        other.ancestors(ir).any(|op| op == self)
    }

    #[inline]
    pub fn previous(self, ir: &Body) -> Option<Op> {
        self.record(ir).previous
    }

    #[inline]
    pub fn next(self, ir: &Body) -> Option<Op> {
        self.record(ir).next
    }

    /// Compares two ops of one block, in constant time.
    #[inline]
    pub fn is_before(self, ir: &Body, other: Op) -> bool {
        self.record(ir).order < other.record(ir).order
    }
}
