//! How a memref lies in memory, and how one of its elements is found, read and written.

use super::emulation::{Held, resized};
use super::*;
use crate::layout;
use spirv::{MemoryAccess, MemorySemantics, Scope, StorageClass};
use terrace_dialects::memref;
use terrace_dialects::mixed::{Mixed, Slice};
use terrace_rewrite::TypeConverter;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stored {
    /// As the values of its type are held.
    Whole,
    /// As an integer of its own, of this many bits.
    Bits(u32),
    /// As this many bits of an i32 that it shares with its neighbours.
    Packed(u32),
}

pub(super) struct Buffer {
    pub pointer: Type,
    pub class: StorageClass,
    pub stored: Stored,
}

impl Buffer {
    pub fn of(cx: &Context, target: &Lowering, ty: Type) -> Result<Self> {
        Self::in_class(cx, target, ty, spaces::class_of(cx, ty, target.is_kernel())?)
    }

    /// The buffer that a memref is, where it is no view. What a function makes without naming a space is its own.
    pub fn behind(cv: &SpirvConverter, root: Value) -> Result<Self> {
        let is_made =
            |op: Op| op.is::<memref::Alloca>(cv) || op.is::<memref::Alloc>(cv) || op.is::<memref::GetGlobal>(cv);
        match root.ty(cv) {
            ty if ty.memory_space(cv).is_none() && root.defining_op(cv).is_some_and(is_made) => {
                Self::in_class(cv, cv.state, ty, StorageClass::Function)
            }
            ty => Self::of(cv, cv.state, ty),
        }
    }

    fn in_class(cx: &Context, target: &Lowering, ty: Type, class: StorageClass) -> Result<Self> {
        let (stored, cell) = cell(cx, target, ty.element(cx), class)?;
        let per_cell = if let Stored::Packed(bits) = stored { 32 / u64::from(bits) } else { 1 };
        ensure!(ty.is_ranked(cx) && ty.strided(cx).is_some(), "{} has no strides", ty.show(cx));
        let count = extent(cx, ty).and_then(|elements| u32::try_from(elements.div_ceil(per_cell).max(1)).ok());
        let array = match count {
            Some(count) => *spirv::ArrayType::new(cx, count.into(), cell, 0),
            None if target.is_kernel() => cell,
            None => *spirv::RuntimeArrayType::new(cx, cell, 0),
        };
        let pointee = if target.is_kernel() { array } else { spirv::struct_of(cx, &[array], &[]) };
        let pointee = if layout::is_explicit(class) { layout::laid_out(cx, pointee)? } else { pointee };
        Ok(Self { pointer: spirv::pointer_to(cx, pointee, class), class, stored })
    }
}

/// How far past the start of its buffer a memref reaches, in elements, if its type says.
fn extent(cx: &Context, ty: Type) -> Option<u64> {
    let layout = ty.strided(cx)?;
    let natural = |number: i64| u64::try_from(number).ok();
    let mut dims = ty.shape(cx).iter().zip(layout.strides);
    dims.try_fold(natural(layout.offset)? + 1, |end, (&size, stride)| {
        end.checked_add(natural(size)?.saturating_sub(1).checked_mul(natural(stride)?)?)
    })
}

/// How an element is stored, and the type of what holds it. Only memory that the host sees must keep the real widths.
fn cell(cx: &Context, target: &Lowering, element: Type, class: StorageClass) -> Result<(Stored, Type)> {
    let held = target.convert(cx, element)?;
    ensure!(!element.is_memref(cx), "SPIR-V has no memref of memrefs");
    let can_store = |ty| target.has_type(cx, ty, None).and(target.has_type(cx, ty, Some(class)));
    let is_local = matches!(class, StorageClass::Function | StorageClass::Private | StorageClass::Workgroup);
    let scalar = element.complex_part(cx).unwrap_or(element.element(cx));
    let bits = match scalar {
        Type::I1 => target.bool_bits,
        _ => scalar.width(cx).unwrap_or(32).next_power_of_two().max(target.least_bits),
    };
    if is_local
        || bits >= 32 && scalar != Type::I1
        || held.element(cx) == scalar && scalar != Type::I1 && can_store(held).is_ok()
    {
        return Ok((Stored::Whole, held));
    }
    ensure!(
        element.element_count(cx).unwrap_or(1) == 1 && element.complex_part(cx).is_none(),
        "the target cannot store {} in {class}",
        element.show(cx)
    );
    let own = Type::int(cx, bits);
    Ok(if bits >= 8 && can_store(own).is_ok() { (Stored::Bits(bits), own) } else { (Stored::Packed(bits), Type::I32) })
}

fn index_value(cv: &mut SpirvConverter, number: Mixed) -> Value {
    let ty = cv.state.index;
    match number {
        Mixed::Static(number) => spirv::int_constant(cv, ty, number),
        Mixed::Dynamic(value) => value,
    }
}

/// `offset + indices · strides`, of converted values.
pub(super) fn linear(cv: &mut SpirvConverter, offset: Mixed, indices: &[Value], strides: &[Mixed]) -> Value {
    let mut sum = (offset != Mixed::Static(0)).then(|| index_value(cv, offset));
    for (&index, &stride) in indices.iter().zip(strides) {
        if stride == Mixed::Static(0) || index.constant_i64(cv) == Some(0) {
            continue;
        }
        let factor = (stride != Mixed::Static(1)).then(|| index_value(cv, stride));
        let term = factor.map_or(index, |factor| spirv::imul(cv, index, factor));
        sum = Some(sum.map_or(term, |sum| spirv::iadd(cv, sum, term)));
    }
    sum.unwrap_or_else(|| index_value(cv, Mixed::Static(0)))
}

/// The memref that a view is of. A pointer cannot move in a shader, so a view only changes how indices are counted.
pub(super) fn underlying(ir: &Body, view: Value) -> Value {
    let viewed = |value: &Value| {
        let op =
            value.defining_op(ir).filter(|op| !op.is::<memref::View>(ir) && !op.is::<memref::MemorySpaceCast>(ir))?;
        memref::viewed_by(ir, op)
    };
    std::iter::successors(Some(view), viewed).last().unwrap_or(view)
}

/// The pointer to the buffer that a memref is, or is a view of.
pub(super) fn base(cv: &mut SpirvConverter, view: Value) -> Value {
    let pointer = cv.operand(underlying(cv, view));
    // The type of a function's own memory does not say its class, so its pointer may have been cast.
    let cast = pointer.defined_by::<terrace_ir::builtin::UnrealizedConversionCast>(cv);
    cast.and_then(|cast| cast.operands(cv).first().copied())
        .filter(|own| spirv::Pointer.accepts(cv, own.ty(cv)))
        .unwrap_or(pointer)
}

/// The offset, the sizes and the strides of a memref, in one list of converted values.
pub(super) fn metadata(cv: &mut SpirvConverter, view: Value) -> Vec<Option<Mixed>> {
    let ty = view.ty(cv);
    let Some(layout) = ty.strided(cv) else { return Vec::new() };
    let stated = [&[layout.offset], ty.shape(cv), &layout.strides].concat();
    let mut known: Vec<Option<Mixed>> =
        stated.into_iter().map(|number| (number != DYNAMIC).then_some(number.into())).collect();
    let given = match view.defining_op(cv).filter(|_| known.contains(&None)) {
        Some(op) if op.is::<memref::Cast>(cv) || op.is::<memref::AssumeAlignment>(cv) => {
            let source = op.operand(cv, 0);
            terrace_ir::with_stack(|| metadata(cv, source))
        }
        Some(op) if op.is::<memref::ReinterpretCast>(cv) => {
            let Slice { offsets, sizes, strides } = Slice::of(cv, op).unwrap_or_default();
            let converted = |number| {
                Some(if let Mixed::Dynamic(value) = number { Mixed::Dynamic(cv.operand(value)) } else { number })
            };
            [offsets, sizes, strides].concat().into_iter().map(converted).collect()
        }
        _ => Vec::new(),
    };
    known.iter_mut().zip(given).for_each(|(known, given)| *known = known.or(given));
    known
}

/// One number of [`metadata`].
pub(super) fn known(cv: &mut SpirvConverter, number: Option<Mixed>) -> Result<Value> {
    Ok(index_value(cv, number.ok_or_else(unknown_layout)?))
}

fn unknown_layout() -> Diagnostic {
    error!(
        "a pointer carries no sizes, offset or strides, so they must be in \
         the memref's type or its 'memref.reinterpret_cast'"
    )
}

/// An element of a buffer.
#[derive(Clone, Copy)]
pub(super) struct Place {
    base: Value,
    position: Value,
    pub class: StorageClass,
    pub stored: Stored,
    element: Type,
    /// The stride of the last dimension.
    step: Mixed,
}

impl Place {
    pub fn of(cv: &mut SpirvConverter, view: Value, indices: &[Value]) -> Result<Self> {
        let (root, element) = (underlying(cv, view), view.ty(cv).element(cv));
        let Buffer { class, stored, .. } = Buffer::behind(cv, root)?;
        let (all, rank) = (metadata(cv, view), view.ty(cv).rank(cv));
        ensure!(indices.len() == rank, "it has {} indices for a memref of rank {rank}", indices.len());
        let layout = all.iter().take(1).chain(all.iter().skip(1 + rank)).copied().collect::<Option<Vec<Mixed>>>();
        let layout = layout.filter(|layout| !layout.is_empty()).ok_or_else(unknown_layout)?;
        let indices = cv.values(indices);
        let position = linear(cv, layout[0], &indices, &layout[1..]);
        Ok(Self { base: base(cv, root), position, class, stored, element, step: layout[rank] })
    }

    /// The element that is `count` further along the last dimension.
    pub fn advanced(self, cv: &mut SpirvConverter, count: Value) -> Self {
        Self { position: linear(cv, Mixed::Dynamic(self.position), &[count], &[self.step]), ..self }
    }

    /// The pointer to what holds the element.
    pub fn pointer(self, b: &mut Builder) -> Value {
        let index = match self.stored {
            Stored::Packed(bits) => with_int(b, spirv::udiv, self.position, (32 / bits).into()),
            _ => self.position,
        };
        let pointee = spirv::pointee(b, self.base.ty(b)).unwrap_or(Type::NONE);
        if pointee.is::<spirv::StructType>(b) {
            let first = spirv::int_constant(b, Type::I32, 0);
            spirv::access_chain(b, self.base, &[first, index])
        } else if pointee.is::<spirv::ArrayType>(b) {
            spirv::access_chain(b, self.base, &[index])
        } else {
            spirv::ptr_access_chain(b, self.base, index, &[])
        }
    }

    /// Where a packed element starts in its word.
    fn shift(self, b: &mut Builder, bits: u32) -> Value {
        let slot = with_int(b, spirv::umod, self.position, (32 / bits).into());
        let slot = resized(b, slot, Type::I32, false);
        with_int(b, spirv::imul, slot, bits.into())
    }

    pub fn scope(self) -> Scope {
        if self.class == StorageClass::Workgroup { Scope::Workgroup } else { Scope::Device }
    }

    /// Gives a load or a store the hints of `source`. An access through an address must say its alignment.
    fn hint(self, ir: &mut Body, access: Op, source: Op) {
        let held = spirv::pointee(ir, access.operand(ir, 0).ty(ir)).unwrap_or(Type::NONE);
        let natural = held
            .element(ir)
            .width(ir)
            .map(|bits| i64::from(bits / 8))
            .filter(|_| self.class == StorageClass::PhysicalStorageBuffer);
        let is_single = self.stored == Stored::Whole && source.def(ir).dialect == &memref::DIALECT;
        let alignment = source
            .attr(ir, "alignment")
            .and_then(|bytes| bytes.as_i64(ir))
            .filter(|&bytes| is_single && bytes < 1 << 31)
            .or(natural);
        let is_nontemporal = source.attr(ir, "nontemporal") == Some(Attr::TRUE);
        let flags = [(is_nontemporal, MemoryAccess::NONTEMPORAL), (alignment.is_some(), MemoryAccess::ALIGNED)];
        let flags =
            flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).reduce(|all, flag| all | flag);
        access.set(ir, spirv::Load::MEMORY_ACCESS, flags.map(|flags| MemoryAccess::make(ir, flags)));
        access.set(ir, spirv::Load::ALIGNMENT, alignment.map(|bytes| I32::make(ir, bytes)));
    }

    pub fn read(self, cv: &mut SpirvConverter, source: Op) -> Result<Value> {
        let pointer = self.pointer(cv);
        let load = spirv::Load::build(cv, pointer);
        self.hint(cv, *load, source);
        let cell = load.value(cv);
        let bits = match self.stored {
            Stored::Whole => return Ok(cell),
            Stored::Bits(_) => resized(cv, cell, Type::I32, true),
            Stored::Packed(bits) => {
                let shift = self.shift(cv, bits);
                spirv::shift_right_logical(cv, cell, shift)
            }
        };
        Ok(Held::of(cv, self.element)?.decoded(cv, bits))
    }

    pub fn write(self, cv: &mut SpirvConverter, source: Op, value: Value) -> Result<()> {
        let pointer = self.pointer(cv);
        let cell = match self.stored {
            Stored::Whole => value,
            Stored::Bits(bits) => {
                let (encoded, ty) = (Held::of(cv, self.element)?.encoded(cv, value), Type::int(cv, bits));
                resized(cv, encoded, ty, true)
            }
            // Another invocation may be writing a neighbour in the same word.
            Stored::Packed(bits) => {
                let (encoded, shift) = (Held::of(cv, self.element)?.encoded(cv, value), self.shift(cv, bits));
                let mask = spirv::int_constant(cv, Type::I32, (1 << bits) - 1);
                let own = spirv::bitwise_and(cv, encoded, mask);
                let [own, mask] = [own, mask].map(|field| spirv::shift_left_logical(cv, field, shift));
                let others = spirv::not(cv, mask);
                spirv::atomic_and(cv, pointer, others, self.scope(), MemorySemantics::NONE);
                spirv::atomic_or(cv, pointer, own, self.scope(), MemorySemantics::NONE);
                return Ok(());
            }
        };
        let store = spirv::Store::build(cv, pointer, cell);
        self.hint(cv, *store, source);
        Ok(())
    }
}
