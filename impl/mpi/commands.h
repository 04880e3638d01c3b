/* The hooks of a variant that runs on a team, and the loop in which the other ranks obey them. */
#ifndef SOM_MPI_COMMANDS_H
#define SOM_MPI_COMMANDS_H

#include "impl/mpi/team.h"

/* Starts MPI. Returns true at once on the first rank, and false on the others when it has left. */
bool som_ranks_enter(som_lookup *find);
void som_ranks_leave(void);

/* On every rank: the others call it through the variant of this name, and get the first one's
 * problem. */
bool som_ranks_create(const char *variant, som_team_chooser *choose, void **engine,
                      const som_problem *problem, som_facts *facts, som_error *error);
void som_ranks_destroy(void *engine);
bool som_ranks_locate(void *engine, const som_files *files, bool keeps_sparse, som_error *error);
bool som_ranks_upload(void *engine, const som_data *data, som_error *error);
bool som_ranks_prepare(void *engine, som_error *error);
bool som_ranks_wait(void *engine, som_error *error);
void som_ranks_release(void *engine);
bool som_ranks_write_codebook(void *engine, const float *codebook, som_error *error);
bool som_ranks_read_codebook(void *engine, float *codebook, som_error *error);
bool som_ranks_read_bmus(void *engine, int32_t *bmus, int64_t count, som_error *error);
bool som_ranks_search(void *engine, const som_step *step, som_error *error);
bool som_ranks_accumulate(void *engine, const som_step *step, som_error *error);
bool som_ranks_apply(void *engine, const som_step *step, som_error *error);

/* All of a som_variant but `create`. */
#define SOM_RANKS_HOOKS                                                                            \
  .enter = som_ranks_enter, .leave = som_ranks_leave, .destroy = som_ranks_destroy,                \
  .locate = som_ranks_locate, .upload = som_ranks_upload, .prepare = som_ranks_prepare,            \
  .wait = som_ranks_wait, .release = som_ranks_release,                                            \
  .write_codebook = som_ranks_write_codebook, .read_codebook = som_ranks_read_codebook,            \
  .read_bmus = som_ranks_read_bmus, .search = som_ranks_search,                                    \
  .accumulate = som_ranks_accumulate, .apply = som_ranks_apply

#endif
