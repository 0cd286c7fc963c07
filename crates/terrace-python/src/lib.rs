//! `terrace._native`, which the package in `python/` wraps.

#![allow(unsafe_code)]

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use std::ffi::OsString;
use std::sync::LazyLock;
use terrace::{Array, CompileOptions, Compiler, ElementType, Input, Severity, ValueType};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static COMPILER: LazyLock<Compiler> = LazyLock::new(Compiler::new);

pyo3::create_exception!(terrace._native, Failure, PyException, "The text and the diagnostics of an error.");

fn failure(error: terrace::Error) -> PyErr {
    let fields = |it: &terrace::Diagnostic| {
        let severity = if it.severity == Severity::Error { "error" } else { "note" };
        let place = it.place.as_ref();
        (
            severity,
            it.message.clone(),
            place.map(|at| at.file.clone()),
            place.map(|at| at.line),
            place.map(|at| at.column),
        )
    };
    Failure::new_err((error.to_string(), error.diagnostics().iter().map(fields).collect::<Vec<_>>()))
}

/// An array of NumPy's: its element type, shape, strides and address, and whether it may be written.
type Borrowed = (String, Vec<usize>, Vec<i64>, usize, bool);

#[pyclass(frozen)]
struct Program(terrace::Program);

#[pymethods]
impl Program {
    #[new]
    fn new(py: Python, name: &str, source: &[u8], options: Vec<(String, String)>) -> PyResult<Self> {
        let compile = || {
            let mut chosen = CompileOptions::default();
            options.iter().try_for_each(|(name, value)| chosen.set(name, value))?;
            COMPILER.read(name, source)?.compile(&chosen)
        };
        py.detach(compile).map(Self).map_err(failure)
    }

    /// The element type of each argument.
    fn elements(&self) -> Vec<String> {
        self.0.arguments().iter().map(ValueType::element_type).map(|element| element.to_string()).collect()
    }

    /// The caller keeps the arrays alive meanwhile.
    fn call(&self, py: Python, arrays: Vec<Borrowed>) -> PyResult<Vec<Owned>> {
        let input = |(element, shape, strides, address, is_mutable): &Borrowed| {
            let element = ElementType::from_name(element).expect("the package names only types that there are");
            // SAFETY: NumPy has described an array that is alive.
            unsafe {
                Input::from_raw_parts(
                    element,
                    shape,
                    Some(strides),
                    std::ptr::with_exposed_provenance_mut(*address),
                    *is_mutable,
                )
            }
        };
        let call = || self.0.call_borrowed(&arrays.iter().map(input).collect::<Result<Vec<_>, _>>()?);
        Ok(py.detach(call).map_err(failure)?.into_iter().map(Owned::new).collect())
    }
}

/// A result, whose memory NumPy uses where it is.
#[pyclass(frozen)]
struct Owned {
    #[pyo3(get)]
    element: String,
    #[pyo3(get)]
    shape: Vec<usize>,
    #[pyo3(get)]
    address: usize,
    _array: Array,
}

impl Owned {
    fn new(mut array: Array) -> Self {
        let address = array.bytes_mut().as_mut_ptr().expose_provenance();
        Self { element: array.element_type().to_string(), shape: array.shape().into(), address, _array: array }
    }
}

#[pyfunction]
fn opt(py: Python, name: &str, source: &[u8], pipeline: &str) -> PyResult<String> {
    let transform = || {
        let mut module = COMPILER.read(name, source)?;
        module.run_passes(pipeline).map(|()| module.to_string())
    };
    py.detach(transform).map_err(failure)
}

#[pyfunction]
fn main(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| terrace::cli::main_with(&COMPILER, words))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Failure, Owned, Program, main, opt};
}
