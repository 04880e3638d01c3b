/* run.json: the host that last wrote to a result folder, and the outlines of its experiments. */
#ifndef HARNESS_RESULTS_RUN_FILE_H
#define HARNESS_RESULTS_RUN_FILE_H

#include "harness/results/outline.h"

#define RESULT_FORMAT 1

typedef struct {
  const char *cpu, *system, *gpu, *driver, *commit;
  int64_t cores;
} host_record;

typedef struct {
  const char *variant, *compiler, *flags, *device, *library;
} tools_record;

/* As measured on one model of card. */
typedef struct {
  const char *gpu;
  double bytes_a_second, flops_a_second;
  double launch_seconds; /* from one small kernel to the next, with no host between; or NaN */
  int64_t free_bytes;    /* of its memory; 0 in older folders */
} ceilings_record;

/* As measured on so many cores of one model of CPU. The operations are in float32. */
typedef struct {
  const char *cpu;
  double cores, bytes_a_second, flops_a_second;
} cpu_ceilings_record;

/* One `sombench run` that measured something. */
typedef struct {
  const char *time; /* at its end */
  text_list experiments;
  run_profile profile;
  const char *cpu, *gpu;
  double seconds;
  int64_t measured, reused, cells; /* the last are all of its experiments', chosen or not */
} wall_time;

typedef struct {
  int64_t format;
  const char *version;
  host_record host;
  LIST_OF(tools_record) tools;
  LIST_OF(ceilings_record) ceilings;
  LIST_OF(cpu_ceilings_record) cpu_ceilings;
  LIST_OF(wall_time) wall_times;
  outline_list experiments;
} run_record;

extern const record_type run_type, ceilings_type;

/* `run` needs clearing afterwards, even on an error. */
bool run_file_read(const char *path, run_record *run, GError **error);
bool run_file_write(const char *path, const run_record *run, GError **error);

/* Whether they are new to the run. */
bool run_add_tools(run_record *run, tools_record tools);

/* Those of runs that had an experiment which is gone. */
void run_drop_orphaned_times(run_record *run);

/* The text of a stored value, with `flags` as for json_dumps. */
char *stored_text(const record_type *type, const void *record, size_t flags);

#endif
