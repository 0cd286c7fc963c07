// RUN: terrace opt %s -split-input-file -verify-diagnostics=lines | FileCheck %s
// RUN: not terrace opt %s -split-input-file -verify-diagnostics 2>&1 | FileCheck %s --check-prefix=WORDS

func.func @in_our_words() {
  // expected-error-re @below {{'func.call' {{.*}}nowhere}}
  call @nowhere() : () -> ()
  return
}

// -----

// WORDS-NOT: nowhere
// WORDS: :[[@LINE+3]]:{{.*}} error: unexpected error:
// WORDS: :[[@LINE+2]]:{{.*}} error: the expected error did not come
func.func @in_other_words(%x: i32) -> f32 {
  return %x : i32 // expected-error {{words that we never use}}
}

// -----

// CHECK: func @valid
func.func @valid() {
  return
}
