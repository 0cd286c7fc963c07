// RUN: not terrace opt %s --split-input-file --stablehlo-legalize-to-linalg 2>&1 | FileCheck %s

// CHECK: :[[@LINE+2]]:{{[0-9]+}}: error: {{.*}}complex numbers have no remainder
func.func @f(%x: tensor<2xcomplex<f32>>) {
  %r = stablehlo.remainder %x, %x : tensor<2xcomplex<f32>>
  return
}

// -----

// CHECK: :[[@LINE+2]]:{{[0-9]+}}: error: {{.*}}runs as process 0 alone
func.func @f(%x: tensor<2xf32>) {
  %r = "stablehlo.collective_broadcast"(%x) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// CHECK: :[[@LINE+2]]:{{[0-9]+}}: error: {{.*}}run terrace-plain-stablehlo first
func.func @f(%x: tuple<tensor<2xf32>>) {
  %r = stablehlo.get_tuple_element %x[0] : (tuple<tensor<2xf32>>) -> tensor<2xf32>
  return
}

// -----

// CHECK: :[[@LINE+3]]:{{[0-9]+}}: error: {{.*}}nothing is known of the custom call @my_kernel
// CHECK: model.py:12:4
func.func @f(%x: tensor<2xf32>) {
  %r = stablehlo.custom_call @my_kernel(%x) : (tensor<2xf32>) -> tensor<2xf32> loc("jit(f)/my_kernel"("model.py":12:4))
  return
}
