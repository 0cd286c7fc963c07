//! The sizes of a product's tiles, from the target's registers and caches.

use super::Product;
use crate::cpu::Target;
use crate::cpu::loops::ceil_div;
use crate::cpu::nest::Loop;
use terrace_ir::prelude::*;

/// Each row of a tile keeps a pointer into `A` in a general register, of which x86-64 has few.
const MOST_ROWS: i64 = 8;

/// Below this many rows, a task spends too much of its time packing.
const FEWEST_ROWS_A_TASK: i64 = 48;

/// Several tasks for each thread let the faster ones take over from a slow one.
const TASKS_A_THREAD: i64 = 4;

/// So many rows of an unpacked `B` are read side by side, which is fewer than a core's prefetcher follows.
const STREAMS: i64 = 16;

pub struct Tiles {
    /// The elements in a register.
    pub lanes: i64,
    /// A tile has this many rows, each of `vectors` registers.
    pub rows: i64,
    pub vectors: i64,
    /// The steps of the outermost loop of the sum that are packed at a time.
    pub depth: i64,
    /// What a task covers.
    pub task_panels: i64,
    /// How many tasks share the rows.
    pub row_blocks: i64,
    /// Whether `B` is read where it lies.
    pub is_in_place: bool,
}

impl Tiles {
    pub fn choose(ir: &Body, product: &Product, target: &Target, threads: i64) -> Self {
        let bits = product.element(ir).width(ir).unwrap_or(64);
        let (lanes, total_rows) = (target.lanes(bits), product.rows());
        let (rows, vectors) =
            register_tile(total_rows, ceil_div(product.n.size, lanes), target.vector_registers.into());
        let panels = ceil_div(product.n.size, lanes * vectors);

        // Half of the cache is for the panels, and the rest for the rows of A and C that pass through.
        let step_bytes = product.inner_depth() * lanes * vectors * i64::from(bits / 8).max(1);
        let steps_in_cache = (i64::from(target.l2_bytes) / 2 / step_bytes).max(1);
        let depth = evened(product.k[0].size, (steps_in_cache / panels.min(2)).max(1));

        let wanted = tasks_wanted(product, threads);
        let task_panels = evened(panels, (steps_in_cache / depth).min(panels / wanted).max(1));
        let row_blocks = ceil_div(wanted, ceil_div(panels, task_panels)).min(total_rows / FEWEST_ROWS_A_TASK).max(1);
        Self { lanes, rows, vectors, depth, task_panels, row_blocks, is_in_place: false }
    }

    /// Packing does not pay for a `B` that fits in the first cache, or that few tiles pass over.
    pub fn read_in_place_if_better(&mut self, ir: &Body, product: &Product, target: &Target, threads: i64) {
        let bytes = product.n.size
            * product.k[0].size
            * product.inner_depth()
            * i64::from(product.element(ir).width(ir).unwrap_or(64) / 8);
        let (is_small, is_skinny) = (bytes <= i64::from(target.l1_bytes) / 2, product.rows() <= 2 * self.rows);
        self.is_in_place = product.n.steps[product.b.operand] == 1.into()
            && product.quads.is_none()
            && (is_small && product.b.steps.is_empty() || is_skinny);
        if self.is_in_place && !is_small {
            let panels = ceil_div(product.n.size, self.width());
            self.task_panels =
                evened(panels, ceil_div(panels, ceil_div(tasks_wanted(product, threads), TASKS_A_THREAD)));
            if self.task_panels > 1 {
                self.depth = evened(product.k[0].size, (STREAMS / product.inner_depth()).max(1));
            }
        }
    }

    /// The columns of a task.
    pub fn task_width(&self) -> i64 {
        self.task_panels * self.width()
    }

    /// The columns of a panel.
    pub fn width(&self) -> i64 {
        self.lanes * self.vectors
    }
}

/// Which of the `parallel` loops to put along a register. The last is the one along which the result is densest, which is
/// best unless it is short, as the window of a kernel's gradient is.
pub fn best_columns(parallel: &[Loop], k: &[Loop], [a, b, c]: [usize; 3], lanes: i64) -> usize {
    let count = |loops: &mut dyn Iterator<Item = &Loop>| loops.map(|each| each.size as f64).product::<f64>();
    let (results, terms) = (count(&mut parallel.iter()), count(&mut k.iter()));
    let cycles = |n: &Loop| {
        let packed = [a, b].into_iter().find(|&factor| n.strides[factor] != 0 && n.strides[a + b - factor] == 0)?;
        let rows = count(&mut parallel.iter().filter(|each| each.strides[packed] == 0));
        let registers = results / n.size as f64 * ceil_div(n.size, lanes) as f64;
        let moving = |stride: i64| if stride == 1 { 1.0 } else { lanes as f64 };
        Some(registers * (terms * (0.5 + moving(n.strides[packed]) / rows) + 4.0 * moving(n.strides[c])))
    };
    let densest = parallel.len() - 1;
    let Some(usual) = cycles(&parallel[densest]).filter(|_| parallel[densest].size < 2 * lanes) else { return densest };
    let others = parallel
        .iter()
        .enumerate()
        .filter(|(_, each)| each.end == each.size.into())
        .filter_map(|(number, each)| Some((number, cycles(each)?)));
    others.filter(|other| other.1 < 0.7 * usual).min_by(|x, y| x.1.total_cmp(&y.1)).map_or(densest, |best| best.0)
}

/// Into how many tasks to cut each step of the outer loops, of which a dynamic one may run once.
fn tasks_wanted(product: &Product, threads: i64) -> i64 {
    let outer = product.outer.iter().filter(|each| each.end == each.size.into()).map(|each| each.size).product();
    ceil_div(if threads > 1 { threads * TASKS_A_THREAD } else { 1 }, outer)
}

/// The least size that cuts `total` into no more blocks than `most` does.
fn evened(total: i64, most: i64) -> i64 {
    ceil_div(total, ceil_div(total, most))
}

/// The rows and vectors of the tile that covers a result in the fewest cycles.
fn register_tile(total_rows: i64, total_vectors: i64, registers: i64) -> (i64, i64) {
    // A core does two loads and two multiply-adds a cycle, each of which waits four cycles for the one before it. The
    // panels come from the second cache, and cost a little even when the loads hide behind the arithmetic.
    let cycles = |&(rows, vectors): &(i64, i64)| {
        let step = ((rows * vectors) as f64 / 2.0).max((rows + vectors) as f64 / 2.0).max(4.0)
            + 0.3 * vectors as f64
            + 0.1 * rows as f64;
        step * ceil_div(total_rows, rows) as f64 * ceil_div(total_vectors, vectors) as f64
    };
    let tiles =
        (1..=MOST_ROWS.min(total_rows)).flat_map(|rows| (1..=total_vectors.min(6)).map(move |vectors| (rows, vectors)));
    let fitting = tiles.filter(|(rows, vectors)| rows * vectors + vectors < registers);
    fitting.min_by(|a, b| cycles(a).total_cmp(&cycles(b))).unwrap_or((1, 1))
}

#[cfg(test)]
mod tests {
    use super::register_tile;

    #[test]
    fn large_products_fill_the_registers() {
        assert_eq!(register_tile(1200, 64, 32), (6, 4));
        assert_eq!(register_tile(1200, 128, 16), (6, 2));
    }

    #[test]
    fn a_narrow_product_takes_more_rows() {
        assert_eq!(register_tile(256, 1, 32), (8, 1));
    }
}
