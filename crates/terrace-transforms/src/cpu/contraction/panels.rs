//! Copying `B` into panels, in the order in which a tile will read it.

use super::Product;
use super::quads::Quads;
use super::tiles::Tiles;
use crate::cpu::alias::{is_transparent, may_overlap};
use crate::cpu::lanes::{Flat, Lanes};
use crate::cpu::loops::{self, ONE, ZERO, ceil_div};
use crate::cpu::nest::{ends, sizes, steps};
use crate::cpu::transpose::{each_tile, transposed};
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{memref, scf};
use terrace_ir::Strided;
use terrace_ir::dialect::{Effect, EffectKind};
use terrace_ir::prelude::*;

pub const LINE_BYTES: i64 = 64;

/// A product's factor `B`, and how it is cut up.
pub struct Panels<'a> {
    pub product: &'a Product,
    pub tiles: &'a Tiles,
    pub source: Flat,
}

/// The part of `B` that a task works on at a time.
pub struct Block<'a> {
    pub outer: &'a [Mixed],
    pub columns: [Mixed; 2],
    /// The bounds of the outermost loop of the sum.
    pub depth: [Mixed; 2],
    pub panels: Flat,
    /// Where the block's first panel lies in `panels`, and how many elements of `panels` a column takes.
    first_panel: Mixed,
    column_stride: i64,
}

/// Where the panels of a block are.
#[derive(Clone, Copy)]
pub enum Store {
    /// Among those of all of `B`.
    Whole(Flat),
    /// In a task's own memory, which each block fills again.
    Scratch(Flat),
}

fn allocate(b: &mut Builder, count: i64, element: Type) -> Value {
    let buffer = memref::Alloc::build(b, Type::memref(b.cx, &[count], element), &[], &[]);
    buffer.set_alignment(b, LINE_BYTES);
    buffer.memref(b)
}

/// If the product is in a loop that leaves `B` alone, packs all of that before the outermost such loop.
pub fn pack_before_loop(b: &mut Builder, product: &Product, tiles: &Tiles) -> Option<Value> {
    let factor = product.nest.operand(b, product.b.operand);
    let changes =
        |effect: &Effect| effect.kind != EffectKind::Read && effect.on.is_none_or(|on| may_overlap(b, on, factor));
    let leaves_alone = |op: Op| {
        is_transparent(b, op)
            || !op.regions(b).is_empty() && op.has(b, Traits::RecursiveEffects)
            || op.own_effects(b).is_some_and(|effects| !effects.iter().any(changes))
    };
    let outside = product.b.steps.iter().flat_map(|step| step.operands(b)[1..].iter().copied());
    let needed: Values = outside.chain([factor]).collect();
    let is_steady = |op: &Op| {
        (op.is::<scf::For>(b) || op.is::<scf::While>(b))
            && !needed.iter().any(|value| value.is_defined_inside(b, *op))
            && op.walk(b).all(leaves_alone)
    };
    let outermost = product.nest.op.op.ancestors(b).skip(1).take_while(is_steady).last()?;
    let shape = whole_shape(product, tiles).filter(|_| product.nest.is_static(b))?;
    // A factor that is broadcast or overlaps itself would grow.
    let count =
        Some(shape.iter().product::<i64>()).filter(|&count| Some(count / 16) <= factor.ty(b).element_count(b))?;
    let b = &mut b.at(Point::Before(outermost));
    let whole = allocate(b, count, product.element(b));
    let (panels, store) = (Panels { product, tiles, source: Flat::of(b, factor) }, Store::Whole(Flat::of(b, whole)));
    let counts = [&ends(&product.outer)[..], &[loops::block_count(b, product.n.end, tiles.task_width())]].concat();
    loops::tasks(b, &counts, count as f64, |b, task| {
        let (outer, &[columns]) = task.split_last_chunk().expect("a task has its columns");
        panels.each_block(b, outer, columns, store, |b, block| panels.pack(b, block));
    });
    Some(whole)
}

/// The sizes of all of `B` in panels: the outer loops, the columns, and the terms of the sum.
fn whole_shape(product: &Product, tiles: &Tiles) -> Option<Vec<i64>> {
    let padded_columns = ceil_div(product.n.size, tiles.width()) * tiles.width();
    Some([&sizes(&product.outer)[..], &[padded_columns, product.k.first()?.size * product.inner_depth()]].concat())
}

impl Panels<'_> {
    pub fn scratch(&self, b: &mut Builder) -> Store {
        let count = self.tiles.task_width() * self.tiles.depth * self.product.inner_depth();
        let scratch = allocate(b, count, self.product.element(b));
        Store::Scratch(Flat::of(b, scratch))
    }

    /// Visits the blocks of one task's columns, down the sum.
    pub fn each_block(
        &self,
        b: &mut Builder,
        outer: &[Mixed],
        column_block: Mixed,
        store: Store,
        visit: impl FnOnce(&mut Builder, &Block),
    ) {
        let (product, tiles) = (self.product, self.tiles);
        let columns = loops::block(b, column_block, tiles.task_width(), product.n.end);
        // A sum of no terms still has its first value stored, and its epilogue.
        let count = loops::block_count(b, product.k[0].end, tiles.depth);
        let count = loops::max(b, count, ONE);
        loops::each(b, [ZERO, count], 1, |b, number| {
            let depth = loops::block(b, number, tiles.depth, product.k[0].end);
            let (panels, first_panel, steps) = match store {
                Store::Scratch(panels) => (panels, ZERO, tiles.depth),
                Store::Whole(panels) => {
                    let layout = Strided::contiguous(&whole_shape(product, tiles).unwrap_or_default()).strides;
                    let before = depth[0].times(b, product.inner_depth() * tiles.width());
                    (panels, loops::offset(b, before, &[outer, &columns[..1]].concat(), layout), product.k[0].size)
                }
            };
            visit(
                b,
                &Block { outer, columns, depth, panels, first_panel, column_stride: steps * product.inner_depth() },
            );
        });
    }

    /// Where an operand's part of the block begins.
    pub fn origin(&self, b: &mut Builder, block: &Block, operand: usize) -> Mixed {
        let product = self.product;
        let origin = loops::offset(b, product.nest.starts[operand], block.outer, steps(&product.outer, operand));
        loops::offset(b, origin, &block.depth[..1], steps(&product.k, operand))
    }

    /// How often each loop of the sum runs in the block.
    fn term_counts(&self, b: &mut Builder, block: &Block) -> Vec<Mixed> {
        let mut counts = ends(&self.product.k);
        counts[0] = if loops::is_multiple(counts[0], self.tiles.depth) {
            self.tiles.depth.into()
        } else {
            block.depth[1].minus(b, block.depth[0])
        };
        counts
    }

    /// Where the term at `position` lies in a panel.
    fn place_of(&self, b: &mut Builder, position: &[Mixed]) -> Mixed {
        let layout = Strided::contiguous(&[&sizes(&self.product.k)[..], &[self.tiles.width()]].concat()).strides;
        loops::offset(b, ZERO, position, layout)
    }

    /// Carries values through the block's terms of the sum. `term` is given their position, and their place in a panel.
    pub fn each_term(
        &self,
        b: &mut Builder,
        block: &Block,
        carried: &[Value],
        mut term: impl FnMut(&mut Builder, &[Mixed], Mixed, &[Value]) -> Values,
    ) -> Values {
        let counts = self.term_counts(b, block);
        loops::nested(b, &counts, carried, &mut |b, position, carried| {
            let place = self.place_of(b, position);
            term(b, position, place, carried)
        })
    }

    /// By how many terms the step at `position` of the block moves back: see [`Quads`].
    pub fn retreat(&self, b: &mut Builder, block: &Block, position: &[Mixed]) -> Mixed {
        let (Some(quads), Some((&step, outer))) = (&self.product.quads, position.split_last()) else { return ZERO };
        let step = if outer.is_empty() { step.plus(b, block.depth[0]) } else { step };
        quads.retreat(b, step)
    }

    /// Calls `panel` with each panel's first column, and with where the panel lies.
    pub fn each_panel(&self, b: &mut Builder, block: &Block, panel: impl FnOnce(&mut Builder, Mixed, Mixed)) {
        let count = if self.tiles.task_panels == 1 { ONE } else { block.columns[1].minus(b, block.columns[0]) };
        loops::each(b, [ZERO, count], self.tiles.width(), |b, within| {
            let (column, place) = (
                within.plus(b, block.columns[0]),
                loops::offset(b, block.first_panel, &[within], [block.column_stride]),
            );
            panel(b, column, place);
        });
    }

    /// Those of a register's lanes from `column` on that lie inside the result.
    pub fn lanes_at(&self, b: &mut Builder, column: Mixed) -> Lanes {
        let columns = self.product.n.end;
        let left = if loops::is_multiple(columns, self.tiles.width()) { columns } else { columns.minus(b, column) };
        Lanes::first(b, left, self.tiles.lanes)
    }

    /// A register of `B`, from where it lies: the term at `position` of the block, from `column` on.
    pub fn load(&self, b: &mut Builder, block: &Block, position: &[Mixed], column: Mixed, used: Lanes) -> Value {
        let (product, operand) = (self.product, self.product.b.operand);
        let (origin, stride) = (self.origin(b, block, operand), product.n.steps[operand]);
        let row = loops::offset(b, origin, position, steps(&product.k, operand));
        let from = loops::offset(b, row, &[column], [stride]);
        let Some(quads) = &product.quads else {
            let loaded = self.source.load(b, from, stride, used);
            return product.b.apply(b, loaded, Some(used));
        };
        let (retreat, along) = (self.retreat(b, block, position), quads.terms.steps[operand]);
        let words = Quads::interleave(b, |b, term| {
            let term = Mixed::from(term).minus(b, retreat);
            let at = loops::offset(b, from, &[term], [along]);
            self.source.load(b, at, stride, used)
        });
        Quads::without_first(b, words, retreat)
    }

    /// What lies past the last column in a panel goes into sums that are never stored.
    pub fn pack(&self, b: &mut Builder, block: &Block) {
        let (lanes, width) = (self.tiles.lanes, self.tiles.width());
        let copy = |b: &mut Builder, position: &[Mixed], term: Mixed, column: Mixed, panel: Mixed| {
            for within in (0..width).step_by(lanes as usize) {
                let (column, to) = (column.plus(b, within), panel.plus(b, term).plus(b, within));
                let used = self.lanes_at(b, column);
                let packed = self.load(b, block, position, column, used);
                block.panels.store(b, packed, to, ONE, Lanes::all(lanes));
            }
            Values::new()
        };
        // The inner loop is the one along which `B` is dense.
        if self.product.n.steps[self.product.b.operand] == ONE {
            self.each_term(b, block, &[], |b, position, term, _| {
                self.each_panel(b, block, |b, column, panel| _ = copy(b, position, term, column, panel));
                Values::new()
            });
        } else if self.can_transpose() {
            self.each_panel(b, block, |b, column, panel| self.pack_transposed(b, block, column, panel));
        } else {
            self.each_panel(b, block, |b, column, panel| {
                _ = self.each_term(b, block, &[], |b, position, term, _| copy(b, position, term, column, panel))
            });
        }
    }

    /// Whether `B` is dense along the innermost loop of the sum, of which each block has a register's worth.
    fn can_transpose(&self) -> bool {
        let (product, lanes) = (self.product, self.tiles.lanes);
        let Some(last) = product.k.last().filter(|last| last.end == last.size.into()) else { return false };
        let fewest = if product.k.len() == 1 { (last.size - 1) % self.tiles.depth + 1 } else { last.size };
        product.quads.is_none() && last.steps[product.b.operand] == ONE && fewest >= lanes && lanes <= 16
    }

    fn pack_transposed(&self, b: &mut Builder, block: &Block, column: Mixed, panel: Mixed) {
        let (product, operand, all) = (self.product, self.product.b.operand, Lanes::all(self.tiles.lanes));
        let (mut counts, origin, last) =
            (self.term_counts(b, block), self.origin(b, block, operand), product.n.end.minus(b, 1));
        let innermost = counts.pop().expect("a product has a sum");
        loops::each(b, [ZERO, self.tiles.width().into()], all.count, |b, within| {
            let first = column.plus(b, within);
            let start_of = |lane: i64| {
                let column = first.plus(b, lane);
                let column = if loops::is_multiple(product.n.end, self.tiles.width()) {
                    column
                } else {
                    loops::min(b, column, last)
                };
                loops::offset(b, origin, &[column], [product.n.steps[operand]])
            };
            let starts: Vec<Mixed> = (0..all.count).map(start_of).collect();
            loops::nested(b, &counts, &[], &mut |b, outer, _| {
                each_tile(b, innermost, all.count, |b, term| {
                    let position = [outer, &[term]].concat();
                    let along = loops::offset(b, ZERO, &position, steps(&product.k, operand));
                    let load = |start: &Mixed| {
                        let at = start.plus(b, along);
                        let loaded = self.source.load(b, at, ONE, all);
                        product.b.apply(b, loaded, Some(all))
                    };
                    let columns: Values = starts.iter().map(load).collect();
                    let place = self.place_of(b, &position).plus(b, panel).plus(b, within);
                    for (number, row) in (0..).zip(transposed(b, columns)) {
                        let to = place.plus(b, number * self.tiles.width());
                        block.panels.store(b, row, to, ONE, all);
                    }
                });
                Values::new()
            });
        });
    }
}
