//! The intrinsic of LLVM that each op stands for.

use super::*;

pub(crate) enum IntrinsicArgument {
    Value(Value),
    /// A constant `i32`.
    Number(i64),
}

fn flag(is_set: bool, suffix: &str) -> &str {
    if is_set { suffix } else { "" }
}

/// The name after `llvm.nvvm.`, and the arguments.
pub(crate) fn intrinsic(ir: &Body, op: Op) -> Result<(String, Vec<IntrinsicArgument>)> {
    let mut arguments: Vec<_> = op.operands(ir).iter().copied().map(IntrinsicArgument::Value).collect();
    let name = match op.def(ir).mnemonic() {
        "barrier0" | "barrier" => match op.cast::<Barrier>(ir).and_then(|op| op.reduction_op(ir)) {
            Some(reduction) => format!("barrier0.{reduction}"),
            None => {
                arguments.extend(arguments.is_empty().then_some(IntrinsicArgument::Number(0)));
                format!("barrier.cta.sync.aligned.{}", if arguments.len() == 2 { "count" } else { "all" })
            }
        },
        "barrier.arrive" => {
            arguments.splice(..0, (arguments.len() == 1).then_some(IntrinsicArgument::Number(0)));
            "barrier.cta.arrive.aligned.count".into()
        }
        "memory.barrier" => match Membar::wrap(op).scope(ir) {
            MemScopeKind::Cluster => "fence.sc.cluster".into(),
            MemScopeKind::Gpu => "membar.gl".into(),
            scope => format!("membar.{scope}"),
        },
        "shfl.sync" => {
            let op = Shfl::wrap(op);
            let (ty, predicate) = (op.val(ir).ty(ir).show(ir), flag(op.return_value_and_is_valid(ir), "p"));
            format!("shfl.sync.{}.{ty}{predicate}", op.kind(ir))
        }
        "vote.sync" => format!("vote.{}.sync", VoteSync::wrap(op).kind(ir)),
        "redux.sync" => {
            let op = Redux::wrap(op);
            format!("redux.sync.{}{}{}", op.kind(ir), flag(op.abs(ir), ".abs"), flag(op.nan(ir), ".NaN"))
        }
        "cp.async.shared.global" => {
            let op = CpAsync::wrap(op);
            format!(
                "cp.async.{}.shared.global.{}{}",
                op.modifier(ir),
                op.size(ir),
                flag(op.cp_size(ir).is_some(), ".s")
            )
        }
        name @ "cp.async.wait.group" => {
            arguments.push(IntrinsicArgument::Number(CpAsyncWaitGroup::wrap(op).n(ir)));
            name.into()
        }
        "wmma.load" => {
            let (tile, op) = (Tile::of(ir, op), WMMALoad::wrap(op));
            format!("wmma.{tile}.load.{}.{}.stride.{}", op.frag(ir), op.layout(ir), op.eltype(ir))
        }
        "wmma.store" => {
            let (tile, op) = (Tile::of(ir, op), WMMAStore::wrap(op));
            format!("wmma.{tile}.store.d.{}.stride.{}", op.layout(ir), op.eltype(ir))
        }
        "wmma.mma" => {
            let (tile, op) = (Tile::of(ir, op), WMMAMma::wrap(op));
            let elements = telling([op.eltype_a(ir), op.eltype_a(ir), op.eltype_b(ir), op.eltype_b(ir)]);
            format!("wmma.{tile}.mma.{}.{}.{elements}", op.layout_a(ir), op.layout_b(ir))
        }
        "mma.sync" => mma(ir, Mma::wrap(op))?,
        "ldmatrix" => {
            let op = LdMatrix::wrap(op);
            let (m, n, transposed) = (op.shape(ir).m(ir), op.shape(ir).n(ir), op.layout(ir) == MMALayout::Col);
            format!("ldmatrix.sync.aligned.m{m}n{n}.x{}{}.{}", op.num(ir), flag(transposed, ".trans"), op.elt_type(ir))
        }
        name => name.replace("smem.size", "smem_size").replace("dynamic.", "dynamic_").replace("total.", "total_"),
    };
    Ok((name, arguments))
}

/// Those elements of the factors, the addend and the result that tell one product from another.
fn telling([a, b, c, d]: [MMATypes; 4]) -> String {
    match a {
        MMATypes::F16 => format!("{d}.{c}"),
        _ if a == b => a.to_string(),
        _ => format!("{a}.{b}"),
    }
}

fn mma(ir: &Body, op: Mma) -> Result<String> {
    let elements = op.elements(ir)?;
    let bits = match op.b1op(ir).filter(|_| elements[0] == MMATypes::B1) {
        Some(MMAB1Op::None) => bail!("needs 'xor_popc' or 'and_popc' as its 'b1Op'"),
        Some(MMAB1Op::XorPopc) => "xor.popc.",
        Some(MMAB1Op::AndPopc) => "and.popc.",
        None => "",
    };
    let is_integer = elements[2] == MMATypes::S32 && bits.is_empty();
    let saturation = flag(is_integer && op.int_overflow_behavior(ir) == Some(MMAIntOverflow::Satfinite), ".satfinite");
    Ok(format!("mma.{bits}{}.{}.{}{saturation}.{}", op.tile(ir), op.layout_a(ir), op.layout_b(ir), telling(elements)))
}
