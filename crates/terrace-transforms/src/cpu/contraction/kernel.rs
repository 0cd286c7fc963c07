//! The loops of a product.

use super::Product;
use super::panels::{Block, LINE_BYTES, Panels, Store};
use super::quads::Quads;
use super::tiles::Tiles;
use crate::cpu::Target;
use crate::cpu::lanes::{Flat, Lanes};
use crate::cpu::loops::{self, ONE, ZERO, ceil_div};
use crate::cpu::nest::{Loop, Memory, Nest, ends, merged, steps};
use crate::cpu::vectorize::Vectorized;
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, scf, vector};
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// How far ahead of the tile the panel is fetched into the first cache.
const PREFETCH_BYTES: i64 = 1024;

struct Kernel<'a> {
    product: &'a Product,
    tiles: &'a Tiles,
    panels: Panels<'a>,
    rows: Mixed,
    task_rows: Mixed,
    memory: &'a Memory,
    /// All of `B` in panels, if that has been made beforehand.
    packed: Option<Flat>,
    /// The first value of the sums, unless they go on from what `C` holds.
    start: Option<Value>,
    epilogue: Option<Vectorized<'a>>,
    /// The product's quads, and the instruction for them.
    quads: Option<(&'a Quads, Name)>,
}

pub fn build(
    b: &mut Rewriter,
    product: &Product,
    tiles: &Tiles,
    packed: Option<Value>,
    start: Option<Value>,
    epilogue: Option<&Nest>,
    target: &Target,
) -> Option<Op> {
    let epilogue = epilogue.map(|nest| (nest, nest.flatten(b)));
    let epilogue = epilogue.as_ref().map(|(nest, memory)| {
        let mut vectorized = Vectorized::new(b, nest, memory, nest.loops.len() - 1, target);
        if tiles.width() % vectorized.width != 0 {
            vectorized.width = tiles.lanes;
        }
        vectorized
    });
    let (rows, memory) = (loops::product(b, &ends(&product.m)), &product.nest.flatten(b));
    let task_rows = loops::block_count(b, rows, tiles.row_blocks * tiles.rows).times(b, tiles.rows);
    let kernel = Kernel {
        product,
        tiles,
        panels: Panels { product, tiles, source: memory[&product.nest.operand(b, product.b.operand)] },
        rows,
        task_rows,
        memory,
        packed: packed.map(|packed| Flat::of(b, packed)),
        start,
        epilogue,
        quads: product.quads.as_ref().map(|quads| (quads, Quads::declare(b, target))),
    };
    let row_blocks = task_rows.constant(b).map_or(tiles.row_blocks, |each| ceil_div(product.rows(), each));
    let blocks = [loops::block_count(b, product.n.end, tiles.task_width()), row_blocks.into()];
    let work = product.nest.iterations() / if product.quads.is_some() { 32.0 } else { product.rows().min(8) as f64 };
    loops::tasks(b, &[&ends(&product.outer)[..], &blocks].concat(), work, |b, task| kernel.task(b, task))
}

impl Kernel<'_> {
    fn task(&self, b: &mut Builder, task: &[Mixed]) {
        let (outer, &[column_block, row_block]) = task.split_last_chunk().expect("a task has two blocks");
        let first_row = row_block.times(b, self.task_rows);
        let end = first_row.plus(b, self.task_rows);
        let rows = [first_row, loops::min(b, end, self.rows)];
        let store = match self.packed {
            Some(whole) => Store::Whole(whole),
            None if self.tiles.is_in_place => Store::Scratch(self.panels.source),
            None => self.panels.scratch(b),
        };
        self.panels.each_block(b, outer, column_block, store, |b, block| {
            if self.packed.is_none() && !self.tiles.is_in_place {
                self.panels.pack(b, block);
            }
            loops::each(b, rows, self.tiles.rows, |b, row| {
                self.tile_row(b, block, row);
                if let Some(epilogue) = &self.epilogue {
                    loops::when_equal(b, block.depth[1], self.product.k[0].end, |b| {
                        self.finish_rows(b, epilogue, block, row)
                    });
                }
            });
        });
    }

    fn flat(&self, b: &Builder, operand: usize) -> Flat {
        self.memory[&self.product.nest.operand(b, operand)]
    }

    /// Sweeps a tile across the block's panels. A tile that would run past the last row repeats that row instead.
    fn tile_row(&self, b: &mut Builder, block: &Block, first_row: Mixed) {
        let (product, last) = (self.product, self.rows.minus(b, 1));
        let always_inside = last.constant(b).map_or(0, |last| last % self.tiles.rows);
        let m: Vec<Loop> = merged(&product.m, |_| true);
        let origins = [product.a.operand, product.c].map(|operand| (operand, self.panels.origin(b, block, operand)));
        let starts_of = |number: i64| {
            let row = first_row.plus(b, number);
            let row = if number <= always_inside { row } else { loops::min(b, row, last) };
            let position = loops::unflatten(b, row, &ends(&m));
            origins.map(|(operand, origin)| loops::offset(b, origin, &position, steps(&m, operand))).into()
        };
        let (a_rows, c_rows): (Vec<Mixed>, Vec<Mixed>) = (0..self.tiles.rows).map(starts_of).unzip();
        self.panels.each_panel(b, block, |b, column, panel| self.tile(b, block, &a_rows, &c_rows, column, panel));
    }

    fn tile(&self, b: &mut Builder, block: &Block, a_rows: &[Mixed], c_rows: &[Mixed], column: Mixed, panel: Mixed) {
        let (product, all) = (self.product, Lanes::all(self.tiles.lanes));
        let (c, stride) = (self.flat(b, product.c), product.n.steps[product.c]);
        let columns: Vec<Mixed> = (0..self.tiles.vectors).map(|vector| column.plus(b, vector * all.count)).collect();
        let used: Vec<Lanes> = columns.iter().map(|&column| self.panels.lanes_at(b, column)).collect();
        // The addresses are worked out where they are needed, so that they hold no registers during the sum.
        let each_place = |b: &mut Builder, visit: &mut dyn FnMut(&mut Builder, Mixed, Lanes)| {
            for (&row, (&column, &lanes)) in
                c_rows.iter().flat_map(|row| columns.iter().zip(&used).map(move |column| (row, column)))
            {
                let at = loops::offset(b, row, &[column], [stride]);
                visit(b, at, lanes);
            }
        };
        let so_far = |b: &mut Builder| {
            let mut sums = Values::new();
            each_place(b, &mut |b, at, lanes| sums.push(c.load(b, at, stride, lanes)));
            sums
        };
        let fresh =
            |b: &mut Builder, start: Value| Values::from_elem(all.splat(b, start), c_rows.len() * columns.len());
        let initial = match (self.start, block.depth[0]) {
            (Some(start), Mixed::Static(0)) => fresh(b, start),
            (Some(start), Mixed::Dynamic(depth)) => {
                let zero = arith::constant_index(b, 0);
                let is_first = arith::cmpi(b, depth, zero, arith::CmpIPredicate::Eq);
                scf::build_if(b, is_first, |b| fresh(b, start), so_far).results(b)
            }
            _ => so_far(b),
        };
        let sums = self.panels.each_term(b, block, &initial, |b, position, term, sums| {
            let (place, along_a) =
                (panel.plus(b, term), loops::offset(b, ZERO, position, steps(&product.k, product.a.operand)));
            let retreat = self.panels.retreat(b, block, position);
            let along_a = along_a.minus(b, retreat);
            let a_places: Vec<Mixed> = a_rows.iter().map(|row| row.plus(b, along_a)).collect();
            let row_of_b = match self.tiles.is_in_place {
                true => columns
                    .iter()
                    .zip(&used)
                    .map(|(&column, &used)| self.panels.load(b, block, position, column, used))
                    .collect(),
                false => self.packed_row(b, block.panels, place),
            };
            self.outer_product(b, &row_of_b, &a_places, sums)
        });
        let mut sums = sums.into_iter();
        each_place(b, &mut |b, at, lanes| sums.next().into_iter().for_each(|sum| c.store(b, sum, at, stride, lanes)));
    }

    fn packed_row(&self, b: &mut Builder, panels: Flat, place: Mixed) -> Values {
        let all = Lanes::all(self.tiles.lanes);
        let element_bytes = i64::from(self.product.element(b).width(b).unwrap_or(64) / 8).max(1);
        for line in 0..ceil_div(self.tiles.width() * element_bytes, LINE_BYTES) {
            let ahead = place.plus(b, (PREFETCH_BYTES + line * LINE_BYTES) / element_bytes);
            panels.prefetch(b, ahead);
        }
        let load = |vector: i64| {
            let at = place.plus(b, vector * all.count);
            panels.load(b, at, ONE, all)
        };
        (0..self.tiles.vectors).map(load).collect()
    }

    /// Adds one term to each sum of the tile.
    fn outer_product(&self, b: &mut Builder, row_of_b: &[Value], a_places: &[Mixed], sums: &[Value]) -> Values {
        let (a, all, mut next) = (&self.product.a, Lanes::all(self.tiles.lanes), Values::new());
        for (&at, sums) in a_places.iter().zip(sums.chunks(row_of_b.len())) {
            let (source, pairs) = (self.flat(b, a.operand), row_of_b.iter().zip(sums));
            if let Some((quads, instruction)) = self.quads {
                let bytes = Quads::broadcast(b, source, at, all);
                next.extend(pairs.map(|(&of_b, &sum)| quads.multiply_add(b, instruction, bytes, of_b, sum)));
            } else {
                let element = source.load_one(b, at);
                let element = a.apply(b, element, None);
                let element = all.splat(b, element);
                next.extend(pairs.map(|(&of_b, &sum)| multiply_add(b, element, of_b, sum)));
            }
        }
        next
    }

    /// Runs the epilogue on the rows that a tile has just finished, while they are in the first cache.
    fn finish_rows(&self, b: &mut Builder, epilogue: &Vectorized, block: &Block, first_row: Mixed) {
        let end = first_row.plus(b, self.tiles.rows);
        let end = loops::min(b, end, self.rows);
        loops::each(b, [first_row, end], 1, |b, row| {
            let position = [block.outer, &loops::unflatten(b, row, &ends(&self.product.m)), &[0.into()]].concat();
            epilogue.row(b, position, block.columns);
        });
    }
}

fn multiply_add(b: &mut Builder, x: Value, y: Value, sum: Value) -> Value {
    if sum.ty(b).element(b).is_float(b) {
        return vector::fma(b, x, y, sum);
    }
    let product = arith::muli(b, x, y);
    arith::addi(b, sum, product)
}
