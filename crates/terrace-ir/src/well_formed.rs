//! What both readers demand of a builtin type or attribute.

use crate::dialect::{TensorEncoding, extension};
use crate::{Attr, AttrData, Context, Result, Type, TypeData, ensure, error};

const MAX_INT_WIDTH: u32 = (1 << 24) - 1;

/// `None` stands for a width that is not even a `u32`.
pub fn int_width(width: Option<u32>) -> Result<u32> {
    width
        .filter(|&width| width <= MAX_INT_WIDTH)
        .ok_or_else(|| error!("an integer type has at most {MAX_INT_WIDTH} bits"))
}

pub fn shape<S: AsRef<[i64]>>(sizes: S) -> Result<S> {
    const MOST_DIMENSIONS: usize = 1024;
    ensure!(
        sizes.as_ref().len() <= MOST_DIMENSIONS,
        "this has more than {MOST_DIMENSIONS} dimensions, which is the limit"
    );
    Ok(sizes)
}

/// A ranked tensor, if its encoding suits its shape.
pub fn tensor(cx: &Context, shape: Box<[i64]>, element: Type, encoding: Option<Attr>) -> Result<TypeData> {
    if let Some(encoding) = encoding
        && let AttrData::Dialect { def, .. } = encoding.data(cx)
        && let Some(TensorEncoding(verify)) = extension(def.extensions)
    {
        verify(encoding, cx, &shape)?;
    }
    Ok(TypeData::Tensor { shape, element, encoding })
}

#[derive(Clone, Copy)]
pub enum Container {
    Complex,
    Vector,
    Tensor,
    MemRef,
}

impl Container {
    pub fn element(self, cx: &Context, element: Type) -> Result<Type> {
        use TypeData::{Complex, Dialect, Float, Index, Int, MemRef, Opaque, UnrankedMemRef, Vector};
        let data = element.data(cx);
        let (name, allowed) = match self {
            Self::Complex => ("complex number", false),
            Self::Vector => ("vector", matches!(data, Index | Dialect { .. })),
            Self::Tensor => {
                ("tensor", matches!(data, Index | Complex(_) | Vector { .. } | Dialect { .. } | Opaque { .. }))
            }
            Self::MemRef => (
                "memref",
                matches!(
                    data,
                    Index | Complex(_) | Vector { .. } | MemRef { .. } | UnrankedMemRef { .. } | Dialect { .. }
                ),
            ),
        };
        let allowed = allowed || matches!(data, Int { .. } | Float(_));
        ensure!(allowed, "a {name} cannot have elements of type {}", element.show(cx));
        Ok(element)
    }
}

/// `None` unless the attribute is a memref's layout.
pub fn layout_rank(cx: &Context, attr: Attr) -> Option<usize> {
    match attr.data(cx) {
        AttrData::AffineMap(map) => Some(map.dims as usize),
        AttrData::Strided(strided) => Some(strided.strides.len()),
        _ => None,
    }
}

pub fn memory_space(cx: &Context, attr: Attr) -> Result<Attr> {
    use AttrData::{Dialect, Dict, Int, Opaque, String};
    let allowed = matches!(attr.data(cx), Int(..) | String(..) | Dict(_) | Dialect { .. } | Opaque { .. });
    ensure!(allowed, "{} is neither a layout nor a memory space", attr.show(cx));
    Ok(attr)
}

pub fn constant_type(cx: &Context, ty: Type) -> Result<Type> {
    ensure!(ty.has_static_shape(cx), "a constant's type must have a static shape, unlike {}", ty.show(cx));
    Ok(ty)
}

pub fn array_element(cx: &Context, element: Type) -> Result<()> {
    let width = element.width(cx).filter(|&width| !element.is_index() && (width == 1 || width % 8 == 0));
    ensure!(width.is_some(), "an array holds i1, or integers or floats of whole bytes, not {}", element.show(cx));
    Ok(())
}

pub fn sparse(cx: &Context, ty: Type, indices: Attr, values: Attr) -> Result<AttrData> {
    let rank = constant_type(cx, ty)?.rank(cx) as i64;
    let dense = indices.as_dense(cx).filter(|dense| dense.ty().element(cx) == Type::I64);
    let dense = dense.ok_or_else(|| error!("the indices of a sparse constant must be i64"))?;
    let shape = dense.ty().shape(cx);
    let count = shape.first().copied().unwrap_or(0);
    ensure!(shape == [count, rank] || (rank == 1 && shape == [count]), "each index needs {rank} coordinates");
    let is_dense = matches!(values.data(cx), AttrData::Dense(_) | AttrData::DenseStrings { .. });
    let fits = values.ty(cx).is_some_and(|list| list.shape(cx) == [count] && list.element(cx) == ty.element(cx));
    ensure!(is_dense && fits, "a sparse constant needs a value for each of its {count} indices");
    // The coordinates of a splat repeat, however many its type claims.
    let coordinates =
        dense.ints(cx).into_iter().flatten().take(if dense.is_splat() { rank as usize } else { usize::MAX });
    for (coordinate, &size) in coordinates.zip(ty.shape(cx).iter().cycle()) {
        ensure!(coordinate.to_i64().is_some_and(|at| (0..size).contains(&at)), "an index lies outside {}", ty.show(cx));
    }
    Ok(AttrData::Sparse { ty, indices, values })
}
