//! Ops, blocks, regions and values.

use super::Printer;
use super::names::ValueName;
use crate::dialect::{CachedAttr, Field, Syntax, SyntaxFits, Traits};
use crate::extent::Item;
use crate::{Attr, Block, Op, Region, Value};
use smallvec::SmallVec;

/// What of a region's first block is printed.
#[derive(Clone, Copy)]
pub struct RegionStyle {
    /// Its label, if it has arguments.
    pub arguments: bool,
    pub terminator: bool,
}

impl RegionStyle {
    pub const FULL: Self = Self { arguments: true, terminator: true };
    /// For an op that has named the arguments itself.
    pub const NO_ARGUMENTS: Self = Self { arguments: false, terminator: true };

    pub const fn terminator_if(self, terminator: bool) -> Self {
        Self { terminator, ..self }
    }
}

impl<'a> Printer<'a> {
    pub fn value(&mut self, value: Value) {
        if self.is_searching() {
            return;
        }
        let member = |id: usize| match self.names.values.get(id) {
            Some(ValueName::Member(distance)) => Some(*distance as usize),
            _ => None,
        };
        let position = member(value.id()).or_else(|| member(value.id() + 1).map(|_| 0));
        self.value_name(value.id() - position.unwrap_or(0));
        if let Some(position) = position {
            write!(self, "#{position}");
        }
    }

    /// Values with commas between.
    pub fn values(&mut self, values: &[Value]) {
        self.separated(values, |p, &value| p.value(value));
    }

    fn value_name(&mut self, id: usize) {
        self.text("%");
        match self.names.values[id] {
            ValueName::Number(number) => self.small_number(number),
            ValueName::Text(start, end) => self.text(&self.names.texts[start as usize..end as usize]),
            ValueName::Missing | ValueName::Member(_) => self.text("<<undefined>>"),
        }
    }

    /// `%name: type`, then ` {attributes}` if there are any, and the location if those are printed.
    pub fn argument(&mut self, argument: Value, attrs: Option<Attr>) {
        self.value(argument);
        self.text(": ");
        self.ty(argument.ty(self.ir));
        // As upstream has it, these attributes make no aliases of their own.
        self.optional_dict(attrs.filter(|_| !self.is_searching()));
        if self.options.locations {
            let location = argument.loc(self.ir).to_attr(self.ir);
            if !(self.is_searching() && self.alias(Item::Attr(location))) {
                self.list(" loc(", ")", [location], Self::location_contents);
            }
        }
    }

    /// ` {name = value}`, unless the dictionary is absent or empty.
    pub fn optional_dict(&mut self, dict: Option<Attr>) {
        if let Some(dict) = dict.filter(|dict| dict.as_dict(self.ir).is_some_and(|entries| !entries.is_empty())) {
            self.text(" ");
            self.attr(dict);
        }
    }

    /// `(%argument = %initial, …)`.
    pub fn assignments(&mut self, arguments: &[Value], initial: &[Value]) {
        self.list("(", ")", arguments.iter().zip(initial), |p, (&argument, &initial)| {
            p.value(argument);
            p.text(" = ");
            p.value(initial);
        });
    }

    pub fn block_ref(&mut self, block: Block) {
        self.text("^bb");
        self.small_number(self.names.blocks[block.id()]);
    }

    /// ` {attributes}` for those that are not among `spelled`, unless there are none. Sizes of groups are left out.
    pub fn attr_dict(&mut self, op: Op, spelled: &[Field]) {
        self.attrs_but(op, " ", |slot| spelled.contains(&Field::Attr(slot as u8)));
    }

    /// ` attributes {…}`, likewise.
    pub fn attr_dict_with_keyword(&mut self, op: Op, spelled: &[Field]) {
        self.attrs_but(op, " attributes ", |slot| spelled.contains(&Field::Attr(slot as u8)));
    }

    #[inline]
    pub(super) fn attrs_but(&mut self, op: Op, prefix: &str, left_out: impl Fn(usize) -> bool) {
        let def = op.def(self.ir);
        let is_segments = |slot: usize| [def.operand_segments, def.result_segments].contains(&Some(slot as u8));
        let is_listed = |slot: usize| !is_segments(slot) && !left_out(slot);
        if op.discardable_dict(self.ir).is_none() && !(0..def.attrs.len()).any(is_listed) {
            return;
        }
        self.listed_attrs(op, prefix, &is_listed);
    }

    fn listed_attrs(&mut self, op: Op, prefix: &str, is_listed: &dyn Fn(usize) -> bool) {
        let attrs = self.sorted_attrs(op, is_listed, true);
        if !attrs.is_empty() {
            self.text(prefix);
            self.dict(attrs);
        }
    }

    fn sorted_attrs(
        &self,
        op: Op,
        inherent: impl Fn(usize) -> bool,
        discardable: bool,
    ) -> SmallVec<[(&'a str, Attr); 4]> {
        let ir = self.ir;
        let slots = op
            .def(ir)
            .attrs
            .iter()
            .zip(op.slots(ir))
            .enumerate()
            .filter(|(slot, _)| op.is_registered(ir) && inherent(*slot));
        let mut attrs: SmallVec<[_; 4]> = slots.filter_map(|(_, (field, attr))| Some((field.name, (*attr)?))).collect();
        if discardable {
            attrs.extend(op.discardable_attrs(ir).iter().map(|&(name, attr)| (name.text(ir), attr)));
        }
        attrs.sort_by_key(|attr| attr.0);
        attrs
    }

    pub fn region(&mut self, region: Region, style: RegionStyle) {
        self.region_with(region, style, false);
    }

    /// An empty first block can be told from none only by its label.
    fn region_with(&mut self, region: Region, style: RegionStyle, label_if_empty: bool) {
        let ir = self.ir;
        let default = region.parent(ir).map_or("", |op| op.def(ir).default_dialect);
        let outer_default = std::mem::replace(&mut self.default_dialect, default);
        self.text("{");
        for block in region.blocks(ir) {
            let is_entry = block.is_entry(ir);
            if !is_entry
                || style.arguments && block.argument_count(ir) > 0
                || label_if_empty && block.first_op(ir).is_none()
            {
                self.newline();
                self.block_label(block);
            }
            let hidden =
                block.last_op(ir).filter(|last| is_entry && !style.terminator && last.has(ir, Traits::Terminator));
            let ops = block.ops(ir).filter(|&op| Some(op) != hidden);
            match region.parent(ir) == Some(ir.root()) && block.next(ir).is_none() && ir.is_large() {
                true => self.indented(|p| p.lines_in_parallel(&ops.collect::<Vec<_>>())),
                false => self.indented(|p| p.lines(ops)),
            }
        }
        self.newline();
        self.text("}");
        self.default_dialect = outer_default;
    }

    fn block_label(&mut self, block: Block) {
        self.block_ref(block);
        if block.argument_count(self.ir) > 0 {
            self.list("(", ")", block.arguments(self.ir), |p, argument| p.argument(argument, None));
        }
        let mut predecessors: Vec<Block> = block.predecessors(self.ir).collect();
        predecessors.sort_by_key(|predecessor| self.names.blocks[predecessor.id()]);
        match predecessors.len() {
            0 if block.is_entry(self.ir) => self.text(":"),
            0 => self.text(":  // no predecessors"),
            1 => self.text(":  // pred: "),
            count => write!(self, ":  // {count} preds: "),
        }
        self.separated(predecessors, Self::block_ref);
    }

    pub(super) fn operation(&mut self, op: Op) {
        let (ir, names) = (self.ir, self.names);
        if let Some(nested) = op.nested(ir) {
            (self.ir, self.names) = (nested, &names.nested[&op]);
            self.operation(nested.root());
            (self.ir, self.names) = (ir, names);
            return;
        }
        let location = self.options.locations.then(|| op.loc(ir).to_attr(ir));
        if self.is_searching() {
            location.into_iter().for_each(|location| self.meet(Item::Attr(location), true));
            let start = self.out.len();
            if self.may_have_new_aliases(op) {
                self.op_without_results(op);
            }
            return self.out.truncate(start);
        }
        self.result_names(op);
        self.op_without_results(op);
        if let Some(location) = location {
            self.list(" loc(", ")", [location], Self::location);
        }
    }

    fn result_names(&mut self, op: Op) {
        let (results, names) = (op.results(self.ir), &self.names.values);
        if let [only] = results[..] {
            self.value_name(only.id());
            self.text(" = ");
        } else if !results.is_empty() {
            let groups = results.chunk_by(|_, next| matches!(names[next.id()], ValueName::Member(_)));
            self.list("", " = ", groups, |p, group| {
                p.value_name(group[0].id());
                if group.len() > 1 {
                    write!(p, ":{}", group.len());
                }
            });
        }
    }

    /// An op from its name on, without the names of its results or its location.
    pub fn op_without_results(&mut self, op: Op) {
        let def = op.def(self.ir);
        let is_unusual = || def.extension::<SyntaxFits>().is_some_and(|fits| !fits.0(op, self.ir));
        if self.options.generic || matches!(def.syntax, Syntax::Generic) || !def.regions.is_empty() && is_unusual() {
            return self.generic_op(op);
        }
        let is_default = def.dialect.name == self.default_dialect && !def.mnemonic().contains('.');
        self.text(if is_default { def.mnemonic() } else { def.name });
        match def.syntax {
            Syntax::Format { elements, spelled, .. } => self.op_format(op, elements, spelled),
            Syntax::Custom(_, print) => print(op, self),
            Syntax::Generic => {}
        }
    }

    /// An op in the generic form, without the names of its results.
    pub fn generic_op(&mut self, op: Op) {
        let ir = self.ir;
        let region = |p: &mut Self, &region: &Region| p.region_with(region, RegionStyle::FULL, true);
        let cached = op.def(ir).extension::<CachedAttr>().filter(|cached| op.attr(ir, cached.0).is_none());
        let cached = cached.and_then(|&CachedAttr(name, compute)| Some((name, compute(op, ir)?)));
        let with_cached = |mut attrs: SmallVec<[(&'a str, Attr); 4]>| {
            attrs.extend(cached);
            attrs.sort_by_key(|attr| attr.0);
            attrs
        };
        if self.is_searching() {
            // Aliases are numbered in this order, and not in that of the text.
            self.separated(op.regions(ir), region);
            self.signature(&op.operand_types(ir), &op.result_types(ir));
            op.slots(ir)
                .get(1)
                .filter(|_| !op.is_registered(ir))
                .into_iter()
                .flatten()
                .for_each(|&properties| self.attr(properties));
            return self.dict(with_cached(self.sorted_attrs(op, |_| true, true)));
        }
        self.string(op.name(ir));
        self.list("(", ")", op.operands(ir).iter().copied(), Self::value);
        if op.successor_count(ir) > 0 {
            self.list("[", "]", op.successors(ir), Self::block_ref);
        }
        let inherent = self.sorted_attrs(op, |_| true, false);
        if !inherent.is_empty() {
            self.list(" <", ">", [inherent], Self::dict);
        } else if let (false, &[_, Some(properties)]) = (op.is_registered(ir), op.slots(ir)) {
            self.list(" <", ">", [properties], Self::attr);
        }
        if !op.regions(ir).is_empty() {
            self.list(" (", ")", op.regions(ir), region);
        }
        match cached {
            Some(_) => self.list(" ", "", [with_cached(self.sorted_attrs(op, |_| false, true))], Self::dict),
            None => self.optional_dict(op.discardable_dict(ir)),
        }
        self.text(" : ");
        self.signature(&op.operand_types(ir), &op.result_types(ir));
    }
}
