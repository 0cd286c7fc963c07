//! `llvm.alloca` as a slot, for `mem2reg` and `sroa`.

mod bits;
pub(super) mod sizes;

use super::*;
use sizes::Sizes;
use terrace_ir::prelude::*;
use terrace_transforms::slots::{Access, Members, Selection, Slot, Slots};

/// Longer arrays are not split.
const MAX_MEMBERS: i64 = 16;

/// An access to some address that is not volatile.
#[derive(Clone, Copy)]
enum Touch {
    Load(Type),
    Store(Value),
    Fill { byte: Value, length: u64 },
    CopyFrom { source: Value, length: u64 },
    CopyTo { target: Value, length: u64 },
}

impl Touch {
    fn of(ir: &Body, op: Op, address: Value) -> Option<Self> {
        if let Some(load) = op.cast::<Load>(ir) {
            return (!load.volatile(ir)).then(|| Self::Load(load.res(ir).ty(ir)));
        }
        if let Some(store) = op.cast::<Store>(ir) {
            return (!store.volatile(ir) && store.value(ir) != address).then(|| Self::Store(store.value(ir)));
        }
        let fills = op.is::<Memset>(ir) || op.is::<MemsetInline>(ir);
        let copies = op.is::<Memcpy>(ir) || op.is::<MemcpyInline>(ir) || op.is::<Memmove>(ir);
        ((fills || copies) && op.attr(ir, "isVolatile") == Some(Attr::FALSE)).then_some(())?;
        let length = op.attr(ir, "len").or_else(|| op.operands(ir).get(2)?.constant(ir))?.as_int(ir)?.to_u64()?;
        let (target, second) = (op.operand(ir, 0), op.operand(ir, 1));
        Some(match fills {
            true => Self::Fill { byte: second, length },
            false if target == address => Self::CopyFrom { source: second, length },
            false => Self::CopyTo { target, length },
        })
    }

    fn bytes(self, ir: &Body, sizes: Sizes) -> Option<u64> {
        match self {
            Self::Load(ty) => sizes.bytes(ty),
            Self::Store(value) => sizes.bytes(value.ty(ir)),
            Self::Fill { length, .. } | Self::CopyFrom { length, .. } | Self::CopyTo { length, .. } => Some(length),
        }
    }
}

/// Builds a fill or a copy like `op`, with other operands and another length.
fn rebuild_bulk(b: &mut Builder, op: Op, operands: [Value; 2], length: u64) {
    let mut state = op.state(b);
    state.operands = operands[..].into();
    if let Some(&old) = op.operands(b).get(2) {
        let ty = old.ty(b);
        state.operands.push(int(b, ty, length as i64));
    }
    let new = b.create(state);
    if let Some(ty) = op.attr(b, "len").and_then(|old| old.ty(b)) {
        let length = Attr::int(b, ty, length as i64);
        new.set_attr(b, "len", length);
    }
    // What these say of the whole need not hold for a member.
    ["arg_attrs", "tbaa"].into_iter().for_each(|name| new.set_attr(b, name, None));
}

/// The member that `gep` points into, how far into it, and the bytes that are left of it.
fn locate(ir: &Body, sizes: Sizes, gep: Gep, slot: Slot) -> Option<(i64, u64, u64)> {
    let offset = sizes.offset(ir, gep)?;
    (0..).zip(sizes.members(slot.ty)?).find_map(|(index, (start, bytes))| {
        let inside = offset.checked_sub(start).filter(|&inside| inside < bytes && inside <= i32::MAX as u64)?;
        Some((index, inside, bytes - inside))
    })
}

impl Slots for Dialect {
    fn allocated(&self, ir: &Body, op: Op) -> Option<(Value, Type)> {
        let alloca = op.cast::<Alloca>(ir).filter(|_| op.block(ir).is_some_and(|block| block.is_entry(ir)))?;
        is_compatible(ir, alloca.elem_type(ir)).then(|| (alloca.res(ir), alloca.elem_type(ir)))
    }

    fn undefined(&self, b: &mut Builder, slot: Slot) -> Value {
        mlir_undef(b, slot.ty)
    }

    fn access(&self, ir: &Body, op: Op, slot: Slot) -> Option<Access> {
        let (sizes, touch) = (Sizes::new(ir, slot.layout), Touch::of(ir, op, slot.address)?);
        let is_whole = || touch.bytes(ir, sizes).is_some_and(|bytes| Some(bytes) == sizes.bytes(slot.ty));
        // A value keeps neither padding nor the spare bits of a byte.
        let is_dense = || sizes.is_dense(slot.ty);
        match touch {
            Touch::Load(ty) => bits::fits(ir, sizes, ty, slot.ty).then_some(Access::Reads),
            Touch::Store(value) if value.ty(ir) == slot.ty => Some(Access::Overwrites),
            Touch::Store(value) => bits::fits(ir, sizes, value.ty(ir), slot.ty)
                .then(|| if is_whole() { Access::Overwrites } else { Access::Updates }),
            Touch::Fill { .. } => {
                let is_number = slot.ty.is_int(ir) || slot.ty.is_float(ir);
                (is_number && is_whole() && bits::fits(ir, sizes, Type::I8, slot.ty)).then_some(Access::Overwrites)
            }
            Touch::CopyFrom { source, .. } if source == slot.address => is_whole().then_some(Access::Reads),
            Touch::CopyFrom { .. } => (is_whole() && is_dense()).then_some(Access::Overwrites),
            Touch::CopyTo { .. } => (is_whole() && is_dense()).then_some(Access::Reads),
        }
    }

    fn promote(&self, b: &mut Builder, op: Op, slot: Slot, contents: Option<Value>) -> Option<Value> {
        let (sizes, mut loaded) = (Sizes::new(b.cx, slot.layout), None);
        let stored = match (Touch::of(b, op, slot.address)?, contents) {
            (Touch::Load(ty), _) => {
                loaded = Some(bits::extract(b, sizes, contents?, ty));
                None
            }
            (Touch::Store(value), Some(whole)) => Some(bits::insert(b, sizes, value, whole)),
            (Touch::Store(value), None) => Some(bits::recast(b, sizes, value, slot.ty)),
            (Touch::Fill { byte, .. }, _) => Some(bits::repeat(b, sizes, byte, slot.ty)),
            (Touch::CopyFrom { .. }, Some(_)) => None,
            (Touch::CopyFrom { source, .. }, None) => Some(load(b, slot.ty, source)),
            (Touch::CopyTo { target, .. }, _) => {
                Store::build(b, contents?, target);
                None
            }
        };
        op.replace(b, loaded.as_slice());
        stored
    }

    fn is_remark(&self, ir: &Body, op: Op) -> bool {
        let is_idle = |gep: Gep| gep.indices(ir).iter().all(|&index| index == GepIndex::Constant(0));
        let kind = op.def(ir).mnemonic();
        ["intr.lifetime.", "intr.invariant.", "intr.dbg."].iter().any(|family| kind.starts_with(family))
            || matches!(
                kind,
                "bitcast" | "addrspacecast" | "intr.launder.invariant.group" | "intr.strip.invariant.group"
            )
            || op.cast::<Gep>(ir).is_some_and(is_idle)
    }

    fn note_store(&self, b: &mut Builder, remark: Op, contents: Value) {
        if remark.is::<DbgDeclare>(b) {
            let state = OpState { def: DbgValue::def(), operands: [contents][..].into(), ..remark.state(b) };
            b.create(state);
        }
    }

    fn drop_remark(&self, b: &mut Builder, remark: Op) {
        if !remark.is::<DbgValue>(b) {
            return remark.erase(b);
        }
        // The debugger must not go on showing an earlier value.
        let ty = remark.operand(b, 0).ty(b);
        let unknown = mlir_undef(b, ty);
        remark.set_operand(b, 0, unknown);
    }

    fn is_aggregate(&self, ir: &Body, op: Op, slot: Slot) -> bool {
        let is_short = |count: i64| count <= MAX_MEMBERS || slot.ty.is::<StructType>(ir);
        op.operand(ir, 0).constant_i64(ir) == Some(1) && member_count(ir, slot.ty).is_some_and(is_short)
    }

    fn allocate_member(&self, b: &mut Builder, op: Op, index: i64) -> (Value, Type) {
        let ty = member(b, Alloca::wrap(op).elem_type(b), index).expect("a selected member exists");
        let alloca = Alloca::wrap(b.copy(op, &mut Mapping::default()));
        alloca.set_elem_type(b, ty);
        (alloca.res(b), ty)
    }

    fn select(&self, ir: &Body, op: Op, slot: Slot) -> Option<Selection> {
        let sizes = Sizes::new(ir, slot.layout);
        if let Some(gep) = op.cast::<Gep>(ir) {
            let (index, _, left) = locate(ir, sizes, gep, slot)?;
            return Some(Selection { members: vec![index], confined: Some((gep.res(ir), left)) });
        }
        let (touch, places) = (Touch::of(ir, op, slot.address)?, sizes.members(slot.ty)?);
        let (bytes, whole) = (touch.bytes(ir, sizes)?, sizes.bytes(slot.ty)?);
        let has_no_gaps = places.iter().map(|place| place.1).sum::<u64>() == whole;
        let members = match touch {
            Touch::Load(_) | Touch::Store(_) if bytes <= places.first()?.1 => vec![0],
            Touch::Fill { .. } if bytes <= whole => Vec::new(),
            Touch::CopyFrom { .. } if bytes == whole => Vec::new(),
            Touch::CopyTo { .. } if bytes == whole && has_no_gaps => (0..places.len() as i64).collect(),
            _ => return None,
        };
        Some(Selection { members, confined: None })
    }

    fn confine(&self, ir: &Body, op: Op, slot: Slot, (address, bytes): (Value, u64)) -> Option<Option<(Value, u64)>> {
        let sizes = Sizes::new(ir, slot.layout);
        if let Some(gep) = op.cast::<Gep>(ir) {
            let offset = sizes.offset(ir, gep).filter(|&offset| offset < bytes)?;
            return Some(Some((gep.res(ir), bytes - offset)));
        }
        let touch = Touch::of(ir, op, address).filter(|touch| !matches!(touch, Touch::CopyTo { .. }))?;
        (touch.bytes(ir, sizes)? <= bytes).then_some(None)
    }

    fn rewire(&self, b: &mut Builder, op: Op, slot: Slot, members: &Members) {
        let sizes = Sizes::new(b.cx, slot.layout);
        if let Some((index, inside, _)) = op.cast::<Gep>(b).and_then(|gep| locate(b, sizes, gep, slot)) {
            let base = members[&index].address;
            let address = if inside == 0 { base } else { gep(b, Type::I8, base, &[(inside as i32).into()]) };
            return op.replace(b, &[address]);
        }
        let Some((touch, places)) = Touch::of(b, op, slot.address).zip(sizes.members(slot.ty)) else { return };
        if let Touch::Load(_) | Touch::Store(_) = touch {
            let last = op.operands(b).len() - 1;
            return op.set_operand(b, last, members[&0].address);
        }
        for (&index, &Slot { address, .. }) in members {
            let (start, bytes) = places[index as usize];
            let counterpart = |b: &mut Builder, other| gep(b, slot.ty, other, &[0.into(), (index as i32).into()]);
            let (operands, bytes) = match touch {
                Touch::Fill { byte, length } if length > start => ([address, byte], bytes.min(length - start)),
                Touch::CopyFrom { source, .. } if source != slot.address => ([address, counterpart(b, source)], bytes),
                Touch::CopyTo { target, .. } => ([counterpart(b, target), address], bytes),
                _ => continue,
            };
            rebuild_bulk(b, op, operands, bytes);
        }
        op.erase(b);
    }
}
