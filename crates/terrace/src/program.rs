//! From a module to code that can be called.

use crate::entry::Entry;
use crate::error::reporting;
use crate::profile::{Kernels, Sources};
use crate::{Array, Backend, CompileOptions, Compiler, Error, Input, ValueType};
use std::sync::Arc;
use std::time::Duration;
use terrace_backend::{Executable, Host};
use terrace_driver::{Entries, LARGEST_CONSTANT_IN_TEXT, entry_function};
use terrace_ir::function::Function;
use terrace_ir::prelude::*;
use terrace_llvm::ExportOptions;
use terrace_llvm::convention::ENTRY;
use terrace_rewrite::Pipeline;
use terrace_runtime::Runtime;

/// Machine code for one entry, which is freed with it. Several threads may call it at once.
pub struct Program {
    executable: Executable,
    runtime: Arc<Runtime>,
    kernels: Kernels,
    entry: Entry,
}

impl Program {
    /// Calls the entry. A wrong input, and a check that fails in the program, come back as errors.
    ///
    /// The program itself is trusted, as a library would be: an access out of bounds is undefined, as it is in MLIR.
    pub fn call(&self, inputs: &[Array]) -> Result<Vec<Array>, Error> {
        self.call_borrowed(&inputs.iter().map(Input::from).collect::<Vec<_>>())
    }

    /// The same for arrays that lie elsewhere, or that the program is to write to.
    ///
    /// ```
    /// use terrace::{CompileOptions, Compiler, Input};
    ///
    /// let text = "func.func @main(%x: f32, %out: memref<?xf32>) {
    ///   linalg.fill ins(%x : f32) outs(%out : memref<?xf32>)
    ///   return
    /// }";
    /// let (program, mut out) = (Compiler::new().parse(text)?.compile(&CompileOptions::default())?, [0f32; 3]);
    /// program.call_borrowed(&[Input::new(&[], &[7f32])?, Input::new_mut(&[3], &mut out)?])?;
    /// assert_eq!(out, [7.0; 3]);
    /// # Ok::<(), terrace::Error>(())
    /// ```
    pub fn call_borrowed(&self, inputs: &[Input]) -> Result<Vec<Array>, Error> {
        reporting(&self.entry.cx, || self.results_for(inputs))
    }

    /// What the entry takes.
    pub fn arguments(&self) -> &[ValueType] {
        &self.entry.signature.arguments
    }

    /// What it gives.
    pub fn results(&self) -> &[ValueType] {
        &self.entry.signature.results
    }

    pub(crate) fn results_for(&self, inputs: &[Input]) -> Result<Vec<Array>> {
        let results = self.executable.call(ENTRY, &self.entry.signature, &self.runtime, inputs);
        results.map_err(|failure| self.entry.explain(failure))
    }

    /// The time that each of so many calls takes. On a device, the inputs are there already, and the results stay there.
    pub(crate) fn time(&self, inputs: &[Input], calls: u32) -> Result<Vec<Duration>> {
        // The profile is of these calls alone: the first has paid for fresh memory.
        self.runtime.take_laps();
        let times = self.executable.time(ENTRY, &self.entry.signature, &self.runtime, inputs, calls);
        times.map_err(|failure| self.entry.explain(failure))
    }

    /// A table of where the time has gone, in the mean, in the last so many calls.
    pub(crate) fn profile(&self, calls: u32) -> String {
        self.kernels.report(&self.runtime.take_laps(), calls)
    }
}

impl Compiler {
    /// The passes that make a function callable in this process, or that only lower all of them.
    pub(crate) fn pipeline_for(
        &self,
        module: &Body,
        entry: Option<&str>,
        options: &CompileOptions,
    ) -> Result<Pipeline> {
        let host = Host::for_cpu(options.cpu.as_deref()).map_err(|cause| error!("{cause}"))?;
        let host = if options.backend() == Backend::Cranelift { host.for_cranelift() } else { host };
        let mut pipeline = options.plan(self, module, entry.map_or(Entries::Unmarked, Entries::One)).to_llvm(&host)?;
        pipeline.append(self.pipeline(entry.map_or("", |_| "terrace-add-entry"))?);
        Ok(pipeline)
    }

    pub(crate) fn compile(&self, mut module: Body, options: &CompileOptions) -> Result<Program> {
        let entry = Entry::of(&module, options)?;
        options.check_device()?;
        let sources = options.profile.then(|| Sources::of(&module));
        note_input_shapes(&mut module, options)?;
        let lower = |mut module: Body, backend: Backend| {
            let options = CompileOptions { backend: Some(backend), ..options.clone() };
            let pipeline = self.pipeline_for(&module, Some(&entry.name), &options)?;
            terrace_driver::run(&pipeline, &mut module, !options.first.is_empty())?;
            terrace_ir::verify(&module, &Symbols::default()).map(|()| module)
        };
        // Opening libLLVM takes about as long as the passes, so they do not wait to learn whether it is there.
        let expected = options.backend.unwrap_or(if terrace_backend::is_known_missing() {
            Backend::Cranelift
        } else {
            Backend::Llvm
        });
        let spare = options.backend.is_none().then(|| module.clone());
        let mut module = lower(module, expected)?;
        if let Some(spare) = spare.filter(|_| options.backend() != expected) {
            module = lower(spare, options.backend())?;
        }
        let backend_options = terrace_backend::Options { optimize: options.optimize, cpu: options.cpu.as_deref() };
        let executable = match options.backend() {
            Backend::Llvm => compile_with_llvm(&module, backend_options)?,
            Backend::Cranelift => terrace_backend::compile_with_cranelift(&module, backend_options)?,
        };
        let kernels = sources.map(|sources| sources.kernels(&module)).unwrap_or_default();
        let (executable, runtime) =
            (executable.on(options.open_device(&module)?), self.runtime(options.thread_count()));
        Ok(Program { executable, runtime, kernels, entry })
    }
}

/// Tells the imports the shapes of the inputs, unless the program could call its entry with others.
fn note_input_shapes(module: &mut Body, options: &CompileOptions) -> Result<()> {
    let Some(shapes) = options.input_shapes.as_ref().filter(|_| options.optimize) else { return Ok(()) };
    let (cx, entry) = (module.context(), entry_function(module, options.entry.as_deref())?.0);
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
    let exported = terrace_llvm::export(
        module,
        &ExportOptions { external_above: Some(LARGEST_CONSTANT_IN_TEXT), is_portable: false },
    )?;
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
