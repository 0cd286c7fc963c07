// RUN: terrace run %s --input 2xi32=1,2 --input f32=3 | FileCheck %s
// RUN: terrace run %s --input 2xi32=1,2 --input f32=3 -O0 | FileCheck %s

!pair = tuple<tensor<2xi32>, tuple<tensor<f32>>>

func.func private @swap(%pair: !pair, %token: !stablehlo.token) -> (tuple<tuple<tensor<f32>>, tensor<2xi32>>, !stablehlo.token) {
  %first = stablehlo.get_tuple_element %pair[0] : (!pair) -> tensor<2xi32>
  %second = stablehlo.get_tuple_element %pair[1] : (!pair) -> tuple<tensor<f32>>
  %sum = "stablehlo.all_reduce"(%first) <{replica_groups = dense<0> : tensor<1x1xi64>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %0 = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %0 : tensor<i32>
  }) : (tensor<2xi32>) -> tensor<2xi32>
  %swapped = stablehlo.tuple %second, %sum : tuple<tuple<tensor<f32>>, tensor<2xi32>>
  %later = stablehlo.after_all %token : !stablehlo.token
  return %swapped, %later : tuple<tuple<tensor<f32>>, tensor<2xi32>>, !stablehlo.token
}

// CHECK: f32=3
// CHECK-NEXT: 2xi32=1,2
// CHECK-NEXT: 2xi32=0,0
// CHECK-NEXT: 2xi32=1,2
// CHECK-NEXT: i32=3
func.func @main(%pair: !pair) -> (tuple<tuple<tensor<f32>>, tensor<2xi32>>, tensor<2xi32>, tensor<2xi32>, tensor<i32>) {
  %token = stablehlo.create_token : !stablehlo.token
  %swapped, %later = call @swap(%pair, %token) : (!pair, !stablehlo.token) -> (tuple<tuple<tensor<f32>>, tensor<2xi32>>, !stablehlo.token)
  %first = stablehlo.get_tuple_element %pair[0] : (!pair) -> tensor<2xi32>
  %unsent = "stablehlo.collective_permute"(%first) <{source_target_pairs = dense<> : tensor<0x2xi64>}> : (tensor<2xi32>) -> tensor<2xi32>
  %future = "stablehlo.async_start"(%first) ({
  ^bb0(%own: tensor<2xi32>):
    %all = "stablehlo.all_gather"(%own) <{all_gather_dim = 0 : i64, replica_groups = dense<0> : tensor<1x1xi64>}> : (tensor<2xi32>) -> tensor<2xi32>
    stablehlo.return %all : tensor<2xi32>
  }) : (tensor<2xi32>) -> !stablehlo.future<tensor<2xi32>>
  %gathered = "stablehlo.async_done"(%future) : (!stablehlo.future<tensor<2xi32>>) -> tensor<2xi32>
  %placed = sdy.sharding_constraint %gathered <@mesh, [{"x"}]> : tensor<2xi32>
  %total = stablehlo.unary_einsum %placed, config = "i->" : (tensor<2xi32>) -> tensor<i32>
  return %swapped, %unsent, %placed, %total : tuple<tuple<tensor<f32>>, tensor<2xi32>>, tensor<2xi32>, tensor<2xi32>, tensor<i32>
}

sdy.mesh @mesh = <["x"=1]>
