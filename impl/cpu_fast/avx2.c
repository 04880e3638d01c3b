#include "impl/cpu_fast/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL static __attribute__((target("avx2,fma")))
enum { LANES = 8, ROWS = 6, SPARSE_TILES = 7 };
typedef __m256_u vector;

#define splat _mm256_set1_ps
#define multiply_add _mm256_fmadd_ps
#define wide_splat _mm256_set1_pd
#define wide_multiply_add _mm256_fmadd_pd
#define wide_root _mm256_sqrt_pd
#define load_widened(from) _mm256_cvtps_pd(_mm_loadu_ps(from))
#define lesser _mm256_min_ps
#define not_above(a, b) (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_NGT_UQ))

KERNEL inline float least(vector values) {
  __m128 half = _mm_min_ps(_mm256_castps256_ps128(values), _mm256_extractf128_ps(values, 1));
  half = _mm_min_ps(half, _mm_movehl_ps(half, half));
  return half[0] < half[1] ? half[0] : half[1];
}

KERNEL inline float sum_of(vector values) {
  __m128 half = _mm256_castps256_ps128(values) + _mm256_extractf128_ps(values, 1);
  half += _mm_movehl_ps(half, half);
  return half[0] + half[1];
}

static bool usable(void) {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

#include "impl/cpu_fast/kernel_bodies.h"

const kernel_set som_avx2_kernels = {.name = "avx2", KERNELS};
#endif
