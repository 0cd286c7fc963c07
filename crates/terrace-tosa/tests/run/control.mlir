// RUN: terrace run %s
// RUN: terrace run %s -O0 --backend cranelift

!q = !quant.uniform<u8:f32, 0.5>

tosa.variable @total = dense<[1, 2]> : tensor<2xi32>

func.func private @double_total() -> tensor<2xi32> {
  %before = tosa.variable_read @total : tensor<2xi32>
  %after = tosa.add %before, %before : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  tosa.variable_write @total, %after : tensor<2xi32>
  return %before : tensor<2xi32>
}

// The carried tensor grows, so its size must not be taken from the first turn.
func.func private @repeat(%start: tensor<1x!q>) -> tensor<?x!q> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %end:2 = tosa.while_loop (%i = %zero, %x = %start) : (tensor<i32>, tensor<1x!q>) -> (tensor<i32>, tensor<?x!q>) {
    %goes_on = tosa.greater_equal %one, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %goes_on : tensor<i1>
  } do {
  ^bb0(%i: tensor<i32>, %x: tensor<?x!q>):
    %next = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %twice = tosa.concat %x, %x {axis = 0 : i32} : (tensor<?x!q>, tensor<?x!q>) -> tensor<?x!q>
    tosa.yield %next, %twice : tensor<i32>, tensor<?x!q>
  }
  return %end#1 : tensor<?x!q>
}

func.func private @two_rows(%x: tensor<?x!q>, %flips: tensor<1xi1>) -> tensor<?x?x!q> {
  %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %length = tosa.dim %x {axis = 0 : i32} : (tensor<?x!q>) -> !tosa.shape<1>
  %half = tosa.div_ceil_shape %length, %two : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %shape = tosa.concat_shape %two, %half : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %rows = tosa.reshape %x, %shape : (tensor<?x!q>, !tosa.shape<2>) -> tensor<?x?x!q>
  %result = tosa.cond_if %flips (%y = %rows) : tensor<1xi1> (tensor<?x?x!q>) -> tensor<?x?x!q> {
  ^bb0(%y: tensor<?x?x!q>):
    %not = tosa.bitwise_not %y : (tensor<?x?x!q>) -> tensor<?x?x!q>
    tosa.yield %not : tensor<?x?x!q>
  } else {
  ^bb0(%y: tensor<?x?x!q>):
    tosa.yield %y : tensor<?x?x!q>
  }
  return %result : tensor<?x?x!q>
}

func.func @main() {
  %first = call @double_total() : () -> tensor<2xi32>
  %second = call @double_total() : () -> tensor<2xi32>
  check.expect_eq_const %first, dense<[1, 2]> : tensor<2xi32>
  check.expect_eq_const %second, dense<[2, 4]> : tensor<2xi32>

  %start = "tosa.const"() <{values = dense<250> : tensor<1xui8>}> : () -> tensor<1x!q>
  %true = "tosa.const"() <{values = dense<true> : tensor<1xi1>}> : () -> tensor<1xi1>
  %four = call @repeat(%start) : (tensor<1x!q>) -> tensor<?x!q>
  %rows = call @two_rows(%four, %true) : (tensor<?x!q>, tensor<1xi1>) -> tensor<?x?x!q>
  %known = tensor.cast %rows : tensor<?x?x!q> to tensor<2x2x!q>
  %stored = quant.scast %known : tensor<2x2x!q> to tensor<2x2xi8>
  check.expect_eq_const %stored, dense<5> : tensor<2x2xi8>
  return
}
