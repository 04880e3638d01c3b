/* Allocations on the card, and copies in the engine's stream. */
#include "impl/core/support.h"
#include "impl/cuda_fast/engine.h"

#include <string.h>

void fast_take(fast_memory *memory, void *pointer, int64_t count, int64_t size) {
  int64_t bytes = som_max(count, 1) * size;
  memory->bytes += bytes;
  if (memory->only_counts) /* a method tells by its pointers which buffers it has */
    memcpy(pointer, &(void *){memory}, sizeof(void *));
  else
    memory->ok = memory->ok && som_cuda_allocate(memory->cuda, pointer, bytes, memory->error);
}

bool fast_copy(cuda_fast *self, void *to, const void *from, int64_t bytes, som_error *error) {
  return som_cuda_check(som_cuda_copy(&self->cuda, to, from, bytes), "copying", error);
}
