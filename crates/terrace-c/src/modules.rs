//! Reading, transforming and compiling.

use crate::boundary::{Bytes, Failure, Outcome, guarded, list, making, present, text};
use std::ffi::c_char;
use std::sync::LazyLock;
use terrace::{CompileOptions, Compiler, Module, Program, Snippet};

static COMPILER: LazyLock<Compiler> = LazyLock::new(Compiler::new);

#[repr(C)]
struct RawSnippet {
    text: *const c_char,
    is_module: bool,
    arguments: *const *const c_char,
    argument_count: usize,
    results: *const *const c_char,
    result_count: usize,
    file: *const c_char,
    line: u32,
}

unsafe fn snippet_of(raw: Option<&RawSnippet>) -> Outcome<Snippet> {
    let raw = present(raw, "the snippet")?;
    let types = |start, count| -> Outcome<Vec<&str>> {
        unsafe { list(start, count, "a list of types")?.iter().map(|&ty| text(ty, "a type")).collect() }
    };
    let source = unsafe { text(raw.text, "the snippet's text") }?;
    let snippet = match raw.is_module {
        true => Snippet::module(source),
        false => {
            Snippet::body(source, &types(raw.arguments, raw.argument_count)?, &types(raw.results, raw.result_count)?)
        }
    };
    Ok(if raw.file.is_null() { snippet } else { snippet.at(unsafe { text(raw.file, "the file") }?, raw.line) })
}

unsafe fn options_of(mut pairs: *const *const c_char) -> Outcome<CompileOptions> {
    let mut options = CompileOptions::default();
    while let Some(&name) = unsafe { pairs.as_ref() }.filter(|name| !name.is_null()) {
        unsafe {
            options.set(text(name, "an option's name")?, text(*pairs.add(1), "an option's value")?)?;
            pairs = pairs.add(2);
        }
    }
    Ok(options)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn terrace_inline(
    snippet: Option<&RawSnippet>,
    symbol: *const c_char,
    triple: *const c_char,
    data_layout: *const c_char,
    llvm_ir: Option<&mut *mut Bytes>,
) -> *mut Failure {
    making(llvm_ir, || unsafe {
        let (symbol, triple) = (text(symbol, "the symbol")?, text(triple, "the triple")?);
        Ok(Bytes::new(COMPILER.inline(&snippet_of(snippet)?, symbol, triple, text(data_layout, "the data layout")?)?))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn terrace_module_read(
    name: *const c_char,
    data: *const u8,
    size: usize,
    module: Option<&mut *mut Module>,
) -> *mut Failure {
    making(module, || unsafe { Ok(COMPILER.read(text(name, "the name")?, list(data, size, "the data")?)?) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn terrace_module_from_snippet(
    snippet: Option<&RawSnippet>,
    module: Option<&mut *mut Module>,
) -> *mut Failure {
    making(module, || Ok(COMPILER.parse_snippet(&unsafe { snippet_of(snippet) }?)?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn terrace_module_run_passes(module: Option<&mut Module>, pipeline: *const c_char) -> *mut Failure {
    guarded(|| Ok(present(module, "the module")?.run_passes(unsafe { text(pipeline, "the pipeline") }?)?))
}

#[unsafe(no_mangle)]
extern "C" fn terrace_module_print(module: Option<&Module>, text: Option<&mut *mut Bytes>) -> *mut Failure {
    making(text, || Ok(Bytes::new(present(module, "the module")?.to_string())))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn terrace_module_emit(
    module: Option<&Module>,
    kind: *const c_char,
    options: *const *const c_char,
    contents: Option<&mut *mut Bytes>,
) -> *mut Failure {
    making(contents, || unsafe {
        Ok(Bytes::new(present(module, "the module")?.emit(text(kind, "the kind")?.parse()?, &options_of(options)?)?))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn terrace_module_compile(
    module: Option<&Module>,
    options: *const *const c_char,
    program: Option<&mut *mut Program>,
) -> *mut Failure {
    making(program, || Ok(present(module, "the module")?.clone().compile(&unsafe { options_of(options) }?)?))
}

#[unsafe(no_mangle)]
extern "C" fn terrace_module_free(_: Option<Box<Module>>) {}

#[unsafe(no_mangle)]
extern "C" fn terrace_program_free(_: Option<Box<Program>>) {}
