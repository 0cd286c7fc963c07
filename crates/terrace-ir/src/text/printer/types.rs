//! Types.

use super::Printer;
use super::attrs::TypeSuffix;
use crate::extent::Item;
use crate::{Attr, Signedness, Type, TypeData, Value};

impl Printer<'_> {
    pub fn ty(&mut self, ty: Type) {
        if let Some(text) = self.type_texts.get(&ty) {
            return self.out.push_str(text);
        }
        let start = self.out.len();
        if !self.alias(Item::Type(ty)) {
            crate::with_stack(|| self.type_in_full(ty));
            self.type_texts.insert(ty, self.out[start..].into());
        }
    }

    /// Types with commas between.
    pub fn types(&mut self, types: &[Type]) {
        self.separated(types, |p, &ty| p.ty(ty));
    }

    /// The types of values, with commas between.
    pub fn types_of(&mut self, values: &[Value]) {
        self.separated(values, |p, value| p.ty(value.ty(p.ir)));
    }

    /// What follows an arrow: one type, or any number in parentheses.
    pub fn result_types(&mut self, types: &[Type]) {
        match *types {
            [only] if only.as_function(self.ir).is_none() => self.ty(only),
            _ => self.list("(", ")", types, |p, &ty| p.ty(ty)),
        }
    }

    /// ` -> results`, unless there are none.
    pub fn arrow_types(&mut self, types: &[Type]) {
        if !types.is_empty() {
            self.text(" -> ");
            self.result_types(types);
        }
    }

    /// `(inputs) -> results`.
    pub fn signature(&mut self, inputs: &[Type], results: &[Type]) {
        self.list("(", ") -> ", inputs, |p, &ty| p.ty(ty));
        self.result_types(results);
    }

    /// Sizes that are each followed by `x`, as in `4x?x`.
    pub fn shape_prefix(&mut self, shape: &[i64]) {
        for &size in shape {
            self.integer_or_dynamic(size);
            self.text("x");
        }
    }

    /// A dialect's type without its `!dialect.name`, unless that would leave nothing.
    pub fn short_type(&mut self, ty: Type) {
        let TypeData::Dialect { def, params } = ty.data(self.ir) else { return self.ty(ty) };
        let start = self.out.len();
        if !self.alias(Item::Type(ty)) {
            self.parameters(def, ty, params);
            if self.out.len() == start {
                self.ty(ty);
            }
        }
    }

    pub(super) fn type_in_full(&mut self, ty: Type) {
        let cx = self.ir;
        match ty.data(cx) {
            TypeData::Int { width, signedness: Signedness::Signless } => write!(self, "i{width}"),
            TypeData::Int { width, signedness: Signedness::Signed } => write!(self, "si{width}"),
            TypeData::Int { width, signedness: Signedness::Unsigned } => write!(self, "ui{width}"),
            TypeData::Index => self.text("index"),
            TypeData::Float(kind) => self.text(kind.name()),
            TypeData::None => self.text("none"),
            TypeData::Complex(part) => self.list("complex<", ">", [*part], Self::ty),
            TypeData::Tuple(members) => self.list("tuple<", ">", members.iter().copied(), Self::ty),
            TypeData::Function { inputs, results } => self.signature(inputs, results),
            TypeData::Vector { shape, scalable, element } => {
                self.text("vector<");
                for (size, &scalable) in shape.iter().zip(scalable) {
                    if scalable { write!(self, "[{size}]x") } else { write!(self, "{size}x") }
                }
                self.ty(*element);
                self.text(">");
            }
            TypeData::Tensor { .. } | TypeData::UnrankedTensor { .. } => {
                self.shaped("tensor<", ty, &[ty.encoding(cx)], TypeSuffix::Always);
            }
            TypeData::MemRef { .. } | TypeData::UnrankedMemRef { .. } => {
                self.shaped("memref<", ty, &[ty.layout(cx), ty.memory_space(cx)], TypeSuffix::UnlessDefault);
            }
            TypeData::Dialect { def, params } => self.dialect_item('!', def.dialect.name, |p| {
                p.text(def.name);
                p.parameters(def, ty, params);
            }),
            TypeData::Opaque { dialect, text } => self.dialect_item('!', dialect.text(cx), |p| p.text(text.text(cx))),
        }
    }

    fn shaped(&mut self, open: &str, ty: Type, attrs: &[Option<Attr>], suffix: TypeSuffix) {
        self.text(open);
        match ty.ranked_shape(self.ir) {
            Some(shape) => self.shape_prefix(shape),
            None => self.text("*x"),
        }
        self.ty(ty.element(self.ir));
        for &attr in attrs.iter().flatten() {
            self.text(", ");
            self.attr_with(attr, suffix);
        }
        self.text(">");
    }

    /// `!dialect.name<…>` where the contents have that shape, and `!dialect<…>` where they do not.
    pub(super) fn dialect_item(&mut self, prefix: char, dialect: &str, contents: impl FnOnce(&mut Self)) {
        write!(self, "{prefix}{dialect}.");
        let start = self.out.len();
        contents(self);
        let text = &self.out[start..];
        let rest = text.trim_start_matches(|next: char| next.is_ascii_alphanumeric() || next == '.' || next == '_');
        let is_named = text.starts_with(|first: char| first.is_ascii_alphabetic());
        if !(is_named && (rest.is_empty() || rest.starts_with('<') && rest.ends_with('>'))) {
            self.out.replace_range(start - 1..start, "<");
            self.text(">");
        }
    }
}
