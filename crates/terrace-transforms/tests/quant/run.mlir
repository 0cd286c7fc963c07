// RUN: terrace run %s --input 2x2xf32=1.9,-900,900,7.9 | FileCheck %s
// RUN: terrace run %s --input 2x2xf32=1.9,-900,900,7.9 -O0 | FileCheck %s
// RUN: terrace opt %s --lower-quant-ops --strip-func-quant-types | FileCheck %s --check-prefix=IR

!rows = !quant.uniform<u8:f32:0, {0.5:100, 4.0:200}>
!blocks = !quant.uniform<i8<-7:7>:f32:{0:1, 1:2}, {{1.0}, {2.0:1}}>

// IR-LABEL: @restore(%arg0: tensor<2x2xi8>)
// IR: arith.uitofp
func.func private @restore(%q: tensor<2x2x!rows>) -> tensor<2x2xf32> {
  %x = quant.dcast %q : tensor<2x2x!rows> to tensor<2x2xf32>
  return %x : tensor<2x2xf32>
}

// IR-LABEL: @main
// IR: arith.fptoui
// IR: arith.maxsi
// CHECK: 104{{[^0-9]+}}0{{[^0-9]+}}255{{[^0-9]+}}202
// CHECK: 2{{[^1-9]+}}-50{{[^1-9]+}}220{{[^1-9]+}}8
// CHECK: 2{{[^0-9]+}}-7{{[^0-9]+}}7{{[^0-9]+}}5
func.func @main(%x: tensor<2x2xf32>) -> (tensor<2x2x!rows>, tensor<2x2xf32>, tensor<2x2x!blocks>) {
  %q = quant.qcast %x : tensor<2x2xf32> to tensor<2x2x!rows>
  %y = call @restore(%q) : (tensor<2x2x!rows>) -> tensor<2x2xf32>
  %b = quant.qcast %x : tensor<2x2xf32> to tensor<2x2x!blocks>
  return %q, %y, %b : tensor<2x2x!rows>, tensor<2x2xf32>, tensor<2x2x!blocks>
}
