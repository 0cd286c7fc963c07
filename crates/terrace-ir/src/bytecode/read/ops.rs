//! Ops, blocks and regions.

use super::Reader;
use super::input::{Span, entry};
use crate::builtin::Module;
use crate::bytecode::codes::{has, section, since};
use crate::bytecode::use_order::{self, UseOrder};
use crate::dialect::{Traits, UNREGISTERED};
use crate::{Attr, Block, Body, Context, HashMap, Loc, Op, OpState, Point, Region, Result, Type, Value, ensure, error};
use rayon::prelude::*;
use smallvec::SmallVec;
use std::ops::Range;

/// With fewer bytes of functions than this, other threads do not pay.
const BYTES_FOR_THREADS: usize = 32 << 10;

/// A body that is being read. Values are numbered through the regions that are open, from the last isolated one.
struct Scope {
    ir: Body,
    /// What each number stands for: a placeholder, if it was used before it was defined.
    values: Vec<Option<Value>>,
    /// Where the numbers start in `values`.
    base: usize,
    /// How many numbers before those belong to other bodies.
    foreign: u64,
    defined: Vec<Value>,
    orders: HashMap<Value, UseOrder>,
    skipped: Vec<Skipped>,
}

/// A nested body with a section of its own, which is read after the one around it, together with its siblings.
struct Skipped {
    stub: Op,
    state: OpState,
    region_count: u64,
    section: Span,
    depth: usize,
}

/// A region that is being read.
struct OpenRegion {
    blocks: Vec<Block>,
    /// The positions in [`Scope::values`] of the values that it has yet to define.
    undefined: Range<usize>,
}

/// The orders of uses of some of an op's results or a block's arguments.
type Orders = Vec<(usize, UseOrder)>;

impl Scope {
    fn new(cx: &Context, foreign: u64) -> Self {
        let (values, defined) = (Vec::new(), Vec::new());
        Self { ir: Body::empty(cx), values, base: 0, foreign, defined, orders: HashMap::default(), skipped: Vec::new() }
    }

    fn value(&mut self, number: u64) -> Result<Value> {
        let own = number.checked_sub(self.foreign).ok_or_else(|| error!("a value is outside this isolated op"))?;
        entry(&self.values[self.base..], own, "value")?;
        Ok(*self.values[self.base + own as usize].get_or_insert_with(|| self.ir.placeholder(Type::NONE)))
    }

    fn define(&mut self, region: &mut OpenRegion, values: &[Value], orders: Orders) -> Result<()> {
        for &value in values {
            let position = region.undefined.next().ok_or_else(|| error!("a region has more values than it states"))?;
            if let Some(placeholder) = self.values[position].replace(value) {
                placeholder.replace_uses(&mut self.ir, value);
            }
        }
        self.defined.extend(values);
        self.orders.extend(orders.into_iter().map(|(index, order)| (values[index], order)));
        Ok(())
    }
}

impl Reader<'_> {
    pub(super) fn module(&mut self) -> Result<Body> {
        let mut scope = Scope::new(self.cx, 0);
        let region = Region::create(&mut scope.ir);
        let block = region.add_block(&mut scope.ir, &[], Loc::UNKNOWN);
        self.block(&mut scope, &mut OpenRegion { blocks: Vec::new(), undefined: 0..0 }, block)?;
        self.read_skipped(&mut scope)?;
        Ok(Module::around(scope.ir, region, self.whole_file))
    }

    fn finish_body(&mut self, mut scope: Scope, root: OpState) -> Result<Body> {
        self.read_skipped(&mut scope)?;
        scope.ir.create_root(&root);
        use_order::restore(&mut scope.ir, &scope.defined, scope.orders)?;
        scope.ir.compact();
        Ok(scope.ir)
    }

    fn read_skipped(&mut self, scope: &mut Scope) -> Result<()> {
        let read = |r: &mut Self, Skipped { stub, mut state, region_count, section, depth }: Skipped| {
            let outer = (r.depth, r.room);
            (r.depth, r.room) = (depth, section.len() as u64);
            let body = r.within(section, |r| {
                r.nested(|r| {
                    let mut inner = Scope::new(r.cx, 0);
                    state.regions = r.repeat(region_count, |r| r.region(&mut inner))?;
                    r.finish_body(inner, state)
                })
            });
            (r.depth, r.room) = outer;
            body.map(|body| (stub, body))
        };
        let skipped = std::mem::take(&mut scope.skipped);
        let is_large =
            skipped.len() > 1 && skipped.iter().map(|it| it.section.len()).sum::<usize>() >= BYTES_FOR_THREADS;
        let bodies: Vec<Result<_>> = match is_large {
            true => skipped.into_par_iter().map_init(|| self.clone(), read).collect(),
            false => skipped.into_iter().map(|body| read(self, body)).collect(),
        };
        for body in bodies {
            let (stub, body) = body?;
            *stub.nested_mut(&mut scope.ir).expect("it is a stub") = body;
        }
        Ok(())
    }

    /// A count of blocks or values, for which room is made before they are read.
    fn promised(&mut self) -> Result<usize> {
        let count = self.number()?;
        self.room = self.room.checked_sub(count).ok_or_else(|| error!("{count} blocks or values cannot fit here"))?;
        Ok(count as usize)
    }

    fn region(&mut self, scope: &mut Scope) -> Result<Region> {
        let (region, block_count) = (Region::create(&mut scope.ir), self.promised()?);
        if block_count == 0 {
            return Ok(region);
        }
        let start = scope.values.len();
        scope.values.resize(start + self.promised()?, None);
        let blocks = (0..block_count).map(|_| region.add_block(&mut scope.ir, &[], Loc::UNKNOWN)).collect();
        let mut open = OpenRegion { blocks, undefined: start..scope.values.len() };
        for index in 0..block_count {
            let block = open.blocks[index];
            self.block(scope, &mut open, block)?;
        }
        ensure!(open.undefined.is_empty(), "a region has fewer values than it states");
        scope.values.truncate(start);
        Ok(region)
    }

    fn block(&mut self, scope: &mut Scope, region: &mut OpenRegion, block: Block) -> Result<()> {
        let (op_count, has_arguments) = self.flagged()?;
        if has_arguments {
            let arguments: Vec<Value> = self.list(|r| {
                let (ty, has_loc) = r.flagged_since(since::OPTIONAL_ARGUMENT_LOCATIONS, true)?;
                Ok(block.add_argument(&mut scope.ir, r.type_at(ty)?, if has_loc { r.loc()? } else { Loc::UNKNOWN }))
            })?;
            let has_orders = self.version >= since::USE_ORDERS && self.byte()? != 0;
            let orders = if has_orders { self.use_orders(arguments.len())? } else { Vec::new() };
            scope.define(region, &arguments, orders)?;
        }
        self.repeat(op_count, |r| r.op(scope, region).map(|op| op.move_to(&mut scope.ir, Point::End(block))))
    }

    fn op(&mut self, scope: &mut Scope, region: &mut OpenRegion) -> Result<Op> {
        let index = self.number()?;
        let (name, parts) = (entry(self.op_names, index, "op name")?, self.byte()?);
        let mut state = OpState::new(name.def, self.loc()?);
        if name.def == &UNREGISTERED {
            state.slots[0] = Some(Attr::string(self.cx, &name.name));
        }
        if parts & has::ATTRS != 0 {
            self.op_attrs(&mut state)?;
        }
        if parts & has::PROPERTIES != 0 {
            self.op_properties(name, &mut state)?;
        }
        if parts & has::RESULTS != 0 {
            state.result_types = self.list(Self::ty)?;
        }
        if parts & has::OPERANDS != 0 {
            state.operands = self.list(|r| scope.value(r.number()?))?;
        }
        if parts & has::SUCCESSORS != 0 {
            state.successors = self.list(|r| entry(&region.blocks, r.number()?, "block").copied())?;
        }
        let orders = if parts & has::USE_ORDERS != 0 { self.use_orders(state.result_types.len())? } else { Vec::new() };
        let (region_count, is_isolated) = if parts & has::REGIONS != 0 { self.flagged()? } else { (0, false) };
        if !name.def.has(Traits::OwnsBody) {
            state.regions = self.regions(scope, region_count, is_isolated)?;
            let op = scope.ir.create(&state);
            return scope.define(region, &op.results(&scope.ir), orders).map(|()| op);
        }
        let takes_nothing = state.operands.is_empty() && state.result_types.is_empty() && state.successors.is_empty();
        ensure!(takes_nothing, "'{}' has no operands, results or successors", name.name);
        if is_isolated && region_count > 0 && self.version >= since::REGION_SECTIONS {
            let (section, stub) = (self.inner_section(section::IR)?, scope.ir.adopt(Body::empty(self.cx)));
            scope.skipped.push(Skipped { stub, state, region_count, section, depth: self.depth });
            return Ok(stub);
        }
        let mut inner = Scope::new(self.cx, scope.foreign + (scope.values.len() - scope.base) as u64);
        state.regions = self.regions(&mut inner, region_count, is_isolated)?;
        Ok(scope.ir.adopt(self.finish_body(inner, state)?))
    }

    fn regions(&mut self, scope: &mut Scope, count: u64, is_isolated: bool) -> Result<SmallVec<[Region; 2]>> {
        if count == 0 {
            return Ok(SmallVec::new());
        }
        let outer = (scope.base, scope.foreign);
        if is_isolated {
            (scope.base, scope.foreign) = (scope.values.len(), 0);
        }
        let mut read = |r: &mut Self| r.nested(|r| r.repeat(count, |r| r.region(scope)));
        let regions = match is_isolated && self.version >= since::REGION_SECTIONS {
            true => self.inner_section(section::IR).and_then(|span| self.within(span, read)),
            false => read(self),
        };
        (scope.base, scope.foreign) = outer;
        regions
    }

    fn use_orders(&mut self, value_count: usize) -> Result<Orders> {
        let count = if value_count > 1 { self.number()? } else { 1 };
        self.repeat(count, |r| {
            let index = if value_count > 1 { r.number()? } else { 0 };
            ensure!(index < value_count as u64, "an order of uses is for value {index} of only {value_count}");
            let (length, are_moves) = r.flagged()?;
            let numbers = r.repeat(length, Self::number)?;
            Ok((index as usize, if are_moves { UseOrder::Moves(numbers) } else { UseOrder::Places(numbers) }))
        })
    }
}
