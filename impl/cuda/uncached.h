/* A copy into memory that only the card will read. Ordinary stores would first fetch each line that
 * they overwrite, from wherever the card's last read left it. */
#ifndef SOM_CUDA_UNCACHED_H
#define SOM_CUDA_UNCACHED_H

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* `to` starts a cache line. A later atomic store is ordered after the bytes. */
static inline void som_copy_uncached(char *to, const char *from, size_t bytes) {
  size_t done = 0;
#ifdef __SSE2__
  enum { LINE = 64, PAGE = 4096 };
  for (; done + LINE <= bytes; done += LINE) {
    /* The CPU's own prefetching stops at the end of a page. */
    if (done + PAGE < bytes)
      _mm_prefetch(from + done + PAGE, _MM_HINT_T1);
    for (size_t at = done; at < done + LINE; at += sizeof(__m128i))
      _mm_stream_si128((__m128i *)(to + at), _mm_loadu_si128((const __m128i *)(from + at)));
  }
  _mm_sfence();
#endif
  memcpy(to + done, from + done, bytes - done);
}

#endif
