//! Which LLVM type stands for which.

use crate::dialect::{self as llvm, ArrayType, PtrType, StructType};
use terrace_ir::dialect::Interface;
use terrace_ir::prelude::*;
use terrace_rewrite::TypeConverter;

/// The most vectors of rank 1 that one of a higher rank is taken apart into.
const MOST_ROWS: i64 = 1 << 16;
const MOST_LANES: i64 = 1 << 20;

/// How `convert-to-llvm` lowers a type of a dialect that it does not know. The type lists it under `implements`.
pub trait LlvmType {
    /// The type that stands for this one. It may be any that can be lowered in turn, such as a memref.
    fn llvm_type(&self, cx: &Context) -> Result<Type>;
}

impl Interface<Type> for dyn LlvmType {}

/// The choices that a conversion to the `llvm` dialect makes.
#[derive(Clone, Copy)]
pub struct Lowering {
    /// The integer type that stands for `index`.
    pub index: Type,
    /// Whether functions take and give a memref as just its pointer, which needs a static layout.
    pub bare_pointers: bool,
    /// The address space for a memory space that is not a number.
    pub address_space: fn(&Context, Attr) -> Option<i64>,
    pub(super) recoverable_asserts: bool,
    pub(super) aligned_alloc: bool,
    pub(super) generic_allocator: bool,
    pub(super) reassociate_reductions: bool,
    /// Whether all pointers are of the default address space, whatever the memory space of their memref.
    pub(super) one_address_space: bool,
    /// The type for one that only this target can lower.
    pub(super) target_type: fn(&Context, Type) -> Option<Result<Type>>,
    /// Builds what this target does about a failed assertion, in place of printing and aborting.
    pub(super) report_failure: Option<fn(&mut super::LlvmConverter, terrace_dialects::cf::Assert)>,
    #[cfg(feature = "gpu")]
    pub(super) kernel_memrefs: super::gpu::KernelMemrefs,
}

impl Default for Lowering {
    fn default() -> Self {
        Self {
            index: Type::I64,
            bare_pointers: false,
            address_space: |cx, space| Some(space.cast::<llvm::AddressSpaceAttr>(cx)?.address_space(cx) as i64),
            recoverable_asserts: false,
            aligned_alloc: false,
            generic_allocator: false,
            reassociate_reductions: false,
            one_address_space: false,
            target_type: |_, _| None,
            report_failure: None,
            #[cfg(feature = "gpu")]
            kernel_memrefs: super::gpu::KernelMemrefs::Descriptors,
        }
    }
}

impl Lowering {
    /// The defaults, with indices of this many bits unless that is 0.
    pub fn with_index_width(cx: &Context, bits: u32) -> Self {
        Self { index: if bits == 0 { Type::I64 } else { Type::int(cx, bits) }, ..Self::default() }
    }

    /// The type of the pointers in a memref's descriptor.
    pub(super) fn pointer_into(&self, cx: &Context, memref: Type) -> Result<Type> {
        let Some(space) = memref.memory_space(cx).filter(|_| !self.one_address_space) else { return Ok(llvm::ptr(cx)) };
        let number = space.as_i64(cx).or_else(|| (self.address_space)(cx, space));
        let number = number.filter(|number| (0..1 << 24).contains(number));
        Ok(*PtrType::new(
            cx,
            number.ok_or_else(|| error!("the memory space {} is no address space of LLVM", space.show(cx)))?,
        ))
    }

    fn vector(&self, cx: &Context, ty: Type) -> Result<Type> {
        let element = self.convert(cx, ty.element(cx))?;
        let Some((&length, leading)) = ty.shape(cx).split_last() else { return Ok(Type::vector(cx, &[1], element)) };
        let (outer, last) = ty.scalable_dims(cx).split_at(leading.len());
        ensure!(!outer.contains(&true), "only the last dimension of {} can be scalable in LLVM", ty.show(cx));
        let rows = leading.iter().fold(1i64, |rows, &size| rows.saturating_mul(size));
        ensure!(rows <= MOST_ROWS, "{} has more than {MOST_ROWS} rows", ty.show(cx));
        ensure!(length <= MOST_LANES, "{} has rows of more than {MOST_LANES} elements", ty.show(cx));
        let row = Type::new(cx, TypeData::Vector { shape: [length].into(), scalable: last.into(), element });
        ensure!(llvm::is_compatible(cx, row), "LLVM has no vectors of {}", element.show(cx));
        Ok(leading.iter().rev().fold(row, |inner, &size| llvm::array_of(cx, size, inner)))
    }

    fn descriptor(&self, cx: &Context, ty: Type) -> Result<Type> {
        let pointer = self.pointer_into(cx, ty)?;
        self.convert(cx, ty.element(cx))?;
        if !ty.is_ranked(cx) {
            return Ok(llvm::struct_of(cx, &[self.index, llvm::ptr(cx)]));
        }
        ensure!(ty.strided(cx).is_some(), "the layout of {} has no strides", ty.show(cx));
        let list = llvm::array_of(cx, ty.rank(cx) as i64, self.index);
        Ok(llvm::struct_of(cx, &[pointer, pointer, self.index, list, list][..if ty.rank(cx) == 0 { 3 } else { 5 }]))
    }

    fn dialect_type(&self, cx: &Context, ty: Type) -> Result<Type> {
        if let Some(array) = ty.cast::<ArrayType>(cx) {
            return Ok(llvm::array_of(cx, array.length(cx), self.convert(cx, array.element(cx))?));
        }
        if let Some(record) = ty.cast::<StructType>(cx) {
            let members = record.members(cx).into_iter().flatten().map(|member| self.convert(cx, member));
            let name = record.name(cx).map(|name| format!("_Converted.{name}"));
            return Ok(*StructType::new(
                cx,
                name.as_deref(),
                Some(members.collect::<Result<_>>()?),
                record.packed(cx),
                false,
            ));
        }
        match ty.interface::<dyn LlvmType>(cx).map(|own| own.llvm_type(cx)).transpose()? {
            Some(lowered) if lowered != ty => self.convert(cx, lowered),
            _ => Err(error!("LLVM has no type for {}", ty.show(cx))),
        }
    }
}

impl TypeConverter for Lowering {
    fn convert(&self, cx: &Context, ty: Type) -> Result<Type> {
        terrace_ir::with_stack(|| match ty.data(cx) {
            _ if llvm::is_compatible(cx, ty) => Ok(ty),
            TypeData::Index => Ok(self.index),
            TypeData::Int { width, .. } => Ok(Type::int(cx, *width)),
            TypeData::Float(kind) if kind.width() <= 8 => Ok(Type::int(cx, kind.width())),
            TypeData::Complex(part) => Ok(llvm::struct_of(cx, &[self.convert(cx, *part)?; 2])),
            TypeData::Function { .. } => Ok(llvm::ptr(cx)),
            TypeData::Vector { .. } => self.vector(cx, ty),
            TypeData::MemRef { .. } | TypeData::UnrankedMemRef { .. } => self.descriptor(cx, ty),
            _ => (self.target_type)(cx, ty).unwrap_or_else(|| self.dialect_type(cx, ty)),
        })
    }
}
