#![no_main]

/// Something for the options of most passes to act on.
const MODULE: &str = "
func.func @main(%a: tensor<4x4xf32>, %m: memref<4xf32>, %v: vector<2x2xf32>, %n: index) -> (tensor<4x4xf32>, vector<2x2xf32>) {
  %one = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    %x = affine.load %m[%i] : memref<4xf32>
    scf.parallel (%j) = (%one) to (%n) step (%one) {
      memref.store %x, %m[%j] : memref<4xf32>
    }
  }
  %product = linalg.matmul ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  %turned = vector.transpose %v, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  return %product, %turned : tensor<4x4xf32>, vector<2x2xf32>
}";

/// The pipeline as terrace spells it, if it runs.
fn spelled(pipeline: &str) -> Option<String> {
    let words = ["opt", "--dump-pass-pipeline", &format!("--pass-pipeline={pipeline}")];
    let outcome = terrace_fuzz::command(&words, MODULE.as_bytes());
    outcome.succeeded.then_some(outcome.errors)
}

libfuzzer_sys::fuzz_target!(|pipeline: &str| {
    if let Some(shown) = spelled(pipeline).filter(|shown| shown.lines().count() == 1) {
        assert_eq!(spelled(shown.trim_end()), Some(shown));
    }
});
