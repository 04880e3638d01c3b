/* A worker process: jobs go in and replies come out, a line each. It dies with the harness. */
#ifndef HARNESS_RUN_PROCESS_H
#define HARNESS_RUN_PROCESS_H

#include "harness/base/json.h"

typedef struct process process;

typedef enum {
  OUTCOME_OK,
  OUTCOME_SKIPPED,
  OUTCOME_FAILED,
  OUTCOME_TIMEOUT,
  OUTCOME_STOPPED /* by a signal, or at the end of the run's time */
} outcome;

/* From here on, SIGINT, SIGTERM and SIGHUP end the wait for a worker instead of the program. So
 * does the clock reaching `deadline`, in the seconds of som_clock. */
void process_watch(double deadline);
bool process_interrupted(void);
bool process_must_stop(void);

/* A launcher is given SIGTERM if the harness is killed, so that it can stop its ranks. */
process *process_start(char **arguments, bool is_launcher, GError **error);

/* Before a timed job: lets the threads of the last worker asked, and our own, stop spinning. */
void process_await_quiet(const process *self);

/* Sets `reply` on OUTCOME_OK, and `error` otherwise. After FAILED, TIMEOUT or STOPPED the process
 * is gone, and can only be freed. */
outcome process_ask(process *self, const json_t *job, double timeout, json_t **reply,
                    GError **error);
/* Passes on the worker's lines of {"progress": {"done": D, "of": N}}, until `listener` is NULL. */
typedef void progress_listener(int64_t done, int64_t total, void *context);
void process_listen(process *self, progress_listener *listener, void *context);
bool process_is_alive(const process *self);

/* Lets it finish, and frees it. False if it was alive and then did not exit cleanly. */
bool process_finish(process *self, GError **error);

#endif
