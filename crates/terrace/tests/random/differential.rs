//! Generated programs must give the same results however they are compiled.
//!
//! `TERRACE_SEEDS=1000..9000` runs other programs than the few of the tests. One that fails is kept, with its inputs.

use crate::choices::Random;
use crate::generate::program::{Family, Program};
use crate::generate::types::list;
use std::ops::Range;

/// The passes that any program may go through, in any order.
const PASSES: &str = "canonicalize canonicalize canonicalize{top-down=false;region-simplify=aggressive} cse inline sccp
    int-range-optimizations remove-dead-values mem2reg sroa loop-invariant-code-motion control-flow-sink arith-expand
    affine-loop-tile{tile-size=2} affine-loop-unroll affine-loop-unroll{unroll-factor=-1} affine-loop-normalize
    affine-loop-invariant-code-motion affine-scalrep lower-affine scf-for-loop-peeling scf-for-loop-canonicalization
    scf-for-to-while scf-forall-to-for scf-forall-to-parallel scf-parallel-loop-tiling{parallel-loop-tile-sizes=2}
    fold-memref-alias-ops buffer-hoisting buffer-loop-hoisting promote-buffers-to-stack fold-tensor-subset-ops";

const PASSES_FOR_TENSORS: &str = "canonicalize canonicalize cse sccp remove-dead-values loop-invariant-code-motion
    control-flow-sink scf-for-loop-peeling scf-for-to-while linalg-generalize-named-ops linalg-fuse-elementwise-ops
    linalg-fold-unit-extent-dims fold-tensor-subset-ops resolve-shaped-type-result-dims eliminate-empty-tensors
    convert-elementwise-to-linalg convert-tensor-to-linalg stablehlo-aggressive-folder stablehlo-aggressive-simplification
    stablehlo-legalize-to-linalg tosa-layerwise-constant-fold tosa-infer-shapes";

/// Programs are compiled together, as starting LLVM costs more than most of them.
const BATCH: u64 = 16;

/// Programs on tensors take the longest by far.
fn family(batch: u64) -> Family {
    match batch % 8 {
        0 => Family::Tensors,
        1 | 2 => Family::Vectors,
        _ => Family::Scalars,
    }
}

struct Module {
    text: String,
    inputs: Vec<String>,
}

fn generate(seeds: Range<u64>) -> Module {
    let (mut arguments, mut lines, mut results) = (Vec::new(), String::new(), Vec::new());
    for seed in seeds {
        let mut program = Program::new(seed, family(seed / BATCH));
        results.extend((0..1 + seed % 2).map(|_| program.result()));
        lines += &program.lines;
        arguments.extend(program.arguments);
    }
    let (values, types) = (list(results.iter().map(|it| &it.0)), list(results.iter().map(|it| &it.1)));
    let signature = list(arguments.iter().map(|it| format!("{}: {}", it.name, it.ty)));
    let text = format!("func.func @main({signature}) -> ({types}) {{\n{lines}return {values} : {types}\n}}\n");
    Module { text, inputs: arguments.into_iter().map(|it| format!("--input={}", it.input)).collect() }
}

/// The simplest way to a result, and the quickest.
const REFERENCE: &str = "-O0 --backend=cranelift";

fn words(flags: &str) -> Vec<String> {
    flags.split(' ').map(String::from).collect()
}

/// What is compared with the reference.
fn variants(batch: u64) -> Vec<Vec<String>> {
    let (r, has_tensors) = (&mut Random(batch), family(batch) == Family::Tensors);
    let passes = if has_tensors { PASSES_FOR_TENSORS } else { PASSES };
    let pipeline = list((0..2 + r.below(6)).map(|_| r.word(passes).replace(';', " ")));
    let cpu = if cfg!(target_arch = "x86_64") { r.word("--cpu=x86-64 -O3") } else { "-O3" };
    let mut variants = vec![
        words(&format!("--threads=1 {cpu}")),
        [words(REFERENCE), vec![format!("--pass-pipeline={pipeline}")]].concat(),
    ];
    // Only work on tensors is shared among threads.
    variants.extend(has_tensors.then(|| words("--threads=2")));
    variants.extend(r.one_in(3).then(|| words(r.word("-O0 --backend=cranelift"))));
    variants
}

/// A line for each result, or else the diagnostic.
fn run(module: &Module, flags: &[String]) -> Result<String, String> {
    let words: Vec<&str> =
        ["run", "-"].into_iter().chain(flags.iter().chain(&module.inputs).map(String::as_str)).collect();
    let output = crate::attempt(&words, module.text.as_bytes()).ok_or("it panicked")??;
    Ok(String::from_utf8(output).unwrap().replace("-nan", "nan"))
}

/// The first flags that fail, and how.
fn fault(module: &Module, variants: &[Vec<String>]) -> Option<(Vec<String>, String)> {
    let plain = words(REFERENCE);
    let expected = match run(module, &plain) {
        Ok(expected) => expected,
        Err(message) => return Some((plain, message)),
    };
    variants.iter().find_map(|flags| {
        let message = match run(module, flags) {
            Ok(actual) => {
                let mut pairs = actual.split([',', '\n']).zip(expected.split([',', '\n']));
                pairs.find(|(ours, right)| ours != right).map(|(ours, right)| format!("{ours} is not {right}"))?
            }
            Err(message) => message,
        };
        Some((flags.clone(), message))
    })
}

fn report(name: &str, module: &Module, (flags, message): (Vec<String>, String)) {
    crate::keep(&format!("{name}.inputs"), module.inputs.join("\n"));
    let (file, cause) =
        (crate::keep(&format!("{name}.mlir"), &module.text), message.lines().next().unwrap_or_default());
    eprintln!("{file} with {}: {cause}", flags.join(" "));
}

#[test]
fn every_way_of_compiling_agrees() {
    let seeds = std::env::var("TERRACE_SEEDS").unwrap_or("0..64".into());
    let (first, end) = seeds.split_once("..").expect("TERRACE_SEEDS is a range, such as 0..1000");
    let mut failures = 0;
    for batch in first.parse::<u64>().unwrap() / BATCH..end.parse::<u64>().unwrap().div_ceil(BATCH) {
        let (seeds, variants) = (batch * BATCH..(batch + 1) * BATCH, variants(batch));
        let all = generate(seeds.clone());
        let Some(together) = fault(&all, &variants) else { continue };
        let alone = seeds.clone().find_map(|seed| {
            let module = generate(seed..seed + 1);
            fault(&module, std::slice::from_ref(&together.0)).map(|fault| (seed.to_string(), module, fault))
        });
        let (name, module, fault) = alone.unwrap_or((format!("{}-and-later", seeds.start), all, together));
        report(&name, &module, fault);
        failures += 1;
    }
    assert_eq!(failures, 0);
}
