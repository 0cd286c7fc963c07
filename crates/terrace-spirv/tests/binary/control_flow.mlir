// RUN: terrace translate --serialize-spirv %s -o %t
// RUN: terrace translate --deserialize-spirv --no-implicit-module %t | FileCheck %s

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  // CHECK-LABEL: spirv.func @values_leave_constructs
  // CHECK: %[[CHOSEN:.*]] = spirv.mlir.selection control(Flatten) -> i32 {
  // CHECK: spirv.BranchConditional %arg0 [5, 10], ^bb1, ^bb2(%arg1 : i32)
  // CHECK: %[[COUNT:.*]] = spirv.mlir.loop control(Unroll) -> i32 {
  // CHECK: ^bb1(%[[I:.*]]: i32):
  // CHECK: spirv.SLessThan %[[I]], %[[CHOSEN]]
  // CHECK: spirv.mlir.merge %[[I]] : i32
  // CHECK: spirv.ReturnValue %[[COUNT]]
  spirv.func @values_leave_constructs(%c: i1, %n: i32) -> i32 "None" {
    %limit = spirv.mlir.selection control(Flatten) -> i32 {
      spirv.BranchConditional %c [5, 10], ^twice, ^end(%n : i32)
    ^twice:
      %sum = spirv.IAdd %n, %n : i32
      spirv.Branch ^end(%sum : i32)
    ^end(%chosen: i32):
      spirv.mlir.merge %chosen : i32
    }
    %count = spirv.mlir.loop control(Unroll) -> i32 {
      spirv.Branch ^head(%n : i32)
    ^head(%i: i32):
      %more = spirv.SLessThan %i, %limit : i32
      spirv.BranchConditional %more, ^step, ^end
    ^step:
      %next = spirv.IAdd %i, %n : i32
      spirv.Branch ^head(%next : i32)
    ^end:
      spirv.mlir.merge %i : i32
    }
    spirv.ReturnValue %count : i32
  }

  // A region has one exit, so the choice that breaks out stays plain blocks.
  // CHECK-LABEL: spirv.func @leaves_early
  // CHECK: spirv.mlir.loop {
  // CHECK-NOT: spirv.mlir.selection
  // CHECK: spirv.BranchConditional %arg1
  // CHECK: spirv.mlir.merge
  spirv.func @leaves_early(%more: i1, %stop: i1) "None" {
    spirv.mlir.loop {
      spirv.Branch ^head
    ^head:
      spirv.BranchConditional %more, ^body, ^end
    ^body:
      spirv.BranchConditional %stop, ^break, ^rest
    ^break:
      spirv.Branch ^end
    ^rest:
      spirv.Branch ^next
    ^next:
      spirv.Branch ^head
    ^end:
      spirv.mlir.merge
    }
    spirv.Return
  }
}
