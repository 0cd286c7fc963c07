//! What a conversion's patterns work through.

use super::reconcile_casts;
use crate::Rewriter;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use terrace_ir::builtin::UnrealizedConversionCast;
use terrace_ir::{
    Block, Builder, Change, Context, HashMap, Loc, Op, Point, Region, Result, Type, Types, Use, Value, Values, error,
};

/// Says which type stands for which in the target dialects. `()` keeps every type.
pub trait TypeConverter {
    /// An error says why the type has no counterpart. It is asked once for each type that has one.
    fn convert(&self, _cx: &Context, ty: Type) -> Result<Type> {
        Ok(ty)
    }

    /// Builds a value of the converted type `ty` for a pattern, from one that was not converted. With `None`, a
    /// `builtin.unrealized_conversion_cast` stays.
    fn to_target(&self, _b: &mut Builder, _value: Value, _ty: Type) -> Option<Value> {
        None
    }

    /// Builds a value of the original type `ty` for a user that was not converted, from its replacement. With `None`, a
    /// `builtin.unrealized_conversion_cast` stays.
    fn to_source(&self, _b: &mut Builder, _value: Value, _ty: Type) -> Option<Value> {
        None
    }
}

impl TypeConverter for () {}

/// A [`Rewriter`] that knows what each value and type has become.
///
/// An op's own accessors still give its original operands, with their original types; [`Converter::operand`] gives the
/// converted ones.
pub struct Converter<'a, S = ()> {
    pub state: &'a mut S,
    rw: Rewriter<'a>,
    types: RefCell<HashMap<Type, Type>>,
    /// By the id of the value that is replaced.
    replacements: Table<Option<Replacement>>,
    /// The values that have lost their definitions, in order.
    retired: Vec<(Value, Loc)>,
    /// The ops to erase at the end, and those to erase once the pattern returns.
    doomed: Vec<Op>,
    finished: Vec<Op>,
    /// Those, and the casts made here: no pattern is tried on them.
    ignored: Table<bool>,
    /// Room for the journal, kept from one pattern to the next.
    changes: Vec<Change>,
    casts: Vec<(Op, Direction)>,
    cast_results: HashMap<(Value, Type), Value>,
}

#[derive(Clone, Copy)]
enum Direction {
    ToTarget,
    ToSource,
}

/// A use of the new value, so that it is followed if ordinary code replaces that value in turn.
#[derive(Clone, Copy)]
struct Replacement(Use);

pub(super) type Built = SmallVec<[Op; 8]>;

/// Something about each op or value, by its id.
struct Table<T>(Vec<T>);

impl<T: Copy + Default> Table<T> {
    fn get(&self, id: usize) -> T {
        self.0.get(id).copied().unwrap_or_default()
    }

    /// Returns what was there.
    fn set(&mut self, id: usize, entry: T) -> T {
        if id >= self.0.len() {
            self.0.resize(2 * id + 64, T::default());
        }
        std::mem::replace(&mut self.0[id], entry)
    }
}

impl<'a, S: TypeConverter> Converter<'a, S> {
    pub(super) fn new(rw: Rewriter<'a>, state: &'a mut S) -> Self {
        Self {
            state,
            rw,
            types: RefCell::default(),
            replacements: Table(Vec::new()),
            retired: Vec::new(),
            doomed: Vec::new(),
            finished: Vec::new(),
            ignored: Table(Vec::new()),
            changes: Vec::new(),
            casts: Vec::new(),
            cast_results: HashMap::default(),
        }
    }

    /// The type that stands for `ty`.
    pub fn ty(&self, ty: Type) -> Result<Type> {
        if let Some(&converted) = self.types.borrow().get(&ty) {
            return Ok(converted);
        }
        let converted = self.state.convert(self.cx, ty)?;
        self.types.borrow_mut().insert(ty, converted);
        Ok(converted)
    }

    pub fn types(&self, types: &[Type]) -> Result<Types> {
        let mut converted = Types::new();
        types.iter().try_for_each(|&ty| self.ty(ty).map(|ty| converted.push(ty))).map(|()| converted)
    }

    /// Whether the op's operands and results have types that stand for themselves.
    pub fn has_legal_types(&self, op: Op) -> bool {
        op.operand_types(self).into_iter().chain(op.result_types(self)).all(|ty| self.ty(ty).is_ok_and(|new| new == ty))
    }

    /// What `value` has become, cast to its converted type if it is not of that yet.
    pub fn operand(&mut self, value: Value) -> Value {
        let latest = self.latest(value);
        match self.ty(value.ty(self)) {
            Ok(ty) => self.cast(latest, ty, Direction::ToTarget, self.loc),
            Err(_) => latest,
        }
    }

    pub fn values(&mut self, values: &[Value]) -> Values {
        let mut converted = Values::new();
        values.iter().for_each(|&value| converted.push(self.operand(value)));
        converted
    }

    /// What all the operands of `op` have become.
    pub fn operands(&mut self, op: Op) -> Values {
        self.values(&Values::from_slice(op.operands(self)))
    }

    /// Has `values`, of any types, stand for the results of `op`, which goes when the conversion ends.
    pub fn replace(&mut self, op: Op, values: &[Value]) {
        assert_eq!(op.result_count(self), values.len(), "'{}' is replaced by one value a result", op.name(self));
        self.map(&op.results(self), values);
        self.erase(op);
    }

    /// Erases `op` when the conversion ends, by which time its users must be gone too.
    pub fn erase(&mut self, op: Op) {
        if !self.ignored.set(op.id(), true) {
            let loc = op.loc(self);
            self.retired.extend(op.results(&self.rw).into_iter().map(|result| (result, loc)));
            if op.result_count(self) == 0 { &mut self.finished } else { &mut self.doomed }.push(op);
        }
    }

    /// Gives the arguments of `block` their converted types.
    pub fn convert_block(&mut self, block: Block) -> Result<()> {
        let types = self.types(&block.argument_types(self))?;
        let types: Vec<Types> = types.into_iter().map(|ty| Types::from_slice(&[ty])).collect();
        self.split_arguments(block, &types, |_, _, parts| Ok(parts[0]))
    }

    /// Gives the arguments of all blocks of `region` their converted types.
    pub fn convert_region(&mut self, region: Region) -> Result<()> {
        let blocks: Vec<Block> = region.blocks(self).collect();
        blocks.iter().try_for_each(|block| self.types(&block.argument_types(self)).map(drop))?;
        blocks.into_iter().try_for_each(|block| self.convert_block(block))
    }

    /// Replaces each argument of `block` by any number of others, of the given types.
    ///
    /// For each one that changes and is used, `join` gets its old type and its parts, and builds at the start of the block
    /// the one value that stands for it.
    pub fn split_arguments(
        &mut self,
        block: Block,
        types: &[Types],
        mut join: impl FnMut(&mut Self, Type, &[Value]) -> Result<Value>,
    ) -> Result<()> {
        let old = block.arguments(self);
        if old.iter().zip(types).all(|(argument, new)| new[..] == [argument.ty(self)]) {
            return Ok(());
        }
        let (point, loc) = (self.point, self.loc);
        for (&argument, new) in old.iter().zip(types) {
            let (ty, argument_loc) = (argument.ty(self), argument.loc(self));
            let parts: Values = new.iter().map(|&ty| block.add_argument(self, ty, argument_loc)).collect();
            if !argument.is_unused(self) {
                (self.point, self.loc) = (Point::start(self, block), argument_loc);
                let joined = if new[..] == [ty] { parts[0] } else { join(self, ty, &parts)? };
                let stand_in = self.cast(joined, ty, Direction::ToSource, argument_loc);
                if let Some(cast) = stand_in.defining_op(self).filter(|_| stand_in != joined) {
                    self.replacements.set(stand_in.id(), Some(Replacement(cast.operand_use(&self.rw, 0))));
                }
                argument.replace_uses(self, stand_in);
            }
        }
        block.retain_arguments(self, |index| index >= old.len());
        (self.point, self.loc) = (point, loc);
        Ok(())
    }

    /// Notes the replacements as the operands of a cast without results.
    fn map(&mut self, old: &[Value], new: &[Value]) {
        let Some(op) = old.first().and_then(|value| value.defining_op(self)) else { return };
        let holder = *UnrealizedConversionCast::build(&mut self.rw.at(Point::Before(op)), &[], new);
        self.ignored.set(holder.id(), true);
        self.doomed.push(holder);
        for (index, &value) in old.iter().enumerate() {
            self.replacements.set(value.id(), Some(Replacement(holder.operand_use(&self.rw, index))));
        }
    }

    fn latest(&self, mut value: Value) -> Value {
        // In a graph region, replacements can form a circle.
        for _ in 1..self.value_capacity() {
            let Some(Replacement(next)) = self.replacements.get(value.id()) else { break };
            value = next.value(self);
        }
        value
    }

    /// `value` as a `ty`, through the one cast that follows its definition.
    fn cast(&mut self, value: Value, ty: Type, direction: Direction, loc: Loc) -> Value {
        if value.ty(self) == ty {
            return value;
        }
        if let Some(&result) = self.cast_results.get(&(value, ty)).filter(|result| !result.is_erased(self)) {
            return result;
        }
        let point = Point::after_def(self, value);
        let cast =
            *UnrealizedConversionCast::build(&mut Builder::new(self.cx, &mut self.rw, point, loc), &[ty], &[value]);
        let result = cast.result(self, 0);
        self.ignored.set(cast.id(), true);
        self.casts.push((cast, direction));
        self.cast_results.insert((value, ty), result);
        result
    }

    /// Whether the op is erased, is to be, or is the converter's own.
    pub(super) fn is_gone(&self, op: Op) -> bool {
        op.is_erased(self) || op.ancestors(self).any(|op| self.ignored.get(op.id()))
    }

    /// The ops whose ids are `first_new` or more, in the order in which they were made. It empties the journal.
    pub(super) fn built_since(&mut self, first_new: usize) -> Built {
        self.rw.drain_journal(&mut self.changes);
        let new = self.changes.iter().filter_map(|change| match *change {
            Change::Inserted(op) if op.id() >= first_new && !self.is_gone(op) => Some(op),
            _ => None,
        });
        let mut built = Built::new();
        new.for_each(|op| built.push(op));
        self.changes.clear();
        built.sort_unstable_by_key(|op| op.id());
        built.dedup();
        built
    }

    /// Ops without results need not wait for the end, and old terminators would hide the new ones.
    pub(super) fn erase_finished(&mut self) {
        erase_all(&mut self.rw, &mut self.finished);
    }

    /// Erases what a pattern built before it declined.
    pub(super) fn discard(&mut self, built: &[Op]) {
        for &op in built.iter().rev() {
            if !op.is_erased(self) {
                if op.is_unused(self) { op.erase(self) } else { self.erase(op) }
            }
        }
    }

    /// Erases the replaced ops, rewires their remaining users, and settles the casts.
    pub(super) fn finish(mut self) -> Result<()> {
        self.erase_finished();
        let retired: Vec<_> = self.retired.iter().map(|&(value, loc)| (value, self.latest(value), loc)).collect();
        erase_all(&mut self.rw, &mut self.doomed);
        let mut orphans = Vec::new();
        for (old, new, loc) in retired {
            if new.is_erased(&self) {
                orphans.push((old, loc));
            } else if !old.is_unused(&self) {
                let new = self.cast(new, old.ty(&self), Direction::ToSource, loc);
                old.replace_uses(&mut self, new);
            }
        }
        let casts: Vec<Op> = self.casts.iter().map(|cast| cast.0).filter(|cast| !cast.is_erased(&self)).collect();
        reconcile_casts(&mut self, &casts);
        if let Some((user, loc)) = orphans.into_iter().find_map(|(value, loc)| Some((value.users(&self).next()?, loc)))
        {
            let error =
                error!("failed to legalize '{}': it uses a value that the conversion removed", user.name(&self));
            return Err(error.at(user.loc(&self)).note(loc, "the value was defined here"));
        }
        for (cast, direction) in std::mem::take(&mut self.casts) {
            if !cast.is_erased(&self) {
                self.realize(cast, direction);
            }
        }
        Ok(())
    }

    fn realize(&mut self, cast: Op, direction: Direction) {
        let (value, ty) = (cast.operand(self, 0), cast.result(self, 0).ty(self));
        self.move_before(cast);
        let real = match direction {
            Direction::ToTarget => self.state.to_target(&mut self.rw, value, ty),
            Direction::ToSource => self.state.to_source(&mut self.rw, value, ty),
        };
        real.into_iter().for_each(|real| cast.replace(self, &[real]));
    }
}

fn erase_all(b: &mut Builder, ops: &mut Vec<Op>) {
    for op in ops.drain(..) {
        if !op.is_erased(b) {
            op.erase(b);
        }
    }
}

impl<'a, S> Deref for Converter<'a, S> {
    type Target = Rewriter<'a>;

    #[inline]
    fn deref(&self) -> &Rewriter<'a> {
        &self.rw
    }
}

impl<'a, S> DerefMut for Converter<'a, S> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Rewriter<'a> {
        &mut self.rw
    }
}
