//! The set of dialects and passes that the tools work with.

use crate::error::reporting;
use crate::{Error, Module, Snippet};
use bytes::Bytes;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use terrace_ir::dialect::Registry;
use terrace_ir::text::ParseOptions;
use terrace_ir::{Body, Builder, Context, HashMap, Loc, Point, Result, Symbols, builtin, bytecode, error};
use terrace_rewrite::{PassDef, Pipeline, Plugin};
use terrace_runtime::Runtime;
use terrace_stablehlo::vhlo;

static BUILT_IN: &[&Plugin] = &[
    // One a line.
    &terrace_stablehlo::PLUGIN,
    &terrace_tosa::PLUGIN,
    &terrace_spirv::PLUGIN,
    &terrace_backend::PLUGIN,
];

/// The dialects and passes that modules may use. A clone is cheap, and any thread may use one.
#[derive(Clone)]
pub struct Compiler(Arc<Shared>);

struct Shared {
    plugins: Vec<&'static Plugin>,
    registry: Registry,
    /// The threads and cached memory that living programs share, by the number of threads.
    runtimes: Mutex<HashMap<usize, Weak<Runtime>>>,
}

impl Compiler {
    /// A compiler that knows all of terrace's dialects and passes.
    pub fn new() -> Self {
        Self::with_plugins(&[])
    }

    /// A compiler that knows these plugins as well.
    pub fn with_plugins(plugins: &[&'static Plugin]) -> Self {
        // A plugin's lowering may produce the dialects that are built in, so it goes before theirs.
        let plugins = [terrace_driver::CORE, plugins, BUILT_IN].concat();
        let registry = Registry::new(plugins.iter().flat_map(|plugin| plugin.dialects).copied());
        Self(Arc::new(Shared { plugins, registry, runtimes: Mutex::default() }))
    }

    /// Reads and verifies a module's text.
    pub fn parse(&self, text: &str) -> Result<Module, Error> {
        self.read("<text>", text.as_bytes())
    }

    /// Reads and verifies text, bytecode or a portable artifact of StableHLO, which diagnostics call `name`.
    pub fn read(&self, name: &str, contents: &[u8]) -> Result<Module, Error> {
        self.module(|cx| self.read_body(cx, name, Bytes::copy_from_slice(contents), &ParseOptions::default()))
    }

    /// The same for a file.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Module, Error> {
        let name = path.as_ref().display().to_string();
        self.module(|cx| {
            let contents = std::fs::read(path).map_err(|cause| error!("cannot read '{name}': {cause}"))?;
            self.read_body(cx, &name, contents.into(), &ParseOptions::default())
        })
    }

    /// Reads and verifies a snippet. A function's body becomes the function `main`.
    pub fn parse_snippet(&self, snippet: &Snippet) -> Result<Module, Error> {
        self.module(|cx| terrace_driver::parse_snippet(cx, self.registry(), snippet))
    }

    /// Verifies the module whose ops `fill` builds.
    ///
    /// ```
    /// use terrace::dialects::{arith, func::Func};
    /// use terrace::prelude::*;
    ///
    /// let module = terrace::Compiler::new().build(|b| {
    ///     b.insert_body(Func::define(b.cx, Loc::UNKNOWN, "square", &[Type::F32], |b, x| {
    ///         Values::from_slice(&[arith::mulf(b, x[0], x[0])])
    ///     }));
    /// })?;
    /// assert!(module.to_string().contains("arith.mulf %arg0, %arg0 : f32"));
    /// # Ok::<(), terrace::Error>(())
    /// ```
    pub fn build(&self, fill: impl FnOnce(&mut Builder)) -> Result<Module, Error> {
        self.module(|cx| {
            let mut body = builtin::Module::empty(cx, Loc::UNKNOWN);
            let end = Point::End(builtin::Module::block(&body));
            fill(&mut Builder::new(cx, &mut body, end, Loc::UNKNOWN));
            terrace_ir::verify(&body, &Symbols::default()).map(|()| body)
        })
    }

    /// Compiles a snippet to the text of LLVM IR, for a compiler to link into its own module and inline. LLVM 15 and later
    /// read that text, and making it needs no libLLVM.
    ///
    /// It defines `symbol`, which takes each memref or tensor as the fields of its descriptor. One scalar result is
    /// returned, and any others are stored through a pointer that comes first. It also defines `SYMBOL_last_error`, which
    /// gives the message of the thread's last call, or null if that succeeded.
    ///
    /// ```
    /// let body = "%product = arith.mulf %arg0, %arg1 : f32\nreturn %product : f32";
    /// let snippet = terrace::Snippet::body(body, &["f32", "f32"], &["f32"]).at("host.d", 12);
    /// let ir = terrace::Compiler::new().inline(&snippet, "times", "x86_64-linux-gnu", "e-m:e-i64:64-n8:16:32:64-S128")?;
    /// assert!(ir.contains("define float @times(float"));
    /// # Ok::<(), terrace::Error>(())
    /// ```
    pub fn inline(&self, snippet: &Snippet, symbol: &str, triple: &str, data_layout: &str) -> Result<String, Error> {
        let body = self.parse_snippet(snippet)?.body;
        reporting(&body.context(), || terrace_driver::inline(self.plugins(), body, symbol, triple, data_layout))
    }

    /// Its dialects, by their names.
    pub fn registry(&self) -> &Registry {
        &self.0.registry
    }

    /// Its passes.
    pub fn passes(&self) -> impl Iterator<Item = &'static PassDef> {
        self.plugins().iter().flat_map(|plugin| plugin.passes).copied()
    }

    fn module(&self, make: impl FnOnce(&Context) -> Result<Body>) -> Result<Module, Error> {
        let cx = Context::new();
        reporting(&cx, || make(&cx)).map(|body| Module { compiler: self.clone(), body })
    }

    pub(crate) fn plugins(&self) -> &[&'static Plugin] {
        &self.0.plugins
    }

    pub(crate) fn pipeline(&self, text: &str) -> Result<Pipeline> {
        Pipeline::parse(text, self.plugins())
    }

    pub(crate) fn runtime(&self, threads: usize) -> Arc<Runtime> {
        let mut runtimes = self.0.runtimes.lock().unwrap_or_else(PoisonError::into_inner);
        let runtime = runtimes.get(&threads).and_then(Weak::upgrade).unwrap_or_else(|| Runtime::new(threads).into());
        runtimes.insert(threads, Arc::downgrade(&runtime));
        runtime
    }

    pub(crate) fn read_body(&self, cx: &Context, name: &str, file: Bytes, options: &ParseOptions) -> Result<Body> {
        let module = if !bytecode::is_bytecode(&file) {
            terrace_ir::text::parse(cx, self.registry(), name, file, options)?
        } else if vhlo::is_artifact(&file) {
            return vhlo::deserialize(cx, self.registry(), name, file, options);
        } else {
            bytecode::read(cx, self.registry(), name, &file, options)?
        };
        terrace_ir::verify(&module, &Symbols::default())?;
        Ok(module)
    }
}

impl Default for Compiler {
    fn default() -> Self {
        Self::new()
    }
}
