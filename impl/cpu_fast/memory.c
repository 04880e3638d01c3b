/* The memory of one run. Each buffer starts with the address of the one taken before it, so there
 * can be any number of them. */
#include "impl/core/support.h"
#include "impl/cpu_fast/engine.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

struct cpu_buffer {
  cpu_buffer *earlier;
};

bool cpu_take(cpu_fast *self, void *pointer, int64_t count, size_t size, som_error *error) {
  self = self->whole ? self->whole : self;
  int64_t bytes = som_max(count, 1) * (int64_t)size;
  int64_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : (int64_t)sizeof(tile_line);
  cpu_buffer *buffer = som_allocate((int64_t)sizeof *buffer + bytes + alignment, 1, error);
  if (!buffer)
    return false;
  buffer->earlier = self->last_buffer;
  self->last_buffer = buffer;
  char *memory = (char *)(buffer + 1);
  memory += -(uintptr_t)memory & (uintptr_t)(alignment - 1);
  if (alignment == HUGE_PAGE)
    madvise(memory, (size_t)bytes, MADV_HUGEPAGE);
  memcpy(pointer, &memory, sizeof memory);
  return true;
}

void cpu_give_back(cpu_fast *self) {
  while (self->last_buffer) {
    cpu_buffer *buffer = self->last_buffer;
    self->last_buffer = buffer->earlier;
    free(buffer);
  }
}
