//! `convert-gpu-to-spirv`: each `gpu.module` as a `spirv.module`.

mod groups;
mod kernel;
mod matrices;

pub(super) use matrices::matrix_type;

use super::*;
use spirv::{AddressingModel, MemoryModel, TargetEnv};
use terrace_dialects::{func::Func, gpu};
use terrace_ir::function::Function;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Makes a `spirv.module` of each `gpu.module`, for the first `#spirv.target_env` among its targets or around it.
    ///
    /// A kernel needs a `spirv.entry_point_abi`, or else a `known_block_size`. The `gpu.module` stays, for its
    /// launches.
    pub static CONVERT_GPU_TO_SPIRV = "convert-gpu-to-spirv" on "builtin.module", options {
        /// Give an index 64 bits, not 32.
        use_64bit_index: bool,
        /// Put it inside the `gpu.module`, where `gpu-module-to-binary` looks. For OpenCL it always goes there.
        nest_in_gpu_module: bool,
    }, run
}

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    for stub in pass.ir.stubs() {
        if stub.is::<gpu::Module>(pass.ir) {
            let built = convert_module(pass, stub, options.use_64bit_index, 1)?;
            let (ir, module) = built.home(pass.ir);
            let is_opencl = spirv::Module::wrap(module).memory_model(ir) == MemoryModel::OpenCL;
            if is_opencl || options.nest_in_gpu_module {
                nest(pass.cx, pass.ir, built, stub, is_opencl);
            }
        }
    }
    Ok(())
}

/// Builds the `spirv.module` for a `gpu.module`, before that. An element of a buffer takes at least `least_bits`.
pub(crate) fn convert_module(pass: &mut PassContext, stub: Op, has_wide_index: bool, least_bits: u32) -> Result<Op> {
    let (cx, inherited, (source, module)) = (pass.cx, crate::passes::target_env(pass), stub.home(pass.ir));
    let targets = gpu::Module::wrap(module).targets(source).into_iter().flatten();
    let own = targets.chain(module.attr(source, spirv::TARGET_ENV)).find_map(|target| target.cast::<TargetEnv>(cx));
    let target = || Lowering { least_bits, ..Lowering::new(cx, own.or(inherited), has_wide_index) };
    let copy = unconverted_copy(cx, source, own, &target()).map_err(|error| module.blame(source, error))?;
    let built = Builder::before(cx, pass.ir, stub).insert_body(copy);
    pass.inside(built, |pass| pass.each_body(|pass| convert_body(pass, &mut target())))?;
    Ok(built)
}

fn unconverted_copy(cx: &Context, source: &Body, env: Option<TargetEnv>, target: &Lowering) -> Result<Body> {
    let (addressing, memory) = match (target.is_kernel(), target.index) {
        (true, Type::I64) => (AddressingModel::Physical64, MemoryModel::OpenCL),
        (true, _) => (AddressingModel::Physical32, MemoryModel::OpenCL),
        _ if target.allowed.has(Capability::PhysicalStorageBufferAddresses) => {
            (AddressingModel::PhysicalStorageBuffer64, MemoryModel::GLSL450)
        }
        _ => (AddressingModel::Logical, MemoryModel::GLSL450),
    };
    ensure!(target.is_kernel() || target.has_glsl(), "needs a target with the capability Shader or Kernel");
    let mut ir = spirv::Module::empty(cx, source.root().loc(source), addressing, memory);
    let (module, name) = (spirv::Module::wrap(ir.root()), gpu::Module::wrap(source.root()).sym_name(source));
    module.set_sym_name(&mut ir, Name::new(cx, &format!("__spv__{}", name.text(cx))));
    module.set_attr(&mut ir, spirv::TARGET_ENV, env.map(Attr::from));
    let (end, mut mapping) = (Point::End(module.body(&ir).entry(&ir)), Mapping::default());
    for op in gpu::Module::block(source).ops(source).filter(|op| !op.is::<spirv::Module>(source)) {
        ir.copy_op(Some(source), op, end, &mut mapping);
    }
    Ok(ir)
}

fn convert_body(pass: &mut PassContext, target: &mut Lowering) -> Result<()> {
    let lists =
        [&[kernel::PATTERNS, groups::PATTERNS, matrices::PATTERNS, memref::TABLES], &passes::all_patterns()[..]]
            .concat();
    let is_function = |op: Op, ir: &Body| op.is::<gpu::Func>(ir) || op.is::<Func>(ir);
    let judge = |op: Op, cv: &SpirvConverter| {
        if is_function(op, cv) { terrace_rewrite::Legality::Illegal } else { terrace_rewrite::Legality::Unknown }
    };
    passes::conversion(&lists).legality(judge).full().hint(earlier_pass).run(pass, target)?;
    let ir = &*pass.ir;
    match ir.root().find_all::<terrace_ir::builtin::UnrealizedConversionCast>(ir).first() {
        Some(cast) => {
            Err(error!("a view of a memref can only be read and written, as a pointer cannot move").at(cast.loc(ir)))
        }
        None => Ok(()),
    }
}

fn earlier_pass(op: Op, ir: &Body) -> Option<&'static str> {
    Some(match op.name(ir).split_once('.')? {
        ("affine", _) => "lower-affine",
        ("linalg", _) => "convert-linalg-to-loops",
        ("complex", _) => "convert-complex-to-standard",
        ("math", "erf" | "erfc" | "cbrt") => "terrace-approximate-math",
        ("vector", "transfer_read" | "transfer_write" | "contract" | "multi_reduction" | "mask") => {
            "terrace-unroll-vectors"
        }
        _ => return None,
    })
}

/// Makes the `spirv.module` the one of the `gpu.module`. For OpenCL, only the signatures of the kernels stay beside it.
pub(crate) fn nest(cx: &Context, ir: &mut Body, built: Op, stub: Op, empties_kernels: bool) {
    let Some((body, ir)) = built.take_nested(ir).zip(stub.nested_mut(ir)) else { return };
    let earlier: Vec<Op> = ir.stubs().into_iter().filter(|old| old.is::<spirv::Module>(ir)).collect();
    earlier.into_iter().for_each(|old| old.erase(ir));
    let (start, loc) = (Point::start(ir, gpu::Module::block(ir)), ir.root().loc(ir));
    Builder::new(cx, ir, start, loc).insert_body(body);
    for old in ir.stubs().into_iter().filter(|_| empties_kernels) {
        let (body, function) = old.home(ir);
        let Some(kernel) = function.cast::<gpu::Func>(body).filter(|function| function.is_kernel(body)) else {
            continue;
        };
        let name = kernel.symbol_name(body).map_or("", |name| name.text(cx));
        let mut empty = Func::define(cx, kernel.loc(body), name, &kernel.signature(body).0, |_, _| Values::new());
        empty.root().set_attr(&mut empty, gpu::KERNEL, Attr::UNIT);
        Builder::before(cx, ir, old).insert_body(empty);
        old.erase(ir);
    }
}
