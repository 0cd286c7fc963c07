//! The set of dialects and passes that the tools work with.

use bytes::Bytes;
use terrace_ir::dialect::Registry;
use terrace_ir::text::ParseOptions;
use terrace_ir::{Body, Context, Result, Symbols, bytecode, error};
use terrace_rewrite::{PassDef, Pipeline, Plugin};
use terrace_stablehlo::vhlo;

static CORE_DIALECTS: Plugin = Plugin { dialects: terrace_dialects::DIALECTS, passes: &[], lowering: &[] };

static BUILT_IN: &[&Plugin] = &[
    // One a line.
    &CORE_DIALECTS,
    &terrace_rewrite::PLUGIN,
    &terrace_stablehlo::PLUGIN,
    &terrace_tosa::PLUGIN,
    &terrace_transforms::PLUGIN,
    &terrace_llvm::PLUGIN,
    &terrace_spirv::PLUGIN,
    &terrace_backend::PLUGIN,
];

pub struct Compiler {
    plugins: Vec<&'static Plugin>,
    registry: Registry,
}

impl Compiler {
    pub fn new() -> Self {
        Self::with_plugins(&[])
    }

    /// A compiler that knows these plugins as well as those that are built in.
    pub fn with_plugins(plugins: &[&'static Plugin]) -> Self {
        let plugins = [BUILT_IN, plugins].concat();
        Self { registry: Registry::new(plugins.iter().flat_map(|plugin| plugin.dialects).copied()), plugins }
    }

    pub fn plugins(&self) -> &[&'static Plugin] {
        &self.plugins
    }

    pub fn passes(&self) -> impl Iterator<Item = &'static PassDef> {
        self.plugins.iter().flat_map(|plugin| plugin.passes).copied()
    }

    /// Reads a pipeline, such as `inline,func.func(canonicalize,cse)`.
    pub fn pipeline(&self, text: &str) -> Result<Pipeline> {
        Pipeline::parse(text, &self.plugins)
    }

    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Reads and verifies a module. Diagnostics call the text `name`.
    pub fn parse(&self, cx: &Context, name: &str, text: String, options: &ParseOptions) -> Result<Body> {
        let module = terrace_ir::text::parse(cx, &self.registry, name, text, options)?;
        terrace_ir::verify(&module, &Symbols::default())?;
        Ok(module)
    }

    /// Reads and verifies the contents of a file, which may be text, bytecode or a portable artifact of StableHLO.
    pub fn read(&self, cx: &Context, name: &str, file: impl Into<Bytes>, options: &ParseOptions) -> Result<Body> {
        let file = file.into();
        if !bytecode::is_bytecode(&file) {
            return self.parse(cx, name, text_of(name, file)?, options);
        }
        if vhlo::is_artifact(&file) {
            return vhlo::deserialize(cx, &self.registry, name, file, options);
        }
        let module = bytecode::read(cx, &self.registry, name, &file, options)?;
        terrace_ir::verify(&module, &Symbols::default())?;
        Ok(module)
    }
}

pub(crate) fn text_of(name: &str, file: Bytes) -> Result<String> {
    String::from_utf8(file.into())
        .map_err(|cause| error!("cannot read '{name}', which is neither bytecode nor UTF-8 text: {cause}"))
}

impl Default for Compiler {
    fn default() -> Self {
        Self::new()
    }
}
