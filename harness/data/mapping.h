/* A file that is read in place, through a mapping. Its pages are the kernel's to drop and to share
 * with a worker, so it may be larger than the memory.
 *
 * Another program can change such a file at any time. So whoever has worked something out from it
 * asks mapping_is_intact before that counts. A read past the end of a file that was cut short ends
 * this program, with a message. */
#ifndef HARNESS_DATA_MAPPING_H
#define HARNESS_DATA_MAPPING_H

#include "harness/base/base.h"

#include <sys/stat.h>

typedef struct mapping mapping;
struct mapping {
  char *path; /* absolute, and through no link */
  const char *bytes;
  size_t length;
  bool is_scratch; /* this program wrote it, and may remove it while it is mapped */

  int descriptor;
  struct stat seen;
  char *last_words;
  mapping *_Atomic next;
};

/* NULL if that is no regular file, or cannot be mapped. */
mapping *mapping_open(const char *path);
/* A scratch file that is still to be written up to `length`. mapping_settle follows that. */
mapping *mapping_open_scratch(const char *path, size_t length);
void mapping_settle(mapping *self);

mapping *mapping_ref(mapping *self);
void mapping_unref(mapping *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mapping, mapping_unref)

/* Whether it has the size and the time of change that it had, and its path leads to no other. */
bool mapping_is_intact(const mapping *self, GError **error);

/* Takes the whole pages between the two out of this process's resident set. Those of a file come
 * back when they are read, and any others are then zeros. */
void release_pages(const void *start, const void *end);

#endif
