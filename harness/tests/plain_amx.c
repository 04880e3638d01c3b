/* AMX's instructions in plain C, as Intel's manual defines them, under cpu-fast's own kernels. */
#include "harness/tests/plain_amx.h"

#include <math.h>
#include <string.h>

#define KERNEL static
typedef float vector __attribute__((vector_size(64), aligned(64), may_alias));
typedef uint32_t words __attribute__((vector_size(64), aligned(64), may_alias));

static _Thread_local union {
  pair_square pairs;
  float sums[TILE][TILE];
} registers[8];

/* The unit faults unless it has been set up. */
static _Thread_local bool has_begun;

static void begin(void) {
  has_begun = true;
}

static void end(void) {
  has_begun = false;
}

static void square_zero(int to) {
  if (!has_begun)
    __builtin_trap();
  memset(&registers[to], 0, sizeof *registers);
}

static void square_load(int to, const void *from) {
  memcpy(&registers[to], from, sizeof *registers);
}

static void square_store(int from, void *to) {
  memcpy(to, &registers[from], sizeof *registers);
}

static inline float flushed(float value) {
  return fabsf(value) < 0x1p-126F ? 0 : value;
}

static void unpack(int from, int half, float values[TILE][TILE]) {
  for (int line = 0; line < TILE; line++)
    for (int lane = 0; lane < TILE; lane++) {
      uint32_t word = registers[from].pairs.words[line][lane];
      word = half ? word & 0xffff0000U : word << 16;
      memcpy(&values[line][lane], &word, sizeof word);
      values[line][lane] = flushed(values[line][lane]);
    }
}

static void square_multiply(int to, int left, int right) {
  float lefts[TILE][TILE], rights[TILE][TILE], runs[2][TILE][TILE] = {0};
  for (int half = 0; half < 2; half++) {
    unpack(left, half, lefts);
    unpack(right, half, rights);
    for (int line = 0; line < TILE; line++)
      for (int term = 0; term < TILE; term++)
        for (int lane = 0; lane < TILE; lane++)
          runs[half][line][lane] =
              flushed(runs[half][line][lane] + lefts[line][term] * rights[term][lane]);
  }
  for (int line = 0; line < TILE; line++)
    for (int lane = 0; lane < TILE; lane++) {
      float *sum = &registers[to].sums[line][lane];
      *sum = flushed(*sum + flushed(runs[0][line][lane] + runs[1][line][lane]));
    }
}

static vector load_some(const float *from, int count) {
  vector values = {0};
  memcpy(&values, from, (size_t)count * sizeof *from);
  return values;
}

#define add_square(value, sum) ((sum) + (value) * (value))

static vector lesser(vector a, vector b) {
  for (int lane = 0; lane < TILE; lane++)
    a[lane] = a[lane] < b[lane] ? a[lane] : b[lane];
  return a;
}

static unsigned not_above(vector a, vector b) {
  unsigned bits = 0;
  for (int lane = 0; lane < TILE; lane++)
    bits |= (unsigned)!(a[lane] > b[lane]) << lane;
  return bits;
}

static vector root(vector values) {
  for (int lane = 0; lane < TILE; lane++)
    values[lane] = sqrtf(values[lane]);
  return values;
}

static float sum_of(vector values) {
  for (int span = TILE / 2; span > 0; span /= 2)
    for (int lane = 0; lane < span; lane++)
      values[lane] += values[lane + span];
  return values[0];
}

static void transpose(pair_square *square) {
  const pair_square before = *square;
  for (int line = 0; line < TILE; line++)
    for (int lane = 0; lane < TILE; lane++)
      square->words[line][lane] = before.words[lane][line];
}

#include "impl/cpu_fast/amx_bodies.h"

static bool acquire(void) {
  return true;
}

const amx_kernels plain_amx = {.acquire = acquire, .begin = begin, .end = end, AMX_KERNELS};
