//! Each function of StableHLO's round-trip files goes through bytecode, and through each release that has its ops.

use libtest_mimic::Trial;
use std::collections::HashSet;
use std::path::PathBuf;
use terrace::Compiler;
use terrace_ir::builtin::Module;
use terrace_ir::text::{ParseOptions, PrintOptions, print};
use terrace_ir::{Body, Context, bytecode};
use terrace_stablehlo::vhlo;

const RELEASES: [&str; 7] = ["0.9.0", "0.12.0", "0.19.0", "1.4.0", "1.9.0", "1.13.0", "current"];

fn text_of(module: &Body) -> String {
    print(module, &PrintOptions::default())
}

/// The module without the functions that need more than `release` has.
fn keep_what_fits(compiler: &Compiler, text: &str, release: &str) -> Body {
    let passes = format!("stablehlo-legalize-to-vhlo,vhlo-to-version{{target={release}}}");
    let mut module = compiler.parse(text).unwrap().body().clone();
    for stub in Module::block(&module).ops(&module).collect::<Vec<_>>() {
        let alone = compiler.parse(&stub.nested(&module).map_or(String::new(), text_of));
        if alone.is_ok_and(|mut alone| alone.run_passes(&passes).is_err()) {
            stub.erase(&mut module);
        }
    }
    module
}

fn check(texts: &[String]) -> Result<(), String> {
    let (compiler, cx, options) = (Compiler::new(), Context::new(), ParseOptions::default());
    let read =
        |file: Vec<u8>| compiler.read("in", &file).map(|it| it.body().clone()).map_err(|error| error.to_string());
    let mut unseen: HashSet<_> = vhlo::DIALECT.ops().map(|def| def.name).collect();
    for text in texts {
        let module = read(text.clone().into())?;
        assert_eq!(text_of(&read(bytecode::write(&module).unwrap())?), text_of(&module));
        for release in RELEASES {
            let serialized = |module| vhlo::serialize(module, release.parse().unwrap());
            let Ok(artifact) = serialized(keep_what_fits(&compiler, text, release)) else { continue };
            let versioned = bytecode::read(&cx, compiler.registry(), "in", &artifact.clone().into(), &options).unwrap();
            assert_eq!(text_of(&read(text_of(&versioned).into())?), text_of(&versioned));
            for ir in versioned.bodies() {
                ir.root().walk(ir).for_each(|op| _ = unseen.remove(op.name(ir)));
            }
            // The first reading drops what only repeats a default.
            let first = read(artifact)?;
            assert_eq!(text_of(&first), text_of(&read(serialized(first).unwrap())?));
        }
    }
    if unseen.is_empty() { Ok(()) } else { Err(format!("in no artifact: {unseen:?}")) }
}

pub fn trial(files: &[PathBuf]) -> Trial {
    let ours = files.iter().filter(|path| path.iter().any(|part| part == "terrace-stablehlo"));
    let texts = ours.map(|path| std::fs::read_to_string(path).unwrap()).filter(|text| text.contains("same-as %s"));
    let texts: Vec<_> = texts.collect();
    Trial::test("every_version_of_every_op_round_trips", move || Ok(check(&texts)?))
}
