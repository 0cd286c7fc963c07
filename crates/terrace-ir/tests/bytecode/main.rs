//! Bytecode that is damaged, or that no text could give.

use proptest::prelude::*;
use terrace_ir::builtin::Module;
use terrace_ir::dialect::Registry;
use terrace_ir::prelude::*;
use terrace_ir::text::{MAX_NESTING, ParseOptions, PrintOptions, parse, print};
use terrace_ir::{bytecode, verify};

const LOOSE: ParseOptions = ParseOptions { allow_unregistered: true, first_line: 1 };
const SAMPLES: [&str; 3] =
    [include_str!("../text/attributes.mlir"), include_str!("../text/types.mlir"), include_str!("../text/regions.mlir")];

fn module(text: &str) -> Body {
    parse(&Context::new(), &Registry::new([]), "in.mlir", text.to_string().into(), &LOOSE).unwrap()
}

fn read(file: impl Into<bytes::Bytes>) -> Result<Body, String> {
    let cx = Context::new();
    let module = bytecode::read(&cx, &Registry::new([]), "in.mlirbc", &file.into(), &LOOSE);
    module.and_then(|module| verify(&module, &Symbols::default()).map(|()| module)).map_err(|error| error.render(&cx))
}

fn written(text: &str) -> Vec<u8> {
    bytecode::write(&module(text)).unwrap()
}

#[test]
fn a_file_that_is_cut_short_names_the_offset() {
    let file = written(SAMPLES[2]);
    for length in 0..file.len() {
        let error = read(file[..length].to_vec()).err().unwrap();
        assert!(error.starts_with("in.mlirbc:0:0: error: at byte "), "{error}");
    }
}

#[test]
fn the_padding_of_an_i0_means_nothing() {
    let text = |value| {
        print(
            &module(&format!("module attributes {{t.a = dense<{value}> : tensor<2xi0>}} {{}}")),
            &PrintOptions::default(),
        )
    };
    assert_eq!(text("\"0x0102\""), text("0"));
}

#[test]
fn a_newer_version_is_named_with_ours() {
    let mut file = written("");
    file[4] = 9 << 1 | 1;
    assert!(read(file).err().unwrap().contains("of version 9, but the newest known is 6"));
}

#[test]
fn each_version_that_is_written_reads_back() {
    let ir = module(SAMPLES[0]);
    let options = PrintOptions { locations: true, ..PrintOptions::default() };
    for version in 0..=bytecode::VERSION {
        let file = bytecode::write_with(&ir, &bytecode::WriteOptions { version, producer: "us", ..Default::default() })
            .unwrap();
        assert_eq!((u64::from(file[4] >> 1), bytecode::producer(&file)), (version, Some("us")));
        assert_eq!(print(&read(file).unwrap(), &options), print(&ir, &options));
    }
}

#[test]
fn nesting_beyond_the_limit_is_refused() {
    let mut ir = module("");
    let deep = (0..20 * MAX_NESTING).fold(Attr::UNIT, |inner, _| Attr::array(&ir, [inner]));
    ir.root().set_attr(&mut ir, "t.deep", deep);
    assert!(read(bytecode::write(&ir).unwrap()).err().unwrap().contains("levels deep"));
}

#[test]
fn a_constant_borrows_from_the_file() {
    let file = bytes::Bytes::from(written("module attributes {t.data = dense<[1, 2, 3]> : tensor<3xi32>} {}"));
    let ir = read(file.clone()).unwrap();
    let data = ir.root().attr(&ir, "t.data").unwrap().as_dense(&ir).unwrap().bytes();
    assert!(file.as_ptr_range().contains(&data.as_ptr()));
}

#[test]
fn locations_are_kept() {
    let ir = module(r#""t.a"() : () -> () loc(fused<"m">["f":1:2 to :5, callsite("g"("f":1:2 to 3:4) at unknown)])"#);
    let options = PrintOptions { locations: true, ..PrintOptions::default() };
    assert_eq!(print(&read(bytecode::write(&ir).unwrap()).unwrap(), &options), print(&ir, &options));
}

proptest! {
    #[test]
    fn the_order_of_uses_is_kept(order in Just(vec![0, 1, 2, 3, 4]).prop_shuffle()) {
        let mut ir = module(r#"%0 = "t.a"() : () -> i1 "t.b"(%0, %0, %0, %0, %0) : (i1, i1, i1, i1, i1) -> ()"#);
        let user = |ir: &Body| Module::block(ir).last_op(ir).unwrap();
        let value = user(&ir).operand(&ir, 0);
        order.iter().rev().for_each(|&index| user(&ir).operand_use(&ir, index).set(&mut ir, value));
        let ir = read(bytecode::write(&ir).unwrap()).unwrap();
        prop_assert_eq!(user(&ir).operand(&ir, 0).uses(&ir).map(|at| at.index(&ir)).collect::<Vec<_>>(), order);
    }

    #[test]
    fn any_damage_gives_an_error_or_a_module_that_round_trips(
        sample in 0..SAMPLES.len(),
        damage in prop::collection::vec(any::<(usize, u8)>(), 1..4),
    ) {
        let mut file = written(SAMPLES[sample]);
        let length = file.len();
        damage.into_iter().for_each(|(at, byte)| file[at % length] = byte);
        match read(file) {
            Ok(ir) => {
                let options = PrintOptions { generic: true, locations: true, ..PrintOptions::default() };
                let text = print(&ir, &options);
                prop_assert_eq!(&print(&read(bytecode::write(&ir).unwrap()).unwrap(), &options), &text);
                let cx = Context::new();
                let parsed = parse(&cx, &Registry::new([]), "in.mlir", text.clone().into(), &LOOSE);
                prop_assert_eq!(parsed.map(|ir| print(&ir, &options)).map_err(|error| error.render(&cx)), Ok(text));
            }
            Err(error) => prop_assert!(error.contains("error: "), "{error}"),
        }
    }
}
