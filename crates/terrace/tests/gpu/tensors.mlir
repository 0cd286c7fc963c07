// The elements are small whole numbers, so any order of summing and any precision gives the same checksums.

// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace run %s --device gpu-sim | FileCheck %s
// RUN: terrace run %s --device gpu-sim -O0 | FileCheck %s

// A small device, with no shuffles, no tensor cores, and fewer workgroups than there is work for.
// RUN: terrace run %s '--pass-pipeline=inline,stablehlo-legalize-to-linalg,terrace-fuse,canonicalize,terrace-bufferize,terrace-map-to-gpu{subgroup-size=8 workgroup-size=64 workgroups=3}' | FileCheck %s

func.func private @numbers() -> tensor<40000xf32> {
  %i = stablehlo.iota dim = 0 : tensor<40000xi32>
  %modulus = stablehlo.constant dense<1009> : tensor<40000xi32>
  %seven = stablehlo.constant dense<7> : tensor<40000xi32>
  %three = stablehlo.constant dense<3> : tensor<40000xi32>
  %square = stablehlo.multiply %i, %i : tensor<40000xi32>
  %mixed = stablehlo.remainder %square, %modulus : tensor<40000xi32>
  %small = stablehlo.remainder %mixed, %seven : tensor<40000xi32>
  %signed = stablehlo.subtract %small, %three : tensor<40000xi32>
  %floats = stablehlo.convert %signed : (tensor<40000xi32>) -> tensor<40000xf32>
  return %floats : tensor<40000xf32>
}

// No size is a multiple of a tile, and the epilogue has an operand of its own.
func.func private @dense(%all: tensor<40000xf32>) -> tensor<70x67xf32> {
  %x_flat = stablehlo.slice %all [0:5390] : (tensor<40000xf32>) -> tensor<5390xf32>
  %x = stablehlo.reshape %x_flat : (tensor<5390xf32>) -> tensor<70x77xf32>
  %w_flat = stablehlo.slice %all [9:5168] : (tensor<40000xf32>) -> tensor<5159xf32>
  %w = stablehlo.reshape %w_flat : (tensor<5159xf32>) -> tensor<77x67xf32>
  %bias_flat = stablehlo.slice %all [5:72] : (tensor<40000xf32>) -> tensor<67xf32>
  %bias = stablehlo.reshape %bias_flat : (tensor<67xf32>) -> tensor<67xf32>
  %p = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<70x77xf32>, tensor<77x67xf32>) -> tensor<70x67xf32>
  %b = stablehlo.broadcast_in_dim %bias, dims = [1] : (tensor<67xf32>) -> tensor<70x67xf32>
  %r = stablehlo.maximum %p, %b : tensor<70x67xf32>
  return %r : tensor<70x67xf32>
}

// Both factors are transposed.
func.func private @halves(%all: tensor<40000xf32>) -> tensor<3x33x20xf32> {
  %x_flat = stablehlo.slice %all [0:3960] : (tensor<40000xf32>) -> tensor<3960xf32>
  %x_wide = stablehlo.reshape %x_flat : (tensor<3960xf32>) -> tensor<3x40x33xf32>
  %x = stablehlo.convert %x_wide : (tensor<3x40x33xf32>) -> tensor<3x40x33xf16>
  %w_flat = stablehlo.slice %all [9:2409] : (tensor<40000xf32>) -> tensor<2400xf32>
  %w_wide = stablehlo.reshape %w_flat : (tensor<2400xf32>) -> tensor<3x20x40xf32>
  %w = stablehlo.convert %w_wide : (tensor<3x20x40xf32>) -> tensor<3x20x40xf16>
  %r = stablehlo.dot_general %x, %w, batching_dims = [0] x [0], contracting_dims = [1] x [2] : (tensor<3x40x33xf16>, tensor<3x20x40xf16>) -> tensor<3x33x20xf32>
  return %r : tensor<3x33x20xf32>
}

// The same in the other narrow type.
func.func private @brain_floats(%all: tensor<40000xf32>) -> tensor<3x33x20xf32> {
  %x_flat = stablehlo.slice %all [0:3960] : (tensor<40000xf32>) -> tensor<3960xf32>
  %x_wide = stablehlo.reshape %x_flat : (tensor<3960xf32>) -> tensor<3x40x33xf32>
  %x = stablehlo.convert %x_wide : (tensor<3x40x33xf32>) -> tensor<3x40x33xbf16>
  %w_flat = stablehlo.slice %all [9:2409] : (tensor<40000xf32>) -> tensor<2400xf32>
  %w_wide = stablehlo.reshape %w_flat : (tensor<2400xf32>) -> tensor<3x20x40xf32>
  %w = stablehlo.convert %w_wide : (tensor<3x20x40xf32>) -> tensor<3x20x40xbf16>
  %r = stablehlo.dot_general %x, %w, batching_dims = [0] x [0], contracting_dims = [1] x [2] : (tensor<3x40x33xbf16>, tensor<3x20x40xbf16>) -> tensor<3x33x20xf32>
  return %r : tensor<3x33x20xf32>
}

// Integers have no tensor cores here, and the sum is long enough to be cut into parts.
func.func private @bytes(%all: tensor<40000xf32>) -> tensor<19x37xf32> {
  %x_flat = stablehlo.slice %all [0:19019] : (tensor<40000xf32>) -> tensor<19019xf32>
  %x_wide = stablehlo.reshape %x_flat : (tensor<19019xf32>) -> tensor<19x1001xf32>
  %x = stablehlo.convert %x_wide : (tensor<19x1001xf32>) -> tensor<19x1001xi8>
  %w_flat = stablehlo.slice %all [9:37046] : (tensor<40000xf32>) -> tensor<37037xf32>
  %w_wide = stablehlo.reshape %w_flat : (tensor<37037xf32>) -> tensor<1001x37xf32>
  %w = stablehlo.convert %w_wide : (tensor<1001x37xf32>) -> tensor<1001x37xi8>
  %p = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<19x1001xi8>, tensor<1001x37xi8>) -> tensor<19x37xi32>
  %r = stablehlo.convert %p : (tensor<19x37xi32>) -> tensor<19x37xf32>
  return %r : tensor<19x37xf32>
}

// With the channels first, the columns of the product are the pixels.
func.func private @convolution(%all: tensor<40000xf32>) -> tensor<2x18x11x11xf32> {
  %x_flat = stablehlo.slice %all [0:7938] : (tensor<40000xf32>) -> tensor<7938xf32>
  %x = stablehlo.reshape %x_flat : (tensor<7938xf32>) -> tensor<2x9x21x21xf32>
  %w_flat = stablehlo.slice %all [9:1467] : (tensor<40000xf32>) -> tensor<1458xf32>
  %w = stablehlo.reshape %w_flat : (tensor<1458xf32>) -> tensor<18x9x3x3xf32>
  %r = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], window = {stride = [2, 2], pad = [[1, 1], [1, 1]]}
    {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x9x21x21xf32>, tensor<18x9x3x3xf32>) -> tensor<2x18x11x11xf32>
  return %r : tensor<2x18x11x11xf32>
}

// One kernel, whose rows are longer than a subgroup and do not fill the last workgroup.
func.func private @rows(%all: tensor<40000xf32>) -> tensor<37x300xf32> {
  %x_flat = stablehlo.slice %all [0:11100] : (tensor<40000xf32>) -> tensor<11100xf32>
  %x = stablehlo.reshape %x_flat : (tensor<11100xf32>) -> tensor<37x300xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %most = stablehlo.reduce(%x init: %zero) applies stablehlo.maximum across dimensions = [1] : (tensor<37x300xf32>, tensor<f32>) -> tensor<37xf32>
  %wide = stablehlo.broadcast_in_dim %most, dims = [0] : (tensor<37xf32>) -> tensor<37x300xf32>
  %less = stablehlo.subtract %x, %wide : tensor<37x300xf32>
  %sum = stablehlo.reduce(%less init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<37x300xf32>, tensor<f32>) -> tensor<37xf32>
  %sums = stablehlo.broadcast_in_dim %sum, dims = [0] : (tensor<37xf32>) -> tensor<37x300xf32>
  %r = stablehlo.multiply %less, %sums : tensor<37x300xf32>
  return %r : tensor<37x300xf32>
}

// Few and long, so each is cut into parts.
func.func private @columns(%all: tensor<40000xf32>) -> tensor<5xf32> {
  %x_flat = stablehlo.slice %all [0:39995] : (tensor<40000xf32>) -> tensor<39995xf32>
  %x = stablehlo.reshape %x_flat : (tensor<39995xf32>) -> tensor<7999x5xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %r = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<7999x5xf32>, tensor<f32>) -> tensor<5xf32>
  return %r : tensor<5xf32>
}

// The rows collide, and the columns do not.
func.func private @scattered(%all: tensor<40000xf32>) -> tensor<4x50xf32> {
  %x_flat = stablehlo.slice %all [0:200] : (tensor<40000xf32>) -> tensor<200xf32>
  %x = stablehlo.reshape %x_flat : (tensor<200xf32>) -> tensor<4x50xf32>
  %at_flat = stablehlo.slice %all [7:37] : (tensor<40000xf32>) -> tensor<30xf32>
  %at_wide = stablehlo.reshape %at_flat : (tensor<30xf32>) -> tensor<30x1xf32>
  %at = stablehlo.convert %at_wide : (tensor<30x1xf32>) -> tensor<30x1xi32>
  %new_flat = stablehlo.slice %all [9:1509] : (tensor<40000xf32>) -> tensor<1500xf32>
  %new = stablehlo.reshape %new_flat : (tensor<1500xf32>) -> tensor<30x50xf32>
  %r = "stablehlo.scatter"(%x, %at, %new) ({
  ^bb0(%old: tensor<f32>, %update: tensor<f32>):
    %sum = stablehlo.add %old, %update : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}
    : (tensor<4x50xf32>, tensor<30x1xi32>, tensor<30x50xf32>) -> tensor<4x50xf32>
  return %r : tensor<4x50xf32>
}

// The host decides by an element that a kernel has computed.
func.func private @doubled(%all: tensor<40000xf32>) -> tensor<50xf32> {
  %x_flat = stablehlo.slice %all [3:53] : (tensor<40000xf32>) -> tensor<50xf32>
  %x = stablehlo.reshape %x_flat : (tensor<50xf32>) -> tensor<50xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %limit = stablehlo.constant dense<100.0> : tensor<f32>
  %r = stablehlo.while(%so_far = %x) : tensor<50xf32> cond {
    %most = stablehlo.reduce(%so_far init: %zero) applies stablehlo.maximum across dimensions = [0] : (tensor<50xf32>, tensor<f32>) -> tensor<f32>
    %goes_on = stablehlo.compare LT, %most, %limit : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %goes_on : tensor<i1>
  } do {
    %twice = stablehlo.add %so_far, %so_far : tensor<50xf32>
    stablehlo.return %twice : tensor<50xf32>
  }
  return %r : tensor<50xf32>
}

// Weighs each element by its place. It goes by the bits, as a cast would keep TF32 from the products.
func.func private @checksum(%x: tensor<?xf32>) -> tensor<i64> {
  %zero = arith.constant dense<0> : tensor<i64>
  %plus_zero = arith.constant 0.0 : f32
  %sum = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%x : tensor<?xf32>) outs(%zero : tensor<i64>) {
  ^bb0(%element: f32, %so_far: i64):
    %index = linalg.index 0 : index
    %place = arith.index_cast %index : index to i64
    %plain = arith.addf %element, %plus_zero : f32
    %bits = arith.bitcast %plain : f32 to i32
    %wide = arith.extui %bits : i32 to i64
    %weighed = arith.muli %wide, %place : i64
    %term = arith.addi %weighed, %wide : i64
    %next = arith.addi %so_far, %term : i64
    linalg.yield %next : i64
  } -> tensor<i64>
  return %sum : tensor<i64>
}

func.func @main() -> (tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>) {
  %all = call @numbers() : () -> tensor<40000xf32>

  // CHECK: i64=18274031087910912
  %dense = call @dense(%all) : (tensor<40000xf32>) -> tensor<70x67xf32>
  %flat0 = stablehlo.reshape %dense : (tensor<70x67xf32>) -> tensor<4690xf32>
  %any0 = tensor.cast %flat0 : tensor<4690xf32> to tensor<?xf32>
  %sum0 = call @checksum(%any0) : (tensor<?xf32>) -> tensor<i64>

  // CHECK: i64=4155715313860608
  %halves = call @halves(%all) : (tensor<40000xf32>) -> tensor<3x33x20xf32>
  %flat1 = stablehlo.reshape %halves : (tensor<3x33x20xf32>) -> tensor<1980xf32>
  %any1 = tensor.cast %flat1 : tensor<1980xf32> to tensor<?xf32>
  %sum1 = call @checksum(%any1) : (tensor<?xf32>) -> tensor<i64>

  // CHECK: i64=4155715313860608
  %brain_floats = call @brain_floats(%all) : (tensor<40000xf32>) -> tensor<3x33x20xf32>
  %flat2 = stablehlo.reshape %brain_floats : (tensor<3x33x20xf32>) -> tensor<1980xf32>
  %any2 = tensor.cast %flat2 : tensor<1980xf32> to tensor<?xf32>
  %sum2 = call @checksum(%any2) : (tensor<?xf32>) -> tensor<i64>

  // CHECK: i64=518751292162048
  %bytes = call @bytes(%all) : (tensor<40000xf32>) -> tensor<19x37xf32>
  %flat3 = stablehlo.reshape %bytes : (tensor<19x37xf32>) -> tensor<703xf32>
  %any3 = tensor.cast %flat3 : tensor<703xf32> to tensor<?xf32>
  %sum3 = call @checksum(%any3) : (tensor<?xf32>) -> tensor<i64>

  // CHECK: i64=20090521980895232
  %convolution = call @convolution(%all) : (tensor<40000xf32>) -> tensor<2x18x11x11xf32>
  %flat4 = stablehlo.reshape %convolution : (tensor<2x18x11x11xf32>) -> tensor<4356xf32>
  %any4 = tensor.cast %flat4 : tensor<4356xf32> to tensor<?xf32>
  %sum4 = call @checksum(%any4) : (tensor<?xf32>) -> tensor<i64>

  // CHECK: i64=61757933960747008
  %rows = call @rows(%all) : (tensor<40000xf32>) -> tensor<37x300xf32>
  %flat5 = stablehlo.reshape %rows : (tensor<37x300xf32>) -> tensor<11100xf32>
  %any5 = tensor.cast %flat5 : tensor<11100xf32> to tensor<?xf32>
  %sum5 = call @checksum(%any5) : (tensor<?xf32>) -> tensor<i64>

  // CHECK: i64=49394860032
  %columns = call @columns(%all) : (tensor<40000xf32>) -> tensor<5xf32>
  %flat6 = stablehlo.reshape %columns : (tensor<5xf32>) -> tensor<5xf32>
  %any6 = tensor.cast %flat6 : tensor<5xf32> to tensor<?xf32>
  %sum6 = call @checksum(%any6) : (tensor<?xf32>) -> tensor<i64>

  // CHECK: i64=36155436302336
  %scattered = call @scattered(%all) : (tensor<40000xf32>) -> tensor<4x50xf32>
  %flat7 = stablehlo.reshape %scattered : (tensor<4x50xf32>) -> tensor<200xf32>
  %any7 = tensor.cast %flat7 : tensor<200xf32> to tensor<?xf32>
  %sum7 = call @checksum(%any7) : (tensor<?xf32>) -> tensor<i64>

  // CHECK: i64=2967008706560
  %doubled = call @doubled(%all) : (tensor<40000xf32>) -> tensor<50xf32>
  %flat8 = stablehlo.reshape %doubled : (tensor<50xf32>) -> tensor<50xf32>
  %any8 = tensor.cast %flat8 : tensor<50xf32> to tensor<?xf32>
  %sum8 = call @checksum(%any8) : (tensor<?xf32>) -> tensor<i64>
  return %sum0, %sum1, %sum2, %sum3, %sum4, %sum5, %sum6, %sum7, %sum8
    : tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>, tensor<i64>
}
