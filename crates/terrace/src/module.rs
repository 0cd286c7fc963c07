//! A verified module, and what can be done with it.

use crate::error::reporting;
use crate::{CompileOptions, Compiler, Emit, Error, Program};
use std::fmt;
use terrace_ir::text::{PrintOptions, print};
use terrace_ir::{Body, bytecode, error};

/// Verified IR. It prints as its text.
#[derive(Clone)]
pub struct Module {
    pub(crate) compiler: Compiler,
    pub(crate) body: Body,
}

impl Module {
    /// Runs a pipeline, such as `inline,func.func(canonicalize,cse)`. After an error, the module is as it was.
    ///
    /// ```
    /// let mut module = terrace::Compiler::new().parse("func.func private @unused()")?;
    /// module.run_passes("symbol-dce")?;
    /// assert!(!module.to_string().contains("@unused"));
    /// # Ok::<(), terrace::Error>(())
    /// ```
    pub fn run_passes(&mut self, pipeline: &str) -> Result<(), Error> {
        let mut body = self.body.clone();
        reporting(&self.body, || self.compiler.pipeline(pipeline)?.run(&mut body))?;
        self.body = body;
        Ok(())
    }

    /// Takes any mix of dialects to machine code in this process.
    pub fn compile(self, options: &CompileOptions) -> Result<Program, Error> {
        reporting(&self.body.context(), || {
            if let Some(target) = &options.target {
                return Err(error!("code for the target '{target}' can be emitted, but not run"));
            }
            self.compiler.compile(self.body, options)
        })
    }

    /// Compiles ahead of time, and returns the contents of the file.
    ///
    /// ```
    /// use terrace::{CompileOptions, Compiler, Emit};
    ///
    /// let module = Compiler::new().parse("func.func @same(%x: i32) -> i32 { return %x : i32 }")?;
    /// let header = module.emit(Emit::Header, &CompileOptions::default())?;
    /// assert!(String::from_utf8_lossy(&header).contains("int32_t _mlir_ciface_same(int32_t input0);"));
    /// # Ok::<(), terrace::Error>(())
    /// ```
    pub fn emit(&self, kind: Emit, options: &CompileOptions) -> Result<Vec<u8>, Error> {
        reporting(&self.body, || self.compiler.emit(self.body.clone(), kind, options))
    }

    /// Its MLIR bytecode.
    pub fn to_bytecode(&self) -> Result<Vec<u8>, Error> {
        reporting(&self.body, || bytecode::write(&self.body))
    }

    /// Its ops, to look at. A pass is what changes them.
    pub fn body(&self) -> &Body {
        &self.body
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&print(&self.body, &PrintOptions::default()))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
