// RUN: not terrace opt %s 2>&1 | FileCheck %s

func.func @f(%x: f32, %out: memref<2xcomplex<si32>>) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: error:
  linalg.fill ins(%x : f32) outs(%out : memref<2xcomplex<si32>>)
  return
}
