//! How large a type or an attribute is once spelled out. Aliases and bytecode can share parts, so a small file could
//! otherwise hold one that takes forever to print or to walk.

use crate::text::MAX_NESTING;
use crate::{Attr, AttrData, Context, HashMap, Result, Type, TypeData, ensure};

/// The parts that one may have, besides one for each byte of its file.
const MOST_PARTS: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Item {
    Type(Type),
    Attr(Attr),
}

impl From<Type> for Item {
    fn from(ty: Type) -> Self {
        Self::Type(ty)
    }
}

impl From<Attr> for Item {
    fn from(attr: Attr) -> Self {
        Self::Attr(attr)
    }
}

impl Item {
    /// None for one that is printed under an alias of its own, as locations and debug information are.
    fn parts(self, cx: &Context) -> Vec<Item> {
        fn all<T: Into<Item> + Copy>(items: &[T]) -> Vec<Item> {
            items.iter().map(|&item| item.into()).collect()
        }
        let shaped = |element: &Type, attrs: &[Option<Attr>]| {
            attrs.iter().flatten().map(|&attr| attr.into()).chain([Item::Type(*element)]).collect()
        };
        match self {
            Item::Type(ty) => match ty.data(cx) {
                TypeData::Tuple(members) => all(members),
                TypeData::Function { inputs, results } => [all(inputs), all(results)].concat(),
                TypeData::Tensor { element, encoding, .. } => shaped(element, &[*encoding]),
                TypeData::MemRef { element, space, .. } | TypeData::UnrankedMemRef { element, space } => {
                    shaped(element, &[*space])
                }
                TypeData::UnrankedTensor { element } => shaped(element, &[]),
                TypeData::Dialect { params, .. } => params.iter().flatten().map(|&attr| attr.into()).collect(),
                _ => Vec::new(),
            },
            Item::Attr(attr) => match attr.data(cx) {
                AttrData::Location(_) | AttrData::Distinct { .. } => Vec::new(),
                AttrData::Dialect { def, .. } if def.alias.is_some() => Vec::new(),
                AttrData::Type(ty) => all(&[*ty]),
                _ => all(&attr.children(cx)).into_iter().chain(attr.ty(cx).map(Item::Type)).collect(),
            },
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Extent {
    depth: usize,
    parts: usize,
}

/// Those of the items of one file that have parts.
#[derive(Clone, Default)]
pub(crate) struct Extents(HashMap<Item, Extent>);

impl Extents {
    pub fn check(&mut self, cx: &Context, item: Item, file_size: usize) -> Result<()> {
        let (Extent { depth, parts }, most) = (self.of(cx, item), MOST_PARTS + file_size);
        ensure!(depth <= MAX_NESTING, "this is nested more than {MAX_NESTING} levels deep, which is the limit");
        ensure!(
            parts <= most,
            "spelled out, this has more than {most} parts, which is the limit for a file of this size"
        );
        Ok(())
    }

    fn of(&mut self, cx: &Context, item: Item) -> Extent {
        if let Some(&extent) = self.0.get(&item) {
            return extent;
        }
        let mut extent = Extent::default();
        for part in item.parts(cx) {
            let inner = crate::with_stack(|| self.of(cx, part));
            // A type's wrapper as an attribute is no level of the text.
            let is_level = !matches!((item, part), (Item::Attr(_), Item::Type(_)));
            extent.depth = extent.depth.max(inner.depth + usize::from(is_level));
            extent.parts = extent.parts.saturating_add(inner.parts).saturating_add(1);
        }
        if extent.depth > 0 {
            self.0.insert(item, extent);
        }
        extent
    }
}
