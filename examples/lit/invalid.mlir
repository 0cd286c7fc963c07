// RUN: mlir-opt %s --split-input-file --verify-diagnostics

func.func @wrong_result(%x: i32) -> f32 {
  // expected-error @+1 {{doesn't match function result type}}
  return %x : i32
}

// -----

func.func @missing_callee() {
  // expected-error @below {{does not reference a valid function}}
  call @nowhere() : () -> ()
  return
}
