#![no_main]

use terrace::Array;

/// One value can fill any number of elements, which take time but show nothing new.
fn is_huge(inline: &str) -> bool {
    let sizes = inline.split(['x', '=']).map_while(|size| size.trim().parse::<f64>().ok());
    (1e4..1e15).contains(&sizes.product::<f64>())
}

libfuzzer_sys::fuzz_target!(|inline: &str| {
    if !is_huge(inline)
        && let Ok(array) = inline.parse::<Array>()
    {
        let text = array.to_string();
        assert_eq!(text.parse::<Array>().unwrap().to_string(), text);
    }
});
