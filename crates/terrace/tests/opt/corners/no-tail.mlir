// RUN: terrace opt %s --terrace-vectorize | terrace opt | FileCheck %s

// The size is dynamic, but known to leave nothing over.
// CHECK: vector.store
// CHECK-NOT: vector.maskedstore
func.func @f(%x: f32) -> memref<?xf32> {
  %size = arith.constant 64 : index
  %buffer = memref.alloc(%size) : memref<?xf32>
  linalg.fill ins(%x : f32) outs(%buffer : memref<?xf32>)
  return %buffer : memref<?xf32>
}
