#![forbid(unsafe_code)]

use mimalloc::MiMalloc;
use std::process::ExitCode;
use terrace_runtime::ExitWhenExhausted;

#[global_allocator]
static ALLOCATOR: ExitWhenExhausted<MiMalloc> = ExitWhenExhausted(MiMalloc);

fn main() -> ExitCode {
    terrace::cli::main(&terrace::Compiler::new())
}
