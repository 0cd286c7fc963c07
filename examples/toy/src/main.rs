use terrace::Compiler;

fn main() -> std::process::ExitCode {
    terrace::cli::main(&Compiler::with_plugins(&[&toy::PLUGIN]))
}
