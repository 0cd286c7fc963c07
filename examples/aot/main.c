/* Calls code that was compiled ahead of time:
 *   terrace compile model.mlir -o model.o --header model.h && cc main.c model.o -lm */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

enum { ROWS = 301, DEPTH = 256, COLUMNS = 128 };

static float x[ROWS][DEPTH], by_columns[COLUMNS][DEPTH];

int main(void) {
  for (int k = 0; k < DEPTH; k++) {
    for (int i = 0; i < ROWS; i++) x[i][k] = (i + k) % 5 - 2;
    for (int j = 0; j < COLUMNS; j++) by_columns[j][k] = j * k % 7 - 3;
  }
  terrace_memref_2d_f32 input = {*x, *x, 0, {ROWS, DEPTH}, {DEPTH, 1}}, result;
  terrace_memref_2d_f32 weights = {*by_columns, *by_columns, 0, {DEPTH, COLUMNS}, {1, DEPTH}};
  _mlir_ciface_layer(&result, &input, &weights);
  assert(!terrace_last_error() && result.sizes[0] == ROWS);
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) {
      float sum = 0;
      for (int k = 0; k < DEPTH; k++) sum += x[i][k] * by_columns[j][k];
      assert(result.aligned[i * COLUMNS + j] == fabsf(sum));
    }
  free(result.allocated);

  /* Each tensor that comes back is the caller's own. */
  int8_t pair[] = {1, 2};
  terrace_both_results both;
  _mlir_ciface_both(&both, &(terrace_memref_1d_i8){pair, pair, 0, {2}, {1}});
  assert(both.result0.aligned[1] == 2 && both.result1.aligned[1] == 9 && both.result2);
  free(both.result0.allocated);
  free(both.result1.allocated);

  /* A failure is read back, and the program goes on. */
  input.sizes[1] = 255;
  _mlir_ciface_layer(&result, &input, &weights);
  assert(!result.allocated && strstr(terrace_last_error(), "input 0 of @layer has the wrong size, 255, in dimension 1"));
  _mlir_ciface_layer(&result, NULL, &weights);
  assert(strstr(terrace_last_error(), "is a null pointer"));
  _mlir_ciface_divide(1, 0);
  assert(strstr(terrace_last_error(), "model.mlir:14:3: error: the divisor is zero"));
  puts(terrace_last_error());
  assert(_mlir_ciface_divide(84, 2) == 42 && !terrace_last_error());
}
