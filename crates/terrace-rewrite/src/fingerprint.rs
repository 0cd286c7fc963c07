//! Keys that are equal when two pieces of IR do the same thing.

use foldhash::fast::FixedState;
use smallvec::SmallVec;
use std::hash::{BuildHasher, Hash, Hasher};
use terrace_ir::dialect::{OpDef, Traits};
use terrace_ir::{Attr, Block, Body, HashMap, Op, Type, Use, Value};

/// What most ops need at most.
const TOKENS_OF_AN_OP: usize = 6;

#[derive(Clone, PartialEq, Eq, Hash, Default)]
pub(crate) struct Fingerprint(SmallVec<[Token; TOKENS_OF_AN_OP]>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Token {
    Kind(&'static OpDef),
    Attr(Option<Attr>),
    Type(Type),
    Count(usize),
    /// A value from outside, by its id.
    Outer(usize),
    /// A value from inside, by the order of definition.
    Inner(usize),
    /// Any value from outside that has this type.
    Open(Type),
    Successor(Block),
    /// A body of its own equals nothing else.
    Stub(Op),
}

/// A number that is equal for ops which [`compute_the_same`], and have an equal `salt`.
pub(crate) fn hash_of(ir: &Body, op: Op, salt: impl Hash) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    (op.def(ir), op.discardable_dict(ir), op.result(ir, 0).ty(ir), salt).hash(&mut hasher);
    op.slots(ir).iter().for_each(|slot| slot.hash(&mut hasher));
    // A sum does not depend on the order of the operands.
    let operands = op.operands(ir).iter().map(|operand| FixedState::default().hash_one(operand));
    match op.has(ir, Traits::Commutative) {
        true => hasher.write_u64(operands.fold(0, u64::wrapping_add)),
        false => op.operands(ir).iter().for_each(|operand| operand.hash(&mut hasher)),
    }
    if !op.regions(ir).is_empty() {
        Fingerprint::of_op(ir, op).hash(&mut hasher);
    }
    hasher.finish()
}

pub(crate) fn compute_the_same(ir: &Body, a: Op, b: Op) -> bool {
    Fingerprint::of_op(ir, a) == Fingerprint::of_op(ir, b)
}

impl Fingerprint {
    fn of_op(ir: &Body, op: Op) -> Self {
        let mut writer = Writer::default();
        if !op.regions(ir).is_empty() {
            let count = op.walk(ir).count();
            writer.key.0.reserve(TOKENS_OF_AN_OP * count);
            writer.inner.reserve(count);
        }
        writer.op(ir, op);
        if !op.regions(ir).is_empty() {
            op.walk(ir).skip(1).for_each(|inner| writer.nested_op(ir, inner));
        }
        writer.key
    }

    /// Leaves open which values the block takes from outside, and returns those uses.
    pub fn of_block(ir: &Body, block: Block) -> (Self, Vec<Use>) {
        let mut writer = Writer { open: Some(Vec::new()), ..Writer::default() };
        writer.block_header(ir, block);
        block.ops(ir).flat_map(|op| op.walk(ir)).for_each(|op| writer.nested_op(ir, op));
        (writer.key, writer.open.unwrap_or_default())
    }
}

#[derive(Default)]
struct Writer {
    key: Fingerprint,
    inner: HashMap<Value, usize>,
    open: Option<Vec<Use>>,
}

impl Writer {
    fn op(&mut self, ir: &Body, op: Op) {
        let tokens = &mut self.key.0;
        tokens.push(if op.nested(ir).is_some() { Token::Stub(op) } else { Token::Kind(op.def(ir)) });
        op.slots(ir).iter().for_each(|&slot| tokens.push(Token::Attr(slot)));
        tokens.push(Token::Attr(op.discardable_dict(ir)));
        let first_operand = tokens.len();
        for (index, operand) in op.operands(ir).iter().enumerate() {
            tokens.push(match (self.inner.get(operand), &mut self.open) {
                (Some(&number), _) => Token::Inner(number),
                (None, None) => Token::Outer(operand.id()),
                (None, Some(open)) => {
                    open.push(op.operand_use(ir, index));
                    Token::Open(operand.ty(ir))
                }
            });
        }
        if op.has(ir, Traits::Commutative) && self.open.is_none() {
            tokens[first_operand..].sort_unstable_by_key(|token| match *token {
                Token::Inner(number) => (0, number),
                Token::Outer(id) => (1, id),
                _ => (2, 0),
            });
        }
        op.result_types(ir).iter().for_each(|&ty| tokens.push(Token::Type(ty)));
        op.successors(ir).iter().for_each(|&block| tokens.push(Token::Successor(block)));
        for region in op.regions(ir) {
            self.key.0.push(Token::Count(region.blocks(ir).count()));
            region.blocks(ir).for_each(|block| self.block_header(ir, block));
        }
    }

    fn nested_op(&mut self, ir: &Body, op: Op) {
        self.op(ir, op);
        self.define(&op.results(ir));
    }

    fn block_header(&mut self, ir: &Body, block: Block) {
        self.key.0.push(Token::Count(block.ops(ir).count()));
        self.key.0.extend(block.argument_types(ir).into_iter().map(Token::Type));
        self.define(&block.arguments(ir));
    }

    fn define(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| _ = self.inner.insert(value, self.inner.len()));
    }
}
