#![no_main]

libfuzzer_sys::fuzz_target!(|binary: &[u8]| {
    if let Some(text) = terrace_fuzz::command(&["translate", "--deserialize-spirv"], binary).text() {
        terrace_fuzz::check_text(&text);
    }
});
