//! `terrace-convert-gpu-to-vulkan`: kernels as the runtime's Vulkan device launches them.

mod arguments;
mod loops;

use crate::convert::{convert_module, nest};
use crate::dialect::*;
use crate::layout;
use terrace_dialects::{arith, gpu};
use terrace_ir::function::Function;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Gives each `gpu.module` a `spirv.module` for a Vulkan device, and has its launches pass what that takes.
    ///
    /// A kernel takes one buffer of all its scalars, sizes and strides, and then each memref as a flat buffer. The
    /// specialization constants 0, 1 and 2 are the size of its blocks, unless all its launches have one constant size.
    pub static CONVERT_GPU_TO_VULKAN = "terrace-convert-gpu-to-vulkan" on "builtin.module", options {
        /// The version of SPIR-V.
        ver: String = "v1.3".into(),
        /// The capabilities that the device has.
        caps: Vec<String> = vec!["Shader".into()],
        /// The extensions that the device has.
        exts: Vec<String>,
        /// The threads of a subgroup.
        subgroup_size: u32 = 32,
        /// The most memory that a workgroup can have.
        shared_bytes: u32 = 16384,
        /// Have a kernel report a loop that the driver has cut short.
        check_loops: bool,
    }, run
}

impl Options {
    fn target_env(&self, cx: &Context) -> Result<TargetEnv> {
        let mut limits = [None; 8];
        limits[0] = Some(I32::make(cx, self.shared_bytes.into()));
        limits[3] = Some(I32::make(cx, self.subgroup_size.into()));
        let limits = ResourceLimits::wrap(ResourceLimits::def().instance(cx, &limits));
        let triple = Vce::named(cx, &self.ver, &self.caps, &self.exts)?;
        Ok(TargetEnv::new(cx, triple, ClientApi::Vulkan, Vendor::Unknown, DeviceType::Unknown, None, limits))
    }
}

/// For the names of a module and a kernel, the size of the blocks of all its launches, if they have one.
type BlockSizes = HashMap<[Name; 2], Option<[i64; 3]>>;

fn run(pass: &mut PassContext, options: &Options) -> Result<()> {
    let (cx, env, sizes) = (pass.cx, options.target_env(pass.cx)?, block_sizes(pass.ir));
    let has_int64 = options.caps.iter().any(|name| name == "Int64");
    let mut wide_indices = HashMap::default();
    for stub in pass.ir.stubs() {
        let Some(ir) = stub.nested_mut(pass.ir).filter(|ir| ir.root().is::<gpu::Module>(ir)) else { continue };
        let module = gpu::Module::wrap(ir.root());
        let has_wide_index = ir.bodies().into_iter().any(|body| needs_wide_index(body, has_int64));
        wide_indices.insert(module.sym_name(ir), has_wide_index);
        module.set_targets(ir, vec![*env]);
        let knows_blocks = prepare_kernels(cx, ir, &sizes, has_wide_index)?;
        pass.inside(stub, |pass| pass.each_nested(|kernel| kernel.apply(&[])))?;
        let built = convert_module(pass, stub, has_wide_index, 8)?;
        finish_module(cx, built.home_mut(pass.ir).0, knows_blocks, options)?;
        nest(cx, pass.ir, built, stub, false);
    }
    pass.each_nested(|function| {
        function.for_each(|launch: gpu::LaunchFunc, rw| {
            let has_wide_index = wide_indices.get(&launch.kernel_names(rw)[0]).copied();
            let has_wide_index =
                has_wide_index.ok_or_else(|| error!("needs the 'gpu.module' of its kernel to run on Vulkan"))?;
            arguments::rewrite_launch(rw, launch, has_wide_index);
            Ok(())
        })
    })
}

fn block_sizes(ir: &Body) -> BlockSizes {
    let mut sizes = BlockSizes::default();
    for body in ir.bodies() {
        for launch in body.root().find_all::<gpu::LaunchFunc>(body) {
            let [x, y, z] =
                launch.block_size(body).map(|size| size.constant_i64(body).filter(|size| (1..=1 << 16).contains(size)));
            let own = x.zip(y).zip(z).map(|((x, y), z)| [x, y, z]);
            sizes.entry(launch.kernel_names(body)).and_modify(|all| *all = own.filter(|_| *all == own)).or_insert(own);
        }
    }
    sizes
}

/// No buffer has more elements than 32 bits can count, so only an index that is stored, or is a number, needs more.
fn needs_wide_index(ir: &Body, has_int64: bool) -> bool {
    let is_stored = |ty: Type| ty.is_memref(ir) && ty.element(ir).element(ir).is_index();
    let is_wide = |ty: &Type| ty.element(ir).is_int(ir) && ty.element(ir).width(ir) > Some(32);
    let is_number = |op: Op| {
        let is_cast = op.is::<arith::IndexCast>(ir) || op.is::<arith::IndexCastUI>(ir);
        let large =
            op.constant_value(ir).filter(|value| value.ty(ir) == Some(Type::INDEX)).and_then(|value| value.as_i64(ir));
        is_cast && op.operand_types(ir).iter().any(is_wide) || large.is_some_and(|value| i32::try_from(value).is_err())
    };
    let inputs = ir.root().interface::<dyn Function>(ir).map(|function| function.signature(ir).0).unwrap_or_default();
    inputs.into_iter().any(is_stored) || has_int64 && ir.root().walk(ir).any(is_number)
}

/// Rewrites the kernels of the `gpu.module` whose body is `ir`, and returns whether all know the size of their blocks.
fn prepare_kernels(cx: &Context, ir: &mut Body, sizes: &BlockSizes, has_wide_index: bool) -> Result<bool> {
    let module = gpu::Module::wrap(ir.root()).sym_name(ir);
    let mut kernels = Vec::new();
    for stub in ir.stubs().into_iter().filter(|stub| !stub.is::<Module>(ir)) {
        let (body, function) = stub.home(ir);
        if let Some(kernel) = function.cast::<gpu::Func>(body).filter(|function| function.is_kernel(body)) {
            let from_abi =
                || kernel.attr(body, ENTRY_POINT_ABI)?.cast::<EntryPointAbi>(cx)?.workgroup_size(cx)?.try_into().ok();
            let stated = || kernel.known_block_size(body).and_then(|size| size[..].try_into().ok()).or_else(from_abi);
            let launched = kernel.symbol_name(body).and_then(|name| sizes.get(&[module, name]));
            kernels.push((stub, launched.copied().unwrap_or_else(stated)));
        } else if let Some(query) = function.walk(body).find(|&op| asks_about_grid(op, body)) {
            return Err(query
                .error(body, "must be in the kernel itself to run on Vulkan")
                .help("let its function be inlined"));
        }
    }
    let knows_blocks = kernels.iter().all(|kernel| kernel.1.is_some());
    for (stub, size) in kernels {
        let (body, kernel) = stub.home_mut(ir);
        arguments::rewrite_kernel(cx, body, knows_blocks, has_wide_index).map_err(|error| kernel.blame(body, error))?;
        let size = size.filter(|_| knows_blocks);
        kernel.set_attr(
            body,
            ENTRY_POINT_ABI,
            *EntryPointAbi::new(cx, size.as_ref().map(|size| &size[..]), None, Some(32)),
        );
    }
    Ok(knows_blocks)
}

fn asks_about_grid(op: Op, ir: &Body) -> bool {
    op.is::<gpu::BlockId>(ir) || op.is::<gpu::GlobalId>(ir) || op.is::<gpu::GridDim>(ir)
}

fn finish_module(cx: &Context, ir: &mut Body, knows_blocks: bool, options: &Options) -> Result<()> {
    for stub in ir.stubs() {
        let (body, function) = stub.home_mut(ir);
        check_shared_memory(body, options.shared_bytes).map_err(|error| function.blame(body, error))?;
        forbid_reordering(body);
        if options.check_loops && function.attr(body, ENTRY_POINT_ABI).is_some() {
            loops::check(cx, body);
        }
    }
    if !knows_blocks {
        let (start, loc) = (Point::start(ir, ir.root().region(ir, 0).entry(ir)), ir.root().loc(ir));
        declare_block_size(&mut Builder::new(cx, ir, start, loc));
    }
    Ok(())
}

fn check_shared_memory(ir: &Body, most: u32) -> Result<()> {
    let shared = |address: AddressOf| {
        let pointer = PointerType::wrap(address.pointer(ir).ty(ir));
        (pointer.storage_class(ir) == StorageClass::Workgroup).then(|| layout::size(ir, pointer.pointee(ir)))
    };
    let bytes: i64 = ir.root().find_all::<AddressOf>(ir).into_iter().filter_map(shared).sum::<Result<_>>()?;
    ensure!(bytes <= most.into(), "needs {bytes} bytes for each workgroup, but the device has {most}");
    Ok(())
}

/// A driver may treat floats as real numbers, unless it is told not to.
fn forbid_reordering(ir: &mut Body) {
    let rounding = [FAdd::def(), FSub::def(), FMul::def(), FDiv::def(), FNegate::def(), FConvert::def()];
    for op in ir.root().post_order(ir) {
        if rounding.contains(&op.def(ir)) {
            op.set_attr(ir, "no_contraction", Attr::UNIT);
        }
    }
}

fn declare_block_size(b: &mut Builder) {
    let cx = b.cx;
    let sizes = gpu::Dimension::ALL.map(|axis| {
        let name = Name::new(cx, &format!("__block_size_{axis}__"));
        SpecConstant::build(b, name, I32::make(cx, 1)).set_attr(b, "spec_id", I32::make(cx, axis.value()));
        Attr::symbol_ref(cx, name)
    });
    let (name, ty) = (Name::new(cx, "__block_size__"), Type::vector(cx, &[3], Type::I32));
    let all = SpecConstantComposite::build(b, name, ty, sizes.into());
    all.set_attr(b, "built_in", Attr::string(cx, &BuiltIn::WorkgroupSize.to_string()));
}
