//! Reading binaries that no file test can hold.

use terrace_ir::dialect::Registry;
use terrace_ir::text::{self, ParseOptions, PrintOptions};
use terrace_ir::{Context, Result};
use terrace_spirv::binary::{deserialize, only_module, serialize};

fn binary() -> Vec<u8> {
    let (cx, registry) = (Context::new(), Registry::new([&terrace_spirv::dialect::DIALECT]));
    let source = include_str!("dialect/structure.mlir");
    serialize(
        only_module(&text::parse(&cx, &registry, "in", source.into(), &ParseOptions::default()).unwrap()).unwrap(),
    )
    .unwrap()
}

fn read(bytes: &[u8]) -> Result<String> {
    let module = deserialize(&Context::new(), "in.spv", bytes)?;
    // What was read may have no binary, but trying must not panic.
    _ = serialize(&module);
    Ok(text::print(&module, &PrintOptions::default()))
}

#[test]
fn either_order_of_bytes_is_read() {
    let little = binary();
    let big: Vec<u8> = little.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    assert_eq!(read(&big).unwrap(), read(&little).unwrap());
}

#[test]
fn a_truncated_binary_names_the_word() {
    let whole = binary();
    for length in (0..whole.len()).step_by(6) {
        match read(&whole[..length]) {
            Err(error) => assert!(error.message().starts_with("cannot read 'in.spv' at word "), "{}", error.message()),
            Ok(_) => assert_eq!(length % 4, 0),
        }
    }
}

#[test]
fn a_changed_word_gives_a_module_or_its_place() {
    let whole = binary();
    for offset in (0..whole.len()).step_by(4) {
        for change in [1, 0xfd] {
            let mut changed = whole.clone();
            changed[offset] = changed[offset].wrapping_add(change);
            if let Err(error) = read(&changed) {
                assert!(error.message().contains(" at word "), "{}", error.message());
            }
        }
    }
}

#[test]
fn a_tensor_has_no_higher_rank_than_text_allows() {
    let header = [0x0723_0203, 0x1_0000, 0, 6, 0, 3 << 16 | 14, 0, 1];
    let (int, rank, tensor) = ([4 << 16 | 21, 1, 32, 0], [4 << 16 | 43, 1, 2, 2000], [4 << 16 | 4163, 3, 1, 2]);
    let (pointer, variable) = ([4 << 16 | 32, 4, 6, 3], [4 << 16 | 59, 4, 5, 6]);
    let words: Vec<u32> = [&header[..], &int, &rank, &tensor, &pointer, &variable].concat();
    let error = read(&words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>()).unwrap_err();
    assert!(error.message().contains("at most 1024 dimensions"), "{}", error.message());
}
