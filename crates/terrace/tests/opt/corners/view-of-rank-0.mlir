// RUN: terrace opt %s --fold-memref-alias-ops | FileCheck %s

// CHECK: vector.load %{{.*}} : memref<1xf32>, vector<1xf32>
func.func @f(%scalar: memref<f32>, %at: index) -> vector<1xf32> {
  %row = memref.expand_shape %scalar [] output_shape [1] : memref<f32> into memref<1xf32>
  %0 = vector.load %row[%at] : memref<1xf32>, vector<1xf32>
  return %0 : vector<1xf32>
}
