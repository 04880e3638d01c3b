#include "impl/mpi/mapped.h"

#include "impl/core/allowance.h"
#include "impl/core/data.h"
#include "impl/core/random.h"
#include "impl/core/support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SAMPLES = 64, SAMPLE_WORDS = 512 };

static const struct som_file *file_at(const som_files *files, int index) {
  const struct som_file *all[SOM_MOST_DATA_FILES] = {&files->values, &files->row_starts,
                                                     &files->columns};
  return all[index];
}

/* The descriptor, or -1. */
static int open_file(const char *path, struct stat *status, som_error *error) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file >= 0 && fstat(file, status) == 0)
    return file;
  som_fail(error, "%s: %s", path, strerror(errno));
  if (file >= 0)
    close(file);
  return -1;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
  return som_random_next(&(som_random){hash ^ word});
}

static bool hash_file(const char *path, uint64_t *hash, som_error *error) {
  struct stat status;
  int file = open_file(path, &status, error);
  if (file < 0)
    return false;
  *hash = mix(mix(0, (uint64_t)status.st_size), (uint64_t)status.st_mtime);
  bool ok = true;
  for (int sample = 0; ok && sample < SAMPLES; sample++) {
    uint64_t words[SAMPLE_WORDS] = {0};
    ok = pread(file, words, sizeof words, status.st_size / SAMPLES * sample) >= 0 ||
         som_fail(error, "%s: %s", path, strerror(errno));
    for (int word = 0; word < SAMPLE_WORDS; word++)
      *hash = mix(*hash, words[word]);
  }
  close(file);
  return ok;
}

bool som_print_files(const som_files *files, som_files_print *print, som_error *error) {
  *print = (som_files_print){0};
  bool ok = true;
  for (int index = 0; ok && index < SOM_MOST_DATA_FILES && *file_at(files, index)->path; index++)
    ok = hash_file(file_at(files, index)->path, &print->hashes[index], error);
  return ok;
}

bool som_files_match(const som_files *files, const som_files_print *print, som_error *error) {
  som_files_print own;
  if (!som_print_files(files, &own, error))
    return false;
  for (int index = 0; index < SOM_MOST_DATA_FILES; index++)
    if (own.hashes[index] != print->hashes[index])
      return som_fail(error, "%s differs from the first rank's in size, date or contents",
                      file_at(files, index)->path);
  return true;
}

/* Items `first` to `first + count` of the file's array, or NULL. A mapping starts on a page. */
static const void *map_items(som_mapped_rows *self, const struct som_file *array, int64_t first,
                             int64_t count, int64_t size, som_error *error) {
  struct stat status;
  int file = open_file(array->path, &status, error);
  if (file < 0)
    return NULL;
  int64_t items = (status.st_size - array->offset) / size;
  if (first < 0 || count < 0 || count > items - first) {
    close(file);
    som_fail(error, "%s does not hold this rank's rows", array->path);
    return NULL;
  }
  int64_t start = array->offset + first * size, lead = start % sysconf(_SC_PAGESIZE);
  size_t bytes = (size_t)som_max(lead + count * size, 1);
  int read_now = (double)bytes <= som_memory_left() ? MAP_POPULATE : 0;
  char *mapping = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE | read_now, file, start - lead);
  if (mapping == MAP_FAILED)
    som_fail(error, "%s: %s", array->path, strerror(errno));
  close(file);
  if (mapping == MAP_FAILED)
    return NULL;
  self->mappings[self->mapping_count].start = mapping;
  self->mappings[self->mapping_count++].bytes = bytes;
  return mapping + lead;
}

/* Only these rows' entries are mapped, so their starts are counted again from the first of them. */
static bool map_sparse(som_mapped_rows *self, const som_files *files, som_row_range range,
                       som_error *error) {
  const int64_t *starts =
      map_items(self, &files->row_starts, range.first, range.rows + 1, sizeof *starts, error);
  self->row_starts = starts ? som_allocate(range.rows + 1, sizeof *starts, error) : NULL;
  if (!self->row_starts)
    return false;
  for (int64_t row = 0; row <= range.rows; row++)
    self->row_starts[row] = starts[row] - *starts;
  som_data *data = &self->data;
  int64_t entries = self->row_starts[range.rows];
  data->row_starts = self->row_starts;
  data->columns = map_items(self, &files->columns, *starts, entries, sizeof(int32_t), error);
  if (data->columns)
    data->values = map_items(self, &files->values, *starts, entries, sizeof(float), error);
  return data->values != NULL;
}

static bool expand(som_mapped_rows *self, som_error *error) {
  som_data sparse = self->data;
  self->expanded = som_allocate(sparse.rows * sparse.dims, sizeof(float), error);
  for (int64_t row = 0; self->expanded && row < sparse.rows; row++)
    som_data_expand(&sparse, row, self->expanded + row * sparse.dims);
  self->data = (som_data){.rows = sparse.rows, .dims = sparse.dims, .values = self->expanded};
  return self->expanded != NULL;
}

bool som_mapped_rows_open(som_mapped_rows *self, const som_files *files, som_row_range range,
                          bool keeps_sparse, som_error *error) {
  self->data = (som_data){.rows = range.rows, .dims = range.dims};
  if (*files->row_starts.path)
    return map_sparse(self, files, range, error) && (keeps_sparse || expand(self, error));
  self->data.values = map_items(self, &files->values, range.first * range.dims,
                                range.rows * range.dims, sizeof(float), error);
  return self->data.values != NULL;
}

void som_mapped_rows_close(som_mapped_rows *self) {
  for (int index = 0; index < self->mapping_count; index++)
    munmap(self->mappings[index].start, self->mappings[index].bytes);
  free(self->row_starts);
  free(self->expanded);
  *self = (som_mapped_rows){0};
}
