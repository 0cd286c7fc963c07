//! Kernels to the `nvvm` and `llvm` dialects.

use super::{kernels, libdevice, wmma};
use crate::convert::elementwise::resize;
use crate::convert::passes::{in_body, legality};
use crate::convert::*;
use crate::dialect::{self as llvm, ConstantRange, Linkage, PtrType};
use crate::nvvm::{self, ReduxKind, ShflKind};
use terrace_dialects::cf;
use terrace_dialects::gpu::{self, AllReduceOperation, Dimension, ShuffleMode};
use terrace_ir::prelude::*;
use terrace_rewrite::{Legality, PassContext, Rewriter, conversions, pass};
use terrace_transforms::gpu::SUBGROUP_SIZE;

pass! {
    /// Lowers the functions of a `gpu.module` to the nvvm and llvm dialects. The ops of `math` become calls of libdevice.
    pub static CONVERT_GPU_TO_NVVM = "convert-gpu-to-nvvm" on "gpu.module", options {
        /// The bits of an index, or 0 for 64.
        index_bitwidth: u32,
        /// Reduce i32 over a subgroup with `nvvm.redux.sync`, which needs sm_80.
        has_redux: bool,
        /// Pass each memref as just its pointer.
        use_bare_ptr_memref_call_conv: bool,
        /// If given, the only dialects to lower besides `gpu` and `func`.
        allowed_dialects: Vec<String>,
        /// Leave to instructions what needs no libdevice, such as `math.sqrt` and `math.floor`.
        native_math: bool,
        /// Accepted, as MLIR has it: nothing is ever rolled back.
        _allow_pattern_rollback: bool = true,
    }, run
}

const PATTERNS: Patterns = conversions![
    gpu::ThreadId | gpu::BlockId | gpu::ClusterId | gpu::ClusterBlockId | gpu::LaneId => read_register,
    gpu::BlockDim | gpu::GridDim | gpu::ClusterDim | gpu::ClusterDimBlocks => read_register,
    gpu::Barrier => barrier,
    gpu::Shuffle => shuffle,
    gpu::Printf => print,
    gpu::DynamicSharedMemory => dynamic_memory,
];

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    let is_allowed = |name: &str| {
        let chosen = &options.allowed_dialects;
        chosen.is_empty() || ["gpu", "func"].contains(&name) || chosen.iter().any(|allowed| allowed == name)
    };
    pass.each_nested(|inner| {
        mark_kernel(inner.ir);
        for op in inner.ir.root().find_all::<gpu::SubgroupReduce>(inner.ir).into_iter().filter(|_| options.has_redux) {
            reduce_at_once(op, &mut inner.rewriter(*op));
        }
        if is_allowed("math") { libdevice::call_libdevice(inner, options.native_math) } else { Ok(()) }
    })?;
    let is_left = |ir: &Body, op: Op| !is_allowed(op.def(ir).dialect.name);
    kernels::simplify(pass)?;
    let lowering = Lowering {
        bare_pointers: options.use_bare_ptr_memref_call_conv,
        address_space: super::address_space,
        target_type: wmma::fragment_type,
        report_failure: Some(report_failure),
        ..Lowering::with_index_width(pass.cx, options.index_bitwidth)
    };
    let conversion = conversion_to_llvm(PATTERNS).patterns(wmma::PATTERNS).legal(&[&nvvm::DIALECT]);
    let conversion = conversion.illegal(&[&gpu::DIALECT]).legality(|op, cv| match op {
        _ if op.is::<gpu::Module>(cv) || is_left(cv, op) => Legality::Legal,
        _ if op.attr(cv, gpu::KERNEL).is_some() && !op.is::<llvm::Func>(cv) => Legality::Illegal,
        _ => legality(op, cv),
    });
    pass.each_body(|pass| in_body(pass, &conversion, lowering))
}

fn mark_kernel(ir: &mut Body) {
    let Some(kernel) = ir.root().cast::<gpu::Func>(ir).filter(|function| function.is_kernel(ir)) else { return };
    kernel.set_attr(ir, nvvm::KERNEL, Attr::UNIT);
    for (name, field) in
        [("nvvm.maxntid", gpu::Func::KNOWN_BLOCK_SIZE), ("nvvm.cluster_dim", gpu::Func::KNOWN_CLUSTER_SIZE)]
    {
        let sizes = kernel.get(ir, field).or(kernel.attr(ir, name));
        kernel.set_attr(ir, name, sizes);
    }
}

fn reduce_at_once(op: gpu::SubgroupReduce, rw: &mut Rewriter) -> Option<()> {
    let value =
        Some(op.value(rw)).filter(|it| it.ty(rw) == Type::I32 && op.uniform(rw) && op.cluster_size(rw).is_none())?;
    let kind = match op.op(rw) {
        AllReduceOperation::Add => ReduxKind::Add,
        AllReduceOperation::Minsi => ReduxKind::Min,
        AllReduceOperation::Maxsi => ReduxKind::Max,
        AllReduceOperation::Minui => ReduxKind::Umin,
        AllReduceOperation::Maxui => ReduxKind::Umax,
        AllReduceOperation::And => ReduxKind::And,
        AllReduceOperation::Or => ReduxKind::Or,
        AllReduceOperation::Xor => ReduxKind::Xor,
        _ => return None,
    };
    let all = llvm::int(rw, Type::I32, -1);
    let reduced = nvvm::redux_sync(rw, value, all, kind);
    op.replace(rw, &[reduced]);
    Some(())
}

/// Builds the read of the register for an op of `gpu`, with the range that its bound or its kernel's sizes give.
fn read_register(op: Op, cv: &mut LlvmConverter) -> Result<()> {
    macro_rules! axes {
        ($($view:ident)*) => { [$(nvvm::$view::def()),*] };
    }
    let (registers, known, first) = match op.def(cv).mnemonic() {
        "thread_id" => (axes![ThreadIdX ThreadIdY ThreadIdZ], "gpu.known_block_size", 0),
        "block_dim" => (axes![BlockDimX BlockDimY BlockDimZ], "gpu.known_block_size", 1),
        "block_id" => (axes![BlockIdX BlockIdY BlockIdZ], "gpu.known_grid_size", 0),
        "grid_dim" => (axes![GridDimX GridDimY GridDimZ], "gpu.known_grid_size", 1),
        "cluster_block_id" => {
            (axes![BlockInClusterIdX BlockInClusterIdY BlockInClusterIdZ], "gpu.known_cluster_size", 0)
        }
        "cluster_dim_blocks" => {
            (axes![ClusterDimBlocksX ClusterDimBlocksY ClusterDimBlocksZ], "gpu.known_cluster_size", 1)
        }
        "cluster_id" => (axes![ClusterIdX ClusterIdY ClusterIdZ], "", 0),
        "cluster_dim" => (axes![ClusterDimX ClusterDimY ClusterDimZ], "", 1),
        _ => (axes![LaneId LaneId LaneId], "", 0),
    };
    let axis = op.attr(cv, "dimension").and_then(|axis| axis.get::<Dimension>(cv)).map_or(0, |axis| axis as usize);
    let of_kernel = || Some(cv.root().attr(cv, known)?.get::<gpu::Sizes>(cv)?[axis]);
    let bound = op.attr(cv, "upper_bound").and_then(|bound| bound.as_i64(cv)).or_else(of_kernel);
    let bound =
        bound.or(op.is::<gpu::LaneId>(cv).then_some(SUBGROUP_SIZE)).filter(|it| (1..i32::MAX.into()).contains(it));
    let mut state = OpState::new(registers[axis], cv.loc);
    state.result_types.push(Type::I32);
    let range = |bound: i64| *ConstantRange::new(cv, I32::make(cv, first), I32::make(cv, first + bound));
    state.set(nvvm::ThreadIdX::RANGE, bound.map(range));
    let (register, index) = (cv.create(state).result(cv, 0), cv.state.index);
    let value = resize(cv, register, index, true);
    replace(cv, op, value)
}

fn barrier(op: gpu::Barrier, cv: &mut LlvmConverter) -> Result<()> {
    nvvm::Barrier0::build(cv);
    replace_all(cv, op, &[])
}

fn shuffle(op: gpu::Shuffle, cv: &mut LlvmConverter) -> Result<()> {
    let [value, offset, width] = operands(cv, op);
    let [zero, one, lanes, all] = [0, 1, SUBGROUP_SIZE, -1].map(|number| llvm::int(cv, Type::I32, number));
    let (absent, last) = (llvm::sub(cv, lanes, width), llvm::sub(cv, width, one));
    let mask = llvm::lshr(cv, all, absent);
    // The clamp is the furthest lane that can be read in the direction of the shuffle.
    let (kind, clamp) = match op.mode(cv) {
        ShuffleMode::Xor => (ShflKind::Bfly, last),
        ShuffleMode::Down => (ShflKind::Down, last),
        ShuffleMode::Up => (ShflKind::Up, zero),
        ShuffleMode::Idx => (ShflKind::Idx, last),
    };
    let ty = llvm::struct_of(cv, &[value.ty(cv), Type::I1]);
    let pair = nvvm::Shfl::build(cv, ty, mask, value, offset, clamp, kind);
    pair.set_return_value_and_is_valid(cv, true);
    let pair = pair.res(cv);
    let results = [0, 1].map(|member| llvm::extractvalue(cv, pair, &[member]));
    replace_all(cv, op, &results)
}

/// The device's `vprintf` takes the address of a struct of the values.
fn print(op: gpu::Printf, cv: &mut LlvmConverter) -> Result<()> {
    let (text, values) = (String::from_utf8_lossy(op.format(cv)).into_owned(), kernels::printed_values(cv, op));
    let (format, ty) = (string_constant(cv, "printf_format", &text), llvm::struct_of(cv, &cv.types_of(&values)));
    let packed = llvm::aggregate(cv, ty, &values);
    let (start, pointer) = (Point::start(cv, cv.root().region(cv, 0).entry(cv)), llvm::ptr(cv));
    let one = llvm::int(&mut cv.at(start), Type::I64, 1);
    let buffer = llvm::alloca(&mut cv.at(start), pointer, one, ty);
    llvm::Store::build(cv, packed, buffer);
    call_external(cv, "vprintf", &[format, buffer], Some(Type::I32));
    replace_all(cv, op, &[])
}

/// In PTX, an external array of no size stands for that memory.
fn dynamic_memory(op: gpu::DynamicSharedMemory, cv: &mut LlvmConverter) -> Result<()> {
    const NAME: &str = "__dynamic_shmem__0";
    let name = cv.declare(NAME, |b| {
        let mut ir =
            llvm::Global::define(b.cx, b.loc, NAME, llvm::array_of(b.cx, 0, Type::I8), Linkage::External, None);
        let global = llvm::Global::wrap(ir.root());
        global.set_addr_space(&mut ir, nvvm::SHARED_SPACE);
        global.set_alignment(&mut ir, 128);
        b.insert_body(ir);
    });
    let pointer = *PtrType::new(cv.cx, nvvm::SHARED_SPACE);
    let (start, bytes) = (llvm::mlir_addressof(cv, pointer, name), nvvm::read_ptx_sreg_dynamic_smem_size(cv));
    let descriptor = kernels::dynamic_memory(cv, *op, start, bytes)?;
    replace(cv, op, descriptor)
}

fn report_failure(cv: &mut LlvmConverter, op: cf::Assert) {
    let place = op.loc(cv).file_position(cv).unwrap_or_default();
    let mut parts = place.rsplitn(3, ':').skip(1);
    let (line, file) = (parts.next().and_then(|line| line.parse().ok()).unwrap_or(0), parts.next().unwrap_or_default());
    let function = cv.root().symbol_name(cv).map_or("", |name| name.text(cv.cx));
    let message = op.msg(cv).to_string();
    let [message, file, function] = [&*message, file, function].map(|text| string_constant(cv, "assert_msg", text));
    let arguments = [message, file, llvm::int(cv, Type::I32, line), function, llvm::int(cv, Type::I64, 1)];
    call_external(cv, "__assertfail", &arguments, None);
}
