// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace run %s | FileCheck %s
// RUN: terrace run %s --pass-pipeline=shape-to-shape-lowering,convert-shape-to-std,convert-shape-constraints | FileCheck %s
// RUN: terrace run %s --pass-pipeline=remove-shape-constraints,canonicalize | FileCheck %s
// RUN: not terrace run %s --entry mismatch 2>&1 | FileCheck %s --check-prefix=FAILS
// RUN: terrace opt %s --shape-to-shape-lowering --convert-shape-to-std --convert-shape-constraints --canonicalize --symbol-dce | FileCheck %s --check-prefix=STD

// STD-LABEL: @count
// STD-NOT: shape.
// STD: cf.assert {{.*}}, "required broadcastable shapes"
// STD-NOT: shape.
// STD: return
func.func @count(%a: tensor<?xindex>, %x: tensor<?x1xf32>) -> index {
  %b = shape.shape_of %x : tensor<?x1xf32> -> tensor<2xindex>
  // FAILS: run.mlir:[[@LINE+1]]:{{.*}} required broadcastable shapes
  %w = shape.cstr_broadcastable %a, %b : tensor<?xindex>, tensor<2xindex>
  %n = shape.assuming %w -> index {
    %joint = shape.broadcast %a, %b : tensor<?xindex>, tensor<2xindex> -> tensor<?xindex>
    %count = shape.num_elements %joint : tensor<?xindex> -> index
    shape.assuming_yield %count : index
  }
  return %n : index
}

func.func @main() {
  %a = shape.const_shape [5, 1, 4] : tensor<3xindex>
  %open = tensor.cast %a : tensor<3xindex> to tensor<?xindex>
  %c3 = arith.constant 3 : index
  %x = tensor.empty(%c3) : tensor<?x1xf32>
  %n = call @count(%open, %x) : (tensor<?xindex>, tensor<?x1xf32>) -> index
  // CHECK: {{^}}60
  vector.print %n : index

  %b = shape.shape_of %x : tensor<?x1xf32> -> !shape.shape
  %both = shape.concat %a, %b : tensor<3xindex>, !shape.shape -> !shape.shape
  %back = arith.constant -2 : index
  %head, %tail = "shape.split_at"(%both, %back) : (!shape.shape, index) -> (!shape.shape, !shape.shape)
  %same = shape.shape_eq %tail, %b : !shape.shape, !shape.shape
  // CHECK-NEXT: {{^}}1
  vector.print %same : i1
  %differ = shape.shape_eq %head, %b : !shape.shape, !shape.shape
  // CHECK-NEXT: {{^}}0
  vector.print %differ : i1
  %size = shape.num_elements %head : !shape.shape -> !shape.size
  %index = shape.size_to_index %size : !shape.size
  // CHECK-NEXT: {{^}}20
  vector.print %index : index
  return
}

func.func @mismatch() -> index {
  %a = shape.const_shape [2, 4] : tensor<2xindex>
  %open = tensor.cast %a : tensor<2xindex> to tensor<?xindex>
  %c3 = arith.constant 3 : index
  %x = tensor.empty(%c3) : tensor<?x1xf32>
  %n = call @count(%open, %x) : (tensor<?xindex>, tensor<?x1xf32>) -> index
  return %n : index
}
