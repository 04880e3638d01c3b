#include "harness/data/mapping.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#define ADVICE "; leave it as it is until the command ends, or give the command a copy"

/* A signal handler walks this, so each change to it is a single store. */
static mapping *_Atomic mappings;
static struct sigaction usual_action;

/* Several threads may meet the file's end at once. The guards clean up when this program is gone.
 */
static void explain_bus_error(int number, siginfo_t *fault, void *context) {
  (void)context;
  static atomic_flag said = ATOMIC_FLAG_INIT;
  for (const mapping *one = mappings; one; one = one->next) {
    if ((uintptr_t)fault->si_addr - (uintptr_t)one->bytes >= one->length)
      continue;
    while (atomic_flag_test_and_set(&said))
      pause();
    (void)!write(STDERR_FILENO, one->last_words, strlen(one->last_words));
    _exit(EXIT_FAILED);
  }
  sigaction(number, &usual_action, NULL);
  raise(number);
}

static void watch(mapping *self) {
  self->last_words = g_strdup_printf(
      "\n%s: the file was cut short while it was in use, or its disk failed" ADVICE "\n",
      self->path);
  if (!mappings)
    sigaction(SIGBUS,
              &(struct sigaction){.sa_sigaction = explain_bus_error, .sa_flags = SA_SIGINFO},
              &usual_action);
  self->next = mappings;
  mappings = self;
}

static void clear(gpointer pointer) {
  mapping *self = pointer;
  if (self->bytes) {
    mapping *_Atomic *link = &mappings;
    while (*link != self)
      link = &(*link)->next;
    *link = self->next;
    if (!mappings)
      sigaction(SIGBUS, &usual_action, NULL);
    munmap((void *)self->bytes, self->length);
  }
  if (self->descriptor >= 0)
    close(self->descriptor);
  free(self->path);
  g_free(self->last_words);
}

mapping *mapping_ref(mapping *self) {
  return g_rc_box_acquire(self);
}

void mapping_unref(mapping *self) {
  g_rc_box_release_full(self, clear);
}

/* `length` is 0 for a file that is whole. */
static mapping *map_file(const char *path, size_t length) {
  g_autoptr(mapping) self = g_rc_box_new0(mapping);
  self->path = realpath(path, NULL);
  self->descriptor = self->path ? open(self->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
  if (self->descriptor < 0 || fstat(self->descriptor, &self->seen) != 0 ||
      !S_ISREG(self->seen.st_mode))
    return NULL;
  self->is_scratch = length > 0;
  self->length = length ? length : (size_t)self->seen.st_size;
  void *bytes = mmap(NULL, self->length, PROT_READ, MAP_SHARED, self->descriptor, 0);
  if (bytes == MAP_FAILED)
    return NULL;
  self->bytes = bytes;
  watch(self);
  return g_steal_pointer(&self);
}

mapping *mapping_open(const char *path) {
  return map_file(path, 0);
}

mapping *mapping_open_scratch(const char *path, size_t length) {
  return map_file(path, length);
}

void mapping_settle(mapping *self) {
  fstat(self->descriptor, &self->seen);
}

bool mapping_is_intact(const mapping *self, GError **error) {
  const struct stat *seen = &self->seen;
  struct stat now;
  if (fstat(self->descriptor, &now) != 0 || now.st_size != seen->st_size ||
      now.st_mtim.tv_sec != seen->st_mtim.tv_sec || now.st_mtim.tv_nsec != seen->st_mtim.tv_nsec)
    return fail(error, "%s: the file changed while it was in use%s", self->path,
                self->is_scratch ? "; a worker may only read it" : ADVICE);
  return self->is_scratch ||
         (stat(self->path, &now) == 0 && now.st_dev == seen->st_dev &&
          now.st_ino == seen->st_ino) ||
         fail(error, "%s: the file was moved or replaced while it was in use" ADVICE, self->path);
}

void release_pages(const void *start, const void *end) {
  uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  const char *first = (const char *)start + -(uintptr_t)start % page;
  const char *last = (const char *)end - (uintptr_t)end % page;
  if (first < last)
    madvise((void *)first, (size_t)(last - first), MADV_DONTNEED);
}
