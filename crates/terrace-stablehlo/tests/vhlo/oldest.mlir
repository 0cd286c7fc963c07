// RUN: terrace translate --serialize --target=0.9.0 %s | terrace translate --deserialize | same-as %s
module {
  func.func private @callee(tensor<4xf32>) -> tensor<4xf32>
  func.func @oldest(%arg0: tensor<4xf32>, %arg1: !stablehlo.token) {
    %0 = stablehlo.exponential %arg0 : tensor<4xf32>
    %1 = call @callee(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    %2 = stablehlo.custom_call @f(%arg0) {called_computations = [@callee]} : (tensor<4xf32>) -> tensor<4xf32>
    %3 = "stablehlo.all_gather"(%arg0) <{all_gather_dim = 0 : i64, replica_groups = dense<0> : tensor<1x1xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
    %4 = "stablehlo.all_to_all"(%arg0) <{concat_dimension = 0 : i64, replica_groups = dense<0> : tensor<1x1xi64>, split_count = 1 : i64, split_dimension = 0 : i64}> : (tensor<4xf32>) -> tensor<4xf32>
    %5 = "stablehlo.all_reduce"(%arg0) <{replica_groups = dense<0> : tensor<1x1xi64>}> ({
    ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
      stablehlo.return %arg2 : tensor<f32>
    }) : (tensor<4xf32>) -> tensor<4xf32>
    %6 = "stablehlo.send"(%arg0, %arg1) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 2>, is_host_transfer = true}> : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
    %7:2 = "stablehlo.recv"(%arg1) <{channel_handle = #stablehlo.channel_handle<handle = 2, type = 3>, is_host_transfer = true}> : (!stablehlo.token) -> (tensor<4xf32>, !stablehlo.token)
    return
  }
}

