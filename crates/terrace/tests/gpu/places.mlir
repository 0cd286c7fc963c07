// RUN: terrace run %s --device gpu-sim -e dynamic --input 2x3xf32=1,2,3,4,5,6 --input 3x2xf32=1,0,0,1,1,1 --bench 2 | FileCheck %s --check-prefix=DYNAMIC
// RUN: terrace run %s --device gpu-sim -e dynamic --input 2x0xf32=0 --input 0x2xf32=0 | FileCheck %s --check-prefix=EMPTY
// RUN: terrace run %s --device gpu-sim -e printed --input 3xf32=1,2,3 | FileCheck %s --check-prefix=PRINTED
// RUN: terrace run %s --device gpu-sim -e counted --input 5xi32=4,-1,7,0,2 | FileCheck %s --check-prefix=COUNTED
// RUN: terrace run %s --device gpu-sim -e running --input 5xi32=4,-1,7,0,2 | FileCheck %s --check-prefix=RUNNING

// DYNAMIC: 2x2xf32=4,5,10,11
// DYNAMIC: "run_ms"
// EMPTY: 2x2xf32=0,0,0,0
func.func @dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func private @printMemrefF32(tensor<*xf32>)

// PRINTED: [11,  22,  33]
// PRINTED: 3xf32=121,484,1089
func.func @printed(%x: tensor<3xf32>) -> tensor<3xf32> {
  %tens = arith.constant dense<[10.0, 20.0, 30.0]> : tensor<3xf32>
  %sum = arith.addf %x, %tens : tensor<3xf32>
  %any = tensor.cast %sum : tensor<3xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  %square = arith.mulf %sum, %sum : tensor<3xf32>
  return %square : tensor<3xf32>
}

// COUNTED: i32=12
func.func @counted(%x: tensor<5xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant 0 : i32
  %sum = scf.for %i = %c0 to %c5 step %c1 iter_args(%so_far = %zero) -> i32 {
    %element = tensor.extract %x[%i] : tensor<5xi32>
    %next = arith.addi %so_far, %element : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// Each trip reads what the one before has written.
// RUNNING: 5xi32=4,3,10,10,12
func.func @running(%x: tensor<5xi32>) -> tensor<5xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %sums = scf.for %i = %c0 to %c4 step %c1 iter_args(%so_far = %x) -> tensor<5xi32> {
    %j = arith.addi %i, %c1 : index
    %before = tensor.extract %so_far[%i] : tensor<5xi32>
    %own = tensor.extract %so_far[%j] : tensor<5xi32>
    %sum = arith.addi %before, %own : i32
    %next = tensor.insert %sum into %so_far[%j] : tensor<5xi32>
    scf.yield %next : tensor<5xi32>
  }
  return %sums : tensor<5xi32>
}
