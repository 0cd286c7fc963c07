//! Making ops at a place in a body.

use crate::dialect::{Folded, Folder, Traits};
use crate::{Attr, Block, Body, Context, Loc, Mapping, Op, OpState, Point, Region, Type, Value, Values};
use std::ops::{Deref, DerefMut};

/// Puts new ops at a point, with a location. Each op's `build` function takes one.
///
/// It dereferences to its [`Body`], and that to the [`Context`], so it serves wherever those are asked for.
pub struct Builder<'a> {
    /// The context again, for borrowing a shape or a name while the body changes.
    pub cx: &'a Context,
    pub point: Point,
    pub loc: Loc,
    ir: &'a mut Body,
}

impl<'a> Builder<'a> {
    pub fn new(cx: &'a Context, ir: &'a mut Body, point: Point, loc: Loc) -> Self {
        Self { cx, point, loc, ir }
    }

    /// A builder of ops before `op`, at its location.
    pub fn before(cx: &'a Context, ir: &'a mut Body, op: Op) -> Self {
        let loc = op.loc(ir);
        Self::new(cx, ir, Point::Before(op), loc)
    }

    /// A builder for another point, leaving this one where it is.
    pub fn at(&mut self, point: Point) -> Builder<'_> {
        Builder::new(self.cx, self.ir, point, self.loc)
    }

    /// Goes on before `op`, at its location.
    pub fn move_before(&mut self, op: Op) {
        (self.point, self.loc) = (Point::Before(op), op.loc(self.ir));
    }

    /// Appends a block to `region`, and returns a builder for it with its arguments.
    pub fn in_new_block(&mut self, region: Region, types: &[Type]) -> (Builder<'_>, Values) {
        let block = region.add_block(self.ir, types, self.loc);
        let arguments = block.arguments(self.ir);
        (self.at(Point::End(block)), arguments)
    }

    pub fn block(&self) -> Block {
        self.point.block(self.ir)
    }

    /// Makes an op with exactly the result types of `state`.
    pub fn create(&mut self, mut state: OpState) -> Op {
        if !state.def.has(Traits::OwnsBody) {
            while state.regions.len() < state.def.regions.iter().filter(|region| !region.variadic).count() {
                state.regions.push(Region::create(self.ir));
            }
        }
        let op = self.ir.create(&state);
        op.move_to(self.ir, self.point);
        op
    }

    /// Makes an op whose result types follow from its operands and attributes.
    ///
    /// # Panics
    /// If they do not, which is a fault of the caller's.
    pub fn create_inferred(&mut self, state: OpState) -> Op {
        let op = self.create(state);
        match op.infer_result_types(self.ir) {
            Ok(types) => self.ir.add_results(op, &types),
            Err(error) => panic!("cannot build '{}': it {}", op.name(self.ir), error.message()),
        }
        op
    }

    /// Puts a function, a module or the like here, and returns its stub.
    pub fn insert_body(&mut self, body: Body) -> Op {
        let stub = self.ir.adopt(body);
        stub.move_to(self.ir, self.point);
        stub
    }

    /// Copies an op of this body.
    pub fn copy(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        self.ir.copy_op(None, op, self.point, mapping)
    }

    /// Copies a block's ops but its terminator, with `arguments` for its own, and returns what the terminator takes.
    pub fn copy_block_body(&mut self, block: Block, arguments: &[Value]) -> Values {
        let mut mapping = Mapping::new(&block.arguments(self.ir), arguments);
        for op in block.ops_without_terminator(self.ir) {
            self.copy(op, &mut mapping);
        }
        block.terminator(self.ir).map(|end| mapping.apply_all(end.operands(self.ir))).unwrap_or_default()
    }

    /// Makes the constant op with which the dialect of `like` spells `value`.
    pub fn constant_like(&mut self, like: Op, value: Attr, ty: Type) -> Option<Value> {
        like.def(self.ir).dialect.materialize?(self, value, ty)
    }

    /// Folds an op that has just been built for `value`, and returns the value to use in its place.
    pub fn fold(&mut self, value: Value) -> Value {
        let Some(op) = value.defining_op(self.ir).filter(|op| op.result_count(self.ir) == 1) else { return value };
        let folded = match op.fold(&mut Folder::new(self.cx, self.ir)) {
            Some(Folded::Value(other)) => Some(other),
            Some(Folded::Attr(attr)) => self.constant_like(op, attr, value.ty(self.ir)),
            _ => None,
        };
        let Some(folded) = folded.filter(|&folded| folded != value) else { return value };
        op.replace(self.ir, &[folded]);
        folded
    }
}

impl Deref for Builder<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.ir
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        self.ir
    }
}
