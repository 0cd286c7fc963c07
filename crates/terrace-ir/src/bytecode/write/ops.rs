//! Ops, blocks and regions.

use super::{Output, Writer};
use crate::bytecode::codes::{has, section, since};
use crate::bytecode::encoding::Properties;
use crate::bytecode::use_order::Positions;
use crate::{Attr, Block, Body, Name, Op, Region, Result, Value};
use std::rc::Rc;

/// A body that is being written, and the numbers of its values and blocks.
struct Scope<'a> {
    ir: &'a Body,
    positions: Positions,
    values: Vec<u32>,
    blocks: Vec<u32>,
    /// How many values the open regions have.
    visible: u32,
}

impl Scope<'_> {
    /// Writes the orders of the uses of those values where that is not the usual one, and says whether any is.
    fn use_orders(&self, out: &mut Output, values: &[Value]) -> bool {
        let unusual = |(index, &value): (usize, &Value)| Some((index, self.positions.unusual(self.ir, value)?));
        let orders: Vec<_> = values.iter().enumerate().filter_map(unusual).collect();
        if values.len() > 1 && !orders.is_empty() {
            out.count(orders.len());
        }
        for (index, places) in &orders {
            if values.len() > 1 {
                out.count(*index);
            }
            out.flagged(places.len() as u64, false);
            places.iter().for_each(|&place| out.number(place));
        }
        !orders.is_empty()
    }
}

/// Without properties, nothing could tell those of an unknown op from its other attributes.
pub(super) fn needs_no_properties(ir: &Body) -> Result<()> {
    match ir.root().walk(ir).find(|op| op.nested(ir).is_none() && !op.is_registered(ir) && op.slots(ir)[1].is_some()) {
        Some(op) => Err(op.error(ir, format!("has properties, which need bytecode of version {}", since::PROPERTIES))),
        None => Ok(()),
    }
}

/// The inherent attributes among the others, as they were kept before there were properties.
fn all_attrs(ir: &Body, op: Op) -> Option<Attr> {
    let inherent = op.inherent_attrs(ir).filter(|entry| !entry.0.is_empty());
    let mut entries: Vec<_> = inherent.map(|(name, attr)| (Name::new(ir, name), attr)).collect();
    entries.extend(op.discardable_attrs(ir));
    (!entries.is_empty()).then(|| Attr::dict(ir, entries))
}

impl<'a> Writer<'a> {
    pub(super) fn module(&mut self, ir: &'a Body) -> Output {
        let mut out = Output::default();
        out.flagged(1, false);
        self.body(&mut out, ir);
        out
    }

    fn body(&mut self, out: &mut Output, ir: &'a Body) {
        let (values, blocks) = (vec![0; ir.value_capacity()], vec![0; ir.block_capacity()]);
        self.op(out, &mut Scope { ir, positions: Positions::of(ir), values, blocks, visible: 0 }, ir.root());
    }

    fn op(&mut self, out: &mut Output, scope: &mut Scope<'a>, op: Op) {
        let ir = scope.ir;
        out.number(self.op_names.number((op.name(ir), op.is_registered(ir))));
        let (parts_at, mut parts) = (out.0.len(), 0);
        out.byte(0);
        let mut note = |part: u8, is_present: bool| {
            parts |= if is_present { part } else { 0 };
            is_present
        };
        self.attr(out, op.loc(ir).to_attr(ir));
        let has_properties = self.has(since::PROPERTIES);
        if let Some(dict) = if has_properties { op.discardable_dict(ir) } else { all_attrs(ir, op) } {
            note(has::ATTRS, true);
            self.attr(out, dict);
        }
        let properties = if has_properties { self.properties(ir, op) } else { Output::default() };
        if note(has::PROPERTIES, !properties.0.is_empty()) {
            out.number(self.properties.number(properties.0));
        }
        if note(has::RESULTS, op.result_count(ir) > 0) {
            self.types(out, &op.result_types(ir));
        }
        if note(has::OPERANDS, !op.operands(ir).is_empty()) {
            out.list(op.operands(ir), |out, value| out.number(scope.values[value.id()].into()));
        }
        if note(has::SUCCESSORS, op.successor_count(ir) > 0) {
            out.list(&op.successors(ir), |out, block| out.number(scope.blocks[block.id()].into()));
        }
        note(has::USE_ORDERS, self.has(since::USE_ORDERS) && scope.use_orders(out, &op.results(ir)));
        if note(has::REGIONS, !op.regions(ir).is_empty()) {
            crate::with_stack(|| self.regions(out, scope, op));
        }
        out.0[parts_at] = parts;
    }

    fn properties(&mut self, ir: &Body, op: Op) -> Output {
        let (def, slots, mut out) = (op.def(ir), op.slots(ir), Output::default());
        if !op.is_registered(ir) {
            slots[1].into_iter().for_each(|properties| self.attr(&mut out, properties));
            return out;
        }
        let layout =
            self.layouts.entry(def).or_insert_with(|| Rc::new(Properties::of(def, self.options.version))).clone();
        for &(slot, encoding) in &layout.fields {
            self.field(&mut out, encoding, slots[slot]).expect("a valid op's properties fit their encodings");
        }
        for &(slot, _) in &layout.segments {
            let sizes = op.segments(ir, Some(slot as u8)).unwrap_or_default();
            out.flagged(sizes.len() as u64, false);
            sizes.iter().for_each(|&size| out.number(size as u64));
        }
        out
    }

    /// The regions of a body's root are isolated, and so in a section that a reader can skip.
    fn regions(&mut self, out: &mut Output, scope: &mut Scope<'a>, op: Op) {
        let (regions, is_isolated) = (op.regions(scope.ir), op == scope.ir.root());
        out.flagged(regions.len() as u64, is_isolated);
        let has_section = is_isolated && self.has(since::REGION_SECTIONS);
        let mut write = |out: &mut Output| regions.iter().for_each(|&region| self.region(out, scope, region));
        if !has_section {
            return write(out);
        }
        let mut contents = Output::default();
        write(&mut contents);
        out.section(section::IR, &contents);
    }

    fn region(&mut self, out: &mut Output, scope: &mut Scope<'a>, region: Region) {
        let (ir, outer) = (scope.ir, scope.visible);
        out.count(region.blocks(ir).count());
        if region.is_empty(ir) {
            return;
        }
        for (block, number) in region.blocks(ir).zip(0..) {
            scope.blocks[block.id()] = number;
            for value in block.arguments(ir).into_iter().chain(block.ops(ir).flat_map(|op| op.results(ir))) {
                scope.values[value.id()] = scope.visible;
                scope.visible += 1;
            }
        }
        out.number((scope.visible - outer).into());
        region.blocks(ir).for_each(|block| self.block(out, scope, block));
        scope.visible = outer;
    }

    fn block(&mut self, out: &mut Output, scope: &mut Scope<'a>, block: Block) {
        let (ir, arguments) = (scope.ir, block.arguments(scope.ir));
        out.flagged(block.ops(ir).count() as u64, !arguments.is_empty());
        if !arguments.is_empty() {
            out.list(&arguments, |out, argument| {
                let is_optional = self.has(since::OPTIONAL_ARGUMENT_LOCATIONS);
                let location =
                    Some(argument.loc(ir).to_attr(ir)).filter(|&attr| !is_optional || attr != Attr::UNKNOWN_LOCATION);
                out.flagged_if(is_optional, self.types.number(argument.ty(ir)), location.is_some());
                location.into_iter().for_each(|location| self.attr(out, location));
            });
        }
        if !arguments.is_empty() && self.has(since::USE_ORDERS) {
            let mut orders = Output::default();
            out.byte(if scope.use_orders(&mut orders, &arguments) { has::USE_ORDERS } else { 0 });
            out.bytes(&orders.0);
        }
        for op in block.ops(ir) {
            match op.nested(ir) {
                Some(nested) => self.body(out, nested),
                None => self.op(out, scope, op),
            }
        }
    }
}
