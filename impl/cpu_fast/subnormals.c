/* Far nodes' factors multiply into subnormal numbers, which x86 takes a hundred times as long over,
 * and which are too small to count. */
#include "impl/cpu_fast/engine.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

bool cpu_flush_subnormals(bool on) {
#ifdef __x86_64__
  bool was_on = _MM_GET_FLUSH_ZERO_MODE() == _MM_FLUSH_ZERO_ON;
  _MM_SET_FLUSH_ZERO_MODE(on ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
  return was_on;
#else
  return on;
#endif
}
