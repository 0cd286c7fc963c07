//! Types, attributes and locations.

use super::{Entry, Output, Writer};
use crate::affine::AffineMap;
use crate::bytecode::codes::{FLOATS, SIGNEDNESS, attr, ty};
use crate::bytecode::encoding::Handle;
use crate::text::Printer;
use crate::{Attr, AttrData, Dense, Location, Name, Type, TypeData};

impl Writer<'_> {
    pub(super) fn attr(&mut self, out: &mut Output, attr: Attr) {
        out.number(self.attrs.number(attr));
    }

    pub(super) fn ty(&mut self, out: &mut Output, ty: Type) {
        out.number(self.types.number(ty));
    }

    fn attrs(&mut self, out: &mut Output, attrs: &[Attr]) {
        out.list(attrs, |out, &attr| self.attr(out, attr));
    }

    pub(super) fn types(&mut self, out: &mut Output, types: &[Type]) {
        out.list(types, |out, &ty| self.ty(out, ty));
    }

    pub(super) fn type_entry(&mut self, ty: Type) -> Entry {
        self.encoded(ty, Self::builtin_type).unwrap_or_else(|| self.text_entry(|p| p.ty(ty)))
    }

    pub(super) fn attr_entry(&mut self, attr: Attr) -> Entry {
        self.encoded(attr, Self::builtin_attr).unwrap_or_else(|| self.text_entry(|p| p.attr(attr)))
    }

    fn encoded<H: Handle>(&mut self, handle: H, builtin: fn(&mut Self, &mut Output, H) -> Option<()>) -> Option<Entry> {
        let mut data = Output::default();
        match handle.parts(self.cx) {
            Some((def, _)) => self.laid_out(&mut data, handle).map(|()| def.dialect.name),
            None => builtin(self, &mut data, handle).map(|()| "builtin"),
        }
        .map(|dialect| Entry { dialect, is_text: false, data })
    }

    /// A text names its own dialect, so all can be listed under one.
    fn text_entry(&mut self, print: impl FnOnce(&mut Printer)) -> Entry {
        let text = self.fragments.print(self.cx, print);
        self.fragments.used_resources.drain(..).for_each(|name| _ = self.resources.number(name));
        Entry { dialect: "builtin", is_text: true, data: Output((text + "\0").into_bytes()) }
    }

    /// The code of one of two forms, the second of which starts with an attribute.
    fn either(&mut self, out: &mut Output, without: u64, with: u64, attr: Option<Attr>) {
        out.number(if attr.is_some() { with } else { without });
        attr.into_iter().for_each(|attr| self.attr(out, attr));
    }

    fn shaped(&mut self, out: &mut Output, shape: &[i64], element: Type) {
        out.list(shape, |out, &size| out.signed(size));
        self.ty(out, element);
    }

    fn typed(&mut self, out: &mut Output, code: u64, ty: Type) {
        out.number(code);
        self.ty(out, ty);
    }

    fn named(&mut self, out: &mut Output, code: u64, name: Name) {
        out.number(code);
        self.attr(out, name.attr());
    }

    /// `None` for a type that has only its text.
    fn builtin_type(&mut self, out: &mut Output, ty: Type) -> Option<()> {
        match ty.data(self.cx) {
            TypeData::Int { width, signedness } => {
                out.number(ty::INT);
                out.number(u64::from(*width) << 2 | SIGNEDNESS.iter().position(|each| each == signedness)? as u64);
            }
            TypeData::Index => out.number(ty::INDEX),
            TypeData::None => out.number(ty::NONE),
            TypeData::Float(kind) => out.number(ty::BF16 + FLOATS.iter().position(|each| each == kind)? as u64),
            TypeData::Complex(part) => self.typed(out, ty::COMPLEX, *part),
            TypeData::Tuple(members) => {
                out.number(ty::TUPLE);
                self.types(out, members);
            }
            TypeData::Function { inputs, results } => {
                out.number(ty::FUNCTION);
                self.types(out, inputs);
                self.types(out, results);
            }
            TypeData::Vector { shape, scalable, element } => {
                if scalable.contains(&true) {
                    out.number(ty::SCALABLE_VECTOR);
                    out.list(scalable, |out, &is_scalable| out.byte(is_scalable.into()));
                } else {
                    out.number(ty::VECTOR);
                }
                self.shaped(out, shape, *element);
            }
            TypeData::Tensor { shape, element, encoding } => {
                self.either(out, ty::TENSOR, ty::ENCODED_TENSOR, *encoding);
                self.shaped(out, shape, *element);
            }
            TypeData::UnrankedTensor { element } => self.typed(out, ty::UNRANKED_TENSOR, *element),
            TypeData::MemRef { shape, element, layout, space } => {
                self.either(out, ty::MEMREF, ty::MEMREF_IN_SPACE, *space);
                self.shaped(out, shape, *element);
                let identity = || Attr::affine_map(self.cx, AffineMap::identity(shape.len() as u32));
                self.attr(out, layout.unwrap_or_else(identity));
            }
            TypeData::UnrankedMemRef { element, space } => {
                self.either(out, ty::UNRANKED_MEMREF, ty::UNRANKED_MEMREF_IN_SPACE, *space);
                self.ty(out, *element);
            }
            TypeData::Dialect { .. } | TypeData::Opaque { .. } => return None,
        }
        Some(())
    }

    /// `None` for an attribute that has only its text.
    fn builtin_attr(&mut self, out: &mut Output, attr: Attr) -> Option<()> {
        let cx = self.cx;
        match attr.data(cx) {
            AttrData::Unit => out.number(attr::UNIT),
            AttrData::Int(value, ty) => {
                self.typed(out, attr::INT, *ty);
                out.int(value);
            }
            AttrData::Float(value, ty) => {
                self.typed(out, attr::FLOAT, *ty);
                out.float(*value);
            }
            AttrData::String(_, ty) | AttrData::Bytes(_, ty) => {
                out.number(if *ty == Type::NONE { attr::STRING } else { attr::TYPED_STRING });
                self.string(out, attr.as_bytes(cx)?);
                if *ty != Type::NONE {
                    self.ty(out, *ty);
                }
            }
            AttrData::Type(ty) => self.typed(out, attr::TYPE, *ty),
            AttrData::Array(items) => {
                out.number(attr::ARRAY);
                self.attrs(out, items);
            }
            AttrData::Dict(entries) => {
                out.number(attr::DICT);
                out.list(entries, |out, &(name, value)| {
                    self.attr(out, name.attr());
                    self.attr(out, value);
                });
            }
            AttrData::SymbolRef(path) => match path.split_first()? {
                (&only, []) => self.named(out, attr::SYMBOL, only),
                (&root, rest) => {
                    self.named(out, attr::NESTED_SYMBOL, root);
                    out.list(rest, |out, &name| self.attr(out, Attr::symbol_ref(cx, name)));
                }
            },
            AttrData::DenseArray { element, words } => {
                let size = Dense::element_size(cx, *element).filter(|_| element.width(cx) != Some(0))?;
                let items = words.chunks(size.div_ceil(8));
                self.typed(out, attr::DENSE_ARRAY, *element);
                out.count(items.len());
                out.count(items.len() * size);
                out.0.extend(items.flat_map(|item| item.iter().flat_map(|word| word.to_le_bytes()).take(size)));
            }
            AttrData::Dense(dense) => {
                self.typed(out, attr::DENSE, dense.ty());
                out.blob(&dense.packed(cx));
            }
            AttrData::DenseStrings { ty, strings } => {
                self.typed(out, attr::DENSE_STRINGS, *ty);
                out.number((strings.len() == 1).into());
                strings.iter().for_each(|string| self.string(out, string.as_bytes(cx).unwrap_or_default()));
            }
            AttrData::DenseResource { ty, name } => {
                self.typed(out, attr::DENSE_RESOURCE, *ty);
                out.number(self.resources.number(*name));
            }
            AttrData::Sparse { ty, indices, values } => {
                self.typed(out, attr::SPARSE, *ty);
                self.attr(out, *indices);
                self.attr(out, *values);
            }
            AttrData::Location(location) => self.location(out, location),
            // As text it can be the same as one inside a dialect's text.
            AttrData::Distinct { .. } => return None,
            AttrData::AffineMap(_)
            | AttrData::IntegerSet(_)
            | AttrData::Strided(_)
            | AttrData::Dialect { .. }
            | AttrData::Opaque { .. } => return None,
        }
        Some(())
    }

    fn location(&mut self, out: &mut Output, location: &Location) {
        match *location {
            Location::Unknown => out.number(attr::UNKNOWN),
            Location::File { file, line, column, end: Some((end_line, end_column)) }
                if self.options.location_ranges =>
            {
                self.named(out, attr::FILE_RANGE, file);
                let numbers: &[u32] =
                    if end_line == line { &[line, column, end_column] } else { &[line, column, end_line, end_column] };
                out.list(numbers, |out, &number| out.number(number.into()));
            }
            Location::File { file, line, column, .. } => {
                self.named(out, attr::FILE_POSITION, file);
                out.number(line.into());
                out.number(column.into());
            }
            Location::Named { name, inner } => {
                self.named(out, attr::NAMED, name);
                self.attr(out, inner);
            }
            Location::CallSite { callee, caller } => {
                out.number(attr::CALL_SITE);
                self.attr(out, callee);
                self.attr(out, caller);
            }
            Location::Fused { ref parts, metadata } => {
                out.number(if metadata.is_some() { attr::FUSED_WITH_METADATA } else { attr::FUSED });
                self.attrs(out, parts);
                metadata.into_iter().for_each(|metadata| self.attr(out, metadata));
            }
        }
    }
}
