//! Attributes and locations.

use super::Printer;
use crate::affine::AffineExpr;
use crate::extent::Item;
use crate::{Attr, AttrData, Location, Type, Value};

/// When the `: type` after an attribute is printed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TypeSuffix {
    Always,
    /// Unless it is `i64` or `f64`.
    UnlessDefault,
    Never,
}

impl Printer<'_> {
    pub fn attr(&mut self, attr: Attr) {
        self.attr_with(attr, TypeSuffix::Always);
    }

    pub fn attr_without_type(&mut self, attr: Attr) {
        self.attr_with(attr, TypeSuffix::Never);
    }

    /// A dialect's attribute without its `#dialect.name`, unless that would leave nothing.
    pub fn short_attr(&mut self, attr: Attr) {
        let AttrData::Dialect { def, params } = attr.data(self.ir) else { return self.attr(attr) };
        let start = self.out.len();
        if !self.alias(Item::Attr(attr)) {
            self.parameters(def, attr, params);
            if self.out.len() == start {
                self.attr(attr);
            }
        }
    }

    /// `{name = value, flag}`, in the order given.
    pub fn dict<'n>(&mut self, entries: impl IntoIterator<Item = (&'n str, Attr)>) {
        self.list("{", "}", entries, |p, (name, attr)| {
            p.keyword_or_string(name);
            if attr != Attr::UNIT {
                p.text(" = ");
                p.attr(attr);
            }
        });
    }

    /// An expression over values, as in `%i + symbol(%n)`.
    pub fn affine_expr_of_operands(&mut self, expr: &AffineExpr, dims: &[Value], symbols: &[Value]) {
        let mut text = String::new();
        _ = expr.write_with(&mut text, &mut |out, leaf| {
            let start = self.out.len();
            match *leaf {
                AffineExpr::Symbol(symbol) => {
                    self.list("symbol(", ")", symbols.get(symbol as usize).copied(), Self::value)
                }
                _ => self.separated(leaf.as_dim().and_then(|dim| dims.get(dim as usize)).copied(), Self::value),
            }
            out.write_str(self.out.drain(start..).as_str())
        });
        self.text(&text);
    }

    /// The results of a map over its operands, with commas between.
    pub fn affine_map_of_operands(&mut self, map: &crate::affine::AffineMap, operands: &[Value]) {
        let (dims, symbols) = operands.split_at(operands.len().min(map.dims as usize));
        self.separated(&map.results, |p, expr| p.affine_expr_of_operands(expr, dims, symbols));
    }

    pub(super) fn attr_with(&mut self, attr: Attr, suffix: TypeSuffix) {
        if !self.alias(Item::Attr(attr)) {
            crate::with_stack(|| self.attr_in_full(attr, suffix));
        }
    }

    pub(super) fn attr_in_full(&mut self, attr: Attr, suffix: TypeSuffix) {
        let cx = self.ir;
        let may_omit = suffix == TypeSuffix::UnlessDefault;
        match attr.data(cx) {
            AttrData::Unit => self.text("unit"),
            AttrData::Int(value, Type::I1) => return self.text(if value.is_zero() { "false" } else { "true" }),
            AttrData::Int(value, ty) => {
                write!(self, "{}", value.display(!ty.is_unsigned(cx)));
                if may_omit && *ty == Type::I64 {
                    return;
                }
            }
            AttrData::Float(value, ty) => {
                write!(self, "{value}");
                if may_omit && *ty == Type::F64 && !value.is_spelled_in_hex() {
                    return;
                }
            }
            AttrData::String(text, _) => self.string(&**text),
            AttrData::Bytes(bytes, _) => self.string(bytes),
            AttrData::Type(ty) => self.ty(*ty),
            AttrData::Array(items) => {
                self.list("[", "]", items, |p, &item| p.attr_with(item, TypeSuffix::UnlessDefault))
            }
            AttrData::Dict(entries) => self.dict(entries.iter().map(|&(name, attr)| (name.text(cx), attr))),
            AttrData::SymbolRef(path) => {
                for (index, name) in path.iter().enumerate() {
                    self.text(if index > 0 { "::" } else { "" });
                    self.symbol_name(name.text(cx));
                }
            }
            AttrData::AffineMap(map) => write!(self, "affine_map<{map}>"),
            AttrData::IntegerSet(set) => write!(self, "affine_set<{set}>"),
            AttrData::Strided(strided) => {
                self.list("strided<[", "]", strided.strides.iter().copied(), Self::integer_or_dynamic);
                if strided.offset != 0 {
                    self.text(", offset: ");
                    self.integer_or_dynamic(strided.offset);
                }
                self.text(">");
            }
            AttrData::DenseArray { element, words } => {
                self.text("array<");
                self.ty(*element);
                self.text(if words.is_empty() { "" } else { ": " });
                self.array_items(*element, words);
                self.text(">");
            }
            AttrData::Dense(_)
            | AttrData::DenseStrings { .. }
            | AttrData::DenseResource { .. }
            | AttrData::Sparse { .. } => {
                self.elements_attr(attr);
            }
            AttrData::Location(_) => self.list("loc(", ")", [attr], Self::location_contents),
            AttrData::Distinct { id, inner } => {
                let next = self.first_distinct + self.distinct_numbers.len();
                let number = *self.distinct_numbers.entry(*id).or_insert(next);
                self.list(
                    &format!("distinct[{number}]<"),
                    ">",
                    Some(*inner).filter(|&inner| inner != Attr::UNIT),
                    Self::attr,
                );
            }
            AttrData::Dialect { def, params } => self.dialect_item('#', def.dialect.name, |p| {
                p.text(def.name);
                p.parameters(def, attr, params);
            }),
            AttrData::Opaque { dialect, text, .. } => {
                self.dialect_item('#', dialect.text(cx), |p| p.text(text.text(cx)))
            }
        }
        if let Some(ty) = attr.ty(cx).filter(|&ty| ty != Type::NONE && suffix != TypeSuffix::Never) {
            self.text(" : ");
            self.ty(ty);
        }
    }

    /// A location inside `loc(…)`, or its alias.
    pub(super) fn location(&mut self, location: Attr) {
        if !self.alias(Item::Attr(location)) {
            crate::with_stack(|| self.location_contents(location));
        }
    }

    pub(super) fn location_contents(&mut self, location: Attr) {
        let AttrData::Location(location) = location.data(self.ir) else { return };
        match *location {
            Location::Unknown => self.text("unknown"),
            Location::File { file, line, column, end } => {
                self.string(file.text(self.ir));
                write!(self, ":{line}:{column}");
                match end {
                    Some((end_line, end_column)) if end_line == line => write!(self, " to :{end_column}"),
                    Some((end_line, end_column)) => write!(self, " to {end_line}:{end_column}"),
                    None => {}
                }
            }
            Location::Named { name, inner } => {
                self.string(name.text(self.ir));
                if inner != Attr::UNKNOWN_LOCATION {
                    self.list("(", ")", [inner], Self::location);
                }
            }
            Location::CallSite { callee, caller } => {
                self.list("callsite(", " at ", [callee], Self::location);
                self.list("", ")", [caller], Self::location);
            }
            Location::Fused { ref parts, metadata } => {
                self.text("fused");
                if let Some(metadata) = metadata {
                    self.list("<", ">", [metadata], Self::attr);
                }
                self.list("[", "]", parts.iter().copied(), Self::location);
            }
        }
    }
}
