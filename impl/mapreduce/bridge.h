/* The part of MR-MPI that the variant uses, for C: Debian's library exports only its C++ classes.
 * Keys are nodes. */
#ifndef SOM_MAPREDUCE_BRIDGE_H
#define SOM_MAPREDUCE_BRIDGE_H

#include <mpi.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct som_mapreduce_job som_mapreduce_job;
typedef struct som_pairs som_pairs;

typedef struct {
  void *context;
  /* Once on each rank. */
  void (*map)(void *context, som_pairs *output);
  /* Once for each key, with its `count` values end to end. */
  void (*reduce)(void *context, int32_t node, const char *values, int count, som_pairs *output);
  /* On the first rank, for each pair that `reduce` emitted. */
  void (*collect)(void *context, int32_t node, const char *value);
} som_mapreduce_stages;

/* All of a rank's pairs must fit one page; nothing goes to disk. */
som_mapreduce_job *som_mapreduce_open(MPI_Comm ranks, int page_megabytes);
void som_mapreduce_close(som_mapreduce_job *job);

/* Map, collate, reduce and gather. */
void som_mapreduce_run(som_mapreduce_job *job, som_mapreduce_stages *stages);
void som_mapreduce_emit(som_pairs *output, int32_t node, void *value, int bytes);

#ifdef __cplusplus
}
#endif

#endif
