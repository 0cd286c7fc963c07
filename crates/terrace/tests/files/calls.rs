//! What compiled code promises the process that it lives in.

use crate::command;
use libtest_mimic::Trial;
use terrace::{Array, CompileOptions, Compiler, ElementType, Input, Program};

/// Doubles its argument in parallel, and fails from whichever thread meets a negative element.
const DOUBLE: &str = r#"
func.func @main(%x: memref<4096xi32>) -> memref<4096xi32> {
  %zero = arith.constant 0 : i32
  %doubled = memref.alloc() : memref<4096xi32>
  scf.forall (%i) in (4096) {
    %element = memref.load %x[%i] : memref<4096xi32>
    %is_fine = arith.cmpi sge, %element, %zero : i32
    cf.assert %is_fine, "an element is negative"
    %twice = arith.addi %element, %element : i32
    memref.store %twice, %doubled[%i] : memref<4096xi32>
  }
  return %doubled : memref<4096xi32>
}"#;

fn compile(text: &str) -> Program {
    Compiler::new().read("in.mlir", text.as_bytes()).unwrap().compile(&CompileOptions::default()).unwrap()
}

fn array(text: &str) -> Array {
    text.parse().unwrap()
}

fn a_failed_check_returns_and_the_next_call_works() {
    let program = compile(DOUBLE);
    let error = program.call(&[array("4096xi32=-1")]).err().unwrap().to_string();
    assert!(error.starts_with("in.mlir:8:5: error: an element is negative"), "{error}");
    assert_eq!(program.call(&[array("4096xi32=4")]).unwrap()[0].bytes(), array("4096xi32=8").bytes());
}

fn threads_can_call_one_entry_at_once() {
    let program = compile(DOUBLE);
    let call_often = |value: i32| {
        let (input, expected) = ([array(&format!("4096xi32={value}"))], array(&format!("4096xi32={}", 2 * value)));
        (0..50).for_each(|_| assert_eq!(program.call(&input).unwrap()[0].bytes(), expected.bytes()));
    };
    std::thread::scope(|scope| (1..4).for_each(|value| _ = scope.spawn(move || call_often(value))));
}

fn arguments_are_never_written_or_aliased() {
    let text = "func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
      %first = arith.constant 0 : index
      %nine = arith.constant 9 : i32
      %changed = tensor.insert %nine into %x[%first] : tensor<2xi32>
      return %changed, %y : tensor<2xi32>, tensor<2xi32>
    }";
    let inputs = [array("2xi32=1,2"), array("2xi32=3,4")];
    let results = compile(text).call(&inputs).unwrap();
    assert_eq!([&inputs[0], &results[0], &results[1]].map(Array::to_string), ["2xi32=1,2", "2xi32=9,2", "2xi32=3,4"]);
    assert_ne!(results[1].bytes().as_ptr(), inputs[1].bytes().as_ptr());
}

#[allow(unsafe_code)]
fn a_memref_is_written_through_any_strides_if_it_is_mutable() {
    let program = compile(
        "func.func @main(%x: tensor<2x3xi32>, %out: memref<2x3xi32>) {
          bufferization.materialize_in_destination %x in writable %out : (tensor<2x3xi32>, memref<2x3xi32>) -> ()
          return
        }",
    );
    let (x, mut out) = ([1, 2, 3, 4, 5, 6], [0i32; 6]);
    program.call_borrowed(&[Input::new(&[2, 3], &x).unwrap(), Input::new(&[2, 3], &out).unwrap()]).unwrap();
    assert_eq!(out, [0; 6]);
    let by_columns =
        unsafe { Input::from_raw_parts(ElementType::I32, &[2, 3], Some(&[4, 8]), out.as_mut_ptr().cast(), true) };
    program.call_borrowed(&[Input::new(&[2, 3], &x).unwrap(), by_columns.unwrap()]).unwrap();
    assert_eq!(out, [1, 4, 2, 5, 3, 6]);
}

fn a_failed_command_leaves_its_outputs_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let kept = folder.path().join("kept.npy").display().to_string();
    std::fs::write(&kept, "before").unwrap();
    let pair = "func.func @main(%x: f32) -> (f32, f32) { return %x, %x : f32, f32 }";
    let commands = [
        (format!("opt -o {kept}"), "broken"),
        (format!("translate --mlir-to-llvmir -o {kept}"), pair),
        (format!("run --input 4096xi32=-1 --output @{kept}"), DOUBLE),
        (format!("run --input f32=1 --output @{kept} --output @{kept}/below.npy"), pair),
    ];
    for (line, text) in commands {
        let words: Vec<String> = line.split(' ').map(String::from).collect();
        assert_eq!(command(&words, text.as_bytes()).status, 1, "{line}");
        assert_eq!(std::fs::read_to_string(&kept).unwrap(), "before", "{line}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

pub fn trials() -> Vec<Trial> {
    macro_rules! trials {
        ($($test:ident),*) => {
            vec![$(Trial::test(concat!("calls::", stringify!($test)), || {
                $test();
                Ok(())
            })),*]
        };
    }
    trials![
        a_failed_check_returns_and_the_next_call_works,
        threads_can_call_one_entry_at_once,
        arguments_are_never_written_or_aliased,
        a_memref_is_written_through_any_strides_if_it_is_mutable,
        a_failed_command_leaves_its_outputs_as_they_were
    ]
}
