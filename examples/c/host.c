/* Compiles a program and calls it: cc host.c $(pkg-config --cflags --libs terrace) */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <terrace.h>

static const char source[] =
    "func.func @main(%x: tensor<2x?xf32>, %is_wanted: i1) -> tensor<2x?xf32> {\n"
    "  cf.assert %is_wanted, \"nobody wants it\"\n"
    "  %square = stablehlo.multiply %x, %x : tensor<2x?xf32>\n"
    "  return %square : tensor<2x?xf32>\n"
    "}\n";

static void check(terrace_error *error) {
  if (!error) return;
  fprintf(stderr, "%s\n", terrace_error_message(error));
  exit(1);
}

static void expect_error(terrace_error *error, const char *words) {
  assert(error && strstr(terrace_error_message(error), words));
  terrace_error_free(error);
}

int main(void) {
  terrace_module *module;
  terrace_program *program;
  check(terrace_module_read("square.mlir", source, strlen(source), &module));
  check(terrace_module_run_passes(module, "canonicalize,cse"));
  check(terrace_module_compile(module, (const char *[]){"threads", "2", NULL}, &program));
  terrace_module_free(module);

  /* The matrix is stored by columns. */
  float x[] = {1, 4, 2, 5, 3, 6};
  bool is_wanted = true;
  terrace_array inputs[] = {
      {.element = TERRACE_F32, .rank = 2, .shape = (size_t[]){2, 3}, .data = x, .strides = (int64_t[]){4, 8}},
      {.element = TERRACE_BOOL, .data = &is_wanted},
  };
  terrace_results *results;
  check(terrace_program_call(program, inputs, 2, &results));
  const terrace_array *square = terrace_results_get(results, 0);
  assert(square->shape[1] == 3 && !memcmp(square->data, (float[]){1, 4, 9, 16, 25, 36}, sizeof x));
  printf("the last square is %g\n", ((const float *)square->data)[5]);
  terrace_results_free(results);

  /* Whatever goes wrong, the host goes on. */
  expect_error(terrace_program_call(program, inputs, 1, &results), "takes 2 inputs");
  expect_error(terrace_program_call(NULL, inputs, 2, &results), "the program is a null pointer");
  is_wanted = false;
  expect_error(terrace_program_call(program, inputs, 2, &results), "square.mlir:2:3: error: nobody wants it");
  inputs[0].element = TERRACE_I32;
  expect_error(terrace_program_call(program, inputs, 2, &results), "the element types differ");
  inputs[0].data = NULL;
  expect_error(terrace_program_call(program, inputs, 2, &results), "its data is a null pointer");
  assert(!results);
  terrace_program_free(program);
}
