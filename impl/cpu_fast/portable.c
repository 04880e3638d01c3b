/* The compiler's own vectors of four floats: SSE2, NEON, or plain code where there are none. */
#include "impl/cpu_fast/kernels.h"

#define KERNEL static
enum { LANES = 4, SPARSE_TILES = 3 };
typedef float vector __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t truths __attribute__((vector_size(16)));

#ifdef __aarch64__
#include <arm_neon.h>

enum { ROWS = 5 };
#define multiply_add(a, b, c) vfmaq_f32(c, a, b)
#else
enum { ROWS = 3 };
#define multiply_add(a, b, c) ((a) * (b) + (c))
#endif

#define wide_splat(value) ((wide_vector){(value), (value)})
#define wide_root(values) ((wide_vector){sqrt((values)[0]), sqrt((values)[1])})
#define load_widened(from) ((wide_vector){(from)[0], (from)[1]})
#define wide_multiply_add(a, b, c) ((a) * (b) + (c))

static inline vector splat(float value) {
  return (vector){value, value, value, value};
}

static inline vector lesser(vector a, vector b) {
  truths first = a < b;
  return (vector)(((truths)a & first) | ((truths)b & ~first));
}

static inline unsigned not_above(vector a, vector b) {
  truths bits = ~(a > b) & (truths){1, 2, 4, 8};
  return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
}

static inline float least(vector values) {
  values = lesser(values, (vector){values[2], values[3], values[0], values[1]});
  return values[0] < values[1] ? values[0] : values[1];
}

static inline float sum_of(vector values) {
  return (values[0] + values[2]) + (values[1] + values[3]);
}

static bool usable(void) {
  return true;
}

#include "impl/cpu_fast/kernel_bodies.h"

const kernel_set som_portable_kernels = {.name = "portable", KERNELS};
