/* Deals the rows out to the ranks and their engines, and collects the rows' BMUs. */
#include "impl/mpi/team.h"

#include "impl/core/data.h"
#include "impl/core/support.h"

#include <limits.h>
#include <stdlib.h>

static int64_t first_row_of(const som_team *team, int64_t rank) {
  return som_team_first_row(team, rank * team->gpus);
}

static int64_t rows_of(const som_team *team, int64_t rank) {
  return first_row_of(team, rank + 1) - first_row_of(team, rank);
}

/* Each rank's number of rows, then each rank's first row. */
static int *row_layout(const som_team *team, som_error *error) {
  int *layout = som_allocate(2 * (int64_t)team->ranks, sizeof *layout, error);
  for (int64_t rank = 0; layout && rank < team->ranks; rank++) {
    layout[rank] = (int)rows_of(team, rank);
    layout[team->ranks + rank] = (int)first_row_of(team, rank);
  }
  return layout;
}

/* `layout` counts items of `width` values of `type`, so a shard may hold over 2^31 values. The
 * first rank's share stays where it is, in `all`; another rank's goes to a new `*received`. */
static bool scatter(const som_team *team, const int *layout, const void *all, int64_t width,
                    MPI_Datatype type, void **received, som_error *error) {
  int bytes = 0;
  MPI_Type_size(type, &bytes);
  if (team->rank > 0)
    *received = som_allocate(layout[team->rank] * width, (size_t)bytes, error);
  if (!som_ranks_agree(team->rank == 0 || *received, error))
    return false;
  MPI_Datatype item;
  MPI_Type_contiguous((int)width, type, &item);
  MPI_Type_commit(&item);
  MPI_Scatterv(all, layout, layout + team->ranks, item, team->rank ? *received : MPI_IN_PLACE,
               layout[team->rank], item, 0, MPI_COMM_WORLD);
  MPI_Type_free(&item);
  return true;
}

/* Turns `layout` from rows into entries. Every rank gets every row's start, a word a row, and
 * then counts its own from its first entry. */
static bool scatter_sparse(som_team *team, int *layout, som_data *own, som_error *error) {
  int64_t rows = team->problem.rows, first = layout[team->ranks + team->rank];
  int64_t *starts = team->received_starts = som_allocate(rows + 1, sizeof *starts, error);
  if (!som_ranks_agree(starts != NULL, error) || !starts)
    return false;
  for (int64_t row = 0; own->row_starts && row <= rows; row++)
    starts[row] = own->row_starts[row];
  MPI_Bcast(starts + 1, (int)rows, MPI_INT64_T, 0, MPI_COMM_WORLD);
  if (starts[rows] > INT_MAX)
    return som_unsupported(error, "MPI scatters sparse entries by 31-bit counts, and this data has "
                                  "more; use `shards: mapped`");
  for (int *count = layout, *start = layout + team->ranks; count < layout + team->ranks;
       count++, start++) {
    *count = (int)(starts[*start + *count] - starts[*start]);
    *start = (int)starts[*start];
  }
  for (int64_t row = rows; row >= first; row--)
    starts[row] -= starts[first];
  own->row_starts = starts + first;
  return scatter(team, layout, own->columns, 1, MPI_INT32_T, &team->received_columns, error) &&
         scatter(team, layout, own->values, 1, MPI_FLOAT, &team->received_values, error);
}

/* `own` comes with the first rank's data, and leaves with this rank's rows at its start. */
static bool scatter_rows(som_team *team, som_data *own, som_error *error) {
  int sparse = own->row_starts != NULL, *layout = row_layout(team, error);
  MPI_Bcast(&sparse, 1, MPI_INT, 0, MPI_COMM_WORLD);
  bool ok = som_ranks_agree(layout != NULL, error) && layout &&
            (sparse ? scatter_sparse(team, layout, own, error)
                    : scatter(team, layout, own->values, own->dims, MPI_FLOAT,
                              &team->received_values, error));
  free(layout);
  if (team->rank > 0) {
    own->values = team->received_values;
    own->columns = team->received_columns;
  }
  return ok;
}

bool som_team_map_shards(som_team *team, const som_files *files, bool keeps_sparse,
                         som_error *error) {
  struct {
    som_files files;
    som_files_print print;
    bool keeps_sparse;
  } first = {.keeps_sparse = keeps_sparse};
  if (files)
    first.files = *files;
  if (!som_ranks_agree(!files || som_print_files(files, &first.print, error), error))
    return false;
  MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, MPI_COMM_WORLD);
  som_row_range range = {first_row_of(team, team->rank), rows_of(team, team->rank),
                         team->problem.dims};
  som_error cause = {0};
  bool ok = range.rows == 0 ||
            ((team->rank == 0 || som_files_match(&first.files, &first.print, &cause)) &&
             som_mapped_rows_open(&team->mapped, &first.files, range, first.keeps_sparse, &cause));
  return som_ranks_agree(ok || som_fail(error,
                                        "rank %d cannot map its shard: %s; put the data where "
                                        "every host sees it, or use `shards: scatter`",
                                        team->rank, cause.message),
                         error);
}

bool som_team_upload(som_team *team, const som_data *data, som_error *error) {
  som_data own = data ? *data : (som_data){.dims = team->problem.dims};
  bool ok = true;
  if (team->problem.maps_shards)
    own = team->mapped.data;
  else if (team->ranks > 1)
    ok = scatter_rows(team, &own, error);
  for (int64_t engine = 0, first = 0; ok && engine < team->working_engines; engine++) {
    team->shards[engine] = som_data_slice(&own, first, team->shards[engine].rows);
    first += team->shards[engine].rows;
    ok = team->engine->upload(team->engines[engine], &team->shards[engine], error);
  }
  return som_ranks_agree(ok, error);
}

/* Rank by rank, since a gather would count all the rows in 31 bits. */
bool som_team_gather_bmus(som_team *team, int32_t *bmus, som_error *error) {
  int64_t rows = rows_of(team, team->rank);
  int32_t *room = team->rank ? som_allocate(rows, sizeof *room, error) : NULL;
  int32_t *own = team->rank ? room : bmus;
  bool ok = own != NULL;
  for (int64_t engine = 0, done = 0; ok && engine < team->working_engines; engine++) {
    ok = team->engine->read_bmus(team->engines[engine], own + done, team->shards[engine].rows,
                                 error);
    done += team->shards[engine].rows;
  }
  ok = som_team_agree_after_wait(team, ok, error);
  if (ok && team->rank > 0)
    MPI_Send(own, (int)rows, MPI_INT32_T, 0, 0, MPI_COMM_WORLD);
  for (int rank = 1; ok && team->rank == 0 && rank < team->ranks; rank++)
    MPI_Recv(bmus + first_row_of(team, rank), (int)rows_of(team, rank), MPI_INT32_T, rank, 0,
             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  free(room);
  return ok;
}
