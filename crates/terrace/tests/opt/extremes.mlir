// RUN: not terrace opt %s --split-input-file --expand-realloc --canonicalize --convert-to-llvm 2>&1 | FileCheck %s
// RUN: not terrace opt %s --split-input-file --expand-realloc --canonicalize --gpu-to-llvm 2>&1 | FileCheck %s

// CHECK-DAG: 'vector.step' works on vector<4294967296xindex>, but the limit is 1048576 elements
func.func @lanes() -> vector<4294967296xindex> {
  %0 = vector.step : vector<4294967296xindex>
  return %0 : vector<4294967296xindex>
}

// -----

// An integer this wide is not folded.
// CHECK-DAG: llvm.udiv %{{.*}} : i70000
func.func @wide() -> i70000 {
  %a = arith.constant -3 : i70000
  %b = arith.constant 7 : i70000
  %0 = arith.divui %a, %b : i70000
  return %0 : i70000
}

// -----

// CHECK-DAG: llvm.func @to_nothing
func.func @to_nothing(%old: memref<?xf32>) -> memref<0xf32> {
  %0 = memref.realloc %old : memref<?xf32> to memref<0xf32>
  return %0 : memref<0xf32>
}

// -----

// Its own syntax would not read back.
// CHECK-DAG: "linalg.add"
func.func @indices(%x: memref<2xindex>) {
  "linalg.add"(%x, %x, %x) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%a: index, %b: index, %c: index):
    %sum = arith.addi %a, %b : index
    linalg.yield %sum : index
  }) : (memref<2xindex>, memref<2xindex>, memref<2xindex>) -> ()
  return
}
