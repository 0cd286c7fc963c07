#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if terrace_fuzz::is_artifact(file) {
        terrace_fuzz::check_file(file);
    }
});
