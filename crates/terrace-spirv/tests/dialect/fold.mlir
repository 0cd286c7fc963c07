// RUN: terrace opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @remainders
// CHECK-DAG: %[[MOD:.*]] = spirv.Constant 2 : i32
// CHECK-DAG: %[[REM:.*]] = spirv.Constant -1 : i32
// CHECK: %[[UNDEFINED:.*]] = spirv.SDiv
// CHECK: return %[[MOD]], %[[REM]], %[[UNDEFINED]]
func.func @remainders() -> (i32, i32, i32) {
  %x = spirv.Constant -7 : i32
  %y = spirv.Constant 3 : i32
  %zero = spirv.Constant 0 : i32
  %0 = spirv.SMod %x, %y : i32
  %1 = spirv.SRem %x, %y : i32
  %2 = spirv.SDiv %x, %zero : i32
  return %0, %1, %2 : i32, i32, i32
}

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0, %arg1
func.func @identities(%v: vector<2xi32>, %x: i32) -> (vector<2xi32>, i32) {
  %one = spirv.Constant dense<1> : vector<2xi32>
  %same = spirv.IMul %v, %one : vector<2xi32>
  %yes = spirv.ULessThanEqual %x, %x : i32
  %chosen = spirv.Select %yes, %same, %one : i1, vector<2xi32>
  %0 = spirv.CompositeInsert %x, %v[0 : i32] : i32 into vector<2xi32>
  %1 = spirv.CompositeExtract %0[0 : i32] : vector<2xi32>
  return %chosen, %1 : vector<2xi32>, i32
}
