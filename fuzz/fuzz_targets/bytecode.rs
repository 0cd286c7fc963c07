#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if terrace::ir::bytecode::is_bytecode(file) {
        terrace_fuzz::check_file(file);
    }
});
