//! The layout that `pack` makes and `unpack` undoes.

use super::{Pack, UnPack};
use crate::mixed::{self, Mixed};
use terrace_ir::compatible_shapes;
use terrace_ir::dialect::Speculation;
use terrace_ir::prelude::*;

/// How a packed tensor holds a plain one: its dimensions count tiles, and then the places in a tile.
#[derive(Clone, Debug)]
pub struct Packing {
    /// For each outer dimension, the plain dimension that it runs along.
    pub outer_dims: Vec<usize>,
    /// For each inner dimension, the plain dimension that it runs along and its size.
    pub tiles: Vec<(usize, Mixed)>,
}

impl Pack {
    pub fn packing(self, ir: &Body) -> Packing {
        Packing::of(ir, *self, Self::INNER_TILES, self.source(ir).ty(ir))
    }
}

impl UnPack {
    pub fn packing(self, ir: &Body) -> Packing {
        Packing::of(ir, *self, Self::INNER_TILES, self.dest(ir).ty(ir))
    }
}

impl Packing {
    fn of(ir: &Body, op: Op, tiles: Field, plain: Type) -> Self {
        let dims = |field| op.value_of::<I64Array>(ir, field).unwrap_or_default().iter().map(|&dim| dim as usize);
        let order: Vec<usize> = dims(Pack::OUTER_DIMS_PERM).collect();
        Self {
            outer_dims: if order.is_empty() { (0..plain.rank(ir)).collect() } else { order },
            tiles: dims(Pack::INNER_DIMS_POS).zip(mixed::read(ir, op, tiles, Pack::STATIC_INNER_TILES)).collect(),
        }
    }

    /// The size of the tiles along a plain dimension, if it is cut.
    pub fn tile(&self, dim: usize) -> Option<Mixed> {
        self.tiles.iter().find(|tile| tile.0 == dim).map(|tile| tile.1)
    }

    pub(super) fn packed_shape(&self, plain: &[i64]) -> Vec<i64> {
        let outer =
            self.outer_dims.iter().map(|&dim| match (plain[dim], self.tile(dim).map_or(1, Mixed::or_dynamic)) {
                (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
                (size, tile) => size.unsigned_abs().div_ceil(tile.unsigned_abs()) as i64,
            });
        outer.chain(self.tiles.iter().map(|tile| tile.1.or_dynamic())).collect()
    }

    fn is_static(&self, ir: &Body, plain: Type) -> bool {
        self.tiles.iter().all(|&(dim, tile)| plain.shape(ir)[dim] != DYNAMIC && tile.constant(ir).is_some())
    }
}

fn verify(op: Op, ir: &Body, tiles: Field, plain: Type, packed: Type) -> Result<Packing> {
    let count = op.value_of::<I64Array>(ir, Pack::INNER_DIMS_POS).unwrap_or_default().len();
    mixed::verify(ir, op, tiles, Pack::STATIC_INNER_TILES, count)?;
    let (packing, rank) = (Packing::of(ir, op, tiles, plain), plain.rank(ir));
    let are_distinct =
        |dims: Vec<usize>| dims.iter().filter(|&&dim| dim < rank).collect::<HashSet<_>>().len() == dims.len();
    ensure!(
        are_distinct(packing.tiles.iter().map(|tile| tile.0).collect()),
        "must cut distinct dimensions below {rank}"
    );
    let is_order = packing.outer_dims.len() == rank && are_distinct(packing.outer_dims.clone());
    ensure!(is_order, "needs 'outer_dims_perm' to be an order of all {rank} dimensions");
    let is_positive = |tile: &(usize, Mixed)| tile.1.constant(ir).is_none_or(|size| size > 0);
    ensure!(packing.tiles.iter().all(is_positive), "needs the sizes of its tiles to be positive");
    let (wanted, given) = (packing.packed_shape(plain.shape(ir)), packed.shape(ir));
    let fits =
        compatible_shapes(&wanted, given) && wanted[rank..] == given[rank..] && plain.element(ir) == packed.element(ir);
    ensure!(fits, "packs {} into {}, not {}", plain.show(ir), plain.with_shape(ir, &wanted).show(ir), packed.show(ir));
    Ok(packing)
}

pub fn verify_pack(op: Pack, ir: &Body) -> Result<()> {
    let plain = op.source(ir).ty(ir);
    let packing = verify(*op, ir, Pack::INNER_TILES, plain, op.dest(ir).ty(ir))?;
    if let Some(padding) = op.padding_value(ir) {
        ensure!(padding.ty(ir) == plain.element(ir), "cannot pad {} with {}", plain.show(ir), padding.ty(ir).show(ir));
        return Ok(());
    }
    for (dim, tile) in packing.tiles {
        if let (size @ 0.., Some(tile)) = (plain.shape(ir)[dim], tile.constant(ir)) {
            ensure!(size % tile == 0, "needs a 'padding_value' to cut {size} elements into tiles of {tile}");
        }
    }
    Ok(())
}

pub fn verify_unpack(op: UnPack, ir: &Body) -> Result<()> {
    verify(*op, ir, UnPack::INNER_TILES, op.dest(ir).ty(ir), op.source(ir).ty(ir)).map(drop)
}

impl Speculation for Pack {
    fn is_speculatable(&self, ir: &Body) -> bool {
        self.padding_value(ir).is_some() || self.packing(ir).is_static(ir, self.source(ir).ty(ir))
    }
}

impl Speculation for UnPack {
    fn is_speculatable(&self, ir: &Body) -> bool {
        self.packing(ir).is_static(ir, self.dest(ir).ty(ir))
    }
}
