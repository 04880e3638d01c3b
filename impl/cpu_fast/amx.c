/* AMX itself: the instructions, and Linux's permission to use them. */
#include "impl/cpu_fast/amx_kernels.h"

#include <stddef.h>

#if defined(__x86_64__) && defined(__linux__) && __has_include(<amxbf16intrin.h>) && !defined(SOM_WITHOUT_AMX)
#include <cpuid.h>
#include <immintrin.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KERNEL                                                                                     \
  static __attribute__((target("avx512f,avx512vl,avx512dq,avx512bw,fma,amx-tile,amx-bf16")))
typedef float vector __attribute__((vector_size(64), may_alias));
typedef uint32_t words __attribute__((vector_size(64), may_alias));

/* GCC's intrinsics do not tell the optimizer which memory they read. */
#define square_zero(to) __asm__ volatile("tilezero %%tmm" #to ::)
#define square_load(to, from)                                                                      \
  __asm__ volatile("tileloadd (%0,%1,1), %%tmm" #to                                                \
                   :                                                                               \
                   : "r"(from), "r"(sizeof(tile_line))                                             \
                   : "memory")
#define square_store(from, to)                                                                     \
  __asm__ volatile("tilestored %%tmm" #from ", (%0,%1,1)" ::"r"(to), "r"(sizeof(tile_line))        \
                   : "memory")
#define square_multiply(to, left, right)                                                           \
  __asm__ volatile("tdpbf16ps %%tmm" #right ", %%tmm" #left ", %%tmm" #to ::)

#define load_some(from, count) _mm512_maskz_loadu_ps((__mmask16)((1U << (count)) - 1), from)
#define add_square(value, sum) _mm512_fmadd_ps(value, value, sum)
#define lesser _mm512_min_ps
#define not_above(a, b) (unsigned)_mm512_cmp_ps_mask(a, b, _CMP_NGT_UQ)
#define root _mm512_sqrt_ps
#define sum_of _mm512_reduce_add_ps

/* Four perfect shuffles of sixteen lines transpose them. */
KERNEL inline void transpose(pair_square *square) {
  const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(TILE / 2));
  __m512i lines[2][TILE];
#pragma GCC unroll 16
  for (int line = 0; line < TILE; line++)
    lines[0][line] = _mm512_load_si512(square->words[line]);
#pragma GCC unroll 4
  for (int round = 0; round < 4; round++) {
    const __m512i *from = lines[round % 2];
#pragma GCC unroll 16
    for (int line = 0; line < TILE; line++)
      lines[!(round % 2)][line] = _mm512_permutex2var_epi32(from[line / 2], line % 2 ? high : low,
                                                            from[line / 2 + TILE / 2]);
  }
#pragma GCC unroll 16
  for (int line = 0; line < TILE; line++)
    _mm512_store_si512(square->words[line], lines[0][line]);
}

#include "impl/cpu_fast/amx_bodies.h"

static bool acquire(void) {
  enum { REQUEST_PERMISSION = 0x1023, TILE_DATA = 18 }; /* older headers lack their names */
  return syscall(SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) == 0;
}

KERNEL void begin(void) {
  static const struct {
    _Alignas(64) uint8_t palette;
    uint8_t reserved[15];
    uint16_t bytes[16];
    uint8_t lines[16];
  } shapes = {.palette = 1,
              .bytes = {64, 64, 64, 64, 64, 64, 64, 64},
              .lines = {16, 16, 16, 16, 16, 16, 16, 16}};
  __asm__ volatile("ldtilecfg %0" ::"m"(shapes));
}

KERNEL void end(void) {
  __asm__ volatile("tilerelease" ::);
}

const amx_kernels *amx_of_this_cpu(void) {
  static const amx_kernels kernels = {.acquire = acquire, .begin = begin, .end = end, AMX_KERNELS};
  enum { BF16_AND_TILES = 1 << 22 | 1 << 24 };
  unsigned unused = 0, features = 0;
  __get_cpuid_count(7, 0, &unused, &unused, &unused, &features);
  return (features & BF16_AND_TILES) == BF16_AND_TILES ? &kernels : NULL;
}
#else
const amx_kernels *amx_of_this_cpu(void) {
  return NULL;
}
#endif
