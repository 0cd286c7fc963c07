//! What text files cannot show: limits, encodings, and editing.

use proptest::prelude::*;
use terrace_ir::builtin::{Module, UnrealizedConversionCast};
use terrace_ir::dialect::Registry;
use terrace_ir::prelude::*;
use terrace_ir::text::{MAX_NESTING, ParseOptions, PrintOptions, parse, print};

fn read(text: &str) -> Result<Body, String> {
    let (cx, options) = (Context::new(), ParseOptions { allow_unregistered: true, ..ParseOptions::default() });
    let module = parse(&cx, &Registry::new([]), "in.mlir", text.to_string().into(), &options);
    module
        .and_then(|module| terrace_ir::verify(&module, &Symbols::default()).map(|()| module))
        .map_err(|error| error.render(&cx))
}

fn reprint(text: &str) -> Result<String, String> {
    read(text).map(|module| print(&module, &PrintOptions::default()))
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_beyond() {
    let shapes = [
        ("", "module {", "", "}", ""),
        ("", "\"t.op\"() ({", "", "}) : () -> ()", ""),
        ("\"t.op\"() {a = ", "[", "", "]", "} : () -> ()"),
        ("\"t.op\"() {a = ", "tuple<", "", ">", "} : () -> ()"),
        ("\"t.op\"() {a = loc(", "\"n\"(", "unknown", ")", ")} : () -> ()"),
        ("\"t.op\"() {a = affine_map<(i) -> (", "(", "i", ")", ")>} : () -> ()"),
    ];
    for (before, open, inner, close, after) in shapes {
        let nested = |depth: usize| format!("{before}{}{inner}{}{after}", open.repeat(depth), close.repeat(depth));
        let printed = reprint(&nested(MAX_NESTING - 10)).unwrap();
        assert_eq!(reprint(&printed).unwrap(), printed);
        assert!(reprint(&nested(100 * MAX_NESTING)).unwrap_err().contains("which is the limit"), "{open}");
    }
}

#[test]
fn aliases_cannot_make_a_type_or_an_attribute_endless() {
    let chain = |length: usize, sigil: char, wrap: &str| {
        let link = |number| format!("{sigil}a{} = {}\n", number + 1, wrap.replace('_', &format!("{sigil}a{number}")));
        let links: String = (0..length).map(link).collect();
        reprint(&format!("{sigil}a0 = i1\n{links}\"t.op\"() {{a = {sigil}a{length}}} : () -> ()"))
    };
    for (sigil, once, twice) in [('!', "tuple<_>", "tuple<_, _>"), ('#', "[_]", "[_, _]")] {
        assert!(chain(MAX_NESTING - 10, sigil, once).is_ok() && chain(10, sigil, twice).is_ok());
        assert!(chain(2 * MAX_NESTING, sigil, once).unwrap_err().contains("levels deep"));
        assert!(chain(60, sigil, twice).unwrap_err().contains("spelled out"));
    }
}

#[test]
fn a_rank_has_a_limit() {
    for container in ["tensor", "memref", "vector"] {
        let of_rank = |rank| reprint(&format!("\"t.op\"() : () -> {container}<{}f32>", "1x".repeat(rank)));
        assert!(of_rank(1024).is_ok() && of_rank(1025).unwrap_err().contains("more than 1024 dimensions"));
    }
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let clean = "// note\n\"t.op\"() {\n\ta = 1} : () -> ()\n";
    assert_eq!(reprint(&format!("\u{FEFF}{}", clean.replace('\n', "\r\n"))), reprint(clean));
}

#[test]
fn an_error_quotes_its_line_and_names_the_program_behind_it() {
    let error =
        read("\n  \"builtin.unrealized_conversion_cast\"() : () -> () loc(\"f\"(\"model.py\":7:3))").err().unwrap();
    let lines: Vec<&str> = error.lines().collect();
    assert_eq!(lines[0], "in.mlir:2:3: error: 'builtin.unrealized_conversion_cast' needs at least one result");
    assert!(lines[2].starts_with("2 |   \"builtin") && lines[3].ends_with("|   ^"), "{error}");
    assert!(error.contains("model.py:7:3: note:"), "{error}");
}

#[test]
fn a_copy_in_another_body_keeps_uses_that_come_before_their_values() {
    let text = "\"t.graph\"() ({\n\"t.use\"(%x) : (i1) -> ()\n%x = \"t.def\"() : () -> i1\n}) : () -> ()";
    let source = read(text).unwrap();
    let mut target = Module::empty(&source.context(), Loc::UNKNOWN);
    let (op, end) = (Module::block(&source).first_op(&source).unwrap(), Point::End(Module::block(&target)));
    target.copy_op(Some(&source), op, end, &mut Mapping::default());
    assert_eq!(print(&target, &PrintOptions::default()), reprint(text).unwrap());
}

#[test]
#[should_panic(expected = "use of an erased op")]
fn a_stale_handle_fails_loudly() {
    let mut ir = read("\"t.op\"() : () -> ()").unwrap();
    let op = Module::block(&ir).first_op(&ir).unwrap();
    op.erase(&mut ir);
    op.name(&ir);
}

proptest! {
    #[test]
    fn order_follows_the_block_wherever_ops_are_put(places in prop::collection::vec((any::<usize>(), 1..80usize), 1..20)) {
        let cx = Context::new();
        let mut ir = Module::empty(&cx, Loc::UNKNOWN);
        let (block, mut ops) = (Module::block(&ir), Vec::new());
        for (place, count) in places {
            let point = ops.get(place % (ops.len() + 1)).map_or(Point::End(block), |&op| Point::Before(op));
            let b = &mut Builder::new(&cx, &mut ir, point, Loc::UNKNOWN);
            ops.extend((0..count).map(|_| *UnrealizedConversionCast::build(b, &[Type::I1], &[])));
        }
        let ordered: Vec<Op> = block.ops(&ir).collect();
        prop_assert!(ordered.windows(2).all(|pair| pair[0].is_before(&ir, pair[1])));
    }

    #[test]
    fn any_damage_to_a_file_gives_a_module_or_an_error(start in 0..3000usize, length in 0..6usize, patch in "[ -~é]{0,3}") {
        let text = include_str!("text/attributes.mlir");
        let (start, end) = (start.min(text.len()), (start + length).min(text.len()));
        match reprint(&format!("{}{patch}{}", &text[..start], &text[end..])) {
            Ok(printed) => prop_assert!(reprint(&printed).is_ok()),
            Err(error) => prop_assert!(error.starts_with("in.mlir:"), "{error}"),
        }
    }
}

#[test]
fn what_an_unknown_dialect_spells_holds_no_null_byte() {
    let error = reprint("\"t.op\"() {a = #t.a<\0>} : () -> ()").unwrap_err();
    assert!(error.starts_with("in.mlir:1:20: error: a null byte"), "{error}");
}

#[test]
fn another_tools_resources_have_one_spelling() {
    let printed = reprint(r#"{-# external_resources: { tool: { note: "\64", blob: "0x01000000ab" } } #-}"#).unwrap();
    assert!(printed.contains(r#"note: "d""#) && printed.contains(r#"blob: "0x01000000AB""#), "{printed}");
}
