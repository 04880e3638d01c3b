/* An engine and its inputs, kept from one job to the next so that a timed run finds everything
 * that the warm-up run loaded and compiled. */
#ifndef SOM_WORKER_SESSION_H
#define SOM_WORKER_SESSION_H

#include "impl/worker/job.h"

typedef struct {
  json_t *setup; /* the job, less what may differ from run to run */
  const som_variant *variant;
  som_problem problem;
  som_inputs inputs;
  som_facts facts;
  void *engine;
} som_session;

/* Makes `session` ready for `job`, reusing what it can. */
bool som_session_open(som_session *session, const som_variant *variant, json_t *job,
                      som_error *error);
void som_session_close(som_session *session);

/* Trains once, writes the job's output files, and adds the times to `reply`. A job that asks for
 * progress gets it on `replies`. */
bool som_session_train(som_session *session, json_t *job, json_t *reply, FILE *replies,
                       som_error *error);

#endif
