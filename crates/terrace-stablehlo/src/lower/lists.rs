//! Small tensors whose elements are at hand one by one: counters, indices and shapes. They need no memory.

use super::sizes::require_at_most;
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, tensor};
use terrace_ir::prelude::*;

/// More than the ranks that programs have.
const LONGEST_LIST: i64 = 16;

pub fn is_short(cx: &Context, ty: Type) -> bool {
    ty.element_count(cx).is_some_and(|count| (1..=LONGEST_LIST).contains(&count))
}

pub fn is_list(ir: &Body, tensor: Value) -> bool {
    tensor.defined_by::<tensor::FromElements>(ir).is_some()
}

/// Whether reading its elements takes no more than a load, and waits for no loop.
pub fn is_at_hand(ir: &Body, tensor: Value) -> bool {
    let is_scalar_argument = tensor.defining_op(ir).is_none() && tensor.ty(ir).rank(ir) == 0;
    is_short(ir, tensor.ty(ir)) && (is_list(ir, tensor) || tensor.constant(ir).is_some() || is_scalar_argument)
}

/// The element of a tensor of rank 0.
pub fn only_element(b: &mut Builder, tensor: Value) -> Value {
    elements(b, tensor)[0]
}

/// The elements of a tensor of static shape, in row-major order.
pub fn elements(b: &mut Builder, tensor: Value) -> Values {
    if let Some(list) = tensor.defined_by::<tensor::FromElements>(b) {
        return list.elements(b);
    }
    let shape = tensor.ty(b).shape(b.cx);
    let element = |number: i64| {
        let subscript = |dim: usize| number / shape[dim + 1..].iter().product::<i64>() % shape[dim];
        let position: Values = (0..shape.len()).map(|dim| arith::constant_index(b, subscript(dim))).collect();
        let element = tensor::extract(b, tensor, &position);
        b.fold(element)
    };
    (0..shape.iter().product()).map(element).collect()
}

pub fn list(b: &mut Builder, shape: &[i64], elements: &[Value]) -> Value {
    tensor::from_elements(b, Type::tensor(b.cx, shape, elements[0].ty(b)), elements)
}

/// An element of the tensor of indices `like`, as an index. An unsigned one that is too great becomes the greatest.
pub fn as_index(b: &mut Builder, element: Value, like: Value) -> Value {
    match like.ty(b).element(b) {
        Type::INDEX => element,
        ty if ty.is_unsigned(b) => {
            let (index, greatest) = (arith::index_castui(b, Type::INDEX, element), arith::constant_index(b, i64::MAX));
            arith::minui(b, index, greatest)
        }
        _ => arith::index_cast(b, Type::INDEX, element),
    }
}

/// The numbers in operand `index` of `op`, which has become `operands[index]`.
pub fn amounts(b: &mut Builder, op: Op, operands: &[Value], index: usize) -> Result<Vec<Mixed>> {
    let original = op.operand(b, index);
    ensure!(original.ty(b).has_static_shape(b), "its operand {index} needs a static shape");
    let is_unsigned = original.ty(b).element(b).is_unsigned(b);
    let elements = elements(b, operands[index]);
    let amount = |element: Value| match (element.constant_i64(b), measured_size(b, element)) {
        (Some(number), _) if number >= 0 || !is_unsigned && number != DYNAMIC => number.into(),
        (_, Some(size)) => Mixed::from(size).folded(b),
        _ => as_index(b, element, original).into(),
    };
    Ok(elements.into_iter().map(amount).collect())
}

/// As [`amounts`], for sizes.
pub fn given_sizes(b: &mut Builder, op: Op, operands: &[Value], index: usize) -> Result<Vec<Mixed>> {
    let sizes = amounts(b, op, operands, index)?;
    for &size in &sizes {
        if !matches!(size, Mixed::Dynamic(size) if size.defined_by::<tensor::Dim>(b).is_some()) {
            require_at_most(b, 0, size, "a size is negative")?;
        }
    }
    Ok(sizes)
}

/// The index that an integer is a copy of. A program's sizes fit in 32 bits, as `get_dimension_size` checks.
fn measured_size(ir: &Body, mut integer: Value) -> Option<Value> {
    loop {
        let op = integer.defining_op(ir).filter(|_| integer.ty(ir).width(ir) >= Some(32))?;
        if op.is::<arith::IndexCast>(ir) {
            return Some(op.operand(ir, 0)).filter(|size| size.ty(ir).is_index());
        }
        integer = (op.is::<arith::ExtSI>(ir) || op.is::<arith::TruncI>(ir)).then(|| op.operand(ir, 0))?;
    }
}
