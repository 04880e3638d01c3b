/* From the dataset keys of a cell's settings to the matrix that it trains on. */
#ifndef HARNESS_DATA_DATASET_H
#define HARNESS_DATA_DATASET_H

#include "harness/data/preparation.h"
#include "harness/results/cell.h"

typedef struct {
  int64_t rows, dims;           /* when the settings name none */
  int64_t most_rows, most_dims; /* a generator can go beyond its usual size */
  bool real;
  bool lacks_real_file; /* a stand-in for a file that the user could supply */
} dataset_shape;

/* The key for a command's operand: "name" if it is in the catalogue and no file, or else "file". */
const char *dataset_key_for(const char *operand);

/* Reads a file once and keeps it; generates nothing. */
bool dataset_inspect(const json_t *settings, dataset_shape *shape, GError **error);

typedef struct {
  matrix *matrix;
  cell_data about; /* its form is dense, until a run says otherwise */
  /* Borrowed from the matrix that was read; each may be NULL. */
  char **names;
  const int64_t *input_rows;
  char **labels; /* a text for each row, from the column that the `label` key names */
  preparation prepared;
  bool borrowed;  /* `matrix` is the one that was read */
  matrix *source; /* what is left of that one, if this dataset alone has it */
} dataset;

/* What the settings will give, without its checksum, if it is generated and dense. Otherwise false.
 */
bool dataset_foresee(const json_t *settings, cell_data *about);

/* `settings` are complete: they have `rows`, `dims` and `scale`. */
dataset *dataset_load(const json_t *settings, GError **error);
/* For a command's only dataset, where no result is stored. It has no checksum, and the values as
 * they were read are not kept beside any that are cut or scaled. */
dataset *dataset_load_unsummed(const json_t *settings, GError **error);
/* All the rows of a dataset of the catalogue, with the columns that the keys select. */
matrix *dataset_unscaled(const json_t *keys, GError **error);
void dataset_free(dataset *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataset, dataset_free)

#endif
