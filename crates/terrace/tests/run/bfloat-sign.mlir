// RUN: terrace run %s --input bf16=3 --input bf16=-64 | FileCheck %s
// RUN: terrace run %s --input bf16=3 --input bf16=-64 -O0 | FileCheck %s

// Only the sign of the second argument is used.
// CHECK: f32=-3
// CHECK: bf16=-64
func.func @main(%x: bf16, %y: bf16) -> (f32, bf16) {
  %is_number = arith.cmpf ord, %x, %x : bf16
  %chosen = arith.select %is_number, %y, %x : bf16
  %magnitude = arith.extf %x : bf16 to f32
  %sign = arith.extf %chosen : bf16 to f32
  %signed = math.copysign %magnitude, %sign : f32
  return %signed, %chosen : f32, bf16
}
