#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| terrace_fuzz::check_file(text.as_bytes()));

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    terrace_fuzz::mutate_text(buffer, size, most, seed)
});
