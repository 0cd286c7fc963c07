//! What `vector.transfer_read` and `vector.transfer_write` share.

use super::verify::memory::{bits, one_index_a_dimension};
use super::{Dim, Gather, Maskable, Scatter, TransferRead, TransferWrite, dims, vector_type};
use terrace_ir::dialect::{Effect, EffectKind, MemoryEffects, Speculation};
use terrace_ir::prelude::*;

const PERMUTATION_MAP: Field = TransferRead::PERMUTATION_MAP;
const IN_BOUNDS: Field = TransferRead::IN_BOUNDS;

/// Where a transfer reads or writes. It can be changed, and built into a new op.
#[derive(Clone, Debug)]
pub struct Transfer {
    pub base: Value,
    pub indices: Values,
    /// For each dimension of the vector, that of `base` along which it lies, or 0 if it is broadcast.
    pub map: AffineMap,
    /// For each dimension of the vector, whether it is known to end within `base`.
    pub in_bounds: Vec<bool>,
    /// Its dimensions are those of the vector that are not broadcast, in the order that they have in `base`.
    pub mask: Option<Value>,
}

impl Transfer {
    /// The fields of a transfer, or `None` for any other op.
    pub fn of(ir: &Body, op: Op) -> Option<Self> {
        let (base, indices, mask) = match op.cast::<TransferRead>(ir) {
            Some(read) => (read.base(ir), read.indices(ir), read.mask(ir)),
            None => op.cast::<TransferWrite>(ir).map(|write| (write.base(ir), write.indices(ir), write.mask(ir)))?,
        };
        let (map, in_bounds) = (op.value_of::<Map>(ir, PERMUTATION_MAP)?, op.value_of::<ArrayOf<Bool>>(ir, IN_BOUNDS)?);
        Some(Self { base, indices, map: map.clone(), in_bounds, mask })
    }

    /// The block of `base` at `indices` that spans its last dimensions, one for each of `in_bounds`.
    pub fn minor(base: Value, indices: &[Value], in_bounds: &[bool]) -> Self {
        let map = AffineMap::minor_identity(indices.len() as u32, in_bounds.len() as u32);
        Self { base, indices: indices.into(), map, in_bounds: in_bounds.into(), mask: None }
    }

    /// Whether it moves every lane.
    pub(super) fn is_whole(&self) -> bool {
        self.mask.is_none() && !self.in_bounds.contains(&false)
    }

    /// For each dimension of the mask, that of the vector.
    pub fn mask_order(&self) -> Vec<usize> {
        mask_order(&self.map)
    }
}

pub fn build_transfer_read(b: &mut Builder, ty: Type, from: &Transfer, padding: Value) -> Value {
    super::transfer_read(b, ty, from.base, &from.indices, padding, from.mask, &from.map, from.in_bounds.clone())
}

pub fn build_transfer_write(b: &mut Builder, vector: Value, to: &Transfer) -> TransferWrite {
    let result = Some(to.base.ty(b)).filter(|ty| ty.is_tensor(b));
    TransferWrite::build(b, result, vector, to.base, &to.indices, to.mask, &to.map, to.in_bounds.clone())
}

fn mask_order(map: &AffineMap) -> Vec<usize> {
    let mut order: Vec<usize> = (0..map.results.len()).filter(|&dim| map.results[dim].as_dim().is_some()).collect();
    order.sort_by_key(|&dim| map.results[dim].as_dim());
    order
}

fn mask_type(cx: &Context, vector: Type, map: &AffineMap) -> Type {
    let dims = dims(cx, vector);
    let spanned: Vec<Dim> = mask_order(map).into_iter().filter_map(|dim| dims.get(dim).copied()).collect();
    vector_type(cx, if spanned.is_empty() { &[Dim::UNIT] } else { &spanned }, Type::I1)
}

/// The type of the vector that a transfer reads or writes.
fn moved(op: Op, ir: &Body) -> Type {
    if op.is::<TransferRead>(ir) { op.result(ir, 0) } else { op.operand(ir, 0) }.ty(ir)
}

/// How many dimensions of `vector` lie along those of `base`, whose elements may be vectors themselves.
fn transfer_rank(cx: &Context, base: Type, vector: Type) -> Result<usize> {
    let rank = vector.rank(cx).checked_sub(dims(cx, base.element(cx)).len());
    rank.ok_or_else(|| error!("cannot move {}, of lower rank than the elements of {}", vector.show(cx), base.show(cx)))
}

/// The map that goes without saying.
fn default_map(cx: &Context, base: Type, vector: Type) -> Result<AffineMap> {
    if base.rank(cx) == 0 && vector.shape(cx) == [1] {
        return Ok(AffineMap::constant(0));
    }
    let rank = transfer_rank(cx, base, vector)?;
    ensure!(
        rank <= base.rank(cx),
        "needs a 'permutation_map', as {} has a higher rank than {}",
        vector.show(cx),
        base.show(cx)
    );
    Ok(AffineMap::minor_identity(base.rank(cx) as u32, rank as u32))
}

pub fn parse(p: &mut Parser, d: &mut Draft) -> Result<()> {
    let (cx, is_read) = (p.cx, d.def() == TransferRead::def());
    let [base, indices, mask] = match is_read {
        true => [TransferRead::BASE, TransferRead::INDICES, TransferRead::MASK],
        false => [TransferWrite::BASE, TransferWrite::INDICES, TransferWrite::MASK],
    };
    if !is_read {
        p.field(d, TransferWrite::VALUE_TO_STORE)?;
        p.expect(",")?;
    }
    p.field(d, base)?;
    p.between("[", "]", |p| p.field(d, indices))?;
    if is_read {
        p.expect(",")?;
        p.field(d, TransferRead::PADDING)?;
    }
    p.after(",", |p| p.operand().map(|operand| d.operands(mask, [operand])))?;
    p.attr_dict(d)?;
    let first = p.colon_type()?;
    p.expect(",")?;
    let (storage, vector) = if is_read { (first, p.ty()?) } else { (p.ty()?, first) };
    ensure!(
        storage.is_ranked(cx) && !storage.is_vector(cx),
        "needs a ranked memref or tensor, not {}",
        storage.show(cx)
    );
    ensure!(vector.is_vector(cx), "needs a vector, not {}", vector.show(cx));
    if d.get(PERMUTATION_MAP).is_none() {
        d.set_value::<Map>(cx, PERMUTATION_MAP, &default_map(cx, storage, vector)?);
    }
    let map = d.get(PERMUTATION_MAP).and_then(|map| map.as_affine_map(cx));
    let map = map.ok_or_else(|| error!("needs its 'permutation_map' to be an affine map"))?;
    if d.get(IN_BOUNDS).is_none() {
        d.set_value::<ArrayOf<Bool>>(cx, IN_BOUNDS, vec![false; map.results.len()]);
    }
    d.types(base, [storage]);
    d.types(mask, vec![mask_type(cx, vector, map); d.operand_count(mask)]);
    d.types(if is_read { TransferRead::VECTOR } else { TransferWrite::VALUE_TO_STORE }, [vector]);
    if !is_read && storage.is_tensor(cx) {
        d.types(TransferWrite::RESULT, [storage]);
    }
    Ok(())
}

pub fn print(op: Op, p: &mut Printer) {
    let ir = p.ir;
    let Some(transfer) = Transfer::of(ir, op) else { return };
    let (operands, first_index) = (op.operands(ir), if op.is::<TransferRead>(ir) { 1 } else { 2 });
    p.list(" ", "", operands[..first_index].iter().copied(), Printer::value);
    p.list("[", "]", transfer.indices.iter().copied(), Printer::value);
    for &operand in &operands[first_index + transfer.indices.len()..] {
        p.text(", ");
        p.value(operand);
    }
    let implied =
        [(PERMUTATION_MAP, transfer.map.is_minor_identity()), (IN_BOUNDS, !transfer.in_bounds.contains(&true))];
    p.attr_dict(op, &implied.iter().filter(|entry| entry.1).map(|entry| entry.0).collect::<Vec<_>>());
    p.text(" : ");
    p.types(&[operands[0].ty(ir), if first_index == 1 { moved(op, ir) } else { operands[1].ty(ir) }]);
}

pub fn verify(op: Op, ir: &Body) -> Result<()> {
    let Some(Transfer { base, indices, map, in_bounds, mask }) = Transfer::of(ir, op) else { return Ok(()) };
    let (base, vector) = (base.ty(ir), moved(op, ir));
    one_index_a_dimension(ir, base, indices.len())?;
    let element = base.element(ir);
    let row_bits = |ty: Type| Some(i128::from(ty.shape(ir).last().copied().unwrap_or(1)) * bits(ir, ty.element(ir))?);
    let whole = match row_bits(vector).zip(row_bits(element)) {
        Some((row, unit)) => row.checked_rem(unit).unwrap_or(row) == 0,
        None => vector.element(ir) == element,
    };
    ensure!(whole, "needs each row of {} to be a whole number of {}", vector.show(ir), element.show(ir));
    let rank = transfer_rank(ir, base, vector)?;
    let fits = map.symbols == 0 && map.dims as usize == indices.len() && map.results.len() == rank;
    ensure!(fits, "needs a 'permutation_map' from {} dimensions to {rank}, not {map}", indices.len());
    let (mut seen, is_read) = (HashSet::default(), op.is::<TransferRead>(ir));
    for result in &map.results {
        match result.as_dim() {
            Some(dim) => ensure!(seen.insert(dim), "has d{dim} twice in its 'permutation_map'"),
            None if is_read => {
                ensure!(result.as_constant() == Some(0), "needs each result of its map to be a dimension or 0")
            }
            None => bail!("needs each result of its map to be a dimension, as it cannot broadcast"),
        }
    }
    ensure!(in_bounds.len() == rank, "needs {rank} flags in 'in_bounds', not {}", in_bounds.len());
    ensure!(op.attr(ir, "masked").is_none(), "has the attribute 'masked', whose place 'in_bounds' has taken");
    if let Some(given) = mask.map(|mask| mask.ty(ir)) {
        ensure!(!element.is_vector(ir), "cannot take a mask for elements that are vectors");
        let wanted = mask_type(ir, vector, &map);
        ensure!(given == wanted, "needs a mask of {}, not {}", wanted.show(ir), given.show(ir));
    }
    Ok(())
}

/// Only a memref is memory.
fn access(ir: &Body, kind: EffectKind, base: Value) -> Vec<Effect> {
    base.ty(ir).is_memref(ir).then_some(Effect { kind, on: Some(base) }).into_iter().collect()
}

macro_rules! accesses {
    ($($view:ident: $kind:ident),*) => {$(
        impl MemoryEffects for $view {
            fn effects(&self, ir: &Body) -> Vec<Effect> {
                access(ir, EffectKind::$kind, self.base(ir))
            }
        }
    )*};
}
accesses!(Gather: Read, Scatter: Write, TransferRead: Read, TransferWrite: Write);

macro_rules! transfers {
    ($($view:ident),*) => {$(
        impl Maskable for $view {
            fn mask_type(&self, ir: &Body) -> Type {
                mask_type(ir, moved(**self, ir), self.permutation_map(ir))
            }
        }

        impl Speculation for $view {
            fn is_speculatable(&self, ir: &Body) -> bool {
                self.base(ir).ty(ir).is_tensor(ir)
            }
        }
    )*};
}
transfers!(TransferRead, TransferWrite);
