#include "impl/cpu_fast/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL static __attribute__((target("avx512f,avx512vl,avx512dq,avx512bw,fma")))
enum { LANES = 16, ROWS = 10, SPARSE_TILES = 8 };
typedef __m512_u vector;

#define splat _mm512_set1_ps
#define multiply_add _mm512_fmadd_ps
#define wide_splat _mm512_set1_pd
#define wide_multiply_add _mm512_fmadd_pd
#define wide_root _mm512_sqrt_pd
#define load_widened(from) _mm512_cvtps_pd(_mm256_loadu_ps(from))
#define lesser _mm512_min_ps
#define least _mm512_reduce_min_ps
#define sum_of _mm512_reduce_add_ps
#define not_above(a, b) (unsigned)_mm512_cmp_ps_mask(a, b, _CMP_NGT_UQ)

static bool usable(void) {
  return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw");
}

#include "impl/cpu_fast/kernel_bodies.h"

const kernel_set som_avx512_kernels = {.name = "avx512", KERNELS};
#endif
