// RUN: terrace opt %s --mem2reg | FileCheck %s

// No value of `llvm` can stand for this slot.
// CHECK: llvm.alloca
llvm.func @f(%count: i32) -> i16 {
  %slot = llvm.alloca %count x index : (i32) -> !llvm.ptr
  %0 = llvm.load %slot : !llvm.ptr -> i16
  llvm.return %0 : i16
}
