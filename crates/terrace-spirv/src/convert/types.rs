//! Which type stands for which.

use super::memory::Buffer;
use super::*;
use terrace_dialects::gpu;
use terrace_rewrite::TypeConverter;

impl TypeConverter for Lowering {
    fn convert(&self, cx: &Context, ty: Type) -> Result<Type> {
        if spirv::is_of_dialect(cx, ty) {
            Ok(ty)
        } else if ty.is_memref(cx) {
            Ok(Buffer::of(cx, self, ty)?.pointer)
        } else if ty.is_tensor(cx) {
            let count = ty.element_count(cx).filter(|&count| count > 0 && u32::try_from(count).is_ok());
            let count = count.ok_or_else(|| error!("{} has no fixed size that an array can have", ty.show(cx)))?;
            Ok(*spirv::ArrayType::new(cx, count, self.convert(cx, ty.element(cx))?, 0))
        } else if ty.is_vector(cx) {
            self.vector(cx, ty)
        } else if let Some(part) = ty.complex_part(cx) {
            ensure!(self.scalar(cx, part)? == part, "the target lacks the parts of {}", ty.show(cx));
            Ok(Type::vector(cx, &[2], part))
        } else if let Some(matrix) = ty.cast::<gpu::MMAMatrix>(cx) {
            super::gpu::matrix_type(cx, matrix)
        } else {
            self.scalar(cx, ty)
        }
    }
}

impl Lowering {
    /// Whether the target has values of the type, or can store them in `class`.
    pub(super) fn has_type(&self, cx: &Context, ty: Type, class: Option<spirv::StorageClass>) -> Result<()> {
        let mut needs = Needs::default();
        needs.add_type(cx, ty, class);
        let met = needs.first.iter().try_for_each(|need| self.allowed.meet(cx, need).map(drop));
        met.map_err(|error| error.about(&ty.show(cx)))
    }

    fn scalar(&self, cx: &Context, ty: Type) -> Result<Type> {
        if ty.is_index() {
            return Ok(self.index);
        }
        let Some(width) = ty.width(cx).filter(|width| (1..=64).contains(width)) else {
            bail!("SPIR-V has nothing like {}", ty.show(cx));
        };
        let lack = match spirv::Scalar.accepts(cx, ty) {
            true => self.has_type(cx, ty, None).err(),
            false => Some(error!("SPIR-V has no {}", ty.show(cx))),
        };
        match (lack, ty.is_float(cx), width) {
            (None, ..) => Ok(ty),
            (_, true, ..=8) if self.emulates_small_floats => self.scalar(cx, Type::int(cx, width)),
            (_, true, 16) if self.emulates_narrow => Ok(Type::F32),
            (_, false, ..=32) if self.emulates_narrow => Ok(Type::I32),
            (_, false, 33..) if self.allowed.has(Capability::Int64) => Ok(Type::I64),
            (_, false, 64) => Ok(wide::halves_type(cx)),
            (Some(lack), ..) => Err(lack),
        }
    }

    fn vector(&self, cx: &Context, ty: Type) -> Result<Type> {
        let element = self.scalar(cx, ty.element(cx))?;
        ensure!(!ty.is_scalable(cx), "SPIR-V has no scalable vectors");
        if ty.element_count(cx) == Some(1) {
            return Ok(element);
        }
        self.has_type(cx, ty.element(cx), None)
            .or_else(|lack| if element.is_vector(cx) { Err(lack) } else { Ok(()) })?;
        let converted = ty.with_element(cx, element);
        ensure!(
            spirv::Vector.accepts(cx, converted),
            "a vector has 2, 3, 4, 8 or 16 elements in a row, unlike {}",
            ty.show(cx)
        );
        self.has_type(cx, converted, None).map(|()| converted)
    }
}
