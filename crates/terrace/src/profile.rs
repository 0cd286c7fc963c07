//! Where the time of a call goes.

use std::fmt::Write;
use std::time::Duration;
use terrace_ir::prelude::*;
use terrace_runtime::Lap;
use terrace_transforms::cpu::KERNEL_TABLE;

/// More source ops than this are not listed for one kernel.
const MOST_OPS: usize = 6;

/// The ops of a program by their places, noted before any pass changes them.
pub(crate) struct Sources(HashMap<String, Vec<String>>);

struct Kernel {
    /// Each source op's name and line.
    ops: Vec<String>,
    /// The arithmetic ops of one call, and the bytes of its operands, unless its sizes are dynamic.
    work: Option<(f64, f64)>,
}

/// What each kernel of a program does.
#[derive(Default)]
pub(crate) struct Kernels(Vec<Kernel>);

impl Sources {
    pub fn of(module: &Body) -> Self {
        let mut names = HashMap::<String, Vec<String>>::default();
        for (ir, op) in module.bodies().into_iter().flat_map(|ir| ir.root().walk(ir).map(move |op| (ir, op))) {
            let is_work =
                op.result_types(ir).iter().chain(&op.operand_types(ir)).any(|ty| ty.is_shaped(ir) && ty.rank(ir) > 0);
            if let Some(place) = op.loc(ir).file_position(ir).filter(|_| is_work && !op.has(ir, Traits::Constant)) {
                let (names, name) = (names.entry(place).or_default(), op.def(ir).mnemonic().to_string());
                names.extend((!names.contains(&name)).then_some(name));
            }
        }
        Self(names)
    }

    /// Reads the table that `terrace-outline-kernels` has left.
    pub fn kernels(&self, module: &Body) -> Kernels {
        let cx: &Context = module;
        let describe = |place: &Attr| {
            let place = place.as_str(cx)?;
            Some(format!("{}:{}", self.0.get(place)?.join("/"), place.rsplit(':').nth(1)?))
        };
        let kernel = |entry: &Attr| {
            let places = entry.entry(cx, "places").and_then(|places| places.as_array(cx)).unwrap_or_default();
            let work = entry.entry(cx, "work").and_then(|work| work.get::<I64Array>(cx));
            Kernel {
                ops: places.iter().filter_map(describe).collect(),
                work: work.map(|work| (work[0] as f64, work[1] as f64)),
            }
        };
        let table = module.root().attr(module, KERNEL_TABLE).and_then(|table| table.as_array(cx));
        Kernels(table.unwrap_or_default().iter().map(kernel).collect())
    }
}

impl Kernels {
    /// A table, the slowest first, with the means over `calls` calls. Lap 0 is the code between kernels.
    pub fn report(&self, laps: &[Lap], calls: u32) -> String {
        let total: Duration = laps.iter().map(|lap| lap.time).sum();
        let mut rows: Vec<_> = laps.iter().enumerate().filter(|(_, lap)| lap.count > 0).collect();
        rows.sort_by_key(|(_, lap)| std::cmp::Reverse(lap.time));
        let mut text = format!(
            "{:>10} {:>6} {:>7} {:>8} {:>7}  source ops and lines\n",
            "ms", "share", "calls", "GFLOP/s", "GB/s"
        );
        for (number, lap) in rows {
            let (kernel, seconds) = (number.checked_sub(1).and_then(|index| self.0.get(index)), lap.time.as_secs_f64());
            let rate = |amount: f64| format!("{:.1}", amount * lap.count as f64 / seconds / 1e9);
            let (flops, bytes) = kernel
                .and_then(|kernel| kernel.work)
                .map_or(("-".into(), "-".into()), |(flops, bytes)| (rate(flops), rate(bytes)));
            let ops = match kernel.map(|kernel| &kernel.ops[..]) {
                None => "(between kernels)".into(),
                Some(ops) if ops.len() > MOST_OPS => {
                    format!("{} and {} more", ops[..MOST_OPS].join(" "), ops.len() - MOST_OPS)
                }
                Some(ops) => ops.join(" "),
            };
            let (milliseconds, share) = (1e3 * seconds / f64::from(calls), 100.0 * seconds / total.as_secs_f64());
            let count = if kernel.is_some() { (lap.count / u64::from(calls)).to_string() } else { "-".into() };
            _ = writeln!(text, "{milliseconds:10.3} {share:5.1}% {count:>7} {flops:>8} {bytes:>7}  {ops}");
        }
        text
    }
}
