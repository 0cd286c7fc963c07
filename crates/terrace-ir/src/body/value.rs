//! Values and their lists of uses.

use super::*;
use crate::Types;
use crate::dialect::OpView;

/// What defines a value, and the value's position there.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum ValueDef {
    Result(Op, usize),
    Argument(Block, usize),
}

impl Value {
    #[inline]
    pub fn ty(self, ir: &Body) -> Type {
        ir.values[self.id()].ty
    }

    /// The result that comes `distance` after this one.
    pub(crate) fn later(self, distance: usize) -> Value {
        Value::new(self.id() + distance)
    }

    pub fn set_type(self, ir: &mut Body, ty: Type) {
        ir.values[self.id()].ty = ty;
        if let Some(op) = self.defining_op(ir) {
            ir.note(Change::Modified(op));
        }
    }

    pub fn def(self, ir: &Body) -> ValueDef {
        match ir.values[self.id()].owner {
            Owner::Op(op) => ValueDef::Result(op, self.id() - op.record(ir).results.start as usize),
            Owner::Block(block) => {
                // Arguments are mostly made in order, and then their handles are sorted.
                let arguments = &ir.blocks[block.id()].arguments;
                let sorted = arguments.binary_search_by_key(&self.id(), |argument| argument.0.id()).ok();
                let index = sorted.or_else(|| arguments.iter().position(|argument| argument.0 == self));
                ValueDef::Argument(block, index.expect("a block lists its arguments"))
            }
            Owner::Label(_) | Owner::Nobody => panic!("use of a value that was removed"),
        }
    }

    /// Whether what defined this value was erased.
    #[inline]
    pub fn is_erased(self, ir: &Body) -> bool {
        ir.values[self.id()].owner == Owner::Nobody
    }

    #[inline]
    pub fn defining_op(self, ir: &Body) -> Option<Op> {
        match ir.values[self.id()].owner {
            Owner::Op(op) => Some(op),
            _ => None,
        }
    }

    #[inline]
    pub fn defined_by<V: OpView>(self, ir: &Body) -> Option<V> {
        self.defining_op(ir)?.cast(ir)
    }

    /// The block that holds the defining op, or has this argument.
    #[inline]
    pub fn block(self, ir: &Body) -> Option<Block> {
        match ir.values[self.id()].owner {
            Owner::Op(op) => op.block(ir),
            Owner::Block(block) => Some(block),
            Owner::Label(_) | Owner::Nobody => None,
        }
    }

    /// Whether the value is defined in one of `op`'s regions, at any depth.
    pub fn is_defined_inside(self, ir: &Body, op: Op) -> bool {
        self.block(ir).and_then(|block| block.parent(ir)).is_some_and(|parent| op.contains(ir, parent))
    }

    pub fn loc(self, ir: &Body) -> Loc {
        match self.def(ir) {
            ValueDef::Result(op, _) => op.loc(ir),
            ValueDef::Argument(block, index) => ir.blocks[block.id()].arguments[index].1,
        }
    }

    /// The value, if a constant op defines it.
    #[inline]
    pub fn constant(self, ir: &Body) -> Option<Attr> {
        self.defining_op(ir)?.constant_value(ir)?.as_value_of(ir, self.ty(ir))
    }

    /// The value, if it is a constant integer or index that fits. See [`Attr::as_i64`].
    #[inline]
    pub fn constant_i64(self, ir: &Body) -> Option<i64> {
        self.constant(ir)?.as_i64(ir)
    }

    /// The newest use comes first.
    pub fn uses(self, ir: &Body) -> impl Iterator<Item = Use> {
        std::iter::successors(ir.values[self.id()].first_use, |at| ir.uses[at.id()].next)
    }

    /// An op comes once for each of its uses.
    pub fn users(self, ir: &Body) -> impl Iterator<Item = Op> {
        self.uses(ir).map(|at| at.user(ir))
    }

    #[inline]
    pub fn is_unused(self, ir: &Body) -> bool {
        ir.values[self.id()].first_use.is_none()
    }

    /// The value's use, if it has exactly one.
    #[inline]
    pub fn single_use(self, ir: &Body) -> Option<Use> {
        ir.values[self.id()].first_use.filter(|first| ir.uses[first.id()].next.is_none())
    }

    pub fn replace_uses(self, ir: &mut Body, new: Value) {
        while let Some(at) = ir.values[self.id()].first_use.filter(|_| new != self) {
            at.set(ir, new);
        }
    }

    pub fn replace_uses_if(self, ir: &mut Body, new: Value, mut chosen: impl FnMut(&Body, Use) -> bool) {
        let uses: Vec<Use> = self.uses(ir).filter(|&at| chosen(ir, at)).collect();
        for at in uses {
            at.set(ir, new);
        }
    }
}

impl Use {
    #[inline]
    pub fn user(self, ir: &Body) -> Op {
        ir.uses[self.id()].user
    }

    #[inline]
    pub fn value(self, ir: &Body) -> Value {
        ir.operands[self.id()]
    }

    /// Which of its user's operands this is.
    #[inline]
    pub fn index(self, ir: &Body) -> usize {
        self.id() - self.user(ir).record(ir).operands.start as usize
    }

    pub fn set(self, ir: &mut Body, value: Value) {
        ir.note(Change::Modified(self.user(ir)));
        ir.unlink_use(self);
        ir.operands[self.id()] = value;
        ir.link_use(self);
    }
}

impl Body {
    pub fn types_of(&self, values: &[Value]) -> Types {
        listed(values.len(), |index| values[index].ty(self))
    }

    pub(super) fn new_value(&mut self, ty: Type, owner: Owner) -> Value {
        self.values.push(ValueRecord { ty, owner, first_use: None });
        Value::new(self.values.len() - 1)
    }

    /// A value to use until the real one is defined.
    pub(crate) fn placeholder(&mut self, ty: Type) -> Value {
        self.new_value(ty, Owner::Nobody)
    }

    /// Appends uses of `operands` and then of the labels of `successors`, and returns where the former lie.
    pub(super) fn add_uses(&mut self, user: Op, operands: &[Value], successors: &[Block]) -> Span {
        let start = self.operands.len();
        operands.iter().for_each(|&operand| self.add_use(user, operand));
        successors.iter().for_each(|block| self.add_use(user, self.blocks[block.id()].label));
        Span::new(start, operands.len())
    }

    #[inline]
    fn add_use(&mut self, user: Op, value: Value) {
        self.operands.push(value);
        self.uses.push(UseRecord { user, previous: None, next: None });
        self.link_use(Use::new(self.uses.len() - 1));
    }

    pub(super) fn drop_uses(&mut self, user: Op) {
        let operands = user.record(self).operands.range();
        for index in operands.start..operands.end + user.successor_count(self) {
            self.unlink_use(Use::new(index));
        }
    }

    #[inline]
    fn link_use(&mut self, at: Use) {
        let next = self.values[self.operands[at.id()].id()].first_use.replace(at);
        let record = &mut self.uses[at.id()];
        (record.previous, record.next) = (None, next);
        if let Some(next) = next {
            self.uses[next.id()].previous = Some(at);
        }
    }

    fn unlink_use(&mut self, at: Use) {
        let (UseRecord { previous, next, .. }, value) = (self.uses[at.id()], self.operands[at.id()]);
        match previous {
            Some(previous) => self.uses[previous.id()].next = next,
            None => self.values[value.id()].first_use = next,
        }
        if let Some(next) = next {
            self.uses[next.id()].previous = previous;
        }
        self.note(Change::Released(value));
    }
}
