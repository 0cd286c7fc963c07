//! The loops of a product.

use super::Product;
use super::quads::Quads;
use super::tiles::Tiles;
use crate::cpu::Target;
use crate::cpu::lanes::{Flat, Lanes};
use crate::cpu::loops::{self, ONE, ZERO, ceil_div};
use crate::cpu::nest::{Loop, Memory, Nest, ends, merged, sizes, steps};
use crate::cpu::vectorize::Vectorized;
use terrace_dialects::mixed::Mixed;
use terrace_dialects::{arith, memref, scf, vector};
use terrace_ir::Strided;
use terrace_ir::prelude::*;
use terrace_rewrite::Rewriter;

/// How far ahead of the tile the panel is fetched into the first cache.
const PREFETCH_BYTES: i64 = 1024;
const LINE_BYTES: i64 = 64;

struct Kernel<'a> {
    product: &'a Product,
    tiles: &'a Tiles,
    rows: Mixed,
    memory: Memory,
    /// All of `B` in panels, if it is a constant.
    packed: Option<Flat>,
    /// The first value of the sums, unless they go on from what `C` holds.
    start: Option<Value>,
    epilogue: Option<Vectorized<'a>>,
    /// The product's quads, and the instruction for them.
    quads: Option<(&'a Quads, Name)>,
}

/// What one task does with one packed block.
struct Block<'a> {
    outer: &'a [Mixed],
    columns: [Mixed; 2],
    /// The bounds of the outermost loop of the sum.
    depth: [Mixed; 2],
    panels: Flat,
    /// Where the block's first panel lies in `panels`, and how many elements of `panels` a column takes.
    first_panel: Mixed,
    column_stride: i64,
}

pub fn build(
    b: &mut Rewriter,
    product: &Product,
    tiles: &Tiles,
    packed: Option<Value>,
    start: Option<Value>,
    epilogue: Option<&Nest>,
    target: &Target,
) {
    let epilogue = epilogue.map(|nest| (nest, nest.flatten(b)));
    let epilogue = epilogue.as_ref().map(|(nest, memory)| {
        let mut vectorized = Vectorized::new(b, nest, memory, nest.loops.len() - 1, target);
        if tiles.width() % vectorized.width != 0 {
            vectorized.width = tiles.lanes;
        }
        vectorized
    });
    let rows = loops::product(b, &ends(&product.m));
    let kernel = Kernel {
        product,
        tiles,
        rows,
        memory: product.nest.flatten(b),
        packed: packed.map(|packed| Flat::of(b, packed)),
        start,
        epilogue,
        quads: product.quads.as_ref().map(|quads| (quads, Quads::declare(b, target))),
    };
    let blocks = [
        loops::block_count(b, product.n.end, tiles.task_panels * tiles.width()),
        loops::block_count(b, rows, tiles.task_rows),
    ];
    let work = product.nest.iterations() / if product.quads.is_some() { 32.0 } else { 8.0 };
    loops::tasks(b, &[&ends(&product.outer)[..], &blocks].concat(), work, |b, task| kernel.task(b, task));
}

impl Kernel<'_> {
    fn task(&self, b: &mut Builder, task: &[Mixed]) {
        let (product, tiles) = (self.product, self.tiles);
        let (outer, &[column_block, row_block]) = task.split_last_chunk().expect("a task has two blocks");
        let columns = loops::block(b, column_block, tiles.task_panels * tiles.width(), product.n.end);
        let rows = loops::block(b, row_block, tiles.task_rows, self.rows);
        let (total_depth, inner_depth) = (product.k[0].end, product.inner_depth());
        let panels = self.packed.unwrap_or_else(|| {
            let ty =
                Type::memref(b, &[tiles.task_panels * tiles.width() * tiles.depth * inner_depth], product.element(b));
            let scratch = memref::Alloc::build(b, ty, &[], &[]);
            scratch.set_alignment(b, LINE_BYTES);
            Flat::of(b, scratch.memref(b))
        });
        let block_count = loops::block_count(b, total_depth, tiles.depth);
        loops::each(b, [ZERO, block_count], 1, |b, number| {
            let depth = loops::block(b, number, tiles.depth, total_depth);
            let mut block = Block {
                outer,
                columns,
                depth,
                panels,
                first_panel: 0.into(),
                column_stride: tiles.depth * inner_depth,
            };
            if self.packed.is_some() {
                block.column_stride = product.k[0].size * inner_depth;
                let padded_columns = ceil_div(product.n.size, tiles.width()) * tiles.width();
                let layout =
                    Strided::contiguous(&[&sizes(&product.outer)[..], &[padded_columns, block.column_stride]].concat())
                        .strides;
                let before = depth[0].times(b, inner_depth * tiles.width());
                block.first_panel = loops::offset(b, before, &[outer, &columns[..1]].concat(), layout);
            } else {
                self.pack(b, &block);
            }
            loops::each(b, rows, tiles.rows, |b, row| {
                self.tile_row(b, &block, row);
                if let Some(epilogue) = &self.epilogue {
                    loops::when_equal(b, depth[1], total_depth, |b| self.finish_rows(b, epilogue, &block, row));
                }
            });
        });
    }

    fn flat(&self, b: &Builder, operand: usize) -> Flat {
        self.memory[&self.product.nest.operand(b, operand)]
    }

    /// Where an operand's part of the block begins.
    fn origin(&self, b: &mut Builder, block: &Block, operand: usize) -> Mixed {
        let product = self.product;
        let origin = loops::offset(b, product.nest.starts[operand], block.outer, steps(&product.outer, operand));
        loops::offset(b, origin, &block.depth[..1], steps(&product.k, operand))
    }

    /// Carries values through the block's terms of the sum. `term` is given their position, and their place in a panel.
    fn each_term(
        &self,
        b: &mut Builder,
        block: &Block,
        carried: &[Value],
        mut term: impl FnMut(&mut Builder, &[Mixed], Mixed, &[Value]) -> Values,
    ) -> Values {
        let mut ends = ends(&self.product.k);
        ends[0] = if loops::is_multiple(ends[0], self.tiles.depth) {
            self.tiles.depth.into()
        } else {
            block.depth[1].minus(b, block.depth[0])
        };
        let layout = Strided::contiguous(&[&sizes(&self.product.k)[..], &[self.tiles.width()]].concat()).strides;
        loops::nested(b, &ends, carried, &mut |b, position, carried| {
            let place = loops::offset(b, ZERO, position, layout.iter().copied());
            term(b, position, place, carried)
        })
    }

    /// By how many terms the step at `position` of the block moves back: see [`Quads`].
    fn retreat(&self, b: &mut Builder, block: &Block, position: &[Mixed]) -> Mixed {
        let (Some((quads, _)), Some((&step, outer))) = (self.quads, position.split_last()) else { return ZERO };
        let step = if outer.is_empty() { step.plus(b, block.depth[0]) } else { step };
        quads.retreat(b, step)
    }

    /// Calls `panel` with each panel's first column, and with where the panel lies.
    fn each_panel(&self, b: &mut Builder, block: &Block, panel: impl FnOnce(&mut Builder, Mixed, Mixed)) {
        let count = if self.tiles.task_panels == 1 { 1.into() } else { block.columns[1].minus(b, block.columns[0]) };
        loops::each(b, [0.into(), count], self.tiles.width(), |b, within| {
            let (column, place) = (
                within.plus(b, block.columns[0]),
                loops::offset(b, block.first_panel, &[within], [block.column_stride]),
            );
            panel(b, column, place);
        });
    }

    /// Those of a register's lanes from `column` on that lie inside the result.
    fn lanes_at(&self, b: &mut Builder, column: Mixed) -> Lanes {
        let columns = self.product.n.end;
        let left = if loops::is_multiple(columns, self.tiles.width()) { columns } else { columns.minus(b, column) };
        Lanes::first(b, left, self.tiles.lanes)
    }

    /// Copies the block of `B` into panels, in the order in which the tile will read it, with zeros past the last column.
    fn pack(&self, b: &mut Builder, block: &Block) {
        let (operand, lanes) = (&self.product.b.operand, self.tiles.lanes);
        let (source, origin, stride) =
            (self.flat(b, *operand), self.origin(b, block, *operand), self.product.n.steps[*operand]);
        let copy = |b: &mut Builder, position: &[Mixed], term: Mixed, column: Mixed, panel: Mixed| {
            let (row, place) =
                (loops::offset(b, origin, position, steps(&self.product.k, *operand)), panel.plus(b, term));
            for within in (0..self.tiles.vectors).map(|vector| vector * lanes) {
                let column = column.plus(b, within);
                let (from, used, to) =
                    (loops::offset(b, row, &[column], [stride]), self.lanes_at(b, column), place.plus(b, within));
                let packed = if let Some((quads, _)) = self.quads {
                    let (retreat, along) = (self.retreat(b, block, position), quads.terms.steps[*operand]);
                    let words = Quads::interleave(b, |b, term| {
                        let term = Mixed::from(term).minus(b, retreat);
                        let at = loops::offset(b, from, &[term], [along]);
                        source.load(b, at, stride, used)
                    });
                    Quads::without_first(b, words, retreat)
                } else {
                    let loaded = source.load(b, from, stride, used);
                    self.product.b.apply(b, loaded, Some(used))
                };
                block.panels.store(b, packed, to, ONE, Lanes::all(lanes));
            }
            Values::new()
        };
        // The inner loop is the one along which `B` is dense.
        if stride == ONE {
            self.each_term(b, block, &[], |b, position, term, _| {
                self.each_panel(b, block, |b, column, panel| _ = copy(b, position, term, column, panel));
                Values::new()
            });
        } else {
            self.each_panel(b, block, |b, column, panel| {
                _ = self.each_term(b, block, &[], |b, position, term, _| copy(b, position, term, column, panel))
            });
        }
    }

    /// Sweeps a tile across the block's panels. A tile that would run past the last row repeats that row instead.
    fn tile_row(&self, b: &mut Builder, block: &Block, first_row: Mixed) {
        let (product, last) = (self.product, self.rows.minus(b, 1));
        let always_inside = last.constant(b).map_or(0, |last| last % self.tiles.rows);
        let m: Vec<Loop> = merged(&product.m, |_| true);
        let origins = [product.a.operand, product.c].map(|operand| (operand, self.origin(b, block, operand)));
        let starts_of = |number: i64| {
            let row = first_row.plus(b, number);
            let row = if number <= always_inside { row } else { loops::min(b, row, last) };
            let position = loops::unflatten(b, row, &ends(&m));
            origins.map(|(operand, origin)| loops::offset(b, origin, &position, steps(&m, operand))).into()
        };
        let (a_rows, c_rows): (Vec<Mixed>, Vec<Mixed>) = (0..self.tiles.rows).map(starts_of).unzip();
        self.each_panel(b, block, |b, column, panel| self.tile(b, block, &a_rows, &c_rows, column, panel));
    }

    fn tile(&self, b: &mut Builder, block: &Block, a_rows: &[Mixed], c_rows: &[Mixed], column: Mixed, panel: Mixed) {
        let (product, all) = (self.product, Lanes::all(self.tiles.lanes));
        let (c, stride) = (self.flat(b, product.c), product.n.steps[product.c]);
        let columns: Vec<Mixed> = (0..self.tiles.vectors).map(|vector| column.plus(b, vector * all.count)).collect();
        let used: Vec<Lanes> = columns.iter().map(|&column| self.lanes_at(b, column)).collect();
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
        let sums = self.each_term(b, block, &initial, |b, position, term, sums| {
            let (place, along_a) =
                (panel.plus(b, term), loops::offset(b, ZERO, position, steps(&product.k, product.a.operand)));
            let retreat = self.retreat(b, block, position);
            let along_a = along_a.minus(b, retreat);
            let a_places: Vec<Mixed> = a_rows.iter().map(|row| row.plus(b, along_a)).collect();
            self.outer_product(b, block.panels, place, &a_places, sums)
        });
        let mut sums = sums.into_iter();
        each_place(b, &mut |b, at, lanes| sums.next().into_iter().for_each(|sum| c.store(b, sum, at, stride, lanes)));
    }

    /// Adds one term to each sum of the tile.
    fn outer_product(&self, b: &mut Builder, panels: Flat, place: Mixed, a_places: &[Mixed], sums: &[Value]) -> Values {
        let (a, all) = (&self.product.a, Lanes::all(self.tiles.lanes));
        let element_bytes = i64::from(self.product.element(b).width(b).unwrap_or(64) / 8).max(1);
        for line in 0..ceil_div(self.tiles.width() * element_bytes, LINE_BYTES) {
            let ahead = place.plus(b, (PREFETCH_BYTES + line * LINE_BYTES) / element_bytes);
            panels.prefetch(b, ahead);
        }
        let load = |vector: i64| {
            let at = place.plus(b, vector * all.count);
            panels.load(b, at, ONE, all)
        };
        let (row_of_b, mut next): (Values, _) = ((0..self.tiles.vectors).map(load).collect(), Values::new());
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
