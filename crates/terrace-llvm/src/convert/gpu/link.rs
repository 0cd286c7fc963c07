//! Puts the kernels into the host's module, and turns launches into calls.

use super::sim::{KERNEL_TABLE, MAGIC};
use crate::convert::elementwise::resize;
use crate::convert::runtime::call_for;
use crate::convert::{call_external, string_constant};
use crate::dialect::{self as llvm, FuncType, GepIndex, Linkage};
use crate::nvvm;
use terrace_dialects::gpu::{self, CompilationTarget, LaunchFunc};
use terrace_ir::builtin::Module;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, Rewriter, RunOptions, pass};
use terrace_transforms::gpu::move_symbols;

pass! {
    /// Turns each `gpu.binary` into a constant, moves simulated kernels into the module itself, and turns each
    /// `gpu.launch_func` into calls of the runtime, which loads a module when it is first needed.
    pub static LINK_KERNELS = "terrace-link-kernels" on module, |pass| link(pass, false)
}

/// Readies a module that holds `gpu.binary` for export, as MLIR does: a constructor loads each, and a destructor unloads it.
pub fn embed_binaries(module: &mut Body) -> Result<()> {
    if module.root().attr(module, gpu::CONTAINER_MODULE).is_none()
        && module.root().find_all::<gpu::Binary>(module).is_empty()
    {
        return Ok(());
    }
    PassContext::enter(module, RunOptions::default(), |pass| link(pass, true))
}

/// Whether `terrace-link-kernels` has moved kernels for the simulator into this module.
pub fn has_simulated_kernels(module: &Body) -> bool {
    Module::block(module)
        .ops(module)
        .any(|op| op.symbol_name(module).is_some_and(|it| it.text(module).ends_with(KERNEL_TABLE)))
}

/// The code of a module of kernels, in a global.
#[derive(Clone, Copy)]
struct Image {
    global: Name,
    /// The function that loads it, and its second argument: a size, or for assembly a level of optimization.
    loader: (&'static str, Type, i64),
    /// The global that a constructor leaves the loaded module in.
    loaded: Option<Name>,
    /// Whether it spells the names of kernels as PTX does.
    is_ptx: bool,
}

impl Image {
    fn load(self, b: &mut Builder) -> Value {
        let (name, ty, number) = self.loader;
        let arguments = [llvm::address_of(b, self.global), llvm::int(b, ty, number)];
        llvm::call(b, Name::new(b.cx, name), &arguments, Some(llvm::ptr(b.cx))).expect("the call has a result")
    }
}

fn declare(rw: &mut Rewriter, name: &str, inputs: &[Type], result: Option<Type>) -> Name {
    let ty = FuncType::of(rw.cx, inputs, result);
    rw.declare(name, |b| _ = b.insert_body(llvm::Func::declare(b.cx, b.loc, name, ty)))
}

fn link(pass: &mut PassContext, has_constructors: bool) -> Result<()> {
    let (mut images, pointer) = (HashMap::default(), llvm::ptr(pass.cx));
    for op in Module::block(pass.ir).ops(pass.ir).collect::<Vec<_>>() {
        let (Some(name), rw) = (op.symbol_name(pass.ir), &mut pass.rewriter(op)) else { continue };
        let image = match op.cast::<gpu::Binary>(rw) {
            Some(binary) => Some(embed(binary, rw)?),
            None if op.is::<gpu::Module>(rw) => adopt(op, rw, name),
            None => None,
        };
        let Some(mut image) = image else { continue };
        declare(rw, image.loader.0, &[pointer, image.loader.1], Some(pointer));
        rw.point = Point::End(Module::block(rw));
        image.loaded = has_constructors.then(|| load_at_start(rw, name.text(rw.cx), image));
        images.insert(name, image);
    }
    pass.refresh_symbols();
    pass.each_nested(|inner| inner.for_each(|op, rw| launch(op, rw, &images)))
}

fn embed(binary: gpu::Binary, rw: &mut Rewriter) -> Result<Image> {
    let cx = rw.cx;
    let object =
        binary.selected_object(rw).ok_or_else(|| binary.error(rw, "has no object that its handler selects"))?;
    let (name, code) = (format!("{}_binary", binary.sym_name(rw).text(cx)), object.object(cx));
    if rw.symbols.get(Name::new(cx, &name)).is_some() {
        return Err(binary.error(rw, format!("needs the name @{name} for its code, but that is taken")));
    }
    let mut global = llvm::Global::c_string(cx, rw.loc, &name, code);
    llvm::Global::wrap(global.root()).set_alignment(&mut global, 8);
    rw.insert_body(global);
    binary.erase(rw);
    let level = object.properties(cx).and_then(|properties| Dict::make(cx, properties).entry(cx, "O")?.as_i64(cx));
    let loader = match object.format(cx) {
        CompilationTarget::Assembly => ("mgpuModuleLoadJIT", Type::I32, level.unwrap_or(2)),
        _ => ("mgpuModuleLoad", Type::I64, code.len() as i64),
    };
    Ok(Image { global: Name::new(cx, &name), loader, loaded: None, is_ptx: object.target(cx).is::<nvvm::Target>(cx) })
}

/// Takes a `gpu.module` out. If its kernels are simulated, they join the host's symbols, after the module's name.
fn adopt(module: Op, rw: &mut Rewriter, name: Name) -> Option<Image> {
    let (cx, symbols, end) = (rw.cx, rw.symbols, Point::End(Module::block(rw)));
    let is_simulated = Symbols::of(rw, module).get(Name::new(cx, KERNEL_TABLE)).is_some();
    let kernels = module.take_nested(rw).filter(|_| is_simulated)?;
    let prefixed = |inner: &str| Name::new(cx, &format!("{}::{inner}", name.text(cx)));
    let (present, mut outside) = (Symbols::of(rw, rw.root()), HashSet::default());
    move_symbols(kernels, rw, end, |ir, op| {
        let own = op.symbol_name(ir)?;
        if !op.is::<llvm::Func>(ir) || !op.is_declaration(ir) {
            return Some(prefixed(own.text(cx)));
        }
        (symbols.get(own).or(present.get(own)).is_none() && outside.insert(own)).then_some(own)
    });
    Some(Image {
        global: prefixed(KERNEL_TABLE),
        loader: ("mgpuModuleLoad", Type::I64, MAGIC.to_le_bytes().len() as i64),
        loaded: None,
        is_ptx: false,
    })
}

fn load_at_start(rw: &mut Rewriter, name: &str, image: Image) -> Name {
    const PRIORITY: i64 = 123;
    let (cx, loc, pointer) = (rw.cx, rw.loc, llvm::ptr(rw));
    let (slot, unload) = (Name::new(cx, &format!("{name}_module")), declare(rw, "mgpuModuleUnload", &[pointer], None));
    let zero = *llvm::ZeroAttr::new(cx);
    rw.insert_body(llvm::Global::define(cx, loc, slot.text(cx), pointer, Linkage::Internal, Some(zero)));
    let mut define = |verb: &str, fill: &dyn Fn(&mut Builder, Value)| {
        let name = format!("{name}_{verb}");
        let mut function = llvm::Func::define(cx, loc, &name, FuncType::of(cx, &[], None), |b, _| {
            let address = llvm::address_of(b, slot);
            fill(b, address);
            llvm::Return::build(b, None);
        });
        llvm::Func::wrap(function.root()).set_linkage(&mut function, Linkage::Internal);
        rw.insert_body(function);
        vec![Name::new(cx, &name)]
    };
    let first = define("load", &|b, address| {
        let module = image.load(b);
        llvm::Store::build(b, module, address);
    });
    let last = define("unload", &|b, address| {
        let module = llvm::load(b, pointer, address);
        llvm::call(b, unload, &[module], None);
    });
    llvm::GlobalCtors::build(rw, first, vec![PRIORITY], &[zero]);
    llvm::GlobalDtors::build(rw, last, vec![PRIORITY], &[zero]);
    slot
}

/// The address of a list of the addresses of `values`.
fn argument_list(b: &mut Builder, values: &[Value]) -> Value {
    let (start, pointer) = (Point::start(b, b.root().region(b, 0).entry(b)), llvm::ptr(b));
    let types = [llvm::struct_of(b, &b.types_of(values)), llvm::array_of(b, values.len() as i64, pointer)];
    // A slot that is made inside a loop would make the stack grow.
    let one = llvm::int(&mut b.at(start), Type::I64, 1);
    let slots = types.map(|ty| llvm::alloca(&mut b.at(start), pointer, one, ty));
    for (index, &value) in (0..).zip(values) {
        let [place, entry] =
            [0, 1].map(|it| llvm::gep(b, types[it], slots[it], &[0.into(), GepIndex::Constant(index)]));
        llvm::Store::build(b, value, place);
        llvm::Store::build(b, place, entry);
    }
    slots[1]
}

fn launch(op: LaunchFunc, rw: &mut Rewriter, images: &HashMap<Name, Image>) -> Result<()> {
    let (cx, [container, kernel], pointer) = (rw.cx, op.kernel_names(rw), llvm::ptr(rw));
    if !op.operand_types(rw).iter().all(|&ty| llvm::is_compatible(cx, ty)) || op.result_count(rw) > 0 {
        return Err(error!("has operands or results that are not lowered").help("run --gpu-to-llvm first"));
    }
    let image = images.get(&container).ok_or_else(|| {
        error!("launches a kernel of @{}, which is not compiled", container.text(cx))
            .help("run --gpu-module-to-binary first")
    })?;
    let module = match image.loaded.map(|slot| llvm::address_of(rw, slot)) {
        Some(slot) => llvm::load(rw, pointer, slot),
        None => image.load(rw),
    };
    let kernel = if image.is_ptx { nvvm::name_in_ptx(cx, kernel) } else { kernel };
    let name = string_constant(rw, "kernel_name", kernel.text(cx));
    let mut arguments = vec![call_for(rw, "mgpuModuleGetFunction", &[module, name], pointer)];
    let (clusters, values, given) = (op.cluster_size(rw), op.kernel_operands(rw), op.async_object(rw));
    let sizes: Values = clusters.into_iter().chain([op.grid_size(rw), op.block_size(rw)]).flatten().collect();
    arguments.extend(sizes.into_iter().map(|size| resize(rw, size, Type::I64, true)));
    let bytes = op.dynamic_shared_memory_size(rw).unwrap_or_else(|| llvm::int(rw, Type::I32, 0));
    let stream = given.unwrap_or_else(|| call_for(rw, "mgpuStreamCreate", &[], pointer));
    arguments.extend([bytes, stream, argument_list(rw, &values), llvm::mlir_zero(rw, pointer)]);
    arguments.extend(clusters.is_none().then(|| llvm::int(rw, Type::I64, values.len() as i64)));
    call_external(
        rw,
        if clusters.is_some() { "mgpuLaunchClusterKernel" } else { "mgpuLaunchKernel" },
        &arguments,
        None,
    );
    for name in ["mgpuStreamSynchronize", "mgpuStreamDestroy"].into_iter().filter(|_| given.is_none()) {
        call_external(rw, name, &[stream], None);
    }
    op.erase(rw);
    Ok(())
}
