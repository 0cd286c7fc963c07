//! Vulkan's standard layout of a storage buffer.

use crate::dialect::*;
use terrace_ir::prelude::*;

/// A type with its offsets and strides, and its size and alignment in bytes.
struct Placed {
    ty: Type,
    size: i64,
    alignment: i64,
}

/// Whether what is stored in the class must say its offsets and strides.
pub(crate) fn is_explicit(class: StorageClass) -> bool {
    use StorageClass::*;
    matches!(class, PhysicalStorageBuffer | PushConstant | StorageBuffer | Uniform)
}

/// `ty` with an offset for each member and a stride for each array inside it.
pub(crate) fn laid_out(cx: &Context, ty: Type) -> Result<Type> {
    Ok(place(cx, ty)?.ty)
}

pub(crate) fn size(cx: &Context, ty: Type) -> Result<i64> {
    Ok(place(cx, ty)?.size)
}

fn round_up(bytes: i64, alignment: i64) -> i64 {
    bytes.saturating_add(alignment - 1) / alignment * alignment
}

fn place(cx: &Context, ty: Type) -> Result<Placed> {
    let inner = |part| terrace_ir::with_stack(|| place(cx, part));
    let (ty, size, alignment) = if Scalars.accepts(cx, ty) {
        let (bytes, count) =
            (lane(cx, ty).width(cx).filter(|&bits| bits > 1).map_or(4, |bits| i64::from(bits / 8)), lanes(cx, ty));
        (ty, bytes * count, bytes * count.clamp(1, 4).cast_unsigned().next_power_of_two().cast_signed())
    } else if let Some(matrix) = ty.cast::<MatrixType>(cx) {
        let column = inner(matrix.column(cx))?;
        (ty, round_up(column.size, column.alignment) * matrix.columns(cx), column.alignment)
    } else if let Some(array) = ty.cast::<ArrayType>(cx) {
        let element = inner(array.element(cx))?;
        let stride = round_up(element.size, element.alignment);
        (
            *ArrayType::new(cx, array.count(cx), element.ty, stride),
            stride.saturating_mul(array.count(cx)),
            element.alignment,
        )
    } else if let Some(array) = ty.cast::<RuntimeArrayType>(cx) {
        let element = inner(array.element(cx))?;
        (*RuntimeArrayType::new(cx, element.ty, round_up(element.size, element.alignment)), 0, element.alignment)
    } else if let Some(record) = ty.cast::<StructType>(cx) {
        let (mut members, mut offsets, mut end, mut alignment) = (Vec::new(), Vec::new(), 0, 1);
        for member in parts(cx, ty) {
            let member = inner(member)?;
            let offset = round_up(end, member.alignment);
            ensure!(u32::try_from(offset).is_ok(), "cannot lay out {}, which is larger than 4 GiB", ty.show(cx));
            (end, alignment) = (offset.saturating_add(member.size), alignment.max(member.alignment));
            members.push(member.ty);
            offsets.push(offset);
        }
        let (of_members, own) = (record.member_decorations(cx), record.decorations(cx));
        (
            *StructType::new(cx, record.name(cx), Some(members), &offsets, of_members, own),
            round_up(end, alignment),
            alignment,
        )
    } else {
        ensure!(storage_class(cx, ty) == Some(StorageClass::PhysicalStorageBuffer), "cannot lay out {}", ty.show(cx));
        (ty, 8, 8)
    };
    Ok(Placed { ty, size, alignment })
}
