//! Passes on the `gpu` dialect that know no vendor.

mod asynchronous;
mod collectives;
mod loops;
mod map;
mod memrefs;
mod merge;
mod outline;

pub use asynchronous::GPU_ASYNC_REGION;
pub use collectives::{SUBGROUP_SIZE, expand_collectives};
pub use loops::{CONVERT_AFFINE_FOR_TO_GPU, CONVERT_PARALLEL_LOOPS_TO_GPU, GPU_MAP_PARALLEL_LOOPS};
pub use map::{ARGUMENT_PLACES, MAP_TO_GPU, Place, RESIDENT, RESULT_PLACES};
pub use memrefs::GPU_DECOMPOSE_MEMREFS;
pub use merge::{MERGE_GPU_MODULES, move_symbols};
pub use outline::{GPU_KERNEL_OUTLINING, GPU_LAUNCH_SINK_INDEX_COMPUTATIONS};

use terrace_ir::prelude::*;

/// The names that are taken in a symbol table, each with the next number to try after it.
#[derive(Default)]
struct Names(HashMap<String, usize>);

impl Names {
    fn of(ir: &Body) -> Self {
        let symbols = ir.root().region(ir, 0).ops(ir).filter_map(|op| op.symbol_name(ir));
        Self(symbols.map(|name| (name.text(ir).into(), 0)).collect())
    }

    /// Takes `wanted`, or else the first free name that adds a number to it.
    fn take(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_string();
        while self.0.contains_key(&name) {
            let next = self.0.entry(wanted.into()).or_default();
            name = format!("{wanted}_{next}");
            *next += 1;
        }
        self.0.insert(name.clone(), 0);
        name
    }
}

/// Every device can spell a kernel whose name has only letters, digits and underscores.
fn identifier(name: &str) -> String {
    let prefix = if name.starts_with(|first: char| !first.is_ascii_digit()) { "" } else { "_" };
    prefix.chars().chain(name.chars().map(|next| if next.is_ascii_alphanumeric() { next } else { '_' })).collect()
}

fn kernel_reference(cx: &Context, module: Name, kernel: Name) -> Attr {
    Attr::new(cx, AttrData::SymbolRef([module, kernel].into()))
}
