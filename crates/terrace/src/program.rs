//! From a module to code that can be called.

use crate::profile::{Kernels, Sources};
use crate::{Compiler, Device, device};
use terrace_backend::{Executable, Host};
use terrace_ir::Visibility;
use terrace_ir::builtin::Module;
use terrace_ir::function::Function;
use terrace_ir::prelude::*;
use terrace_llvm::ExportOptions;
use terrace_llvm::convention::ENTRY;
use terrace_rewrite::{Pipeline, RunOptions};
use terrace_runtime::{Array, ElementType, Failure, Runtime, Signature, ValueType};

/// A constant of more bytes than this is handed to the code by its address, and never passes through LLVM.
const LARGEST_CONSTANT_IN_TEXT: usize = 256;

/// What makes the machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Backend {
    /// The system's libLLVM, whose code is the fastest
    Llvm,
    /// Built in, and limited to vectors of 128 bits
    Cranelift,
}

#[derive(Clone)]
#[non_exhaustive]
pub struct CompileOptions {
    /// The function to call. By default it is `main`, or else the only public one.
    pub entry: Option<String>,
    /// Passes to run before the automatic ones.
    pub first: Pipeline,
    /// Without this, the program is only lowered: nothing is folded, fused or tiled.
    pub optimize: bool,
    /// How many threads the work is cut up for.
    pub threads: usize,
    /// A processor whose instructions the code keeps to, such as `haswell`. By default it is this machine's.
    pub cpu: Option<String>,
    /// By default it is LLVM if that can be loaded, and else Cranelift.
    pub backend: Option<Backend>,
    pub device: Device,
    /// Time each kernel on the CPU, for [`Program::profile`].
    pub profile: bool,
    /// The GPU to write PTX for, such as `sm_86`. By default it is this machine's.
    pub chip: Option<String>,
    /// The shape of each input, if all calls will have the same. The code may then be made for those alone.
    pub input_shapes: Option<Vec<Vec<usize>>>,
    /// Whether all kernels must be in one binary, even for a device that compiles them faster apart.
    pub(crate) merges_kernels: bool,
}

impl CompileOptions {
    /// The passes are ours to keep right, so they are not verified one by one. A debug build finds the pass at fault.
    fn for_passes(&self) -> RunOptions<'static> {
        RunOptions { verify_each: cfg!(debug_assertions) || !self.first.is_empty(), ..RunOptions::default() }
    }

    fn backend(&self) -> Backend {
        self.backend.unwrap_or_else(|| terrace_backend::load().map_or(Backend::Cranelift, |()| Backend::Llvm))
    }
}

impl Default for CompileOptions {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            entry: None,
            first: Pipeline::default(),
            optimize: true,
            threads,
            cpu: None,
            backend: None,
            device: Device::Cpu,
            profile: false,
            chip: None,
            input_shapes: None,
            merges_kernels: false,
        }
    }
}

/// The function that a program starts at.
pub(crate) struct Entry {
    cx: Context,
    name: String,
    loc: Loc,
    /// Each argument's type as the program spells it, and its place.
    arguments: Vec<(String, Loc)>,
    signature: Signature,
}

/// Machine code for one entry. Several threads may call it at once.
pub struct Program {
    executable: Executable,
    kernels: Kernels,
    entry: Entry,
}

impl Compiler {
    /// The passes that [`Compiler::compile`] would run.
    pub fn pipeline_for(&self, module: &Body, options: &CompileOptions) -> Result<Pipeline> {
        let host = Host::for_cpu(options.cpu.as_deref()).map_err(|cause| error!("{cause}"))?;
        let host = if options.backend() == Backend::Cranelift { host.for_cranelift() } else { host };
        self.automatic_pipeline(Some(entry_function(module, options)?.1), &host, options.uses_gpu(module), options)
    }

    /// The PTX of the kernels that the program would launch on [`Device::Cuda`]. Without an entry, those are all.
    pub fn compile_to_ptx(&self, module: Body, options: &CompileOptions) -> Result<Vec<u8>> {
        self.compile_kernels(module, options, Device::Cuda)
    }

    /// The same for [`Device::Vulkan`], as one SPIR-V binary. A module that is SPIR-V already, or names its own
    /// `#spirv.target_env`, keeps that target and MLIR's way of binding arguments.
    pub fn compile_to_spirv(&self, mut module: Body, options: &CompileOptions) -> Result<Vec<u8>> {
        let Some(passes) = device::own_spirv_passes(&mut module) else {
            return self.compile_kernels(module, options, Device::Vulkan);
        };
        let mut pipeline = options.first.clone();
        pipeline.append(self.pipeline(passes)?);
        pipeline.run_with(&mut module, options.for_passes())?;
        terrace_spirv::binary::serialize(terrace_spirv::binary::only_module(&module)?)
    }

    fn compile_kernels(&self, mut module: Body, options: &CompileOptions, device: Device) -> Result<Vec<u8>> {
        let entry = match entry_function(&module, options) {
            Err(_) if options.entry.is_none() => None,
            found => Some(found?.1),
        };
        let options = CompileOptions { device, merges_kernels: true, ..options.clone() };
        self.pipeline_to_kernels(entry, true, &options)?.run_with(&mut module, options.for_passes())?;
        device::code_of(&module, device)
    }

    /// Takes a verified module, in any mix of dialects, to machine code.
    pub fn compile(&self, mut module: Body, options: &CompileOptions) -> Result<Program> {
        let entry = Entry::of(&module, options)?;
        options.check_device()?;
        let sources = options.profile.then(|| Sources::of(&module));
        note_input_shapes(&mut module, options)?;
        self.pipeline_for(&module, options)?.run_with(&mut module, options.for_passes())?;
        terrace_ir::verify(&module, &Symbols::default())?;
        let backend_options = terrace_backend::Options { optimize: options.optimize, cpu: options.cpu.as_deref() };
        let executable = match options.backend() {
            Backend::Llvm => compile_with_llvm(&module, backend_options)?,
            Backend::Cranelift => terrace_backend::compile_with_cranelift(&module, backend_options)?,
        };
        let kernels = sources.map(|sources| sources.kernels(&module)).unwrap_or_default();
        Ok(Program { kernels, executable: executable.on(options.open_device(&module)?), entry })
    }
}

/// Tells the imports the shapes of the inputs, unless the program could call its entry with others.
fn note_input_shapes(module: &mut Body, options: &CompileOptions) -> Result<()> {
    let Some(shapes) = options.input_shapes.as_ref().filter(|_| options.optimize) else { return Ok(()) };
    let (cx, entry) = (module.context(), entry_function(module, options)?.0);
    let is_open = |function: Box<dyn Function>| {
        function.signature(module).0.iter().any(|ty| ty.is_tensor(&cx) && !ty.has_static_shape(&cx))
    };
    let name = entry.symbol_name(module).map(|name| Attr::symbol_ref(&cx, name));
    let is_called = |ir: &Body| ir.root().walk(ir).any(|op| op.symbol_refs(ir).into_iter().any(|it| Some(it) == name));
    if entry.interface::<dyn Function>(module).is_some_and(is_open) && !module.bodies().into_iter().any(is_called) {
        let list = |shape: &Vec<usize>| I64Array::make(&cx, &shape.iter().map(|&size| size as i64).collect::<Vec<_>>());
        entry.set_attr(module, terrace_dialects::func::ARGUMENT_SHAPES, Attr::array(&cx, shapes.iter().map(list)));
    }
    Ok(())
}

fn compile_with_llvm(module: &Body, options: terrace_backend::Options) -> Result<Executable> {
    let exported = terrace_llvm::export(module, &ExportOptions { external_above: Some(LARGEST_CONSTANT_IN_TEXT) })?;
    terrace_backend::compile(&exported.text, options, exported.constants).map_err(|cause| explain(module, cause))
}

/// Points at the use of a symbol that nothing defines.
fn explain(module: &Body, cause: terrace_backend::Error) -> Diagnostic {
    let terrace_backend::Error::Undefined(names) = &cause else { return error!("{cause}") };
    let uses = module.bodies().into_iter().flat_map(|ir| ir.root().walk(ir).map(move |op| (ir, op)));
    let missing = |(ir, op): (&Body, Op)| {
        let referred =
            op.symbol_refs(ir).into_iter().filter_map(|reference| Some(reference.get::<FlatSymbolRef>(ir)?.text(ir)));
        let name = referred.into_iter().find(|name| names.iter().any(|undefined| undefined == name))?;
        Some(error!("@{name} is declared, but neither the program nor the runtime defines it").at(op.loc(ir)))
    };
    uses.into_iter().find_map(missing).unwrap_or_else(|| error!("{cause}"))
}

pub(crate) fn entry_function<'a>(module: &'a Body, options: &CompileOptions) -> Result<(Op, &'a str)> {
    let is_defined_function = |op: &Op| op.interface::<dyn Function>(module).is_some() && !op.is_declaration(module);
    let functions = Module::block(module).ops(module).filter(is_defined_function);
    let functions: Vec<(Op, &str)> =
        functions.filter_map(|op| Some((op, op.symbol_name(module)?.text(module)))).collect();
    let public: Vec<_> =
        functions.iter().filter(|function| function.0.visibility(module) == Visibility::Public).collect();
    let wanted = options.entry.as_deref().unwrap_or("main");
    match (functions.iter().find(|function| function.1 == wanted), &public[..]) {
        (Some(&function), _) => Ok(function),
        (None, &[&only]) if options.entry.is_none() => Ok(only),
        _ => {
            let names: Vec<&str> = public.iter().map(|function| function.1).take(10).collect();
            let error = error!("the program defines no function @{wanted}");
            Err(if names.is_empty() {
                error
            } else {
                error.help(format!("choose an --entry among: {}", names.join(", ")))
            })
        }
    }
}

impl Entry {
    pub fn of(module: &Body, options: &CompileOptions) -> Result<Self> {
        let (stub, name) = entry_function(module, options)?;
        let (ir, op) = stub.home(module);
        let (inputs, results) =
            op.interface::<dyn Function>(ir).map(|function| function.signature(ir)).unwrap_or_default();
        let value_types = |types: &Types| {
            ir.flatten_tuples(types)
                .into_iter()
                .map(|ty| value_type(ir, ty).map_err(|error| op.blame(ir, error)))
                .collect::<Result<_>>()
        };
        let mut arguments: Vec<ValueType> = value_types(&inputs)?;
        for (argument, shape) in arguments.iter_mut().zip(options.input_shapes.iter().flatten()) {
            if let ValueType::MemRef(_, sizes) = argument {
                sizes.iter_mut().zip(shape).for_each(|(size, &given)| *size = size.or(Some(given)));
            }
        }
        let signature = Signature { arguments, results: value_types(&results)? };
        let arguments = op
            .region(ir, 0)
            .arguments(ir)
            .iter()
            .flat_map(|argument| {
                ir.flatten_tuples(&[argument.ty(ir)]).into_iter().map(|ty| (ty.show(ir), argument.loc(ir)))
            })
            .collect();
        Ok(Self { cx: module.context(), name: name.into(), loc: op.loc(ir), arguments, signature })
    }

    pub fn result_count(&self) -> usize {
        self.signature.results.len()
    }

    /// Checks the number, types and shapes of the inputs.
    pub fn check(&self, inputs: &[Array]) -> Result<()> {
        self.signature.check(inputs).map_err(|failure| self.explain(failure))
    }

    fn explain(&self, failure: Failure) -> Diagnostic {
        match failure {
            Failure::InputCount { expected, given } => {
                let types: Vec<&str> = self.arguments.iter().map(|argument| argument.0.as_str()).collect();
                error!("@{} takes {expected} inputs ({}), but is given {given}", self.name, types.join(", "))
                    .at(self.loc)
            }
            Failure::Input { index, problem } => {
                error!("input {index} of @{} {problem}", self.name).at(self.arguments[index].1)
            }
            Failure::Program(message) => failure_in_program(&self.cx, &message),
        }
    }
}

/// Compiled code has only text for its place: `file:line:column: error: …`.
fn failure_in_program(cx: &Context, message: &str) -> Diagnostic {
    match message.split_once(": error: ").and_then(|(place, cause)| Some((Loc::from_file_position(cx, place)?, cause)))
    {
        Some((loc, cause)) => Diagnostic::new(cause).at(loc),
        None => Diagnostic::new(message.trim_start_matches("error: ")),
    }
}

fn value_type(cx: &Context, ty: Type) -> Result<ValueType> {
    let is_array = ty.is_ranked(cx) && !ty.is_vector(cx);
    let stored =
        |it: terrace_dialects::quant::Storage| format!("{}{}", if it.is_signed { "i" } else { "ui" }, it.width);
    let name = terrace_dialects::quant::Storage::of(cx, ty.element(cx)).map_or_else(|| ty.element(cx).show(cx), stored);
    let element = ElementType::from_name(&name).filter(|_| is_array || !ty.is_shaped(cx));
    let element = element.ok_or_else(|| error!("cannot be the entry, as no array can hold its {}", ty.show(cx)))?;
    let is_dense = |layout: terrace_ir::Strided| {
        let dense = terrace_ir::Strided::contiguous(ty.shape(cx)).strides;
        [0, DYNAMIC].contains(&layout.offset)
            && layout.strides.iter().zip(dense).all(|(&stride, dense)| stride == DYNAMIC || stride == dense)
    };
    ensure!(
        !ty.is_memref(cx) || ty.strided(cx).is_some_and(is_dense),
        "cannot be the entry, as {} is not row-major",
        ty.show(cx)
    );
    let shape = ty.shape(cx).iter().map(|&size| usize::try_from(size).ok()).collect();
    Ok(if is_array { ValueType::MemRef(element, shape) } else { ValueType::Scalar(element) })
}

impl Program {
    /// A table of where the time has gone, in the mean, in the `calls` that `runtime` has made since it was last asked.
    pub fn profile(&self, runtime: &Runtime, calls: u32) -> String {
        self.kernels.report(&runtime.take_laps(), calls)
    }

    /// Calls the entry. A wrong input, and a check that fails in the program, come back as errors.
    pub fn call(&self, runtime: &Runtime, inputs: &[Array]) -> Result<Vec<Array>> {
        self.executable
            .call(ENTRY, &self.entry.signature, runtime, inputs)
            .map_err(|failure| self.entry.explain(failure))
    }

    /// The time that each of so many calls takes. On a device, the inputs are there already, and the results stay there.
    pub(crate) fn time(&self, runtime: &Runtime, inputs: &[Array], calls: u32) -> Result<Vec<std::time::Duration>> {
        let times = self.executable.time(ENTRY, &self.entry.signature, runtime, inputs, calls);
        times.map_err(|failure| self.entry.explain(failure))
    }
}
