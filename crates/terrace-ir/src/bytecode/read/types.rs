//! Builtin types.

use super::Reader;
use crate::bytecode::codes::{FLOATS, LATER_FLOATS, SIGNEDNESS, ty};
use crate::well_formed::{self, Container};
use crate::{Attr, DYNAMIC, Result, Type, TypeData, bail, ensure};

impl Reader<'_> {
    pub(super) fn ty(&mut self) -> Result<Type> {
        self.number().and_then(|index| self.type_at(index))
    }

    pub(super) fn type_at(&mut self, index: u64) -> Result<Type> {
        self.resolve(("type", index), self.types, |p| p.ty(), Self::encoded_type)
    }

    fn encoded_type(&mut self, dialect: &str) -> Result<Type> {
        if dialect != "builtin" {
            return self.laid_out(dialect, "types");
        }
        let code = self.number()?;
        let data = match code {
            ty::INT => {
                let both = self.number()?;
                let Some(&signedness) = SIGNEDNESS.get(both as usize & 3) else { bail!("there is no such signedness") };
                TypeData::Int { width: well_formed::int_width(u32::try_from(both >> 2).ok())?, signedness }
            }
            ty::INDEX => TypeData::Index,
            ty::NONE => TypeData::None,
            ty::BF16..=ty::F128 => TypeData::Float(FLOATS[(code - ty::BF16) as usize]),
            ty::FUNCTION => TypeData::Function { inputs: self.list(Self::ty)?, results: self.list(Self::ty)? },
            ty::TUPLE => TypeData::Tuple(self.list(Self::ty)?),
            ty::COMPLEX => TypeData::Complex(self.element(Container::Complex)?),
            ty::TENSOR | ty::ENCODED_TENSOR => {
                let encoding = (code == ty::ENCODED_TENSOR).then(|| self.attr()).transpose()?;
                well_formed::tensor(self.cx, self.shape()?, self.element(Container::Tensor)?, encoding)?
            }
            ty::UNRANKED_TENSOR => TypeData::UnrankedTensor { element: self.element(Container::Tensor)? },
            ty::MEMREF | ty::MEMREF_IN_SPACE => {
                let space = self.memory_space(code == ty::MEMREF_IN_SPACE)?;
                let (shape, element, layout) = (self.shape()?, self.element(Container::MemRef)?, self.attr()?);
                let fits = well_formed::layout_rank(self.cx, layout) == Some(shape.len());
                ensure!(fits, "a memref of rank {} needs a layout of that rank", shape.len());
                TypeData::MemRef { shape, element, layout: Some(layout), space }
            }
            ty::UNRANKED_MEMREF | ty::UNRANKED_MEMREF_IN_SPACE => TypeData::UnrankedMemRef {
                space: self.memory_space(code == ty::UNRANKED_MEMREF_IN_SPACE)?,
                element: self.element(Container::MemRef)?,
            },
            ty::VECTOR | ty::SCALABLE_VECTOR => self.vector(code == ty::SCALABLE_VECTOR)?,
            ty::TF32.. if let Some(&kind) = LATER_FLOATS.get((code - ty::TF32) as usize) => TypeData::Float(kind),
            _ => bail!("there is no builtin type of kind {code}"),
        };
        Ok(Type::new(self.cx, data))
    }

    fn shape(&mut self) -> Result<Box<[i64]>> {
        self.list(|r| {
            let size = r.signed()?;
            ensure!(size >= 0 || size == DYNAMIC, "a shape cannot have the size {size}");
            Ok(size)
        })
        .and_then(well_formed::shape)
    }

    fn element(&mut self, container: Container) -> Result<Type> {
        container.element(self.cx, self.ty()?)
    }

    fn memory_space(&mut self, is_present: bool) -> Result<Option<Attr>> {
        is_present.then(|| well_formed::memory_space(self.cx, self.attr()?)).transpose()
    }

    fn vector(&mut self, is_scalable: bool) -> Result<TypeData> {
        let scalable: Option<Box<[bool]>> = is_scalable.then(|| self.list(|r| Ok(r.byte()? != 0))).transpose()?;
        let shape = self.shape()?;
        let scalable = scalable.unwrap_or_else(|| vec![false; shape.len()].into());
        ensure!(shape.iter().all(|&size| size > 0), "a vector's sizes must be positive constants");
        ensure!(scalable.len() == shape.len(), "a vector must say of each size whether it is scalable");
        Ok(TypeData::Vector { shape, scalable, element: self.element(Container::Vector)? })
    }
}
