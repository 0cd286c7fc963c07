//! What a load or a store of another type does to the contents of a slot.

use super::sizes::Sizes;
use crate::dialect::{self as llvm, PtrType};
use terrace_ir::prelude::*;

/// Wider contents are not taken apart as integers.
const MAX_BITS: u64 = 1 << 16;

/// Whether a value of type `part` can be read from, or written to, the start of one of type `whole`.
pub fn fits(cx: &Context, sizes: Sizes, part: Type, whole: Type) -> bool {
    let bits = |ty: Type| {
        let is_plain = !(ty.is_vector(cx) && ty.element(cx).is::<PtrType>(cx));
        sizes.bits(ty).filter(|&bits| is_plain && bits % 8 == 0 && bits <= MAX_BITS)
    };
    let are_pointers = part.is::<PtrType>(cx) && whole.is::<PtrType>(cx);
    part == whole || bits(part).zip(bits(whole)).is_some_and(|(x, y)| if are_pointers { x == y } else { x <= y })
}

fn width(sizes: Sizes, ty: Type) -> u32 {
    sizes.bits(ty).unwrap_or(0) as u32
}

/// The same bits as another type.
pub fn recast(b: &mut Builder, sizes: Sizes, value: Value, to: Type) -> Value {
    let from = value.ty(b);
    let integer = Type::int(b, width(sizes, from).max(1));
    let cast = match (from.is::<PtrType>(b), to.is::<PtrType>(b)) {
        _ if from == to => return value,
        (true, true) => llvm::addrspacecast(b, to, value),
        (true, false) => {
            let address = llvm::ptrtoint(b, integer, value);
            return recast(b, sizes, address, to);
        }
        (false, true) => {
            let address = recast(b, sizes, value, integer);
            llvm::inttoptr(b, to, address)
        }
        (false, false) => llvm::bitcast(b, to, value),
    };
    b.fold(cast)
}

fn as_integer(b: &mut Builder, sizes: Sizes, value: Value) -> Value {
    let ty = Type::int(b, width(sizes, value.ty(b)));
    recast(b, sizes, value, ty)
}

fn constant(b: &mut Builder, value: Int) -> Value {
    let ty = Type::int(b, value.width());
    let attr = Attr::new(b, AttrData::Int(value, ty));
    llvm::mlir_constant(b, ty, attr)
}

/// The value of type `ty` that `whole` begins with.
pub fn extract(b: &mut Builder, sizes: Sizes, whole: Value, ty: Type) -> Value {
    let (wide, narrow) = (width(sizes, whole.ty(b)), width(sizes, ty));
    if wide == narrow {
        return recast(b, sizes, whole, ty);
    }
    let mut bits = as_integer(b, sizes, whole);
    if sizes.is_big_endian() {
        let distance = constant(b, Int::new(wide, (wide - narrow).into()));
        bits = llvm::lshr(b, bits, distance);
    }
    let integer = Type::int(b, narrow);
    let low = llvm::trunc(b, integer, bits);
    recast(b, sizes, low, ty)
}

/// `whole` with `part` written over its start.
pub fn insert(b: &mut Builder, sizes: Sizes, part: Value, whole: Value) -> Value {
    let ty = whole.ty(b);
    let (wide, narrow) = (width(sizes, ty), width(sizes, part.ty(b)));
    let (old, new, integer) = (as_integer(b, sizes, whole), as_integer(b, sizes, part), Type::int(b, wide));
    let (mut new, mut covered) = (llvm::zext(b, integer, new), Int::all_ones(narrow).zext(wide));
    if sizes.is_big_endian() {
        let distance = constant(b, Int::new(wide, (wide - narrow).into()));
        (new, covered) = (llvm::shl(b, new, distance), covered.shl(wide - narrow));
    }
    let mask = constant(b, covered.not());
    let kept = llvm::and(b, old, mask);
    let merged = llvm::or(b, kept, new);
    recast(b, sizes, merged, ty)
}

/// The number of type `ty` that has `byte` in each of its bytes.
pub fn repeat(b: &mut Builder, sizes: Sizes, byte: Value, ty: Type) -> Value {
    let bits = width(sizes, ty);
    let integer = Type::int(b, bits);
    let filled = match byte.constant_i64(b) {
        _ if bits == 8 => byte,
        Some(known) => constant(b, Int::from_le_bytes(bits, &vec![known as u8; bits as usize / 8])),
        None => {
            let doublings = std::iter::successors(Some(8), |done| Some(done * 2)).take_while(|&done| done < bits);
            doublings.fold(llvm::zext(b, integer, byte), |so_far, done| {
                let distance = llvm::int(b, integer, done.into());
                let shifted = llvm::shl(b, so_far, distance);
                llvm::or(b, so_far, shifted)
            })
        }
    };
    recast(b, sizes, filled, ty)
}
