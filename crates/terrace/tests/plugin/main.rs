//! A plugin that implements the interfaces for bufferizing and lowering, with only the public API.

#[allow(dead_code)]
mod dialect;

use terrace::ir::text::{PrintOptions, print};
use terrace::{Array, CompileOptions, Compiler, Error, Module};

const PROGRAM: &str = "
func.func private @round(%x: f32) -> !toy.fixed<2> {
  %packed = toy.pack %x : !toy.fixed<2>
  return %packed : !toy.fixed<2>
}
func.func @main(%x: f32, %row: tensor<3xi32>) -> (f32, f32, tensor<3xi32>, tensor<3xi32>) {
  %known = arith.constant 1.3 : f32
  %a = call @round(%known) : (f32) -> !toy.fixed<2>
  %b = call @round(%x) : (f32) -> !toy.fixed<2>
  %c = toy.unpack %a : <2>
  %d = toy.unpack %b : <2>
  %swapped = toy.swap_ends %row : tensor<3xi32> -> tensor<3xi32>
  return %c, %d, %swapped, %row : f32, f32, tensor<3xi32>, tensor<3xi32>
}";

fn read(text: &str) -> Result<Module, Error> {
    Compiler::with_plugins(&[&dialect::PLUGIN]).parse(text)
}

fn after(passes: &str) -> String {
    let mut module = read(PROGRAM).unwrap();
    module.run_passes(passes).unwrap();
    module.to_string()
}

#[test]
fn it_reads_back_what_it_prints() {
    let printed = after("cse");
    assert!(printed.contains("%0 = toy.pack %arg0 : <2>"), "{printed}");
    let generic = print(read(&printed).unwrap().body(), &PrintOptions { generic: true, ..PrintOptions::default() });
    assert_eq!(read(&generic).unwrap().to_string(), printed);
}

#[test]
fn its_type_is_verified() {
    let error = read("func.func private @f(!toy.fixed<40>)").err().unwrap();
    assert_eq!(error.diagnostics()[0].message, "a fixed-point number has 0 to 30 bits after the point");
}

#[test]
fn it_inlines_and_folds() {
    let printed = after("inline,canonicalize");
    assert!(!printed.contains("call") && printed.contains("arith.constant 1.250000e+00 : f32"), "{printed}");
    assert_eq!(printed.matches("toy.pack").count(), 1);
}

#[test]
fn it_bufferizes_into_a_copy_of_what_is_still_needed() {
    let printed = after("one-shot-bufferize{bufferize-function-boundaries}");
    assert!(
        printed.contains("memref.copy %arg1, %alloc") && printed.contains("toy.swap_ends %alloc : memref<3xi32>\n"),
        "{printed}"
    );
}

#[test]
fn it_runs() {
    for optimize in [false, true] {
        let mut options = CompileOptions::default();
        options.optimize = optimize;
        let program = read(PROGRAM).unwrap().compile(&options).unwrap();
        let inputs = ["f32=-2.9", "3xi32=1,2,3"].map(|text| text.parse::<Array>().unwrap());
        let results: Vec<String> = program.call(&inputs).unwrap().iter().map(Array::to_string).collect();
        assert_eq!(results, ["f32=1.25", "f32=-2.75", "3xi32=3,2,1", "3xi32=1,2,3"]);
    }
}
