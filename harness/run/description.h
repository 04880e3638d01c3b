/* A worker's answer to `describe` (docs/protocol.md), and how it was started. */
#ifndef HARNESS_RUN_DESCRIPTION_H
#define HARNESS_RUN_DESCRIPTION_H

#include "harness/results/cell.h"

/* The optional parts of the protocol that a worker has. */
typedef struct {
  bool samples_steps, takes_phases;
  bool even_steps;              /* they all do the same work, so one can stand for the rest */
  bool cosine, ignores_missing; /* a worker that does not know of them would not refuse them */
  bool assigns;                 /* it can give each row's node in its final codebook */
  int64_t least_rows; /* from this many on, its time is proportional to the rows; 0 if it is not */
} abilities;

typedef struct {
  const char *sources, *compiler, *flags;
  worker_facts facts;
  abilities can;
  const char *wrapper, *launcher; /* empty where none stands in front of it */
} worker_description;

/* What is of the wrong type in `reply` is passed over. */
worker_description *description_new(const json_t *reply);
void description_free(worker_description *self);

#endif
