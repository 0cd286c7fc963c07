// RUN: terrace opt %s --inline | FileCheck %s

llvm.func @use(!llvm.ptr)
llvm.func @anything()

llvm.func @scribbles(%pair: !llvm.ptr {llvm.byval = !llvm.struct<(i32, i64)>}, %count: i64) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %fixed = llvm.alloca %one x f32 : (i64) -> !llvm.ptr
  %varying = llvm.alloca %count x i8 : (i64) -> !llvm.ptr
  llvm.call @use(%pair) : (!llvm.ptr) -> ()
  llvm.call @use(%fixed) : (!llvm.ptr) -> ()
  llvm.call @use(%varying) : (!llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: @the_stack_does_not_grow_in_a_loop
// CHECK-DAG: %[[BYTES:.*]] = llvm.mlir.constant(16 : i64)
// CHECK-DAG: %[[FIXED:.*]] = llvm.alloca %{{.*}} x f32
// CHECK-DAG: %[[PAIR:.*]] = llvm.alloca %{{.*}} x !llvm.struct<(i32, i64)>
// CHECK: ^bb1:
// CHECK: "llvm.intr.memcpy"(%[[PAIR]], %arg0, %[[BYTES]])
// CHECK: %[[TOP:.*]] = llvm.intr.stacksave
// CHECK: llvm.intr.lifetime.start %[[FIXED]]
// CHECK: llvm.call @use(%[[PAIR]])
// CHECK: llvm.intr.lifetime.end %[[FIXED]]
// CHECK: llvm.intr.stackrestore %[[TOP]]
llvm.func @the_stack_does_not_grow_in_a_loop(%pair: !llvm.ptr, %count: i64) {
  llvm.br ^again
^again:
  llvm.call @scribbles(%pair, %count) : (!llvm.ptr, i64) -> ()
  llvm.br ^again
}

llvm.func @copies(%from: !llvm.ptr {llvm.noalias}, %to: !llvm.ptr {llvm.noalias}) {
  %value = llvm.load %from : !llvm.ptr -> i32
  llvm.store %value, %to : i32, !llvm.ptr
  llvm.call @use(%to) : (!llvm.ptr) -> ()
  llvm.call @anything() : () -> ()
  llvm.return
}

// CHECK-LABEL: @each_copy_has_its_own_scopes
// CHECK: llvm.load %arg0 {alias_scopes = [#[[FROM:[a-z_0-9]*]]], noalias_scopes = [#[[TO:[a-z_0-9]*]]]}
// CHECK: llvm.store {{.*}} {alias_scopes = [#[[TO]]], noalias_scopes = [#[[FROM]]]}
// CHECK: llvm.call @anything() {noalias_scopes = [#[[FROM]]]}
// CHECK-NOT: [#[[FROM]]]
llvm.func @each_copy_has_its_own_scopes(%a: !llvm.ptr, %b: !llvm.ptr) {
  llvm.call @copies(%a, %b) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @copies(%b, %a) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
