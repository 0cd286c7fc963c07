//! Refuses what LLVM's NVPTX back end would abort on, and what no device could load.

use super::chips::Level;
use super::*;
use crate::dialect::{self as llvm, footprint};

/// What a kernel can have without asking for it at the launch.
const MOST_SHARED_BYTES: u64 = 48 << 10;

/// The intrinsics that become calls of libm, which a GPU does not have.
const LIBRARY_INTRINSICS: &str =
    "acos asin atan atan2 cos cosh exp exp10 exp2 frexp ldexp log log10 log2 pow powi sin sincos sinh tan tanh";

pub(crate) fn check_shared_bytes(bytes: u64) -> Result<()> {
    if bytes <= MOST_SHARED_BYTES {
        return Ok(());
    }
    let error = error!("needs {bytes} bytes of shared memory, but a kernel can declare only {MOST_SHARED_BYTES}");
    Err(error.help("use smaller tiles, or 'gpu.dynamic_shared_memory' with a size at the launch"))
}

/// Checks a module for a chip, and returns the version of PTX to write: the one asked for, or else the first that will do.
pub(super) fn check_module(module: &Body, least: Level, asked: Option<u32>) -> Result<u32> {
    let (symbols, mut ptx) = (Symbols::of(module, module.root()), asked.unwrap_or(least.ptx));
    for ir in module.bodies() {
        for op in ir.root().walk(ir).filter(|op| op.nested(ir).is_none()) {
            check_op(ir, op).map_err(|error| op.blame(ir, error))?;
            let needs = needs(ir, op);
            if needs.chip > least.chip {
                let error =
                    op.error(ir, format!("needs sm_{} or later, but the chip is sm_{}", needs.chip, least.chip));
                return Err(error.help("choose a newer chip, as with 'cubin-chip' or --cpu"));
            }
            if asked.is_some_and(|asked| asked < needs.ptx) {
                let error = op.error(ir, format!("needs PTX {}.{} or later", needs.ptx / 10, needs.ptx % 10));
                return Err(error.help(format!("ask for the feature +ptx{}, or for none", needs.ptx)));
            }
            ptx = ptx.max(needs.ptx);
        }
        if ir.root().attr(ir, KERNEL).is_some() {
            check_shared_bytes(shared_bytes(module, &symbols, ir)).map_err(|error| ir.root().blame(ir, error))?;
        }
    }
    Ok(ptx)
}

/// The shared memory of the globals that a kernel uses, itself or through calls.
fn shared_bytes(module: &Body, symbols: &Symbols, kernel: &Body) -> u64 {
    let (mut pending, mut seen, mut bytes) = (vec![kernel], HashSet::default(), 0u64);
    while let Some(ir) = pending.pop() {
        let global = ir.root().cast::<llvm::Global>(ir).filter(|global| global.addr_space(ir) == SHARED_SPACE);
        bytes = bytes.saturating_add(global.map_or(0, |global| footprint(ir, global.global_type(ir)).bytes));
        let used = ir.root().walk(ir).flat_map(|op| op.symbol_refs(ir)).filter(|&reference| seen.insert(reference));
        pending.extend(used.filter_map(|reference| symbols.resolve(ir, reference)?.op.nested(module)));
    }
    bytes
}

fn check_op(ir: &Body, op: Op) -> Result<()> {
    let name = op.def(ir).mnemonic();
    let called = op.attr(ir, "intrin").or(op.attr(ir, "callee"));
    let called = called.and_then(|it| it.as_str(ir).or(it.get::<FlatSymbolRef>(ir).map(|name| name.text(ir))));
    let intrinsic =
        name.strip_prefix("intr.").or(called.and_then(|name| name.strip_prefix("llvm.")?.split('.').next()));
    if intrinsic.is_some_and(|name| LIBRARY_INTRINSICS.split(' ').any(|known| known == name)) {
        let help =
            "leave the op of 'math' to --convert-gpu-to-nvvm, which calls libdevice, rather than lower it before";
        return Err(error!("needs the C library, which a GPU does not have").help(help));
    }
    for ty in op.result_types(ir).into_iter().chain(op.operand_types(ir)) {
        let scalar = llvm::flattened(ir, ty).0;
        let is_too_wide = scalar.is_float(ir) && scalar.width(ir) > Some(64);
        ensure!(!is_too_wide && !ty.is_scalable(ir), "works on {}, which a GPU does not have", ty.show(ir));
    }
    let is_foreign =
        ["invoke", "landingpad", "resume", "indirectbr", "blockaddress", "mlir.ifunc", "mlir.global_ctors"];
    ensure!(!is_foreign.contains(&name) && name != "mlir.global_dtors", "has no counterpart in PTX");
    if let Some(global) = op.cast::<llvm::Global>(ir).filter(|global| global.addr_space(ir) == SHARED_SPACE) {
        let has_value = global.value(ir).is_some_and(|value| !value.is::<llvm::UndefAttr>(ir));
        ensure!(!has_value, "is in shared memory, and so cannot have an initial value");
    }
    Ok(())
}

/// The first chip and version of PTX that have an op.
fn needs(ir: &Body, op: Op) -> Level {
    let element = ["eltype", "eltypeA"].into_iter().find_map(|name| op.attr(ir, name)?.get::<MMATypes>(ir));
    let (chip, ptx) = match op.def(ir).mnemonic() {
        "alloca" if op.operand(ir, 0).constant(ir).is_none() => (52, 73),
        "intr.stacksave" | "intr.stackrestore" => (52, 73),
        "shfl.sync" | "vote.sync" | "bar.warp.sync" => (30, 60),
        "redux.sync" if op.result(ir, 0).ty(ir) == Type::F32 => (100, 86),
        "redux.sync" => (80, 70),
        "memory.barrier" if Membar::wrap(op).scope(ir) == MemScopeKind::Cluster => (90, 78),
        "ldmatrix" if LdMatrix::wrap(op).elt_type(ir) == LdStMatrixEltType::B16 => (75, 65),
        "ldmatrix" => (100, 86),
        "mma.sync" => match (Mma::wrap(op).tile(ir).0, Mma::wrap(op).elements(ir).map(|elements| elements[0])) {
            ([8, 8, 4], Ok(MMATypes::F16)) => (70, 64),
            ([16, 8, 8], Ok(MMATypes::F16)) | ([8, 8, 16 | 32], _) => (75, 65),
            _ if Mma::wrap(op).b1op(ir) == Some(MMAB1Op::AndPopc) => (80, 71),
            ([8, 8, 128], _) => (75, 70),
            _ => (80, 70),
        },
        name if name.starts_with("wmma.") => match (element, Tile::of(ir, op).0) {
            (Some(MMATypes::S8 | MMATypes::U8 | MMATypes::S32), _) => (72, 63),
            (Some(MMATypes::F16 | MMATypes::F32), [16, 16, 16]) => (70, 60),
            (Some(MMATypes::F16 | MMATypes::F32), [_, _, 16]) => (70, 61),
            _ => (80, 70),
        },
        name if name.starts_with("cp.async.") => (80, 70),
        name if name.starts_with("read.ptx.") && name.contains("cluster") => (90, 78),
        _ => (0, 0),
    };
    Level { chip, ptx }
}
