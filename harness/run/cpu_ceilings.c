#include "harness/run/cpu_ceilings.h"

#include "harness/base/memory.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <omp.h>
#include <time.h>

/* The memory is far beyond any cache. Twelve sums keep two units of latency 4 or 5 busy. */
enum { PIECE_FLOATS = 1 << 18, PIECES = 768, SUMS = 12, ROUNDS = 1 << 18, TASKS_A_THREAD = 16 };
enum { TRIES = 5 };

typedef struct {
  int lanes;
  float (*multiply)(float start), (*read)(const float *piece);
} kernels;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define KERNELS(name, features, vector, prefix)                                                    \
  __attribute__((target(features))) static float multiply_##name(float start) {                    \
    vector sums[SUMS], half = prefix##_set1_ps(0.5F), total = prefix##_setzero_ps();               \
    for (int sum = 0; sum < SUMS; sum++)                                                           \
      sums[sum] = prefix##_set1_ps(start + (float)sum);                                            \
    for (int round = 0; round < ROUNDS; round++) {                                                 \
      _Pragma("GCC unroll 12") for (int sum = 0; sum < SUMS; sum++) sums[sum] =                    \
          prefix##_fmadd_ps(sums[sum], half, half);                                                \
    }                                                                                              \
    _Pragma("GCC unroll 12") for (int sum = 0; sum < SUMS; sum++) total += sums[sum];              \
    return total[0];                                                                               \
  }                                                                                                \
  /* Four streams, since one core's prefetcher follows a single one too slowly. */                 \
  __attribute__((target(features))) static float read_##name(const float *piece) {                 \
    const int64_t lanes = sizeof(vector) / sizeof(float), part = PIECE_FLOATS / 4;                 \
    vector total = prefix##_setzero_ps();                                                          \
    for (const float *at = piece; at < piece + part; at += lanes)                                  \
      total += (prefix##_loadu_ps(at) + prefix##_loadu_ps(at + part)) +                            \
               (prefix##_loadu_ps(at + 2 * part) + prefix##_loadu_ps(at + 3 * part));              \
    return total[0];                                                                               \
  }                                                                                                \
  static const kernels name = {sizeof(vector) / sizeof(float), multiply_##name, read_##name};
/* NOLINTEND(bugprone-macro-parentheses) */

KERNELS(with_avx512, "avx512f", __m512, _mm512)
KERNELS(with_avx2, "avx2,fma", __m256, _mm256)

/* Results go here, so that the compiler must compute them. */
static volatile float sink;

/* By this clock, time that other programs take from a thread does not lower its rate. */
static double thread_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* These two give the mean rate of a thread, with one for every usable core. */
static double operations_a_second(const kernels *with, int threads) {
  double tasks = 0, seconds = 0;
  float total = 0;
#pragma omp parallel num_threads(threads) reduction(+ : tasks, seconds, total)
  {
    double start = thread_seconds();
    for (int task = 0; task < TASKS_A_THREAD; task++)
      total += with->multiply((float)task);
    seconds = thread_seconds() - start;
    tasks = TASKS_A_THREAD;
  }
  sink = total;
  return 2.0 * with->lanes * SUMS * ROUNDS * tasks / seconds;
}

static double bytes_a_second(const kernels *with, const float *values, int threads) {
  double seconds = 0;
  float total = 0;
#pragma omp parallel num_threads(threads) reduction(+ : seconds, total)
  {
    double start = thread_seconds();
#pragma omp for schedule(static) nowait
    for (int64_t piece = 0; piece < PIECES; piece++)
      total += with->read(values + piece * PIECE_FLOATS);
    seconds = thread_seconds() - start;
  }
  sink = total;
  return (double)sizeof(float) * PIECES * PIECE_FLOATS / seconds;
}

bool cpu_ceilings_measure(cpu_ceilings_record *ceilings, GError **error) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
    return fail(error, "this CPU lacks AVX2 or FMA");
  const kernels *with = __builtin_cpu_supports("avx512f") ? &with_avx512 : &with_avx2;
  int threads = (int)ceil(ceilings->cores);
  size_t bytes = sizeof(float) * PIECES * PIECE_FLOATS;
  if (!memory_fits((double)bytes, error, "the array to read"))
    return false;
  g_autofree float *values = g_try_malloc(bytes);
  if (!values)
    return fail(error, "there is no memory for the array to read");
    /* By the threads that will read them, so that each piece lies near its core. */
#pragma omp parallel for schedule(static) num_threads(threads)
  for (int64_t piece = 0; piece < PIECES; piece++)
    memset(values + piece * PIECE_FLOATS, 0x3c, sizeof(float) * PIECE_FLOATS);
  double bytes_rate = 0, operations_rate = 0;
  for (int attempt = 0; attempt < TRIES; attempt++) {
    bytes_rate = fmax(bytes_rate, bytes_a_second(with, values, threads));
    operations_rate = fmax(operations_rate, operations_a_second(with, threads));
  }
  ceilings->bytes_a_second = bytes_rate * ceilings->cores;
  ceilings->flops_a_second = operations_rate * ceilings->cores;
  return true;
}
#else
bool cpu_ceilings_measure(cpu_ceilings_record *ceilings, GError **error) {
  (void)ceilings;
  return fail(error, "that needs an x86-64 CPU");
}
#endif
